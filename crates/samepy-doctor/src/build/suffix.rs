//! A module suffix that is empty, or is the host's in a cross build.

use samepy_python::recognise::{Part, Tag, agree, path};
use samepy_report::{Finding, Severity};

use super::CacheFile;
use crate::binary::processor;
use crate::claim::Case;
use crate::rules;
use crate::scan::regex;
use crate::targets::Toolchain;

pub fn check(cache: &CacheFile, toolchain: Option<&Toolchain>, case: &mut Case) {
    let mut faults = Vec::new();
    for name in ["PYTHON_MODULE_EXTENSION", "NB_SUFFIX"] {
        if let Some(entry) =
            cache.entries.entry(name).filter(|it| it.value.is_empty() || it.value.starts_with(".."))
        {
            faults.push((
                Severity::Error,
                format!("the module suffix is empty: {name} is \"{}\"", entry.value),
            ));
        }
    }
    // Where the target is known, the verdict compares each suffix with its own.
    let toolchain = toolchain.filter(|_| case.target.is_none());
    faults.extend(empty_soabi(cache, case).map(|message| (Severity::Warning, message)));
    faults.extend(hosts_suffix(toolchain, case).map(|message| (Severity::Error, message)));
    let help = "configure with `samepy cmake --target-python DIR`, or supply the target's suffix, such as \
        .cpython-312-aarch64-linux-gnu.so: in the SUFFIX property, \
        PYTHON_MODULE_EXTENSION (pybind11) or SAMEPY_EXTENSION_SUFFIX (SamePython.cmake)";
    let findings = faults
        .into_iter()
        .map(|(severity, message)| Finding::new(rules::SUFFIX, severity, message).help(help));
    case.findings.extend(findings);
}

fn suffixes(case: &Case) -> impl Iterator<Item = &str> {
    let claims =
        case.claims.iter().filter(|claim| claim.part == Part::Suffix && claim.sub_build.is_none());
    claims.map(|claim| path::file_name(&claim.value))
}

fn empty_soabi(cache: &CacheFile, case: &Case) -> Option<String> {
    let supplies = regex!("SOABI$|EXT(?:ENSION)?_SUFFIX$");
    if suffixes(case).any(|name| Tag::split(name).is_some_and(|(_, tag)| tag != Tag::Plain))
        || cache.entries.entries().any(|it| supplies.is_match(&it.name) && !it.value.is_empty())
    {
        return None;
    }
    let is_cross = case.circumstances.is_cross;
    let package = ["Python3", "Python"].into_iter().find(|package| {
        let properties =
            cache.entries.value(&format!("_{package}_INTERPRETER_PROPERTIES")).unwrap_or_default();
        // Old Pythons on Windows have no SOABI, and a plain `.pyd` serves them.
        properties.split(';').nth(6) == Some("")
            && (is_cross || properties.contains(";/"))
            && cache.entries.value(&format!("_{package}_INCLUDE_DIR")).is_some()
    })?;
    let reason = match is_cross {
        true => "in a cross build CMake cannot ask the target's Python",
        false => "CMake could not get it from the interpreter",
    };
    Some(format!("{package}_SOABI is empty, so modules get no suffix for their Python: {reason}"))
}

fn hosts_suffix(toolchain: Option<&Toolchain>, case: &Case) -> Option<String> {
    let target = toolchain?.processor().filter(|_| case.circumstances.is_cross)?;
    let differs = |name: &&str| {
        !agree(name.split_once('.').and_then(|(_, tag)| processor(tag)), Some(target))
    };
    Some(format!(
        "this build is for {target}, but has the host's suffix: {}",
        suffixes(case).find(differs)?
    ))
}
