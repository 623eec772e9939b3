//! Vendoring `SamePython.cmake` into a project, and upgrading it without losing local edits.

use std::io;
use std::path::{Path, PathBuf};

use samepy_cmake::version::CmakeVersion;
use samepy_python::files;

/// The parts of every module, in order.
const MINIMAL: [&str; 11] = [
    include_str!("../module/minimal/start.cmake"),
    include_str!("../module/minimal/variables.cmake"),
    include_str!("../module/minimal/interpreters.cmake"),
    include_str!("../module/minimal/inputs.cmake"),
    include_str!("../module/minimal/choose.cmake"),
    include_str!("../module/minimal/cache.cmake"),
    include_str!("../module/minimal/ownership.cmake"),
    include_str!("../module/minimal/results.cmake"),
    include_str!("../module/minimal/find.cmake"),
    include_str!("../module/minimal/forward.cmake"),
    include_str!("../module/minimal/verify.cmake"),
];

/// What the full module has besides.
const FULL: [&str; 7] = [
    include_str!("../module/full/components.cmake"),
    include_str!("../module/full/bindings.cmake"),
    include_str!("../module/full/abi.cmake"),
    include_str!("../module/full/linking.cmake"),
    include_str!("../module/full/extension.cmake"),
    include_str!("../module/full/site.cmake"),
    include_str!("../module/full/embed.cmake"),
];

/// Ends a minimal module, so that a later `init` knows it for one.
const MINIMAL_MARK: &str = "# The minimal module: `samepy init --full` adds commands.";

/// The oldest CMake that the module runs on.
pub const MINIMUM_CMAKE: CmakeVersion = CmakeVersion::new(3, 18);

/// Where the module goes, from the project's top directory.
pub const RELATIVE_PATH: &str = "cmake/SamePython.cmake";

/// Starts the first line of a vendored copy; the checksum of the other lines follows.
const STAMP: &str = "# Written by `samepy init`. Checksum: ";

/// Version 1 was also copied by hand, from the examples, where it had no stamp.
const VERSION_1_CHECKSUM: &str = "846562fe";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Finding, forwarding and verifying.
    Minimal,
    Full,
}

impl Kind {
    fn of(text: &str) -> Self {
        if text.contains(MINIMAL_MARK) { Self::Minimal } else { Self::Full }
    }

    /// The parts, joined into one file.
    fn module(self) -> String {
        let (more, end) = match self {
            Self::Minimal => (&[][..], format!("cmake_policy(POP) {MINIMAL_MARK}")),
            Self::Full => (&FULL[..], "cmake_policy(POP)".to_owned()),
        };
        normalized(&[&MINIMAL[..], more, &[&end]].concat().join("\n"))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Created,
    UpToDate,
    Upgraded,
    /// It was of the other kind, or `force` replaced a file that would have been kept.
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
    version_of(MINIMAL[0]).unwrap_or_default()
}

/// With no `kind`, a project keeps the one that it has, and a new one gets the full module.
pub fn init(project: &Path, kind: Option<Kind>, force: bool) -> Result<(Outcome, Kind), Error> {
    if !project.join("CMakeLists.txt").is_file() {
        return Err(Error::NotAProject(project.to_owned()));
    }
    let path = project.strip_prefix(".").unwrap_or(project).join(RELATIVE_PATH);
    let failed = |source| Error::Io { path: path.clone(), source };
    let old = match std::fs::read(&path) {
        Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(failed(error)),
    };
    let kind = kind.or(old.as_deref().map(Kind::of)).unwrap_or(Kind::Full);
    let outcome = match old.map(|old| judge(&path, &old, kind)) {
        None => Outcome::Created,
        Some(Err(_)) if force => Outcome::Overwritten,
        Some(verdict) => verdict?,
    };
    if outcome != Outcome::UpToDate {
        // A link to a shared copy stays a link.
        files::write(&files::real(&path), stamped(&kind.module()).as_bytes()).map_err(failed)?;
    }
    Ok((outcome, kind))
}

fn judge(path: &Path, text: &str, wanted: Kind) -> Result<Outcome, Error> {
    let text = normalized(text);
    let (stamp, body) = match text.strip_prefix(STAMP).and_then(|rest| rest.split_once('\n')) {
        Some((stamp, body)) => (Some(stamp), body),
        None => (None, text.as_str()),
    };
    if body == wanted.module() {
        return Ok(Outcome::UpToDate);
    }
    let sum = checksum(body);
    if stamp != Some(&sum) && sum != VERSION_1_CHECKSUM {
        return Err(Error::Edited(path.to_owned()));
    }
    match version_of(body) {
        Some(found) if found > version() => Err(Error::Newer { path: path.to_owned(), found }),
        _ if Kind::of(body) != wanted => Ok(Outcome::Overwritten),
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
    use super::*;

    fn judged(text: &str) -> Result<Outcome, Error> {
        judge(Path::new(RELATIVE_PATH), text, Kind::Full)
    }

    #[test]
    fn an_untouched_older_copy_is_upgraded_and_a_newer_one_is_kept() {
        let copy = |version| stamped(&format!("set(SAMEPY_MODULE_VERSION {version})\n"));
        assert_eq!(judged(&copy(0)).unwrap(), Outcome::Upgraded);
        assert_eq!(judged(&copy(0).replace('\n', "\r\n")).unwrap(), Outcome::Upgraded);
        assert!(matches!(judged(&copy(version() + 1)), Err(Error::Newer { .. })));
        assert!(matches!(judged(&(copy(0) + "# mine\n")), Err(Error::Edited(_))));
    }
}
