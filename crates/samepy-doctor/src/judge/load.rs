//! What a module or a program brings in with it, and which Python it is meant for.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::recognise::{Owner, Part, is_libpython, layout};
use samepy_report::{Finding, Place, Severity};

use super::rules::Rule;
use crate::evidence::import::{Attempt, Opened};
use crate::read::binary::{Loader, Need, Outcome, Road};
use crate::read::generated::{Toolchain, Tree};

/// A binary on disk, and all that loading it asks for.
pub struct Load<'a> {
    pub loader: &'a Loader,
    pub file: &'a Path,
    /// The file as findings name it.
    shown: &'a str,
    /// The Python that it is meant for, where that is known.
    pub python: Option<&'a Owner>,
    pub is_program: bool,
    pub needs: Vec<Need>,
}

impl<'a> Load<'a> {
    pub fn of_module(
        loader: &'a Loader,
        file: &'a Path,
        shown: &'a str,
        python: Option<&'a Owner>,
    ) -> Self {
        let interpreter = python.and_then(|python| python.executable.as_deref()).map(Path::new);
        Self {
            loader,
            file,
            shown,
            python,
            is_program: false,
            needs: loader.needs(file, interpreter),
        }
    }

    pub fn of_program(
        loader: &'a Loader,
        file: &'a Path,
        shown: &'a str,
        python: Option<&'a Owner>,
    ) -> Self {
        Self { loader, file, shown, python, is_program: true, needs: loader.needs(file, None) }
    }

    pub fn of_import(attempt: &'a Attempt, opened: &'a Opened, shown: &'a str) -> Self {
        let (loader, python) = (&*attempt.process.loader, Some(&attempt.python.owner));
        Self {
            loader,
            file: &opened.file,
            shown,
            python,
            is_program: false,
            needs: opened.needs.clone(),
        }
    }

    /// How a library has come to be the one that is loaded, and what would end that.
    pub fn road_of(&self, need: &Need) -> (String, String) {
        let folder = need
            .file()
            .and_then(Path::parent)
            .map(|it| path::normalised(&slashed(it)))
            .unwrap_or_default();
        let is_interpreter = |file: &Path| {
            self.python
                .and_then(|it| it.executable.as_ref())
                .is_some_and(|it| files::same(file, Path::new(it)))
        };
        let is_own =
            |file: &Path| file == self.file || self.needs.iter().any(|it| it.file() == Some(file));
        let upgrade = match Path::new(&folder).with_file_name("conda-meta").is_dir() {
            true if need.name.starts_with("libstdc++") => {
                "upgrade conda's copy (`conda install -c conda-forge libstdcxx-ng`), or build with conda's compilers"
            }
            true => "upgrade conda's copy, or build against it",
            false => "upgrade that copy, or build against it",
        };
        let by = files::name(&need.by);
        match (&need.outcome, need.recorded_in.as_deref()) {
            (Outcome::Found(_, Road::LibraryPath), _) => {
                (format!("LD_LIBRARY_PATH leads to {folder}"), format!("take {folder} off LD_LIBRARY_PATH"))
            }
            _ if is_interpreter(&need.by) => (format!("the interpreter itself has loaded it from {folder}"), upgrade.to_owned()),
            _ if !is_own(&need.by) => (
                format!("{} has loaded it before, from {folder}, and a process has one library of a name", path::normalised(&slashed(&need.by))),
                format!("{upgrade}; or import this module before {by}"),
            ),
            (_, Some(holder)) if is_interpreter(holder) => (
                format!("the interpreter's own RPATH leads to {folder}, and holds for every module that has no RUNPATH"),
                upgrade.to_owned(),
            ),
            (_, Some(holder)) => (format!("the RPATH or RUNPATH of {} leads to {folder}", files::name(holder)), upgrade.to_owned()),
            _ => (
                format!("{by} has no RUNPATH to another copy, so the loader takes the system's"),
                "build it on this machine, or add the folder of the right copy to its INSTALL_RPATH".to_owned(),
            ),
        }
    }

    /// The other files of that name that the binary has a road to.
    pub fn other_copies(&self, need: &Need, by: &Path) -> Vec<PathBuf> {
        let program = self.python.and_then(|it| it.executable.as_deref()).map(Path::new);
        let mut copies = self.loader.copies(&need.name, by, program);
        copies.retain(|copy| need.file().is_none_or(|it| !files::same(it, copy)));
        copies
    }

    /// The first libpython that it asks for, itself or through a library.
    pub fn libpython(&self) -> Option<&Need> {
        self.needs.iter().find(|need| is_libpython(&need.name))
    }

    pub fn finding(&self, rule: &Rule, severity: Severity, predicate: &str) -> Finding {
        let message = format!("`{}` {predicate}", files::name(self.file));
        rule.finding(severity, message).at(Place::whole_file(self.shown))
    }

    /// ` through libviz.so`, for what it does not ask for itself.
    pub fn through(&self, need: &Need) -> String {
        match files::same(&need.by, self.file) {
            true => String::new(),
            false => format!(" through {}", files::name(&need.by)),
        }
    }
}

/// The Python of the build directory that a file lies in. It is not started.
pub fn built_with(file: &Path) -> Option<Owner> {
    let folder = file.ancestors().skip(1).find(|folder| folder.join(FILE_NAME).is_file())?;
    let cache = Cache::of_build(folder).ok()?;
    // The cache of a cross build names the build machine's interpreter.
    let tree = Tree { folder, cache: &cache, is_local: true };
    let names = [
        "SAMEPY_PINNED_EXECUTABLE",
        "_Python3_EXECUTABLE",
        "_Python_EXECUTABLE",
        "PYTHON_EXECUTABLE",
    ];
    let executable =
        names.iter().find_map(|name| cache.value(name)).filter(|it| Path::new(it).is_file())?;
    (!Toolchain::read(&tree).is_cross()).then(|| Owner::on_disk(&Part::Interpreter, executable))
}

/// The interpreter of the prefix or venv whose `lib` a file lies in. It is not started.
pub fn python_around(file: &Path) -> Option<Owner> {
    let file = slashed(file);
    let series = path::ancestors(&file).find(|it| layout::is_series_name(file_name(it)));
    let prefix = layout::site_folder(&file)
        .and_then(layout::site_prefix)
        .or(series.map(|it| path::parent(path::parent(it))))?;
    let versioned = series
        .map(|it| PathBuf::from(format!("{prefix}/bin/{}", file_name(it))))
        .filter(|it| it.is_file());
    let executable =
        versioned.or_else(|| samepy_python::recognise::interpreter_in(Path::new(prefix)))?;
    Some(Owner::on_disk(&Part::Interpreter, &slashed(&executable)))
}

/// The outermost folder with an `__init__.py` around a file, within a site folder or in a row.
pub fn package_of(file: &Path) -> Option<&Path> {
    let is_package = |folder: &&Path| folder.join("__init__.py").is_file();
    let folders = || file.ancestors().skip(1);
    match folders().position(files::is_site) {
        Some(depth) => folders().take(depth).filter(is_package).last(),
        None => folders().take_while(is_package).last(),
    }
}
