//! Turns one use of a path into an operation: where the path leads, what class that is, and what risk it carries.

use super::access::{AccessKind, PathAccess};
use super::disk::Disk;
use super::reach::{self, Exposure};
use super::secrets::{self, Secret};
use super::shapes;
use super::surfaces::{Relation, relate};
use crate::constitution::Constitution;
use crate::operation::{Action, Facts, Resource, ResourceOperation, UNKNOWN};
use crate::path;
use crate::risk::Shape;
use crate::word::Form;
use sayso::wire::{Kind, Places};
use std::rc::Rc;

/// Everything that a call is judged against, and the operations found so far.
pub struct Analyzer<'a> {
    pub places: &'a Places,
    pub constitution: &'a Constitution,
    pub disk: Disk<'a>,
    pub operations: Vec<ResourceOperation>,
    /// The shell line, if the call is one.
    pub line: Option<Rc<str>>,
    /// True once a write has put the question which protected paths are links.
    pub has_asked_about_links: bool,
}

/// A path, looked up.
pub struct ResolvedPath {
    /// As the call spells it, without `.` and `..`.
    pub written: String,
    /// Where it leads. For a glob, the part before the first wildcard is resolved.
    real: Option<String>,
    /// Where it leads if its last component is a link, for a removal, which takes the link itself.
    followed: Option<String>,
    pub kind: Option<Kind>,
    pub is_pattern: bool,
}

impl ResolvedPath {
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.written.as_str())
            .chain(self.real.as_deref().filter(|real| *real != self.written))
    }

    pub fn is(&self, relation: Relation, other: &str) -> bool {
        self.spellings()
            .chain(self.followed.as_deref())
            .any(|text| relate(text, self.is_pattern, other) == relation)
    }
}

impl<'a> Analyzer<'a> {
    pub fn new(places: &'a Places, constitution: &'a Constitution, disk: Disk<'a>) -> Self {
        Self {
            places,
            constitution,
            disk,
            operations: Vec::new(),
            line: None,
            has_asked_about_links: false,
        }
    }

    /// Adds an operation, unless this pass only collects questions.
    pub fn add(&mut self, operation: impl FnOnce() -> ResourceOperation) {
        if !self.disk.is_asking() {
            let operation = operation();
            if self.operations.last() != Some(&operation) {
                self.operations.push(operation);
            }
        }
    }

    /// `path` from the root of the innermost workspace that holds it.
    pub fn in_workspace<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.places
            .workspace
            .iter()
            .filter_map(|root| path::below(path, root))
            .min_by_key(|rest| rest.len())
    }

    /// Whether `path` is in a temporary folder, and not in a home that lies there too.
    pub fn is_temporary(&self, path: &str) -> bool {
        let home = &self.places.home;
        self.places.temporary.iter().any(|folder| {
            path::below(path, folder).is_some()
                && (path::below(path, home).is_none() || path::below(home, folder).is_none())
        })
    }

    /// Whether `folder` is known to be in the workspace.
    pub fn holds(&mut self, folder: &str) -> bool {
        self.places.workspace.iter().any(|root| root == folder)
            || self
                .disk
                .link(folder)
                .is_some_and(|target| self.in_workspace(&target.real).is_some())
    }

    fn look_up(&mut self, access: &PathAccess) -> ResolvedPath {
        let written = path::normal(&access.path).into_owned();
        let is_pattern = access.form != Form::Literal;
        let mut resolved = ResolvedPath {
            written,
            real: None,
            followed: None,
            kind: None,
            is_pattern,
        };
        match access.form {
            Form::Dynamic => {}
            Form::Glob => {
                let (folder, pattern) = reach::split(&access.path);
                let target = self
                    .disk
                    .link(folder)
                    .filter(|target| target.kind != Kind::Dangling);
                resolved.real = target
                    .map(|target| path::normal(&path::join(&target.real, pattern)).into_owned());
            }
            // The host has resolved the roots, and they are where most commands look.
            Form::Literal if self.places.workspace.contains(&access.path) => {
                (resolved.real, resolved.kind) = (Some(access.path.clone()), Some(Kind::Folder));
            }
            Form::Literal => {
                let target = self.disk.link(&access.path);
                (resolved.real, resolved.kind) = target
                    .map(|target| (target.real.clone(), target.kind))
                    .unzip();
                let entry = access
                    .path
                    .rsplit_once('/')
                    .filter(|(_, name)| !matches!(*name, "" | "." | ".."));
                if let Some((folder, name)) =
                    entry.filter(|(folder, _)| access.usage.removes() && !folder.is_empty())
                {
                    let entry = self
                        .disk
                        .link(folder)
                        .map(|folder| path::join(&folder.real, name));
                    let is_scratch = |entry: &String| {
                        self.in_workspace(entry).is_some() || self.is_temporary(entry)
                    };
                    resolved.followed = resolved
                        .real
                        .take()
                        .filter(|_| !entry.as_ref().is_some_and(is_scratch));
                    resolved.real = entry;
                }
            }
        }
        resolved
    }

    /// Adds the operation for `access`. `text` is the part of the call that does it.
    pub fn access(&mut self, access: &PathAccess, text: &str, facts: &Facts) {
        let usage = access.usage;
        if access.is_stream() || usage == AccessKind::Mention && !self.is_notable(&access.path) {
            return;
        }
        let resolved = self.look_up(access);
        let found = self.reach(access);
        let tampers = self.tampers(&resolved, usage);
        let protected = if usage.changes() {
            self.is_protected(&resolved, usage)
        } else {
            Some(false)
        };
        let kind_matches = self.kind_matches(access, &resolved);
        let not_applicable = self.is_not_applicable(access, &resolved);
        let aliased = if usage.meets_contents() {
            self.secret_by_link(&resolved, usage)
        } else {
            None
        };
        if self.disk.is_asking() || not_applicable {
            return;
        }

        let is_own = self
            .places
            .own
            .iter()
            .any(|own| resolved.is(Relation::Within, own));
        let matched = (found == Exposure::Secret).then_some(Secret::Store);
        let secret = self
            .secret(&resolved, is_own, usage)
            .max(matched)
            .max(aliased);
        let risk = self.risk(&resolved, usage, secret);
        // Wiping home or the root takes Sayso with it, but is first of all a loss, which goes to a human.
        let sweeping = tampers && risk.is_some() && {
            let anything = path::join(&self.places.home, ".any/thing");
            resolved.is(Relation::Above, &anything) || resolved.is(Relation::Within, &anything)
        };
        let (tampers, is_own) = (tampers && !sweeping, is_own && !sweeping);
        let secret_read = secret.is_some() && (usage.exposes() || usage == AccessKind::Measure);
        let trusted =
            kind_matches && protected.is_some() && !secret_read && found == Exposure::Nothing;
        let real = resolved.real.as_deref();
        let relative = real.and_then(|real| self.in_workspace(real));
        let class = match relative {
            _ if is_own => Resource::Sayso,
            Some(relative)
                if trusted
                    && !usage.changes()
                    && !relative.is_empty()
                    && self.constitution.protects(relative) =>
            {
                Resource::ProtectedSurface
            }
            Some(_) if trusted => Resource::Workspace,
            None if trusted && real.is_some_and(|real| self.is_temporary(real)) => {
                Resource::Temporary
            }
            Some(_) | None => Resource::Outside,
        };
        let (action, resource) = match usage {
            _ if tampers => (Action::Administer, Resource::Sayso),
            _ if protected == Some(true) => {
                (Action::ChangeProtectedSurface, Resource::ProtectedSurface)
            }
            AccessKind::Mention if risk.is_none() && is_own => {
                (Action::ChangeProtectedSurface, Resource::ProtectedSurface)
            }
            AccessKind::Mention | AccessKind::Link if risk.is_none() => return,
            AccessKind::Revision
                if class == Resource::Workspace && resolved.kind == Some(Kind::Missing) =>
            {
                return;
            }
            _ if usage.removes() => (Action::Delete, class),
            _ if usage.changes() => (Action::Write, class),
            _ => (Action::Read, class),
        };
        let path = relative
            .map(|relative| if relative.is_empty() { "." } else { relative })
            .or(real)
            .unwrap_or(UNKNOWN);
        let facts = Facts {
            path: Some(path.into()),
            ..facts.clone()
        };
        self.add(|| ResourceOperation {
            facts,
            risk: risk.and_then(Shape::risk),
            ..ResourceOperation::new(action, resource, text)
        });
    }

    /// Whether a word that may not be a path at all is worth looking up.
    fn is_notable(&self, text: &str) -> bool {
        let text = path::normal(text);
        secrets::of(&text, &self.places.home).is_some()
            || self
                .places
                .own
                .iter()
                .any(|own| path::below_any_case(&text, own).is_some_and(|rest| !rest.is_empty()))
    }

    fn reach(&mut self, access: &PathAccess) -> Exposure {
        let (folder, pattern) = match access.form {
            Form::Dynamic => return Exposure::Doubt,
            Form::Glob => reach::split(&access.path),
            Form::Literal => (access.path.as_str(), ""),
        };
        // A search that starts outside the workspace is not settled whatever it finds.
        if pattern.is_empty()
            && self.in_workspace(&path::normal(folder)).is_none()
            && folder.len() <= self.places.home.len()
        {
            return if matches!(access.usage, AccessKind::Search(_)) {
                Exposure::Doubt
            } else {
                Exposure::Nothing
            };
        }
        reach::survey(access, folder, pattern, &self.places.home, &mut self.disk)
    }

    /// Whether what stands at the path is what this use expects, so that its class can be trusted.
    fn kind_matches(&mut self, access: &PathAccess, resolved: &ResolvedPath) -> bool {
        match access.usage {
            // After a `cd` that fails, the rest of the line runs in the old folder.
            AccessKind::Enter => resolved.kind == Some(Kind::Folder),
            // A bare repository that came with the workspace brings its own config.
            AccessKind::Repository => {
                let mut folder = resolved.written.as_str();
                let mut kind_matches =
                    resolved.kind == Some(Kind::Folder) && resolved.real.as_deref() == Some(folder);
                while self
                    .in_workspace(folder)
                    .is_some_and(|relative| !relative.is_empty())
                {
                    kind_matches &= self
                        .disk
                        .link(&path::join(folder, "HEAD"))
                        .is_some_and(|head| head.kind == Kind::Missing);
                    folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
                }
                kind_matches
            }
            // A glob can match a protected surface, which a walk does not report.
            usage if resolved.is_pattern => !usage.changes() || usage.removes(),
            usage => {
                usage.removes()
                    || matches!(
                        resolved.kind,
                        Some(Kind::File | Kind::Folder | Kind::Missing)
                    )
            }
        }
    }

    /// Whether this is the reading of a copy's last operand that does not apply.
    fn is_not_applicable(&mut self, access: &PathAccess, resolved: &ResolvedPath) -> bool {
        match access.path.rsplit_once('/') {
            Some((folder, _))
                if access.usage == (AccessKind::Arrival { surely: false })
                    && access.form == Form::Literal =>
            {
                self.disk
                    .link(folder)
                    .is_some_and(|folder| folder.kind != Kind::Folder)
            }
            Some(_) | None => {
                access.usage == AccessKind::Destination && resolved.kind == Some(Kind::Folder)
            }
        }
    }

    fn secret(&self, resolved: &ResolvedPath, is_own: bool, usage: AccessKind) -> Option<Secret> {
        if !usage.meets_contents() {
            return None;
        }
        // The state folder's key signs approvals.
        let is_key =
            |text: &str| !text.ends_with("/**") && path::could_match(path::name(text), "key");
        let holds_key = || {
            matches!(usage, AccessKind::Search(_) | AccessKind::Gather)
                && resolved.written.ends_with("state/sayso")
        };
        if is_own && (resolved.spellings().any(is_key) || holds_key()) {
            return Some(Secret::Store);
        }
        let secret = resolved
            .spellings()
            .filter_map(|text| secrets::of(text, &self.places.home))
            .max()?;
        match (secret, resolved.kind) {
            // Python's virtual environments are often named `.env`.
            (Secret::Dotenv | Secret::KeyFile | Secret::Perhaps, Some(Kind::Folder)) => None,
            (Secret::KeyFile, Some(Kind::Missing))
                if usage == AccessKind::Mention && resolved.written.ends_with(".key") =>
            {
                None
            }
            _ => Some(secret),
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
        if (usage == AccessKind::RemoveTree
            || usage == AccessKind::Remove && resolved.written.ends_with("/**"))
            && let Some(shape) = wholesale()
        {
            return Some(shape);
        }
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
                if (usage.replaces() || usage == AccessKind::Edit)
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

    /// The shape of removing `text` with everything below it.
    fn wholesale(&self, text: &str, is_pattern: bool) -> Option<&'static Shape> {
        let mut folder = text;
        while let Some((parent, "*" | "**" | ".*" | ".[!.]*" | ".[^.]*" | "*.*")) =
            folder.rsplit_once('/').filter(|_| is_pattern)
        {
            folder = parent;
        }
        let folder = if folder.is_empty() { "/" } else { folder };
        let is_deep = folder.contains("/**/");
        let takes = |other: &str| {
            !is_deep
                && (relate(folder, is_pattern, other) == Relation::Above
                    || relate(folder, is_pattern, other) == Relation::Within
                        && folder.matches('/').count() == other.matches('/').count())
        };
        let home = &self.places.home;
        let in_workspace = self.in_workspace(folder).is_some();
        let is_scratch = !in_workspace && self.is_temporary(folder);
        let in_git = [
            ".git",
            ".git/objects",
            ".git/refs",
            ".git/logs",
            ".git/refs/heads",
            ".git/objects/pack",
        ];
        if folder == "/" {
            Some(&shapes::REMOVE_ROOT)
        } else if takes(home) {
            Some(&shapes::REMOVE_HOME)
        } else if self
            .places
            .workspace
            .first()
            .is_some_and(|root| takes(root))
        {
            Some(&shapes::REMOVE_WORKSPACE)
        } else if is_scratch {
            None
        } else if in_git.iter().any(|ending| {
            folder
                .strip_suffix(ending)
                .is_some_and(|start| start.ends_with('/'))
        }) || is_pattern && !is_deep && path::could_expand_to(path::name(folder), ".git")
        {
            Some(&shapes::REMOVE_REPOSITORY)
        } else if in_workspace || is_deep {
            None
        } else if shapes::HOME_FOLDERS
            .split_ascii_whitespace()
            .any(|name| takes(&path::join(home, name)))
        {
            Some(&shapes::REMOVE_HOME)
        } else {
            shapes::of_removing(folder)
        }
    }
}
