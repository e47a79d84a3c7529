//! What the log adds to an entry as it stores it: who made the record and where, and digests in place of
//! the prompts that many records of a session would repeat.

use crate::masked_path;
use crate::store::Store;
use crate::wire::chain::Stamp;
use crate::wire::{Entry, Run, sha256};
use anyhow::{Context, Result};
use std::borrow::Cow;
use std::path::Path;

/// The user's login name, or else their number.
fn user() -> String {
    let named = ["USER", "LOGNAME"]
        .iter()
        .find_map(|name| std::env::var(name).ok());
    named.filter(|name| !name.is_empty()).unwrap_or_else(|| {
        let id = rustix::process::getuid().as_raw().to_string();
        let accounts = std::fs::read_to_string("/etc/passwd").unwrap_or_default();
        let mut accounts = accounts
            .lines()
            .map(|line| line.split(':').collect::<Vec<_>>());
        let account = accounts.find(|fields| fields.get(2) == Some(&id.as_str()));
        account
            .and_then(|fields| fields.first().map(|name| (*name).into()))
            .unwrap_or(id)
    })
}

fn machine() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: the call writes no more bytes than it is told of, and the last one stays zero.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    let name = std::ffi::CStr::from_bytes_until_nul(&name).unwrap_or_default();
    name.to_string_lossy().into()
}

/// `entry` as it is stored, with its stamp. Its prompts are kept first, so that no record names what is not there.
pub(super) fn stamp<'a>(
    store: &Store,
    project: Option<&Path>,
    entry: &'a Entry,
) -> Result<(Cow<'a, Entry>, Stamp)> {
    let run = match entry {
        Entry::Decision(run) | Entry::Opinion(run) => Some(run),
        Entry::Failure(_) | Entry::Outcome(_) | Entry::Admin(_) => None,
    };
    // A project that the component has seen and left as it is has no token in its name.
    let roots = run.map_or(&[][..], |run| &run.context.places.workspace);
    let project = project.map(|path| {
        if roots.iter().any(|root| Path::new(root) == path) {
            path.into()
        } else {
            masked_path::mask(path)
        }
    });
    let mut stamp = Stamp {
        user: Some(user()),
        machine: Some(machine()),
        project: project.map(|path| path.to_string_lossy().into()),
        kept_prompts: Vec::new(),
    };
    let mut entry = Cow::Borrowed(entry);
    // Outside an agent's session, each call brings its own prompt.
    let in_session =
        run.filter(|run| !run.origin.session.is_empty() && run.origin.agent != "check");
    if in_session.is_some_and(|run| !run.context.session.prompts.is_empty())
        && let Entry::Decision(run) | Entry::Opinion(run) = entry.to_mut()
    {
        for prompt in run.context.session.prompts.drain(..) {
            let digest = sha256(prompt.as_bytes());
            store.keep(&digest, prompt.as_bytes())?;
            stamp.kept_prompts.push(digest);
        }
    }
    Ok((entry, stamp))
}

/// The body of a decision or an opinion, with the prompts that it names put back.
pub fn read_run(store: &Store, body: &str) -> Result<Run> {
    let mut run: Run = serde_json::from_str(body).context("the record cannot be read")?;
    if body.contains("\"kept_prompts\":") {
        for digest in serde_json::from_str::<Stamp>(body)?.kept_prompts {
            let prompt = store
                .kept(&digest)
                .context("cannot read one of the user's messages")?;
            run.context.session.prompts.push(String::from_utf8(prompt)?);
        }
    }
    Ok(run)
}
