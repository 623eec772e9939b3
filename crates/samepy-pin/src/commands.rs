//! A folder for the front of PATH that holds a Python's commands and nobody else's.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use samepy_python::{Interpreter, Version, files};

use crate::quote;

/// Wheels ship these as Python scripts too, but which copy runs is the user's choice.
#[rustfmt::skip]
const BUILD_TOOLS: [&str; 18] = [
    "cmake", "ctest", "cpack", "ninja", "make", "cc", "c++", "gcc", "g++", "gfortran", "clang", "ld",
    "nvcc", "ccache", "sccache", "patchelf", "pkg-config", "pkgconf",
];

/// Belong to a Python whatever language they are written in.
const PYTHON_TOOLS: [&str; 7] =
    ["f2py", "cython", "numpy-config", "pybind11-config", "pip", "activate", "Activate"];

pub(crate) fn has_python3(python: &Interpreter) -> bool {
    files::same(&python.executable.with_file_name("python3"), &python.executable)
}

/// Fills `folder` with stand-ins, and returns what to put on PATH: the Python's own folder where
/// that hides nothing, because projects record the paths that they find.
pub(crate) fn write(python: &Interpreter, folder: &Path) -> io::Result<Vec<PathBuf>> {
    if cfg!(windows) {
        // Only an `.exe` can stand in for a program there.
        return Ok(python.script_dirs.clone());
    }
    let Version { major, minor, .. } = python.version;
    let names = ["python".to_owned(), format!("python{major}"), format!("python{major}.{minor}")];
    let mut commands: BTreeMap<_, _> =
        names.into_iter().map(|name| (name, python.executable.clone())).collect();
    let own_folder = python.executable.parent().unwrap_or(folder);
    let mut own_folder_will_do = ["python", "python3"]
        .iter()
        .all(|name| files::same(&own_folder.join(name), &python.executable));
    for program in python
        .script_dirs
        .iter()
        .flat_map(|folder| files::children(folder))
        .filter(|file| files::is_executable(file))
    {
        if belongs_to(python, &program) {
            commands.entry(files::name(&program).to_owned()).or_insert(program);
        } else if program.parent() == Some(own_folder) {
            own_folder_will_do = false;
        }
    }
    let config =
        python.base_prefix.join(format!("bin/python{major}.{minor}{}-config", python.abi_flags));
    if config.is_file() {
        commands.extend(
            ["python3-config", "python-config"].map(|name| (name.to_owned(), config.clone())),
        );
    }

    std::fs::create_dir_all(folder)?;
    for old in files::children(folder) {
        // A name with a dot in front is another samepy's file in the making.
        if !commands.contains_key(files::name(&old)) && !files::name(&old).starts_with('.') {
            std::fs::remove_file(old).ok();
        }
    }
    for (name, program) in &commands {
        files::write_script(&folder.join(name), stand_in(program).as_bytes())?;
    }
    Ok(own_folder_will_do
        .then_some(own_folder)
        .into_iter()
        .chain([folder])
        .map(Path::to_owned)
        .collect())
}

/// Not a link: Python finds its venv from the path that started it, and writes that path into the
/// scripts and venvs that it makes. It is Python as well as shell, because projects pass the scripts
/// that they find to the interpreter.
fn stand_in(program: &Path) -> String {
    let path = quote::path(program);
    // Quoted this way, no path can close the string that hides the shell's line from Python.
    let for_shell = format!("'{}'", path.replace('\'', r"'\''"));
    let for_python = serde_json::json!(path);
    format!(
        "#!/bin/sh\n''':'\nexec {for_shell} \"$@\"\n'''\nimport os, sys\n\
         os.execv(sys.executable, [sys.executable, {for_python}] + sys.argv[1:])\n"
    )
}

fn belongs_to(python: &Interpreter, program: &Path) -> bool {
    let name = files::name(program);
    let is_named = |tool: &&str| {
        name.strip_prefix(tool)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    if BUILD_TOOLS.iter().any(is_named) {
        return false;
    }
    if name.starts_with("python") || name.starts_with("pypy") {
        let series = format!("{}.{}", python.version.major, python.version.minor);
        let is_own_config =
            name.ends_with("-config") && files::name(&files::real(program)).contains(&series);
        if is_own_config || files::same(program, &python.executable) {
            return true;
        }
    }
    let head = files::shebang(program).unwrap_or_default();
    let line = runner(&head);
    // A venv's folder is its own. Any other may be shared with other Pythons, as /usr/bin is.
    if python.is_venv() && program.starts_with(&python.prefix) {
        return PYTHON_TOOLS.iter().any(is_named)
            || name.starts_with("python")
            || line.contains("python")
            || line.contains("pypy");
    }
    // A path with blanks is quoted, and one without may be followed by options.
    let words = line.split('"').chain(line.split('\'')).chain(line.split_whitespace());
    words.map(Path::new).any(|word| word.is_absolute() && files::same(word, &python.executable))
}

/// The line that names a script's interpreter. pip moves a long or blank-holding path to the second.
fn runner(head: &str) -> &str {
    let mut lines = head.lines();
    let first = lines.next().unwrap_or_default();
    lines.next().filter(|second| second.starts_with("'''exec'")).unwrap_or(first)
}
