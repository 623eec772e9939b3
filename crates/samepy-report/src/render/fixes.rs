use std::collections::HashSet;
use std::sync::Arc;

use super::printable;
use crate::{Finding, Safety};

/// One indented line for each fix that was made, which says why if it is unsafe.
pub fn fixes(fixed: &[Finding]) -> String {
    let mut shown = HashSet::new();
    let line = |finding: &Finding| {
        let (place, fix) = (finding.place.as_ref()?, finding.fix.as_ref()?);
        let safety = match &fix.safety {
            Safety::Safe => "safe".to_owned(),
            Safety::Unsafe { reason } => format!("unsafe: {reason}"),
        };
        let what = match shown.insert(Arc::as_ptr(&fix.edits)) {
            true => format!("{} ({safety})", fix.description),
            false => "the same change".to_owned(),
        };
        let line = format!("  {}:{}: {}: {what}", place.file, place.line, finding.rule);
        Some(printable(&line) + "\n")
    };
    fixed.iter().filter_map(line).collect()
}
