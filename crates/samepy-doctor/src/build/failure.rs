//! A configure that did not finish, and the searches in it that found nothing.

use std::path::Path;
use std::time::Duration;

use samepy_cmake::cache::{self, Entry};
use samepy_report::{Finding, Severity};

use super::CacheFile;
use crate::claim::Case;
use crate::report::Failure;
use crate::rules;
use crate::scan::regex;

pub fn check(cache: &CacheFile, folder: Option<&Path>, case: &mut Case) {
    if let Some(finding) = cache.entries.value("_SAMEPY_REFUSAL").and_then(refusal) {
        case.failure = Some(Failure::Configure);
        case.findings.push(finding);
        return;
    }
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
    let mut details: Vec<_> = cache.entries.entries().filter_map(failure).collect();
    let has_stopped = folder.is_some_and(|it| has_stopped(it, cache, case.is_trusted));
    details.extend(
        unstarted_interpreter(cache)
            .filter(|_| has_stopped && details.is_empty() && !case.circumstances.is_pinned),
    );
    case.has_failed_search = !details.is_empty();
    case.failure = has_stopped.then_some(Failure::Configure);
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

/// The pin's message, as a list of lines: the fault, the two Pythons, and the cure.
fn refusal(lines: &str) -> Option<Finding> {
    let (fault, rest) = lines.trim_start_matches("samepy: ").split_once(';')?;
    let (pythons, cure) = rest.rsplit_once(';')?;
    let message = format!("samepy stopped the configure: {}", fault.trim_end_matches('.'));
    let details = pythons.split(';').map(str::to_owned).collect();
    Some(Finding { details, ..Finding::new(rules::MIXED, Severity::Error, message) }.help(cure))
}

/// FindPython caches an interpreter, then runs it, and then caches what it said.
fn unstarted_interpreter(cache: &CacheFile) -> Option<String> {
    let number =
        |part| cache.entries.value(&format!("CMAKE_CACHE_{part}_VERSION"))?.parse::<u32>().ok();
    let families = ["Python3", "Python"]
        .into_iter()
        .filter(|_| (number("MAJOR"), number("MINOR")) >= (Some(3), Some(18)));
    families
        .filter(|it| cache.entries.entry(&format!("_{it}_INTERPRETER_PROPERTIES")).is_none())
        .find_map(|family| {
            let executable = cache.entries.value(&format!("_{family}_EXECUTABLE"))?;
            Some(format!(
                "Find{family} found no Interpreter: Cannot run the interpreter \"{executable}\""
            ))
        })
}

/// CMake records no outcome, so a failure after an earlier success shows only in the files' times.
/// A copy or an archive does not keep those.
fn has_stopped(folder: &Path, cache: &CacheFile, has_own_times: bool) -> bool {
    let time = |file: &Path| folder.join(file).metadata().and_then(|it| it.modified()).ok();
    let own = |name: &str| time(&Path::new("CMakeFiles").join(name));
    // Generating writes this file, whichever the generator. Every configure ends by writing the other.
    let (Some(generated), ended) = (own("TargetDirectories.txt"), own("cmake.check_cache")) else {
        return cache.entries.entry("CMAKE_CACHEFILE_DIR").is_some();
    };
    let Some(ended) = ended.filter(|_| has_own_times) else { return false };
    // From 3.24 on, every configure starts by making this folder again.
    if let Some(started) = own("pkgRedirects") {
        return started > generated;
    }
    // A configure has read an edit, or ended long after the last one that generated.
    let source =
        cache.entries.value("CMAKE_HOME_DIRECTORY").map(|it| Path::new(it).join("CMakeLists.txt"));
    let edits = [
        time(Path::new(cache::FILE_NAME)).and_then(|it| it.checked_sub(Duration::from_millis(100))),
        source.and_then(|it| time(&it)),
    ];
    edits.iter().flatten().any(|&edit| generated < edit && edit <= ended)
        || ended.duration_since(generated).is_ok_and(|gap| gap > Duration::from_secs(5))
}
