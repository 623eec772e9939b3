//! The unit of evidence: who uses which part of a Python, and what the user asked for.

use std::fmt;
use std::rc::Rc;

use samepy_cmake::names::{self, Family};
use samepy_python::recognise::{Abi, Part, layout};
use samepy_report::Place;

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
    pub sub_build: Option<Rc<SubBuild>>,
    pub place: Place,
}

/// A build directory that another has made.
#[derive(Debug, PartialEq, Eq)]
pub struct SubBuild {
    /// Its path from the top build.
    pub name: String,
    pub folder: String,
    /// A cross build may make its tools in a native one, and the other way round.
    pub is_cross: bool,
}

impl fmt::Display for SubBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sub-build {}", self.name)
    }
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
    /// A custom command, a test or an install step, described in words.
    Step(String),
    /// A line of a log or a script, described in words.
    Line(String),
}

impl Consumer {
    /// Whether it is something that CMake generated.
    pub fn is_made(&self) -> bool {
        matches!(self, Self::Target(_) | Self::Step(_))
    }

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
            Self::Entry(name) | Self::Step(name) | Self::Line(name) => f.write_str(name),
            Self::Target(name) => write!(f, "`{name}`"),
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
    /// False where the project may have cached it itself.
    pub is_certain: bool,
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
            is_certain: true,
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
