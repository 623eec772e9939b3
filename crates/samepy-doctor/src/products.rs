//! What a build directory makes, and from what, for a pin that has some of it made again.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_cmake::cache::Cache;
use samepy_python::Host;

use crate::read::generated::{Generated, Tree};

pub struct Products<'a> {
    host: &'a Host,
    folder: PathBuf,
    cache: Cache,
}

impl<'a> Products<'a> {
    /// `None` where CMake has not run.
    pub fn of(host: &'a Host, build: &Path) -> Option<Self> {
        Some(Self { host, folder: build.to_owned(), cache: Cache::of_build(build).ok()? })
    }

    fn tree(&self) -> Tree<'_> {
        Tree { folder: &self.folder, cache: &self.cache, is_local: true }
    }

    /// The first output of each custom command, with that command.
    pub fn generated(&self) -> Vec<(String, String)> {
        self.tree().custom_commands()
    }

    /// Each object that has read a file below one of these folders, with all that it has read.
    pub fn objects_reading(&self, folders: &[String]) -> Vec<(String, Vec<Rc<str>>)> {
        let tree = self.tree();
        let records = tree.records_below(&Generated::read(&tree, self.host).targets, folders);
        records.into_iter().map(|record| (record.object, record.inputs)).collect()
    }
}
