//! The paths that decide what runs later: protected surfaces, and Sayso's own files.

use super::access::AccessKind;
use super::analyzer::Analyzer;
use super::resolve::ResolvedPath;
use crate::path;
use sayso::wire::Kind;

/// The protected paths in the home folder.
#[rustfmt::skip]
pub const IN_HOME: &[&str] = &[
    ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig", ".config/git",
    ".config/fish", ".ssh/config", ".bash_login", ".bash_logout", ".bash_aliases", ".zlogin", ".zlogout",
    ".kshrc", ".cshrc", ".tcshrc", ".inputrc", ".pam_environment", ".xprofile", ".ssh/rc", ".claude.json",
    ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".claude/agents",
    ".claude/commands", ".claude/skills", ".claude/plugins", ".codex", ".gemini", ".copilot", ".pi",
    ".cursor", ".config/opencode", ".config/autostart", ".config/systemd", ".config/environment.d",
    "Library/LaunchAgents", ".ssh/authorized_keys", ".agents", ".claude/output-styles", ".npmrc", ".yarnrc",
    ".yarnrc.yml", ".bunfig.toml", ".cargo/config", ".cargo/config.toml", ".cargo/env", ".config/pip", ".pip",
    ".config/uv", ".config/mise", ".config/direnv", ".direnvrc", ".config/husky", ".gradle/init.d",
    ".gradle/init.gradle", ".m2/settings.xml", ".bazelrc", ".ripgreprc", ".vimrc", ".config/nvim", ".tmux.conf",
];
/// The folders in which agents keep their own plans, notes and checkouts, from an agent's own folder.
const AGENTS_NOTES: [&str; 7] = [
    "tmp/*/plans",
    "tmp/*/memory",
    "session-state",
    "memories",
    "worktrees",
    "plans",
    "projects/*/memory",
];

/// Where a path or pattern lies, seen from another path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// It is that path, or lies below it.
    Within,
    /// It is a folder above that path.
    Above,
    Apart,
}

/// Where `text` lies, seen from `other`. A pattern counts as whatever it could match.
pub fn relate(text: &str, is_pattern: bool, other: &str) -> Relation {
    if path::below_any_case(text, other).is_some() {
        return Relation::Within;
    }
    if !is_pattern || !text.starts_with('/') {
        return if path::below_any_case(other, text).is_some() {
            Relation::Above
        } else {
            Relation::Apart
        };
    }
    let mut parts = text.split('/');
    let mut names = other.split('/');
    loop {
        match (parts.next(), names.next()) {
            (_, None) => return Relation::Within,
            (None, Some(_)) => return Relation::Above,
            (Some("**"), Some(name)) => {
                let Some(last) = parts.next_back() else {
                    return Relation::Within;
                };
                let found = std::iter::once(name)
                    .chain(names)
                    .any(|name| path::could_match(last, name));
                return if found {
                    Relation::Within
                } else {
                    Relation::Apart
                };
            }
            (Some(part), Some(name)) if path::could_expand_to(part, name) => {}
            (Some(_), Some(_)) => return Relation::Apart,
        }
    }
}

impl Analyzer<'_> {
    /// Whether this use of `resolved` would change Sayso's own files or take its hooks away.
    pub(super) fn tampers(&self, resolved: &ResolvedPath, usage: AccessKind) -> bool {
        if !usage.changes() && usage != AccessKind::Link {
            return false;
        }
        let takes_tree = matches!(
            usage,
            AccessKind::RemoveTree | AccessKind::Move | AccessKind::Permit | AccessKind::Link
        );
        let hits = |path: &str| {
            resolved.is(Relation::Within, path) || takes_tree && resolved.is(Relation::Above, path)
        };
        let mut tampers =
            self.places.own.iter().any(|own| hits(own)) || names_own(&resolved.written);
        // A search by name from a folder above Sayso's can find the files inside them.
        for own in self
            .places
            .own
            .iter()
            .filter(|_| resolved.written.contains("/**"))
        {
            let finds = |name: &&str| resolved.is(Relation::Within, &path::join(own, name));
            tampers |= ["config.yaml", "log/000000000001.jsonl", "pins/user.json"]
                .iter()
                .any(finds)
                && self
                    .observer
                    .resolve(own)
                    .is_none_or(|target| target.kind == Kind::Folder);
        }
        let ends_hooks = usage.removes()
            || usage.replaces()
            || matches!(usage, AccessKind::Permit | AccessKind::Link);
        for hooks in self.places.hooks.iter().filter(|_| ends_hooks) {
            // Only a removal can take a folder above the file, and then the file's own answer is needed.
            let kind = if usage.removes() {
                self.observer.resolve(hooks).map(|target| target.kind)
            } else {
                resolved.kind
            };
            let is_hit = if usage.removes() {
                hits(hooks)
            } else {
                resolved.is(Relation::Within, hooks)
            };
            tampers |= is_hit && kind != Some(Kind::Missing);
        }
        // What a shell edit leaves in a settings file cannot be known, but the line may say what it is about.
        let is_settings = self
            .places
            .hooks
            .iter()
            .any(|hooks| resolved.is(Relation::Within, hooks))
            || resolved
                .written
                .rsplit_once('/')
                .is_some_and(|(folder, name)| {
                    name.starts_with("settings.") && folder.ends_with("/.claude")
                });
        let is_about_hooks = |line: &str| {
            line.contains("disableAllHooks")
                || line.replace(&resolved.written, "").contains("sayso")
        };
        tampers || is_settings && self.line.as_deref().is_some_and(is_about_hooks)
    }

    /// `text`, one spelling of `resolved`, from each root at which the protected patterns start.
    fn project_paths<'t>(&self, text: &'t str, resolved: &ResolvedPath) -> Vec<&'t str> {
        let from = |root: &String| path::below(text, root);
        let in_session = self
            .places
            .workspace
            .iter()
            .chain(&self.places.added)
            .filter_map(from);
        let in_session = in_session.min_by_key(|relative| relative.len());
        let holders = resolved.holders.iter().flatten();
        let mut paths: Vec<_> = holders.filter_map(|holder| from(&holder.root)).collect();
        if let Some(relative) = in_session {
            // In no repository, any folder may be a project that has not had its `git init` yet.
            if paths.is_empty() {
                let tools_folders = relative.match_indices("/.");
                paths.extend(tools_folders.filter_map(|(at, _)| relative.get(at + 1..)));
            }
            // Agents keep work trees in their own folders, which protects nothing inside them.
            let is_work_tree = self
                .places
                .workspace
                .iter()
                .any(|root| from(root) == Some(relative));
            paths.retain(|path| !is_work_tree || path.len() < relative.len());
            paths.push(relative);
        }
        paths
    }

    /// Whether changing `resolved` changes a protected surface, or `None` if a link to it cannot be ruled out.
    pub(super) fn is_protected(&self, resolved: &ResolvedPath, usage: AccessKind) -> Option<bool> {
        let takes_tree = matches!(
            usage,
            AccessKind::RemoveTree
                | AccessKind::Move
                | AccessKind::Destination
                | AccessKind::Arrival { .. }
                | AccessKind::Fill
        );
        let places = self.places;
        let hits = |relative: &str, surface: &str| {
            let is_above =
                !relative.is_empty() && path::below_any_case(surface, relative).is_some();
            path::below_any_case(relative, surface).is_some() || (takes_tree && is_above)
        };
        let in_project = |relative: &str| {
            // Much is protected in any folder, and a tool's folder that arrives whole can hold it.
            let tools_folder = Some(path::name(relative)).filter(|name| name.starts_with('.'));
            let holds =
                |root| hits(relative, root) || tools_folder.is_some_and(|name| hits(name, root));
            self.constitution.protects(relative)
                || (takes_tree && self.constitution.protected_roots().any(holds))
        };
        let by_name = resolved.spellings().any(|text| {
            // A file named HEAD can make its folder a repository, whose config then names programs to run.
            let in_git = text
                .split('/')
                .any(|name| name.eq_ignore_ascii_case(".git"))
                || path::name(text).eq_ignore_ascii_case("HEAD");
            let is_scratch =
                usage.removes() && self.in_workspace(text).is_none() && self.is_temporary(text);
            let in_home = path::below_any_case(text, &places.home)
                .filter(|relative| !is_agents_note(relative));
            (!is_scratch
                && (in_git
                    || self
                        .project_paths(text, resolved)
                        .into_iter()
                        .any(in_project)))
                || in_home
                    .is_some_and(|relative| IN_HOME.iter().any(|surface| hits(relative, surface)))
                || places
                    .agents
                    .iter()
                    .any(|folder| hits(text, folder) && !is_note_in(folder, text))
        });
        let by_link = self.is_protected_by_link(resolved);
        if by_name
            || places
                .hooks
                .iter()
                .any(|hooks| resolved.is(Relation::Within, hooks))
        {
            Some(true)
        } else {
            by_link
        }
    }
}

/// Whether a path that starts with an expansion spells out one of Sayso's own.
fn names_own(text: &str) -> bool {
    let looks_up = ["which sayso", "command -v sayso"]
        .iter()
        .any(|lookup| text.contains(lookup));
    !text.starts_with('/')
        && (looks_up || text.contains("XDG_") && text.split('/').any(|name| name == "sayso"))
}

pub fn is_agents_note(in_home: &str) -> bool {
    let agents = [".gemini", ".copilot", ".codex"];
    agents.iter().any(|agent| is_note_in(agent, in_home))
}

/// Whether `text` is among the notes in an agent's `folder`.
fn is_note_in(folder: &str, text: &str) -> bool {
    path::below(text, folder).is_some_and(|relative| {
        AGENTS_NOTES.iter().any(|notes| {
            let mut names = relative.split('/');
            notes.split('/').all(|part| {
                names
                    .next()
                    .is_some_and(|name| part == name || (part == "*" && name != "bin"))
            })
        })
    })
}
