//! An installer that will not go on.

use samepy_report::RuleDoc;

use super::{Check, Rule};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "refused-install",
        summary: "An installer refused to install or to build a package",
        explanation: "A system's Python is marked as externally managed (PEP 668), so pip and uv install nothing \
            into it: use a venv. A build from source also needs a `cmake` that starts.",
    },
    stops_a_build: false,
    check: Check::Elsewhere,
};
