use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::Repair;
use crate::model::{Call, Project, Word};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "abi3-links-libpython",
        summary: "A stable-ABI module links libpython",
        explanation: "\
A module named `.abi3.so` is meant to load in every later Python. Linking `Python3::Python` or
`${Python3_LIBRARIES}` ties it to one `libpython3.X.so`, so it fails to load in any other. Link
`Python3::Module`, or use `samepy_add_extension(... STABLE_ABI 3.x)` from `samepy init`.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for (target, claim) in project.abi3_modules() {
        let is_for_windows = |call: &Call| {
            project.is_tested(call.at, |it| {
                ["WIN32", "MSVC", "CYGWIN", "MINGW", "ANDROID", "UNIX"].contains(&it)
            })
        };
        let links = project.calls_on(&target.text).filter(|call| {
            project.name_of(call) == "target_link_libraries" && !is_for_windows(call)
        });
        for (call, word) in links.flat_map(|call| call.words.iter().map(move |word| (call, word))) {
            if !is_libpython(project, word) {
                continue;
            }
            let is_certain = project.encloses(
                call.at,
                project.calls_on(&target.text).next().map_or(call.at, |it| it.at),
            );
            let repair = project
                .tree
                .text(word.span)
                .strip_suffix("::Python")
                .map(|prefix| Repair::replace(word.span, &format!("{prefix}::Module")));
            report.push(
                Diagnostic::error_if(
                    is_certain,
                    word.span,
                    format!(
                        "`{}` links libpython, so it loads in one Python version only",
                        project.tree.text(target.span)
                    ),
                )
                .label(claim.span, "it is meant for the stable ABI")
                .help("link the `Module` target instead")
                .repair(repair),
            );
        }
    }
}

fn is_libpython(project: &Project, word: &Word) -> bool {
    let is_library =
        |mention: &crate::name::Mention| ["LIBRARIES", "LIBRARY"].contains(&mention.name.suffix());
    ["Python::Python", "Python3::Python"].contains(&word.text.as_str())
        || project.tree.mentions_in(word.span).iter().any(is_library)
}
