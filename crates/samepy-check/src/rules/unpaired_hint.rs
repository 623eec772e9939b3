use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{self, Change, Repair, tie};
use crate::model::{LoneHint, Project, Search};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unpaired-hint",
        summary: "A hint is passed for one family, where two search",
        explanation: "\
FindPython3 reads `Python3_*` and FindPython reads `Python_*`. A script that passes
`Python3_FIND_VIRTUALENV=ONLY` confines the first search to the venv and leaves the second free.

The same goes for a `set()` before MLIR's two searches, and for the arguments of a sub-build or a
script that builds MLIR with its bindings. A command that leaves the other search off is not reported.

The fix renames a stray search of the project's own. Where both must run, it makes the build system
share the hint, so that one flag is enough. Only another project's build gets the twin flag.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let found = |span, search: &Search, twin: Option<String>| {
        let text = project.tree.text(span);
        let message =
            format!("`{text}` does not reach {}, which the project also runs", search.label());
        let label = format!("this search reads `{}`", twin.unwrap_or_default());
        Diagnostic::warning(span, message).label(project.place(search), label)
    };
    for (flag, pair, search) in project.unpaired_flags() {
        let twin = flag.name.input_in(search.family);
        let repair = tie::unite(project, pair).or_else(|| {
            let twin = twin.as_deref()?;
            Some(pass_too(twin, mend::twin(project.tree.source(flag.span.file), flag, twin)?))
        });
        report.push(found(flag.span, search, twin).repair(
            repair.filter(|_| !pair.is_pybind11_first() && !project.has_own_deprecated(pair)),
        ));
    }
    for (write, pair, search) in project.unpaired_settings() {
        let Some(span) = write.span else { continue };
        let repair = tie::unite(project, pair);
        report.push(found(span, search, write.name.input_in(search.family)).repair(repair));
    }
    for hint in project.lone_hints() {
        let LoneHint { span, twin, other, flag, is_mlir } = &hint;
        let change = match flag {
            Some(flag) => mend::twin(project.tree.source(span.file), flag, twin),
            None => mend::twin_argument(project.tree, *span, twin),
        };
        let message = format!(
            "`{}` does not reach {}, which {} also runs",
            project.tree.text(*span),
            name::module(*other),
            if *is_mlir { "MLIR's build" } else { "the sub-build" }
        );
        report.push(
            Diagnostic::warning(*span, message)
                .help(format!("pass `{twin}` too"))
                .repair(change.map(|it| pass_too(twin, it))),
        );
    }
}

fn pass_too(twin: &str, change: Change) -> Repair {
    Repair::new(format!("passes `{twin}` too"), [change])
}
