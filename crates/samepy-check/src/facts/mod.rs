//! What following a project gives: plain data, which `flow` writes and `model` reads.

mod call;
mod events;
pub mod notation;
mod search;
mod text;
mod trail;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::Family;
use samepy_cmake::version::CmakeVersion;

pub use self::call::Call;
pub use self::events::*;
pub use self::search::{Module, Policies, Request, Search, Searcher, Versions};
pub use self::text::Text;
pub use self::trail::{Point, Step, StepId, Trail};
use crate::tree::{FileId, Site, Tree};

/// One root CMakeLists.txt and all that it leads to. Each list is in the order of execution.
pub struct Facts<'t> {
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
    /// Each `python_add_module`, with each `target_link_libraries` that has no keyword and may be for it.
    pub plain_links: FxHashSet<(Site, Site)>,
    pub comparisons: Vec<Comparison>,
    pub bindings: Vec<Bindings>,
    /// Changes to where every search looks, such as to `CMAKE_PREFIX_PATH`.
    pub redirections: Vec<Point>,
    /// The commands that give the deprecated modules versions to look for, and whether Python 2 comes first.
    pub version_choices: FxHashMap<Site, bool>,

    /// The CMake files that were run.
    pub files: FxHashSet<FileId>,
    /// The commands that were run, of those that name a Python variable.
    pub executed: FxHashSet<Site>,
    /// Configured files, with the family whose interpreter was in scope.
    pub templates: FxHashMap<FileId, Option<Family>>,
    /// Whether it fills in `${NAME}` in files that the model can't name.
    pub has_unknown_templates: bool,

    /// Families that an outside package or an outer project may search with.
    pub maybe_searched: FxHashSet<Family>,
    /// The calls that a namesake of its own answers, in place of one of CMake's Python modules.
    pub own_module_calls: FxHashSet<Site>,
    /// What it finds with `find_package`, in lower case.
    pub packages: FxHashSet<String>,
    /// The family that the framework it builds on expects.
    pub convention: Option<Family>,
    /// When the model met something that it could not see into.
    pub doubts: Vec<(usize, Doubt)>,
    /// Includes and packages from outside that may read the old names: when each is met, and its name.
    pub unseen_readers: Vec<(usize, String)>,
    pub problems: Vec<Problem>,
}

impl<'t> Facts<'t> {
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
            plain_links: FxHashSet::default(),
            comparisons: Vec::new(),
            bindings: Vec::new(),
            redirections: Vec::new(),
            version_choices: FxHashMap::default(),
            files: FxHashSet::default(),
            executed: FxHashSet::default(),
            templates: FxHashMap::default(),
            has_unknown_templates: false,
            maybe_searched: FxHashSet::default(),
            own_module_calls: FxHashSet::default(),
            packages: FxHashSet::default(),
            convention: None,
            doubts: Vec::new(),
            unseen_readers: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn setter_count(&self) -> usize {
        self.searches.len() + self.writes.len()
    }
}
