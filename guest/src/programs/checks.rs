//! What `policy/programs/checks.yaml` says of names and settings: which scripts are a project's checks,
//! and which variables may stand before a command.

use super::one_of;
use crate::records::{CHECK_SUBJECTS, CHECK_WORDS, HARMLESS_SETTINGS, NEVER_CHECK_WORDS};
use crate::word::{Form, Word};

fn is_plain(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b":_-.".contains(&byte))
}

/// Whether a script or target has a usual name for a test, build, linter or formatter: `lint:fix`.
pub fn is_check_name(name: &str) -> bool {
    let parts = || name.split([':', '_', '-']);
    let is_never = |part| NEVER_CHECK_WORDS.iter().any(|never| one_of(never, part));
    let mut after_subjects =
        parts().skip_while(|part| CHECK_SUBJECTS.contains(part) && !CHECK_WORDS.contains(part));
    is_plain(name)
        && !name.contains('.')
        && after_subjects
            .next()
            .is_some_and(|verb| CHECK_WORDS.contains(&verb))
        && !parts().any(is_never)
}

/// The same for Maven and Gradle, whose goals are in camel case, follow a module and may be `clean`.
pub fn is_check_goal(goal: &str) -> bool {
    // Without a colon in front, Maven takes `name:goal` for a plugin to fetch.
    let task = goal
        .strip_prefix(':')
        .and_then(|path| path.rsplit(':').next())
        .unwrap_or(goal);
    let mut name = String::new();
    for letter in task.chars() {
        name.extend(letter.is_ascii_uppercase().then_some('-'));
        name.push(letter.to_ascii_lowercase());
    }
    matches!(
        task,
        "clean"
            | "package"
            | "assemble"
            | "assembleDebug"
            | "spotless:check"
            | "spotlessCheck"
            | "ktlintCheck"
            | "detekt"
    ) || !task.contains(':') && is_check_name(&name)
}

/// Whether `word` sets a variable that changes only how a command reports, such as `NO_COLOR=1`.
pub fn is_harmless_setting(word: &Word) -> bool {
    let Some((name, value)) = word.text.split_once('=') else {
        return false;
    };
    let mut known = HARMLESS_SETTINGS
        .iter()
        .filter_map(|setting| setting.split_once('='));
    word.form == Form::Literal
        && is_plain(value)
        && known.any(|(known, values)| known == name && one_of(values, value))
}
