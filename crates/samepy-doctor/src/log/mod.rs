//! Configure logs, as people paste them. Only their text is consulted, never this machine.

mod event;
mod split;
mod stream;
mod symptom;

use std::io::Read;

use samepy_python::recognise::path;
use samepy_report::{Finding, Severity};

use crate::claim::{Case, Claim, Consumer, Given, line_of};
use crate::error::Problem;
use crate::scan::regex;
use crate::targets::install::Installed;
use crate::{Failure, Kind, rules};
use event::Event;
use split::{Configure, End, Log};

/// One case for each configure that shows a Python; repeats of one are left out.
pub fn read(name: &str, reader: impl Read + Send, names_cmake: bool) -> Result<Vec<Case>, Problem> {
    let log = split::split(reader)?;
    let mut cases: Vec<Case> = Vec::new();
    for configure in &log.configures {
        let case = case_of(name, &log, configure, &cases);
        if !case.claims.is_empty()
            || !case.findings.is_empty()
            || case.failure.is_some()
            || !case.installed.is_empty()
        {
            cases.push(case);
        }
    }
    if cases.is_empty() {
        if log.count == 0 && !names_cmake {
            return Err(Problem::Unknown("it shows no sign of Python or of CMake"));
        }
        let mut case = Case::new(name, Kind::Log);
        case.unseen
            .push("any search that was quiet, or whose result was already cached".to_owned());
        cases.push(case);
    }
    Ok(cases)
}

fn case_of(name: &str, log: &Log, configure: &Configure, earlier: &[Case]) -> Case {
    let mut case = Case::new(name, Kind::Log);
    if log.count > 1 {
        case.subject = format!("{name} (configure {} of {})", configure.number, log.count);
    }
    case.build_dir = configure.build_dir.clone();
    for &(index, line) in &configure.events {
        let (event, text) = &log.events[index];
        let place = line_of(name, line, text);
        match event {
            Event::Uses { uses, is_build_step, minimum } => {
                case.circumstances.minimums.extend(minimum);
                for (consumer, part, value, stated) in uses {
                    let claim = Claim::new(consumer.clone(), part.clone(), value, place.clone());
                    if !(*is_build_step && builds_an_earlier_one(&claim, &case, earlier)) {
                        case.claims.push(Claim { stated: *stated, ..claim });
                    }
                }
            }
            Event::Passed(given) => case.given.extend(given.iter().cloned()),
            Event::Unused(name) if case.given.iter().all(|given| given.name != *name) => {
                case.given.extend(Given::new(name, ""));
            }
            Event::NotFound { message, is_fatal } => {
                let has_stopped = *is_fatal && configure.end != End::Done;
                let severity = if has_stopped { Severity::Error } else { Severity::Note };
                let finding = Finding::new(rules::NOT_FOUND, severity, message);
                case.findings.push(finding.at(place).help(rules::CHOOSE));
            }
            Event::BuildFailed => case.failure = Some(Failure::Build),
            Event::Installed(file) => {
                let destination = path::parent(file).to_owned();
                case.installed.push(Installed {
                    destination,
                    file: file.clone(),
                    is_program: false,
                });
            }
            _ => {}
        }
    }
    if configure.end == End::Failed {
        case.failure = Some(Failure::Configure);
    }
    case.findings.extend(symptoms(name, log, configure));
    // pybind11's copy of FindPythonLibs is the one that prints no version.
    case.circumstances.classic_pybind11 =
        case.claims.iter().any(|claim| {
            claim.consumer == Consumer::Search("PythonLibs") && claim.stated.version.is_none()
        }) && case.claims.iter().any(|claim| claim.value.contains("pybind11"));
    let sysroot = regex!(r"sysroot|/staging_dir/|/rootfs/");
    case.circumstances.is_cross = case.claims.iter().any(|claim| sysroot.is_match(&claim.value));
    case.findings.extend(unlike_its_parent(&case, earlier));
    if configure.end == End::Unseen {
        case.unseen.push("the end of this configure".to_owned());
    }
    case
}

fn symptoms(name: &str, log: &Log, configure: &Configure) -> Vec<Finding> {
    let events = configure.events.iter().enumerate().filter_map(|(position, &(index, line))| {
        match &log.events[index] {
            (Event::Symptom(symptom), text) => Some((symptom, position, line_of(name, line, text))),
            _ => None,
        }
    });
    let events: Vec<_> = events.collect();
    let all: Vec<_> = events.iter().map(|(symptom, ..)| *symptom).collect();
    let finding = |(symptom, position, place): (&symptom::Symptom, usize, _)| {
        // A configure that finished has got by without whatever failed in it.
        let is_harmless = configure.end == End::Done && position < configure.events_before_end;
        Some(
            symptom
                .finding(&all, if is_harmless { Severity::Note } else { Severity::Error })?
                .at(place),
        )
    };
    events.into_iter().filter_map(finding).collect()
}

/// Each configure has its own verdict, but one inside another's directory is probably its sub-build.
fn unlike_its_parent(case: &Case, earlier: &[Case]) -> Option<Finding> {
    fn search(case: &Case) -> Option<&Claim> {
        case.claims.iter().find(|claim| claim.consumer.family().is_some())
    }
    let folder = case.build_dir.as_ref()?;
    let is_parent = |it: &&Case| it.holds(folder) && it.build_dir != case.build_dir;
    let (own, parents) = (search(case)?, search(earlier.iter().rev().take(16).find(is_parent)?)?);
    let message =
        format!("{folder} uses {}, inside a build that uses {}", own.abi(), parents.abi());
    let help = "an ExternalProject inherits no -D; `samepy cmake` carries one Python into it";
    let finding = Finding::new(rules::MIXED, Severity::Note, message).at(own.place.clone());
    (!own.abi().agrees(parents.abi())).then(|| finding.help(help))
}

/// A script may configure twice and then build twice.
fn builds_an_earlier_one(step: &Claim, case: &Case, earlier: &[Case]) -> bool {
    let shows_it = |case: &Case| {
        let mut searches = case.claims.iter().filter(|claim| claim.consumer.family().is_some());
        searches.any(|claim| claim.abi().version.is_some() && claim.abi().agrees(step.abi()))
    };
    !shows_it(case) && earlier.iter().rev().take(16).any(shows_it)
}
