//! FindPythonLibs's `python_add_module`.

use super::Migration;
use crate::mend::{Change, insert_after, insert_before};
use crate::model::Module;
use crate::tree::{Site, Span};

impl Migration<'_> {
    /// Each call becomes `Python3_add_library`. If one can't, all stay, and the project gets the function.
    pub(super) fn convert_modules(&self) -> Vec<Change> {
        let (project, sites) = (self.project, self.module_calls());
        let converted: Option<Vec<_>> = sites.iter().map(|&it| self.python_library(it)).collect();
        converted.map(|it| it.concat()).unwrap_or_else(|| {
            let first = project.calls.iter().find(|it| sites.contains(&it.at.site));
            let site = first.map(|it| project.outermost_site(it.at)).or(sites.first().copied());
            let function = include_str!("../snippets/python_add_module.cmake");
            site.map(|it| insert_before(project.tree, it, function)).into_iter().collect()
        })
    }

    /// The calls of FindPythonLibs's `python_add_module`.
    pub(super) fn module_calls(&self) -> Vec<Site> {
        let (project, tree) = (self.project, self.project.tree);
        let sites = || project.cmake_files().flat_map(|it| tree.sites(it.0));
        let defines_it = |site| {
            matches!(&*tree.command(site).name, "function" | "macro")
                && tree.first_argument(site).eq_ignore_ascii_case("python_add_module")
        };
        let is_call = |&site: &Site| {
            &*tree.command(site).name == "python_add_module" && !tree.is_foreign(site.file)
        };
        if self.has_development && !sites().any(defines_it) {
            sites().filter(is_call).collect()
        } else {
            Vec::new()
        }
    }

    /// `Python3_add_library`, for a plain module that has the search's targets in scope. After it
    /// `target_link_libraries` needs a keyword, so each call without one must be in sight.
    fn python_library(&self, site: Site) -> Option<Vec<Change>> {
        let (project, tree) = (self.project, self.project.tree);
        let call = project.calls.iter().find(|it| it.at.site == site)?;
        let target = Span::new(site.file, &tree.command(site).arguments.first()?.range);
        let has_targets = project.searches_before(call.at).any(|it| {
            it.module == Module::Libs && (it.is_top_scope || it.at.site.file == site.file)
        });
        let is_typed = call.has("SHARED") || call.has("STATIC");
        if !has_targets || is_typed || self.is_handed_on(target) {
            return None;
        }
        let whole = tree.span(site);
        let name = Span { end: whole.start + "python_add_module".len(), ..whole };
        let mut command = format!("{}_add_library", self.family.prefix());
        if tree.text(name).starts_with("PYTHON") {
            command.make_ascii_uppercase();
        }
        let kind = if call.has("MODULE") { "" } else { " MODULE" };
        let mut changes = vec![Change::new(name, command), Change::new(target.after(), kind)];
        let sets_prefix =
            |it| tree.first_argument(it) == tree.text(target) && tree.has_argument(it, "PREFIX");
        if project.code_holds(&["PYTHON_MODULE_PREFIX"]) && !tree.sites(site.file).any(sets_prefix)
        {
            let line = format!(
                "set_target_properties({} PROPERTIES PREFIX \"${{PYTHON_MODULE_PREFIX}}\")",
                tree.text(target)
            );
            changes.push(insert_after(tree, site, &line));
        }
        for &(_, link) in project.plain_links.iter().filter(|it| it.0 == site) {
            let first = Span::new(link.file, &tree.command(link).arguments.first()?.range);
            if link.file != site.file || tree.text(first) != tree.text(target) {
                return None;
            }
            changes.push(Change::new(first.after(), " PRIVATE"));
        }
        Some(changes)
    }

    /// Whether the target is handed to a command of the project's own, which may link it in any way.
    fn is_handed_on(&self, target: Span) -> bool {
        let (project, tree) = (self.project, self.project.tree);
        let links = |&site: &Site| {
            matches!(&*tree.command(site).name, "function" | "macro")
                && tree.block(site).any(|it| &*tree.command(it).name == "target_link_libraries")
        };
        let sites = project.cmake_files().flat_map(|it| tree.sites(it.0));
        let helpers: Vec<_> =
            sites.filter(links).map(|it| tree.first_argument(it).to_lowercase()).collect();
        tree.sites(target.file).any(|it| {
            helpers.iter().any(|name| **name == *tree.command(it).name)
                && tree.has_argument(it, tree.text(target).trim_matches('"'))
        })
    }
}
