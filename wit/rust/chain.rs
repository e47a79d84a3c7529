//! The envelope around an [`Entry`], and the hash chain through a log's segments. `docs/reference/log.md` has the format.
//!
//! There is no I/O and no clock here. A writer calls [`Tail::find`] once, then [`Tail::push`] for each
//! record, and appends the bytes that it gets to the segment that it is told.

use super::{Entry, sha256, to_json};
pub use jiff::Timestamp;

/// The version of the record format.
pub const VERSION: u64 = 1;
/// A segment that has reached this size takes no further record.
pub const SEGMENT_BYTES: u64 = 8 << 20;
/// The longest line that is written or read.
pub const MAX_RECORD_BYTES: usize = 64 << 20;
/// The files in the state folder of which any turns audit health off. Either folder may be unwritable.
pub const FAULT_FILES: [&str; 2] = ["log-fault", "log/fault"];
/// The file in the log's folder that holds the [`Note`]. Native writers lock it.
pub const NOTE: &str = "head";
/// A note is padded to this size, so that a new one takes no new space.
pub const NOTE_BYTES: usize = 128;

/// Ends a line that its writer never finished. No record ends like this.
const SEAL: &[u8] = b" [unfinished]";
const HASH_KEY: &str = ",\"hash\":\"";
const HASH_DIGITS: usize = 64;
/// The first read of a tail, which holds the whole of a usual record.
const FIRST_READ: usize = 8 << 10;

/// The file name of the segment whose first record is number `start`. Names sort in the log's order.
pub fn segment_name(start: u64) -> String {
    format!("{start:012}.jsonl")
}

/// The inverse of [`segment_name`]; none for any other file.
pub fn segment_start(name: &str) -> Option<u64> {
    name.strip_suffix(".jsonl")?
        .parse()
        .ok()
        .filter(|&start| segment_name(start) == name)
}

/// How far a chain has got: the last record's number, and what the next one must give as `prev`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

impl Default for Head {
    /// The head of an empty log.
    fn default() -> Self {
        Self {
            seq: 0,
            hash: "0".repeat(HASH_DIGITS),
        }
    }
}

impl Head {
    /// Takes a sealed line into the chain, so that none can be slipped in or altered later.
    pub fn absorb(&mut self, sealed: &[u8]) {
        self.hash = sha256(&[self.hash.as_bytes(), sealed].concat());
    }
}

/// The last record that was acknowledged. It spares an append the listing of the folder, and shows when the
/// newest records have gone. It is written after the sync, so it may lag the log but never leads it.
#[derive(Clone, Debug)]
pub struct Note {
    pub segment: u64,
    pub head: Head,
}

impl Note {
    pub fn text(&self) -> String {
        let fields = format!("1 {} {} {}", self.segment, self.head.seq, self.head.hash);
        // The checksum tells a reader that it has caught the note half written.
        let text = format!("{fields} {:.8}", sha256(fields.as_bytes()));
        format!("{text:width$}\n", width = NOTE_BYTES - 1)
    }

    /// None unless `bytes` are exactly a note's [`text`](Self::text).
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut fields = std::str::from_utf8(bytes).ok()?.split(' ').skip(1);
        let (segment, seq) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let note = Self {
            segment,
            head: Head {
                seq,
                hash: fields.next()?.into(),
            },
        };
        (note.text().as_bytes() == bytes).then_some(note)
    }

    /// Whether a log that ends at the record `last` lacks the noted one. A line after it that is
    /// `unfinished` is no break, even if it is the noted record.
    pub fn is_lost_from(&self, last: &Head, unfinished: bool) -> bool {
        self.head.seq > last.seq + u64::from(unfinished)
            || self.head.seq == last.seq && self.head != *last
    }
}

/// A line whose hash is right. Its body has not been parsed.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub seq: u64,
    /// RFC 3339, in UTC.
    pub time: &'a str,
    pub prev: &'a str,
    /// [`Entry::kind`].
    pub kind: &'a str,
    /// A JSON object.
    pub body: &'a str,
    pub hash: &'a str,
    /// The whole line, without its line break.
    pub line: &'a str,
}

impl<'a> Record<'a> {
    /// Splits a line into the envelope's fields, which are always written in this order and spelling.
    fn split(line: &'a str) -> Option<(Self, &'a str)> {
        let rest = line.strip_suffix("\"}")?;
        let (rest, hash) = rest.split_at_checked(rest.len().checked_sub(HASH_DIGITS)?)?;
        let hashed = rest.strip_suffix(HASH_KEY)?;
        let (version, rest) = hashed.strip_prefix("{\"v\":")?.split_once(',')?;
        let (seq, rest) = rest.strip_prefix("\"seq\":")?.split_once(',')?;
        let (time, rest) = rest.strip_prefix("\"time\":\"")?.split_once('"')?;
        let (prev, rest) = rest.strip_prefix(",\"prev\":\"")?.split_once('"')?;
        let (kind, rest) = rest.strip_prefix(",\"kind\":\"")?.split_once('"')?;
        let body = rest.strip_prefix(",\"body\":")?;
        let seq = seq.parse().ok().filter(|seq| (1..1 << 53).contains(seq))?;
        (version.parse() == Ok(VERSION)).then_some((
            Self {
                seq,
                time,
                prev,
                kind,
                body,
                hash,
                line,
            },
            hashed,
        ))
    }

    /// The chain as it stands after this record.
    pub fn head(&self) -> Head {
        Head {
            seq: self.seq,
            hash: self.hash.into(),
        }
    }

    /// Parses the body.
    pub fn entry(&self) -> serde_json::Result<Entry> {
        Entry::from_body(self.kind, self.body)
    }
}

/// What one line of a segment is.
#[derive(Clone, Copy, Debug)]
pub enum Line<'a> {
    Record(Record<'a>),
    /// The start of a record whose writer died, which a later writer closed.
    Sealed,
    /// Not a record of this version, or one that no longer has its hash.
    Damaged,
}

impl<'a> Line<'a> {
    /// Reads a line, given without its line break.
    pub fn parse(line: &'a [u8]) -> Self {
        if line.ends_with(SEAL) {
            return Self::Sealed;
        }
        match std::str::from_utf8(line).ok().and_then(Record::split) {
            Some((record, hashed)) if sha256(hashed.as_bytes()) == record.hash => {
                Self::Record(record)
            }
            _ => Self::Damaged,
        }
    }
}

/// Whether a last line that has no line break and is no record may be the start of one. A write that stops
/// early leaves its object open, so a whole object with a hash is a record that was edited.
pub fn is_cut_short(line: &[u8]) -> bool {
    !serde_json::from_slice::<serde_json::Value>(line)
        .is_ok_and(|whole| whole.get("hash").is_some())
}

/// The keys that a writer adds to a record's body. Records of release 0.1 have none.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Stamp {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The folder of the project's main work tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The digests of the kept files that hold `context.session.prompts`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept_prompts: Vec<String>,
}

/// The end of a log, which is all that an append needs.
#[derive(Clone, Debug, Default)]
pub struct Tail {
    /// Where the next record goes on from.
    pub head: Head,
    /// The last sound record, as it was found.
    pub last: Head,
    /// Whether a damaged line follows the last sound record. That is a break.
    pub damaged: bool,
    /// Whether an unfinished line follows it. That is no break: the next push seals the line.
    pub unfinished: bool,
    /// The newest segment's start and length.
    newest: Option<(u64, u64)>,
    /// What must be written before the next record, to end the last line.
    mend: Vec<u8>,
}

/// Bytes to add to the end of a segment, which may not exist yet.
#[derive(Clone, Debug)]
pub struct Append {
    /// The segment's start, for [`segment_name`].
    pub segment: u64,
    pub bytes: Vec<u8>,
}

impl Tail {
    /// Finds the tail of a log whose segments have these `starts`, in rising order. `read_end(start, most)`
    /// returns the last `most` bytes of a segment, or all if it has fewer, and the segment's length.
    pub fn find<E>(
        starts: &[u64],
        mut read_end: impl FnMut(u64, usize) -> Result<(Vec<u8>, u64), E>,
    ) -> Result<Self, E> {
        let mut tail = Self::default();
        let mut ends = Vec::new();
        for &start in starts.iter().rev() {
            let mut most = FIRST_READ;
            let (end, last) = loop {
                let (mut end, length) = read_end(start, most)?;
                tail.newest.get_or_insert((start, length));
                let whole = end.len() as u64 >= length;
                let last = last_record(&end, whole);
                if last.is_some() || whole || most > MAX_RECORD_BYTES {
                    end.drain(..last.as_ref().map_or(0, |(_, after)| *after));
                    break (end, last);
                }
                most *= 4;
            };
            ends.push((end, last.is_some()));
            if let Some((head, _)) = last {
                (tail.head, tail.last) = (head.clone(), head);
                break;
            }
        }
        for (end, follows_record) in ends.iter().rev() {
            tail.mend.clear();
            match (follows_record, end.split_first()) {
                (true, None) => tail.mend.push(b'\n'),
                (true, Some((_line_break, rest))) => tail.pass(rest),
                (false, _) => tail.pass(end),
            }
        }
        Ok(tail)
    }

    /// Takes in the lines after the last sound record.
    fn pass(&mut self, lines: &[u8]) {
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_suffix(b"\n") {
                Some(line) if line.ends_with(SEAL) => {
                    self.unfinished = true;
                    self.head.absorb(line);
                }
                None if is_cut_short(line) => {
                    self.unfinished = true;
                    self.head.absorb(&[line, SEAL].concat());
                    self.mend = [SEAL, b"\n"].concat();
                }
                ended => {
                    self.damaged = true;
                    self.head.seq += 1;
                    self.mend.extend(ended.is_none().then_some(b'\n'));
                }
            }
        }
    }

    /// The start of the segment that the next record goes into. A line is ended in its own segment.
    pub fn segment(&self) -> u64 {
        match self.newest {
            Some((start, length)) if length < SEGMENT_BYTES || !self.mend.is_empty() => start,
            Some((start, _)) => self.head.seq.max(start) + 1,
            None => self.head.seq + 1,
        }
    }

    /// Makes `entry` the next record; its number is then `head.seq`. If the bytes cannot all be written,
    /// find the tail again. The error says why the entry cannot be a record, and changes nothing.
    pub fn push(
        &mut self,
        time: Timestamp,
        entry: &Entry,
        stamp: &Stamp,
    ) -> Result<Append, String> {
        let (seq, prev, kind) = (self.head.seq + 1, &self.head.hash, entry.kind());
        let mut body = entry.body().map_err(|error| error.to_string())?;
        let stamp = to_json(stamp).map_err(|error| error.to_string())?;
        if let Some(keys) = stamp.strip_prefix('{').filter(|keys| *keys != "}") {
            body.pop();
            body.extend([",", keys]);
        }
        let mut line = format!(
            r#"{{"v":{VERSION},"seq":{seq},"time":"{time:.3}","prev":"{prev}","kind":"{kind}","body":{body}"#
        );
        let hash = sha256(line.as_bytes());
        line.extend([HASH_KEY, &hash, "\"}\n"]);
        if line.len() > MAX_RECORD_BYTES {
            return Err(format!(
                "the record would be larger than {} MiB",
                MAX_RECORD_BYTES >> 20
            ));
        }
        let segment = self.segment();
        let mut bytes = line.into_bytes();
        bytes.splice(..0, self.mend.drain(..));
        let before = self
            .newest
            .filter(|(start, _)| *start == segment)
            .map_or(0, |(_, length)| length);
        let newest = Some((segment, before + bytes.len() as u64));
        let head = Head { seq, hash };
        *self = Self {
            last: head.clone(),
            head,
            newest,
            ..Self::default()
        };
        Ok(Append { segment, bytes })
    }
}

/// The last sound record in the end of a segment, and where it stops. Unless `end` is the `whole`
/// segment, its first line may be the rest of a longer one.
fn last_record(end: &[u8], whole: bool) -> Option<(Head, usize)> {
    let mut stop = end.len();
    let starts = memchr::memrchr_iter(b'\n', end)
        .map(|line_break| line_break + 1)
        .chain(whole.then_some(0));
    for start in starts {
        if let Line::Record(record) = Line::parse(end.get(start..stop)?) {
            return Some((record.head(), stop));
        }
        stop = start.saturating_sub(1);
    }
    None
}
