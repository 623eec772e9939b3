//! `samepy run`: an environment in which another program's `cmake` and `meson` are samepy's stand-ins.

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use samepy_python::{Host, Interpreter, Origin, files};
use tempfile::TempDir;

use crate::configure::{Options, Run};
use crate::program::{self, STAND_INS};
use crate::shell::{self, Setting};
use crate::{Choice, Error, Pin, driver, meson, pin};

/// The executable that the run has chosen.
const CHOSEN: &str = "SAMEPY_RUN_CHOSEN";
/// Set to the executable when `--python` chose it, so that a driver cannot choose another.
pub(crate) const INSISTED: &str = "SAMEPY_RUN_PYTHON";
/// Set when nobody asked for the Python.
const DEFAULTED: &str = "SAMEPY_RUN_DEFAULT";
const ALLOW_MIXED: &str = "SAMEPY_RUN_ALLOW_MIXED";
/// The run's pin.
const FOLDER: &str = "SAMEPY_RUN_FOLDER";
/// The names of the hints that the run has set. A pin takes them out again.
const HINTS: &str = "SAMEPY_RUN_HINTS";
pub(crate) const BACKENDS_CMAKE: &str = "CMAKE_EXECUTABLE";

pub struct Launch {
    pub command: Command,
    /// Where samepy's cache can't be written, this folder must last until the command ends.
    pub scratch: Option<TempDir>,
    pub warning: Option<String>,
}

/// The command for `program`, in an environment that leads to `choice`.
pub fn command(
    mut host: Host,
    choice: &Choice,
    origin: &Origin,
    program: &OsStr,
) -> Result<Launch, Error> {
    host.disarm(&choice.python);
    let within = |parent: &Path| Pin::shared(&host, parent, choice.clone());
    let (pin, scratch) = match host.cache_dir().map(|folder| within(&folder.join("run"))) {
        Some(Err(Error::Write { .. })) | None => {
            let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
            (within(scratch.path())?, Some(scratch))
        }
        Some(pin) => (pin?, None),
    };

    // A stand-in for a Meson that is not installed would only mislead.
    let has_meson = program::find(&mut host.clone(), "meson", &[]).is_ok()
        || pin
            .commands
            .path
            .iter()
            .any(|folder| folder.join(format!("meson{EXE_SUFFIX}")).exists());
    let samepy = files::real(&std::env::current_exe().map_err(Error::writing(&pin.folder))?);
    let stand_in = |name: &str, role: &str| {
        let folder = pin.folder.join(files::stable_digest([&samepy.to_string_lossy(), name, role]));
        let file = folder.join(STAND_INS).join(format!("{name}{EXE_SUFFIX}"));
        program::link(&samepy, &file).map_err(Error::writing(&file)).map(|()| file)
    };
    let mut stand_ins = Vec::new();
    for name in ["cmake", "meson"].into_iter().filter(|name| *name == "cmake" || has_meson) {
        stand_ins.extend(stand_in(name, "PATH")?.parent().map(Path::to_owned));
    }
    let meson_file = pin.folder.join(meson::FILE);
    files::write(&meson_file, pin.as_meson_file().as_bytes())
        .map_err(Error::writing(&meson_file))?;

    // scikit-build-core prefers this variable to PATH, and to the `cmake` of an isolated build.
    if let Some(theirs) =
        host.var(BACKENDS_CMAKE).filter(|cmake| !program::is_stand_in(cmake.as_ref()))
    {
        host.set_var("SAMEPY_CMAKE", Some(theirs));
    }
    let executable = || choice.python.executable.clone().into();
    host.set_var(BACKENDS_CMAKE, Some(stand_in("cmake", BACKENDS_CMAKE)?.into()));
    host.set_var(FOLDER, Some(pin.folder.clone().into()));
    host.set_var("UV_PYTHON", Some(executable()));
    set_hints(&mut host, &choice.python);
    host.set_var(CHOSEN, Some(executable()));
    host.set_var(INSISTED, (*origin == Origin::Flag).then(executable));
    let was_asked_for = matches!(origin, Origin::Flag | Origin::EnvironmentVariable);
    host.set_var(DEFAULTED, (!was_asked_for).then(|| "1".into()));
    host.set_var(ALLOW_MIXED, choice.allow_mixed.then(|| "1".into()));
    host.set_var(
        pin::TARGET_VARIABLE,
        choice.target.as_ref().map(|target| target.source.clone().into()),
    );
    if std::env::join_paths(&stand_ins).is_err() {
        return Err(Error::UnusablePath { path: pin.folder, fault: "the separator of PATH" });
    }
    shell::apply(&pin.settings_for_other_tools(), &mut host);
    shell::apply(&[Setting::Prepend("PATH", stand_ins)], &mut host);
    let (words, warning) = driver::resolve(&host, choice, program)?;
    let mut command = host.command(words.first().map_or(program, OsString::as_os_str));
    command.args(words.iter().skip(1));
    Ok(Launch { command, scratch, warning })
}

/// What CMake reads from the environment, for one that the driver starts by its path.
fn set_hints(host: &mut Host, python: &Interpreter) {
    // An outer run's are for another Python.
    for name in host.text_var(HINTS).unwrap_or_default().split(';').filter(|it| !it.is_empty()) {
        host.set_var(name, None);
    }
    let mut hints = vec![
        ("Python3_ROOT_DIR", &python.prefix),
        ("Python_ROOT_DIR", &python.prefix),
        ("PythonInterp_ROOT", &python.prefix),
        ("PythonLibs_ROOT", &python.base_prefix),
    ];
    for (name, package) in [("pybind11_DIR", &python.pybind11), ("nanobind_DIR", &python.nanobind)]
    {
        let folder = package.as_ref().and_then(|it| it.build_dir.as_ref());
        hints.extend(folder.filter(|_| host.var(name).is_none()).map(|folder| (name, folder)));
    }
    for (name, folder) in &hints {
        host.set_var(name, Some(folder.into()));
    }
    let names: Vec<_> = hints.iter().map(|(name, _)| *name).collect();
    host.set_var(HINTS, Some(names.join(";").into()));
}

pub(crate) fn folder(host: &Host) -> Option<PathBuf> {
    host.path_var(FOLDER)
}

/// For a configure under the run, if there is one.
pub(crate) fn options(host: &Host) -> Option<Options> {
    let run = Run { python: host.path_var(CHOSEN)?, is_default: host.var(DEFAULTED).is_some() };
    Some(Options {
        allow_mixed: host.var(ALLOW_MIXED).is_some(),
        run: Some(run),
        ..Options::default()
    })
}

/// A configure must record none of the run's folders, which are in the cache.
pub(crate) fn withdraw(host: &mut Host, cmake: &Path) {
    let Some(run) = folder(host) else { return };
    for name in ["PATH", "PKG_CONFIG_PATH"] {
        let mut folders = host.folders(name);
        folders.retain(|folder| !folder.starts_with(&run));
        // The Python's `cmake` package may have been the only one.
        folders.extend(
            cmake
                .parent()
                .filter(|it| name == "PATH" && !folders.iter().any(|own| own == it))
                .map(Path::to_owned),
        );
        host.set_var(name, std::env::join_paths(&folders).ok().filter(|_| !folders.is_empty()));
    }
}
