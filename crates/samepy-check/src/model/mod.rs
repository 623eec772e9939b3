//! What is known of a project, and the questions that rules ask about it.

mod calls;
mod facts;
mod families;
mod flags;
mod leftovers;
mod link;
mod probes;
mod search;
mod targets;
mod trail;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::Family;
use samepy_cmake::version::CmakeVersion;

pub use self::calls::{Call, Program, SubBuild};
pub use self::facts::*;
pub use self::families::Pair;
pub use self::flags::Fate;
pub use self::leftovers::{Cause, Leftover};
pub use self::link::projects;
pub use self::search::{Module, Policies, Request, Search, Searcher, Versions};
pub use self::trail::{Point, Step, StepId, Trail};
use crate::flow::value;
use crate::inputs::Flag;
use crate::tree::{FileId, Kind, Site, Source, Span, Tree};

/// One root CMakeLists.txt and all that it leads to. Each list is in the order of execution.
pub struct Project<'t> {
    pub tree: &'t Tree,
    pub folder: &'t str,
    pub name: Option<String>,
    pub minimum: Option<(CmakeVersion, Site)>,
    /// Whether it lies in another project's folder.
    pub is_nested: bool,
    pub trail: Trail,

    pub searches: Vec<Search>,
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    pub calls: Vec<Call>,
    pub comparisons: Vec<Comparison>,
    pub bindings: Vec<Bindings>,
    /// Changes to where every search looks, such as to `CMAKE_PREFIX_PATH`.
    pub redirections: Vec<Point>,

    /// The CMake files that were run.
    pub files: FxHashSet<FileId>,
    /// The commands that were run, of those that name a Python variable.
    pub executed: FxHashSet<Site>,
    /// Configured files, with the family whose interpreter was in scope.
    pub templates: FxHashMap<FileId, Option<Family>>,
    /// Whether it fills in `${NAME}` in files that the model can't name.
    pub has_unknown_templates: bool,
    /// Scripts, docs and templates in its folder, and inner projects that may rely on its search.
    pub companions: Vec<FileId>,
    pub flags: Vec<Flag>,
    pub sub_builds: Vec<SubBuild>,
    pub backend: Option<Backend>,

    /// Families that an outside package or an outer project may search with.
    pub maybe_searched: FxHashSet<Family>,
    /// The family that the framework it builds on expects.
    pub convention: Option<Family>,
    /// Whether any project of the tree searches.
    pub tree_searches: bool,
    /// Whether it, or a project beside it, depends on FindPython on every CMake.
    pub tree_needs_find_python: bool,
    /// When the model met something that it could not see into.
    pub doubts: Vec<(usize, Doubt)>,
    pub problems: Vec<Problem>,
}

impl<'t> Project<'t> {
    pub fn new(tree: &'t Tree, folder: &'t str) -> Self {
        Self {
            tree,
            folder,
            name: None,
            minimum: None,
            is_nested: false,
            trail: Trail::default(),
            searches: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            calls: Vec::new(),
            comparisons: Vec::new(),
            bindings: Vec::new(),
            redirections: Vec::new(),
            files: FxHashSet::default(),
            executed: FxHashSet::default(),
            templates: FxHashMap::default(),
            has_unknown_templates: false,
            companions: Vec::new(),
            flags: Vec::new(),
            sub_builds: Vec::new(),
            backend: None,
            maybe_searched: FxHashSet::default(),
            convention: None,
            tree_searches: false,
            tree_needs_find_python: false,
            doubts: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn setter_count(&self) -> usize {
        self.searches.len() + self.writes.len()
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
        let is_it = |word: &Word| {
            word.text.rsplit(['/', value::UNKNOWN]).next() == Some(source.file_name())
        };
        let names_it = |call: &Call| call.words.iter().any(is_it);
        source.kind == Kind::Cmake
            && self.calls.iter().any(|call| call.runs_script() && names_it(call))
    }
}
