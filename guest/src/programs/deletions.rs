//! Finds a deletion in a request to another machine: by its HTTP method, or by the name of what it calls.

use super::{Invocation, Opt, one_of};
use crate::word::Word;

const DELETES: &str = "delete|drop|destroy|purge|truncate|wipe|erase|terminate";
/// These lose something only where it lasts.
const TAKES_AWAY: &str = "remove|rm|reset|flush|flushall|flushdb|prune|clear|empty";
const LASTING: &str = "volume*|database*|db|table*|schema|collection*|index|bucket*|project*|service*|\
    environment|cluster*|instance*|server|repo|repository|branch|site|app|domain|backup*|snapshot*|storage|disk|\
    directory|folder|file*|user*|account|data|graph|flushall|flushdb";
/// What is put back as easily as it is deleted.
const SLIGHT: &str =
    "breakpoint*|reaction*|label*|cookie*|line|lines|tab|cache|draft|pending|down|shadow|text";

/// The words of a name such as `volumeDelete` or `delete-project`, in lower case.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut after_lower_case = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lower_case {
            spaced.push(' ');
        }
        after_lower_case = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_ascii_whitespace().map(String::from).collect()
}

/// Whether the words of an operation's name say that it deletes something of worth.
pub fn removes_for_good(words: &[String]) -> bool {
    let has = |choices| words.iter().any(|word| one_of(choices, word));
    let takes_away = has(TAKES_AWAY) && has(LASTING) && !has("from|git");
    (has(DELETES) || takes_away) && !has(SLIGHT)
}

/// Whether an address, with or without its scheme, names this machine.
pub fn is_loopback(address: &str) -> bool {
    const HERE: &str = "|localhost|*.localhost|127.*|0.0.0.0|[|host.docker.internal";
    one_of(HERE, host_of(address))
}

fn host_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or("");
    let host = authority.rsplit('@').next().unwrap_or("");
    host.split(':').next().unwrap_or("")
}

/// A name with no dot is a container or a variable, and either may be a development server.
fn is_remote(address: &Word) -> bool {
    let host = host_of(&address.text);
    let is_name = host.contains('.') && !host.contains([' ', '=', '{']) || host.contains("}.");
    let is_hosted = one_of("$*prod*|$*staging*|$*remote*|$*supabase*", host);
    (is_name || is_hosted) && !is_loopback(&address.text) && !one_of("*.test|*.local", host)
}

/// An HTTP DELETE, or a mutation that deletes, with an address on another machine.
pub(super) fn deletes_remotely(command: &Invocation) -> bool {
    let args = command.args;
    // HTTPie takes the method as its first operand.
    let mut methods = args.texts("-X --request --method").chain(args.operand(0));
    // Beside a whole address, any other operand is the value of an option that is not declared.
    let all = || args.operands.iter().chain(args.values("--url"));
    let is_whole = |address: &&Word| address.text.contains("://");
    let has_whole = all().any(|address| is_whole(&address));
    let mut addresses = all().filter(|address| !has_whole || is_whole(address));
    (methods.any(|method| one_of("delete", method)) || sends_a_deleting_mutation(command))
        && addresses.any(is_remote)
}

pub(super) fn sends_a_deleting_mutation(command: &Invocation) -> bool {
    let values = command.args.options.iter().filter_map(Opt::text);
    let texts = values.chain(command.operands_from(0)).chain(command.stdin);
    let mut bodies =
        texts.filter_map(|text| Some(text.split_once("mutation")?.1.split_once('{')?.1));
    bodies.any(|body| fields(body).any(|field| removes_for_good(&name_words(field))))
}

/// The names at the top level of a GraphQL selection, which starts inside its opening brace.
fn fields(body: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let pieces = body
        .split_inclusive(['{', '(', '}', ')'])
        .map_while(move |piece| {
            let is_top = depth == 0;
            depth = if piece.ends_with(['{', '(']) {
                depth + 1
            } else {
                depth.checked_sub(1).or(is_top.then_some(0))?
            };
            Some(if is_top { piece } else { "" })
        });
    pieces.flat_map(|piece| piece.split("\\n"))
}
