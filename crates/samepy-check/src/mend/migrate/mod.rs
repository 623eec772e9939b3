//! Moving a whole project from the deprecated modules to FindPython3, in one change.

mod obstacles;
mod rename;
mod searches;

use std::collections::BTreeSet;

use samepy_cmake::names::{Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::{Change, Repair, export, insert_after, prefer_location, tie};
use crate::model::{Binding, Doubt, Module, Point, Project, Reach, Search, Searcher};
use crate::name::{self, Name};
use crate::tree::Span;

/// The first CMake whose FindPython takes `*_EXECUTABLE` as an input. It also has CMP0094.
const NEEDED: CmakeVersion = CmakeVersion::new(3, 16);

/// Why a project can't be moved without a person, and where.
pub struct Obstacle {
    pub reason: String,
    pub span: Span,
}

struct Migration<'p> {
    project: &'p Project<'p>,
    family: Family,
    searches: Vec<&'p Search>,
}

/// The family that the project already uses, or else Python3.
pub fn family(project: &Project) -> Family {
    let mut modern = project.live_searches().filter(|it| it.family != Family::Legacy);
    let needs_python =
        project.bindings.iter().any(|it| it.library == crate::model::Library::Nanobind);
    let used = modern.clone().find(|it| it.is_own()).or_else(|| modern.next()).map(|it| it.family);
    used.unwrap_or(if needs_python { Family::Python } else { Family::Python3 })
}

pub fn migrate(project: &Project) -> Result<Repair, Obstacle> {
    let migration = Migration {
        project,
        family: family(project),
        searches: project.deprecated_searches().collect(),
    };
    migration.check_obstacles()?;
    let mut changes = migration.rewrite_searches()?;
    changes.extend(migration.keep_old_flag());
    changes.extend(migration.keep_old_flag_in_scripts());
    changes.extend(migration.keep_results_visible());
    // Where FindPython is in use already, the minimum is evidently good enough for it.
    let is_ready = project.tree_needs_find_python
        && migration.searches.iter().all(|it| it.versions.from >= crate::FIND_PYTHON_SINCE);
    let raised = if is_ready { Vec::new() } else { migration.raise_minimum() };
    if raised.is_empty() {
        changes.extend(migration.keep_environment_winning());
    }
    let mut description = format!("moves the project to {}", name::module(migration.family));
    let mut reasons = Vec::new();
    if !raised.is_empty() {
        description += &format!(" and raises the minimum CMake to {NEEDED}");
        reasons.push(format!(
            "CMake before {NEEDED} can no longer build it, and newer policies apply"
        ));
    }
    if project.reads.iter().any(|read| {
        read.text == "PYTHON_VERSION_MAJOR"
            && matches!(&*project.tree.command(read.at.site).name, "if" | "elseif")
    }) && migration.family == Family::Python3
    {
        reasons.push("it tests for Python 2, which is no longer found".to_owned());
    }
    changes.extend(raised);
    let renames = migration.rename();
    let is_free = |it: &Change| {
        !changes.iter().any(|other| {
            other.span.file == it.span.file && other.span.range().contains(&it.span.start)
        })
    };
    let renames: Vec<_> = renames.into_iter().filter(is_free).collect();
    Ok(Repair::new(description, changes.into_iter().chain(renames))
        .unsafe_if(!reasons.is_empty(), reasons.join("; ")))
}

impl Migration<'_> {
    /// Whether the name is a result of a module that is being replaced, and not the project's own.
    fn moves(&self, name: Name) -> bool {
        let provides = |it: &Search| it.gives(name) && (it.is_own() || it.by == Searcher::Pybind11);
        name.exact && name.family == Family::Legacy
            // Every new search asks for the interpreter.
            && (name.part != Part::Development || self.project.searches.iter().any(provides))
    }

    fn keep_old_flag(&self) -> Option<Change> {
        let project = self.project;
        let new = name::executable(self.family);
        if project.writes.iter().any(|write| write.text == new && self.is_forwarding(write.at.site))
        {
            return None;
        }
        let reads = project
            .reads
            .iter()
            .filter(|it| it.text == "PYTHON_EXECUTABLE" && it.span.is_some())
            .map(|it| it.at);
        let writes = project
            .writes
            .iter()
            .filter(|it| it.text == "PYTHON_EXECUTABLE" && it.reach != Reach::CacheDefault);
        let searches = project
            .searches
            .iter()
            .filter(|it| it.family == Family::Legacy || it.family == self.family);
        let searches = searches.map(|search| project.written(search));
        let points: Vec<Point> =
            searches.chain(reads).chain(writes.map(|it| it.at)).filter(|it| !it.detached).collect();
        tie::accept_flag(project, &points, self.family, Family::Legacy)
    }

    /// A script that searches for itself is run with flags of its own.
    fn keep_old_flag_in_scripts(&self) -> Vec<Change> {
        let in_scripts = self
            .searches
            .iter()
            .filter(|it| it.at.detached && self.project.is_script(it.at.site.file));
        let accept = |search: &&Search| {
            tie::accept_flag(
                self.project,
                &[self.project.written(search)],
                self.family,
                Family::Legacy,
            )
        };
        in_scripts.filter_map(accept).collect()
    }

    /// The cache showed the old results to every scope, and to other people's code.
    fn keep_results_visible(&self) -> Vec<Change> {
        let project = self.project;
        let mut changes = Vec::new();
        for (search, last) in
            self.groups().iter().filter_map(|it| Some((*it.first()?, *it.last()?)))
        {
            let site = project.written(search).site;
            let gives = |name: Name| self.moves(name) && (search.gives(name) || last.gives(name));
            let later = || {
                project.reads.iter().filter(|it| {
                    it.at.order > search.at.order && gives(it.name) && !search.at.detached
                })
            };
            let is_foreign = |at: Point| project.tree.is_foreign(at.site.file);
            let outside = later()
                .filter(|it| it.binding == Binding::Cache && it.searched && !is_foreign(it.at));
            let names: BTreeSet<_> =
                outside.filter_map(|it| it.name.result_in(self.family)).collect();
            if !names.is_empty() {
                changes.push(export(project.tree, site, names.iter().map(String::as_str)));
            }
            let mut old: BTreeSet<_> = later()
                .filter(|it| is_foreign(it.at) && it.searched)
                .map(|it| it.text.as_str())
                .collect();
            let covers_it = |it: &&Search| {
                it.module == Module::Interp
                    && it.at.order < search.at.order
                    && project.encloses(project.written(it), search.at)
            };
            let has_interpreter = search.module == Module::Interp || last.module == Module::Interp;
            if has_interpreter
                && self.others_may_search_after(search)
                && !self.searches.iter().any(covers_it)
            {
                old.insert("PYTHON_EXECUTABLE");
            }
            let reach = if search.is_top_scope { "" } else { " CACHE INTERNAL \"\"" };
            let line = |old: &str| {
                Some(format!(
                    "set({old} \"${{{}}}\"{reach})\n",
                    Name::parse(old)?.result_in(self.family)?
                ))
            };
            let lines: String = old.into_iter().filter_map(line).collect();
            if !lines.is_empty() {
                changes.push(insert_after(
                    project.tree,
                    site,
                    &format!("# Other projects' code may still use the old name.\n{lines}"),
                ));
            }
        }
        changes
    }

    fn others_may_search_after(&self, search: &Search) -> bool {
        let project = self.project;
        let is_others = |it: &Search| {
            it.family == Family::Legacy
                && (!it.is_own() || project.tree.is_foreign(project.written(it).site.file))
        };
        !search.at.detached
            && (project.searches.iter().any(|it| it.at.order > search.at.order && is_others(it))
                || project
                    .doubts
                    .iter()
                    .any(|it| it.0 >= search.at.order && it.1 == Doubt::Subproject))
    }

    /// The deprecated modules took the first Python on PATH, as FindPython does only under CMP0094.
    fn keep_environment_winning(&self) -> Vec<Change> {
        let leaders = self.project.leaders().into_iter().filter(|it| it.family == self.family);
        let searches =
            self.searches.iter().copied().chain(leaders).filter(|it| !it.policies.prefers_location);
        let sites = searches.filter_map(|search| search.policies.chosen_at);
        sites
            .filter(|site| !self.project.tree.is_foreign(site.file))
            .map(|site| prefer_location(self.project.tree, site))
            .collect()
    }

    /// Each `cmake_minimum_required` that governs a search, and the project's own.
    fn raise_minimum(&self) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let governing = self.searches.iter().filter_map(|search| search.policies.chosen_at);
        let mut sites: Vec<_> =
            project.minimum.map(|it| it.1).into_iter().chain(governing).collect();
        sites.sort_by_key(|site| (site.file, site.index));
        sites.dedup();
        let raise = |site| {
            let (span, text) = tree.arguments(site).nth(1)?;
            let (oldest, newest) = text.split_once("...").unwrap_or((&text, ""));
            let keeps_range = CmakeVersion::parse(newest).is_some_and(|it| it > NEEDED);
            let span =
                if keeps_range { Span { end: span.start + oldest.len(), ..span } } else { span };
            (CmakeVersion::parse(oldest)? < NEEDED).then(|| Change::new(span, NEEDED.to_string()))
        };
        sites.into_iter().filter_map(raise).collect()
    }
}
