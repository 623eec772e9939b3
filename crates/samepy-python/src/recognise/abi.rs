//! As much of a Python's version and ABI as a name, a tag or a message gives away.

use std::fmt;

use crate::{Build, Implementation, Installation};

/// Each `None` is unknown, and agrees with anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Abi {
    pub implementation: Option<Implementation>,
    pub version: Option<(u32, u32)>,
    pub patch: Option<u32>,
    pub free_threaded: Option<bool>,
    pub debug: Option<bool>,
}

pub fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// The digits that `text` starts with, and the rest.
pub(super) fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

impl Abi {
    pub fn of(python: &Installation) -> Self {
        Self {
            implementation: Some(python.implementation),
            version: Some((python.version.major, python.version.minor)),
            patch: Some(python.version.patch),
            free_threaded: Some(python.is_free_threaded()),
            debug: Some(python.is_debug()),
        }
    }

    /// Reads `3.9`, `3.11.2+` or `3.15.0rc1`.
    pub fn of_version(text: &str) -> Self {
        let read = || {
            let (major, rest) = text.split_once('.').filter(|it| matches!(it.0, "2" | "3"))?;
            let (minor, rest) = digits(rest);
            let version = Some((major.parse().ok()?, minor.parse().ok()?));
            let patch = rest.strip_prefix('.').and_then(|rest| digits(rest).0.parse().ok());
            Some(Self { version, patch, ..Self::default() })
        };
        read().unwrap_or_default()
    }

    /// Reads `libpython3.14t.so`, `python39.lib`, `pypy3.9`, `cpython-37m` or `cp312`.
    ///
    /// A debug Python also loads what is built for its release twin, so a name with no `d` leaves
    /// that open.
    pub fn of_name(name: &str) -> Option<Self> {
        use Implementation::{CPython, PyPy};
        let name = name.to_ascii_lowercase();
        let after = |lead: &str| {
            let mut rests = name.match_indices(lead).map(|(at, _)| &name[at + lead.len()..]);
            rests.find_map(|rest| Self::at_start(rest.strip_prefix('-').unwrap_or(rest)))
        };
        let short = |lead| name.strip_prefix(lead).and_then(Self::at_start);
        let (abi, implementation) = match short("pp").or_else(|| after("pypy")) {
            Some(abi) => (abi, PyPy),
            None => (short("cp").or_else(|| after("python"))?, CPython),
        };
        Some(Self { implementation: Some(implementation), ..abi })
    }

    /// Reads the `3.14td` or `314td` that `text` starts with.
    pub(super) fn at_start(text: &str) -> Option<Self> {
        let (major, rest) = text.split_at_checked(1).filter(|it| matches!(it.0, "2" | "3"))?;
        let (minor, rest) = digits(rest.strip_prefix('.').unwrap_or(rest));
        let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let flags = if word.chars().all(|c| "tdmu".contains(c)) { word } else { "" };
        (minor.len() <= 2).then_some(Self {
            version: Some((major.parse().ok()?, minor.parse().ok()?)),
            free_threaded: Some(flags.contains('t')),
            debug: flags.contains('d').then_some(true),
            ..Self::default()
        })
    }

    /// For a name such as `python3.14`, which PyPy and free-threaded builds have too.
    pub fn loosened(self) -> Self {
        Self {
            implementation: self.implementation.filter(|&it| it == Implementation::PyPy),
            free_threaded: self.free_threaded.filter(|&it| it),
            debug: self.debug.filter(|&it| it),
            ..self
        }
    }

    /// `python3.14t` or `pypy3.9`, as its folders in `lib` and `include` are named.
    pub fn series(self) -> Option<String> {
        let (major, minor) = self.version?;
        let name =
            if self.implementation == Some(Implementation::PyPy) { "pypy" } else { "python" };
        let threading = if self.free_threaded == Some(true) { "t" } else { "" };
        Some(format!("{name}{major}.{minor}{threading}"))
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
            && agree(self.debug, other.debug)
    }

    /// This, with its gaps filled from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            implementation: self.implementation.or(other.implementation),
            version: self.version.or(other.version),
            patch: self.patch.or(other.patch.filter(|_| agree(self.version, other.version))),
            free_threaded: self.free_threaded.or(other.free_threaded),
            debug: self.debug.or(other.debug),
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
            && agree(self.debug, request.debug)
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
        let threading = if self.free_threaded == Some(true) { "t" } else { "" };
        let debug = if self.debug == Some(true) { "d" } else { "" };
        write!(f, " {major}.{minor}{patch}{threading}{debug}")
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
        match rest.split_once('.') {
            Some((name, tag)) => Some((name, Self::parse(tag)?)),
            None => Some((rest, Self::Plain)),
        }
    }

    /// Reads `abi3`, `cpython-312-darwin` or `cp312-win_amd64`.
    pub fn parse(tag: &str) -> Option<Self> {
        let is_versioned = ["cp", "pypy"].iter().any(|lead| tag.starts_with(lead));
        match tag.split('-').next() {
            _ if tag.contains(['.', '/']) => None,
            Some("abi3") => Some(Self::Stable { free_threaded: false }),
            Some("abi3t") => Some(Self::Stable { free_threaded: true }),
            _ => Abi::of_name(tag).filter(|_| is_versioned).map(Self::Versioned),
        }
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
            ("m.cpython-311d-x86_64-linux-gnu.so", "CPython 3.11d"),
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
