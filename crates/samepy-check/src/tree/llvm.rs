//! Which LLVM a project builds on, as far as its scripts and docs say.

use bstr::ByteSlice;

use super::Tree;
use super::kind::is_requirements;

/// From this release on MLIR uses nanobind, and searches with FindPython too.
const TWO_SEARCHES_SINCE: u32 = 20;

/// What stands before the number of a release, in a tag, a folder or a sentence.
const LEADS: [&str; 5] = ["llvmorg-", "llvm-", "LLVM ", "MLIR ", "llvm-project-"];

impl Tree {
    /// Whether every release of LLVM that the project names has an MLIR with only one search, or it
    /// names none and installs only pybind11 for the bindings.
    pub fn builds_on_old_mlir(&self) -> bool {
        let own = || self.sources.iter().filter(|it| !it.foreign);
        let holds = |text: &str| own().any(|it| it.bytes.contains_str(text));
        let newest =
            own().flat_map(|it| LEADS.iter().flat_map(move |lead| releases(&it.bytes, lead))).max();
        let lists_pybind11 = || {
            own().any(|it| is_requirements(it.file_name()) && it.bytes.contains_str("pybind11"))
                && !holds("mlir/python/requirements")
        };
        // A tag that is checked out says more than a package that is installed.
        let tag = own().flat_map(|it| releases(&it.bytes, LEADS[0])).max();
        tag.is_some_and(|it| it < TWO_SEARCHES_SINCE && newest == tag)
            || newest.map_or_else(lists_pybind11, |it| it < TWO_SEARCHES_SINCE)
                && !holds("nanobind")
    }
}

fn releases<'t>(text: &'t [u8], lead: &'t str) -> impl Iterator<Item = u32> + 't {
    text.find_iter(lead).filter_map(move |at| {
        let mut words = text[at + lead.len()..].split(|it| !it.is_ascii_alphanumeric());
        words.next().filter(|it| it.len() == 2)?.to_str().ok()?.parse().ok()
    })
}
