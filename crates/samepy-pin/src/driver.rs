//! The program that `samepy run` starts, where that is itself a script of another Python.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use samepy_python::{Host, Interpreter, files, recognise};

use crate::{Choice, Error, commands, install};

/// These build or install for the Python that they run on. With the package that has each.
const BUILDERS: [(&str, &str); 8] = [
    ("pip", "pip"),
    ("colcon", "colcon-common-extensions"),
    ("pyproject-build", "build"),
    ("catkin", "catkin-tools"),
    ("pytest", "pytest"),
    ("cythonize", "cython"),
    ("f2py", "numpy"),
    ("spin", "spin"),
];

/// These only start other programs, so it does not matter which Python they run on.
#[rustfmt::skip]
const STARTERS: [&str; 22] = [
    "cibuildwheel", "cmake", "conan", "conda", "cpack", "ctest", "hatch", "invoke", "mamba", "meson",
    "ninja", "nox", "pdm", "pipenv", "pipx", "poetry", "pre-commit", "scons", "spack", "tox", "uv", "west",
];

/// The first words of the command, and a warning if it runs on another Python all the same.
pub(crate) fn resolve(
    host: &Host,
    choice: &Choice,
    typed: &OsStr,
) -> Result<(Vec<OsString>, Option<String>), Error> {
    // Windows' own search knows only `.exe`, and begins in samepy's folder.
    // cmd also looks in the working directory. That comes last here, to leave the stand-ins first.
    let here = cfg!(windows).then(|| host.cwd.clone());
    let folders = std::env::join_paths(host.folders("PATH").into_iter().chain(here));
    let found = which::which_in(typed, folders.ok(), &host.cwd).ok();
    let as_typed =
        vec![found.as_deref().filter(|_| cfg!(windows)).map_or(typed, Path::as_os_str).to_owned()];
    let python = &choice.python;
    let Some(script) = found else { return Ok((as_typed, None)) };
    let name = files::name(&script).trim_end_matches(".exe");
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let other = Some(&script)
        .filter(|_| !STARTERS.contains(&family))
        .and_then(|it| other_python(host, it, python));
    let Some(other) = other else { return Ok((as_typed, None)) };

    let own = python.executable.clone().into_os_string();
    if family == "pip" && python.has_pip {
        return Ok((vec![own, "-m".into(), "pip".into()], None));
    }
    if python.distributions().iter().any(|it| it.has_command(name)) {
        let copy = python
            .script_dirs
            .iter()
            .map(|it| it.join(files::name(&script)))
            .find(|it| it.is_file());
        return Ok((vec![own, copy.unwrap_or(script).into()], None));
    }
    let fault = format!("{} runs on {}, and not on {python}", script.display(), other.display());
    match BUILDERS.iter().find(|(builder, _)| *builder == family) {
        Some((_, package)) if !choice.allow_mixed => Err(Error::DriverOfOtherPython {
            fault,
            cure: install::command(host, python, &[package.to_string()], &[]),
        }),
        _ => Ok((
            as_typed,
            Some(format!("{fault}; what it builds without CMake is for that Python")),
        )),
    }
}

/// The interpreter that a script names, unless that is of the same environment as `python`.
fn other_python(host: &Host, script: &Path, python: &Interpreter) -> Option<PathBuf> {
    let head = files::shebang(script).or_else(|| launchers_shebang(script))?;
    // pyenv's shim is a shell script that chooses a Python by itself.
    if head.contains("pyenv") && script.parent().is_some_and(|it| it.ends_with("shims")) {
        let chosen = host.probe(&script.with_file_name("python3")).ok()?;
        return (!chosen.same_environment(python)).then_some(chosen.executable);
    }
    let line = commands::runner(&head);
    let words =
        line.split('"').chain(line.split('\'')).chain(line.split_whitespace()).map(str::trim);
    let mut words =
        words.filter(|word| recognise::is_interpreter_name(files::name(Path::new(word))));
    let named = words.find_map(|word| which::which_in(word, host.var("PATH"), &host.cwd).ok())?;
    let is_own = host.probe(&named).is_ok_and(|theirs| theirs.same_environment(python));
    (!is_own).then_some(named)
}

/// pip's launcher for Windows is a program, then the line, and then the script as a zip archive.
fn launchers_shebang(program: &Path) -> Option<String> {
    let is_small = cfg!(windows) && program.metadata().ok()?.len() < 1 << 20;
    let text = is_small.then(|| files::text(program))??;
    let line = text.rsplit_once("PK\x03\x04")?.0.rsplit_once("#!")?.1;
    Some(line.trim().to_owned())
}
