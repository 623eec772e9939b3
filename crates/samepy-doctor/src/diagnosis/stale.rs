//! Paths that no longer lead to the Python that the build recorded, or never led to one alone.

use samepy_python::recognise::{Part, layout, path};
use samepy_report::{Finding, Severity};

use super::{Trial, Use, cause, explained, packages};
use crate::claim::Consumer;
use crate::machine::Access;
use crate::report::distinct;
use crate::rules;

pub fn check(trial: &Trial) -> Vec<Finding> {
    stale(trial).into_iter().chain(shim(trial)).collect()
}

fn stale(trial: &Trial) -> Option<Finding> {
    let changes: Vec<_> = trial.uses.iter().filter_map(|it| change(trial, it)).collect();
    let severity = changes.iter().map(|(severity, _)| *severity).max()?;
    let absent = trial.asks.iter().map(|ask| ask.given).find(|it| trial.machine.lacks(&it.value));
    let (message, cause) = match absent {
        Some(given) => (
            "the cache names a Python that is not there",
            format!("{given} was passed: the path is mistyped, or has been removed since"),
        ),
        None => (
            "the cache is stale",
            "CMake keeps what it found at the first configure, and that has since been changed or removed".to_owned(),
        ),
    };
    let mut finding = Finding::new(rules::STALE, severity, message);
    finding.details = distinct(changes.into_iter().map(|(_, what)| what));
    finding.details.truncate(8);
    // The path is still the one to pin, but with what it leads to now.
    let renewed = trial
        .interpreters()
        .filter(|it| it.python.executable == trial.goal.executable)
        .find_map(|it| it.now.as_ref());
    Some(explained(finding, &[cause], &trial.pin_command(renewed.unwrap_or(&trial.goal), "")))
}

fn change(trial: &Trial, it: &Use) -> Option<(Severity, String)> {
    let path = &it.claim.value;
    let is_in_a_site = || layout::site_folder(path).is_some_and(|site| !trial.machine.lacks(site));
    if packages::is_numpy(&it.claim.part) && is_in_a_site() {
        // That is a finding of its own.
        return None;
    }
    // Projects list include folders that need not exist.
    let must_exist =
        !matches!(it.claim.consumer, Consumer::Target(_)) || it.claim.part == Part::Interpreter;
    if must_exist && trial.machine.lacks(path) {
        // An installer deletes its build environment, and makes a new one for the next build.
        let severity =
            if layout::is_build_environment(path) { Severity::Note } else { Severity::Error };
        return Some((severity, format!("{path} does not exist")));
    }
    if let Some(failure) = it.now.as_ref().unwrap_or(&it.python).failure.clone() {
        // A cross build may name the target's interpreter, and a shim depends on the directory.
        return (!trial.case.circumstances.is_cross && !layout::is_shim(path))
            .then_some((Severity::Error, failure));
    }
    let now = it.now.as_ref().filter(|_| !layout::is_shim(path))?;
    let mut upgraded = it.python.clone();
    upgraded.abi.patch = None;
    let severity = if upgraded.same_installation(now) { Severity::Note } else { Severity::Error };
    let base = now.base.as_ref().map(|base| format!(" of {base}")).unwrap_or_default();
    Some((severity, format!("{path} was {}, and is now {}{base}", it.python.abi, now.abi)))
}

fn shim(trial: &Trial) -> Option<Finding> {
    let it = trial.interpreters().find(|it| layout::is_shim(&it.claim.value))?;
    if !trial.suits_wanted(&it.python) {
        // That is a finding of its own, with the shim as its cause.
        return None;
    }
    let path = &it.claim.value;
    let is_chosen = trial.wanted.is_some() || trial.asks.iter().any(|ask| ask.given.value == *path);
    // The unversioned shim runs the version that is selected.
    let plain = format!("{}/python3", path::parent(path));
    let selected = (trial.machine.access == Access::Run && !is_chosen && cause::is_versioned(path))
        .then(|| trial.machine.identify(&Part::Interpreter, &plain));
    let Some(selected) =
        selected.filter(|other| other.probed.is_some() && !other.same_installation(&it.python))
    else {
        let message =
            format!("{path} is a shim, and may run another Python from another directory or shell");
        let finding = trial.finding(rules::SHIM, Severity::Note, message, &[it]);
        return Some(
            finding.help(format!(
                "record the real interpreter: {}",
                trial.pin_command(&trial.goal, "")
            )),
        );
    };
    let message = format!(
        "this build uses {}, but the version manager selects {}",
        it.python.described(),
        selected.described()
    );
    let finding = trial.finding(rules::SHIM, Severity::Warning, message, &[it]);
    Some(explained(finding, &[cause::shim(it)], &trial.pin_command(&selected, "")))
}
