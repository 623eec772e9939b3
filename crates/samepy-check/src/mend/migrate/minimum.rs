//! The CMake version and policy that FindPython needs to behave as the deprecated modules did.

use rustc_hash::FxHashSet;
use samepy_cmake::version::CmakeVersion;

use super::Migration;
use crate::mend::{Change, prefer_location};
use crate::tree::Span;

/// The first CMake whose FindPython takes `*_EXECUTABLE` as an input. It also has CMP0094.
pub(super) const NEEDED: CmakeVersion = CmakeVersion::new(3, 16);

impl Migration<'_> {
    /// The deprecated modules took the first Python on PATH, as FindPython does only under CMP0094.
    pub(super) fn keep_environment_winning(&self) -> Vec<Change> {
        let leaders = self.project.leaders().into_iter().filter(|it| it.family == self.family);
        let searches =
            self.searches.iter().copied().chain(leaders).filter(|it| !it.policies.prefers_location);
        let sites = searches.filter_map(|search| search.policies.chosen_at);
        let mut seen = FxHashSet::default();
        sites
            .filter(|&site| !self.project.tree.is_foreign(site.file) && seen.insert(site))
            .map(|site| prefer_location(self.project.tree, site))
            .collect()
    }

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
