use super::printable;
use crate::{Finding, Safety};

/// One indented line for each fix that was made, which says why if it is unsafe.
pub fn fixes(fixed: &[Finding]) -> String {
    let line = |finding: &Finding| {
        let (place, fix) = (finding.place.as_ref()?, finding.fix.as_ref()?);
        let safety = match &fix.safety {
            Safety::Safe => "safe".to_owned(),
            Safety::Unsafe { reason } => format!("unsafe: {reason}"),
        };
        let line = format!(
            "  {}:{}: {}: {} ({safety})",
            place.file, place.line, finding.rule, fix.description
        );
        Some(printable(&line) + "\n")
    };
    fixed.iter().filter_map(line).collect()
}
