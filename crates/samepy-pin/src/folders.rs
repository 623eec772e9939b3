//! The source folder and the build directory that CMake is going to use.
//!
//! The rules differ between versions, and involve links, presets and the files on disk. So only a
//! plain command line is read here. For any other, CMake is asked, in its mode that only views.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use samepy_cmake::command_line::{CommandLine, Folders};
use samepy_python::{Host, files};

use crate::Error;

/// The working directory as the shell reached it, through links, which is how CMake spells it.
pub(crate) fn logical_cwd(host: &Host) -> PathBuf {
    let shells = host.path_var("PWD").filter(|folder| files::same(folder, &host.cwd));
    shells.unwrap_or_else(|| host.cwd.clone())
}

pub(crate) fn of(host: &Host, cmake: &Path, line: &CommandLine) -> Result<Folders, Error> {
    let plain = line.plain_folders(&host.cwd).filter(|_| logical_cwd(host) == host.cwd);
    let Folders { source, build } = plain.map_or_else(|| ask(host, cmake, line), Ok)?;
    Ok(Folders { source: source.map(|path| host.absolute(path)), build: host.absolute(build) })
}

fn ask(host: &Host, cmake: &Path, line: &CommandLine) -> Result<Folders, Error> {
    let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    let script = scratch.path().join("report-folders.cmake");
    files::write(&script, include_bytes!("../cmake/report-folders.cmake"))
        .map_err(Error::writing(&script))?;
    let mut command = host.command(cmake);
    command.args(["-N", "-C"]).arg(&script).args(&line.harmless).stdin(Stdio::null());
    let output = command.output().map_err(|error| Error::UnknownFolders(error.to_string()))?;
    let reported = |name| {
        let bytes = std::fs::read(scratch.path().join(name)).ok()?;
        let path = PathBuf::from(String::from_utf8_lossy(&bytes).into_owned());
        path.is_absolute().then_some(path)
    };
    let complaint = String::from_utf8_lossy(&output.stderr).trim().replace('\n', "\n  ");
    match (reported("source"), reported("build"), output.status) {
        (source @ Some(_), Some(build), status) if status.success() => {
            Ok(Folders { source, build })
        }
        (.., status) if complaint.is_empty() => {
            Err(Error::UnknownFolders(format!("{} does not say ({status})", cmake.display())))
        }
        (.., status) if status.success() => Err(Error::UnknownFolders(complaint)),
        (.., status) => Err(Error::RefusedByCmake { complaint, status }),
    }
}
