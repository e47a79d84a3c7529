//! Step one of the gate: what a call would do.
//!
//! A call is first read into a [`plan`], which needs no file system. The plan is then gone through twice,
//! by the same code: once to collect the questions for the host, and once with its answers.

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
mod touch;
mod transfers;

pub use shapes::PATH_SHAPES;

use crate::constitution::Constitution;
use crate::deed::Deed;
use disk::Disk;
use location::Site;
use sayso::wire::{Answer, Call, Operation, Places, Query};

/// What the host must look up before [`deeds`] can settle `call`.
pub fn queries(call: &Call, places: &Places, constitution: &Constitution) -> Vec<Query> {
    let mut site = Site::new(places, constitution, Disk::asking());
    survey(call, &mut site);
    site.disk.into_queries()
}

/// Everything that `call` would do. The list is empty only for bookkeeping.
pub fn deeds(call: &Call, places: &Places, answers: &[Answer], constitution: &Constitution) -> Vec<Deed> {
    let mut site = Site::new(places, constitution, Disk::answered(answers));
    survey(call, &mut site);
    site.deeds
}

fn survey(call: &Call, site: &mut Site) {
    match &call.operation {
        Operation::Shell(line) => plan::of(line, &call.cwd, &site.places.home).survey(site),
        Operation::Files(files) => tools::files(call, files, site),
        Operation::Fetch(text) => tools::fetch(call, text, site),
        Operation::Mcp(arguments) => tools::foreign(call, crate::deed::Resource::McpTool, arguments, site),
        Operation::Other(arguments) => {
            tools::foreign(call, crate::deed::Resource::OtherTool, arguments, site)
        }
        Operation::Bookkeeping => {}
    }
}
