//! What a build directory's cache says about its Python, and what must go when that changes.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry, has_value};
use samepy_cmake::names::{self, Family, LEGACY_EXTRAS};
use samepy_python::{Interpreter, files};

use crate::pin::executable_names;
use crate::{facts, inputs};

/// The Python that a build directory uses. Where plain CMake mixed several, the one that was asked for.
pub(crate) fn current_python(cache: &Cache) -> Option<PathBuf> {
    let asked = cache.entries().filter(|entry| {
        entry.from_command_line
            && inputs::suffix(&entry.name).is_some_and(|suffix| suffix == "EXECUTABLE")
    });
    let names = ["SAMEPY_PINNED_EXECUTABLE".to_owned()]
        .into_iter()
        .chain(asked.map(|entry| entry.name.clone()))
        .chain(result_names());
    names.filter_map(|name| cache.value(&name).map(PathBuf::from)).find(|path| path.is_absolute())
}

fn result_names() -> impl Iterator<Item = String> {
    executable_names().flat_map(|name| [format!("_{name}"), name])
}

pub(crate) fn is_switch(cache: &Cache, python: &Interpreter) -> bool {
    cache.value("SAMEPY_PIN") != Some(&facts::identity(python))
}

/// The entries that came from another Python than `python`.
pub(crate) fn entries<'a>(
    cache: &'a Cache,
    build_dir: &Path,
    python: &Interpreter,
) -> Vec<&'a Entry> {
    if !is_switch(cache, python) {
        return Vec::new();
    }
    let executables = result_names()
        .filter_map(|name| cache.value(&name).map(PathBuf::from))
        .chain(current_python(cache));
    let judge = Judge {
        python,
        old_prefixes: executables
            .filter_map(|executable| Some(executable.parent()?.parent()?.to_owned()))
            .collect(),
        is_cross: is_cross(build_dir),
    };
    cache.entries().filter(|entry| judge.is_stale(entry)).collect()
}

fn is_cross(build_dir: &Path) -> bool {
    let mut records = files::children(&build_dir.join("CMakeFiles"))
        .into_iter()
        .filter_map(|folder| files::text(&folder.join("CMakeSystem.cmake")));
    records.any(|text| text.contains("CMAKE_CROSSCOMPILING \"TRUE\""))
}

struct Judge<'a> {
    python: &'a Interpreter,
    old_prefixes: Vec<PathBuf>,
    is_cross: bool,
}

impl Judge<'_> {
    fn is_stale(&self, entry: &Entry) -> bool {
        let (name, is_internal) = (entry.name.as_str(), entry.kind == "INTERNAL");
        let suffix = inputs::suffix(name);
        // `NAME-ADVANCED` is a property of NAME, and goes with it.
        if name.starts_with("CMAKE_") || name.starts_with("SAMEPY_") || name.contains('-') {
            return false;
        }
        if suffix.as_deref() == Some("EXECUTABLE") || (is_internal && is_derived(name)) {
            return true;
        }
        if self.is_cross {
            return false;
        }
        let is_choice = suffix.is_some_and(|suffix| {
            ["ROOT", "FIND_VIRTUALENV", "FIND_ABI", "FIND_IMPLEMENTATIONS"].iter().any(|start| {
                suffix.starts_with(start) && inputs::suffixes().any(|known| known == suffix)
            })
        });
        let is_artifact = names::lookup(name).is_some_and(|(_, variable)| {
            variable.suffix.contains("LIBRAR") || variable.suffix.contains("INCLUDE_DIR")
        }) || LEGACY_EXTRAS.iter().any(|(extra, ..)| *extra == name);
        let is_binding = matches!(name, "pybind11_DIR" | "nanobind_DIR");
        let path = Path::new(&entry.value);
        if is_choice || is_artifact || (is_binding && !entry.from_command_line) {
            return true;
        }
        // Whatever else the user has typed stays, unless it is a binding library of the old Python's.
        let may_go = is_binding
            || (!entry.from_command_line
                && matches!(entry.kind.as_str(), "PATH" | "FILEPATH" | "INTERNAL" | "STRING"));
        let is_old_tag = ["cpython-3", "pypy3"]
            .iter()
            .any(|start| entry.value.trim_start_matches('.').starts_with(start))
            && entry.value.contains('-')
            && !entry.value.contains(self.python.soabi());
        may_go
            && (is_old_tag
                || (has_value(&entry.value)
                    && path.is_absolute()
                    && self.belongs_to_old_python(path)))
    }

    fn belongs_to_old_python(&self, path: &Path) -> bool {
        let in_old_prefix = self.old_prefixes.iter().any(|prefix| path.starts_with(prefix));
        if path.ancestors().any(files::is_site) {
            return in_old_prefix
                && !self.python.search_path.iter().any(|folder| path.starts_with(folder));
        }
        let name = files::name(path);
        let in_bin = path
            .parent()
            .is_some_and(|folder| matches!(files::name(folder), "bin" | "Scripts" | "shims"));
        let is_stand_in = path.ancestors().any(|folder| files::name(folder) == crate::pin::FOLDER);
        let is_python = (name.starts_with("python") || name.starts_with("pypy"))
            && !name.starts_with("python2");
        let is_script =
            || !path.exists() || files::shebang(path).is_some_and(|head| head.contains("python"));
        let is_development_file = || inputs::is_headers(path) || name.starts_with("libpython3");
        (in_bin && (is_python || is_stand_in || (in_old_prefix && is_script())))
            || is_development_file()
    }
}

/// Whether an internal entry is one that a search or a binding library works out.
fn is_derived(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    let name = name.strip_prefix("FIND_PACKAGE_MESSAGE_DETAILS_").unwrap_or(name);
    let mut starts =
        Family::ALL.iter().map(|family| family.prefix()).chain(["PYBIND11_", "pybind11_", "NB_"]);
    starts.any(|start| name.starts_with(start))
}
