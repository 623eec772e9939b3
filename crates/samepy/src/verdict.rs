//! Judging a pinned directory, and printing what is wrong with it.

use std::io::Write;
use std::path::Path;

use samepy_doctor::Pinned;
use samepy_pin::Choice;
use samepy_python::Host;
use samepy_report::{Severity, render};

/// False if the configure was shown to mix, or cannot work.
pub fn after_configure(host: &Host, build: &Path, choice: &Choice) -> bool {
    let pinned =
        Pinned { python: &choice.python, target: choice.target(), allow_mixed: choice.allow_mixed };
    let mut findings = samepy_doctor::verdict(host, build, &pinned);
    findings.retain(|finding| finding.fails());
    anstream::stderr().write_all(render::text(&findings).as_bytes()).ok();
    findings.iter().all(|finding| finding.severity < Severity::Error)
}

/// False if what was built is shown to mix.
pub fn after_build(host: &Host, build: &Path, choice: &Choice) -> bool {
    after_configure(host, build, choice)
}
