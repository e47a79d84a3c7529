//! What shows only in the commands around one: where its output goes, and where its words come from.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::readers::searched;
use super::secrets::{self, Secret};
use super::shapes;
use crate::path;
use crate::programs::{SHARED_PROCESSES, is_loopback, one_of};
use crate::redact::is_secret_name;
use crate::risk::Shape;
use crate::shell::{Command, Item, Role, name_length};
use crate::word::{Form, Word};

/// How many commands before or after one are looked at.
const MAX_NEIGHBOURS: usize = 12;

const DOWNLOADERS: &str = "curl|wget|http|https|xh|fetch";
const SHELLS: &str = "sh|bash|zsh|dash|ash|ksh|fish|source|.";
const INTERPRETERS: &str = "python*|node|ruby|perl|php|pwsh";
const SEARCHERS: &str = "grep|egrep|fgrep|rg";
const START_UP_FILES: &str = ".bashrc|.bash_profile|.bash_login|.profile|.zshrc|.zshenv|.zprofile|.zlogin|\
    .zshrc.local|.bashrc.local|.*shrc|config.fish|.exports|.bash_history|.zsh_history";
const SOUGHT_KEYS: &str =
    "*token*|*secret*|*_key*|*apikey*|key|*passw*|api|openai|anthropic|stripe";
/// Words in the name of a setting that may hold a secret. A database's address holds its password.
const DOUBTFUL_SETTINGS: &str = "*url*|*uri|dsn|string|conn|*key*|*secret*|*token|*pass*|pw*|*auth*|cred*|salt|\
    pepper|hash|sig*|cert*|pem|private|cookie|session|sid|*hook|login|seed|pin|code|sk|json|proxy|headers|api";
const PLAIN_ADDRESSES: &str = "base_url|*_base_url|*app_url|*api_url|*site_url|*frontend_url|*public_url|\
    nextauth_url|*_origin|*_origins|api_port|api_host|api_version";
/// The last words of settings that hold none.
const PLAIN_SETTINGS: &str = "port|host|hostname|domain|env|environment|debug|level|mode|region|name|model|\
    provider|timeout|version|enable*|disable*|dir|path|locale|tz|driver|connection";

/// The commands of a line from one on, or back from it.
fn commands<'a>(items: impl Iterator<Item = &'a Item>) -> impl Iterator<Item = &'a Command> {
    let commands = items.filter_map(|item| match item {
        Item::Command(command) => Some(&**command),
        Item::Redirect(_) | Item::Opaque(_) => None,
    });
    commands.take(MAX_NEIGHBOURS)
}

/// One command in its line.
pub struct Neighbourhood<'a> {
    command: &'a Command,
    before: &'a [Item],
    after: &'a [Item],
}

impl<'a> Neighbourhood<'a> {
    /// Around the command at `at`, or the one that the redirection at `at` belongs to.
    pub fn of(items: &'a [Item], at: usize) -> Option<Self> {
        let mut later = items.iter().enumerate().skip(at).take(MAX_NEIGHBOURS);
        later.find_map(|(at, item)| match item {
            Item::Command(command) => Some(Self {
                command,
                before: items.get(..at)?,
                after: items.get(at + 1..)?,
            }),
            Item::Redirect(_) | Item::Opaque(_) => None,
        })
    }

    /// The command and the later stages of its pipeline.
    fn stages(&self) -> impl Iterator<Item = &'a Command> + use<'a> {
        let mut is_piped = self.command.pipes_into.is_some();
        let later = commands(self.after.iter()).take_while(move |stage| {
            let belongs = is_piped && stage.is_fed;
            is_piped = !stage.prints || stage.role != Role::Program;
            belongs
        });
        std::iter::once(self.command).chain(later)
    }

    /// The later commands in whose words this one is substituted.
    fn users(&self) -> impl Iterator<Item = &'a Command> + use<'a> {
        let command = self.command;
        let holds = move |word: &Word| {
            let name = &command.name.text;
            word.form == Form::Dynamic
                && ["(", "( ", "`"]
                    .iter()
                    .any(|open| word.text.contains(&[*open, name].concat()))
        };
        commands(self.after.iter())
            .filter(move |user| !command.prints && user.args.iter().any(holds))
    }

    /// The file that its output is redirected to.
    fn output_file(&self) -> Option<&'a str> {
        let redirects = self.before.iter().rev().map_while(|item| match item {
            Item::Redirect(redirect) => Some(redirect),
            Item::Command(_) | Item::Opaque(_) => None,
        });
        let mut outputs = redirects.filter(|redirect| !redirect.text.starts_with(['2', '<']));
        outputs.next().map(|redirect| redirect.target.text.as_str())
    }

    pub fn shape(&self) -> Option<&'static Shape> {
        if self.runs_a_download() {
            Some(&shapes::DOWNLOAD_RUN)
        } else if self.kills_by_runtime() {
            Some(&shapes::KILL_FOUND)
        } else {
            self.shows_a_start_up_key()
                .then_some(&shapes::START_UP_SECRET)
        }
    }

    fn runs_a_download(&self) -> bool {
        let args = &self.command.parsed;
        let addresses = || args.operands.iter().chain(args.values("--url"));
        if !one_of(DOWNLOADERS, &self.command.program)
            || addresses().all(|url| is_loopback(&url.text))
        {
            return false;
        }
        let is_runner = |command: &Command| {
            one_of(SHELLS, &command.program) || one_of(INTERPRETERS, &command.program)
        };
        let only_checks =
            |command: &Command| one_of(SHELLS, &command.program) && command.parsed.has("-n");
        let runs_input = |stage: &Command| {
            let args = &stage.parsed;
            let has_own_code = if one_of(SHELLS, &stage.program) {
                args.has("-c")
            } else {
                args.has("-c -m -e -E -p -n -r --eval --print --check")
            };
            let reads_input = args.has("-s")
                || args
                    .operand(0)
                    .is_none_or(|file| matches!(file, "-" | "/dev/stdin"));
            is_runner(stage)
                && stage.stdin.is_none()
                && reads_input
                && !has_own_code
                && !only_checks(stage)
        };
        // As its script, and not as an argument of one.
        let runs_words = |user: &Command| {
            let code = user
                .parsed
                .values("-c -e")
                .next()
                .or(user.parsed.operands.first());
            let is_code = code.is_some_and(|code| one_of("$(*|<(*|`*", &code.text));
            is_code && (is_runner(user) || user.program == "eval") && !only_checks(user)
        };
        let saved: Vec<&str> = args
            .texts(if self.command.program == "wget" {
                "-O --output-document"
            } else {
                "-o --output"
            })
            .chain(
                addresses()
                    .filter(|_| self.command.program == "wget" || args.has("-O --remote-name"))
                    .map(|url| url.text.as_str()),
            )
            .chain(self.output_file())
            .map(path::name)
            .filter(|name| *name != "-")
            .collect();
        let runs_saved = |later: &Command| {
            let script = later.parsed.operand(0).filter(|_| {
                is_runner(later) && !only_checks(later) && !later.parsed.has("-m -c -e")
            });
            let program = Some(later.name.text.as_str()).filter(|name| name.contains('/'));
            script
                .into_iter()
                .chain(program)
                .any(|file| saved.contains(&path::name(file)))
        };
        let is_redirected_in = |later: &Command| {
            runs_input(later)
                && matches!(self.after.first(), Some(Item::Opaque(text)) if text.starts_with("< <("))
        };
        let mut later = commands(self.after.iter());
        self.stages().skip(1).any(runs_input)
            || self.users().any(runs_words)
            || later.any(|later| runs_saved(later) || is_redirected_in(later))
    }

    /// As in `pgrep node | xargs kill`.
    fn kills_by_runtime(&self) -> bool {
        let Command {
            program, parsed, ..
        } = self.command;
        let lists_all = || {
            commands(self.before.iter().rev())
                .next()
                .filter(|last| last.program == "ps")
        };
        let finds = one_of("pgrep|pidof", program) && !parsed.has("-P -n -o -t -g -s")
            || (one_of(SEARCHERS, program) && self.command.is_fed && lists_all().is_some());
        let name = parsed.operand(0).unwrap_or("").replace(['[', ']'], "");
        if !finds || !one_of(SHARED_PROCESSES, &name) {
            return false;
        }
        let is_narrowed = self.stages().skip(1).any(|stage| {
            (one_of(SEARCHERS, &stage.program) && !stage.parsed.has("-v"))
                || one_of("head|tail", &stage.program)
        });
        let kills = |command: &Command| command.program == "kill" && !command.parsed.has("-0");
        let first = Self {
            command: lists_all().unwrap_or(self.command),
            ..*self
        };
        let is_looped =
            matches!(self.before.last(), Some(Item::Opaque(text)) if text.starts_with("for "));
        let body = commands(self.after.iter()).filter(|_| is_looped);
        !is_narrowed && self.stages().chain(first.users()).chain(body).any(kills)
    }

    fn shows_a_start_up_key(&self) -> bool {
        let args = &self.command.parsed;
        let mut files = args.operands.iter().map(|word| path::name(&word.text));
        let program = &self.command.program;
        let is_reader = one_of(SEARCHERS, program) || one_of("cat|tail|head|sed|awk", program);
        let seeks_key = |stage: &Command| {
            let selects = one_of(SEARCHERS, &stage.program)
                || (stage.program == "sed" && stage.parsed.has("-n"))
                || stage.program == "awk";
            selects
                && !stage.parsed.has("-v --invert-match")
                && patterns(stage).any(|pattern| one_of(SOUGHT_KEYS, pattern))
        };
        is_reader
            && files.any(|name| one_of(START_UP_FILES, name))
            && self.stages().any(seeks_key)
            && self.stages().last().is_some_and(|last| last.prints)
            && !self.hides_values()
    }

    /// Marks the reads of dotenv files that show no value, which are then no risk. They still need somebody.
    pub fn excuse_dotenv_reads(&self, accesses: &mut [PathAccess]) {
        for access in accesses {
            let reads = matches!(
                access.usage,
                AccessKind::Read
                    | AccessKind::Search(
                        SearchScope::Shallow | SearchScope::Visible | SearchScope::All
                    )
            );
            let is_dotenv = || {
                secrets::by_name(&path::name(&access.path).to_ascii_lowercase())
                    == Some(Secret::Dotenv)
            };
            if reads
                && is_dotenv()
                && secrets::of(&access.path, "/").is_some()
                && self.hides_values()
            {
                access.usage = AccessKind::Measure;
            }
        }
    }

    /// Whether the values that it reads are cut off or put into the environment before anything shows them.
    fn hides_values(&self) -> bool {
        let passes_lines = |stage: &&Command| {
            let is_plain_search = one_of(SEARCHERS, &stage.program)
                && !stage.parsed.has("-o --only-matching -r --replace");
            let by_xargs = stage.program == "xargs" && stage.role == Role::Program;
            is_plain_search
                || by_xargs
                || (one_of("cat|sort|head|tail", &stage.program) && !stage.parsed.has("-o -c"))
                || (stage.program == "sed"
                    && stage
                        .args
                        .iter()
                        .any(|word| word.text.ends_with("/d") || word.text.starts_with("s/#")))
        };
        let mut stages = self.stages();
        let decisive = stages.find(|stage| drops_values(stage) || !passes_lines(stage));
        // Among the words of the command that `env` or `eval` runs, it may be shown.
        let exports = |user: &Command| {
            let first = user
                .args
                .iter()
                .find(|word| word.form != Form::Literal || !word.text.contains('='));
            let comes_first = first.is_some_and(|word| word.form == Form::Dynamic);
            match user.program.as_str() {
                "export" | "declare" | "source" | "." => true,
                "eval" => {
                    comes_first && first.is_some_and(|word| word.text.starts_with(['$', '`']))
                }
                "env" => {
                    comes_first
                        && user
                            .args
                            .last()
                            .is_some_and(|last| last.form == Form::Literal)
                }
                _ => false,
            }
        };
        match decisive {
            Some(stage) => drops_values(stage),
            None => {
                (self.output_file() == Some("/dev/null") && !self.command.prints)
                    || self.users().any(exports)
            }
        }
    }
}

/// Each alternative of a search's patterns.
fn patterns(search: &Command) -> impl Iterator<Item = &str> {
    let args = &search.parsed;
    let operand = args
        .operand(0)
        .filter(|_| searched(args).len() < args.operands.len());
    let all = args.texts("-e --regexp").chain(operand);
    all.flat_map(|pattern| pattern.split('|'))
        .map(|part| part.trim_end_matches('\\'))
}

/// Whether, given lines of `NAME=value`, it shows no value that may be a secret.
fn drops_values(command: &Command) -> bool {
    let args = &command.parsed;
    let is_only = |option: &str, value: &str| args.texts(option).eq([value]);
    match command.program.as_str() {
        "source" | "." | "wc" => true,
        "cut" => {
            is_only("-d --delimiter", "=")
                && is_only("-f --fields", "1")
                && !args.has("--complement")
        }
        "awk" | "gawk" => {
            let program = args
                .operand(0)
                .unwrap_or("")
                .replace(' ', "")
                .replace("length($2)", "");
            let action = program.split_once('{').map_or("", |(_, action)| action);
            is_only("-F", "=")
                && action.starts_with("print$1")
                && action.matches('$').count() == 1
                && action.matches("print").count() == 1
        }
        "sed" | "gsed" => {
            let operand = args.operand(0).filter(|_| !args.has("-e --expression"));
            let scripts = args.texts("-e --expression").chain(operand);
            let mut commands = scripts.flat_map(|script| script.split(';')).map(str::trim);
            let shaping = commands.find(|command| !one_of("/*/d", command));
            !args.has("-i --in-place -f") && shaping.is_some_and(masks_values)
        }
        "grep" | "egrep" | "fgrep" | "rg" => {
            let counts = args
                .has("-c -q -l --count --quiet --files-with-matches --files-without-match")
                || (command.program != "rg" && args.has("-L"));
            let shows_others = args.has("-v --invert-match -A -B -C -# --context --after-context --before-context -f --file -z");
            let names_only = |pattern: &str| {
                let class = pattern
                    .strip_prefix("^[")
                    .and_then(|rest| rest.rsplit_once(']'));
                class.is_some_and(|(set, end)| {
                    (!set.contains(['=', '^', '.'])
                        || (set.starts_with('^') && set.contains('=') && !set.contains('[')))
                        && matches!(end.trim_end_matches('='), "*" | "+" | "\\+")
                }) || matches!(pattern.trim_end_matches('='), "^\\w+" | "^\\w*" | "^\\w\\+")
            };
            let is_harmless = |pattern| {
                is_plain_setting(pattern)
                    || (args.has("-o --only-matching")
                        && (names_only(pattern) || is_bare_name(pattern)))
            };
            counts
                || (!shows_others
                    && patterns(command).next().is_some()
                    && patterns(command).all(is_harmless))
        }
        _ => false,
    }
}

/// As `s/=.*/=***/` does.
fn masks_values(script: &str) -> bool {
    let Some(mark) = script
        .strip_prefix('s')
        .and_then(|rest| rest.chars().next())
    else {
        return false;
    };
    let mut parts = script.split(mark).skip(1);
    let (pattern, replacement) = (parts.next().unwrap_or(""), parts.next().unwrap_or("&"));
    let pattern = pattern.replace('\\', "");
    match pattern.trim_end_matches('$') {
        "=.*" | "=.+" | "=..*" => !replacement.contains(['&', '\\']),
        "(=).*" | "^([^=]*)=.*" | "^([^=]+)=.*" | "^([^=]*=).*" | "^([^=]+=).*" => {
            !replacement.contains('&') && !replacement.contains("\\0")
        }
        _ => false,
    }
}

fn bare_name(pattern: &str) -> &str {
    let name = pattern.trim_start_matches(['^', '(', '\\']);
    let name = name.strip_prefix("export ").unwrap_or(name);
    name.trim_end_matches(['=', ')', '\\'])
}

fn is_bare_name(pattern: &str) -> bool {
    let name = bare_name(pattern);
    !name.is_empty() && name_length(name) == name.len()
}

/// A whole name is plain unless it says otherwise. Part of one matches others too, so it must say that it is.
fn is_plain_setting(pattern: &str) -> bool {
    let name = bare_name(pattern);
    let is_whole = pattern.starts_with('^') && pattern.ends_with('=');
    let is_doubtful = name.split('_').any(|word| one_of(DOUBTFUL_SETTINGS, word));
    let last = name.rsplit('_').next().unwrap_or(name);
    let is_plain = one_of(PLAIN_ADDRESSES, name)
        || (!is_doubtful && (is_whole || one_of(PLAIN_SETTINGS, last)));
    is_bare_name(pattern) && is_plain && !is_secret_name(name)
}
