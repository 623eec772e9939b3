//! How a [`Text`](super::Text) is stored. Control characters stand where the real text can't be
//! known, so that what a value was made from travels with it through lists, strings and calls. Only
//! `flow`, which builds texts, uses this module; everything later asks the `Text`.

use samepy_cmake::names::Family;

use crate::tree;

/// Anything, or nothing.
pub const UNKNOWN: char = '\x01';
/// The tree's root folder.
pub const ROOT: char = '\x02';
/// Python's version numbers.
pub const MAJOR: char = '\x03';
pub const MINOR: char = '\x04';
pub const PATCH: char = '\x05';
/// The running CMake's version, or its major number; and its minor number.
pub const CMAKE_MAJOR: char = '\x06';
pub const CMAKE_MINOR: char = '\x07';
/// The build directory.
pub const BUILD: char = '\x08';

/// After a family's mark: it is what a user may have passed, and no search's result.
pub const PASSED: char = '\x11';

/// Stands for a path or setting that came from this family.
pub fn mark(family: Family) -> char {
    match family {
        Family::Python3 => '\x0e',
        Family::Python => '\x0f',
        Family::Legacy => '\x10',
    }
}

/// Whether the text was made from any family's variables.
pub fn is_marked(text: &str) -> bool {
    text.contains(Family::ALL.map(mark))
}

pub fn is_known(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, 0x01..=0x08 | 0x0e..=0x11))
}

/// The tree path that a text names, seen from `folder`.
pub fn tree_path(folder: &str, text: &str) -> Option<String> {
    match text.strip_prefix(ROOT) {
        Some(rest) if is_known(rest) => tree::join("", rest),
        None if is_known(text) && !text.is_empty() && !text.starts_with('/') => {
            tree::join(folder, text)
        }
        _ => None,
    }
}
