//! The host's part of the gate, done with what WASI offers: files and a clock, but no model.

use crate::args::WasiArgs;
use crate::folders::{Folders, Sight};
use crate::log::Log;
use sayso::probe::{Probe, Resolver, read_at_most};
use sayso::wire::{
    AppendError, Asked, Assessment, Call, Config, ConfigFile, Context, Decision, Digests, Entry,
};
use sayso::wire::{
    Breakdown, MAX_CONFIG_BYTES, MAX_CONSTITUTION_BYTES, Session, UserRequest, check_pin, sha256,
};
use sayso::wire::{CONTRACT, Pending, Prepared};
use sayso::wire::{
    Exchange, Failure, FailureCode, Health, Origin, Places, Question, Reply, Request, Run,
};
use sayso_guest::{Gate, Host, redact};
use std::convert::Infallible;
use std::time::Instant;

/// The component that holds the same logic, and can replay this command's records. `policy/build` sets it.
const STANDARD: Option<&str> = option_env!("SAYSO_STANDARD_SHA256");

/// A file that was named on the command line, and its bytes or why they cannot be read.
struct Named {
    path: String,
    limit: usize,
    bytes: Result<Vec<u8>, String>,
}

impl Named {
    fn read(path: &str, limit: usize) -> Self {
        let bytes =
            read_at_most(path.as_ref(), limit).map_err(|error| crate::unreadable(path, &error));
        Self {
            path: path.into(),
            limit,
            bytes,
        }
    }

    fn digest(&self) -> Option<String> {
        self.bytes.as_deref().ok().map(sha256)
    }
}

/// A gate with its constitution and config in force.
pub struct WasiHost {
    pub gate: Gate,
    pub folders: Folders,
    pub consent: Config,
    places: Places,
    settings: ConfigFile,
    digests: Digests,
    /// The constitution, and the config if it is valid.
    in_force: Vec<Named>,
}

impl WasiHost {
    pub fn open(args: &WasiArgs, sight: Sight) -> Result<Self, String> {
        let constitution = args
            .constitution
            .as_ref()
            .map(|path| Named::read(path, MAX_CONSTITUTION_BYTES));
        let yaml = constitution
            .as_ref()
            .map(|file| file.bytes.as_deref())
            .transpose()?;
        let digest = constitution.as_ref().and_then(Named::digest);
        check_pin(args.pin.as_deref(), digest.as_deref())?;
        let mut gate = Gate::new(None);
        gate.load(Gate::compile(yaml).map_err(|mistakes| {
            let mistakes: Vec<_> = mistakes
                .into_iter()
                .map(|mistake| mistake.message)
                .collect();
            format!("the constitution is not valid: {}", mistakes.join("; "))
        })?)?;

        let config = args
            .config
            .as_ref()
            .map(|path| Named::read(path, MAX_CONFIG_BYTES));
        let parse = |file: &Named| {
            ConfigFile::parse(file.bytes.as_deref()?).map_err(|why| format!("{}: {why}", file.path))
        };
        let (consent, settings, config) = match config.as_ref().map(parse) {
            None => (Config::Absent, ConfigFile::default(), None),
            Some(Ok(settings)) => (settings.consent(), settings, config),
            // The complaint may quote the file, and it goes into every record.
            Some(Err(why)) => (
                Config::Invalid(redact::text(&why).into()),
                ConfigFile::default(),
                None,
            ),
        };
        let digests = Digests {
            module: STANDARD.unwrap_or_default().into(),
            constitution: digest,
            layers: Default::default(),
            config: config.as_ref().and_then(Named::digest),
        };
        let folders = Folders::granted(sight)?;
        let state = args.state.clone().or_else(|| folders.default_state());
        let places = folders.places(state.iter().chain(&args.config).chain(&args.constitution));
        let in_force = constitution.into_iter().chain(config).collect();
        Ok(Self {
            gate,
            folders,
            consent,
            places,
            settings,
            digests,
            in_force,
        })
    }

    /// The log in `state`, with the files that its records will name kept beside it.
    pub fn log(&self, state: &str) -> Result<Log, String> {
        let log = Log::open(state.as_ref())?;
        for bytes in self.in_force.iter().flat_map(|file| &file.bytes) {
            log.keep(&sha256(bytes), bytes)
                .map_err(|error| format!("cannot write in {state}: {error}"))?;
        }
        Ok(log)
    }

    /// Redacts `call`, and answers the questions of `step` until it has a result. The error is a code and a sentence.
    fn settle<T>(
        &self,
        call: &Call,
        session: Session,
        mut step: impl FnMut(&Request, &Context) -> Pending<T>,
    ) -> Result<T, (&'static str, String)> {
        let undecided = |code, why: &str| (code, format!("A human must decide, because {why}."));
        if let Some(excess) = call.excess() {
            return Err(undecided("too_large", &excess));
        }
        let Prepared { request, queries } = self.gate.prepare(call, &self.places);
        let mut context = Context {
            agent: self.settings.actors.agent.clone(),
            operator: self.settings.actors.operator.clone(),
            config: self.consent.clone(),
            session,
            ..Context::new(self.places.clone())
        };
        let mut resolver = Resolver::default();
        let mut probe = Probe::within(self.folders.views(), &mut resolver);
        let Ok(settled) = context.settle(
            queries,
            |query, _| self.folders.answer(query, &mut probe),
            |context| Ok::<_, Infallible>(step(&request, context)),
        );
        settled.ok_or_else(|| undecided("too_many_questions", "the call raises too many questions"))
    }

    pub fn explain(&self, call: &Call) -> Assessment {
        let explain = |request: &_, context: &_| self.gate.explain(request, context);
        let explained = self.settle(call, Session::own(Vec::new()), explain);
        explained.unwrap_or_else(|(code, why)| Assessment::failed(code, why))
    }

    pub fn decide(&self, UserRequest { call, intent }: UserRequest, log: &mut Log) -> Decision {
        let started = Instant::now();
        let origin = Origin {
            agent: "wasi".into(),
            ..Origin::default()
        };
        let prompts = intent.iter().map(|intent| redact::text(intent).into());
        let decided = self.settle(
            &call,
            Session::own(prompts.collect()),
            |request, context| {
                let mut recorder = WasiRecorder {
                    host: self,
                    log,
                    origin: origin.clone(),
                    request,
                    context,
                    started,
                    exchanges: Vec::new(),
                };
                self.gate.decide(request, context, &mut recorder)
            },
        );
        decided.unwrap_or_else(|(code, message)| {
            let mut decision = Decision::failed(self.consent.mode(), code, message.clone());
            let breakdown = Breakdown {
                origin,
                digests: self.digests.clone(),
                request: None,
                withdraws: None,
                code: code.into(),
                message,
            };
            let unrecorded = log.append(&Entry::Failure(Box::new(breakdown))).err();
            decision
                .warnings
                .extend(unrecorded.map(|why| format!("This was not recorded: {why}.")));
            decision
        })
    }
}

/// Answers the gate's imports during one call, and notes each answer for replay.
struct WasiRecorder<'a> {
    host: &'a WasiHost,
    log: &'a mut Log,
    origin: Origin,
    request: &'a Request,
    context: &'a Context,
    started: Instant,
    exchanges: Vec<Exchange>,
}

impl Host for WasiRecorder<'_> {
    fn status(&mut self) -> Health {
        let current = self
            .host
            .in_force
            .iter()
            .all(|file| Named::read(&file.path, file.limit).bytes == file.bytes);
        let health = Health {
            fault: self.log.fault(),
            current,
        };
        self.exchanges.push(Exchange::Status(health.clone()));
        health
    }

    fn ask(&mut self, question: &Question) -> Result<Reply, Failure> {
        let answer =
            Err(FailureCode::NoModel.because("no model can be reached from a WASI command"));
        self.exchanges.push(Exchange::Ask(Asked {
            question: question.digest(),
            answer: answer.clone(),
            millis: 0,
        }));
        answer
    }

    fn append(&mut self, decision: &Decision) -> Result<(), AppendError> {
        self.log.append(&Entry::Decision(Box::new(Run {
            contract: CONTRACT.into(),
            origin: self.origin.clone(),
            follows: None,
            digests: self.host.digests.clone(),
            request: self.request.clone(),
            context: self.context.clone(),
            exchanges: std::mem::take(&mut self.exchanges),
            decision: decision.clone(),
            micros: self
                .started
                .elapsed()
                .as_micros()
                .try_into()
                .unwrap_or(u64::MAX),
        })))
    }
}
