//! The host and the target of a cross build.

use samepy_python::{Build, Interpreter, Question, Target};

/// Scripts that run at build time are most likely to suit the target on a host of its version.
pub fn prefer_its_version(target: Option<&Target>, question: &mut Question) {
    let range = target
        .and_then(|target| Build::range(&format!("=={}.*", target.installation.series())).ok());
    question.prefers = range.map(|range| Build { free_threaded: Some(false), ..range });
}

pub(crate) fn differing_versions(python: &Interpreter, target: &Target) -> Option<String> {
    let series = target.installation.series();
    (python.series() != series).then(|| {
        format!(
            "the host's Python is {} and the target's is {series}: what the build learns by running it may not hold on the target; pass --python {series}",
            python.series()
        )
    })
}
