//! Modules that do not suit their wheel's tag.

use std::collections::BTreeMap;

use samepy_python::recognise::{Tag, path};
use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::{Check, Rule};
use crate::read::binary::{Module, Wheel};
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "wheel-tag-mismatch",
        summary: "A module does not suit the tag of its wheel",
        explanation: "Installers trust the wheel's tag, so they will put this module where it cannot be \
            imported. Most often CMake found another Python than the one that ran the build; \
            `samepy run` prevents that.",
    },
    stops_a_build: false,
    check: Check::Elsewhere,
};

pub fn of_wheel(wheel: &Wheel, modules: &[&Module]) -> Vec<Finding> {
    let tag = &wheel.tag;
    let stem = |module: &Module| {
        let file = path::file_name(&module.label);
        (path::parent(&module.label).to_owned(), file.split('.').next().map(str::to_owned))
    };
    let suits = |module: &Module| tag.suits_python(module) && tag.suits_platform(module);
    // A wheel may carry one module in several builds, so that each Python finds its own.
    let mut builds: BTreeMap<_, Vec<&Module>> = BTreeMap::new();
    modules.iter().for_each(|module| builds.entry(stem(module)).or_default().push(module));
    let severity = |module: &Module, builds: &[&Module]| match builds.len() > 1 {
        _ if suits(module) => None,
        true if tag.abi == "none"
            || tag.suits_python(module) && builds.iter().any(|it| suits(it)) =>
        {
            None
        }
        // One of them works, and the others are dead weight from an earlier build.
        true if builds.iter().any(|it| suits(it)) => Some(Severity::Warning),
        _ => Some(Severity::Error),
    };
    let mut faults: BTreeMap<_, Vec<&&Module>> = BTreeMap::new();
    for builds in builds.values() {
        for (module, severity) in builds.iter().filter_map(|it| Some((it, severity(it, builds)?))) {
            let kind = format!("{} on {}", importers(module), module.object.platform);
            faults.entry((kind, severity)).or_default().push(module);
        }
    }
    let fault = |((kind, severity), alike): ((String, Severity), Vec<_>)| {
        let message = format!(
            "the wheel is tagged {}, but holds {}, built for {kind}",
            tag.text,
            labels(&alike)
        );
        let help = "build it from a clean directory with `samepy run -- pip wheel .`, so that CMake gets the Python that runs the build";
        RULE.finding(severity, message).at(Place::whole_file(&wheel.name)).help(help)
    };
    faults.into_iter().map(fault).collect()
}

fn importers(module: &Module) -> String {
    let since = if module.has_suffix_of_3_15() { " 3.15 or later" } else { "" };
    match module.tag {
        Tag::Stable { free_threaded: false } => format!("CPython{since} with the GIL"),
        Tag::Stable { free_threaded: true } => format!("CPython{since}"),
        _ => module.abi().to_string(),
    }
}

pub fn labels(modules: &[&&Module]) -> String {
    listed(&modules.iter().map(|module| format!("`{}`", module.label)).collect::<Vec<_>>())
}
