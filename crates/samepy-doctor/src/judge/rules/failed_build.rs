//! A failure that nothing else explains.

use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::trial::Trial;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "failed-build",
        summary: "The configure or the build failed, and Python is not shown to be the cause",
        explanation: "doctor judges only what concerns Python, and found nothing there. Read the first error \
            in the output. A build directory whose last configure failed still holds the targets \
            of the one before.",
    },
    stops_a_build: false,
    check: Check::Review(review),
};

fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    if let Some(failure) = trial.case.failure.filter(|_| !findings.iter().any(Finding::fails)) {
        let message = format!("{failure}, and nothing shows that Python is the cause");
        findings.push(
            RULE.finding(Severity::Note, message).help("look for the first error in its output"),
        );
    }
}
