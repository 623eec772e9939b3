//! The verdict on a build directory's targets, held against the Python that its searches found.

use samepy_python::recognise::Part;
use samepy_report::Finding;

use super::{Trial, Use};
use crate::claim::Consumer;
use crate::machine::Python;
use crate::targets::Tree;
use crate::verdict::Build;

pub fn check(trial: &Trial) -> Vec<Finding> {
    let (Some(directory), Some(python)) = (&trial.case.directory, searched_python(trial)) else {
        return Vec::new();
    };
    let tree =
        Tree { folder: &directory.folder, cache: &directory.cache, is_local: trial.case.is_local };
    let mut findings =
        Build::new(&tree, &directory.generated, trial.machine, &python, trial.case.target.as_ref())
            .judge();
    // A fix would run in the directory that this one was copied from.
    for finding in findings.iter_mut().filter(|_| trial.case.moved.is_some()) {
        finding.details.retain(|line| !line.starts_with("fix:"));
    }
    findings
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
