//! The fixed words that a record may use, each of which names a piece of code.
//!
//! The build script reads this file too, so a record with any other word fails the build.

use serde::Deserialize;

macro_rules! vocabulary {
    ($($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($(#[$case_meta])* $case,)* }
    )*};
}

vocabulary! {
    /// How a program reads its words. By default short options bundle, and options may follow operands.
    Style {
        /// A prefix of a long option stands for it, as in git and GNU tools.
        AbbreviatedOptions,
        /// A prefix of a subcommand stands for it.
        AbbreviatedCommands,
        /// Each word is one option, with one dash or two, as in Go programs.
        Unbundled,
        /// Its options end at the first operand or subcommand.
        OptionsFirst,
        /// Every version of it reads options after operands, which BSD's tools do not.
        AnyOrder,
        /// Its first word holds options even without a dash.
        DashOptional,
        /// What follows `--` goes to another tool, whose options the record lists too.
        ReadsPastDashes,
        /// It has no options in the usual sense.
        Verbatim,
        /// Its name may end in a version, as `python3.12` does.
        Versioned,
    }

    /// Where a program that is not the system's comes from.
    Source {
        Npm,
        Pypi,
        /// A script in the project, such as `manage.py`, `./gradlew` or `bin/rails`.
        Project,
    }

    /// When `--help` and `--version` are harmless. By default that is when one of them is the only word.
    Help {
        /// `--help` also after any subcommand that the record lists.
        Commands,
        /// The program loads the project's code first, so they are project checks.
        Check,
        Never,
    }

    /// What becomes of a command that another one runs. By default it may mean anything.
    Passage {
        /// It runs just as it would alone.
        Transparent,
        /// It runs with the project's own tools and dependencies.
        Runner,
    }

    /// Which of a wrapper's words are the command.
    Wrapped {
        /// The operands after its own.
        Operands,
        /// The words after `--`.
        AfterDashes,
        /// The operands after its own, joined and given to a shell.
        Joined,
        /// All its words, joined, are shell text.
        AllWords,
        /// The first operand is shell text.
        FirstOperand,
        /// Each word with a space in it is shell text.
        Phrases,
        /// Only the value of an option.
        Nothing,
        Shell,
        Find,
        Xargs,
        NixRun,
    }

    /// What a program prints, as far as the next command of a pipeline can be told.
    Output {
        Words,
        Formatted,
        Found,
        Input,
        /// Its input, unless it is given files.
        InputOrFiles,
    }

    /// What a program does to a path.
    PathUse {
        Look,
        Measure,
        Read,
        /// Reads it and everything below it, through links.
        Search,
        /// Copies, archives or sends it and everything below it.
        Gather,
        /// Is given it, and may do anything with it.
        Mention,
        /// As `mention`, for every word that looks like a path.
        Guess,
        Create,
        Append,
        Edit,
        Overwrite,
        /// Writes names that are not known into it.
        Fill,
        Remove,
        RemoveTree,
        Move,
        /// Changes its mode, owner or attributes.
        Permit,
    }

    /// Code that finds the paths of a program whose words are a language of their own.
    PathReader {
        ApplyPatch,
        Awk,
        Cd,
        Chmod,
        Copy,
        Download,
        Echo,
        Find,
        Forge,
        Git,
        GitAdd,
        GitCommit,
        GitDiff,
        GitFetch,
        GitGrep,
        GitLog,
        GitPush,
        GitRef,
        GitShow,
        GitStash,
        GitSwitch,
        GitUnstash,
        GitWorktree,
        Grep,
        Install,
        Jq,
        Link,
        Move,
        Printf,
        Ripgrep,
        Rmdir,
        Rsync,
        Scp,
        Sed,
        Tar,
        Test,
        Yq,
        Zip,
    }

    /// What a pattern cannot say in words. It is written in angle brackets.
    Condition {
        AllChecks,
        AllGoals,
        Assigns,
        AttachesText,
        ChecksOutPaths,
        DeletesFoundKeys,
        DeletesRemotely,
        EditsInPlace,
        FlushesKeys,
        HidesCommand,
        ListsSecrets,
        ModeSetsId,
        NamesAFileOfSecrets,
        NamesASecret,
        NamesASharedProcess,
        NamesMoreThanBuildOutput,
        NoOptions,
        Numbers,
        OptionsFirst,
        PrintsASecretByName,
        PrintsASecretValue,
        SendsADeletingMutation,
        SetsSomething,
        ShowsContainerSettings,
        SignalsEverything,
        WipesCollections,
        WipesMysqlTables,
        WipesTables,
        WritesADisk,
    }
}
