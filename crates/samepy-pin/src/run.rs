//! `samepy run`: an environment in which another program's `cmake` and `meson` are samepy's stand-ins.

use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use samepy_python::{Found, Host, Origin, Request, files};

use crate::configure::{self, Options, Plan};
use crate::program::{self, STAND_INS};
use crate::{Error, Pin, meson};

/// Set to the executable when `--python` chose it, so that a driver cannot choose another.
const INSISTED: &str = "SAMEPY_RUN_PYTHON";
/// Set when nobody asked for the Python.
const DEFAULTED: &str = "SAMEPY_RUN_DEFAULT";
const ALLOW_MIXED: &str = "SAMEPY_RUN_ALLOW_MIXED";
const MESON_FILE: &str = "SAMEPY_RUN_MESON_FILE";
const BACKENDS_CMAKE: &str = "CMAKE_EXECUTABLE";

/// The command for `program`, in an environment that leads to `chosen`.
pub fn command(
    mut host: Host,
    chosen: &Found,
    allow_mixed: bool,
    program: &OsStr,
) -> Result<Command, Error> {
    host.disarm(&chosen.python);
    // The folder outlives the run: builds record the `cmake` that configured them.
    let within = |parent: &Path| Pin::shared(&host, parent, chosen.python.clone(), allow_mixed);
    let pin = match host.cache_dir().map(|folder| within(&folder.join("run"))) {
        Some(Err(Error::Write { .. })) | None => {
            within(&tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?.keep())?
        }
        Some(pin) => pin?,
    };

    // A stand-in for a Meson that is not installed would only mislead.
    let has_meson = program::find(&mut host.clone(), "meson").is_ok()
        || pin.commands.iter().any(|folder| folder.join("meson").exists());
    let samepy = files::real(&std::env::current_exe().map_err(Error::writing(&pin.folder))?);
    let stand_in = |name: &str, role: &str| {
        let folder = pin.folder.join(files::digest((&samepy, name, role))).join(STAND_INS);
        let file = folder.join(format!("{name}{EXE_SUFFIX}"));
        link(&samepy, &file).map_err(Error::writing(&file)).map(|()| file)
    };
    let mut path = Vec::new();
    for name in ["cmake", "meson"].into_iter().filter(|name| *name == "cmake" || has_meson) {
        path.extend(stand_in(name, "PATH")?.parent().map(Path::to_owned));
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
    host.set_var(BACKENDS_CMAKE, Some(stand_in("cmake", BACKENDS_CMAKE)?.into()));
    host.set_var(MESON_FILE, Some(meson_file.into()));
    host.set_var(
        INSISTED,
        (chosen.origin == Origin::Flag).then(|| chosen.python.executable.clone().into()),
    );
    let was_asked_for = matches!(chosen.origin, Origin::Flag | Origin::EnvironmentVariable);
    host.set_var(DEFAULTED, (!was_asked_for).then(|| "1".into()));
    host.set_var(ALLOW_MIXED, allow_mixed.then(|| "1".into()));
    for (name, value) in pin.environment() {
        host.set_var(name, value.map(Into::into));
    }
    path.extend(pin.commands.iter().cloned().chain(host.folders("PATH")));
    let path = std::env::join_paths(path).map_err(|_| Error::UnusablePath {
        path: pin.python.executable.clone(),
        fault: "the separator of PATH",
    })?;
    host.set_var("PATH", Some(path));
    Ok(host.command(program))
}

/// What to run, if samepy was started under the name of a program that it stands in for.
pub fn stand_in(
    mut host: Host,
    started_as: &Path,
    arguments: &[OsString],
) -> Option<Result<Plan, Error>> {
    match started_as.file_stem()?.to_str()? {
        "cmake" => {
            let pinned = host.path_var("SAMEPY_PYTHON");
            enter_build_venv(&mut host);
            offer_packaged_cmake(&mut host, started_as, pinned);
            let python = host.path_var(INSISTED).map(Request::Path);
            let options = Options {
                python,
                allow_mixed: host.var(ALLOW_MIXED).is_some(),
                any_venv: true,
                keeps_previous: host.var(DEFAULTED).is_some(),
            };
            Some(configure::plan(host, &options, arguments).map_err(|error| match error {
                Error::Python(samepy_python::Error::Contradiction { first, second, .. })
                    if first.starts_with(&Origin::Flag.to_string()) =>
                {
                    Error::ForeignDriver { first, second }
                }
                other => other,
            }))
        }
        "meson" => Some(program::find(&mut host, "meson").map(|program| {
            let mut command = host.command(program);
            match host.var(MESON_FILE) {
                Some(file) => command.args(meson::with_native_file(arguments, &file)),
                None => command.args(arguments),
            };
            Plan::unpinned(command)
        })),
        _ => None,
    }
}

/// A build backend would have taken a Python's `cmake` package before PATH; others need it only as
/// a last resort. The build's own environment comes before the `pinned` one.
fn offer_packaged_cmake(host: &mut Host, started_as: &Path, pinned: Option<PathBuf>) {
    let is_backends = host.path_var(BACKENDS_CMAKE).is_some_and(|file| file == started_as);
    if host.var("SAMEPY_CMAKE").is_none()
        && (is_backends || program::find(&mut host.clone(), "cmake").is_err())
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

/// Makes `link` start `program`, in one step.
fn link(program: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    if std::fs::read_link(link).ok().as_deref() != Some(program) {
        let folder = link.parent().unwrap_or(link);
        std::fs::create_dir_all(folder)?;
        tempfile::Builder::new()
            .make_in(folder, |path| std::os::unix::fs::symlink(program, path))?
            .persist(link)?;
    }
    #[cfg(not(unix))]
    files::write_script(link, &std::fs::read(program)?)?;
    Ok(())
}
