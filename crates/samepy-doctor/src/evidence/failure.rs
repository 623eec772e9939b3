//! A configure that did not finish, and the searches in it that found nothing.

use std::path::Path;
use std::time::Duration;

use samepy_cmake::cache::{self, Entry};

use super::{Case, Directory, FailedSearch, Failure, Missing, Sign};
use crate::read::cache::CacheFile;
use crate::read::generated::modified;

pub fn read(cache: &CacheFile, top: Option<&Directory>, case: &mut Case) {
    if let Some(refusal) = cache.entries.value("_SAMEPY_REFUSAL").and_then(refusal) {
        case.failure = Some(Failure::Configure);
        return case.signs.push(refusal);
    }
    let has_stopped = top.is_some_and(has_stopped);
    case.failure = has_stopped.then_some(Failure::Configure);
    case.failed_searches = cache.entries.entries().filter_map(failed_search).collect();
    case.failed_searches.extend(cache.entries.value("_SAMEPY_FAILED_SEARCH").map(failed_under_pin));
    if has_stopped && case.failed_searches.is_empty() && !case.circumstances.is_pinned {
        let text = unstarted_interpreter(cache);
        case.failed_searches
            .extend(text.map(|text| FailedSearch { missing: Missing::Start, text }));
    }
}

fn failed_search(entry: &Entry) -> Option<FailedSearch> {
    let (name, value) = (entry.name.as_str(), entry.value.as_str());
    let modern = name.strip_prefix('_').and_then(|it| it.split_once('_'));
    let modern = modern.filter(|(family, _)| matches!(*family, "Python" | "Python3"));
    let component =
        modern.and_then(|(family, rest)| Some((family, rest.strip_suffix("_REASON_FAILURE")?)));
    if let Some((family, component)) = component.filter(|_| !value.is_empty()) {
        let would_not_run = ["Cannot run the interpreter", "Cannot use the interpreter"];
        let missing = match would_not_run.iter().any(|it| value.contains(it)) {
            true => Missing::Start,
            false => Missing::Other,
        };
        return Some(FailedSearch {
            missing,
            text: format!("Find{family} found no {component}: {value}"),
        });
    }
    let missing = match (name, modern.map(|it| it.1)) {
        _ if value.is_empty() || cache::has_value(value) => return None,
        ("pybind11_DIR", _) => Missing::Bindings("pybind11"),
        ("nanobind_DIR", _) => Missing::Bindings("nanobind"),
        ("PYTHON_INCLUDE_DIR", _) | (_, Some("INCLUDE_DIR")) => Missing::Headers,
        ("PYTHON_LIBRARY", _) => Missing::Library,
        (_, Some("NumPy_INCLUDE_DIR")) => Missing::Numpy,
        ("PYTHON_EXECUTABLE", _) | (_, Some("EXECUTABLE")) => Missing::Other,
        _ => return None,
    };
    Some(FailedSearch { missing, text: format!("{} was not found", name.trim_start_matches('_')) })
}

/// The pin answers searches itself, and notes a required one that must fail.
fn failed_under_pin(text: &str) -> FailedSearch {
    let lacks = [
        ("no headers", Missing::Headers),
        ("no libpython", Missing::Library),
        ("no NumPy", Missing::Numpy),
    ];
    let missing =
        lacks.into_iter().find(|it| text.contains(it.0)).map_or(Missing::Other, |it| it.1);
    FailedSearch { missing, text: text.to_owned() }
}

/// The pin's message, as a list of lines: the fault, the two Pythons, and the cure.
fn refusal(lines: &str) -> Option<Sign> {
    let (fault, rest) = lines.trim_start_matches("samepy: ").split_once(';')?;
    let (pythons, cure) = rest.rsplit_once(';')?;
    Some(Sign::Refusal {
        fault: fault.trim_end_matches('.').to_owned(),
        pythons: pythons.split(';').map(str::to_owned).collect(),
        cure: cure.to_owned(),
    })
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
fn has_stopped(top: &Directory) -> bool {
    let time = |file: &Path| modified(&top.folder.join(file));
    // Every configure ends by writing this file.
    let ended = time(Path::new("CMakeFiles/cmake.check_cache"));
    let Some(generated) = top.tree().generated_at() else {
        return top.cache.entry("CMAKE_CACHEFILE_DIR").is_some();
    };
    let Some(ended) = ended.filter(|_| top.is_in_place) else { return false };
    if let Some(started) = top.tree().started_at() {
        return started > generated;
    }
    // A configure has read an edit, or ended long after the last one that generated.
    let source =
        top.cache.value("CMAKE_HOME_DIRECTORY").map(|it| Path::new(it).join("CMakeLists.txt"));
    let edits = [
        time(Path::new(cache::FILE_NAME)).and_then(|it| it.checked_sub(Duration::from_millis(100))),
        source.and_then(|it| time(&it)),
    ];
    edits.iter().flatten().any(|&edit| generated < edit && edit <= ended)
        || ended.duration_since(generated).is_ok_and(|gap| gap > Duration::from_secs(5))
}
