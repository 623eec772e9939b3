use samepy_cmake::names::{Family, Part};
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::Project;
use crate::tree::FileId;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "config-without-version",
        summary: "An installed package config searches for Python again, without its version",
        explanation: "\
A library that is built against one Python works with that minor version only. When its
`<name>Config.cmake` calls `find_dependency(Python3)` with no version, its users get whichever Python
they find, and link the two together. A header-only package is not reported.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let Some(search) = project.live_searches().find(|it| it.request.names(Part::Development))
    else {
        return;
    };
    let tree = project.tree;
    for file in project.package_configs().filter(|_| !project.is_header_only()) {
        // A config that passes any Python variable on has thought about it.
        if tree
            .source(file)
            .mentions
            .iter()
            .any(|it| it.name.is_input() && !tree.source(file).script.is_comment(it.range.start))
        {
            continue;
        }
        for site in tree
            .sites(file)
            .filter(|&it| matches!(&*tree.command(it).name, "find_dependency" | "find_package"))
        {
            let mut arguments = tree.arguments(site);
            let Some((package, _)) =
                arguments.next().filter(|it| Family::of_package(&it.1).is_some())
            else {
                continue;
            };
            let has_version = arguments.next().is_some_and(|it| {
                it.1.starts_with(['@', '$'])
                    || (it.1.starts_with('3') && tree.has_argument(site, "EXACT"))
            });
            if has_version {
                continue;
            }
            let has_number = tree
                .arguments(site)
                .nth(1)
                .is_some_and(|it| it.1.starts_with(|c: char| c.is_ascii_digit()));
            let repair = version_of(project, file).filter(|_| {
                !has_number && !tree.source(file).bytes[package.end..].starts_with(b"\"")
            });
            report.push(
                Diagnostic::warning(
                    tree.span(site),
                    "users of this package may find another Python than it was built with",
                )
                .label(project.place(search), "it is built against this one")
                .help("ask for the same major and minor version, with `EXACT`")
                .repair(repair.map(|version| {
                    Repair::new("adds the version", [Change::new(package.after(), version)])
                        .unsafe_because("users with another version are then refused")
                })),
            );
        }
    }
}

fn version_of(project: &Project, template: FileId) -> Option<String> {
    let prefix = project.templates.get(&template).copied()??.prefix();
    Some(format!(" @{prefix}_VERSION_MAJOR@.@{prefix}_VERSION_MINOR@ EXACT"))
}
