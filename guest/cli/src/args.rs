//! The command's grammar, which is a part of `sayso`'s own.

pub const USAGE: &str = "\
Decides whose say-so a coding agent's tool call needs. Reads JSON Lines requests and prints JSON Lines.

Usage: wasmtime run [--dir FOLDER]... [--env HOME] sayso-cli.wasm [SUBCOMMAND] [OPTIONS]

Subcommands:
  explain [COMMAND]   Say what a call would do and whose say-so it needs (the default)
  check [COMMAND]     Run the whole gate and record the decision; needs --dir
  policy decide       Ask the constitution about an actor, an action and a resource class

Options:
  --requests FILE       Read the requests from this file and not from standard input
  --config FILE         Use this config; without one the gate runs in Shadow
  --constitution FILE   Use this constitution in place of the built-in one
  --pin SHA256          Decide nothing unless the constitution has this digest
  --state FOLDER        Keep the log here; the default is sayso/ in the first --dir

The first --dir is the workspace. There is no model, so a call that needs the judge defers.
`check COMMAND` exits 0 only for allow.

Example:
  echo '{\"command\": \"git push --force\"}' | wasmtime run sayso-cli.wasm";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Subcommand {
    #[default]
    Explain,
    Check,
    PolicyDecide,
    Help,
    Version,
}

#[derive(Default)]
pub struct WasiArgs {
    pub subcommand: Subcommand,
    /// A shell command, in place of requests.
    pub command: Option<String>,
    pub requests: Option<String>,
    pub config: Option<String>,
    pub constitution: Option<String>,
    pub pin: Option<String>,
    pub state: Option<String>,
}

impl WasiArgs {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let (mut args, mut operands) = (Self::default(), Vec::new());
        while let Some(word) = words.next() {
            let (name, attached) = word
                .split_once('=')
                .map_or((&*word, None), |(name, value)| (name, Some(value)));
            let option = match name {
                "--requests" => &mut args.requests,
                "--config" => &mut args.config,
                "--constitution" => &mut args.constitution,
                "--pin" => &mut args.pin,
                "--state" => &mut args.state,
                "-h" | "--help" => {
                    return Ok(Self {
                        subcommand: Subcommand::Help,
                        ..args
                    });
                }
                "-V" | "--version" => {
                    return Ok(Self {
                        subcommand: Subcommand::Version,
                        ..args
                    });
                }
                // The output is always JSON.
                "--json" => continue,
                "--" => {
                    operands.extend(words.by_ref());
                    continue;
                }
                "--dir" | "--env" => {
                    return Err(format!(
                        "`{name}` is wasmtime's option, so it goes before the file"
                    ));
                }
                _ if name.starts_with('-') => {
                    return Err(format!("there is no option `{name}`; try --help"));
                }
                _ => {
                    operands.push(word);
                    continue;
                }
            };
            let value = attached.map(String::from).or_else(|| words.next());
            *option = Some(value.ok_or_else(|| format!("`{name}` needs a value"))?);
        }
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        let (subcommand, rest) = match operands.as_slice() {
            [] => (Subcommand::Explain, &[][..]),
            ["explain", rest @ ..] => (Subcommand::Explain, rest),
            ["check", rest @ ..] => (Subcommand::Check, rest),
            ["policy", "decide"] => (Subcommand::PolicyDecide, &[][..]),
            ["help"] => (Subcommand::Help, &[][..]),
            other => {
                return Err(format!(
                    "there is no subcommand `{}`; try --help",
                    other.join(" ")
                ));
            }
        };
        match (rest, &args.requests) {
            ([], _) => Ok(Self { subcommand, ..args }),
            ([command], None) => Ok(Self {
                subcommand,
                command: Some((*command).into()),
                ..args
            }),
            _ => Err("give either one shell command, in quotes, or requests".into()),
        }
    }
}
