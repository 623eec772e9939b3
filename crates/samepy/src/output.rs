//! Printing findings, for `check` and `doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use samepy_report::{Finding, RuleDoc, render};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source snippets and advice
    #[default]
    Text,
    /// One line a finding
    Concise,
    /// {"schema": 1, "findings": [...]}
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
}

impl Format {
    /// Whether people read it, so that other lines may follow the findings.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Text | Self::Concise)
    }
}

/// Prints the findings and, for people, how many there are. `rules` describes them in SARIF.
/// Returns the exit status: 1 if any is an error or a warning.
pub fn report(findings: &[Finding], format: Format, rules: &[RuleDoc]) -> io::Result<ExitCode> {
    let mut text = match format {
        Format::Text => render::text(findings),
        Format::Concise => render::concise(findings),
        Format::Json => render::json(findings),
        Format::Sarif => render::sarif(findings, rules),
        Format::Github => render::github(findings),
    };
    if let Some(summary) = render::summary(findings).filter(|_| format.is_prose()) {
        text.push_str(&format!("Found {summary}.\n"));
    }
    unless_closed(anstream::stdout().write_all(text.as_bytes()))?;
    Ok(ExitCode::from(u8::from(findings.iter().any(Finding::fails))))
}

/// A reader that stops early, as `head` does, is no error, and must not change the exit status.
pub fn unless_closed(printed: io::Result<()>) -> io::Result<()> {
    match printed {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
