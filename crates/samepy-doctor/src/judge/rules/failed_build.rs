//! A failure that nothing else explains.

use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::evidence::traceback::Witness;
use crate::evidence::{Kind, Sign};
use crate::judge::trial::Trial;
use crate::read::log::Weight;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "failed-build",
        summary: "Something failed, and doctor cannot tell why",
        explanation: "The note quotes what doctor saw, and says what would let it see more. doctor judges only \
            what concerns Python, so the cause may lie elsewhere. A build directory whose last configure \
            failed still holds the targets of the one before.",
    },
    stops_a_build: false,
    check: Check::Review(review),
};

fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    if !findings.iter().any(Finding::fails) {
        findings.extend(quoted(trial).or_else(|| failure(trial)).or_else(|| mention(trial)));
    }
}

/// The first error that the table does not explain.
fn quoted(trial: &Trial) -> Option<Finding> {
    let errors = trial.case.messages.iter().filter(|it| !it.is_harmless);
    let unknown = errors.filter(|it| it.said.message().weight != Weight::Cause);
    let first = unknown.min_by_key(|it| (it.said.message().weight, it.place.line))?;
    let ran = first
        .followed
        .as_ref()
        .and_then(|it| it.python.as_ref())
        .filter(|it| it.1 == Witness::Text);
    let ran = ran.map(|(python, _)| match python.abi.is_python2() {
        true => format!(
            "it ran under {}; if the script is written for Python 3, that is the cause",
            python.described()
        ),
        false => format!("it ran under {}", python.described()),
    });
    let finding = RULE.finding(Severity::Note, first.said.meaning()).at(first.place.clone());
    Some(finding.details(ran).help(first.said.cure()))
}

fn failure(trial: &Trial) -> Option<Finding> {
    let (what, help) = match trial.case.kind {
        Kind::Log => (
            "the text shows no error that doctor knows",
            "give doctor the output from its first error on, or the build directory",
        ),
        _ => (
            "the cache shows no failed search and no mix",
            "give doctor the configure's output: `cmake … 2>&1 | samepy doctor -`",
        ),
    };
    Some(RULE.finding(Severity::Note, format!("{}, and {what}", trial.case.failure?)).help(help))
}

fn mention(trial: &Trial) -> Option<Finding> {
    let place = trial
        .case
        .signs
        .iter()
        .find_map(|it| if let Sign::Mention(place) = it { Some(place) } else { None })?;
    let message =
        "the text speaks of Python, but shows no search for one and no error that doctor knows";
    let help = "give doctor the whole output or the build directory; if an import fails, run `samepy doctor --import NAME`";
    Some(RULE.finding(Severity::Note, message).at(place.clone()).help(help))
}
