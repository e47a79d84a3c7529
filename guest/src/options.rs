//! The one option reader: splits any program's arguments into options and operands.
//!
//! A program's options are declared in one string, separated by spaces:
//!
//! | Declared | Means |
//! | --- | --- |
//! | `-q`, `--quiet`, `-delete` | takes no value |
//! | `-n=`, `--lines=`, `-name=` | takes a value, attached or as the next word |
//! | `-i=?`, `--color=?` | may have an attached value, and never takes the next word |
//! | `-#` | a bare number is an option, as in `head -20` |
//!
//! An option that is not declared is read as taking no value, and is reported in [`Args::unknown`]. An
//! allow-list must refuse the command then, since everything after it may have been misread.

use crate::word::Word;

/// How one program reads its arguments. By default short options bundle, and options may follow operands.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    declared: &'static str,
    abbreviated: bool,
    options_first: bool,
    unbundled: bool,
}

/// One option as it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opt<'a> {
    /// Without dashes, and in full if it was abbreviated. A bare number is `#`.
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// The word that holds the value, or the option itself if it has none.
    pub word: &'a Word,
}

/// A command's arguments, read.
#[derive(Clone, Debug, Default)]
pub struct Args<'a> {
    pub options: Vec<Opt<'a>>,
    pub operands: Vec<&'a Word>,
    /// The positions in `operands` of words that may instead be the value of an undeclared option.
    pub doubtful: Vec<usize>,
    /// How many operands came before `--`, if it was given.
    pub separator: Option<usize>,
    /// The words after the options ended: after `--`, or from the first operand under `options_first`.
    pub rest: &'a [Word],
    /// The first word with an option that is undeclared, lacks its value, or has one it does not take.
    pub unknown: Option<&'a Word>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

impl Syntax {
    pub const fn new(declared: &'static str) -> Self {
        Self {
            declared,
            abbreviated: false,
            options_first: false,
            unbundled: false,
        }
    }

    /// A prefix of exactly one declared long option stands for it, as in git and GNU tools. An allow-list
    /// should not ask for this: the prefix may be the whole name of an option it left out.
    pub const fn abbreviated(self) -> Self {
        Self {
            abbreviated: true,
            ..self
        }
    }

    /// The first operand ends the options, as in `sudo` and other wrappers.
    pub const fn options_first(self) -> Self {
        Self {
            options_first: true,
            ..self
        }
    }

    /// Each word is one option, with one dash or two, as in Go programs.
    pub const fn unbundled(self) -> Self {
        Self {
            unbundled: true,
            ..self
        }
    }

    /// Whether `option`, written with its dashes, is declared.
    pub fn declares(&self, option: &str) -> bool {
        self.entries().any(|(declared, _)| declared == option)
    }

    pub fn read<'a>(&self, words: &'a [Word]) -> Args<'a> {
        let mut args = Args::default();
        let mut words = words.iter();
        let mut after_undeclared = false;
        loop {
            let from_here = words.as_slice();
            let Some(word) = words.next() else { break };
            if word.text == "--" {
                args.separator = Some(args.operands.len());
                args.rest = words.as_slice();
                break;
            }
            if word.text.len() > 1 && word.text.starts_with('-') {
                after_undeclared = self.read_option(word, &mut words, &mut args);
                continue;
            }
            if std::mem::take(&mut after_undeclared) {
                args.doubtful.push(args.operands.len());
            }
            if self.options_first {
                args.rest = from_here;
                break;
            }
            args.operands.push(word);
        }
        args.operands.extend(args.rest);
        args
    }

    /// Reads one word of options. True if it ends in an undeclared one, whose value may be the next word.
    fn read_option<'a>(
        &self,
        word: &'a Word,
        next: &mut WordIter<'a>,
        args: &mut Args<'a>,
    ) -> bool {
        let text = word.text.as_str();
        let (spelled, value) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
        let letters = text.strip_prefix('-').unwrap_or(text);
        if letters.bytes().all(|byte| byte.is_ascii_digit()) && self.declares("-#") {
            args.options.push(Opt {
                name: "#",
                value: Some(letters),
                word,
            });
            return false;
        }
        let whole = self.unbundled || letters.starts_with('-');
        let found = if whole || spelled.len() > 2 {
            self.find(spelled)
        } else {
            None
        };
        if whole || found.is_some() {
            let name = found
                .map_or(spelled, |(name, _)| name)
                .trim_start_matches('-');
            args.push(name, found.map(|(_, takes)| takes), value, word, next);
            return found.is_none() && value.is_none();
        }
        let mut undeclared = false;
        let mut letters = letters;
        while let Some((name, tail)) = letters
            .chars()
            .next()
            .and_then(|letter| letters.split_at_checked(letter.len_utf8()))
        {
            let takes = self
                .entries()
                .find(|(known, _)| known.strip_prefix('-') == Some(name));
            let takes = takes.map(|(_, takes)| takes);
            undeclared = takes.is_none();
            if matches!(takes, Some(Takes::Value | Takes::AttachedValue)) || tail.starts_with('=') {
                args.push(
                    name,
                    takes,
                    Some(tail).filter(|tail| !tail.is_empty()),
                    word,
                    next,
                );
                return false;
            }
            args.push(name, takes, None, word, next);
            letters = tail;
        }
        undeclared
    }

    fn find(&self, spelled: &str) -> Option<(&'static str, Takes)> {
        let bare = spelled.trim_start_matches('-');
        let same = |known: &str| {
            known == spelled || self.unbundled && known.trim_start_matches('-') == bare
        };
        self.entries().find(|(known, _)| same(known)).or_else(|| {
            if !self.abbreviated || !spelled.starts_with("--") || bare.is_empty() {
                return None;
            }
            let mut longer = self
                .entries()
                .filter(|(known, _)| known.starts_with(spelled));
            longer.next().filter(|_| longer.next().is_none())
        })
    }

    fn entries(&self) -> impl Iterator<Item = (&'static str, Takes)> {
        self.declared.split_ascii_whitespace().map(|entry| {
            match (entry.strip_suffix('='), entry.strip_suffix("=?")) {
                (Some(name), _) => (name, Takes::Value),
                (_, Some(name)) => (name, Takes::AttachedValue),
                (None, None) => (entry, Takes::Nothing),
            }
        })
    }
}

type WordIter<'a> = std::slice::Iter<'a, Word>;

impl Opt<'_> {
    /// Whether it is one of `names`, which are separated by spaces: `"-f --force"`.
    pub fn is(&self, names: &str) -> bool {
        names
            .split_ascii_whitespace()
            .any(|name| name.trim_start_matches('-') == self.name)
    }
}

impl<'a> Args<'a> {
    /// Whether any of `names` was given: `has("-f --force")`.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| option.is(names))
    }

    /// Every value given to any of `names`, in order.
    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |option| option.is(names))
            .filter_map(|option| option.value)
    }

    /// The last value given to any of `names`.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// The text of the operand at `position`.
    pub fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).map(|word| word.text.as_str())
    }

    fn push(
        &mut self,
        name: &'a str,
        takes: Option<Takes>,
        attached: Option<&'a str>,
        word: &'a Word,
        next: &mut WordIter<'a>,
    ) {
        let separate = if takes == Some(Takes::Value) && attached.is_none() {
            next.next()
        } else {
            None
        };
        let value = attached.or(separate.map(|word| word.text.as_str()));
        let understood = match takes {
            None => false,
            Some(Takes::Nothing) => value.is_none(),
            Some(Takes::Value) => value.is_some(),
            Some(Takes::AttachedValue) => true,
        };
        if !understood {
            self.unknown.get_or_insert(word);
        }
        self.options.push(Opt {
            name,
            value,
            word: separate.unwrap_or(word),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOOL: Syntax = Syntax::new("-a -b -n= -i=? -# --all --almost --lines= --color=? -name=");

    /// The reading as `options / operands / unknown word`.
    fn read(syntax: Syntax, line: &str) -> String {
        let words: Vec<Word> = line.split(' ').map(Word::literal).collect();
        let args = syntax.read(&words);
        let show = |option: &Opt| {
            option.value.map_or(option.name.into(), |value| {
                format!("{}:{value}", option.name)
            })
        };
        let options: Vec<String> = args.options.iter().map(show).collect();
        let operands: Vec<&str> = args
            .operands
            .iter()
            .map(|word| word.text.as_str())
            .collect();
        format!(
            "{}/{}/{}",
            options.join(" "),
            operands.join(" "),
            args.unknown.map_or("", |word| &word.text)
        )
    }

    #[test]
    fn every_spelling_of_an_option_is_read() {
        for (line, expected) in [
            ("-ab x", "a b/x/"),
            ("-an5 x -bn 6", "a n:5 b n:6/x/"),
            (
                "--lines=5 --lines 6 --lines= x",
                "lines:5 lines:6 lines:/x/",
            ),
            (
                "--color x --color=never -i y -i.bak",
                "color color:never i i:.bak/x y/",
            ),
            ("-n --all - -- -a", "n:--all/- -a/"),
            ("-name a=b -20", "name:a=b #:20//"),
        ] {
            assert_eq!(read(TOOL, line), expected, "{line}");
        }
    }

    #[test]
    fn whatever_is_not_declared_is_reported() {
        for (line, expected) in [
            ("-aéb", "a é b//-aéb"),
            ("--a", "a//--a"),
            ("--lin 5", "lin/5/--lin"),
            ("--all=no", "all:no//--all=no"),
            ("x -n", "n/x/-n"),
            ("---all", "all//---all"),
        ] {
            assert_eq!(read(TOOL, line), expected, "{line}");
        }
    }

    #[test]
    fn styles_change_the_reading() {
        assert_eq!(read(TOOL.abbreviated(), "--lin 5 --al"), "lines:5 al//--al");
        assert_eq!(read(TOOL.options_first(), "-a x -b"), "a/x -b/");
        assert_eq!(
            read(TOOL.unbundled(), "-lines 5 --name=x -ab"),
            "lines:5 name:x ab//-ab"
        );
    }
}
