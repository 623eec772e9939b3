//! Recognising a build directory's old Python in a value that the project has cached.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry, has_value};
use samepy_python::recognise::path::{self, file_name, is_inside, slashed};
use samepy_python::recognise::{self, Part, layout};
use samepy_python::{Host, Installation, Interpreter, files};

use crate::pin::FOLDER;

/// Paths here have forward slashes.
pub(crate) struct Traces<'a> {
    /// The new one that runs.
    python: &'a Interpreter,
    /// The new one that is built for. A cross build may not say, and then only the host's traces count.
    built_for: Option<&'a Installation>,
    old_prefixes: Vec<String>,
    old_stdlibs: Vec<String>,
    /// `3.9` and its like, where the new Python's differs.
    old_series: Vec<String>,
    /// Where the project puts things, as opposed to where it finds them.
    destinations: Vec<String>,
    /// Under a pin `find_program` gives the pinned Python, so any other was chosen on purpose.
    was_pinned: bool,
}

impl<'a> Traces<'a> {
    pub fn new(
        host: &Host,
        cache: &Cache,
        build_dir: &Path,
        old_executables: &[PathBuf],
        python: &'a Interpreter,
        built_for: Option<&'a Installation>,
    ) -> Self {
        // The pin's record outlasts a venv that has been made again.
        let mut old: Vec<(String, String)> = match cache.value("SAMEPY_PINNED_STDLIB") {
            Some(stdlib) => {
                let named = file_name(stdlib).trim_matches(char::is_alphabetic);
                vec![(
                    stdlib.to_owned(),
                    cache.value("SAMEPY_PINNED_SERIES").unwrap_or(named).to_owned(),
                )]
            }
            None => {
                let probed =
                    old_executables.iter().filter_map(|executable| host.probe(executable).ok());
                probed.map(|old| (slashed(&old.paths.stdlib), old.series())).collect()
            }
        };
        let new = built_for.unwrap_or(python);
        old.retain(|(stdlib, series)| {
            !path::same_folder(stdlib, &slashed(&new.paths.stdlib)) || *series != new.series()
        });
        let (old_stdlibs, mut old_series): (Vec<_>, Vec<_>) = old.into_iter().unzip();
        old_series.retain(|series| series.contains('.') && *series != new.series());
        let prefix = |executable: &PathBuf| {
            Some(layout::prefix(&Part::Interpreter, &slashed(executable))?.to_owned())
        };
        let install_prefix = cache.value("CMAKE_INSTALL_PREFIX").map(str::to_owned);
        Self {
            python,
            built_for,
            old_prefixes: old_executables.iter().filter_map(prefix).collect(),
            old_stdlibs,
            old_series,
            destinations: install_prefix.into_iter().chain([slashed(build_dir)]).collect(),
            was_pinned: cache.is_pinned(),
        }
    }

    /// The value may be a list, or flags.
    pub fn are_in(&self, entry: &Entry) -> bool {
        let value = entry.value.replace('\\', "/");
        let flags = value.split([';', ' ']).map(|word| {
            ["-I", "-L"].iter().find_map(|flag| word.strip_prefix(flag)).unwrap_or(word)
        });
        let mut words = value.split(';').chain(flags).filter(|word| has_value(word));
        let is_old_version = || {
            let is_of = |series: &String| {
                value
                    .strip_prefix(series)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            entry.name.to_uppercase().contains("PY") && self.old_series.iter().any(is_of)
        };
        let is_old_file = |word: &str| {
            self.built_for
                .is_some_and(|new| recognise::is_foreign(word, new) || self.is_old_folder(word))
        };
        words.any(|word| self.is_old_package_or_command(word) || is_old_file(word))
            || (self.built_for.is_some() && is_old_version())
    }

    fn is_old_package_or_command(&self, word: &str) -> bool {
        if !path::is_absolute(word) {
            return false;
        }
        let in_old_prefix = self.old_prefixes.iter().any(|prefix| is_inside(word, prefix));
        if layout::site_folder(word).is_some() {
            return in_old_prefix
                && !self.python.search_path.iter().any(|folder| is_inside(word, &slashed(folder)));
        }
        let (folder, name, file) = (path::parent(word), file_name(word), Path::new(word));
        let is_interpreter = recognise::is_interpreter_name(name)
            || name.ends_with("-config") && name.starts_with("python");
        let holds_programs = matches!(file_name(folder), "bin" | "Scripts" | "shims");
        if !(holds_programs || is_interpreter && name.ends_with(".exe")) {
            return false;
        }
        let is_new = |own: &PathBuf| path::same_folder(&slashed(own), folder);
        let in_new_folder = self.python.script_dirs.iter().take(2).any(is_new);
        if path::ancestors(folder).any(|folder| file_name(folder) == FOLDER) {
            true
        } else if is_interpreter && !layout::is_python2(word) {
            (in_old_prefix || !self.was_pinned)
                && !(in_new_folder && files::same(file, &self.python.executable))
        } else {
            let is_script = || {
                file_name(folder) == "Scripts"
                    || files::shebang(file).is_some_and(|head| head.contains("python"))
            };
            in_old_prefix && (!file.exists() || (!in_new_folder && is_script()))
        }
    }

    /// The standard library, or a place to install modules.
    fn is_old_folder(&self, word: &str) -> bool {
        let is_destination = !path::is_absolute(word)
            || self.destinations.iter().any(|folder| is_inside(word, folder));
        let is_old = |part: &str| {
            layout::is_series_name(part)
                && self.old_series.iter().any(|old| part.trim_matches(char::is_alphabetic) == old)
        };
        (is_destination && word.contains('/') && word.split('/').any(is_old))
            || self.old_stdlibs.iter().any(|stdlib| is_inside(word, stdlib))
    }
}
