//! Stable-ABI modules that use more than the stable ABI.

use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::read::binary::{Module, stable_abi};
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "outside-stable-abi",
        summary: "An abi3 module uses symbols outside the stable ABI",
        explanation: "The name promises every later Python, but the code was compiled against the full API, \
            or against a newer stable ABI than its wheel's tag. Define `Py_LIMITED_API` to the \
            oldest version that it must run on, or give the module the versioned suffix.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| trial.module_faults(|module| of_module(module, None))),
};

/// `since` is the minor version that its wheel promises.
pub fn of_module(module: &Module, since: Option<u32>) -> Vec<Finding> {
    if !module.is_stable(since.is_some()) {
        return Vec::new();
    }
    let added = |symbol: &&String| stable_abi::added_in(symbol);
    let outside: Vec<_> = module.python_imports().filter(|it| added(it).is_none()).collect();
    let late =
        |symbol: &&String| added(symbol).zip(since).is_some_and(|(added, since)| added > since);
    let newer: Vec<_> = module.python_imports().filter(late).collect();
    let mut faults = Vec::new();
    if !outside.is_empty() {
        let predicate = format!(
            "is meant for the stable ABI (abi3), but uses {}, outside it",
            listed(&outside)
        );
        let help =
            "define Py_LIMITED_API and use only what it declares, or use the versioned suffix";
        faults.push(RULE.about(module, Severity::Error, &predicate).help(help));
    }
    if let Some((needed, since)) = newer.iter().filter_map(added).max().zip(since) {
        let predicate =
            format!("uses {}, which the stable ABI of 3.{since} does not have", listed(&newer));
        let help = format!("set Py_LIMITED_API to 3.{since}, or tag the wheel cp3{needed}");
        faults.push(RULE.about(module, Severity::Warning, &predicate).help(help));
    }
    faults
}
