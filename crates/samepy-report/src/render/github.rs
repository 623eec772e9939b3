use super::full_message;
use crate::{Finding, Severity};

/// GitHub Actions' workflow commands, which become annotations.
pub fn github(findings: &[Finding]) -> String {
    findings.iter().map(annotation).collect()
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Note => "notice",
        other => other.name(),
    };
    let place = finding.place.as_ref().map(|at| {
        let file = escape(&at.file).replace(':', "%3A").replace(',', "%2C");
        format!(",file={file},line={},col={},endColumn={}", at.line, at.column, at.end_column)
    });
    let message = escape(&full_message(finding));
    format!("::{level} title=samepy ({}){}::{message}\n", finding.rule, place.unwrap_or_default())
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
