//! `sayso policy`, through the real binary.

mod authoring;
mod changes;
mod import;
pub mod layers;
mod pins;
mod recipes;
mod rules;

use crate::support::{Sandbox, source};

const FILE: &str = ".sayso/constitution.yaml";
const CARGO_TEST: &str = "  - {rule_id: cargo-test, effect: allow, actors: [coding_agent], actions: [execute], \
                          resources: [program], conditions: {program: cargo, subcommand: test}}\n";

/// The built-in constitution with more text at its end.
fn starter(added: &str) -> String {
    std::fs::read_to_string(source("policy/constitution.yaml")).unwrap() + added
}

/// A sandbox whose project has that file.
fn project(added: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, starter(added));
    sandbox
}

fn commit(sandbox: &Sandbox) -> String {
    sandbox.git(&["add", "--all"]);
    sandbox.git(&["commit", "--quiet", "--message=step"]);
    sandbox.git(&["rev-parse", "HEAD"]).stdout.trim().into()
}
