//! What the judge has to say about one input.

use samepy_python::recognise::Owner;
use samepy_report::Finding;
use serde::Serialize;

use crate::evidence::{Failure, Kind};

/// One Python, and what uses it.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub python: String,
    /// Its environments or its installation; for a binary, how it is linked.
    pub location: String,
    pub users: String,
    pub claims: Vec<Evidence>,
}

/// A claim, as `--verbose` and JSON show it.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub consumer: String,
    pub uses: String,
    pub value: String,
    pub source: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    /// The input; for a log with several configures, also which of them.
    pub subject: String,
    pub kind: Kind,
    pub pythons: Vec<Row>,
    /// What could not be seen, and so was not judged.
    pub unseen: Vec<String>,
    pub failure: Option<Failure>,
    /// What was judged, in a few words.
    pub checked: String,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The file that a finding with no place of its own is about.
    #[serde(skip)]
    pub(crate) file: String,
    /// The Python that its searches found, for comparing the builds of a workspace.
    #[serde(skip)]
    pub(crate) python: Option<Owner>,
    /// Whether one of a workspace's builds has a fault, or has failed.
    #[serde(skip)]
    pub(crate) has_faulty_parts: bool,
    /// Whether something may be wrong, and doctor cannot tell what.
    #[serde(skip)]
    pub(crate) is_unexplained: bool,
}

/// The rows, in aligned columns.
pub fn table(rows: &[Row]) -> Vec<String> {
    let width = |cell: fn(&Row) -> &String| {
        rows.iter().map(|row| cell(row).chars().count()).max().unwrap_or_default().min(100)
    };
    let (first, second) = (width(|row| &row.python), width(|row| &row.location));
    let line =
        |row: &Row| format!("{:first$}  {:second$}  {}", row.python, row.location, row.users);
    rows.iter().map(line).collect()
}

impl Report {
    pub(crate) fn new(subject: &str, kind: Kind) -> Self {
        let (pythons, unseen, findings) = Default::default();
        Self {
            subject: subject.to_owned(),
            file: subject.to_owned(),
            kind,
            pythons,
            unseen,
            failure: None,
            findings,
            python: None,
            has_faulty_parts: false,
            checked: String::new(),
            is_unexplained: false,
        }
    }
}
