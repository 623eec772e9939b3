//! A Python's facts as CMake code: the `py_*` variables that the files in `cmake/` read.

use std::path::PathBuf;

use samepy_python::{Implementation, Installation, Interpreter, Package, Paths, files};

use crate::advice::Need;
use crate::{install, quote};

/// Variables for CMake to set.
#[derive(Default)]
pub(crate) struct Code {
    values: Vec<(String, String)>,
    /// Definitions that come before them.
    pub functions: String,
}

impl Code {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.push((name.to_owned(), value.to_string()));
    }

    pub fn set_list<T: AsRef<str>>(&mut self, name: &str, items: impl IntoIterator<Item = T>) {
        let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
        self.set(name, items.join(";"));
    }

    pub fn set_paths<'a>(&mut self, name: &str, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.set_list(name, paths.into_iter().map(|path| quote::path(path)));
    }

    pub fn set_flag(&mut self, name: &str, on: bool) {
        self.set(name, if on { "ON" } else { "OFF" });
    }

    /// `set()` calls for the calling scope, one a line.
    pub fn calls(&self) -> String {
        let call = |(name, value): &(_, String)| {
            format!("  set({name} {} PARENT_SCOPE)\n", quote::cmake(value))
        };
        self.values.iter().map(call).collect()
    }

    /// For `_samepy_ask`, whose caller gets the variables.
    pub fn into_answer(self) -> String {
        self.functions.clone() + &self.calls()
    }

    /// A function that gives its caller the variables.
    pub fn into_function(self, name: &str) -> String {
        format!("function({name})\n{}endfunction()\n", self.calls())
    }
}

/// Changes when a build directory's Python-derived entries must go, and not when a package is installed.
pub(crate) fn identity(python: &Interpreter, target: Option<&Installation>) -> String {
    let texts = [&python.installation].into_iter().chain(target).flat_map(|installation| {
        let prefix = quote::path(&installation.identity().prefix);
        [prefix, installation.version.to_string(), installation.extension_suffix.clone()]
    });
    // The mark tells it from format 1's, whose digits depended on the compiler.
    format!("2-{}", files::stable_digest(texts.chain([quote::path(&python.executable)])))
}

/// Refuses a Python whose paths cannot go into CMake's lists and command lines.
pub(crate) fn check(
    python: &Interpreter,
    target: Option<&Installation>,
) -> Result<(), crate::Error> {
    let packages = [&python.numpy, &python.pybind11, &python.nanobind].into_iter().flatten();
    let build_dirs = packages.filter_map(|package| package.build_dir.as_ref());
    let own = [&python.executable, &python.prefix, &python.base_prefix].into_iter();
    own.chain(build_dirs)
        .chain(target.map(|it| &it.base_prefix))
        .try_for_each(|path| quote::check(path))
}

/// The facts of a search: what runs is `python`, and what is built for is `target`, if there is one.
pub(crate) fn describe(python: &Interpreter, target: Option<&Installation>) -> Code {
    let mut code = Code::default();
    code.set("py_name", python.name());
    code.set_paths("py_executable", [&python.executable]);
    code.set_paths("py_prefix", [&python.prefix]);
    code.set_paths("py_venv", python.is_venv().then_some(&python.prefix));
    code.set("py_install", install::start(python));
    code.set("py_interpreter_id", interpreter_id(python));
    let debug = python.executable.with_file_name("python_d.exe");
    code.set_paths("py_debug_executable", Some(&debug).filter(|file| file.is_file()));
    code.set_flag("py_is_target", target.is_some());

    let built_for = built_for(python, target);
    describe_installation(&built_for, &mut code);
    let distutils = python.distutils_paths.iter().filter(|_| target.is_none());
    code.set_paths("py_distutils_folders", distutils.flat_map(folders));
    code.set_list(
        "py_meets",
        Need::ALL.iter().filter(|need| need.is_met_by(&built_for)).map(|need| need.name()),
    );

    for (name, package) in [
        ("numpy", &built_for.numpy),
        ("pybind11", &python.pybind11),
        ("nanobind", &python.nanobind),
    ] {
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

/// A target that has no NumPy can use the host's headers, which depend only on the sizes of C's types.
pub(crate) fn built_for(python: &Interpreter, target: Option<&Installation>) -> Installation {
    let mut installation = target.unwrap_or(python).clone();
    if installation.numpy.is_none()
        && (installation.pointer_size, &installation.platform)
            == (python.pointer_size, &python.platform)
    {
        installation.numpy.clone_from(&python.numpy);
    }
    installation
}

fn describe_installation(python: &Installation, code: &mut Code) {
    code.set_paths("py_base_prefix", [&python.base_prefix]);
    code.set("py_version", python.version);
    code.set("py_full_version", &python.full_version);
    code.set("py_major", python.version.major);
    code.set("py_minor", python.version.minor);
    code.set("py_patch", python.version.patch);
    let is_pypy = python.implementation == Implementation::PyPy;
    code.set("py_pypy_version", if is_pypy { &python.implementation_version } else { "" });

    code.set("py_pointer_size", python.pointer_size);
    code.set_flag("py_free_threaded", python.is_free_threaded());
    code.set_flag("py_is_debug", python.is_debug());
    code.set("py_extension_suffix", &python.extension_suffix);
    code.set("py_soabi", python.soabi());
    let stable_tag = |with_platform| {
        python.stable_abi_tags().find(|tag| tag.contains('-') == with_platform).unwrap_or_default()
    };
    code.set("py_sosabi", stable_tag(false));
    code.set("py_sosabi_platform", stable_tag(true));

    code.set_paths("py_folders", folders(&python.paths));
    code.set_paths("py_include_dir", &python.include_dir);
    code.set_paths(
        "py_include_dirs",
        python.include_dir.iter().chain(&python.multiarch_include_dir),
    );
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
    code.set_list("py_link_flags", libraries);

    let is_windows = python.platform == "win32";
    code.set_flag("py_modules_link", is_windows || python.platform == "android");
    let library = python.shared_library.as_deref();
    code.set_flag(
        "py_is_mingw",
        is_windows && library.is_some_and(|it| files::name(it).ends_with(".a")),
    );
    code.set_paths("py_stable_library", &python.stable_abi_library);
    for (kind, library) in [("py", library), ("py_stable", python.stable_abi_library.as_deref())] {
        let companions = python.windows_files(library);
        code.set_paths(&format!("{kind}_runtime_library"), &companions.dll);
        code.set_paths(&format!("{kind}_debug_library"), &companions.debug_library);
        code.set_paths(&format!("{kind}_debug_runtime_library"), &companions.debug_dll);
    }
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
