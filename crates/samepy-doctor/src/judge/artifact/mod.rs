//! What has been built or installed, judged apart from any build directory.

mod file;
mod import;
mod program;
mod tree;
mod wheel;
mod workspace;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use samepy_python::recognise::Tag;
use samepy_report::{Finding, counted};

use crate::judge::load::{Load, built_with, python_around};
use crate::judge::outcome::{Evidence, Row};
use crate::judge::rules::mixed_pythons::binaries;
use crate::judge::rules::{
    bad_suffix, links_libpython, missing_entry_point, missing_library, outside_stable_abi,
};
use crate::read::binary::{Loader, Module, System};
use crate::wanted::Wanted;

pub use file::of_file;
pub use import::{Obstacle, obstacles, of_import};
pub use tree::of_tree;
pub use wheel::of_wheel;
pub use workspace::compare;

/// What is wrong with a module whichever Python is wanted. `stable_since` is its wheel's promise.
fn faults(module: &Module, stable_since: Option<u32>) -> Vec<Finding> {
    let faults = [
        missing_entry_point::of_module(module),
        links_libpython::of_module(module, stable_since.is_some()),
        binaries::own_fault(module, module.abi()),
        bad_suffix::of_module(module),
    ];
    faults
        .into_iter()
        .flatten()
        .chain(outside_stable_abi::of_module(module, stable_since))
        .collect()
}

/// What is wrong with the libraries that a module on disk brings in.
fn load_faults(
    loader: &Loader,
    module: &Module,
    file: &Path,
    wanted: Option<&Wanted>,
    tree: Option<&Path>,
) -> Vec<Finding> {
    let around = || {
        python_around(file).or_else(|| built_with(file)).filter(|it| it.abi.agrees(module.abi()))
    };
    let python = wanted.and_then(Wanted::named).map(|it| it.owner.clone()).or_else(around);
    let load = Load::of_module(loader, file, module.file(), python.as_ref());
    let mut findings = Vec::from_iter(binaries::of_load(
        &load,
        module.abi().or(python.as_ref().map(|it| it.abi).unwrap_or_default()),
    ));
    // A module with no tag has only that Python to be compared with.
    if let Some(python) = python.as_ref().filter(|_| module.abi().version.is_none()) {
        findings.extend(binaries::own_fault(module, python.abi));
    }
    if !matches!(wanted, Some(Wanted::Target(..))) {
        findings.extend(missing_library::of_load(&load, tree));
    }
    findings
}

/// One row for each way in which the modules are tagged and linked.
fn rows(modules: &[&Module]) -> Vec<Row> {
    let mut kinds: BTreeMap<(String, String), Vec<&Module>> = BTreeMap::new();
    for module in modules {
        let python = match module.tag {
            Tag::Stable { .. } => "stable ABI".to_owned(),
            _ if module.abi().version.is_some() => module.abi().to_string(),
            _ if module.object.platform.system == System::Windows
                && module.python_imports().next().is_some() =>
            {
                "stable ABI".to_owned()
            }
            _ => "no tag".to_owned(),
        };
        let linking = match module.libpython() {
            Some((library, _)) => format!("version-locked to {library}"),
            None => "not version-locked".to_owned(),
        };
        let internals = module.object.marks.internals.iter().map(|it| format!(", {it}")).join("");
        kinds
            .entry((python, format!("{}, {linking}{internals}", module.object.platform)))
            .or_default()
            .push(module);
    }
    let evidence = |module: &&Module| Evidence {
        consumer: module.label.clone(),
        uses: "symbols".to_owned(),
        value: format!("{} of Python's", module.python_imports().count()),
        source: module.file().to_owned(),
    };
    let row = |((python, location), modules): (_, Vec<&Module>)| {
        let users = match modules.as_slice() {
            [only] => only.label.clone(),
            many => counted(many.len(), "module"),
        };
        Row { python, location, users, claims: modules.iter().map(evidence).collect() }
    };
    kinds.into_iter().map(row).collect()
}
