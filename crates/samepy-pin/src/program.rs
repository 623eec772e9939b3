//! Finding the real `cmake` or `meson` behind samepy's stand-ins and the user's wrappers.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use samepy_python::{Host, Interpreter, files};
use serde::{Deserialize, Serialize};

use crate::{Error, shim};

/// The folder of a shared pin that holds the stand-ins.
pub(crate) const STAND_INS: &str = "stand-ins";
/// Holds a [`Started`].
const STARTED: &str = "SAMEPY_STARTED";

pub(crate) fn is_stand_in(program: &Path) -> bool {
    program.parent().is_some_and(|folder| files::name(folder) == STAND_INS)
}

fn samepy() -> Option<PathBuf> {
    std::env::current_exe().ok().map(|file| files::real(&file))
}

/// Whether `program` is this program, a link to it, or a copy, as people make on Windows.
pub(crate) fn is_this_samepy(program: &Path) -> bool {
    let size = |file: &Path| file.metadata().map(|it| it.len()).ok();
    samepy().is_some_and(|own| {
        size(program) == size(&own)
            && (files::same(program, &own)
                || std::fs::read(program).ok() == std::fs::read(own).ok())
    })
}

/// The first on PATH, or else the one installed beside samepy, whose folder then joins PATH.
pub(crate) fn find(
    host: &mut Host,
    name: &'static str,
    except: &[PathBuf],
) -> Result<PathBuf, Error> {
    let is_real = |program: &PathBuf| {
        !is_stand_in(program) && !except.contains(program) && !shim::is_shim(program)
    };
    if let Some(program) = host.var("SAMEPY_CMAKE").filter(|_| name == "cmake") {
        let found =
            which::which_in(&program, host.var("PATH"), &host.cwd).unwrap_or(program.into());
        if is_real(&found) {
            return Ok(found);
        }
    }
    let on_path =
        |host: &Host| which::which_in_all(name, host.var("PATH"), &host.cwd).ok()?.find(is_real);
    if let Some(program) = on_path(host) {
        return Ok(program);
    }
    // `uv tool install 'samepy[cmake]'` links only `samepy` into PATH; CMake and ninja lie beside the real file.
    let own_folder = samepy().as_deref().and_then(Path::parent).map(Path::to_owned);
    host.set_var(
        "PATH",
        std::env::join_paths(host.folders("PATH").into_iter().chain(own_folder)).ok(),
    );
    on_path(host).ok_or(Error::NoProgram(name))
}

/// The programs that samepy has taken for CMake and started with these arguments. One that starts
/// samepy again with them is a wrapper.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Started {
    pub programs: Vec<PathBuf>,
    arguments: Vec<String>,
}

impl Started {
    /// What an outer samepy has started, if `arguments` are the ones that it passed.
    pub fn with(host: &Host, arguments: &[OsString]) -> Option<Self> {
        let started: Self = serde_json::from_str(&host.text_var(STARTED)?).ok()?;
        let mut own = arguments.iter().map(files::digest);
        started
            .arguments
            .iter()
            .all(|passed| own.any(|argument| argument == *passed))
            .then_some(started)
    }

    /// Adds `command`, unless it is a binary: only a script is taken to start samepy again.
    pub fn note(mut self, command: &mut std::process::Command) {
        let program = PathBuf::from(command.get_program());
        let is_batch =
            [".bat", ".cmd"].iter().any(|end| files::name(&program).to_lowercase().ends_with(end));
        if is_batch || files::shebang(&program).is_some() {
            self.programs.push(program);
            self.arguments = command.get_args().map(files::digest).collect();
            command.env(STARTED, serde_json::json!(self).to_string());
        } else {
            command.env_remove(STARTED);
        }
    }
}

/// The program in a Python's `cmake` package. Its launcher in `bin` would not do: an isolated build
/// hides the environment's own packages, from that script and from the search path.
pub(crate) fn packaged_cmake(python: &Interpreter) -> Option<PathBuf> {
    let folders = python.search_path.iter().chain([&python.paths.platlib]);
    folders
        .map(|folder| folder.join(format!("cmake/data/bin/cmake{EXE_SUFFIX}")))
        .find(|program| files::is_executable(program))
}

/// Makes `link` start `program`, in one step.
pub(crate) fn link(program: &Path, link: &Path) -> std::io::Result<()> {
    let folder = link.parent().unwrap_or(link);
    std::fs::create_dir_all(folder)?;
    let identity = |file: &Path| file.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    let is_same = |file: &Path| identity(file).is_some() && identity(file) == identity(program);
    if is_same(link) && link.read_link().ok().is_none_or(|target| target == program) {
        return Ok(());
    }
    let make = |path: &Path| {
        #[cfg(unix)]
        return std::os::unix::fs::symlink(program, path);
        // A symbolic link needs a privilege there, and a hard link to `program` could not be deleted
        // while that runs. So each folder has one copy, and the rest are hard links to it.
        #[cfg(not(unix))]
        match files::children(folder).into_iter().find(|it| is_same(it)) {
            Some(copy) if std::fs::hard_link(&copy, path).is_ok() => Ok(()),
            _ => std::fs::copy(program, path).map(drop),
        }
    };
    tempfile::Builder::new().make_in(folder, make)?.persist(link)?;
    Ok(())
}
