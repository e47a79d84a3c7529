//! The outright tier: the programs that are understood, with the options that keep them so.
//!
//! Each option string is an allow-list. An option that runs a program, names a file that is not accounted
//! for, or takes a value in only some versions of the program is left out or declared without its value.

use super::access::{AccessKind, PathAccesses, SearchScope};
use super::{git, scripts, transfers};
use crate::options::{Args, Opt, Syntax};
use crate::path;
use crate::shell::find::Find;
use crate::shell::{self, Command};
use crate::word::{Form, Word};

/// Adds the paths that `command` uses to `accesses`. True if it does nothing else.
pub fn read<'a>(command: &'a Command, accesses: &mut PathAccesses<'a>) -> bool {
    let words = command.args.as_slice();
    let program = command.program.as_str();
    if let Some((options, operands)) = simple(program) {
        let args = Syntax::new(options).read(words);
        match operands {
            Operands::None => return args.unknown.is_none() && args.operands.is_empty(),
            Operands::Text => {}
            Operands::Paths(AccessKind::Look) if args.operands.is_empty() => {
                accesses.here(AccessKind::Look)
            }
            Operands::Paths(usage) => accesses.words(args.operands.iter().copied(), usage),
        }
        if matches!(program, "sort" | "tree") {
            accesses.values(&args.options, "-o --output", AccessKind::Overwrite);
        }
        // tree takes a value from the next word, and reads on in this one.
        let is_attached = |option: &Opt| {
            option
                .value
                .is_some_and(|value| value != option.word.text && value.parse::<u8>().is_err())
        };
        return is_portable(words, &args)
            && !(program == "tree" && args.options.iter().any(is_attached));
    }
    match program {
        "echo" | "true" | "false" | ":" => {
            accesses.words(
                words.iter().filter(|word| word.form == Form::Glob),
                AccessKind::Look,
            );
            true
        }
        "printf" => {
            let mut texts = words
                .iter()
                .map(|word| word.text.as_str())
                .skip_while(|text| *text == "--");
            texts
                .next()
                .is_some_and(|format| scripts::printf_is_plain(format, texts))
        }
        // zsh evaluates the status as arithmetic.
        "exit" => words
            .iter()
            .all(|word| word.text.bytes().all(|byte| byte.is_ascii_digit())),
        "set" => shell::only_tightens(words),
        "command" => words
            .first()
            .is_some_and(|word| matches!(word.text.as_str(), "-v" | "-V")),
        "date" => {
            let args =
                Syntax::new("-u -R -I=? --utc --iso-8601=? --rfc-3339=? --date=").read(words);
            args.unknown.is_none() && args.operands.iter().all(|word| word.text.starts_with('+'))
        }
        "cd" => cd(words, accesses),
        "test" | "[" => test(words, accesses),
        "uniq" => filter(
            Syntax::new("-c -d -u -i -f= -s= --count --repeated --unique --ignore-case"),
            words,
            accesses,
        ),
        "xxd" => filter(
            Syntax::new("-l= -s= -c= -g= -p -u -b").unbundled(),
            words,
            accesses,
        ),
        "grep" | "egrep" | "fgrep" => grep(words, command.is_fed, accesses),
        "rg" => ripgrep(words, command.is_fed, accesses),
        "find" => find(words, accesses),
        "fd" => fd(words, accesses),
        "sed" | "gsed" => sed(words, accesses),
        "awk" | "gawk" | "mawk" => awk(words, accesses),
        "jq" => jq(words, accesses),
        "git" => git::read(words, accesses),
        "tee" => {
            let args = Syntax::new("-a -i --append").read(words);
            accesses.words(
                args.operands.iter().copied(),
                if args.has("-a --append") {
                    AccessKind::Edit
                } else {
                    AccessKind::Overwrite
                },
            );
            args.unknown.is_none()
        }
        "cp" => transfers::copy(program, words, accesses),
        // Codex offers its patch tool as a program too.
        "apply_patch" | "applypatch" => {
            let patches = words
                .iter()
                .map(|word| word.text.as_str())
                .chain(command.stdin.as_deref());
            patches.for_each(|patch| transfers::patch(patch, accesses));
            false
        }
        _ => {
            transfers::read(program, words, accesses);
            false
        }
    }
}

/// What a simple program's operands are.
enum Operands {
    None,
    Text,
    Paths(AccessKind),
}

/// The programs that need no more than a list of options.
fn simple(program: &str) -> Option<(&'static str, Operands)> {
    use Operands::{Paths, Text};
    Some(match program {
        "pwd" => ("-L -P", Operands::None),
        "whoami" | "nproc" | "uptime" | "hostname" => ("", Operands::None),
        "uname" => ("-a -s -r -m -n -p -v -o", Operands::None),
        "id" => ("-u -g -G -n", Text),
        "which" | "type" => ("-a", Text),
        "sleep" | "dirname" => ("", Text),
        "basename" => ("-a -s=", Text),
        "seq" => ("-w -s=", Text),
        "tr" => ("-c -C -d -s", Text),

        "ls" => (
            "-1 -a -A -b -B -c -C -d -f -F -g -G -h -i -k -l -m -n -o -p -q -r -R -s -S -t -u -U -v -x -X --all --almost-all \
             --color=? --classify --directory --full-time --group-directories-first --human-readable --recursive \
             --reverse --sort= --time-style= --ignore=",
            Paths(AccessKind::Look),
        ),
        "tree" => (
            "-a -d -f -F -h -i -p -s -C -L= -I= -P= -o= --dirsfirst --gitignore --noreport --prune --du",
            Paths(AccessKind::Look),
        ),
        "du" => (
            "-a -b -c -h -k -m -s -x -d= --max-depth= --summarize --human-readable --apparent-size --exclude=",
            Paths(AccessKind::Look),
        ),
        "df" => ("-h -H -i -k -P", Paths(AccessKind::Look)),
        "stat" => (
            "-L -f -t -x -c= --format= --printf=",
            Paths(AccessKind::Look),
        ),
        "realpath" | "readlink" => ("-e -f -m -n -q -s", Paths(AccessKind::Look)),

        "wc" => (
            "-c -l -L -m -w --bytes --chars --lines --words",
            Paths(AccessKind::Measure),
        ),
        "file" => (
            "-b -i -I -L --brief --mime --mime-type --mime-encoding",
            Paths(AccessKind::Measure),
        ),
        "cksum" | "md5" | "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum"
        | "sha512sum" | "b2sum" => ("-b --tag", Paths(AccessKind::Measure)),
        "shasum" => ("-a= -b", Paths(AccessKind::Measure)),

        "cat" => (
            "-A -b -e -E -n -s -t -T -u -v --number --show-all",
            Paths(AccessKind::Read),
        ),
        "head" | "tail" => (
            "-# -c= -n= -q -v --bytes= --lines= --quiet",
            Paths(AccessKind::Read),
        ),
        "nl" => ("-b= -n= -s= -v= -w=", Paths(AccessKind::Read)),
        "tac" | "rev" => ("", Paths(AccessKind::Read)),
        "cut" => (
            "-b= -c= -d= -f= -s --complement --delimiter= --fields= --characters=",
            Paths(AccessKind::Read),
        ),
        "sort" => (
            "-b -c -d -f -g -h -M -n -r -s -u -V -z -k= -t= -o= --output= --key= --numeric-sort --reverse --unique",
            Paths(AccessKind::Read),
        ),
        "comm" => ("-1 -2 -3 -#", Paths(AccessKind::Read)),
        "cmp" => ("-b -l -s --silent", Paths(AccessKind::Read)),
        "paste" => ("-s -d=", Paths(AccessKind::Read)),
        "join" => ("-i -t= -1= -2=", Paths(AccessKind::Read)),
        "column" => ("-t -x -s=", Paths(AccessKind::Read)),
        "fold" | "fmt" => ("-s -w=", Paths(AccessKind::Read)),
        "expand" => ("-t=", Paths(AccessKind::Read)),
        "od" => ("-a -b -c -d -v -x -A= -j= -N= -t=", Paths(AccessKind::Read)),
        "hexdump" => ("-c -C -v -x -n= -s=", Paths(AccessKind::Read)),
        "strings" => ("-a -n=", Paths(AccessKind::Read)),
        "base64" => ("-d -D -w= --decode", Paths(AccessKind::Read)),
        // Given folders, diff compares the files in them.
        "diff" => (
            "-a -b -B -c -i -N -p -q -r -s -u -w -y -U= -W= -x= --brief --color=? --exclude= --recursive --side-by-side \
             --unified=? --ignore-all-space",
            Paths(AccessKind::Search(SearchScope::Linked)),
        ),

        "mkdir" => ("-p -v --parents", Paths(AccessKind::Create)),
        "touch" => ("-a -c -m", Paths(AccessKind::Create)),
        _ => return None,
    })
}

/// Whether GNU and BSD versions take the same words for files. To BSD's, all words after an operand are
/// files, and some GNU tools read more arguments from `@file`.
pub fn is_portable(words: &[Word], args: &Args) -> bool {
    let first = args
        .operands
        .first()
        .and_then(|first| words.iter().position(|word| std::ptr::eq(word, *first)));
    let late_values = words
        .iter()
        .skip(first.unwrap_or(words.len()))
        .filter(|word| !word.text.starts_with('-'));
    let is_name = |word: &&Word| {
        !word
            .text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'+')
    };
    let operands = args
        .operands
        .iter()
        .copied()
        .filter(|word| !word.text.starts_with('-'));
    args.unknown.is_none()
        && late_values.filter(is_name).count() == operands.filter(is_name).count()
        && !words.iter().any(|word| word.text.starts_with('@'))
}

fn cd<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let [target] = words else { return false };
    accesses.text(&target.text, target.form, AccessKind::Enter);
    // The shell drops `..` from the text first, and the system does not.
    if let Some(access) = accesses
        .list
        .last()
        .filter(|_| target.text.contains(".."))
        .cloned()
    {
        accesses.text(&path::normal(&access.path), access.form, AccessKind::Enter);
    }
    !target.text.starts_with(['-', '+'])
}

fn test<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let mut words = words;
    while let [first, rest @ ..] = words
        && first.text == "!"
    {
        words = rest;
    }
    if let [rest @ .., last] = words
        && last.text == "]"
    {
        words = rest;
    }
    let is_number = |word: &Word| word.text.bytes().all(|byte| byte.is_ascii_digit());
    match words {
        [test, operand] => match test.text.as_str() {
            "-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x" | "-L" | "-h" => {
                accesses.text(&operand.text, operand.form, AccessKind::Look);
                true
            }
            other => matches!(other, "-n" | "-z"),
        },
        [left, test, right] => match test.text.as_str() {
            "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" => is_number(left) && is_number(right),
            other => matches!(other, "=" | "==" | "!="),
        },
        _ => false,
    }
}

/// A program whose second operand is its output.
fn filter<'a>(syntax: Syntax, words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let args = syntax.read(words);
    for (position, word) in args.operands.iter().enumerate() {
        accesses.text(
            &word.text,
            word.form,
            if position == 0 {
                AccessKind::Read
            } else {
                AccessKind::Overwrite
            },
        );
    }
    // An option after the input is the output, to BSD's version.
    args.unknown.is_none()
        && Syntax::options_first(syntax).read(words).rest.len() == args.operands.len()
}

/// The operands of a search that are not its pattern: all of them if an option gave that.
pub fn searched<'s, 'a>(args: &'s Args<'a>) -> &'s [&'a Word] {
    args.operands
        .get(usize::from(!args.has("-e --regexp -f --file --files"))..)
        .unwrap_or_default()
}

/// Adds the paths that a search reads.
pub fn search<'a>(
    args: &Args<'a>,
    usage: AccessKind,
    only: &[String],
    accesses: &mut PathAccesses<'a>,
) {
    let paths = searched(args);
    let start = accesses.list.len();
    accesses.words(paths.iter().copied(), usage);
    if paths.is_empty() && usage != AccessKind::Read {
        accesses.here(usage);
    }
    for access in accesses.list.iter_mut().skip(start) {
        access.only = only.to_vec();
    }
    accesses.values(&args.options, "-f --file", AccessKind::Read);
}

fn grep<'a>(words: &'a [Word], is_fed: bool, accesses: &mut PathAccesses<'a>) -> bool {
    const GREP: Syntax = Syntax::new(
        "-n -r -i -v -l -c -E -o -w -q -e= -A= -B= -C= -# -a -b -F -G -h -H -I -L -m= -P -R -s -x -z -f= --color=? --colour=? \
         --include= --exclude= --exclude-dir= --regexp= --file= --recursive --line-number --ignore-case --invert-match \
         --count --files-with-matches --files-without-match --fixed-strings --extended-regexp --perl-regexp --word-regexp \
         --only-matching --quiet --no-filename --with-filename --no-messages --max-count= --context= --after-context= \
         --before-context= --line-buffered --binary-files= --null",
    );
    let args = GREP.read(words);
    // `grep` may be ugrep. That reads a folder operand without `-r`, and searches the current folder if it
    // has no input, or is given a filter or a depth such as `-3`.
    let recurses = args.has("-r --recursive -# --include --exclude --exclude-dir");
    let usage = if args.has("-R") {
        AccessKind::Search(SearchScope::Linked)
    } else if !recurses && !searched(&args).is_empty() {
        AccessKind::Search(SearchScope::Shallow)
    } else if !recurses && is_fed {
        AccessKind::Read
    } else {
        AccessKind::Search(SearchScope::All)
    };
    // After an `--exclude`, names that match no pattern at all are read too.
    let only: Vec<String> = args
        .values("--include")
        .filter(|_| !args.has("--exclude"))
        .map(widen)
        .collect();
    search(&args, usage, &only, accesses);
    // Only GNU's version takes the word after `--context`.
    args.unknown.is_none() && !words.iter().any(|word| word.text == "--context")
}

/// A pattern for names that matches whatever the tool's own pattern does.
fn widen(pattern: &str) -> String {
    if pattern.contains(['\\', '{']) || pattern.is_empty() {
        "*".into()
    } else {
        path::name(pattern).into()
    }
}

fn ripgrep<'a>(words: &'a [Word], is_fed: bool, accesses: &mut PathAccesses<'a>) -> bool {
    const RIPGREP: Syntax = Syntax::new(
        "-n -i -l -g= -t= -e= -A= -B= -C= -a -b -c -F -H -I -m= -M= -N -o -p -P -q -r= -s -S -T= -u -U -v -w -x -0 -. -d= -f= \
         --files --glob= --iglob= --type= --type-not= --regexp= --file= --hidden --no-ignore --no-ignore-vcs --line-number \
         --no-line-number --ignore-case --smart-case --case-sensitive --fixed-strings --word-regexp --invert-match --count \
         --count-matches --files-with-matches --files-without-match --only-matching --no-heading --heading --no-filename \
         --with-filename --column --vimgrep --json --color= --context= --after-context= --before-context= --max-count= \
         --max-depth= --max-columns= --max-filesize= --multiline --multiline-dotall --pcre2 --replace= --sort= --stats \
         --trim --quiet --no-messages --null",
    );
    /// File types that match only source code.
    const CODE: &str = "rust py python js ts typescript go java kotlin c cpp csharp ruby php swift md markdown html css sql";
    let args = RIPGREP.read(words);
    let globs = args
        .values("-g --glob --iglob")
        .filter(|glob| !glob.starts_with('!'));
    let mut only: Vec<String> = globs
        .flat_map(|glob| shell::alternatives(glob).unwrap_or_else(|| vec!["*".into()]))
        .map(|glob| widen(&glob))
        .collect();
    let other_type = args
        .values("-t --type")
        .any(|name| !CODE.split(' ').any(|code| code == name));
    if other_type {
        only.clear();
    }
    let usage = if args.has("--files") {
        AccessKind::Look
    } else if is_fed
        && !args.has("-f --file")
        && args.operands.len() == usize::from(!args.has("-e --regexp"))
    {
        AccessKind::Read
    } else if args.has("-u --no-ignore --no-ignore-vcs") {
        AccessKind::Search(SearchScope::All)
    } else if other_type || args.has("-. --hidden") {
        AccessKind::Search(SearchScope::Hidden)
    } else {
        AccessKind::Search(SearchScope::Visible)
    };
    search(&args, usage, &only, accesses);
    // ripgrep drops the `=` in `-f=file`.
    args.unknown.is_none()
        && !args.options.iter().any(|option| {
            option.name.len() == 1 && option.value.is_some_and(|value| value.starts_with('='))
        })
}

fn find<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let find = Find::read(words);
    accesses.words(find.roots, AccessKind::Look);
    if find.roots.is_empty() {
        accesses.here(AccessKind::Look);
    }
    for (words, usage) in [
        (&find.references, AccessKind::Look),
        (&find.outputs, AccessKind::Overwrite),
    ] {
        for word in words {
            accesses.text(&word.text, word.form, usage);
        }
    }
    if find.deletes {
        for found in find.found() {
            accesses.text(&found.text, found.form, AccessKind::RemoveTree);
        }
    }
    !find.unknown
}

fn fd<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    const FD: Syntax = Syntax::new(
        "-a -F -g -H -i -I -p -s -u -0 -d= -e= -E= -t= --hidden --no-ignore --glob --full-path --type= --extension= --exclude= \
         --max-depth= --color=",
    );
    let args = FD.read(words);
    accesses.words(args.operands.iter().copied().skip(1), AccessKind::Look);
    if args.operands.len() < 2 {
        accesses.here(AccessKind::Look);
    }
    args.unknown.is_none()
}

fn sed<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    const SED: Syntax = Syntax::new(
        "-n -E -r -e= -i=? -f= --quiet --regexp-extended --expression= --in-place=? --file=",
    );
    let args = SED.read(words);
    let edits = args.has("-i --in-place");
    // BSD's sed takes the word after `-i` as the backup's ending.
    let is_bsd = edits && args.operand(0) == Some("");
    let mut operands = args.operands.iter().copied().skip(usize::from(is_bsd));
    let mut scripts: Vec<&str> = args.values("-e --expression").collect();
    if !args.has("-e --expression -f --file") {
        scripts.extend(operands.next().map(|word| word.text.as_str()));
    }
    // That also makes the first file its script, in which `w` writes a file.
    let could_write = |word: &Word| {
        word.text
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|part| matches!(part, "w" | "gw" | "pw"))
    };
    let misread = edits
        && (operands.clone().next().is_some_and(could_write) || is_bsd && args.has("-n --quiet"));
    accesses.words(
        operands,
        if edits {
            AccessKind::Edit
        } else {
            AccessKind::Read
        },
    );
    accesses.values(&args.options, "-f --file", AccessKind::Read);
    is_portable(words, &args)
        && !misread
        && !args.has("-f --file")
        && args
            .values("-i --in-place")
            .all(|ending| matches!(ending, ".bak" | ".orig" | "~"))
        && scripts.into_iter().all(scripts::sed_is_plain)
}

fn awk<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let args = Syntax::new("-F= -v= -i= -f=").options_first().read(words);
    let program = usize::from(!args.has("-f"));
    accesses.words(
        args.rest.iter().skip(program),
        if args.has("-i") {
            AccessKind::Edit
        } else {
            AccessKind::Read
        },
    );
    args.unknown.is_none()
        && !args.has("-i -f")
        && args.operand(0).is_some_and(scripts::awk_is_plain)
}

fn jq<'a>(mut words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    const JQ: Syntax = Syntax::new(
        "-a -c -C -e -j -M -n -r -R -s -S --compact-output --exit-status --indent= --null-input --raw-input \
         --raw-output --slurp --sort-keys --tab",
    );
    // `--arg NAME VALUE` has two values, so the words between such options are read apart.
    let mut operands = Vec::new();
    let mut known = true;
    while !words.is_empty() {
        let length = words
            .iter()
            .take_while(|word| !matches!(word.text.as_str(), "--arg" | "--argjson"))
            .count();
        let args = JQ.read(words.get(..length).unwrap_or_default());
        known &= args.unknown.is_none() && args.separator.is_none();
        operands.extend(args.operands);
        words = words.get(length + 3..).unwrap_or_default();
    }
    accesses.words(operands.iter().copied().skip(1), AccessKind::Read);
    known
        && operands
            .first()
            .is_none_or(|filter| scripts::jq_is_plain(&filter.text))
}
