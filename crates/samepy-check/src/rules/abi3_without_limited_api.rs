use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::model::Project;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "abi3-without-limited-api",
        summary: "A module is named for the stable ABI, and compiled against the full API",
        explanation: "\
The `.abi3.so` suffix makes every later Python load the module. Without `Py_LIMITED_API` it may use
symbols and layouts that those versions lack, and then fails at import or crashes. Define
`Py_LIMITED_API`, use `USE_SABI`, or keep the versioned suffix.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for (target, claim) in project.abi3_modules() {
        // A definition may reach it in many ways, unless it is plainly another module's.
        let others = project.abi3_modules().map(|it| it.0).filter(|it| it.text != target.text);
        let theirs: Vec<_> =
            others.flat_map(|it| project.calls_on(&it.text)).map(|call| call.at.site).collect();
        let is_its_own = |site| {
            !theirs.contains(&site) || project.calls_on(&target.text).any(|it| it.at.site == site)
        };
        if project
            .commands_with(&["Py_LIMITED_API", "USE_SABI", "STABLE_ABI", "::SABIModule"])
            .any(is_its_own)
            || project.tree.defines_limited_api
        {
            continue;
        }
        let message = format!(
            "`{}` is named for the stable ABI, but nothing defines `Py_LIMITED_API`",
            project.tree.text(target.span)
        );
        report.push(Diagnostic::warning(claim.span, message).help(
            "define it, or use `samepy_add_extension(... STABLE_ABI 3.x)` from `samepy init`",
        ));
    }
}
