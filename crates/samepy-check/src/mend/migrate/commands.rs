//! Commands that work only with the deprecated modules.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use samepy_cmake::names::Family;

use super::Migration;
use crate::mend::branch::Arm;
use crate::mend::{Change, insert_after, remove, remove_setting};
use crate::model::{Reach, Search, Write};
use crate::name::PREFERRED_VERSIONS;
use crate::tree::{Site, Span};

impl Migration<'_> {
    pub(super) fn convert_commands(&self) -> Vec<Change> {
        let modules = self.convert_modules();
        let clearings: BTreeMap<_, _> = self.clearings().map(|it| (it.span, it)).collect();
        let unreached =
            self.unreached_searches().into_iter().filter_map(|site| self.find_package(site));
        let clearings = clearings.into_values().filter_map(|it| self.clear(it));
        modules
            .into_iter()
            .chain(unreached.flatten())
            .chain(clearings)
            .chain(self.drop_version_lists())
            .collect()
    }

    /// Removes what fills `Python_ADDITIONAL_VERSIONS` where nothing reads that any more, and each
    /// `if` that does no more.
    fn drop_version_lists(&self) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let fills = |site: Site| {
            let mut names = tree.arguments(site).map(|it| it.1);
            let output = match &*tree.command(site).name {
                "set" | "unset" => names.next(),
                "list" if matches!(&*tree.first_argument(site), "APPEND" | "INSERT") => {
                    names.nth(1)
                }
                "string" if tree.first_argument(site) == "SUBSTRING" => names.last(),
                _ => None,
            };
            output.is_some_and(|it| it == PREFERRED_VERSIONS)
        };
        let value = format!("${{{PREFERRED_VERSIONS}}}");
        if !project.commands_with(&[&value]).all(fills)
            || self.searches.iter().any(|it| self.takes_chosen_version(it))
        {
            return Vec::new();
        }
        let removal = |site| match Arm::of(tree, site).filter(|it| it.block_holds_only(fills)) {
            Some(arm) => arm.remove_block(),
            None => remove_setting(tree, site),
        };
        project.commands_with(&[PREFERRED_VERSIONS]).filter(|&it| fills(it)).map(removal).collect()
    }

    /// Deprecated searches in a branch that no configure was seen to take.
    pub(super) fn unreached_searches(&self) -> Vec<Site> {
        let (project, tree) = (self.project, self.project.tree);
        let seen: FxHashSet<_> = project.searches.iter().filter_map(Search::package).collect();
        let is_unreached = |&site: &Site| {
            let name = &tree.command(site).name;
            let is_search =
                name.contains("find") && name.contains("package") && !name.contains("handle");
            is_search
                && !project.own_module_calls.contains(&site)
                && tree.arguments(site).next().is_some_and(|(span, package)| {
                    Family::of_package(&package) == Some(Family::Legacy) && !seen.contains(&span)
                })
        };
        let own = project.cmake_files().filter(|it| !it.1.foreign);
        own.flat_map(|it| tree.sites(it.0)).filter(is_unreached).collect()
    }

    fn find_package(&self, site: Site) -> Option<[Change; 2]> {
        let tree = self.project.tree;
        let (package, name) = tree.arguments(site).next()?;
        let end = Span::new(site.file, &tree.command(site).arguments.last()?.range).after();
        let headers = if name == "PythonLibs" { " Development" } else { "" };
        Some([
            Change::new(package, self.family.prefix()),
            Change::new(end, format!(" COMPONENTS Interpreter{headers}")),
        ])
    }

    /// Each `unset(<old name> CACHE)`.
    pub(super) fn clearings(&self) -> impl Iterator<Item = &Write> {
        self.project.writes.iter().filter(|it| {
            it.value.is_none()
                && it.reach == Reach::Cache
                && self.is_replaced(it.name)
                && !self.project.tree.is_foreign(it.at.site.file)
        })
    }

    /// FindPython's interpreter is a normal variable, which the next search would take as an input.
    /// The results other than the three inputs were never in the cache.
    fn clear(&self, write: &Write) -> Option<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let site = tree.site(write.span?).filter(|&it| it == write.at.site)?;
        if !write.name.is_input() {
            return Some(remove(tree, site));
        }
        let search = project.searches_before(write.at).next_back()?;
        let is_set_since = |it: &Write| {
            it.text == write.text
                && it.reach == Reach::Scope
                && (search.at.order..write.at.order).contains(&it.at.order)
        };
        let new = write.name.input_in(self.family)?;
        let is_needed =
            write.text == "PYTHON_EXECUTABLE" && !project.writes.iter().any(is_set_since);
        is_needed.then(|| insert_after(tree, site, &format!("unset({new})")))
    }
}
