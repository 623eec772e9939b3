//! What is known of a project, and the questions that rules ask about it.

mod branches;
mod calls;
mod families;
mod flags;
mod installed;
mod leftovers;
mod link;
mod mlir;
mod paths;
mod probes;
mod survey;
mod targets;

use std::ops::Deref;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use samepy_cmake::names::Family;

pub use self::calls::SubBuild;
pub use self::families::Pair;
pub use self::flags::Fate;
pub use self::leftovers::{Cause, Leftover};
pub use self::link::projects;
pub use self::mlir::LoneHint;
pub use self::survey::Survey;
use crate::Concessions;
use crate::facts::Facts;
pub use crate::facts::{
    Binding, Bindings, Call, Comparison, Doubt, Library, Module, Point, Policies, Reach, Read,
    Search, Searcher, Text, Use, Versions, Word, Write,
};
use crate::inputs::Flag;
pub use crate::program::Program;
use crate::tree::{FileId, Kind, Site, Source, Span};

/// The facts of one root CMakeLists.txt, joined to the rest of its tree.
pub struct Project<'t> {
    facts: Facts<'t>,
    /// Scripts, docs and templates in its folder, and inner projects that may rely on its search.
    pub companions: Vec<FileId>,
    pub flags: Vec<Flag>,
    /// The flags with which its scripts and docs build MLIR itself.
    mlir_flags: Vec<Flag>,
    /// The names of its flags, and of results that users are told to pass as if they were inputs.
    documented: FxHashSet<String>,
    /// The files of the projects beside it that find it as a package, and run no search of their own.
    pub dependents: Vec<FileId>,
    pub sub_builds: Vec<SubBuild>,
    pub backend: Option<Backend>,
    pub concessions: Concessions,
    /// A deprecated search of its own that an earlier project of the tree runs too, and so moves.
    pub borrowed_search: Option<Span>,
    /// Its files with a deprecated search that later projects run too.
    pub lent_files: Vec<FileId>,
    /// The `cmake_minimum_required` of each of those projects.
    pub borrowers_minimums: Vec<Site>,
    /// The families that the other projects of the tree search with.
    pub families_beside: Vec<Family>,
    /// Whether any project of the tree searches.
    pub tree_searches: bool,
    /// Whether it, or a project beside it, depends on FindPython on every CMake.
    pub tree_needs_find_python: bool,
}

/// A wheel builder that passes every family's `*_EXECUTABLE` and `*_INCLUDE_DIR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(pub &'static str);

impl<'t> Deref for Project<'t> {
    type Target = Facts<'t>;

    fn deref(&self) -> &Facts<'t> {
        &self.facts
    }
}

impl<'t> Project<'t> {
    fn new(facts: Facts<'t>, concessions: Concessions) -> Self {
        Self {
            facts,
            companions: Vec::new(),
            flags: Vec::new(),
            mlir_flags: Vec::new(),
            documented: FxHashSet::default(),
            dependents: Vec::new(),
            sub_builds: Vec::new(),
            backend: None,
            concessions,
            borrowed_search: None,
            lent_files: Vec::new(),
            borrowers_minimums: Vec::new(),
            families_beside: Vec::new(),
            tree_searches: false,
            tree_needs_find_python: false,
        }
    }

    /// The searches that a configure is known to reach.
    pub fn live_searches(&self) -> impl DoubleEndedIterator<Item = &Search> + Clone {
        self.searches.iter().filter(|search| !search.at.detached)
    }

    /// Searches that can have run when `point` is reached.
    pub fn searches_before(&self, point: Point) -> impl DoubleEndedIterator<Item = &Search> {
        let earlier =
            &self.searches[..self.searches.partition_point(|it| it.at.order < point.order)];
        earlier.iter().filter(move |search| self.on_one_path(search.at, point))
    }

    /// Searches that can still run after `point`.
    pub fn searches_after(&self, point: Point) -> impl Iterator<Item = &Search> {
        let later =
            &self.searches[self.searches.partition_point(|it| it.at.order <= point.order)..];
        later.iter().filter(move |search| self.on_one_path(point, search.at))
    }

    /// The worst doubt from `order` on.
    pub fn doubt_after(&self, order: usize) -> Doubt {
        let later = self.doubts.iter().filter(|doubt| doubt.0 >= order);
        later.map(|doubt| doubt.1).max().unwrap_or(Doubt::None)
    }

    /// The CMake files that were run, in a stable order.
    pub fn cmake_files(&self) -> impl Iterator<Item = (FileId, &'t Source)> + use<'t> {
        let mut files: Vec<_> = self.files.iter().copied().collect();
        files.sort();
        let tree = self.tree;
        files.into_iter().map(move |file| (file, tree.source(file)))
    }

    /// The commands of the project's own that hold one of these texts, or have it as their name.
    pub fn commands_with(&self, texts: &[&str]) -> impl Iterator<Item = Site> {
        let own = self.cmake_files().filter(|(_, source)| !source.foreign);
        own.flat_map(move |(file, source)| {
            let offsets = texts
                .iter()
                .flat_map(|text| memchr::memmem::find_iter(&source.bytes, text.as_bytes()));
            let in_code = offsets.filter(|&offset| !source.script.is_comment(offset));
            let by_name = self
                .tree
                .sites(file)
                .filter(|&site| texts.contains(&&*self.tree.command(site).name));
            in_code
                .filter_map(move |offset| {
                    Some(Site { file, index: source.script.command_at(offset)? })
                })
                .chain(by_name)
        })
    }

    pub fn code_holds(&self, texts: &[&str]) -> bool {
        self.commands_with(texts).next().is_some()
    }

    /// Whether a script, document or template holds one of these texts.
    pub fn companions_hold(&self, texts: &[&str]) -> bool {
        let mut sources = self.companions.iter().map(|&it| &self.tree.source(it).bytes);
        sources.any(|bytes| texts.iter().any(|it| bytes.contains_str(it)))
    }

    /// Each place where CMake code that the model did not run names a Python variable.
    pub fn unseen_mentions(&self) -> impl Iterator<Item = Span> {
        self.cmake_files().flat_map(move |(file, source)| {
            let spans = source.mentions.iter().map(move |mention| Span::new(file, &mention.range));
            spans.filter(move |&span| {
                let is_mirror = |site| matches!(&*self.tree.command(site).name, "else" | "endif");
                let is_unseen = |site| !self.executed.contains(&site) && !is_mirror(site);
                !source.script.is_comment(span.start) && self.tree.site(span).is_some_and(is_unseen)
            })
        })
    }

    /// The files that become `<name>Config.cmake` in an installation.
    pub fn package_configs(&self) -> impl Iterator<Item = FileId> {
        let is_config = |file: &FileId| {
            let name = self.tree.source(*file).file_name().to_lowercase();
            name.ends_with("config.cmake.in")
                || (name.ends_with("config.cmake")
                    && self.searches.iter().all(|it| it.at.detached || it.at.site.file != *file))
        };
        self.companions.iter().copied().chain(self.cmake_files().map(|it| it.0)).filter(is_config)
    }

    /// Whether the file is run on its own, by `cmake -P` or at install time, with variables of its own.
    pub fn is_script(&self, file: FileId) -> bool {
        let source = self.tree.source(file);
        let is_it = |word: &Word| word.text.may_name(source.file_name());
        let names_it = |call: &Call| call.words.iter().any(is_it);
        source.kind == Kind::Cmake
            && self.calls.iter().any(|call| call.runs_script() && names_it(call))
    }
}
