//! The ways to ask for a Python.

use std::fmt;
use std::path::{Path, PathBuf};

use pep440_rs::VersionSpecifiers;

use crate::{Error, Host, Implementation, Interpreter, files};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// An executable, a prefix or a venv: this environment and no other.
    Path(PathBuf),
    /// A command on PATH, or what pyenv or conda calls an environment.
    Name(String),
    /// Whichever Python is in this folder, or is a venv of one that is.
    Root(PathBuf),
    /// The active venv or conda environment.
    Active,
    Headers(PathBuf),
    Library(PathBuf),
    Build(Build),
}

/// Any Python with these traits; `None` does not care.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Build {
    /// As the user wrote it.
    pub text: String,
    pub versions: Option<VersionSpecifiers>,
    pub implementation: Option<Implementation>,
    pub free_threaded: Option<bool>,
    pub debug: Option<bool>,
}

impl Request {
    /// Reads a REQ. A version wins over a folder of the same name; `./3.12` means the folder.
    pub fn parse(text: &str, host: &Host) -> Result<Self, Error> {
        let text = text.trim();
        if text.starts_with(['<', '>', '=', '!']) || text.starts_with("~=") {
            return Build::range(text).map(Self::Build);
        }
        let is_command = text.starts_with("python") && Build::parse(text).is_some();
        Ok(match Build::parse(text) {
            _ if is_command => Self::Name(text.to_owned()),
            Some(build) => Self::Build(build),
            None if text.contains(std::path::is_separator) || host.absolute(text).exists() => {
                Self::Path(host.absolute(text))
            }
            None => Self::Name(text.to_owned()),
        })
    }

    /// Whether `python` will do. `None` when the request names one environment, which must be probed to tell.
    pub(crate) fn accepts(&self, python: &Interpreter) -> Option<bool> {
        match self {
            Self::Path(_) | Self::Name(_) | Self::Active => None,
            Self::Root(root) => {
                let base_bin = python.base_prefix.join("bin");
                let own = [
                    Some(python.prefix.as_path()),
                    Some(&python.base_prefix),
                    Some(&base_bin),
                    python.executable.parent(),
                ];
                Some(own.into_iter().flatten().any(|folder: &Path| files::same(folder, root)))
            }
            Self::Headers(folder) => Some(python.owns_headers(folder)),
            Self::Library(file) => Some(python.owns_library(file)),
            Self::Build(build) => Some(build.accepts(python)),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) | Self::Root(path) | Self::Headers(path) | Self::Library(path) => {
                path.display().fmt(f)
            }
            Self::Name(name) => f.write_str(name),
            Self::Active => f.write_str("the active environment"),
            Self::Build(build) => f.write_str(&build.text),
        }
    }
}

impl Build {
    pub fn range(text: &str) -> Result<Self, Error> {
        let versions = text.parse().map_err(|error: pep440_rs::VersionSpecifiersParseError| {
            Error::BadRange {
                text: text.to_owned(),
                reason: error
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches(':')
                    .to_owned(),
            }
        })?;
        Ok(Self { text: text.to_owned(), versions: Some(versions), ..Self::default() })
    }

    /// Reads `3.12`, `3.14t`, `3.11d`, `pypy3.9`, `cpython-3.12.1` and `python3.12`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let (name, rest) =
            lower.split_at(lower.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(lower.len()));
        let rest = if name.is_empty() { rest } else { rest.trim_start_matches(['-', '@']) };
        let number = rest.trim_end_matches(['t', 'd']);
        let flags = rest.strip_prefix(number)?;
        // A minor version picks an ABI, so it means plain CPython unless it says otherwise.
        let picks_abi = number.contains('.');
        let implementation = match name {
            "pypy" => Some(Implementation::PyPy),
            "cpython" => Some(Implementation::CPython),
            "" | "python" => picks_abi.then_some(Implementation::CPython),
            _ => return None,
        };
        let versions = match number {
            "" if name.is_empty() => return None,
            "" => None,
            _ if !number.starts_with(|c: char| c.is_ascii_digit()) => return None,
            _ => Some(
                format!("=={number}.*").parse().or_else(|_| format!("=={number}").parse()).ok()?,
            ),
        };
        Some(Self {
            text: text.to_owned(),
            versions,
            implementation,
            free_threaded: (picks_abi || flags.contains('t')).then(|| flags.contains('t')),
            debug: flags.contains('d').then_some(true),
        })
    }

    pub fn accepts(&self, python: &Interpreter) -> bool {
        // 3.15.0rc1 has 3.15's ABI, so it satisfies `>=3.15`.
        let spellings = [python.version.to_string(), python.full_version.clone()];
        let in_range = |range: &VersionSpecifiers| {
            spellings.iter().any(|text| text.parse().is_ok_and(|version| range.contains(&version)))
        };
        self.versions.as_ref().is_none_or(in_range)
            && self.implementation.is_none_or(|wanted| wanted == python.implementation)
            && self.free_threaded.is_none_or(|wanted| wanted == python.is_free_threaded())
            && self.debug.is_none_or(|wanted| wanted == python.is_debug())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Request {
        Request::parse(text, &Host::current().unwrap()).unwrap()
    }

    #[test]
    fn tells_the_kinds_apart() {
        for text in [
            "3",
            "3.12",
            "3.12.1",
            "3.15.0rc1",
            "3.14t",
            "pypy3.9",
            "PyPy",
            "cpython@3.12",
            ">=3.10,<3.13",
            "~=3.9",
        ] {
            assert!(matches!(parse(text), Request::Build(_)), "{text}");
        }
        for text in ["python", "python3.12", "my-env", "pypy3.9-7.3.15x", "t"] {
            assert_eq!(parse(text), Request::Name(text.to_owned()));
        }
        for text in ["./3.12", "/usr/bin/python3", "~/venv", "src"] {
            assert!(matches!(parse(text), Request::Path(path) if path.is_absolute()), "{text}");
        }
    }

    #[test]
    fn a_minor_version_picks_one_abi() {
        let traits =
            |text| Build::parse(text).map(|b| (b.implementation, b.free_threaded, b.debug));
        assert_eq!(traits("3"), Some((None, None, None)));
        assert_eq!(traits("3.14"), Some((Some(Implementation::CPython), Some(false), None)));
        assert_eq!(traits("3.14td"), Some((Some(Implementation::CPython), Some(true), Some(true))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_a_range_can_be_refused(text in "[<>=!~,.*@ 0-9a-zé/-]{0,12}") {
            let refused = Request::parse(&text, &Host::current().unwrap()).is_err();
            prop_assert!(!refused || text.trim().starts_with(['<', '>', '=', '!', '~']));
        }
    }
}
