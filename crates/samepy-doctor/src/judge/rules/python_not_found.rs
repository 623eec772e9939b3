//! Searches that found nothing, and why, where the Python itself can tell.

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::slashed;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule, missing_module, stale_cache};
use crate::evidence::{Missing, Sign, import};
use crate::judge::trial::Trial;
use crate::judge::{cure, messages, sources};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "python-not-found",
        summary: "A search for Python, pybind11 or nanobind found nothing",
        explanation: "The log or the cache shows a failed search. It is an error if the configure did not \
            finish. `samepy list` shows which Pythons have headers and a library.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

const CHOOSE: &str = "`samepy list` shows which Pythons have headers and a library; \
    `samepy cmake --python` gives every search that one, with its own pybind11 and nanobind";

fn check(trial: &Trial) -> Vec<Finding> {
    let logged = trial.case.signs.iter().filter_map(|sign| {
        let Sign::NotFound { message, has_stopped, place } = sign else { return None };
        let severity = if *has_stopped { Severity::Error } else { Severity::Note };
        let help = messages::advice_on(trial, place).unwrap_or(CHOOSE.to_owned());
        Some(RULE.finding(severity, message).at(place.clone()).help(help))
    });
    cached(trial).into_iter().chain(logged).collect()
}

fn cached(trial: &Trial) -> Option<Finding> {
    let case = trial.case;
    let finding = |severity, message| {
        RULE.finding(severity, message)
            .details(case.failed_searches.iter().map(|it| it.text.clone()))
            .help(CHOOSE)
    };
    match case.failure {
        _ if case.failed_searches.is_empty() => None,
        Some(_) => Some(explained(
            trial,
            finding(Severity::Error, "a search failed, and the configure did not finish"),
        )),
        // Otherwise the project got by without it.
        None => case.claims.is_empty().then(|| finding(Severity::Note, "a search failed")),
    }
}

fn explained(trial: &Trial, finding: Finding) -> Finding {
    let Some(python) = &trial.goal.details else { return finding };
    let lacks = |missing| trial.case.failed_searches.iter().any(|it| it.missing == missing);
    let bindings = ["pybind11", "nanobind"].into_iter().find(|name| lacks(Missing::Bindings(name)));
    let (described, cure) = (trial.goal.described(), trial.cure());
    // A cache does not record which searches were REQUIRED.
    let unsure =
        "if the project can do without it, something else stopped the configure: see its output";
    match bindings.map(|name| (name, python.package(name))) {
        Some((name, Some(package))) => {
            let version = package.parent().and_then(|site| stale_cache::version_in(site, name));
            match rejection(trial, name, &package, version.as_deref().unwrap_or_default()) {
                Some(asked) => {
                    let version = version.as_deref().unwrap_or("of an unknown version");
                    finding
                        .cause(format!("{described} has {name} {version}, and the project asks for {asked}"))
                        .help(format!("install a {name} that it accepts there, and then: {cure}"))
                }
                None => finding
                    .cause(format!("{name} is installed in {described}, but find_package does not look there"))
                    .cure(Some(cure))
                    .help(unsure),
            }
        }
        Some((name, None)) => finding
            .cause(format!("{name} is not installed in {described}"))
            .help(format!("install {name} there, and then: {cure}; {unsure}")),
        None if lacks(Missing::Headers) && python.installation.include_dir.is_none() => finding
            .cause(format!("{described} has no headers"))
            .help(format!("install them (python3-dev or python3-devel on Linux), and then: {cure}; {unsure}")),
        None if lacks(Missing::Start) => finding
            .cause(format!("{described} is in place, so PYTHONHOME, PYTHONPATH or LD_LIBRARY_PATH may have stopped it in the configure's shell"))
            .cure(Some(cure))
            .help(unsure),
        None if lacks(Missing::Numpy) && python.package("numpy").is_none() => {
            let holders = import::holders(trial.machine.host, "numpy", Some(&trial.goal));
            let finding = finding.cause(format!("{described} has no NumPy")).causes(missing_module::who_has(&holders));
            finding.help(format!("install it there: {}; and then: {cure}", cure::install(Some(&trial.goal), "numpy")))
        }
        None if lacks(Missing::Library) && python.installation.library().is_none() => finding
            .cause(format!("{described} has no libpython"))
            .help("an extension module needs none, so ask for `Development.Module`; to embed Python, use one that `samepy list` shows with a library"),
        None => finding,
    }
}

/// What the project asks for, if the search saw this package and turned its version down.
fn rejection(trial: &Trial, name: &str, package: &Path, own: &str) -> Option<String> {
    let directory = trial.case.directories.first()?;
    let major = |version: &str| version.split('.').next()?.parse::<u32>().ok();
    let numbers = |version: &str| {
        version.split('.').map_while(|it| it.parse::<u32>().ok()).collect::<Vec<_>>()
    };
    // pybind11 serves a request for any older version, and nanobind only for one of its own major.
    let is_unmet = |asked: &String| {
        numbers(asked) > numbers(own)
            || (name == "nanobind" && !asked.contains("...") && major(asked) != major(own))
    };
    let asked = versions_asked(trial, name);
    let was_seen = || {
        // CMake 4.1 and later log each configuration file that they consider.
        let log = files::text(&directory.folder.join("CMakeFiles/CMakeConfigureLog.yaml"))
            .unwrap_or_default();
        let considered = format!("path: \"{}/", slashed(package));
        let mut rests = log.split(&considered).skip(1);
        trial.case.circumstances.is_pinned
            || rests.any(|rest| rest.lines().take(4).any(|it| it.contains("insufficient_version")))
    };
    asked.into_iter().find(is_unmet).or_else(|| was_seen().then(|| "another version".to_owned()))
}

fn versions_asked(trial: &Trial, package: &str) -> Vec<String> {
    let searches =
        sources::calls(trial, package).into_iter().filter(|it| it.name == "find_package");
    let asked =
        searches.filter_map(|it| it.words.get(1).filter(|_| it.words[0] == package).cloned());
    asked.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())).collect()
}
