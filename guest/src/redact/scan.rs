//! One pass over a text, word by word, that finds what introduces a secret: a name, an option, a header,
//! a URL or a phrase.

use super::found::{Candidate, Secret};
use super::programs::{htpasswd_operand, reads_a_secret};
use super::quoting::{Quote, QuoteMap};
use super::shape::{leading, looks_made_up, looks_random};
use super::value::AssignedValue;
use super::variables::{VariableUse, variable_uses};
use super::whole::{Surroundings, WholeValue};
use super::{TextKind, address, private_key, tokens};
use crate::records::{SecretOptions, secret_options};
use crate::secret_names::{Secrecy, is_secret_name, is_secret_phrase, listed, secrecy};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// The most bytes that are read ahead of a word, or behind it, and then read again.
const LOOK_AROUND: usize = 400;

/// The secrets in `input`.
pub(super) fn secrets(input: &str, kind: TextKind) -> Vec<Secret> {
    let mut scan = SecretScanner {
        input,
        kind,
        has_dsn: input.contains("@tcp(") || input.contains("@unix("),
        ..SecretScanner::default()
    };
    scan.run();
    scan.secrets
}

#[derive(Default)]
struct SecretScanner<'a> {
    input: &'a str,
    kind: TextKind,
    has_dsn: bool,
    secrets: Vec<Secret>,
    /// The two words before this one, the nearer first.
    before: [&'a str; 2],
    command_start: usize,
    options: SecretOptions,
    /// Whether this command has had a word after which `password VALUE` sets one.
    declares: bool,
    /// Where the last value and the last key ended. Little is read twice, which keeps time linear.
    value_end: usize,
    key_end: usize,
    /// These two are worked out only for a text that has a secret.
    quotes: OnceCell<QuoteMap>,
    variables: OnceCell<BTreeMap<&'a str, VariableUse>>,
}

impl<'a> SecretScanner<'a> {
    fn run(&mut self) {
        let mut at = 0;
        while let Some(rest @ [first, ..]) = self.input.as_bytes().get(at..) {
            if is_word_byte(*first) {
                let length = rest.iter().take_while(|it| is_word_byte(**it)).count();
                at = self.word(at, at + length);
                continue;
            }
            match rest {
                _ if at < self.value_end => {}
                // `\n` ends a word, and a backslash before a line break continues the command.
                [b'\\', b'n' | b'r' | b't' | b'\n', ..] => at += 1,
                [b'\n' | b';' | b'|', ..] | [b'&', b'&', ..] => {
                    (self.options, self.declares) = Default::default();
                    self.command_start = at + 1 + usize::from(*first == b'&');
                }
                [b'<', b'<', ..] => self.fed_text(at),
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

    /// The line from `at` on, as far as [`LOOK_AROUND`].
    fn ahead(&self, at: usize) -> &'a str {
        let end = self.input.floor_char_boundary(at + LOOK_AROUND);
        leading(self.input.get(at..end).unwrap_or_default(), |c| c != '\n')
    }

    /// The text from `start` to `at`, as far back as [`LOOK_AROUND`].
    fn behind(&self, start: usize, at: usize) -> &'a str {
        let least = self
            .input
            .ceil_char_boundary(at.saturating_sub(LOOK_AROUND));
        self.input.get(start.max(least)..at).unwrap_or_default()
    }

    fn past_blanks(&self, at: usize) -> usize {
        at + leading(self.from(at), |c| c == ' ' || c == '\t').len()
    }

    fn is_prose(&self) -> bool {
        self.kind == TextKind::Prose
    }

    /// Looks at one word, and returns where to go on.
    fn word(&mut self, start: usize, end: usize) -> usize {
        let word = self.input.get(start..end).unwrap_or_default();
        let (before, after) = (self.until(start), self.from(end));
        if before.ends_with("${") && start >= self.value_end {
            self.default_value(word, end);
            return end;
        }
        if let Some(token) = tokens::find(self.input, start..end) {
            let end = token.end;
            self.secrets.push(Secret::plain(token));
            return end;
        }
        if before.ends_with('$') {
            return end;
        }
        if word.starts_with("-----BEGIN") || word.ends_with("-----BEGIN") {
            self.private_key(end);
        } else if start < self.value_end {
            return end;
        } else if after.starts_with("://") {
            self.url(end + 3);
        } else if !(self.has_dsn && after.starts_with(':') && self.dsn(end + 1)) {
            if word == "--from-literal" {
                self.literal(end);
            } else if word.starts_with('-') {
                self.option(word, start);
            }
            self.pair(word, start);
            if after.starts_with([' ', ':']) && end >= self.value_end {
                self.phrase(word, self.past_blanks(end + 1));
            }
        }
        if after.starts_with([' ', '"', '\'']) {
            self.options = secret_options(word).unwrap_or(self.options);
        }
        self.before = [word, self.before[0]];
        end
    }

    fn surroundings(&self, at: usize) -> Surroundings<'a> {
        let (start, quote) = match self.kind {
            TextKind::Shell => self.quotes.get_or_init(|| QuoteMap::of(self.input)).at(at),
            TextKind::Prose | TextKind::Code => (0, Quote::Verbatim),
        };
        Surroundings {
            quote,
            before: self
                .behind(start, at)
                .rsplit('\n')
                .next()
                .unwrap_or_default(),
            is_prose: self.is_prose(),
        }
    }

    /// The text from `at` to the end of its shell word or line.
    fn unquoted(&self, at: usize, in_braces: bool) -> WholeValue {
        WholeValue::read(self.input, at, self.surroundings(at).quote, in_braces)
    }

    fn value(&mut self, at: usize) -> Candidate<'a> {
        Candidate {
            whole: WholeValue::at(self.input, at, self.surroundings(at)),
            ..self.cautious_value(at)
        }
    }

    fn cautious_value(&mut self, at: usize) -> Candidate<'a> {
        let cautious = AssignedValue::at(self.input, at);
        if cautious.quote.is_none() {
            self.value_end = cautious.end();
        }
        Candidate {
            cautious,
            whole: None,
        }
    }

    /// Lets the scan look inside the last value after all, from `at`, as far back as keeps time linear.
    fn reread(&mut self, at: usize) {
        self.value_end = at.max(self.value_end.saturating_sub(LOOK_AROUND));
    }

    /// Takes `value` out, if it can be a secret.
    fn hide(&mut self, value: Candidate) {
        if !value.may_be_secret(self.input, self.kind) {
            return self.reread(value.cautious.start);
        }
        self.take(value);
    }

    fn take(&mut self, value: Candidate) {
        if let Some(end) = value.whole.as_ref().and_then(WholeValue::end) {
            self.value_end = end;
        }
        self.secrets.push(value.into_secret(self.kind));
    }

    fn url(&mut self, at: usize) {
        let address = self.from(at);
        let webhook = tokens::webhook(address).map(|path| at + path.start..at + path.end);
        self.secrets.extend(webhook.map(Secret::plain));
        let authority = leading(address, |c| !c.is_whitespace() && !"/?#\"'".contains(c));
        let user = AssignedValue {
            start: at,
            text: authority.rsplit_once('@').unwrap_or_default().0,
            quote: None,
        };
        let name = user.up_to(':');
        if name.text.len() >= 20 && name.text.chars().all(|c| c.is_ascii_alphanumeric()) {
            self.secrets.push(Secret::plain(at..name.end()));
        }
        let cautious = user.after(':');
        let whole = self
            .ahead(at)
            .contains('@')
            .then(|| self.unquoted(at, false));
        let whole = whole.and_then(|text| Some(text.part(address::url_password(&text.text)?)));
        if cautious.is_some() || whole.is_some() {
            self.take(Candidate {
                cautious: cautious.unwrap_or(AssignedValue { text: "", ..user }),
                whole: whole.map(WholeValue::before_command),
            });
        }
    }

    /// `user:PASSWORD@tcp(host)`. True if the password begins at `at`.
    fn dsn(&mut self, at: usize) -> bool {
        let text = self.unquoted(at, false);
        let Some(length) = address::dsn_password(&text.text) else {
            return false;
        };
        self.take(Candidate {
            cautious: AssignedValue::at(self.input, at).up_to('@'),
            whole: Some(text.part(0..length).before_command()),
        });
        true
    }

    fn private_key(&mut self, at: usize) {
        let label = leading(self.from(at), |c| {
            c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' '
        });
        if at < self.key_end || !label.contains("PRIVATE KEY") {
            return;
        }
        let body = at + label.len();
        let (lines, length) = private_key::key_lines(self.from(body));
        let lines = lines.into_iter().map(|it| body + it.start..body + it.end);
        self.secrets.extend(lines.map(Secret::plain));
        self.key_end = body + length;
    }

    /// `${PASSWORD:-VALUE}`, and `PASSWORD=${OTHER:-VALUE}`.
    fn default_value(&mut self, name: &str, end: usize) {
        let at = end + 2;
        let is_named = secrecy(name) == Secrecy::Likely;
        if !matches!(self.input.get(end..at), Some(":-" | ":=")) {
            return;
        }
        let mut value = self.cautious_value(at);
        value.whole = Some(self.unquoted(at, true).before_command());
        if is_named || (is_secret_name(self.before[0]) && value.is_made_up()) {
            self.hide(value);
        } else {
            self.reread(at);
        }
    }

    /// `docker login --password-stdin <<< VALUE`, or the same with a heredoc.
    fn fed_text(&mut self, at: usize) {
        if self.until(at).ends_with('<') || !reads_a_secret(self.behind(self.command_start, at)) {
            return;
        }
        let start = if self.from(at).starts_with("<<<") {
            self.past_blanks(at + 3)
        } else {
            at + self.ahead(at).len() + 1
        };
        let value = self.value(start);
        self.hide(value);
    }

    /// `--password VALUE`, `-pVALUE`, `-u user:VALUE` and `"--password", "VALUE"`.
    fn option(&mut self, word: &str, start: usize) {
        let end = start + word.len();
        let long = word.starts_with("--");
        let name = if long {
            word
        } else {
            word.get(..2).unwrap_or_default()
        };
        let gap = ["\",", "',", "\" ", "' ", " "].into_iter().find(|gap| {
            self.from(end).starts_with(gap)
                && (*gap == " " || self.until(start).ends_with(['"', '\'']))
        });
        // `curl -su user:password` bundles.
        let bundled = !long && word.len() <= 6 && word.ends_with('u') && gap.is_some();
        let among = |list: &str| list.split_whitespace().any(|option| option == name);
        let SecretOptions {
            value: either,
            attached,
            pair,
        } = self.options;
        let is_pair = among(pair) || (bundled && pair.starts_with("-u"));
        let is_cookie = word == "--cookie" || (word == "-b" && pair.starts_with("-u"));
        let by_table = is_pair || is_cookie || among(either) || among(attached);
        let by_name = match gap {
            Some(_) if !by_table && word.len() > 3 => secrecy(word),
            Some(_) | None => Secrecy::None,
        };
        // In `find . -name mysql -print` the program is only mentioned.
        let is_find = listed("-print -print0 -printf -prune -path -perm", word);
        if (!by_table && by_name == Secrecy::None) || is_find {
            return;
        }
        let separate = gap.filter(|_| !by_table || word == name || (bundled && is_pair));
        let at = match separate {
            Some(_) if among(attached) => return,
            Some(gap) => {
                let at = self.past_blanks(end + gap.len());
                let continues = self.from(at).starts_with("\\\n");
                if continues {
                    self.past_blanks(at + 2)
                } else {
                    at
                }
            }
            None => start + name.len() + usize::from(long && self.from(end).starts_with('=')),
        };
        if is_cookie {
            return self.cookies(at);
        }
        let value = self.value(at);
        let is_option = separate.is_some() && self.from(at).starts_with('-');
        let needs_random = is_option || by_name == Secrecy::Possible;
        let value = if is_pair {
            value.password()
        } else {
            Some(value)
        };
        // `-passin env:NAME` and `--secret id=name,src=file` say where the secret is.
        let refers = |value: &Candidate| {
            let starts = ["env:", "file:", "id=", "pass:"];
            starts.iter().any(|it| value.cautious.text.starts_with(it))
        };
        match value {
            Some(value) if !refers(&value) && (!needs_random || value.is_random()) => {
                self.hide(value)
            }
            Some(_) | None => self.reread(at),
        }
    }

    /// `NAME=value`, `name: value`, `"name": "value"`, `name => 'value'` and `**Name:** value`.
    fn pair(&mut self, name: &'a str, start: usize) {
        let end = start + name.len();
        let closes = |c| "\"'\\]".contains(c) || (self.is_prose() && "*`".contains(c));
        let mark = self.past_blanks(end + leading(self.from(end), closes).len());
        let rest = self.from(mark);
        let compares = rest.starts_with("==") && (mark > end || rest.starts_with("== "));
        if !rest.starts_with(['=', ':'])
            || rest.starts_with("::")
            || compares
            || end < self.value_end
        {
            return;
        }
        let is_long_mark = ["=>", ":=", ":**"].iter().find(|it| rest.starts_with(**it));
        let after_mark = mark + is_long_mark.map_or(1, |it| it.len());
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
        let is_phrase = before.ends_with(' ') && is_secret_phrase(self.before[0], name);
        let secrecy = if in_query || in_connection || is_phrase {
            Secrecy::Likely
        } else if self.is_prose()
            && colon
            && is_secret_name(self.before[1])
            && self.before[0] == "for"
        {
            Secrecy::Possible
        } else {
            secrecy(name)
        };
        if secrecy == Secrecy::None {
            return;
        }
        let uses = self.variables.get_or_init(|| variable_uses(self.input));
        let mut value = match uses.get(name).filter(|_| assigns) {
            Some(VariableUse::Run) => return,
            Some(VariableUse::Evaluated) => self.cautious_value(at),
            None => self.value(at),
        };
        if before.ends_with('/') && value.cautious.quote.is_none() {
            // `sed s/password=old/password=new/`
            (value.cautious, value.whole) = (value.cautious.up_to('/'), None);
            self.reread(value.cautious.end());
        }
        let text = value.cautious.text;
        let fits = if secrecy == Secrecy::Possible || rest.starts_with("==") {
            false
        } else if assigns || value.cautious.quote.is_some() {
            true
        } else {
            let lead = before.trim_end_matches([' ', '\t']);
            let opens_line = lead.is_empty()
                || lead.ends_with(['\n', ';', '&', '{', ',', '-'])
                || lead.ends_with("\\n");
            let header = before.ends_with(['"', '\'']);
            let placed = match (colon, at > after_mark) {
                // `sudo -p password: reboot` runs its last word.
                (true, true) => opens_line || header || self.is_prose(),
                (true, false) => name == "pass" || (header && name.contains('-')),
                (false, _) => !is_secret_name(text),
            };
            let is_field = text.contains('.') && !text.contains(|c: char| c.is_ascii_digit());
            (placed || looks_made_up(text)) && !is_field
        };
        if fits || value.is_random() {
            self.hide(value);
        } else {
            self.reread(at);
        }
    }

    fn authorization(&mut self, at: usize) {
        let opening = leading(self.from(at), |c| matches!(c, '"' | '\'' | '\\')).len();
        let first = self.value(at + opening);
        let schemes = "bearer basic token digest negotiate bot apikey api-key key oauth ssws";
        if listed(schemes, first.cautious.text) {
            let secret = self.value(self.past_blanks(first.cautious.end()));
            self.hide(secret);
        } else if first.cautious.text.len() >= 8 || first.is_random() {
            self.hide(first);
        }
    }

    /// The values of `a=b; c=d`.
    fn cookies(&mut self, at: usize) {
        let mut at = at + leading(self.from(at), |c| matches!(c, '"' | '\'' | '\\')).len();
        while let Some(cautious) = self.cautious_value(at).cautious.after('=')
            && cautious.quote.is_none()
        {
            self.hide(Candidate {
                cautious,
                whole: None,
            });
            if !self.from(cautious.end()).starts_with(';') {
                break;
            }
            at = self.past_blanks(cautious.end() + 1);
        }
        self.reread(at);
    }

    /// Secrets that only a space separates from the words before them. `at` is the next word.
    fn phrase(&mut self, word: &str, at: usize) {
        let [last, earlier] = self.before;
        let is = |expected: &str| word.eq_ignore_ascii_case(expected);
        let names = |word: &str| word.len() > 4 && is_secret_name(word);
        let quoted = self.from(at).starts_with(['\'', '"']);
        let sets = || {
            (matches!(last, "set" | "setenv" | "ENV") || self.configures(word, at))
                && is_secret_name(word)
                && !self.from(at).starts_with('-')
                && earlier != "secret"
        };
        let declared = is("password") && self.declares && (quoted || earlier == "login");
        if is("alter") || is("create") || is("machine") {
            self.declares = true;
        } else if (is("by") && last.eq_ignore_ascii_case("identified")) || declared || sets() {
            let value = self.value(at);
            self.hide(value);
        } else if is("is") && (names(last) || is_secret_phrase(earlier, last)) {
            self.spoken(at, listed("my our", earlier));
        } else if is("bearer") || (is("password") && self.is_prose()) {
            self.spoken(at, false);
        } else if is("htpasswd")
            && let Some(offset) = htpasswd_operand(self.ahead(at))
        {
            let value = self.value(at + offset);
            self.hide(value);
        } else if is("echo") || is("printf") {
            self.piped(at);
        } else if self.is_prose()
            && (is_secret_phrase(last, word) || names(word) || (is("to") && names(last)))
        {
            let value = self.value(at);
            if value.is_random() {
                self.hide(value);
            } else {
                self.reread(at);
            }
        }
    }

    /// Whether `word`, before `at`, ends the name of a setting: `config set //registry/:_authToken`.
    fn configures(&self, word: &str, at: usize) -> bool {
        let command = self.behind(self.command_start, at).trim_end();
        let mut words = command.strip_suffix(word).unwrap_or_default().rsplit(' ');
        words
            .next()
            .is_some_and(|start| start.ends_with([':', '.']))
            && words.any(|word| word == "set" || word == "config")
    }

    /// `create secret … --from-literal=NAME=VALUE`, whatever the name. `end` is that of the option.
    fn literal(&mut self, end: usize) {
        let setting = self.ahead(end + 1);
        let name = leading(setting, |c| c != '=' && c != ' ');
        if self.behind(self.command_start, end).contains("secret ") && name.len() < setting.len() {
            let value = self.value(end + name.len() + 2);
            self.hide(value);
        }
    }

    /// `echo VALUE | docker login`.
    fn piped(&mut self, at: usize) {
        let line = self.ahead(at);
        if !line.split('|').skip(1).any(reads_a_secret) {
            return;
        }
        let skipped = ["-n ", "%s ", "'%s' ", "\"%s\" ", "'%s\\n' ", "\"%s\\n\" "]
            .iter()
            .find(|start| line.starts_with(**start));
        let value = self.value(at + skipped.map_or(0, |it| it.len()));
        self.hide(value);
    }

    /// The word after "the password is", unless the sentence merely goes on: "the password is wrong".
    fn spoken(&mut self, at: usize, owned: bool) {
        const GOES_ON: &str = "not wrong incorrect invalid expired in on at the a an too still being stored \
            set missing correct empty also now saved no only leaked working getting visible";
        let value = self.value(at);
        let text = value.text();
        let is_delimited = value.whole.as_ref().is_some_and(|it| it.delimited);
        let is_said = self.is_prose() && (is_delimited || (owned && !listed(GOES_ON, text)));
        if is_said || looks_made_up(text) || looks_random(text) {
            self.hide(value);
        } else {
            self.reread(at);
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
