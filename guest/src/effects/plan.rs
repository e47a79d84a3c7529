//! A shell line as steps: what each command is, and which paths it uses. Nothing here needs the file system.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::execution::{Execution, unknown};
use super::git_work::GitHistory;
use crate::operation::{Caution, Facts, ResourceOperation};
use crate::path;
use crate::shell::{self, Direction, Item, TooLarge};
use crate::word::Form;
use std::cell::RefCell;
use std::rc::Rc;

/// The most paths in one line.
pub const MAX_PATHS: usize = 4096;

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
            Item::Command(command) => {
                let (run, accesses) = Execution::of(&command, &mut history.git);
                ShellStep {
                    text: Rc::clone(&command.text),
                    folder: Some(Rc::clone(&accesses.folder.path)),
                    run: Some(run),
                    accesses: accesses.list,
                }
            }
            Item::Redirect(redirect) => {
                let usage = match redirect.direction {
                    Direction::Input => AccessKind::Read,
                    Direction::Truncate => AccessKind::Overwrite,
                    Direction::Append => AccessKind::Append,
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
    git: GitHistory,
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
            let is_checked_out =
                self.git.has_changed_files && access.usage != AccessKind::Repository;
            let (replaced, filled) = (
                lies_in(&self.replaced),
                lies_in(&self.filled) || is_checked_out,
            );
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
        self.git.has_unhidden |= self.unhid;
        step.accesses.extend(twins);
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
                    command: run.as_ref().and_then(|run| run.words(in_workspace)),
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
