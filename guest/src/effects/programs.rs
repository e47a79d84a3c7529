//! Applies a command's record: the paths and hosts that it uses, and whether it does anything else.

use super::access::{AccessKind, PathAccess, PathAccesses, SearchScope};
use super::{git, readers, scripts, secrets, transfers};
use crate::path;
use crate::programs::{Level, Opt, quoted};
use crate::records::{PathReader, PathRule, PathUse, Tier};
use crate::shell::Command;
use crate::word::Word;

/// What one command does.
pub struct Description<'a> {
    /// What kind of harmless command it is, or else why it is none.
    pub tier: Result<Tier, String>,
    pub accesses: PathAccesses<'a>,
    pub hosts: Vec<String>,
    /// For a project check, every word that may be a path. It is a check only if all lie in the workspace.
    pub check_paths: Vec<(String, PathAccess)>,
    /// The words that keep a test or build tool, or a script runner, from being a check.
    pub unusual: Vec<String>,
    /// True if its record does not say which words are paths.
    pub has_unknown_words: bool,
}

pub fn describe(command: &Command) -> Description<'_> {
    let (args, invocation) = (&command.parsed, command.invocation());
    if let Some(tier) = invocation.help_tier() {
        return Description::without_paths(command, Ok(tier));
    }
    let mut found = Description::without_paths(command, invocation.tier());
    let rules = args
        .levels()
        .rev()
        .find_map(|level| Some((level, level.record.paths?)));
    if let Some((level, rules)) = rules {
        for rule in rules
            .iter()
            .filter(|rule| invocation.matches(rule.when, level.start))
        {
            apply(rule, command, level, &mut found.accesses);
        }
    }
    let readers = || args.levels().rev().filter_map(|level| level.record.reader);
    for reader in readers() {
        if !found.read(reader, command) {
            found.doubt(|| {
                format!(
                    "these arguments can make {} do more than it seems to",
                    quoted(&command.program)
                )
            });
        }
    }
    let has_moved = found.accesses.folder != command.folder && args.program.reader.is_none();
    match found.tier {
        Ok(Tier::Safe) if !found.accesses.covers_globs(&command.args) => {
            found.doubt(|| "a wildcard stands where no path belongs".into());
        }
        Ok(Tier::Safe) if has_moved => found.accesses.here(AccessKind::Enter),
        Ok(Tier::Check) => found.add_check_paths(command),
        Err(_) => found.add_unusual_words(command),
        Ok(Tier::Safe) => {}
    }
    let lists_paths = rules.is_some() && args.innermost().record.tier != Some(Tier::Check);
    found.has_unknown_words =
        !lists_paths && readers().next().is_none() && found.tier != Ok(Tier::Safe);
    if found.has_unknown_words {
        transfers::mentions(&command.args, &mut found.accesses);
        // A bare word is too often no path to be taken for a secret, but a rule may deny a folder of that name.
        let is_bare = |word: &&Word| {
            word.text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && secrets::by_name(&word.text).is_none()
        };
        for word in args
            .own_operands()
            .iter()
            .filter(is_bare)
            .filter(|word| !word.text.is_empty())
        {
            found
                .accesses
                .text(&word.text, word.form, AccessKind::Mention);
        }
    }
    found
}

fn apply<'a>(rule: &PathRule, command: &'a Command, level: Level, accesses: &mut PathAccesses<'a>) {
    let usage = match rule.usage {
        PathUse::Guess => return transfers::mentions(&command.args, accesses),
        PathUse::Look => AccessKind::Look,
        PathUse::Measure => AccessKind::Measure,
        PathUse::Read => AccessKind::Read,
        PathUse::Search => AccessKind::Search(SearchScope::Linked),
        PathUse::Gather => AccessKind::Gather,
        PathUse::Mention => AccessKind::Mention,
        PathUse::Create => AccessKind::Create,
        PathUse::Append => AccessKind::Append,
        PathUse::Edit => AccessKind::Edit,
        PathUse::Overwrite => AccessKind::Overwrite,
        PathUse::Fill => AccessKind::Fill,
        PathUse::Remove => AccessKind::Remove,
        PathUse::RemoveTree => AccessKind::RemoveTree,
        PathUse::Move => AccessKind::Move,
        PathUse::Permit => AccessKind::Permit,
    };
    let args = &command.parsed;
    if !rule.of.is_empty() {
        // `sort -o -` writes a file of that name.
        let takes_dash =
            usage == AccessKind::Overwrite && level.record.reader != Some(PathReader::Download);
        for value in args
            .values(rule.of)
            .filter(|value| takes_dash || value.text != "-")
        {
            accesses.text(&value.text, value.form, usage);
        }
        return;
    }
    let operands = args
        .operands
        .iter()
        .skip(level.start + rule.skip)
        .take(rule.take);
    if rule.or_here && operands.len() == 0 {
        accesses.here(usage);
    }
    // A glob may be several words, so it is understood only if any number of them would be read alike.
    let takes_globs = rule.prefix.is_empty()
        && level
            .record
            .paths
            .into_iter()
            .flatten()
            .all(|rule| rule.take == usize::MAX);
    for word in operands {
        match word.text.strip_prefix(rule.prefix) {
            Some(_) if takes_globs => accesses.words([word], usage),
            Some(path) => accesses.text(path, word.form, usage),
            None => {}
        }
    }
}

impl<'a> Description<'a> {
    pub fn without_paths(command: &Command, tier: Result<Tier, String>) -> Self {
        Self {
            tier,
            accesses: PathAccesses::new(&command.working_folder()),
            hosts: Vec::new(),
            check_paths: Vec::new(),
            unusual: Vec::new(),
            has_unknown_words: false,
        }
    }

    /// Takes the command out of its tier, unless an earlier reason has.
    fn doubt(&mut self, reason: impl FnOnce() -> String) {
        if self.tier.is_ok() {
            self.tier = Err(reason());
        }
    }

    /// False if the command may do more than its tier says.
    fn read(&mut self, reader: PathReader, command: &'a Command) -> bool {
        use PathReader::*;
        let (words, args, accesses) =
            (command.args.as_slice(), &command.parsed, &mut self.accesses);
        match reader {
            Awk => return args.operand(0).is_some_and(scripts::awk_is_plain),
            Cd => return readers::cd(words, accesses),
            Echo => return readers::echo(words, accesses),
            Find => return readers::find(words, accesses),
            Grep => return readers::grep(args, command.is_fed, accesses),
            Jq => return args.operand(0).is_none_or(scripts::jq_is_plain),
            Printf => return readers::printf(words),
            Ripgrep => return readers::ripgrep(args, command.is_fed, accesses),
            Sed => return readers::sed(args, accesses),
            Test => return readers::test(words, accesses),
            Git => return self.tier.is_ok() && git::is_plain(args, accesses),
            GitDiff | GitLog | GitShow => return git::history(reader, args, accesses),
            GitGrep => return git::grep(args, accesses),
            GitAdd => git::add(args, accesses),
            // A work tree called `.github` would make the project's `workflows` folder run.
            GitWorktree => {
                return args
                    .operand(0)
                    .is_some_and(|folder| !path::name(folder).starts_with('.'));
            }
            // `git checkout NAME --` and `git checkout -- NAME` are about files.
            GitSwitch => return args.separator.is_none(),
            GitCommit | GitFetch | GitPush | GitRef | GitStash | GitUnstash => {}
            Forge if self.tier.is_err() => transfers::mentions(words, accesses),
            Forge => {
                accesses.here(AccessKind::Repository);
                return args.texts("-q --jq").all(scripts::jq_is_plain);
            }
            ApplyPatch => {
                let texts = words.iter().map(|word| word.text.as_str());
                texts
                    .chain(command.stdin.as_deref())
                    .for_each(|patch| transfers::patch(patch, accesses));
            }
            Chmod => transfers::chmod(words, accesses),
            Copy | Install | Link | Move | Rsync | Scp => {
                transfers::copy(reader, args, self.tier.is_ok(), accesses)
            }
            Download => self.hosts = transfers::download(args, accesses),
            // Given all that `find` finds, it removes only the empty folders.
            Rmdir => accesses.words(
                args.operands
                    .iter()
                    .filter(|word| !word.text.ends_with("/**")),
                AccessKind::Remove,
            ),
            Tar => transfers::tar(args, accesses),
            Yq => transfers::yq(args, accesses),
            Zip => transfers::zip(words, accesses),
        }
        true
    }

    fn add_unusual_words(&mut self, command: &Command) {
        let args = &command.parsed;
        let record = args.innermost().record;
        if record.tier == Some(Tier::Check) || record.command("<check>").is_some() {
            let options = args.options.iter().filter(|option| !option.is_harmless);
            let options = options.filter_map(|option| command.args.get(option.words.end - 1));
            // As in `make all SHELL=./other`.
            let settings = args
                .own_operands()
                .iter()
                .filter(|word| word.text.contains('=') && !word.text.starts_with('-'));
            self.unusual
                .extend(options.chain(settings).map(|word| word.text.clone()));
        }
    }

    fn add_check_paths(&mut self, command: &Command) {
        let args = &command.parsed;
        // A package's name may start with `@`. Any other such word names a file of more arguments.
        let is_package = |option: &Opt| {
            option.is("--filter -F -w --workspace")
                && option.text().is_some_and(|name| name.starts_with('@'))
        };
        let options = args
            .options
            .iter()
            .filter(|option| !option.is(args.program.folder) && !is_package(option));
        let values = options.filter_map(|option| {
            option
                .value
                .as_ref()
                .zip(command.args.get(option.words.end - 1))
        });
        for (word, typed) in args
            .own_operands()
            .iter()
            .map(|word| (word, word))
            .chain(values)
        {
            // As in `--cov-report=html:../out`.
            let mut pieces = word.text.split([':', '=', ',', '{']).skip(1);
            let hides_path = pieces.any(|piece| {
                piece.starts_with(['/', '~']) || piece.split('/').any(|name| name == "..")
            });
            if hides_path || word.text.starts_with(['@', '~', '-']) {
                self.doubt(|| {
                    format!(
                        "{} may be an option, or lead outside the workspace",
                        quoted(&word.text)
                    )
                });
                self.unusual.push(typed.text.clone());
            } else {
                let access = PathAccess::new(
                    &self.accesses.folder,
                    &word.text,
                    word.form,
                    AccessKind::Measure,
                );
                self.check_paths.push((typed.text.clone(), access));
            }
        }
    }
}
