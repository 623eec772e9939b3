//! Why a consumer has another Python than it should.

use itertools::Itertools;
use samepy_cmake::names::{self, Family};
use samepy_python::recognise::{Abi, Part, layout, path};

use super::trial::{Trial, Use};
use crate::claim::{Consumer, Given};
use crate::evidence::Kind;
use crate::machine::Python;
use crate::text::listed;

pub fn of(trial: &Trial, strays: &[&Use], goal: &Python) -> Vec<String> {
    // Targets and binding libraries follow the searches, and headers follow the interpreter.
    let searches: Vec<_> =
        strays.iter().copied().filter(|it| it.claim.consumer.family().is_some()).collect();
    let interpreters = searches.iter().filter(|it| it.claim.part == Part::Interpreter);
    let whole = interpreters.map(|it| it.claim.consumer.family()).unique().collect_vec();
    let leads = |it: &&&Use| {
        it.claim.part == Part::Interpreter || !whole.contains(&it.claim.consumer.family())
    };
    let mut causes = match searches.is_empty() {
        false => searches
            .iter()
            .filter(leads)
            .take(16)
            .flat_map(|it| of_search(trial, it, goal))
            .unique()
            .collect_vec(),
        true => strays.iter().take(1).map(|it| of_follower(trial, it)).collect(),
    };
    causes.truncate(4);
    causes
}

fn of_search(trial: &Trial, stray: &Use, goal: &Python) -> Vec<String> {
    let claim = stray.claim;
    if let Some(sub_build) = &claim.sub_build {
        let reason = "a CMake that another starts inherits no -D, so it searched for itself";
        return vec![format!("the Python was not forwarded to the {sub_build}: {reason}")];
    }
    if stray.now.is_some() && !layout::is_shim(&claim.value) {
        return vec![format!(
            "the cache is stale: {} has changed since {} recorded it",
            claim.value, claim.consumer
        )];
    }
    if let Some(cause) = supplied(trial, stray) {
        return vec![cause];
    }
    let specific = [
        too_old(trial, stray, goal),
        apart_from_interpreter(trial, stray),
        own_pybind11_search(trial, stray),
        inputs(trial, stray),
        passed_over(trial, stray, goal),
    ];
    let causes: Vec<_> = specific.into_iter().flatten().collect();
    if causes.is_empty() { vec![unguided(trial, stray)] } else { causes }
}

/// Code that runs before the search, such as vcpkg's wrapper of `find_package`, has chosen for it.
fn supplied(trial: &Trial, stray: &Use) -> Option<String> {
    let (circumstances, value) = (&trial.case.circumstances, &stray.claim.value);
    let is_vcpkgs = circumstances
        .vcpkg
        .as_ref()
        .is_some_and(|folder| path::is_inside(value, folder))
        || ["/vcpkg_installed/", "/vcpkg/installed/"].iter().any(|folder| value.contains(folder));
    if is_vcpkgs {
        return Some(format!(
            "vcpkg's toolchain wraps find_package, and gives {} its own Python's {}",
            stray.claim.consumer, stray.claim.part
        ));
    }
    let (name, _) = circumstances.found_inputs.iter().find(|(_, found)| found == value)?;
    Some(format!(
        "the project or its toolchain file, as vcpkg's wrapper of find_package does, looks for {name} itself before the search"
    ))
}

fn too_old(trial: &Trial, stray: &Use, goal: &Python) -> Option<String> {
    let minimums = trial.case.circumstances.minimums.iter();
    let own = minimums.filter(|(package, _)| stray.claim.consumer == Consumer::Search(package));
    let (_, minimum) = own.max_by_key(|(_, minimum)| minimum.version)?;
    (minimum.version? > goal.abi.version?)
        .then(|| format!("the project asks {} for {minimum} or later", stray.claim.consumer))
}

/// Headers or a library that do not go with their own family's interpreter.
fn apart_from_interpreter(trial: &Trial, stray: &Use) -> Option<String> {
    let Consumer::Search(package) = stray.claim.consumer else { return None };
    let family = stray.claim.consumer.family();
    let is_passed = |given: &Given| {
        given.family == family && given.part().is_some_and(|part| part != Part::Interpreter)
    };
    if stray.claim.part == Part::Interpreter || trial.case.given.iter().any(is_passed) {
        return None;
    }
    let has_interpreter = trial.interpreters().any(|it| it.claim.consumer.family() == family);
    Some(if package == "PythonLibs" && trial.case.circumstances.classic_pybind11 {
        "the cache is stale: pybind11 kept the library of an earlier interpreter".to_owned()
    } else if package == "PythonLibs" {
        "FindPythonLibs ignores the interpreter: it takes the first library and headers that it finds, of any version if it runs before FindPythonInterp, and keeps them when the interpreter changes".to_owned()
    } else if has_interpreter && trial.case.circumstances.found_together.contains(&package) {
        format!(
            "the cache is stale: Find{package} kept its headers and library when the interpreter changed"
        )
    } else {
        format!(
            "Find{package} was asked for Development without the Interpreter component, and such a search ignores {package}_EXECUTABLE"
        )
    })
}

fn own_pybind11_search(trial: &Trial, stray: &Use) -> Option<String> {
    let follows = |it: &Use| {
        it.claim.consumer == Consumer::Bindings("pybind11")
            && it.claim.part.is_core()
            && it.python.same_installation(&stray.python)
    };
    let is_classic = trial.case.circumstances.classic_pybind11;
    let has_modern = trial.case.searched(Family::Python3) || trial.case.searched(Family::Python);
    let cause = match stray.claim.consumer.family()? {
        Family::Legacy if is_classic && stray.claim.part == Part::Interpreter && has_modern => {
            "pybind11 was loaded before any search with FindPython or FindPython3, so it ran FindPythonInterp itself"
        }
        Family::Python
            if !is_classic
                && trial.case.searched(Family::Python3)
                && trial.uses.iter().any(follows) =>
        {
            "pybind11 follows FindPython, and runs it itself if it is loaded before any other search"
        }
        _ => return None,
    };
    Some(cause.to_owned())
}

/// What the user passed, and why it did not reach this search.
fn inputs(trial: &Trial, stray: &Use) -> Option<String> {
    let (search, family) = (&stray.claim.consumer, stray.claim.consumer.family()?);
    let chosen = trial.case.given.iter().filter(|given| given.chooses());
    let (own, others): (Vec<_>, Vec<_>) = chosen.partition(|given| given.family == Some(family));
    let points_here = |given: &&&Given| {
        trial
            .asks
            .iter()
            .any(|ask| ask.given == **given && ask.python.same_environment(&stray.python))
    };
    if let Some(given) = own.iter().find(points_here) {
        let effect = match trial.asks.iter().all(|ask| ask.python.same_installation(&stray.python))
        {
            true => "it stays in the cache until it is replaced",
            false => "the other inputs do not override it",
        };
        return Some(format!("{given} was passed, and {effect}"));
    }
    if let Some(given) =
        own.iter().find(|given| given.part().is_none_or(|part| part == stray.claim.part))
    {
        let reason = match given.meaning {
            "EXECUTABLE" if !path::is_absolute(&given.value) => "it is not an absolute path",
            "ROOT_DIR" | "FIND_VIRTUALENV" => {
                "it is only a hint, which loses to a cached result, to a later `set`, and to any other Python if it leads to none that suits"
            }
            _ => "the project overrides it, or the configure that it was passed to failed",
        };
        return Some(format!("{search} passed over {}: {reason}", given.name));
    }
    let first = others.first().filter(|_| own.is_empty())?;
    let names = others.iter().map(|given| given.name.as_str()).unique().collect_vec();
    let twin = names::by_suffix(first.meaning).and_then(|it| it.name_in(family));
    let reads = twin.unwrap_or(format!("{}_EXECUTABLE", family.prefix()));
    let (verb, them) = if names.len() == 1 { ("was", "it") } else { ("were", "them") };
    let cause = format!("only {} {verb} passed, and {search} does not read {them}", listed(&names));
    Some(if stray.claim.part == Part::Interpreter {
        format!("{cause}: it reads {reads}")
    } else {
        cause
    })
}

/// The ways in which CMake's own search goes past the Python that comes first.
pub fn passed_over(trial: &Trial, stray: &Use, goal: &Python) -> Option<String> {
    let (claim, circumstances) = (stray.claim, &trial.case.circumstances);
    let family = claim.consumer.family()?;
    if trial
        .case
        .given
        .iter()
        .any(|given| given.family == Some(family) && given.meaning == "EXECUTABLE")
    {
        return None;
    }
    if layout::is_shim(&claim.value) {
        return Some(shim(stray));
    }
    if family == Family::Legacy || claim.part != Part::Interpreter {
        return None;
    }
    if goal.abi.free_threaded == Some(true)
        && stray.python.abi.free_threaded != Some(true)
        && circumstances.skips_free_threaded
    {
        return Some(format!(
            "this CMake passes over a free-threaded Python unless {}_EXECUTABLE names it",
            family.prefix()
        ));
    }
    let is_newer =
        stray.python.abi.version.zip(goal.abi.version).is_some_and(|(used, goal)| used > goal);
    // A Python that only another family was told of is not among those that this one compares.
    let nearby = [trial.machine.active(), trial.machine.on_path("python3")];
    let was_in_view = trial.asks.is_empty()
        || trial.asks.iter().any(|ask| ask.given.family == Some(family))
        || nearby.iter().flatten().any(|python| python.same_environment(goal));
    let minimum = circumstances.old_minimum.as_ref().filter(|_| is_newer && was_in_view)?;
    Some(format!(
        "cmake_minimum_required(VERSION {minimum}) leaves policy CMP0094 old, so the highest version wins over PATH order and an active venv"
    ))
}

pub fn shim(stray: &Use) -> String {
    let (path, runs) = (&stray.claim.value, stray.python.described());
    match is_versioned(path) {
        true => format!(
            "CMake tries versioned names first, and took the shim {path}, which runs {runs}"
        ),
        false => format!(
            "the shim {path} runs whichever Python the version manager selects in that folder and shell, which was {runs}"
        ),
    }
}

/// `python3.11`, and not `python` or `python3`.
pub fn is_versioned(program: &str) -> bool {
    Abi::of_name(path::file_name(program)).is_some()
}

fn unguided(trial: &Trial, stray: &Use) -> String {
    let searches = trial.uses.iter().filter(|it| it.claim.sub_build.is_none());
    let families = searches.filter_map(|it| it.claim.consumer.family()).unique().collect_vec();
    let name = |family: &Family| match family {
        Family::Legacy => "the deprecated FindPythonInterp (PYTHON_EXECUTABLE)".to_owned(),
        modern => format!("Find{0} ({0}_EXECUTABLE)", modern.prefix()),
    };
    let search = &stray.claim.consumer;
    let is_another_result =
        |it: &Use| it.claim.consumer == *search && !it.python.same_installation(&stray.python);
    if trial.case.circumstances.is_pinned {
        "the build directory is pinned to it, or the project points a search away from the pin"
            .to_owned()
    } else if families.len() > 1 && trial.groups.len() > 1 {
        let names: Vec<_> = families.iter().map(name).collect();
        format!("{} search independently, and each reads only its own input", listed(&names))
    } else if trial.case.kind != Kind::Log && !trial.interpreters().any(is_another_result) {
        format!(
            "{search} took the first Python that it found at the first configure, and keeps it: the cache is stale once you activate another environment or change PATH"
        )
    } else if trial.groups.len() > 1 {
        format!("{search} ran more than once, with different inputs or versions")
    } else {
        format!("{search} took the first Python that it found, or the one that it was given")
    }
}

fn of_follower(trial: &Trial, stray: &Use) -> String {
    let value = &stray.claim.value;
    if let Some(sub_build) = &stray.claim.sub_build {
        return format!(
            "the {sub_build} has not been built since the Python changed, or was not told of it"
        );
    }
    match &stray.claim.consumer {
        Consumer::Bindings(name) => {
            format!("the cache is stale: {name} keeps what it learnt from an earlier Python")
        }
        Consumer::Entry(name) if trial.case.circumstances.named_entries.contains(name) => {
            format!("{name} is set to {value}")
        }
        Consumer::Entry(name) => {
            format!(
                "{name} was found apart from the search for Python, or is stale: left from an earlier configure"
            )
        }
        Consumer::Samepy(name) => format!("{name} has {value}"),
        Consumer::Target(_) | Consumer::Step(_) => {
            format!(
                "the project or a dependency names {value} itself, or the last configure failed and left older build files"
            )
        }
        Consumer::Line(_) | Consumer::Search(_) => {
            format!(
                "{value} came from no search: it is hard-coded, stale in the cache, or from another `python` on PATH"
            )
        }
    }
}
