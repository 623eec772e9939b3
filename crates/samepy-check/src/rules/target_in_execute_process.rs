use samepy_cmake::names::Family;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::Project;
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "target-in-execute-process",
        summary: "`execute_process` is given an imported target",
        explanation: "\
Targets and generator expressions exist only in the generated build. `execute_process` runs at
configure time, looks for a program called `Python3::Interpreter`, and silently gives an empty
result. Use `${Python3_EXECUTABLE}`.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for call in project.calls.iter().filter(|call| project.name_of(call) == "execute_process") {
        for word in project.programs(call) {
            let target = word.text.trim_start_matches("$<TARGET_FILE:").trim_end_matches('>');
            let Some(family) =
                target.split_once("::Interpreter").and_then(|it| Family::of_package(it.0))
            else {
                continue;
            };
            let instead = format!("\"${{{}}}\"", name::executable(family));
            let change = Change::new(word.with_quotes(project.tree), &instead);
            // A variable may hold more words, or serve other callers.
            let is_written = word.is_written_out(project.tree);
            let repair = Repair::new(format!("changes it to `{instead}`"), [change]);
            report.push(
                Diagnostic::error(
                    word.span,
                    format!("`execute_process` can't run the target `{target}`"),
                )
                .help(format!("run `{instead}`"))
                .repair(is_written.then_some(repair)),
            );
        }
    }
}
