//! The programs that take a secret on their input.

use crate::secret_names::listed;

/// Whether `command` reads a password or a secret's value from its input.
pub(super) fn reads_a_secret(command: &str) -> bool {
    let words: Vec<_> = command.split_ascii_whitespace().take(24).collect();
    let by_option = words.iter().any(|word| {
        let name = word.strip_suffix("-stdin").unwrap_or_default();
        *word == "--with-token" || (name.starts_with("--") && super::is_secret_name(name))
    });
    let stores_one = words.windows(2).any(|pair| {
        matches!(
            pair,
            [
                "secret" | "secrets",
                "put" | "set" | "add" | "create" | "versions"
            ] | ["env", "add"]
        )
    });
    by_option
        || stores_one
        || match words.as_slice() {
            ["sudo", "-S" | "chpasswd", ..]
            | ["chpasswd", ..]
            | ["gh", "auth", ..]
            | ["helm", "registry", ..] => true,
            [program, "login", ..] => listed("docker podman oras crane skopeo buildah", program),
            _ => false,
        }
}

/// Where the password begins in the arguments of `htpasswd -b FILE USER PASSWORD`. With `-n` there is no file.
pub(super) fn htpasswd_operand(arguments: &str) -> Option<usize> {
    let (mut letters, mut operands, mut at) = (String::new(), 0, 0);
    let mut is_value = false;
    for word in arguments.split(' ') {
        if operands == 2 - usize::from(letters.contains('n')) && !word.is_empty() {
            return letters.contains('b').then_some(at);
        }
        match word.strip_prefix('-') {
            Some(options) => letters.push_str(options),
            None => operands += usize::from(!word.is_empty() && !is_value),
        }
        is_value = word.starts_with('-') && word.ends_with(['C', 'r']);
        at += word.len() + 1;
    }
    None
}
