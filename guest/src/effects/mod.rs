//! Step one of the gate: what a call would do.
//!
//! A shell line is first read into a [`plan`], which needs no file system. Each path that the call uses is
//! then taken through [`resolve`], [`classify`] and [`assess`].

mod access;
mod analyzer;
mod areas;
mod assess;
mod classify;
mod discards;
mod execution;
mod followed;
mod git;
mod git_work;
mod links;
mod losses;
mod mcp;
mod pipelines;
mod plan;
mod programs;
mod reach;
mod readers;
mod removals;
mod resolve;
mod restores;
mod restricted;
mod scripts;
pub(crate) mod secrets;
mod shapes;
mod surfaces;
#[cfg(test)]
pub(crate) mod tests;
mod tools;
mod transfers;

pub use losses::{assess_with_copies, at_stake};
pub use shapes::{CALL_SHAPES, PATH_SHAPES};

use crate::constitution::Constitution;
use crate::observer::Observer;
use crate::operation::ResourceOperation;
use analyzer::Analyzer;
use sayso::wire::{Call, Operation, Places};

/// Everything that `call` would do, as far as `observer` has seen. The list is empty only for bookkeeping.
pub fn operations(
    call: &Call,
    places: &Places,
    constitution: &Constitution,
    observer: &Observer,
) -> Vec<ResourceOperation> {
    let mut analyzer = Analyzer::new(places, constitution, observer);
    survey(call, &mut analyzer);
    analyzer.operations
}

fn survey(call: &Call, analyzer: &mut Analyzer) {
    if call.operation != Operation::Bookkeeping {
        analyzer.enter(&call.cwd);
    }
    match &call.operation {
        Operation::Shell(line) => plan::of(line, &call.cwd, &analyzer.places.home).survey(analyzer),
        Operation::Files(files) => tools::files(call, files, analyzer),
        Operation::Fetch(text) => tools::fetch(call, text, analyzer),
        Operation::Mcp(arguments) => tools::foreign(
            call,
            crate::operation::Resource::McpTool,
            arguments,
            analyzer,
        ),
        Operation::Other(arguments) => tools::foreign(
            call,
            crate::operation::Resource::OtherTool,
            arguments,
            analyzer,
        ),
        Operation::Bookkeeping => {}
    }
}
