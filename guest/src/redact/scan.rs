//! One pass over a text, word by word, that finds what introduces a secret: a name, an option, a header,
//! a URL or a phrase.

use super::forms::{self, leading};
use super::names::{is_secret_name, listed};
use super::value::AssignedValue;
use super::{PLACEHOLDER, TextKind, splice};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

/// The options with which one program takes a password, where their names do not say so.
#[derive(Clone, Copy, Default)]
struct PasswordOptions {
    /// The value is attached, or is the next word.
    either: &'static str,
    /// Only an attached value is the password: `mysql -p shop` names a database.
    attached: &'static str,
    /// The value is `user:password` or `user%password`.
    pair: &'static str,
}

fn password_options(program: &str) -> Option<PasswordOptions> {
    let (either, attached, pair) = match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlsh" | "mariadb"
        | "mariadb-dump" | "mycli" | "7z" | "7za" | "rar" | "unrar" => ("", "-p", ""),
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore"
        | "mongoexport" | "mongoimport" | "cqlsh" | "cypher-shell" | "unlock-keychain"
        | "create-keychain" => ("-p", "", ""),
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

/// The most bytes that are read ahead of a word and then read again.
const LOOK_AHEAD: usize = 160;

pub(super) fn redact(input: &str, kind: TextKind) -> Cow<'_, str> {
    let mut scan = SecretScanner {
        input,
        kind,
        ..SecretScanner::default()
    };
    scan.run();
    scan.secrets.sort_unstable_by_key(|range| range.start);
    splice(
        input,
        scan.secrets
            .into_iter()
            .filter(|range| !range.is_empty())
            .map(|range| (range, PLACEHOLDER)),
    )
}

#[derive(Default)]
struct SecretScanner<'a> {
    input: &'a str,
    kind: TextKind,
    secrets: Vec<Range<usize>>,
    /// The two words before this one, the nearer first.
    before: [&'a str; 2],
    options: PasswordOptions,
    /// Whether this command has had a word after which `password VALUE` sets one.
    declares: bool,
    /// Whether an odd number of `'`, and of `"`, has gone by.
    in_quotes: (bool, bool),
    /// Where the last bare value and the last key ended. Nothing is read twice, which keeps time linear.
    value_end: usize,
    key_end: usize,
    /// The variables that the text runs as commands, once that has been asked.
    commands: Option<BTreeSet<&'a str>>,
}

impl<'a> SecretScanner<'a> {
    fn run(&mut self) {
        let bytes = self.input.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if is_word_byte(byte) {
                let length = bytes
                    .iter()
                    .skip(at)
                    .take_while(|byte| is_word_byte(**byte))
                    .count();
                at = self.word(at, at + length);
                continue;
            }
            match byte {
                // `\n` ends a word, and a backslash before a line break continues the command.
                b'\\' if matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't' | b'\n')) => at += 1,
                b'\n' | b';' | b'|' => (self.options, self.declares) = Default::default(),
                b'&' if bytes.get(at + 1) == Some(&b'&') => {
                    (self.options, self.declares) = Default::default()
                }
                b'\'' => self.in_quotes.0 ^= true,
                b'"' => self.in_quotes.1 ^= true,
                _ => {}
            }
            at += 1;
        }
    }

    fn from(&self, at: usize) -> &'a str {
        self.input.get(at..).unwrap_or_default()
    }

    fn until(&self, at: usize) -> &'a str {
        self.input.get(..at).unwrap_or_default()
    }

    fn past_blanks(&self, at: usize) -> usize {
        at + leading(self.from(at), |c| c == ' ' || c == '\t').len()
    }

    /// Looks at one word, and returns where to go on.
    fn word(&mut self, start: usize, end: usize) -> usize {
        let word = self.input.get(start..end).unwrap_or_default();
        let (before, after) = (self.until(start), self.from(end));
        if before.ends_with('$') || before.ends_with("${") {
            return end;
        }
        if let Some(length) = forms::token(word, self.from(start), before.ends_with('.')) {
            self.secrets.push(start..start + length);
            return start + length;
        }
        if after.starts_with("://") {
            self.url(end + 3);
        } else if word.starts_with("-----BEGIN") || word.ends_with("-----BEGIN") {
            self.key(end);
        } else if start >= self.value_end {
            if word.starts_with('-') {
                self.option(word, start);
            }
            self.pair(word, start);
            if after.starts_with(' ') {
                self.phrase(word, self.past_blanks(end));
            }
        }
        if after.starts_with(' ') {
            self.options = password_options(word).unwrap_or(self.options);
        }
        self.before = [word, self.before[0]];
        end
    }

    fn value(&mut self, at: usize) -> AssignedValue<'a> {
        let value = AssignedValue::at(self.input, at);
        if value.quote.is_none() {
            self.value_end = value.end();
        }
        value
    }

    /// Lets the scan look inside the last value after all, from `at`, as far back as keeps time linear.
    fn reread(&mut self, at: usize) {
        self.value_end = at.max(self.value_end.saturating_sub(LOOK_AHEAD));
    }

    /// Takes `value` out. With `whole`, it is known to be one argument even if it has spaces.
    fn hide(&mut self, value: AssignedValue, whole: bool) {
        if !value.may_be_secret(self.input) {
            return self.reread(value.start);
        }
        let opens = !if value.quote == Some('"') {
            self.in_quotes.1
        } else {
            self.in_quotes.0
        };
        let kind = if whole && opens && value.is_passphrase() {
            TextKind::Prose
        } else {
            self.kind
        };
        if kind == TextKind::Prose {
            self.value_end = value.end();
        }
        value.secret_parts(kind, &mut self.secrets);
    }

    fn url(&mut self, at: usize) {
        let address = self.from(at);
        self.secrets
            .extend(forms::webhook(address).map(|path| at + path.start..at + path.end));
        let authority = leading(address, |c| !c.is_whitespace() && !"/\"'".contains(c));
        let Some((text, _)) = authority.rsplit_once('@') else {
            return;
        };
        let user = AssignedValue {
            start: at,
            text,
            quote: None,
        };
        let is_token = |name: &str| {
            name.len() >= forms::SHORTEST_TOKEN && name.chars().all(|c| c.is_ascii_alphanumeric())
        };
        // As code even in prose: `#` and `?` decide which host is meant.
        for secret in user
            .after(':')
            .into_iter()
            .chain(Some(user.up_to(':')).filter(|name| is_token(name.text)))
        {
            secret.secret_parts(TextKind::Code, &mut self.secrets);
        }
    }

    fn key(&mut self, at: usize) {
        let label = leading(self.from(at), |c| {
            c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' '
        });
        if at < self.key_end || !label.contains("PRIVATE KEY") {
            return;
        }
        let body = at + label.len();
        let (lines, length) = forms::key_lines(self.from(body));
        self.secrets.extend(
            lines
                .into_iter()
                .map(|line| body + line.start..body + line.end),
        );
        self.key_end = body + length;
    }

    /// `--password VALUE`, `-pVALUE` and `-u user:VALUE`.
    fn option(&mut self, word: &str, start: usize) {
        let end = start + word.len();
        let long = word.starts_with("--");
        let name = if long {
            word
        } else {
            word.get(..2).unwrap_or_default()
        };
        // `curl -su user:password` bundles.
        let bundled =
            !long && word.len() <= 6 && word.ends_with('u') && self.from(end).starts_with(' ');
        let among = |list: &str| list.split(' ').any(|option| option == name);
        let PasswordOptions {
            either,
            attached,
            pair,
        } = self.options;
        let is_pair = among(pair) || bundled && pair.starts_with("-u");
        let is_cookie = word == "--cookie" || word == "-b" && pair.starts_with("-u");
        let by_table = is_pair || is_cookie || among(either) || among(attached);
        let by_name =
            !by_table && self.from(end).starts_with(' ') && word.len() > 3 && is_secret_name(word);
        // In `find . -name mysql -print` the program is only mentioned.
        if !by_table && !by_name || listed("-print -print0 -printf -prune -path -perm", word) {
            return;
        }
        let name_end = if by_name || bundled && is_pair {
            end
        } else {
            start + name.len()
        };
        let at = self.past_blanks(name_end + usize::from(long && self.from(end).starts_with('=')));
        let separate = self.until(at).ends_with([' ', '\t']);
        if separate && (self.from(at).starts_with('-') || among(attached)) {
            return;
        }
        if is_cookie {
            return self.cookies(at);
        }
        let value = self.value(at);
        let value = if is_pair {
            value.after(':').or(value.after('%')).or(value.after(','))
        } else {
            Some(value)
        };
        // `-passin env:NAME` and `--secret id=name,src=file` say where the secret is.
        let refers = |value: &AssignedValue| {
            ["env:", "file:", "id=", "pass:"]
                .iter()
                .any(|it| value.text.starts_with(it))
        };
        match value {
            Some(value) if !refers(&value) => self.hide(value, true),
            _ => self.reread(at),
        }
    }

    /// `NAME=value`, `name: value`, `"name": "value"` and `name => 'value'`.
    fn pair(&mut self, name: &'a str, start: usize) {
        let end = start + name.len();
        let closing = leading(self.from(end), |c| matches!(c, '"' | '\'' | '\\' | ']'));
        let mark = self.past_blanks(end + closing.len());
        let rest = self.from(mark);
        if !rest.starts_with(['=', ':']) || rest.starts_with("==") || rest.starts_with("::") {
            return;
        }
        let after_mark = mark
            + if rest.starts_with("=>") || rest.starts_with(":=") {
                2
            } else {
                1
            };
        let colon = rest.starts_with(':');
        let assigns = !colon && after_mark == end + 1;
        // `TOKEN= command` runs the command.
        let at = if assigns {
            after_mark
        } else {
            self.past_blanks(after_mark)
        };
        if colon && listed("cookie set-cookie", name) {
            return self.cookies(at);
        }
        if listed("authorization proxy-authorization", name) {
            return self.authorization(at);
        }
        let before = self.until(start);
        let in_query = assigns
            && before.ends_with(['?', '&'])
            && listed("key sig signature X-Amz-Signature auth", name);
        let in_connection = assigns && before.ends_with(';') && name.eq_ignore_ascii_case("pwd");
        if !(in_query || in_connection || is_secret_name(name)) || assigns && self.is_run(name) {
            return;
        }
        let lead = before.trim_end_matches([' ', '\t']);
        let opens_line = lead.is_empty()
            || lead.ends_with(['\n', ';', '&', '{', ',', '-'])
            || lead.ends_with("\\n");
        let mut value = self.value(at);
        if before.ends_with('/') && value.quote.is_none() {
            // `sed s/password=old/password=new/`
            value = value.up_to('/');
            self.reread(value.end());
        }
        if !assigns && value.quote.is_none() {
            let header = before.ends_with(['"', '\'']);
            let fits = match (colon, at > after_mark) {
                // `sudo -p password: reboot` runs its last word.
                (true, true) => {
                    opens_line
                        || header
                        || self.kind == TextKind::Prose
                        || looks_made_up(value.text)
                }
                (true, false) => {
                    name == "pass" || header && name.contains('-') || looks_made_up(value.text)
                }
                (false, _) => !is_secret_name(value.text) || looks_made_up(value.text),
            };
            let is_field =
                value.text.contains('.') && !value.text.contains(|c: char| c.is_ascii_digit());
            if !fits || is_field {
                return self.reread(at);
            }
        }
        self.hide(
            value,
            !assigns || opens_line || name.starts_with('-') || self.before[0] == "export",
        );
    }

    fn authorization(&mut self, at: usize) {
        let opening = leading(self.from(at), |c| matches!(c, '"' | '\'' | '\\')).len();
        let first = self.value(at + opening);
        let has_scheme = listed(
            "bearer basic token digest negotiate bot apikey api-key key oauth ssws",
            first.text,
        );
        let secret = if has_scheme {
            self.value(self.past_blanks(first.end()))
        } else {
            first
        };
        if has_scheme || secret.text.len() >= 8 {
            self.hide(secret, false);
        }
    }

    /// The values of `a=b; c=d`.
    fn cookies(&mut self, at: usize) {
        let mut at = at + leading(self.from(at), |c| matches!(c, '"' | '\'' | '\\')).len();
        while let Some(value) = self
            .value(at)
            .after('=')
            .filter(|value| value.quote.is_none())
        {
            self.hide(value, false);
            if !self.from(value.end()).starts_with(';') {
                break;
            }
            at = self.past_blanks(value.end() + 1);
        }
        self.reread(at);
    }

    /// Secrets that only a space separates from the words before them. `at` is the next word.
    fn phrase(&mut self, word: &str, at: usize) {
        let [last, earlier] = self.before;
        let is = |expected: &str| word.eq_ignore_ascii_case(expected);
        let quoted = self.from(at).starts_with(['\'', '"']);
        if is("alter") || is("create") || is("machine") {
            self.declares = true;
        } else if is("by") && last.eq_ignore_ascii_case("identified")
            || is("password") && self.declares && (quoted || earlier == "login")
            || matches!(last, "set" | "setenv" | "ENV")
                && is_secret_name(word)
                && !self.from(at).starts_with('-')
                && earlier != "secret"
        {
            let value = self.value(at);
            self.hide(value, true);
        } else if is("is")
            && (names_secret(last) || earlier.eq_ignore_ascii_case("api") && listed("key", last))
        {
            self.spoken(at, listed("my our", earlier));
        } else if is("bearer") || is("password") && self.kind == TextKind::Prose {
            self.spoken(at, false);
        } else if is("echo") && feeds_a_login(self.from(at)) {
            let value = self.value(if self.from(at).starts_with("-n ") {
                at + 3
            } else {
                at
            });
            self.hide(value, true);
        }
    }

    /// The word after "the password is", unless the sentence merely goes on: "the password is wrong".
    fn spoken(&mut self, at: usize, owned: bool) {
        const GOES_ON: &str = "not wrong incorrect invalid expired in on at the a an too still being stored \
            set missing correct empty also now saved no only leaked working getting visible";
        let mut value = self.value(at);
        if value.quote.is_none() {
            if self.kind == TextKind::Prose {
                value.start += usize::from(self.from(value.start).starts_with('`'));
                value.text = leading(self.from(value.start), |c| {
                    !c.is_whitespace() && !"\"'`\\".contains(c)
                });
                self.value_end = value.end();
            }
            value.text = value.text.trim_end_matches(['.', ',']);
        }
        if looks_made_up(value.text)
            || self.kind == TextKind::Prose
                && (value.quote.is_some() || owned && !listed(GOES_ON, value.text))
        {
            self.hide(value, false);
        } else {
            self.reread(at);
        }
    }

    /// Whether the text runs the variable `name`, so that its value is a command.
    fn is_run(&mut self, name: &str) -> bool {
        let input = self.input;
        self.commands
            .get_or_insert_with(|| variables_run(input))
            .contains(name)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn names_secret(word: &str) -> bool {
    word.len() > 4 && is_secret_name(word)
}

/// Whether `text` is unlike a word of prose or a name in code: it mixes letters with digits or marks.
fn looks_made_up(text: &str) -> bool {
    let odd = |c: char| c.is_ascii_digit() || "!@#%^&*+".contains(c);
    text.len() >= 6
        && text.contains(odd)
        && !text.contains(PLACEHOLDER)
        && !text.starts_with(|c: char| c.is_ascii_digit() && text.contains('.'))
}

/// Whether the `echo` whose arguments begin `text` is piped into a program that reads a password.
fn feeds_a_login(text: &str) -> bool {
    let line = text
        .get(..text.floor_char_boundary(LOOK_AHEAD))
        .unwrap_or_default();
    let Some((_, reader)) = leading(line, |c| c != '\n').split_once("| ") else {
        return false;
    };
    let mut words = reader.split(' ');
    match (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    ) {
        ("sudo", "-S" | "chpasswd")
        | ("chpasswd", _)
        | ("gh", "auth" | "secret")
        | ("helm", "registry") => true,
        (program, verb) => {
            verb == "login" && listed("docker podman oras crane skopeo buildah", program)
        }
    }
}

/// The variables that stand where a command would.
fn variables_run(input: &str) -> BTreeSet<&str> {
    const RUNNERS: &str = "eval exec sudo env command nohup time xargs then do else if -c -lc";
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut names = BTreeSet::new();
    for (at, _) in input.match_indices('$') {
        let (before, reference) = input.split_at(at);
        let before = before.trim_end_matches(['"', '\'', ' ', '\t']);
        let last_word = before
            .rsplit(|c: char| !is_name(c) && c != '-')
            .next()
            .unwrap_or_default();
        if before.ends_with([';', '&', '|', '(', '`', '\n']) && !before.ends_with("\\\n")
            || listed(RUNNERS, last_word)
        {
            names.insert(leading(
                reference
                    .get(1..)
                    .unwrap_or_default()
                    .trim_start_matches('{'),
                is_name,
            ));
        }
    }
    names
}
