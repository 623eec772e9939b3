//! `import NAME`: the first things that would stop it.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use samepy_python::recognise::Tag;
use samepy_python::{Host, files};
use samepy_report::{Finding, Place, Severity, counted, display_path};

use super::rows;
use crate::evidence::Kind;
use crate::evidence::import::{Attempt, Call, Opened, top_of};
use crate::judge::load::{Load, package_of};
use crate::judge::outcome::{Report, Row};
use crate::judge::rules::mixed_pythons::binaries;
use crate::judge::rules::{
    missing_entry_point, missing_library, missing_module, missing_symbols, mixed_bindings,
    older_library, stale_cache, wrong_python,
};
use crate::read::binary::{Module, Outcome, Refusal, processor_of_file};
use crate::read::import::{Form, Reach};

/// One cause may break every module of a package.
const MOST_FINDINGS: usize = 5;

pub struct Obstacle<'a> {
    pub finding: Finding,
    /// The symbols, libraries or versions that Python's own message would name.
    pub names: Vec<String>,
    opened: &'a Opened,
}

pub fn of_import(host: &Host, name: &str, mut attempt: Attempt) -> Report {
    let located = attempt.import_all(name);
    let is_own = |module: &str| top_of(module) == top_of(name);
    // What another package does only under some condition is its own affair.
    let matters = |module: &str, call: &Call| call.reach == Reach::Always || is_own(module);
    let absences = attempt.absences.iter().filter(|it| {
        matters(&it.name, &it.call)
            && (it.is_explained() || (it.is_sure && it.call.reach == Reach::Always))
    });
    let absences = absences
        .take(MOST_FINDINGS)
        .map(|it| (missing_module::of_absence(host, &attempt, it), &it.call));
    let obstacles = obstacles(host, &attempt, |it| matters(&it.name, &it.call));
    let all = absences.chain(obstacles.into_iter().map(|it| (it.finding, &it.opened.call)));
    let mut findings = all.map(|(finding, call)| as_reached(host, finding, call)).collect_vec();

    let own = attempt.opened.iter().filter(|it| is_own(&it.name));
    let own =
        own.filter_map(|it| Some((it.module.as_ref().ok()?, it.file.as_path()))).collect_vec();
    findings.extend(mixed_bindings::within_packages(
        own.iter().filter_map(|(module, file)| Some((*module, package_of(file)?))),
    ));
    findings.sort_by_key(|it| Reverse(it.severity));
    findings.truncate(MOST_FINDINGS);

    let mut report = Report::new(&format!("import {name}"), Kind::Import);
    let place = located.as_ref().and_then(|it| it.place()).map(|it| it.display().to_string());
    let found = match located.as_ref().map(|it| &it.form) {
        Some(Form::BuiltIn) => format!("has `{name}` built in"),
        Some(Form::Namespace) => format!(
            "takes `{name}` for a namespace, since {} has no __init__.py",
            place.unwrap_or_default()
        ),
        Some(_) => format!("takes `{name}` from {}", place.unwrap_or_default()),
        None => format!("has no file for `{name}`"),
    };
    let python = &attempt.python;
    let location = python.location().unwrap_or_default().to_owned();
    report.pythons.push(Row {
        python: python.abi.to_string(),
        location,
        users: found,
        claims: Vec::new(),
    });
    report.pythons.extend(rows(&own.iter().map(|it| it.0).collect_vec()));
    if located.is_none() && findings.is_empty() {
        report.unseen.push(format!(
            "where `{name}` comes from: it may be built in, or made by other code as that runs"
        ));
    }
    let loader = &attempt.process.loader;
    if attempt.opened.iter().any(|it| loader.symbols(&it.file).is_none()) {
        report
            .unseen
            .push("the libraries and symbols of modules that are not ELF files".to_owned());
    }
    report.checked = format!(
        "sys.path, the imports of {}, and {} with their libraries and symbols",
        counted(attempt.sources, "Python file"),
        counted(attempt.opened.len(), "extension module"),
    );
    Report { findings, ..report }
}

/// It is an error only if the import is sure to get there.
fn as_reached(host: &Host, mut finding: Finding, call: &Call) -> Finding {
    let by = call.by.as_ref().map(|(file, line, _)| format!("{}:{line}", shown(host, file)));
    let (most, how) = match call.reach {
        Reach::Always => (Severity::Error, "imports it"),
        Reach::Conditional => (Severity::Warning, "imports it under a condition"),
        Reach::Guarded => (Severity::Note, "imports it, and goes on if that fails"),
        Reach::Later => (Severity::Note, ""),
    };
    finding.severity = finding.severity.min(most);
    let later =
        (call.reach == Reach::Later).then(|| "the package does not import it at once".to_owned());
    finding.details(by.map(|by| format!("{by} {how}")).or(later))
}

fn shown(host: &Host, file: &Path) -> String {
    if file.starts_with(&host.cwd) {
        display_path(file, &host.cwd)
    } else {
        file.display().to_string()
    }
}

/// What is wrong with the extension modules, the surest to be imported first.
pub fn obstacles<'a>(
    host: &Host,
    attempt: &'a Attempt,
    matters: impl Fn(&Opened) -> bool,
) -> Vec<Obstacle<'a>> {
    let opened =
        attempt.opened.iter().filter(|it| matters(it)).sorted_by_key(|it| Reverse(it.call.reach));
    let obstacle = |opened: &'a Opened| {
        let shown = shown(host, &opened.file);
        let (finding, names) = fault(attempt, opened, &shown)?;
        Some(Obstacle { finding: finding.at(Place::whole_file(shown)), names, opened })
    };
    opened.filter_map(obstacle).take(MOST_FINDINGS).collect()
}

fn fault(attempt: &Attempt, opened: &Opened, shown: &str) -> Option<(Finding, Vec<String>)> {
    let load = Load::of_import(attempt, opened, shown);
    let module = match &opened.module {
        Ok(module) => module,
        Err(problem) => {
            let finding = load.finding(
                &missing_entry_point::RULE,
                Severity::Error,
                &format!("is no module: {problem}"),
            );
            return Some((finding, Vec::new()));
        }
    };
    let processors =
        processor_of_file(&opened.file).zip(processor_of_file(&attempt.process.program));
    if let Some((its, own)) = processors.filter(|(its, own)| its != own) {
        let predicate = format!("is built for {its}, and this Python for {own}");
        let finding = load.finding(&wrong_python::RULE, Severity::Error, &predicate);
        return Some((finding.help("build or install it with this Python"), Vec::new()));
    }
    let abi = attempt.python.abi;
    let mix = || {
        let own = binaries::own_fault(module, abi)
            .filter(|_| module.tag == Tag::Plain || module.abi().agrees(abi));
        own.or_else(|| binaries::of_load(&load, abi))
    };
    Some(match &opened.refusal {
        Some(Refusal::Library) => {
            let missing = opened.needs.iter().filter(|it| matches!(it.outcome, Outcome::Missing));
            (
                mix().or_else(|| missing_library::of_import(&load))?,
                missing.map(|it| it.name.clone()).collect(),
            )
        }
        Some(Refusal::Version { by, wanted, library }) => {
            // The loader's message names the first that it meets, which may be another of this library's.
            let own = load.loader.symbols(by)?;
            let names = own
                .required
                .iter()
                .filter(|it| it.library == wanted.library)
                .map(|it| it.version.clone());
            (older_library::of_import(&load, by, &wanted.version, library)?, names.collect())
        }
        Some(Refusal::Symbols { by, missing }) => {
            let finding = mix()
                .or_else(|| missing_symbols::of_import(&load, &attempt.process, by, missing))?;
            (finding, missing.iter().map(|it| it.name.clone()).collect())
        }
        None if !module.is_importable() => {
            let finding =
                Finding { severity: Severity::Error, ..missing_entry_point::of_module(module)? };
            (finding, vec![format!("PyInit_{}", top_of(files::name(&opened.file)))])
        }
        None => (mix().or_else(|| once_loaded(attempt, &load, module))?, Vec::new()),
    })
}

fn once_loaded(attempt: &Attempt, load: &Load, module: &Module) -> Option<Finding> {
    let finder = &attempt.finder;
    let numpy_2 = || {
        finder
            .resolve("numpy._core._multiarray_umath", &finder.path)
            .filter(|it| matches!(it.form, Form::Extension(_)))
    };
    if module.object.marks.is_for_numpy_1 && numpy_2().is_some() {
        let finding = load.finding(
            &stale_cache::RULE,
            Severity::Error,
            "was compiled with NumPy 1, and this Python has NumPy 2",
        );
        return Some(finding.help("build or upgrade it for NumPy 2, or install `numpy<2`"));
    }
    mixed_bindings::of_module(load.loader, module, load.file, Some(finder), std::iter::empty())
}
