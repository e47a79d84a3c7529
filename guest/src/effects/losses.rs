//! What a call would destroy, and the question that has the host copy it first.
//!
//! The question is put last, and not for a call that is forbidden or destroys nothing. A host that keeps no
//! copies leaves it unanswered, and then nothing here changes a verdict.

use super::access::{AccessKind, PathAccess};
use super::analyzer::Analyzer;
use super::reach;
use super::resolve::ResolvedPath;
use super::surfaces::{Relation, relate};
use crate::observer::Observer;
use crate::operation::{Action, Caution, Damage, DamageKind, ResourceOperation};
use crate::path;
use crate::word::Form;
use sayso::wire::{AT_STAKE, Assessment, Fact, Keep, Kept, Kind, Loss, LossScope, Needs, Stake};
use sayso::wire::{counted, size_in_words};

/// Where the copies are in the state folder.
const COPIES_FOLDER: &str = "undo";

/// What the call would destroy and whether a copy is kept, in sentences, if the host has said.
pub fn at_stake(assessment: &Assessment) -> Option<&str> {
    let mut facts = assessment.effects.iter().flat_map(|effect| &effect.facts);
    facts
        .find(|fact| fact.key == AT_STAKE)
        .map(|fact| &*fact.value)
}

impl Analyzer<'_> {
    /// What one use of a path would destroy.
    pub(super) fn damage(
        &self,
        access: &PathAccess,
        resolved: &ResolvedPath,
        operation: &ResourceOperation,
    ) -> Option<Damage> {
        let is_folder = resolved.kind == Some(Kind::Folder);
        let (mut kind, scope) = match access.usage {
            AccessKind::RemoveTree => (DamageKind::Removes, LossScope::Tree),
            // A plain `rm` leaves a folder alone, but `git rm` takes the files that it tracks there.
            AccessKind::Remove
                if is_folder && operation.facts.program.as_deref() == Some("git") =>
            {
                (DamageKind::Possible, LossScope::UNSAVED)
            }
            AccessKind::Remove => (DamageKind::Removes, LossScope::Entry),
            AccessKind::Move => (DamageKind::Moves, LossScope::Tree),
            // Which of a folder's files are written over depends on what arrives.
            usage if usage == AccessKind::Fill || (usage.replaces() && is_folder) => {
                (DamageKind::Possible, LossScope::UNSAVED)
            }
            usage if usage.replaces() || usage == AccessKind::Edit => {
                (DamageKind::Replaces, LossScope::Entry)
            }
            _ => return None,
        };
        let replaces = !access.usage.removes();
        let (path, pattern) = match access.form {
            Form::Literal
                if replaces && !matches!(resolved.kind, Some(Kind::File | Kind::Folder)) =>
            {
                return None;
            }
            Form::Literal => (resolved.real.clone()?, ""),
            Form::Glob | Form::Dynamic => {
                let (folder, pattern) = reach::split(&access.path);
                // `{}` stands for what the other tests of a `find` select.
                let is_pattern = access.path.starts_with('/')
                    && path::is_pattern(pattern)
                    && !access.path.contains(['$', '`'])
                    && !pattern.ends_with("{}")
                    && !pattern.split('/').any(|part| matches!(part, "." | ".."));
                if !is_pattern {
                    return self.unknown_damage(&access.path).filter(|_| !replaces);
                }
                // Apart from what `find` finds, it is a guess, as `dir/*` is for `cp new/* dir`.
                if access.form == Form::Dynamic && !pattern.contains("**") {
                    kind = DamageKind::Possible;
                }
                (self.target(folder)?.real, pattern)
            }
        };
        if self.in_workspace(&path).is_none() {
            // Scratch files are meant to go, and no copy could cover a home folder or a system.
            let is_scratch = self.is_temporary(&path) || operation.facts.area == Some("plans");
            if is_scratch || operation.risk.is_some() || kind == DamageKind::Possible {
                return None;
            }
        }
        let loss = Loss {
            path,
            pattern: pattern.into(),
            scope,
            replaces: replaces && scope == LossScope::Entry,
        };
        Some(Damage { loss, kind })
    }

    /// Whether this use of a path would show what is in the store of copies, which holds other projects'
    /// files too. A search of all of the home folder is left to whoever settles that.
    pub(super) fn reads_copies(&self, usage: AccessKind, resolved: &ResolvedPath) -> bool {
        // What `find` finds counts as a search of the folder that it starts in.
        let start = Some(&resolved.written)
            .filter(|text| text.contains("**"))
            .map(|text| reach::split(text).0);
        let lies = |relation, other: &str| match start {
            Some(start) => relate(start, false, other) == relation,
            None => resolved.is(relation, other),
        };
        let descends =
            start.is_some() || matches!(usage, AccessKind::Search(_) | AccessKind::Gather);
        let is_wider = || {
            let mut wide = self
                .places
                .workspace
                .iter()
                .chain([&self.places.home])
                .chain(&self.places.temporary);
            wide.any(|folder| lies(Relation::Above, &path::join(folder, ".any")))
        };
        // The state folder is the one of Sayso's own that has such a folder.
        let exists = |store: &str| {
            self.target(store)
                .is_some_and(|store| store.kind == Kind::Folder)
        };
        let reaches = |own: &String| {
            let store = path::join(own, COPIES_FOLDER);
            lies(Relation::Within, &store)
                || (descends && lies(Relation::Above, &store) && !is_wider() && exists(&store))
        };
        usage.exposes() && self.places.own.iter().any(reaches)
    }

    /// A removal whose operand is not known may take anything in the work tree that it starts from.
    fn unknown_damage(&self, operand: &str) -> Option<Damage> {
        let roots = &self.places.workspace;
        let holds = |root: &&String| path::below(operand, root).is_some();
        let root = match operand.starts_with('/') {
            true => roots.iter().filter(holds).max_by_key(|root| root.len()),
            false => roots.first(),
        };
        Some(Damage::in_folder(
            root?,
            LossScope::UNSAVED,
            DamageKind::Possible,
        ))
    }
}

/// Has the host copy what `operations` would destroy, and then assesses them with what it said.
pub fn assess_with_copies(
    mut operations: Vec<ResourceOperation>,
    observer: &Observer,
    assess: impl Fn(Vec<ResourceOperation>) -> Assessment,
) -> Assessment {
    let mut damages: Vec<Damage> = Vec::new();
    for damage in operations.iter().filter_map(|op| op.damage.as_ref()) {
        if !damages.contains(damage) {
            damages.push(damage.clone());
        }
    }
    if damages.is_empty() || observer.is_waiting() {
        return assess(operations);
    }
    // A file counts for the first loss that takes it.
    damages.sort_by_key(|damage| damage.kind);
    let losses = damages.iter().map(|damage| damage.loss.clone()).collect();
    let keep = Keep { losses };

    if !observer.has_answered(&keep) {
        let mut at_best = operations.clone();
        for operation in &mut at_best {
            operation.facts.kept = operation.damage.is_some();
        }
        if assess(at_best).needs == Needs::Forbidden {
            return assess(operations);
        }
    }
    let kept = observer.ask(&keep);
    let Some(kept) = kept.filter(|kept| kept.stakes.len() == damages.len()) else {
        return assess(operations);
    };
    let mut first = None;
    for (at, operation) in operations.iter_mut().enumerate() {
        let mut pairs = damages.iter().zip(&kept.stakes);
        if let Some((damage, stake)) = pairs.find(|(d, _)| operation.damage.as_ref() == Some(d)) {
            first.get_or_insert(at);
            settle(operation, damage, stake);
        }
    }
    let mut assessment = assess(operations);
    let sentences = sentences(&damages, &kept);
    if let Some(effect) = first.and_then(|at| assessment.effects.get_mut(at))
        && !sentences.is_empty()
    {
        if assessment.needs != Needs::Forbidden {
            assessment.reason = [&assessment.reason, " ", &sentences].concat();
        }
        effect.facts.push(Fact {
            key: AT_STAKE.into(),
            value: sentences,
        });
    }
    assessment
}

fn settle(operation: &mut ResourceOperation, damage: &Damage, stake: &Stake) {
    // How a shell reads brackets depends on its locale and on quotes, so the host may miss a match.
    let is_exact = !stake.partial && !damage.loss.pattern.contains('[');
    let doubt = if damage.kind == DamageKind::Possible || !is_exact {
        Some("it is not known which files it takes")
    } else if stake.lost > 0 {
        Some("not all of its files can be copied")
    } else {
        stake
            .guarded
            .then_some("one of its files is secret or protected, or a rule names it")
    };
    operation.facts.kept = doubt.is_none();
    if operation.action == Action::Delete {
        operation.facts.doubt = operation.facts.doubt.take().or(doubt.map(String::from));
    }
    if stake.lost > 0 && damage.kind.destroys() {
        operation.caution.get_or_insert_with(|| Caution {
            code: "no_copy",
            says: "destroys work that cannot be brought back".into(),
        });
    }
}

/// "Removes 214 files (38 MB). 12 are not in git. A copy is kept for 7 days."
fn sentences(damages: &[Damage], kept: &Kept) -> String {
    let of = |wanted: &dyn Fn(DamageKind) -> bool| {
        let pairs = damages.iter().zip(&kept.stakes);
        let stakes = pairs.filter(|(damage, _)| wanted(damage.kind));
        stakes.fold(Stake::default(), |sum, (_, stake)| sum.and(stake))
    };
    let mut said = Vec::new();
    for (kind, verb) in [
        (DamageKind::Removes, "Removes"),
        (DamageKind::Replaces, "Replaces"),
        (DamageKind::Discards, "Discards unsaved work in"),
    ] {
        let stake = of(&|other| other == kind);
        let (files, size) = (counted(stake.files, "file"), size_in_words(stake.bytes));
        let is_cut_short = stake.partial || stake.lost > stake.not_in_git;
        let at_least = if is_cut_short { "at least " } else { "" };
        if stake.files > 0 {
            said.push(format!("{verb} {at_least}{files} ({size})."));
        } else if stake.remade && kind == DamageKind::Removes {
            said.push("Removes only what a build or an install remakes.".into());
        }
        if stake.files > 0 && kind == DamageKind::Removes {
            said.push(match (stake.files, stake.not_in_git) {
                (1, 0) => "It is in git.".into(),
                (1, _) => "It is not in git.".into(),
                (_, 0) => "All are in git.".into(),
                (_, 1) => "1 is not in git.".into(),
                (_, unsaved) => format!("{unsaved} are not in git."),
            });
        }
    }
    let all = of(&DamageKind::destroys);
    let days = counted(kept.days.into(), "day");
    if let Some((path, why)) = &all.first_lost {
        let (name, why) = (sayso::wire::excerpt(path::name(path), 60), why.reason());
        said.push(match all.lost {
            1 => format!("`{name}` cannot be copied, because {why}."),
            lost => format!("{lost} cannot be copied, such as `{name}`, because {why}."),
        });
    }
    match all.copied {
        0 => {}
        copied if copied == all.files && all.lost == 0 => {
            said.push(format!("A copy is kept for {days}."))
        }
        copied => said.push(format!(
            "A copy of {} is kept for {days}.",
            counted(copied, "file")
        )),
    }
    said.join(" ")
}
