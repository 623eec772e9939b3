//! Custom commands, tests and install steps with a word that is another installation's.

use itertools::Itertools;
use samepy_python::recognise::path::slashed;
use samepy_python::recognise::{Owner, Part};
use samepy_report::{Finding, Severity};

use super::RULE;
use super::remedy::a_pin_would_steer;
use super::targets::Stray;
use crate::judge::build::Build;
use crate::judge::origin::{Origin, definitions};
use crate::judge::trial::Trial;
use crate::read::generated::Step;
use crate::text::listed;

/// `strays` are those of the targets, which a command may only be copying.
pub fn check(trial: &Trial, build: &Build, strays: &[Stray]) -> Vec<Finding> {
    // A cross build may run either side's Python, so both must be known.
    let Some(own) = &build.own else { return Vec::new() };
    let mut foreign: Vec<(Owner, Vec<Step>)> = Vec::new();
    for step in build.generated.steps().filter(|step| step.run.part.is_core()) {
        let (part, value) = (&step.run.part, &step.run.value);
        if let Some((_, steps)) = foreign
            .iter_mut()
            .find(|(_, steps)| steps.iter().take(1).any(|it| it.run.value == *value))
        {
            steps.push(step);
            continue;
        }
        let python = build.machine.identify(part, value).owner;
        let is_sound = python.same_installation(own)
            || python.same_installation(&build.python)
            || python.abi.is_python2()
            // A build may make a Python for a job of its own, and may name what it has yet to make.
            || (*part != Part::Suffix && (build.holds(value) || build.machine.lacks(value)))
            || (*part != Part::Interpreter && strays.iter().any(|it| it.python.same_installation(&python)));
        if !is_sound {
            foreign.push((python, vec![step]));
        }
    }
    foreign
        .iter()
        .take(8)
        .filter_map(|(python, steps)| finding(trial, build, own, python, steps))
        .collect()
}

fn finding(
    trial: &Trial,
    build: &Build,
    own: &Owner,
    python: &Owner,
    steps: &[Step],
) -> Option<Finding> {
    let (part, value) = steps.first().map(|step| (&step.run.part, &step.run.value))?;
    let who = steps.iter().map(|step| step.runner.to_string()).unique().collect_vec();
    let ending = if who.len() == 1 { "s" } else { "" };
    let (predicate, help) = match part {
        Part::Interpreter => (format!("run{ending}"), "use ${Python3_EXECUTABLE} in that command"),
        _ => (
            format!("use{ending} the {part} of"),
            "take the value from the search for Python, as in ${Python3_INCLUDE_DIRS}",
        ),
    };
    let who = build.within(listed(&who));
    let message =
        format!("{who} {predicate} {}, but {}", python.described(), build.expectation(own));
    // Only a compiler's flag shows that the other Python ends up in what is built.
    let severity =
        if steps.iter().any(|step| step.run.is_flag) { Severity::Error } else { Severity::Warning };
    let origin = Origin::of(build, &[value]);
    let replacement = |_: &str| match part {
        Part::Interpreter => build.python.executable.clone(),
        Part::Headers => Some(slashed(build.installation()?.include_dir.as_ref()?)),
        Part::Library => Some(slashed(build.installation()?.library()?)),
        _ => None,
    };
    let cure =
        definitions(&[(&origin, replacement)]).and_then(|settings| trial.cure_in(build, settings));
    let finding = RULE.finding(severity, message).detail(format!("{part}: {value}"));
    let finding = finding.cause(format!("it comes from {origin}"));
    Some(match cure {
        None if a_pin_would_steer(trial, build, &origin) => finding
            .cure(trial.cure_in(build, Vec::new()))
            .help(format!("if that changes nothing, {help}")),
        cure => finding.cure(cure).help(help),
    })
}
