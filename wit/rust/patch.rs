//! The lines that name a file in a patch of the `*** Begin Patch` kind, which reaches the gate as a tool's
//! argument or through the `apply_patch` program.

/// What a patch does to the file that a line names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchHeader {
    Add,
    Update,
    Delete,
    /// The file that was named before moves here.
    Move,
}

impl PatchHeader {
    /// The header and the path in `line`, however it is indented.
    pub fn of(line: &str) -> Option<(Self, &str)> {
        let starts = [
            ("*** Add File:", Self::Add),
            ("*** Update File:", Self::Update),
            ("*** Delete File:", Self::Delete),
            ("*** Move to:", Self::Move),
        ];
        starts
            .into_iter()
            .find_map(|(start, header)| Some((header, line.trim().strip_prefix(start)?.trim())))
    }
}
