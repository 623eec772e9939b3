use samepy_cmake::names::COMPONENTS;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::Repair;
use crate::model::{Module, Project};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unknown-component",
        summary: "A search asks for a component that FindPython does not have",
        explanation: "\
FindPython does not reject a name that it does not know. It reports Python as not found, or leaves
out what was meant. The components are `Interpreter`, `Compiler`, `Development`,
`Development.Module`, `Development.SABIModule`, `Development.Embed` and `NumPy`, in that spelling.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for search in project.searches.iter().filter(|it| it.module == Module::Modern) {
        for word in
            search.request.components.iter().filter(|it| !COMPONENTS.contains(&it.text.as_str()))
        {
            let written =
                std::iter::once(search.at.site).chain(project.trail.calls(search.at.step));
            let span = written
                .flat_map(|site| project.tree.arguments(site))
                .find(|it| it.1 == *word.text)
                .map(|it| it.0);
            let message = format!("{} has no component `{}`", search.label(), word.text.shown());
            let found = Diagnostic::error(span.unwrap_or(word.span), message);
            report.push(match span.zip(intended(&word.text)) {
                Some((span, component)) => found.repair(Repair::replace(span, component)),
                None => found.help(format!("the components are {}", COMPONENTS.join(", "))),
            });
        }
    }
}

fn intended(text: &str) -> Option<&'static str> {
    let letters = |text: &str| text.to_lowercase().replace(['.', '_', '-', ':'], "");
    let given = letters(text);
    match given.as_str() {
        "interp" | "executable" => Some("Interpreter"),
        "dev" | "devel" | "libs" | "libraries" => Some("Development"),
        _ => COMPONENTS.into_iter().find(|component| {
            let known = letters(component);
            known == format!("development{given}")
                || name::one_slip_apart(known.as_bytes(), given.as_bytes())
        }),
    }
}
