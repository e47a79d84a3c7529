//! The gate: a component, a constitution and a config, with an audit log and a model to serve them.
//!
//! It decides nothing itself. Its one judgment is to honour an `allow` only if the same call synced it.

mod answers;
mod copies;
#[cfg(feature = "providers")]
mod notice;
mod options;
mod recorder;

pub use crate::services::{AuditLog, Inquiry, Model, SessionModel};
pub use crate::wire::MAX_CALL_BYTES;
pub use options::{Options, UserConfig};
pub use recorder::{Case, TIME_TO_RECORD};

use crate::probe::{Probe, Resolver};
use crate::runtime::{BUILT_IN, Export, Fault, Instance, Module, Rules};
use crate::store::{Key, Source, Store};
use crate::wire::Answer;
use crate::wire::{Assessment, Breakdown, Call, Config, Context, Decision, Digests, Entry, Origin};
use crate::wire::{
    MAX_QUERIES, MAX_ROUNDS, Pending, Places, Prepared, Query, Session, Stage, Verdict, sha256,
};
use answers::Answerer;
use anyhow::{Context as _, Result};
use recorder::Recorder;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

/// Says whether the session is still as it was: not ended, and with nothing new from the user.
pub type Watch = Arc<dyn Fn() -> bool + Send + Sync>;

/// One tool call to decide, and what the host knows around it.
#[derive(Clone)]
pub struct Ask {
    pub call: Call,
    /// The agent's name, for the record.
    pub agent: String,
    /// The agent's id for the session, for the record.
    pub session_id: String,
    /// Its prompts are redacted before they are used.
    pub session: Session,
    /// Whether to leave the prompts out of the record of a call that the model will not be asked about.
    pub drops_unread_prompts: bool,
    /// The calls that the user has said no to in this session, newest first, for the judge to see.
    pub refusals: Vec<String>,
    /// Answers that only the caller can give. Each is handed over, and recorded, if its question is put.
    pub known: Vec<Answer>,
    pub stage: Stage,
    /// The id of a human's one-time approval of this call.
    pub approval: Option<String>,
    pub watch: Option<Watch>,
}

impl Ask {
    /// A call that is its own session. `intent` is what the user asked for, newest first.
    pub fn new(call: Call, intent: impl IntoIterator<Item = String>) -> Self {
        Self {
            call,
            agent: "embedded".into(),
            session_id: String::new(),
            session: Session::own(intent.into_iter().collect()),
            drops_unread_prompts: false,
            refusals: Vec::new(),
            known: Vec::new(),
            stage: Stage::Sole,
            approval: None,
            watch: None,
        }
    }
}

/// What the gate answered.
#[derive(Clone, Debug)]
pub struct Decided {
    pub decision: Decision,
    /// The sequence number of its record, if one was stored.
    pub seq: Option<u64>,
    /// The call as it was recorded, unless the component failed before redacting it.
    pub case: Option<Arc<Case>>,
}

/// An open gate. Clones share it, and any number of threads can use it at once.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    options: Options,
    store: Store,
    config: UserConfig,
    module_source: Source,
    constitution_source: Source,
    digests: Digests,
    places: Places,
    /// The module with its compiled constitution, or how it misbehaved before it was asked anything.
    loaded: Result<(Module, Rules), Fault>,
    idle: Mutex<Vec<Instance>>,
    log: Arc<dyn AuditLog>,
    model: Option<Arc<dyn Model>>,
    key: OnceLock<Key>,
    kept: OnceLock<()>,
}

impl Gate {
    /// Reads the config and puts the module and the constitution in force. A policy module that breaks
    /// the contract or a limit is no error here: every call then defers, and says why.
    pub fn open(options: Options) -> Result<Self> {
        let constitution = options.constitution_source()?;
        Self::open_under(options, constitution)
    }

    /// As [`open`](Self::open), to explain calls under a constitution that need not be in force.
    pub(crate) fn open_under(options: Options, constitution_source: Source) -> Result<Self> {
        let store = options.store();
        let mut config = options.user_config();
        let module_source = options.module_source()?;
        let opened = Module::open(&module_source, &store)
            .context("cannot use the policy module")
            .and_then(|module| {
                let (instance, rules) = module.with_constitution(&constitution_source, &store)?;
                Ok((instance, (module, rules)))
            });
        let (mut instance, loaded) = match opened {
            Ok((instance, loaded)) => (Some(instance), Ok(loaded)),
            Err(error) if module_source == Source::BuiltIn => {
                crate::runtime::remove_damaged(&store);
                return Err(error);
            }
            Err(error) => (None, Err(error.downcast::<Fault>()?)),
        };
        let config_digest = match &mut config.consent {
            Config::Valid(_) => config
                .bytes
                .as_ref()
                .ok()
                .and_then(|bytes| bytes.as_deref().map(sha256)),
            Config::Invalid(why) => {
                // The complaint may quote the file, and it goes into every record.
                if let Some(instance) = &mut instance {
                    *why = instance.redact(why)?;
                }
                None
            }
            Config::Absent => None,
        };
        let digests = Digests {
            module: module_source
                .digest()
                .unwrap_or(env!("SAYSO_COMPONENT_SHA256"))
                .into(),
            constitution: constitution_source.digest().map(String::from),
            layers: match constitution_source {
                Source::Stack(_) => constitution_source.layer_digests(),
                Source::BuiltIn | Source::File { .. } | Source::Kept(_) => Default::default(),
            },
            config: config_digest,
        };
        let log = options.log.clone().unwrap_or_else(|| {
            let project = options.workspace.project.clone();
            Arc::new(crate::log::FileLog::new(&store).for_project(project))
        });
        let model = options.model.clone();
        #[cfg(feature = "providers")]
        let model = model.or_else(|| Some(Arc::new(options.model_resolver(&config))));
        Ok(Self(Arc::new(Shared {
            places: options.places(),
            idle: Mutex::new(instance.into_iter().collect()),
            key: OnceLock::new(),
            kept: OnceLock::new(),
            options,
            store,
            config,
            module_source,
            constitution_source,
            digests,
            loaded,
            log,
            model,
        })))
    }

    pub fn options(&self) -> &Options {
        &self.0.options
    }

    pub fn config(&self) -> &UserConfig {
        &self.0.config
    }

    pub fn digests(&self) -> &Digests {
        &self.0.digests
    }

    /// False once the config or the constitution in force has changed. From then on this gate allows
    /// nothing, and a new one must be opened.
    pub fn is_current(&self) -> bool {
        let Shared {
            options,
            config,
            constitution_source,
            ..
        } = &*self.0;
        options.config_bytes() == config.bytes
            && options
                .constitution_source()
                .is_ok_and(|now| now == *constitution_source)
    }

    /// Lends an instance to `work`. One that fails is dropped, so a trap spoils no later call.
    pub fn with_instance<T>(
        &self,
        work: impl FnOnce(&mut Instance) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (module, rules) = self.0.loaded.as_ref().map_err(Fault::clone)?;
        let waiting = idle().pop();
        let mut instance = waiting.map_or_else(|| module.with_rules(rules), Ok)?;
        let result = work(&mut instance)?;
        idle().push(instance);
        Ok(result)
    }

    /// `text` without its secrets.
    pub fn redact(&self, text: &str) -> Result<String, Fault> {
        self.with_instance(|instance| instance.redact(text))
    }

    /// The keyed hash by which records, approvals and reused answers know a raw call.
    pub fn name(&self, call: &Call) -> Result<String> {
        let key = match self.0.key.get() {
            Some(key) => key,
            None => {
                let key = self.0.store.key()?;
                self.0.key.get_or_init(|| key)
            }
        };
        Ok(key.name(call))
    }

    /// Redacts a call, and gives the first questions about it with the context that takes their answers.
    fn prepare(&self, call: &Call) -> Result<(Prepared, Context), Fault> {
        if let Some(message) = call.excess() {
            return Err(Fault::new("too_large", message));
        }
        let prepared = self.with_instance(|instance| instance.prepare(call, &self.0.places))?;
        Ok((prepared, self.context()))
    }

    /// The context of a call about which nothing has been asked yet.
    fn context(&self) -> Context {
        let Shared {
            places,
            config,
            constitution_source,
            ..
        } = &*self.0;
        Context {
            agent: config.file.actors.agent.clone(),
            operator: config.file.actors.operator.clone(),
            pinned: matches!(constitution_source.principal(), Source::Kept(_)),
            config: config.consent.clone(),
            ..Context::new(places.clone())
        }
    }

    /// Answers `queries` and those that `step` asks in its turn, until it has a result.
    fn settle<T>(
        &self,
        context: &mut Context,
        queries: Vec<Query>,
        mut answerer: Answerer,
        mut step: impl FnMut(&mut Instance, &Context) -> Result<Pending<T>, Fault>,
    ) -> Result<T, Fault> {
        let settled = context.settle(
            queries,
            |query, context| answerer.answer(query, context),
            |context| self.with_instance(|instance| step(instance, context)),
        );
        settled?.ok_or_else(|| {
            let message = format!("the policy module had more than {MAX_ROUNDS} rounds of questions, or {MAX_QUERIES} in all");
            Fault::new("too_many_questions", message)
        })
    }

    /// What a call would do and whose say-so that needs. Asks no model and records nothing.
    pub fn explain(&self, call: &Call) -> Assessment {
        self.explain_with(call, &mut Resolver::default())
    }

    /// As [`explain`](Self::explain), for one of many calls that share what `resolver` has seen.
    pub(crate) fn explain_with(&self, call: &Call, resolver: &mut Resolver) -> Assessment {
        let assessed = self.prepare(call).and_then(|(prepared, mut context)| {
            let answerer = Answerer {
                gate: self,
                probe: Probe::new(resolver),
                withheld: &[],
                refusals: &[],
                known: &[],
                runs: None,
            };
            self.settle(
                &mut context,
                prepared.queries,
                answerer,
                |instance, context| instance.explain(&prepared.request, context),
            )
        });
        assessed.unwrap_or_else(|fault| Assessment::failed(fault.code, undecided(&fault)))
    }

    /// Runs the whole gate and records the decision. Whatever goes wrong on the way ends in a `defer`.
    pub fn decide(&self, ask: Ask) -> Decided {
        let started = Instant::now();
        let Ask {
            call,
            agent,
            session_id,
            mut session,
            drops_unread_prompts,
            refusals,
            known,
            stage,
            approval,
            watch,
        } = ask;
        // Where the key cannot be made the log cannot be written either, and that is what the user is told.
        let origin = Origin {
            agent,
            session: session_id,
            call: self.name(&call).unwrap_or_default(),
        };
        let withheld = if drops_unread_prompts {
            std::mem::take(&mut session.prompts)
        } else {
            Vec::new()
        };
        let prepared = self.prepare(&call).and_then(|prepared| {
            for prompt in &mut session.prompts {
                *prompt = self.redact(prompt)?;
            }
            Ok(prepared)
        });
        match prepared {
            Ok((Prepared { request, queries }, context)) => {
                let context = Context {
                    stage,
                    session,
                    approval,
                    ..context
                };
                let case = Case {
                    origin,
                    follows: None,
                    request,
                    context,
                    withheld,
                    refusals,
                    known,
                };
                self.run(Export::Decide, case, queries, watch, started)
            }
            Err(fault) => self.break_down(origin, None, None, &fault),
        }
    }

    /// The case to pass to [`opine`](Self::opine), if the decision calls for the model's opinion.
    pub fn awaiting_opinion(&self, decided: &Decided) -> Option<Case> {
        let case = decided.case.as_deref().filter(|_| decided.decision.opine)?;
        Some(Case {
            follows: Some(decided.seq?),
            ..case.clone()
        })
    }

    /// Asks the model about a call that Shadow has already answered, and records its opinion.
    pub fn opine(&self, case: Case) -> Decided {
        self.run(Export::Opine, case, Vec::new(), None, Instant::now())
    }

    fn run(
        &self,
        export: Export,
        mut case: Case,
        queries: Vec<Query>,
        watch: Option<Watch>,
        started: Instant,
    ) -> Decided {
        let stored = Arc::new(OnceLock::new());
        let mut resolver = Resolver::default();
        let answerer = Answerer {
            gate: self,
            probe: Probe::new(&mut resolver),
            withheld: &case.withheld,
            refusals: &case.refusals,
            known: &case.known,
            runs: (export == Export::Decide).then_some(&case.request.call),
        };
        let answered = self.settle(&mut case.context, queries, answerer, |instance, context| {
            let recorder = Recorder {
                gate: self.clone(),
                export,
                case: Case {
                    origin: case.origin.clone(),
                    follows: case.follows,
                    request: case.request.clone(),
                    context: context.clone(),
                    withheld: Vec::new(),
                    refusals: Vec::new(),
                    known: Vec::new(),
                },
                watch: watch.clone(),
                started,
                exchanges: vec![],
                fresh: None,
                stored: stored.clone(),
            };
            let (answer, _) = instance.run(export, &case.request, context, recorder)?;
            if let Ok(decision) = &answer
                && decision.verdict == Verdict::Allow
                && stored.get().is_none_or(|(_, synced)| synced != decision)
            {
                return Err(Fault::new(
                    "allow_unrecorded",
                    "the policy module allowed without a synced record",
                ));
            }
            Ok(answer)
        });
        let case = Arc::new(case);
        let seq = stored.get().map(|(seq, _)| *seq);
        match answered {
            Ok(decision) => Decided {
                decision,
                seq,
                case: Some(case),
            },
            Err(fault) => self.break_down(case.origin.clone(), Some(case), seq, &fault),
        }
    }

    /// Defers a call that the component did not decide, with a record if one can be written.
    fn break_down(
        &self,
        origin: Origin,
        case: Option<Arc<Case>>,
        withdraws: Option<u64>,
        fault: &Fault,
    ) -> Decided {
        crate::runtime::remove_damaged(&self.0.store);
        let mut decision =
            Decision::failed(self.config().consent.mode(), fault.code, undecided(fault));
        let entry = Entry::Failure(Box::new(Breakdown {
            origin,
            digests: self.digests().clone(),
            request: case.as_ref().map(|case| case.request.clone()),
            withdraws,
            code: decision.code.clone(),
            message: decision.message.clone(),
        }));
        let appended = self.0.log.append(&entry, Instant::now() + TIME_TO_RECORD);
        decision.warnings.extend(
            appended
                .as_ref()
                .err()
                .map(|why| format!("This was not recorded: {why}.")),
        );
        Decided {
            decision,
            seq: appended.ok(),
            case,
        }
    }

    /// Replay needs the bytes that a record names by digest. An embedder's own log is its own affair.
    fn keep_what_is_in_force(&self) -> Result<()> {
        let Shared {
            options,
            store,
            config,
            module_source,
            constitution_source,
            digests,
            kept,
            ..
        } = &*self.0;
        if kept.get().is_some() || options.log.is_some() {
            return Ok(());
        }
        if *module_source == Source::BuiltIn {
            store.keep(&digests.module, BUILT_IN)?;
        }
        for (_, source) in [module_source.files(), constitution_source.files()].concat() {
            if let Source::File { digest, bytes, .. } = source {
                store.keep(digest, bytes)?;
            }
        }
        if let (Some(digest), Ok(Some(bytes))) = (&digests.config, &config.bytes)
            && !store.keeps(digest, bytes)
        {
            // A comment or an address may hold a key. The record has all that exact replay needs of the file.
            let text = String::from_utf8_lossy(bytes);
            if self.redact(&text).is_ok_and(|redacted| redacted == text) {
                store.keep(digest, bytes)?;
            }
        }
        kept.get_or_init(|| ());
        Ok(())
    }
}

fn undecided(fault: &Fault) -> String {
    format!("A human must decide, because {fault}.")
}
