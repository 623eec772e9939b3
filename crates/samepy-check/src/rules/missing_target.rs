use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Doubt, Project};
use crate::tree::Span;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "missing-target",
        summary: "A Python target is used, and no search defines it",
        explanation: "\
`Python3::Module` and `Python3_add_library` come from FindPython3 alone, and only when it is asked
for `Development.Module`; `Python::Module` and `Python_add_library` come from FindPython. The same goes
for the other targets and their components. The configure fails, unless some other package happens to
make that search, which may find another Python.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let doubt = project.doubt_after(0);
    if doubt > Doubt::Package {
        return;
    }
    for used in project.unserved_targets() {
        let before = || project.searches_before(used.call.at);
        let other = before().rfind(|search| used.is_served_by(search));
        let Some(search) = other.or_else(|| before().next_back()) else { continue };
        let (prefix, written) = (used.family.prefix(), project.tree.text(used.span));
        let found = Diagnostic::error_if(
            doubt == Doubt::None,
            used.span,
            format!("no search defines `{written}`"),
        );
        // A variable may hold the name, and serve other callers.
        let is_written = written.to_lowercase().starts_with(&prefix.to_lowercase());
        report.push(if other.is_some() {
            let instead = search.family.prefix();
            let in_case = match written.get(..prefix.len()) {
                Some(start) if start == prefix.to_uppercase() => instead.to_uppercase(),
                Some(start) if start == prefix.to_lowercase() => instead.to_lowercase(),
                _ => instead.to_owned(),
            };
            let start = Span { end: used.span.start + prefix.len(), ..used.span };
            let repair = Repair::new(
                format!("changes the prefix to `{in_case}`"),
                [Change::new(start, &in_case)],
            )
            .unsafe_if(doubt != Doubt::None, "another package may make the search");
            found
                .label(project.place(search), format!("this search uses the prefix `{instead}`"))
                .help(format!("write `{instead}` for `{prefix}`"))
                .repair(is_written.then_some(repair))
        } else {
            found
                .label(project.place(search), "this search is not enough")
                .help(format!("ask `find_package({prefix})` for its component"))
        });
    }
}
