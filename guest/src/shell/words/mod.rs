//! Reads one word from its source text: quoting, expansions and the scripts substituted into it.
//!
//! The parser is trusted for where a word starts and ends, and for nothing inside it: it cooks escapes
//! unevenly and drops some substitutions without an error. Here any `$` or backtick that can expand
//! makes the word dynamic, whether or not the script in it is found, unless a [`Lookup`] has its value.

mod brackets;
mod quoted_text;

use super::variables::{Position, Value, Variables};
use super::{Folder, MAX_DEPTH, TooLarge};
use crate::word::{Form, Word};
use brackets::closing;
use std::borrow::Cow;

/// The most words that braces may expand to. Past it the word is dynamic.
const MAX_ALTERNATIVES: usize = 64;

/// The longest value of a variable that is followed, and the most values in one word.
const MAX_VALUE_BYTES: usize = 16 << 10;
const MAX_VALUES: usize = 32;

/// Which characters are special in a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    Heredoc,
}

/// What gives a word's expansions their values.
#[derive(Clone, Copy)]
pub struct Lookup<'k> {
    pub variables: &'k Variables,
    pub folder: &'k Folder,
    pub position: Position,
}

type Scripts<'a> = Vec<Cow<'a, str>>;

/// A word, and the scripts that the shell runs to expand it.
pub struct WordScanner<'a, 'k> {
    pub word: Word,
    pub scripts: Vec<Cow<'a, str>>,
    rest: &'a str,
    /// The source after the word.
    following: &'a str,
    home: &'a str,
    /// The source from the first unquoted `{` on.
    braces: Option<&'a str>,
    depth: usize,
    lookup: Option<Lookup<'k>>,
    /// The values that were put in, each with the length of its source.
    values: Vec<(Value, usize)>,
}

/// Appends the words that `raw` becomes to `words`, and returns its scripts.
pub fn expand<'a>(
    (raw, following): (&'a str, &'a str),
    home: &'a str,
    lookup: Option<Lookup>,
    words: &mut Vec<Word>,
) -> Result<Scripts<'a>, TooLarge> {
    let scan = WordScanner::with(lookup, (raw, following), home, Quoting::None)?;
    let is_shown = lookup.is_some_and(|lookup| lookup.position == Position::Shown);
    let only_value = scan.only_value(raw).cloned();
    let WordScanner {
        mut word,
        scripts,
        braces,
        values,
        ..
    } = scan;
    match only_value {
        Some(Value::Match { glob, .. }) if raw.starts_with('"') && !is_shown => {
            (word.text, word.form) = (glob.to_string(), Form::Glob);
        }
        // A stand-in is no part of a pattern.
        _ if word.form == Form::Glob
            && values
                .iter()
                .any(|(value, _)| !matches!(value, Value::Text(_))) =>
        {
            word.form = Form::Dynamic;
        }
        // With no quotes, an empty value is no word at all.
        _ if word.text.is_empty()
            && !values.is_empty()
            && word.form == Form::Literal
            && !raw.contains(['"', '\'']) =>
        {
            return Ok(scripts);
        }
        _ => {}
    }
    if let Some(braces) = braces.filter(|braces| may_expand(braces)) {
        let start = raw.strip_suffix(braces).unwrap_or_default();
        let plain = word.form != Form::Dynamic && !braces.contains(['\'', '"', '\\', '$']);
        if let Some(endings) = plain.then(|| alternatives(braces)).flatten() {
            for ending in endings
                .iter()
                .filter(|ending| !(start.is_empty() && ending.is_empty()))
            {
                words.push(WordScanner::new(&[start, ending].concat(), home, Quoting::None)?.word);
            }
            return Ok(scripts);
        }
        word.form = Form::Dynamic;
    }
    words.push(word);
    Ok(scripts)
}

/// The value that an assignment of `raw` gives, and its scripts.
pub fn assigned<'a>(
    source: (&'a str, &'a str),
    home: &'a str,
    lookup: Lookup,
) -> Result<Option<(Value, Scripts<'a>)>, TooLarge> {
    let scan = WordScanner::with(Some(lookup), source, home, Quoting::None)?;
    let is_text = scan
        .values
        .iter()
        .all(|(value, _)| matches!(value, Value::Text(_)));
    let value = match scan.only_value(source.0) {
        _ if scan.word.form != Form::Literal || scan.word.text.len() > MAX_VALUE_BYTES => {
            return Ok(None);
        }
        Some(value) => value.clone(),
        None if is_text => Value::Text(scan.word.text.into()),
        None => Value::Output,
    };
    Ok(Some((value, scan.scripts)))
}

fn may_expand(braces: &str) -> bool {
    braces
        .rsplit_once('}')
        .is_some_and(|(inside, _)| inside.contains(',') || inside.contains(".."))
}

/// The expansion of flat lists such as `a.{c,h}`. Ranges and nested braces have none.
pub fn alternatives(mut text: &str) -> Option<Vec<String>> {
    if text.len() > crate::path::MAX_BYTES {
        return None;
    }
    let mut done = vec![String::new()];
    while let Some((start, rest)) = text.split_once('{') {
        let (list, rest) = rest
            .split_once('}')
            .filter(|(list, _)| list.contains(',') && !list.contains('{'))?;
        if done.len() * list.split(',').count() > MAX_ALTERNATIVES {
            return None;
        }
        done = done
            .iter()
            .flat_map(|head| {
                list.split(',')
                    .map(move |item| [head, start, item].concat())
            })
            .collect();
        text = rest;
    }
    Some(done.into_iter().map(|head| head + text).collect())
}

impl<'a, 'k> WordScanner<'a, 'k> {
    pub fn new(raw: &'a str, home: &'a str, quoting: Quoting) -> Result<Self, TooLarge> {
        Self::with(None, (raw, ")"), home, quoting)
    }

    fn with(
        lookup: Option<Lookup<'k>>,
        (raw, following): (&'a str, &'a str),
        home: &'a str,
        quoting: Quoting,
    ) -> Result<Self, TooLarge> {
        let word = Word::literal(String::with_capacity(raw.len()));
        let mut scan = Self {
            word,
            scripts: Vec::new(),
            rest: raw,
            following,
            home,
            braces: None,
            depth: 0,
            lookup,
            values: Vec::new(),
        };
        if quoting == Quoting::None {
            scan.start();
        }
        scan.run(quoting)?;
        Ok(scan)
    }

    /// The value that is all of `raw`, but for double quotes around it.
    fn only_value(&self, raw: &str) -> Option<&Value> {
        let inside = raw
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        match self.values.as_slice() {
            [(value, length)] if *length == inside.unwrap_or(raw).len() => Some(value),
            _ => None,
        }
    }

    /// Puts in `value` for the source from `start` to here, or else keeps that as it was written.
    fn insert(&mut self, value: Option<Value>, start: &str, quoting: Quoting) {
        let known = self
            .lookup
            .zip(value)
            .filter(|_| self.values.len() < MAX_VALUES);
        let Some((lookup, value)) = known else {
            return self.expansion(start);
        };
        match lookup
            .variables
            .stand_in(&value, lookup.position, quoting == Quoting::Double)
        {
            Some(text) => self.word.text.push_str(text),
            None => self.expansion(start),
        }
        self.values.push((value, start.len() - self.rest.len()));
    }

    /// zsh reads a subscript or a modifier after a bare name.
    fn is_modified(&self) -> bool {
        let is_plain_colon = matches!(
            self.rest.as_bytes(),
            [b':'] | [b':', b' ' | b'"' | b'0'..=b'9', ..]
        );
        (self.rest.starts_with(['[', ':']) && !is_plain_colon) || self.rest.starts_with("\\\n")
    }

    /// Reads what is special only at the start of a word.
    fn start(&mut self) {
        match self.rest.as_bytes() {
            [b'~'] | [b'~', b'/', ..] => {
                self.next();
                self.word.text.push_str(self.home);
            }
            // zsh expands `=ls` to the program's path, and with extended globs `^a` to every other name.
            [b'~', ..] | [b'^', _, ..] => self.word.form = Form::Dynamic,
            [b'=', ..] if !self.rest.bytes().all(|byte| byte == b'=') => {
                self.word.form = Form::Dynamic
            }
            _ => {}
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn run(&mut self, quoting: Quoting) -> Result<(), TooLarge> {
        let bare = quoting == Quoting::None;
        loop {
            let plain = match quoting {
                Quoting::None => self.rest.bytes().position(|byte| {
                    !(byte.is_ascii_alphanumeric()
                        || matches!(byte, b'-' | b'.' | b'/' | b'_' | 0x80..))
                }),
                Quoting::Double => self
                    .rest
                    .bytes()
                    .position(|byte| matches!(byte, b'\\' | b'$' | b'`' | b'"')),
                Quoting::Heredoc => memchr::memchr3(b'\\', b'$', b'`', self.rest.as_bytes()),
            };
            let plain = self.take(plain.unwrap_or(self.rest.len()));
            self.word.text.push_str(plain);
            let from_here = self.rest;
            let Some(c) = self.next() else {
                if quoting == Quoting::Double {
                    self.word.form = Form::Dynamic;
                }
                return Ok(());
            };
            match c {
                '\\' => self.escape(quoting),
                '$' => self.dollar(from_here, quoting)?,
                '`' => self.backticks(from_here),
                '"' if bare => self.run(Quoting::Double)?,
                '"' => return Ok(()),
                '\'' => match self.rest.split_once('\'') {
                    Some((quoted, rest)) => {
                        self.word.text.push_str(quoted);
                        self.rest = rest;
                    }
                    None => self.word.form = Form::Dynamic,
                },
                '<' | '>' | '=' if self.rest.starts_with('(') => self.substitution(from_here),
                _ => self.unquoted(c, from_here),
            }
        }
    }

    fn unquoted(&mut self, c: char, from_here: &'a str) {
        match c {
            '*' | '?' if self.word.form == Form::Literal => self.word.form = Form::Glob,
            '[' if self.word.form == Form::Literal && !self.rest.is_empty() => {
                self.word.form = Form::Glob
            }
            '{' => self.braces = self.braces.or(Some(from_here)),
            // bash expands the tilde in any word that looks like an assignment, and other shells do not.
            '~' if self.word.text.ends_with(['=', ':']) => {
                self.word.form = Form::Dynamic;
                if self.rest.starts_with('/') {
                    return self.word.text.push_str(self.home);
                }
            }
            // These end a word, so the parser has read something that a shell may not: zsh runs the code
            // in the glob `*(e:code:)`.
            '(' | ')' | '<' | '>' | '|' | '&' | ';' | ' ' | '\t' | '\n' => {
                self.word.form = Form::Dynamic
            }
            _ => {}
        }
        self.word.text.push(c);
    }

    fn escape(&mut self, quoting: Quoting) {
        match (self.next(), quoting) {
            // A continuation inside a word can join the halves of `$(` or `~/`.
            (Some('\n'), Quoting::None) if self.word.text.is_empty() => self.start(),
            (Some('\n'), _) => {}
            (Some(c), Quoting::None)
            | (Some(c @ ('$' | '`' | '\\')), _)
            | (Some(c @ '"'), Quoting::Double) => {
                self.word.text.push(c);
            }
            (Some(c), _) => self.word.text.extend(['\\', c]),
            (None, _) => self.word.form = Form::Dynamic,
        }
    }

    /// Keeps the source from `start` to here as it was written.
    fn expansion(&mut self, start: &str) {
        self.word
            .text
            .push_str(start.get(..start.len() - self.rest.len()).unwrap_or(start));
        self.word.form = Form::Dynamic;
    }

    fn dollar(&mut self, start: &'a str, quoting: Quoting) -> Result<(), TooLarge> {
        match self.rest.as_bytes() {
            [b'(', b'(', ..] => {
                let length = closing(self.rest, b'(', b')');
                match self
                    .rest
                    .get(2..length)
                    .and_then(|inside| inside.strip_suffix(')'))
                {
                    Some(sum)
                        if closing(self.rest.get(1..).unwrap_or(""), b'(', b')') + 2 == length =>
                    {
                        self.take(length + 1);
                        self.inside(sum)?;
                        self.expansion(start);
                    }
                    // `$((cmd) )` is a subshell in a substitution.
                    Some(_) | None => self.substitution(start),
                }
            }
            [b'(', ..] if quoting == Quoting::Double && self.quoted_text() => {}
            [b'(', ..] => {
                let length = closing(self.rest, b'(', b')');
                let script = self
                    .rest
                    .get(1..length)
                    .filter(|_| length < self.rest.len());
                let known = self.lookup.zip(script);
                let value = known.and_then(|(lookup, script)| {
                    lookup.variables.printed_by(script, lookup.folder)
                });
                self.take_script();
                self.insert(value, start, quoting);
            }
            [b'?', ..] if self.lookup.is_some() => {
                self.next();
                self.insert(
                    (!self.is_modified()).then_some(Value::Number),
                    start,
                    quoting,
                );
            }
            [b'{', ..] => {
                let length = closing(self.rest, b'{', b'}');
                let inside = self.rest.get(1..length).unwrap_or("");
                self.take(length + 1);
                let (name, operation) = inside.split_at(name_length(inside));
                if quoting != Quoting::None || !is_quoted_default(operation) {
                    self.inside(operation)?;
                }
                self.variable(name, operation, start, quoting);
            }
            [b'\'', ..] if quoting == Quoting::None => self.ansi_c(),
            [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => {
                let name = self.take(name_length(self.rest));
                let operation = if self.is_modified() { ":" } else { "" };
                self.variable(name, operation, start, quoting);
            }
            [] | [b' ' | b'\n' | b'/' | b'|' | b')', ..] => self.word.text.push('$'),
            [b'"', ..] if quoting != Quoting::None => self.word.text.push('$'),
            [b'\\', next, ..] if *next != b'\n' => self.word.text.push('$'),
            _ => self.expansion(start),
        }
        Ok(())
    }

    fn variable(&mut self, name: &str, operation: &str, start: &str, quoting: Quoting) {
        let is_home = name == "HOME" && (operation.is_empty() || operation.starts_with(":?"));
        if is_home && quoting != Quoting::Heredoc {
            self.word.text.push_str(self.home);
            if !operation.is_empty()
                || quoting == Quoting::None && self.home.contains([' ', '*', '?', '['])
            {
                self.word.form = Form::Dynamic;
            }
            return;
        }
        // `${KEY:+set}` tells whether there is a value, and does not show it.
        if !name.is_empty() && !operation.trim_start_matches(':').starts_with('+') {
            self.word.variables.push(name.into());
        }
        let lookup = self.lookup.filter(|_| operation.is_empty());
        let value = lookup.and_then(|lookup| lookup.variables.get(name, lookup.folder));
        self.insert(value, start, quoting);
    }

    /// Collects the scripts inside `${…}` or `$((…))`.
    fn inside(&mut self, text: &'a str) -> Result<(), TooLarge> {
        if self.depth == MAX_DEPTH {
            return Err(TooLarge);
        }
        let word = Word::literal("");
        let mut inner = Self {
            word,
            scripts: Vec::new(),
            rest: text,
            following: self.following,
            home: self.home,
            braces: None,
            depth: self.depth + 1,
            lookup: None,
            values: Vec::new(),
        };
        inner.run(Quoting::Heredoc)?;
        self.scripts.append(&mut inner.scripts);
        Ok(())
    }

    /// Takes a substitution that only prints a heredoc, if one is next.
    fn quoted_text(&mut self) -> bool {
        let is_text = |found: &quoted_text::QuotedText| {
            let after = [self.rest.get(found.length..).unwrap_or(""), self.following];
            !(found.may_run_on && after.iter().any(|text| text.contains(')')))
        };
        let Some(found) = quoted_text::read(self.rest).filter(is_text) else {
            return false;
        };
        let script = self.take(found.length).get(1..found.length - 1);
        self.scripts.extend(script.map(Cow::from));
        self.word.text.push_str(found.text);
        true
    }

    fn substitution(&mut self, start: &str) {
        self.take_script();
        self.expansion(start);
    }

    fn take_script(&mut self) {
        let length = closing(self.rest, b'(', b')');
        self.scripts
            .push(self.rest.get(1..length).unwrap_or("").into());
        self.take(length + 1);
    }

    fn backticks(&mut self, start: &str) {
        let mut script = String::new();
        while let Some(c) = self.next().filter(|c| *c != '`') {
            let escaped = c == '\\' && self.rest.starts_with(['`', '$', '\\']);
            script.extend(if escaped { self.next() } else { Some(c) });
        }
        self.scripts.push(script.into());
        self.expansion(start);
    }

    /// Reads `$'…'`. dash has no such quoting and ends the string at `\'`, so that escape is not known.
    fn ansi_c(&mut self) {
        self.next();
        while let Some(c) = self.next().filter(|c| *c != '\'') {
            let known = match (c, (c == '\\').then(|| self.next()).flatten()) {
                ('\\', Some('n')) => Some('\n'),
                ('\\', Some('t')) => Some('\t'),
                ('\\', Some('r')) => Some('\r'),
                ('\\', Some('\\')) => Some('\\'),
                ('\\', Some('x')) => {
                    let code = self
                        .rest
                        .get(..2)
                        .filter(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()));
                    let code = code.and_then(|_| u8::from_str_radix(self.take(2), 16).ok());
                    code.filter(u8::is_ascii_graphic).map(char::from)
                }
                ('\\', _) => None,
                _ => Some(c),
            };
            match known {
                Some(c) => self.word.text.push(c),
                None => self.word.form = Form::Dynamic,
            }
        }
    }
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    text.bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count()
}

/// Whether `operation` is the `:-'text'` of `${NAME:-'text'}`, in which nothing is expanded.
fn is_quoted_default(operation: &str) -> bool {
    let text = operation
        .strip_prefix(":-'")
        .or(operation.strip_prefix(":='"));
    let text = text.and_then(|text| text.strip_suffix('\''));
    text.is_some_and(|text| {
        !text
            .replace("'\\''", "")
            .replace("'\"'\"'", "")
            .contains('\'')
    })
}
