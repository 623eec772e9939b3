//! Packages and tools that come from another environment than the build's interpreter.

use std::collections::HashSet;
use std::path::PathBuf;

use samepy_python::recognise::{Part, layout, path, path::real};
use samepy_report::{Finding, Severity};

use super::fix::quoted;
use super::group::Group;
use super::{Trial, Use, explained};
use crate::claim::Consumer;
use crate::machine::{Access, Python};
use crate::rules;
use crate::scan::regex;

pub fn check(trial: &Trial) -> Vec<Finding> {
    let interpreters: Vec<_> = trial.groups.iter().flat_map(Group::interpreters).collect();
    let Some(first) = interpreters.first().filter(|_| !trial.case.circumstances.is_cross) else {
        return Vec::new();
    };
    let own = interpreters.iter().find(|it| it.same_environment(&trial.goal)).unwrap_or(first);
    let mut seen = HashSet::new();
    let extras = trial.uses.iter().filter(|it| !it.claim.part.is_core());
    extras
        .filter(|it| {
            seen.insert((&it.claim.part, &it.python.environment))
                && !trial.machine.lacks(&it.claim.value)
        })
        .filter(|it| !interpreters.iter().any(|python| sees(trial, python, it)))
        .map(|it| finding(trial, it, own))
        .collect()
}

fn sees(trial: &Trial, python: &Python, it: &Use) -> bool {
    let path = trial.machine.real(&it.claim.value);
    // A vendored or a system copy belongs to no environment.
    let (Some(home), Some(own)) = (&it.python.environment, &python.environment) else {
        return true;
    };
    if let Some(probed) = &python.probed {
        let has = |folders: &[PathBuf], folder| {
            folders.iter().any(|it| path::same_folder(&real(it), folder))
        };
        if layout::site_folder(&path).is_some_and(|site| has(&probed.search_path, site))
            || (has(&probed.script_dirs, path::parent(&path))
                && python.same_installation(&it.python))
        {
            return true;
        }
    }
    // Unasked, an interpreter may see its base's packages, the system's or the user's. Nix and Spack give
    // each package a prefix of its own, and manylinux's go by two names.
    let shared = regex!(
        r"^/usr(?:/local)?$|/\.local$|/Library/Python/|/AppData/|/homebrew$|^/nix/store/|/py-[^/]+$|^/opt/_internal/"
    );
    let may_see =
        python.probed.is_none() && (python.base.as_ref() == Some(home) || shared.is_match(home));
    // `python3-config` belongs to the installation, and a venv has none of its own.
    let is_installations = matches!(&it.claim.part, Part::Tool(name) if name.starts_with("python"))
        && python.base.as_ref() == Some(home);
    python.abi.agrees(it.python.abi)
        && (path::same_folder(home, own)
            || layout::is_build_environment(&path)
            || may_see
            || is_installations)
}

fn finding(trial: &Trial, it: &Use, own: &Python) -> Finding {
    let (part, circumstances) = (&it.claim.part, &trial.case.circumstances);
    let entry = match &it.claim.consumer {
        Consumer::Entry(name) => Some(name.clone()),
        Consumer::Search(package) => Some(format!("{package}_NumPy_INCLUDE_DIR")),
        _ => None,
    };
    let is_named = entry.as_ref().is_some_and(|entry| {
        circumstances.named_entries.contains(entry)
            || trial.case.given.iter().any(|given| given.name == *entry)
    });
    let is_source_only =
        matches!(part, Part::Package(name) if name == "pybind11" || name == "nanobind");
    let severity = match part {
        // These two work with any Python, so one that is named under a pin is taken as meant.
        _ if is_source_only && is_named && circumstances.is_pinned => Severity::Note,
        _ if is_source_only
            && trial.machine.access == Access::Text
            && own.abi.agrees(it.python.abi) =>
        {
            Severity::Note
        }
        Part::Package(_) if !is_source_only && !own.abi.agrees(it.python.abi) => Severity::Error,
        _ => Severity::Warning,
    };
    let home = it.python.environment.as_deref().unwrap_or_default();
    let message = format!(
        "{part} comes from another environment, {home}, but this build uses {}",
        own.described()
    );
    let cause = match (&entry, part) {
        (Some(entry), _) if is_named => format!("{entry} was passed"),
        (_, Part::Tool(_)) => "find_program takes the first one on PATH, whichever Python the build uses".to_owned(),
        _ => "it was found through PATH, CMAKE_PREFIX_PATH or PYTHONPATH, or is stale in the cache from an earlier Python".to_owned(),
    };
    let drop = entry.map(|entry| format!("-U {} ", quoted(&entry))).unwrap_or_default();
    let finding = trial.finding(rules::FOREIGN, severity, message, &[it]).detail(format!(
        "{}: {}",
        it.claim.who(),
        it.claim.value
    ));
    let finding = explained(finding, &[cause], &trial.pin_command(&trial.goal, &drop));
    finding.help(format!("if that Python has no {part} yet, install it there first"))
}
