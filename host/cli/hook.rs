//! The command line of `sayso hook AGENT`.

use super::overrides::Overrides;
use crate::agents::{AGENTS, Agent, HookScope};
use crate::hook::STOPPED_FLAG;
use clap::Parser;
use std::ffi::OsString;

#[derive(Parser)]
#[command(
    after_help = "`sayso install` sets this up. Example:\n  sayso hook claude-code < event.json"
)]
pub struct HookArgs {
    /// The agent that sent the event
    #[arg(value_parser = AGENTS.map(|agent| agent.name))]
    agent: String,
    #[command(flatten)]
    overrides: Overrides,
}

/// Runs the hook and exits. `arguments` are those after `hook`.
pub fn run(arguments: &[OsString]) -> ! {
    let named = arguments
        .iter()
        .find_map(|word| Agent::named(word.to_str()?));
    let Some(agent) = named else {
        let names = AGENTS.map(|agent| agent.name).join(", ");
        super::output::error(&format!(
            "`sayso hook` needs one of these agents: {names}. Run `sayso install` to mend it."
        ));
        crate::hook::exit_without_agent()
    };
    if let [_, flag, folders @ ..] = arguments
        && let Some((STOPPED_FLAG, session)) = flag.to_str().and_then(|flag| flag.split_once('='))
    {
        let overrides = Overrides {
            folders: folders.iter().map(Into::into).collect(),
            ..Overrides::default()
        };
        crate::hook::record_stop(agent, session, &overrides)
    }
    let is_named = |scope: &HookScope| {
        scope
            .flag()
            .is_some_and(|flag| arguments.last().is_some_and(|last| last == flag))
    };
    match (HookScope::ALL.into_iter().find(is_named), arguments) {
        (Some(scope), [rest @ .., _]) => crate::hook::run(agent, scope, overrides(rest)),
        _ => crate::hook::run(agent, HookScope::User, overrides(arguments)),
    }
}

/// Clap is used only for flags that `install` does not write, since building its grammar costs as much as
/// a decision.
fn overrides(arguments: &[OsString]) -> Result<Overrides, String> {
    match arguments {
        [_] => return Ok(Overrides::default()),
        [_, flag, config, state] if flag == "--folders" => {
            return Ok(Overrides {
                folders: vec![config.into(), state.into()],
                ..Overrides::default()
            });
        }
        _ => {}
    }
    let parsed = HookArgs::try_parse_from([&OsString::from("hook")].into_iter().chain(arguments));
    parsed.map(|args| args.overrides).map_err(|usage| {
        let usage = usage.to_string();
        format!(
            "its hook command is wrong: {}",
            usage
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ")
        )
    })
}
