//! Settings that name no file, and who made them.

use std::path::Path;

use samepy_cmake::command_line::swallowed_option;
use samepy_python::recognise::Part;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, ignored_request, python_not_found, stale_cache};
use crate::claim::Given;
use crate::judge::cure::Setting;
use crate::judge::sources;
use crate::judge::trial::Trial;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "absent-input",
        summary: "A setting names a file of Python's that does not exist",
        explanation: "A script passes the library that sysconfig names and conda does not ship, a downloaded package \
            has the paths of the machine that built it, or several options were quoted as one. For the \
            first two, `samepy cmake` gives the search the pinned Python's own file, and warns.",
    },
    stops_a_build: false,
    check: Check::Review(review),
};

fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    let has_failed = trial.case.failure.is_some();
    let unexplained = || (!findings.iter().any(Finding::fails)).then(|| config_script(trial))?;
    let own =
        quoted_as_one(trial).or_else(|| has_failed.then(|| unfound(trial).or_else(unexplained))?);
    if own.as_ref().is_some_and(|it| it.severity == Severity::Error) {
        let consequences = [python_not_found::RULE, stale_cache::RULE, ignored_request::RULE];
        findings.retain(|it| !consequences.iter().any(|rule| rule.made(it)));
    }
    findings.extend(own);
}

fn quoted_as_one(trial: &Trial) -> Option<Finding> {
    let mut entries =
        trial.case.cache.iter().flat_map(|it| it.entries()).filter(|it| it.from_command_line);
    let (entry, option) =
        entries.find_map(|it| Some((it, swallowed_option(&it.name, &it.value)?)))?;
    let message = format!(
        "several options were quoted as one argument, so {} ends in `{option}`",
        entry.name
    );
    // `samepy cmake` has warned of it.
    let severity = match (trial.case.failure, trial.case.circumstances.is_pinned) {
        (Some(_), _) => Severity::Error,
        (None, false) => Severity::Warning,
        (None, true) => Severity::Note,
    };
    Some(
        RULE.finding(severity, message)
            .help("quote each -D option on its own, and configure again"),
    )
}

/// A file that a search was told to take.
fn unfound(trial: &Trial) -> Option<Finding> {
    let reasons =
        trial.case.failed_searches.iter().filter(|it| it.text.contains("Cannot find the"));
    let file =
        reasons.filter_map(|it| it.text.split('"').nth(1)).find(|it| trial.machine.lacks(it))?;
    let finding = |name: &str| {
        RULE.finding(Severity::Error, format!("{name} names {file}, which does not exist"))
    };
    let names_a_file =
        |name: &str| Given::new(name, "").is_some_and(|it| it.part() != Some(Part::Interpreter));
    let mut entries = trial.case.cache.as_ref()?.entries();
    if let Some(entry) =
        entries.find(|it| it.value == file && it.from_command_line && names_a_file(&it.name))
    {
        let cause = "it was passed to CMake: the path is mistyped, or a script has it from sysconfig, which names files that are not shipped";
        let cure = trial.cure().set(None, [Setting::Unset(entry.name.clone())]);
        return Some(finding(&entry.name).cause(cause).cure(Some(cure)));
    }
    let is_library = Path::new(file)
        .extension()
        .is_some_and(|it| ["so", "a", "lib", "dylib"].iter().any(|end| it == *end));
    let ending = if is_library { "_LIBRARY" } else { "_INCLUDE_DIR" };
    let mut calls = sources::calls(trial, ending).into_iter();
    let setter = calls.find(|it| {
        it.name == "set" && it.words[0].ends_with(ending) && names_a_file(&it.words[0])
    })?;
    let cause = format!(
        "{} sets it, perhaps to a path of the machine that built that package",
        setter.place
    );
    let is_pinned = trial.case.circumstances.is_pinned;
    let help = "the package may be built for another version of Python; if so, use that version";
    Some(finding(&setter.words[0]).cause(cause).cure((!is_pinned).then(|| trial.cure())).help(help))
}

/// `${Python3_EXECUTABLE}-config`.
fn config_script(trial: &Trial) -> Option<Finding> {
    let python = &trial.interpreters().next()?.python;
    let script = format!("{}-config", python.executable.as_ref()?);
    let mut calls = trial
        .machine
        .lacks(&script)
        .then(|| sources::calls(trial, "_EXECUTABLE}-config"))?
        .into_iter();
    let call = calls.find(|it| it.words.iter().any(|word| word.contains("_EXECUTABLE}-config")))?;
    let (cause, help) = match python.is_venv() {
        true => (
            "a venv has no -config script of its own",
            "use the results of find_package there, or build with the venv's base",
        ),
        false => (
            "this Python has no -config script of that name",
            "install its development package, or use the results of find_package there",
        ),
    };
    let message = format!("{} looks for {script}, which does not exist", call.place);
    // The project may have got by without it, and stopped for another reason.
    Some(RULE.finding(Severity::Warning, message).cause(cause).help(help))
}
