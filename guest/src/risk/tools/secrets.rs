//! Secret stores, password managers, key rings, and the shell's own ways of printing a variable.

use super::{long_options, options};
use crate::redact::is_secret_name;
use crate::risk::pattern::{ParsedCommand, one_of};
use crate::word::Receiver;

tools! {
    "echo" | "printf": options("").options_first() => { "" if prints_a_secret_value => SECRET_VARIABLE }
    "printenv" => {
        "" if prints_a_secret_by_name => SECRET_VARIABLE,
        "$" if lists_secrets => ENVIRONMENT_PRINT,
    }
    "env": options("-u= --unset=") => { "$ !-i|-S|--split-string" if lists_secrets => ENVIRONMENT_PRINT }
    "export" | "declare" | "typeset" => {
        "-p" if prints_a_secret_by_name => SECRET_VARIABLE,
        "!* !-f|-F" if lists_secrets => ENVIRONMENT_PRINT,
    }
    "set" => { "" if bare_set_lists_secrets => ENVIRONMENT_PRINT }

    "vault" | "bao": long_options("") => {
        "read|unwrap !sys/*" => SECRET_READ,
        "kv get" => SECRET_READ,
        "print token" => TOKEN_PRINT,
        "token create|lookup" => TOKEN_PRINT,
        "write|delete" => SECRET_CHANGE,
        "kv put|patch|delete|destroy|rollback" => SECRET_CHANGE,
        "kv metadata delete" => SECRET_CHANGE,
        "token|lease|secrets|auth revoke|disable" => SECRET_CHANGE,
        "operator seal|rekey|rotate|generate-root|init" => SECRET_CHANGE,
    }
    "pass" | "gopass" | "passage" => {
        "insert|add|edit|generate|rm|remove|delete|mv|rename" => SECRET_CHANGE,
        "show|grep|otp|cat" => SECRET_READ,
        "* !ls|list|find|search|init|git|version|sync|insert|add|edit|generate|rm|remove|delete|mv|\
            rename" => SECRET_READ,
    }
    "op" => {
        "read|inject" => SECRET_READ,
        "item|document get" => SECRET_READ,
        "get item|document|totp" => SECRET_READ,
        "item|document|vault delete|rm|edit" => SECRET_CHANGE,
    }
    "bw" | "rbw" | "bws" | "lpass" | "keepassxc-cli" | "dcli" => {
        "get|show|export|clip|password !template" => SECRET_READ,
        "list items" => SECRET_READ,
        "secret get|list" => SECRET_READ,
        "unlock --raw" => TOKEN_PRINT,
        "..delete|rm|edit" => SECRET_CHANGE,
    }
    "doppler" | "infisical" => {
        "secrets set|delete|upload" => SECRET_CHANGE,
        "secrets|export !set|delete|upload|folders !--only-names" => SECRET_READ,
        "configure get token" => TOKEN_PRINT,
    }
    "chamber" | "credstash" | "berglas" | "teller" | "summon" | "envchain" => {
        "read|get|getall|export|env|access|show" => SECRET_READ,
        "write|put|delete|update" => SECRET_CHANGE,
    }
    "akeyless" | "conjur" | "ksm" | "keeper" => {
        "get-secret-value|get-dynamic-secret-value|get" => SECRET_READ,
        "variable|secret get" => SECRET_READ,
        "delete-item|update-secret-val" => SECRET_CHANGE,
    }
    "kubeseal" => { "--recovery-unseal" => SECRET_READ }
    "saml2aws" | "granted" | "aws-sso" => { "script|credential-process|eval" => TOKEN_PRINT }
    "aws-vault" => { "export" => TOKEN_PRINT, "remove|rm|rotate" => SECRET_CHANGE }
    "sops" => { "-d|--decrypt" => SECRET_READ, "decrypt" => SECRET_READ }
    "ansible-vault" | "ejson" | "eyaml" => { "view|decrypt" => SECRET_READ, "rekey" => SECRET_CHANGE }
    "dotenvx" | "dotenv-vault" => { "get|decrypt|keypair|keys" => SECRET_READ }
    "systemd-creds" => { "decrypt|cat" => SECRET_READ }
    "security" => {
        "find-generic-password|find-internet-password -w|-g" => SECRET_READ,
        "dump-keychain" => SECRET_READ,
        "export" => KEY_EXPORT,
        "delete-*|add-generic-password|add-internet-password|set-keychain-password|\
            unlock-keychain" => SECRET_CHANGE,
        "add-trusted-cert|remove-trusted-cert" => SECURITY_SWITCH,
        "authorizationdb write|remove" => SECURITY_SWITCH,
    }
    "secret-tool" | "keyring" | "keyctl" => {
        "lookup|search|get|read|print|pipe" => SECRET_READ,
        "store|set|clear|del|purge|revoke" => SECRET_CHANGE,
    }
    "kwallet-query" => { "-r|--read-password" => SECRET_READ }
    "age" | "rage": options("-i= --identity= -o=") => { "-d|--decrypt" if names_a_file_of_secrets => SECRET_READ }
    "gpg" | "gpg2" => {
        "-d|--decrypt" if names_a_file_of_secrets => SECRET_READ,
        "--export-secret-keys|--export-secret-key|--export-secret-subkeys|\
            --export-secret-ssh-key" => KEY_EXPORT,
        "--delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key|\
            --delete-secret-and-public-keys|--passwd|--change-passphrase" => SECRET_CHANGE,
    }
    "ssh-add" => { "-D|-d" => SECRET_CHANGE }
    "ssh-copy-id" => { "* !-n" => SECRET_CHANGE }
    "wg" => { "showconf" => KEY_EXPORT, "show ..private-key|preshared-keys|dump" => KEY_EXPORT }
    "keytool": long_options("") => { "-delete|-storepasswd|-keypasswd" => SECRET_CHANGE }
    "certbot" => { "revoke|delete" => SECRET_CHANGE }
    "git-credential-manager" | "git-credential-osxkeychain" | "docker-credential-desktop"
    | "docker-credential-osxkeychain" | "docker-credential-pass" | "docker-credential-secretservice"
    | "docker-credential-ecr-login" | "docker-credential-gcloud" => {
        "get" => TOKEN_PRINT,
        "erase|store" => SECRET_CHANGE,
    }
    "getent" => { "shadow|gshadow" => SECRET_READ }
    "stripe" => { "config --list" => SECRET_READ }
}

/// Whether an operand is a setting such as `_authToken`, with or without a value.
pub(super) fn names_a_secret(command: &ParsedCommand) -> bool {
    command
        .operands_from(1)
        .any(|text| is_secret_name(text.split('=').next().unwrap_or(text)))
}

fn names_a_file_of_secrets(command: &ParsedCommand) -> bool {
    command
        .operands_from(0)
        .any(|name| one_of("*secret*|*.env*|*passw*|*credential*|*token*|*key*", name))
}

/// Whether the output is shown or sent on, and not handed to a program that logs in with it or measures it.
fn prints(command: &ParsedCommand) -> bool {
    const PASSES_ON: &str = "cat|tee|less|more|sort|base64|base32|xxd|od|hexdump|rev|fold|tr|jq|curl|wget|nc|\
        ncat|mail|pbcopy|xclip|xsel|wl-copy";
    let passes_on = |next: &Receiver| {
        one_of(PASSES_ON, &next.program)
            || one_of("head|tail", &next.program) && !options("").read(&next.args).has("-c --bytes")
    };
    command.invocation.prints || command.invocation.pipes_into.is_some_and(passes_on)
}

/// Whether a list of all variables is shown whole, or searched for the secret ones.
fn lists_secrets(command: &ParsedCommand) -> bool {
    const SOUGHT: &str = "*token*|*secret*|*key*|*passw*|*credential*|aws|aws_|^aws*";
    let Some(next) = command.invocation.pipes_into else {
        return command.invocation.prints;
    };
    if !one_of("grep|egrep|rg|ag", &next.program) {
        // What a filter passes on may be narrowed later.
        return prints(command) && (next.prints || !one_of("sort|cat|tr|head|tail", &next.program));
    }
    let search = options("").read(&next.args);
    next.prints
        && !search.has("-c --count -q --quiet -v --invert-match -o --only-matching")
        && search
            .operands
            .iter()
            .any(|pattern| one_of(SOUGHT, &pattern.text))
}

fn bare_set_lists_secrets(command: &ParsedCommand) -> bool {
    lists_secrets(command) && command.invocation.args.is_empty()
}

fn prints_a_secret_value(command: &ParsedCommand) -> bool {
    // `printf -v NAME` assigns.
    let assigns = command.invocation.program == "printf" && command.args.has("-v");
    let mut variables = command
        .invocation
        .args
        .iter()
        .flat_map(|word| &word.variables);
    prints(command) && !assigns && variables.any(|name| is_secret_variable(name))
}

fn prints_a_secret_by_name(command: &ParsedCommand) -> bool {
    prints(command) && command.operands_from(0).any(is_secret_variable)
}

/// In a script, `$token` is as often a piece of text and `$PASS` a count of tests.
fn is_secret_variable(name: &str) -> bool {
    is_secret_name(name) && name != "token" && !name.eq_ignore_ascii_case("pass")
}
