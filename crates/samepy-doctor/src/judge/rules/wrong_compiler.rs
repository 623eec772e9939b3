//! A compiler for another processor than the target's Python.

use itertools::Itertools;
use samepy_python::Installation;
use samepy_python::recognise::Abi;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::{Build, verb};
use crate::read::binary::{ObjectFile, processor};
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "wrong-compiler",
        summary: "The compiler is for another processor than the target's Python",
        explanation: "The modules would get the target's suffix, and code that the target cannot run. Use \
            the toolchain file that goes with `--target-python`.",
    },
    stops_a_build: true,
    check: Check::Case(|trial| trial.builds.iter().filter_map(finding).collect()),
};

fn finding(build: &Build) -> Option<Finding> {
    let (own, compiled) = (processors_of(build.target?), build.generated.toolchain.processors());
    let users =
        build.targets().iter().enumerate().filter(|(index, _)| build.usage.uses_python(*index));
    let targets = users.map(|(_, target)| target).collect_vec();
    if targets.is_empty()
        || own.is_empty()
        || compiled.is_empty()
        || compiled.iter().any(|it| own.contains(it))
    {
        return None;
    }
    let (own, compiled) = (listed(&own), listed(&compiled));
    let message = format!(
        "{} {} compiled for {compiled}, but the target's Python, {}, is for {own}",
        build.described(&targets),
        verb(&targets, "is", "are"),
        build.own.as_ref()?.described(),
    );
    let help = format!(
        "configure afresh with a toolchain file for {own}, or give --target-python a Python for {compiled}"
    );
    Some(RULE.finding(Severity::Error, message).help(help))
}

/// A suffix for macOS names none, so there the slices of the Python's own files tell.
fn processors_of(python: &Installation) -> Vec<&'static str> {
    let in_files = || {
        let program = python.base_prefix.join("bin").join(Abi::of(python).series()?);
        let mut files = python.shared_library.iter().chain([&program]);
        Some(files.find_map(|file| ObjectFile::open(file).ok())?.platform.processors)
    };
    python.processor().and_then(processor).map(|it| vec![it]).or_else(in_files).unwrap_or_default()
}
