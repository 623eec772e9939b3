//! The ways to ask for a Python.

mod build;

use std::fmt;
use std::path::{Path, PathBuf};

pub use self::build::Build;
use crate::locate::{self, path::is_python_name, venv};
use crate::{Error, Host, Interpreter, files};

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
    /// Text from a file or a variable that asks for no Python. It is an error when its turn comes.
    Unusable {
        text: String,
        reason: String,
    },
}

impl Request {
    /// Reads a REQ. A version wins over a folder of the same name; `./3.12` means the folder.
    pub fn parse(text: &str, host: &Host) -> Result<Self, Error> {
        let text = text.trim();
        let build = Build::parse(text);
        if Build::is_range(text) {
            return build.map_or_else(|| Build::range(text), Ok).map(Self::Build);
        }
        let is_command = build.is_some() && !text.contains(['@', '+', '<', '>', '=']);
        if text.starts_with("python") && (is_command || is_python_name(text)) {
            return Ok(Self::Name(text.to_owned()));
        }
        let path = host.absolute(text);
        let is_environment = || locate::named(host, text).is_some();
        Ok(match build {
            // `default` or `cp312` may be the name that someone gave an environment.
            Some(build) if text.contains('.') || text == "3" || !is_environment() => {
                Self::Build(build)
            }
            _ if venv::holds_python(&path) => Self::Path(path),
            _ if is_environment() && !(path.is_file() && is_python_name(files::name(&path))) => {
                Self::Name(text.to_owned())
            }
            _ if text.contains(std::path::is_separator) || path.exists() => Self::Path(path),
            _ => Self::Name(text.to_owned()),
        })
    }

    /// Whether `python` will do. `None` when the request names one environment, which must be probed to tell.
    pub(crate) fn accepts(&self, python: &Interpreter) -> Option<bool> {
        match self {
            Self::Path(_) | Self::Name(_) | Self::Active | Self::Unusable { .. } => None,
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
            Self::Name(text) | Self::Unusable { text, .. } => f.write_str(text),
            Self::Active => f.write_str("the active environment"),
            Self::Build(build) => f.write_str(&build.text),
        }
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
            "cpython>=3.12",
            "cpython-3.13.0+freethreaded-linux-x86_64-gnu",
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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_a_range_can_be_refused(text in "[<>=!~,.*@ 0-9a-zé/-]{0,12}") {
            let refused = Request::parse(&text, &Host::current().unwrap()).is_err();
            prop_assert!(!refused || text.trim().starts_with(['<', '>', '=', '!', '~']));
        }
    }
}
