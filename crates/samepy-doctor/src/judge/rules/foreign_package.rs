//! Packages and tools that come from another environment than the build's interpreter.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_cmake::cache::Cache;
use samepy_python::recognise::path::{self, real, slashed};
use samepy_python::recognise::{Owner, Part, interpreter_in, layout};
use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::{Check, Rule};
use crate::claim::{Claim, Consumer};
use crate::evidence::Kind;
use crate::judge::build::Build;
use crate::judge::cure::Setting;
use crate::judge::group::Group;
use crate::judge::origin::Origin;
use crate::judge::trial::Trial;
use crate::machine::{Access, Machine, Python};
use crate::read::generated::Step;
use samepy_cmake::cache::Entry;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "foreign-package",
        summary: "A package or a tool comes from another environment",
        explanation: "NumPy, pybind11, nanobind, PyTorch or a tool such as f2py was found outside the \
            environment that the build uses, so the module is compiled against one copy and runs \
            with another. Install it in the build's environment, and configure again with the \
            printed command.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let interpreters = trial.groups.iter().flat_map(Group::interpreters).collect_vec();
    // A cross build takes its packages from either side.
    let Some(first) = interpreters.first().filter(|_| !trial.case.circumstances.is_cross) else {
        return Vec::new();
    };
    let own = interpreters.iter().find(|it| it.same_environment(&trial.goal)).unwrap_or(first);
    let cache = trial.case.directories.first().filter(|_| trial.case.is_local).map(|it| &it.cache);
    let pythonpath = trial
        .case
        .circumstances
        .pythonpath
        .iter()
        .flat_map(std::env::split_paths)
        .map(real)
        .collect_vec();
    let on_path = tools_on_path(trial, own);
    // Under a pin, a cached folder or tool matters only if something uses it.
    let claims = trial
        .uses
        .iter()
        .map(|it| it.claim)
        .filter(|it| it.consumer.is_made() || !trial.case.circumstances.is_pinned);
    let claims = claims
        .chain(&on_path)
        .filter(|it| !it.part.is_core() && trial.build_of(it).is_none_or(|it| !it.is_cross));
    let homes: HashMap<_, _> = interpreters.iter().map(|it| (&it.environment, it)).collect();
    let is_foreign = |(claim, found): &(&Claim, Python)| {
        !trial.machine.lacks(&claim.value)
            && !pythonpath.iter().any(|it| path::is_inside(&real(&claim.value), it))
            && !(homes.get(&found.environment).copied().into_iter().chain(&interpreters))
                .any(|it| sees(trial.machine, it, &claim.part, &claim.value, found))
            && !cache.is_some_and(|cache| is_projects_own(cache, own, &claim.value, found))
    };
    claims
        .unique_by(|it| (&it.value, it.sub_build.as_ref().map(|it| &it.folder)))
        .map(|it| (it, trial.machine.identify(&it.part, &it.value)))
        .filter(is_foreign)
        .unique_by(|(it, found)| {
            (&it.part, found.environment.clone(), it.sub_build.as_ref().map(|it| &it.folder))
        })
        .take(8)
        .map(|(claim, found)| finding(trial, claim, &found, own))
        .collect()
}

/// A pin puts its Python's commands first on PATH. A bare one that it lacks is some other's.
fn tools_on_path(trial: &Trial, own: &Python) -> Vec<Claim> {
    let Some(details) = own.details.as_ref().filter(|_| trial.case.circumstances.is_pinned) else {
        return Vec::new();
    };
    let claim = |build: &Build, step: Step| {
        let name = Some(&step.run.value)
            .filter(|it| !it.starts_with("python") && details.command(it).is_none())?;
        let (consumer, place) = (
            Consumer::Step(step.runner.to_string()),
            Place::whole_file(slashed(&step.source.file)),
        );
        let claim = Claim::new(
            consumer,
            step.run.part.clone(),
            &slashed(&trial.machine.program(name)?),
            place,
        );
        Some(Claim { sub_build: build.directory.sub_build.clone(), ..claim })
    };
    let steps = trial
        .builds
        .iter()
        .flat_map(|build| build.generated.steps().map(move |step| (build, step)));
    let bare = steps.filter(|(_, step)| step.run.is_bare() && !step.run.part.is_core());
    bare.unique_by(|(_, step)| &step.run.value)
        .filter_map(|(build, step)| claim(build, step))
        .collect()
}

fn finding(trial: &Trial, claim: &Claim, found: &Owner, own: &Python) -> Finding {
    let (part, value, circumstances) = (&claim.part, &claim.value, &trial.case.circumstances);
    let build = trial.build_of(claim);
    let entries =
        leading_entries(build.map(|it| it.tree.cache).or(trial.case.cache.as_deref()), value);
    let named = entries.iter().find(|it| {
        it.from_command_line
            || it.kind == "UNINITIALIZED"
            || circumstances.named_entries.contains(&it.name)
    });
    let is_source_only =
        matches!(part, Part::Package(name) if name == "pybind11" || name == "nanobind");
    let severity = match part {
        // These two work with any Python, so one that is named under a pin is taken as meant.
        _ if is_source_only && named.is_some() && circumstances.is_pinned => Severity::Note,
        _ if is_source_only
            && trial.machine.access == Access::Text
            && own.abi.agrees(found.abi) =>
        {
            Severity::Note
        }
        Part::Package(_) if !is_source_only && !own.abi.agrees(found.abi) => Severity::Error,
        _ => Severity::Warning,
    };
    let home = found.environment.as_deref().unwrap_or_default();
    let message = format!(
        "{part} comes from another environment, {home}, but this build uses {}",
        own.described()
    );
    let origin = build
        .map(|build| Origin::of(build, &[value]))
        .filter(|it| it.written.is_some() && it.settable().is_empty());
    let cause = match (named, &origin, part) {
        (Some(entry), ..) => format!("{} was passed", entry.name),
        (None, Some(origin), _) => format!("it comes from {origin}"),
        (None, None, Part::Tool(_)) => "it was the first of that name on PATH or CMAKE_PREFIX_PATH".to_owned(),
        _ => "it was found through PATH, CMAKE_PREFIX_PATH or PYTHONPATH, or is stale in the cache from an earlier Python".to_owned(),
    };
    let mut finding =
        RULE.finding(severity, message).detail(format!("{}: {value}", claim.who())).cause(cause);
    finding.place = (trial.case.kind == Kind::Log).then(|| claim.place.clone());
    // `Some(None)`: the Python is known not to have it.
    let replacement = trial.goal.details.as_ref().map(|details| match part {
        Part::Tool(name) => details.command(name),
        _ => details.package(&part.to_string()),
    });
    let setting = |entry: &&Entry| match &replacement {
        // A search might be led astray again.
        Some(Some(tool)) if entry.value == *value && matches!(part, Part::Tool(_)) => {
            Setting::Define(entry.name.clone(), slashed(tool))
        }
        _ => Setting::Unset(entry.name.clone()),
    };
    let cure = trial.cure().set(claim.sub_build.as_deref(), entries.iter().map(setting));
    match replacement {
        _ if origin.is_some_and(|it| it.package().is_none()) => {
            finding.help("ask the build's interpreter for that path")
        }
        Some(None) => {
            finding.help(format!("install {part} in {}, and then: {cure}", trial.goal.described()))
        }
        _ if entries.is_empty() && circumstances.is_pinned => {
            finding.help("ask the build's interpreter for that path")
        }
        Some(Some(_)) => finding.cure(Some(cure)),
        None => finding
            .cure(Some(cure))
            .help(format!("if that Python has no {part} yet, install it there first")),
    }
}

/// The entries that lead to a tool or into a package, such as `pybind11_DIR` and `Torch_DIR`.
fn leading_entries<'a>(cache: Option<&'a Cache>, value: &str) -> Vec<&'a Entry> {
    let site = layout::site_folder(value);
    let package = site.and_then(|site| path::ancestors(value).find(|it| path::parent(it) == site));
    let leads = |entry: &&Entry| {
        entry.kind != "INTERNAL"
            && path::is_inside(&entry.value.replace('\\', "/"), package.unwrap_or(value))
    };
    cache.into_iter().flat_map(Cache::entries).filter(leads).collect()
}

/// Whether `python` has the package or the tool at `value`, or may have.
fn sees(machine: &Machine, python: &Python, part: &Part, value: &str, found: &Owner) -> bool {
    let path = machine.real(value);
    // A vendored or a system copy belongs to no environment.
    let (Some(home), Some(own)) = (&found.environment, &python.environment) else { return true };
    if let Some(details) = &python.details {
        let has = |folders: &[PathBuf], folder: &str| {
            folders.iter().any(|it| path::same_folder(&real(it), folder))
        };
        if layout::site_folder(&path).is_some_and(|site| has(&details.package_dirs, site))
            || layout::site_folder(value)
                .is_some_and(|site| has(&details.package_dirs, &real(site)))
            || (has(&details.script_dirs, path::parent(&path)) && python.same_installation(found))
        {
            return true;
        }
    }
    let is_base = python.base.as_ref() == Some(home);
    let may_see = python.details.is_none() && (is_base || may_be_shared(home));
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

/// Whether it is in the build directory, or in a venv of `python` among the sources.
fn is_projects_own(cache: &Cache, python: &Owner, value: &str, found: &Owner) -> bool {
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
