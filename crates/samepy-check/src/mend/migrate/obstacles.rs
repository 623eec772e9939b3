//! What keeps a migration from being mechanical. One obstacle stops all of it.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};

use super::Migration;
use super::dead_code::chooses_python2;
use super::python2;
use super::requirements::is_script;
use super::why::*;
use crate::mend::{defends_old_modules, search};
use crate::model::{Cause, Module, Program, Read, Search, Searcher};
use crate::name::{PREFERRED_VERSIONS, VERSION_LISTS};
use crate::suppress;
use crate::tree::{FileId, Kind, Site, Span};

/// Why a project can't be moved without a person, and where.
pub struct Obstacle {
    pub span: Span,
    pub reason: &'static str,
    /// What would clear it.
    pub advice: &'static str,
}

/// A project that sets or clears the old names more often than this has a search of its own built on them.
const MAX_SETTINGS: usize = 3;

impl Migration<'_> {
    /// The first of each kind, outside the code that is `cleared`.
    pub(super) fn obstacles(&self, cleared: &[Span]) -> Vec<Obstacle> {
        let all =
            [self.in_searches(), self.in_variables(), self.in_commands(), self.in_scripts(cleared)];
        let mut seen = FxHashSet::default();
        all.into_iter()
            .flatten()
            .filter(|(span, why)| {
                !cleared.iter().any(|it| it.contains(*span)) && seen.insert(why.0)
            })
            .map(|(span, Why(reason, advice))| Obstacle { span, reason, advice })
            .collect()
    }

    /// Puts first what `--drop-python2` would leave, so that the flag is advised only where it is enough.
    pub(super) fn hardest_first(
        mut self,
        mut all: Vec<Obstacle>,
        cleared: &[Span],
    ) -> Vec<Obstacle> {
        if self.drops_python2 {
            return all;
        }
        self.drops_python2 = true;
        let mut left = self.obstacles(&[cleared, &self.drop_python2().cleared].concat());
        all.retain(|it| {
            left.iter().all(|other| other.span != it.span && other.reason != it.reason)
        });
        left.extend(all);
        left
    }

    fn in_searches(&self) -> Vec<(Span, Why)> {
        let project = self.project;
        let own = project
            .searches
            .iter()
            .filter(|it| it.family == Family::Legacy && project.is_in_own_code(it));
        let namesake = super::namesake(project, self.family)
            .map(|file| (Span { file, start: 0, end: 0 }, NAMESAKE));
        own.filter_map(|it| self.in_search(it))
            .chain(namesake)
            .chain(project.borrowed_search.map(|it| (it, SHARED)))
            .collect()
    }

    fn in_scripts(&self, cleared: &[Span]) -> Vec<(Span, Why)> {
        let project = self.project;
        let has_libs = self.searches.iter().any(|it| it.module == Module::Libs);
        // Flags that a variable holds may join those of another script.
        let passes_interpreter = project.flags.iter().any(|it| {
            it.name.suffix() == "EXECUTABLE" && is_script(project.tree.source(it.span.file))
        });
        let lone = project.flags.iter().find(|it| {
            has_libs
                && self.lacks_interpreter(it)
                && is_script(project.tree.source(it.span.file))
                && (it.invocation.command.is_some() || !passes_interpreter)
        });
        let oldest = self.oldest_minimum(&self.raise_minimum());
        let mut found = vec![
            (oldest.and_then(|it| self.pinned_old_cmake(it)), PINNED_CMAKE),
            (oldest.and_then(|it| self.old_image(it)), OLD_IMAGE),
            (lone.map(|it| it.span), LONE_HEADERS),
            (self.accepts_python2().then(|| self.unported_code()).flatten(), UNPORTED),
        ];
        if self.loses_python2() || (self.drops_python2 && self.accepts_python2()) {
            found.push((self.python2_build(), PYTHON2_BUILD));
            found.push(match self.drops_python2 {
                true => (self.python2_switch(cleared), PYTHON2_SWITCH),
                false => (python2::offer(project), PROMISED),
            });
        }
        found.into_iter().filter_map(|(span, why)| Some((span?, why))).collect()
    }

    fn python2(&self) -> Why {
        if self.drops_python2 { PYTHON2_TOO } else { PYTHON2 }
    }

    fn in_search(&self, search: &Search) -> Option<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let is_include = &*tree.command(search.at.site).name == "include";
        let place = project.place(search);
        let why = match search.package() {
            _ if search.request.wants_python2() => {
                let is_retry = self.drops_python2 && project.is_fallback(search.at, Family::Legacy);
                let why = if is_retry { SECOND_TRY } else { self.python2() };
                return Some((self.version_span(search), why));
            }
            _ if project.is_for_old_cmake(search) || self.stands_in_for_find_python(search) => {
                OLD_CMAKE
            }
            _ if project.is_fallback(search.at, self.family) => FALLBACK,
            _ if suppress::covers(tree, place, "deprecated-module") => SUPPRESSED,
            None => COMPUTED,
            _ if !is_include && search::arguments(project, search).is_none() => WRAPPER,
            _ if defends_old_modules(tree, project.written(search).site) => ON_PURPOSE,
            _ if self.is_chosen_too_late(search) => CHOSEN_LATE,
            _ if self.switches_users_pybind11(search) => USERS_PYBIND11,
            _ if self.gives_headers_alone(search) => HEADERS_ALONE,
            _ if self.tries_versions(search) => TRIALS,
            _ if self.is_filled_in(place.file) => FILLED_IN,
            Some(_) => return None,
        };
        Some((place, why))
    }

    /// Whether the project takes the headers from it, and does not care if it finds no library.
    fn gives_headers_alone(&self, search: &Search) -> bool {
        let project = self.project;
        let cares = |it: &Read| it.text == "PYTHONLIBS_FOUND";
        search.module == Module::Libs
            && !search.request.is_required
            && search::module_component(project) == "Development"
            && project.backend.is_some()
            && !project.is_tested(search.at, |it| it == "SKBUILD")
            && !project.reads.iter().any(cares)
    }

    /// Whether users choose its version, though another search has fixed the interpreter by then.
    fn is_chosen_too_late(&self, search: &Search) -> bool {
        let (project, version) = (self.project, self.version(search));
        search.has_chosen_version
            && search.module == Module::Interp
            && !version.is_empty()
            && project
                .searches_before(search.at)
                .any(|it| it.is_own() && (it.module == Module::Libs || self.version(it) != version))
    }

    /// Whether it runs in another project of the tree, before a pybind11 that would then rely on it for headers.
    fn switches_users_pybind11(&self, search: &Search) -> bool {
        let (project, file) = (self.project, search.at.site.file);
        let loads_it = |&it: &FileId| project.tree.source(it).bytes.contains_str("pybind11");
        self.installed.contains(&file)
            && !self.searches.iter().any(|it| it.module == Module::Libs && it.at.site.file == file)
            && project.dependents.iter().any(loads_it)
    }

    /// Whether a condition on CMake's version, among other things, chooses between it and FindPython.
    fn stands_in_for_find_python(&self, search: &Search) -> bool {
        let (project, tree) = (self.project, self.project.tree);
        let mut tests = project.trail.facts(search.at.step).map(|it| it.0);
        tests.any(|test| {
            tree.has_argument(test, "CMAKE_VERSION")
                && self.other_searches.iter().any(|it| {
                    it.is_own()
                        && !project.on_one_path(it.at, search.at)
                        && project.trail.facts(it.at.step).any(|it| it.0 == test)
                })
        })
    }

    fn tries_versions(&self, search: &Search) -> bool {
        let tree = self.project.tree;
        let version = self.version(search).concat();
        self.project.trail.calls(search.at.step).any(|it| {
            &*tree.command(it).name == "foreach"
                && version.contains(&format!("${{{}}}", tree.first_argument(it)))
        })
    }

    /// Where the version is written: in the search, or in a call that leads to it.
    pub(super) fn version_span(&self, search: &Search) -> Span {
        let (project, tree) = (self.project, self.project.tree);
        let version = search.request.version.as_deref();
        let sites = [search.at.site].into_iter().chain(project.trail.calls(search.at.step));
        let mut arguments =
            sites.filter(|it| !tree.is_foreign(it.file)).flat_map(|it| tree.arguments(it));
        arguments.find(|it| Some(&*it.1) == version).map_or(project.place(search), |it| it.0)
    }

    /// Whether it is a template in which `${NAME}` is replaced when it is configured.
    fn is_filled_in(&self, file: FileId) -> bool {
        let (tree, source) = (self.project.tree, self.project.tree.source(file));
        let fills = |site| {
            &*tree.command(site).name == "configure_file" && !tree.has_argument(site, "@ONLY")
        };
        (source.kind == Kind::Template || self.project.templates.contains_key(&file))
            && self.project.commands_with(&[source.file_name()]).any(fills)
    }

    fn in_variables(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let bare = project.writes.iter().filter(|it| {
            self.is_replaced(it.name)
                && it.value.as_deref().is_some_and(Program::is_bare_interpreter)
                && project.searches_after(it.at).next().is_some()
        });
        let bare = bare.map(|it| {
            (tree.arguments(it.at.site).nth(1).map_or(tree.span(it.at.site), |it| it.0), BARE)
        });
        let chosen = project.reads.iter().filter(|it| {
            let list = tree.first_argument(it.at.site);
            !it.searched
                && project.is_documented(&it.text)
                && list != PREFERRED_VERSIONS
                && VERSION_LISTS.contains(&&*list)
        });
        let chosen = chosen.filter_map(|it| Some((it.span?, USERS_VERSION)));
        let cleared = self.clearings().filter(|it| {
            let next = project.searches_after(it.at).next();
            it.text == "PYTHON_EXECUTABLE"
                && project.searches_before(it.at).next().is_some()
                && next.is_some_and(|it| it.module == Module::Libs)
        });
        let writes = project
            .writes
            .iter()
            .filter(|it| self.is_replaced(it.name) && !tree.is_foreign(it.at.site.file));
        let settings: BTreeSet<_> = writes.map(|it| tree.span(it.at.site)).collect();
        let own_search = settings.first().filter(|_| settings.len() > MAX_SETTINGS);
        let early = project.leftovers().into_iter().filter(|it| {
            matches!(it.cause, Cause::TooEarly(_)) && it.read.text == "PYTHON_EXECUTABLE"
        });
        bare.chain(chosen)
            .chain(early.map(|it| (it.span, READ_EARLY)))
            .chain(own_search.map(|&it| (it, OWN_SEARCH)))
            .chain(cleared.filter_map(|it| Some((it.span?, CLEARED))))
            .chain(self.classic_variables())
            .chain(self.classic_results())
            .filter(|it| !tree.is_foreign(it.0.file))
            .collect()
    }

    /// Once FindPython has run, pybind11 leaves its classic mode, and sets fewer variables.
    fn classic_variables(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let first_use = |name: &str| {
            let sites: Vec<_> = project.commands_with(&[name]).collect();
            let is_projects_own = sites
                .iter()
                .any(|&it| tree.has_argument(it, name) && tree.command(it).closer.is_none());
            let span = tree.span(*sites.first().filter(|_| !is_projects_own)?);
            let start = span.start
                + tree.source(span.file).bytes[span.range()].find(format!("${{{name}}}"))?
                + 2;
            Some((Span { start, end: start + name.len(), ..span }, CLASSIC))
        };
        let names = ["PYTHON_SITE_PACKAGES", "PYTHON_PREFIX", "PYTHON_LIBRARY_SUFFIX"].into_iter();
        names.filter(|_| project.searches.iter().any(is_classic)).filter_map(first_use).collect()
    }

    /// Reads of the headers or library that keep their old names, and that only pybind11 has filled.
    fn classic_results(&self) -> impl Iterator<Item = (Span, Why)> {
        let project = self.project;
        let is_switched = move |it: &Search| {
            is_classic(it) && project.searches_before(it.at).any(|it| project.is_in_own_code(it))
        };
        let is_own_libs =
            move |it: &Search| it.module == Module::Libs && project.is_in_own_code(it);
        let emptied = project.reads.iter().filter(move |it| {
            it.name.part == Part::Development
                && it.searched
                && self.kept.has(it.name)
                && project.searches_before(it.at).any(is_switched)
                && !project.searches_before(it.at).any(is_own_libs)
        });
        emptied.filter_map(|it| Some((it.span?, CLASSIC_RESULT)))
    }

    fn in_commands(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let mut found = Vec::new();
        let asks_for_2 =
            |&site: &Site| tree.arguments(site).nth(1).filter(|it| it.1.starts_with('2'));
        found.extend(
            self.unreached_searches()
                .iter()
                .filter_map(asks_for_2)
                .map(|it| (it.0, self.python2())),
        );
        for (file, source) in project.cmake_files().filter(|(_, source)| !source.foreign) {
            let matters = source.kind == Kind::Cmake
                && (source.may_hide_python() || !source.mentions.is_empty());
            let error = source.script.errors.first().filter(|_| matters);
            found.extend(error.map(|it| (Span::new(file, &it.range), BROKEN)));
            found.extend(tree.sites(file).filter_map(|it| self.in_command(it)));
        }
        if !self.module_calls().is_empty() {
            let options = project.commands_with(&[
                "PYTHON_ENABLE_MODULE_",
                "PY_MODULES_LIST",
                "PY_STATIC_MODULES_LIST",
            ]);
            found.extend(options.map(|it| (tree.span(it), STATIC_MODULES)));
        }
        found
    }

    fn in_command(&self, site: Site) -> Option<(Span, Why)> {
        let tree = self.project.tree;
        let name = &*tree.command(site).name;
        let entry =
            tree.mentions_in(tree.span(site)).iter().filter(|it| self.is_replaced(it.name)).find(
                |it| {
                    let before = &tree.source(site.file).bytes[..it.range.start];
                    before.ends_with(b"CACHE{")
                        || (name.ends_with("_property") && before.trim_end().ends_with(b"CACHE"))
                        || (name == "mark_as_advanced" && tree.has_argument(site, "CLEAR"))
                },
            );
        match name {
            "set" if chooses_python2(self.project, site) => {
                Some((tree.arguments(site).nth(1)?.0, self.python2()))
            }
            "python_write_modules_header" => Some((tree.span(site), STATIC_MODULES)),
            _ => entry.map(|it| (Span::new(site.file, &it.range), CACHE_ENTRY)),
        }
    }
}

fn is_classic(search: &Search) -> bool {
    search.by == Searcher::Pybind11 && search.family == Family::Legacy
}
