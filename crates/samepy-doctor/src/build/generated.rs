//! The claims in what CMake generated: each target's flags and commands, tests and install steps.

use std::path::Path;

use samepy_python::recognise::{Part, layout, part_of, path};
use samepy_report::{Finding, Severity, display_path};

use crate::claim::{Case, Claim, Consumer, line_of};
use crate::report::distinct;
use crate::rules;
use crate::targets::{Run, Source, Target, Tree};
use crate::verdict::Generated;

pub fn claim(tree: &Tree, generated: &Generated, cwd: &Path, case: &mut Case) {
    case.unseen.extend(generated.targets.unread.iter().map(|reason| format!("targets: {reason}")));
    let mut seen = std::collections::HashSet::new();
    let mut shown: Option<(Source, String)> = None;
    let mut add = |consumer: Consumer, part, value: &str, source: &Source| {
        // Most claims are from one file, and each configuration of a target repeats them.
        let file = match shown.take() {
            Some((last, name)) if last.file == source.file => name,
            _ => display_path(&source.file, cwd),
        };
        if !generated.targets.is_multi_config || seen.insert((consumer.clone(), value.to_owned())) {
            add_claim(Claim::new(consumer, part, value, line_of(&file, source.line, "")), case);
        }
        shown = Some((source.clone(), file));
    };
    for target in &generated.targets.all {
        for (part, value) in uses(target) {
            add(Consumer::Target(target.name.clone()), part, value, &target.source);
        }
    }
    for (who, runs) in [("a test", &tree.tests()), ("an install step", &generated.install.runs)] {
        let mut seen = std::collections::HashSet::new();
        for (source, Run { part, value, .. }) in runs.iter().filter(|it| seen.insert(&it.1.value)) {
            add(Consumer::Line(who.to_owned()), part.clone(), value, source);
        }
    }
}

/// The verdict judges dependencies, since it knows which targets are loaded with Python.
fn uses(target: &Target) -> Vec<(Part, &str)> {
    let mut uses = Vec::new();
    for compilation in &target.compilations {
        uses.extend(compilation.headers.iter().map(|folder| (Part::Headers, folder.as_str())));
        uses.extend(
            compilation.packages.iter().map(|(part, folder)| (part.clone(), folder.as_str())),
        );
    }
    for library in
        target.linking.libraries.iter().filter(|it| it.contains("ython") || it.contains("pypy"))
    {
        let part = part_of(library).filter(|part| matches!(part, Part::Library | Part::Package(_)));
        uses.extend(part.zip(Some(&**library)));
    }
    uses.extend(
        part_of(&target.output)
            .filter(|part| *part == Part::Suffix)
            .zip(Some(target.output.as_str())),
    );
    uses.extend(target.runs.iter().map(|run| (run.part.clone(), run.value.as_str())));
    uses.retain(|(_, value)| !layout::is_python2(value));
    distinct(uses)
}

fn add_claim(claim: Claim, case: &mut Case) {
    if claim.part != Part::Interpreter || path::is_absolute(&claim.value) {
        case.claims.push(claim);
    } else if !case.circumstances.is_pinned
        && case.claims.iter().any(|it| it.consumer.family().is_some())
    {
        let message =
            format!("{} runs whichever `{}` is first on PATH", claim.consumer, claim.value);
        let help = "use ${Python3_EXECUTABLE} there, or configure with `samepy cmake`";
        case.findings.push(Finding::new(rules::BARE, Severity::Warning, message).help(help));
    }
}
