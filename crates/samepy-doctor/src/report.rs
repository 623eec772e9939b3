//! A report as it is printed.

use std::collections::HashSet;

use samepy_report::{Finding, Place};

use crate::judge::{Evidence, Report, table};

impl Report {
    /// What stands above the findings. A table that a finding holds is not shown twice.
    pub fn overview(&self, verbose: bool) -> Vec<String> {
        let table = table(&self.pythons);
        let details: HashSet<_> = self.findings.iter().flat_map(|it| &it.account.details).collect();
        let is_empty = table.is_empty() && self.findings.is_empty() && self.checked.is_empty();
        let summary = match self.failure {
            Some(failure) => format!(" {failure}"),
            None if self.has_faulty_parts || self.findings.iter().any(Finding::fails) => {
                String::new()
            }
            None if self.is_unexplained => " doctor cannot tell".to_owned(),
            None if is_empty => " no sign of Python".to_owned(),
            None if self.checked.is_empty() => " no faults found".to_owned(),
            None => format!(" no faults found; checked {}", self.checked),
        };
        let mut lines = vec![format!("{}:{summary}", self.subject)];
        for (line, row) in table.iter().zip(&self.pythons) {
            if verbose || !details.contains(line) {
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

    /// The findings, each with a place. Code scanning refuses a whole upload for one that has none.
    pub fn placed_findings(&self) -> impl Iterator<Item = Finding> {
        self.findings.iter().map(|finding| {
            let place = finding.place.clone().unwrap_or_else(|| Place::whole_file(&self.file));
            finding.clone().at(place)
        })
    }
}
