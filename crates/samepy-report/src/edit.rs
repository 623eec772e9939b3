//! Changes to files, as byte ranges: whatever is outside a range stays as it was.

use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub file: PathBuf,
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

impl Edit {
    /// Whether both want some of the same bytes. Insertions at an edge of a range are outside it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file
            && self.range.start < other.range.end
            && other.range.start < self.range.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "safety", rename_all = "lowercase")]
pub enum Safety {
    Safe,
    /// It changes what happens for someone.
    Unsafe {
        reason: String,
    },
}

/// Edits that are made together or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fix {
    /// What it does, to follow the command's name: "renames it".
    pub description: String,
    #[serde(flatten)]
    pub safety: Safety,
    #[serde(skip)]
    pub edits: std::sync::Arc<[Edit]>,
}

/// `source` with one file's edits made. Insertions at one offset keep their order; an edit that
/// overlaps an earlier one, or is out of bounds, gives `None`.
pub fn apply<'a>(source: &[u8], edits: impl IntoIterator<Item = &'a Edit>) -> Option<Vec<u8>> {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut result = Vec::with_capacity(source.len());
    let mut done = 0;
    for edit in edits {
        result.extend(source.get(done..edit.range.start)?);
        result.extend(&edit.text);
        done = edit.range.end;
    }
    result.extend(source.get(done..)?);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: Range<usize>, text: &str) -> Edit {
        Edit { file: "f".into(), range, text: text.into() }
    }

    #[test]
    fn insertions_come_before_a_replacement_at_the_same_offset() {
        let edits = [edit(1..2, "B"), edit(1..1, "x"), edit(1..1, "y")];
        assert!(!edits[0].overlaps(&edits[1]));
        assert_eq!(apply(b"abc", &edits).unwrap(), b"axyBc");
    }

    #[test]
    fn overlapping_edits_are_refused() {
        let edits = [edit(0..2, ""), edit(1..1, "x")];
        assert!(edits[0].overlaps(&edits[1]));
        assert_eq!(apply(b"abc", &edits), None);
    }
}
