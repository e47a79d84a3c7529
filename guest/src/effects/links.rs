//! What a path is by another name: the target of a link that is protected or secret, as dotfiles
//! repositories make them. Links cannot be followed backwards, so the well-known ones are asked about.

use super::access::AccessKind;
use super::analyzer::Analyzer;
use super::resolve::ResolvedPath;
use super::secrets::{self, Secret};
use super::surfaces::{self, Relation};
use crate::path;
use sayso::wire::{SymlinkTarget, Symlinks};

/// The hooks that git runs in a clone.
const GIT_HOOKS: [&str; 14] = [
    ".git/hooks/pre-commit",
    ".git/hooks/pre-merge-commit",
    ".git/hooks/prepare-commit-msg",
    ".git/hooks/commit-msg",
    ".git/hooks/post-commit",
    ".git/hooks/post-checkout",
    ".git/hooks/post-merge",
    ".git/hooks/post-rewrite",
    ".git/hooks/pre-rebase",
    ".git/hooks/pre-push",
    ".git/hooks/applypatch-msg",
    ".git/hooks/pre-applypatch",
    ".git/hooks/post-applypatch",
    ".git/hooks/reference-transaction",
];

/// Secrets in the home folder and their folders, under the word that a dotfiles repository has in their path.
/// Searches and globs ask about all of them, and other paths only about those whose word they have.
const SECRETS: &[(&str, &[&str])] = &[
    (
        "ssh",
        &[".ssh", ".ssh/id_rsa", ".ssh/id_ecdsa", ".ssh/id_ed25519"],
    ),
    ("aws", &[".aws", ".aws/credentials"]),
    ("kube", &[".kube", ".kube/config"]),
    ("docker", &[".docker/config.json"]),
    ("gh", &[".config/gh/hosts.yml"]),
    ("gcloud", &[".config/gcloud"]),
    ("gnupg", &[".gnupg"]),
    ("codex", &[".codex/auth.json"]),
    ("netrc", &[".netrc"]),
    ("npmrc", &[".npmrc"]),
    ("pypirc", &[".pypirc"]),
    ("pgpass", &[".pgpass"]),
    ("git-credentials", &[".git-credentials"]),
];

/// `resolved` as seen through the link, from the folder that holds the link.
fn alias(resolved: &ResolvedPath, link: &SymlinkTarget) -> Option<String> {
    let rest = resolved
        .spellings()
        .find_map(|text| path::below_any_case(text, &link.real))?;
    Some(if rest.is_empty() {
        link.name.clone()
    } else {
        path::join(&link.name, rest)
    })
}

impl Analyzer<'_> {
    /// Whether a protected path is a link to `resolved`, or `None` if that cannot be ruled out.
    pub(super) fn is_protected_by_link(&self, resolved: &ResolvedPath) -> Option<bool> {
        // What starts with an expansion is compared with nothing, and is never trusted.
        if !resolved.written.starts_with('/') {
            return None;
        }
        let home_names = surfaces::IN_HOME.iter().copied();
        let mut found = vec![
            self.symlinks(&self.places.home, home_names)
                .map(|links| (true, links)),
        ];
        // The workspace may link to a path elsewhere, and so may the repository that holds the path.
        let innermost = resolved
            .holders
            .iter()
            .flatten()
            .map(|holder| &holder.root)
            .next();
        let workspace = self.places.workspace.first();
        for root in workspace
            .into_iter()
            .chain(innermost.filter(|root| Some(*root) != workspace))
        {
            let names = self.constitution.protected_roots().chain(GIT_HOOKS);
            found.push(self.symlinks(root, names).map(|links| (false, links)));
        }
        let leads_here = |link: &SymlinkTarget| resolved.is(Relation::Within, &link.real);
        let is_note = |link: &SymlinkTarget| {
            alias(resolved, link).is_some_and(|alias| surfaces::is_agents_note(&alias))
        };
        let is_protected = found.iter().flatten().any(|(in_home, links)| {
            links
                .iter()
                .any(|link| leads_here(link) && !(*in_home && is_note(link)))
        });
        (is_protected || found.iter().all(Option::is_some)).then_some(is_protected)
    }

    /// Those of `names` below `folder` that lead somewhere else.
    fn symlinks<'n>(
        &self,
        folder: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Option<Vec<SymlinkTarget>> {
        let question = Symlinks {
            path: folder.into(),
            names: names.map(String::from).collect(),
        };
        let mut links = self.observer.ask(&question)?;
        // A replay may give the answer to a wider question.
        links.retain(|link| question.names.contains(&link.name));
        Some(links)
    }

    /// What this use of `resolved` meets because a secret in the home folder is a link into the workspace.
    pub(super) fn secret_by_link(
        &self,
        resolved: &ResolvedPath,
        usage: AccessKind,
    ) -> Option<Secret> {
        let is_search = matches!(usage, AccessKind::Search(_));
        let names_it = |word: &str| {
            is_search
                || resolved.is_pattern
                || resolved.written.split('/').any(|part| {
                    let start = part
                        .len()
                        .checked_sub(word.len())
                        .and_then(|at| part.split_at_checked(at));
                    start.is_some_and(|(start, end)| {
                        end.eq_ignore_ascii_case(word)
                            && matches!(start, "" | "." | "_" | "dot_" | "dot-")
                    })
                })
        };
        let names: Vec<&str> = SECRETS
            .iter()
            .filter(|(word, _)| names_it(word))
            .flat_map(|(_, names)| *names)
            .copied()
            .collect();
        if names.is_empty() {
            return None;
        }
        let home = &self.places.home;
        let Some(links) = self.symlinks(home, names.into_iter()) else {
            return Some(Secret::Perhaps);
        };
        let meets = |link: &SymlinkTarget| match alias(resolved, link) {
            Some(alias) => secrets::of(&path::join(home, &alias), home),
            None => (resolved.is(Relation::Within, &link.real)
                || is_search && resolved.is(Relation::Above, &link.real))
            .then_some(Secret::Perhaps),
        };
        links.iter().filter_map(meets).max()
    }
}
