//! What a build directory's cache says about its Python, and what must go when that changes.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry};
use samepy_cmake::names::{self, Family, LEGACY_EXTRAS, executable_names};
use samepy_python::{Host, Interpreter};

use crate::traces::Traces;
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

/// What a change of Python means for a cache.
#[derive(Default)]
pub(crate) struct Switch<'a> {
    /// The entries that came from the old Python.
    pub stale: Vec<&'a Entry>,
    /// What becomes of values that the user may have chosen.
    pub notices: Vec<(&'a Entry, String)>,
}

pub(crate) fn switch<'a>(
    host: &Host,
    cache: &'a Cache,
    build_dir: &Path,
    python: &Interpreter,
) -> Switch<'a> {
    let mut switch = Switch::default();
    if !is_switch(cache, python) {
        return switch;
    }
    let executables: Vec<_> = result_names()
        .filter_map(|name| cache.value(&name).map(PathBuf::from))
        .chain(current_python(cache))
        .collect();
    let traces = Traces::new(host, cache, build_dir, &executables, python);
    // `NAME-ADVANCED` is a property of NAME, and goes with it.
    let entries = cache.entries().filter(|entry| !entry.name.contains('-'));
    for entry in entries.filter(|entry| !entry.name.starts_with("SAMEPY_")) {
        let Entry { name, value, .. } = entry;
        if is_searchs_own(entry, traces.is_cross) {
            switch.stale.push(entry);
        } else if may_go(entry) && traces.are_in(entry) {
            switch.stale.push(entry);
            // Once a project has declared an entry, the cache no longer shows whether the user typed it.
            if entry.kind != "INTERNAL" && !is_binding(name) {
                let notice = format!("{name} is reset, because it named the old Python: {value}");
                switch.notices.push((entry, notice));
            }
        } else if (entry.from_command_line || name.contains("_FLAGS")) && traces.are_in(entry) {
            let notice = format!("{name} is kept, and still names the old Python: {value}");
            switch.notices.push((entry, notice));
        }
    }
    // pkg_check_modules would not fill in again what is missing from a check that it has recorded.
    let checks = cache.entries().filter(|entry| {
        entry.name.strip_prefix("__pkg_config_checked_").is_some_and(|prefix| {
            switch.stale.iter().any(|stale| stale.name.starts_with(&format!("{prefix}_")))
        })
    });
    switch.stale.extend(checks.collect::<Vec<_>>());
    switch
}

/// Whether it is an input or a result of a search, or of a binding library.
fn is_searchs_own(entry: &Entry, is_cross: bool) -> bool {
    let name = entry.name.as_str();
    let suffix = inputs::suffix(name);
    if suffix.as_deref() == Some("EXECUTABLE") || (entry.kind == "INTERNAL" && is_derived(name)) {
        return true;
    }
    let is_choice = suffix.is_some_and(|suffix| {
        ["ROOT", "FIND_VIRTUALENV", "FIND_ABI", "FIND_IMPLEMENTATIONS"].iter().any(|start| {
            suffix.starts_with(start) && inputs::suffixes().any(|known| known == suffix)
        })
    });
    let is_artifact = names::lookup(name).is_some_and(|(_, variable)| {
        variable.suffix.contains("LIBRAR") || variable.suffix.contains("INCLUDE_DIR")
    }) || LEGACY_EXTRAS.iter().any(|(extra, ..)| *extra == name);
    !is_cross && (is_choice || is_artifact || (is_binding(name) && !entry.from_command_line))
}

fn is_binding(name: &str) -> bool {
    matches!(name, "pybind11_DIR" | "nanobind_DIR")
}

/// What the user has typed stays, unless it is a binding library.
fn may_go(entry: &Entry) -> bool {
    is_binding(&entry.name)
        || (!entry.from_command_line
            && !entry.name.starts_with("CMAKE_")
            && matches!(entry.kind.as_str(), "PATH" | "FILEPATH" | "INTERNAL" | "STRING"))
}

/// Whether an internal entry is one that a search or a binding library works out.
fn is_derived(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    let name = name.strip_prefix("FIND_PACKAGE_MESSAGE_DETAILS_").unwrap_or(name);
    let mut starts =
        Family::ALL.iter().map(|family| family.prefix()).chain(["PYBIND11_", "pybind11_", "NB_"]);
    starts.any(|start| name.starts_with(start))
}
