//! One file a rule. Each asks the model a question, and reports the answers.

mod abi3_links_libpython;
mod abi3_without_limited_api;
mod bare_python;
mod bindings_without_search;
mod cached_executable;
mod config_without_version;
mod deprecated_module;
mod development_without_interpreter;
mod distutils;
mod empty_string_test;
mod find_program_python;
mod find_python_files;
mod hard_coded_site_dir;
mod ignored_input;
mod late_hint;
mod missing_target;
mod mixed_families;
mod needless_libpython;
mod newer_than_minimum;
mod newest_python_wins;
mod pybind11_before_search;
mod python_config;
mod sub_build_not_told;
mod target_in_execute_process;
mod unknown_component;
mod unpaired_hint;
pub mod unreadable;
mod unset_variable;
mod version_comparison;

use samepy_report::{RuleDoc, Severity};

use crate::mend::Repair;
use crate::model::Project;
use crate::tree::Span;

pub struct Rule {
    pub doc: RuleDoc,
    pub check: fn(&Project, &mut Report),
}

/// Fixes are made a rule at a time in this order, so one that others build on comes before them.
pub static RULES: &[Rule] = &[
    deprecated_module::RULE,
    unknown_component::RULE,
    development_without_interpreter::RULE,
    pybind11_before_search::RULE,
    bindings_without_search::RULE,
    unset_variable::RULE,
    missing_target::RULE,
    newer_than_minimum::RULE,
    late_hint::RULE,
    ignored_input::RULE,
    unpaired_hint::RULE,
    mixed_families::RULE,
    cached_executable::RULE,
    newest_python_wins::RULE,
    bare_python::RULE,
    find_program_python::RULE,
    find_python_files::RULE,
    python_config::RULE,
    hard_coded_site_dir::RULE,
    target_in_execute_process::RULE,
    sub_build_not_told::RULE,
    config_without_version::RULE,
    abi3_links_libpython::RULE,
    abi3_without_limited_api::RULE,
    needless_libpython::RULE,
    distutils::RULE,
    version_comparison::RULE,
    empty_string_test::RULE,
    unreadable::RULE,
];

pub type Report = Vec<Diagnostic>;

/// A finding in the tree's own terms.
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
    pub repair: Option<Repair>,
}

impl Diagnostic {
    fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity,
            span,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            repair: None,
        }
    }

    fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    fn error_if(is_certain: bool, span: Span, message: impl Into<String>) -> Self {
        Self::new(if is_certain { Severity::Error } else { Severity::Warning }, span, message)
    }

    fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        if span != self.span {
            self.labels.push((span, message.into()));
        }
        self
    }

    fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    fn repair(mut self, repair: impl Into<Option<Repair>>) -> Self {
        self.repair = repair.into();
        self
    }
}
