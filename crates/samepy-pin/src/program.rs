//! Finding the real `cmake` or `meson` behind samepy's stand-ins.

use std::path::{Path, PathBuf};

use samepy_python::{Host, files};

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
