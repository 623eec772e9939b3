//! The calls, other than `refresh`, that a pin of format 1 makes.

use std::path::Path;

use samepy_python::{Build, recognise};

use super::{Callback, Need};
use crate::{Error, advice, facts, quote};

impl Callback<'_> {
    /// The facts of the Python at `path`, and how it stands to the pinned one. Empty if there is none.
    pub fn describe(&self, path: &Path) -> Result<String, Error> {
        Ok(match self.host.probe(path) {
            Ok(python) => {
                facts::check(&python, None)?;
                let pinned = self.pinned()?;
                let relation = match python.same_installation(&pinned) {
                    true if python.is_venv() && !python.same_environment(&pinned) => "same",
                    true => "same, holds the pin",
                    false => "other",
                };
                format!("# relation {relation}\n{}", facts::describe(&python, None).calls())
            }
            Err(samepy_python::Error::TooOld(_)) => "# relation python2".to_owned(),
            Err(_) => String::new(),
        })
    }

    /// Whether `path` is the headers or the library of another installation than `executable`'s.
    pub fn is_foreign(&self, executable: &Path, path: &Path) -> Result<bool, Error> {
        Ok(recognise::is_foreign(&quote::path(path), &self.host.probe(executable)?.installation))
    }

    pub fn advise(
        &self,
        executable: &Path,
        versions: &str,
        needs: &[Need],
    ) -> Result<String, Error> {
        Ok(advice::advise(
            &self.host,
            &self.host.probe(executable)?,
            &Build::range(versions)?,
            needs,
        ))
    }
}
