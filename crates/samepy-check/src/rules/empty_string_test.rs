use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Comparison, Project};
use crate::name::Name;
use crate::tree::Span;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "empty-string-test",
        summary: "A library variable is compared with the empty string",
        explanation: "\
`if(Python3_LIBRARIES STREQUAL \"\")` is meant as \"there is no libpython\". It is false when the variable
is unset, because CMake then compares its name, and false when it is `...-NOTFOUND`. Write
`if(NOT Python3_LIBRARIES)`.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let tree = project.tree;
    for Comparison { at, sides: [left, right], .. } in
        project.comparisons.iter().filter(|it| it.operator.text == "STREQUAL")
    {
        let Some(side) = [(left, right), (right, left)]
            .into_iter()
            .find(|it| it.1.span.range().is_empty())
            .map(|it| it.0)
        else {
            continue;
        };
        let written = tree.text(side.span);
        let variable = written.trim_start_matches("${").trim_end_matches('}');
        let is_library =
            Name::parse(variable).is_some_and(|it| it.exact && it.suffix().contains("LIBRAR"));
        let is_result = project.searches_before(*at).next().is_some();
        // A condition that names it twice has the other cases covered.
        let is_alone = tree.arguments(at.site).filter(|it| it.1.contains(variable)).count() == 1;
        if !(is_library && is_result && is_alone) {
            continue;
        }
        let mut span = Span { end: right.with_quotes(tree).end, ..left.with_quotes(tree) };
        let found = Diagnostic::warning(
            span,
            format!("this is false when `{variable}` is unset or `-NOTFOUND`"),
        );
        let negation = tree
            .arguments(at.site)
            .take_while(|it| it.0.start < span.start)
            .last()
            .filter(|it| it.1 == "NOT");
        span.start = negation.as_ref().map_or(span.start, |it| it.0.start);
        let test = if negation.is_some() { variable.to_owned() } else { format!("NOT {variable}") };
        report.push(
            found.repair(Repair::new(format!("changes it to `{test}`"), [Change::new(span, test)])),
        );
    }
}
