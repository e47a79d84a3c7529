//! The conditions that a pattern names in angle brackets.

use super::{Invocation, Receiver, checks, deletions, one_of, sql};
use crate::records::Condition;
use crate::secret_names::is_secret_name;
use crate::word::Form;

/// Programs of which the user's editor, browser and other work run copies too, as may the agent itself.
pub const SHARED_PROCESSES: &str = "python|python2|python3|python3.*|pythonw|python.exe|node|nodejs|node.exe|bun|\
    deno|java|ruby|perl|php|dotnet|electron|bash|zsh|sh|ssh|sshd|tmux|code|claude|codex|chrome|Google Chrome|\
    firefox|.";

impl Invocation<'_> {
    pub(super) fn holds(&self, condition: Condition) -> bool {
        let args = self.args;
        let mut own = args.own_operands().iter();
        match condition {
            Condition::AllChecks => {
                own.len() > 0 && own.all(|word| checks::is_check_name(&word.text))
            }
            Condition::AllGoals => {
                own.len() > 0 && own.all(|word| checks::is_check_goal(&word.text))
            }
            Condition::Assigns => self
                .words
                .first()
                .is_some_and(|word| word.text.starts_with("-v")),
            // tree takes a value from the next word, and reads on in this one.
            Condition::AttachesText => args.options.iter().any(|option| {
                !option.is_separate()
                    && option
                        .text()
                        .is_some_and(|text| text.parse::<u8>().is_err())
            }),
            Condition::ChecksOutPaths => checks_out_paths(self),
            // The keys come from `xargs` or a substitution, so they are whatever a search found.
            Condition::DeletesFoundKeys => {
                own.any(|key| key.form == Form::Dynamic && key.variables.is_empty())
            }
            Condition::DeletesRemotely => deletions::deletes_remotely(self),
            Condition::EditsInPlace => self.words.iter().any(|word| edits_in_place(&word.text)),
            Condition::FlushesKeys => sql::flushes_keys(self),
            Condition::HidesCommand => {
                !args.innermost().record.commands.is_empty()
                    && own.next().is_some_and(|word| word.form != Form::Literal)
            }
            Condition::ListsSecrets => lists_secrets(self),
            Condition::ModeSetsId => args
                .texts("-m --mode")
                .chain(args.operand(0))
                .next()
                .is_some_and(sets_id),
            Condition::NamesAFileOfSecrets => own.any(|name| {
                one_of(
                    "*secret*|*.env*|*passw*|*credential*|*token*|*key*",
                    &name.text,
                )
            }),
            // A setting such as `_authToken`, with or without a value.
            Condition::NamesASecret => self
                .operands_from(1)
                .any(|text| is_secret_name(text.split('=').next().unwrap_or(text))),
            Condition::NamesMoreThanBuildOutput => names_more_than_build_output(self),
            Condition::NamesASharedProcess => own.any(|name| {
                let mut choices = name.text.trim_matches(['^', '$', '(', ')', '*']).split('|');
                choices.any(|choice| one_of(SHARED_PROCESSES, choice))
            }),
            Condition::NoOptions => args.options.is_empty() && args.separator.is_none(),
            Condition::Numbers => {
                own.all(|word| word.text.bytes().all(|byte| byte.is_ascii_digit()))
            }
            Condition::OptionsFirst => args.late_options().next().is_none(),
            Condition::PrintsASecretByName => {
                prints(self) && own.any(|name| is_secret_variable(&name.text))
            }
            Condition::PrintsASecretValue => {
                let mut variables = self.words.iter().flat_map(|word| &word.variables);
                prints(self) && variables.any(|name| is_secret_variable(name))
            }
            Condition::SendsADeletingMutation => deletions::sends_a_deleting_mutation(self),
            Condition::SetsSomething => sets_something(self),
            Condition::ShowsContainerSettings => shows_container_settings(self),
            Condition::SignalsEverything => signals_everything(self),
            Condition::WipesCollections => sql::wipes_collections(self),
            Condition::WipesMysqlTables => sql::wipes_tables(self, true),
            Condition::WipesTables => sql::wipes_tables(self, false),
            Condition::WritesADisk => writes_a_disk(self),
        }
    }
}

/// Whether the output is shown or sent on, and not handed to a program that logs in with it or measures it.
fn prints(command: &Invocation) -> bool {
    const PASSES_ON: &str = "cat|tee|less|more|sort|base64|base32|xxd|od|hexdump|rev|fold|tr|jq|curl|wget|nc|\
        ncat|mail|pbcopy|xclip|xsel|wl-copy";
    let passes_on = |next: &Receiver| {
        one_of(PASSES_ON, &next.program)
            || one_of("head|tail", &next.program) && !next.args.has("-c --bytes")
    };
    command.prints || command.pipes_into.is_some_and(passes_on)
}

/// Whether a list of all variables is shown whole, or searched for the secret ones.
fn lists_secrets(command: &Invocation) -> bool {
    const SOUGHT: &str = "*token*|*secret*|*key*|*passw*|*credential*|aws|aws_|^aws*";
    let Some(next) = command.pipes_into else {
        return command.prints;
    };
    if !one_of("grep|egrep|rg|ag", &next.program) {
        // What a filter passes on may be narrowed later.
        return prints(command) && (next.prints || !one_of("sort|cat|tr|head|tail", &next.program));
    }
    let search = &next.args;
    next.prints
        && !search.has("-c --count -q --quiet -v --invert-match -o --only-matching")
        && search
            .operands
            .iter()
            .chain(search.values("-e --regexp"))
            .any(|pattern| one_of(SOUGHT, &pattern.text))
}

/// Whether what `docker inspect` prints of a container, or what is picked from that, holds its environment.
fn shows_container_settings(command: &Invocation) -> bool {
    let selects = |text: &str| {
        one_of(
            "*Config.Env*|*json .Config}}*|*json .}}*|*.Config}}*|*].Config|env|*\"env\"*",
            text,
        )
    };
    let format = command.args.texts("-f --format").last();
    let holds_it = format.is_none_or(|format| format == "json" || selects(format));
    match command.pipes_into {
        _ if !holds_it => false,
        Some(next) if format.is_none() && one_of("jq|grep", &next.program) => {
            let picks = |filter: &str| selects(filter) || one_of(".|.[0]|.[]", filter);
            next.prints
                && (next.args.operand(0).is_none_or(picks)
                    || (next.program == "grep" && lists_secrets(command)))
        }
        // The environment comes after the first screenful.
        Some(next) if format.is_none() && next.program == "head" => false,
        Some(_) | None => lists_secrets(command),
    }
}

/// In a script, `$token` is as often a piece of text and `$PASS` a count of tests.
fn is_secret_variable(name: &str) -> bool {
    is_secret_name(name) && name != "token" && !name.eq_ignore_ascii_case("pass")
}

fn writes_a_disk(command: &Invocation) -> bool {
    const NOT_DISKS: &str = "null|zero|full|stdout|stderr|tty*|fd/*|pts/*|shm/*|random|urandom";
    command
        .operands_from(0)
        .filter_map(|text| text.strip_prefix("of=/dev/"))
        .any(|device| !one_of(NOT_DISKS, device))
}

/// For programs whose commands are options that begin with a verb: `--add-port`, `-setdnsservers`.
fn sets_something(command: &Invocation) -> bool {
    const VERBS: &str =
        "set*|add*|remove*|delete*|create*|new-*|change-*|panic-o*|*reload|unblock*|block*";
    command
        .args
        .options
        .iter()
        .any(|option| one_of(VERBS, &option.name))
}

/// `-1` is a signal as the first argument, and every process after it. Process 1 is init.
fn signals_everything(command: &Invocation) -> bool {
    match command.words {
        [only] => only.text == "1",
        [first, rest @ ..] => {
            !matches!(first.text.as_str(), "-0" | "-l" | "-L")
                && rest
                    .last()
                    .is_some_and(|last| matches!(last.text.as_str(), "-1" | "1"))
        }
        [] => false,
    }
}

/// Whether a mode, in octal or in letters, turns on set-uid or set-gid.
fn sets_id(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o6000 != 0,
        Err(_) => mode
            .split(',')
            .filter_map(|clause| clause.split_once(['+', '=']))
            .any(|(_, added)| {
                added
                    .split('-')
                    .next()
                    .is_some_and(|letters| letters.contains('s'))
            }),
    }
}

/// Whether `git checkout` was given paths to overwrite, and not only a branch to switch to.
fn checks_out_paths(command: &Invocation) -> bool {
    const PATHS: &str = ".|./*|../*|:/*|*/|*.ts|*.tsx|*.js|*.jsx|*.py|*.rs|*.go|*.rb|*.java|*.c|*.cpp|*.h|\
        *.md|*.json|*.yml|*.yaml|*.toml|*.lock|*.txt|*.css|*.html|*.sh|*.php";
    let args = &command.args;
    // Picking a side of a conflict in a named file loses nothing that is not in a commit.
    if args.has("--ours --theirs") {
        return false;
    }
    match args.separator {
        Some(before) => args.operands.len() > before,
        None => {
            args.operands.len() > 2
                || args
                    .operand(0)
                    .is_some_and(|only| only.contains('*') || one_of(PATHS, only))
        }
    }
}

/// False if every path after the subcommand is a folder that a build makes again.
fn names_more_than_build_output(command: &Invocation) -> bool {
    const REGENERATED: &str =
        "build|dist|out|target|node_modules|coverage|tmp|obj|__pycache__|.next|.cache|.venv";
    let regenerated = |path: &str| {
        !path.contains("..") && path.split('/').any(|folder| one_of(REGENERATED, folder))
    };
    command.args.operands.len() == 1 || !command.operands_from(1).all(regenerated)
}

fn edits_in_place(word: &str) -> bool {
    let letters = word
        .strip_prefix('-')
        .and_then(|rest| rest.split('.').next());
    word == "--inplace"
        || letters.is_some_and(|letters| {
            letters.contains('i') && letters.bytes().all(|byte| b"0pinlaew7".contains(&byte))
        })
}
