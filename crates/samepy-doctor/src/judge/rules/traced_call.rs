//! The searches and the Python processes that `--trace` saw.

use samepy_python::recognise::is_interpreter_name;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, unpinned_command};
use crate::evidence::Sign;
use crate::judge::trial::Trial;
use crate::read::trace::Traced;
use samepy_python::recognise::part_of;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "traced-call",
        summary: "Where a search or a Python process was started",
        explanation: "With `--trace`, one note gives the file and line of each search for Python, pybind11 \
            or nanobind, and of each `execute_process` that runs Python.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let note = |sign: &Sign| {
        let Sign::Traced { event, place } = sign else { return None };
        let message = match event {
            Traced::Search(call) => format!("search: {call}"),
            Traced::Process(words) => {
                let is_fault =
                    unpinned_command::of_process(words, trial.case.circumstances.is_pinned)
                        .is_some();
                let program = words
                    .first()
                    .filter(|it| !is_fault && (part_of(it).is_some() || is_interpreter_name(it)))?;
                format!("execute_process runs {program}")
            }
            Traced::Found(..) => return None,
        };
        Some(RULE.finding(Severity::Note, message).at(place.clone()))
    };
    trial.case.signs.iter().filter_map(note).collect()
}
