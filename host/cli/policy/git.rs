//! What the `policy` commands ask of the `git` program. They use its plumbing alone, so that no file
//! on a branch, such as `.gitattributes` or `.gitmodules`, can hide a change.

use crate::wire::MAX_CONSTITUTION_BYTES;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// One path that differs between two commits.
pub struct Changed {
    pub path: String,
    /// `added`, `deleted` or `modified`. A rename is a deletion and an addition.
    pub change: &'static str,
}

/// One path in a commit.
pub struct TreeEntry {
    pub path: String,
    /// What it says, if it is a symbolic link.
    pub link: Option<String>,
}

fn git(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    feed(folder, args, "")
}

fn feed(folder: &Path, args: &[&str], input: &str) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command
        .args(["--no-replace-objects", "--literal-pathspecs", "-C"])
        .arg(folder)
        .args(args);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot run git")?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If git stops reading, its exit status says why.
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git says: {}",
        complaint.lines().next().unwrap_or("there is none")
    );
    Ok(output.stdout)
}

fn line(folder: &Path, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git(folder, args)?).trim().into())
}

fn here() -> &'static Path {
    Path::new(".")
}

/// The full id of the commit that a revision names.
pub fn commit(revision: &str) -> Result<String> {
    line(
        here(),
        &[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
    )
    .with_context(|| format!("`{revision}` is not a commit here"))
}

/// The bytes of a file in a commit, by its path from the root, if it is there.
pub fn file_at(commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
    let entry = line(
        here(),
        &["ls-tree", "--full-tree", "--long", commit, "--", path],
    )?;
    let [mode, _, object, size, ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    ensure!(
        mode.starts_with("100"),
        "{path} is not a regular file at {commit}"
    );
    let fits = size
        .parse()
        .is_ok_and(|size: usize| size <= MAX_CONSTITUTION_BYTES);
    ensure!(
        fits,
        "{path} is larger than {} MiB at {commit}",
        MAX_CONSTITUTION_BYTES >> 20
    );
    git(here(), &["cat-file", "blob", object]).map(Some)
}

/// Every file and symbolic link in a commit.
pub fn entries(commit: &str) -> Result<Vec<TreeEntry>> {
    let listing = git(here(), &["ls-tree", "-r", "-z", "--full-tree", commit])?;
    let listing = String::from_utf8_lossy(&listing);
    let blobs = listing.split('\0').filter_map(|entry| {
        let (about, path) = entry.split_once('\t')?;
        let (mode, object) = about.split_once(" blob ")?;
        Some((path, (mode == "120000").then_some(object)))
    });
    let wanted: String = blobs
        .clone()
        .filter_map(|(_, link)| link)
        .flat_map(|id| [id, "\n"])
        .collect();
    let texts = feed(here(), &["cat-file", "--batch=%(objectsize)"], &wanted)?;
    let mut rest = texts.as_slice();
    let mut next_text = || {
        let (size, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
        let (text, after) =
            after.split_at_checked(str::from_utf8(size).ok()?.trim().parse().ok()?)?;
        rest = after.get(1..)?;
        Some(String::from_utf8_lossy(text).into_owned())
    };
    let entry = |(path, link): (&str, Option<&str>)| {
        let link = link
            .map(|_| next_text().with_context(|| format!("git cannot read a link at {commit}")));
        Ok(TreeEntry {
            path: path.into(),
            link: link.transpose()?,
        })
    };
    blobs.map(entry).collect()
}

/// What `head` has changed since it left `base`. Where they last met in several commits, a merge may
/// start from any of them, so a change from any of them counts.
pub fn changed(base: &str, head: &str) -> Result<Vec<Changed>> {
    let forks = line(here(), &["merge-base", "--all", base, head]).context(
        "the base and the head have no commit in common; in CI, fetch the whole history",
    )?;
    let mut changed = Vec::new();
    for fork in forks.lines() {
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "--name-status",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=none",
        ];
        let listing = git(here(), &[&options[..], &[fork, head]].concat())?;
        let mut fields = listing.split(|&byte| byte == 0);
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            let change = match status {
                b"A" => "added",
                b"D" => "deleted",
                _ => "modified",
            };
            changed.push(Changed {
                path: String::from_utf8_lossy(path).into(),
                change,
            });
        }
    }
    changed.sort_by(|a, b| (&a.path, a.change).cmp(&(&b.path, b.change)));
    changed.dedup_by(|a, b| (&a.path, a.change) == (&b.path, b.change));
    Ok(changed)
}

/// The last commit that changed a file, if it holds exactly `bytes`.
pub fn commit_holding(file: &Path, bytes: &[u8]) -> Option<String> {
    let folder = file
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(here());
    let name = file.file_name()?.to_str()?;
    let commit = line(folder, &["rev-list", "--max-count=1", "HEAD", "--", name])
        .ok()
        .filter(|id| !id.is_empty())?;
    (git(folder, &["cat-file", "blob", &format!("{commit}:./{name}")]).ok()? == bytes)
        .then_some(commit)
}
