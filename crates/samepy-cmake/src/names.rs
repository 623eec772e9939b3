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

/// One meaning, with its spelling in each family.
#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    /// What follows `Python3_` or `Python_`.
    pub suffix: &'static str,
    pub role: Role,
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

/// The family and meaning of a name, spelt exactly.
pub fn lookup(name: &str) -> Option<(Family, &'static Variable)> {
    let modern = |family: Family| {
        let suffix = name.strip_prefix(family.prefix())?.strip_prefix('_')?;
        Some((family, VARIABLES.iter().find(|v| v.suffix == suffix)?))
    };
    let legacy = || Some((Family::Legacy, VARIABLES.iter().find(|v| v.legacy == Some(name))?));
    modern(Family::Python3).or_else(|| modern(Family::Python)).or_else(legacy)
}

const fn row(
    suffix: &'static str,
    role: Role,
    since: (u32, u32),
    legacy: Option<&'static str>,
) -> Variable {
    Variable { suffix, role, since: CmakeVersion::new(since.0, since.1), legacy }
}

#[rustfmt::skip]
pub static VARIABLES: &[Variable] = &[
    row("EXECUTABLE",           Role::Both,   (3, 12), Some("PYTHON_EXECUTABLE")),
    row("INCLUDE_DIR",          Role::Input,  (3, 16), Some("PYTHON_INCLUDE_DIR")),
    row("LIBRARY",              Role::Input,  (3, 16), Some("PYTHON_LIBRARY")),
    row("SABI_LIBRARY",         Role::Input,  (3, 26), None),
    row("NumPy_INCLUDE_DIR",    Role::Input,  (3, 16), None),
    row("ROOT_DIR",             Role::Input,  (3, 12), None),
    row("USE_STATIC_LIBS",      Role::Input,  (3, 12), None),
    row("FIND_ABI",             Role::Input,  (3, 16), None),
    row("FIND_STRATEGY",        Role::Input,  (3, 15), None),
    row("FIND_REGISTRY",        Role::Input,  (3, 13), None),
    row("FIND_FRAMEWORK",       Role::Input,  (3, 15), None),
    row("FIND_VIRTUALENV",      Role::Input,  (3, 15), None),
    row("FIND_IMPLEMENTATIONS", Role::Input,  (3, 18), None),
    row("FIND_UNVERSIONED_NAMES", Role::Input, (3, 20), None),
    row("ARTIFACTS_INTERACTIVE", Role::Input, (3, 18), None),
    row("ARTIFACTS_PREFIX",     Role::Input,  (4, 0),  None),
    row("FOUND",                Role::Result, (3, 12), None),
    row("Interpreter_FOUND",    Role::Result, (3, 12), Some("PYTHONINTERP_FOUND")),
    row("Development_FOUND",    Role::Result, (3, 12), Some("PYTHONLIBS_FOUND")),
    row("INCLUDE_DIRS",         Role::Result, (3, 12), Some("PYTHON_INCLUDE_DIRS")),
    row("LIBRARIES",            Role::Result, (3, 12), Some("PYTHON_LIBRARIES")),
    row("VERSION",              Role::Result, (3, 12), Some("PYTHON_VERSION_STRING")),
    row("VERSION_MAJOR",        Role::Result, (3, 12), Some("PYTHON_VERSION_MAJOR")),
    row("VERSION_MINOR",        Role::Result, (3, 12), Some("PYTHON_VERSION_MINOR")),
    row("VERSION_PATCH",        Role::Result, (3, 12), Some("PYTHON_VERSION_PATCH")),
];
