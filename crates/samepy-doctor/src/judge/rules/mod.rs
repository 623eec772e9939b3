//! One file a rule, with its explanation. A new rule is that file and a line in [`ALL`].

pub mod absent_input;
pub mod bad_suffix;
pub mod broken_environment;
pub mod debug_abi;
pub mod embedded_venv;
pub mod failed_build;
pub mod foreign_package;
pub mod ignored_request;
pub mod install_destination;
pub mod leftover_module;
pub mod links_libpython;
pub mod missing_entry_point;
pub mod missing_library;
pub mod missing_module;
pub mod missing_symbols;
pub mod mixed_bindings;
pub mod mixed_pythons;
pub mod older_library;
pub mod outside_stable_abi;
pub mod own_search;
pub mod python_not_found;
pub mod python_shim;
pub mod refused_install;
pub mod script_shebang;
pub mod stale_cache;
pub mod static_libpython;
pub mod traced_call;
pub mod unpinned_command;
pub mod unproved;
pub mod unsupported_python;
pub mod wheel_tag_mismatch;
pub mod wrong_compiler;
pub mod wrong_python;

use std::sync::LazyLock;

use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::trial::Trial;
use crate::read::binary::Module;

pub struct Rule {
    pub doc: RuleDoc,
    /// Whether its errors are errors in a pinned directory too. samepy stops only a build that is
    /// shown to mix, or that is sure not to link or import.
    pub stops_a_build: bool,
    pub check: Check,
}

#[derive(Clone, Copy)]
pub enum Check {
    Case(fn(&Trial) -> Vec<Finding>),
    /// What it says depends on what the others have found.
    Review(fn(&Trial, &mut Vec<Finding>)),
    /// It asks nothing of a build. `artifact` calls it, or the table of messages names it.
    Elsewhere,
}

pub static ALL: &[Rule] = &[
    mixed_pythons::RULE,
    wrong_python::RULE,
    ignored_request::RULE,
    stale_cache::RULE,
    python_shim::RULE,
    foreign_package::RULE,
    bad_suffix::RULE,
    unpinned_command::RULE,
    python_not_found::RULE,
    debug_abi::RULE,
    static_libpython::RULE,
    wrong_compiler::RULE,
    install_destination::RULE,
    script_shebang::RULE,
    unproved::RULE,
    absent_input::RULE,
    own_search::RULE,
    failed_build::RULE,
    broken_environment::RULE,
    missing_library::RULE,
    embedded_venv::RULE,
    leftover_module::RULE,
    traced_call::RULE,
    wheel_tag_mismatch::RULE,
    links_libpython::RULE,
    outside_stable_abi::RULE,
    missing_entry_point::RULE,
    missing_symbols::RULE,
    missing_module::RULE,
    older_library::RULE,
    mixed_bindings::RULE,
    unsupported_python::RULE,
    refused_install::RULE,
];

/// As `samepy rule` explains them.
pub static DOCS: LazyLock<Vec<RuleDoc>> =
    LazyLock::new(|| ALL.iter().map(|rule| rule.doc).collect());

impl Rule {
    pub fn finding(&self, severity: Severity, message: impl Into<String>) -> Finding {
        Finding::new(self.doc.name, severity, message)
    }

    pub fn about(&self, module: &Module, severity: Severity, predicate: &str) -> Finding {
        self.finding(severity, format!("`{}` {predicate}", module.label))
            .at(Place::whole_file(module.file()))
    }

    pub fn made(&self, finding: &Finding) -> bool {
        finding.rule == self.doc.name
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_message_names_a_rule() {
        for message in crate::read::log::MESSAGES.iter() {
            for name in message.covers.iter().chain([&message.rule]) {
                assert!(super::ALL.iter().any(|rule| rule.doc.name == name), "{name}");
            }
        }
    }
}
