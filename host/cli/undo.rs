//! `sayso undo`: lists copies, shows what one would bring back, and restores it.
//!
//! An agent may run it. It then sees no contents, and reaches only this project's copies.

use super::output::{self, BAD, BOLD, DIM};
use super::overrides::{Overrides, current_folder};
use super::{Exit, privilege};
use crate::Gate;
use crate::files::read_at_most;
use crate::undo::{Cause, Change, Choice, Contents, CopyHeader, CopyId, CopyStore};
use crate::undo::{Difference, RestorePlan, Restored};
use crate::wire::{counted, printable, size_in_words};
use anyhow::{Result, bail, ensure};
use similar::{ChangeTag, TextDiff};
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Before a restore, this many files are named, and this many lines of each one's diff are shown.
const MAX_NAMED: usize = 100;
const MAX_DIFF_LINES: usize = 40;
/// No diff is shown of a larger file.
const MAX_DIFF_BYTES: usize = 1 << 20;
const DIFF_TIME: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso undo                     Bring back what was lost last
  sayso undo --list              See this project's copies
  sayso undo 3f9a1c07 --list     See all that one holds, and what it left out
  sayso undo 3f9a1c07 notes/     Bring back one folder of it
  sayso undo data/shop.db        Bring back one file, from the newest copy in which it differs")]
pub struct UndoArgs {
    /// A copy's id [default: the newest in this project that differs from what is on disk], and the only
    /// files or folders to restore
    #[arg(value_name = "ID|PATH")]
    operands: Vec<OsString>,
    /// List the copies, or with an id that copy's files, and restore nothing
    #[arg(long, short)]
    list: bool,
    /// List the copies of every project
    #[arg(long, requires = "list", conflicts_with = "operands")]
    all: bool,
    /// Restore without asking
    #[arg(long, short, conflicts_with = "list")]
    yes: bool,
}

/// One run of the command.
struct Undo<W> {
    store: CopyStore,
    folder: PathBuf,
    shows_contents: bool,
    out: W,
}

pub fn run(args: &UndoArgs) -> Result<Exit> {
    let gate = Gate::open(Overrides::default().options()?)?;
    let is_human = privilege::agent_mark().is_none();
    ensure!(
        is_human || !args.all,
        "an agent reaches only this project's copies; run `sayso undo --list --all` in a terminal of your own"
    );
    let folder = current_folder()?;
    let store = gate.copies(&folder);
    let choice = Choice::new(&store, &folder, &args.operands, is_human)?;
    let mut undo = Undo {
        store: store.clone(),
        folder: folder.canonicalize()?,
        shows_contents: is_human,
        out: output::stdout(),
    };
    let exit = match args.list {
        true => undo.list(&choice, args.all).map(|()| Exit::Done),
        false => undo.restore(&gate, &choice, args.yes),
    };
    undo.out.flush()?;
    exit
}

impl<W: Write> Undo<W> {
    fn list(&mut self, choice: &Choice, all: bool) -> Result<()> {
        if let Some(plan) = choice
            .is_named
            .then(|| choice.plan())
            .transpose()?
            .flatten()
        {
            self.title(&plan.id, &plan.header)?;
            for change in &plan.changes {
                self.change(&plan, change, usize::MAX)?;
            }
            for file in &plan.manifest.files {
                writeln!(
                    self.out,
                    "  {DIM}unchanged  {}{DIM:#}",
                    self.name(file.path())
                )?;
            }
            return self.left_out(&plan, usize::MAX);
        }
        let ids: Vec<CopyId> = if all {
            let copies = self.store.all_copies()?.into_iter();
            copies.map(|(id, _)| id).collect()
        } else if choice.names_paths() {
            let holds =
                |plan: &RestorePlan| !(plan.changes.is_empty() && plan.manifest.files.is_empty());
            choice
                .plans()
                .flatten()
                .filter(holds)
                .map(|plan| plan.id)
                .collect()
        } else {
            choice.copies().cloned().collect()
        };
        if ids.is_empty() {
            let what = if choice.names_paths() {
                "of that"
            } else {
                "of this project"
            };
            writeln!(
                self.out,
                "There is no copy{}.",
                if all {
                    String::new()
                } else {
                    format!(" {what}")
                }
            )?;
        }
        for id in &ids {
            let text = match self.store.header(id) {
                Ok(header) if all => {
                    format!("{}  in {}", summary(id, &header), printable(&header.root))
                }
                Ok(header) => summary(id, &header),
                Err(error) => format!("{BAD}damaged{BAD:#}: {}", printable(&error.to_string())),
            };
            writeln!(
                self.out,
                "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}  {text}",
                id.short,
                when(id)
            )?;
        }
        Ok(())
    }

    fn restore(&mut self, gate: &Gate, choice: &Choice, yes: bool) -> Result<Exit> {
        let Some(plan) = choice.plan()? else {
            return self.nothing_differs(gate, choice);
        };
        if plan.changes.is_empty() {
            self.left_out(&plan, MAX_NAMED)?;
            ensure!(
                !plan.manifest.files.is_empty() || !choice.names_paths(),
                "copy {0} holds no such file; `sayso undo {0} --list` shows what it holds",
                plan.id.short
            );
            writeln!(
                self.out,
                "Copy {} is the same as what is on disk.",
                plan.id.short
            )?;
            return Ok(Exit::Done);
        }
        plan.verify(&self.store)?;
        self.title(&plan.id, &plan.header)?;
        for change in plan.changes.iter().take(MAX_NAMED) {
            self.change(&plan, change, MAX_DIFF_LINES)?;
        }
        if let Some(more @ 1..) = plan.changes.len().checked_sub(MAX_NAMED) {
            let id = &plan.id.short;
            writeln!(
                self.out,
                "  and {more} more, which `sayso undo {id} --list` shows"
            )?;
        }
        self.left_out(&plan, 5)?;
        writeln!(self.out)?;
        self.out.flush()?;
        if !yes && !privilege::confirm("Restore these?")? {
            let hint = match io::stdin().is_terminal() {
                true => "",
                false => " With no terminal to ask in, add --yes.",
            };
            writeln!(self.out, "Nothing was restored.{hint}")?;
            return Ok(Exit::Refused);
        }
        let restored = gate.with_copier(&self.store, |copier| plan.apply(copier))?;
        self.report(choice, &plan, &restored)
    }

    fn nothing_differs(&mut self, gate: &Gate, choice: &Choice) -> Result<Exit> {
        if choice.names_paths()
            && choice
                .plans()
                .flatten()
                .all(|plan| plan.manifest.files.is_empty())
        {
            let plans = choice.plans().flatten();
            match plans.flat_map(|plan| plan.manifest.left_out).next() {
                Some(file) => bail!(
                    "{} was not copied, because {}",
                    self.name(Path::new(&file.path)),
                    file.why.reason()
                ),
                None => {
                    bail!("no copy holds that; if it is committed, `git restore` brings it back")
                }
            }
        }
        let said = match (choice.copies().next(), gate.config().file.undo) {
            (Some(_), _) => "Nothing to undo: every copy is the same as what is on disk.",
            (None, true) => {
                "Nothing to undo: there is no copy of this project. `sayso undo --list --all` shows other projects' copies."
            }
            (None, false) => {
                "Nothing to undo: no copies are kept, because your config says `undo: false`."
            }
        };
        writeln!(self.out, "{said}")?;
        Ok(Exit::Done)
    }

    fn report(&mut self, choice: &Choice, plan: &RestorePlan, restored: &Restored) -> Result<Exit> {
        for (path, why) in &restored.skipped {
            output::warning(&format!("skipped {}: {}", self.name(path), printable(why)));
        }
        writeln!(self.out, "Restored {}.", counted(restored.files, "file"))?;
        if let Some(id) = &restored.replaced {
            writeln!(
                self.out,
                "To get back what this replaced: sayso undo {}",
                id.short
            )?;
        }
        // A script's damage is only in the copy from the start of its turn.
        let mut older = choice.copies().skip_while(|id| **id != plan.id);
        if let Some(id) = older
            .find(|id| id.cause == Cause::Prompt)
            .filter(|id| **id != plan.id && restored.skipped.is_empty())
            && let Ok(turn) = choice.plan_of(id)
            && let differing @ 1.. = turn.possible().count() as u64
        {
            let files = counted(differing, "more file");
            writeln!(
                self.out,
                "To bring back {files} from before that turn: sayso undo {}",
                id.short
            )?;
        }
        Ok(if restored.skipped.is_empty() {
            Exit::Done
        } else {
            Exit::Failed
        })
    }

    fn title(&mut self, id: &CopyId, header: &CopyHeader) -> Result<()> {
        let (time, cause) = (when(id), cause(id, header));
        Ok(writeln!(
            self.out,
            "{BOLD}Copy {}{BOLD:#}, made {}, {cause}\n",
            id.short,
            time.trim_end()
        )?)
    }

    fn change(&mut self, plan: &RestorePlan, change: &Change, most_lines: usize) -> Result<()> {
        let file = &change.file;
        let slash = if file.contents == Contents::Folder {
            "/"
        } else {
            ""
        };
        let (verb, remark) = match (&change.difference, &file.contents) {
            (Difference::Blocked(why), _) => ("skip", format!(": {}", printable(why))),
            (Difference::Mode(now), _) => ("set mode", format!(" from {now:o} to {:o}", file.mode)),
            (difference, contents) => (
                if *difference == Difference::Missing {
                    "bring back"
                } else {
                    "replace"
                },
                match contents {
                    Contents::File { section, .. } => {
                        format!(" ({})", size_in_words(section.length))
                    }
                    Contents::Link(target) => format!(
                        " -> {}",
                        printable(&OsStr::from_bytes(target).to_string_lossy())
                    ),
                    Contents::Folder => String::new(),
                },
            ),
        };
        writeln!(
            self.out,
            "  {BOLD}{verb:10}{BOLD:#} {}{slash}{remark}",
            self.name(file.path())
        )?;
        let texts = self.shows_contents.then(|| self.texts(plan, change));
        match texts.flatten() {
            Some((now, kept)) => self.diff(&now, &kept, most_lines),
            None => Ok(()),
        }
    }

    /// A file as it is and as it would be, if both are short texts.
    fn texts(&self, plan: &RestorePlan, change: &Change) -> Option<(String, String)> {
        let Contents::File { section, .. } = &change.file.contents else {
            return None;
        };
        let path = change.file.path();
        let now = match change.difference {
            _ if section.length > MAX_DIFF_BYTES as u64 => return None,
            Difference::Contents if !path.is_symlink() => {
                read_at_most(path, MAX_DIFF_BYTES).ok()?
            }
            // Every line of a folder's files would bury the list.
            Difference::Missing if plan.changes.len() <= 10 => Vec::new(),
            _ => return None,
        };
        let mut kept = Vec::new();
        self.store
            .extract_file(&plan.header, &change.file, &mut kept)
            .ok()?;
        let text = |bytes| {
            String::from_utf8(bytes)
                .ok()
                .filter(|text| !text.contains('\0'))
        };
        text(now).zip(text(kept))
    }

    fn diff(&mut self, now: &str, kept: &str, most_lines: usize) -> Result<()> {
        let diff = TextDiff::configure()
            .timeout(DIFF_TIME)
            .diff_lines(now, kept);
        let changes = diff.iter_all_changes();
        let mut lines = changes.filter(|line| line.tag() != ChangeTag::Equal);
        for line in lines.by_ref().take(most_lines) {
            write!(self.out, "    ")?;
            output::changed_line(&mut self.out, &line)?;
        }
        if let more @ 1.. = lines.count() as u64 {
            writeln!(
                self.out,
                "    {DIM}and {}{DIM:#}",
                counted(more, "more line")
            )?;
        }
        Ok(())
    }

    fn left_out(&mut self, plan: &RestorePlan, most: usize) -> Result<()> {
        let listed = &plan.manifest.left_out;
        for file in listed.iter().take(most) {
            let (name, why) = (self.name(Path::new(&file.path)), file.why.reason());
            writeln!(self.out, "  {DIM}left out   {name}, because {why}{DIM:#}")?;
        }
        if listed.len() > most || listed.len() == crate::undo::MAX_LEFT_OUT {
            writeln!(
                self.out,
                "  {DIM}left out   {} in all{DIM:#}",
                plan.header.left_out
            )?;
        }
        Ok(())
    }

    fn name(&self, path: &Path) -> String {
        let near = path.strip_prefix(&self.folder).ok();
        let near = near.filter(|near| !near.as_os_str().is_empty());
        printable(&near.unwrap_or(path).to_string_lossy()).into()
    }
}

fn cause(id: &CopyId, header: &CopyHeader) -> String {
    match id.cause {
        Cause::Prompt => "at your prompt".into(),
        Cause::Call | Cause::Undo => format!("before `{}`", printable(&header.call)),
    }
}

fn summary(id: &CopyId, header: &CopyHeader) -> String {
    let files = format!(
        "{} ({})",
        counted(header.files, "file"),
        size_in_words(header.bytes)
    );
    let left_out = match header.left_out {
        0 => String::new(),
        count => format!(", {count} left out"),
    };
    format!("{:32}  {}", files + &left_out, cause(id, header))
}

fn when(id: &CopyId) -> String {
    let time = id.time.strftime("%Y-%m-%d %H:%M:%S UTC");
    format!("{time} {:14}", format!("({})", output::age(id.time)))
}
