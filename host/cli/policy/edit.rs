//! Changes a layer's short rules: edits its file, shows what that changes, asks once, and pins.

use super::rule_file::RuleFile;
use super::tools::PolicyTools;
use super::{scope, screen};
use crate::Options;
use crate::cli::{Exit, output, privilege};
use crate::files::{self, Durability};
use crate::pins::Slot;
use crate::store::Source;
use crate::wire::{MAX_CONSTITUTION_BYTES, decode, printable, sha256};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// What a new layer's file holds. Rules can be appended to it.
pub const STARTER: &str = "\
# Rules on top of Sayso's built-in ones. An edit counts once you have run `sayso policy pin`.
# A deny or ask beats every allow. Examples:
#   - allow: {command: npm run lint}
#   - allow: {checks: true}
#   - ask: {command: git push}
#   - deny: {read: customer-data, message: Use the samples in tests/.}
schema_version: \"2.0.0\"
rules:
";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A change to one layer.
pub struct LayerEdit<'a> {
    pub options: &'a Options,
    pub slot: Slot<'a>,
    /// Whether the user has agreed already.
    pub is_confirmed: bool,
}

/// The layer's file as it stands on disk, else as it was pinned.
fn current(options: &Options, slot: Slot, path: &Path) -> Result<Vec<u8>> {
    let on_disk = files::if_present(files::read_at_most(path, MAX_CONSTITUTION_BYTES));
    let on_disk = on_disk.with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(bytes) = on_disk.filter(|bytes| !bytes.trim_ascii().is_empty()) {
        return Ok(bytes);
    }
    let store = options.store();
    let starter = STARTER.replacen("sayso policy pin", slot.pin_command(), 1);
    slot.get(&store)?
        .map_or(Ok(starter.into()), |pin| store.kept(&pin.digest))
}

/// Writes through a link, and keeps the file's mode.
fn save(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = fs::metadata(&target).map_or(0o666, |file| file.permissions().mode() & 0o777);
    files::replace(&target, bytes, mode, Durability::Synced)
}

impl LayerEdit<'_> {
    pub fn apply(&self, change: impl FnOnce(&mut RuleFile) -> Result<()>) -> Result<Exit> {
        let &Self {
            options,
            slot,
            is_confirmed,
        } = self;
        let path = scope::file_of(options, slot)?;
        let name = path.display().to_string();
        let source = |bytes: Vec<u8>| Source::File {
            path: path.clone(),
            digest: sha256(&bytes),
            bytes,
        };
        let tools = PolicyTools::open(options.clone())?;
        let before = current(options, slot, &path)?;
        let old = source(before.clone());
        ensure!(
            !tools.review(&tools.text(&old)?)?.complete,
            "{name} is a complete constitution of schema 1, which has no short rules; leave out --shared and \
             --user to add the rule for yourself in this project, or change its `schema_version` to \"2.0.0\""
        );
        let mut file = RuleFile(decode(&before).map_err(anyhow::Error::msg)?.into());
        change(&mut file).with_context(|| format!("cannot change {name}"))?;
        let mark = if before.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK
        } else {
            b""
        };
        let after = [mark, file.0.as_bytes()].concat();
        let new = source(after.clone());
        screen::vet(&tools, &tools.text(&new)?)?;

        let mut out = output::stdout();
        let pinned = slot
            .get(&options.store())
            .ok()
            .flatten()
            .map(|pin| pin.digest);
        if pinned.as_deref() == new.digest() && before == after {
            writeln!(out, "That is in force already, in {}.", printable(&name))?;
            out.flush()?;
            return Ok(Exit::Done);
        }
        if path.exists() && pinned.as_deref() != old.digest() {
            output::warning(&printable(&format!(
                "{name} holds more than is pinned, and all of it would come into force"
            )));
        }
        screen::show_changes(&mut out, &tools, slot, Some(&new))?;
        let admin = privilege::ask(options, "pin", new.digest().unwrap_or_default())?;
        if !is_confirmed
            && !privilege::confirm(&format!("Put it in force {}?", screen::reach(slot)))?
        {
            writeln!(out, "Nothing was changed.")?;
            out.flush()?;
            return Ok(Exit::Refused);
        }
        ensure!(
            current(options, slot, &path)? == before,
            "{name} has changed meanwhile; run the command again"
        );
        save(&path, &after).with_context(|| format!("cannot write {name}"))?;
        screen::pin(options, slot, &new)?;
        privilege::record(options, admin);
        writeln!(
            out,
            "Saved in {}, and in force {}.",
            printable(&name),
            screen::reach(slot)
        )?;
        out.flush()?;
        Ok(Exit::Done)
    }
}
