//! Findings, edits and one renderer a format. Knows neither Python nor CMake.

mod edit;
mod finding;
mod place;
pub mod render;

pub use edit::{Edit, Fix, Safety, apply};
pub use finding::{Finding, Label, RuleDoc, Severity};
pub use place::{Place, display_path};

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
