//! A find module of the project's own, which no hint and no pin steers.

use itertools::Itertools;
use samepy_cmake::cache::has_value;
use samepy_python::files;
use samepy_python::recognise::path::slashed;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, python_not_found};
use crate::evidence::FailedSearch;
use crate::judge::cure::Setting;
use crate::judge::sources;
use crate::judge::trial::Trial;
use crate::scan::regex;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "own-search",
        summary: "The project searches for Python's files by itself, and did not find them",
        explanation: "A `find_path`, `find_library` or `find_program` of the project's own looks only where the \
            project says. It does not ask the interpreter, so neither an active environment nor a pin \
            leads it there. The printed command passes the values.",
    },
    stops_a_build: false,
    check: Check::Review(review),
};

fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    let Some(cache) = trial.case.cache.as_ref().filter(|_| trial.case.failure.is_some()) else {
        return;
    };
    let unfound = cache.entries().filter(|it| {
        it.was_found && !has_value(&it.value) && it.name.to_uppercase().contains("PYTHON")
    });
    let own_search = |name: &str| {
        let mut calls = sources::calls(trial, name).into_iter();
        calls.find(|it| {
            matches!(&*it.name, "find_path" | "find_library" | "find_program")
                && it.words[0] == name
        })
    };
    let searches =
        unfound.filter_map(|it| own_search(&it.name)).filter(is_for_python).collect_vec();
    let Some(first) = searches.first() else { return };
    let python = Some(trial.goal.clone()).filter(|it| it.details.is_some());
    let python = python
        .or_else(|| trial.machine.active())
        .or_else(|| trial.machine.on_path("python3"))
        .unwrap_or_default();
    let setting = |search: &sources::Call| {
        let value = match search.name.as_str() {
            "find_path" => slashed(python.installation()?.include_dir.as_ref()?),
            "find_library" => slashed(python.installation()?.library()?),
            _ => python.executable.clone()?,
        };
        Some(Setting::Define(search.words[0].clone(), value))
    };
    let settings: Option<Vec<_>> = searches.iter().map(setting).collect();
    let names = listed(&searches.iter().map(|it| &it.words[0]).collect_vec());
    let message = format!(
        "{} searches for Python by itself, and did not find {names}",
        files::name(&first.file)
    );
    let help = match settings {
        Some(_) => format!(
            "these are the files of {}; see that it is the version which that search wants",
            python.described()
        ),
        None => {
            "pass them with -D, from a Python that `samepy list` shows with headers and a library"
                .to_owned()
        }
    };
    // A cache does not record which searches were required.
    let help =
        format!("{help}; if the project can do without them, something else stopped the configure");
    let is_among_these =
        |failed: &FailedSearch| searches.iter().any(|it| failed.text.starts_with(&it.words[0]));
    if trial.case.failed_searches.iter().all(is_among_these) {
        findings.retain(|it| !python_not_found::RULE.made(it));
    }
    let finding = RULE
        .finding(Severity::Error, message)
        .cause(format!("{} does not ask the interpreter", first.place));
    findings
        .push(finding.cure(settings.map(|it| trial.cure_with(&python).set(None, it))).help(help));
}

/// Boost.Python and pylint are not Python's own files, and a debug library is optional.
fn is_for_python(search: &sources::Call) -> bool {
    let (result, rest) = (search.words[0].to_uppercase(), &search.words[1..]);
    let sought = rest.iter().find(|it| *it != "NAMES").map_or("", String::as_str);
    let is_named_so = regex!(r"^_?PYTHON3?_(?:EXECUTABLE|INCLUDE_(?:DIRS?|PATH)|LIBRAR(?:Y|IES))$")
        .is_match(&result);
    let seeks_it = match search.name.as_str() {
        "find_path" => sought == "Python.h",
        _ => regex!(r"^(?:lib)?python(?:3[0-9.m]*|\$\{[^}]*\}[^-]*)?$").is_match(sought),
    };
    (is_named_so || seeks_it) && !result.contains("DEBUG")
}
