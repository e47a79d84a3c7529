//! What a piece of text looks like: something generated, a reference to a secret, or a command.

/// What separates one command from the next, or starts another.
pub(super) const OPERATORS: [char; 7] = [';', '|', '&', '<', '>', '(', ')'];

/// The start of `text`, for as long as `fits`.
pub(super) fn leading(text: &str, fits: impl Fn(char) -> bool) -> &str {
    text.split(|c| !fits(c)).next().unwrap_or_default()
}

/// Whether `text` goes between small letters, capitals, digits and marks more often than words do.
pub(super) fn looks_random(text: &str) -> bool {
    let class = |byte: u8| match byte {
        b'a'..=b'z' => 1_u8,
        b'A'..=b'Z' => 2,
        b'0'..=b'9' => 4,
        _ => 8,
    };
    let joins_words = |byte: &u8| b"/._- ".contains(byte);
    let classes: Vec<u8> = text
        .bytes()
        .filter(|it| !joins_words(it))
        .map(class)
        .collect();
    let changes = classes
        .windows(2)
        .filter(|pair| pair.first() != pair.last());
    let capitalised = classes.windows(4).filter(|run| *run == [2, 1, 1, 1]);
    let changes = changes.count() - capitalised.count();
    let has_capital_or_digit = classes.iter().any(|class| class & (2 | 4) != 0);
    text.len() >= 8
        && call_start(text).is_none()
        && changes * 4 >= text.len()
        && (has_capital_or_digit || changes * 3 >= text.len())
}

/// Where `text` calls a function by name, as code does: at its start, or after a dot.
fn call_start(text: &str) -> Option<usize> {
    let dots = text.match_indices('.').map(|(at, _)| (at, at + 1));
    let (at, _) = std::iter::once((0, 0)).chain(dots).find(|&(_, start)| {
        let rest = text.get(start..).unwrap_or_default();
        let name = leading(rest, |c| c.is_ascii_lowercase() || c == '_');
        name.len() >= 4 && rest.get(name.len()..).is_some_and(|it| it.starts_with('('))
    })?;
    Some(at)
}

/// Whether `text` is unlike a word of prose or a name in code: it mixes letters with digits or marks.
pub(super) fn looks_made_up(text: &str) -> bool {
    let odd = |c: char| c.is_ascii_digit() || "!@#%^&*+".contains(c);
    let is_version = text.starts_with(|c: char| c.is_ascii_digit()) && text.contains('.');
    text.len() >= 6 && text.contains(odd) && !text.contains(super::PLACEHOLDER) && !is_version
}

/// Whether `text` only says where a secret is: a variable, a template, a path or a URL.
pub(super) fn is_reference(text: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let variable = text.strip_prefix('$').is_some_and(|rest| {
        let name = rest.trim_matches(['{', '}']);
        let one_case = name == name.to_ascii_uppercase() || name == name.to_ascii_lowercase();
        one_case && name.chars().all(is_name) && !name.starts_with(|c: char| c.is_ascii_digit())
    });
    let opens = ["${", "$(", "{{", "~/", "./", "../", "@/", "@.", "@~", "@-"]
        .iter()
        .any(|start| text.starts_with(start));
    let folder = text.strip_prefix('/').map(|it| leading(it, |c| c != '/'));
    let in_folder = folder.is_some_and(|name| {
        let is_lower = name.bytes().all(|byte| byte.is_ascii_lowercase());
        name == "Users" || (is_lower && (name.len() > 2 || !looks_random(text)))
    });
    let is_url = text
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| is_name(c) || "+:".contains(c)));
    variable || in_folder || is_url || (opens && !looks_random(text))
}

/// The name or path of a program that `text` begins with.
pub(super) fn program(text: &str) -> Option<&str> {
    let word = leading(
        text,
        |c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '/' | '~' | '_' | '-'),
    );
    let name = word.trim_start_matches(['.', '/', '~']);
    let is_short_name = ["rm", "mv", "cp", "dd", "sh", "ln", "su", "gh", "nc"].contains(&name);
    (leading(name, |c| c.is_ascii_lowercase()).len() >= 3 || is_short_name).then_some(word)
}

/// Where a command begins within a value, which some program might hand to a shell. With `bare`, a
/// program's name is enough. Otherwise it must have an argument, since a password can end in `;word`.
pub(super) fn command_start(value: &str, bare: bool) -> Option<usize> {
    let call = call_start(value).filter(|at| bare && *at > 0);
    call.into_iter()
        .chain(shell_command_start(value, bare))
        .min()
}

fn shell_command_start(value: &str, bare: bool) -> Option<usize> {
    let separates = |c: char| OPERATORS.contains(&c) || matches!(c, '`' | '\n');
    let (at, _) = value.match_indices(separates).find(|&(at, mark)| {
        let (before, rest) = value.split_at(at + mark.len());
        let rest = rest.trim_start_matches(' ');
        let Some(after) = program(rest).and_then(|name| rest.get(name.len()..)) else {
            return false;
        };
        let substitutes = before.ends_with("$(") || mark == "`";
        let starts = match mark {
            "(" | ")" => substitutes,
            "<" | ">" => rest.starts_with(['/', '~', '.']),
            _ => true,
        };
        let ends = after.is_empty()
            || after.starts_with([';', ')'])
            || (after.starts_with('`') && substitutes);
        let sample = rest.get(..rest.floor_char_boundary(16)).unwrap_or_default();
        let is_command = after.starts_with(' ') || (ends && (bare || substitutes));
        starts && is_command && !looks_random(sample)
    })?;
    let kept = value.get(..at)?;
    Some(
        kept.trim_end_matches(|c| separates(c) || c == '$' || c == ' ')
            .len(),
    )
}
