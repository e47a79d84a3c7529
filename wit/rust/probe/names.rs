//! Tells which of many entries have one of the names that a walk looks for.

use crate::wire::glob::Glob;
use std::collections::BTreeMap;

/// The names of a walk: `name` for any folder, or `folder/name`.
///
/// A large tree has hundreds of thousands of entries, so a pattern is tried only on a name that has its
/// first three letters at the start or, for `*.ext`, at a dot.
pub struct NameFilter<'a> {
    by_start: BTreeMap<[u8; 3], Vec<(&'a str, &'a str)>>,
    others: Vec<(&'a str, &'a str)>,
}

fn start(text: &[u8]) -> Option<[u8; 3]> {
    Some(
        text.first_chunk::<3>()?
            .map(|byte| byte.to_ascii_lowercase()),
    )
}

impl<'a> NameFilter<'a> {
    pub fn new(names: &'a [String]) -> Self {
        let (mut by_start, mut others) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for name in names {
            let (folder, pattern) = name.split_once('/').unwrap_or(("", name));
            let literal = pattern
                .strip_prefix('*')
                .filter(|rest| rest.starts_with('.'));
            let key = start(literal.unwrap_or(pattern).as_bytes());
            match key.filter(|key| key.is_ascii() && !key.contains(&b'*')) {
                Some(key) => by_start.entry(key).or_default().push((folder, pattern)),
                None => others.push((folder, pattern)),
            }
        }
        Self { by_start, others }
    }

    /// Whether `name`, in a folder called `parent`, is wanted.
    pub fn wants(&self, parent: &str, name: &str) -> bool {
        let fits = |(folder, pattern): &(&str, &str)| {
            (folder.is_empty() || parent.eq_ignore_ascii_case(folder))
                && Glob::NAME.matches(pattern, name)
        };
        let bytes = name.as_bytes();
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'.', bytes));
        let likely = starts.filter_map(|at| self.by_start.get(&start(bytes.get(at..)?)?));
        likely.flatten().chain(&self.others).any(fits)
    }
}
