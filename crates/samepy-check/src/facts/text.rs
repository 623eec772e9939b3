//! Text of which parts may be unknown.

use std::ops::Deref;

use samepy_cmake::names::Family;

use super::notation::{self, MAJOR, MINOR, PASSED, PATCH, UNKNOWN};

/// An expanded argument or value. As a `str` it equals and contains only what is known of it, and
/// it has no `Display`: people are shown [`Self::shown`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text(String);

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn shown(&self) -> String {
        self.0.replace(char::is_control, "…")
    }

    /// Whether it is the same on every path and machine.
    pub fn is_known(&self) -> bool {
        notation::is_known(&self.0)
    }

    /// Whether nothing at all is known of it.
    pub fn is_anything(&self) -> bool {
        self.0.chars().eq([UNKNOWN])
    }

    pub fn has_unknown(&self) -> bool {
        self.0.contains(UNKNOWN)
    }

    pub fn starts_unknown(&self) -> bool {
        self.0.starts_with(UNKNOWN)
    }

    /// Whether it was made from any family's variables.
    pub fn is_from_python(&self) -> bool {
        notation::is_marked(&self.0)
    }

    pub fn is_from(&self, family: Family) -> bool {
        self.0.contains(notation::mark(family))
    }

    /// Whether it is one of the family's variables, and nothing more.
    pub fn is_copy_from(&self, family: Family) -> bool {
        self.0.trim_end_matches(PASSED).chars().eq([notation::mark(family)])
    }

    /// Whether it holds what a search of the family has found, and not only what users pass to one.
    pub fn has_result_of(&self, family: Family) -> bool {
        self.0.split(notation::mark(family)).skip(1).any(|rest| !rest.starts_with(PASSED))
    }

    /// Whether branches have left several values open.
    pub fn has_alternatives(&self) -> bool {
        self.0.split(';').any(|item| item.chars().eq([UNKNOWN]))
    }

    /// What follows a variable of any family at its start.
    pub fn after_python(&self) -> Option<&str> {
        Some(self.0.strip_prefix(Family::ALL.map(notation::mark))?.trim_start_matches(PASSED))
    }

    /// Whether it starts with the version that a search has found.
    pub fn is_found_version(&self) -> bool {
        self.0.starts_with(MAJOR)
    }

    pub fn has_dotted_version(&self) -> bool {
        self.0.contains(&format!("{MAJOR}.{MINOR}"))
    }

    pub fn is_minor_version(&self) -> bool {
        self.0.chars().eq([MINOR])
    }

    pub fn has_patch_version(&self) -> bool {
        self.0.contains(PATCH)
    }

    /// Whether it is `python` and then a version that a variable gives.
    pub fn is_python_with_version(&self) -> bool {
        let version = self.0.strip_prefix("python").unwrap_or_default();
        !notation::is_known(version)
            && version.chars().all(|it| [UNKNOWN, MAJOR, MINOR, '3', '.'].contains(&it))
    }

    /// What follows its last slash.
    pub fn file_name(&self) -> Self {
        self.0.rsplit('/').next().unwrap_or_default().into()
    }

    /// Whether it may be the path of a file with this name.
    pub fn may_name(&self, file_name: &str) -> bool {
        self.0.rsplit(['/', UNKNOWN]).next() == Some(file_name)
    }

    /// The tree path that it names, seen from `folder`.
    pub fn tree_path(&self, folder: &str) -> Option<String> {
        notation::tree_path(folder, &self.0)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}
