//! The programs that take a secret on their input.

use crate::secret_names::listed;

/// Whether `command` reads a password or a secret's value from its input.
pub(super) fn reads_a_secret(command: &str) -> bool {
    let words: Vec<_> = command.split_ascii_whitespace().take(24).collect();
    let by_option = words.iter().any(|word| {
        let name = word.strip_suffix("-stdin").unwrap_or_default();
        *word == "--with-token" || (name.starts_with("--") && super::is_secret_name(name))
    });
    by_option
        || match words.as_slice() {
            ["sudo", "-S" | "chpasswd", ..]
            | ["chpasswd", ..]
            | ["gh", "auth" | "secret", ..]
            | ["helm", "registry", ..]
            | ["docker", "secret", ..] => true,
            [program, "login", ..] => listed("docker podman oras crane skopeo buildah", program),
            _ => false,
        }
}
