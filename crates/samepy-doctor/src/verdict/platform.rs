//! A compiler, or a suffix, for another processor than the Python's.

use samepy_python::recognise::Tag;
use samepy_report::{Finding, Severity};

use super::reach::Usage;
use super::{Build, verb};
use crate::binary::processor;
use crate::rules;

pub fn check(build: &Build, usage: &Usage) -> Option<Finding> {
    let compiler = build.is_cross.then(|| build.generated.toolchain.processor()).flatten()?;
    let mut targets: Vec<_> = build
        .targets()
        .iter()
        .enumerate()
        .filter(|it| usage.uses_python(it.0))
        .map(|it| it.1)
        .collect();
    if let Some(python) = build.target {
        let own = python
            .processor()
            .and_then(processor)
            .filter(|own| *own != compiler && !targets.is_empty())?;
        let message = format!(
            "{} {} compiled for {compiler}, but the target's Python, {}, is for {own}",
            build.described(&targets),
            verb(&targets, "is", "are"),
            build.own.as_ref()?.described(),
        );
        let help = format!(
            "configure afresh with a toolchain file for {own}, or give --target-python a Python for {compiler}"
        );
        return Some(Finding::new(rules::WRONG_COMPILER, Severity::Error, message).help(help));
    }
    let is_for_another = |output: &str| {
        let suffix = Tag::split(output).map(|(name, _)| &output[name.len()..]);
        suffix.and_then(processor).is_some_and(|named| named != compiler)
    };
    targets.retain(|target| is_for_another(&target.output));
    let message = format!(
        "this build is for {compiler}, but has the host's suffix: {}",
        targets.first()?.output
    );
    // The project may rename the module when it packages it.
    let help = "name the target's Python with `samepy cmake --target-python DIR`, which gives every module its suffix";
    Some(Finding::new(rules::SUFFIX, Severity::Warning, message).help(help))
}
