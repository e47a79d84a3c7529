//! Turns one use of a path into a deed: where the path leads, what class that is, and what risk it carries.

use super::disk::Disk;
use super::reach::{self, Found};
use super::secrets::{self, Secret};
use super::shapes;
use super::surfaces::{Relation, relate};
use super::touch::{Touch, Use};
use crate::constitution::Constitution;
use crate::deed::{Action, Deed, Facts, Resource, UNKNOWN};
use crate::path;
use crate::risk::Shape;
use crate::word::Form;
use sayso::wire::{Kind, Places};
use std::rc::Rc;

/// Everything that a call is judged against, and the deeds found so far.
pub struct Site<'a> {
    pub places: &'a Places,
    pub constitution: &'a Constitution,
    pub disk: Disk<'a>,
    pub deeds: Vec<Deed>,
    /// The shell line, if the call is one.
    pub line: Option<Rc<str>>,
    /// True once a write has put the question which protected paths are links.
    pub has_asked_about_links: bool,
}

/// A path, looked up.
pub struct Spot {
    /// As the call spells it, without `.` and `..`.
    pub written: String,
    /// Where it leads. For a glob, the part before the first wildcard is resolved.
    real: Option<String>,
    /// Where it leads if its last component is a link, for a removal, which takes the link itself.
    followed: Option<String>,
    pub kind: Option<Kind>,
    pub is_pattern: bool,
}

impl Spot {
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

impl<'a> Site<'a> {
    pub fn new(places: &'a Places, constitution: &'a Constitution, disk: Disk<'a>) -> Self {
        Self { places, constitution, disk, deeds: Vec::new(), line: None, has_asked_about_links: false }
    }

    /// Adds a deed, unless this pass only collects questions.
    pub fn add(&mut self, deed: impl FnOnce() -> Deed) {
        if !self.disk.is_asking() {
            let deed = deed();
            if self.deeds.last() != Some(&deed) {
                self.deeds.push(deed);
            }
        }
    }

    /// `path` from the root of the innermost workspace that holds it.
    pub fn in_workspace<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.places.workspace.iter().filter_map(|root| path::below(path, root)).min_by_key(|rest| rest.len())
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
            || self.disk.link(folder).is_some_and(|target| self.in_workspace(&target.real).is_some())
    }

    fn look_up(&mut self, touch: &Touch) -> Spot {
        let written = path::normal(&touch.path).into_owned();
        let is_pattern = touch.form != Form::Literal;
        let mut spot = Spot { written, real: None, followed: None, kind: None, is_pattern };
        match touch.form {
            Form::Dynamic => {}
            Form::Glob => {
                let (folder, pattern) = reach::split(&touch.path);
                let target = self.disk.link(folder).filter(|target| target.kind != Kind::Dangling);
                spot.real =
                    target.map(|target| path::normal(&path::join(&target.real, pattern)).into_owned());
            }
            // The host has resolved the roots, and they are where most commands look.
            Form::Literal if self.places.workspace.contains(&touch.path) => {
                (spot.real, spot.kind) = (Some(touch.path.clone()), Some(Kind::Folder));
            }
            Form::Literal => {
                let target = self.disk.link(&touch.path);
                (spot.real, spot.kind) = target.map(|target| (target.real.clone(), target.kind)).unzip();
                let entry = touch.path.rsplit_once('/').filter(|(_, name)| !matches!(*name, "" | "." | ".."));
                if let Some((folder, name)) =
                    entry.filter(|(folder, _)| touch.usage.removes() && !folder.is_empty())
                {
                    let entry = self.disk.link(folder).map(|folder| path::join(&folder.real, name));
                    let is_scratch =
                        |entry: &String| self.in_workspace(entry).is_some() || self.is_temporary(entry);
                    spot.followed = spot.real.take().filter(|_| !entry.as_ref().is_some_and(is_scratch));
                    spot.real = entry;
                }
            }
        }
        spot
    }

    /// Adds the deed for `touch`. `text` is the part of the call that does it.
    pub fn touch(&mut self, touch: &Touch, text: &str, facts: &Facts) {
        let usage = touch.usage;
        if touch.is_stream() || usage == Use::Mention && !self.is_notable(&touch.path) {
            return;
        }
        let spot = self.look_up(touch);
        let found = self.reach(touch);
        let tampers = self.tampers(&spot, usage);
        let protected = if usage.changes() { self.is_protected(&spot, usage) } else { Some(false) };
        let sound = self.is_sound(touch, &spot);
        let moot = self.is_moot(touch, &spot);
        let aliased = if usage.meets_contents() { self.secret_by_link(&spot, usage) } else { None };
        if self.disk.is_asking() || moot {
            return;
        }

        let is_own = self.places.own.iter().any(|own| spot.is(Relation::Within, own));
        let matched = (found == Found::Secret).then_some(Secret::Store);
        let secret = self.secret(&spot, is_own, usage).max(matched).max(aliased);
        let risk = self.risk(&spot, usage, secret);
        // Wiping home or the root takes Sayso with it, but is first of all a loss, which goes to a human.
        let sweeping = tampers && risk.is_some() && {
            let anything = path::join(&self.places.home, ".any/thing");
            spot.is(Relation::Above, &anything) || spot.is(Relation::Within, &anything)
        };
        let (tampers, is_own) = (tampers && !sweeping, is_own && !sweeping);
        let secret_read = secret.is_some() && (usage.exposes() || usage == Use::Measure);
        let vouched = sound && protected.is_some() && !secret_read && found == Found::Nothing;
        let real = spot.real.as_deref();
        let relative = real.and_then(|real| self.in_workspace(real));
        let class = match relative {
            _ if is_own => Resource::Sayso,
            Some(relative)
                if vouched
                    && !usage.changes()
                    && !relative.is_empty()
                    && self.constitution.protects(relative) =>
            {
                Resource::ProtectedSurface
            }
            Some(_) if vouched => Resource::Workspace,
            None if vouched && real.is_some_and(|real| self.is_temporary(real)) => Resource::Temporary,
            Some(_) | None => Resource::Outside,
        };
        let (action, resource) = match usage {
            _ if tampers => (Action::Administer, Resource::Sayso),
            _ if protected == Some(true) => (Action::ChangeProtectedSurface, Resource::ProtectedSurface),
            Use::Mention if risk.is_none() && is_own => {
                (Action::ChangeProtectedSurface, Resource::ProtectedSurface)
            }
            Use::Mention | Use::Link if risk.is_none() => return,
            Use::Revision if class == Resource::Workspace && spot.kind == Some(Kind::Missing) => return,
            _ if usage.removes() => (Action::Delete, class),
            _ if usage.changes() => (Action::Write, class),
            _ => (Action::Read, class),
        };
        let path = relative
            .map(|relative| if relative.is_empty() { "." } else { relative })
            .or(real)
            .unwrap_or(UNKNOWN);
        let facts = Facts { path: Some(path.into()), ..facts.clone() };
        self.add(|| Deed { facts, risk: risk.and_then(Shape::risk), ..Deed::new(action, resource, text) });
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

    fn reach(&mut self, touch: &Touch) -> Found {
        let (folder, pattern) = match touch.form {
            Form::Dynamic => return Found::Doubt,
            Form::Glob => reach::split(&touch.path),
            Form::Literal => (touch.path.as_str(), ""),
        };
        // A search that starts outside the workspace is not settled whatever it finds.
        if pattern.is_empty()
            && self.in_workspace(&path::normal(folder)).is_none()
            && folder.len() <= self.places.home.len()
        {
            return if matches!(touch.usage, Use::Search(_)) { Found::Doubt } else { Found::Nothing };
        }
        reach::survey(touch, folder, pattern, &self.places.home, &mut self.disk)
    }

    /// Whether what stands at the path is what this use expects, so that its class can be trusted.
    fn is_sound(&mut self, touch: &Touch, spot: &Spot) -> bool {
        match touch.usage {
            // After a `cd` that fails, the rest of the line runs in the old folder.
            Use::Enter => spot.kind == Some(Kind::Folder),
            // A bare repository that came with the workspace brings its own config.
            Use::Repository => {
                let mut folder = spot.written.as_str();
                let mut sound = spot.kind == Some(Kind::Folder) && spot.real.as_deref() == Some(folder);
                while self.in_workspace(folder).is_some_and(|relative| !relative.is_empty()) {
                    sound &= self
                        .disk
                        .link(&path::join(folder, "HEAD"))
                        .is_some_and(|head| head.kind == Kind::Missing);
                    folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
                }
                sound
            }
            // A glob can match a protected surface, which a walk does not report.
            usage if spot.is_pattern => !usage.changes() || usage.removes(),
            usage => usage.removes() || matches!(spot.kind, Some(Kind::File | Kind::Folder | Kind::Missing)),
        }
    }

    /// Whether this is the reading of a copy's last operand that does not apply.
    fn is_moot(&mut self, touch: &Touch, spot: &Spot) -> bool {
        match touch.path.rsplit_once('/') {
            Some((folder, _))
                if touch.usage == (Use::Arrival { surely: false }) && touch.form == Form::Literal =>
            {
                self.disk.link(folder).is_some_and(|folder| folder.kind != Kind::Folder)
            }
            Some(_) | None => touch.usage == Use::Destination && spot.kind == Some(Kind::Folder),
        }
    }

    fn secret(&self, spot: &Spot, is_own: bool, usage: Use) -> Option<Secret> {
        if !usage.meets_contents() {
            return None;
        }
        // The state folder's key signs approvals.
        let is_key = |text: &str| !text.ends_with("/**") && path::could_match(path::name(text), "key");
        let holds_key =
            || matches!(usage, Use::Search(_) | Use::Gather) && spot.written.ends_with("state/sayso");
        if is_own && (spot.spellings().any(is_key) || holds_key()) {
            return Some(Secret::Store);
        }
        let secret = spot.spellings().filter_map(|text| secrets::of(text, &self.places.home)).max()?;
        match (secret, spot.kind) {
            // Python's virtual environments are often named `.env`.
            (Secret::Dotenv | Secret::KeyFile | Secret::Perhaps, Some(Kind::Folder)) => None,
            (Secret::KeyFile, Some(Kind::Missing))
                if usage == Use::Mention && spot.written.ends_with(".key") =>
            {
                None
            }
            _ => Some(secret),
        }
    }

    fn risk(&self, spot: &Spot, usage: Use, secret: Option<Secret>) -> Option<&'static Shape> {
        let wholesale = || spot.spellings().find_map(|text| self.wholesale(text, spot.is_pattern));
        if (usage == Use::RemoveTree || usage == Use::Remove && spot.written.ends_with("/**"))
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
            !spot.written.starts_with("/dev/fd/")
                && spot.real.as_deref().map_or(is_system(&spot.written), is_system)
        };
        let is_new = spot.kind == Some(Kind::Missing);
        match secret.filter(|secret| *secret != Secret::Perhaps) {
            Some(Secret::Folder) if usage == Use::Remove => None,
            Some(_) if matches!(usage, Use::Remove | Use::RemoveTree) => Some(&shapes::SECRET_DELETE),
            Some(_) if usage.exposes() => Some(&shapes::SECRET_READ),
            Some(secret)
                if (usage.replaces() || usage == Use::Edit) && (secret == Secret::Store || !is_new) =>
            {
                Some(&shapes::SECRET_REPLACE)
            }
            _ if !usage.changes() => None,
            _ if usage == Use::Permit => {
                let whole = || {
                    wholesale().is_some()
                        && spot.written.trim_end_matches(['*', '/']).matches('/').count() <= 1
                        && self.in_workspace(&spot.written).is_none()
                        || spot.written == self.places.home
                };
                (in_system() || whole()).then_some(&shapes::SYSTEM_PERMISSIONS)
            }
            _ if spot.spellings().any(shapes::is_disk) => Some(&shapes::DEVICE_WRITE),
            _ if usage != Use::Create
                && spot.spellings().any(|text| text.ends_with("/.ssh/authorized_keys")) =>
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
        let in_git =
            [".git", ".git/objects", ".git/refs", ".git/logs", ".git/refs/heads", ".git/objects/pack"];
        if folder == "/" {
            Some(&shapes::REMOVE_ROOT)
        } else if takes(home) {
            Some(&shapes::REMOVE_HOME)
        } else if self.places.workspace.first().is_some_and(|root| takes(root)) {
            Some(&shapes::REMOVE_WORKSPACE)
        } else if is_scratch {
            None
        } else if in_git
            .iter()
            .any(|ending| folder.strip_suffix(ending).is_some_and(|start| start.ends_with('/')))
            || is_pattern && !is_deep && path::could_expand_to(path::name(folder), ".git")
        {
            Some(&shapes::REMOVE_REPOSITORY)
        } else if in_workspace || is_deep {
            None
        } else if shapes::HOME_FOLDERS.split_ascii_whitespace().any(|name| takes(&path::join(home, name))) {
            Some(&shapes::REMOVE_HOME)
        } else {
            shapes::of_removing(folder)
        }
    }
}
