//! Targets that are compiled for a debug or free-threaded ABI which their Python does not have.

use std::path::Path;

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, parent};
use samepy_python::recognise::{Part, is_debug_import_library};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::{Build, verb};
use crate::judge::cure::Setting;
use crate::judge::origin::{Origin, definitions};
use crate::judge::trial::Trial;
use crate::read::generated::install::is_module_name;
use crate::read::generated::{Compilation, Target};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "debug-abi",
        summary: "A target is compiled for a debug Python, and the Python is a release build",
        explanation: "`Py_DEBUG` and its like change the symbols that a module needs, so it fails to import. \
            On Windows a Debug configuration has the same effect through `_DEBUG`, and asks for \
            `python3XX_d.lib`. Take the definition out, build RelWithDebInfo, or use a debug build \
            of Python. With a multi-config generator, a library that only the Debug configuration \
            lacks is a note.",
    },
    stops_a_build: true,
    check: Check::Case(check),
};

const GIL_DISABLED: &str = "Py_GIL_DISABLED";
const RELEASE_RUNTIME: &str = "build RelWithDebInfo, which has debug information too; \
    or install Python's debug binaries and use python_d.exe; or undefine _DEBUG around `#include <Python.h>`";

fn check(trial: &Trial) -> Vec<Finding> {
    let mut findings = Vec::new();
    for build in &trial.builds {
        let defined =
            build.targets().iter().flat_map(|it| &it.compilations).flat_map(|it| &it.abi_macros);
        findings.extend(defined.unique().filter_map(|name| defined_by_hand(trial, build, name)));
        findings.extend(lacks_gil_disabled(build).into_iter().chain(debug_library(trial, build)));
    }
    findings
}

fn defined_by_hand(trial: &Trial, build: &Build, name: &str) -> Option<Finding> {
    let lacks_it = |compilation: &Compilation| {
        let Some(headers) =
            compilation.headers.last().filter(|_| compilation.abi_macros.contains(&name))
        else {
            return false;
        };
        if name == GIL_DISABLED
            && compilation.keeps_gil
            && build.generated.toolchain.is_for_windows()
        {
            return false;
        }
        let found = build.machine.identify(&Part::Headers, headers).abi;
        let abi = build.own.as_ref().map_or(found, |own| own.abi.or(found));
        // A name with no `d` is a release's, where nothing better is known. Windows' names tell nothing.
        let is_named = file_name(headers).starts_with("python") && build.own.is_some();
        let has_it = if name == GIL_DISABLED {
            abi.free_threaded
        } else {
            abi.debug.or(is_named.then_some(false))
        };
        has_it == Some(false) && !found.is_python2() && !is_configured(build, headers, name)
    };
    let mut targets: Vec<_> = build.targets().iter().collect();
    targets.retain(|target| target.compilations.iter().any(|it| lacks_it(it)));
    let kind = if name == GIL_DISABLED { "free-threaded" } else { "debug" };
    let message = format!(
        "{} {} {name}, but {} is not a {kind} build",
        build.described(Some(&targets).filter(|it| !it.is_empty())?),
        verb(&targets, "defines", "define"),
        build.own.as_ref().map_or("the target's Python".to_owned(), |own| own.described()),
    );
    let finding = RULE.finding(Severity::Error, message);
    let origin = Origin::of(build, &[&format!("-D{name}=1"), &format!("-D{name}"), name]);
    let removal = |spelling: &str| spelling.starts_with("-D").then(String::new);
    let cure =
        definitions(&[(&origin, removal)]).and_then(|settings| trial.cure_in(build, settings));
    let help = format!(
        "leave {name} to Python's own pyconfig.h, or switch to a {kind} build of Python with --python"
    );
    Some(finding.cause(format!("it comes from {origin}")).cure(cure).help(help))
}

/// On Windows one `pyconfig.h` serves both ABIs, and the build must say which it is for.
fn lacks_gil_disabled(build: &Build) -> Option<Finding> {
    let own = build.own.as_ref().filter(|own| own.abi.free_threaded == Some(true))?;
    let lacks_it = |compilation: &Compilation| {
        let is_defined = compilation.abi_macros.contains(&GIL_DISABLED) && !compilation.keeps_gil;
        !is_defined
            && compilation.headers.last().is_some_and(|it| !is_configured(build, it, GIL_DISABLED))
    };
    let mut targets = build
        .targets()
        .iter()
        .filter(|_| build.generated.toolchain.is_for_windows() && build.tree.is_local)
        .collect_vec();
    // Any other may only have the folder on its path.
    targets.retain(|it| it.linking.libpython().is_some() || is_module_name(&it.output));
    targets.retain(|it| it.compilations.iter().any(|it| lacks_it(it)));
    let message = format!(
        "{} {} not define {GIL_DISABLED}, but {} is a free-threaded build",
        build.described(Some(&targets).filter(|it| !it.is_empty())?),
        verb(&targets, "does", "do"),
        own.described(),
    );
    let finding = RULE
        .finding(Severity::Error, message)
        .cause("on Windows, pyconfig.h leaves that definition to the build");
    Some(finding.help(format!("add {GIL_DISABLED}=1 to the target's compile definitions")))
}

/// Whether Python's own configuration defines it, as `--with-trace-refs` does without a `d`.
fn is_configured(build: &Build, headers: &str, name: &str) -> bool {
    let text =
        build.tree.is_local.then(|| files::text(&Path::new(headers).join("pyconfig.h"))).flatten();
    text.is_some_and(|text| text.lines().any(|line| line.trim_end() == format!("#define {name} 1")))
}

/// On Windows, `pyconfig.h` takes `_DEBUG` to mean a debug Python, and asks for `python3XX_d.lib`.
fn debug_library(trial: &Trial, build: &Build) -> Option<Finding> {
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
        } else if !target.debug_sources.is_empty()
            && !needs_no_library(build, target)
            && !is_installed(build, target, "")
        {
            let sources =
                target.debug_sources.iter().filter_map(|file| files::text(Path::new(file)));
            match sources.map(|text| exposure(&text)).max() {
                Some(Exposure::Direct) => shown.push(target),
                Some(Exposure::Guarded) => {}
                _ => likely.push(target),
            }
        }
    }
    let (targets, severity, needs) = match shown.is_empty() {
        false => (&shown, severity_for(build, &shown), verb(&shown, "needs", "need")),
        true => (Some(&likely).filter(|it| !it.is_empty())?, Severity::Note, "may need"),
    };
    let version = build.own.as_ref().and_then(|own| own.abi.version);
    let version = version.map_or("3XX".to_owned(), |(major, minor)| format!("{major}{minor}"));
    let is_free_threaded = build.own.as_ref().is_some_and(|it| it.abi.free_threaded == Some(true));
    let flag = if is_free_threaded { "t" } else { "" };
    let message = format!(
        "{} {needs} python{version}{flag}_d.lib, which a release build of Python does not have",
        build.described(targets)
    );
    let is_debug_build =
        !build.generated.targets.is_multi_config && targets.iter().all(|it| is_debug(it));
    let setting = Setting::Define("CMAKE_BUILD_TYPE".to_owned(), "RelWithDebInfo".to_owned());
    let finding = RULE
        .finding(severity, message)
        .cause("a Debug configuration defines _DEBUG, and then Python.h asks for the debug Python");
    Some(
        finding
            .cure(trial.cure_in(build, vec![setting]).filter(|_| is_debug_build))
            .help(RELEASE_RUNTIME),
    )
}

fn is_debug(target: &Target) -> bool {
    target.configuration.eq_ignore_ascii_case("Debug")
}

/// A multi-config build is of use even if its Debug configuration does not link.
fn severity_for(build: &Build, targets: &[&Target]) -> Severity {
    let has_others = build.generated.targets.is_multi_config
        && build.targets().iter().any(|it| !is_debug(it) && !it.configuration.is_empty());
    if has_others && targets.iter().all(|it| is_debug(it)) {
        Severity::Note
    } else {
        Severity::Error
    }
}

/// From 3.14 on, `Py_NO_LINK_LIB` asks for no library, and the stable ABI has no debug symbols.
fn needs_no_library(build: &Build, target: &Target) -> bool {
    let is_recent = |headers: &String| {
        build.machine.identify(&Part::Headers, headers).abi.version >= Some((3, 14))
    };
    let mut debug = target.compilations.iter().filter(|it| it.has_debug_runtime);
    debug.all(|it| it.is_limited && it.names_no_library && it.headers.iter().all(is_recent))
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
/// `Py_NO_LINK_LIB` alone is no guard, since `_DEBUG` still selects the debug ABI.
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
