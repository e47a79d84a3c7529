//! The measurements that have to be taken inside a process. `tests/bench/run` starts this program.

use anyhow::{Context, Error, Result, bail};
use sayso::log::FileLog;
use sayso::runtime::Evaluator;
use sayso::wire::{PolicyRequest, UserRequest};
use sayso::{Ask, Gate, Options};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

fn lines<T>(path: &str, parse: impl Fn(&[u8]) -> Result<T, String>) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    text.lines()
        .map(|line| parse(line.as_bytes()).map_err(Error::msg))
        .collect()
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times
        .get(times.len() / 2)
        .map_or(f64::NAN, Duration::as_secs_f64)
}

/// Constitution decisions through the component, timed as Cedar's are.
fn decide(constitution: &str, requests: &str) -> Result<Value> {
    let options = Options {
        constitution: Some(constitution.into()),
        ..Options::new(".")?
    };
    let store = options.store();
    let module = sayso::runtime::Module::open(&options.module_source()?, &store)?;
    let mut evaluator = Evaluator::new(
        module
            .with_constitution(&options.constitution_source()?, &store)?
            .0,
    )?;
    let petitions = lines(requests, PolicyRequest::parse)?;
    let (began, mut passes, mut allowed) = (Instant::now(), Vec::new(), Vec::new());
    while began.elapsed() < Duration::from_secs(1) {
        let pass = Instant::now();
        allowed = petitions
            .iter()
            .map(|asked| Ok(evaluator.evaluate(asked)?.allowed()))
            .collect::<Result<_>>()?;
        passes.push(pass.elapsed());
    }
    Ok(json!({"allowed": allowed, "seconds": median(passes) / petitions.len() as f64}))
}

fn gate_and(requests: &str) -> Result<(Gate, Vec<UserRequest>)> {
    let cwd = std::env::current_dir()?.to_string_lossy().into_owned();
    Ok((
        Gate::open(Options::new(&cwd)?)?,
        lines(requests, |line| UserRequest::parse(line, &cwd))?,
    ))
}

/// The median time to explain a request: both calls into the component, and the path look-ups between them.
fn explain(requests: &str) -> Result<Value> {
    let (gate, requests) = gate_and(requests)?;
    let time = |request: &UserRequest| {
        let began = Instant::now();
        std::hint::black_box(gate.explain(&request.call));
        began.elapsed()
    };
    Ok(json!({"seconds": median(requests.iter().map(time).collect())}))
}

/// Decides the requests for real, then repeats their records until the log has `records`.
fn log(requests: &str, records: u64) -> Result<Value> {
    let (gate, requests) = gate_and(requests)?;
    for UserRequest { call, intent } in requests {
        gate.decide(Ask::new(call, intent));
    }
    FileLog::new(&gate.options().store()).inflate(records)?;
    Ok(json!({"records": records}))
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let measured = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["decide", constitution, requests] => decide(constitution, requests)?,
        ["explain", requests] => explain(requests)?,
        ["log", requests, records] => log(requests, records.parse()?)?,
        _ => bail!("this program is part of the benchmark; run tests/bench/run"),
    };
    println!("{measured}");
    Ok(())
}
