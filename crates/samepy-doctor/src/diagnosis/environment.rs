//! Packages and tools that come from another environment than the build's interpreter.

use std::collections::HashSet;

use samepy_python::recognise::Part;
use samepy_report::{Finding, Severity};

use super::group::Group;
use super::{Trial, Use, explained};
use crate::claim::Consumer;
use crate::machine::{Access, Python};
use crate::rules;
use crate::verdict::packages::{is_projects_own, sees};

pub fn check(trial: &Trial) -> Vec<Finding> {
    let interpreters: Vec<_> = trial.groups.iter().flat_map(Group::interpreters).collect();
    let Some(first) = interpreters.first().filter(|_| !trial.case.circumstances.is_cross) else {
        return Vec::new();
    };
    let own = interpreters.iter().find(|it| it.same_environment(&trial.goal)).unwrap_or(first);
    let cache = trial.case.directory.as_ref().filter(|_| trial.case.is_local).map(|it| &it.cache);
    let mut seen = HashSet::new();
    let extras = trial.uses.iter().filter(|it| !it.claim.part.is_core());
    extras
        .filter(|it| {
            seen.insert((&it.claim.part, &it.python.environment))
                && !trial.machine.lacks(&it.claim.value)
        })
        .filter(|it| {
            !interpreters.iter().any(|python| {
                sees(trial.machine, python, &it.claim.part, &it.claim.value, &it.python)
            })
        })
        .filter(|it| {
            !cache.is_some_and(|cache| is_projects_own(cache, own, &it.claim.value, &it.python))
        })
        .map(|it| finding(trial, it, own))
        .collect()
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
    let drop = entry.map(|entry| format!("-U {} ", trial.quoted(&entry))).unwrap_or_default();
    let finding = trial.finding(rules::FOREIGN, severity, message, &[it]).detail(format!(
        "{}: {}",
        it.claim.who(),
        it.claim.value
    ));
    let finding = explained(finding, &[cause], &trial.pin_command(&trial.goal, &drop));
    finding.help(format!("if that Python has no {part} yet, install it there first"))
}
