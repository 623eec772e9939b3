//! What doctor has to say about one input.

use samepy_python::recognise::Owner;
use samepy_report::Finding;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    BuildDirectory,
    Cache,
    Log,
    Module,
    Wheel,
    Program,
    InstalledTree,
    /// A folder of build directories.
    Workspace,
}

/// The step that did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    Configure,
    Build,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Configure => "the configure failed",
            Self::Build => "the build failed",
        })
    }
}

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
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The Python that its searches found, for comparing the builds of a workspace.
    #[serde(skip)]
    pub(crate) python: Option<Owner>,
    /// Whether one of a workspace's builds has a fault, or has failed.
    #[serde(skip)]
    pub(crate) has_faulty_parts: bool,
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
            kind,
            pythons,
            unseen,
            failure: None,
            findings,
            python: None,
            has_faulty_parts: false,
        }
    }

    /// What stands above the findings. A table that a finding holds is not shown twice.
    pub fn overview(&self, verbose: bool) -> Vec<String> {
        let table = table(&self.pythons);
        let in_finding = |line| self.findings.iter().any(|finding| finding.details.contains(line));
        let summary = match self.failure {
            Some(failure) => format!(" {failure}"),
            None if self.has_faulty_parts || self.findings.iter().any(Finding::fails) => {
                String::new()
            }
            None if table.is_empty() && self.findings.is_empty() => " no sign of Python".to_owned(),
            None => " no faults found".to_owned(),
        };
        let mut lines = vec![format!("{}:{summary}", self.subject)];
        for (line, row) in table.iter().zip(&self.pythons) {
            if verbose || !in_finding(line) {
                lines.push(format!("  {line}"));
            }
            for claim in row.claims.iter().filter(|_| verbose) {
                let Evidence { consumer, uses, value, source } = claim;
                lines.push(format!("    {consumer}: {uses} {value} ({source})"));
            }
        }
        lines.extend(self.unseen.iter().map(|what| format!("  not seen: {what}")));
        lines.iter().map(|line| line.replace(char::is_control, "\u{fffd}")).collect()
    }
}

/// Ends a finding in the usual way: its causes, and the command that mends it, if one does.
pub fn explained(mut finding: Finding, causes: &[String], fix: Option<&str>) -> Finding {
    if !finding.details.is_empty() {
        finding.details.push(String::new());
    }
    finding.details.extend(causes.iter().map(|cause| format!("cause: {cause}")));
    finding.details.extend(fix.map(|fix| format!("fix:   {fix}")));
    finding
}

/// `a`, `a and b`, `a, b, c and 4 more`.
pub fn listed<T: AsRef<str>>(items: &[T]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) if rest.len() < 4 => format!("{} and {last}", rest.join(", ")),
        Some(_) => format!("{} and {} more", items[..3].join(", "), items.len() - 3),
    }
}

/// The items without repeats, in order of first appearance.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
