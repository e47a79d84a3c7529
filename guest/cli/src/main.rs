//! The gate as a `wasi:cli` command: the guest library, linked directly, behind `sayso`'s request formats.

mod args;
mod folders;
mod host;
mod log;

use args::{Subcommand, USAGE, WasiArgs};
use folders::Sight;
use host::WasiHost;
use sayso::wire::{
    Call, CheckLine, PolicyRequest, ProblemLine, UserRequest, Verdict, is_filler, printable,
    read_line, to_json,
};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::process::ExitCode;

fn complain(label: &str, message: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

/// WASI reports a file outside the granted folders as missing.
fn unreadable(path: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => {
            format!("cannot read {path}: it is not in a folder that --dir grants")
        }
        _ => format!("cannot read {path}: {error}"),
    }
}

fn json(value: &impl serde::Serialize) -> Result<String, String> {
    to_json(value).map_err(|error| error.to_string())
}

/// Prints `answer`'s JSON for each request, or what is wrong with the line. True if every line was answered.
fn answer_each(
    args: &WasiArgs,
    mut answer: impl FnMut(&[u8]) -> Result<String, String>,
) -> Result<bool, String> {
    let (input, name): (Box<dyn Read>, _) = match args.requests.as_deref() {
        None | Some("-") => (Box::new(io::stdin()), "standard input"),
        Some(path) => (
            Box::new(File::open(path).map_err(|error| unreadable(path, &error))?),
            path,
        ),
    };
    let mut input = BufReader::with_capacity(64 * 1024, input);
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout());
    let unwritable = |error| format!("cannot write the answers: {error}");
    let (mut line, mut all) = (Vec::new(), true);
    for number in 1.. {
        // A program that waits for each answer before it sends the next request must get it now.
        if !input.buffer().contains(&b'\n') {
            out.flush().map_err(unwritable)?;
        }
        if read_line(&mut input, &mut line).map_err(|error| unreadable(name, &error))? == 0 {
            break;
        }
        if is_filler(&line) {
            continue;
        }
        let answered = answer(&line).or_else(|error| {
            all = false;
            complain("error", &format!("{name}, line {number}: {error}"));
            json(&ProblemLine {
                error: &error,
                line: number,
            })
        });
        writeln!(out, "{}", answered?).map_err(unwritable)?;
    }
    Ok(all)
}

fn say(text: &str) -> Result<bool, String> {
    writeln!(io::stdout(), "{text}")
        .map(|()| true)
        .map_err(|error| error.to_string())
}

/// Answers the one command, or each request.
fn answer_calls(
    args: &WasiArgs,
    host: &WasiHost,
    mut answer: impl FnMut(UserRequest) -> Result<String, String>,
) -> Result<bool, String> {
    if let Some(warning) = host.consent.warning() {
        complain("warning", &warning);
    }
    let cwd = host.folders.cwd();
    match &args.command {
        Some(command) => say(&answer(UserRequest {
            call: Call::shell(command, cwd),
            intent: None,
        })?),
        None => answer_each(args, |line| answer(UserRequest::parse(line, cwd)?)),
    }
}

/// True if the exit status is to be 0. WASI has only one other.
fn run(args: &WasiArgs) -> Result<bool, String> {
    match args.subcommand {
        Subcommand::Help => say(USAGE),
        Subcommand::Version => say(concat!("sayso-cli ", env!("CARGO_PKG_VERSION"))),
        Subcommand::Explain => {
            let host = WasiHost::open(args, Sight::Presume)?;
            answer_calls(args, &host, |request| json(&host.explain(&request.call)))
        }
        Subcommand::Check => {
            let host = WasiHost::open(args, Sight::Verify)?;
            let state = args.state.clone().or_else(|| host.folders.default_state());
            let mut log =
                host.log(&state.ok_or("`check` needs a folder for its log: give wasmtime --dir")?)?;
            let mut allowed = false;
            let answered = answer_calls(args, &host, |request| {
                let decision = host.decide(request, &mut log);
                allowed = decision.verdict == Verdict::Allow;
                json(&CheckLine::from(&decision))
            })?;
            Ok(answered && (allowed || args.command.is_none()))
        }
        Subcommand::PolicyDecide => {
            let host = WasiHost::open(args, Sight::Presume)?;
            let constitution = host
                .gate
                .constitution()
                .ok_or("no constitution is loaded")?;
            answer_each(args, |line| {
                json(&constitution.decide(PolicyRequest::parse(line)?))
            })
        }
    }
}

fn main() -> ExitCode {
    match WasiArgs::parse(std::env::args().skip(1)).and_then(|args| run(&args)) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(problem) => complain("error", &problem),
    }
    ExitCode::FAILURE
}
