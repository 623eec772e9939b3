//! A wheel: its tags against its modules, and against the wanted Python.

use std::path::Path;

use samepy_python::Host;
use samepy_report::{Finding, counted};

use super::{faults, rows};
use crate::error::Problem;
use crate::evidence::Kind;
use crate::judge::outcome::{Report, Row};
use crate::judge::rules::{
    links_libpython, missing_symbols, mixed_bindings, wheel_tag_mismatch, wrong_python,
};
use crate::read::binary::{Loader, Wheel};
use crate::wanted::Wanted;

pub fn of_wheel(
    host: &Host,
    name: &str,
    path: &Path,
    wanted: Option<&Wanted>,
) -> Result<Report, Problem> {
    let wheel = Wheel::open(name, path)?;
    let (tag, modules) = (&wheel.tag, wheel.modules());

    let mut findings = wheel_tag_mismatch::of_wheel(&wheel, &modules);
    let faults = modules.iter().flat_map(|module| faults(module, tag.stable_since()));
    let (faults, notes): (Vec<_>, Vec<_>) = faults.partition(Finding::fails);
    // A wheel that has one library for ctypes may have dozens.
    findings.extend(faults.into_iter().chain(notes.into_iter().take(1)));
    if tag.stable_since().is_none() {
        findings.extend(links_libpython::of_wheel(&wheel, &modules));
    }
    let packages = modules.iter().filter_map(|it| Some((*it, it.label.split_once('/')?.0)));
    findings.extend(mixed_bindings::within_packages(packages));
    let mut unseen = Vec::new();
    if let Some(wanted) = wanted {
        match wrong_python::of_wheel(&wheel, wanted, &Loader::new(host)) {
            Some(finding) => findings.push(finding),
            None => {
                // A wheel for several Pythons holds modules that any one of them passes over.
                if modules.iter().all(|module| wrong_python::of_module(module, wanted).is_some())
                    && !findings.iter().any(Finding::fails)
                {
                    findings.extend(
                        modules.first().and_then(|module| wrong_python::of_module(module, wanted)),
                    );
                }
                findings.extend(missing_symbols::of_modules(&modules, wanted, &mut unseen));
            }
        }
    }
    let mut pythons = rows(&modules);
    if modules.is_empty() {
        let (location, users) = (tag.text.clone(), "no extension modules".to_owned());
        pythons.push(Row { python: "Python".to_owned(), location, users, claims: Vec::new() });
    }
    let checked = format!("its tag against {}", counted(modules.len(), "module"));
    Ok(Report { pythons, unseen, checked, findings, ..Report::new(name, Kind::Wheel) })
}
