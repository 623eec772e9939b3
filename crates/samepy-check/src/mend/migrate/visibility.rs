//! The cache showed the old results to every scope, and to other people's code.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};

use super::{LOOK_BACK, Migration};
use crate::mend::{Change, export, insert_after};
use crate::model::{Binding, Module, Project, Search, Searcher, Write};
use crate::name::Name;
use crate::tree::{FileId, Span};

/// What the users of an installed file may rely on.
const PUBLIC: [&str; 3] = ["PYTHON_EXECUTABLE", "PYTHON_INCLUDE_DIRS", "PYTHON_LIBRARIES"];

/// For each old name, the last point at which code that needs help to see it may read it.
#[derive(Default)]
pub(super) struct Readers {
    /// The project's own code, outside the scope of the search.
    outside: BTreeMap<String, usize>,
    /// Code that is not renamed, because it is vendored or can't be seen.
    others: BTreeMap<String, usize>,
    /// Whether projects that add this one's folder may call code that reads the interpreter.
    is_lent: bool,
    /// What to call the last of that code, and when it runs.
    last_other: Option<(usize, String)>,
}

impl Readers {
    pub fn of(project: &Project, scripts: &FxHashSet<FileId>) -> Self {
        let mut readers = Self::default();
        let note = |names: &mut BTreeMap<String, usize>, name: &str, order: usize| {
            names.entry(name.to_owned()).and_modify(|it| *it = order.max(*it)).or_insert(order);
        };
        for read in
            project.reads.iter().filter(|it| it.searched && it.name.family == Family::Legacy)
        {
            let file = read.at.site.file;
            if project.tree.is_foreign(file) || (scripts.contains(&file) && !read.at.detached) {
                note(&mut readers.others, &read.text, read.at.order);
                readers.name(read.at.order, &project.tree.source(file).path);
            } else if read.binding == Binding::Cache
                && !scripts.contains(&file)
                && !project.is_in_uncalled_routine(read.at)
            {
                note(&mut readers.outside, &read.text, read.at.order);
            }
        }
        let is_interpreter = |span: &Span| project.tree.text(*span) == PUBLIC[0];
        let uncalled = project.reads.iter().filter(|it| project.is_in_uncalled_routine(it.at));
        let mut uncalled = uncalled.filter_map(|it| it.span).chain(project.unseen_mentions());
        readers.is_lent = (project.name.is_none() || !project.lent_files.is_empty())
            && project.live_searches().next().is_some()
            && uncalled.any(|it| is_interpreter(&it));
        if readers.is_lent {
            note(&mut readers.outside, PUBLIC[0], usize::MAX);
        }
        // `find_program` does nothing when the cache has its variable already.
        let is_finder = |it: &&Write| project.tree.command(it.at.site).name.starts_with("find_");
        if project.searches.iter().any(|it| it.family == Family::Legacy && !it.is_top_scope) {
            for write in project.writes.iter().filter(is_finder) {
                note(&mut readers.outside, &write.text, write.at.order);
            }
        }
        let is_others = |it: &&Search| it.family == Family::Legacy && !project.is_in_own_code(it);
        let matters = |it: &&Search| !it.at.detached && !project.is_vendored_extra(it.at);
        for search in project.searches.iter().filter(is_others).filter(matters) {
            let name = match search.by {
                Searcher::Pybind11 => "pybind11",
                Searcher::Package(name) => name,
                _ => &project.tree.source(search.at.site.file).path,
            };
            readers.name(search.at.order, name);
            note(&mut readers.others, "PYTHON_EXECUTABLE", search.at.order);
            // On its own FindPythonLibs takes no notice of the interpreter.
            if search.module == Module::Libs {
                note(&mut readers.others, "PYTHON_INCLUDE_DIR", search.at.order);
                note(&mut readers.others, "PYTHON_LIBRARY", search.at.order);
            }
        }
        for (order, name) in &project.unseen_readers {
            PUBLIC.iter().for_each(|it| note(&mut readers.others, it, *order));
            readers.name(*order, name);
        }
        readers
    }

    fn name(&mut self, order: usize, name: &str) {
        self.last_other = self.last_other.take().max(Some((order, name.to_owned())));
    }

    pub fn need_cached_interpreter(&self) -> bool {
        self.outside.contains_key(PUBLIC[0])
    }

    pub fn others_need_library(&self) -> bool {
        self.others.keys().any(|name| name.starts_with("PYTHON_LIBRAR"))
    }
}

impl Migration<'_> {
    pub(super) fn keep_results_visible(&self, groups: &[Vec<&Search>]) -> Vec<Change> {
        let project = self.project;
        let mut changes = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let Some(&search) = group.first() else { continue };
            let site = project.written(search).site;
            let given = |old: &str| {
                let name = Name::parse(old).filter(|&it| self.is_replaced(it))?;
                let is_given = group.iter().any(|search| search.gives(name));
                Some((old.to_owned(), name, self.result(old)?)).filter(|_| is_given)
            };
            let later = |names: &BTreeMap<String, usize>| -> Vec<(String, Name, String)> {
                let names =
                    names.iter().filter(|it| *it.1 >= search.at.order && !search.at.detached);
                names.filter_map(|(old, _)| given(old)).collect()
            };
            let outside = later(&self.readers.outside).into_iter().filter(|it| self.moves(it.1));
            let names: BTreeSet<_> = outside.map(|it| it.2).collect();
            if !names.is_empty() {
                changes.push(export(project.tree, site, names.iter().map(String::as_str)));
            }
            let covers_it = |it: &&Search| {
                it.module == Module::Interp && project.encloses(project.written(it), search.at)
            };
            let earlier = || groups[index.saturating_sub(LOOK_BACK)..index].iter().flatten();
            let is_covered = earlier().any(covers_it);
            // A search with no demands of its own finds what one in the top scope has found.
            let is_repeat = |name: Name| {
                let has_given = |it: &&Search| {
                    it.gives(name) && it.is_top_scope && project.implies(search.at, it.at)
                };
                group.iter().all(|it| self.version(it).is_empty() && !it.is_given_executable)
                    && earlier().any(has_given)
            };
            let mut old_names = later(&self.readers.others);
            old_names.retain(|&(_, name, _)| match name.part {
                Part::Interpreter => !(is_covered && name.is_input()),
                Part::Development => !is_repeat(name),
                _ => true,
            });
            let is_installed = self.installed.contains(&site.file);
            old_names.extend(PUBLIC.into_iter().filter(|_| is_installed).filter_map(given));
            let comment = match &self.readers.last_other {
                _ if old_names.is_empty() && self.readers.need_cached_interpreter() => {
                    "# Code outside this scope reads the result from the cache.".to_owned()
                }
                _ if old_names.is_empty() => "# The project goes on using these names.".to_owned(),
                Some((_, name)) if !is_installed => {
                    format!("# For {name}, which may use the old names.")
                }
                _ => "# For this file's users, who may use the old names.".to_owned(),
            };
            old_names.extend(self.kept.results.iter().filter_map(|it| given(it)));
            let line = |(old, name, new): (String, Name, String)| {
                let is_read_outside = self.readers.outside.contains_key(&old)
                    || self.readers.others.contains_key(&old);
                let is_cached = (!search.is_top_scope || self.readers.is_lent)
                    && !search.at.detached
                    && is_read_outside
                    && name.is_input();
                let reach = match name.part {
                    _ if !is_cached => "",
                    // Users edit this one in ccmake, as they have done.
                    Part::Interpreter => " CACHE FILEPATH \"Python interpreter\" FORCE",
                    _ => " CACHE INTERNAL \"\"",
                };
                format!("set({old} \"${{{new}}}\"{reach})\n")
            };
            let lines: BTreeSet<_> = old_names.into_iter().map(line).collect();
            if !lines.is_empty() {
                let snippet = format!("{comment}\n{}", String::from_iter(lines));
                changes.push(insert_after(project.tree, site, &snippet));
            }
        }
        changes
    }
}
