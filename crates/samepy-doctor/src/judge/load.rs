//! What a module or a program brings in with it, and which Python it is meant for.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::recognise::{Owner, Part, is_libpython, layout};
use samepy_report::{Finding, Place, Severity};

use super::rules::Rule;
use crate::read::binary::{Loader, Need};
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
