//! `samepy run`: an environment in which another program's `cmake` and `meson` are samepy's stand-ins.

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use samepy_python::{Host, Origin, Request, files};
use tempfile::TempDir;

use crate::configure::{self, Options, Plan, Run};
use crate::program::{self, STAND_INS};
use crate::shell::{self, Setting};
use crate::{Choice, Error, Pin, commands, meson, pin, record};

/// The executable that the run has chosen.
const CHOSEN: &str = "SAMEPY_RUN_CHOSEN";
/// Set to the executable when `--python` chose it, so that a driver cannot choose another.
const INSISTED: &str = "SAMEPY_RUN_PYTHON";
/// Set when nobody asked for the Python.
const DEFAULTED: &str = "SAMEPY_RUN_DEFAULT";
const ALLOW_MIXED: &str = "SAMEPY_RUN_ALLOW_MIXED";
const MESON_FILE: &str = "SAMEPY_RUN_MESON_FILE";
const BACKENDS_CMAKE: &str = "CMAKE_EXECUTABLE";

/// The command for `program`, in an environment that leads to `choice`. Where samepy's cache can't
/// be written, the folder that comes with it must last until the command ends.
pub fn command(
    mut host: Host,
    choice: &Choice,
    origin: &Origin,
    program: &OsStr,
) -> Result<(Command, Option<TempDir>), Error> {
    host.disarm(&choice.python);
    // A folder in the cache outlives the run: builds record the `cmake` that configured them.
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
    let meson_file = pin.folder.join("meson.ini");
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
    host.set_var(MESON_FILE, Some(meson_file.into()));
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
    // Windows' own search knows only `.exe`, and begins in samepy's folder.
    // cmd also looks in the working directory. That comes last here, to leave the stand-ins first.
    let folders = std::env::join_paths(host.folders("PATH").into_iter().chain([host.cwd.clone()]));
    let found =
        cfg!(windows).then(|| which::which_in(program, folders.ok(), &host.cwd).ok()).flatten();
    Ok((host.command(found.as_deref().map_or(program, Path::as_os_str)), scratch))
}

/// What to run, if samepy was started under the name of a program that it stands in for.
pub fn stand_in(started_as: &Path, arguments: &[OsString]) -> Option<Result<Plan, Error>> {
    // A command line on Windows has the name as it was typed, and there a stand-in is a file of its own.
    let own_file = std::env::current_exe().ok().filter(|_| cfg!(windows));
    let started_as = own_file.as_deref().unwrap_or(started_as);
    let name = started_as.file_stem()?.to_str()?.to_ascii_lowercase();
    let program = own_file.as_deref().and_then(commands::stood_in_for);
    if program.is_none() && !matches!(name.as_str(), "cmake" | "meson") {
        return None;
    }
    let plan = |mut host: Host| {
        if name == "cmake" {
            return stand_in_for_cmake(host, started_as, arguments);
        }
        let meson_file = host.var(MESON_FILE).filter(|_| program.is_none());
        let program = program.map_or_else(|| program::find(&mut host, "meson", &[]), Ok)?;
        let mut command = host.command(program);
        match meson_file {
            Some(file) => command.args(meson::with_native_file(arguments, &file)),
            None => command.args(arguments),
        };
        Ok(Plan::unpinned(command))
    };
    Some(Host::current().map_err(Error::from).and_then(plan))
}

fn stand_in_for_cmake(
    mut host: Host,
    started_as: &Path,
    arguments: &[OsString],
) -> Result<Plan, Error> {
    let pinned = host.path_var("SAMEPY_PYTHON");
    enter_build_venv(&mut host);
    withdraw_from_pkg_config(&mut host);
    offer_packaged_cmake(&mut host, started_as, pinned);
    let options = Options {
        python: host.path_var(INSISTED).map(Request::Path),
        target: None,
        is_repeat: false,
        allow_mixed: host.var(ALLOW_MIXED).is_some(),
        run: host
            .path_var(CHOSEN)
            .map(|python| Run { python, is_default: host.var(DEFAULTED).is_some() }),
    };
    configure::plan(host, &options, arguments).map_err(|error| match error {
        Error::Python(samepy_python::Error::Contradiction { first, second, .. })
            if first.starts_with(&Origin::Flag.to_string()) =>
        {
            Error::ForeignDriver { first, second }
        }
        other => other,
    })
}

/// The run has set PKG_CONFIG_PATH for other tools. A CMake project gets it only if it needs it.
fn withdraw_from_pkg_config(host: &mut Host) {
    let is_pins = |folder: &PathBuf| folder.with_file_name(record::FILE).exists();
    let (pins, others): (Vec<_>, Vec<_>) =
        host.folders("PKG_CONFIG_PATH").into_iter().partition(is_pins);
    if !pins.is_empty() && others.is_empty() {
        host.set_var("PKG_CONFIG_PATH", None);
    }
}

/// A build backend would have taken a Python's `cmake` package before PATH; others need it only as
/// a last resort. The build's own environment comes before the `pinned` one.
fn offer_packaged_cmake(host: &mut Host, started_as: &Path, pinned: Option<PathBuf>) {
    let is_backends = host.path_var(BACKENDS_CMAKE).is_some_and(|file| file == started_as);
    if host.var("SAMEPY_CMAKE").is_none()
        && (is_backends || program::find(&mut host.clone(), "cmake", &[]).is_err())
    {
        let mut pythons = host.path_var("SAMEPY_PYTHON").into_iter().chain(pinned);
        let packaged =
            pythons.find_map(|python| program::packaged_cmake(&host.probe(&python).ok()?));
        host.set_var("SAMEPY_CMAKE", packaged.map(Into::into));
    }
}

/// `uv build` and `python -m build` put the build's requirements in a venv, first on PATH.
fn enter_build_venv(host: &mut Host) -> Option<()> {
    let pinned = host.probe(&host.path_var("SAMEPY_PYTHON")?).ok()?;
    let driver_added =
        host.folders("PATH").into_iter().take_while(|folder| files::name(folder) != STAND_INS);
    let first = host
        .probe(
            &driver_added
                .map(|folder| folder.join(format!("python{EXE_SUFFIX}")))
                .find(|file| file.exists())?,
        )
        .ok()?;
    if first.is_venv() && first.same_installation(&pinned) && !first.same_environment(&pinned) {
        let executable = first.executable.into_os_string();
        host.set_var(INSISTED, host.var(INSISTED).and(Some(executable.clone())));
        host.set_var("SAMEPY_PYTHON", Some(executable));
    }
    Some(())
}
