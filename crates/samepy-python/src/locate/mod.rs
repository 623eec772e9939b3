//! One small locator for each kind of installation. They read files and start nothing.

pub(crate) mod conda;
mod macos;
mod managers;
pub(crate) mod path;
pub(crate) mod project;
pub(crate) mod pyenv;
pub(crate) mod venv;
pub(crate) mod version_file;
mod windows;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Error, Host, Interpreter, Origin, files};

/// An executable or a prefix that may be a Python.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub origin: Origin,
    pub path: PathBuf,
}

impl Candidate {
    pub fn all(origin: Origin, paths: impl IntoIterator<Item = PathBuf>) -> Vec<Self> {
        paths.into_iter().map(|path| Self { origin: origin.clone(), path }).collect()
    }

    /// Equal for two names of one program. The folder counts, because venvs link to their base.
    pub fn identity(&self) -> (PathBuf, PathBuf) {
        (files::real(self.path.parent().unwrap_or(&self.path)), files::real(&self.path))
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub origin: Origin,
    pub python: Interpreter,
}

/// The prefixes that version and environment managers keep, which have names.
fn managed(host: &Host) -> Vec<Candidate> {
    let mut prefixes = Candidate::all(Origin::Pyenv, pyenv::prefixes(host));
    prefixes.extend(managers::prefixes(host));
    prefixes.extend(Candidate::all(Origin::Conda, conda::prefixes(host)));
    prefixes
}

/// The prefix that pyenv, conda or another manager knows by this name.
pub(crate) fn named(host: &Host, name: &str) -> Option<PathBuf> {
    let is_named = |prefix: &PathBuf| files::name(prefix) == name;
    let others = || managed(host).into_iter().map(|prefix| prefix.path).find(is_named);
    pyenv::named(host, name).or_else(|| conda::named(host, name)).or_else(others)
}

/// Where uv looks for a version, in its order: its own Pythons from the newest, and then PATH.
pub(crate) fn as_uv_would(host: &Host) -> Vec<Candidate> {
    let mut candidates = managers::prefixes(host);
    candidates.retain(|prefix| prefix.origin == Origin::Uv && venv::holds_python(&prefix.path));
    candidates.sort_by_key(|prefix| Reverse(numbers(&prefix.path)));
    let mut on_path = path::defaults(host);
    on_path.retain(|program| program.path.parent().is_some_and(|folder| folder.ends_with("shims")));
    candidates.into_iter().chain(on_path).chain(path::everything(host)).collect()
}

/// The numbers in a prefix's name, by which versions sort.
fn numbers(prefix: &Path) -> Vec<u32> {
    let runs = files::name(prefix).split(|c: char| !c.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}

/// Everything that may be a Python, and how many of them come before any other by right.
fn candidates(host: &Host, project: &Path) -> (Vec<Candidate>, usize) {
    let mut candidates = venv::active(host);
    candidates.extend(Candidate::all(Origin::ActiveConda, conda::active(host)));
    candidates.extend(project::environment(host, project));
    candidates.extend(path::defaults(host).into_iter().take(1));
    let preferred = candidates.len();
    candidates.extend(path::everything(host));
    candidates
        .extend(managed(host).into_iter().filter(|prefix| venv::python_in(&prefix.path).is_ok()));
    candidates.extend(windows::candidates(host));
    candidates.extend(macos::candidates(Path::new("/")));
    (candidates, preferred)
}

/// The interpreters that [`installed`] would start. This starts none.
pub fn executables(host: &Host) -> Vec<PathBuf> {
    let paths = candidates(host, &host.cwd).0.into_iter().map(|candidate| candidate.path);
    paths.filter_map(|it| if it.is_dir() { venv::python_in(&it).ok() } else { Some(it) }).collect()
}

/// Probes everything that can be found, best first: active and project environments, the first
/// Python on PATH, and then plain CPython from newest to oldest.
pub(crate) fn survey(
    host: &Host,
    project: &Path,
    except: &HashSet<(PathBuf, PathBuf)>,
) -> Vec<(Candidate, Result<Interpreter, Error>)> {
    let (candidates, preferred) = candidates(host, project);
    let mut seen = except.clone();
    let unique: Vec<_> = candidates
        .into_iter()
        .enumerate()
        .filter(|(_, candidate)| seen.insert(candidate.identity()))
        .collect();
    let mut probed: Vec<_> = unique
        .into_par_iter()
        .map(|(place, candidate)| (place, host.probe(&candidate.path), candidate))
        .collect();
    probed.sort_by_key(|(place, python, _)| {
        let traits = python
            .as_ref()
            .ok()
            .map(|p| (p.implementation, p.is_debug(), p.is_free_threaded(), Reverse(p.version)));
        (preferred.min(*place), traits)
    });
    probed.into_iter().map(|(_, python, candidate)| (candidate, python)).collect()
}

/// Every working Python, once each, and what is wrong with those that are broken.
pub fn installed(host: &Host) -> (Vec<Found>, Vec<Error>) {
    let (mut found, mut broken) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for (candidate, python) in survey(host, &host.cwd, &HashSet::new()) {
        match python {
            Ok(python) if seen.insert((python.identity(), files::real(&python.prefix))) => {
                found.push(Found { origin: candidate.origin, python });
            }
            Err(error @ (Error::TimedOut { .. } | Error::BrokenVenv { .. })) => broken.push(error),
            _ => {}
        }
    }
    (found, broken)
}
