//! An interpreter that is a version manager's shim.

use samepy_python::recognise::path;
use samepy_python::recognise::{Part, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::cause;
use crate::judge::trial::Trial;
use crate::machine::Access;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "python-shim",
        summary: "The interpreter is a version manager's shim",
        explanation: "CMake tries versioned names such as `python3.11` first. pyenv, asdf and mise have a \
            shim for every such name, and one for a version that is not selected runs some other \
            Python. Any shim may also run another Python from another directory. Pin the real \
            interpreter.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| Vec::from_iter(finding(trial))),
};

fn finding(trial: &Trial) -> Option<Finding> {
    let it = trial.interpreters().find(|it| layout::is_shim(&it.claim.value))?;
    if !trial.suits_wanted(&it.python) {
        // That is a finding of its own, with the shim as its cause.
        return None;
    }
    let path = &it.claim.value;
    let is_chosen = trial.wanted.is_some() || trial.asks.iter().any(|ask| ask.given.value == *path);
    // The unversioned shim runs the version that is selected.
    let plain = format!("{}/python3", path::parent(path));
    let selected = (trial.machine.access == Access::Run && !is_chosen && cause::is_versioned(path))
        .then(|| trial.machine.identify(&Part::Interpreter, &plain));
    let Some(selected) =
        selected.filter(|other| other.is_probed && !other.same_installation(&it.python))
    else {
        let message =
            format!("{path} is a shim, and may run another Python from another directory or shell");
        let finding = trial.placed(RULE.finding(Severity::Note, message), &[it]);
        return Some(finding.help(format!("record the real interpreter: {}", trial.cure())));
    };
    let message = format!(
        "this build uses {}, but the version manager selects {}",
        it.python.described(),
        selected.described()
    );
    let finding = trial.placed(RULE.finding(Severity::Warning, message), &[it]);
    Some(finding.cause(cause::shim(it)).cure(Some(trial.cure_with(&selected))))
}
