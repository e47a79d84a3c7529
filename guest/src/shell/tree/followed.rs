//! The syntax that only the followed reading accounts for: assignments, loops, `read`, and the commands that
//! `find` and `xargs` run. Each function is `None` or false where the plain reading must take over.

use super::Read;
use crate::shell::found::{self, FindAction, FoundFiles};
use crate::shell::variables::{Position, Value, Variables, is_plain_name};
use crate::shell::words::{self, Lookup};
use crate::shell::{Feed, Item, Reader, Role, Streams, brief};
use crate::word::{Form, Word};
use shuck_ast::{self as ast, CompoundCommand, Span};
use std::rc::Rc;

/// The most words of a `for` that are each read in turn.
const MAX_TURNS: usize = 32;
const FILE_TESTS: [&str; 9] = ["-e", "-f", "-d", "-s", "-r", "-w", "-x", "-L", "-h"];

/// What the word at `at` is to the command whose source words are `raw`.
pub(super) fn position(raw: &[&str], at: usize) -> Position {
    let only_inserts = |format: &str| {
        let mut conversions = format.split('%').skip(1);
        let is_text = |rest: &str| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-')
                .starts_with('s')
        };
        format.starts_with(['\'', '"'])
            && !format.contains(['$', '`'])
            && !format.trim_start_matches(['\'', '"']).starts_with('-')
            && conversions.all(is_text)
    };
    match raw {
        _ if at == 0 => Position::Any,
        ["echo" | "exit", ..] => Position::Shown,
        ["printf", format, ..] if at > 1 && only_inserts(format) => Position::Shown,
        ["test", test @ ..] | ["[", test @ .., "]"] => {
            match test.strip_prefix(&["!"]).unwrap_or(test) {
                ["-n" | "-z", _]
                | [
                    _,
                    "=" | "==" | "!=" | "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge",
                    _,
                ] => Position::Shown,
                _ => Position::Any,
            }
        }
        ["git", "log" | "diff" | "show" | "rev-list" | "shortlog", ..] => Position::Revision,
        _ => Position::Any,
    }
}

fn is_found(feed: &Feed) -> bool {
    matches!(feed, Feed::Names(names) if names.iter().any(|name| FoundFiles::from_text(&name.text).is_some()))
}

/// `streams` for anything but `xargs` itself, which may take part of a name off the input.
pub(super) fn without_found(streams: &Streams) -> Streams {
    let input = if is_found(&streams.input) {
        Feed::Pipe
    } else {
        streams.input.clone()
    };
    Streams {
        input,
        prints: streams.prints,
    }
}

impl Reader<'_> {
    fn assign(&mut self, name: &str, value: Value) -> Read {
        // What is left to spend is different each time.
        self.spend(64)?;
        if let Some(variables) = &mut self.variables {
            Rc::make_mut(variables).set(name, value, self.bytes_left);
        }
        Ok(())
    }

    /// Reads `name=value` or `read -r name`.
    pub(super) fn follow_assignment(
        &mut self,
        simple: &ast::SimpleCommand,
        source: &str,
        streams: &Streams,
    ) -> Read<bool> {
        let Some(variables) = self.variables.clone() else {
            return Ok(false);
        };
        let assignments: Vec<&str> = simple
            .assignments
            .iter()
            .map(|one| one.span.slice(source))
            .collect();
        match (
            simple.name.span.slice(source),
            assignments.as_slice(),
            simple.assignments.last(),
        ) {
            ("", [text], Some(assignment)) if super::is_whole(assignment.span, source) => {
                let Some((name, raw)) =
                    text.split_once('=').filter(|(name, _)| is_plain_name(name))
                else {
                    return Ok(false);
                };
                let folder = self.folder.clone();
                let lookup = Lookup {
                    variables: &variables,
                    folder: &folder,
                    position: Position::Assigned,
                };
                let following = source.get(assignment.span.end.offset()..).unwrap_or("");
                let Some((value, scripts)) = words::assigned((raw, following), self.home, lookup)?
                else {
                    return Ok(false);
                };
                self.substitutions(&scripts)?;
                self.assign(name, value)?;
            }
            ("read", [] | ["IFS="], _) if !matches!(streams.input, Feed::Terminal) => {
                let words = simple.args.iter().map(|word| word.span.slice(source));
                let names: Vec<&str> = words.skip_while(|word| *word == "-r").collect();
                if names.is_empty() || !names.iter().all(|name| is_plain_name(name)) {
                    return Ok(false);
                }
                for name in names {
                    self.assign(name, Value::Output)?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether a `break` or `continue` here leaves its loop in the folder that the loop's end is read in.
    pub(super) fn may_jump(&self) -> bool {
        let start = self
            .variables
            .as_ref()
            .and_then(|known| known.loop_folder.as_ref());
        start == Some(&self.folder)
    }

    pub(super) fn follow_loop(
        &mut self,
        compound: &CompoundCommand,
        source: &str,
        streams: &Streams,
    ) -> Read<bool> {
        if self.variables.is_none() {
            return Ok(false);
        }
        let (condition, body) = match compound {
            CompoundCommand::For(each) => return self.follow_for(each, source, streams),
            CompoundCommand::While(c) => (&c.condition, &c.body),
            CompoundCommand::Until(c) => (&c.condition, &c.body),
            _ => return Ok(false),
        };
        self.repeat(|reader| {
            reader.sequence(condition, source, streams)?;
            // The loop ends after its condition, so the body must leave things as that did.
            reader.branch(body, source, streams)
        })?;
        Ok(true)
    }

    fn follow_for(
        &mut self,
        each: &ast::ForCommand,
        source: &str,
        streams: &Streams,
    ) -> Read<bool> {
        let mut header = each.span.slice(source).split_ascii_whitespace();
        let (Some("for"), Some(name), Some("in"), Some(list)) =
            (header.next(), header.next(), header.next(), &each.words)
        else {
            return Ok(false);
        };
        let mut values = Vec::new();
        for word in list {
            let Some(more) = self.turns(word.span, source)? else {
                return Ok(false);
            };
            values.extend(more);
        }
        if !is_plain_name(name) || values.is_empty() || values.len() > MAX_TURNS {
            return Ok(false);
        }
        for value in values {
            self.repeat(|reader| {
                reader.assign(name, value.clone())?;
                reader.sequence(&each.body, source, streams)
            })?;
        }
        Ok(true)
    }

    /// The values that one word of a `for` gives its variable.
    fn turns(&mut self, span: Span, source: &str) -> Read<Option<Vec<Value>>> {
        let raw = span.slice(source);
        let is_count = |text: &str| {
            (1..=4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
        };
        let range = raw
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}')?.split_once(".."));
        if range.is_some_and(|(first, last)| is_count(first) && is_count(last)) {
            return Ok(Some(vec![Value::Number]));
        }
        let mut words = Vec::new();
        self.words(std::iter::once(span), source, &mut words)?;
        let mut values = Vec::new();
        for word in words {
            let text = Rc::from(word.text.as_str());
            values.push(match word.form {
                Form::Literal => Value::Text(text),
                Form::Glob => {
                    // The shell lists the matches, just as it would for `echo`.
                    let streams = Streams {
                        input: Feed::Unknown,
                        prints: false,
                    };
                    self.run(
                        vec![Word::literal("echo"), word],
                        &brief(raw).into(),
                        &streams,
                        false,
                    )?;
                    Value::Match {
                        glob: text,
                        folder: self.folder.clone(),
                    }
                }
                Form::Dynamic => return Ok(None),
            });
        }
        Ok(Some(values))
    }

    /// Reads one turn of a loop, and then the next if the first changed what was known.
    fn repeat(&mut self, turn: impl Fn(&mut Self) -> Read) -> Read {
        self.repeats = true;
        let Some(before) = self.variables.clone() else {
            return Ok(());
        };
        let folder = self.folder.clone();
        let enter = |reader: &mut Self, start| {
            if let Some(variables) = &mut reader.variables {
                Rc::make_mut(variables).loop_folder = start;
            }
        };
        enter(self, Some(folder.clone()));
        self.perhaps(&turn)?;
        if self.doubt_variables(Some(&before)) || self.folder != folder {
            self.perhaps(&turn)?;
        }
        enter(self, before.loop_folder.clone());
        Ok(())
    }

    /// Runs a simple command whose words have been read with what is known.
    pub(super) fn follow_command(
        &mut self,
        (mut words, raw): (Vec<Word>, &[&str]),
        text: &Rc<str>,
        streams: &Streams,
        is_redirected: bool,
    ) -> Read<Feed> {
        let (name, args) = (
            raw.first().copied().unwrap_or(""),
            words.get(1..).unwrap_or_default(),
        );
        let to_words =
            |found: &[FoundFiles]| found.iter().map(FoundFiles::to_word).collect::<Vec<_>>();
        let mut output = None;
        let inner = match (name, &streams.input) {
            ("xargs", Feed::Names(found)) => found::through_xargs(args, found),
            ("find", _) if self.folder.certain => match found::plain_find(args) {
                Some((found, FindAction::Runs(command))) => found::fill(command, &to_words(&found)),
                Some((found, FindAction::Prints { .. })) if !is_redirected => {
                    output = Some(Feed::Names(to_words(&found).into()));
                    None
                }
                Some(_) | None => None,
            },
            _ => None,
        };
        // The loop has looked at each match already, and in quotes it is one word.
        if let ["[", .., test, operand, "]"] | ["test", .., test, operand] = raw
            && FILE_TESTS.contains(test)
            && operand.starts_with("\"$")
            && let Some(word) = words
                .iter_mut()
                .rfind(|word| word.form == Form::Glob && !word.variables.is_empty())
            && operand.ends_with('"')
            && operand.matches('"').count() == 2
        {
            *word = Word::literal(".");
        }

        let streams = without_found(streams);
        let start = self.items.len();
        let printed = self.run_unexported(words, text, &streams)?;
        if let Some(command) = inner {
            self.repeats = true;
            self.items.truncate(start + 1);
            if let Some(Item::Command(outer)) = self.items.get_mut(start) {
                outer.role = Role::Transparent;
            }
            let streams = Streams {
                input: Feed::Unknown,
                prints: streams.prints,
            };
            self.apart(|reader| reader.run_unexported(command, text, &streams))?;
            return Ok(Feed::Unknown);
        }
        // What stands in for a value is not what is printed.
        let has_stand_in = raw.iter().any(|word| word.contains('$'));
        Ok(output.unwrap_or(if has_stand_in { Feed::Unknown } else { printed }))
    }

    pub(super) fn run_unexported(
        &mut self,
        words: Vec<Word>,
        text: &Rc<str>,
        streams: &Streams,
    ) -> Read<Feed> {
        let inner = self
            .variables
            .as_deref()
            .map(Variables::unexported)
            .map(Rc::new);
        let own = std::mem::replace(&mut self.variables, inner);
        let printed = self.run(words, text, streams, false);
        self.variables = own;
        printed
    }
}
