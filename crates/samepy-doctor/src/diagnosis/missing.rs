//! Why a search failed, where the Python itself can tell.

use samepy_report::Finding;

use super::{Trial, explained};
use crate::rules;

/// Adds a cause and a fix to a reader's report of a failed search.
pub fn explain(trial: &Trial, finding: Finding) -> Finding {
    let is_failure = finding.rule == rules::NOT_FOUND && finding.fails();
    let Some(python) = trial.goal.probed.as_ref().filter(|_| is_failure) else { return finding };
    let names = |word: &str| finding.details.iter().any(|line| line.contains(word));
    let bindings = [("pybind11", &python.pybind11), ("nanobind", &python.nanobind)];
    let described = trial.goal.described();
    let pin = trial.pin_command(&trial.goal, "");
    let (cause, fix) = match bindings.into_iter().find(|(name, _)| names(name)) {
        Some((name, Some(_))) => (
            format!("{name} is installed in {described}, but find_package does not look there"),
            pin,
        ),
        Some((name, None)) => (
            format!("{name} is not installed in {described}"),
            format!("install {name} there, and then: {pin}"),
        ),
        None if names("INCLUDE_DIR") && python.include_dir.is_none() => (
            format!("{described} has no headers"),
            format!("install them (python3-dev or python3-devel on Linux), and then: {pin}"),
        ),
        None => return finding,
    };
    // A cache does not record which searches were REQUIRED.
    let help =
        "if the project can do without it, something else stopped the configure: see its output";
    explained(finding.help(help), &[cause], &fix)
}
