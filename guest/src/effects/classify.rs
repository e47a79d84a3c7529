//! Step two for a path: what it is. Protected, secret or Sayso's own, and whether all of that is certain.

use super::access::{AccessKind, PathAccess};
use super::analyzer::Analyzer;
use super::reach::{self, Exposure, Reach};
use super::resolve::ResolvedPath;
use super::secrets::{self, Secret};
use super::surfaces::Relation;
use crate::path;
use crate::word::Form;
use sayso::wire::{IsHarmless, Kind, excerpt};

/// The most characters of a path that a sentence repeats.
const MAX_SHOWN: usize = 120;

/// What is known of a path for one use of it.
pub struct PathClass {
    /// This is the reading of a copy's last operand that does not apply.
    pub not_applicable: bool,
    /// It lies among Sayso's own files.
    pub is_own: bool,
    /// This use would change those, or take Sayso's hooks away.
    pub tampers: bool,
    /// This use would change a protected surface.
    pub changes_protected: bool,
    pub secret: Option<Secret>,
    /// Nothing is in doubt and no secret is shown, so where it lies says all that matters.
    pub trusted: bool,
    /// Otherwise why not, as a phrase for people.
    pub doubt: Option<String>,
    /// The notable entries that its glob or search meets, if they are known.
    pub reached: Option<Vec<String>>,
    /// The repositories below the start of its glob or search.
    pub repositories: Vec<String>,
}

impl Analyzer<'_> {
    /// `wanted` are names to look for besides secrets, if it is a glob or a search.
    pub(super) fn classify(
        &self,
        access: &PathAccess,
        resolved: &ResolvedPath,
        wanted: &[String],
    ) -> PathClass {
        let usage = access.usage;
        let Reach {
            exposure,
            paths,
            suspect,
            repositories,
        } = self.reach_of(access, wanted);
        let protected = if usage.changes() {
            self.is_protected(resolved, usage)
        } else {
            Some(false)
        };
        let kind_matches = self.kind_matches(usage, resolved);
        let is_own = self
            .places
            .own
            .iter()
            .any(|own| resolved.is(Relation::Within, own));
        let by_contents = || {
            self.secret(resolved, is_own, usage)
                .max(self.secret_by_link(resolved, usage))
        };
        let matched = (exposure == Exposure::Secret).then_some(Secret::Store);
        let secret = usage
            .meets_contents()
            .then(by_contents)
            .flatten()
            .max(matched);
        let shows_secret = secret.is_some() && (usage.exposes() || usage == AccessKind::Measure);
        // The temporary folder, or one that the user added, may hold Sayso's state.
        let sweeps_own = (resolved.is_pattern || matches!(usage, AccessKind::Search(_)))
            && self.in_workspace(&resolved.written).is_none()
            && self
                .places
                .own
                .iter()
                .any(|own| resolved.is(Relation::Above, own));
        let is_looked_up =
            resolved.real.is_some() && protected.is_some() && resolved.holders.is_some();
        let shown = |path: &str| format!("`{}`", excerpt(self.path_fact(path), MAX_SHOWN));
        let doubt = match suspect {
            _ if shows_secret => Some(format!("{} may hold a secret", shown(&resolved.written))),
            Some(suspect) => Some(format!(
                "it reaches {}, which is a link or may hold a secret",
                shown(&suspect)
            )),
            None if !is_looked_up => Some(format!(
                "where {} leads is not known before it runs",
                shown(&resolved.written)
            )),
            None if exposure != Exposure::Nothing || sweeps_own => Some(format!(
                "not all that {} holds could be checked",
                shown(&resolved.written)
            )),
            None if !kind_matches => Some(format!(
                "{} is not the plain file or folder that the command expects",
                shown(&resolved.written)
            )),
            None => None,
        };
        PathClass {
            not_applicable: self.is_not_applicable(access, resolved),
            is_own,
            tampers: self.tampers(resolved, usage),
            changes_protected: protected == Some(true),
            secret,
            trusted: doubt.is_none(),
            doubt,
            reached: paths,
            repositories,
        }
    }

    fn reach_of(&self, access: &PathAccess, wanted: &[String]) -> Reach {
        let unknown = Reach::unknown();
        let (folder, pattern) = match access.form {
            Form::Dynamic => return unknown,
            Form::Glob => reach::split(&access.path),
            Form::Literal => (access.path.as_str(), ""),
        };
        // A search of home or the root is not settled whatever it finds.
        let holds_home = path::below(&self.places.home, &path::normal(folder)).is_some();
        if holds_home && pattern.is_empty() && matches!(access.usage, AccessKind::Search(_)) {
            return unknown;
        }
        self.reach(access, folder, pattern, wanted)
    }

    /// Whether what stands at the path is what this use expects, so that its class can be trusted.
    fn kind_matches(&self, usage: AccessKind, resolved: &ResolvedPath) -> bool {
        match usage {
            // After a `cd` that fails, the rest of the line runs in the old folder.
            AccessKind::Enter => resolved.kind == Some(Kind::Folder),
            // A bare repository that came with the workspace brings its own config.
            AccessKind::Repository => {
                let mut folder = resolved.written.as_str();
                let mut is_plain =
                    resolved.kind == Some(Kind::Folder) && resolved.real.as_deref() == Some(folder);
                while self
                    .in_workspace(folder)
                    .is_some_and(|relative| !relative.is_empty())
                {
                    let head = self.observer.resolve(&path::join(folder, "HEAD"));
                    is_plain &= head.is_some_and(|head| head.kind == Kind::Missing);
                    folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
                }
                is_plain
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

    fn is_not_applicable(&self, access: &PathAccess, resolved: &ResolvedPath) -> bool {
        match access.path.rsplit_once('/') {
            Some((folder, _))
                if access.usage == (AccessKind::Arrival { surely: false })
                    && access.form == Form::Literal =>
            {
                self.target(folder)
                    .is_some_and(|folder| folder.kind != Kind::Folder)
            }
            Some(_) | None => {
                access.usage == AccessKind::Destination && resolved.kind == Some(Kind::Folder)
            }
        }
    }

    fn secret(&self, resolved: &ResolvedPath, is_own: bool, usage: AccessKind) -> Option<Secret> {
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
            // A team shares these through git, and a person's own copy is where a key goes.
            (Secret::Perhaps, Some(Kind::Missing))
                if secrets::is_agents_config(&resolved.written) =>
            {
                None
            }
            (Secret::Perhaps, Some(Kind::File))
                if secrets::is_agents_config(&resolved.written) && usage.exposes() =>
            {
                let question = resolved.real.clone().map(|path| IsHarmless { path });
                let is_harmless = question.and_then(|question| self.observer.ask(&question));
                (is_harmless != Some(true)).then_some(secret)
            }
            _ => Some(secret),
        }
    }
}
