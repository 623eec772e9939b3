//! Folders for the front of PATH that hold a Python's commands and nobody else's.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::{Path, PathBuf};

use samepy_python::{Interpreter, files};
use serde::{Deserialize, Serialize};

use crate::record::Record;
use crate::{Choice, quote};

/// The folder of a pin that holds the stand-ins.
pub(crate) const FOLDER: &str = "bin";

/// Wheels ship these as Python scripts too, but which copy runs is the user's choice.
#[rustfmt::skip]
const BUILD_TOOLS: [&str; 18] = [
    "cmake", "ctest", "cpack", "ninja", "make", "cc", "c++", "gcc", "g++", "gfortran", "clang", "ld",
    "nvcc", "ccache", "sccache", "patchelf", "pkg-config", "pkgconf",
];

/// Belong to a Python whatever language they are written in.
const PYTHON_TOOLS: [&str; 7] =
    ["f2py", "cython", "numpy-config", "pybind11-config", "pip", "activate", "Activate"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Commands {
    /// What goes first on PATH: the Python's own folder where that hides nothing, because projects
    /// record the paths that they find, and then the stand-ins' folder.
    pub path: Vec<PathBuf>,
    /// The program that each stand-in starts.
    pub stand_ins: BTreeMap<String, PathBuf>,
}

/// Whether the usual command in the Python's own folder is this very Python.
pub(crate) fn owns_its_names(python: &Interpreter) -> bool {
    let name = if cfg!(windows) { "python.exe" } else { "python3" };
    files::same(&python.executable.with_file_name(name), &python.executable)
}

impl Commands {
    pub fn write(choice: &Choice, pin: &Path) -> io::Result<Self> {
        let python = &choice.python;
        let folder = pin.join(FOLDER);
        let commands = Self::of(python, &folder);
        std::fs::create_dir_all(&folder)?;
        for old in files::children(&folder) {
            // A name with a dot in front is another samepy's file in the making.
            if !commands.stand_ins.contains_key(files::name(&old))
                && !files::name(&old).starts_with('.')
            {
                std::fs::remove_file(old).ok();
            }
        }
        for (name, program) in &commands.stand_ins {
            if cfg!(windows) {
                // Only an `.exe` can stand in for a program there, so samepy does.
                crate::program::link(&std::env::current_exe()?, &folder.join(name))?;
            } else {
                let fallback = choice.fallback.as_deref().filter(|_| *program == python.executable);
                files::write_script(&folder.join(name), script(program, fallback).as_bytes())?;
            }
        }
        Ok(commands)
    }

    fn of(python: &Interpreter, folder: &Path) -> Self {
        let names =
            ["python".to_owned(), "python3".to_owned(), format!("python{}", python.series())];
        let mut stand_ins: BTreeMap<_, _> =
            names.into_iter().map(|name| (name + EXE_SUFFIX, python.executable.clone())).collect();
        let own_folder = python.executable.parent().unwrap_or(folder);
        let is_other_python = |name: &str| {
            let file = own_folder.join(format!("{name}{EXE_SUFFIX}"));
            file.exists() && !files::same(&file, &python.executable)
        };
        // find_package() looks beside each folder of PATH, and a shared prefix has others' packages.
        // On Windows conda keeps those apart, in `Library`.
        let has = |name: &str| python.prefix.join(name).exists();
        let is_shared =
            has("lib/cmake") || has("share/cmake") || (has("conda-meta") && !cfg!(windows));
        let mut own_folder_will_do = owns_its_names(python)
            && !is_other_python("python")
            && (python.is_venv() || !is_shared);
        // On Windows, outside a venv, the scripts are not beside the interpreter.
        let mut scripts =
            Some(own_folder.join("Scripts")).filter(|it| python.script_dirs.contains(it));
        let programs = python.script_dirs.iter().flat_map(|folder| files::children(folder));
        for program in programs
            .filter(|file| files::is_executable(file) && files::name(file).ends_with(EXE_SUFFIX))
        {
            let name = files::name(&program);
            if belongs_to(python, &program) {
                stand_ins.entry(name.to_owned()).or_insert(program);
            } else if program.parent() == Some(own_folder) && !name.ends_with("-gdb.py") {
                own_folder_will_do = false;
            } else if program.parent() == scripts.as_deref() {
                scripts = None;
            }
        }
        let config = python.base_prefix.join(format!(
            "bin/python{}{}-config",
            python.series(),
            python.abi_flags
        ));
        if config.is_file() {
            stand_ins.extend(
                ["python3-config", "python-config"].map(|name| (name.to_owned(), config.clone())),
            );
        }
        // These names go into CMake's lists.
        stand_ins.retain(|_, program| quote::check(program).is_ok());
        let own = [Some(own_folder), scripts.as_deref()].into_iter().flatten();
        // Where the stand-ins can't go on PATH, the Python's own folder does, as with activation.
        let fits = |folder: &&Path| std::env::join_paths([folder]).is_ok();
        own_folder_will_do |= !fits(&folder) && owns_its_names(python);
        let path = own.filter(|_| own_folder_will_do).chain([folder]).filter(fits);
        Self { path: path.map(Path::to_owned).collect(), stand_ins }
    }

    pub fn are_intact(&self, pin: &Path) -> bool {
        let folder = pin.join(FOLDER);
        !self.path.is_empty()
            && self.stand_ins.keys().all(|name| files::is_executable(&folder.join(name)))
    }
}

/// The program to start, if this copy of samepy is one of a pin's stand-ins.
pub fn stood_in_for(own_file: &Path) -> Option<PathBuf> {
    let pin = own_file.parent().filter(|folder| files::name(folder) == FOLDER)?.parent()?;
    let record = Record::read(pin).ok()??;
    let mut stand_ins = record.commands.stand_ins.iter();
    let (_, program) =
        stand_ins.find(|(name, _)| name.eq_ignore_ascii_case(files::name(own_file)))?;
    Some(record.successor(program).unwrap_or(program).clone())
}

/// Not a link: Python finds its venv from the path that started it, and writes that path into the
/// scripts and venvs that it makes. It is Python as well as shell, because projects pass the scripts
/// that they find to the interpreter.
fn script(program: &Path, fallback: Option<&Path>) -> String {
    // Quoted this way, no path can close the string that hides the shell's lines from Python.
    let word = |path: &Path| format!("'{}'", quote::path(path).replace('\'', r"'\''"));
    let otherwise =
        fallback.map(|other| format!("test -e {} || exec {} \"$@\"\n", word(program), word(other)));
    format!(
        "#!/bin/sh\n''':'\n{}exec {} \"$@\"\n'''\nimport os, sys\n\
         os.execv(sys.executable, [sys.executable, {}] + sys.argv[1:])\n",
        otherwise.unwrap_or_default(),
        word(program),
        serde_json::json!(quote::path(program))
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
    // Windows gives each Python folders of its own.
    if python.platform == "win32" && !program.parent().is_some_and(|folder| folder.ends_with("bin"))
    {
        return true;
    }
    if name.starts_with("python") || name.starts_with("pypy") {
        let is_own_config = name.ends_with("-config")
            && files::name(&files::real(program)).contains(&python.series());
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
pub(crate) fn runner(head: &str) -> &str {
    let mut lines = head.lines();
    let first = lines.next().unwrap_or_default();
    lines.next().filter(|second| second.starts_with("'''exec'")).unwrap_or(first)
}
