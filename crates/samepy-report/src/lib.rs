//! Findings, edits and one renderer a format. Knows neither Python nor CMake.

mod edit;
mod finding;
mod place;
pub mod render;
mod shell;

pub use edit::{Edit, Fix, Safety, apply};
pub use finding::{Account, Finding, Label, RuleDoc, Severity};
pub use place::{Place, display_path};
pub use shell::Shell;

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
