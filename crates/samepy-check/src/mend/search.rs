//! Edits to a `find_package` call.

use samepy_cmake::names::{COMPONENTS, Family};

use super::{Change, gap_after, move_before};
use crate::model::{Point, Project, Search};
use crate::tree::Span;

/// The arguments after the package's name, if they are written there as the search gets them.
pub fn arguments(project: &Project, search: &Search) -> Option<Vec<(Span, String)>> {
    let (package, site) = (search.package()?, project.written(search).site);
    let command = project.tree.command(site);
    let arguments = command.arguments.iter().map(|it| Span::new(site.file, &it.range));
    let after = arguments
        .filter(|span| span.start > package.start)
        .map(|span| (span, project.tree.text(span).into_owned()));
    let passes_all_on = || {
        let inner: Vec<_> = project.tree.arguments(search.at.site).map(|it| it.1).collect();
        let Some(rest) = inner.iter().position(|it| it == "${ARGN}" || it == "${ARGV}") else {
            return false;
        };
        inner[..rest].iter().all(|it| it.starts_with("${"))
            && inner[rest + 1..].iter().all(|it| it == "REQUIRED" || it == "QUIET")
    };
    let is_plain = &*command.name != "include" && (site == search.at.site || passes_all_on());
    is_plain.then(|| after.collect())
}

/// Where the search's last argument ends.
fn end(project: &Project, search: &Search) -> Option<Span> {
    let site = project.written(search).site;
    Some(Span::new(site.file, &project.tree.command(site).arguments.last()?.range).after())
}

pub fn add_component(project: &Project, search: &Search, component: &str) -> Option<Change> {
    let arguments = arguments(project, search)?;
    let find =
        |wanted: &str| arguments.iter().find(|it| it.1.trim_matches('"') == wanted).map(|it| it.0);
    let optional = find("OPTIONAL_COMPONENTS");
    let listed =
        arguments.iter().find(|it| COMPONENTS.contains(&it.1.trim_matches('"'))).map(|it| it.0);
    let listed = listed.filter(|&it| optional.is_none_or(|keyword| it < keyword));
    Some(
        match (
            find("Interpreter").filter(|&it| Some(it) == listed).or(find("COMPONENTS")),
            listed,
            optional,
        ) {
            (Some(before), ..) => {
                let gap = gap_after(project.tree, project.written(search).site, before);
                Change::new(before.after(), format!("{gap}{component}"))
            }
            (_, Some(first), _) => Change::new(first.before(), format!("{component} ")),
            (.., Some(keyword)) => {
                Change::new(keyword.before(), format!("COMPONENTS {component} "))
            }
            _ if search.request.components.is_empty() => {
                Change::new(end(project, search)?, format!(" COMPONENTS Interpreter {component}"))
            }
            _ => return None,
        },
    )
}

/// Moves a search up before `point`, if nothing in between can bear on it.
pub fn hoist(project: &Project, search: &Search, point: Point) -> Option<[Change; 2]> {
    let at = project.written(search);
    let target = project.anchor(&[point, at])?;
    let is_free = arguments(project, search)?.iter().all(|it| !it.1.contains('$'))
        && at.site == search.at.site
        && target.file == at.site.file
        && project.encloses(at, point)
        && (search.family != Family::Legacy || project.version_choices.is_empty())
        && !project.is_steered_from(target, at);
    is_free.then(|| move_before(project.tree, at.site, target))
}

/// The component for building extension modules, on the project's oldest CMake.
pub fn module_component(project: &Project) -> &'static str {
    let has_it = project.minimum.is_some_and(|it| it.0 >= crate::MODULE_COMPONENT_SINCE);
    if has_it { "Development.Module" } else { "Development" }
}
