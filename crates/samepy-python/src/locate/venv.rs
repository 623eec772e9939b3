//! Venvs, and the Python inside any prefix.

use std::path::{Path, PathBuf};

use super::Candidate;
use crate::recognise::is_interpreter_name;
use crate::{Error, Host, Interpreter, Origin, files};

pub(super) const CONFIG: &str = "pyvenv.cfg";

pub(crate) fn active(host: &Host) -> Vec<Candidate> {
    Candidate::all(Origin::ActiveVenv, host.path_var("VIRTUAL_ENV"))
}

/// The interpreter of a prefix, a venv or a `bin` folder. A dangling link counts, so that it gets explained.
pub(crate) fn python_in(folder: &Path) -> Result<PathBuf, Error> {
    let is_venv = folder.join(CONFIG).is_file();
    // Outside a venv, a plain `python` may be Python 2.
    let first = if is_venv { "bin/python" } else { "bin/python3" };
    let names = [
        first,
        "bin/python3",
        "bin/python",
        "bin/pypy3",
        "Scripts/python.exe",
        "python.exe",
        "python3",
        "python",
    ];
    let mut usual = names.iter().map(|name| folder.join(name));
    let versioned = || {
        files::children(&folder.join("bin"))
            .into_iter()
            .rfind(|file| super::path::is_python_name(files::name(file)))
    };
    match usual.find(|file| file.is_symlink() || file.is_file()).or_else(versioned) {
        Some(executable) => Ok(executable),
        None if is_venv => Err(broken(folder, "it has no interpreter".to_owned())),
        None => Err(Error::NoPythonIn(folder.to_owned())),
    }
}

/// Whether a folder is a prefix or a venv, even a broken one.
pub(crate) fn holds_python(folder: &Path) -> bool {
    folder.is_dir() && !matches!(python_in(folder), Err(Error::NoPythonIn(_)))
}

/// The two places where Python looks for a venv's configuration.
pub(crate) fn config_files(executable: &Path) -> impl Iterator<Item = PathBuf> {
    executable.ancestors().skip(1).take(2).map(|folder| folder.join(CONFIG))
}

fn owner(executable: &Path) -> Option<PathBuf> {
    Some(config_files(executable).find(|file| file.is_file())?.parent()?.to_owned())
}

fn setting(venv: &Path, key: &str) -> Option<String> {
    files::text(&venv.join(CONFIG))?.lines().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        name.trim().eq_ignore_ascii_case(key).then(|| value.trim().to_owned())
    })
}

fn broken(venv: &Path, reason: String) -> Error {
    Error::BrokenVenv { venv: venv.to_owned(), reason }
}

pub(crate) fn check_before_start(executable: &Path) -> Result<(), Error> {
    if let Some(venv) = owner(executable) {
        let home = setting(&venv, "home");
        let is_dangling = executable.is_symlink() && !executable.exists();
        if is_dangling || home.as_ref().is_some_and(|home| !Path::new(home).exists()) {
            let place = home.map(|home| format!(", in {home},")).unwrap_or_default();
            return Err(broken(&venv, format!("the Python that it was made from{place} is gone")));
        }
    }
    if executable.exists() { Ok(()) } else { Err(Error::Missing(executable.to_owned())) }
}

/// Names the venv, if it was a venv's interpreter that failed.
pub(crate) fn blame(executable: &Path, error: Error) -> Error {
    match (owner(executable).filter(|_| is_interpreter_name(files::name(executable))), error) {
        (Some(venv), Error::Failed { reason, .. }) => {
            broken(&venv, format!("its interpreter does not start: {reason}"))
        }
        (_, error) => error,
    }
}

pub(crate) fn check_after_start(python: &Interpreter) -> Result<(), Error> {
    let Some(venv) = owner(&python.executable) else { return Ok(()) };
    let recorded = setting(&venv, "version").or_else(|| setting(&venv, "version_info"));
    let series = [python.version.major, python.version.minor].map(|number| number.to_string());
    match recorded {
        Some(version) if !version.split('.').take(2).eq(series.iter().map(String::as_str)) => {
            Err(broken(
                &venv,
                format!(
                    "it was made for Python {version}, and its interpreter is now {}",
                    python.version
                ),
            ))
        }
        _ => Ok(()),
    }
}
