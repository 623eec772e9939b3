//! What the readers' results say of one configure, gathered into a [`Case`]. Nothing here judges.

pub mod build;
mod directory;
mod entries;
mod failure;
pub mod import;
pub mod log;
mod project;
mod sub_builds;
pub mod traceback;

use std::path::PathBuf;
use std::rc::Rc;

use samepy_cmake::cache::Cache;
use samepy_cmake::names::Family;
use samepy_python::Installation;
use samepy_python::recognise::{Abi, path};
use samepy_report::Place;
use serde::Serialize;

pub use directory::Directory;
pub use entries::PIN;
pub use sub_builds::BUILD_MARK;

use crate::claim::{Claim, Given};
use crate::read::binary::Module;
use crate::read::generated::install::Installed;
use crate::read::log::{Said, Scene};
use crate::read::trace::Traced;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    BuildDirectory,
    Cache,
    Log,
    Module,
    Wheel,
    Program,
    InstalledTree,
    /// A name for `import`.
    Import,
    /// A folder of build directories.
    Workspace,
}

/// The step that did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    Configure,
    Build,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Configure => "the configure failed",
            Self::Build => "the build failed",
        })
    }
}

/// One configure, and what was built from it.
pub struct Case {
    pub subject: String,
    pub kind: Kind,
    pub claims: Vec<Claim>,
    pub given: Vec<Given>,
    pub signs: Vec<Sign>,
    pub messages: Vec<Logged>,
    pub unseen: Vec<String>,
    /// Whether its paths are this machine's.
    pub is_local: bool,
    pub failure: Option<Failure>,
    pub failed_searches: Vec<FailedSearch>,
    /// What a log shows being installed.
    pub installed: Vec<Installed>,
    /// Where CMake configured it.
    pub build_dir: Option<String>,
    pub moved: Option<Moved>,
    pub circumstances: Circumstances,
    /// The top build's.
    pub cache: Option<Rc<Cache>>,
    /// The top build directory, and then its sub-builds.
    pub directories: Vec<Directory>,
    pub modules: Vec<Built>,
    /// The claims of sub-builds that a build has not configured again since the Python changed.
    pub left_behind: Vec<Claim>,
    /// The folders that were searched for sub-builds and modules.
    pub listed: Vec<PathBuf>,
    /// The Python that a cross build is for, where it has been named.
    pub target: Option<Installation>,
}

/// Something that a log, a trace or the pin's own record shows to have happened.
pub enum Sign {
    /// A text speaks of Python, and shows nothing else.
    Mention(Place),
    NotFound {
        message: String,
        has_stopped: bool,
        place: Place,
    },
    /// The pin stopped the configure.
    Refusal {
        fault: String,
        pythons: Vec<String>,
        cure: String,
    },
    /// A log's configure lies in the directory of an earlier one, whose search found this.
    Enclosed {
        by: Abi,
    },
    Traced {
        event: Traced,
        place: Place,
    },
}

/// One of the known messages, in a log.
pub struct Logged {
    pub said: Said,
    pub scene: Scene,
    pub place: Place,
    /// A configure that finished has got by without whatever failed in it.
    pub is_harmless: bool,
    pub followed: Option<traceback::Followed>,
}

/// A search that a cache shows to have found nothing.
pub struct FailedSearch {
    pub missing: Missing,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// pybind11 or nanobind.
    Bindings(&'static str),
    Headers,
    Library,
    Numpy,
    /// There was an interpreter, and it would not run.
    Start,
    Other,
}

/// A module in a build directory.
pub struct Built {
    pub module: Module,
    pub path: PathBuf,
    /// Which of the case's directories it lies in.
    pub directory: usize,
}

/// A build directory that has been moved or copied since it was configured.
#[derive(Debug)]
pub struct Moved {
    pub folder: String,
    pub source: String,
}

/// What else may explain a choice of Python.
#[derive(Debug, Default)]
pub struct Circumstances {
    pub is_pinned: bool,
    pub allows_mixed: bool,
    /// The PYTHONPATH that a pin gives a build which has none.
    pub pythonpath: Option<String>,
    pub is_cross: bool,
    /// The `cmake_minimum_required` that leaves CMP0094 old.
    pub old_minimum: Option<String>,
    /// Whether its CMake passes over free-threaded Pythons.
    pub skips_free_threaded: bool,
    /// Whether pybind11 ran the deprecated modules itself.
    pub classic_pybind11: bool,
    /// The least version that each search asked for.
    pub minimums: Vec<(&'static str, Abi)>,
    /// The searches whose last success gave the cached headers or library with an interpreter.
    pub found_together: Vec<&'static str>,
    /// Whether `SamePython.cmake` was given its interpreter.
    pub was_named: bool,
    /// The cache entries, such as `pybind11_DIR`, that the user set.
    pub named_entries: Vec<String>,
    /// NumPy's version at the last pinned configure.
    pub pinned_numpy: Option<String>,
    /// The inputs of FindPython that a `find_path` or its like has filled in, and their values.
    pub found_inputs: Vec<(String, String)>,
    /// Where vcpkg installs its packages, its own Python among them.
    pub vcpkg: Option<String>,
}

impl Case {
    pub fn new(subject: &str, kind: Kind) -> Self {
        Self {
            subject: subject.to_owned(),
            kind,
            claims: Vec::new(),
            given: Vec::new(),
            signs: Vec::new(),
            messages: Vec::new(),
            unseen: Vec::new(),
            is_local: false,
            failure: None,
            failed_searches: Vec::new(),
            installed: Vec::new(),
            build_dir: None,
            moved: None,
            circumstances: Circumstances::default(),
            cache: None,
            directories: Vec::new(),
            modules: Vec::new(),
            left_behind: Vec::new(),
            listed: Vec::new(),
            target: None,
        }
    }

    /// Whether a path lies in the build directory, as a venv that the project makes does.
    pub fn holds(&self, path: &str) -> bool {
        self.build_dir.as_ref().is_some_and(|folder| path::is_inside(path, folder))
    }

    /// The least version that satisfies every search.
    pub fn minimum(&self) -> (u32, u32) {
        let asked = self.circumstances.minimums.iter().filter_map(|(_, abi)| abi.version);
        asked.fold((3, 0), Ord::max)
    }

    pub fn first_search(&self) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.consumer.family().is_some())
    }

    /// Whether the top build ran one of a family's modules.
    pub fn searched(&self, family: Family) -> bool {
        let mut top = self.claims.iter().filter(|claim| claim.sub_build.is_none());
        top.any(|claim| claim.consumer.family() == Some(family))
    }
}
