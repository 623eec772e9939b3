//! What the readers hand to the verdict.

use std::fmt;
use std::path::PathBuf;

use samepy_cmake::cache::Cache;
use samepy_cmake::names::{self, Family};
use samepy_python::Installation;
use samepy_python::recognise::{Abi, Part, layout, path};
use samepy_report::{Finding, Place};

use crate::targets::install::Installed;
use crate::verdict::Generated;
use crate::{Failure, Kind};

/// This consumer uses this part of a Python, by this evidence.
#[derive(Clone, Debug)]
pub struct Claim {
    pub consumer: Consumer,
    pub part: Part,
    /// A path with forward slashes, or a file name or suffix.
    pub value: String,
    /// What the evidence says of that Python, beyond the value.
    pub stated: Abi,
    /// The installation's prefix, where the evidence records it.
    pub stated_base: Option<String>,
    pub sub_build: Option<String>,
    pub place: Place,
}

impl Claim {
    pub fn new(consumer: Consumer, part: Part, value: &str, place: Place) -> Self {
        let value = value.replace('\\', "/");
        let stated = Abi::default();
        Self { consumer, part, value, stated, stated_base: None, sub_build: None, place }
    }

    /// What it says of the version, by its text alone.
    pub fn abi(&self) -> Abi {
        self.stated.or(layout::abi(&self.part, &self.value))
    }

    /// The consumer, with the sub-build that it is in.
    pub fn who(&self) -> String {
        match &self.sub_build {
            Some(folder) => format!("{} in {folder}", self.consumer),
            None => self.consumer.to_string(),
        }
    }
}

/// A whole line of a file.
pub fn line_of(file: &str, line: usize, text: &str) -> Place {
    let text: String = text.trim_end().chars().take(400).collect();
    let mut place = Place::new(file, text.as_bytes(), 0..text.len());
    place.line = line;
    place
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Consumer {
    /// `find_package` of this name.
    Search(&'static str),
    /// pybind11 or nanobind.
    Bindings(&'static str),
    /// A cache entry that none of CMake's modules is known to have read.
    Entry(String),
    /// samepy's pin, or `SamePython.cmake`.
    Samepy(&'static str),
    Target(String),
    /// A module that has been built.
    Module(String),
    /// A line of a log or a script, described in words.
    Line(String),
}

impl Consumer {
    pub fn family(&self) -> Option<Family> {
        match self {
            Self::Search(package) => Family::of_package(package),
            _ => None,
        }
    }
}

impl fmt::Display for Consumer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Search(package) => write!(f, "Find{package}"),
            Self::Bindings(name) | Self::Samepy(name) => f.write_str(name),
            Self::Entry(name) | Self::Line(name) => f.write_str(name),
            Self::Target(name) | Self::Module(name) => write!(f, "`{name}`"),
        }
    }
}

/// A variable that the user passed to choose a Python.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Given {
    pub name: String,
    /// `None` for a misspelling, which no module reads.
    pub family: Option<Family>,
    /// The name's meaning, as the table of names spells it: `EXECUTABLE`, `ROOT_DIR`.
    pub meaning: &'static str,
    /// Empty where a log shows only the name.
    pub value: String,
}

impl Given {
    pub fn new(name: &str, value: &str) -> Option<Self> {
        let upper = name.to_ascii_uppercase();
        let suffix = upper.strip_prefix("PYTHON3_").or_else(|| upper.strip_prefix("PYTHON_"))?;
        let variable = names::by_suffix(suffix).filter(|variable| variable.is_input())?;
        Some(Self {
            name: name.to_owned(),
            family: names::lookup(name).map(|(family, _)| family),
            meaning: variable.suffix,
            value: value.replace('\\', "/"),
        })
    }

    /// The part of a Python that the value is a path to.
    pub fn part(&self) -> Option<Part> {
        match self.meaning {
            "EXECUTABLE" => Some(Part::Interpreter),
            "INCLUDE_DIR" => Some(Part::Headers),
            "LIBRARY" => Some(Part::Library),
            _ => None,
        }
    }

    /// Whether it says which Python, and not merely how to search.
    pub fn chooses(&self) -> bool {
        self.part().is_some()
            || self.meaning == "ROOT_DIR"
            || (self.meaning == "FIND_VIRTUALENV" && self.value != "STANDARD")
    }
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_str() {
            "" => f.write_str(&self.name),
            value => write!(f, "{}={value}", self.name),
        }
    }
}

/// One configure, and what was built from it.
pub struct Case {
    pub subject: String,
    pub kind: Kind,
    pub claims: Vec<Claim>,
    pub given: Vec<Given>,
    /// Faults that a reader could tell by itself.
    pub findings: Vec<Finding>,
    pub unseen: Vec<String>,
    /// Whether its paths are this machine's.
    pub is_local: bool,
    /// Whether the programs that it names may be started.
    pub is_trusted: bool,
    pub failure: Option<Failure>,
    pub has_failed_search: bool,
    /// What a log shows being installed.
    pub installed: Vec<Installed>,
    /// Where CMake configured it.
    pub build_dir: Option<String>,
    pub moved: Option<Moved>,
    pub circumstances: Circumstances,
    /// What the verdict needs, for a build directory.
    pub directory: Option<Directory>,
    /// The Python that a cross build is for, where it has been named.
    pub target: Option<Installation>,
}

pub struct Directory {
    pub folder: PathBuf,
    pub cache: Cache,
    pub generated: Generated,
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
            findings: Vec::new(),
            unseen: Vec::new(),
            is_local: false,
            is_trusted: false,
            failure: None,
            has_failed_search: false,
            installed: Vec::new(),
            build_dir: None,
            moved: None,
            circumstances: Circumstances::default(),
            directory: None,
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

    /// Whether the top build ran one of a family's modules.
    pub fn searched(&self, family: Family) -> bool {
        let mut top = self.claims.iter().filter(|claim| claim.sub_build.is_none());
        top.any(|claim| claim.consumer.family() == Some(family))
    }
}
