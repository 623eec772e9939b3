//! Searches that found nothing, in a configure that then stopped.

use std::path::Path;

use samepy_cmake::cache::{self, Entry};
use samepy_report::{Finding, Severity};

use super::CacheFile;
use crate::claim::Case;
use crate::rules;
use crate::scan::regex;

pub fn check(cache: &CacheFile, folder: Option<&Path>, case: &mut Case) {
    let result = regex!(
        r"^(?:_Python3?_(?:EXECUTABLE|INCLUDE_DIR)|PYTHON_(?:EXECUTABLE|LIBRARY|INCLUDE_DIR)|(?:pybind11|nanobind)_DIR)$"
    );
    let reason = regex!(r"^_(Python3?)_(\w+)_REASON_FAILURE$");
    let failure = |entry: &Entry| match reason.captures(&entry.name) {
        _ if entry.value.is_empty() => None,
        Some(found) => Some(format!("Find{} found no {}: {}", &found[1], &found[2], entry.value)),
        None => (result.is_match(&entry.name) && !cache::has_value(&entry.value))
            .then(|| format!("{} was not found", entry.name.trim_start_matches('_'))),
    };
    let details: Vec<_> = cache.entries.entries().filter_map(failure).collect();
    // Generating writes this file, whichever the generator.
    let has_stopped =
        folder.is_some_and(|it| !it.join("CMakeFiles/TargetDirectories.txt").exists());
    let (severity, message) = match has_stopped {
        _ if details.is_empty() => return,
        true => (Severity::Error, "a search failed, and the configure did not finish"),
        false if case.claims.is_empty() => (Severity::Note, "a search failed"),
        // The project got by without it.
        false => return,
    };
    let finding = Finding { details, ..Finding::new(rules::NOT_FOUND, severity, message) };
    case.findings.push(finding.help(rules::CHOOSE));
}
