//! The commands, other than shells, that open a prompt and run whatever is typed at it.

use super::wrappers;
use crate::options::Syntax;
use crate::word::Word;

/// Whether `program` with these arguments waits for commands or code on a terminal.
pub fn opens(program: &str, words: &[Word]) -> bool {
    // The options that leave it a prompt, and the operands that start one.
    let (options, operands) = match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "pypy" | "ipython" | "py" => ("-i -q -u", ""),
        "node" | "nodejs" | "ts-node" | "tsx" => ("-i --interactive", ""),
        "deno" | "irb" | "pry" | "lua" | "ghci" | "iex" | "erl" | "jshell" | "julia" | "tclsh" => ("", ""),
        "pwsh" | "xonsh" | "elvish" | "tmux" | "screen" => ("", ""),
        "nix-shell" => ("--pure", ""),
        "poetry" | "pipenv" | "hatch" | "pixi" | "devbox" | "adb" => ("", "shell"),
        "vagrant" | "minikube" => ("", "ssh"),
        "script" => return starts_recording(words),
        "ssh" => return logs_in(words),
        _ => return false,
    };
    let args = Syntax::new(options).read(words);
    let given = args.operands.iter().map(|word| word.text.as_str());
    args.unknown.is_none() && given.eq(operands.split_ascii_whitespace())
}

/// `script` starts a shell unless it is given a command. Its first operand is a file.
fn starts_recording(words: &[Word]) -> bool {
    let args = Syntax::new("-a -e -f -F -q --append --flush --quiet --return").read(words);
    args.unknown.is_none() && args.operands.len() <= 1
}

fn logs_in(words: &[Word]) -> bool {
    let args = Syntax::new(wrappers::SSH).read(words);
    // Git hosts give their `git` account no shell, and logging in to it is how a key is tested.
    matches!(args.operands.as_slice(), [host] if !host.text.starts_with("git@"))
        && !args.has("-G -N -n -O -Q -V -W")
}
