//! Walking a folder and reading what matters in it.

use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bstr::ByteSlice;
use ignore::{WalkBuilder, WalkState};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::kind::{self, Kind};
use super::ownership::Ownership;
use super::root::repository_of;
use super::{FileId, Source, Tree, Unreadable, folders, git, join, split};
use crate::Options;

const MAX_FILE_BYTES: u64 = 8 << 20;

/// Files that say how a wheel is built, which matters even where they name no Python variable.
const BACKEND_FILES: [&str; 2] = ["pyproject.toml", "setup.py"];

/// What else makes a script or document matter.
const OTHER_TOPICS: [&str; 5] =
    ["PYBIND11_FINDPYTHON", "nanobind", "PythonInterp", "PythonLibs", "Python_ADDITIONAL_VERSIONS"];

enum Found {
    File(Box<Source>),
    Link {
        path: String,
        target: String,
    },
    Problem(Unreadable),
    /// A licence, in this folder.
    Licence(String),
    /// A script or document that names no Python variable.
    Idle(PathBuf, Kind),
}

impl Tree {
    /// Reads `root`, and the `named` paths in it even where they would be passed over.
    pub fn read(root: &Path, named: &[PathBuf], options: &Options) -> Self {
        let reader = Reader { root, named, ownership: Ownership::new(root, named, options) };
        let mut tree = Self {
            root: root.to_owned(),
            boundary: repository_of(root).unwrap_or(root).to_owned(),
            unreadable: Vec::new(),
            defines_limited_api: false,
            sources: Vec::new(),
            by_path: FxHashMap::default(),
            by_name: FxHashMap::default(),
            links: FxHashMap::default(),
            licensed: Default::default(),
        };
        let idle = tree.add(reader.walk());
        let oddly_named = tree.oddly_named();
        tree.add(
            oddly_named
                .par_iter()
                .filter_map(|(path, kind)| reader.file(path, *kind, true))
                .collect(),
        );
        tree.set_aside_unused_modules(&reader.ownership);
        tree.add_surroundings(&reader, &idle);
        let names_abi3 =
            tree.sources.iter().any(|it| it.kind == Kind::Cmake && it.bytes.contains_str(".abi3"));
        tree.defines_limited_api = names_abi3 && reader.c_code_holds("Py_LIMITED_API");
        tree.unreadable.sort_by(|a, b| a.path.cmp(&b.path));
        tree.unreadable.dedup_by(|a, b| a.path == b.path);
        tree
    }

    /// Reads the idle files again where a move may bear on them: in a project with a deprecated search,
    /// or outside all projects.
    fn add_surroundings(&mut self, reader: &Reader, idle: &[(PathBuf, Kind)]) {
        let lists: FxHashSet<_> =
            self.files_named("CMakeLists.txt").iter().map(|&it| self.source(it).folder()).collect();
        let project_of =
            |folder: &str| folders(folder).filter_map(|it| lists.get(it).copied()).last();
        let searching =
            self.sources().filter(|(file, it)| !it.foreign && self.has_deprecated_search(*file));
        let moving: FxHashSet<_> = searching.map(|it| project_of(it.1.folder())).collect();
        if moving.is_empty() {
            return;
        }
        let commands = self.sources().flat_map(|it| self.sites(it.0));
        let words = commands.flat_map(|it| self.arguments(it)).filter(|it| it.1.contains(".py"));
        let scripts: FxHashSet<_> = words
            .flat_map(|it| it.1.split(['/', '}', ' ', '"']).map(str::to_owned).collect::<Vec<_>>())
            .collect();
        let read = |(path, kind): &(PathBuf, Kind)| {
            let relative = reader.relative(path)?;
            let is_near =
                project_of(split(&relative).0).is_none_or(|it| moving.contains(&Some(it)));
            let is_new = || self.file(&relative).is_none() && !reader.ownership.is_foreign(path);
            (is_near && is_new()).then(|| reader.with_old_tools(path, *kind, &scripts))?
        };
        let found = idle.par_iter().filter_map(read).collect();
        self.add(found);
    }

    fn has_deprecated_search(&self, file: FileId) -> bool {
        let names = ["PythonInterp", "PythonLibs"];
        let source = self.source(file);
        let names_one = |site| names.iter().any(|it| self.first_argument(site).ends_with(it));
        !source.script.commands.is_empty()
            && names.iter().any(|it| source.bytes.contains_str(it))
            && self.sites(file).any(names_one)
    }

    /// Projects copy whole collections of find modules. One that nothing names or installs is not theirs to move.
    fn set_aside_unused_modules(&mut self, ownership: &Ownership) {
        let is_unused = |&(file, source): &(FileId, &Source)| {
            let name =
                source.file_name().strip_prefix("Find").and_then(|it| it.strip_suffix(".cmake"));
            let Some(package) = name.filter(|_| self.has_deprecated_search(file)) else {
                return false;
            };
            let folder = split(source.folder()).1;
            let uses_it = |site| {
                let (command, text) = (&self.command(site).name, self.text(self.span(site)));
                let is_computed =
                    &**command == "find_package" && self.first_argument(site).contains('$');
                let copies = command.contains("install") || &**command == "file";
                let names_it = self.arguments(site).any(|it| it.1 == package)
                    || text
                        .split(|c: char| !c.is_alphanumeric() && c != '_')
                        .any(|it| it.strip_prefix("Find") == Some(package));
                is_computed || names_it || (copies && text.contains(folder))
            };
            !ownership.asks_for(&self.absolute(file))
                && !self.files_named("CMakeLists.txt").is_empty()
                && self.sources().all(|(it, _)| it == file || !self.sites(it).any(uses_it))
        };
        let unused: Vec<_> = self.sources().filter(is_unused).map(|it| it.0).collect();
        unused.into_iter().for_each(|it| self.source_mut(it).foreign = true);
    }

    /// Returns the idle files.
    fn add(&mut self, found: Vec<Found>) -> Vec<(PathBuf, Kind)> {
        let (mut sources, mut idle) = (Vec::new(), Vec::new());
        for item in found {
            match item {
                Found::File(source) => sources.push(source),
                Found::Link { path, target } => drop(self.links.insert(path, target)),
                Found::Licence(folder) => drop(self.licensed.insert(folder)),
                Found::Idle(path, kind) => idle.push((path, kind)),
                Found::Problem(problem) => self.unreadable.push(problem),
            }
        }
        // CMake first, so that a link named CMakeLists.txt decides what its target is.
        sources.sort_by_cached_key(|it| (it.kind != Kind::Cmake, it.path.clone()));
        let mut by_real: FxHashMap<_, _> =
            self.sources().map(|(id, it)| (it.real.clone(), id)).collect();
        for source in sources {
            let next = FileId(self.sources.len());
            let file = *by_real.entry(source.real.clone()).or_insert(next);
            self.by_path.insert(source.path.clone(), file);
            if file == next {
                self.by_name.entry(source.file_name().to_owned()).or_default().push(file);
                self.sources.push(*source);
            } else if source.kind == Kind::Cmake && self.source(file).kind != Kind::Cmake {
                *self.source_mut(file) = *source;
            }
        }
        idle
    }

    /// A template or an included file can have any name. These are the ones that are named plainly.
    fn oddly_named(&self) -> Vec<(PathBuf, Kind)> {
        let mut found = FxHashMap::default();
        for (file, source) in self.sources() {
            for site in self.sites(file) {
                let kind = match &*self.command(site).name {
                    "configure_file" => Kind::Template,
                    "include" => Kind::Cmake,
                    _ => continue,
                };
                let Some((_, input)) = self.arguments(site).next() else { continue };
                let relative = input.rsplit('}').next().unwrap_or_default();
                let is_odd = match Kind::of(split(relative).1) {
                    Some(Kind::Driver(_)) => kind == Kind::Cmake && input.contains(['/', '.']),
                    known => known.is_none(),
                };
                let paths =
                    folders(source.folder()).filter(|_| is_odd).filter_map(|it| join(it, relative));
                found.extend(paths.map(|path| (self.root.join(path), kind)));
            }
        }
        found.into_iter().filter(|it| it.0.is_file()).collect()
    }
}

struct Reader<'a> {
    root: &'a Path,
    named: &'a [PathBuf],
    ownership: Ownership<'a>,
}

impl Reader<'_> {
    fn builder(&self) -> WalkBuilder {
        let mut builder = walker(self.root);
        for path in self.named.iter().filter(|&path| path != self.root) {
            builder.add(path);
        }
        builder.filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
            !(entry.depth() > 0 && is_folder && is_passed_over(entry.path()))
        });
        builder
    }

    fn c_code_holds(&self, text: &str) -> bool {
        const EXTENSIONS: [&str; 7] = ["c", "cc", "cpp", "cxx", "h", "hpp", "pyx"];
        let is_code = |path: &Path| {
            path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
                && path.is_file()
        };
        let holds =
            |path: &Path| matches!(read_limited(path), Ok(Some(bytes)) if bytes.contains_str(text));
        self.builder().build().flatten().any(|it| {
            is_code(it.path()) && !self.ownership.is_foreign(it.path()) && holds(it.path())
        })
    }

    fn walk(&self) -> Vec<Found> {
        let (sender, receiver) = mpsc::channel();
        let in_repository = repository_of(self.root).is_some();
        let walk = || {
            self.builder().build_parallel().run(|| {
                Box::new(|entry| {
                    let item = match entry {
                        Ok(entry) => {
                            let found =
                                entry.file_type().and_then(|it| self.entry(entry.path(), it));
                            let may_be_tracked = in_repository && kind_of(entry.path()).is_some();
                            (may_be_tracked.then(|| entry.into_path()), found)
                        }
                        Err(error) => (None, walk_error(&error)),
                    };
                    if item.0.is_some() || item.1.is_some() {
                        // The receiver outlives the walk.
                        let _ = sender.send(item);
                    }
                    WalkState::Continue
                })
            })
        };
        let ((), tracked) = rayon::join(walk, || self.tracked());
        let (walked, found): (Vec<_>, Vec<_>) = receiver.try_iter().unzip();
        let walked: FxHashSet<_> = walked.iter().flatten().map(|it| it.as_os_str()).collect();
        let ignored = tracked.par_iter().filter(|path| {
            let mut above = path.ancestors().skip(1).take_while(|&it| it != self.root);
            !walked.contains(path.as_os_str()) && !above.any(is_passed_over)
        });
        let mut all: Vec<_> = ignored
            .filter_map(|path| self.entry(path, path.symlink_metadata().ok()?.file_type()))
            .collect();
        all.extend(found.into_iter().flatten());
        all
    }

    /// The files of a known kind that git tracks. They count whatever .gitignore says.
    fn tracked(&self) -> Vec<PathBuf> {
        let Some(top) = repository_of(self.root) else { return Vec::new() };
        let paths = git::tracked(top, |path| Kind::of(split(path).1).is_some());
        let absolute = |path: &String| {
            Some(top.join(join("", path)?.replace('/', std::path::MAIN_SEPARATOR_STR)))
        };
        paths.iter().filter_map(absolute).filter(|it| it.starts_with(self.root)).collect()
    }

    fn entry(&self, path: &Path, file_type: FileType) -> Option<Found> {
        let kind = || kind_of(path);
        let name = path.file_name()?.as_encoded_bytes();
        if file_type.is_file()
            && ["LICENSE", "LICENCE", "COPYING"].iter().any(|it| name.starts_with_str(it))
        {
            return Some(Found::Licence(self.relative(path.parent()?)?));
        }
        if !file_type.is_symlink() {
            return self.file(path, file_type.is_file().then(kind)??, false);
        }
        let problem = |reason: String| {
            let matters = kind() == Some(Kind::Cmake);
            Some(Found::Problem(Unreadable { path: path.to_owned(), reason, matters }))
        };
        match dunce::canonicalize(path) {
            Ok(real) if real.is_file() => self.file(path, kind()?, true),
            Ok(real) if path.starts_with(&real) => {
                problem("this symbolic link makes a loop, so it is not followed".to_owned())
            }
            Ok(real) => {
                Some(Found::Link { path: self.relative(path)?, target: self.relative(&real)? })
            }
            Err(error)
                if error.kind() == io::ErrorKind::NotFound && kind() != Some(Kind::Cmake) =>
            {
                None
            }
            Err(error) => problem(format!("this symbolic link can't be followed: {error}")),
        }
    }

    fn relative(&self, path: &Path) -> Option<String> {
        let relative = path.strip_prefix(self.root).ok()?.to_string_lossy();
        Some(relative.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    fn file(&self, path: &Path, kind: Kind, may_be_link: bool) -> Option<Found> {
        let relative = self.relative(path).filter(|it| !kind::is_in_history(it, kind))?;
        let problem = |reason: String| {
            let problem =
                Unreadable { path: path.to_owned(), reason, matters: kind == Kind::Cmake };
            (!self.ownership.is_foreign(path)).then_some(Found::Problem(problem))
        };
        let bytes = match read_limited(path) {
            Ok(Some(bytes)) => bytes,
            // Large files of other kinds are data.
            Ok(None) if kind != Kind::Cmake => return None,
            Ok(None) => {
                return problem(format!(
                    "this file is over the limit of {} MiB",
                    MAX_FILE_BYTES >> 20
                ));
            }
            Err(error) => return problem(format!("this file can't be read: {error}")),
        };
        if kind == Kind::Cmake && (bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff"))
        {
            return problem(
                "this file is UTF-16, which CMake does not read; save it as UTF-8".into(),
            );
        }
        let says_how = BACKEND_FILES.contains(&split(&relative).1)
            || kind::is_requirements(split(&relative).1);
        let matters = kind == Kind::Cmake
            || says_how
            || (kind == Kind::Template
                || bytes.contains_str("ython")
                || bytes.contains_str("YTHON"))
                && !bytes.contains(&0);
        let idle = || matches!(kind, Kind::Driver(_)).then(|| Found::Idle(path.to_owned(), kind));
        if !matters {
            return idle();
        }
        let source = self.source(path, relative, kind, bytes, may_be_link)?;
        let is_idle = matches!(kind, Kind::Driver(_))
            && source.mentions.is_empty()
            && !says_how
            && !OTHER_TOPICS.iter().any(|it| source.bytes.contains_str(it));
        if is_idle { idle() } else { Some(Found::File(Box::new(source))) }
    }

    /// An idle file, if it names a CMake or a Python that a move may leave behind, or is one of `scripts`.
    fn with_old_tools(
        &self,
        path: &Path,
        kind: Kind,
        scripts: &FxHashSet<String>,
    ) -> Option<Found> {
        let bytes = read_limited(path).ok()?.filter(|it| !it.contains(&0))?;
        let source = self.source(path, self.relative(path)?, kind, bytes, path.is_symlink())?;
        let may_drive = !source.is_python_code() || source.bytes.contains_str("cmake");
        let matters =
            scripts.contains(source.file_name()) || (may_drive && source.names_old_tools());
        matters.then(|| Found::File(Box::new(source)))
    }

    fn source(
        &self,
        path: &Path,
        relative: String,
        kind: Kind,
        bytes: Vec<u8>,
        may_be_link: bool,
    ) -> Option<Source> {
        let mut source = Source {
            foreign: kind::is_copied_module(&relative, &bytes) || self.ownership.is_foreign(path),
            real: if may_be_link { dunce::canonicalize(path).ok()? } else { path.to_owned() },
            path: relative,
            kind,
            bytes: Vec::new(),
            script: Default::default(),
            mentions: Vec::new(),
            has_suppressions: false,
            newlines: Default::default(),
            python2_offer: Default::default(),
        };
        source.set_bytes(bytes);
        Some(source)
    }
}

fn kind_of(path: &Path) -> Option<Kind> {
    Kind::of(&path.file_name()?.to_string_lossy())
}

fn walker(root: &Path) -> WalkBuilder {
    // Outside a repository, a .gitignore above the root has nothing to do with it.
    let in_repository = repository_of(root).is_some();
    let mut builder = WalkBuilder::new(root);
    builder
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(in_repository)
        .parents(in_repository);
    builder
}

/// Whether `git add` would pass over this file, which exists.
pub fn is_ignored(file: &Path) -> bool {
    let Some(top) = repository_of(file) else { return false };
    let wanted = file.to_owned();
    let mut walk =
        walker(top).git_global(true).filter_entry(move |it| wanted.starts_with(it.path())).build();
    !walk.any(|entry| entry.is_ok_and(|it| it.path() == file))
        && git::tracked(top, |path| top.join(path) == file).is_empty()
}

/// `None` if the file is over the limit.
fn read_limited(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(Some(bytes))
}

/// Build directories, environments and version control.
fn is_passed_over(folder: &Path) -> bool {
    const NAMES: [&str; 7] =
        [".git", ".hg", ".svn", "CMakeFiles", "node_modules", "site-packages", "_skbuild"];
    let has = |name: &str| folder.join(name).exists();
    NAMES.iter().any(|name| folder.ends_with(name))
        || (has("CMakeCache.txt") || has("pyvenv.cfg") || has("conda-meta"))
            && !has("CMakeLists.txt")
}

fn walk_error(error: &ignore::Error) -> Option<Found> {
    match error {
        ignore::Error::WithDepth { err, .. } => walk_error(err),
        ignore::Error::WithPath { path, err } => Some(Found::Problem(Unreadable {
            path: path.clone(),
            reason: format!("this can't be read: {}", err.io_error()?.kind()),
            matters: true,
        })),
        _ => None,
    }
}
