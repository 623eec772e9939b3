//! The one judge: from evidence to findings, for doctor and for the verdict alike.
//!
//! A [`Trial`] says which Python each claim of a case is about, and which one the build should have.
//! Each of the `rules` asks it a question. `artifact` puts modules, wheels and installed trees before
//! the same rules.

pub mod artifact;
mod build;
mod cause;
mod cure;
mod goal;
mod group;
mod home;
mod installable;
mod libraries;
mod load;
mod messages;
mod origin;
mod outcome;
mod reach;
mod rules;
mod sources;
mod trial;
mod unresolved;

use std::cmp::Reverse;

use itertools::Itertools;
use samepy_report::{Finding, Severity, counted};

pub use outcome::{Evidence, Report, Row, table};
pub use rules::DOCS as RULES;
pub use rules::unproved::finding as unproved;

use crate::evidence::{Case, Kind};
use crate::machine::Machine;
use crate::wanted::Wanted;
use rules::Check;
use trial::Trial;

pub fn judge(case: &Case, machine: &Machine, wanted: Option<&Wanted>) -> Report {
    let uses = trial::uses(case, machine);
    let trial = Trial::new(case, machine, wanted, &uses);
    let mut findings = Vec::new();
    for rule in rules::ALL {
        if let Check::Case(check) = rule.check {
            findings.extend(check(&trial));
        }
    }
    findings.extend(messages::findings(&trial));
    for rule in rules::ALL {
        if let Check::Review(review) = rule.check {
            review(&trial, &mut findings);
        }
    }
    findings.extend(cure::note_on_moving(case).filter(|_| findings.iter().any(Finding::fails)));
    for finding in &mut findings {
        if !may_stop(case, finding) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
    findings.sort_by_key(|finding| Reverse(finding.severity));
    Report {
        pythons: trial.groups.iter().map(group::Group::row).collect(),
        unseen: [case.unseen.clone(), trial.unseen.take()].concat(),
        failure: case.failure,
        checked: checked(&trial),
        is_unexplained: findings.iter().any(|it| rules::failed_build::RULE.made(it)),
        findings,
        python: trial.searched.clone().map(|it| it.owner).filter(|_| !case.circumstances.is_cross),
        ..Report::new(&case.subject, case.kind)
    }
}

fn checked(trial: &Trial) -> String {
    let case = trial.case;
    let searches = case.claims.iter().filter(|it| it.consumer.family().is_some());
    let searches = searches.map(|it| it.who()).unique().count();
    let counts = [
        (searches, "find module"),
        (trial.builds.iter().map(|it| it.targets().len()).sum(), "target"),
        (trial.builds.len().saturating_sub(1), "sub-build"),
        (case.modules.len(), "built module"),
        (case.installed.len(), "installed path"),
        (if case.kind == Kind::Log { case.claims.len() } else { 0 }, "named file"),
    ];
    let counts = counts
        .into_iter()
        .filter(|it| it.0 > 0 && (!case.claims.is_empty() || !case.installed.is_empty()));
    counts.map(|(count, noun)| counted(count, noun)).join(", ")
}

/// In a pinned directory an error stops the build, which only some rules may do.
fn may_stop(case: &Case, finding: &Finding) -> bool {
    let circumstances = &case.circumstances;
    let is_stopping = || rules::ALL.iter().any(|rule| rule.made(finding) && rule.stops_a_build);
    !circumstances.is_pinned
        || case.failure.is_some()
        || (!circumstances.allows_mixed && is_stopping())
}
