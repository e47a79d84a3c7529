//! Step one of the gate: what a call would do.
//!
//! A call is first read into a [`plan`], which needs no file system. The plan is then gone through twice,
//! by the same code: once to collect the questions for the host, and once with its answers.

mod access;
mod disk;
mod git;
mod links;
mod location;
mod plan;
mod programs;
mod reach;
mod scripts;
mod secrets;
mod shapes;
mod surfaces;
#[cfg(test)]
mod tests;
mod tools;
mod transfers;

pub use shapes::PATH_SHAPES;

use crate::constitution::Constitution;
use crate::operation::ResourceOperation;
use disk::Disk;
use location::Analyzer;
use sayso::wire::{Answer, Call, Operation, Places, Query};

/// What the host must look up before [`operations`] can settle `call`.
pub fn queries(call: &Call, places: &Places, constitution: &Constitution) -> Vec<Query> {
    let mut analyzer = Analyzer::new(places, constitution, Disk::asking());
    survey(call, &mut analyzer);
    analyzer.disk.into_queries()
}

/// Everything that `call` would do. The list is empty only for bookkeeping.
pub fn operations(
    call: &Call,
    places: &Places,
    answers: &[Answer],
    constitution: &Constitution,
) -> Vec<ResourceOperation> {
    let mut analyzer = Analyzer::new(places, constitution, Disk::answered(answers));
    survey(call, &mut analyzer);
    analyzer.operations
}

fn survey(call: &Call, analyzer: &mut Analyzer) {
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
