//! The shapes of removing many files at once, where no copy could cover the loss.

use super::access::AccessKind;
use super::analyzer::Analyzer;
use super::resolve::ResolvedPath;
use super::shapes;
use super::surfaces::{Relation, relate};
use crate::path;
use crate::programs::one_of;
use crate::risk::Shape;
use crate::shell::{REMOTE_HOME, name_length};
use sayso::wire::Kind;

/// Names of what is made again on demand, or was never meant to last, wherever it lies.
const DISPOSABLE: &str = "tmp|temp|.tmp|cache|caches|.cache|.*_cache|.*-cache|_cacache|CachedData|node_modules|\
    __pycache__|.venv|venv|.tox|.next|.nuxt|.turbo|.npm|.pnpm-store|.ccache|.node-gyp|.dart_tool|DerivedData|\
    *.pyc|.DS_Store|*.tmp";
/// The same, for folders that are known by several names.
const DISPOSABLE_PATHS: &str = "*/.m2/repository/*|*/.cargo/registry/*|*/.cargo/git/*|*/go/pkg/*|\
    */.nuget/packages/*|*/pnpm/store/*|*/.gradle/daemon/*|*/.gradle/wrapper/*|*/target/debug/*|\
    */target/release/*|*/conda*/pkgs/*|*/var/lib/apt/lists/*|/dev/shm/*|/var/folders/*|/private/var/folders/*";
const HISTORY: &str =
    "*/.git|*/.git/objects|*/.git/objects/pack|*/.git/refs|*/.git/refs/heads|*/.git/logs";

impl Analyzer<'_> {
    /// The shape of a removal that takes the root, a home, the workspace or a repository's history.
    pub(super) fn sweep(
        &self,
        resolved: &ResolvedPath,
        usage: AccessKind,
    ) -> Option<&'static Shape> {
        let takes_trees = usage == AccessKind::RemoveTree
            || (usage == AccessKind::Remove && resolved.written.ends_with("/**"));
        let mut spellings = resolved.spellings().filter(|_| takes_trees);
        spellings.find_map(|text| self.wholesale(text, resolved.is_pattern))
    }

    /// The shape of any other removal of a tree, or by a pattern, that may leave the workspace.
    pub(super) fn stray_removal(
        &self,
        resolved: &ResolvedPath,
        usage: AccessKind,
    ) -> Option<&'static Shape> {
        let has_wildcard = resolved.is_pattern && path::is_pattern(&resolved.written);
        let takes_many = match usage {
            AccessKind::RemoveTree => resolved.kind != Some(Kind::File),
            AccessKind::Remove => has_wildcard,
            _ => false,
        };
        if !takes_many {
            None
        } else if resolved.is_pattern && self.sweeps_if_empty(&resolved.written) {
            Some(&shapes::REMOVE_THROUGH_VARIABLE)
        } else {
            let place = resolved.real.as_deref().unwrap_or(&resolved.written);
            self.is_elsewhere(place).then_some(&shapes::REMOVE_OUTSIDE)
        }
    }

    /// Whether `place` is known to lie outside all that the session works in, and to be no cache.
    fn is_elsewhere(&self, place: &str) -> bool {
        let mut given = self.places.added.iter().chain(&self.places.plans);
        let is_ours = self.in_workspace(place).is_some()
            || self.is_temporary(place)
            || given.any(|folder| path::below(place, folder).is_some());
        // A home may itself lie in a folder called `tmp`.
        let names = path::below(place, &self.places.home).unwrap_or(place);
        let is_disposable = names.split('/').any(|name| one_of(DISPOSABLE, name))
            || one_of(DISPOSABLE_PATHS, &path::join(place, ""));
        let is_placed = place.starts_with('/') || place.starts_with(REMOTE_HOME);
        is_placed && !is_ours && !is_disposable
    }

    /// Whether `operand` takes a whole root, home or workspace once its variables are empty.
    fn sweeps_if_empty(&self, operand: &str) -> bool {
        let Some(line) = self.line.as_deref() else {
            return false;
        };
        let mut parts = operand.split('$');
        let mut left = parts.next().unwrap_or("").to_owned();
        for part in parts {
            match variable(part).filter(|(name, _)| may_be_empty(name, line)) {
                Some((_, rest)) => left.push_str(rest),
                None => return false,
            }
        }
        // `$DIR/` has lost its slash by now, and alone `$DIR` removes nothing.
        let had_slash = || {
            let unquoted = line.replace('"', "");
            let with_slash = path::join(operand, "");
            let mut rests = unquoted.split(&with_slash).skip(1);
            rests.any(|rest| rest.is_empty() || rest.starts_with([' ', ';', '\n', ')', '\'', '&']))
        };
        match left.as_str() {
            _ if left == operand => false,
            "" => had_slash(),
            "*" => true,
            _ => left.starts_with('/') && self.wholesale(&path::normal(&left), true).is_some(),
        }
    }

    /// The shape of removing `text` with everything below it.
    pub(super) fn wholesale(&self, text: &str, is_pattern: bool) -> Option<&'static Shape> {
        let mut folder = text;
        while let Some((parent, "*" | "**" | ".*" | ".[!.]*" | ".[^.]*" | "*.*")) =
            folder.rsplit_once('/').filter(|_| is_pattern)
        {
            folder = parent;
        }
        let folder = if folder.is_empty() { "/" } else { folder };
        let is_deep = folder.contains("/**/");
        let takes = |other: &str| {
            let relation = relate(folder, is_pattern, other);
            let is_level = || folder.matches('/').count() == other.matches('/').count();
            !is_deep
                && (relation == Relation::Above || (relation == Relation::Within && is_level()))
        };
        let home = &self.places.home;
        let in_workspace = self.in_workspace(folder).is_some();
        let matches_history =
            is_pattern && !is_deep && path::could_expand_to(path::name(folder), ".git");
        let mut main_folders = shapes::HOME_FOLDERS.split_ascii_whitespace();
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
        } else if !in_workspace && self.is_temporary(folder) {
            None
        } else if one_of(HISTORY, folder) || matches_history {
            Some(&shapes::REMOVE_REPOSITORY)
        } else if in_workspace || is_deep {
            None
        } else if main_folders.any(|name| takes(&path::join(home, name))) {
            Some(&shapes::REMOVE_HOME)
        } else {
            shapes::of_removing(folder)
        }
    }
}

/// The name of the variable that `text` starts with, after its `$`, and the rest. `${A:?}` and `${A:-b}` are
/// never empty, and so are none.
fn variable(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.strip_prefix('{') {
        Some(inside) => {
            let (name, rest) = inside.split_at(name_length(inside));
            let (operation, rest) = rest.split_once('}')?;
            matches!(operation, "" | ":-" | "-" | "%/").then_some((name, rest))?
        }
        None => text.split_at(name_length(text)),
    };
    (!name.is_empty()).then_some((name, rest))
}

/// Whether `line` uses the variable `name`, and neither tests it nor gives it a value that starts with text.
fn may_be_empty(name: &str, line: &str) -> bool {
    let text = line.replace(['"', '\'', '{', '}'], "");
    let has = |parts: &[&str]| text.contains(&parts.concat());
    let is_tested = ["-n $", "-z $", "-d $"]
        .iter()
        .any(|test| has(&[test, name, " ]"]))
        || has(&["test -n $", name])
        || has(&["test -d $", name])
        || has(&["$", name, ":?"]);
    let is_assigned = text
        .match_indices(&[name, "="].concat())
        .any(|(at, found)| {
            let (before, after) = (text.get(..at), text.get(at + found.len()..));
            let statement = after.and_then(|after| after.split([';', '\n', '&']).next());
            let value = statement.unwrap_or("").trim_end();
            // In `A=b rm -r $A/`, the shell expands the operand first.
            let is_prefix = value.contains("rm ");
            let starts_with_text =
                !value.is_empty() && (!value.starts_with(['$', '`']) || ends_in_text(value));
            before.is_some_and(|before| {
                before.is_empty() || before.ends_with([' ', '\n', '\t', ';', '('])
            }) && !is_prefix
                && (starts_with_text || one_of("$(mktemp*|`mktemp*|$(pwd)|$PWD|$HOME", value))
        });
    let is_always_set = matches!(name, "PWD" | "USER" | "LOGNAME");
    has(&["$", name])
        && !(is_always_set || is_tested || is_assigned || has(&["for ", name, " in "]))
}

/// As `$ROOT/build` does.
fn ends_in_text(value: &str) -> bool {
    let last = value.rsplit_once('/').map_or("", |(_, last)| last);
    !last.is_empty() && !last.contains(['$', '`', ')'])
}
