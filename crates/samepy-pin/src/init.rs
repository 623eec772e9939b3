//! Vendoring `SamePython.cmake` into a project, and upgrading it without losing local edits.

use std::io;
use std::path::{Path, PathBuf};

use samepy_python::files;

const MODULE: &str = include_str!("../module/SamePython.cmake");

/// Where the module goes, from the project's top directory.
pub const RELATIVE_PATH: &str = "cmake/SamePython.cmake";

/// Starts the first line of a vendored copy; the checksum of the other lines follows.
const STAMP: &str = "# Written by `samepy init`. Checksum: ";

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Created,
    UpToDate,
    Upgraded,
    /// `force` replaced a file that would have been kept.
    Overwritten,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} has no CMakeLists.txt; run `samepy init` in the project's top directory, or name it", .0.display())]
    NotAProject(PathBuf),
    #[error("{} has local edits; `samepy init --force` overwrites them", .0.display())]
    Edited(PathBuf),
    #[error(
        "{} is version {found}, and this samepy has version {}; upgrade samepy, or go back with `--force`",
        path.display(), version()
    )]
    Newer { path: PathBuf, found: u32 },
    #[error("cannot update {}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

/// The version of the module that this samepy writes.
pub fn version() -> u32 {
    version_of(MODULE).unwrap_or_default()
}

pub fn init(project: &Path, force: bool) -> Result<Outcome, Error> {
    if !project.join("CMakeLists.txt").is_file() {
        return Err(Error::NotAProject(project.to_owned()));
    }
    let path = project.strip_prefix(".").unwrap_or(project).join(RELATIVE_PATH);
    let failed = |source| Error::Io { path: path.clone(), source };
    let outcome = match std::fs::read(&path) {
        Ok(bytes) => match judge(&path, &String::from_utf8_lossy(&bytes)) {
            Err(_) if force => Outcome::Overwritten,
            verdict => verdict?,
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => Outcome::Created,
        Err(error) => return Err(failed(error)),
    };
    if outcome != Outcome::UpToDate {
        // A link to a shared copy stays a link.
        files::write(&files::real(&path), stamped(MODULE).as_bytes()).map_err(failed)?;
    }
    Ok(outcome)
}

fn judge(path: &Path, text: &str) -> Result<Outcome, Error> {
    let text = normalized(text);
    let (stamp, body) = match text.strip_prefix(STAMP).and_then(|rest| rest.split_once('\n')) {
        Some((stamp, body)) => (Some(stamp), body),
        None => (None, text.as_str()),
    };
    if body == normalized(MODULE) {
        return Ok(Outcome::UpToDate);
    }
    if stamp != Some(&checksum(body)) {
        return Err(Error::Edited(path.to_owned()));
    }
    match version_of(body) {
        Some(found) if found > version() => Err(Error::Newer { path: path.to_owned(), found }),
        _ => Ok(Outcome::Upgraded),
    }
}

/// Git and editors change line endings, the BOM and the final newline; none of that is an edit.
fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim_end().lines().flat_map(|line| [line, "\n"]).collect()
}

fn stamped(module: &str) -> String {
    let body = normalized(module);
    format!("{STAMP}{}\n{body}", checksum(&body))
}

fn checksum(body: &str) -> String {
    format!("{:08x}", crc32fast::hash(body.as_bytes()))
}

fn version_of(module: &str) -> Option<u32> {
    module.split_once("set(SAMEPY_MODULE_VERSION ")?.1.split_once(')')?.0.parse().ok()
}

#[cfg(test)]
mod tests {
    use samepy_cmake::names::{Role, VARIABLES};

    use super::*;

    fn judged(text: &str) -> Result<Outcome, Error> {
        judge(Path::new(RELATIVE_PATH), text)
    }

    #[test]
    fn an_untouched_older_copy_is_upgraded_and_a_newer_one_is_kept() {
        let copy = |version| stamped(&format!("set(SAMEPY_MODULE_VERSION {version})\n"));
        assert_eq!(judged(&copy(0)).unwrap(), Outcome::Upgraded);
        assert_eq!(judged(&copy(0).replace('\n', "\r\n")).unwrap(), Outcome::Upgraded);
        assert!(matches!(judged(&copy(version() + 1)), Err(Error::Newer { .. })));
        assert!(matches!(judged(&(copy(0) + "# mine\n")), Err(Error::Edited(_))));
    }

    /// The module must stand alone, so it cannot read the table of names.
    #[test]
    fn the_module_reads_every_input_that_chooses_a_python() {
        let inputs = VARIABLES.iter().filter(|variable| variable.role == Role::Input);
        for input in inputs.filter(|input| !input.suffix.starts_with("ARTIFACTS_")) {
            let listed = MODULE.split([';', '"', ' ', '(', ')']).any(|word| word == input.suffix);
            assert!(listed, "{}", input.suffix);
        }
    }
}
