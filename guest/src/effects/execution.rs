//! The operations of running one command, apart from the paths that it uses.

use super::access::{AccessKind, PathAccess, PathAccesses};
use super::analyzer::Analyzer;
use super::git::{self, Push};
use super::git_work::{GitHistory, GitShowing, GitWork};
use super::programs::{self, Description};
use crate::operation::{
    Action, Caution, CommandWords, Facts, Resource, ResourceOperation, UNKNOWN,
};
use crate::path;
use crate::programs::{Arguments, Invocation, identify, quoted};
use crate::records::Tier;
use crate::risk::Shape;
use crate::shell::{Command, Origin, Role};
use crate::word::{Form, Word};
use std::rc::Rc;

/// The most characters of a program's name or a subcommand that become a fact.
const MAX_FACT: usize = 80;

/// What is known of one command.
#[derive(Default)]
pub struct Execution {
    pub facts: Facts,
    shapes: Vec<&'static Shape>,
    hosts: Vec<String>,
    /// Paths that must lie in the workspace for it to be a project check.
    check_paths: Vec<(String, PathAccess)>,
    /// The tool folder that its program is in, which must lie there for any rule to allow it.
    tool_folder: Option<PathAccess>,
    /// True if only a rule that allows its wrapper can allow it, wherever it runs.
    is_wrapped: bool,
    is_folder_certain: bool,
    /// True if its words say all that it is. Otherwise a rule about its name must not settle it.
    is_plain: bool,
    /// True if options come before the subcommand, and may change what it means.
    has_global_options: bool,
    /// What else the subcommand may be, if the first operand is the value of an option that is not known.
    other_subcommands: Vec<String>,
    interactive: bool,
    administers: bool,
    push: Option<Push>,
    git_work: Option<GitWork>,
    git_showing: Option<GitShowing>,
}

fn fact(word: &Word, text: &str) -> String {
    if word.form == Form::Literal {
        sayso::wire::excerpt(text, MAX_FACT).into()
    } else {
        UNKNOWN.into()
    }
}

pub fn unknown(text: &str) -> ResourceOperation {
    let facts = Facts {
        program: Some(UNKNOWN.into()),
        subcommand: Some(UNKNOWN.into()),
        ..Facts::default()
    };
    ResourceOperation {
        facts,
        ..ResourceOperation::new(Action::Execute, Resource::Program, text)
    }
}

/// Why a command of this tier is not understood.
fn doubt(tier: Result<Tier, String>) -> Option<String> {
    match tier {
        Ok(Tier::Safe) => None,
        Ok(Tier::Check) => Some(
            "it runs the project's own code or hooks, which `sayso allow --checks` permits".into(),
        ),
        Err(reason) => Some(reason),
    }
}

impl Facts {
    /// What a command's facts hand on to the paths that it uses.
    fn of_its_paths(&self) -> Self {
        Self {
            program: self.program.clone(),
            command: self.command.clone(),
            ..Self::default()
        }
    }
}

/// Why a command may not be what its words say, if that is so.
fn disguise(command: &Command) -> Option<String> {
    let dynamic = std::iter::once(&command.name)
        .chain(&command.args)
        .find(|word| word.form == Form::Dynamic);
    match dynamic {
        Some(word) if command.disguised => {
            Some(format!("{} is known only when it runs", quoted(&word.text)))
        }
        _ if command.disguised => {
            Some("a variable, a wrapper or an earlier command may change what it does".into())
        }
        _ if command.origin == Origin::Elsewhere => {
            Some(format!("{} may be any program", quoted(&command.name.text)))
        }
        Some(_) | None => None,
    }
}

/// Whether a command runs one of Sayso's human-only commands, replaces its binary or switches hooks off.
fn administers(command: &Command, has_unknown_words: bool) -> bool {
    let as_sayso = |words: &[Word]| {
        let record = identify("sayso").1.map(|name| name.record);
        record.is_some_and(|record| {
            Invocation::bare("sayso", words, &Arguments::read(record, words)).administers()
        })
    };
    let is_sayso = |word: &Word| path::name(&word.text).eq_ignore_ascii_case("sayso");
    let may_be_sayso = command.name.form == Form::Dynamic
        && command.name.text.to_ascii_lowercase().contains("sayso");
    // Any other program may be a wrapper that has no record.
    let wrapped = command
        .args
        .iter()
        .position(is_sayso)
        .filter(|_| has_unknown_words && command.parsed.program.administers.is_empty());
    let literal = |at: usize| {
        command
            .args
            .iter()
            .skip(at + 1)
            .map(|word| Word::literal(&word.text))
    };
    command.invocation().administers()
        || may_be_sayso && as_sayso(&command.args)
        || wrapped.is_some_and(|at| as_sayso(&literal(at).collect::<Vec<_>>()))
}

impl Execution {
    pub fn of<'a>(command: &'a Command, history: &mut GitHistory) -> (Self, PathAccesses<'a>) {
        let invocation = command.invocation();
        let without_paths = |tier| Description::without_paths(command, tier);
        let found = match command.role {
            Role::Program => programs::describe(command),
            Role::Transparent => without_paths(Ok(Tier::Safe)),
            Role::Wrapper | Role::InteractiveShell => {
                let runs = format!(
                    "{} runs another command in its own way",
                    quoted(&command.program)
                );
                without_paths(invocation.harmless_options().and(Err(runs)))
            }
        };
        let git_work = GitWork::of(command, history);
        let is_own_copy = command.origin == Origin::Project && command.role == Role::Program;
        let tier = match (found.tier, disguise(command)) {
            (Ok(_), Some(disguise)) => Err(disguise),
            // The project's copy of a harmless program is the project's own code.
            (Ok(Tier::Safe), None) if is_own_copy && git_work.is_some() => {
                Err("a runner starts it".into())
            }
            (Ok(Tier::Safe), None) if is_own_copy => Ok(Tier::Check),
            (tier, _) => tier,
        };
        let typed = command.args.iter().map(|word| word.text.clone());
        let mut wide = vec![
            std::iter::once(command.program.clone())
                .chain(typed)
                .collect(),
            invocation.canonical_words(),
        ];
        wide.dedup();
        let words = CommandWords {
            narrow: command.spellings.clone(),
            unusual: found.unusual,
            wide,
            check: tier == Ok(Tier::Check),
        };
        let mut subcommands = invocation.subcommands().map(|word| fact(word, &word.text));
        let tool_folder = command
            .name
            .text
            .rsplit_once('/')
            .filter(|_| command.origin == Origin::Project);
        let execution = Self {
            facts: Facts {
                program: Some(fact(&command.name, &command.program)),
                subcommand: subcommands.next(),
                understood: tier == Ok(Tier::Safe),
                command: Some(Rc::new(words)),
                doubt: doubt(tier),
                ..Facts::default()
            },
            shapes: invocation.shapes(),
            hosts: found.hosts,
            check_paths: found.check_paths,
            tool_folder: tool_folder.map(|(folder, _)| {
                PathAccess::new(&command.folder, folder, Form::Literal, AccessKind::Look)
            }),
            is_wrapped: command.disguised,
            is_folder_certain: found.accesses.folder.certain,
            is_plain: !command.disguised && command.origin == Origin::System,
            has_global_options: command.parsed.positions.first().is_some_and(|at| *at > 0),
            other_subcommands: subcommands.collect(),
            interactive: command.role == Role::InteractiveShell,
            administers: administers(command, found.has_unknown_words),
            push: git::push(command, &mut history.branch),
            git_work,
            git_showing: GitShowing::of(command),
        };
        (execution, found.accesses)
    }

    /// Its words, as rules see them. None allows it outside the workspace.
    pub fn words(&self, in_workspace: bool) -> Option<Rc<CommandWords>> {
        let words = self.facts.command.as_ref()?;
        Some(
            if self.is_wrapped || in_workspace && self.is_folder_certain {
                Rc::clone(words)
            } else {
                Rc::new(CommandWords {
                    wide: words.wide.clone(),
                    ..CommandWords::default()
                })
            },
        )
    }

    /// Its facts, now that the host can say where its paths lead.
    fn facts(&self, text: &str, in_workspace: bool, analyzer: &mut Analyzer) -> Facts {
        let mut is_outside = |access: &&PathAccess| {
            !access.is_stream()
                && analyzer
                    .resolve(access)
                    .real
                    .is_none_or(|real| analyzer.in_workspace(&real).is_none())
        };
        let foreign_tool = self.tool_folder.as_ref().filter(&mut is_outside);
        let elsewhere: Vec<_> = self
            .check_paths
            .iter()
            .filter(|(_, access)| is_outside(&access))
            .collect();
        let outside = foreign_tool.or(elsewhere.first().map(|(_, access)| access));
        let mut facts = Facts {
            command: self.words(in_workspace && foreign_tool.is_none()),
            ..self.facts.clone()
        };
        facts.understood &= foreign_tool.is_none();
        let was_check = self.facts.command.as_ref().is_some_and(|words| words.check);
        if let Some((access, words)) = outside.zip(facts.command.as_mut()) {
            let words = Rc::make_mut(words);
            words.check = false;
            words
                .unusual
                .extend(elsewhere.iter().map(|(typed, _)| typed.clone()));
            facts.doubt = Some(format!(
                "{} is not known to be in the workspace",
                quoted(&access.path)
            ));
        } else if was_check && !(in_workspace && self.is_folder_certain) {
            facts.doubt = Some("it may run outside the workspace".into());
        } else {
            // A bare word is only a mention.
            let path_facts = facts.of_its_paths();
            let paths = self
                .check_paths
                .iter()
                .map(|(_, access)| access)
                .filter(|access| {
                    access.form != Form::Literal || path::name(&access.path).contains('.')
                });
            paths.for_each(|access| analyzer.access(access, text, &path_facts));
        }
        facts
    }

    pub fn survey(&self, text: &str, in_workspace: bool, analyzer: &mut Analyzer) {
        if self.facts.program.is_none() {
            return analyzer.add(|| unknown(text));
        }
        let mut facts = self.facts(text, in_workspace, analyzer);
        if let Some(work) = self.git_work.as_ref().filter(|_| facts.understood) {
            let tier = work.tier(analyzer);
            if let Some(words) = facts.command.as_mut() {
                Rc::make_mut(words).check =
                    tier == Ok(Tier::Check) && in_workspace && self.is_folder_certain;
            }
            (facts.understood, facts.doubt) = (tier == Ok(Tier::Safe), doubt(tier));
        }
        if let Some(showing) = &self.git_showing {
            showing.survey(text, &facts.of_its_paths(), analyzer);
        }
        let operation = |action, resource| ResourceOperation {
            facts: facts.clone(),
            ..ResourceOperation::new(action, resource, text)
        };
        let execute = || operation(Action::Execute, Resource::Program);
        let mut risks = self.shapes.iter().filter_map(|shape| shape.risk());
        let caution = self.interactive.then(|| Caution {
            code: "interactive_shell",
            says: "opens a prompt whose input no hook sees".into(),
        });
        analyzer.add(|| ResourceOperation {
            risk: risks.next(),
            caution,
            ..execute()
        });
        for risk in risks {
            analyzer.add(|| ResourceOperation {
                risk: Some(risk),
                ..execute()
            });
        }
        for host in &self.hosts {
            let mut fetch = operation(Action::Fetch, Resource::Network);
            fetch.facts.host = Some(host.clone());
            analyzer.add(|| fetch);
        }

        let to_default = self
            .push
            .as_ref()
            .map_or(Some(false), |push| push.reaches_default(analyzer));
        let actions = self.shapes.iter().filter_map(|shape| shape.action);
        for action in actions.chain((to_default == Some(true)).then_some(Action::Merge)) {
            let resource = if action == Action::Merge {
                Resource::DefaultBranch
            } else {
                Resource::Production
            };
            analyzer.add(|| operation(action, resource));
        }
        if self.administers {
            analyzer.add(|| operation(Action::Administer, Resource::Sayso));
        }

        // An understood command's paths are operations of their own, wherever it runs.
        if facts.understood {
            return;
        }
        // A rule on `program` and `subcommand` must hold for each thing that the command may be.
        let may_be = |program: &Option<String>, subcommand: &str| {
            let mut operation = execute();
            (operation.facts.program, operation.facts.subcommand) =
                (program.clone(), Some(subcommand.into()));
            operation
        };
        for subcommand in &self.other_subcommands {
            analyzer.add(|| may_be(&facts.program, subcommand));
        }
        if to_default.is_none() {
            analyzer.add(|| unknown(text));
        } else if !(self.is_plain && self.is_folder_certain && in_workspace) {
            analyzer.add(|| may_be(&Some(UNKNOWN.into()), UNKNOWN));
        } else if self.has_global_options {
            analyzer.add(|| may_be(&facts.program, UNKNOWN));
        }
    }
}
