//! Modules that Python cannot import by their name.

use samepy_python::recognise::Tag;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::trial::Trial;
use crate::read::binary::Module;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "missing-entry-point",
        summary: "A module does not export `PyInit_` for its name",
        explanation: "Python imports `name.so` by calling `PyInit_name`. The file's name differs from the \
            one in the source, often by a `lib` prefix or a debug postfix, or the function is \
            hidden or not `extern \"C\"`.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    // A plugin that embeds Python is a shared library with no tag and no entry point.
    let is_module = |it: &&Module| it.tag != Tag::Plain || !it.entry_points().is_empty();
    trial.module_faults(|module| Vec::from_iter(Some(module).filter(is_module).and_then(of_module)))
}

pub fn of_module(module: &Module) -> Option<Finding> {
    let name = module.name.as_ref().filter(|_| !module.is_importable())?.replace('-', "_");
    let entries = module.entry_points();
    let predicate = format!("does not export `PyInit_{name}`, so it cannot be imported");
    Some(match entries.first() {
        Some(other) => RULE.about(module, Severity::Error, &predicate).help(format!(
            "it exports `{other}`; give the file and the module in the source one name"
        )),
        None if module.python_imports().next().is_none() => RULE
            .about(module, Severity::Note, &predicate)
            .help("it uses nothing of Python's, so it may be meant for ctypes or cffi"),
        None => RULE
            .about(module, Severity::Error, &predicate)
            .help("declare the function with `PyMODINIT_FUNC`, and keep it visible"),
    })
}
