//! Runs one record in the module and constitution that it names, and compares the result.

use super::playback::{Exact, Free};
use super::{Changes, Departure, Divergence, Gist, ReplayJob};
use crate::log::read_run;
use crate::runtime::{Export, Instance, Module, Rules};
use crate::store::{Source, Store};
use crate::wire::{
    Answer, CONTRACT, Prompts, Query, QueryKind, Refusals, Repositories, SearchWalk, Symlinks,
    TrackedFiles,
};
use crate::wire::{Asked, ConfigFile, Decision, Digests, Layer, ModelName, Needs, Run, excerpt};
use anyhow::{Context, Result, anyhow, bail};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

/// The digest of the built-in component, which needs no kept file.
const BUILT_IN: &str = env!("SAYSO_COMPONENT_SHA256");
/// The most characters of a call, or of a sentence, in a finding.
const EXCERPT: usize = 240;
/// How many instances a worker keeps. A log seldom alternates between more constitutions than this.
const MAX_INSTANCES: usize = 8;
/// How many modules, and how many constitutions, stay compiled.
const MAX_CACHED: usize = 16;

/// The digests of a module and of a constitution's layers.
type Pairing = (String, BTreeMap<Layer, String>);

/// Compiles each module and constitution once for all workers, and remembers why one cannot be had.
pub(super) struct ModuleCache<'a> {
    store: &'a Store,
    changes: &'a Changes,
    modules: Mutex<HashMap<String, Result<Module, String>>>,
    rules: Mutex<HashMap<Pairing, Result<Rules, String>>>,
}

fn cached<K: Eq + std::hash::Hash + Clone, T: Clone>(
    cache: &Mutex<HashMap<K, Result<T, String>>>,
    key: &K,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    if cache.len() >= MAX_CACHED && !cache.contains_key(key) {
        cache.clear();
    }
    let made = cache
        .entry(key.clone())
        .or_insert_with(|| make().map_err(|error| format!("{error:#}")));
    made.clone().map_err(anyhow::Error::msg)
}

impl<'a> ModuleCache<'a> {
    /// Fails if the changes themselves are unusable, which is an error and no finding.
    pub fn new(store: &'a Store, changes: &'a Changes) -> Result<Self> {
        let cache = Self {
            store,
            changes,
            modules: Mutex::default(),
            rules: Mutex::default(),
        };
        if changes.module.is_some() || changes.constitution.is_some() {
            cache.instance(&cache.changed(&(BUILT_IN.into(), BTreeMap::new())))?;
        }
        Ok(cache)
    }

    fn changed(&self, (module, layers): &Pairing) -> Pairing {
        let digest = |source: &Option<Source>| source.as_ref()?.digest().map(String::from);
        let module = digest(&self.changes.module).unwrap_or_else(|| module.clone());
        let mut layers = layers.clone();
        if let Some(named) = digest(&self.changes.constitution) {
            layers.retain(|layer, _| *layer == Layer::Organisation);
            layers.insert(Layer::Named, named);
        }
        (module, layers)
    }

    fn source(&self, digest: &str) -> Source {
        let mut named = self.changes.module.iter().chain(&self.changes.constitution);
        match named.find(|source| source.digest() == Some(digest)) {
            _ if digest == BUILT_IN => Source::BuiltIn,
            Some(source) => source.clone(),
            None => Source::Kept(digest.into()),
        }
    }

    fn instance(&self, pairing: &Pairing) -> Result<Instance> {
        let module = cached(&self.modules, &pairing.0, || {
            Module::open_read_only(&self.source(&pairing.0), self.store)
                .context("cannot use the module")
        })?;
        let rules = cached(&self.rules, pairing, || {
            let files = pairing
                .1
                .iter()
                .map(|(layer, digest)| (*layer, self.source(digest)));
            let source = Source::stack(files.collect());
            module
                .compile(&source, self.store)
                .context("cannot use the constitution")
        })?;
        Ok(module.with_rules(&rules)?)
    }
}

/// A departure, the new decision if that is known, and a sentence.
type Departed = (Departure, Option<Gist>, String);

/// One worker's instances.
pub(super) struct Runner<'a> {
    cache: &'a ModuleCache<'a>,
    instances: HashMap<Pairing, Instance>,
    /// The judge that each recorded config named.
    judges: HashMap<String, Option<ModelName>>,
}

fn pairing(digests: &Digests) -> Pairing {
    let mut layers = digests.layers.clone();
    let alone = digests.constitution.clone().filter(|_| layers.is_empty());
    layers.extend(alone.map(|digest| (Layer::Named, digest)));
    (digests.module.clone(), layers)
}

impl<'a> Runner<'a> {
    pub fn new(cache: &'a ModuleCache<'a>) -> Self {
        Self {
            cache,
            instances: HashMap::new(),
            judges: HashMap::new(),
        }
    }

    /// Lends an instance to `work`. One that fails is dropped.
    fn with<T>(
        &mut self,
        pairing: Pairing,
        work: impl FnOnce(&mut Instance) -> Result<T>,
    ) -> Result<T> {
        let mut instance = self
            .instances
            .remove(&pairing)
            .map_or_else(|| self.cache.instance(&pairing), Ok)?;
        let result = work(&mut instance)?;
        if self.instances.len() >= MAX_INSTANCES {
            self.instances.clear();
        }
        self.instances.insert(pairing, instance);
        Ok(result)
    }

    /// None if the run gives what was recorded.
    pub fn run(&mut self, job: &ReplayJob) -> Option<Divergence> {
        let mut run = read_run(self.cache.store, &job.body);
        let departed = match &mut run {
            Ok(run) if self.cache.changes.is_empty() => self.exactly(run, job),
            Ok(run) => self.differently(run, job.opinion.as_deref()),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        let (change, after, says) = departed
            .unwrap_or_else(|error| Some((Departure::Failed, None, format!("{error:#}"))))?;
        let run = run.ok();
        let call = run
            .as_ref()
            .map(|run| run.request.call.summary())
            .unwrap_or_default();
        let (call, says) = (
            excerpt(&call, EXCERPT).into(),
            excerpt(&says, 2 * EXCERPT).into(),
        );
        Some(Divergence {
            change,
            seq: job.seq,
            call,
            before: run.map(|run| Gist::from(&run.decision)),
            after,
            says,
        })
    }

    fn exactly(&mut self, run: &mut Run, job: &ReplayJob) -> Result<Option<Departed>> {
        let export = if job.is_opinion {
            Export::Opine
        } else {
            Export::Decide
        };
        let imports = Exact {
            left: std::mem::take(&mut run.exchanges).into_iter(),
            appended: None,
        };
        let (returned, Exact { appended, .. }) = self.with(pairing(&run.digests), |instance| {
            if run.contract != CONTRACT {
                return Ok(instance.rerun(export, &job.body, imports)?);
            }
            let (answer, imports) = instance.run(export, &run.request, &run.context, imports)?;
            let unanswered =
                |_| anyhow!("the module asked a question that the record does not answer");
            Ok((answer.map_err(unanswered)?, imports))
        })?;
        let Some(appended) = appended else {
            bail!("the module recorded no decision")
        };
        Ok([appended, returned]
            .into_iter()
            .find(|decision| *decision != run.decision)
            .map(|decision| {
                let says = format!(
                    "the decision differs in its {}",
                    differing(&run.decision, &decision)
                );
                (Departure::Failed, Some(Gist::from(&decision)), says)
            }))
    }

    /// Whether the config of `run` named `judge`.
    fn named(&mut self, run: &Run, judge: &ModelName) -> bool {
        let Some(digest) = &run.digests.config else {
            return false;
        };
        let read = || {
            ConfigFile::parse(&self.cache.store.kept(digest).ok()?)
                .ok()?
                .model
        };
        self.judges
            .entry(digest.clone())
            .or_insert_with(read)
            .as_ref()
            == Some(judge)
    }

    fn differently(&mut self, run: &mut Run, opinion: Option<&str>) -> Result<Option<Departed>> {
        let (then, config) = (pairing(&run.digests), self.cache.changes.config.as_ref());
        let mut now = self.cache.changed(&then);
        // A module of another contract knows neither today's questions nor today's rules.
        if run.contract != CONTRACT && self.cache.changes.module.is_none() {
            now.0 = BUILT_IN.into();
        }
        run.context.pinned |= now.1 != then.1;
        let mut recorded = std::mem::take(&mut run.context.answers);
        let mut asked_then = Vec::new();
        if now != then && run.contract == CONTRACT {
            let prepared = self.with(then, |instance| {
                Ok(instance.prepare(&run.request.call, &run.context.places)?)
            })?;
            asked_then = prepared.queries;
        }
        if let Some(config) = config {
            run.context.config = config.consent();
            run.context.agent.clone_from(&config.actors.agent);
            run.context.operator.clone_from(&config.actors.operator);
        }
        let mut opined = Vec::new();
        if let Some(opinion) = opinion
            .map(|body| read_run(self.cache.store, body))
            .transpose()?
        {
            // Shadow reads the user's prompts only for the opinion, and Enforce would for the decision.
            (run.context.session, opined) = (opinion.context.session, opinion.exchanges);
            recorded.extend(opinion.context.answers);
        }
        let other = config
            .and_then(|config| config.model.as_ref())
            .filter(|judge| !self.named(run, judge));
        let same_judge = |asked: &Asked| {
            let by = |ModelName { provider, id }: &ModelName| {
                asked
                    .answer
                    .as_ref()
                    .is_ok_and(|reply| reply.model == format!("{provider}/{id}"))
            };
            other.is_none_or(by)
        };
        let imports = Free::new(std::mem::take(&mut run.exchanges), opined, same_judge);
        let (mut unseen, mut imports) = (None, Some(imports));
        let answer = |query: &Query, _: &mut _| {
            let found = recorded_value(&recorded, &asked_then, query, &run.contract);
            if found.is_none() {
                unseen.get_or_insert_with(|| query.id.clone());
            }
            found?
        };
        let settled = self.with(now, |instance| {
            run.context.settle(Vec::new(), answer, |context| {
                let lent = imports.take().context("the imports were lost")?;
                let (answer, lent) = instance.run(Export::Decide, &run.request, context, lent)?;
                imports = Some(lent);
                Ok(answer)
            })
        })?;
        let decision = settled.context("the module never stopped asking questions")?;
        let unanswered = imports.is_some_and(|imports| imports.unanswered);

        let strictness = |decision: &Decision| (decision.verdict, decision.assessment.needs);
        let unknown = |says: String| Some((Departure::Unknown, None, says));
        Ok(
            match (
                strictness(&decision).cmp(&strictness(&run.decision)),
                unseen,
            ) {
                _ if unanswered => {
                    unknown("It needs an answer from the model that was never recorded.".into())
                }
                (Ordering::Equal, _) => None,
                // What is left unanswered can call for the judge, but forbids nothing.
                (_, Some(question)) if decision.assessment.needs != Needs::Forbidden => unknown(
                    format!("It depends on the answer to `{question}`, which was never recorded."),
                ),
                (Ordering::Less, _) => Some((
                    Departure::Loosened,
                    Some(Gist::from(&decision)),
                    decision.message,
                )),
                (Ordering::Greater, _) => Some((
                    Departure::Tightened,
                    Some(Gist::from(&decision)),
                    decision.message,
                )),
            },
        )
    }
}

/// What the host made of `query` when the record was written, or `None` if it was not asked then.
fn recorded_value(
    recorded: &[Answer],
    asked_then: &[Query],
    query: &Query,
    contract: &str,
) -> Option<Option<String>> {
    fn subject(id: &str) -> &str {
        id.rsplit_once(" #").map_or(id, |(subject, _)| subject)
    }
    let is_migrated = contract != CONTRACT;
    // A constitution that protects fewer paths asks a part of the old question.
    let links = |query: &Query| {
        serde_json::from_str::<Symlinks>(&query.body)
            .ok()
            .filter(|_| query.kind == Symlinks::KIND)
    };
    let is_wider = |old: &&Query| {
        links(old).zip(links(query)).is_some_and(|(old, new)| {
            old.path == new.path && new.names.iter().all(|name| old.names.contains(name))
        })
    };
    let id = asked_then
        .iter()
        .find(is_wider)
        .map_or(&query.id, |wider| &wider.id);
    let found = recorded
        .iter()
        .find(|answer| answer.id == *id || (is_migrated && answer.id == subject(id)));
    match (found, query.kind.as_str()) {
        (Some(answer), _) => Some(answer.value.clone()),
        // The record has whatever prompts there are to be had.
        (None, Prompts::KIND | Refusals::KIND) => Some(None),
        (None, Repositories::KIND) if is_migrated => Some(Some("[]".into())),
        // The record has the plain walk that is asked for next.
        (None, SearchWalk::KIND | TrackedFiles::KIND) if is_migrated => Some(None),
        (None, _) => None,
    }
}

/// The names of the fields in which two decisions differ.
fn differing(recorded: &Decision, replayed: &Decision) -> String {
    let [recorded, replayed] =
        [recorded, replayed].map(|decision| match serde_json::to_value(decision) {
            Ok(serde_json::Value::Object(fields)) => fields,
            _ => serde_json::Map::new(),
        });
    let names = recorded
        .keys()
        .chain(replayed.keys().filter(|name| !recorded.contains_key(*name)));
    let names: Vec<_> = names
        .filter(|name| recorded.get(*name) != replayed.get(*name))
        .cloned()
        .collect();
    names.join(", ")
}
