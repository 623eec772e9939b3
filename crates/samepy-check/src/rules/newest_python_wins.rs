use samepy_cmake::version::CmakeVersion;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{self, Repair};
use crate::model::{Module, Policies, Project};
use crate::tree::Site;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "newest-python-wins",
        summary: "The newest Python wins over the active environment (CMP0094)",
        explanation: "\
With a policy version below 3.15, FindPython and FindPython3 take the highest version that they can
find anywhere. An active venv, a conda environment and the order of PATH all lose to it. Raise the
policy version, or set CMP0094 to NEW.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    // Only scikit-build-core can configure such a project, and it passes the interpreter.
    let mut uses = project.commands_with(&["${SKBUILD_PROJECT_"]);
    if uses.any(|it| &*project.tree.command(it).name == "project") {
        return;
    }
    for search in
        project.leaders().into_iter().filter(|it| it.module == Module::Modern && it.is_own())
    {
        let Some(site) = search.policies.chosen_at.filter(|_| !search.policies.prefers_location)
        else {
            continue;
        };
        let is_told = search.has_setting("FIND_STRATEGY")
            || search.is_given_executable
            || project.is_under(search.at, true, |it| it == "SKBUILD")
            || search.request.is_exact;
        let is_hidden = project.doubts.iter().any(|&(order, doubt)| {
            doubt == crate::model::Doubt::Anything && order < search.at.order
        });
        // A CMake that has the policy takes the other arm.
        let is_for_old_cmake =
            project.tree.sites(site.file).any(|it| it != site && sets_policy(project, it));
        if is_told || is_hidden || is_for_old_cmake || search.versions.before <= Policies::CMP0094 {
            continue;
        }
        let is_known = project.minimum.is_some_and(|it| it.0 >= Policies::CMP0094);
        let repair = Repair::new(
            "sets CMP0094 to NEW",
            [mend::prefer_location(project.tree, site, is_known)],
        )
        .unsafe_because("a machine with several Pythons may now get another");
        // After a minimum that only some configures reach, the policy would miss the others.
        let is_alone =
            project.minimum.is_none_or(|it| it.1 == site) || !mend::is_in_block(project.tree, site);
        report.push(
            Diagnostic::warning(
                project.tree.span(site),
                "under this policy version the newest Python wins, even over an active venv",
            )
            .label(project.place(search), "this search is affected")
            .repair(is_alone.then_some(repair)),
        );
    }
}

/// Whether it is a `cmake_minimum_required` whose range ends at a version with CMP0094.
fn sets_policy(project: &Project, site: Site) -> bool {
    let range = project.tree.arguments(site).nth(1).map(|it| it.1).unwrap_or_default();
    &*project.tree.command(site).name == "cmake_minimum_required"
        && range
            .split_once("...")
            .and_then(|it| CmakeVersion::parse(it.1))
            .is_some_and(|it| it >= Policies::CMP0094)
}
