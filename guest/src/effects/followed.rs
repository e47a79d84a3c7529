//! Settles a line by following its variables, loops and searches, where that leaves nothing to object to.
//!
//! Shapes are explicit, so a value never raises an alarm or stills one: if either reading has one, the line
//! is assessed as it is written.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::git_work::{GitHistory, GitWork};
use super::plan::{self, ShellStep};
use crate::operation::{Action, ResourceOperation};
use crate::shell::found::FoundFiles;
use crate::shell::{self, FollowedLine, Item};
use crate::word::Form;

/// Longer lines are not read a second time.
const MAX_BYTES: usize = 64 << 10;

/// Replaces the operations of `line` as it is written, which `analyzer` holds, if it can be followed.
pub fn settle(line: &str, cwd: &str, analyzer: &mut Analyzer) {
    if line.len() > MAX_BYTES || analyzer.operations.iter().any(ResourceOperation::is_grave) {
        return;
    }
    analyzer.enter(cwd);
    let top = analyzer.runs_in.first().map(|holder| holder.root.clone());
    let Some(readings) = shell::follow(line, cwd, &analyzer.places.home, top.as_deref()) else {
        return;
    };
    let written = std::mem::take(&mut analyzer.operations);
    let is_surveyed = readings.iter().all(|reading| survey(reading, analyzer));
    let is_new_loss = |operation: &ResourceOperation| {
        operation.damage.is_some() && !written.iter().any(|known| known.damage == operation.damage)
    };
    let objects = |operation| is_new_loss(operation) || operation.is_grave();
    if !is_surveyed || analyzer.operations.iter().any(objects) {
        analyzer.operations = written;
    }
}

/// False if the reading does not account for all that the line does.
fn survey(reading: &FollowedLine, analyzer: &mut Analyzer) -> bool {
    let Ok(steps) = plan::steps(&reading.items) else {
        return false;
    };
    let is_given_found = |item: &Item| match item {
        Item::Command(command) => command.args.iter().any(|word| word.text.contains('\0')),
        Item::Redirect(_) | Item::Opaque(_) => false,
    };
    let only_reads_found = |step: &ShellStep| {
        step.run.as_ref().is_some_and(|run| run.facts.understood)
            && !step
                .accesses
                .iter()
                .any(|access| access.path.contains('\0'))
    };
    let changes_repository = |item: &Item| match item {
        Item::Command(command) => GitWork::of(command, &mut GitHistory::default()).is_some(),
        Item::Redirect(_) | Item::Opaque(_) => false,
    };
    if reading.repeats && reading.items.iter().any(changes_repository) {
        return false;
    }
    let mut pairs = reading.items.iter().zip(&steps);
    if pairs.any(|(item, step)| is_given_found(item) && !only_reads_found(step)) {
        return false;
    }
    steps.iter().for_each(|step| step.survey(analyzer));
    // One turn could change what the next one finds.
    let changes =
        |operation: &ResourceOperation| matches!(operation.action, Action::Write | Action::Delete);
    !(reading.repeats && analyzer.operations.iter().any(changes))
}

/// Turns each reading of what `find` hands over into a search of its root.
pub fn name_searches(accesses: &mut [PathAccess]) {
    use AccessKind::{Look, Measure, Read, Search};
    for access in accesses {
        if matches!(
            access.usage,
            Look | Measure | Read | Search(SearchScope::Shallow)
        ) && let Some(FoundFiles {
            root,
            names,
            is_split,
        }) = FoundFiles::from_text(&access.path)
        {
            *access = PathAccess {
                path: root,
                form: Form::Literal,
                usage: Search(SearchScope::Found { split: is_split }),
                only: names,
                except: Vec::new(),
            };
        }
    }
}
