//! Is there one Python, and is it the one that is wanted?

use samepy_cmake::names::Family;
use samepy_python::recognise::{Part, path};
use samepy_report::{Finding, Severity};

use super::group::Group;
use super::{Ask, Trial, Use, cause, explained, ignored, targets};
use crate::claim::{Case, Consumer};
use crate::machine::{Access, Machine, Python};
use crate::report::{self, distinct, table};
use crate::rules;
use crate::wanted::Wanted;

/// The Python that the fix should pin: the one that was asked for, or else the likeliest.
pub fn goal(
    wanted: Option<&Wanted>,
    asks: &[Ask],
    groups: &[Group],
    machine: &Machine,
    case: &Case,
) -> Python {
    // Another machine's build is best mended with one of its own Pythons.
    if let Some(python) = wanted.and_then(Wanted::named).filter(|_| machine.access != Access::Text)
    {
        return python.clone();
    }
    let mut used: Vec<_> = groups.iter().flat_map(Group::interpreters).collect();
    let asked = asks.iter().filter(|ask| ask.given.part().is_none_or(|it| it == Part::Interpreter));
    let as_used = |ask: &Ask| {
        used.iter().find(|it| it.executable == ask.python.executable).unwrap_or(&ask.python).clone()
    };
    let mut candidates: Vec<_> =
        asked.filter(|ask| !machine.lacks(&ask.given.value)).map(as_used).collect();
    let (active, default) = (machine.active(), machine.on_path("python3"));
    let is = |python: &Python, other: &Option<Python>| {
        other.as_ref().is_some_and(|it| it.same_environment(python))
    };
    // What is not the default Python was probably chosen on purpose.
    let is_too_old = |python: &Python| python.abi.version.is_some_and(|it| it < case.minimum());
    used.sort_by_key(|it| (is_too_old(it), !is(it, &active), !it.is_venv(), is(it, &default)));
    candidates.extend(used.into_iter().chain(groups.iter().map(|it| it.python.clone())));
    let suits = |python: &&Python| wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi));
    let installed = || wanted.filter(|_| machine.access != Access::Text)?.installed();
    candidates
        .iter()
        .find(suits)
        .or_else(installed)
        .or(candidates.first())
        .cloned()
        .unwrap_or_default()
}

/// `in_targets` are the mixes that the verdict has found.
pub fn check(trial: &Trial, in_targets: Vec<Finding>) -> Vec<Finding> {
    let mut findings: Vec<_> =
        mixes(trial, in_targets).into_iter().chain(ignored::check(trial)).collect();
    match trial.wanted {
        Some(_) if findings.iter().any(|finding| finding.severity == Severity::Error) => {}
        Some(wanted) => findings.extend(unwanted(trial, wanted)),
        None if findings.iter().any(Finding::fails) => {}
        None => findings.extend(unexpected(trial)),
    }
    findings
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

fn tabled(
    trial: &Trial,
    rule: &'static str,
    severity: Severity,
    message: String,
    strays: &[&Use],
) -> Finding {
    let finding =
        Finding { details: table(&trial.rows), ..trial.finding(rule, severity, message, strays) };
    explained(finding, &cause::of(trial, strays, &trial.goal), &trial.fix_for(strays))
}

/// Where the searches agree, the verdict says more of a target's stray than a table of Pythons would.
fn mixes(trial: &Trial, in_targets: Vec<Finding>) -> Vec<Finding> {
    let Some(table) = mixed(trial) else { return in_targets };
    let strays = strays(trial);
    let is_the_goal =
        targets::searched_python(trial).is_some_and(|it| it.same_installation(&trial.goal));
    let is_covered = is_the_goal && strays.iter().all(|it| targets::covers(it));
    // It passes a target that has Python 2 alone.
    let is_passed =
        !trial.case.circumstances.is_cross && strays.iter().all(|it| it.python.abi.is_python2());
    if is_covered && (is_passed || !in_targets.is_empty()) { in_targets } else { vec![table] }
}

fn mixed(trial: &Trial) -> Option<Finding> {
    let targets = trial.groups.iter().filter(|group| group.is_target).count();
    let count = targets.max(trial.groups.len() - targets);
    let message = format!("this build uses {count} Pythons");
    if count < 2 {
        return None;
    }
    let strays = strays(trial);
    if strays.iter().all(|it| it.python.abi.is_python2()) && asks_for_python2(trial, &strays) {
        let message = format!("{message}: the project asks for Python 2 as well");
        let finding = trial.finding(rules::MIXED, Severity::Note, message, &strays);
        return Some(finding.help("if it should have one, raise the version in that search"));
    }
    if let Some(first) =
        strays.first().filter(|_| strays.iter().all(|it| it.claim.part == Part::Dependency))
    {
        let (name, python) = (path::file_name(&first.claim.value), first.python.abi);
        let finding = Finding {
            details: table(&trial.rows),
            ..trial.finding(rules::MIXED, Severity::Error, message, &strays)
        };
        let help = format!(
            "no pin can mend this: use a build of that library for {}, or switch to {python}",
            trial.goal.abi.without_patch()
        );
        return Some(
            report::explained(finding, &[format!("{name} is built for {python}")], None).help(help),
        );
    }
    // A pin steers searches and commands, but not a path that is written out.
    let places: Option<Vec<_>> = distinct(strays.iter().map(|it| &it.claim.value))
        .into_iter()
        .take(4)
        .map(|it| Some(format!("{it} is written out at {}", targets::place_of(trial, it)?)))
        .collect();
    if let Some(causes) = places.filter(|_| {
        strays.iter().all(|it| matches!(it.claim.consumer, Consumer::Target(_) | Consumer::Line(_)))
    }) {
        let finding = Finding {
            details: table(&trial.rows),
            ..trial.finding(rules::MIXED, Severity::Error, message, &strays)
        };
        return Some(
            report::explained(finding, &causes, None)
                .help("use ${Python3_EXECUTABLE} or Python3::Module there"),
        );
    }
    let finding = tabled(trial, rules::MIXED, Severity::Error, message, &strays);
    Some(match strays.iter().all(|it| matches!(it.claim.consumer, Consumer::Target(_))) {
        true => finding.help("if that changes nothing, take the path out of the project's CMake code or flags, and use Python3::Module or ${Python3_EXECUTABLE}"),
        false => finding,
    })
}

fn asks_for_python2(trial: &Trial, strays: &[&Use]) -> bool {
    let mut minimums = trial.case.circumstances.minimums.iter();
    minimums.any(|(package, minimum)| {
        minimum.is_python2()
            && strays.iter().any(|it| it.claim.consumer == Consumer::Search(package))
    })
}

fn unwanted(trial: &Trial, wanted: &Wanted) -> Option<Finding> {
    let hosts = trial.groups.iter().filter(|group| !group.is_target);
    let group = hosts.min_by_key(|group| group.python.abi.is_python2())?;
    let used = group.interpreters().next().unwrap_or(group.python.clone());
    let severity = if trial.suits_wanted(&group.python) {
        // The same installation builds the same modules, but from other packages.
        let named = trial.named().filter(|_| used.environment.is_some())?;
        if group.interpreters().any(|it| it.same_environment(named)) {
            return None;
        }
        if used.is_venv() && named.is_venv() { Severity::Warning } else { Severity::Note }
    } else {
        Severity::Error
    };
    let message = format!("this build uses {}, not {}", used.described(), wanted.described());
    Some(tabled(trial, rules::WRONG, severity, message, &trial.host_uses()))
}

/// With no `--python` and nothing passed, the shell still hints at what the user expects.
fn unexpected(trial: &Trial) -> Option<Finding> {
    let circumstances = &trial.case.circumstances;
    if circumstances.is_pinned || circumstances.was_named || !trial.asks.is_empty() {
        return None;
    }
    let search = trial.interpreters().find(|it| it.claim.consumer.family().is_some())?;
    if trial.case.holds(&search.claim.value) {
        return None;
    }
    let (expected, severity, what) = match trial.machine.active() {
        // The deprecated module hides whether its interpreter was passed.
        Some(active) if trial.case.searched(Family::Legacy) => {
            (active, Severity::Note, "the active environment")
        }
        Some(active) => (active, Severity::Warning, "the active environment"),
        None => {
            let first = trial
                .machine
                .on_path("python3")
                .filter(|it| cause::passed_over(trial, search, it).is_some())?;
            (first, Severity::Note, "the first Python on PATH")
        }
    };
    if trial.interpreters().any(|it| it.python.same_environment(&expected)) {
        return None;
    }
    let uses = trial.host_uses();
    let message = format!(
        "this build uses {}, but {what} is {}",
        search.python.described(),
        expected.described()
    );
    let finding = trial.finding(rules::WRONG, severity, message, &uses);
    Some(explained(finding, &cause::of(trial, &uses, &expected), &trial.pin_command(&expected, "")))
}
