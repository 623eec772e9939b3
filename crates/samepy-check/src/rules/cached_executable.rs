use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Repair, insert_after};
use crate::model::{Project, Reach, Write};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "cached-executable",
        summary: "A second search is defeated by an executable in the cache",
        explanation: "\
A project that makes its own venv clears `Python3_EXECUTABLE` and searches again. `unset()` clears
only the normal variable. When a user, an IDE or a build backend has passed `-DPython3_EXECUTABLE`,
the cache entry shows through, and packages go into the original Python.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let is_executable = |it: &&Write| it.name.exact && it.name.suffix() == "EXECUTABLE";
    for unset in project
        .writes
        .iter()
        .filter(is_executable)
        .filter(|it| it.value.is_none() && it.reach == Reach::Scope)
    {
        let family = unset.name.family;
        let first = project.searches_before(unset.at).rfind(|it| it.family == family);
        let second = project.searches_after(unset.at).find(|it| it.family == family);
        let (Some(span), Some(first), Some(second)) = (unset.span, first, second) else { continue };
        let settles_it = |it: &Write| {
            it.text == unset.text
                && (first.at.order..second.at.order).contains(&it.at.order)
                && (it.reach == Reach::Cache
                    || (it.value.is_some() && it.at.order > unset.at.order))
        };
        if project.writes.iter().any(settles_it) {
            continue;
        }
        let line = format!("unset({} CACHE)", unset.text);
        let repair = Repair::new(
            format!("adds `{line}`"),
            [insert_after(project.tree, unset.at.site, &line)],
        )
        .unsafe_because("the next configure of that build directory has forgotten the user's flag");
        report.push(
            Diagnostic::warning(
                span,
                format!(
                    "a cached `{}` survives this, and the next search finds the same Python",
                    unset.text
                ),
            )
            .label(project.place(second), "this search is meant to find another")
            .help(format!("set `{}` to the new interpreter instead of clearing it", unset.text))
            .repair(repair),
        );
    }
}
