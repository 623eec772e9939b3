//! The verdict on a build directory's targets, held against the Python that its searches found.

use std::path::Path;

use samepy_python::recognise::Part;
use samepy_report::{Finding, display_path};

use super::{Trial, Use};
use crate::binary::{Loader, program};
use crate::claim::{Case, Consumer};
use crate::machine::Python;
use crate::rules;
use crate::targets::Tree;
use crate::verdict::Build;

pub fn check(trial: &Trial) -> Vec<Finding> {
    let judge =
        |build: &Build, python: &Python| [build.judge(), embedders(trial, build, python)].concat();
    let mut findings = with_build(trial, judge).unwrap_or_default();
    // A fix would run in the directory that this one was copied from.
    for finding in findings.iter_mut().filter(|_| trial.case.moved.is_some()) {
        finding.details.retain(|line| !line.starts_with("fix:"));
    }
    findings
}

/// A cached folder or library does harm only through a target, and the verdict looks at those. With no
/// pin, it still counts if a target has its Python, or while no target shows which Python is compiled in.
pub fn without_idle_entries<'a>(mut uses: Vec<Use<'a>>, case: &Case) -> Vec<Use<'a>> {
    if case.directory.as_ref().is_none_or(|it| !it.generated.targets.unread.is_empty()) {
        return uses;
    }
    let is_file = |it: &Use| matches!(it.claim.part, Part::Headers | Part::Library);
    let mut compiled_in: Vec<Python> = Vec::new();
    for it in uses.iter().filter(|it| matches!(it.claim.consumer, Consumer::Target(_))) {
        if is_file(it) && !compiled_in.iter().any(|known| known.owner == it.python.owner) {
            compiled_in.push(it.python.clone());
        }
    }
    let is_idle = |it: &Use| {
        let is_unused = !compiled_in.is_empty()
            && !compiled_in.iter().any(|python| python.same_installation(&it.python));
        it.claim.part == Part::Dependency
            || (is_file(it) && (case.circumstances.is_pinned || is_unused))
    };
    uses.retain(|it| !(matches!(it.claim.consumer, Consumer::Entry(_)) && is_idle(it)));
    uses
}

/// Where a CMake file of the project or of a package spells a path out.
pub fn place_of(trial: &Trial, value: &str) -> Option<String> {
    with_build(trial, |build, _| build.place_of(value))?
}

fn with_build<T>(trial: &Trial, work: impl FnOnce(&Build, &Python) -> T) -> Option<T> {
    let (directory, python) = (trial.case.directory.as_ref()?, searched_python(trial)?);
    let tree =
        Tree { folder: &directory.folder, cache: &directory.cache, is_local: trial.case.is_local };
    let target = trial.case.target.as_ref();
    Some(work(&Build::new(&tree, &directory.generated, trial.machine, &python, target), &python))
}

/// What the programs that embed Python will get when they start.
fn embedders(trial: &Trial, build: &Build, python: &Python) -> Vec<Finding> {
    let (mut mixes, mut notes) = (Vec::new(), Vec::new());
    let loader = Loader::new(trial.machine.host);
    // A project may have hundreds of test programs, all linked alike.
    for target in build
        .embedders()
        .take(16)
        .filter(|_| trial.case.is_local && !trial.case.circumstances.is_cross)
    {
        let file = target
            .folder
            .as_ref()
            .map(|it| Path::new(it).join(&target.output))
            .filter(|it| it.is_file());
        if let Some(file) = &file {
            let shown = display_path(file, &trial.machine.host.cwd);
            mixes.extend(
                program::examine(&loader, file, &shown, None, None)
                    .into_iter()
                    .flat_map(|it| it.findings)
                    .find(|it| it.rule == rules::MIXED),
            );
        }
        if notes.is_empty() && !target.compilations.iter().any(|it| it.names_interpreter) {
            notes.extend(program::misses_venv(&target.name, file.as_deref(), python));
        }
    }
    mixes.into_iter().take(1).chain(notes).collect()
}

/// The pin's Python or the first search's, which is also the first evidence.
pub fn searched_python(trial: &Trial) -> Option<Python> {
    let group =
        trial.groups.iter().find(|group| !group.is_target && !group.python.abi.is_python2());
    let group = group.or(trial.groups.first())?;
    Some(group.interpreters().next().unwrap_or(group.python.clone()))
}

/// Whether the verdict has looked at this use, or at the target that it comes from or leads to.
pub fn covers(it: &Use) -> bool {
    let follows =
        matches!(it.claim.consumer, Consumer::Target(_) | Consumer::Entry(_) | Consumer::Module(_));
    follows && it.claim.sub_build.is_none() && it.claim.part != Part::Interpreter
}
