//! A shell line as steps: what each command is, and which paths it uses. Nothing here needs the file system.

use super::access::{AccessKind, PathAccess, PathAccesses, SearchScope};
use super::analyzer::Analyzer;
use super::git::{self, Push};
use super::programs;
use crate::operation::{Action, Caution, Facts, Resource, ResourceOperation, UNKNOWN};
use crate::options::Syntax;
use crate::path;
use crate::risk::{self, Shape};
use crate::shell::{self, Command, Direction, Item, Role, TooLarge};
use crate::word::{Form, Word};
use std::cell::RefCell;
use std::rc::Rc;

/// The most paths in one line.
pub const MAX_PATHS: usize = 4096;
/// The most characters of a program's name or a subcommand that become a fact.
const MAX_FACT: usize = 80;

pub struct ShellPlan {
    line: Rc<str>,
    cwd: String,
    home: String,
    steps: Result<Vec<ShellStep>, TooLarge>,
}

struct ShellStep {
    text: Rc<str>,
    /// The best guess at the folder in which it acts, if it is a command.
    folder: Option<Rc<str>>,
    /// Absent for a redirection.
    run: Option<Execution>,
    accesses: Vec<PathAccess>,
}

/// What is known of one command.
#[derive(Default)]
struct Execution {
    facts: Facts,
    shapes: Vec<&'static Shape>,
    /// True if its folder is certain and its words say all that it is. Otherwise a rule about its name must not settle it.
    is_plain: bool,
    /// True if options come before the subcommand, and may change what it means.
    has_global_options: bool,
    /// What else the subcommand may be, if the first operand is the value of an option that is not known.
    other_subcommands: Vec<String>,
    interactive: bool,
    administers: bool,
    push: Option<Push>,
}

thread_local! {
    /// `prepare` and `decide` are given the same line, one after the other.
    static LAST: RefCell<Option<Rc<ShellPlan>>> = const { RefCell::new(None) };
}

pub fn of(line: &str, cwd: &str, home: &str) -> Rc<ShellPlan> {
    LAST.with_borrow_mut(|last| {
        let known = last
            .take()
            .filter(|plan| *plan.line == *line && plan.cwd == cwd && plan.home == home);
        let plan = known.unwrap_or_else(|| {
            Rc::new(ShellPlan {
                steps: steps(line, cwd, home),
                line: line.into(),
                cwd: cwd.into(),
                home: home.into(),
            })
        });
        Rc::clone(last.insert(plan))
    })
}

fn steps(line: &str, cwd: &str, home: &str) -> Result<Vec<ShellStep>, TooLarge> {
    let mut steps: Vec<ShellStep> = Vec::new();
    let mut history = History::default();
    let mut paths = 0;
    for item in shell::read(line, cwd, home)? {
        let mut step = match item {
            Item::Opaque(text) => ShellStep {
                text: text.into(),
                folder: None,
                run: Some(Execution::default()),
                accesses: Vec::new(),
            },
            Item::Command(command) if command.args.len() > MAX_PATHS => return Err(TooLarge),
            Item::Command(command) => step(&command, &mut history.branch),
            Item::Redirect(redirect) => {
                let usage = match redirect.direction {
                    Direction::Input => AccessKind::Read,
                    Direction::Truncate => AccessKind::Overwrite,
                    Direction::Append => AccessKind::Edit,
                };
                let access = PathAccess::new(
                    &redirect.folder,
                    &redirect.target.text,
                    redirect.target.form,
                    usage,
                );
                ShellStep {
                    text: redirect.text.into(),
                    folder: None,
                    run: None,
                    accesses: vec![access],
                }
            }
        };
        paths += step.accesses.len();
        if paths > MAX_PATHS {
            return Err(TooLarge);
        }
        history.apply(&mut step);
        steps.push(step);
    }
    Ok(steps)
}

/// What the earlier steps of a line have done, which the host's answers will not show.
#[derive(Default)]
struct History {
    /// Paths where a link or a whole folder may have arrived.
    replaced: Vec<String>,
    /// Folders that an archive or a clone has been unpacked into, links and all.
    filled: Vec<String>,
    wrote: bool,
    /// True once an ignore file has changed, which can make a search read hidden names.
    unhid: bool,
    /// The branch that was checked out.
    branch: Option<String>,
}

impl History {
    /// Past this many, every later path counts as replaced.
    const MAX_REPLACED: usize = 64;

    fn apply(&mut self, step: &mut ShellStep) {
        let mut twins = Vec::new();
        for access in &mut step.accesses {
            let lies_in = |changed: &[String]| {
                !changed.is_empty() && {
                    let path = path::normal(&access.path);
                    changed.len() > Self::MAX_REPLACED
                        || changed
                            .iter()
                            .any(|changed| path::below(&path, changed).is_some())
                }
            };
            let (replaced, filled) = (lies_in(&self.replaced), lies_in(&self.filled));
            // A new file can have a name that a glob turns into an option.
            if self.wrote && access.form == Form::Glob && !access.usage.removes() {
                access.form = Form::Dynamic;
            }
            // The path may still lead where it does now, or else anywhere.
            if (replaced || filled) && access.form != Form::Dynamic {
                let usage = if replaced {
                    access.usage
                } else {
                    AccessKind::Look
                };
                twins.push(PathAccess {
                    form: Form::Dynamic,
                    usage,
                    ..access.clone()
                });
            }
            if self.unhid && access.usage == AccessKind::Search(SearchScope::Visible) {
                access.usage = AccessKind::Search(SearchScope::All);
            }
            // The folder that a copy goes into may have just been made.
            if let AccessKind::Arrival { surely } = &mut access.usage {
                *surely |= self.wrote;
            }
        }
        let moves = step.run.as_ref().is_some_and(|run| !run.facts.understood);
        for access in step
            .accesses
            .iter()
            .filter(|access| access.usage.changes() && !access.is_stream())
        {
            self.wrote = true;
            self.unhid |= path::could_match(".*ignore", path::name(&access.path));
            if moves && access.usage.replaces() {
                self.replaced.push(path::normal(&access.path).into());
            } else if access.usage == AccessKind::Fill {
                self.filled.push(path::normal(&access.path).into());
            }
        }
        step.accesses.extend(twins);
    }
}

fn fact(word: &Word, text: &str) -> String {
    if word.form == Form::Literal {
        sayso::wire::excerpt(text, MAX_FACT).into()
    } else {
        UNKNOWN.into()
    }
}

fn step(command: &Command, branch: &mut Option<String>) -> ShellStep {
    let invocation = command.invocation();
    let mut subcommands = risk::subcommands(&invocation).into_iter();
    let subcommand = subcommands.next();
    let mut accesses = PathAccesses::new(&command.folder);
    let known = match command.role {
        Role::Program => {
            programs::read(command, &mut accesses) && accesses.covers_globs(&command.args)
        }
        Role::Transparent => true,
        Role::Wrapper | Role::InteractiveShell => false,
    };

    let run = Execution {
        facts: Facts {
            program: Some(fact(&command.name, &command.program)),
            subcommand: subcommand.map(|word| fact(word, &word.text)),
            understood: known && !command.disguised,
            ..Facts::default()
        },
        shapes: risk::of_command(&invocation),
        is_plain: command.folder.certain && !command.disguised,
        has_global_options: subcommand
            .zip(command.args.first())
            .is_some_and(|(subcommand, first)| !std::ptr::eq(subcommand, first)),
        other_subcommands: subcommands.map(|word| fact(word, &word.text)).collect(),
        interactive: command.role == Role::InteractiveShell,
        administers: administers(command, known),
        push: git::push(command, branch),
    };
    ShellStep {
        text: Rc::clone(&command.text),
        folder: Some(Rc::clone(&accesses.folder.path)),
        run: Some(run),
        accesses: accesses.list,
    }
}

/// Whether a command runs one of Sayso's human-only commands, replaces its binary or switches hooks off.
fn administers(command: &Command, known: bool) -> bool {
    let is_sayso = |word: &Word| path::name(&word.text).eq_ignore_ascii_case("sayso");
    let privileged = |args: &[Word], dynamic: bool| {
        let args = Syntax::new("--config= --constitution= --module= --pin=").read(args);
        let verbs = match args.operand(0) {
            Some("policy" | "module" | "log" | "judge") => 2,
            Some(_) | None => 1,
        };
        let named = matches!(
            (args.operand(0), args.operand(1)),
            (Some("hook" | "approve" | "install" | "uninstall"), _)
                | (Some("policy" | "module"), Some("pin"))
                | (Some("log"), Some("resume"))
                | (Some("judge"), Some("opine"))
        );
        let hidden = dynamic
            && args
                .operands
                .iter()
                .take(verbs)
                .any(|word| word.form != Form::Literal);
        (named || hidden) && !args.has("-h --help")
    };
    let args = command.args.as_slice();
    if command.program == "codex" {
        let switches_off = |pair: &[Word]| matches!(pair, [verb, name] if verb.text.ends_with("disable") && name.text.ends_with("hooks"));
        let sets_off = |word: &Word| {
            word.text.ends_with("hooks=false")
                || word.text.starts_with("--disable=") && word.text.ends_with("hooks")
        };
        return args.windows(2).any(switches_off) || args.iter().any(sets_off);
    }
    if command.program == "claude" {
        let is_settings = |word: &Word| word.text == "set" || word.text.starts_with("--settings");
        return args
            .iter()
            .skip_while(|word| !is_settings(word))
            .any(|word| word.text.contains("disableAllHooks"));
    }
    if is_sayso(&command.name)
        || command.name.form == Form::Dynamic
            && command.name.text.to_ascii_lowercase().contains("sayso")
    {
        return privileged(args, true);
    }
    let Some(at) = args
        .iter()
        .position(is_sayso)
        .filter(|_| !known && command.role == Role::Program)
    else {
        return false;
    };
    let (before, after) = args.split_at(at);
    match command.program.as_str() {
        "cargo" | "brew" => {
            before.iter().any(|word| {
                matches!(
                    word.text.as_str(),
                    "install" | "binstall" | "uninstall" | "remove" | "unlink"
                )
            }) && before.last().is_none_or(|word| word.text != "--path")
        }
        "echo" | "printf" | "git" | "grep" | "rg" | "man" => false,
        // Any other program may be a wrapper that the table lacks.
        _ => privileged(after.get(1..).unwrap_or_default(), false),
    }
}

fn unknown(text: &str) -> ResourceOperation {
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

impl ShellPlan {
    pub fn survey(&self, analyzer: &mut Analyzer) {
        let Ok(steps) = &self.steps else {
            let says = format!(
                "is past what Sayso reads: {} MiB, {} levels of nesting, {} commands or {MAX_PATHS} paths",
                shell::MAX_BYTES >> 20,
                shell::MAX_DEPTH,
                shell::MAX_ITEMS
            );
            return analyzer.add(|| ResourceOperation {
                caution: Some(Caution {
                    code: "too_large",
                    says,
                }),
                ..unknown(&self.line)
            });
        };
        analyzer.line = Some(Rc::clone(&self.line));
        for ShellStep {
            text,
            folder,
            run,
            accesses,
        } in steps
        {
            let in_workspace = folder.as_ref().is_some_and(|folder| analyzer.enter(folder));
            if let Some(run) = run {
                run.survey(text, in_workspace, analyzer);
            }
            if !accesses.is_empty() {
                let facts = Facts {
                    program: run.as_ref().and_then(|run| run.facts.program.clone()),
                    ..Facts::default()
                };
                for access in accesses {
                    analyzer.access(access, text, &facts);
                }
            }
        }
        if analyzer.operations.is_empty() {
            analyzer.add(|| unknown(&self.line));
        }
    }
}

impl Execution {
    fn survey(&self, text: &str, in_workspace: bool, analyzer: &mut Analyzer) {
        if self.facts.program.is_none() {
            return analyzer.add(|| unknown(text));
        }
        let operation = |action, resource| ResourceOperation {
            facts: self.facts.clone(),
            ..ResourceOperation::new(action, resource, text)
        };
        let mut risks = self.shapes.iter().filter_map(|shape| shape.risk());
        let caution = self.interactive.then(|| Caution {
            code: "interactive_shell",
            says: "opens a prompt whose input no hook sees".into(),
        });
        analyzer.add(|| ResourceOperation {
            risk: risks.next(),
            caution,
            ..operation(Action::Execute, Resource::Program)
        });
        for risk in risks {
            analyzer.add(|| ResourceOperation {
                risk: Some(risk),
                ..operation(Action::Execute, Resource::Program)
            });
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
        if self.facts.understood {
            return;
        }
        for subcommand in &self.other_subcommands {
            let facts = Facts {
                subcommand: Some(subcommand.clone()),
                ..self.facts.clone()
            };
            analyzer.add(|| ResourceOperation {
                facts,
                ..unknown(text)
            });
        }
        if !(self.is_plain && in_workspace) || to_default.is_none() {
            analyzer.add(|| unknown(text));
        } else if self.has_global_options {
            let facts = Facts {
                subcommand: Some(UNKNOWN.into()),
                ..self.facts.clone()
            };
            analyzer.add(|| ResourceOperation {
                facts,
                ..unknown(text)
            });
        }
    }
}
