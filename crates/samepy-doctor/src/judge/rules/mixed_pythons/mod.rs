//! Parts of several installations in one build.

pub mod binaries;
mod remedy;
mod searches;
mod steps;
mod targets;

use samepy_report::{Finding, RuleDoc, Severity};

use crate::evidence::Sign;
use crate::judge::rules::{Check, Rule, stale_cache};
use crate::judge::trial::Trial;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "mixed-pythons",
        summary: "One build uses parts of several Python installations",
        explanation: "Searches, targets, sub-builds or modules took their interpreter, headers, library or \
            suffix from different installations, or a target links a library that is built for \
            another minor version or ABI, such as Boost.Python. Two copies of one version are \
            different installations; a venv and its base are not. The result may fail to import, \
            or import and misbehave. Run the printed command; where none can help, the finding \
            says what would.",
    },
    stops_a_build: true,
    check: Check::Case(check),
};

/// A search that has gone astray takes its targets along, and a target its module and its commands. So
/// the first of these that is wrong is the finding.
fn check(trial: &Trial) -> Vec<Finding> {
    let mut findings = Vec::from_iter(searches::check(trial));
    // Against a Python that has changed, or that is not the wanted one, another rule says what to do.
    let is_settled = trial.searched.as_ref().is_some_and(|it| trial.suits_wanted(it))
        && !stale_cache::has_changed(trial);
    if is_settled && !findings.iter().any(Finding::fails) {
        for build in &trial.builds {
            let strays = targets::strays(build);
            findings.extend(remedy::findings(trial, build, &strays));
            findings.extend(steps::check(trial, build, &strays));
        }
    }
    if is_settled && findings.iter().all(|it| it.severity < Severity::Error) {
        findings.extend(binaries::check(trial));
    }
    findings.extend(trial.case.signs.iter().filter_map(|sign| of_sign(trial, sign)));
    findings
}

fn of_sign(trial: &Trial, sign: &Sign) -> Option<Finding> {
    match sign {
        Sign::Refusal { fault, pythons, cure } => {
            let finding =
                RULE.finding(Severity::Error, format!("samepy stopped the configure: {fault}"));
            Some(finding.details(pythons.clone()).help(cure))
        }
        // Each configure of a log is judged on its own, so this is only likely.
        Sign::Enclosed { by } => {
            let (search, folder) = (trial.case.first_search()?, trial.case.build_dir.as_ref()?);
            let message = format!("{folder} uses {}, inside a build that uses {by}", search.abi());
            let help =
                "an ExternalProject inherits no -D; `samepy cmake` carries one Python into it";
            let finding = RULE.finding(Severity::Note, message).at(search.place.clone());
            (!search.abi().agrees(*by)).then(|| finding.help(help))
        }
        _ => None,
    }
}
