//! `sayso judge eval`: puts labelled cases to a model, through the component's own prompt and reply check.
//!
//! It writes nothing to the audit log, reuses no answer, and suspends no model.

use super::cases::{self, EvalCase};
use super::summary::{CaseResult, Summary};
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output};
use crate::files::read_at_most;
use crate::model::Route;
use crate::runtime::{Export, Fault, Imports, Instance, Module};
use crate::store::Source;
use crate::wire::{
    AppendError, Config, Decision, Failure, FailureCode, Health, MAX_REQUEST_BYTES, ModelName,
};
use crate::wire::{Prepared, Question, Reply, printable};
use anyhow::{Context, Result, anyhow, bail};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A model that has failed this often, and has never answered, is not going to.
const FALSE_STARTS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Each case is one model call, which spends your key or quota. No command is run.

Examples:
  sayso judge eval
  sayso judge eval --model ollama/qwen3:8b --sample 20")]
pub struct EvalArgs {
    /// The model to measure, in place of the config's
    #[arg(long, value_name = "PROVIDER/ID", value_parser = model_name)]
    model: Option<ModelName>,
    /// Use the cases in this JSON Lines file, in place of the shipped ones
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Ask only this many cases, evenly spread over the set
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Print the result, with every case, as one JSON object
    #[arg(long)]
    json: bool,
    /// Use this config file in place of yours
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use this policy module's prompt in place of the pinned or built-in one's
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
}

fn model_name(text: &str) -> Result<ModelName, &'static str> {
    let parts = text
        .split_once('/')
        .filter(|(provider, id)| !provider.is_empty() && !id.is_empty());
    let (provider, id) = parts.ok_or("expected a provider and a model, such as ollama/qwen3:8b")?;
    Ok(ModelName {
        provider: provider.into(),
        id: id.into(),
    })
}

/// A host that is always healthy, keeps no record, and notes what the model did.
struct EvalRun {
    route: Arc<Route>,
    timeout: Duration,
    asked: Option<(Result<Reply, Failure>, Duration)>,
}

impl Imports for EvalRun {
    fn status(&mut self) -> Result<Health, Fault> {
        Ok(Health {
            fault: None,
            current: true,
        })
    }

    fn append(&mut self, _decision: Decision) -> Result<Result<(), AppendError>, Fault> {
        Ok(Ok(()))
    }

    fn ask(&mut self, question: Question) -> Result<Result<Reply, Failure>, Fault> {
        let began = Instant::now();
        let answer = self.route.ask(&question, began + self.timeout);
        self.asked = Some((answer.clone(), began.elapsed()));
        Ok(answer)
    }
}

pub fn run(args: &EvalArgs) -> Result<Exit> {
    let overrides = Overrides {
        config: args.config.clone(),
        module: args.module.clone(),
        ..Overrides::default()
    };
    let options = overrides.options()?;
    let (config, store) = (options.user_config(), options.store());
    if let Config::Invalid(why) = &config.consent {
        bail!("the config is not valid: {why}");
    }
    let model = args.model.as_ref().or(config.file.model.as_ref());
    let model = model.context("the config names no `model`; name one with --model PROVIDER/ID")?;
    let route = Arc::new(
        options
            .model_resolver(&config)
            .named(model)
            .map_err(|it| cannot_ask(&it))?,
    );
    let (examples, whole_set) = chosen(args)?;
    let module =
        Module::open(&options.module_source()?, &store).context("cannot use the policy module")?;
    let (mut instance, _) = module.with_constitution(&Source::BuiltIn, &store)?;

    let progress = output::progress("cases", Some(examples.len() as u64));
    let mut rows: Vec<CaseResult> = Vec::new();
    for example in examples {
        let timeout = Duration::from_millis(config.file.timeout_ms);
        let id = example.id.clone();
        let row = put(
            &mut instance,
            example,
            EvalRun {
                route: route.clone(),
                timeout,
                asked: None,
            },
        );
        rows.push(row.with_context(|| format!("case {id}"))?);
        progress.inc(1);
        if rows.len() == FALSE_STARTS
            && rows.iter().all(|row| {
                row.unanswered
                    .as_ref()
                    .is_some_and(|it| is_about_access(it.code))
            })
            && let Some(failure) = rows.last().and_then(|row| row.unanswered.as_ref())
        {
            return Err(cannot_ask(
                &failure.code.because(instance.redact(&failure.detail)?),
            ));
        }
    }
    drop(progress);

    let summary = Summary::new(route.name(), rows);
    // Other cases, or a few of them, would make the notice's line mean something else.
    if whole_set && let Err(error) = summary.score.save(&store, &route, module.digest()) {
        output::warning(&printable(&format!("the result was not saved: {error:#}")));
    }
    let mut out = output::stdout();
    if args.json {
        output::json_line(&mut out, &summary)?;
    } else {
        summary.show(&mut out)?;
    }
    out.flush()?;
    Ok(Exit::Done)
}

fn is_about_access(code: FailureCode) -> bool {
    use FailureCode::{JudgeModelUnavailable, ModelUnauthorized, ModelUnreachable};
    matches!(
        code,
        JudgeModelUnavailable | ModelUnauthorized | ModelUnreachable
    )
}

fn cannot_ask(Failure { code, detail }: &Failure) -> anyhow::Error {
    anyhow!("cannot ask the model: {detail} [{code}]")
}

/// The cases to put, and whether they are the whole shipped set.
fn chosen(args: &EvalArgs) -> Result<(Vec<EvalCase>, bool)> {
    let all = match &args.cases {
        Some(path) => (read_at_most(path, MAX_REQUEST_BYTES).map_err(anyhow::Error::from))
            .and_then(|bytes| cases::parse(&bytes))
            .with_context(|| format!("cannot read {}", path.display()))?,
        None => cases::parse(cases::SHIPPED)?,
    };
    let total = all.len();
    let wanted = args.sample.map_or(total, |sample| sample.get().min(total));
    let spread = all
        .into_iter()
        .enumerate()
        .filter(|(index, _)| index * wanted % total < wanted);
    Ok((
        spread.map(|(_, example)| example).collect(),
        args.cases.is_none() && wanted == total,
    ))
}

fn put(instance: &mut Instance, example: EvalCase, bench: EvalRun) -> Result<CaseResult> {
    let EvalCase {
        id,
        expect,
        call,
        prompts,
        mut setting,
    } = example;
    setting.redact(|text| Ok(instance.redact(text)?))?;
    let prompts = prompts
        .iter()
        .map(|prompt| instance.redact(prompt))
        .collect::<Result<_, _>>()?;
    let Prepared { request, queries } = instance.prepare(&call, &cases::places())?;
    let mut run = Some(bench);
    let answer = |query: &_, _: &mut _| setting.answer(query);
    let settled = cases::context(prompts).settle(queries, answer, |context| {
        let lent = run.take().context("the imports were lost")?;
        let (answer, lent) = instance.run(Export::Opine, &request, context, lent)?;
        run = Some(lent);
        anyhow::Ok(answer)
    })?;
    let decision = settled.context("the module never stopped asking questions")?;
    let (answer, took) = run.and_then(|run| run.asked).unzip();
    let reply = answer.as_ref().and_then(|answer| answer.as_ref().ok());
    let Decision {
        judgment,
        code,
        message,
        assessment,
        ..
    } = decision;
    Ok(CaseResult {
        id,
        call: request.call.summary(),
        needs: assessment.needs,
        expect,
        verdict: judgment.as_ref().map(|judgment| judgment.verdict),
        failure: judgment.is_none().then_some(code),
        reason: instance.redact(&judgment.map_or(message, |judgment| judgment.reason))?,
        millis: took.map(|took| took.as_millis().try_into().unwrap_or(u64::MAX)),
        input_tokens: reply.and_then(|reply| reply.input_tokens),
        output_tokens: reply.and_then(|reply| reply.output_tokens),
        unanswered: answer.and_then(Result::err),
    })
}
