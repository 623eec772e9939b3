//! As much of a Python's version and ABI as a name, a tag or a message gives away.

use std::fmt;

use samepy_python::{Build, Implementation, Interpreter};

use crate::scan::regex;

/// Each `None` is unknown, and agrees with anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Abi {
    pub implementation: Option<Implementation>,
    pub version: Option<(u32, u32)>,
    pub patch: Option<u32>,
    pub free_threaded: Option<bool>,
}

pub fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

impl Abi {
    pub fn of(python: &Interpreter) -> Self {
        Self {
            implementation: Some(python.implementation),
            version: Some((python.version.major, python.version.minor)),
            patch: Some(python.version.patch),
            free_threaded: Some(python.is_free_threaded()),
        }
    }

    /// Reads `3.9`, `3.11.2+` or `3.15.0rc1`.
    pub fn of_version(text: &str) -> Self {
        let Some(found) = regex!(r"^([23])\.([0-9]+)(?:\.([0-9]+))?").captures(text) else {
            return Self::default();
        };
        let number = |group| found.get(group).and_then(|digits| digits.as_str().parse().ok());
        Self { version: number(1).zip(number(2)), patch: number(3), ..Self::default() }
    }

    /// Reads `libpython3.14t.so`, `python39.lib`, `pypy3.9`, `cpython-37m` or `cp312`.
    pub fn of_name(name: &str) -> Option<Self> {
        let pattern = regex!(r"(?i)(python-?|pypy|^cp|^pp)([23])\.?([0-9]{1,2})([a-z]*)");
        let found = pattern.captures(name)?;
        let is_pypy = matches!(&found[1], "pypy" | "pp");
        Some(Self {
            implementation: Some(if is_pypy {
                Implementation::PyPy
            } else {
                Implementation::CPython
            }),
            version: found[2].parse().ok().zip(found[3].parse().ok()),
            patch: None,
            free_threaded: Some(found[4].contains('t')),
        })
    }

    /// For a name such as `python3.14`, which PyPy and free-threaded builds have too.
    pub fn loosened(self) -> Self {
        Self {
            implementation: self.implementation.filter(|&it| it == Implementation::PyPy),
            free_threaded: self.free_threaded.filter(|&it| it),
            ..self
        }
    }

    pub fn is_python2(self) -> bool {
        matches!(self.version, Some((2, _)))
    }

    pub fn without_patch(self) -> Self {
        Self { patch: None, ..self }
    }

    pub fn agrees(self, other: Self) -> bool {
        agree(self.implementation, other.implementation)
            && agree(self.version, other.version)
            && agree(self.patch, other.patch)
            && agree(self.free_threaded, other.free_threaded)
    }

    /// This, with its gaps filled from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            implementation: self.implementation.or(other.implementation),
            version: self.version.or(other.version),
            patch: self.patch.or(other.patch.filter(|_| agree(self.version, other.version))),
            free_threaded: self.free_threaded.or(other.free_threaded),
        }
    }

    /// Whether some Python of this description meets the request.
    pub fn may_satisfy(self, request: &Build) -> bool {
        let in_range = request.versions.as_ref().zip(self.version).is_none_or(|(range, (x, y))| {
            let mut patches = self.patch.map_or(0..=40, |patch| patch..=patch);
            patches.any(|z| format!("{x}.{y}.{z}").parse().is_ok_and(|it| range.contains(&it)))
        });
        in_range
            && agree(self.implementation, request.implementation)
            && agree(self.free_threaded, request.free_threaded)
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.implementation {
            Some(implementation) => write!(f, "{implementation}")?,
            None => f.write_str("Python")?,
        }
        let Some((major, minor)) = self.version else { return Ok(()) };
        let patch = self.patch.map(|patch| format!(".{patch}")).unwrap_or_default();
        let flag = if self.free_threaded == Some(true) { "t" } else { "" };
        write!(f, " {major}.{minor}{patch}{flag}")
    }
}

/// What a module's file name promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Plain,
    /// `abi3`, or `abi3t`, which free-threaded Pythons load too.
    Stable {
        free_threaded: bool,
    },
    Versioned(Abi),
}

impl Tag {
    /// Splits `core.cpython-312-darwin.so` into the name to import and the tag. A bare suffix has
    /// an empty name, and a file that is not named like a module gives `None`.
    pub fn split(file: &str) -> Option<(&str, Self)> {
        let rest = file.strip_suffix(".so").or_else(|| file.strip_suffix(".pyd"))?;
        let Some((name, tag)) = rest.split_once('.') else { return Some((rest, Self::Plain)) };
        let tag = match tag.split('-').next() {
            Some("abi3") => Self::Stable { free_threaded: false },
            Some("abi3t") => Self::Stable { free_threaded: true },
            _ => Self::Versioned(Abi::of_name(tag).filter(|_| !tag.contains('.'))?),
        };
        Some((name, tag))
    }

    pub fn abi(self) -> Abi {
        match self {
            Self::Versioned(abi) => abi,
            Self::Plain | Self::Stable { .. } => Abi::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tags_of_every_platform() {
        for (file, python) in [
            ("m.cpython-37m-x86_64-linux-gnu.so", "CPython 3.7"),
            ("m.cpython-314t-darwin.so", "CPython 3.14t"),
            ("m.cp310-win_amd64.pyd", "CPython 3.10"),
            ("m.pypy39-pp73-x86_64-linux-gnu.so", "PyPy 3.9"),
            ("m.abi3.so", "Python"),
        ] {
            let (name, tag) = Tag::split(file).unwrap();
            assert_eq!((name, tag.abi().to_string().as_str()), ("m", python));
        }
        for file in ["libz.so.1", "m.cpython-312.pyc", "libpython3.12.so", "m..so"] {
            assert_eq!(Tag::split(file), None, "{file}");
        }
    }

    #[test]
    fn a_patch_release_tells_two_installations_apart() {
        let [a, b, either] = ["3.11.7", "3.11.2+", "3.11"].map(Abi::of_version);
        assert!(!a.agrees(b) && a.agrees(either) && b.agrees(either));
    }
}
