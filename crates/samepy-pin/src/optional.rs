//! As `cmake`, samepy sees every project on the machine. One that has no need of Python is left to
//! plain CMake, and whatever is wrong with the Python is held back until a project asks for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use samepy_cmake::cache::Cache;
use samepy_python::recognise::{self, path};
use samepy_python::{Host, files};

use crate::Error;
use crate::configure::{self, Options, Plan};
use crate::missing::SEARCHED_FROM;
use crate::pin::FOLDER;

/// Notes that the Python in the cache is one that plain CMake came upon, and that nobody chose.
const ACCIDENT: &str = "unchosen";

/// A configure that plain CMake is about to run.
#[derive(Debug)]
pub struct Unpinned {
    pub(crate) host: Host,
    pub(crate) build: PathBuf,
    pub(crate) arguments: Vec<OsString>,
    /// Why it could not be pinned, where the sources mention Python.
    pub(crate) obstacle: Option<Error>,
}

impl Unpinned {
    /// The pinned configure that must follow, if the project has turned out to ask for Python.
    pub fn outcome(self, status: ExitStatus) -> Result<Option<Plan>, Error> {
        let cache = Cache::of_build(&self.build).unwrap_or_default();
        if status.code().is_none()
            || !(has_asked(&cache) || (!status.success() && has_sought(&cache)))
        {
            return Ok(None);
        }
        let note = self.build.join(FOLDER).join(ACCIDENT);
        files::write(&note, b"").map_err(Error::writing(&note))?;
        match self.obstacle {
            Some(error) => Err(error),
            None => configure::plan(self.host, &Options::default(), &self.arguments).map(Some),
        }
    }
}

/// Whether a search has found a Python.
pub(crate) fn has_asked(cache: &Cache) -> bool {
    let is_part = |value: &str| {
        recognise::is_interpreter_name(path::file_name(value)) || recognise::holds_headers(value)
    };
    cache.value(SEARCHED_FROM).is_some()
        || cache.entries().any(|entry| {
            entry.name.starts_with("FIND_PACKAGE_MESSAGE_DETAILS_Python")
                || ((entry.was_found || entry.name.starts_with("_Python"))
                    && path::is_absolute(&entry.value)
                    && is_part(&entry.value))
        })
}

fn has_sought(cache: &Cache) -> bool {
    cache
        .entries()
        .any(|entry| entry.name.starts_with("_Python") || entry.name.starts_with("PYTHON_"))
}

pub(crate) fn is_accident(build: &Path, cache: &Cache) -> bool {
    !cache.is_pinned() && build.join(FOLDER).join(ACCIDENT).exists()
}

pub(crate) fn forget_accident(build: &Path) {
    std::fs::remove_file(build.join(FOLDER).join(ACCIDENT)).ok();
}
