//! Requiring the CMake that FindPython needs, under the policies that the project has had.

use samepy_cmake::version::CmakeVersion;

use super::Migration;
use crate::mend::{Change, insert_after, remove_remarks};
use crate::model::Searcher;
use crate::tree::{Site, Span};

/// The first CMake whose FindPython takes `*_EXECUTABLE` as an input.
pub(super) const NEEDED: CmakeVersion = CmakeVersion::new(3, 16);

const CMP0007: CmakeVersion = CmakeVersion::new(2, 6);

const CMP0057: CmakeVersion = CmakeVersion::new(3, 3);

const OLDEST_POLICIES_OF_CMAKE_4: CmakeVersion = CmakeVersion::new(3, 5);

impl Migration<'_> {
    /// Each `cmake_minimum_required` that governs a search, and the project's own.
    pub(super) fn raise_minimum(&self) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        // Where FindPython is in use already, the minimum is evidently good enough for it.
        if project.tree_needs_find_python
            && self.searches.iter().all(|it| it.versions.from >= crate::FIND_PYTHON_SINCE)
        {
            return Vec::new();
        }
        let governing = self.searches.iter().filter_map(|search| search.policies.chosen_at);
        let mut sites: Vec<_> =
            project.minimum.map(|it| it.1).into_iter().chain(governing).collect();
        sites.extend(&project.borrowers_minimums);
        sites.retain(|&it| {
            &*tree.command(it).name == "cmake_minimum_required" && !tree.is_foreign(it.file)
        });
        sites.sort_by_key(|site| (site.file, site.index));
        sites.dedup();
        sites.into_iter().filter_map(|site| self.raise(site)).flatten().collect()
    }

    /// Whether the policy version, which the move leaves as it is, is one that CMake 4 has dropped.
    pub(super) fn keeps_refused_policies(&self) -> bool {
        let tree = self.project.tree;
        let governing = self.searches.iter().filter_map(|search| search.policies.chosen_at);
        self.project.minimum.map(|it| it.1).into_iter().chain(governing).any(|site| {
            let range = tree.arguments(site).nth(1).map(|it| it.1).unwrap_or_default();
            let newest = range.rsplit("...").next().and_then(CmakeVersion::parse);
            newest.is_some_and(|it| it < OLDEST_POLICIES_OF_CMAKE_4)
        })
    }

    pub(super) fn has_unknown_minimum(&self) -> bool {
        !self.project.tree_needs_find_python
            && self.project.minimum.is_none_or(|it| it.0 < NEEDED)
            && self.searches.iter().any(|it| it.versions.from < NEEDED)
    }

    fn raise(&self, site: Site) -> Option<Vec<Change>> {
        let tree = self.project.tree;
        let (span, text) = tree.arguments(site).nth(1)?;
        let (oldest, newest) = text.split_once("...").unwrap_or((&text, ""));
        let Some(oldest_version) = CmakeVersion::parse(oldest) else {
            // The variable that holds it may serve other things too.
            self.project.minimum.filter(|it| it.1 == site && it.0 < NEEDED)?;
            let test = include_str!("../snippets/require_cmake.cmake");
            return Some(vec![insert_after(
                tree,
                site,
                &test.replace("NEEDED", &NEEDED.to_string()),
            )]);
        };
        if oldest_version >= NEEDED {
            return None;
        }
        let explains_old = |text: &str| {
            let words = text.split(|c: char| !c.is_ascii_digit() && c != '.');
            let mut versions = words
                .filter(|it| it.contains('.'))
                .filter_map(|it| CmakeVersion::parse(it.trim_end_matches('.')));
            versions.any(|it| it == oldest_version || (text.contains("cmake") && it < NEEDED))
        };
        let mut changes = remove_remarks(tree, site, explains_old);
        // The end of a range chooses the policies.
        if CmakeVersion::parse(newest).is_some_and(|it| it >= NEEDED) {
            let span = Span { end: span.start + oldest.len(), ..span };
            changes.push(Change::new(span, NEEDED.to_string()));
            return Some(changes);
        }
        let sets_policies = |next: Site| {
            &*tree.command(next).name == "cmake_policy" && tree.first_argument(next) == "VERSION"
        };
        changes.push(Change::new(span, NEEDED.to_string()));
        if !tree.sites(site.file).nth(site.index + 1).is_some_and(sets_policies) {
            let mut line = format!(
                "cmake_policy(VERSION {text}) # The policies stay those of the old minimum."
            );
            let policies = CmakeVersion::parse(newest).unwrap_or(oldest_version);
            if policies < CMP0007 {
                line +=
                    "\ncmake_policy(SET CMP0007 NEW) # FindPython keeps empty items in its lists.";
            }
            if policies < CMP0057
                && self.other_searches.iter().any(|it| it.by == Searcher::Pybind11)
            {
                line += "\ncmake_policy(SET CMP0057 NEW) # With FindPython, pybind11 uses IN_LIST.";
            }
            changes.push(insert_after(tree, site, &line));
        }
        Some(changes)
    }
}
