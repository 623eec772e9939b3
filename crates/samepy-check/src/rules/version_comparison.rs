use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Call, Comparison, Project};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "version-comparison",
        summary: "The Python version is compared as a number or a string, or cut to three characters",
        explanation: "\
As a decimal number 3.12 is less than 3.8, and as a string too. `LESS`, `GREATER`, `STRLESS` and their
like have been wrong since Python 3.10, and so have `sys.version[:3]` and
`string(SUBSTRING ${Python3_VERSION} 0 3 ...)`, which give `3.1`. Use `VERSION_LESS` and its like, and
the major and minor numbers.",
    },
    check,
};

const RELATIONS: [&str; 5] = ["LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL", "EQUAL"];

fn check(project: &Project, report: &mut Report) {
    for comparison in &project.comparisons {
        let operator = &comparison.operator;
        let relation = operator.text.trim_start_matches("STR");
        let as_string = operator.text != relation;
        if !RELATIONS.contains(&relation)
            || operator.text == "STREQUAL"
            || !is_wrong(comparison, relation, as_string)
        {
            continue;
        }
        let how = if as_string { "strings" } else { "decimal numbers" };
        let has_patch = comparison.values.iter().any(|it| it.has_patch_version());
        // 3.8.10 is neither greater than nor other than 3.8 as a number, but it is as a version.
        let changes_edge =
            has_patch && !as_string && !["LESS", "GREATER_EQUAL"].contains(&relation);
        let repair = Repair::replace(operator.span, &format!("VERSION_{relation}"))
            .unsafe_if(changes_edge, "the patch number then counts too")
            .unsafe_if(
                sets_options(project, comparison),
                "other options are then on for some versions",
            );
        report.push(
            Diagnostic::error_if(
                !comparison.values.iter().any(|it| it.has_unknown()),
                operator.span,
                format!(
                    "`{}` compares versions as {how}, so 3.10 comes before 3.9",
                    operator.text.shown()
                ),
            )
            .repair(operator.is_written_out(project.tree).then_some(repair)),
        );
    }
    report.extend(project.calls.iter().filter_map(|call| cut_short(project, call)));
    let running = project.calls.iter().filter(|it| project.name_of(it) != "message");
    for word in running.flat_map(|call| &call.words) {
        if ["sys.version[:3]", "sys.version[0:3]"].iter().any(|it| word.text.contains(it)) {
            report.push(
                Diagnostic::error(word.span, "`sys.version[:3]` is `3.1` on Python 3.10 and later")
                    .help("use `sys.version_info`"),
            );
        }
    }
}

/// A `string` that keeps the first three characters of a version.
fn cut_short(project: &Project, call: &Call) -> Option<Diagnostic> {
    let (tree, site) = (project.tree, call.at.site);
    let texts: Vec<_> = call.words.iter().map(|it| it.text.as_str()).collect();
    let (version, output) = match texts[..] {
        _ if project.name_of(call) != "string" => return None,
        ["SUBSTRING", _, "0", "3", _] => (&call.words[1], &call.words[4]),
        ["REGEX", "MATCH", pattern, _, _] if takes_one_digit(pattern) => {
            (&call.words[4], &call.words[3])
        }
        _ => return None,
    };
    let names = tree.mentions_in(version.span).iter().map(|it| it.name);
    let name = names.into_iter().find(|it| it.exact && it.suffix() == "VERSION");
    let is_version =
        name.is_some() || (version.text.is_found_version() && version.text.has_dotted_version());
    if !is_version || project.searches_before(call.at).next_back()?.request.wants_python2() {
        return None;
    }
    let repair =
        call.visible.filter(|&it| name.is_some_and(|name| name.family == it)).map(|family| {
            let set = if tree.text(tree.span(site)).starts_with('S') { "SET" } else { "set" };
            let (output, prefix) = (tree.text(output.span), family.prefix());
            let line = format!(
                "{set}({output} \"${{{prefix}_VERSION_MAJOR}}.${{{prefix}_VERSION_MINOR}}\")"
            );
            Repair::new("joins the major and minor numbers", [Change::new(tree.span(site), line)])
                .unsafe_because("names that are made from it change on Python 3.10 and later")
        });
    let found = Diagnostic::error(
        tree.span(site),
        "this cuts the version to `3.1` on Python 3.10 and later",
    );
    Some(found.help("join the major and minor numbers").repair(repair))
}

fn takes_one_digit(pattern: &str) -> bool {
    let shape =
        pattern.replace("[0-9]", "3").replace("[.]", ".").replace(['^', '(', ')', '\\'], "");
    matches!(&*shape, "3.3" | "3+.3" | "...")
}

fn sets_options(project: &Project, comparison: &Comparison) -> bool {
    let tree = project.tree;
    tree.block(comparison.at.site).any(|site| {
        let name = &*tree.command(site).name;
        name.ends_with("option")
            || (name == "set" && ["ON", "OFF"].iter().any(|it| tree.has_argument(site, it)))
    })
}

fn is_wrong(comparison: &Comparison, relation: &str, as_string: bool) -> bool {
    let [a, b] = &comparison.values;
    [(a, b), (b, a)].into_iter().any(|(version, other)| {
        let is_dotted = version.has_dotted_version();
        // Against a whole number only the major version counts.
        let has_minor =
            other.split('.').nth(1).is_some_and(|minor| minor != "0") || other.starts_unknown();
        let is_ambiguous = relation != "EQUAL" || other.ends_with('0');
        (is_dotted && has_minor && is_ambiguous) || (as_string && version.is_minor_version())
    })
}
