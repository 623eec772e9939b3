//! Libraries that the loader will not find.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::files;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Tag, is_libpython, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::load::{Load, package_of};
use crate::read::binary::{Need, Outcome};
use crate::text::listed;
use crate::walk;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "missing-library",
        summary: "A module or a program needs a library that the loader will not find",
        explanation: "doctor follows the ELF loader's search: RPATH, `LD_LIBRARY_PATH`, RUNPATH and the \
            system's folders. Installing drops the build tree's RUNPATH, so set `INSTALL_RPATH`, \
            relative to `$ORIGIN`. It is a note if another import may have loaded the library \
            first, as `import torch` does.",
    },
    stops_a_build: false,
    // What is missing in a build directory may be where the module is installed.
    check: Check::Elsewhere,
};

pub const RPATH: &str = "add ${Python3_LIBRARY_DIRS} to the target's INSTALL_RPATH, since installing drops the build's own";

/// The libraries that the loader would not find. `tree` is the installed tree that it is in.
pub fn of_load(load: &Load, tree: Option<&Path>) -> Option<Finding> {
    // Whatever loads a library, or an interpreter that is not known, may have libpython already.
    let is_started = load.loader.linkage(load.file).is_some_and(|it| it.loader.is_some());
    let has_interpreter = !load.is_program && load.python.is_some_and(|it| it.executable.is_some());
    let may_be_loaded = |need: &Need| is_libpython(&need.name) && !is_started && !has_interpreter;
    let missing: Vec<_> = load
        .needs
        .iter()
        .filter(|it| matches!(it.outcome, Outcome::Missing) && !may_be_loaded(it))
        .collect();
    missing.first().filter(|_| load.loader.is_native(load.file))?;
    let nearby = nearby(load, tree);
    let is_preloaded = |need: &&Need| {
        let library = nearby.iter().find(|file| files::name(file) == need.name);
        library.is_some_and(|library| may_be_preloaded(load, library, &nearby))
    };
    if !missing.iter().all(is_preloaded) {
        return unfound(load, &missing, &nearby);
    }
    let predicate = format!(
        "needs {}, which the loader finds only if another import has loaded it",
        names(load, &missing)
    );
    Some(load.finding(&RULE, Severity::Note, &predicate))
}

/// The same for an import, of which it is known what has been loaded before.
pub fn of_import(load: &Load) -> Option<Finding> {
    let missing: Vec<_> =
        load.needs.iter().filter(|it| matches!(it.outcome, Outcome::Missing)).collect();
    unfound(load, &missing, &nearby(load, None))
}

/// The libraries of its installed tree, its prefix, or else its package.
pub fn nearby(load: &Load, tree: Option<&Path>) -> Rc<[PathBuf]> {
    let own = slashed(load.file);
    let site = layout::site_folder(&own);
    let around = tree.filter(|tree| site.is_none_or(|site| Path::new(site).starts_with(tree)));
    let around = around.or(site.map(|site| Path::new(layout::site_prefix(site).unwrap_or(site))));
    around
        .or_else(|| package_of(load.file))
        .map(|folder| load.loader.files_below(folder))
        .unwrap_or_default()
}

fn names(load: &Load, missing: &[&Need]) -> String {
    listed(
        &missing
            .iter()
            .map(|need| format!("{}{}", need.name, load.through(need)))
            .collect::<Vec<_>>(),
    )
}

fn unfound(load: &Load, missing: &[&Need], nearby: &[PathBuf]) -> Option<Finding> {
    let first = missing.first()?;
    let predicate = format!("needs {}, which the loader will not find", names(load, missing));
    let linkage = load.loader.linkage(&first.by)?;
    let cause = match linkage.runpath.as_ref().unwrap_or(&linkage.rpath).join(":") {
        none if none.is_empty() => format!("{} has no RUNPATH", files::name(&first.by)),
        folders => format!("the RUNPATH of {} is {folders}", files::name(&first.by)),
    };
    let place = nearby.iter().find(|file| files::name(file) == first.name);
    let help = match place.and_then(|it| Some((it.parent()?, first.by.parent()?))) {
        Some((folder, origin)) => {
            let relative = samepy_report::display_path(
                folder,
                &PathBuf::from(path::normalised(&slashed(origin))),
            );
            let other = package_of(&folder.join("_"))
                .filter(|it| Some(*it) != package_of(load.file))
                .map(|it| files::name(it).to_owned());
            let or = other.map(|name| format!(", or import {name} first")).unwrap_or_default();
            format!(
                "it is in {}; add $ORIGIN/{relative} to the target's INSTALL_RPATH{or}",
                folder.display()
            )
        }
        None if is_libpython(&first.name) => RPATH.to_owned(),
        None => "install that library, or add its folder to the target's INSTALL_RPATH".to_owned(),
    };
    Some(load.finding(&RULE, Severity::Error, &predicate).cause(cause).help(help))
}

/// The loader takes a library that is in memory by its name alone. Extensions of PyTorch rely on
/// that, and so do packages that open their libraries with `ctypes`.
fn may_be_preloaded(load: &Load, library: &Path, nearby: &[PathBuf]) -> bool {
    let package = |file: &Path| {
        let file = slashed(file);
        let site = layout::site_folder(&file)?;
        path::ancestors(&file).skip(1).find(|it| path::parent(it) == site).map(PathBuf::from)
    };
    let (own, libraries) = (package(load.file), package(library));
    let is_another_package = libraries.as_ref().is_some_and(|it| {
        Some(it) != own.as_ref()
            && !files::name(it).contains('.')
            && it.join("__init__.py").exists()
    });
    let Some(own) = own.filter(|_| !is_another_package && !load.is_program) else {
        return is_another_package && !load.is_program;
    };
    let opens_libraries = |file: &PathBuf| {
        files::name(file).ends_with(".py")
            && files::text(file).is_some_and(|it| it.contains("CDLL") || it.contains("LoadLibrary"))
    };
    let finds_it = |file: &&PathBuf| {
        let is_module =
            Tag::split(files::name(file)).is_some() && walk::may_be_module(files::name(file));
        is_module
            && load
                .loader
                .needs(file, None)
                .iter()
                .any(|need| need.file().is_some_and(|it| files::same(it, library)))
    };
    files::children(&own).iter().any(opens_libraries)
        || nearby.iter().filter(|it| it.starts_with(&own)).any(|it| finds_it(&it))
}
