//! Finding the real `cmake` or `meson` behind samepy's stand-ins.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use samepy_python::{Host, Interpreter, files};

use crate::Error;

/// The folder of a shared pin that holds the stand-ins.
pub(crate) const STAND_INS: &str = "stand-ins";

pub(crate) fn is_stand_in(program: &Path) -> bool {
    program.parent().is_some_and(|folder| files::name(folder) == STAND_INS)
}

/// The first on PATH, or else the one installed beside samepy, whose folder then joins PATH.
pub(crate) fn find(host: &mut Host, name: &'static str) -> Result<PathBuf, Error> {
    if let Some(program) = host.var("SAMEPY_CMAKE").filter(|_| name == "cmake") {
        return Ok(program.into());
    }
    let on_path = |host: &Host| {
        which::which_in_all(name, host.var("PATH"), &host.cwd)
            .ok()?
            .find(|program| !is_stand_in(program))
    };
    if let Some(program) = on_path(host) {
        return Ok(program);
    }
    // `uv tool install 'samepy[cmake]'` links only `samepy` into PATH; CMake and ninja lie beside the real file.
    let own_folder = std::env::current_exe()
        .ok()
        .and_then(|samepy| Some(files::real(&samepy).parent()?.to_owned()));
    host.set_var(
        "PATH",
        std::env::join_paths(host.folders("PATH").into_iter().chain(own_folder)).ok(),
    );
    on_path(host).ok_or(Error::NoProgram(name))
}

/// The program in a Python's `cmake` package. Its launcher in `bin` would not do: an isolated build
/// hides the environment's own packages, from that script and from the search path.
pub(crate) fn packaged_cmake(python: &Interpreter) -> Option<PathBuf> {
    let folders = python.search_path.iter().chain([&python.paths.platlib]);
    folders
        .map(|folder| folder.join(format!("cmake/data/bin/cmake{EXE_SUFFIX}")))
        .find(|program| files::is_executable(program))
}
