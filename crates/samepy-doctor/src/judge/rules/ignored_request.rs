//! Variables that were passed to choose a Python, and did not.

use samepy_python::recognise::path;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::claim::Given;
use crate::judge::cause;
use crate::judge::trial::{Ask, Trial, Use};
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "ignored-request",
        summary: "A variable that was passed to choose a Python had no effect",
        explanation: "FindPython3, FindPython and the deprecated modules each read only their own variables, \
            spelt exactly, and CMake at most warns that one was unused. `samepy cmake` applies any \
            one of them to every search.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| Vec::from_iter(finding(trial))),
};

fn finding(trial: &Trial) -> Option<Finding> {
    let uses = trial.host_uses();
    let search = uses.iter().find(|it| it.claim.consumer.family().is_some())?;
    let harm = |given: &Given| match trial.asks.iter().find(|ask| ask.given == given) {
        Some(ask) => harm_of_ignoring(trial, ask),
        None => harm_of_not_reading(trial, given),
    };
    let chosen = trial.case.given.iter().filter(|given| given.chooses());
    let (ignored, harms): (Vec<_>, Vec<_>) =
        chosen.filter_map(|given| Some((given.to_string(), harm(given)?))).unzip();
    let verb = if ignored.len() > 1 { "were" } else { "was" };
    let message = format!(
        "{} {verb} ignored: this build uses {}",
        listed(&ignored),
        search.python.described()
    );
    let finding = trial.placed(RULE.finding(harms.into_iter().max()?, message), &[search]);
    if trial.asks.is_empty() && trial.groups.len() == 1 {
        // Which Python it meant is not known.
        let help = "pass the same arguments to `samepy cmake`, which applies them to every search";
        return Some(finding.causes(cause::of(trial, &uses, &trial.goal)).help(help));
    }
    // The causes of a mix stand under that finding.
    let causes = match trial.groups.len() > 1 || search.python.same_environment(&trial.goal) {
        true => vec!["no search in this build reads it, or another input outranks it".to_owned()],
        false => cause::of(trial, &uses, &trial.goal),
    };
    Some(finding.causes(causes).cure(Some(trial.cure_for(&uses))))
}

fn is_read(trial: &Trial, given: &Given) -> bool {
    given.family.is_some_and(|family| trial.case.searched(family))
}

/// For a variable that names no Python, or whose value is not known.
fn harm_of_not_reading(trial: &Trial, given: &Given) -> Option<Severity> {
    let has_effect = is_read(trial, given)
        || (given.meaning == "FIND_VIRTUALENV"
            && trial.interpreters().any(|it| it.python.is_venv()));
    // It is sound to pass every family's name, and some are then bound to be unused.
    let has_twin =
        trial.case.given.iter().any(|it| it.meaning == given.meaning && it.name != given.name);
    (!has_effect && !has_twin && trial.wanted.is_none()).then_some(Severity::Warning)
}

fn harm_of_ignoring(trial: &Trial, ask: &Ask) -> Option<Severity> {
    let root = trial.machine.real(&ask.given.value);
    let is_in_root = |it: &Use| {
        let programs = it.python.executable.as_deref().map(path::parent);
        let own = [it.python.environment.as_deref(), it.python.base.as_deref(), programs];
        own.into_iter().flatten().any(|path| path::same_folder(path, &root))
    };
    // A search that took this very path has obeyed, whatever the path has since become.
    let is_taken = trial.uses.iter().any(|it| it.claim.value == ask.given.value);
    if is_taken || (ask.given.meaning == "ROOT_DIR" && trial.uses.iter().any(is_in_root)) {
        return None;
    }
    if !trial.groups.iter().any(|group| group.python.same_installation(&ask.python)) {
        // With --python, a variable that points elsewhere is merely left over.
        return Some(if trial.suits_wanted(&ask.python) {
            Severity::Error
        } else {
            Severity::Note
        });
    }
    let is_obeyed = is_read(trial, ask.given)
        && ask.given.meaning != "ROOT_DIR"
        && path::is_absolute(&ask.given.value);
    let is_used = trial.interpreters().any(|it| it.python.same_environment(&ask.python));
    (!is_obeyed && !is_used && trial.interpreters().next().is_some()).then_some(Severity::Warning)
}
