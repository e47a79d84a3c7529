//! What a path is by another name: the target of a link that is protected or secret, as dotfiles
//! repositories make them. Links cannot be followed backwards, so the well-known ones are asked about.

use super::access::AccessKind;
use super::location::{Analyzer, ResolvedPath};
use super::secrets::{self, Secret};
use super::surfaces::{self, Relation};
use crate::path;
use sayso::wire::SymlinkTarget;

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
fn alias(resolved: &ResolvedPath, detour: &SymlinkTarget) -> Option<String> {
    let rest = resolved
        .spellings()
        .find_map(|text| path::below_any_case(text, &detour.real))?;
    Some(if rest.is_empty() {
        detour.name.clone()
    } else {
        path::join(&detour.name, rest)
    })
}

impl Analyzer<'_> {
    /// Whether a protected path is a link to `resolved`, or `None` if that cannot be ruled out.
    pub(super) fn is_protected_by_link(&mut self, resolved: &ResolvedPath) -> Option<bool> {
        // What starts with an expansion is compared with nothing, and is never vouched for.
        if !resolved.written.starts_with('/') {
            return None;
        }
        let first_time = !std::mem::replace(&mut self.has_asked_about_links, true);
        let in_home = surfaces::IN_HOME.iter().copied().filter(|_| first_time);
        let in_home = self.disk.detours(&self.places.home, in_home);
        let in_workspace = self.places.workspace.first().map_or(Some(&[][..]), |root| {
            let names = first_time.then(|| self.constitution.protected_roots().chain(GIT_HOOKS));
            self.disk.detours(root, names.into_iter().flatten())
        });
        let leads_here = |detour: &SymlinkTarget| resolved.is(Relation::Within, &detour.real);
        let from_home = |detour: &SymlinkTarget| {
            leads_here(detour)
                && surfaces::IN_HOME.contains(&detour.name.as_str())
                && !alias(resolved, detour).is_some_and(|alias| surfaces::is_agents_note(&alias))
        };
        let found = in_home.into_iter().flatten().any(from_home)
            || in_workspace.into_iter().flatten().any(leads_here);
        if found {
            Some(true)
        } else {
            in_home.and(in_workspace).map(|_| false)
        }
    }

    /// What this use of `resolved` meets because a secret in the home folder is a link into the workspace.
    pub(super) fn secret_by_link(
        &mut self,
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
        let Some(detours) = self.disk.detours(home, names.iter().copied()) else {
            return Some(Secret::Perhaps);
        };
        let meets = |detour: &SymlinkTarget| match alias(resolved, detour) {
            Some(alias) => secrets::of(&path::join(home, &alias), home),
            None => (resolved.is(Relation::Within, &detour.real)
                || is_search && resolved.is(Relation::Above, &detour.real))
            .then_some(Secret::Perhaps),
        };
        detours
            .iter()
            .filter(|detour| names.contains(&detour.name.as_str()))
            .filter_map(meets)
            .max()
    }
}
