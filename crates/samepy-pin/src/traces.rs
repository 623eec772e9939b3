//! Recognising a build directory's old Python in a value that the project has cached.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry, has_value};
use samepy_python::{Host, Interpreter, files};

use crate::inputs;
use crate::pin::FOLDER;

pub(crate) struct Traces<'a> {
    /// The new one.
    python: &'a Interpreter,
    old_prefixes: Vec<PathBuf>,
    /// Their names, such as `python3.9`, also give the old versions.
    old_stdlibs: Vec<PathBuf>,
    /// Where the project puts things, as opposed to where it finds them.
    destinations: Vec<PathBuf>,
    /// Under a pin `find_program` gives the pinned Python, so any other was chosen on purpose.
    was_pinned: bool,
    /// Then headers, libraries, tags and versions may be the target's.
    pub is_cross: bool,
}

impl<'a> Traces<'a> {
    pub fn new(
        host: &Host,
        cache: &Cache,
        build_dir: &Path,
        old_executables: &[PathBuf],
        python: &'a Interpreter,
    ) -> Self {
        // The pin's record outlasts a venv that has been made again.
        let mut old_stdlibs: Vec<_> = match cache.value("SAMEPY_PINNED_STDLIB") {
            Some(stdlib) => vec![stdlib.into()],
            None => old_executables
                .iter()
                .filter_map(|executable| {
                    Some(host.probe(executable).ok()?.installation.paths.stdlib)
                })
                .collect(),
        };
        old_stdlibs.retain(|stdlib| *stdlib != python.paths.stdlib);
        let install_prefix = cache.value("CMAKE_INSTALL_PREFIX").map(PathBuf::from);
        Self {
            python,
            old_prefixes: old_executables
                .iter()
                .filter_map(|executable| Some(executable.parent()?.parent()?.to_owned()))
                .collect(),
            old_stdlibs,
            destinations: install_prefix.into_iter().chain([build_dir.to_owned()]).collect(),
            was_pinned: cache.value("SAMEPY_PIN").is_some(),
            is_cross: is_cross(build_dir),
        }
    }

    /// The value may be a list, or flags.
    pub fn are_in(&self, entry: &Entry) -> bool {
        let flags = entry.value.split([';', ' ']).map(|word| {
            ["-I", "-L"].iter().find_map(|flag| word.strip_prefix(flag)).unwrap_or(word)
        });
        let mut words = entry.value.split(';').chain(flags).filter(|word| has_value(word));
        let is_old_version = || {
            entry.name.to_uppercase().contains("PY")
                && self.old_series().any(|series| {
                    let version = series.trim_matches(char::is_alphabetic);
                    let rest = entry.value.strip_prefix(version);
                    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                })
        };
        words.any(|word| {
            self.is_old_package_or_command(Path::new(word))
                || (!self.is_cross && (self.is_old_tag(word) || self.is_old_file(Path::new(word))))
        }) || (!self.is_cross && is_old_version())
    }

    /// The old `python3.9` and its like, where the new Python's differs.
    fn old_series(&self) -> impl Iterator<Item = &str> {
        let new = files::name(&self.python.paths.stdlib);
        let names = self.old_stdlibs.iter().map(|stdlib| files::name(stdlib));
        names.filter(move |name| *name != new && name.contains('.'))
    }

    fn is_old_tag(&self, word: &str) -> bool {
        let is_suffix = ["cpython-3", "pypy3"]
            .iter()
            .any(|start| word.trim_start_matches('.').starts_with(start))
            && word.contains('-')
            && !word.contains(self.python.soabi());
        is_suffix || self.old_series().any(|series| word.strip_prefix("-l") == Some(series))
    }

    fn is_old_package_or_command(&self, path: &Path) -> bool {
        if !path.is_absolute() {
            return false;
        }
        let in_old_prefix = self.old_prefixes.iter().any(|prefix| path.starts_with(prefix));
        if path.ancestors().any(files::is_site) {
            return in_old_prefix
                && !self.python.search_path.iter().any(|folder| path.starts_with(folder));
        }
        let Some(folder) = path
            .parent()
            .filter(|folder| matches!(files::name(folder), "bin" | "Scripts" | "shims"))
        else {
            return false;
        };
        let name = files::name(path);
        let in_new_bin = self.python.executable.parent() == Some(folder);
        if folder.ancestors().any(|folder| files::name(folder) == FOLDER) {
            true
        } else if (name.starts_with("python") || name.starts_with("pypy"))
            && !name.starts_with("python2")
        {
            (in_old_prefix || !self.was_pinned)
                && !(in_new_bin && files::same(path, &self.python.executable))
        } else {
            let is_script = || files::shebang(path).is_some_and(|head| head.contains("python"));
            in_old_prefix && (!path.exists() || (!in_new_bin && is_script()))
        }
    }

    /// Headers, a library, the standard library, or a place to install modules.
    fn is_old_file(&self, path: &Path) -> bool {
        let is_destination =
            path.is_relative() || self.destinations.iter().any(|folder| path.starts_with(folder));
        let has_old_series = || {
            path.components().count() > 1
                && self.old_series().any(|series| path.iter().any(|part| part == series))
        };
        let is_library = files::name(path).starts_with("libpython3");
        (is_destination && has_old_series())
            || (self.old_stdlibs.iter().any(|stdlib| path.starts_with(stdlib)))
            || (path.is_absolute()
                && ((inputs::is_headers(path) && !self.python.owns_headers(path))
                    || (is_library && !self.python.owns_library(path))))
    }
}

fn is_cross(build_dir: &Path) -> bool {
    let mut records = files::children(&build_dir.join("CMakeFiles"))
        .into_iter()
        .filter_map(|folder| files::text(&folder.join("CMakeSystem.cmake")));
    records.any(|text| text.contains("CMAKE_CROSSCOMPILING \"TRUE\""))
}
