//! `sayso mode`: shows the mode, or shows the risk contract and writes the user's consent to it.

use super::overrides::Overrides;
use super::{Exit, output, privilege};
use crate::agents::settings_file;
use crate::pins::organisation;
use crate::setup::{Edit, with_setting};
use crate::wire::{Config, ConfigFile, FailureCode, Mode, printable};
use crate::{Options, UserConfig};
use anyhow::{Context, Result, anyhow, bail};
use serde_yaml::Value;
use std::io::Write;

const WITH_JUDGE: &str = "\
In Enforce, a model may approve calls for you, and you bear the risk of its mistakes.
- Known irreversible commands, protected files and your `ask` rules still come to you.
- The judge cannot deny. Whatever it does not allow comes to you, and so does every failure.
- It is sent your messages, the call, the scripts and recipes that the call runs, and the calls that you
  refused, all redacted. That spends your API key or your agent's quota.
- Text in a call or a script can mislead it. No model is certified, and Sayso is not a sandbox.
- In Codex, an approval can also let a command run outside the sandbox.";

const WITHOUT_JUDGE: &str = "\
In Enforce with no judge, Sayso approves what your rules allow, and you bear the risk of those rules.
- Known irreversible commands, protected files and your `ask` rules still come to you.
- All else is left to the agent's own settings. No model is asked, and Sayso is not a sandbox.";

const SHADOW: &str = "In Shadow, Sayso blocks and asks, and never approves a call.";

#[derive(clap::Args)]
#[command(after_help = "\
Only a human at a terminal can change the mode.

Examples:
  sayso mode                       Show the mode and the judge
  sayso mode enforce               Let rules and a model approve ordinary calls
  sayso mode enforce --no-judge    Let rules alone approve
  sayso mode shadow                Approve nothing")]
pub struct ModeArgs {
    /// The mode to change to
    #[arg(value_parser = ["shadow", "enforce"])]
    mode: Option<String>,
    /// Never ask a model: write `model: none`
    #[arg(long)]
    no_judge: bool,
    /// Ask a model again: take `model: none` out
    #[arg(long, conflicts_with = "no_judge")]
    judge: bool,
    /// Do not ask for confirmation; a terminal is still required
    #[arg(long, short)]
    yes: bool,
}

impl ModeArgs {
    /// The settings to change. One with no value is taken out.
    fn changes(&self, file: &ConfigFile) -> Vec<(&'static str, Option<Value>)> {
        let mut changes = Vec::new();
        if self.mode.as_deref() == Some("enforce") {
            changes.push(("version", Some(2.into())));
        }
        if let Some(mode) = &self.mode {
            changes.push(("mode", Some(mode.as_str().into())));
        }
        if self.no_judge || (self.judge && file.no_judge) {
            changes.push(("model", self.no_judge.then(|| "none".into())));
        }
        changes
    }
}

pub fn run(args: &ModeArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let mut config = options.user_config();
    if let Config::Invalid(why) = &config.consent {
        bail!("the config must be mended first: {why}");
    }
    let mut out = output::stdout();
    let changes = args.changes(&config.file);
    if changes.is_empty() {
        writeln!(out, "Sayso is in {}.", title(config.consent.mode()))?;
        config
            .consent
            .warning()
            .iter()
            .for_each(|warning| output::warning(warning));
        describe(&mut out, &options, &config)?;
        return Ok(Exit::Done);
    }

    let before = settings_file::read(&config.path)?;
    let mut text = before.clone().unwrap_or_default();
    for (key, value) in changes {
        text = with_setting(&text, key, value).with_context(|| {
            format!(
                "cannot change `{key}` in {}; edit it by hand",
                config.path.display()
            )
        })?;
    }
    config.file = ConfigFile::parse(text.as_bytes()).map_err(|why| anyhow!(why))?;
    config.consent = config.file.consent();
    let mode = config.consent.mode();
    anyhow::ensure!(
        mode == Mode::Shadow || organisation::limits().enforce,
        "{} rules out Enforce on this machine",
        organisation::CONSTITUTION
    );
    let subject = format!(
        "{mode}{}",
        if config.file.no_judge {
            " --no-judge"
        } else {
            ""
        }
    );
    let admin = privilege::ask(&options, "mode", &subject)?;
    describe(&mut out, &options, &config)?;
    let needs_consent = (mode == Mode::Enforce || args.judge) && !args.yes;
    if needs_consent && !privilege::confirm("Do you accept this?")? {
        writeln!(out, "Nothing was changed.")?;
        out.flush()?;
        return Ok(Exit::Refused);
    }
    let edit = Edit {
        is_shared: false,
        path: config.path.clone(),
        before,
        after: Some(text),
        gist: Vec::new(),
        receipt: None,
    };
    edit.apply(&options.store())?;
    privilege::record(&options, admin);
    let path = config.path.to_string_lossy();
    writeln!(
        out,
        "Sayso is now in {}, as {} says.",
        title(mode),
        printable(&path)
    )?;
    out.flush()?;
    Ok(Exit::Done)
}

fn title(mode: Mode) -> &'static str {
    match mode {
        Mode::Shadow => "Shadow",
        Mode::Enforce => "Enforce",
    }
}

/// What the mode means, and who the judge is.
fn describe(out: &mut impl Write, options: &Options, config: &UserConfig) -> Result<()> {
    let meaning = match config.consent.mode() {
        Mode::Shadow => SHADOW,
        Mode::Enforce if config.file.no_judge => WITHOUT_JUDGE,
        Mode::Enforce => WITH_JUDGE,
    };
    let judge = match options.model_resolver(config).resolve() {
        _ if config.file.no_judge => "None. `sayso mode --judge` brings it back.".into(),
        _ if !config.file.asks_model() => "No model is asked.".into(),
        Ok(route) => format!("{route}."),
        Err(failure) if failure.code == FailureCode::NoModel => "Each session's own model.".into(),
        Err(failure) => format!("It cannot be asked from this terminal: {}.", failure.detail),
    };
    writeln!(out, "{meaning}\nJudge: {}", printable(&judge))?;
    Ok(out.flush()?)
}
