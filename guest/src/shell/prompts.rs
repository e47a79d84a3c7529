//! The commands, other than shells, that open a prompt and run whatever is typed at it.

use super::command::is_shell;
use super::{Command, wrappers};
use crate::options::Syntax;
use crate::path;
use crate::word::Word;

/// Whether the command waits for commands or code, given a terminal.
pub fn opens(command: &Command) -> bool {
    let words = command.args.as_slice();
    // The options that leave it a prompt, and each operand that does so on its own. "" stands for none, and "*" for any.
    let (options, operands): (_, &[&str]) = match command
        .program
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    {
        // With `-i` the prompt comes after the script.
        "python" | "pypy" if words.first().is_some_and(|word| word.text == "-i") => return true,
        "python" | "pypy" | "ipython" | "py" => ("-B -E -i -I -O -q -s -S -u -W= -X=", &["", "-"]),
        "node" | "nodejs" | "ts-node" | "tsx" => ("-i --interactive -r= --require=", &["", "-"]),
        "deno" => ("-A --allow-all", &["", "repl"]),
        "irb" | "pry" | "lua" | "ghci" | "iex" | "erl" | "jshell" | "julia" | "tclsh" => {
            ("", &[""])
        }
        "pwsh" | "xonsh" | "elvish" => ("-NoLogo -NoProfile", &[""]),
        "tmux" => (
            "-A -s= -t=",
            &["", "new", "new-session", "a", "attach", "attach-session"],
        ),
        "screen" => ("-r -R -x -S=", &[""]),
        "nix-shell" => ("--pure -p= --packages=", &[""]),
        "poetry" | "pipenv" | "hatch" | "pixi" | "devbox" | "adb" => ("", &["shell"]),
        "$SHELL" | "${SHELL}" => ("-i -l --login", &[""]),
        "nix" => ("", &["develop", "repl"]),
        "rails" => ("-e=", &["c", "console", "dbconsole"]),
        "psql" => ("-d= -h= -p= -U=", &["*"]),
        "mysql" | "mariadb" => ("-D= -h= -p=? -P= -u=", &["*"]),
        "sqlite" => ("-box -column -header -readonly", &["*"]),
        "mongosh" if !words.iter().any(|word| word.text.ends_with(".js")) => ("", &["*"]),
        "redis-cli" => ("-h= -n= -p= -u=", &[""]),
        "docker" | "podman" | "kubectl" => return runs_a_shell(words),
        "vagrant" | "minikube" => ("", &["ssh"]),
        // Its first operand is a file and its second a command. Projects give their own files this name too.
        "script" if matches!(command.name.text.as_str(), "script" | "/usr/bin/script") => {
            ("-a -e -f -F -q --append --flush --quiet --return", &["*"])
        }
        "ssh" => return logs_in(words),
        _ => return false,
    };
    let args = Syntax::new(options).read(words);
    args.unknown.is_none()
        && args.operands.len() <= 1
        && (operands == ["*"] || operands.contains(&args.operand(0).unwrap_or("")))
}

/// A new container whose command is a shell that is given the input.
fn runs_a_shell(words: &[Word]) -> bool {
    let args = Syntax::new(
        "-c= -e= -l=? -n= -p= -u= -v= -w= --env= --name= --network= --platform= --user= --volume=",
    )
    .read(words);
    let operands: Vec<_> = args
        .operands
        .iter()
        .map(|word| word.text.as_str())
        .collect();
    matches!(operands[..], ["run", _, program] | ["container", "run", _, program] if is_shell(path::name(program)))
        && args.has("-i --interactive --stdin")
        && !args.has("-c -d --detach")
}

fn logs_in(words: &[Word]) -> bool {
    let args = Syntax::new(wrappers::SSH).read(words);
    // Git hosts give their `git` account no shell. Logging in to it, or with `-T`, is how a key is tested.
    matches!(args.operands.as_slice(), [host] if !host.text.starts_with("git@"))
        && !args.has("-G -N -n -O -Q -T -V -W")
}
