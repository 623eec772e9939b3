use samepy_cmake::names::{Family, Part};
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair, gap_after, line_ending};
use crate::model::{Call, Project};
use crate::name;
use crate::tree::Span;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "sub-build-not-told",
        summary: "A sub-build searches for Python and is not told which",
        explanation: "\
An ExternalProject is configured by a CMake run of its own, at build time, and sees none of the outer
variables or flags. Pass it the interpreter under the name that its search reads, or use
`samepy_forward_args` from `samepy init`.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for sub_build in &project.sub_builds {
        let call = &project.calls[sub_build.call];
        let Some(outer) = project
            .searches_before(call.at)
            .next_back()
            .or_else(|| project.searches_after(call.at).next())
        else {
            continue;
        };
        let is_told = |family: &Family| {
            let inputs = ["EXECUTABLE", "ROOT_DIR"].map(|it| format!("{}_{it}", family.prefix()));
            call.words.iter().any(|word| {
                word.text
                    .split([':', '='])
                    .any(|part| inputs.iter().any(|it| part.trim_start_matches("-D") == it))
            }) || call.words.iter().any(|word| {
                word.is_quoted && inputs.iter().any(|it| word.text.contains(&format!("-D{it}")))
            })
        };
        if sub_build.families.iter().any(is_told) || may_pass_anything(call) {
            continue;
        }
        let Some(&family) = sub_build.families.first() else { continue };
        let flag =
            |outer| format!("\"-D{}=${{{}}}\"", name::executable(family), name::executable(outer));
        report.push(
            Diagnostic::warning(
                project.tree.span(call.at.site),
                "this sub-build searches for Python, and is not told which",
            )
            .label(
                sub_build.search,
                format!("it searches here, and reads `{}`", name::executable(family)),
            )
            .help(format!("pass {}, or the arguments of `samepy_forward_args`", flag(outer.family)))
            .repair(
                call.visible.and_then(|outer| pass(project, call, &flag(outer))).map(|it| {
                    it.unsafe_if(
                        sub_build.needs_headers && !outer.request.asks_for(Part::Development),
                        "the sub-build needs headers, which this Python may lack",
                    )
                }),
            ),
        );
    }
}

/// Whether its arguments hold a list that the model can't see into, or a file of settings.
fn may_pass_anything(call: &Call) -> bool {
    let is_keyword =
        |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let mut in_arguments = call.has("-S");
    call.words.iter().skip(1).any(|word| {
        if is_keyword(&word.text) {
            in_arguments = word.text.ends_with("_ARGS") || word.text == "CONFIGURE_COMMAND";
            return word.text == "CONFIGURE_COMMAND" && !call.has("-S");
        }
        let is_list = word.text.starts_unknown()
            && call.after("COMMAND").is_none_or(|it| it.span != word.span);
        in_arguments
            && (is_list || word.text.starts_with("-C") || word.text.starts_with("--preset"))
    })
}

fn pass(project: &Project, call: &Call, flag: &str) -> Option<Repair> {
    let (tree, site) = (project.tree, call.at.site);
    let is_steady = !project.unsteady_calls().contains(&site);
    if project.name_of(call) != "externalproject_add" || call.has("CONFIGURE_COMMAND") || !is_steady
    {
        return None;
    }
    let change = match tree.arguments(site).find(|it| it.1 == "CMAKE_ARGS") {
        Some((keyword, _)) => {
            Change::new(keyword.after(), format!("{}{flag}", gap_after(tree, site, keyword)))
        }
        None => {
            let last = Span::new(site.file, &tree.command(site).arguments.last()?.range);
            let source = tree.source(site.file);
            let line = crate::tree::line_around(source, last.start).0;
            let indent =
                String::from_utf8_lossy(&line[..line.len() - line.trim_ascii_start().len()]);
            let is_one_line = last.start - line.len() <= tree.span(site).start;
            let gap = if is_one_line {
                " ".to_owned()
            } else {
                format!("{}{indent}", line_ending(source, last.start))
            };
            Change::new(last.after(), format!("{gap}CMAKE_ARGS {flag}"))
        }
    };
    Some(Repair::new("passes the interpreter on", [change]))
}
