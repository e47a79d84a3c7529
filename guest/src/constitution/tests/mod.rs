//! Tests of the constitution, from a file's text to a ruling.

use super::{BUILT_IN, Constitution, compile};

#[test]
fn the_built_in_constitution_protects_git_hooks_and_not_sources() {
    let constitution = Constitution::load(compile(BUILT_IN).unwrap()).unwrap();
    assert!(constitution.protects(".git/hooks/pre-commit"));
    assert!(!constitution.protects("src/main.rs"));
    assert!(!constitution.protects(".gitignore"));
    assert!(constitution.evaluate([b"coding_agent", b"read", b"workspace"], |_| None).allowed());
}
