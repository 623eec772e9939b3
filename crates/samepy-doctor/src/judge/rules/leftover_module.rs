//! Modules that an earlier Python has left.

use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::evidence::Built;
use crate::judge::trial::Trial;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "leftover-module",
        summary: "A module from an earlier configure is still there",
        explanation: "No target makes this file any more, and its tag is another Python's. That Python would \
            still import it. Delete it.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let is_leftover =
        |it: &&Built| trial.builds.get(it.directory).is_some_and(|build| build.is_leftover(it));
    let note = |Built { module, .. }: &Built| {
        let predicate = format!("is for {}, and no target makes it now", module.abi());
        RULE.about(module, Severity::Note, &predicate).help("delete it")
    };
    trial.case.modules.iter().filter(is_leftover).map(note).collect()
}
