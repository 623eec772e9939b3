//! Moving a whole project from the deprecated modules to FindPython3, in one change.

mod commands;
mod dead_code;
mod kept;
mod minimum;
mod modules;
mod obstacles;
mod preamble;
mod python2;
mod rename;
mod requirements;
mod risks;
mod scripts;
mod searches;
mod visibility;
mod why;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};

use self::kept::Kept;
pub use self::obstacles::Obstacle;
use self::visibility::Readers;
use super::{Change, Repair, disjoint};
use crate::model::{Library, Point, Project, Search, Searcher};
use crate::name::{self, Name};
use crate::tree::{self, FileId};

/// How many other searches are compared with one. To miss one costs only a line or a warning that
/// was not needed.
const LOOK_BACK: usize = 16;

struct Migration<'p> {
    project: &'p Project<'p>,
    family: Family,
    /// Whether `--drop-python2` is given, or is supposed in order to see what it would clear.
    drops_python2: bool,
    searches: Vec<&'p Search>,
    /// Whether the old names of the headers and library are a search's, and not the project's own.
    has_development: bool,
    /// Those of the new families, and of packages and vendored code.
    other_searches: Vec<&'p Search>,
    /// Files that keep the old names.
    scripts: FxHashSet<FileId>,
    installed: FxHashSet<FileId>,
    kept: Kept,
    readers: Readers,
}

pub enum Plan {
    Move(Repair),
    /// What must be done before the move, which the next pass then offers.
    Prepare(Repair),
    /// One obstacle of each kind, and first those that no flag clears.
    Blocked(Vec<Obstacle>),
}

/// The family that the project already uses, or else Python3, unless it needs what only FindPython has.
pub fn family(project: &Project) -> Family {
    let mut modern = project.live_searches().filter(|it| it.family != Family::Legacy);
    let needs_python = || {
        project.bindings.iter().any(|it| it.library == Library::Nanobind)
            || namesake(project, Family::Python3).is_some()
            || ((python2::offer(project).is_some() || python2::follows_any(project))
                && namesake(project, Family::Python).is_none())
    };
    let used = modern.clone().find(|it| it.is_own()).or_else(|| modern.next()).map(|it| it.family);
    used.unwrap_or_else(|| if needs_python() { Family::Python } else { Family::Python3 })
}

/// A module of the project's own that hides CMake's for this family.
fn namesake(project: &Project, family: Family) -> Option<FileId> {
    let files = project.tree.files_named(&format!("Find{}.cmake", family.prefix()));
    files.iter().copied().find(|&file| {
        let source = project.tree.source(file);
        source.is_namesake()
            && source.path.starts_with(project.folder)
            && !tree::is_vendored(&source.path)
    })
}

pub fn plan(project: &Project) -> Plan {
    let migration = Migration::new(project);
    let old_cmake = migration.drop_old_cmake();
    let python2 = migration.drop_python2();
    let cleared = if project.concessions.python2 { python2.cleared } else { Vec::new() };
    let obstacles = migration.obstacles(&[&old_cmake.cleared[..], &cleared].concat());
    if !obstacles.is_empty() {
        Plan::Blocked(migration.hardest_first(obstacles, &old_cmake.cleared))
    } else if !old_cmake.changes.is_empty() {
        let raised = migration.raise_minimum();
        let restated = migration.restate_cmake(&raised);
        let reason = match raised.is_empty() {
            true => "an old CMake can no longer take that branch".to_owned(),
            false => format!("CMake before {} can no longer build it", minimum::NEEDED),
        };
        let changes = old_cmake.changes.into_iter().chain(raised).chain(restated);
        let repair = Repair::new(
            "removes the search for an old CMake, before the move",
            disjoint(project.tree, changes.collect()),
        );
        Plan::Prepare(repair.unsafe_because(reason))
    } else if !python2.changes.is_empty() {
        let repair =
            Repair::new("removes what is there for Python 2, before the move", python2.changes);
        Plan::Prepare(repair.unsafe_because("the project can no longer be built for Python 2"))
    } else {
        Plan::Move(migration.repair())
    }
}

impl<'p> Migration<'p> {
    fn new(project: &'p Project<'p>) -> Self {
        let gives_headers = |it: &Search| {
            it.family == Family::Legacy
                && it.request.asks_for(Part::Development)
                && (it.is_own() || it.by == Searcher::Pybind11)
        };
        let installed = project.installed_files();
        let scripts = scripts::handed_old_names(project, &installed);
        let mut migration = Self {
            project,
            family: family(project),
            drops_python2: project.concessions.python2,
            searches: project.deprecated_searches().collect(),
            has_development: project.searches.iter().any(gives_headers),
            other_searches: project
                .searches
                .iter()
                .filter(|it| it.family != Family::Legacy || !project.is_in_own_code(it))
                .collect(),
            readers: Readers::of(project, &scripts),
            kept: Kept::default(),
            scripts,
            installed,
        };
        migration.kept = migration.names_to_keep();
        migration
    }

    fn repair(&self) -> Repair {
        let mut description = format!("moves the project to {}", name::module(self.family));
        let has_modern = self.other_searches.iter().any(|it| it.family != Family::Legacy);
        let kept_for =
            python2::offer(self.project).filter(|_| self.family == Family::Python && !has_modern);
        if let Some(span) = kept_for {
            let path = &self.project.tree.source(span.file).path;
            description += &format!(" (which finds the Python 2 that {path} offers too)");
        }
        let mut risks = self.risks();
        let raised = self.raise_minimum();
        if !raised.is_empty() {
            let needed = minimum::NEEDED;
            description += &format!(" and raises the minimum CMake to {needed}");
            risks.insert(0, format!("CMake before {needed} can no longer build it"));
        } else if self.has_unknown_minimum() {
            risks.push(format!("it needs CMake {}, and its minimum is not known", minimum::NEEDED));
        }
        if self.keeps_refused_policies() {
            description += "; CMake 4 still refuses it, as its policy version is below 3.5";
        }
        let groups = self.groups();
        let exports = self.keep_results_visible(&groups);
        let preamble = self.preamble(&groups);
        let mut changes = self.restate_cmake(&raised);
        changes.extend(raised);
        if self.project.concessions.python2 && self.family == Family::Python3 {
            changes.extend(self.restate_python());
        }
        changes.extend(self.drop_old_policy());
        changes.extend(self.drop_reminders());
        changes.extend(preamble.changes);
        changes.extend(self.rewrite_searches(&groups));
        changes.extend(exports);
        changes.extend(self.convert_commands());
        changes.extend(outside(self.rename(&preamble.defaults), &changes));
        Repair::new(description, disjoint(self.project.tree, changes))
            .unsafe_because(risks.join("; "))
    }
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

    fn other_searches_before(&self, point: Point) -> impl Iterator<Item = &Search> {
        let earlier = self.other_searches.iter().take_while(move |it| it.at.order < point.order);
        earlier.copied().filter(move |it| self.project.on_one_path(it.at, point))
    }

    /// Whether the name is replaced with the new family's.
    fn moves(&self, name: Name) -> bool {
        self.is_replaced(name) && !self.kept.has(name)
    }

    /// The new family's name for an old result.
    fn result(&self, old: &str) -> Option<String> {
        let name = Name::parse(old)?;
        let configuration = if old.ends_with("_RELEASE") { "RELEASE" } else { "DEBUG" };
        match name.meaning {
            Some(_) => name.result_in(self.family),
            None => Some(format!("{}_LIBRARY_{configuration}", self.family.prefix())),
        }
    }

    /// Whether the name is a result of a module that is being replaced, and not the project's own.
    fn is_replaced(&self, name: Name) -> bool {
        // Every new search asks for the interpreter.
        name.exact
            && name.family == Family::Legacy
            && (name.part != Part::Development || self.has_development)
    }
}
