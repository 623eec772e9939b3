//! Logs, as people paste them. Only their text is consulted here.

use std::io::Read;

use samepy_python::recognise::path;

use super::{Case, Failure, Kind, Logged, Sign};
use crate::claim::{Claim, Consumer, Given, line_of};
use crate::error::Problem;
use crate::read::generated::install::Installed;
use crate::read::log::{Configure, End, Event, Log, Weight, split};
use crate::scan::regex;

/// One case for each configure that shows a Python; repeats of one are left out.
pub fn read(name: &str, reader: impl Read + Send, names_cmake: bool) -> Result<Vec<Case>, Problem> {
    let log = split(reader)?;
    let mut cases: Vec<Case> = Vec::new();
    for configure in &log.configures {
        let case = case_of(name, &log, configure, &cases);
        if !case.claims.is_empty()
            || !case.signs.is_empty()
            || case
                .messages
                .iter()
                .any(|it| !it.is_harmless || it.said.message().weight == Weight::Cause)
            || case.failure.is_some()
            || !case.installed.is_empty()
        {
            cases.push(case);
        }
    }
    if cases.is_empty() {
        if log.count == 0 && !names_cmake && log.mention.is_none() {
            return Err(Problem::Unknown("it shows no sign of Python or of CMake"));
        }
        let mut case = Case::new(name, Kind::Log);
        case.signs
            .extend(log.mention.map(|(line, text)| Sign::Mention(line_of(name, line, &text))));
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
    for (position, &(index, line)) in configure.events.iter().enumerate() {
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
            // CMake takes the last value of a name.
            Event::Passed(given) => {
                case.given.retain(|earlier| given.iter().all(|it| it.name != earlier.name));
                case.given.extend(given.iter().cloned());
            }
            Event::Unused(name) if case.given.iter().all(|given| given.name != *name) => {
                case.given.extend(Given::new(name, ""));
            }
            Event::NotFound { message, is_fatal } => {
                let has_stopped = *is_fatal && configure.end != End::Done;
                case.signs.push(Sign::NotFound { message: message.clone(), has_stopped, place });
            }
            Event::Message(said, scene) => {
                let is_optional = text.contains("-- Could NOT find");
                let is_harmless = is_optional
                    || (configure.end == End::Done && position < configure.events_before_end);
                let (said, scene) = (said.clone(), scene.clone());
                case.messages.push(Logged { said, scene, place, is_harmless, followed: None });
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
    // pybind11's copy of FindPythonLibs is the one that prints no version.
    case.circumstances.classic_pybind11 =
        case.claims.iter().any(|claim| {
            claim.consumer == Consumer::Search("PythonLibs") && claim.stated.version.is_none()
        }) && case.claims.iter().any(|claim| claim.value.contains("pybind11"));
    let sysroot = regex!(r"sysroot|/staging_dir/|/rootfs/");
    case.circumstances.is_cross = case.claims.iter().any(|claim| sysroot.is_match(&claim.value));
    case.signs.extend(enclosing(&case, earlier));
    if configure.end == End::Unseen && case.first_search().is_some() && case.failure.is_none() {
        case.unseen.push("the end of this configure".to_owned());
    }
    case
}

/// A configure inside another's directory is probably its sub-build.
fn enclosing(case: &Case, earlier: &[Case]) -> Option<Sign> {
    let folder = case.build_dir.as_ref().filter(|_| case.first_search().is_some())?;
    let is_parent = |it: &&Case| it.holds(folder) && it.build_dir != case.build_dir;
    Some(Sign::Enclosed {
        by: earlier.iter().rev().take(16).find(is_parent)?.first_search()?.abi(),
    })
}

/// A script may configure twice and then build twice.
fn builds_an_earlier_one(step: &Claim, case: &Case, earlier: &[Case]) -> bool {
    let shows_it = |case: &Case| {
        let mut searches = case.claims.iter().filter(|claim| claim.consumer.family().is_some());
        searches.any(|claim| claim.abi().version.is_some() && claim.abi().agrees(step.abi()))
    };
    !shows_it(case) && earlier.iter().rev().take(16).any(shows_it)
}
