//! A Python's facts as CMake code: the `py_*` variables that the files in `cmake/` read.

use std::path::{Path, PathBuf};

use samepy_python::{Implementation, Interpreter, Package, Paths, files};

use crate::{advice, quote};

/// `set()` calls, one a line.
#[derive(Default)]
pub(crate) struct Code(pub String);

impl Code {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0 += &format!("  set({name} {})\n", quote::cmake(&value.to_string()));
    }

    pub fn set_paths<'a>(&mut self, name: &str, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.set(
            name,
            paths.into_iter().map(|path| quote::path(path)).collect::<Vec<_>>().join(";"),
        );
    }

    pub fn set_flag(&mut self, name: &str, on: bool) {
        self.set(name, if on { "ON" } else { "OFF" });
    }
}

/// Changes when a build directory's Python-derived entries must go, and not when a package is installed.
pub(crate) fn identity(python: &Interpreter) -> String {
    files::digest((&python.executable, python.identity()))
}

/// The paths that go into CMake's lists and command lines.
pub(crate) fn paths(python: &Interpreter) -> impl Iterator<Item = &Path> {
    let packages = [&python.numpy, &python.pybind11, &python.nanobind].into_iter().flatten();
    let build_dirs = packages.filter_map(|package| package.build_dir.as_deref());
    [&python.executable, &python.prefix, &python.base_prefix]
        .into_iter()
        .map(PathBuf::as_path)
        .chain(build_dirs)
}

pub(crate) fn describe(python: &Interpreter) -> Code {
    let mut code = Code::default();
    code.set("py_name", python.name());
    code.set_paths("py_executable", [&python.executable]);
    code.set_paths("py_prefix", [&python.prefix]);
    code.set_paths("py_base_prefix", [&python.base_prefix]);
    code.set_paths("py_venv", python.is_venv().then_some(&python.prefix));
    code.set("py_install", advice::install_command(python));

    code.set("py_version", python.version);
    code.set("py_full_version", &python.full_version);
    code.set("py_major", python.version.major);
    code.set("py_minor", python.version.minor);
    code.set("py_patch", python.version.patch);
    let is_pypy = python.implementation == Implementation::PyPy;
    code.set("py_pypy_version", if is_pypy { &python.implementation_version } else { "" });
    code.set("py_interpreter_id", interpreter_id(python));

    code.set("py_pointer_size", python.pointer_size);
    code.set_flag("py_free_threaded", python.is_free_threaded());
    code.set("py_soabi", python.soabi());
    let stable_tag = |with_platform| {
        python.stable_abi_tags().find(|tag| tag.contains('-') == with_platform).unwrap_or_default()
    };
    code.set("py_sosabi", stable_tag(false));
    code.set("py_sosabi_platform", stable_tag(true));

    code.set_paths("py_folders", folders(&python.paths));
    code.set_paths("py_distutils_folders", python.distutils_paths.iter().flat_map(folders));
    code.set_paths("py_include_dir", &python.include_dir);
    code.set_paths("py_shared_library", &python.shared_library);
    code.set_paths("py_static_library", &python.static_library);
    let mut libraries: Vec<&str> = Vec::new();
    for flag in
        python.link_flags.iter().filter(|flag| flag.starts_with("-l") || flag.starts_with("-L"))
    {
        if !libraries.contains(&flag.as_str()) {
            libraries.push(flag);
        }
    }
    code.set("py_link_flags", libraries.join(";"));

    for (name, package) in
        [("numpy", &python.numpy), ("pybind11", &python.pybind11), ("nanobind", &python.nanobind)]
    {
        let package = package.as_ref().filter(|package| package.is_usable());
        code.set_paths(
            &format!("py_{name}_dir"),
            package.and_then(|package| package.build_dir.as_ref()),
        );
        code.set(
            &format!("py_{name}_version"),
            package.and_then(|package| package.version.as_deref()).unwrap_or_default(),
        );
        code.set_paths(&format!("py_{name}_witness"), package.and_then(witness));
    }
    code
}

fn folders(paths: &Paths) -> [&PathBuf; 4] {
    [&paths.stdlib, &paths.platstdlib, &paths.purelib, &paths.platlib]
}

/// A path that disappears when the package is removed or upgraded.
fn witness(package: &Package) -> Option<&PathBuf> {
    package.metadata.as_ref().or(package.build_dir.as_ref())
}

fn interpreter_id(python: &Interpreter) -> &'static str {
    match (python.implementation, python.vendor.as_deref()) {
        (Implementation::PyPy, _) => "PyPy",
        (_, Some("ActiveState")) => "ActivePython",
        (_, Some("Enthought")) => "Canopy",
        // Later releases leave the name out of `python -V`, which is where CMake looks.
        (_, Some("Anaconda")) if python.version.minor < 7 => "Anaconda",
        _ => "Python",
    }
}
