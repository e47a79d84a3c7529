//! Finds how the agent that runs this hook was started. Most agents tell a hook nothing of whether a
//! human is there to see a dialog, and their command line does.

use std::fs;
use std::path::Path;
use std::process::Command;

/// How far up the agent can be: there may be a shell or two between it and the hook.
const MAX_GENERATIONS: usize = 4;

struct Process {
    parent: u32,
    arguments: AgentArguments,
    /// Whether its standard input is known not to be a terminal.
    is_piped: bool,
}

/// Whether the nearest ancestor that runs `program` was given any of `words`.
pub(super) fn started_with(program: &str, words: &[&str]) -> bool {
    AgentArguments::of(program).has(words)
}

/// Whether `program` was given a prompt to answer and exit, by a flag or a pipe. With one of `serving`,
/// the pipe leads to an editor, which shows its dialogs.
pub(super) fn is_one_shot(program: &str, serving: &[&str]) -> bool {
    Process::running(program).is_some_and(|agent| {
        agent.arguments.has(&["-p", "--prompt"])
            || (agent.is_piped && !agent.arguments.has(serving))
    })
}

/// The agent's command line.
#[derive(Default)]
pub(super) struct AgentArguments(Vec<String>);

impl AgentArguments {
    /// Those of the nearest ancestor that runs `program`; none if there is no such process.
    pub fn of(program: &str) -> Self {
        Process::running(program).map_or_else(Self::default, |agent| agent.arguments)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| {
            word.split('=')
                .next()
                .is_some_and(|word| words.contains(&word))
        })
    }

    /// The values of any of `flags`, each of which takes up to `most` words.
    pub fn values(&self, flags: &[&str], most: usize) -> Vec<&str> {
        let (mut values, mut wanted) = (Vec::new(), 0);
        for word in self.0.iter().take_while(|word| *word != "--") {
            match word.split_once('=') {
                Some((flag, value)) if flags.contains(&flag) => {
                    values.push(value);
                    wanted = 0;
                }
                _ if flags.contains(&word.as_str()) => wanted = most,
                _ if word.starts_with('-') || wanted == 0 => wanted = 0,
                _ => {
                    values.push(word);
                    wanted -= 1;
                }
            }
        }
        values
    }
}

impl Process {
    fn running(program: &str) -> Option<Self> {
        let read = |pid| Self::from_proc(pid).or_else(|| Self::from_ps(pid));
        let ancestors = std::iter::successors(read(std::os::unix::process::parent_id()), |child| {
            read(child.parent)
        });
        ancestors.take(MAX_GENERATIONS).find(|process| {
            // A script comes after its interpreter and that one's options.
            let mut operands = process
                .arguments
                .0
                .iter()
                .filter(|word| !word.starts_with('-'))
                .take(2);
            operands.any(|word| {
                !word.contains(" hook ") && Path::new(word).file_stem() == Some(program.as_ref())
            })
        })
    }

    fn from_proc(pid: u32) -> Option<Self> {
        let read = |name| {
            Some(
                String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}")).ok()?)
                    .into_owned(),
            )
        };
        let is_terminal = |path: &Path| {
            ["/dev/pts/", "/dev/tty", "/dev/console"]
                .iter()
                .any(|start| path.to_string_lossy().starts_with(start))
        };
        Some(Self {
            parent: read("status")?
                .lines()
                .find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?,
            arguments: AgentArguments(
                read("cmdline")?
                    .split_terminator('\0')
                    .map(String::from)
                    .collect(),
            ),
            is_piped: fs::read_link(format!("/proc/{pid}/fd/0"))
                .is_ok_and(|input| !is_terminal(&input)),
        })
    }

    /// For systems without `/proc`. A space within an argument looks like one between two.
    fn from_ps(pid: u32) -> Option<Self> {
        let mut ps = Command::new("/bin/ps");
        let listed = ps
            .args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &pid.to_string()])
            .output();
        let line = String::from_utf8(listed.ok()?.stdout).ok()?;
        let mut words = line.split_whitespace();
        Some(Self {
            parent: words.next()?.parse().ok()?,
            arguments: AgentArguments(words.map(String::from).collect()),
            is_piped: false,
        })
    }
}
