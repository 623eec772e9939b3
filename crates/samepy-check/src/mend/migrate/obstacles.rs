//! What keeps a migration from being mechanical. One obstacle stops all of it.

use samepy_cmake::names::Family;

use super::{Migration, Obstacle};
use crate::model::{Module, Reach, Searcher};
use crate::suppress;
use crate::tree::{Kind, Site, Span, Tree};

pub(super) fn stop<T>(span: Span, reason: impl Into<String>) -> Result<T, Obstacle> {
    Err(Obstacle { reason: reason.into(), span })
}

impl Migration<'_> {
    pub(super) fn check_obstacles(&self) -> Result<(), Obstacle> {
        self.check_searches()?;
        self.check_variables()?;
        self.check_pybind11()?;
        self.check_files()
    }

    fn check_searches(&self) -> Result<(), Obstacle> {
        let project = self.project;
        for search in
            project.searches.iter().filter(|it| it.family == Family::Legacy && it.is_own())
        {
            let span = project.place(search);
            let reason = match search.package() {
                _ if project.tree.is_foreign(project.written(search).site.file) => continue,
                _ if search.request.wants_python2() => "this asks for Python 2",
                _ if project.is_for_old_cmake(search) => "this search is kept for an old CMake",
                _ if project.is_fallback(search.at, self.family) => "this search is a fallback",
                _ if suppress::covers(project.tree, span, "deprecated-module") => {
                    "this search is to be left alone"
                }
                None => "the package's name is computed here",
                Some(_) => continue,
            };
            return stop(span, reason);
        }
        Ok(())
    }

    fn check_variables(&self) -> Result<(), Obstacle> {
        let (project, tree) = (self.project, self.project.tree);
        for write in project
            .writes
            .iter()
            .filter(|it| self.moves(it.name) && !tree.is_foreign(it.at.site.file))
        {
            let is_singular =
                write.name.result_in(Family::Legacy).is_some_and(|it| it != write.text)
                    && write.name.is_input();
            let follows_search =
                || project.searches_before(write.at).any(|it| it.module == Module::Libs);
            match write.span {
                None => {
                    return stop(
                        tree.span(write.at.site),
                        format!("the name `{}` is computed here", write.text),
                    );
                }
                Some(span) if write.value.is_none() && write.reach == Reach::Cache => {
                    return stop(
                        span,
                        "this clears the cache to search again, which FindPython does differently",
                    );
                }
                Some(span) if is_singular && follows_search() => {
                    return stop(span, "this changes a result of the search");
                }
                Some(_) => {}
            }
        }
        for read in project
            .reads
            .iter()
            .filter(|it| self.moves(it.name) && !tree.is_foreign(it.at.site.file))
        {
            match read.span {
                None => {
                    return stop(
                        tree.span(read.at.site),
                        format!("the name `{}` is computed here", read.text),
                    );
                }
                Some(span) if read.name.meaning.is_none() => {
                    return stop(span, "FindPython has no such variable");
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Once FindPython has run, pybind11 leaves its classic mode, and sets fewer variables.
    fn check_pybind11(&self) -> Result<(), Obstacle> {
        const CLASSIC_ONLY: [&str; 3] =
            ["${PYTHON_SITE_PACKAGES}", "${PYTHON_PREFIX}", "${PYTHON_LIBRARY_SUFFIX}"];
        let project = self.project;
        let is_classic = project
            .searches
            .iter()
            .any(|it| it.by == Searcher::Pybind11 && it.family == Family::Legacy);
        match project.commands_with(&CLASSIC_ONLY).next().filter(|_| is_classic) {
            Some(site) => {
                stop(project.tree.span(site), "only pybind11's classic mode sets this variable")
            }
            None => Ok(()),
        }
    }

    fn check_files(&self) -> Result<(), Obstacle> {
        let (project, tree) = (self.project, self.project.tree);
        for (file, source) in project.cmake_files().filter(|(_, source)| !source.foreign) {
            if let Some(error) = source.script.errors.first() {
                return stop(Span::new(file, &error.range), "this file has a syntax error");
            }
            for site in tree.sites(file) {
                let name = &*tree.command(site).name;
                let package = tree.arguments(site).next().filter(|it| {
                    name.contains("package") && Family::of_package(&it.1) == Some(Family::Legacy)
                });
                let is_unseen = |span: Span| {
                    name.contains("find")
                        && !name.contains("handle")
                        && !project.searches.iter().any(|it| it.package() == Some(span))
                };
                if package.is_some_and(|it| is_unseen(it.0)) {
                    return stop(tree.span(site), "nothing was seen to run this search");
                }
                if name == "set" && chooses_python2(tree, site) {
                    return stop(tree.span(site), "this asks for Python 2");
                }
                if matches!(name, "python_add_module" | "python_write_modules_header") {
                    return stop(tree.span(site), "only FindPythonLibs has this command");
                }
            }
        }
        for &file in
            project.companions.iter().filter(|&&file| tree.source(file).kind == Kind::Template)
        {
            let source = tree.source(file);
            let is_define = |start| {
                crate::inputs::line_around(source, start)
                    .0
                    .trim_ascii_end()
                    .ends_with(b"cmakedefine")
            };
            if let Some(mention) =
                source.mentions.iter().find(|it| self.moves(it.name) && is_define(it.range.start))
            {
                return stop(
                    Span::new(file, &mention.range),
                    "renaming this would rename a C macro",
                );
            }
        }
        Ok(())
    }
}

/// The deprecated modules also take the wanted versions from variables.
fn chooses_python2(tree: &Tree, set: Site) -> bool {
    let words: Vec<_> = tree.arguments(set).map(|it| it.1).collect();
    let [name, versions @ ..] = &words[..] else { return false };
    ["Python_ADDITIONAL_VERSIONS", "PythonInterp_FIND_VERSION", "PythonLibs_FIND_VERSION"]
        .contains(&&**name)
        && versions.first().is_some_and(|version| version.starts_with('2'))
}
