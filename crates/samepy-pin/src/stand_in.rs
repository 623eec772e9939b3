//! What samepy does when it is started under the name of another program.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use samepy_python::{Host, Origin, Request, files};

use crate::configure::{self, Options, Plan};
use crate::program::{self, STAND_INS};
use crate::run::{self, BACKENDS_CMAKE, INSISTED};
use crate::{Error, commands, meson, shim};

/// Tells the samepy that an outdated shim starts which program it is to be.
const STARTED_AS: &str = "SAMEPY_STARTED_AS";

/// What to run, if samepy stands in for a program.
pub fn plan(typed: &Path, arguments: &[OsString]) -> Option<Result<Plan, Error>> {
    // A command line on Windows has the name as it was typed, and there a stand-in is a file of its own.
    let own_file = std::env::current_exe().ok().filter(|_| cfg!(windows));
    let passed_on = std::env::var_os(STARTED_AS).map(PathBuf::from);
    let started_as = passed_on.as_deref().or(own_file.as_deref()).unwrap_or(typed);
    let stem = started_as.file_stem()?.to_str()?.to_ascii_lowercase();
    let program = own_file.as_deref().and_then(commands::stood_in_for);
    let name = shim::NAMES.into_iter().chain(["meson"]).find(|name| *name == stem);
    let name = name.or(program.is_some().then_some(""))?;
    let plan = |mut host: Host| {
        host.set_var(STARTED_AS, None);
        let mut arguments = arguments.to_vec();
        let real = match (own_file.as_deref().and_then(shim::newer_samepy), program, name) {
            (Some(samepy), ..) => {
                host.set_var(STARTED_AS, Some(started_as.into()));
                samepy
            }
            (_, Some(program), _) => program,
            (.., "cmake") => return as_cmake(host, started_as, &arguments),
            (.., "meson") => {
                arguments = meson::with_native_file(&host, arguments);
                program::find(&mut host, name, &[])?
            }
            _ => {
                let cmake = program::find(&mut host, "cmake", &[])?;
                let beside = cmake.with_file_name(format!("{name}{EXE_SUFFIX}"));
                let is_real = beside.is_file() && !shim::is_shim(&beside);
                if is_real { beside } else { program::find(&mut host, name, &[])? }
            }
        };
        let mut command = host.command(real);
        command.args(arguments);
        Ok(Plan::unpinned(command))
    };
    Some(Host::current().map_err(Error::from).and_then(plan))
}

fn as_cmake(mut host: Host, started_as: &Path, arguments: &[OsString]) -> Result<Plan, Error> {
    let Some(mut options) = run::options(&host) else {
        return configure::plan(host, &Options { is_shim: true, ..Options::default() }, arguments);
    };
    let pinned = host.path_var("SAMEPY_PYTHON");
    enter_build_venv(&mut host);
    offer_packaged_cmake(&mut host, started_as, pinned);
    options.python = host.path_var(INSISTED).map(Request::Path);
    configure::plan(host, &options, arguments).map_err(|error| match error {
        Error::Python(samepy_python::Error::Contradiction { first, second, .. })
            if first.starts_with(&Origin::Flag.to_string()) =>
        {
            Error::ForeignDriver { first, second }
        }
        other => other,
    })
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
