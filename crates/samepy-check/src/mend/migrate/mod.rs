//! Moving a whole project from the deprecated modules to FindPython3, in one change.

mod minimum;
mod obstacles;
mod old_inputs;
mod rename;
mod risks;
mod scripts;
mod searches;
mod visibility;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};

pub use self::obstacles::Obstacle;
use self::visibility::Readers;
use super::{Change, Repair};
use crate::model::{Library, Project, Search, Searcher};
use crate::name::{self, Name};
use crate::tree::FileId;

struct Migration<'p> {
    project: &'p Project<'p>,
    family: Family,
    searches: Vec<&'p Search>,
    /// Whether the old names of the headers and library are a search's, and not the project's own.
    has_development: bool,
    /// Files that keep the old names.
    scripts: FxHashSet<FileId>,
    readers: Readers,
}

/// The family that the project already uses, or else Python3.
pub fn family(project: &Project) -> Family {
    let mut modern = project.live_searches().filter(|it| it.family != Family::Legacy);
    let needs_python = project.bindings.iter().any(|it| it.library == Library::Nanobind);
    let used = modern.clone().find(|it| it.is_own()).or_else(|| modern.next()).map(|it| it.family);
    used.unwrap_or(if needs_python { Family::Python } else { Family::Python3 })
}

/// The whole change, or one obstacle of each kind that stands in its way.
pub fn migrate(project: &Project) -> Result<Repair, Vec<Obstacle>> {
    let gives_headers = |it: &Search| {
        it.family == Family::Legacy
            && it.request.asks_for(Part::Development)
            && (it.is_own() || it.by == Searcher::Pybind11)
    };
    let scripts = scripts::handed_old_names(project);
    let migration = Migration {
        project,
        family: family(project),
        searches: project.deprecated_searches().collect(),
        has_development: project.searches.iter().any(gives_headers),
        readers: Readers::of(project, &scripts),
        scripts,
    };
    let obstacles = migration.obstacles();
    if !obstacles.is_empty() {
        return Err(obstacles);
    }
    let groups = migration.groups();
    let (exports, cached) = migration.keep_results_visible(&groups);
    let old_inputs = migration.keep_old_inputs(&cached);
    let mut changes = migration.rewrite_searches(&groups);
    changes.extend(old_inputs.changes);
    changes.extend(exports);
    let mut description = format!("moves the project to {}", name::module(migration.family));
    let mut risks = migration.risks();
    let raised = migration.raise_minimum();
    if raised.is_empty() {
        changes.extend(migration.keep_environment_winning());
    } else {
        let needed = minimum::NEEDED;
        description += &format!(" and raises the minimum CMake to {needed}");
        risks.insert(
            0,
            format!("CMake before {needed} can no longer build it, and newer policies apply"),
        );
    }
    changes.extend(raised);
    let renames = outside(migration.rename(&old_inputs.defaults), &changes);
    Ok(Repair::new(description, changes.into_iter().chain(renames))
        .unsafe_if(!risks.is_empty(), risks.join("; ")))
}

/// Those of `changes` that do not start in the bytes that `others` replace.
fn outside(mut changes: Vec<Change>, others: &[Change]) -> Vec<Change> {
    let spans = others.iter().map(|it| it.span).filter(|it| it.start < it.end);
    let taken: BTreeMap<_, _> = spans.map(|it| ((it.file, it.start), it)).collect();
    changes.retain(|Change { span, .. }| {
        let nearest = taken.range(..=(span.file, span.start)).next_back();
        nearest.is_none_or(|(_, it)| it.file != span.file || it.end <= span.start)
    });
    changes
}

impl Migration<'_> {
    /// Whether the search is of the new family once the migration is done.
    fn ends_in_family(&self, search: &Search) -> bool {
        search.family == Family::Legacy || search.family == self.family
    }

    /// Whether the name is a result of a module that is being replaced, and not the project's own.
    fn moves(&self, name: Name) -> bool {
        // Every new search asks for the interpreter.
        name.exact
            && name.family == Family::Legacy
            && (name.part != Part::Development || self.has_development)
    }
}
