//! Holds a rule's words against a command's. Both are given as [`join`] writes them.
//!
//! Runners, wrappers and aliases are the command reader's concern: it gives each reading of a command.

/// Follows a command's last word, and that of an exact rule. [`join`] never writes it.
pub const END_OF_WORDS: &str = " \\end";
/// Ends a reading, before the number of its bytes that a rule must spell out.
const AT_LEAST: &str = " \\least";
/// The most words in a rule.
const MAX_WORDS: usize = 60;

/// Words with one space between them, and none inside.
pub fn join<W: AsRef<str>>(words: impl IntoIterator<Item = W>) -> String {
    let mut text = String::new();
    for (position, word) in words.into_iter().enumerate() {
        if position > 0 {
            text.push(' ');
        }
        for c in word.as_ref().chars() {
            match c {
                ' ' => text.push_str("\\s"),
                '\\' => text.push_str("\\\\"),
                '\0' => text.push_str("\\0"),
                _ => text.push(c),
            }
        }
    }
    text
}

/// The words of a rule as its author wrote them, or what is wrong with them and what to do.
pub fn words(written: &str) -> Result<Vec<String>, (&'static str, &'static str)> {
    let words = shlex::split(written).filter(|words| !words.is_empty());
    let words = words.ok_or(("is not a command", "close its quotes"))?;
    // What is quoted is a word's own text.
    let mut quote = None;
    let bare: String = (written.trim().chars())
        .filter(|&c| {
            quote = match quote {
                None if matches!(c, '\'' | '"') => Some(c),
                Some(open) if open == c => None,
                same => same,
            };
            quote.is_none()
        })
        .collect();
    if bare.contains(['|', '&', ';', '<', '>', '(', '`', '$', '\n']) {
        Err((
            "is more than one plain command",
            "each command of a line is decided for itself; write a rule for each, without redirections or variables",
        ))
    } else if bare.contains('*') {
        Err((
            "has a wildcard",
            "give only the leading words; the rule covers whatever follows them",
        ))
    } else if words.len() > MAX_WORDS {
        Err(("has more than 60 words", "give only the leading words"))
    } else {
        Ok(words)
    }
}

/// A command as [`leads`] takes it, unless it is cut off before one of the `unusual` words.
pub fn narrow_reading(words: &[String], unusual: &[String]) -> Option<String> {
    let mut spelt = 0;
    for word in unusual {
        spelt = spelt.max(words.iter().rposition(|other| other == word)? + 1);
    }
    let least = join(words.iter().take(spelt)).len();
    let ending = (least > 0).then(|| format!("{AT_LEAST}{least}"));
    Some(join(words) + END_OF_WORDS + &ending.unwrap_or_default())
}

/// Whether a command starts with the rule's whole words, and those are enough of them.
pub fn leads(rule: &str, command: &str) -> bool {
    let least = command
        .rsplit_once(AT_LEAST)
        .and_then(|(_, bytes)| bytes.parse().ok());
    rule.len() >= least.unwrap_or(0)
        && (command.strip_prefix(rule)).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// One part of a command, read without knowing its program's options.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part<'a> {
    Option(&'a str),
    /// What follows an option's `=`.
    Value(&'a str),
    /// A word after an option, which may be that option's value.
    ValueOrOperand(&'a str),
    Operand(&'a str),
}

fn parts(command: &str) -> (&str, Vec<Part<'_>>) {
    let mut words = command.split(' ');
    let program = crate::path::name(words.next().unwrap_or_default());
    let mut parts = Vec::new();
    for word in words {
        let is_option = word.len() > 1 && word.starts_with(['-', '+']);
        match (word.split_once('='), parts.last()) {
            (Some((name, value)), _) if is_option => {
                parts.extend([Part::Option(name), Part::Value(value)]);
            }
            _ if is_option => parts.push(Part::Option(word)),
            (_, Some(Part::Option(_))) => parts.push(Part::ValueOrOperand(word)),
            _ => parts.push(Part::Operand(word)),
        }
    }
    (program, parts)
}

impl<'a> Part<'a> {
    fn operand(self) -> Option<&'a str> {
        match self {
            Self::Operand(word) | Self::ValueOrOperand(word) => Some(word),
            Self::Option(_) | Self::Value(_) => None,
        }
    }

    /// The letters of `-rf`.
    fn letters(self) -> Option<&'a str> {
        let Self::Option(name) = self else {
            return None;
        };
        name.strip_prefix('-').filter(|rest| !rest.starts_with('-'))
    }
}

/// Whether a command is the rule's program with the rule's operands first, and its options anywhere.
pub fn invokes(rule: &str, command: &str) -> bool {
    let ((program, wanted), (found_program, found)) = (parts(rule), parts(command));
    let is_given = |part: &Part| match *part {
        Part::Option(_) => {
            let has = |letter| {
                (found.iter().filter_map(|part| part.letters())).any(|set| set.contains(letter))
            };
            found.contains(part) || part.letters().is_some_and(|set| set.chars().all(has))
        }
        Part::Value(word) | Part::ValueOrOperand(word) => {
            (found.iter()).any(|part| *part == Part::Value(word) || part.operand() == Some(word))
        }
        Part::Operand(_) => true,
    };
    program.eq_ignore_ascii_case(found_program)
        && wanted.iter().all(is_given)
        && operands_lead(&sure_operands(&wanted), &found)
}

fn sure_operands<'a>(parts: &[Part<'a>]) -> Vec<&'a str> {
    parts
        .iter()
        .filter_map(|part| match part {
            Part::Operand(word) => Some(*word),
            Part::Option(_) | Part::Value(_) | Part::ValueOrOperand(_) => None,
        })
        .collect()
}

fn operands_lead(wanted: &[&str], found: &[Part]) -> bool {
    // Bit n is set if some way of reading the words so far has matched n operands.
    let (mut matched, length) = (1_u64, wanted.len().min(MAX_WORDS));
    for part in found {
        let Some(word) = part.operand() else { continue };
        if matched >> length != 0 {
            break;
        }
        let next = (wanted.iter().take(length).enumerate())
            .filter(|(_, operand)| **operand == word)
            .fold(0, |next, (at, _)| next | (matched & (1 << at)) << 1);
        let skipped = if *part == Part::Operand(word) {
            0
        } else {
            matched
        };
        matched = next | skipped;
    }
    matched >> length != 0
}

fn filed(program: &str, operand: &str) -> String {
    format!("{} {operand}", program.to_ascii_lowercase())
}

/// What a rule is filed under for [`invokes`]: its program and its last operand.
pub fn anchor(rule: &str) -> String {
    let (program, parts) = parts(rule);
    filed(program, sure_operands(&parts).last().unwrap_or(&""))
}

/// The anchors of all rules that a command could invoke.
pub fn probes(command: &str) -> impl Iterator<Item = String> {
    let (program, parts) = parts(command);
    let operands = parts.into_iter().filter_map(Part::operand);
    (operands.chain([""])).map(move |operand| filed(program, operand))
}
