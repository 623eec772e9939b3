//! What a build directory's cache says about its Python, and what must go when that changes.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry, PIN_ENTRY};
use samepy_cmake::names::{self, Family, LEGACY_EXTRAS};
use samepy_cmake::system;
use samepy_python::recognise::{layout, path};
use samepy_python::{Host, Installation};

use crate::pin::executable_names;
use crate::traces::Traces;
use crate::{Choice, cmake_packages, facts, inputs, quote};

/// The Python that a build directory uses. Where plain CMake mixed several, the one that was asked for.
pub(crate) fn current_python(cache: &Cache) -> Option<PathBuf> {
    let cached = |name: String| cache.value(&name).map(PathBuf::from).filter(|it| it.is_absolute());
    let pinned = cached("SAMEPY_PINNED_EXECUTABLE".to_owned());
    pinned.or_else(|| asked_python(cache)).or_else(|| result_names().find_map(cached))
}

/// The one that the user has passed to plain CMake.
pub(crate) fn asked_python(cache: &Cache) -> Option<PathBuf> {
    let asked = cache.entries().filter(|entry| {
        entry.from_command_line
            && inputs::suffix(&entry.name).is_some_and(|suffix| suffix == "EXECUTABLE")
    });
    asked.map(|entry| PathBuf::from(&entry.value)).find(|path| path.is_absolute())
}

fn result_names() -> impl Iterator<Item = String> {
    executable_names().flat_map(|name| [format!("_{name}"), name])
}

pub(crate) fn is_switch(cache: &Cache, choice: &Choice) -> bool {
    let is = |name, path: &PathBuf| cache.value(name) == Some(&quote::path(path));
    match cache.value(PIN_ENTRY) {
        Some(id) if id.contains('-') => id != facts::identity(&choice.python, choice.target()),
        // Format 1's identifier cannot be worked out again.
        Some(_) => {
            choice.target.is_some()
                || !is("SAMEPY_PINNED_EXECUTABLE", &choice.python.executable)
                || !is("SAMEPY_PINNED_STDLIB", &choice.python.paths.stdlib)
        }
        None => true,
    }
}

/// What must go from a cache.
#[derive(Default)]
pub(crate) struct Changes<'a> {
    pub stale: Vec<&'a Entry>,
    /// What becomes of values that the user may have chosen.
    pub notices: Vec<(&'a Entry, String)>,
}

pub(crate) fn changes<'a>(
    host: &Host,
    cache: &'a Cache,
    build_dir: &Path,
    choice: &Choice,
) -> Changes<'a> {
    let mut changes = if is_switch(cache, choice) {
        switch(host, cache, build_dir, choice)
    } else {
        Changes::default()
    };
    changes.stale.extend(cache.entries().filter(|entry| must_be_found_again(entry)));
    changes
}

/// A tool or a package from a build environment that its installer has deleted; or NumPy's headers, which
/// an upgrade moves, and which CMake's own module would only miss.
fn must_be_found_again(entry: &Entry) -> bool {
    let may_have_gone = match entry.kind.as_str() {
        "PATH" | "FILEPATH" => layout::is_build_environment(&entry.value),
        "INTERNAL" => entry.name.ends_with("_NumPy_INCLUDE_DIR"),
        _ => false,
    };
    may_have_gone && path::is_absolute(&entry.value) && !Path::new(&entry.value).exists()
}

/// The environments from which the build has CMake packages that must give way. What else it has
/// found in one, such as PyTorch's libraries, goes with them.
fn outdated_environments(cache: &Cache, choice: &Choice) -> Vec<String> {
    let found = cache.entries().filter(|entry| entry.was_found && entry.name.ends_with("_DIR"));
    let in_conda = found.filter_map(|entry| {
        let prefix =
            path::ancestors(&entry.value).find(|it| Path::new(it).join("conda-meta").is_dir())?;
        Some((entry, prefix))
            .filter(|_| !path::same_folder(prefix, &quote::path(&choice.python.prefix)))
    });
    let in_conda: Vec<_> = in_conda.collect();
    let own = if in_conda.is_empty() {
        cmake_packages::Packages::new()
    } else {
        cmake_packages::of(&choice.python)
    };
    let gives_way = |entry: &Entry| {
        cache.value(&format!("_SAMEPY_{}", entry.name)) == Some(&entry.value)
            || own.contains_key(entry.name.trim_end_matches("_DIR"))
    };
    in_conda
        .into_iter()
        .filter(|(entry, _)| gives_way(entry))
        .map(|(_, prefix)| prefix.to_owned())
        .collect()
}

fn switch<'a>(host: &Host, cache: &'a Cache, build_dir: &Path, choice: &Choice) -> Changes<'a> {
    let mut switch = Changes::default();
    let executables = result_names().filter_map(|name| cache.value(&name).map(PathBuf::from));
    let executables: Vec<_> = executables.chain(current_python(cache)).collect();
    let found_target =
        cache.value("SAMEPY_PINNED_TARGET").and_then(|it| Installation::read(Path::new(it)).ok());
    let native =
        || (!system::is_cross_build(build_dir, cache)).then_some(&choice.python.installation);
    let built_for = choice.target().or(found_target.as_ref()).or_else(native);
    let traces = Traces::new(host, cache, build_dir, &executables, &choice.python, built_for);
    let environments = outdated_environments(cache, choice);
    // These are properties of another entry, and go with it.
    let is_property = |entry: &Entry| {
        ["-ADVANCED", "-MODIFIED", "-STRINGS"].iter().any(|end| entry.name.ends_with(end))
    };
    for entry in
        cache.entries().filter(|entry| !is_property(entry) && !entry.name.starts_with("SAMEPY_"))
    {
        let Entry { name, value, .. } = entry;
        let is_in = |prefix: &String| {
            entry.was_found && !name.starts_with("CMAKE_") && path::is_inside(value, prefix)
        };
        if belongs_to_a_search(entry, built_for.is_none()) || environments.iter().any(is_in) {
            switch.stale.push(entry);
        } else if may_go(entry) && traces.are_in(entry) {
            switch.stale.push(entry);
            // Once a project has declared an entry, the cache no longer shows whether the user typed it.
            if entry.kind != "INTERNAL"
                && !is_binding(name)
                && !(entry.was_found && name.ends_with("_DIR"))
            {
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
fn belongs_to_a_search(entry: &Entry, has_unknown_target: bool) -> bool {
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
    !has_unknown_target
        && (is_choice || is_artifact || (is_binding(name) && !entry.from_command_line))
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
