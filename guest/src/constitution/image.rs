//! The compiled form: one run of bytes that is used where it lies.
//!
//! After a fixed header come blobs, each a length and that many bytes, named by their offset. A blob is
//! a text or a list of little-endian `u32`s, and offset 0 stands for an empty one. One hash table maps a
//! tag and a key to a number. `index` says what the lists hold.

use std::collections::BTreeMap;

/// Its last byte is the format's version.
const MAGIC: [u8; 8] = *b"saysoc\0\x03";
const WORD: usize = size_of::<u32>();

/// The numbers in the header.
#[derive(Clone, Copy)]
pub enum Root {
    Length,
    Slots,
    Effective,
    Digest,
    Version,
    Base,
    DefaultBranch,
    Branches,
    Patterns,
}

impl Root {
    const END: usize = Self::Patterns.offset() + WORD;

    const fn offset(self) -> usize {
        MAGIC.len() + WORD * self as usize
    }
}

pub struct Image(Vec<u8>);

/// The numbers of a list, read as they are needed.
#[derive(Clone, Copy)]
pub struct List<'a>(pub &'a [[u8; WORD]]);

impl List<'_> {
    /// Removes the first `N` numbers, if there are so many.
    pub fn take_array<const N: usize>(&mut self) -> Option<[u32; N]> {
        let (first, rest) = self.0.split_first_chunk::<N>()?;
        self.0 = rest;
        Some(first.map(u32::from_le_bytes))
    }
}

impl Iterator for List<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.take_array().map(|[number]| number)
    }
}

/// Mixes eight bytes at a time, since the keys are short and hashing them is most of a decision.
fn hash(tag: u32, key: &[u8]) -> usize {
    let mix =
        |state: u64, word: u64| (state.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = key.as_chunks::<8>();
    let state = words.iter().fold(mix(0, tag.into()), |state, &word| {
        mix(state, u64::from_le_bytes(word))
    });
    let state = mix(
        state,
        rest.iter()
            .fold(1, |word, &byte| word << 8 | u64::from(byte)),
    );
    (mix(state, state >> 32) >> 32) as usize
}

impl Image {
    pub fn open(bytes: Vec<u8>) -> Result<Self, String> {
        let image = Self(bytes);
        if !image.0.starts_with(&MAGIC) || image.root(Root::Length) as usize != image.0.len() {
            return Err(
                "the compiled constitution is cut short, or comes from another component".into(),
            );
        }
        Ok(image)
    }

    fn number(&self, offset: usize) -> u32 {
        self.0
            .get(offset..)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    pub fn root(&self, root: Root) -> u32 {
        self.number(root.offset())
    }

    pub fn bytes(&self, blob: u32) -> &[u8] {
        let length = if blob == 0 {
            0
        } else {
            self.number(blob as usize) as usize
        };
        self.0
            .get((blob as usize).saturating_add(WORD)..)
            .and_then(|rest| rest.get(..length))
            .unwrap_or_default()
    }

    pub fn text(&self, blob: u32) -> &str {
        std::str::from_utf8(self.bytes(blob)).unwrap_or_default()
    }

    pub fn list(&self, blob: u32) -> List<'_> {
        List(self.bytes(blob).as_chunks().0)
    }

    pub fn get(&self, tag: u32, key: &[u8]) -> Option<u32> {
        let slots = self.list(self.root(Root::Slots)).0;
        let start = hash(tag, key);
        for step in 0..slots.len() {
            let slot = slots.get(start.wrapping_add(step) & (slots.len() - 1))?;
            let [its_tag, its_key, value] = self.list(u32::from_le_bytes(*slot)).take_array()?;
            if its_tag == tag && self.bytes(its_key) == key {
                return Some(value);
            }
        }
        None
    }
}

/// Builds an image. Equal blobs are stored once, and new ones get ever higher offsets.
pub struct Writer {
    bytes: Vec<u8>,
    stored: BTreeMap<Vec<u8>, u32>,
    /// Each entry's hash and blob.
    entries: Vec<(usize, u32)>,
}

/// The limits on a constitution's size keep an image far below 4 GiB.
pub fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

impl Writer {
    pub fn new() -> Self {
        let mut bytes = MAGIC.to_vec();
        bytes.resize(Root::END, 0);
        Self {
            bytes,
            stored: BTreeMap::new(),
            entries: Vec::new(),
        }
    }

    fn append(&mut self, blob: &[u8]) -> u32 {
        let offset = narrow(self.bytes.len());
        self.bytes.extend(narrow(blob.len()).to_le_bytes());
        self.bytes.extend(blob);
        offset
    }

    pub fn blob(&mut self, blob: impl AsRef<[u8]>) -> u32 {
        let blob = blob.as_ref();
        if let Some(&offset) = self.stored.get(blob) {
            return offset;
        }
        let offset = self.append(blob);
        self.stored.insert(blob.to_vec(), offset);
        offset
    }

    pub fn list(&mut self, numbers: &[u32]) -> u32 {
        self.blob(encode(numbers))
    }

    /// As `list`, but always at an offset above every earlier one.
    pub fn new_list(&mut self, numbers: &[u32]) -> u32 {
        self.append(&encode(numbers))
    }

    pub fn insert(&mut self, tag: u32, key: &[u8], value: u32) {
        let entry = [tag, self.blob(key), value];
        let entry = self.new_list(&entry);
        self.entries.push((hash(tag, key), entry));
    }

    pub fn set(&mut self, root: Root, value: u32) {
        self.bytes
            .splice(root.offset()..root.offset() + WORD, value.to_le_bytes());
    }

    pub fn finish(mut self) -> Vec<u8> {
        let mut slots = vec![0; (self.entries.len() * 2).next_power_of_two()];
        let mask = slots.len() - 1;
        for &(start, entry) in &self.entries {
            let free = (0..slots.len())
                .map(|step| start.wrapping_add(step) & mask)
                .find(|&at| slots.get(at) == Some(&0));
            if let Some(slot) = free.and_then(|at| slots.get_mut(at)) {
                *slot = entry;
            }
        }
        let slots = self.new_list(&slots);
        self.set(Root::Slots, slots);
        self.set(Root::Length, narrow(self.bytes.len()));
        self.bytes
    }
}

fn encode(numbers: &[u32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}
