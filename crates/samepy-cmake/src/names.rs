//! The one table of the names that CMake's Python modules read and set.

use crate::version::CmakeVersion;

/// One of CMake's three unrelated ways to find Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Python3,
    Python,
    /// FindPythonInterp and FindPythonLibs.
    Legacy,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Python3, Self::Python, Self::Legacy];

    /// What this family's variables start with, less the underscore.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Python3 => "Python3",
            Self::Python => "Python",
            Self::Legacy => "PYTHON",
        }
    }

    /// The family that `find_package(<package>)` runs.
    pub fn of_package(package: &str) -> Option<Self> {
        match package {
            "Python3" => Some(Self::Python3),
            "Python" => Some(Self::Python),
            "PythonInterp" | "PythonLibs" => Some(Self::Legacy),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Result,
    Both,
}

/// What a search must ask for to set a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Any,
    Interpreter,
    Development,
    NumPy,
}

/// FindPython's components.
pub const COMPONENTS: [&str; 7] = [
    "Interpreter",
    "Compiler",
    "Development",
    "Development.Module",
    "Development.SABIModule",
    "Development.Embed",
    "NumPy",
];

/// One meaning, with its spelling in each family.
#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    /// What follows `Python3_` or `Python_`.
    pub suffix: &'static str,
    pub role: Role,
    pub part: Part,
    /// The first CMake whose FindPython has it.
    pub since: CmakeVersion,
    /// The deprecated modules' name for the same thing.
    pub legacy: Option<&'static str>,
}

impl Variable {
    pub fn name_in(&self, family: Family) -> Option<String> {
        match family {
            Family::Legacy => self.legacy.map(str::to_owned),
            modern => Some(format!("{}_{}", modern.prefix(), self.suffix)),
        }
    }

    pub fn is_input(&self) -> bool {
        self.role != Role::Result
    }
}

/// Each family's name for the interpreter.
pub fn executable_names() -> impl Iterator<Item = String> {
    Family::ALL.into_iter().filter_map(|family| by_suffix("EXECUTABLE")?.name_in(family))
}

/// The family and meaning of a name, spelt exactly.
pub fn lookup(name: &str) -> Option<(Family, &'static Variable)> {
    let modern = |family: Family| {
        let suffix = name.strip_prefix(family.prefix())?.strip_prefix('_')?;
        Some((family, by_suffix(suffix)?))
    };
    let legacy = || Some((Family::Legacy, VARIABLES.iter().find(|v| v.legacy == Some(name))?));
    modern(Family::Python3).or_else(|| modern(Family::Python)).or_else(legacy)
}

/// The meaning of `Python3_<suffix>`.
pub fn by_suffix(suffix: &str) -> Option<&'static Variable> {
    VARIABLES.iter().find(|variable| variable.suffix == suffix)
}

/// The deprecated modules' further results, each with the suffix that means the same, if one does.
#[rustfmt::skip]
pub static LEGACY_EXTRAS: &[(&str, Part, Option<&str>)] = &[
    ("PythonInterp_FOUND",        Part::Interpreter, Some("Interpreter_FOUND")),
    ("PythonLibs_FOUND",          Part::Development, Some("Development_FOUND")),
    ("PYTHONLIBS_VERSION_STRING", Part::Development, Some("VERSION")),
    ("PYTHON_INCLUDE_PATH",       Part::Development, Some("INCLUDE_DIRS")),
    ("PYTHON_DEBUG_LIBRARIES",    Part::Development, None),
    ("PYTHON_DEBUG_LIBRARY",      Part::Development, None),
    ("PYTHON_LIBRARY_DEBUG",      Part::Development, None),
    ("PYTHON_LIBRARY_RELEASE",    Part::Development, None),
];

/// Inputs are singular; these are the results that go with them.
pub static PLURALS: &[(&str, &str)] = &[
    ("INCLUDE_DIR", "INCLUDE_DIRS"),
    ("LIBRARY", "LIBRARIES"),
    ("SABI_LIBRARY", "SABI_LIBRARIES"),
    ("NumPy_INCLUDE_DIR", "NumPy_INCLUDE_DIRS"),
];

const fn row(
    suffix: &'static str,
    role: Role,
    part: Part,
    since: (u32, u32),
    legacy: Option<&'static str>,
) -> Variable {
    Variable { suffix, role, part, since: CmakeVersion::new(since.0, since.1), legacy }
}

#[rustfmt::skip]
pub static VARIABLES: &[Variable] = &[
    row("EXECUTABLE",                   Role::Both,   Part::Interpreter, (3, 12), Some("PYTHON_EXECUTABLE")),
    row("INCLUDE_DIR",                  Role::Input,  Part::Development, (3, 16), Some("PYTHON_INCLUDE_DIR")),
    row("LIBRARY",                      Role::Input,  Part::Development, (3, 16), Some("PYTHON_LIBRARY")),
    row("SABI_LIBRARY",                 Role::Input,  Part::Development, (3, 26), None),
    row("NumPy_INCLUDE_DIR",            Role::Input,  Part::NumPy,       (3, 16), None),
    row("ROOT_DIR",                     Role::Input,  Part::Any,         (3, 12), None),
    row("USE_STATIC_LIBS",              Role::Input,  Part::Development, (3, 12), None),
    row("FIND_ABI",                     Role::Input,  Part::Any,         (3, 16), None),
    row("FIND_STRATEGY",                Role::Input,  Part::Any,         (3, 15), None),
    row("FIND_REGISTRY",                Role::Input,  Part::Any,         (3, 13), None),
    row("FIND_FRAMEWORK",               Role::Input,  Part::Any,         (3, 15), None),
    row("FIND_VIRTUALENV",              Role::Input,  Part::Any,         (3, 15), None),
    row("FIND_IMPLEMENTATIONS",         Role::Input,  Part::Any,         (3, 18), None),
    row("FIND_UNVERSIONED_NAMES",       Role::Input,  Part::Any,         (3, 20), None),
    row("ARTIFACTS_INTERACTIVE",        Role::Input,  Part::Any,         (3, 18), None),
    row("ARTIFACTS_PREFIX",             Role::Input,  Part::Any,         (4, 0),  None),
    row("FOUND",                        Role::Result, Part::Any,         (3, 12), None),
    row("Interpreter_FOUND",            Role::Result, Part::Interpreter, (3, 12), Some("PYTHONINTERP_FOUND")),
    row("Development_FOUND",            Role::Result, Part::Development, (3, 12), Some("PYTHONLIBS_FOUND")),
    row("INCLUDE_DIRS",                 Role::Result, Part::Development, (3, 12), Some("PYTHON_INCLUDE_DIRS")),
    row("LIBRARIES",                    Role::Result, Part::Development, (3, 12), Some("PYTHON_LIBRARIES")),
    row("VERSION",                      Role::Result, Part::Any,         (3, 12), Some("PYTHON_VERSION_STRING")),
    row("VERSION_MAJOR",                Role::Result, Part::Any,         (3, 12), Some("PYTHON_VERSION_MAJOR")),
    row("VERSION_MINOR",                Role::Result, Part::Any,         (3, 12), Some("PYTHON_VERSION_MINOR")),
    row("VERSION_PATCH",                Role::Result, Part::Any,         (3, 12), Some("PYTHON_VERSION_PATCH")),
    row("EXECUTABLE_DEBUG",             Role::Result, Part::Interpreter, (3, 30), None),
    row("INTERPRETER",                  Role::Result, Part::Interpreter, (3, 30), None),
    row("INTERPRETER_ID",               Role::Result, Part::Interpreter, (3, 12), None),
    row("FREE_THREADED",                Role::Result, Part::Any,         (4, 4),  None),
    row("STDLIB",                       Role::Result, Part::Interpreter, (3, 12), None),
    row("STDARCH",                      Role::Result, Part::Interpreter, (3, 12), None),
    row("SITELIB",                      Role::Result, Part::Interpreter, (3, 12), None),
    row("SITEARCH",                     Role::Result, Part::Interpreter, (3, 12), None),
    row("SOABI",                        Role::Result, Part::Any,         (3, 17), None),
    row("SOSABI",                       Role::Result, Part::Any,         (3, 26), None),
    row("SOSABI_PLATFORM",              Role::Result, Part::Any,         (4, 5),  None),
    row("Development.Module_FOUND",     Role::Result, Part::Development, (3, 18), None),
    row("Development.SABIModule_FOUND", Role::Result, Part::Development, (3, 26), None),
    row("Development.Embed_FOUND",      Role::Result, Part::Development, (3, 18), None),
    row("DEFINITIONS",                  Role::Result, Part::Development, (3, 30), None),
    row("DEBUG_POSTFIX",                Role::Result, Part::Any,         (3, 30), None),
    row("LINK_OPTIONS",                 Role::Result, Part::Development, (3, 19), None),
    row("LIBRARY_DIRS",                 Role::Result, Part::Development, (3, 12), None),
    row("RUNTIME_LIBRARY_DIRS",         Role::Result, Part::Development, (3, 12), None),
    row("SABI_LIBRARIES",               Role::Result, Part::Development, (3, 26), None),
    row("SABI_LIBRARY_DIRS",            Role::Result, Part::Development, (3, 26), None),
    row("RUNTIME_SABI_LIBRARY_DIRS",    Role::Result, Part::Development, (3, 26), None),
    row("PyPy_VERSION",                 Role::Result, Part::Any,         (3, 18), None),
    row("NumPy_FOUND",                  Role::Result, Part::NumPy,       (3, 14), None),
    row("NumPy_INCLUDE_DIRS",           Role::Result, Part::NumPy,       (3, 14), None),
    row("NumPy_VERSION",                Role::Result, Part::NumPy,       (3, 14), None),
];
