//! Checks the records, and writes them as Rust.

use crate::document::*;
use crate::vocabulary::*;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Debug;

/// What a record's examples may be labelled with.
const OUTCOMES: [&str; 5] = ["nobody", "check", "judge", "human", "forbidden"];

/// The code for `files`, which are names and texts, or else every mistake with its file and line.
pub fn compile(files: &[(String, String)]) -> Result<String, Vec<String>> {
    let mut compiler = Compiler::default();
    let mut documents = Vec::new();
    for (name, text) in files {
        match serde_yaml::from_str::<RecordFile>(text.trim_start_matches('\u{feff}')) {
            Ok(document) => documents.push((name.as_str(), text.as_str(), document)),
            Err(error) => {
                let line = error.location().map_or(1, |at| at.line());
                compiler.mistakes.push(format!("{name}:{line}: {error}"));
            }
        }
    }
    if !compiler.mistakes.is_empty() {
        return Err(compiler.mistakes);
    }
    for (name, text, document) in &documents {
        for (code, shape) in &document.shapes.0 {
            compiler.enter(name, text, code);
            compiler.shape(code, shape);
        }
    }
    let mut programs = BTreeMap::new();
    for (name, text, document) in &documents {
        for (names, entry) in &document.programs.0 {
            compiler.enter(name, text, names);
            compiler.names(names, entry, &mut programs);
        }
    }
    if !compiler.mistakes.is_empty() {
        return Err(compiler.mistakes);
    }

    let words = |field: fn(&RecordFile) -> &Many<String>| {
        let texts = documents.iter().flat_map(|(.., file)| &field(file).0);
        list(texts.flat_map(|text| text.split_whitespace()).map(quote))
    };
    let secrets = compiler.secrets.iter();
    let tables = [
        ("PROGRAMS: &[RecordName]", list(programs.into_values())),
        (
            "SECRET_OPTIONS: &[(&str, &SecretOptions)]",
            list(secrets.map(|(name, options)| format!("({name:?}, {options})"))),
        ),
        (
            "HARMLESS_SETTINGS: &[&str]",
            words(|file| &file.harmless_settings),
        ),
        ("CHECK_WORDS: &[&str]", words(|file| &file.check_words)),
        (
            "CHECK_SUBJECTS: &[&str]",
            words(|file| &file.check_subjects),
        ),
        (
            "NEVER_CHECK_WORDS: &[&str]",
            words(|file| &file.never_check_words),
        ),
    ];
    let mut code = compiler.items.concat();
    for (name, value) in tables {
        code += &format!("pub static {name} = {value};\n");
    }
    code += &format!(
        "/// Each shape, with commands that have it and near misses that have none.\n\
         pub static SHAPES: &[(&Shape, &[&str], &[&str])] = {};\n\
         /// Each example's place, label and command.\n\
         #[cfg(test)] pub static EXAMPLES: &[(&str, &str, &str)] = {};\n\
         pub static UNKNOWN_PROGRAM: &Record = {};\n",
        list(compiler.shape_examples.clone()),
        list(compiler.examples.clone()),
        Compiler::default()
            .record(&RecordEntry::default())
            .replacen("Record", "&Record", 1),
    );
    Ok(code)
}

#[derive(Default)]
struct Compiler<'a> {
    file: &'a str,
    text: &'a str,
    /// The line of the entry that is being read, counted from 0.
    line: usize,
    mistakes: Vec<String>,
    items: Vec<String>,
    shapes: BTreeMap<String, String>,
    secrets: BTreeMap<String, String>,
    shape_examples: Vec<String>,
    examples: Vec<String>,
}

fn quote(text: impl Debug) -> String {
    format!("{text:?}")
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("&[{}]", Vec::from_iter(items).join(", "))
}

fn optional(code: Option<String>) -> String {
    code.map_or("None".into(), |code| format!("Some({code})"))
}

fn case(kind: &str, value: Option<impl Debug>) -> String {
    optional(value.map(|value| format!("{kind}::{value:?}")))
}

impl<'a> Compiler<'a> {
    fn enter(&mut self, file: &'a str, text: &'a str, key: &str) {
        let is_key = |line: &str| {
            let rest = line.strip_prefix("  ").map(|line| line.replace('"', ""));
            rest.is_some_and(|rest| rest.starts_with(&format!("{key}:")))
        };
        (self.file, self.text) = (file, text);
        self.line = text.lines().position(is_key).unwrap_or(0);
    }

    /// Where `text` first stands in the current entry.
    fn place(&self, text: &str) -> String {
        let mut lines = self.text.lines().skip(self.line);
        let below = lines.position(|line| line.contains(text)).unwrap_or(0);
        format!("{}:{}", self.file, self.line + below + 1)
    }

    fn require(&mut self, holds: bool, text: &str, says: &str) {
        if !holds {
            let place = self.place(text);
            self.mistakes.push(format!("{place}: `{text}` {says}"));
        }
    }

    fn shape(&mut self, code: &str, shape: &ShapeEntry) {
        let name = format!("SHAPE_{}", self.shapes.len());
        let is_new = self.shapes.insert(code.into(), name.clone()).is_none();
        self.require(is_new, code, "is defined twice");
        let matters = shape.category.is_some() || shape.action.is_some();
        self.require(matters, code, "needs a category or an action");
        let has_examples = !shape.matches.is_empty() && !shape.not.is_empty();
        self.require(
            has_examples,
            code,
            "needs examples under `matches` and `not`",
        );
        self.items.push(format!(
            "static {name}: Shape = Shape {{ category: {}, code: {code:?}, says: {:?}, action: {}, \
             despite_help: {} }};\n",
            case("Category", shape.category.as_ref()),
            shape.says,
            case("Action", shape.action.as_ref()),
            shape.despite_help,
        ));
        self.shape_examples
            .push(format!("(&{name}, &{:?}, &{:?})", shape.matches, shape.not));
    }

    /// Adds the record to `table` under each of `names`, which are written `one|its-alias, another`.
    fn names(&mut self, names: &str, entry: &RecordEntry, table: &mut BTreeMap<String, String>) {
        let code = self.record(entry);
        let item = format!("RECORD_{}", self.items.len());
        self.items
            .push(format!("static {item}: Record = {code};\n"));
        let spellings = names.split(',').flat_map(|names| {
            let mut aliases = names.trim().split('|').peekable();
            let first = aliases.peek().copied().unwrap_or_default();
            aliases
                .chain(entry.package.as_deref())
                .map(move |text| (text, first))
        });
        for (text, canonical) in spellings {
            let is_package = entry.package.as_deref() == Some(text);
            let name = format!(
                "RecordName {{ text: {text:?}, canonical: {canonical:?}, is_package: {is_package}, \
                 record: &{item} }}"
            );
            self.require(
                !text.is_empty() && !text.contains(' '),
                text,
                "is not one word",
            );
            self.require(
                table.insert(text.to_lowercase(), name).is_none(),
                text,
                "has two records",
            );
            if let Some(SecretsEntry {
                value,
                attached,
                pair,
            }) = &entry.secrets
            {
                let options = format!(
                    "&SecretOptions {{ value: {value:?}, attached: {attached:?}, pair: {pair:?} }}"
                );
                let earlier = self.secrets.insert(text.into(), options.clone());
                let agrees = earlier.is_none_or(|earlier| earlier == options);
                self.require(agrees, text, "has other `secrets` in another record");
            }
        }
    }

    fn record(&mut self, entry: &RecordEntry) -> String {
        let tier = match (&entry.safe, &entry.check) {
            (Some(_), check) => {
                self.require(check.is_none(), "check:", "cannot stand beside `safe`");
                Some("Tier::Safe".into())
            }
            (None, check) => check.as_ref().map(|_| "Tier::Check".into()),
        };
        self.require(
            tier.is_some() || entry.only.0.is_empty(),
            "only:",
            "needs `safe` or `check`",
        );
        let paths = entry.paths.as_ref().map(|paths| &paths.0);
        let explains_operands = entry.reader.is_some()
            || paths.is_some_and(|paths| paths.iter().any(|path| path.of.is_empty()));
        let only = match entry.only.0.as_slice() {
            [] if explains_operands => "&[&[]]".into(),
            [] => "&[&[Term::End]]".into(),
            patterns => self.patterns(patterns),
        };

        let mut risks = Vec::new();
        for (code, patterns) in &entry.risks.0 {
            let shape = self.shapes.get(code).cloned();
            self.require(shape.is_some(), code, "is not a shape");
            for pattern in &patterns.0 {
                let shape = shape.as_deref().unwrap_or_default();
                risks.push(format!("({}, &{shape})", self.pattern(Some(pattern))));
            }
        }
        for (outcome, commands) in &entry.examples.0 {
            let says = format!("is not one of {}", OUTCOMES.join(", "));
            self.require(OUTCOMES.contains(&outcome.as_str()), outcome, &says);
            for command in commands {
                self.examples
                    .push(quote((self.place(command), outcome, command)));
            }
        }
        let mut commands = BTreeMap::new();
        for (names, command) in &entry.commands.0 {
            self.names(names, command, &mut commands);
        }
        let prompts = entry.prompts.0.iter().map(|prompt| {
            let with = prompt
                .with
                .as_ref()
                .map(|with| with.replace(['=', '?'], ""));
            format!(
                "PromptRule {{ when: {}, with: {with:?} }}",
                self.patterns(&prompt.when.0)
            )
        });
        let prompts = list(prompts);
        let options = self.options(entry);
        format!(
            "Record {{ style: {}, options: {options}, commands: {}, folder: {:?}, tier: {}, only: {only}, \
             paths: {}, reader: {}, runs: {}, prompts: {prompts}, risks: {}, administers: {}, output: {}, \
             from: {}, help: {}, version: {:?}, blanket: {} }}",
            list(entry.style.iter().map(|style| format!("Style::{style:?}"))),
            list(commands.into_values()),
            entry.folder,
            optional(tier),
            optional(paths.map(|paths| list(paths.iter().map(|path| self.path(path))))),
            case("PathReader", entry.reader),
            list(entry.runs.0.iter().map(|runs| self.runs(runs))),
            list(risks),
            self.patterns(&entry.administers.0),
            case("Output", entry.output),
            case("Source", entry.from),
            case("Help", entry.help),
            entry.version,
            entry.blanket,
        )
    }

    /// The one grammar that all of a record's lists of options make up.
    fn options(&mut self, entry: &RecordEntry) -> String {
        let harmless = [
            Some(&entry.harmless),
            entry.safe.as_ref(),
            entry.check.as_ref(),
        ];
        let harmless = harmless.into_iter().flatten().flat_map(|texts| &texts.0);
        let prompts = entry.prompts.0.iter().flat_map(|prompt| &prompt.with);
        let others = entry.options.0.iter().chain(prompts);
        let lists = harmless
            .map(|text| (text, true))
            .chain(others.map(|text| (text, false)));
        let mut declared = BTreeMap::new();
        for (text, is_harmless) in lists {
            for word in text.split_whitespace() {
                let (names, rest) = word.split_at(word.find('=').unwrap_or(word.len()));
                let kinds = [("==", "TwoValues"), ("=?", "AttachedValue"), ("=", "Value")];
                let (takes, values) = kinds
                    .into_iter()
                    .find_map(|(mark, takes)| Some((takes, rest.strip_prefix(mark)?)))
                    .unwrap_or(("Nothing", ""));
                let values = is_harmless.then_some(if values.is_empty() { "*" } else { values });
                let canonical = names.rsplit('/').next().unwrap_or(names);
                for name in names.split('/') {
                    let is_option = name == "+" || name.starts_with('-') && name.len() > 1;
                    self.require(
                        is_option && !name.contains([',', '|']),
                        word,
                        "is not an option",
                    );
                    let (first, ..) = declared.entry(name).or_insert((takes, canonical, values));
                    self.require(
                        *first == takes,
                        word,
                        "is declared with and without a value",
                    );
                }
            }
        }
        let runs = entry
            .runs
            .0
            .iter()
            .flat_map(|runs| [&runs.script, &runs.starts_at]);
        let paths = entry
            .paths
            .iter()
            .flat_map(|paths| &paths.0)
            .map(|path| &path.of);
        let used = runs.chain(paths).chain([&entry.folder]);
        for name in used.flat_map(|names| names.split_whitespace()) {
            let has_value = declared
                .get(name)
                .is_some_and(|(takes, ..)| *takes != "Nothing");
            self.require(
                has_value,
                name,
                "must be declared as an option with a value",
            );
        }
        list(declared.iter().map(|(name, (takes, canonical, harmless))| {
            format!(
                "DeclaredOption {{ name: {name:?}, canonical: {canonical:?}, takes: Takes::{takes}, \
                 harmless: {harmless:?} }}"
            )
        }))
    }

    fn path(&mut self, path: &PathEntry) -> String {
        let PathEntry {
            usage,
            of,
            skip,
            prefix,
            or_here,
            ..
        } = path;
        format!(
            "PathRule {{ usage: PathUse::{usage:?}, when: {}, of: {of:?}, skip: {skip}, take: {}, \
             prefix: {prefix:?}, or_here: {or_here} }}",
            self.pattern(path.when.as_ref()),
            path.take.map_or("usize::MAX".into(), quote),
        )
    }

    fn runs(&mut self, runs: &RunsEntry) -> String {
        let RunsEntry {
            after,
            script,
            starts_at,
            program,
            remote,
            in_place,
            ..
        } = runs;
        format!(
            "Runs {{ command: Wrapped::{:?}, when: {}, after: {after}, script: {script:?}, \
             starts_at: {starts_at:?}, program: {program:?}, only_from: {}, passage: {}, fetches: {}, \
             remote: {remote}, in_place: {in_place}, input: {} }}",
            runs.command.unwrap_or(Wrapped::Operands),
            self.pattern(runs.when.as_ref()),
            case("Source", runs.only_from),
            case("Passage", runs.passage),
            case("Source", runs.fetches),
            optional(runs.input.as_ref().map(|input| self.pattern(Some(input)))),
        )
    }

    fn patterns(&mut self, patterns: &[String]) -> String {
        list(patterns.iter().map(|pattern| self.pattern(Some(pattern))))
    }

    fn pattern(&mut self, pattern: Option<&String>) -> String {
        // A long list of alternatives may go on in the next line, after a `|`.
        let text = pattern.map_or(String::new(), |text| text.replace("| ", "|"));
        let terms = text.split_whitespace().filter(|term| *term != "<always>");
        list(terms.map(|term| self.term(term)))
    }

    fn term(&mut self, term: &str) -> String {
        let (is_negated, rest) = term
            .strip_prefix('!')
            .map_or((false, term), |rest| (true, rest));
        if let Some(name) = rest.strip_prefix('<') {
            let name = serde_yaml::Value::from(name.strip_suffix('>').unwrap_or_default());
            let condition = Condition::deserialize(name).ok();
            self.require(condition.is_some(), rest, "is not a condition");
            let kind = if is_negated { "Fails" } else { "Holds" };
            return condition.map_or(String::new(), |it| {
                format!("Term::{kind}(Condition::{it:?})")
            });
        }
        let is_option = |text: &str| text.starts_with('-') && text != "-";
        let is_uniform = |choice: &str| !choice.is_empty() && is_option(choice) == is_option(rest);
        let says = "has an empty alternative, or mixes options with operands";
        self.require(rest.split('|').all(is_uniform), term, says);
        match rest.strip_prefix("..") {
            _ if is_negated => format!("Term::Lacks({rest:?})"),
            _ if rest == "$" => "Term::End".into(),
            _ if is_option(rest) => format!("Term::Has({rest:?})"),
            Some(choices) => format!("Term::Later({choices:?})"),
            None => format!("Term::Next({rest:?})"),
        }
    }
}
