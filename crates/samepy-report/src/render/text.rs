use std::collections::HashSet;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::printable;
use crate::{Finding, Place, Safety, Severity, counted};

/// Snippets for people, with a blank line after each finding.
pub fn text(findings: &[Finding]) -> String {
    let mut shown = HashSet::new();
    let is_new =
        |it: &Finding| it.fix.as_ref().is_none_or(|fix| shown.insert(Arc::as_ptr(&fix.edits)));
    let findings = findings.iter().zip(findings.iter().map(is_new));
    findings.map(|(finding, is_new)| render(finding, is_new) + "\n\n").collect()
}

/// `2 errors, 1 warning`, or `None` when there is nothing to count.
pub fn summary(findings: &[Finding]) -> Option<String> {
    let counts =
        [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|of| {
            let count = findings.iter().filter(|finding| finding.severity == of).count();
            (count > 0).then(|| counted(count, of.name()))
        });
    counts.reduce(|all, next| format!("{all}, {next}"))
}

/// `is_new` is false where an earlier finding has described the same fix.
fn render(finding: &Finding, is_new: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let primary = finding.place.iter().map(|place| element(place, None));
    let labels = finding.labels.iter().map(|label| element(&label.place, Some(&label.message)));
    let mut group =
        Group::with_title(level.primary_title(printable(&finding.message)).id(finding.rule))
            .elements(primary.chain(labels));
    let account = finding.account.lines();
    let mut below: Vec<_> = account.iter().map(|line| printable(line)).collect();
    if finding.place.is_some() && below.is_empty() {
        group = group.elements(advice(finding, is_new).map(|line| Level::HELP.message(line)));
    } else {
        below.extend(advice(finding, is_new).map(|line| format!("help: {line}")));
    }
    let mut text = Renderer::styled().render(&[group]);
    if !account.is_empty() {
        text.push('\n');
    }
    for line in below {
        text.push_str(format!("\n  {line}").trim_end_matches(' '));
    }
    text
}

fn advice(finding: &Finding, is_new: bool) -> impl Iterator<Item = String> {
    let fix = finding.fix.as_ref().map(|fix| match &fix.safety {
        _ if !is_new => "the fix above mends this too".to_owned(),
        Safety::Safe => format!("`samepy check --fix` {}", fix.description),
        Safety::Unsafe { reason } => {
            format!("`samepy check --fix --unsafe-fixes` {} (unsafe: {reason})", fix.description)
        }
    });
    finding.help.clone().into_iter().chain(fix).map(|line| printable(&line))
}

fn element<'a>(place: &'a Place, label: Option<&str>) -> Element<'a> {
    let file = printable(&place.file);
    let Some((line, marked)) = &place.excerpt else { return Origin::path(file).into() };
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let annotation = kind.span(marked.clone()).label(label.map(printable));
    Snippet::source(line).line_start(place.line).path(file).annotation(annotation).into()
}
