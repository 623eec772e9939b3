use samepy_cmake::names::Family;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::migrate::{self, Obstacle, Plan};
use crate::model::{Policies, Project};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "deprecated-module",
        summary: "FindPythonInterp or FindPythonLibs is used",
        explanation:
            "\
These modules have been deprecated since CMake 3.12. They search apart from each other and from
FindPython3, so the interpreter and the headers can belong to two Pythons. With a policy version of
3.27 or more (CMP0148) they find nothing, and an optional feature silently turns itself off: that
is an error. A branch that only an old CMake reaches is not reported.

The fix moves the whole project to FindPython3, or to FindPython where the project uses that.
`--drop-python2` lets it give up Python 2, and `--drop-old-inputs` the old flags.
Where that can't be done for you, the first finding shows each kind of obstacle and what clears it.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    if project.deprecated_searches().next().is_none() {
        return;
    }
    let migration = migrate::plan(project);
    let family = migrate::family(project);
    let first = project.deprecated_searches().map(|it| project.place(it)).min();
    for search in project.deprecated_searches() {
        let is_gone = search.policies.removes_legacy
            && search.versions.before > Policies::CMP0148
            && !search.at.detached;
        let (span, module) = (project.place(search), search.label());
        let mut found = match search.policies.chosen_at.filter(|_| is_gone) {
            Some(site) => {
                Diagnostic::error(span, format!("{module} finds nothing on CMake 3.27 or later"))
                    .label(project.tree.span(site), "this policy version removes it (CMP0148)")
            }
            None => Diagnostic::error_if(is_gone, span, format!("{module} is deprecated")),
        };
        found = match &migration {
            Plan::Move(repair) => found.repair(repair.clone()),
            Plan::Prepare(repair) => found.repair((Some(span) == first).then(|| repair.clone())),
            // The first finding shows them all, and the others say why they have no fix.
            Plan::Blocked(all) if Some(span) == first => blocked(found, all, family),
            Plan::Blocked(all) => blocked(found, &all[..all.len().min(1)], family),
        };
        report.push(found);
    }
}

fn blocked(found: Diagnostic, obstacles: &[Obstacle], family: Family) -> Diagnostic {
    let [Obstacle { span, reason, advice }, others @ ..] = obstacles else { return found };
    let module = name::module(family);
    let rest =
        if others.is_empty() { "" } else { "; the other marked places stand in the way too" };
    let help = format!("`--fix` can't move the project to {module}, as {reason}: {advice}{rest}");
    let mut labels = vec![(*span, (*reason).to_owned())];
    labels.extend(others.iter().map(|it| (it.span, format!("{}: {}", it.reason, it.advice))));
    labels.sort();
    labels.into_iter().fold(found.help(help), |found, (span, text)| found.label(span, text))
}
