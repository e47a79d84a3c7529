//! A shell line as steps: what each command is, and which paths it uses. Nothing here needs the file system.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::discards::Discard;
use super::execution::{Execution, unknown};
use super::followed;
use super::git_work::{GitHistory, is_hook};
use super::pipelines::Neighbourhood;
use super::restores::UndoCommand;
use crate::operation::{Action, Caution, Facts, Resource, ResourceOperation};
use crate::path;
use crate::risk::Shape;
use crate::shell::{self, Command, Direction, Item, TooLarge};
use crate::word::Form;
use sayso::wire::Kind;
use std::cell::RefCell;
use std::rc::Rc;

/// The most paths in one line.
pub const MAX_PATHS: usize = 4096;

pub struct ShellPlan {
    line: Rc<str>,
    cwd: String,
    home: String,
    steps: Result<Vec<ShellStep>, TooLarge>,
    /// True if following its variables and loops could settle more of it.
    is_unclear: bool,
}

pub struct ShellStep {
    text: Rc<str>,
    /// The best guess at the folder in which it acts, if it is a command.
    folder: Option<Rc<str>>,
    /// Absent for a redirection.
    pub run: Option<Execution>,
    pub accesses: Vec<PathAccess>,
    /// The shape that it has together with the commands around it.
    shape: Option<&'static Shape>,
    /// What it removes instead, if its folder is missing and the `cd` to it fails.
    strays: Vec<PathAccess>,
    discard: Option<Discard>,
    undo: Option<UndoCommand>,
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
            let items = shell::read(line, cwd, home);
            Rc::new(ShellPlan {
                is_unclear: items.iter().flatten().any(Item::is_unclear),
                steps: items.and_then(|items| steps(&items)),
                line: line.into(),
                cwd: cwd.into(),
                home: home.into(),
            })
        });
        Rc::clone(last.insert(plan))
    })
}

pub fn steps(items: &[Item]) -> Result<Vec<ShellStep>, TooLarge> {
    let mut steps: Vec<ShellStep> = Vec::new();
    let mut history = History::default();
    let mut paths = 0;
    for (at, item) in items.iter().enumerate() {
        let around = Neighbourhood::of(items, at);
        let mut step = match item {
            Item::Opaque(text) => ShellStep {
                run: Some(Execution::default()),
                ..ShellStep::new(text.as_str().into(), Vec::new())
            },
            Item::Command(command) if command.args.len() > MAX_PATHS => return Err(TooLarge),
            Item::Command(command) => {
                let (run, accesses) = Execution::of(command, &mut history.git);
                ShellStep {
                    folder: Some(Rc::clone(&accesses.folder.path)),
                    run: Some(run),
                    shape: around.as_ref().and_then(Neighbourhood::shape),
                    strays: strays(command, &accesses.list, &steps),
                    discard: Discard::of(command, &accesses.folder),
                    undo: UndoCommand::of(command),
                    ..ShellStep::new(Rc::clone(&command.text), accesses.list)
                }
            }
            Item::Redirect(redirect) => {
                let usage = match redirect.direction {
                    Direction::Input => AccessKind::Read,
                    Direction::Truncate => AccessKind::Overwrite,
                    Direction::Append => AccessKind::Append,
                };
                let target = &redirect.target;
                let access = PathAccess::new(&redirect.folder, &target.text, target.form, usage);
                ShellStep::new(redirect.text.as_str().into(), vec![access])
            }
        };
        if let Some(around) = around {
            around.excuse_dotenv_reads(&mut step.accesses);
        }
        paths += step.accesses.len();
        if paths > MAX_PATHS {
            return Err(TooLarge);
        }
        followed::name_searches(&mut step.accesses);
        history.apply(&mut step);
        steps.push(step);
    }
    Ok(steps)
}

/// The removals of `command` as they fall in the folder that an unchecked `cd` was to leave.
fn strays(command: &Command, accesses: &[PathAccess], earlier: &[ShellStep]) -> Vec<PathAccess> {
    let entered = &command.folder.path;
    let removals = || accesses.iter().filter(|access| access.usage.removes());
    let Some(left) = command
        .left_folder
        .as_ref()
        .filter(|_| removals().next().is_some())
    else {
        return Vec::new();
    };
    // A command before the `cd` that names the folder may have made it.
    let mut others = earlier.iter().filter(|step| {
        step.folder.as_ref().is_some_and(|folder| folder != entered)
            && !["cd ", "pushd "]
                .iter()
                .any(|verb| step.text.contains(verb))
    });
    if others.any(|step| step.text.contains(path::name(entered))) {
        return Vec::new();
    }
    let is_relative = !command.args.iter().any(|word| word.text.starts_with('/'));
    let stray = |access: &PathAccess| {
        let rest = path::below(&access.path, entered).filter(|_| is_relative)?;
        let form = if path::is_pattern(rest) && !rest.contains(['$', '{']) {
            Form::Glob
        } else {
            access.form
        };
        Some(PathAccess::new(left, rest, form, access.usage))
    };
    removals().filter_map(stray).collect()
}

/// What the earlier steps of a line have done, which the host's answers will not show.
#[derive(Default)]
struct History {
    /// Paths where a link or a whole folder may have arrived.
    replaced: Vec<String>,
    /// Folders that an archive or a clone has been unpacked into, links and all.
    filled: Vec<String>,
    /// Paths that have been removed or moved away. A glob stands as its folder.
    gone: Vec<String>,
    wrote: bool,
    /// True once a name may have appeared.
    created: bool,
    /// True once an ignore file has changed, which can make a search read hidden names.
    unhid: bool,
    git: GitHistory,
    /// True once an earlier step has had git change the work tree.
    checked_out: bool,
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
            let is_checked_out = self.checked_out
                && !matches!(access.usage, AccessKind::Repository | AccessKind::Mention);
            let (replaced, filled) = (
                lies_in(&self.replaced),
                lies_in(&self.filled) || is_checked_out,
            );
            // A new file can have a name that a glob turns into an option.
            if self.wrote && access.form == Form::Glob && !access.usage.removes() {
                access.form = Form::Dynamic;
            }
            // A removal's glob may meet a new `-r`, and a `cd` into what is gone leaves the line where it was.
            let replaced = replaced
                || (self.created && access.form == Form::Glob)
                || (!self.gone.is_empty() && access.usage == AccessKind::Enter);
            // What was a folder to move into, or a step before `..`, may be something else by now.
            let is_changed = |text: &str| {
                let path = path::normal(text);
                let mut changed = self.gone.iter().chain(&self.replaced);
                self.gone.len() + self.replaced.len() > Self::MAX_REPLACED
                    || changed.any(|changed| path::below(&path, changed).is_some())
            };
            let climbs = access.path.match_indices("/..");
            let mut steps = climbs.filter_map(|(at, _)| access.path.get(..at));
            let replaced = replaced
                || steps.any(is_changed)
                || (access.usage == AccessKind::Destination
                    && !self.gone.is_empty()
                    && is_changed(&access.path));
            // A link may have been moved into a folder whose links are followed.
            let replaced = replaced
                || (access.usage == AccessKind::Search(SearchScope::Linked)
                    && !self.replaced.is_empty());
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
            if self.unhid
                && matches!(
                    access.usage,
                    AccessKind::Search(SearchScope::Visible | SearchScope::Hidden)
                )
            {
                access.usage = AccessKind::Search(SearchScope::All);
            }
            // The folder that a copy goes into may have just been made.
            if let AccessKind::Arrival { surely } = &mut access.usage {
                *surely |= self.wrote;
            }
        }
        let moves = step.run.as_ref().is_some_and(|run| !run.facts.understood)
            || step
                .accesses
                .iter()
                .any(|access| access.usage == AccessKind::Move);
        for access in step
            .accesses
            .iter()
            .filter(|access| access.usage.changes() && !access.is_stream())
        {
            self.wrote = true;
            self.created |= !access.usage.removes();
            if access.usage.removes() {
                let known = match access.form {
                    Form::Glob => super::reach::split(&access.path).0,
                    Form::Literal | Form::Dynamic => &access.path,
                };
                self.gone.push(path::normal(known).into());
            }
            let name = path::name(&access.path);
            self.unhid |= path::could_match(".*ignore", name)
                || (access.form != Form::Literal && name.starts_with('.'));
            self.git.may_have_new_hook |= access.usage == AccessKind::Move || is_hook(name);
            if moves && access.usage.replaces() {
                self.replaced.push(path::normal(&access.path).into());
            } else if access.usage == AccessKind::Fill {
                self.filled.push(path::normal(&access.path).into());
            }
        }
        self.git.has_unhidden |= self.unhid;
        self.checked_out = self.git.has_changed_files;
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
        steps.iter().for_each(|step| step.survey(analyzer));
        if self.is_unclear {
            followed::settle(&self.line, &self.cwd, analyzer);
        }
        if analyzer.operations.is_empty() {
            analyzer.add(|| unknown(&self.line));
        }
    }
}

impl ShellStep {
    fn new(text: Rc<str>, accesses: Vec<PathAccess>) -> Self {
        Self {
            text,
            folder: None,
            run: None,
            accesses,
            shape: None,
            strays: Vec::new(),
            discard: None,
            undo: None,
        }
    }

    pub fn survey(&self, analyzer: &mut Analyzer) {
        let Self {
            text, folder, run, ..
        } = self;
        let in_workspace = folder.as_ref().is_some_and(|folder| analyzer.enter(folder));
        if let Some(run) = run {
            run.survey(text, in_workspace, analyzer);
        }
        if let Some(discard) = &self.discard {
            discard.survey(analyzer);
        }
        if let Some(undo) = &self.undo {
            undo.survey(text, in_workspace, analyzer);
        }
        if self.accesses.is_empty() && self.shape.is_none() {
            return;
        }
        let facts = Facts {
            program: run.as_ref().and_then(|run| run.facts.program.clone()),
            command: run.as_ref().and_then(|run| run.words(in_workspace)),
            ..Facts::default()
        };
        if let Some(shape) = self.shape {
            analyzer.add(|| ResourceOperation {
                facts: facts.clone(),
                risk: shape.risk(),
                ..ResourceOperation::new(Action::Execute, Resource::Program, text)
            });
        }
        for access in &self.accesses {
            analyzer.access(access, text, &facts);
        }
        let entered = folder.as_ref().filter(|folder| {
            !self.strays.is_empty() && folder.starts_with('/') && !folder.contains('$')
        });
        if entered
            .and_then(|folder| analyzer.target(folder))
            .is_some_and(|target| target.kind != Kind::Folder)
        {
            let text = format!("{text}, after a `cd` that fails,");
            self.strays
                .iter()
                .for_each(|access| analyzer.access(access, &text, &facts));
        }
    }
}
