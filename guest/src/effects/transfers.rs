//! The readers for programs that copy, move, archive and send files.
//!
//! Apart from a plain copy, these readings only add operations and risks, so an option that they miss costs
//! a risk and never grants one.

use super::access::{AccessKind, PathAccesses};
use super::tools;
use crate::operation::UNKNOWN;
use crate::path;
use crate::programs::Arguments;
use crate::records::PathReader;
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

/// A mode such as `-w` reads as an option.
pub fn chmod<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) {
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

pub fn yq<'a>(args: &'a Arguments, accesses: &mut PathAccesses<'a>) {
    let verb = usize::from(matches!(
        args.operand(0),
        Some("e" | "eval" | "ea" | "eval-all")
    ));
    // Where a file is named too, the first operand is a filter, in which `.env` is a key.
    let filter = usize::from(args.operands.len() > verb + 1 || args.has("-f --file"));
    let usage = if args.has("-i --inplace") {
        AccessKind::Edit
    } else {
        AccessKind::Mention
    };
    accesses.words(args.operands.iter().skip(verb + filter), usage);
}

pub fn zip<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) {
    let kept = words
        .iter()
        .take_while(|word| !matches!(word.text.as_str(), "-x" | "--exclude"));
    accesses.words(
        kept.filter(|word| !word.text.starts_with('-')).skip(1),
        AccessKind::Gather,
    );
}

/// Reads `cp` and the programs that take the same operands. `is_plain` says that it only copies files.
pub fn copy<'a>(
    reader: PathReader,
    args: &'a Arguments,
    is_plain: bool,
    accesses: &mut PathAccesses<'a>,
) {
    use PathReader::{Copy, Install, Link, Move, Rsync, Scp};
    if reader == Rsync && args.has("-n --dry-run --list-only") || args.has("--help") {
        return;
    }
    let here = Word::literal(".");
    let (sources, target) = match (
        args.values("-t --target-directory").last(),
        args.own_operands(),
    ) {
        (_, all) if reader == Install && args.has("-d --directory") => {
            return accesses.words(all, AccessKind::Create);
        }
        (Some(folder), all) => (all, folder),
        (None, all @ [_]) if reader == Link => (all, &here),
        (None, [sources @ .., last]) => (sources, last),
        (None, []) => return,
    };
    let usage = match reader {
        Move if target.text == "/dev/null" => AccessKind::RemoveTree,
        Move => AccessKind::Move,
        Link => AccessKind::Link,
        Rsync if args.has("--remove-source-files") => AccessKind::Move,
        Copy if args.has("-l -s --link --symbolic-link") => AccessKind::Link,
        Copy if is_plain => AccessKind::Read,
        _ => AccessKind::Gather,
    };
    accesses.words(sources, usage);
    let names_host = target
        .text
        .split('/')
        .next()
        .is_some_and(|start| start.contains(':'));
    if !(matches!(reader, Rsync | Scp) && names_host) {
        arrivals(reader, args, sources, (&target.text, target.form), accesses);
    }
}

/// Adds both readings of a copy's last operand: as the new file, and as the folder for it.
fn arrivals(
    reader: PathReader,
    args: &Arguments,
    sources: &[Word],
    (target, form): (&str, Form),
    accesses: &mut PathAccesses,
) {
    let replaces =
        args.has("-T --no-target-directory") || reader == PathReader::Link && args.has("-n -h");
    let may_be_file = sources.len() == 1 && !target.ends_with('/') && target != ".";
    // This is how a dotenv file is set up. With other options, such as `-f`, `-n` may be overridden.
    let only_creates = reader == PathReader::Copy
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
            || reader == PathReader::Rsync && source.text.ends_with('/');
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

pub fn tar(args: &Arguments, accesses: &mut PathAccesses) {
    let creates = args.has("-c -r -u --create --append --update");
    for archive in args
        .values("-f --file")
        .filter(|archive| archive.text != "-")
    {
        let usage = if creates {
            AccessKind::Overwrite
        } else {
            AccessKind::Read
        };
        accesses.text(&archive.text, archive.form, usage);
    }
    for folder in args.values("-C --directory") {
        accesses.folder = accesses.folder.enter(&folder.text, folder.form);
    }
    if creates {
        let usage = if args.has("--remove-files") {
            AccessKind::Move
        } else {
            AccessKind::Gather
        };
        for word in &args.operands {
            accesses.text(&word.text, word.form, usage);
        }
    } else if args.has("-x --extract --get") && !args.has("-O --to-stdout") {
        accesses.here(AccessKind::Fill);
    }
}

/// Adds the files that an HTTP client sends as `@file`, and returns the hosts that it is pointed at.
pub fn download(args: &Arguments, accesses: &mut PathAccesses) -> Vec<String> {
    for option in &args.options {
        let Some(value) = &option.value else { continue };
        let field = value.text.split_once("=@").or(value.text.split_once("=<"));
        let field = field.filter(|_| option.is("-F --form"));
        let sent = value.text.strip_prefix('@').or(field.map(|(_, file)| file));
        if let Some(file) = sent.and_then(|file| file.split(';').next()) {
            accesses.text(file, value.form, AccessKind::Read);
        }
    }
    let host = |url: &Word| {
        let (scheme, rest) = url.text.split_once("://").unwrap_or(("http", &url.text));
        // curl reads brackets as a range of addresses.
        let host = tools::host(scheme, rest).filter(|host| !host.contains('['));
        host.unwrap_or_else(|| UNKNOWN.into())
    };
    args.operands
        .iter()
        .chain(args.values("--url"))
        .map(host)
        .collect()
}
