//! The part of a Makefile or a justfile that some goals depend on. It evaluates nothing, and where it
//! cannot tell whether a passage matters, it takes it.

use std::collections::BTreeSet;

/// A line that starts at the margin, with the lines that belong to it.
struct Passage<'a> {
    lines: Vec<&'a str>,
    role: PassageRole,
    /// The targets or the variable that it defines.
    names: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PassageRole {
    Rule,
    Variable,
    /// An `include`, a condition, or anything else that may bear on every goal.
    Directive,
}

/// What the goals would run.
pub(super) struct RecipeExcerpt {
    pub text: String,
    /// The recipes' shell lines.
    pub commands: Vec<String>,
}

const CONDITIONS: [&str; 6] = ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
/// Variables that take effect without being mentioned.
const IMPLICIT: [&str; 4] = ["SHELL", "PATH", ".DEFAULT_GOAL", ".SHELLFLAGS"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| c.is_whitespace() || "$(){}|;,=\"'@&".contains(c));
    // `$(SOURCES:.c=.o)` mentions `SOURCES`.
    parts
        .flat_map(|part| part.split(':'))
        .filter(|word| !word.is_empty())
}

impl<'a> Passage<'a> {
    fn starting_with(line: &'a str, is_justfile: bool) -> Self {
        let at = line.find([':', '=']).unwrap_or(line.len());
        let (head, rest) = line.split_at(at);
        let first = words(line).next().unwrap_or_default();
        // A justfile's recipe can have parameters with defaults: `serve port="80":`.
        let assigns = rest.trim_start_matches(':').starts_with('=')
            && (!is_justfile || rest.starts_with(':'));
        let role = match first {
            "define" => PassageRole::Variable,
            _ if rest.is_empty() || CONDITIONS.contains(&first) || line.starts_with("$(shell") => {
                PassageRole::Directive
            }
            _ if assigns => PassageRole::Variable,
            _ => PassageRole::Rule,
        };
        let count = if is_justfile && role == PassageRole::Rule {
            1
        } else {
            usize::MAX
        };
        let names = words(head.trim_end_matches(['?', '+', '!']))
            .take(count)
            .collect();
        Self {
            lines: vec![line],
            role,
            names,
        }
    }

    fn header(&self) -> &'a str {
        self.lines.first().copied().unwrap_or_default()
    }

    /// Whether `line` belongs to it too.
    fn goes_on(&self, line: &str) -> bool {
        let last = self.lines.last().copied().unwrap_or_default();
        let is_condition = words(line)
            .next()
            .is_some_and(|word| CONDITIONS.contains(&word));
        last.ends_with('\\')
            || (self.header().starts_with("define ") && !last.starts_with("endef"))
            || line.starts_with([' ', '\t'])
            || (is_condition && self.role == PassageRole::Rule)
    }

    fn defines(&self, wanted: &BTreeSet<&str>) -> bool {
        self.names.iter().any(|name| match name.split_once('%') {
            Some((start, end)) => wanted
                .iter()
                .any(|goal| goal.starts_with(start) && goal.ends_with(end)),
            None => wanted.contains(name),
        })
    }

    fn bears_on_every_goal(&self) -> bool {
        let runs_when_read =
            |line: &&str| line.contains("$(shell") || line.contains("!=") || line.contains('`');
        match self.role {
            PassageRole::Directive => true,
            PassageRole::Variable => {
                self.lines.iter().any(runs_when_read)
                    || self.header().starts_with("export ")
                    || self.names.iter().any(|name| IMPLICIT.contains(name))
            }
            PassageRole::Rule => self.header().contains("$(shell"),
        }
    }

    /// The lines whose words may name other rules: all but a recipe's ordinary commands.
    fn goal_lines(&self) -> impl Iterator<Item = &'a str> {
        let runs_goals =
            |line: &str| words(line).any(|word| matches!(word, "MAKE" | "make" | "just"));
        let mut in_header = true;
        self.lines.iter().copied().filter(move |line| {
            let counts = in_header || self.role != PassageRole::Rule || runs_goals(line);
            in_header &= line.ends_with('\\');
            counts
        })
    }
}

fn passages(text: &str, is_justfile: bool) -> Vec<Passage<'_>> {
    let mut passages: Vec<Passage> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match passages.last_mut() {
            Some(last) if last.goes_on(line) => last.lines.push(line),
            _ if line.starts_with('#') => {}
            _ => passages.push(Passage::starting_with(line, is_justfile)),
        }
    }
    passages
}

/// The rules for `goals` and their prerequisites, with the variables that those mention, in the file's
/// order. `None` if the file has no rule for any of them.
pub(super) fn excerpt(text: &str, goals: &[String], is_justfile: bool) -> Option<RecipeExcerpt> {
    let passages = passages(text, is_justfile);
    let rules = || {
        passages
            .iter()
            .filter(|passage| passage.role == PassageRole::Rule)
    };
    let mut wanted: BTreeSet<&str> = goals.iter().map(String::as_str).collect();
    if goals.is_empty() {
        let chosen = passages
            .iter()
            .rfind(|passage| passage.names == [".DEFAULT_GOAL"]);
        let mut targets = rules().flat_map(|rule| rule.names.iter().copied());
        let first = targets.find(|name| !name.starts_with('.') && !name.contains('%'));
        wanted.extend(
            chosen
                .and_then(|chosen| words(chosen.header()).last())
                .or(first),
        );
    }
    // A justfile's alias reads as a variable.
    passages.iter().find(|passage| passage.defines(&wanted))?;

    let (mut mentioned, mut taken) = (wanted.clone(), BTreeSet::new());
    loop {
        let before = taken.len();
        for (at, passage) in passages.iter().enumerate() {
            let is_rule = passage.role == PassageRole::Rule;
            if !taken.contains(&at)
                && (passage.bears_on_every_goal()
                    || passage.defines(if is_rule { &wanted } else { &mentioned }))
            {
                taken.insert(at);
                // A target may be written as a variable, whose name then stands for it.
                wanted.extend(passage.goal_lines().flat_map(words));
                mentioned.extend(passage.lines.iter().copied().flat_map(words));
            }
        }
        if taken.len() == before {
            break;
        }
    }
    let taken = || taken.iter().filter_map(|at| passages.get(*at));
    let recipes = taken().filter(|passage| passage.role == PassageRole::Rule);
    let commands = recipes.flat_map(|rule| rule.lines.iter().skip(1));
    let lines: Vec<_> = taken()
        .flat_map(|passage| passage.lines.iter().copied())
        .collect();
    Some(RecipeExcerpt {
        text: lines.join("\n"),
        commands: commands
            .map(|line| line.trim_start_matches([' ', '\t', '@', '-', '+']).into())
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAKEFILE: &str = "\
include local.mk
DB ?= shop
URL := postgres://$(DB)
UNUSED = 1
define wipe
dropdb $(URL)
endef
.PHONY: all reset deploy
all: main.o
# Careful
reset: stop \\
  backup
\t@$(call wipe)

ifdef SEED
\t$(MAKE) seed
endif
stop backup:
\techo do not deploy
seed: ; ./seed
deploy:
\t./ship
%.o: %.c
\tcc -c $<
";

    fn text(file: &str, goals: &[&str], is_justfile: bool) -> Option<String> {
        let goals: Vec<_> = goals.iter().map(|goal| (*goal).to_owned()).collect();
        excerpt(file, &goals, is_justfile).map(|excerpt| excerpt.text)
    }

    #[test]
    fn a_goal_brings_its_prerequisites_and_variables_and_no_other_rule() {
        for file in [MAKEFILE.to_owned(), MAKEFILE.replace('\n', "\r\n")] {
            let shown = text(&file, &["reset"], false).unwrap();
            for part in [
                "include local.mk",
                "DB ?= shop",
                "dropdb $(URL)",
                "ifdef SEED",
                "echo do not",
                "./seed",
            ] {
                assert!(shown.contains(part), "no {part} in {shown}");
            }
            assert!(
                !["UNUSED", "./ship", "cc -c"]
                    .iter()
                    .any(|part| shown.contains(part)),
                "{shown}"
            );
        }
        assert_eq!(text(MAKEFILE, &["other"], false), None);
    }

    #[test]
    fn with_no_goal_the_default_one_is_taken() {
        let shown = text(MAKEFILE, &[], false).unwrap();
        assert_eq!(shown, "include local.mk\nall: main.o\n%.o: %.c\n\tcc -c $<");
        let chosen = format!("{MAKEFILE}.DEFAULT_GOAL := deploy\n");
        assert!(text(&chosen, &[], false).unwrap().contains("./ship"));
    }

    #[test]
    fn a_justfiles_parameters_and_aliases_are_followed() {
        let file = "db := \"shop\"\nalias r := reset\nreset env=\"dev\": stop\n  dropdb {{db}}\n@stop:\n  halt\nship:\n  go\n";
        assert_eq!(
            text(file, &["r"], true).unwrap(),
            file.replace("\nship:\n  go\n", "")
        );
    }
}
