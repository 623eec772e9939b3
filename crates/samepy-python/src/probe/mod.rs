//! One interpreter start gives everything that samepy knows about a Python.

mod build_dependencies;
mod cache;
mod layout;
mod report;
mod start;

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use self::report::Report;
use crate::locate::{pyenv, venv};
use crate::recognise::is_installed;
use crate::{Error, Host, Implementation, Installation, Interpreter, files};

impl Host {
    /// Describes the Python that an executable, a shim, a prefix or a venv stands for.
    pub fn probe(&self, path: &Path) -> Result<Interpreter, Error> {
        let mut executable = self.absolute(path);
        if executable.is_dir() {
            executable = venv::python_in(&executable)?;
        } else if !executable.exists() && !executable.to_string_lossy().ends_with(EXE_SUFFIX) {
            executable.as_mut_os_string().push(EXE_SUFFIX);
        }
        let executable = pyenv::through_shim(self, &executable).unwrap_or(executable);
        let entry = cache::Entry::of(self, &executable);
        if let Some(python) = entry.load() {
            return Ok(python);
        }
        venv::check_before_start(&executable)?;
        if self.starts_only_installed && !is_installed(self, &executable) {
            return Err(Error::NotStarted(executable));
        }

        let started = SystemTime::now();
        let report = self.start(&executable).map_err(|error| venv::blame(&executable, error))?;
        let mut watched = vec![executable.clone()];
        let mut python = interpret(&report, &mut watched)
            .map_err(|reason| Error::Failed { executable: executable.clone(), reason })?;
        venv::check_after_start(&python)?;

        let stamps = cache::stamps(watched);
        python.fingerprint = files::digest(&stamps);
        // A wrapper may run another Python next time, with no file changed.
        if python.executable == executable && files::shebang(&executable).is_none() {
            entry.store(&python, stamps, started);
        }
        Ok(python)
    }
}

/// Turns a report into facts, and adds to `watched` every path whose change would outdate them.
fn interpret(report: &Report, watched: &mut Vec<PathBuf>) -> Result<Interpreter, String> {
    let executable = report.path("executable");
    let search_path = report.paths("search_path");
    let mut script_dirs: Vec<_> = executable.parent().map(Path::to_owned).into_iter().collect();
    for folder in [report.path("path.scripts")].into_iter().chain(report.paths("scripts")) {
        if !script_dirs.contains(&folder) {
            script_dirs.push(folder);
        }
    }

    watched.extend(venv::config_files(&executable));
    watched.extend(script_dirs.iter().cloned());
    watched.push(report.path("path.stdlib").join("os.py"));
    for folder in search_path.iter().cloned().chain(report.paths("watch")) {
        if files::is_site(&folder) {
            watched.extend(files::children(&folder).into_iter().filter(|file| {
                files::name(file).ends_with(".pth") || file.ends_with("sitecustomize.py")
            }));
        }
        watched.push(folder);
    }
    // A file that is absent is watched too: installing the headers must be noticed.
    let mut exists = |path: &Path| {
        watched.push(path.to_owned());
        path.exists()
    };
    let layout = layout::Layout::new(report);
    Ok(Interpreter {
        installation: installation(report, &mut exists)?,
        vendor: report.all("vendor").next().map(str::to_owned),
        distutils_paths: layout.distutils_paths(),
        built_in: report.all("built_in").map(str::to_owned).collect(),
        has_pip: !report.text("package.pip").is_empty(),
        pybind11: build_dependencies::describe(&build_dependencies::PYBIND11, report, &mut exists),
        nanobind: build_dependencies::describe(&build_dependencies::NANOBIND, report, &mut exists),
        fingerprint: String::new(),
        executable,
        search_path,
        script_dirs,
    })
}

/// The part of a report that a Python's files can give too.
pub(crate) fn installation(
    report: &Report,
    exists: &mut impl FnMut(&Path) -> bool,
) -> Result<Installation, String> {
    let implementation = match report.text("implementation") {
        "cpython" => Implementation::CPython,
        "pypy" => Implementation::PyPy,
        other => return Err(format!("samepy supports CPython and PyPy, and this is {other}")),
    };
    let version: crate::Version = report.text("version").to_owned().try_into()?;
    if (version.major, version.minor) < (3, 6) {
        return Err(format!("samepy supports Python 3.6 and later, and this is {version}"));
    }
    let layout = layout::Layout::new(report);
    Ok(Installation {
        version,
        full_version: report.text("full_version").to_owned(),
        implementation,
        implementation_version: report.text("implementation_version").to_owned(),
        pointer_size: report.text("pointer_size").parse().unwrap_or(8),
        platform: report.text("platform").to_owned(),
        prefix: report.path("prefix"),
        base_prefix: report.path("base_prefix"),
        include_dir: layout
            .include_dirs()
            .into_iter()
            .find(|folder| exists(&folder.join("Python.h"))),
        shared_library: layout.shared_libraries().into_iter().find(|file| exists(file)),
        static_library: layout.static_libraries().into_iter().find(|file| exists(file)),
        stable_abi_library: layout.stable_abi_libraries().into_iter().find(|file| exists(file)),
        link_flags: report.text("config.LIBS").split_whitespace().map(str::to_owned).collect(),
        extension_suffix: layout.extension_suffix().to_owned(),
        extension_suffixes: report.all("suffix").map(str::to_owned).collect(),
        paths: layout.paths(),
        numpy: build_dependencies::describe(&build_dependencies::NUMPY, report, exists),
        abi_flags: layout.abi_flags.clone(),
        multiarch_include_dir: None,
    })
}
