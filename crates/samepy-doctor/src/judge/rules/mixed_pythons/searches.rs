//! Searches, and the other choices of a Python, that disagree.

use itertools::Itertools;
use samepy_python::recognise::Part;
use samepy_python::recognise::path::file_name;
use samepy_report::{Finding, Severity};

use super::RULE;
use crate::claim::Consumer;
use crate::judge::cause;
use crate::judge::group::Group;
use crate::judge::origin::Origin;
use crate::judge::outcome::table;
use crate::judge::trial::{Trial, Use};

pub fn check(trial: &Trial) -> Option<Finding> {
    let targets = trial.groups.iter().filter(|group| group.is_target).count();
    let count = targets.max(trial.groups.len() - targets);
    let message = format!("this build uses {count} Pythons");
    let strays = strays(trial);
    let choices = strays.iter().copied().filter(|it| it.is_choice).collect_vec();
    let first = choices.first().filter(|_| count > 1)?;
    if choices.iter().all(|it| it.python.abi.is_python2()) && asks_for_python2(trial, &choices) {
        let finding = RULE
            .finding(Severity::Note, format!("{message}: the project asks for Python 2 as well"));
        return Some(
            trial
                .placed(finding, &choices)
                .help("if it should have one, raise the version in that search"),
        );
    }
    let rows = trial.groups.iter().map(Group::row).collect_vec();
    let finding =
        trial.placed(RULE.finding(Severity::Error, message), &choices).details(table(&rows));
    if choices.iter().all(|it| it.claim.part == Part::Dependency) {
        let (name, python) = (file_name(&first.claim.value), first.python.abi);
        let help = format!(
            "no pin can mend this: use a build of that library for {}, or switch to {python}",
            trial.goal.abi.without_patch()
        );
        return Some(finding.cause(format!("{name} is built for {python}")).help(help));
    }
    // A pin steers searches, but not a path that is written out.
    let written = |it: &&Use| {
        let origin = Origin::of(trial.build_of(it.claim)?, &[&it.claim.value]);
        let place = origin.settable().is_empty().then_some(origin.written?.place)?;
        Some(format!("{} is written out at {place}", it.claim.value))
    };
    let is_pinned =
        |it: &&Use| trial.build_of(it.claim).is_some_and(|build| build.tree.cache.is_pinned());
    let is_beyond_a_pin =
        |it: &&Use| matches!(it.claim.consumer, Consumer::Line(_)) || is_pinned(it);
    if choices.iter().all(is_beyond_a_pin) {
        let places: Option<Vec<_>> =
            choices.iter().unique_by(|it| &it.claim.value).take(4).map(written).collect();
        if let Some(places) = places {
            return Some(finding.causes(places).help(
                "take that path out, and use what the search gives, such as ${Python3_EXECUTABLE}",
            ));
        }
    }
    Some(
        finding
            .causes(cause::of(trial, &choices, &trial.goal))
            .cure(Some(trial.cure_for(&choices))),
    )
}

/// The uses of every group but the goal's and, in a cross build, the target's.
fn strays<'a>(trial: &Trial<'a>) -> Vec<&'a Use<'a>> {
    let fitting = trial
        .groups
        .iter()
        .filter(|group| !group.is_target && group.python.same_installation(&trial.goal));
    let home = fitting
        .min_by_key(|group| !group.interpreters().any(|it| it.same_environment(&trial.goal)));
    let target = trial.groups.iter().find(|group| group.is_target);
    let is_stray =
        |group: &&Group| ![home, target].iter().flatten().any(|it| std::ptr::eq(*it, *group));
    trial.groups.iter().filter(is_stray).flat_map(|group| group.uses.iter().copied()).collect()
}

fn asks_for_python2(trial: &Trial, strays: &[&Use]) -> bool {
    let mut minimums = trial.case.circumstances.minimums.iter();
    // A pin leaves only such a search to itself.
    trial.case.circumstances.is_pinned
        || minimums.any(|(package, minimum)| {
            minimum.is_python2()
                && strays.iter().any(|it| it.claim.consumer == Consumer::Search(package))
        })
}
