//! A module suffix that is empty, that no Python imports, or that is the host's in a cross build.

use itertools::Itertools;
use samepy_cmake::cache::Cache;
use samepy_python::recognise::path;
use samepy_python::recognise::{Part, Tag};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::evidence::Case;
use crate::judge::build::Build;
use crate::judge::trial::Trial;
use crate::read::binary::{Module, Platform, processor};
use crate::read::generated::Kind;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "bad-suffix",
        summary: "The module suffix is empty, or is the host's in a cross build",
        explanation: "In a cross build FindPython cannot ask the target's interpreter, and leaves `SOABI` \
            empty. Modules then get no tag, or a broken one such as `name..so`. Name the target's \
            Python with `samepy cmake --target-python`.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let Some(cache) = &trial.case.cache else { return Vec::new() };
    let entries =
        ["PYTHON_MODULE_EXTENSION", "NB_SUFFIX"].into_iter().filter_map(|name| cache.entry(name));
    let empty = entries.filter(|it| it.value.is_empty() || it.value.starts_with("..")).map(|it| {
        (Severity::Error, format!("the module suffix is empty: {} is \"{}\"", it.name, it.value))
    });
    let help = "configure with `samepy cmake --target-python DIR`, or supply the target's suffix, such as \
        .cpython-312-aarch64-linux-gnu.so: in the SUFFIX property, \
        PYTHON_MODULE_EXTENSION (pybind11) or SAMEPY_EXTENSION_SUFFIX (SamePython.cmake)";
    let makes_module = |build: &Build| {
        let mut targets = build.targets().iter().enumerate();
        targets.any(|(index, it)| it.kind == Kind::Shared && build.usage.uses_python(index))
    };
    let needs_suffix = !trial.case.circumstances.is_pinned || trial.builds.iter().any(makes_module);
    let findings = empty
        .chain(
            empty_soabi(cache, trial.case)
                .filter(|_| needs_suffix)
                .map(|message| (Severity::Warning, message)),
        )
        .chain(hosts_suffix(trial).map(|message| (Severity::Error, message)))
        .map(|(severity, message)| RULE.finding(severity, message).help(help))
        .collect_vec();
    // A built module would only repeat these.
    if findings.is_empty() {
        trial.module_faults(|it| Vec::from_iter(of_module(it)))
    } else {
        findings
    }
}

pub fn of_module(module: &Module) -> Option<Finding> {
    if module.is_misnamed() {
        let finding = RULE.about(module, Severity::Error, "has a suffix that no Python imports");
        return Some(finding.help("use the interpreter's own suffix, or a plain `.so` or `.pyd`"));
    }
    let named = Platform::of_tag(path::file_name(&module.label).split_once('.')?.1)?;
    let predicate = format!("is named for {named}, but is built for {}", module.object.platform);
    let help = "in a cross build, give it the target's suffix and not the host's";
    let fault = RULE.about(module, Severity::Error, &predicate).help(help);
    (!named.overlaps(&module.object.platform)).then_some(fault)
}

fn suffixes(case: &Case) -> impl Iterator<Item = &str> {
    let claims =
        case.claims.iter().filter(|claim| claim.part == Part::Suffix && claim.sub_build.is_none());
    claims.map(|claim| path::file_name(&claim.value))
}

fn empty_soabi(cache: &Cache, case: &Case) -> Option<String> {
    let supplies = |name: &str| {
        ["SOABI", "EXT_SUFFIX", "EXTENSION_SUFFIX"].iter().any(|it| name.ends_with(it))
    };
    if suffixes(case).any(|name| Tag::split(name).is_some_and(|(_, tag)| tag != Tag::Plain))
        || cache.entries().any(|it| supplies(&it.name) && !it.value.is_empty())
    {
        return None;
    }
    let is_cross = case.circumstances.is_cross;
    let package = ["Python3", "Python"].into_iter().find(|package| {
        let properties =
            cache.value(&format!("_{package}_INTERPRETER_PROPERTIES")).unwrap_or_default();
        // Old Pythons on Windows have no SOABI, and a plain `.pyd` serves them.
        properties.split(';').nth(6) == Some("")
            && (is_cross || properties.contains(";/"))
            && cache.value(&format!("_{package}_INCLUDE_DIR")).is_some()
    })?;
    let reason = match is_cross {
        true => "in a cross build CMake cannot ask the target's Python",
        false => "CMake could not get it from the interpreter",
    };
    Some(format!("{package}_SOABI is empty, so modules get no suffix for their Python: {reason}"))
}

/// Where the target's Python is known, each suffix is held against its own.
fn hosts_suffix(trial: &Trial) -> Option<String> {
    let build = trial.builds.first().filter(|build| build.is_cross && build.target.is_none())?;
    let processors = build.generated.toolchain.processors();
    let differs = |name: &&str| {
        name.split_once('.')
            .and_then(|(_, tag)| processor(tag))
            .is_some_and(|it| !processors.contains(&it))
    };
    Some(format!(
        "this build is for {}, but has the host's suffix: {}",
        processors.first()?,
        suffixes(trial.case).find(differs)?
    ))
}
