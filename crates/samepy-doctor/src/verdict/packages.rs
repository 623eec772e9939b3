//! Packages, tools and interpreters that targets take from another environment than the build's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samepy_cmake::cache::Cache;
use samepy_python::recognise::path::{self, real};
use samepy_python::recognise::{Owner, Part, interpreter_in, layout, part_of};
use samepy_report::{Finding, Severity};

use super::origin::Origin;
use super::{Build, verb};
use crate::machine::{Machine, Python};
use crate::report::explained;
use crate::rules;
use crate::shell::Shell;
use crate::targets::Target;

/// Whether `python` has the package or the tool at `value`, or may have.
pub fn sees(machine: &Machine, python: &Python, part: &Part, value: &str, found: &Owner) -> bool {
    let path = machine.real(value);
    // A vendored or a system copy belongs to no environment.
    let (Some(home), Some(own)) = (&found.environment, &python.environment) else { return true };
    if let Some(probed) = &python.probed {
        let has = |folders: &[PathBuf], folder: &str| {
            folders.iter().any(|it| path::same_folder(&real(it), folder))
        };
        if layout::site_folder(&path).is_some_and(|site| has(&probed.search_path, site))
            || layout::site_folder(value).is_some_and(|site| has(&probed.search_path, &real(site)))
            || (has(&probed.script_dirs, path::parent(&path)) && python.same_installation(found))
        {
            return true;
        }
    }
    let is_base = python.base.as_ref() == Some(home);
    let may_see = python.probed.is_none() && (is_base || may_be_shared(home));
    // `python3-config` belongs to the installation, and a venv has none of its own.
    let is_installations =
        is_base && matches!(part, Part::Tool(name) if name.starts_with("python"));
    python.abi.agrees(found.abi)
        && (path::same_folder(home, own)
            || layout::is_build_environment(&path)
            || may_see
            || is_installations)
}

/// Unasked, an interpreter may see the system's packages or the user's. Nix and Spack give each
/// package a prefix of its own, and manylinux's go by two names.
fn may_be_shared(prefix: &str) -> bool {
    let name = path::file_name(prefix);
    matches!(prefix, "/usr" | "/usr/local")
        || matches!(name, ".local" | "homebrew")
        || name.starts_with("py-")
        || ["/Library/Python/", "/AppData/", "/nix/store/", "/opt/_internal/"]
            .iter()
            .any(|it| prefix.contains(it))
}

pub fn check(build: &Build) -> Vec<Finding> {
    let mut uses: BTreeMap<&str, (Part, Vec<&Target>)> = BTreeMap::new();
    // A cross build takes its packages from either side, and may run the target's Python.
    for target in build.targets().iter().filter(|_| !build.is_cross) {
        let headers = target
            .compilations
            .iter()
            .flat_map(|it| &it.packages)
            .map(|(part, folder)| (part.clone(), folder.as_str()));
        let libraries = target.linking.libraries.iter().filter(|it| it.contains("-packages/"));
        let libraries =
            libraries.filter_map(|file| Some((part_of(file).filter(|it| !it.is_core())?, &**file)));
        let programs =
            target.runs.iter().filter(|run| run.is_program && path::is_absolute(&run.value));
        for (part, value) in headers
            .chain(libraries)
            .chain(programs.map(|run| (run.part.clone(), run.value.as_str())))
        {
            uses.entry(value).or_insert((part, Vec::new())).1.push(target);
        }
    }
    let mut seen = Vec::new();
    let mut findings = Vec::new();
    for (value, (part, targets)) in uses {
        let found = build.machine.identify(&part, value).owner;
        let is_sound = match part {
            Part::Interpreter => found.same_installation(build.python) || found.abi.is_python2(),
            _ => sees(build.machine, build.python, &part, value, &found),
        };
        let key = (part.clone(), found.environment.clone());
        if !is_sound
            && !build.machine.lacks(value)
            && !is_projects_own(build.tree.cache, build.python, value, &found)
            && !seen.contains(&key)
        {
            findings.push(finding(build, &part, value, &found, &targets));
            seen.push(key);
        }
    }
    findings
}

/// Whether it is in the build directory, or in a venv of `python` among the sources.
pub fn is_projects_own(cache: &Cache, python: &Owner, value: &str, found: &Owner) -> bool {
    let is_below = |entry, file: &str| {
        cache.value(entry).is_some_and(|it| path::is_inside(&real(file), &real(it)))
    };
    let is_own_venv = |venv: &String| {
        let interpreter = interpreter_in(Path::new(venv)).map(|it| path::slashed(&it));
        is_below("CMAKE_HOME_DIRECTORY", venv)
            && interpreter
                .is_some_and(|it| Owner::on_disk(&Part::Interpreter, &it).same_installation(python))
    };
    // An interpreter is a link that leads out of its venv.
    is_below("CMAKE_CACHEFILE_DIR", path::parent(value))
        || found.environment.as_ref().is_some_and(is_own_venv)
}

fn finding(build: &Build, part: &Part, value: &str, found: &Owner, targets: &[&Target]) -> Finding {
    let (who, own) = (build.described(targets), build.python.described());
    let origin = Origin::of(build, &[value]);
    if *part == Part::Interpreter {
        let message = format!(
            "{who} {} {}, but this build uses {own}",
            verb(targets, "runs", "run"),
            found.described()
        );
        let replacement = |_: &str| build.python.executable.clone();
        let fix = super::cure::definitions(&[(&origin, replacement)])
            .map(|it| build.command(&build.request(), &it));
        let finding = Finding::new(rules::MIXED, Severity::Warning, message)
            .detail(format!("interpreter: {value}"));
        return explained(finding, &[format!("it comes from {origin}")], fix.as_deref())
            .help("use ${Python3_EXECUTABLE} in that command");
    }
    // The entries that lead into the package, such as `pybind11_DIR` and `Torch_DIR`.
    let site = layout::site_folder(value);
    let package = site
        .and_then(|site| path::ancestors(value).find(|it| path::parent(it) == site))
        .unwrap_or(value);
    let entries = build
        .tree
        .cache
        .entries()
        .filter(|it| it.kind != "INTERNAL" && path::is_inside(&it.value, package));
    let names: Vec<_> = entries.map(|entry| entry.name.as_str()).collect();
    // These two work with any Python, so one that the user has named is taken as meant.
    let is_named = |name: &str| {
        build
            .tree
            .cache
            .entry(&format!("{name}_DIR"))
            .is_some_and(|it| it.from_command_line || it.kind == "UNINITIALIZED")
    };
    let is_meant = matches!(part, Part::Package(name) if matches!(name.as_str(), "pybind11" | "nanobind") && is_named(name));
    let home = found.environment.as_deref().unwrap_or_default();
    let message =
        format!("{part} comes from another environment, {home}, but this build uses {own}");
    let finding = Finding::new(
        rules::FOREIGN,
        if is_meant { Severity::Note } else { Severity::Warning },
        message,
    );
    let drops: String =
        names.iter().map(|name| format!("-U {} ", Shell::HERE.quote(name))).collect();
    let (cause, fix) = match names.as_slice() {
        [] => (format!("it comes from {origin}"), None),
        names => (
            format!("{} leads there", crate::report::listed(names)),
            Some(build.command(&build.request(), &drops)),
        ),
    };
    explained(finding.detail(format!("{who}: {value}")), &[cause], fix.as_deref())
        .help(format!("if this Python has no {part} yet, install it there first"))
}
