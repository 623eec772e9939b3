//! Judging a pinned directory, and printing what is wrong with it.

use std::io::Write;
use std::path::Path;

use samepy_doctor::{Doctor, Options, Pinned};
use samepy_pin::Choice;
use samepy_python::Host;
use samepy_report::{Finding, Severity, render};

/// False if the configure was shown to mix, or cannot work.
pub fn after_configure(host: &Host, build: &Path, choice: &Choice) -> bool {
    passes(samepy_doctor::verdict(host, build, &pinned(choice)))
}

/// False if what was built is shown to mix.
pub fn after_build(host: &Host, build: &Path, choice: &Choice) -> bool {
    passes(samepy_doctor::verdict_on_build(host, build, &pinned(choice)))
}

/// What doctor knows of a configure that has failed, and the pin has not said.
pub fn after_failure(host: &Host, build: &Path) {
    let reports = Doctor::new(host, Options { no_run: true, ..Options::default() })
        .and_then(|it| it.examine(build));
    let findings = reports.into_iter().flatten().flat_map(|report| report.findings);
    passes(findings.filter(|it| matches!(it.rule, "own-search" | "absent-input")).collect());
}

fn pinned(choice: &Choice) -> Pinned<'_> {
    Pinned { python: &choice.python, target: choice.target(), allow_mixed: choice.allow_mixed }
}

/// Prints all but the notes.
fn passes(mut findings: Vec<Finding>) -> bool {
    findings.retain(Finding::fails);
    anstream::stderr().write_all(render::text(&findings).as_bytes()).ok();
    findings.iter().all(|finding| finding.severity < Severity::Error)
}
