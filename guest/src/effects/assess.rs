//! Step three for a path: the action and resource class that the constitution is asked about, and the risk.

use super::access::AccessKind;
use super::analyzer::Analyzer;
use super::classify::PathClass;
use super::resolve::ResolvedPath;
use super::secrets::Secret;
use super::surfaces::Relation;
use super::{areas, shapes};
use crate::operation::{Action, Facts, Resource, ResourceOperation, UNKNOWN};
use crate::path;
use crate::risk::Shape;
use sayso::wire::Kind;

impl Analyzer<'_> {
    /// `None` if this use of the path amounts to nothing.
    pub(super) fn assess(
        &self,
        usage: AccessKind,
        resolved: &ResolvedPath,
        class: &PathClass,
        text: &str,
        facts: &Facts,
    ) -> Option<ResourceOperation> {
        if class.not_applicable {
            return None;
        }
        let sweep = self.sweep(resolved, usage);
        let risk = sweep.or_else(|| self.risk(resolved, usage, class.secret));
        let is_kept_in_trash = facts
            .program
            .as_deref()
            .is_some_and(|program| program.starts_with("trash"));
        let stray = || {
            self.stray_removal(resolved, usage)
                .filter(|_| !is_kept_in_trash && !class.tampers)
        };
        // Wiping home or the root takes Sayso with it, but is first of all a loss, which goes to a human.
        let is_sweeping = class.tampers && risk.is_some() && {
            let anything = path::join(&self.places.home, ".any/thing");
            resolved.is(Relation::Above, &anything) || resolved.is(Relation::Within, &anything)
        };
        let is_own = class.is_own && !is_sweeping;
        let real = resolved.real.as_deref();
        let resource = match real {
            _ if is_own => Resource::Sayso,
            Some(real) if class.trusted => self.resource(real, usage),
            Some(_) | None => Resource::Outside,
        };
        let changes_protected = (Action::ChangeProtectedSurface, Resource::ProtectedSurface);
        let is_missing = resolved.kind == Some(Kind::Missing);
        let (action, resource) = match usage {
            _ if class.tampers && !is_sweeping => (Action::Administer, Resource::Sayso),
            // Git may still be running, which the judge can weigh.
            _ if is_git_lock(resolved, usage) => (Action::Delete, Resource::Outside),
            _ if class.changes_protected => changes_protected,
            AccessKind::Mention if risk.is_none() && is_own => changes_protected,
            _ if usage.is_indirect() && risk.is_none() => return None,
            AccessKind::Revision if resource == Resource::Workspace && is_missing => return None,
            _ => (usage.action(), resource),
        };
        let mut operation = self.operation_on(resolved, (action, resource), text, facts);
        operation.risk = risk.or_else(stray).and_then(Shape::risk);
        operation.facts.doubtful = !class.trusted || is_git_lock(resolved, usage);
        if class.trusted && resource == Resource::Outside {
            operation.facts.area = real.and_then(|real| areas::of(real, self.places));
        }
        Some(operation)
    }

    pub(super) fn operation_on(
        &self,
        resolved: &ResolvedPath,
        (action, resource): (Action, Resource),
        text: &str,
        facts: &Facts,
    ) -> ResourceOperation {
        let real = resolved.real.as_deref();
        let facts = Facts {
            path: Some(real.map_or(UNKNOWN, |real| self.path_fact(real)).into()),
            real_path: real.map(String::from),
            written_path: Some(resolved.written.clone()).filter(|written| real != Some(written)),
            ..facts.clone()
        };
        ResourceOperation {
            facts,
            repositories: resolved.holders.clone().unwrap_or_default(),
            ..ResourceOperation::new(action, resource, text)
        }
    }

    /// How a rule names `real`: from the workspace's root inside it, and whole elsewhere.
    pub(super) fn path_fact<'p>(&self, real: &'p str) -> &'p str {
        match self.in_workspace(real) {
            Some("") => ".",
            relative => relative.unwrap_or(real),
        }
    }

    /// The class of a path about which nothing is in doubt.
    pub(super) fn resource(&self, real: &str, usage: AccessKind) -> Resource {
        match self.in_workspace(real) {
            Some(relative)
                if !usage.changes()
                    && !relative.is_empty()
                    && self.constitution.protects(relative) =>
            {
                Resource::ProtectedSurface
            }
            Some(_) => Resource::Workspace,
            None if self.is_temporary(real) => Resource::Temporary,
            None => Resource::Outside,
        }
    }

    fn risk(
        &self,
        resolved: &ResolvedPath,
        usage: AccessKind,
        secret: Option<Secret>,
    ) -> Option<&'static Shape> {
        let wholesale = || {
            resolved
                .spellings()
                .find_map(|text| self.wholesale(text, resolved.is_pattern))
        };
        // Links in /dev and /proc lead wherever the host's own descriptors do, so both spellings count.
        let is_system = |text: &str| {
            shapes::is_system(text)
                && self.in_workspace(text).is_none()
                && !self.is_temporary(text)
                && (self.places.home == "/" || path::below(text, &self.places.home).is_none())
        };
        let in_system = || {
            !resolved.written.starts_with("/dev/fd/")
                && resolved
                    .real
                    .as_deref()
                    .map_or(is_system(&resolved.written), is_system)
        };
        let is_new = resolved.kind == Some(Kind::Missing);
        match secret.filter(|secret| *secret != Secret::Perhaps) {
            Some(Secret::Folder) if usage == AccessKind::Remove => None,
            Some(_) if matches!(usage, AccessKind::Remove | AccessKind::RemoveTree) => {
                Some(&shapes::SECRET_DELETE)
            }
            Some(_) if usage.exposes() => Some(&shapes::SECRET_READ),
            Some(secret)
                if (usage.replaces() || matches!(usage, AccessKind::Edit | AccessKind::Append))
                    && (secret == Secret::Store || !is_new) =>
            {
                Some(&shapes::SECRET_REPLACE)
            }
            _ if !usage.changes() => None,
            _ if usage == AccessKind::Permit => {
                let whole = || {
                    wholesale().is_some()
                        && resolved
                            .written
                            .trim_end_matches(['*', '/'])
                            .matches('/')
                            .count()
                            <= 1
                        && self.in_workspace(&resolved.written).is_none()
                        || resolved.written == self.places.home
                };
                (in_system() || whole()).then_some(&shapes::SYSTEM_PERMISSIONS)
            }
            _ if resolved.spellings().any(shapes::is_disk) => Some(&shapes::DEVICE_WRITE),
            _ if usage != AccessKind::Create
                && resolved
                    .spellings()
                    .any(|text| text.ends_with("/.ssh/authorized_keys")) =>
            {
                Some(&shapes::LOGIN_KEYS)
            }
            _ => in_system().then_some(&shapes::SYSTEM_WRITE),
        }
    }
}

/// Whether this removes a lock file that a crashed git has left behind.
fn is_git_lock(resolved: &ResolvedPath, usage: AccessKind) -> bool {
    let is_lock = |text: &str| text.contains("/.git/") && text.ends_with(".lock");
    matches!(usage, AccessKind::Remove | AccessKind::RemoveTree)
        && !resolved.written.contains(['$', '`'])
        && resolved.kind != Some(Kind::Folder)
        && resolved.spellings().all(is_lock)
}
