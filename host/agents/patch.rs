//! Finds every file in a patch of the `*** Begin Patch` kind, which Codex, Copilot CLI and opencode apply.

use super::tools::{TextChange, ToolPath};
use crate::wire::{Access, Content, PatchHeader as Header};

/// The lines under one header.
struct PatchSection<'a> {
    header: Header,
    path: &'a str,
    lines: Vec<&'a str>,
}

/// What `patch` does to each file, in order.
pub(super) fn touches(patch: &str) -> Vec<ToolPath> {
    let (mut sections, mut doubtful) = (Vec::<PatchSection>::new(), Vec::new());
    let mut whole = None;
    for line in patch.trim().lines() {
        if let Some((header, path)) = Header::of(line) {
            if line.starts_with('*') {
                sections.push(PatchSection {
                    header,
                    path,
                    lines: Vec::new(),
                });
                continue;
            }
            // Indented, it is a header to one parser and a line of context to another.
            doubtful.push(match header {
                Header::Delete => removal(path),
                Header::Add | Header::Update | Header::Move => ToolPath::write(
                    path,
                    whole
                        .get_or_insert_with(|| Content::of(patch.trim()))
                        .clone(),
                    TextChange::Unknown,
                ),
            });
        }
        if let Some(section) = sections.last_mut() {
            section.lines.push(line);
        }
    }
    let moved = sections
        .iter()
        .skip(1)
        .map(|next| next.header == Header::Move)
        .chain([false]);
    sections
        .iter()
        .zip(moved)
        .map(|(section, moved)| section.touch(moved))
        .chain(doubtful)
        .collect()
}

fn removal(path: &str) -> ToolPath {
    ToolPath {
        change: Some(TextChange::Unknown),
        ..ToolPath::new(Access::Delete, path)
    }
}

impl PatchSection<'_> {
    fn touch(&self, moved: bool) -> ToolPath {
        let content = Content::of(&self.lines.join("\n"));
        match self.header {
            Header::Update if !moved => ToolPath::write(self.path, content, self.replacements()),
            Header::Update | Header::Delete => ToolPath {
                content: moved.then_some(content),
                ..removal(self.path)
            },
            Header::Add => {
                let added: Vec<_> = self
                    .lines
                    .iter()
                    .filter_map(|line| line.strip_prefix('+'))
                    .collect();
                ToolPath::write(self.path, content, TextChange::Content(added.join("\n")))
            }
            Header::Move => ToolPath::write(self.path, content, TextChange::Unknown),
        }
    }

    /// The text of each hunk, before and after.
    fn replacements(&self) -> TextChange {
        let side = |hunk: &[&str], own: char| {
            let lines = hunk.iter().filter_map(|line| {
                line.strip_prefix([own, ' '])
                    .or(line.is_empty().then_some(""))
            });
            lines.collect::<Vec<_>>().join("\n")
        };
        let hunks = self
            .lines
            .split(|line| line.starts_with("@@"))
            .filter(|hunk| !hunk.is_empty());
        TextChange::Replacements(
            hunks
                .map(|hunk| (side(hunk, '-'), side(hunk, '+')))
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(patch: &str) -> Vec<String> {
        touches(patch)
            .iter()
            .map(|touch| format!("{} {}", touch.access, touch.path))
            .collect()
    }

    #[test]
    fn every_file_is_found() {
        let patch = "*** Begin Patch\n*** Add File: a\n+*** Add File: text\n*** Update File: b\n*** Move to: c\n\
                     @@\n-x\n+y\n*** Delete File: d e \n*** Update File:f\n@@\n+z\n*** End Patch\n";
        let expected = ["write a", "delete b", "write c", "delete d e", "write f"];
        assert_eq!(files(patch), expected);
        assert_eq!(files(&patch.replace('\n', "\r\n")), expected);
    }

    #[test]
    fn an_indented_header_counts_as_a_file() {
        let patch = "*** Begin Patch\n*** Add File: a\n+x\n  *** Delete File: b\n*** End Patch";
        assert_eq!(files(patch), ["write a", "delete b"]);
    }

    #[test]
    fn a_hunk_is_one_replacement() {
        let patch = "*** Update File: a\n@@ fn main\n keep\n-old\n+new\n*** End Patch";
        let Some(TextChange::Replacements(pairs)) = touches(patch).remove(0).change else {
            panic!()
        };
        assert_eq!(pairs, [("keep\nold".into(), "keep\nnew".into())]);
    }
}
