//! Modules and programs whose name, libpython and other libraries are for different Pythons.

use std::collections::BTreeMap;
use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, real, slashed};
use samepy_python::recognise::{Abi, Owner, Part, built_for};
use samepy_report::{Finding, Place, Severity, display_path};

use super::RULE;
use crate::evidence::Built;
use crate::judge::build::Build;
use crate::judge::load::Load;
use crate::judge::rules::missing_library;
use crate::judge::trial::Trial;
use crate::read::binary::{Loader, Module, Outcome, Road, python_in_name};
use crate::read::generated::Target;
use crate::text::listed;

/// What a build has linked.
pub fn check(trial: &Trial) -> Vec<Finding> {
    let loader = Loader::new(trial.machine.host);
    let judge = |load: &Load, abi| {
        let mut elsewhere = other_libpython(load);
        // The shell has a say in that, so it is no reason to stop a build.
        for finding in elsewhere.iter_mut().filter(|_| trial.case.circumstances.is_pinned) {
            finding.severity = Severity::Warning;
        }
        foreign_library(load, abi).or(elsewhere)
    };
    let mut findings = trial.built_faults(|built, build| {
        let (module, own) = (&built.module, build.own.as_ref());
        let abi = module.abi().or(own.map(|own| own.abi).unwrap_or_default());
        let loaded = || {
            let python = own.filter(|_| trial.case.is_local && !build.is_cross)?;
            judge(&Load::of_module(&loader, &built.path, module.file(), Some(python)), abi)
        };
        Vec::from_iter(stray(built, build).or_else(|| own_fault(module, abi)).or_else(loaded))
    });
    for build in trial.builds.iter().filter(|it| trial.case.is_local && !it.is_cross) {
        let fault = |target: &Target| {
            let (file, shown) = (
                Path::new(&target.file),
                display_path(Path::new(&target.file), &trial.machine.host.cwd),
            );
            let load = Load::of_program(&loader, file, &shown, build.own.as_ref());
            judge(&load, build.python.abi)
        };
        let faulty = build
            .embedders()
            .filter_map(|it| Some((Path::new(&it.file), vec![fault(it)?])))
            .collect();
        findings.extend(build.keep_current(faulty).into_iter().take(1));
    }
    findings.truncate(8);
    findings
}

/// A module for another Python. If no target makes it, some command of this build has.
fn stray(built: &Built, build: &Build) -> Option<Finding> {
    let (module, own) = (&built.module, build.own.as_ref()?);
    let abi = Some(module.abi()).filter(|abi| !abi.agrees(own.abi) && !abi.is_python2())?;
    let predicate = format!("is for {abi}, but {}", build.expectation(own));
    Some(match build.makes(built) {
        true => RULE.about(module, Severity::Error, &predicate).cause(
            "its link line does not show that Python, so a wrapper or a linker script brings it in",
        ),
        // It may be a download, for a package that serves several Pythons.
        false => RULE
            .about(module, Severity::Warning, &predicate)
            .cause("no target makes it, so a command of the build has")
            .help("give that command ${Python3_EXECUTABLE}, and delete the file"),
    })
}

/// A library that it names itself, and that is for another Python than `own`.
pub fn own_fault(module: &Module, own: Abi) -> Option<Finding> {
    let linked = module.libpython().filter(|(_, linked)| !linked.agrees(module.tag.abi()));
    let Some((library, _)) = linked else { return dependency_fault(module, own) };
    let predicate = format!("is named for {}, but links {library}", module.tag.abi());
    let help = "its build mixed two Pythons; `samepy doctor` on the build directory says why";
    Some(RULE.about(module, Severity::Error, &predicate).help(help))
}

fn dependency_fault(module: &Module, own: Abi) -> Option<Finding> {
    let own = own.without_patch();
    let mut built =
        module.object.needs.iter().filter_map(|it| Some((it, built_for(path::file_name(it))?)));
    let (library, other) = built.find(|(_, abi)| !abi.agrees(own))?;
    let predicate = format!("is for {own}, but needs {library}, which is for {other}");
    let help = format!("link a build of that library for {own}, or build this for {other}");
    Some(RULE.about(module, Severity::Error, &predicate).help(help))
}

/// Libraries that are built for another Python than `abi`, or a libpython of another installation.
pub fn of_load(load: &Load, abi: Abi) -> Option<Finding> {
    foreign_library(load, abi).or_else(|| other_libpython(load))
}

fn foreign_library(load: &Load, abi: Abi) -> Option<Finding> {
    let abi = abi
        .or(load.libpython().and_then(|it| python_in_name(&it.name)).unwrap_or_default())
        .without_patch();
    let foreign = load.needs.iter().find_map(|need| {
        // A module's own faults cover the names that it has itself.
        let is_own_name = !load.is_program && load.through(need).is_empty();
        let named = Some(need.name.clone()).filter(|_| !is_own_name);
        let found = need
            .file()
            .map(|file| file_name(&real(file)).to_owned())
            .filter(|it| python_in_name(&need.name).is_none() && *it != need.name);
        let name = named
            .into_iter()
            .chain(found)
            .find(|it| python_in_name(it).is_some_and(|it| !it.agrees(abi)))?;
        Some((need, python_in_name(&name)?, name))
    });
    foreign.map(|(need, other, name)| {
        let predicate =
            format!("is for {abi}, but needs {name}{}, which is for {other}", load.through(need));
        load.finding(&RULE, Severity::Error, &predicate)
            .help(format!("link a build of that library for {abi}, or build this for {other}"))
    })
}

fn other_libpython(load: &Load) -> Option<Finding> {
    let need = load.libpython()?;
    let Outcome::Found(file, road) = &need.outcome else { return None };
    let found = Owner::on_disk(&Part::Library, &slashed(file));
    // What its own RUNPATH leads to is what it was linked with.
    let recorded = || Some(Owner::on_disk(&Part::Library, &slashed(need.overridden.as_ref()?)));
    let meant = load.python.cloned().filter(|it| it.abi.agrees(found.abi)).or_else(recorded)?;
    // A bundle has a copy of libpython with no Python around it.
    let is_bundled = *road == Road::Recorded && !belongs_to_a_python(&found);
    if meant.same_installation(&found) || is_bundled {
        return None;
    }
    let predicate = format!(
        "loads {}, and not the libpython of {}",
        path::normalised(&slashed(file)),
        meant.described()
    );
    let (cause, help) = match road {
        Road::LibraryPath => (
            "LD_LIBRARY_PATH outranks its RUNPATH",
            format!("take {} off LD_LIBRARY_PATH", path::parent(&slashed(file))),
        ),
        Road::System => (
            "it has no RUNPATH to its own libpython, so the loader takes the system's",
            missing_library::RPATH.to_owned(),
        ),
        Road::Recorded => (
            "its RPATH or RUNPATH leads there first",
            "build it again with `samepy cmake --python`, and put that Python's folder first"
                .to_owned(),
        ),
    };
    Some(load.finding(&RULE, Severity::Error, &predicate).cause(cause).help(help))
}

fn belongs_to_a_python(library: &Owner) -> bool {
    let names = library.abi.version.map(|(major, minor)| {
        [format!("python{major}.{minor}"), format!("python{major}.{minor}t")]
    });
    let base = library.base.as_deref().map(Path::new);
    base.zip(names)
        .is_some_and(|(base, names)| names.iter().any(|name| base.join("bin").join(name).exists()))
}

/// Modules in one folder that no single Python can import.
pub fn disagreement(modules: &[(&Module, &Path)]) -> Option<Finding> {
    let mut folders: BTreeMap<_, BTreeMap<_, Vec<&Module>>> = BTreeMap::new();
    for (module, file) in modules {
        folders
            .entry(file.parent())
            .or_default()
            .entry(files::name(file).split('.').next())
            .or_default()
            .push(module);
    }
    folders.values().find_map(|builds| {
        let all: Vec<_> = builds.values().flatten().filter(|it| it.abi().version.is_some()).collect();
        let serves_all = |python: Abi| builds.values().all(|builds| builds.iter().any(|it| it.abi().agrees(python)));
        let first = all.first().filter(|_| !all.iter().any(|it| serves_all(it.abi())))?;
        let other = all.iter().find(|it| !it.abi().agrees(first.abi()))?;
        let names = [first, other].map(|it| format!("`{}`", it.label));
        let message = format!("{} lie in one folder, and are for different Pythons", listed(&names));
        let finding = RULE.finding( Severity::Warning, message).at(Place::whole_file(other.file()));
        Some(finding.help("one is left from an earlier install, or its build mixed two Pythons; `samepy doctor` on the build directory tells which"))
    })
}
