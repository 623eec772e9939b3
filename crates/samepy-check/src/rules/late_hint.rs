use samepy_cmake::names::Family;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Repair, move_before};
use crate::model::{Doubt, Project, Reach, Search, Write};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "late-hint",
        summary: "A hint is set after the search that would read it",
        explanation: "\
A search reads `Python3_ROOT_DIR`, `Python3_FIND_VIRTUALENV` and the other inputs when it runs.
Setting one afterwards changes nothing, and CMake does not say so. Setting `Python3_EXECUTABLE`
afterwards changes that one variable, while the targets, headers and version stay those of the
Python that was found.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for hint in project
        .writes
        .iter()
        .filter(|it| it.name.exact && it.name.is_input() && it.reach != Reach::Parent)
    {
        let (Some(span), Some(search)) = (hint.span, search_before(project, hint)) else {
            continue;
        };
        let is_certain =
            project.doubt_after(hint.at.order) == Doubt::None && hint.reach == Reach::Scope;
        report.push(
            Diagnostic::error_if(
                is_certain,
                span,
                format!("`{}` is set after the search, which never sees it", hint.text),
            )
            .label(project.place(search), "the search runs here")
            .help("set it before the search")
            .repair(move_up(project, hint, search)),
        );
    }
}

/// The search that the hint was meant for, if it comes too late to serve anything.
fn search_before<'p>(project: &'p Project, hint: &Write) -> Option<&'p Search> {
    if !project.is_choice(hint) {
        return None;
    }
    let family = hint.name.family;
    let search = project.searches_before(hint.at).find(|it| it.family == family && it.is_own())?;
    let is_read_later =
        || project.reads.iter().any(|it| it.text == hint.text && it.at.order > hint.at.order);
    let is_hint = hint.name.is_only_input();
    // A result that is replaced under a condition is a fallback.
    let serves_nothing = if is_hint {
        !is_read_later()
    } else {
        family != Family::Legacy && project.are_siblings(project.written(search), hint.at)
    };
    let is_late = serves_nothing
        && !search.has_setting(hint.name.suffix())
        && project.searches_after(hint.at).all(|it| it.family != family)
        && !project.maybe_searched.contains(&family)
        && project.doubt_after(hint.at.order) != Doubt::Anything
        && (is_hint || !project.calls.iter().any(|it| it.has("venv") || it.has("virtualenv")));
    is_late.then_some(search)
}

fn move_up(project: &Project, hint: &Write, search: &Search) -> Option<Repair> {
    let tree = project.tree;
    let target = project.anchor(&[project.written(search), hint.at])?;
    let text = tree.text(tree.span(hint.at.site));
    let is_used = |name: &str| text.contains(&format!("{{{name}}}"));
    let between =
        tree.sites(target.file).filter(|it| (target.index..hint.at.site.index).contains(&it.index));
    let may_feed_it = |site| {
        let is_opaque = matches!(&*tree.command(site).name, "include" | "add_subdirectory")
            && text.contains("${");
        is_opaque
            || tree
                .arguments(site)
                .any(|it| is_used(&it.1) || (it.1.starts_with("ENV{") && text.contains(&*it.1)))
    };
    let is_free = target.file == hint.at.site.file
        && project.encloses(hint.at, project.written(search))
        && tree.mentions_in(tree.span(hint.at.site)).len() == 1
        && !between.into_iter().any(may_feed_it);
    is_free.then(|| {
        Repair::new("moves it above the search", move_before(tree, hint.at.site, target))
            .unsafe_because("the setting then takes effect, and may choose another Python")
    })
}
