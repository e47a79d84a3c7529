//! Decides a file of constitution requests under Cedar policies, and prints the answers and the time.
//!
//! Requests are built before the clock starts, so only `is_authorized` is timed.

use anyhow::{Context as _, Result, bail};
use cedar_policy::{Authorizer, Context, Decision, Entities, PolicySet, Request};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

fn request(line: &str) -> Result<Request> {
    let request: Value = serde_json::from_str(line)?;
    let entity = |kind: &str, key: &str| format!("{kind}::{}", request[key]).parse();
    let context = Context::from_json_value(request["context"].clone(), None)?;
    Ok(Request::new(
        entity("Actor", "actor")?,
        entity("Action", "action")?,
        entity("Class", "resource")?,
        context,
        None,
    )?)
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [policies, requests] = args.as_slice() else {
        bail!("usage: cedar-side POLICIES REQUESTS")
    };
    let read = |path| std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"));
    let policies: PolicySet = read(policies)?.parse()?;
    let requests = read(requests)?
        .lines()
        .map(request)
        .collect::<Result<Vec<_>>>()?;
    let (authorizer, entities) = (Authorizer::new(), Entities::empty());
    let allows = |request| {
        authorizer
            .is_authorized(request, &policies, &entities)
            .decision()
            == Decision::Allow
    };

    let (began, mut passes, mut allowed) = (Instant::now(), Vec::new(), Vec::new());
    while passes.len() < 3 || began.elapsed() < Duration::from_secs(1) {
        let pass = Instant::now();
        allowed = requests.iter().map(allows).collect();
        passes.push(pass.elapsed());
    }
    passes.sort();
    let seconds = passes[passes.len() / 2].as_secs_f64() / requests.len() as f64;
    println!("{}", json!({"allowed": allowed, "seconds": seconds}));
    Ok(())
}
