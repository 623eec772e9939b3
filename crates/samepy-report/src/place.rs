//! Where a finding is. A place carries its own excerpt, so that renderers read no files.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use serde::Serialize;

/// Lines and columns count from 1; columns count characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
    /// The line's text, and the marked part of it.
    #[serde(skip)]
    pub(crate) excerpt: Option<(String, Range<usize>)>,
}

impl Place {
    /// The bytes `range` of `source`, as far as the end of their first line.
    pub fn new(file: impl Into<String>, source: &[u8], range: Range<usize>) -> Self {
        let (before, rest) = source.split_at(range.start.min(source.len()));
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let lead = match before.rfind_byte(b'\n') {
            Some(newline) => &before[newline + 1..],
            None => before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before),
        };
        let rest = rest.lines().next().unwrap_or_default();
        let (marked, tail) = rest.split_at(range.len().min(rest.len()));
        let [lead, marked, tail] = [lead, marked, tail].map(|part| part.to_str_lossy());
        let column = lead.chars().count() + 1;
        Self {
            file: file.into(),
            line,
            column,
            end_column: column + marked.chars().count(),
            excerpt: Some((format!("{lead}{marked}{tail}"), lead.len()..lead.len() + marked.len())),
        }
    }

    /// A file as a whole, such as one that is binary or can't be read.
    pub fn whole_file(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: 1, column: 1, end_column: 1, excerpt: None }
    }
}

/// `path` as findings name it: relative to `base`, with forward slashes and no `./`.
/// Both are absolute, and free of `..`.
pub fn display_path(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    // Nothing is shared between two Windows drives.
    let ups = if shared == 0 { 0 } else { base.components().count() - shared };
    let up = std::iter::repeat_n(Component::ParentDir, ups);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    match relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/") {
        same if same.is_empty() => ".".to_owned(),
        text => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_not_the_bom() {
        let place = Place::new("f", "\u{feff}é = abc\r\nnext".as_bytes(), 8..20);
        assert_eq!((place.line, place.column, place.end_column), (1, 5, 8));
        assert_eq!(place.excerpt, Some(("é = abc".to_owned(), 5..8)));
    }

    #[test]
    fn a_range_past_the_end_is_the_end() {
        let place = Place::new("f", b"a\n\xffb", 9..12);
        assert_eq!((place.line, place.column), (2, 3));
    }

    #[test]
    fn paths_are_relative() {
        let shown = |path| display_path(Path::new(path), Path::new("/a/b"));
        assert_eq!(["/a/b/c/d", "/a/e", "/a/b"].map(shown), ["c/d", "../e", "."]);
    }
}
