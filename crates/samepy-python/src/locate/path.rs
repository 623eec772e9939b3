//! Executables on PATH.

use std::collections::HashSet;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use super::{Candidate, windows};
use crate::{Host, Origin, files};

/// `python3`, `python3.14t` or `pypy3.9`, but not `python3-config` or `python2`.
pub(crate) fn is_python_name(name: &str) -> bool {
    let name = name.strip_suffix(".exe").unwrap_or(name);
    let Some(version) = name.strip_prefix("python").or_else(|| name.strip_prefix("pypy")) else {
        return false;
    };
    let version = version.trim_end_matches(['t', 'd', 'm']);
    matches!(version, "" | "3")
        || version.strip_prefix("3.").is_some_and(|minor| minor.parse::<u8>().is_ok())
}

/// The programs with these names, folder by folder.
pub(crate) fn named(host: &Host, names: &[&str]) -> Vec<Candidate> {
    let file = |name: &&str| format!("{}{EXE_SUFFIX}", name.trim_end_matches(".exe"));
    let folders = host.folders("PATH");
    runnable(folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(file(name)))))
}

pub(crate) fn defaults(host: &Host) -> Vec<Candidate> {
    named(host, &["python3", "python"])
}

/// Every Python, less the shims: what they stand for is listed by their manager's locator.
pub(super) fn everything(host: &Host) -> Vec<Candidate> {
    let mut seen = HashSet::new();
    let folders = host
        .folders("PATH")
        .into_iter()
        .filter(|folder| files::name(folder) != "shims" && seen.insert(files::real(folder)));
    runnable(folders.flat_map(|folder| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut pythons: Vec<_> = entries
            .filter(|entry| entry.file_name().to_str().is_some_and(is_python_name))
            .map(|entry| entry.path())
            .collect();
        pythons.sort_by_key(|path| (files::name(path) != "python3", path.clone()));
        pythons
    }))
}

fn runnable(paths: impl Iterator<Item = PathBuf>) -> Vec<Candidate> {
    let is_stub = |path: &PathBuf| {
        windows::is_store_stub(&path.to_string_lossy(), || {
            path.parent().map(files::children).unwrap_or_default()
        })
    };
    Candidate::all(Origin::Path, paths.filter(|path| files::is_executable(path) && !is_stub(path)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names() {
        for name in ["python", "python3", "python3.6m", "python3.14t", "pypy3.9", "python.exe"] {
            assert!(super::is_python_name(name), "{name}");
        }
        for name in
            ["python2", "python2.7", "python3-config", "python3.12-config", "pythonw", "ipython"]
        {
            assert!(!super::is_python_name(name), "{name}");
        }
    }
}
