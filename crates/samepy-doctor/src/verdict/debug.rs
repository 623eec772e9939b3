//! Targets that are compiled for a debug or free-threaded ABI which their Python does not have.

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, parent};
use samepy_python::recognise::{Part, is_debug_import_library};
use samepy_report::{Finding, Severity};

use super::origin::Origin;
use super::{Build, cure, verb};
use crate::report::{distinct, explained};
use crate::rules;
use crate::targets::{Compilation, Target};

pub fn check(build: &Build) -> Vec<Finding> {
    let defined =
        build.targets().iter().flat_map(|it| &it.compilations).flat_map(|it| &it.abi_macros);
    let by_hand =
        distinct(defined.copied()).into_iter().filter_map(|name| defined_by_hand(build, name));
    by_hand.chain(debug_library(build)).collect()
}

fn defined_by_hand(build: &Build, name: &str) -> Option<Finding> {
    let lacks_it = |compilation: &Compilation| {
        let Some(headers) =
            compilation.headers.last().filter(|_| compilation.abi_macros.contains(&name))
        else {
            return false;
        };
        let found = build.machine.identify(&Part::Headers, headers).abi;
        let abi = build.own.as_ref().map_or(found, |own| own.abi.or(found));
        // A name with no `d` is a release's, where nothing better is known. Windows' names tell nothing.
        let is_named = file_name(headers).starts_with("python") && build.own.is_some();
        let has_it = if name == "Py_GIL_DISABLED" {
            abi.free_threaded
        } else {
            abi.debug.or(is_named.then_some(false))
        };
        has_it == Some(false) && !found.is_python2() && !is_configured(build, headers, name)
    };
    let mut targets: Vec<_> = build.targets().iter().collect();
    targets.retain(|target| target.compilations.iter().any(|it| lacks_it(it)));
    let kind = if name == "Py_GIL_DISABLED" { "free-threaded" } else { "debug" };
    let message = format!(
        "{} {} {name}, but {} is not a {kind} build",
        build.described(Some(&targets).filter(|it| !it.is_empty())?),
        verb(&targets, "defines", "define"),
        build.own.as_ref().map_or("the target's Python".to_owned(), |own| own.described()),
    );
    let finding = Finding::new(rules::DEBUG_ABI, build.severity_for(&targets), message);
    let origin = Origin::of(build, &[&format!("-D{name}=1"), &format!("-D{name}"), name]);
    let removal = |spelling: &str| spelling.starts_with("-D").then(String::new);
    let fix =
        cure::definitions(&[(&origin, removal)]).map(|it| build.command(&build.request(), &it));
    let help = format!(
        "leave {name} to Python's own pyconfig.h, or switch to a {kind} build of Python with --python"
    );
    Some(explained(finding, &[format!("it comes from {origin}")], fix.as_deref()).help(help))
}

/// Whether Python's own configuration defines it, as `--with-trace-refs` does without a `d`.
fn is_configured(build: &Build, headers: &str, name: &str) -> bool {
    let text =
        build.tree.is_local.then(|| files::text(&Path::new(headers).join("pyconfig.h"))).flatten();
    text.is_some_and(|text| text.lines().any(|line| line.trim_end() == format!("#define {name} 1")))
}

/// On Windows, `pyconfig.h` takes `_DEBUG` to mean a debug Python, and asks for `python3XX_d.lib`.
fn debug_library(build: &Build) -> Option<Finding> {
    let is_release = build.own.as_ref().is_none_or(|own| own.abi.debug != Some(true));
    if !build.generated.toolchain.is_for_windows() || !is_release {
        return None;
    }
    let (mut shown, mut likely) = (Vec::new(), Vec::new());
    for target in build.targets() {
        let mut libraries =
            target.linking.libraries.iter().filter(|it| is_debug_import_library(file_name(it)));
        if libraries.any(|library| !is_installed(build, target, library)) {
            shown.push(target);
        } else if !target.debug_sources.is_empty() && !is_installed(build, target, "") {
            let sources =
                target.debug_sources.iter().filter_map(|file| files::text(Path::new(file)));
            match sources.map(|text| exposure(&text)).max() {
                Some(Exposure::Direct) => shown.push(target),
                Some(Exposure::Guarded) => {}
                _ => likely.push(target),
            }
        }
    }
    let (targets, severity, verb) = match shown.is_empty() {
        false => (&shown, build.severity_for(&shown), verb(&shown, "needs", "need")),
        true => (Some(&likely).filter(|it| !it.is_empty())?, Severity::Note, "may need"),
    };
    let version = build.own.as_ref().and_then(|own| own.abi.version);
    let version = version.map_or("3XX".to_owned(), |(major, minor)| format!("{major}{minor}"));
    let is_free_threaded = build.own.as_ref().is_some_and(|it| it.abi.free_threaded == Some(true));
    let flag = if is_free_threaded { "t" } else { "" };
    let message = format!(
        "{} {verb} python{version}{flag}_d.lib, which a release build of Python does not have",
        build.described(targets)
    );
    let cause = "a Debug configuration defines _DEBUG, and then Python.h asks for the debug Python"
        .to_owned();
    let fix = (!build.generated.targets.is_multi_config
        && targets.iter().all(|it| it.configuration.eq_ignore_ascii_case("Debug")))
    .then(|| build.command(&build.request(), "-DCMAKE_BUILD_TYPE=RelWithDebInfo "));
    let help = rules::RELEASE_RUNTIME;
    Some(
        explained(Finding::new(rules::DEBUG_ABI, severity, message), &[cause], fix.as_deref())
            .help(help),
    )
}

/// Whether the debug library is there: at its own path, or else beside the target's headers.
fn is_installed(build: &Build, target: &Target, library: &str) -> bool {
    if !build.tree.is_local || path::is_absolute(library) {
        return !build.machine.lacks(library);
    }
    let headers = target.compilations.iter().filter_map(|it| it.headers.last());
    let prefixes =
        headers.map(|it| parent(it)).chain(build.own.as_ref().and_then(|own| own.base.as_deref()));
    let folders = prefixes.map(|prefix| Path::new(prefix).join("libs"));
    let mut files = folders
        .chain(target.linking.folders.iter().map(|it| Path::new(&**it).to_owned()))
        .flat_map(|it| files::children(&it));
    files.any(|file| is_debug_import_library(files::name(&file)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exposure {
    /// It may get `Python.h` through a header of its own, or not at all.
    Unknown,
    Guarded,
    Direct,
}

/// Binding libraries undefine `_DEBUG` while they include `Python.h`, and so do many projects.
/// `Py_NO_LINK_LIB` is no guard: only 3.14 and later read it, and `_DEBUG` still selects the debug ABI.
fn exposure(source: &str) -> Exposure {
    let directives = source.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let mut has_own_header = false;
    for directive in directives {
        let guards = ["pybind11", "nanobind", "boost/python", "_DEBUG"];
        if guards.iter().any(|guard| directive.contains(guard)) {
            return Exposure::Guarded;
        } else if directive.contains("Python.h") {
            return if has_own_header { Exposure::Unknown } else { Exposure::Direct };
        }
        has_own_header |= directive.contains("include") && directive.contains('"');
    }
    Exposure::Unknown
}
