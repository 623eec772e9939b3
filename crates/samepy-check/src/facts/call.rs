//! A command that may bear on Python.

use samepy_cmake::names::Family;

use super::{Point, Word};
use crate::program::Program;
use crate::tree;

/// Parts of words that make a command worth keeping.
const TOPICS: [&str; 7] =
    ["-packages", "ython", "YTHON", "abi3", "Py_LIMITED", "distutils", "sys.version"];

pub struct Call {
    pub at: Point,
    pub words: Vec<Word>,
    /// The family whose interpreter is in scope.
    pub visible: Option<Family>,
    /// Whether some path leads here past every search.
    pub may_be_unsearched: bool,
    /// The source folder of the directory that it runs in.
    pub folder: String,
}

impl Call {
    /// The commands of FindPkgConfig.
    pub const PKG_CONFIG: [&str; 3] =
        ["pkg_check_modules", "pkg_search_module", "pkg_get_variable"];

    pub fn matters(name: &str, words: &[Word]) -> bool {
        let is_topic = |word: &Word| {
            matches!(word.text.as_str(), "-S" | "-P" | "SCRIPT")
                || word.text.is_from_python()
                || Program::named(&word.text).is_some()
                || TOPICS.iter().any(|topic| word.text.contains(topic))
        };
        name == "externalproject_add" || name.starts_with("python") || words.iter().any(is_topic)
    }

    pub fn has(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.text == text)
    }

    pub fn after(&self, keyword: &str) -> Option<&Word> {
        self.words.iter().skip_while(|word| word.text != keyword).nth(1)
    }

    /// The folder that it configures, as a path in the tree.
    pub fn source_folder(&self) -> Option<String> {
        let source = self.after("SOURCE_DIR").or(self.after("-S")).or(self.after("URL"))?;
        let folder = source.text.tree_path(&self.folder)?;
        tree::join(&folder, self.after("SOURCE_SUBDIR").map_or("", |it| &it.text))
    }

    pub fn runs_script(&self) -> bool {
        self.has("-P") || self.has("SCRIPT")
    }
}
