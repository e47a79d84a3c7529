//! Makes a call fit to be recorded, without changing its verdict: secrets are redacted, a token in a path
//! gets an alias that the host can still look up, and the text of files becomes a digest.

use crate::constitution::Constitution;
use crate::observer::Observer;
use crate::operation::UNKNOWN;
use crate::records::PathReader;
use crate::shell::{self, Item, Role};
use crate::{authority, effects, judge, redact};
use sayso::wire::{Assessment, Call, Context, Effect, Floor, HoldContents, Needs, Operation};
use sayso::wire::{PathAlias, Pending, Places, Prepared, Query, QueryKind, Request};
use std::borrow::Cow;
use std::collections::BTreeSet;

pub fn prepare(raw: &Call, places: &Places, constitution: Option<&Constitution>) -> Prepared {
    let Some(constitution) = constitution else {
        let call = redacted(raw);
        return Prepared {
            queries: aliases_in(folders(raw, places))
                .iter()
                .map(QueryKind::to_query)
                .collect(),
            request: Request { call, floor: None },
        };
    };
    let mut call = redacted(raw);
    let mut aliases = aliases_in(folders(raw, places));
    let mut places = Cow::Borrowed(places);
    let mut floor = None;
    if call != *raw || !aliases.is_empty() {
        let before = Reading::of(raw, &places, constitution);
        let looked_up = before.queries.iter().map(|query| query.id.as_str());
        aliases = aliases_in(folders(raw, &places).chain(looked_up));
        let mut aliased = raw.clone();
        let mut is_ambiguous = false;
        for alias in &aliases {
            alias.apply_to_places(places.to_mut());
            for text in texts(&mut aliased) {
                is_ambiguous |= text.contains(&alias.alias);
                alias.apply(text);
            }
        }
        call = redacted(&aliased);
        let after = Reading::of(&call, &places, constitution);
        floor = if is_ambiguous {
            Some(before.for_a_human())
        } else {
            before.lost_in(&after, &aliases)
        };
    }
    let mut queries: Vec<_> = aliases.iter().map(QueryKind::to_query).collect();
    let shorter = without_contents(&call, &places, constitution);
    // With nothing held the judge refuses the call, as it would one that is too large to be shown.
    if let Some(text) = redact::text_of(&call)
        && (shorter.is_some() || redact::has_digests(&call))
        && call.size() <= judge::CALL_BUDGET
    {
        queries.push(HoldContents { text: text.into() }.to_query());
    }
    let call = shorter.unwrap_or(call);
    let observer = Observer::new(&[]);
    effects::operations(&call, &places, constitution, &observer);
    queries.extend(observer.settled().err().unwrap_or_default());
    Prepared {
        request: Request { call, floor },
        queries,
    }
}

/// Has the host put an alias for each token that its answers have brought up, as in a link's target.
pub fn alias_answers(context: &Context) -> Pending<()> {
    let observer = Observer::new(&context.answers);
    let values = context.answers.iter().filter_map(|it| it.value.as_deref());
    for alias in aliases_in(values) {
        observer.ask(&alias);
    }
    observer.settled()
}

/// What `request` needs at least. A host that knows no aliases has looked up the wrong paths.
pub fn floor(request: &Request, context: &Context) -> Option<Floor> {
    let mut refused = context.answers.iter().filter(|it| it.value.is_none());
    let unaliased = refused.any(|it| it.id.split(' ').next() == Some(PathAlias::KIND));
    request.floor.clone().or(unaliased.then_some(Floor {
        needs: Needs::Human,
        risk: None,
    }))
}

fn folders<'a>(call: &'a Call, places: &'a Places) -> impl Iterator<Item = &'a str> {
    let lists = [
        &places.workspace,
        &places.temporary,
        &places.added,
        &places.agents,
        &places.notes,
    ];
    let folders = lists.into_iter().flatten().chain([&call.cwd, &places.home]);
    folders.map(String::as_str)
}

fn aliases_in<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<PathAlias> {
    let names = paths.flat_map(|path| path.split('/'));
    let tokens: BTreeSet<_> = names.flat_map(redact::tokens_in).collect();
    // Claude Code names a folder of its own after the project's path, with a hyphen for each mark.
    let respelled = tokens
        .iter()
        .map(|it| it.replace(['_', '.', '=', '+', '~'], "-"));
    let tokens: BTreeSet<_> = respelled
        .chain(tokens.iter().map(|it| (*it).into()))
        .collect();
    // Of two that begin alike, the longer goes first.
    tokens.iter().rev().map(|it| PathAlias::of(it)).collect()
}

/// Every text of a call that can hold a secret, its folder first.
fn texts(call: &mut Call) -> Vec<&mut String> {
    let mut texts = vec![&mut call.cwd];
    match &mut call.operation {
        Operation::Shell(text)
        | Operation::Fetch(text)
        | Operation::Mcp(text)
        | Operation::Other(text) => {
            texts.push(text);
        }
        Operation::Files(files) => texts.extend(files.iter_mut().map(|file| &mut file.path)),
        Operation::Bookkeeping => {}
    }
    texts
}

fn redacted(raw: &Call) -> Call {
    let mut call = raw.clone();
    for (at, text) in texts(&mut call).into_iter().enumerate() {
        let clean = match (at, &raw.operation) {
            (0, _) | (_, Operation::Files(_)) => redact::path(text),
            (_, Operation::Shell(_)) => redact::shell(text),
            (_, _) => redact::text(text),
        };
        if let Cow::Owned(clean) = clean {
            *text = clean;
        }
    }
    call
}

/// `call` with digests in place of the text that it writes to files, if it has any and still reads the same.
fn without_contents(call: &Call, places: &Places, constitution: &Constitution) -> Option<Call> {
    let is_shell = matches!(call.operation, Operation::Shell(_));
    let text = if is_shell {
        redact::shell_without_contents(redact::text_of(call)?)
    } else {
        redact::arguments_without_contents(&call.tool, redact::text_of(call)?)
    };
    let Cow::Owned(text) = text else {
        return None;
    };
    if is_shell && !runs_the_same([redact::text_of(call)?, &text], &call.cwd, &places.home) {
        return None;
    }
    let shorter = redact::with_text(call, text);
    let read = |call| Reading::of(call, places, constitution);
    (!is_shell || read(call).lost_in(&read(&shorter), &[]).is_none()).then_some(shorter)
}

/// Whether two lines differ only in their commands' input. What looks like a heredoc may stand in quotes,
/// and its body may then be commands.
fn runs_the_same(lines: [&str; 2], cwd: &str, home: &str) -> bool {
    let is_same_item = |pair: (&Item, &Item)| match pair {
        (Item::Command(one), Item::Command(other)) => {
            // What a wrapper runs follows it, and a patch's paths are compared as operations.
            let holds_text = one.role != Role::Program
                || one.parsed.program.reader == Some(PathReader::ApplyPatch);
            (&one.name, &one.folder, one.role, one.disguised)
                == (&other.name, &other.folder, other.role, other.disguised)
                && (holds_text || one.args == other.args)
        }
        (Item::Redirect(one), Item::Redirect(other)) => {
            (&one.target, one.direction) == (&other.target, other.direction)
        }
        pair => matches!(pair, (Item::Opaque(_), Item::Opaque(_))),
    };
    let [ours, theirs] = lines.map(|line| {
        let mut items = shell::read(line, cwd, home).ok()?;
        if items.iter().any(Item::is_unclear) {
            let followed = shell::follow(line, cwd, home, Some(cwd));
            items.extend(followed.into_iter().flatten().flat_map(|it| it.items));
        }
        Some(items)
    });
    let (Some(ours), Some(theirs)) = (&ours, &theirs) else {
        return false;
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same_item)
}

/// What a call would do before anything has been looked up, and the first round of questions about it.
struct Reading {
    assessment: Assessment,
    queries: Vec<Query>,
    /// How many of its commands are known to be harmless.
    understood: usize,
}

impl Reading {
    fn of(call: &Call, places: &Places, constitution: &Constitution) -> Self {
        let observer = Observer::new(&[]);
        let operations = effects::operations(call, places, constitution, &observer);
        // The user's actor classes are not known here. As words of a pinned file, unknown ones only defer.
        let context = Context {
            pinned: true,
            ..Context::new(places.clone())
        };
        Self {
            understood: operations.iter().filter(|it| it.facts.understood).count(),
            assessment: authority::assess(constitution, operations, None, &context),
            queries: observer.settled().err().unwrap_or_default(),
        }
    }

    fn for_a_human(&self) -> Floor {
        Floor {
            needs: self.assessment.needs.max(Needs::Human),
            risk: self.assessment.risk.clone(),
        }
    }

    /// What this reading needs for whatever `other` lacks of it, wording and `aliases` aside.
    fn lost_in(&self, other: &Self, aliases: &[PathAlias]) -> Option<Floor> {
        let aliased = |text: &str| {
            let mut text = text.to_owned();
            aliases.iter().for_each(|alias| alias.apply(&mut text));
            text
        };
        let subjects = |reading: &Self| -> BTreeSet<_> {
            let facts = reading.assessment.effects.iter().flat_map(|it| &it.facts);
            let named = facts.filter(|it| matches!(it.key.as_str(), "program" | "path" | "host"));
            let named = named.map(|it| &it.value).filter(|it| *it != UNKNOWN);
            let looked_up = reading.queries.iter().map(|query| &query.body);
            named.chain(looked_up).map(|text| aliased(text)).collect()
        };
        // The host looks up the other's paths and the judge sees its text, so neither can vouch for this one.
        if subjects(self) != subjects(other) {
            return Some(self.for_a_human());
        }
        let (ours, theirs) = (&self.assessment.effects, &other.assessment.effects);
        let ruling = |it: &Effect| {
            (
                it.action.clone(),
                it.resource.clone(),
                it.needs,
                it.rule.clone(),
                it.risk.clone(),
            )
        };
        let mut kept: Vec<_> = theirs.iter().map(ruling).collect();
        kept.dedup();
        let lost = ours.iter().filter(|it| !kept.contains(&ruling(it)));
        let strictest = lost.max_by_key(|it| (it.needs, it.risk.is_some()));
        let floor = strictest.map(|it| Floor {
            needs: it.needs,
            risk: it.risk.clone(),
        });
        // Another command can have the lost one's ruling only until the host's answers settle it.
        let is_cleared = other.understood > self.understood;
        if is_cleared && floor.as_ref().is_none_or(|it| it.needs < Needs::Judge) {
            return Some(Floor {
                needs: Needs::Judge,
                risk: None,
            });
        }
        floor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(line: &str) -> Request {
        let mut gate = crate::gate::Gate::new(None);
        gate.load(crate::gate::Gate::compile(None).unwrap())
            .unwrap();
        let places = Places {
            workspace: vec!["/work".into()],
            home: "/home/u".into(),
            ..Places::default()
        };
        gate.prepare(&Call::shell(line, "/work"), &places).request
    }

    #[test]
    fn a_digest_stands_only_for_input() {
        for (line, is_digested) in [
            ("git add a; cat > f <<EOF\ntext\nEOF", true),
            ("bash -c 'cat > f <<EOF\ntext\nEOF'", true),
            ("for f in a b; do cat > $f <<EOF\ntext\nEOF\ndone", true),
            (
                "git add a; echo 'cat > f <<EOF\n'; git rebase x; echo '\nEOF\n'",
                false,
            ),
            ("git add a # cat > f <<EOF\ngit rebase x\nEOF", false),
            (
                "x=a; y='cat > f <<EOF\n'; x=.env; y='\nEOF\n'; cat $x",
                false,
            ),
        ] {
            assert_eq!(
                redact::has_digests(&request(line).call),
                is_digested,
                "{line}"
            );
        }
    }

    #[test]
    fn redaction_makes_no_command_harmless() {
        for line in [
            r#"git add a; awk 'BEGIN{password="Abc123xyz"system("id")}'"#,
            "git add 'password=Abc123xyz/..'",
        ] {
            let needs = request(line).floor.map(|floor| floor.needs);
            assert!(needs >= Some(Needs::Judge), "{line}");
        }
    }
}
