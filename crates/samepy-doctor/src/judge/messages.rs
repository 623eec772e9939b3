//! From a log's known messages to findings. The table names each one's rule, meaning and cure.

use itertools::Itertools;
use samepy_report::{Finding, Place, Severity};

use super::artifact::{Obstacle, obstacles};
use super::rules::{self, missing_module, python_not_found};
use super::trial::Trial;
use crate::evidence::traceback::Witness;
use crate::evidence::{Logged, Sign, import};
use crate::read::log::Weight;

/// CMake gives its reasons within this many lines of "Could NOT find".
const NEAR: usize = 16;

pub fn findings(trial: &Trial) -> Vec<Finding> {
    let all = &trial.case.messages;
    let is_advice = |logged: &Logged| {
        trial
            .case
            .signs
            .iter()
            .any(|it| matches!(it, Sign::NotFound { place, .. } if explains(logged, place)))
    };
    let is_covered = |logged: &Logged| {
        let mut earlier = all
            .iter()
            .filter(|it| it.said.index < logged.said.index && it.is_harmless <= logged.is_harmless);
        earlier.any(|it| it.said.message().covers.contains(&logged.said.message().rule))
    };
    let own = all.iter().filter(|it| {
        it.said.message().weight == Weight::Cause && !is_advice(it) && !is_covered(it)
    });
    let own = own.map(|it| (it, on_this_machine(trial, it))).collect_vec();
    // One failure may print several wordings, and only one of them has the traceback.
    let followed =
        own.iter().filter(|it| it.1.is_some()).map(|it| it.0.said.meaning()).collect_vec();
    let own = own
        .into_iter()
        .filter(|(logged, local)| local.is_some() || !followed.contains(&logged.said.meaning()));
    own.filter_map(|(logged, local)| finding(trial, logged, local))
        .unique_by(|it| it.message.clone())
        .collect()
}

fn explains(logged: &Logged, search: &Place) -> bool {
    logged.said.message().rule == python_not_found::RULE.doc.name
        && (search.line..search.line + NEAR).contains(&logged.place.line)
}

/// What to do about the failed search at a place: the most special message at or below it tells.
pub fn advice_on(trial: &Trial, search: &Place) -> Option<String> {
    let is_another = |line| {
        let mut signs = trial.case.signs.iter();
        signs.any(|it| matches!(it, Sign::NotFound { place, .. } if place.line > search.line && place.line <= line))
    };
    let own =
        trial.case.messages.iter().filter(|it| explains(it, search) && !is_another(it.place.line));
    let logged = own.min_by_key(|it| it.said.index)?;
    Some(format!("{}; {}", logged.said.meaning(), cure(trial, logged)))
}

fn cure(trial: &Trial, logged: &Logged) -> String {
    let Some(package) = logged.said.package() else { return logged.said.cure() };
    if logged.scene.is_isolated {
        return format!(
            "{}: {}",
            missing_module::ISOLATED,
            missing_module::as_requirement(&package)
        );
    }
    let is_local = logged.followed.as_ref().is_some_and(|it| it.may_be_local);
    let holders =
        if is_local { import::holders(trial.machine.host, &package, None) } else { Vec::new() };
    [logged.said.cure()].into_iter().chain(missing_module::who_has(&holders)).join("; ")
}

fn finding(trial: &Trial, logged: &Logged, local: Option<Finding>) -> Option<Finding> {
    let said = &logged.said;
    let rule = rules::ALL.iter().find(|rule| rule.doc.name == said.message().rule)?;
    let module = said.package().filter(|_| rule.doc.name == missing_module::RULE.doc.name);
    let finding = match (local, module) {
        (Some(finding), _) => finding,
        (None, Some(name)) => missing_module::of_log(trial, logged, &name),
        (None, None) => rule.finding(Severity::Error, said.meaning()).help(cure(trial, logged)),
    };
    let severity = if logged.is_harmless { Severity::Note } else { Severity::Error };
    Some(Finding { severity, ..finding }.at(logged.place.clone()))
}

/// What the files here show, if that is the very failure which the text has.
fn on_this_machine(trial: &Trial, logged: &Logged) -> Option<Finding> {
    let followed = logged.followed.as_ref()?;
    let (attempt, host) = (followed.attempt.as_ref()?, trial.machine.host);
    let is_said = |name: &str| {
        logged
            .said
            .values()
            .any(|it| it == name || name.strip_suffix(it).is_some_and(|it| it.ends_with('.')))
    };
    let is_it = |it: &Obstacle| match it.names.is_empty() {
        true => it.finding.rule == logged.said.message().rule,
        false => it.names.iter().any(|name| is_said(name)),
    };
    let located = || {
        let mut absences = attempt.absences.iter().filter(|it| is_said(&it.name));
        absences.find_map(|it| missing_module::located(host, attempt, it))
    };
    let finding = obstacles(host, attempt, |_| true)
        .into_iter()
        .find(is_it)
        .map(|it| it.finding)
        .or_else(located)?;
    let is_guess = matches!(followed.python, Some((_, Witness::Shell)));
    Some(finding.details(is_guess.then(|| {
        format!(
            "the text does not show which Python ran, so this is for {}; --python names another",
            attempt.python.described()
        )
    })))
}
