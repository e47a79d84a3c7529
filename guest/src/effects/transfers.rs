//! Which paths the programs outside the outright tier read, write, move and remove.
//!
//! These readings only add operations and risks, so an option that they miss costs a risk and never grants one.

use super::access::{AccessKind, PathAccesses};
use super::programs::is_portable;
use crate::options::{Args, Syntax};
use crate::path;
use crate::word::{Form, Word};
use sayso::wire::PatchHeader;

/// Adds the files that a patch of the `*** Begin Patch` kind names to `accesses`.
pub fn patch(text: &str, accesses: &mut PathAccesses<'_>) {
    let mut headers = text.lines().filter_map(PatchHeader::of).peekable();
    while let Some((header, path)) = headers.next() {
        let usage = match header {
            PatchHeader::Update if matches!(headers.peek(), Some((PatchHeader::Move, _))) => {
                AccessKind::Move
            }
            PatchHeader::Update => AccessKind::Edit,
            PatchHeader::Add | PatchHeader::Move => AccessKind::Overwrite,
            PatchHeader::Delete => AccessKind::Remove,
        };
        accesses.text(path, Form::Literal, usage);
    }
}

/// Adds the paths that `program` uses to `accesses`.
pub fn read<'a>(program: &str, words: &'a [Word], accesses: &mut PathAccesses<'a>) {
    let mut each = |options, skip, usage| {
        let args = Syntax::new(options).read(words);
        accesses.words(args.operands.iter().copied().skip(skip), usage);
    };
    match program {
        "rm" | "grm" | "srm" => {
            let args = Syntax::new("--recursive --help").abbreviated().read(words);
            if !args.has("--help") {
                each(
                    "",
                    0,
                    if args.has("-r -R --recursive") {
                        AccessKind::RemoveTree
                    } else {
                        AccessKind::Remove
                    },
                );
            }
        }
        "rimraf" | "trash" | "trash-put" | "del-cli" => each("", 0, AccessKind::RemoveTree),
        "unlink" => each("", 0, AccessKind::Remove),
        // Given all that `find` finds, it removes only the empty folders.
        "rmdir" => accesses.words(
            Syntax::new("")
                .read(words)
                .operands
                .into_iter()
                .filter(|word| !word.text.ends_with("/**")),
            AccessKind::Remove,
        ),
        "shred" => each("-n= -s= --iterations= --size=", 0, AccessKind::Remove),
        "truncate" | "fallocate" | "sponge" => {
            each("-s= --size= -r= -l=", 0, AccessKind::Overwrite)
        }
        "mkfifo" | "mknod" => each("-m=", 0, AccessKind::Create),
        "chown" | "chgrp" | "chflags" => each("", 1, AccessKind::Permit),
        // A mode such as `-w` reads as an option.
        "chmod" | "chattr" | "setfacl" | "xattr" => {
            let is_mode = |word: &&Word| {
                word.text
                    .bytes()
                    .all(|byte| b"01234567ugoarwxXsti+-=,".contains(&byte))
                    && !word.text.bytes().all(|byte| byte.is_ascii_alphabetic())
            };
            accesses.words(
                words
                    .iter()
                    .filter(|word| !word.text.starts_with('-') && !is_mode(word)),
                AccessKind::Permit,
            );
        }
        "vi" | "vim" | "nvim" | "nano" | "pico" | "emacs" | "ed" | "ex" | "sudoedit"
        | "dos2unix" | "unix2dos" => {
            each("-c= -u=", 0, AccessKind::Edit);
        }
        "less" | "more" | "most" | "bat" | "batcat" | "view" | "zcat" | "pr" | "base32"
        | "source" | "." => each("", 0, AccessKind::Read),
        "ag" | "ack" | "zgrep" | "ugrep" => each("-A= -B= -C= -G= -g=", 1, AccessKind::Gather),
        "sd" => each("-f=", 2, AccessKind::Edit),
        "gzip" | "bzip2" | "xz" | "zstd" => {
            let keeps = Syntax::new("")
                .read(words)
                .has("-c -k -l -t --stdout --keep");
            each(
                "-o=",
                0,
                if keeps {
                    AccessKind::Read
                } else {
                    AccessKind::Move
                },
            );
        }
        "perl" | "ruby" | "yq" if words.iter().any(|word| edits_in_place(&word.text)) => {
            each(
                "-e= -E= -i=? -M= -I=",
                usize::from(program == "yq"),
                AccessKind::Edit,
            );
        }
        "yq" | "gojq" | "jaq" | "dasel" => {
            let args = Syntax::new("-f= --file= -I= -o= -p= -r=? -w=").read(words);
            let verb = usize::from(matches!(
                args.operand(0),
                Some("e" | "eval" | "ea" | "eval-all")
            ));
            // Where a file is named too, the first operand is a filter, in which `.env` is a key.
            let filter = usize::from(args.operands.len() > verb + 1 || args.has("-f --file"));
            accesses.words(
                args.operands.iter().copied().skip(verb + filter),
                AccessKind::Mention,
            );
            accesses.values(&args.options, "-f --file", AccessKind::Mention);
        }
        "patch" => {
            let args = Syntax::new("-p= -i= -o= -d= --input= --output= --directory=").read(words);
            accesses.words(args.operands.first().copied(), AccessKind::Edit);
            accesses.values(&args.options, "-o --output", AccessKind::Overwrite);
            accesses.values(&args.options, "-d --directory", AccessKind::Fill);
        }
        "mv" | "gmv" | "ln" | "link" | "install" | "rsync" | "scp" | "ditto" | "gcp" => {
            copy(program, words, accesses);
        }
        "dd" => {
            for word in words {
                match word.text.split_once('=') {
                    Some(("if", file)) => accesses.text(file, word.form, AccessKind::Read),
                    Some(("of", file)) => accesses.text(file, word.form, AccessKind::Overwrite),
                    Some(_) | None => {}
                }
            }
        }
        "tar" | "gtar" | "bsdtar" => tar(words, accesses),
        "zip" | "7z" | "7za" => {
            let kept = words
                .iter()
                .take_while(|word| !matches!(word.text.as_str(), "-x" | "--exclude"));
            accesses.words(
                kept.filter(|word| !word.text.starts_with('-')).skip(1),
                AccessKind::Gather,
            );
        }
        "unzip" => accesses.values(
            &Syntax::new("-d=").read(words).options,
            "-d",
            AccessKind::Fill,
        ),
        "curl" | "wget" => download(program, words, accesses),
        "openssl" => {
            let args = Syntax::new("-in= -out= -keyout=").unbundled().read(words);
            // Asked for a certificate or a public key, it shows nothing private.
            if !matches!(args.operand(0), Some("x509" | "req" | "crl" | "verify"))
                && !args.has("-pubout -pubin")
            {
                accesses.values(&args.options, "-in", AccessKind::Read);
            }
            accesses.values(&args.options, "-out -keyout", AccessKind::Overwrite);
        }
        "ssh-keygen" => {
            let args = Syntax::new("-f= -t= -b= -C= -N= -P= -E= -F= -R= -Y=").read(words);
            if !args.has("-l -y -e -F -R -L -B -Y -H") {
                accesses.values(&args.options, "-f", AccessKind::Overwrite);
            }
        }
        // These name a secret without showing or changing it.
        "ssh" | "ssh-add" | "ssh-copy-id" | "venv" | "virtualenv" | "uv" | "direnv" | "export"
        | "local" | "declare" | "pushd" | "lsof" | "exa" | "eza" | "lsattr" | "getfacl"
        | "namei" | "locate" | "man" | "sayso" | "keytool" => {}
        _ => mentions(words, accesses),
    }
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

/// Any word of an unknown program may be a path. The value of an option such as `--env-file` or `--key`
/// is left out: the program uses that secret, as it is meant to be used, and does not show it.
pub fn mentions(words: &[Word], accesses: &mut PathAccesses) {
    let configures = |option: &str| {
        let name = option.trim_start_matches('-').to_ascii_lowercase();
        let parts = [
            "key", "cert", "env", "config", "identity", "cred", "ssl", "tls", "ignore", "exclude",
            "secret", "pass",
        ];
        matches!(
            name.as_str(),
            "i" | "e"
                | "k"
                | "v"
                | "ca"
                | "pem"
                | "volume"
                | "mount"
                | "name"
                | "m"
                | "message"
                | "title"
        ) || !name.starts_with("from") && parts.iter().any(|part| name.contains(part))
    };
    let mut option = None;
    for word in words {
        let (name, value) = match word.text.split_once('=') {
            Some((name, value)) if name.starts_with('-') => (Some(name), value),
            Some((_, value)) => (option, value.strip_prefix('@').unwrap_or("")),
            None if word.text.starts_with('-') => (None, ""),
            None => (option, word.text.trim_start_matches('@')),
        };
        option =
            Some(word.text.as_str()).filter(|text| text.starts_with('-') && !text.contains('='));
        let is_path = value.contains(['.', '/', '_'])
            && !value
                .split_once(':')
                .is_some_and(|(_, rest)| rest.starts_with("//"))
            && (value.starts_with('/') || !value.contains([' ', '\n', '(']));
        if is_path && !name.is_some_and(configures) {
            accesses.text(value, word.form, AccessKind::Mention);
        }
    }
}

/// Reads `cp` and the programs that take the same operands. True for a plain copy of files.
pub fn copy<'a>(program: &str, words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let syntax = Syntax::new(match program {
        "rsync" => {
            "-e= --rsh= --exclude= --include= --exclude-from= --filter= -f= --chmod= --port="
        }
        "scp" => "-i= -P= -o= -F= -J= -l= -c= -S=",
        "install" => "-m= -o= -g= -t= --mode= --owner= --group= --target-directory=",
        _ => "-f -n -p -v -t= -S= --target-directory= --suffix=",
    });
    let args = syntax.read(words);
    if program == "rsync" && args.has("-n --dry-run") || args.has("--help") {
        return false;
    }
    let named = args
        .options
        .iter()
        .rfind(|option| option.is("-t --target-directory"));
    let here = Word::literal(".");
    let (sources, target, form) = match (
        named.and_then(|option| Some((option.value?, option.word.form))),
        args.operands.as_slice(),
    ) {
        _ if program == "install" && args.has("-d --directory") => {
            accesses.words(args.operands.iter().copied(), AccessKind::Create);
            return false;
        }
        (Some((folder, form)), all) => (all, folder, form),
        (None, all @ [_]) if program == "ln" => (all, here.text.as_str(), Form::Literal),
        (None, [sources @ .., last]) => (sources, last.text.as_str(), last.form),
        (None, []) => return false,
    };
    let plain = program == "cp"
        && !sources.is_empty()
        && is_portable(words, &args)
        && args.options.iter().all(|option| option.is("-f -n -p -v"));
    let usage = match program {
        "mv" | "gmv" if target == "/dev/null" => AccessKind::RemoveTree,
        "mv" | "gmv" => AccessKind::Move,
        "ln" | "link" => AccessKind::Link,
        "rsync" if args.has("--remove-source-files") => AccessKind::Move,
        "cp" if args.has("-l -s --link --symbolic-link") => AccessKind::Link,
        _ if plain => AccessKind::Read,
        _ => AccessKind::Gather,
    };
    accesses.words(sources.iter().copied(), usage);
    let is_remote = matches!(program, "rsync" | "scp")
        && target
            .split('/')
            .next()
            .is_some_and(|start| start.contains(':'));
    if !is_remote {
        arrivals(program, &args, sources, (target, form), accesses);
    }
    // BSD's cp takes a trailing option for the destination, and a glob there may be several words.
    plain && syntax.options_first().read(words).rest.len() == args.operands.len()
}

/// Adds both readings of a copy's last operand: as the new file, and as the folder for it.
fn arrivals(
    program: &str,
    args: &Args,
    sources: &[&Word],
    (target, form): (&str, Form),
    accesses: &mut PathAccesses,
) {
    let replaces = args.has("-T --no-target-directory") || program == "ln" && args.has("-n -h");
    let may_be_file = sources.len() == 1 && !target.ends_with('/') && target != ".";
    // This is how a dotenv file is set up. With other options, such as `-f`, `-n` may be overridden.
    let only_creates = program == "cp"
        && path::name(target).starts_with(".env")
        && matches!(args.options.as_slice(), [only] if only.is("-n --no-clobber"));
    if only_creates && may_be_file {
        accesses.text(target, form, AccessKind::Create);
    } else if replaces || may_be_file {
        accesses.text(
            target,
            form,
            if replaces {
                AccessKind::Overwrite
            } else {
                AccessKind::Destination
            },
        );
    }
    if target == "/dev/null" {
        return;
    }
    for source in sources {
        let name = path::name(source.text.rsplit(':').next().unwrap_or(""));
        let merges = replaces
            || matches!(name, "." | "..")
            || program == "rsync" && source.text.ends_with('/');
        let arrival = if merges {
            target.into()
        } else {
            path::join(target, name)
        };
        let form = if form == Form::Literal && (merges || source.form == Form::Literal) {
            form
        } else {
            Form::Dynamic
        };
        accesses.text(
            &arrival,
            form,
            if merges {
                AccessKind::Fill
            } else {
                AccessKind::Arrival {
                    surely: !may_be_file,
                }
            },
        );
        if args
            .options
            .iter()
            .any(|option| option.name.starts_with("delete"))
        {
            accesses.text(
                &path::join(&arrival, "**"),
                Form::Dynamic,
                AccessKind::RemoveTree,
            );
        }
    }
}

fn tar<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) {
    const TAR: Syntax = Syntax::new(
        "-f= -C= -T= -X= --file= --directory= --exclude= --exclude-from= --files-from=",
    );
    // The first word holds options even without a dash.
    let mut dashed = words.to_vec();
    if let Some(first) = dashed
        .first_mut()
        .filter(|first| !first.text.starts_with('-'))
    {
        let letters = first.text.replace('f', "");
        first.text = [
            "-",
            &letters,
            if letters.len() < first.text.len() {
                "f"
            } else {
                ""
            },
        ]
        .concat();
    }
    let args = TAR.read(&dashed);
    let creates = args.has("-c -r -u --create --append --update");
    accesses.values(
        &args.options,
        "-f --file",
        if creates {
            AccessKind::Overwrite
        } else {
            AccessKind::Read
        },
    );
    for option in args
        .options
        .iter()
        .filter(|option| option.is("-C --directory"))
    {
        accesses.folder = accesses
            .folder
            .enter(option.value.unwrap_or("."), option.word.form);
    }
    if creates {
        for word in &args.operands {
            accesses.text(
                &word.text,
                word.form,
                if args.has("--remove-files") {
                    AccessKind::Move
                } else {
                    AccessKind::Gather
                },
            );
        }
    } else if args.has("-x --extract --get") && !args.has("-O --to-stdout") {
        accesses.here(AccessKind::Fill);
    }
}

fn download<'a>(program: &str, words: &'a [Word], accesses: &mut PathAccesses<'a>) {
    const CURL: Syntax = Syntax::new(
        "-o= --output= --output-dir= -T= --upload-file= -d= --data= --data-binary= --data-urlencode= --json= -F= --form= -H= \
         --header= -X= -u= -A= -e= -w= -m= -b= -c= -D= -K= -E= -x=",
    );
    const WGET: Syntax =
        Syntax::new("-O= --output-document= -P= --directory-prefix= --post-file= --body-file= -i=");
    let is_curl = program == "curl";
    let args = if is_curl { CURL } else { WGET }.read(words);
    for option in &args.options {
        let Some(value) = option.value.filter(|value| *value != "-") else {
            continue;
        };
        let sent = || {
            value.strip_prefix('@').or_else(|| {
                value
                    .split_once("=@")
                    .or(value.split_once("=<"))
                    .map(|(_, file)| file)
            })
        };
        if option.is("-o --output -O --output-document -D") {
            accesses.text(value, option.word.form, AccessKind::Overwrite);
        } else if option.is("--output-dir -P --directory-prefix") {
            accesses.text(value, option.word.form, AccessKind::Fill);
        } else if option.is("-T --upload-file --post-file --body-file -i") {
            accesses.text(value, option.word.form, AccessKind::Read);
        } else if let Some(file) = sent().and_then(|file| file.split(';').next()) {
            accesses.text(file, option.word.form, AccessKind::Read);
        }
    }
    for word in &args.operands {
        if let Some(file) = word.text.strip_prefix("file://") {
            accesses.text(file, word.form, AccessKind::Read);
        }
    }
}
