//! The modules that a build has made, or is about to.

use std::collections::HashSet;
use std::path::PathBuf;

use samepy_python::recognise::{Abi, Part, Tag, path};
use samepy_report::{Finding, Place, Severity, display_path};

use crate::binary::{Loader, Module, load_faults, missing_symbols};
use crate::claim::{Case, Claim, Consumer};
use crate::report::{distinct, listed};
use crate::wanted::Wanted;
use crate::{Doctor, rules};

pub fn read(doctor: &Doctor, paths: &[PathBuf], case: &mut Case) {
    let suffixes = case.claims.iter().filter(|claim| claim.part == Part::Suffix);
    let made: HashSet<_> = suffixes.map(|claim| path::file_name(&claim.value).to_owned()).collect();
    let versions = distinct(case.claims.iter().map(Claim::abi).filter(|abi| abi.version.is_some()));
    let (mut modules, loader) = (Vec::new(), Loader::new(&doctor.host));
    for path in paths {
        let name = display_path(path, &doctor.host.cwd);
        match Module::open(&name, path) {
            Ok(module) if !module.mentions_python() => {}
            Ok(module) if !made.contains(&module.label) && is_outdated(&module, &versions) => {
                let predicate = format!("is for {}, and no target makes it now", module.abi());
                case.findings.push(
                    module.finding(rules::LEFTOVER, Severity::Note, &predicate).help("delete it"),
                );
            }
            Ok(module) => {
                claim(&module, Place::whole_file(name), made.contains(&module.label), case);
                // What is missing here may be where the module is installed, so only mixes count.
                let faults = load_faults(&loader, &module, path, None, None).into_iter();
                case.findings.extend(faults.filter(|it| it.rule == rules::MIXED && case.is_local));
                modules.push(module);
            }
            Err(problem) => case.unseen.push(format!("{name}: {problem}")),
        }
    }
    let target = case.target.clone().map(Wanted::target);
    if let Some(wanted) = target.as_ref().or(doctor.wanted.as_ref()) {
        let suited: Vec<_> =
            modules.iter().filter(|module| wanted.accepts_abi(module.abi())).collect();
        case.findings.extend(missing_symbols(&suited, wanted, &mut case.unseen));
    }
    check_unbuilt(&modules, case);
}

/// One with a current version may be a copy of a target's, or a dependency's.
fn is_outdated(module: &Module, versions: &[Abi]) -> bool {
    !versions.is_empty() && !versions.iter().any(|abi| abi.agrees(module.tag.abi()))
}

fn claim(module: &Module, place: Place, is_made: bool, case: &mut Case) {
    // A plugin that embeds Python is a shared library with no entry point.
    if module.tag != Tag::Plain || !module.entry_points().is_empty() {
        case.findings
            .extend(module.faults(None).into_iter().filter(|fault| fault.rule != rules::MIXED));
        case.findings.extend(module.dependency_fault(module.abi()));
    }
    let consumer = Consumer::Module(module.label.clone());
    if let Some((library, stated)) = module.libpython() {
        let claim =
            Claim::new(consumer.clone(), Part::Library, path::file_name(library), place.clone());
        case.claims.push(Claim { stated, ..claim });
    }
    if !is_made {
        case.claims.push(Claim::new(consumer, Part::Suffix, &module.label, place));
    }
}

/// The link line already shows a stable-ABI module that will be locked.
fn check_unbuilt(built: &[Module], case: &mut Case) {
    let mut unbuilt = Vec::new();
    for claim in case.claims.iter().filter(|claim| claim.part == Part::Suffix) {
        let file = path::file_name(&claim.value);
        let is_stable =
            matches!(Tag::split(file), Some((name, Tag::Stable { .. })) if !name.is_empty());
        if !is_stable || built.iter().any(|module| module.label == file) {
            continue;
        }
        unbuilt.push(file);
        let is_libpython = |it: &&Claim| it.consumer == claim.consumer && it.part == Part::Library;
        if let Some(library) = case.claims.iter().find(is_libpython) {
            let message =
                format!("`{file}` is meant for the stable ABI, but links {}", library.value);
            case.findings
                .push(Finding::new(rules::LIBPYTHON, Severity::Error, message).help(rules::UNLINK));
        }
    }
    if !unbuilt.is_empty() {
        case.unseen.push(format!("the symbols of {}, until built", listed(&unbuilt)));
    }
}
