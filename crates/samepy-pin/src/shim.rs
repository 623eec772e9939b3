//! `samepy shim`: a folder with a `cmake` that is samepy.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use samepy_python::{Host, files};

use crate::{Error, program};

/// IDEs look for the other two beside `cmake`. They only start the real ones.
pub(crate) const NAMES: [&str; 3] = ["cmake", "ctest", "cpack"];
/// A shim on Windows is a copy, which an upgrade would leave behind. So a file of this extension
/// beside it names the samepy that it starts.
const POINTER: &str = "samepy";

pub fn default_folder(host: &Host) -> Result<PathBuf, Error> {
    Ok(host.data_dir().ok_or(Error::NoHome)?.join("shim"))
}

/// Whether `program` is one that `install` has made, for any samepy.
pub(crate) fn is_shim(program: &Path) -> bool {
    let target = program.read_link().unwrap_or_default();
    files::name(&target).starts_with("samepy")
        || program.with_extension(POINTER).is_file()
        || program::is_this_samepy(program)
}

/// The samepy that this shim is a copy of, if that has been upgraded since.
pub(crate) fn newer_samepy(shim: &Path) -> Option<PathBuf> {
    let samepy = PathBuf::from(files::text(&shim.with_extension(POINTER))?);
    let identity = |file: &Path| file.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    (identity(&samepy)? != identity(shim)?).then_some(samepy)
}

/// Returns the path of the new `cmake`.
pub fn install(host: &Host, folder: &Path) -> Result<PathBuf, Error> {
    let [cmake, ctest, cpack] = programs(folder);
    if is_others(&cmake) {
        return Err(Error::RealCmake(cmake));
    }
    let samepy = lasting_path(host)?;
    for file in [&cmake, &ctest, &cpack].into_iter().filter(|file| !is_others(file)) {
        if cfg!(windows) {
            let pointer = file.with_extension(POINTER);
            files::write(&pointer, samepy.as_os_str().as_encoded_bytes())
                .map_err(Error::writing(&pointer))?;
        }
        program::link(&samepy, file).map_err(Error::writing(file))?;
    }
    Ok(cmake)
}

/// Returns whether there was one.
pub fn remove(folder: &Path) -> Result<bool, Error> {
    let shims: Vec<_> = programs(folder).into_iter().filter(|file| is_shim(file)).collect();
    for file in &shims {
        std::fs::remove_file(file).map_err(Error::writing(file))?;
        std::fs::remove_file(file.with_extension(POINTER)).ok();
    }
    Ok(!shims.is_empty())
}

/// The real CMake that the shim would start now.
pub fn real_cmake(host: &Host) -> Result<PathBuf, Error> {
    program::find(&mut host.clone(), "cmake", &[])
}

fn programs(folder: &Path) -> [PathBuf; 3] {
    NAMES.map(|name| folder.join(format!("{name}{EXE_SUFFIX}")))
}

fn is_others(file: &Path) -> bool {
    file.symlink_metadata().is_ok() && !is_shim(file)
}

/// The path by which this samepy was started. Package managers keep that one, and put the version
/// into the path behind it.
fn lasting_path(host: &Host) -> Result<PathBuf, Error> {
    let own = std::env::current_exe()?;
    let typed = std::env::args_os().next().unwrap_or_default();
    let found = which::which_in(typed, host.var("PATH"), &host.cwd).map(|path| host.absolute(path));
    Ok(found.ok().filter(|path| files::same(path, &own)).unwrap_or(own))
}
