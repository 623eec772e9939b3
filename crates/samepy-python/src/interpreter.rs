//! A Python that runs on this machine.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Installation, Package, Paths};

/// An [`Installation`], with what only starting it can tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interpreter {
    /// A venv's own path, and never a shim.
    pub executable: PathBuf,
    pub installation: Installation,
    /// Who built it, where the interpreter says: `Anaconda`, `ActiveState`, `Enthought`.
    pub vendor: Option<String>,
    /// Its folders by `distutils`, if that can be imported.
    pub distutils_paths: Option<Paths>,
    /// `sys.path` as a build would see it. The folders need not exist.
    pub search_path: Vec<PathBuf>,
    /// Where its packages put their commands, best first. The folders need not exist.
    pub script_dirs: Vec<PathBuf>,
    /// The modules that are compiled into it.
    pub built_in: Vec<String>,
    pub has_pip: bool,
    pub pybind11: Option<Package>,
    pub nanobind: Option<Package>,
    /// Changes whenever anything that the probe looked at does.
    pub fingerprint: String,
}

impl Deref for Interpreter {
    type Target = Installation;

    fn deref(&self) -> &Installation {
        &self.installation
    }
}

impl fmt::Display for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.name(), self.executable.display())
    }
}
