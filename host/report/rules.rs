//! Chooses the few allow rules that would save most prompts, and writes them as the default constitution does.

use super::HumanAnswer;
use super::calls::{Ran, ToolCall};
use crate::wire::{Effect, Needs, Opinion, Stage, sha256};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

/// How many rules are proposed, and so how many one call may need.
const MAX_RULES: usize = 3;
/// How many combinations of rules are counted. Past it, the rarer half is forgotten.
const MAX_COUNTED: usize = 50_000;
/// How many of the commonest ones are weighed against each other.
const MAX_WEIGHED: usize = 300;
/// A longer name is data and no habit.
const MAX_WORD_BYTES: usize = 100;

/// Programs that run, or send anywhere, whatever their arguments say. A rule for one would allow everything.
const OPEN_ENDED: &str = "sh bash dash zsh ksh mksh ash csh tcsh fish nu xonsh pwsh powershell cmd busybox \
    eval exec source . command builtin trap alias env xargs parallel find fd sudo doas su pkexec nohup time \
    timeout nice setsid watch script strace gdb lldb flock chroot nsenter unshare tmux screen at crontab \
    python pypy ipython node nodejs deno bun tsx ts-node ruby irb perl php lua luajit tclsh expect julia r \
    rscript java jshell groovy scala kotlin swift elixir erl ghci runghc osascript awk gawk mawk sed vi vim \
    nvim emacs ed npx pnpx bunx uvx pipx ssh scp sftp rsync curl wget nc ncat netcat socat telnet psql mysql \
    sqlite mongosh redis-cli claude codex gemini copilot opencode pi sayso";
/// Subcommands that do the same, or that fetch code to run.
const OPEN_ENDED_SUBCOMMANDS: &str = "exec x dlx eval shell run tool compose install i add get create init api \
    config submodule bisect rebase";

/// What one allow rule would name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ProposedRule {
    action: &'static str,
    resource: &'static str,
    conditions: Vec<(&'static str, String)>,
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

impl ProposedRule {
    /// The narrowest rule that covers `effect`, unless its facts are not known.
    fn covering(effect: &Effect) -> Option<Self> {
        let (action, resource, keys): (_, _, &[&'static str]) =
            match (&*effect.action, &*effect.resource) {
                ("execute", "program") => ("execute", "program", &["program", "subcommand"]),
                ("call_tool", "mcp_tool") => ("call_tool", "mcp_tool", &["tool"]),
                ("fetch", "network") => ("fetch", "network", &["host"]),
                _ => return None,
            };
        let condition = |&key: &&'static str| {
            let value = effect
                .fact(key)
                .or((key == "subcommand").then_some("none"))?;
            let known = value != "unknown" && !value.is_empty() && !value.contains("REDACTED");
            (known && value.len() <= MAX_WORD_BYTES).then(|| (key, value.to_owned()))
        };
        Some(Self {
            action,
            resource,
            conditions: keys.iter().map(condition).collect::<Option<_>>()?,
        })
    }

    fn is_open_ended(&self) -> bool {
        let [(_, program), (_, subcommand)] = &self.conditions[..] else {
            return false;
        };
        let name = program.to_lowercase();
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let own = match &**subcommand {
            // Not `npm run`: a rule that is proposed for `npm run lint` would cover `npm run deploy`.
            "run" => name == "cargo",
            "add" => name == "git",
            _ => false,
        };
        listed(OPEN_ENDED, &name)
            || listed(OPEN_ENDED, unversioned)
            || listed(OPEN_ENDED_SUBCOMMANDS, subcommand) && !own
    }

    fn yaml(&self, actor: &str) -> String {
        let Self {
            action,
            resource,
            conditions,
        } = self;
        let conditions: Vec<_> = conditions
            .iter()
            .map(|(key, value)| format!("{key}: {}", scalar(value)))
            .collect();
        let conditions = conditions.join(", ");
        let name = self
            .conditions
            .iter()
            .flat_map(|(_, value)| value.split(|c: char| !c.is_ascii_alphanumeric()));
        let name: Vec<_> = name.filter(|word| !word.is_empty()).collect();
        // The digest keeps the id apart from the user's own, and from that of a name that is spelt alike.
        let id = format!("allow-{:.24}", name.join("-").to_lowercase());
        format!(
            "  - {{rule_id: {}-{:.4}, effect: allow, actors: [{}], actions: [{action}],\n     \
             resources: [{resource}], conditions: {{{conditions}}}}}",
            id.trim_end_matches('-'),
            sha256(conditions.as_bytes()),
            scalar(actor),
        )
    }
}

/// `text` as a YAML string in printable ASCII.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
    if is_word && !listed("true false null", &text.to_lowercase()) {
        return text.into();
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The rules that a call lacks.
#[derive(Default)]
pub(super) struct Wanted {
    rules: Vec<ProposedRule>,
    /// Whether these would let it through, and all may be proposed.
    enough: bool,
}

pub(super) fn wanted(effects: &[Effect]) -> Wanted {
    let mut wanted = Wanted {
        rules: Vec::new(),
        enough: true,
    };
    for effect in effects
        .iter()
        .filter(|effect| effect.needs != Needs::Nobody)
    {
        match ProposedRule::covering(effect).filter(|rule| !rule.is_open_ended()) {
            Some(rule) if wanted.rules.contains(&rule) => {}
            Some(rule) if wanted.rules.len() < MAX_RULES => wanted.rules.push(rule),
            Some(_) | None => wanted.enough = false,
        }
    }
    wanted.rules.sort();
    wanted
}

/// A rule to paste under `rules:`.
#[derive(Debug, serde::Serialize)]
pub struct Proposal {
    pub yaml: String,
    /// How many more prompts it would have saved, given the rules before it.
    pub prompts: u64,
    /// The same for calls that needed the judge or a human, whether or not a prompt is on record.
    pub calls: u64,
}

/// Prompts, then calls.
type Saving = (u64, u64);

#[derive(Default)]
pub(super) struct Candidates {
    counted: HashMap<Vec<ProposedRule>, Saving>,
    /// The hashes of rules that are not to be proposed.
    barred: HashSet<u64>,
    hasher: RandomState,
    actor: String,
}

impl Candidates {
    /// Bars a rule that has matched a risk or a stricter rule, and one that is in force by now.
    pub fn see(&mut self, run: &Ran) {
        self.actor.clone_from(&run.context.agent);
        let effects = run.decision.assessment.effects.iter();
        let settled = effects
            .filter(|effect| effect.needs != Needs::Judge && effect.fact("understood").is_none());
        self.barred.extend(
            settled
                .filter_map(ProposedRule::covering)
                .map(|rule| self.hasher.hash_one(&rule)),
        );
    }

    pub fn add(&mut self, call: &ToolCall) {
        let Wanted { rules, enough } = &call.wanted;
        let denied = call
            .judgment
            .as_ref()
            .is_some_and(|(opinion, _)| *opinion == Opinion::Deny);
        if call.answer == HumanAnswer::NotApproved
            || denied && call.answer != HumanAnswer::Approved
            || call.risky
        {
            // Only where the rules would have let this very call through does its fate tell against them.
            if *enough && call.needs == Needs::Judge {
                self.barred
                    .extend(rules.iter().map(|rule| self.hasher.hash_one(rule)));
            }
            return;
        }
        // At the other stages the agent did not prompt, or no rule would keep it from prompting.
        let prompting = matches!(call.stage, Stage::Sole | Stage::Dialog);
        if !(*enough && prompting && call.needs == Needs::Judge) || rules.is_empty() {
            return;
        }
        if self.counted.len() >= MAX_COUNTED {
            self.counted = self.commonest(MAX_COUNTED / 2).into_iter().collect();
        }
        let (prompts, calls) = self.counted.entry(rules.clone()).or_default();
        *prompts += u64::from(call.answer != HumanAnswer::NotAsked);
        *calls += 1;
    }

    fn commonest(&mut self, most: usize) -> Vec<(Vec<ProposedRule>, Saving)> {
        let allowed = |rules: &[ProposedRule]| {
            !rules
                .iter()
                .any(|rule| self.barred.contains(&self.hasher.hash_one(rule)))
        };
        let mut counted: Vec<_> = self
            .counted
            .drain()
            .filter(|(rules, _)| allowed(rules))
            .collect();
        counted.sort_unstable_by(|(a, saves_a), (b, saves_b)| saves_b.cmp(saves_a).then(a.cmp(b)));
        counted.truncate(most);
        counted
    }

    /// Picks, again and again, the rules that save most for each that they add. A call counts only once
    /// every rule that it lacks is there.
    pub fn best(mut self) -> Vec<Proposal> {
        let counted = self.commonest(MAX_WEIGHED);
        let saved = |chosen: &BTreeSet<&ProposedRule>| {
            let covered = counted
                .iter()
                .filter(|(rules, _)| rules.iter().all(|rule| chosen.contains(rule)));
            covered.fold((0, 0), |sum: Saving, (_, saves)| {
                (sum.0 + saves.0, sum.1 + saves.1)
            })
        };
        let (mut chosen, mut proposals) = (BTreeSet::new(), Vec::new());
        loop {
            let before = saved(&chosen);
            let offers = counted.iter().rev().filter_map(|(rules, _)| {
                let with: BTreeSet<_> = chosen.iter().copied().chain(rules).collect();
                let (added, after) = ((with.len() - chosen.len()) as u64, saved(&with));
                let each = |gain: u64| (gain * 6).checked_div(added);
                // One call is no habit.
                let worthwhile = with.len() <= MAX_RULES && after.1 - before.1 > 1;
                Some((
                    (each(after.0 - before.0)?, each(after.1 - before.1)?),
                    rules,
                ))
                .filter(|_| worthwhile)
            });
            let Some((_, rules)) = offers.max_by_key(|(gain, _)| *gain) else {
                return proposals;
            };
            for rule in rules {
                let before = saved(&chosen);
                if chosen.insert(rule) {
                    let (prompts, calls) = saved(&chosen);
                    let (prompts, calls) = (prompts - before.0, calls - before.1);
                    proposals.push(Proposal {
                        yaml: rule.yaml(&self.actor),
                        prompts,
                        calls,
                    });
                }
            }
        }
    }
}
