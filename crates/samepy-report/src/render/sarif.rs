use serde_json::{Value, json};

use super::full_message;
use crate::{Finding, Place, RuleDoc};

/// SARIF 2.1.0, for code scanning.
pub fn sarif(findings: &[Finding], rules: &[RuleDoc]) -> String {
    let driver = json!({
        "name": "samepy",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(rule).collect::<Value>(),
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: &RuleDoc) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
    })
}

fn result(finding: &Finding) -> Value {
    let locations = finding.place.iter().map(|place| json!({"physicalLocation": location(place)}));
    let related = finding.labels.iter().enumerate().map(|(id, label)| {
        json!({
            "id": id,
            "physicalLocation": location(&label.place),
            "message": {"text": label.message},
        })
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": full_message(finding)},
        "locations": locations.collect::<Value>(),
        "relatedLocations": related.collect::<Value>(),
    })
}

fn location(place: &Place) -> Value {
    json!({
        "artifactLocation": {"uri": uri(&place.file)},
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endColumn": place.end_column,
        },
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
