//! Which paths hold secrets, by their names alone. Case is ignored, as some file systems ignore it.

use crate::path;
use sayso::wire::glob::Glob;

/// What a path is thought to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secret {
    /// Often harmless, so using it is no risk, but it is never read unasked.
    Perhaps,
    /// A key, going by an ending that other things have too.
    KeyFile,
    Dotenv,
    /// A key or token under its well-known name.
    Store,
    /// A folder that is there to hold such files.
    Folder,
}

/// Names, in which one `*` stands for any text. The first match counts.
const NAMES: &[(&str, Secret)] = &[
    (".env", Secret::Dotenv),
    (".env.*", Secret::Dotenv),
    (".env-*", Secret::Dotenv),
    (".env_*", Secret::Dotenv),
    ("*.env", Secret::Dotenv),
    (".dev.vars*", Secret::Dotenv),
    (".secrets", Secret::Dotenv),
    ("id_rsa*", Secret::Store),
    ("id_dsa*", Secret::Store),
    ("id_ecdsa*", Secret::Store),
    ("id_ed25519*", Secret::Store),
    ("ssh_host_*_key", Secret::Store),
    ("master.key", Secret::Store),
    (".netrc", Secret::Store),
    (".git-credentials", Secret::Store),
    (".pgpass", Secret::Store),
    (".my.cnf", Secret::Store),
    (".pypirc", Secret::Store),
    (".s3cfg", Secret::Store),
    (".boto", Secret::Store),
    (".databrickscfg", Secret::Store),
    (".htpasswd", Secret::Store),
    (".vault-token", Secret::Store),
    (".vault_pass*", Secret::Store),
    (".credentials.json", Secret::Store),
    ("*.keychain-db", Secret::Store),
    ("*.kdbx", Secret::Store),
    ("*.key", Secret::KeyFile),
    ("*.pem", Secret::KeyFile),
    ("*.p8", Secret::KeyFile),
    ("*.p12", Secret::KeyFile),
    ("*.pfx", Secret::KeyFile),
    ("*.ppk", Secret::KeyFile),
    ("*.jks", Secret::KeyFile),
    ("*.keystore", Secret::KeyFile),
    ("credentials.json", Secret::KeyFile),
    ("client_secret*.json", Secret::KeyFile),
    ("service-account*.json", Secret::KeyFile),
    ("service_account*.json", Secret::KeyFile),
    ("serviceaccount*.json", Secret::KeyFile),
    (".ssh", Secret::Folder),
    (".aws", Secret::Folder),
    (".azure", Secret::Folder),
    (".gnupg", Secret::Folder),
    (".kube", Secret::Folder),
    (".password-store", Secret::Folder),
    (".envrc", Secret::Perhaps),
    (".flaskenv", Secret::Perhaps),
    ("local.settings.json", Secret::Perhaps),
    (".npmrc", Secret::Perhaps),
    (".yarnrc.yml", Secret::Perhaps),
    (".mcp.json", Secret::Perhaps),
    ("mcp.json", Secret::Perhaps),
    ("mcp-config.json", Secret::Perhaps),
    ("mcp_config.json", Secret::Perhaps),
    ("settings.local.json", Secret::Perhaps),
    ("secrets.*", Secret::Perhaps),
    ("credentials", Secret::Perhaps),
    ("credentials.*", Secret::Perhaps),
    ("kubeconfig", Secret::Perhaps),
    ("deploy_key", Secret::Perhaps),
    ("*.tfstate", Secret::Perhaps),
    ("*.tfvars", Secret::Perhaps),
];

/// Files that are known by their folder: the folder's last components, and the names in it.
const IN_FOLDERS: &[(&str, &str)] = &[
    ("/.aws", "credentials"),
    ("/.kube", "config"),
    ("/.docker", "config.json"),
    ("/.cargo", "credentials credentials.toml"),
    ("/.gem", "credentials"),
    ("/.m2", "settings.xml settings-security.xml"),
    ("/.gradle", "gradle.properties"),
    ("/.composer", "auth.json"),
    ("/.config/composer", "auth.json"),
    ("/.config/containers", "auth.json"),
    ("/.config/gh", "hosts.yml"),
    ("/.config/glab-cli", "config.yml"),
    ("/.config/git", "credentials"),
    ("/.config/rclone", "rclone.conf"),
    ("/.config/doctl", "config.yaml"),
    ("/.config/pypoetry", "auth.toml"),
    ("/.config/github-copilot", "hosts.json apps.json"),
    (
        "/.config/gcloud",
        "application_default_credentials.json credentials.db access_tokens.db legacy_credentials",
    ),
    ("/.azure", "accesstokens.json msal_token_cache.json"),
    ("/.terraform.d", "credentials.tfrc.json"),
    ("/.pulumi", "credentials.json"),
    ("/.fly", "config.yml"),
    ("/.config", "hub"),
    ("/.wrangler/config", "default.toml"),
    ("/.config/netlify", "config.json"),
    ("/com.vercel.cli", "auth.json"),
    ("/.kaggle", "kaggle.json"),
    ("/huggingface", "token"),
    ("/.huggingface", "token"),
    ("/sops/age", "keys.txt"),
    ("/.codex", "auth.json"),
    ("/.gemini", "oauth_creds.json"),
    ("/.pi/agent", "auth.json"),
    ("/share/opencode", "auth.json"),
    ("/.gnupg", "secring.gpg private-keys-v1.d"),
    ("/etc", "shadow gshadow master.passwd"),
    ("/kubernetes", "admin.conf"),
];

/// Folders in which everything is secret.
const VAULTS: &[&str] = &[
    "/.password-store",
    "/private-keys-v1.d",
    "/library/keychains",
    "/.local/share/keyrings",
    "/.aws/sso/cache",
    "/.aws/cli/cache",
    "/gcloud/legacy_credentials",
    "/etc/ssl/private",
    "/run/secrets",
];

/// What editors and people add to the name of a copy.
const COPIES: [&str; 6] = ["~", ".bak", ".backup", ".old", ".orig", ".save"];

/// Words in a name that mark a template, the public half of a key, or source code.
const HARMLESS: &str = "example examples sample template tmpl tpl dist defaults schema pub public cert certs certificate \
                        cacert crt csr ca chain fullchain bundle dhparam md ts tsx js mjs py rs go rb java";

/// Whether `path` is an agent's list of MCP servers or local settings, which hold a key only sometimes.
pub fn is_agents_config(path: &str) -> bool {
    ["*mcp*.json", "settings.local.json"]
        .iter()
        .any(|name| Glob::NAME.matches(name, path::name(path)))
}

/// The names that are secret in any folder.
pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().map(|(name, _)| *name)
}

/// What a walk must report so that no secret is passed over: [`names`] with their copies, and
/// `folder/name*` for the rest and theirs.
pub fn to_report() -> impl Iterator<Item = String> {
    let files = IN_FOLDERS.iter().flat_map(|(folder, names)| {
        names
            .split(' ')
            .map(|name| [path::name(folder), "/", name, "*"].concat())
    });
    let vaults = VAULTS.iter().filter_map(|vault| {
        let (above, name) = vault.rsplit_once('/')?;
        Some(if above.is_empty() {
            name.into()
        } else {
            [path::name(above), "/", name].concat()
        })
    });
    let with_copies = names().flat_map(|name| {
        let endings: &[&str] = match name {
            _ if name.ends_with('*') => &[""],
            _ if name.starts_with('.') => &["*"],
            _ => &["", ".*", "~"],
        };
        endings.iter().map(move |ending| [name, ending].concat())
    });
    with_copies.chain(files).chain(vaults)
}

/// Whether `folder` is a tool's hidden folder by whose name some secret is known.
pub fn marks(folder: &str) -> bool {
    let folder = folder.to_ascii_lowercase();
    IN_FOLDERS
        .iter()
        .any(|(ending, _)| ending.starts_with("/.") && ends_with(&folder, ending))
}

/// Whether `name`, in lower case, is one of [`names`].
pub fn by_name(name: &str) -> Option<Secret> {
    NAMES
        .iter()
        .find(|(pattern, _)| Glob::NAME.matches(pattern, name))
        .map(|(_, secret)| *secret)
}

/// What `path` holds. Its last component may be a pattern.
pub fn of(path: &str, home: &str) -> Option<Secret> {
    let copied = COPIES
        .iter()
        .find(|ending| ends_with(path, ending))
        .filter(|_| !path::is_pattern(path::name(path)));
    let original = copied.and_then(|ending| of_original(path.strip_suffix(ending)?, home));
    of_original(path, home).max(original)
}

fn of_original(path: &str, home: &str) -> Option<Secret> {
    let in_home = path::below(path, home).is_some_and(|rest| !rest.contains('/'));
    let mut path = path.to_ascii_lowercase();
    if path::is_pattern(&path) {
        path = path.replace("/**/", "/");
    }
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    if folder.ends_with("/.ssh") {
        let public = name.ends_with(".pub")
            || [
                "config",
                "known_hosts",
                "authorized_keys",
                "allowed_signers",
            ]
            .iter()
            .any(|start| name.starts_with(start));
        return (!public).then_some(Secret::Store);
    }
    let listed = |(ending, names): &(&str, &str)| {
        ends_with(folder, ending)
            && (ending.starts_with("/.") || !path::is_pattern(name))
            && names.split(' ').any(|known| path::could_match(name, known))
    };
    let is_home = in_home
        || matches!(
            folder.rsplit_once('/'),
            Some(("/home" | "/users", _) | ("", "root"))
        );
    if IN_FOLDERS.iter().any(listed)
        || in_vault(&path)
        || name == "environ" && path.starts_with("/proc/")
        || is_home && matches!(name, ".npmrc" | ".yarnrc.yml")
    {
        return Some(Secret::Store);
    }
    if is_home && name == ".docker"
        || folder.ends_with("/.config") && matches!(name, "gh" | "gcloud")
    {
        return Some(Secret::Folder);
    }
    let secret = by_name(name).or_else(|| by_name(name.trim_end_matches('*')))?;
    let has_word = |words: &str| {
        name.split(['.', '-', '_'])
            .any(|part| words.split(' ').any(|word| word == part))
    };
    let is_private = secret == Secret::KeyFile
        && (name.ends_with(".key") || has_word("key privkey private p12 pfx"));
    let harmless = if is_private {
        has_word("example sample pub public")
    } else {
        has_word(HARMLESS)
    };
    match secret {
        // Both are expressions in JavaScript.
        _ if harmless || matches!(name, "process.env" | "import.meta.env") => None,
        Secret::Perhaps
            if matches!(
                name,
                "secrets.yml" | "secrets.yaml" | "secrets.json" | "secrets.toml"
            ) =>
        {
            Some(Secret::KeyFile)
        }
        _ => Some(secret),
    }
}

/// Whether `path`, in lower case, is or lies in a folder in which everything is secret.
pub fn in_vault(path: &str) -> bool {
    let ends = path
        .bytes()
        .enumerate()
        .filter(|(_, byte)| *byte == b'/')
        .map(|(at, _)| at)
        .chain([path.len()]);
    ends.filter_map(|end| path.get(..end))
        .any(|folder| VAULTS.iter().any(|vault| ends_with(folder, vault)))
}

/// In WebAssembly a comparison of strings is a call, and nearly all of these fail on the last byte.
fn ends_with(text: &str, ending: &str) -> bool {
    text.as_bytes().last() == ending.as_bytes().last() && text.ends_with(ending)
}
