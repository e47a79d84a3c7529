//! The programs that take a secret by an option whose name does not say so, or on their input.

use super::names::listed;

/// The options with which one program takes a password, where their names do not say so.
#[derive(Clone, Copy, Default)]
pub(super) struct PasswordOptions {
    /// The value is attached, or is the next word.
    pub either: &'static str,
    /// Only an attached value is the password: `mysql -p shop` names a database.
    pub attached: &'static str,
    /// The value is `user:password` or `user%password`.
    pub pair: &'static str,
}

pub(super) fn password_options(program: &str) -> Option<PasswordOptions> {
    let (either, attached, pair) = match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlsh" | "mariadb"
        | "mariadb-dump" | "mycli" | "7z" | "7za" | "rar" | "unrar" => ("", "-p", ""),
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore"
        | "mongoexport" | "mongoimport" | "cqlsh" | "cypher-shell" | "unlock-keychain"
        | "create-keychain" | "twine" => ("-p", "", ""),
        "sqlcmd" | "bcp" | "zip" | "unzip" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => {
            ("-P", "", "")
        }
        "redis-cli" | "valkey-cli" => ("-a", "", ""),
        "ldapsearch"
        | "ldapadd"
        | "ldapmodify"
        | "add-generic-password"
        | "add-internet-password" => ("-w", "", ""),
        "ssh-keygen" => ("-N -P", "", ""),
        "openssl" => ("-k -K", "", ""),
        "secret" => ("-b --body", "", ""),
        "curl" => ("--oauth2-bearer", "", "-u -U --user --proxy-user"),
        "http" | "xh" => ("", "", "-a --auth"),
        "smbclient" | "lftp" => ("", "", "-U -u --user"),
        // What these run has options of its own.
        "ssh" | "scp" | "sftp" | "rsync" => ("", "", ""),
        _ => return None,
    };
    Some(PasswordOptions {
        either,
        attached,
        pair,
    })
}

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
