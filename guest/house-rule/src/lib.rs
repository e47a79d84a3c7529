//! A policy module with one house rule: nothing is pushed to a release branch.

use sayso::wire::{Assessment, Context, Effect, GitBranches, Needs, Request};
use sayso_guest::Objection;

sayso_guest::export_module!(no_release_pushes);

fn no_release_pushes(_: &Request, context: &Context, assessment: &Assessment) -> Option<Objection> {
    let is_push = |effect: &&Effect| {
        effect.fact("program") == Some("git") && effect.fact("subcommand") == Some("push")
    };
    let pushes: Vec<&str> = assessment
        .effects
        .iter()
        .filter(is_push)
        .map(|push| push.text.as_str())
        .collect();
    let object = |needs, reason: &str| {
        Some(Objection {
            needs,
            code: "release_push".into(),
            reason: reason.into(),
        })
    };

    if pushes
        .iter()
        .flat_map(|push| push.split([' ', ':', '+', '"', '\'']))
        .any(is_release)
    {
        return object(
            Needs::Forbidden,
            "Release branches change only through pull requests.",
        );
    }
    // Where a push goes without saying so is up to git's config and the shell, so a human looks.
    let on_release = context
        .answers_of::<GitBranches>()
        .any(|branches| branches.current.as_deref().is_some_and(is_release));
    let unclear = |push: &&str| push.contains(['$', '`', '*', '\\', '…']) || push.contains("--all");
    if pushes.iter().any(|push| on_release || unclear(push)) {
        return object(Needs::Human, "This push may reach a release branch.");
    }
    None
}

fn is_release(name: &str) -> bool {
    name.trim_start_matches("refs/heads/")
        .starts_with("release/")
}
