//! One renderer a format. Each returns whole lines; `text` has ANSI colours for the caller to strip.

mod concise;
mod fixes;
mod github;
mod json;
mod sarif;
mod text;

pub use concise::concise;
pub use fixes::fixes;
pub use github::github;
pub use json::json;
pub use sarif::sarif;
pub use text::{summary, text};

use crate::Finding;

/// A file name or message can hold anything, and must not drive the terminal or start a line.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

/// The message with all that follows it, for formats that have one field for text.
fn full_message(finding: &Finding) -> String {
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let lines = [finding.message.clone()].into_iter().chain(finding.account.lines()).chain(help);
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Place, Severity};

    fn placed() -> Finding {
        Finding::new("a-rule", Severity::Error, "100% wrong\n::error::x").at(Place::new(
            "a, b.txt",
            b"one\ntwo three\n",
            8..13,
        ))
    }

    #[test]
    fn concise_is_one_line() {
        assert_eq!(
            concise(&[placed()]),
            "a, b.txt:2:5: error[a-rule]: 100% wrong\u{fffd}::error::x\n"
        );
    }

    #[test]
    fn github_escapes_what_would_end_a_field() {
        assert_eq!(
            github(&[placed()]),
            "::error title=samepy (a-rule),file=a%2C b.txt,line=2,col=5,endColumn=10\
             ::100%25 wrong%0A::error::x\n"
        );
    }

    #[test]
    fn json_leaves_out_a_missing_place() {
        let parsed: serde_json::Value =
            json(&[Finding::new("r", Severity::Note, "m"), placed()]).parse().unwrap();
        let bare = serde_json::json!({"rule": "r", "severity": "note", "message": "m"});
        assert_eq!(parsed["findings"][0], bare);
        assert_eq!(parsed["findings"][1]["column"], 5);
    }

    #[test]
    fn sarif_encodes_paths_as_uris() {
        assert!(sarif(&[placed()], &[]).contains(r#""uri": "a%2C%20b.txt""#));
    }

    #[test]
    fn details_stand_under_the_message() {
        let finding = Finding::new("r", Severity::Error, "m").detail("a").detail("").detail("b");
        assert!(text(&[finding]).ends_with("\n\n  a\n\n  b\n\n"));
    }
}
