//! Which names of variables, settings, headers and options stand for a secret.

/// Endings that say which secret it is, and not what: `API_KEY_PROD`.
const QUALIFIERS: &str = "prod production live dev staging test ci old new value base base64 b64 hex json \
    pem v github gitlab npm pypi openai anthropic aws stripe slack";
/// A name ends in one of these, with or without a separator: `PGPASSWORD`, `_authToken`.
const ENDINGS: &str = "password passwd passphrase secret apikey accesskey secretkey privatekey storepass \
    keypass sshpass requirepass masterauth authkey";
/// The tokens of parsers, language models and paged lists.
const OTHER_TOKENS: &str = "next page max min num per last prev current first eos bos pad unk sep cls mask \
    start end stop continuation cancellation cancel";
const SECRET_KEYS: &str = "api secret access private signing encryption master license auth account app \
    client deploy admin service role subscription session shared ssh gpg";
/// In capitals any other `X_KEY` is taken for a secret, since vendors name theirs after themselves.
const OTHER_KEYS: &str = "public pub publishable cache primary foreign sort partition hash range idempotency \
    object s3 project issue jira routing row lookup group map index config meta hot ctrl storage state \
    unique search host translation redis lock";
/// A name that begins with one of these is a switch.
const SWITCHES: &str =
    "no with without show ask use skip has is needs require allow enable disable print hide prompt";

/// Whether a value called `name` is probably a secret. Words are told apart by separators and by case.
pub fn is_secret_name(name: &str) -> bool {
    let mut words = words_backwards(name).skip_while(|word| listed(QUALIFIERS, word));
    let Some(last) = words.next() else {
        return false;
    };
    let before = words.next();
    let is = |word: &str| last.eq_ignore_ascii_case(word);
    let follows = |list| before.is_some_and(|word| listed(list, word));
    let capitals = || !name.contains(|c: char| c.is_ascii_lowercase());
    let secret = if ends_with(last, "token") {
        !follows(OTHER_TOKENS)
    } else if is("key") {
        follows(SECRET_KEYS) || before.is_some() && capitals() && !follows(OTHER_KEYS)
    } else if is("pass") {
        !follows(
            "first second last next single multi one two render proxy test tests total num n did all must \
                should",
        )
    } else if is("pwd") || is("pw") || is("pat") {
        before.is_some()
            && !follows("old orig original current saved start")
            && (!is("pat") || capitals())
    } else if is("auth") {
        name == "_auth" || follows("basic rediscli")
    } else {
        listed("credential credentials creds jwt mnemonic", last) && !follows("application")
            || ENDINGS
                .split_ascii_whitespace()
                .any(|ending| ends_with(last, ending))
    };
    secret
        && !words
            .last()
            .or(before)
            .is_some_and(|first| listed(SWITCHES, first))
}

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    None,
    /// It is a secret if it looks generated.
    Possible,
    Likely,
}

/// As [`is_secret_name`], but a secret's word may stand anywhere: `DB_PASSWORD_ADMIN`, `--secret-string`.
pub fn secrecy(name: &str) -> Secrecy {
    /// Last words that describe a secret, or say where it is.
    const ABOUT: &str = "file files path dir url uri endpoint name names id ids arn ref type length len \
        size count limit min max ttl expiry expires timeout policy enabled required stdin fd env var header \
        field prompt command cmd provider store manager version format regex pattern reset input label error";
    if is_secret_name(name) {
        return Secrecy::Likely;
    }
    let mut words = words_backwards(name);
    let Some(last) = words.next().filter(|last| !listed(ABOUT, last)) else {
        return Secrecy::None;
    };
    let earlier: Vec<_> = words.collect();
    let has = |list| earlier.iter().any(|word| listed(list, word));
    let is_setting = name.starts_with('-') || !name.contains(|c: char| c.is_ascii_lowercase());
    if earlier.last().is_some_and(|first| listed(SWITCHES, first)) {
        Secrecy::None
    } else if is_setting && has("password passwd passphrase secret") {
        Secrecy::Likely
    } else if has("password passwd passphrase pass pwd secret token apikey key")
        || (listed("key auth pwd pw salt", last) && !has(OTHER_KEYS))
    {
        Secrecy::Possible
    } else {
        Secrecy::None
    }
}

/// Whether two words of prose name a secret between them: `API key`.
pub fn is_secret_phrase(first: &str, second: &str) -> bool {
    second.eq_ignore_ascii_case("key") && listed(SECRET_KEYS, first)
}

/// Whether `word` is in `list`, which is separated by spaces, whatever its case.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|entry| entry.eq_ignore_ascii_case(word))
}

fn ends_with(word: &str, ending: &str) -> bool {
    let start = word.len().checked_sub(ending.len());
    start
        .and_then(|start| word.get(start..))
        .is_some_and(|end| end.eq_ignore_ascii_case(ending))
}

/// The words of a name from last to first, without trailing numbers.
fn words_backwards(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    if ends_with(name, "64") {
        rest = name;
    }
    std::iter::from_fn(move || {
        rest = rest.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let mut next_is_capital = false;
        let head = rest.trim_end_matches(|c: char| {
            let inside = c.is_ascii_alphanumeric() && !(next_is_capital && c.is_ascii_lowercase());
            next_is_capital = c.is_ascii_uppercase();
            inside
        });
        let word = rest.get(head.len()..).filter(|word| !word.is_empty())?;
        rest = head;
        Some(word)
    })
}
