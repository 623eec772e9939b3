use samepy_report::{RuleDoc, Severity};

use super::{Diagnostic, Report, Rule};
use crate::model::Project;
use crate::tree::{Kind, Span, Tree};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unreadable",
        summary: "A file can't be read or followed, and is not fully checked",
        explanation: "\
The file is unreadable, has a syntax error, is over 8 MiB, includes itself, or nests blocks and calls
more than 1000 deep. The rest of the tree is still checked, and whatever this file could have
changed is not reported. It is a note where no project is known to use the file.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for problem in &project.problems {
        report.push(Diagnostic::warning(problem.span, &problem.message));
    }
}

/// These need no project, so the files that none reaches are covered too.
pub fn syntax_errors(tree: &Tree, projects: &[Project]) -> Report {
    let broken = tree.sources().filter(|(_, source)| source.kind == Kind::Cmake);
    let diagnostic = |(file, source): (_, &crate::tree::Source)| {
        let error = source.script.errors.first()?;
        let is_used = projects.iter().any(|project| project.files.contains(&file));
        // Many a file named `*.cmake` is a template, often of a C header.
        let is_template = source.bytes.iter().any(|byte| b"@;".contains(byte))
            || source.script.commands.is_empty()
            || source.file_name().matches('.').count() > 1;
        let severity = if is_used { Severity::Warning } else { Severity::Note };
        let mut message = format!("syntax error: {}", error.message);
        if is_used && source.may_hide_python() {
            message += "; empty variables and ignored inputs go unreported until it is mended";
        }
        (is_used || !is_template)
            .then(|| Diagnostic::new(severity, Span::new(file, &error.range), message))
    };
    broken.filter_map(diagnostic).collect()
}
