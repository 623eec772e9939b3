//! Modules that need symbols which nothing defines.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use samepy_python::files;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, wrong_python};
use crate::judge::load::Load;
use crate::judge::trial::Trial;
use crate::judge::unresolved;
use crate::machine::Python;
use crate::read::binary::{Module, ObjectFile, Process, Reference, demangle, stable_abi};
use crate::text::listed;
use crate::wanted::Wanted;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "missing-symbols",
        summary: "A module needs symbols that its Python or its libraries lack",
        explanation: "The import would fail with `undefined symbol`. If the symbol is Python's, the module \
            was compiled against another version's headers: build it again for this Python. For any \
            other, `samepy doctor --import` names the library that lacks it, that has it with the \
            other `std::string`, or that has it and is not linked.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let target = trial.case.target.clone().map(Wanted::target);
    let Some(wanted) = target.as_ref().or(trial.wanted) else { return Vec::new() };
    let modules = trial.case.modules.iter().map(|it| &it.module);
    let suited = modules.filter(|module| wanted.accepts_abi(module.abi())).collect_vec();
    let findings = of_modules(&suited, wanted, &mut trial.unseen.borrow_mut());
    trial.built_faults(|built, _| {
        let is_its = |it: &&Finding| {
            it.place.as_ref().is_some_and(|place| place.file == built.module.file())
        };
        findings.iter().filter(is_its).cloned().collect()
    })
}

/// Compares what modules import with what the wanted interpreter and its libpython export.
pub fn of_modules(modules: &[&Module], wanted: &Wanted, unseen: &mut Vec<String>) -> Vec<Finding> {
    let python = if modules.is_empty() { None } else { wanted.installed() };
    let executable = python.and_then(|python| python.executable.as_ref()).map(Into::into);
    let library = wanted
        .installation()
        .or(python.and_then(Python::installation))
        .and_then(|it| it.shared_library.clone());
    let files = executable.into_iter().chain(library);
    let objects: Vec<_> = files.filter_map(|file| ObjectFile::open(&file).ok()).collect();
    let defined: BTreeSet<_> = objects.iter().flat_map(|object| &object.exports).collect();
    let is_comparable = |module: &&&Module| {
        objects.iter().any(|object| object.platform.overlaps(&module.object.platform))
            && python.is_some_and(|python| python.abi.agrees(module.tag.abi()))
            && defined.iter().any(|symbol| symbol.ends_with("Err_Occurred"))
    };
    let comparable: Vec<_> = modules.iter().filter(is_comparable).collect();
    if comparable.is_empty()
        && modules.iter().any(|module| wrong_python::of_module(module, wanted).is_none())
    {
        unseen.push(format!("the symbols that {} defines", wanted.described()));
    }
    let fault = |module: &&Module| {
        let missing: Vec<_> = module.python_imports().filter(|it| !defined.contains(it)).collect();
        let predicate = format!("needs {}, which {} lacks", listed(&missing), python?.described());
        let help = rebuild(missing.iter().map(AsRef::as_ref));
        (!missing.is_empty()).then(|| RULE.about(module, Severity::Error, &predicate).help(help))
    };
    comparable.into_iter().filter_map(fault).collect()
}

fn rebuild<'a>(mut missing: impl Iterator<Item = &'a str>) -> &'static str {
    match missing.any(|name| name.contains("RefTotal") || name.contains("NegativeRefcount")) {
        true => "it was compiled with Py_DEBUG; remove that definition, or use a debug Python",
        false => "it was compiled against another Python's headers; build it again for this one",
    }
}

/// `by` is the module, or one of its libraries.
pub fn of_import(
    load: &Load,
    process: &Process,
    by: &Path,
    missing: &[Reference],
) -> Option<Finding> {
    let names =
        missing.iter().map(|it| format!("`{}`", demangle::signature(&it.name))).collect_vec();
    let through =
        if by == load.file { String::new() } else { format!(" through {}", files::name(by)) };
    let finding = |which: &str| {
        load.finding(
            &RULE,
            Severity::Error,
            &format!("needs {}{through}, which {which}", listed(&names)),
        )
    };
    if missing.iter().all(|it| stable_abi::is_pythons(&it.name)) {
        let help = rebuild(missing.iter().map(|it| it.name.as_str()));
        return Some(finding(&format!("{} lacks", load.python?.described())).help(help));
    }
    let first = missing.iter().find(|it| !stable_abi::is_pythons(&it.name))?;
    let (cause, help) = unresolved::explain(load, process, by, first);
    Some(finding("none of its libraries defines").cause(cause).help(help))
}
