//! Variables that keep the build's interpreter from starting, or change what it is.

use std::path::{Path, PathBuf};

use samepy_python::files;
use samepy_python::recognise::path::{self, real, slashed};
use samepy_python::recognise::{Abi, Owner, Part, is_libpython};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, failed_build, mixed_pythons, python_not_found, stale_cache};
use crate::evidence::Missing;
use crate::judge::trial::Trial;
use crate::machine::Access;
use crate::read::binary::{Loader, Outcome, Road};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "broken-environment",
        summary: "A variable of the shell keeps Python from starting as itself",
        explanation: "`PYTHONHOME`, or another Python's standard library on `PYTHONPATH`, stops an \
            interpreter before it runs anything, and CMake then reports that it found none. \
            `LD_LIBRARY_PATH` can give it another installation's libpython. Take the setting out \
            of the shell and of its start-up files.",
    },
    stops_a_build: false,
    check: Check::Review(review),
};

/// A variable, what is wrong with it, and the folder that must go from it.
struct Hazard {
    variable: &'static str,
    problem: String,
    folder: PathBuf,
}

/// `findings` are the symptoms. Where a variable explains them, it takes their place.
fn review(trial: &Trial, findings: &mut Vec<Finding>) {
    let Some(python) = interpreter(trial).filter(|_| trial.machine.access != Access::Text) else {
        return;
    };
    let is_symptom = |finding: &Finding, hazard: &Hazard| {
        let is_failed_search = python_not_found::RULE.made(finding)
            && !trial
                .case
                .failed_searches
                .iter()
                .any(|it| matches!(it.missing, Missing::Bindings(_)));
        // With another libpython, an interpreter gives that one's version.
        let is_changed = hazard.variable == "LD_LIBRARY_PATH"
            && trial.interpreters().any(|it| it.now.is_some())
            && (stale_cache::RULE.made(finding) || mixed_pythons::RULE.made(finding));
        finding.fails() && (is_failed_search || is_changed)
    };
    let Some(hazard) = home(trial, &python)
        .or_else(|| stdlib(trial, &python))
        .or_else(|| libpython(trial, &python))
    else {
        return;
    };
    let count = findings.len();
    findings.retain(|finding| !is_symptom(finding, &hazard));
    // A pinned configure does not see these variables.
    let has_harmed = findings.len() < count
        || (trial.case.failure.is_some() && !trial.case.circumstances.is_pinned);
    let Hazard { variable, problem, folder } = hazard;
    let rest = trial
        .machine
        .host
        .folders(variable)
        .into_iter()
        .filter(|it| *it != folder && variable != "PYTHONHOME");
    let rest = std::env::join_paths(rest).ok().filter(|it| !it.is_empty());
    let help = match rest {
        Some(_) => format!("take {} off {variable}", folder.display()),
        None => format!("unset {variable}"),
    };
    let help = format!("{help} in this shell, or the build's own steps will meet it too");
    if !has_harmed {
        let severity =
            if variable == "LD_LIBRARY_PATH" { Severity::Warning } else { Severity::Note };
        return findings.push(RULE.finding(severity, problem).help(help));
    }
    let rest = rest.map(|it| it.to_string_lossy().into_owned());
    let cure = trial.cure_with(&python.into()).with_variable(variable, rest.as_deref());
    let cause =
        format!("{variable} applies to every Python that is started, CMake's searches included");
    findings.retain(|finding| !failed_build::RULE.made(finding));
    findings.push(RULE.finding(Severity::Error, problem).cause(cause).cure(Some(cure)).help(help));
}

/// By its files, since starting it is what goes wrong. A failed search leaves only what it was given.
fn interpreter(trial: &Trial) -> Option<Owner> {
    let used = trial.interpreters().map(|it| it.claim.value.clone());
    let asked = trial.asks.iter().filter_map(|ask| ask.python.executable.clone());
    let wanted = trial.named().and_then(|it| it.executable.clone());
    let nearby =
        std::iter::once_with(|| [trial.machine.active(), trial.machine.on_path("python3")])
            .flatten()
            .flatten()
            .filter_map(|it| it.owner.executable);
    let has_failed_search = !trial.case.failed_searches.is_empty();
    let executable = used
        .chain(asked)
        .chain(wanted.into_iter().chain(nearby).filter(|_| has_failed_search))
        .next()?;
    Some(Owner::on_disk(&Part::Interpreter, &executable)).filter(|it| it.base.is_some())
}

fn home(trial: &Trial, python: &Owner) -> Option<Hazard> {
    let folder = trial.machine.host.folders("PYTHONHOME").into_iter().next()?;
    let problem = format!(
        "PYTHONHOME is {}, which is not the home of {}",
        folder.display(),
        python.described()
    );
    (!path::same_folder(&real(&folder), python.base.as_ref()?)).then_some(Hazard {
        variable: "PYTHONHOME",
        problem,
        folder,
    })
}

fn stdlib(trial: &Trial, python: &Owner) -> Option<Hazard> {
    let is_foreign = |folder: &PathBuf| {
        let is_own = python.base.as_ref().is_some_and(|base| path::is_inside(&real(folder), base))
            && Abi::of_name(files::name(folder)).is_none_or(|abi| abi.agrees(python.abi));
        folder.join("os.py").is_file() && folder.join("encodings").is_dir() && !is_own
    };
    let folder = trial.machine.host.folders("PYTHONPATH").into_iter().find(is_foreign)?;
    let problem = format!(
        "PYTHONPATH gives {} another Python's standard library, {}",
        python.described(),
        folder.display()
    );
    Some(Hazard { variable: "PYTHONPATH", problem, folder })
}

fn libpython(trial: &Trial, python: &Owner) -> Option<Hazard> {
    let host = trial.machine.host;
    host.var("LD_LIBRARY_PATH")?;
    let needs = Loader::new(host).needs(Path::new(python.executable.as_ref()?), None);
    let Outcome::Found(file, Road::LibraryPath) =
        needs.into_iter().find(|it| is_libpython(&it.name))?.outcome
    else {
        return None;
    };
    let problem = format!(
        "LD_LIBRARY_PATH gives {} another installation's libpython, {}",
        python.described(),
        file.display()
    );
    let is_foreign = !Owner::on_disk(&Part::Library, &slashed(&file)).same_installation(python);
    is_foreign.then_some(Hazard {
        variable: "LD_LIBRARY_PATH",
        problem,
        folder: file.parent()?.to_owned(),
    })
}
