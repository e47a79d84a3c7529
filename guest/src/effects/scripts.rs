//! The programs for `sed`, `awk`, `jq` and `printf` that only transform their input.
//!
//! Each language can also run a command, open a file or read the environment, so each check is an
//! allow-list of a small part of it, or refuses every word that could.

/// Whether a `sed` script only selects, prints, deletes and substitutes.
pub fn sed_is_plain(script: &str) -> bool {
    let mut rest = Some(script);
    while let Some(script) = rest.map(|rest| rest.trim_start_matches([' ', ';', '\n', '}'])) {
        if script.is_empty() {
            return true;
        }
        rest = sed_command(script);
    }
    false
}

/// The script after its first command.
fn sed_command(script: &str) -> Option<&str> {
    let mut rest = sed_address(script)?;
    if let Some(second) = rest.strip_prefix(',') {
        rest = sed_address(second)?;
    }
    let mut chars = rest.trim_start_matches([' ', '!']).chars();
    let rest = match chars.next()? {
        '{' => return Some(chars.as_str()),
        'p' | 'P' | 'd' | 'D' | 'n' | 'N' | 'q' | '=' | 'l' | 'g' | 'G' | 'h' | 'H' | 'x' => {
            chars.as_str()
        }
        's' => {
            let delimiter = chars
                .next()
                .filter(|delimiter| "/|#,:@%!~".contains(*delimiter))?;
            let replacement = after_regex(chars.as_str(), delimiter)?;
            after_text(replacement, delimiter)?
                .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiI".contains(c))
        }
        _ => return None,
    };
    Some(rest.trim_start_matches(' '))
        .filter(|rest| rest.is_empty() || rest.starts_with([';', '\n', '}']))
}

fn sed_address(script: &str) -> Option<&str> {
    match script.strip_prefix('/') {
        Some(regex) => after_regex(regex, '/'),
        None => Some(script.trim_start_matches(|c: char| c.is_ascii_digit() || "$+~".contains(c))),
    }
}

fn after_text(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\n' => return None,
            '\\' => drop(chars.next().filter(|c| *c != '\n')?),
            c if c == delimiter => return Some(chars.as_str()),
            _ => {}
        }
    }
}

/// As [`after_text`], but versions of sed disagree on a delimiter in brackets, so none may be there.
fn after_regex(text: &str, delimiter: char) -> Option<&str> {
    let rest = after_text(text, delimiter)?;
    let mut regex = text.strip_suffix(rest)?.strip_suffix(delimiter)?;
    while let Some((_, special)) = regex
        .find(['\\', '['])
        .and_then(|at| regex.split_at_checked(at))
    {
        let mut chars = special.chars();
        regex = if chars.next() == Some('\\') {
            chars.next().map(|_| chars.as_str())?
        } else {
            after_brackets(chars.as_str(), delimiter)?
        };
    }
    Some(rest)
}

fn after_brackets(text: &str, delimiter: char) -> Option<&str> {
    let text = text.strip_prefix('^').unwrap_or(text);
    let mut text = text.strip_prefix(']').unwrap_or(text);
    loop {
        let (inside, rest) = text.split_once(']')?;
        match inside.split_once('[') {
            _ if inside.contains(delimiter) => return None,
            None => return Some(rest),
            Some((_, class))
                if class.len() > 2
                    && class.starts_with(':')
                    && class.ends_with(':')
                    && !class.contains('[') =>
            {
                text = rest
            }
            Some(_) => return None,
        }
    }
}

/// Whether an `awk` program only prints to its output.
pub fn awk_is_plain(program: &str) -> bool {
    let reaches_out = [
        "system",
        "getline",
        "ENVIRON",
        "ARGV",
        "ARGC",
        "SYMTAB",
        "extension",
        "@",
        "\\\n",
        "\\\r",
    ];
    // Before the first `print`, `>` can only compare.
    let printing = program.split_once("print").map_or("", |(_, rest)| rest);
    !reaches_out.iter().any(|word| program.contains(word)) && !printing.contains(['>', '|'])
}

/// Whether a `jq` filter reads only its input.
pub fn jq_is_plain(filter: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let mut names = filter
        .split(|c| !is_part(c))
        .filter_map(|path| path.split('.').next());
    !names.any(|name| matches!(name, "env" | "ENV" | "import" | "include" | "modulemeta"))
}

/// Whether `printf` only prints. `%n` sets a variable, and zsh evaluates the argument of a numeric format.
pub fn printf_is_plain<'a>(format: &str, mut values: impl Iterator<Item = &'a str>) -> bool {
    let mut numeric = format.contains('*');
    for conversion in format.replace("%%", "").split('%').skip(1) {
        match conversion
            .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ .*".contains(c))
            .chars()
            .next()
        {
            Some('s' | 'b' | 'c' | 'q') => {}
            Some('d' | 'i' | 'u' | 'x' | 'o' | 'f') => numeric = true,
            Some(_) | None => return false,
        }
    }
    // zsh decodes these escapes before it looks for conversions.
    let hides = ["\\x", "\\u", "\\U", "\\45", "\\045"]
        .iter()
        .any(|escape| format.contains(escape));
    !hides
        && !format.starts_with("-v")
        && (!numeric || values.all(|value| !value.contains(['[', '=', '$', '`', '(', '+'])))
}
