//! Source tree, flow model, rules, edits. Runs nothing.
//!
//! Each module uses only those before it in the order of `tests/layers.rs`.

mod analysis;
mod facts;
mod fixer;
mod flow;
mod inputs;
mod mend;
mod model;
mod name;
mod patch;
mod program;
mod rules;
mod save;
mod suppress;
mod tree;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use samepy_cmake::version::CmakeVersion;
use samepy_report::RuleDoc;

use crate::analysis::Scope;
pub use crate::fixer::{Outcome, Rewrite};
pub use crate::model::Survey;
pub use crate::patch::write_patch;
pub use crate::save::save;
use crate::tree::Tree;
pub use crate::tree::is_ignored;

const FIND_PYTHON_SINCE: CmakeVersion = CmakeVersion::new(3, 12);
const MODULE_COMPONENT_SINCE: CmakeVersion = CmakeVersion::new(3, 18);

/// Room for `flow::MAX_DEPTH` levels in a debug build, whatever the platform gives its main thread.
const STACK_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("can't check {}", path.display())]
    Path { path: PathBuf, source: io::Error },
    #[error("nothing was checked: {} has no CMake files, or .gitignore hides them", .0.display())]
    NoCmakeFiles(PathBuf),
    #[error("bad pattern in `exclude`")]
    Pattern(#[from] ignore::Error),
    #[error("can't start the work")]
    Start(#[source] io::Error),
    #[error("nothing was changed, because {} can't be written", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("a write failed, and {} can't be put back as it was", path.display())]
    Restore { path: PathBuf, source: io::Error },
    #[error("interrupted; nothing was changed")]
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixing {
    None,
    Safe,
    All,
    /// Instead of a fix, each finding gets a comment that silences it.
    Ignores,
}

pub struct Options {
    /// Findings name their files from here. Absolute, with symbolic links resolved.
    pub working_directory: PathBuf,
    pub rules: Vec<&'static str>,
    pub excluded: Gitignore,
    pub include_vendored: bool,
    /// Whether vendored and excluded files stay unreported even when they are named.
    pub force_exclude: bool,
    pub fixing: Fixing,
    pub concessions: Concessions,
}

/// What the move from the deprecated modules may give up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concessions {
    pub python2: bool,
    /// `-DPYTHON_EXECUTABLE` and its like.
    pub old_inputs: bool,
}

/// Patterns in the form of .gitignore, counted from `base`.
pub fn exclusions(base: &Path, patterns: &[String]) -> Result<Gitignore, Error> {
    let mut builder = GitignoreBuilder::new(base);
    for pattern in patterns {
        builder.add_line(None, pattern)?;
    }
    Ok(builder.build()?)
}

/// In alphabetical order.
pub fn rule_docs() -> Vec<RuleDoc> {
    let mut docs: Vec<_> = rules::RULES.iter().map(|rule| rule.doc).collect();
    docs.sort_by_key(|doc| doc.name);
    docs
}

/// A path as the checker knows it: absolute, and through no link to a folder.
pub fn resolve(path: &Path) -> Result<PathBuf, Error> {
    let resolved = match (path.parent(), path.file_name()) {
        // A file that is a link belongs to the project that the link is in.
        (Some(folder), Some(name)) if !path.is_dir() => {
            let folder = path
                .symlink_metadata()
                .and_then(|_| dunce::canonicalize(Path::new(".").join(folder)));
            folder.map(|folder| folder.join(name))
        }
        _ => dunce::canonicalize(path),
    };
    resolved.map_err(|source| Error::Path { path: path.to_owned(), source })
}

/// Checks resolved paths, each in the context of its project. Fixes are made in memory only.
pub fn check(paths: &[PathBuf], options: &Options) -> Result<Outcome, Error> {
    with_deep_stack(|| check_each_root(paths, options))?
}

/// What the project in this resolved folder asks of Python and of CMake.
pub fn survey(folder: &Path) -> Result<Survey, Error> {
    let options = Options {
        working_directory: folder.to_owned(),
        rules: Vec::new(),
        excluded: Gitignore::empty(),
        include_vendored: false,
        force_exclude: false,
        fixing: Fixing::None,
        concessions: Concessions::default(),
    };
    with_deep_stack(|| {
        let tree = Tree::read(folder, &[], &options);
        let projects = model::projects(&tree, options.concessions);
        projects.first().map(model::Project::survey).unwrap_or_default()
    })
}

fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let worker = worker.spawn_scoped(scope, work).map_err(Error::Start)?;
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn check_each_root(paths: &[PathBuf], options: &Options) -> Result<Outcome, Error> {
    let mut roots: Vec<_> = paths.iter().map(|path| (tree::root_of(path), path)).collect();
    roots.sort();
    let mut by_root: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
    for (root, path) in roots {
        let outermost = by_root.keys().copied().find(|it| root.starts_with(it)).unwrap_or(root);
        by_root.entry(outermost).or_default().push(path.clone());
    }
    let mut all = Outcome::default();
    for (root, named) in by_root {
        let mut scope = Scope { tree: Tree::read(root, &named, options), named, options };
        // A hook names whatever files have changed, but a folder is named for its CMake code.
        if !scope.tree.has_cmake() && scope.named.iter().any(|it| it.is_dir()) {
            return Err(Error::NoCmakeFiles(root.to_owned()));
        }
        if options.fixing != Fixing::None {
            all.litter.extend(save::litter(&scope.tree));
        }
        let Outcome { findings, fixed, rewrites, .. } = fixer::run(&mut scope, options.fixing);
        all.findings.extend(findings);
        all.fixed.extend(fixed);
        all.rewrites.extend(rewrites);
    }
    all.findings.sort_by_cached_key(|it| {
        it.place.as_ref().map(|place| (place.file.clone(), place.line, place.column))
    });
    all.rewrites.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}
