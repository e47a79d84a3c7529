//! Reads refs, commits and trees, loose or packed as `gitformat-pack(5)` describes. Whatever is missing,
//! damaged or past a limit is `None`.

use crate::files::read_at_most;
use crate::workspace::Repository;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

/// The largest commit or tree.
const MAX_OBJECT: usize = 8 << 20;
const MAX_PACKED_REFS: usize = 64 << 20;
/// Git makes chains of 50 deltas unless told otherwise.
const MAX_DELTAS: usize = 256;

/// An object's name, as bytes.
pub type ObjectId = Vec<u8>;

pub struct ObjectStore {
    common: PathBuf,
    /// Each pack's index, and the pack.
    packs: Vec<(File, File)>,
}

fn read_exactly<const N: usize>(file: &File, at: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, at).ok().map(|()| bytes)
}

fn number(file: &File, at: u64) -> Option<u64> {
    read_exactly(file, at).map(|bytes| u32::from_be_bytes(bytes).into())
}

/// Seven bits a byte, lowest first.
fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
    let digits = bytes.split_off(..length)?.iter().rev();
    Some(digits.fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f)))
}

fn apply_delta(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (_base_length, length) = (varint(&mut delta)?, varint(&mut delta)?);
    let mut object = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        if instruction & 0x80 == 0 {
            object.extend(delta.split_off(..usize::from(instruction))?);
        } else {
            // Its bits say which of four bytes of offset and three of size follow.
            let mut field = |bits: std::ops::Range<u8>| {
                let mut given = bits
                    .zip((0..).step_by(8))
                    .filter(|(bit, _)| instruction >> bit & 1 == 1);
                given.try_fold(0, |value, (_, shift)| {
                    Some(value | usize::from(*delta.split_off_first()?) << shift)
                })
            };
            let (offset, size) = (field(0..4)?, field(4..7)?);
            object.extend(base.get(offset..offset + if size == 0 { 0x10000 } else { size })?);
        }
        if object.len() > MAX_OBJECT {
            return None;
        }
    }
    (object.len() == length).then_some(object)
}

/// Where a version 2 index puts the object in its pack.
fn offset_in(index: &File, id: &[u8]) -> Option<u64> {
    const FANOUT: u64 = 8;
    const NAMES: u64 = FANOUT + 256 * 4;
    let length = id.len() as u64;
    let count = number(index, NAMES - 4)
        .filter(|_| read_exactly(index, 0) == Some(*b"\xfftOc\0\0\0\x02"))?;
    let (mut low, mut high, mut name) = (0, count, vec![0; id.len()]);
    while low < high {
        let middle = low.midpoint(high);
        index
            .read_exact_at(&mut name, NAMES + middle * length)
            .ok()?;
        match name.as_slice().cmp(id) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => {
                let offsets = NAMES + count * (length + 4);
                let offset = number(index, offsets + middle * 4)?;
                return match offset.checked_sub(1 << 31) {
                    Some(large) => {
                        read_exactly(index, offsets + count * 4 + large * 8).map(u64::from_be_bytes)
                    }
                    None => Some(offset),
                };
            }
        }
    }
    None
}

impl ObjectStore {
    pub fn of(repository: &Repository) -> Self {
        let entries = fs::read_dir(repository.common.join("objects/pack"));
        let paths = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let indexes = paths.filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
        let open = |path: PathBuf| {
            Some(path)
                .filter(|path| path.is_file())
                .and_then(|path| File::open(path).ok())
        };
        Self {
            common: repository.common.clone(),
            packs: indexes
                .filter_map(|index| open(index.clone()).zip(open(index.with_extension("pack"))))
                .collect(),
        }
    }

    fn file(&self, name: &str, limit: usize) -> Option<Vec<u8>> {
        // Opening a pipe would wait for ever.
        read_at_most(
            &Some(self.common.join(name)).filter(|file| file.is_file())?,
            limit,
        )
        .ok()
    }

    /// What the ref with this whole name, such as `refs/heads/main`, points to.
    pub fn reference(&self, name: &str) -> Option<ObjectId> {
        if name
            .split('/')
            .any(|part| part.is_empty() || part.starts_with('.'))
        {
            return None;
        }
        if let Some(loose) = self.file(name, 256) {
            return hex::decode(loose.trim_ascii()).ok();
        }
        let packed = String::from_utf8(self.file("packed-refs", MAX_PACKED_REFS)?).ok()?;
        hex::decode(
            packed
                .lines()
                .find_map(|line| line.strip_suffix(name)?.strip_suffix(' '))?,
        )
        .ok()
    }

    /// An object's contents, without its header.
    fn read(&self, id: &[u8], depth: usize) -> Option<Vec<u8>> {
        let packed = self
            .packs
            .iter()
            .find_map(|(index, pack)| Some((pack, offset_in(index, id)?)));
        if let Some((pack, offset)) = packed {
            return self.unpack(pack, offset, id.len(), depth);
        }
        let (folder, name) = id.split_at_checked(1)?;
        let loose = self.file(
            &format!("objects/{}/{}", hex::encode(folder), hex::encode(name)),
            MAX_OBJECT,
        )?;
        let mut object = decompress_to_vec_zlib_with_limit(&loose, MAX_OBJECT).ok()?;
        Some(object.split_off(memchr::memchr(0, &object)? + 1))
    }

    fn unpack(&self, pack: &File, offset: u64, id_length: usize, depth: usize) -> Option<Vec<u8>> {
        const OFFSET_DELTA: u8 = 6;
        const NAMED_DELTA: u8 = 7;
        let depth = Some(depth + 1).filter(|depth| *depth < MAX_DELTAS)?;
        let mut header = [0; 48];
        pack.read_at(&mut header, offset).ok()?;
        let mut rest = header.as_slice();
        let first = *rest.split_off_first()?;
        let more = if first & 0x80 == 0 {
            0
        } else {
            varint(&mut rest)?
        };
        let size = Some(more << 4 | usize::from(first & 0xf)).filter(|size| *size <= MAX_OBJECT)?;
        let base = match first >> 4 & 7 {
            OFFSET_DELTA => {
                let mut fields = super::index::IndexFields(rest);
                let back = fields.varint()? as u64;
                rest = fields.0;
                Some(self.unpack(pack, offset.checked_sub(back)?, id_length, depth)?)
            }
            NAMED_DELTA => Some(self.read(rest.split_off(..id_length)?, depth)?),
            _ => None,
        };
        // Deflate makes no text much longer.
        let mut deflated = vec![0; size + size / 8 + 128];
        pack.read_at(&mut deflated, offset + (header.len() - rest.len()) as u64)
            .ok()?;
        let data = decompress_to_vec_zlib_with_limit(&deflated, size + 1).ok()?;
        match base {
            Some(base) => apply_delta(&base, &data),
            None => Some(data),
        }
    }

    /// The objects that a commit or a tag names under `field`: `tree`, `parent` or `object`.
    pub fn named(&self, id: &[u8], field: &str) -> Option<Vec<ObjectId>> {
        let object = self.read(id, 0)?;
        let text = String::from_utf8_lossy(&object);
        let header = text.lines().take_while(|line| !line.is_empty());
        let values = header.filter_map(|line| line.strip_prefix(field)?.strip_prefix(' '));
        values.map(|value| hex::decode(value).ok()).collect()
    }

    /// Each entry's name, mode and object.
    pub fn tree(&self, id: &[u8]) -> Option<Vec<(String, String, ObjectId)>> {
        let object = self.read(id, 0)?;
        let (mut rest, mut entries) = (object.as_slice(), Vec::new());
        while !rest.is_empty() {
            let text = rest.split_off(..=memchr::memchr(0, rest)?)?;
            let (mode, name) = str::from_utf8(text)
                .ok()?
                .trim_end_matches('\0')
                .split_once(' ')?;
            entries.push((name.into(), mode.into(), rest.split_off(..id.len())?.into()));
        }
        Some(entries)
    }
}
