use crate::Finding;

/// Fields may be added under one schema number; none is removed or changes its meaning.
const SCHEMA: u32 = 1;

pub fn json(findings: &[Finding]) -> String {
    format!("{:#}\n", serde_json::json!({"schema": SCHEMA, "findings": findings}))
}
