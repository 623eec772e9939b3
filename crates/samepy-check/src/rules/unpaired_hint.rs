use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::inputs::Flag;
use crate::mend::{self, Repair, tie};
use crate::model::{Pair, Project, Search};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unpaired-hint",
        summary: "A hint is passed for one family, where two search",
        explanation: "\
FindPython3 reads `Python3_*` and FindPython reads `Python_*`. A script that passes
`Python3_FIND_VIRTUALENV=ONLY` confines the first search to the venv and leaves the second free.

The fix makes the build system share each hint between the two, so that one flag is enough. Where
the other search belongs to an outside package, such as MLIR, it also adds the twin flag.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for (flag, pair, search) in project.unpaired_flags() {
        let text = project.tree.text(flag.span);
        let twin = flag.name.input_in(search.family);
        let label = match &twin {
            Some(twin) => format!("this search reads `{twin}`"),
            None => "this search has no such input".to_owned(),
        };
        report.push(
            Diagnostic::warning(
                flag.span,
                format!("`{text}` does not reach {}, which the project also runs", search.label()),
            )
            .label(project.place(search), label)
            .repair(repair(project, flag, pair, search, twin.as_deref())),
        );
    }
}

fn repair(
    project: &Project,
    flag: &Flag,
    pair: Pair,
    search: &Search,
    twin: Option<&str>,
) -> Option<Repair> {
    if pair.is_pybind11_first() {
        return None;
    }
    let is_outside = !pair.second.is_own() || !search.is_own();
    let twin = twin
        .filter(|_| is_outside)
        .and_then(|name| mend::twin(project.tree.source(flag.span.file), flag, name));
    match (tie::tie(project, pair), twin) {
        (Some(tie), Some(twin)) => Some(Repair {
            description: format!("{}, and adds the twin flag", tie.description),
            changes: tie.changes.iter().cloned().chain([twin]).collect(),
            ..tie
        }),
        (tie, twin) => tie.or_else(|| Some(Repair::new("adds the twin flag", [twin?]))),
    }
}
