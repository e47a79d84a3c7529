//! The state folder, which only its owner can enter.
//!
//! `kept/` holds the bytes of every component, constitution and config that a record or pin names, under
//! their SHA-256. `compiled/` holds what is derived from them and can be deleted at any time.

use crate::files::{self, Durability};
use crate::wire::{Call, Layer, pack_layers, sha256};
use anyhow::{Context, Result, ensure};
use hmac::{Hmac, KeyInit, Mac};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The state folder. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// Where the bytes of a component or a constitution come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The one that ships with Sayso.
    BuiltIn,
    /// A file that was named for this run.
    File {
        path: PathBuf,
        digest: String,
        bytes: Vec<u8>,
    },
    /// The bytes that the state folder keeps under this digest.
    Kept(String),
    /// The layers of a constitution, as [`Source::stack`] orders them.
    Stack(Vec<(Layer, Source)>),
}

impl Source {
    /// Reads a file once, so that the bytes that are hashed are the bytes that are used.
    pub fn file(path: &Path, limit: usize) -> Result<Self> {
        let bytes = files::read_at_most(path, limit)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::File {
            path: path.into(),
            digest: sha256(&bytes),
            bytes,
        })
    }

    /// A constitution of these layers. The file that `--pin` names comes last.
    pub fn stack(mut files: Vec<(Layer, Self)>) -> Self {
        files.sort_by_key(|(layer, _)| (layer.is_named_by_pin(), *layer));
        match files.as_mut_slice() {
            [] => Self::BuiltIn,
            [(Layer::Named, only)] => std::mem::replace(only, Self::BuiltIn),
            _ => Self::Stack(files),
        }
    }

    /// Each file, with the layer that it is.
    pub fn files(&self) -> Vec<(Layer, &Self)> {
        match self {
            Self::BuiltIn => Vec::new(),
            Self::File { .. } | Self::Kept(_) => vec![(Layer::Named, self)],
            Self::Stack(files) => files.iter().map(|(layer, file)| (*layer, file)).collect(),
        }
    }

    /// The digest of each file.
    pub fn layer_digests(&self) -> BTreeMap<Layer, String> {
        let digest = |(layer, file): (Layer, &Self)| Some((layer, file.digest()?.into()));
        self.files().into_iter().filter_map(digest).collect()
    }

    /// Of a stack, the named file, else the project's, the user's or the built-in one.
    pub fn principal(&self) -> &Self {
        match self {
            Self::Stack(files) => (files.last())
                .filter(|(layer, _)| layer.is_named_by_pin())
                .map_or(&Self::BuiltIn, |(_, file)| file),
            Self::BuiltIn | Self::File { .. } | Self::Kept(_) => self,
        }
    }

    /// The SHA-256 of the bytes, or of the [`principal`](Self::principal) file's, unless they are built in.
    pub fn digest(&self) -> Option<&str> {
        match self.principal() {
            Self::BuiltIn | Self::Stack(_) => None,
            Self::File { digest, .. } | Self::Kept(digest) => Some(digest),
        }
    }

    /// A name that stands for all of its bytes.
    pub(crate) fn cache_key(&self) -> String {
        match self {
            Self::Stack(_) => {
                let files = self.layer_digests().into_iter();
                let listed: String = files
                    .map(|(layer, digest)| format!("{layer} {digest}\n"))
                    .collect();
                sha256(listed.as_bytes())
            }
            Self::BuiltIn | Self::File { .. } | Self::Kept(_) => {
                self.digest().unwrap_or("built-in").into()
            }
        }
    }

    /// The bytes, unless they are built in.
    pub fn bytes(&self, store: &Store) -> Result<Option<Vec<u8>>> {
        match self {
            Self::BuiltIn => Ok(None),
            Self::File { bytes, .. } => Ok(Some(bytes.clone())),
            Self::Kept(digest) => store.kept(digest).map(Some),
            Self::Stack(files) => {
                let read = |(layer, file): &(Layer, Self)| {
                    Ok((*layer, file.bytes(store)?.unwrap_or_default()))
                };
                let files: Vec<_> = files.iter().map(read).collect::<Result<_>>()?;
                Ok(Some(pack_layers(
                    files.iter().map(|(layer, bytes)| (*layer, &bytes[..])),
                )))
            }
        }
    }

    /// Whether the file `compiled` may stand in for the bytes. Kept bytes that are gone or have been
    /// touched since must be read again, which finds out without hashing them on every call.
    pub(crate) fn unchanged_since(&self, compiled: &Path, store: &Store) -> bool {
        let digest = match self {
            Self::Kept(digest) => digest,
            Self::Stack(files) => {
                return files
                    .iter()
                    .all(|(_, file)| file.unchanged_since(compiled, store));
            }
            Self::BuiltIn | Self::File { .. } => return true,
        };
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
        matches!((modified(&store.kept_path(digest)), modified(compiled)), (Ok(kept), Ok(made)) if kept <= made)
    }
}

impl Store {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The path of an entry in the state folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    /// Creates a folder in the state folder, and any above it.
    pub fn create_folder(&self, name: impl AsRef<Path>) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(self.path(name))
    }

    /// A file's bytes, if it exists.
    pub fn read(&self, name: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let path = self.path(name);
        files::if_present(fs::read(&path))
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Creates or replaces a file in one step.
    pub fn write(
        &self,
        name: impl AsRef<Path>,
        bytes: &[u8],
        durability: Durability,
    ) -> Result<()> {
        let path = self.path(&name);
        let replace = || files::replace(&path, bytes, 0o600, durability);
        let written = match files::if_present(replace()) {
            Ok(None) => self
                .create_folder(name.as_ref().parent().unwrap_or(Path::new("")))
                .and_then(|()| replace()),
            other => other.map(drop),
        };
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes the files in a folder that have not been changed for `age`. What stays is tried next time.
    pub fn prune(&self, folder: &str, age: Duration) {
        for file in fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            if files::is_older(&file.path(), age) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    pub(crate) fn kept_path(&self, digest: &str) -> PathBuf {
        self.path("kept").join(digest)
    }

    /// Keeps `bytes`, whose SHA-256 is `digest`, unless they are kept already.
    pub fn keep(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        if self.keeps(digest, bytes) {
            Ok(())
        } else {
            self.write(self.kept_path(digest), bytes, Durability::Synced)
        }
    }

    /// Whether a file of the right size is kept under `digest`.
    pub(crate) fn keeps(&self, digest: &str, bytes: &[u8]) -> bool {
        fs::metadata(self.kept_path(digest)).is_ok_and(|file| file.len() == bytes.len() as u64)
    }

    /// The bytes kept under `digest`, after checking that they still have it.
    pub fn kept(&self, digest: &str) -> Result<Vec<u8>> {
        ensure!(
            digest.bytes().all(|b| b.is_ascii_hexdigit()),
            "`{digest}` is not a SHA-256"
        );
        let path = self.kept_path(digest);
        let bytes = self
            .read(&path)?
            .with_context(|| format!("{} is missing", path.display()))?;
        ensure!(
            sha256(&bytes) == digest,
            "{} has been altered",
            path.display()
        );
        Ok(bytes)
    }

    /// The secret with which calls are named. It is made on first use.
    pub fn key(&self) -> Result<Key> {
        let path = self.path("key");
        if let Some(key) = self.read(&path)? {
            return Key::new(&key);
        }
        let mut fresh = [0; 32];
        getrandom::fill(&mut fresh).context("cannot get random bytes")?;
        // A link fails where a rename would replace, so racing processes all end up with the first key.
        let link = |draft: &Path| fs::hard_link(draft, &path);
        let made = self
            .create_folder("")
            .and_then(|()| files::write_via(&path, &fresh, 0o600, Durability::Synced, link));
        match self.read(&path)? {
            Some(key) => Key::new(&key),
            None => made
                .with_context(|| format!("cannot write {}", path.display()))
                .and_then(|()| Key::new(&fresh)),
        }
    }
}

/// Names calls without revealing them: a plain hash would let a reader of the log guess a short password.
#[derive(Clone)]
pub struct Key(Hmac<sha2::Sha256>);

impl Key {
    fn new(bytes: &[u8]) -> Result<Self> {
        Hmac::new_from_slice(bytes)
            .map(Self)
            .context("the state folder's key is unusable")
    }

    /// The name of one raw call in one folder.
    pub fn name(&self, call: &Call) -> String {
        let json = serde_json::to_vec(call).unwrap_or_default();
        let mut name = hex::encode(self.0.clone().chain_update(json).finalize().into_bytes());
        name.truncate(32);
        name
    }
}
