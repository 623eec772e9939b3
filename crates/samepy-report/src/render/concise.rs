use super::printable;
use crate::Finding;

/// `file:line:column: severity[rule]: message`, which editors can jump to.
pub fn concise(findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let Finding { rule, severity, message, place, .. } = finding;
        let place = place.as_ref().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        let line = format!("{}{}[{rule}]: {message}", place.unwrap_or_default(), severity.name());
        printable(&line) + "\n"
    };
    findings.iter().map(line).collect()
}
