//! `--fresh` for a CMake that lacks it. 3.18 ignores the flag, and would keep the old Python's entries.

use std::io;
use std::path::Path;
use std::process::Command;

use samepy_cmake::cache;
use samepy_cmake::version::CmakeVersion;

use crate::Error;

pub(crate) fn is_lacking(mut cmake: Command) -> bool {
    let banner = cmake.arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&banner)
        .split_whitespace()
        .find_map(CmakeVersion::parse)
        .is_some_and(|version| version < CmakeVersion::new(3, 24))
}

/// Removes what CMake's own `--fresh` does.
pub(crate) fn forget(build: &Path) -> Result<(), Error> {
    let (cache, state) = (build.join(cache::FILE_NAME), build.join("CMakeFiles"));
    let unless_absent = |result: io::Result<()>| match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    };
    unless_absent(std::fs::remove_file(&cache)).map_err(Error::writing(&cache))?;
    unless_absent(std::fs::remove_dir_all(&state)).map_err(Error::writing(&state))
}
