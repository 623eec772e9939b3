//! The search that the ELF loader makes for a binary's libraries. Nothing is loaded.
//!
//! glibc's order is that of `ld.so(8)`: the RPATH of the binary and of those that led to it, unless it
//! has a RUNPATH; `LD_LIBRARY_PATH`; its RUNPATH; `ld.so.cache`; the system's folders.
//!
//! musl's is `LD_LIBRARY_PATH`; the RUNPATH or RPATH of the binary and of those that led to it; the
//! system's folders.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::{Host, files};

use super::ld_cache;
use super::linkage::Linkage;
use super::marks::Internals;
use super::object_file::ObjectFile;
use super::platform::processor_of_file;
use super::symbols::Symbols;

/// No real binary needs as many.
const MOST_LIBRARIES: usize = 4096;
const CACHE: &str = "/etc/ld.so.cache";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Road {
    /// RPATH or RUNPATH, or a need that is itself a path.
    Recorded,
    LibraryPath,
    System,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Found(PathBuf, Road),
    Missing,
    /// The search depends on something that is not known, such as `$PLATFORM`.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Need {
    pub name: String,
    /// The first binary that names it.
    pub by: PathBuf,
    pub outcome: Outcome,
    /// The binary whose RPATH or RUNPATH has led to it.
    pub recorded_in: Option<PathBuf>,
    /// The file that RUNPATH leads to, if `LD_LIBRARY_PATH` has outranked it.
    pub overridden: Option<PathBuf>,
}

impl Need {
    pub fn file(&self) -> Option<&Path> {
        if let Outcome::Found(file, _) = &self.outcome { Some(file) } else { None }
    }
}

/// The libraries that a process has, by name. The loader takes one of these without a search.
pub type Resident = HashMap<String, Need>;

type Memo<T> = RefCell<HashMap<PathBuf, T>>;

#[derive(Default)]
pub struct Loader {
    library_path: Vec<PathBuf>,
    cache: OnceCell<HashMap<String, Vec<PathBuf>>>,
    listed: Memo<Rc<[PathBuf]>>,
    linkages: Memo<Option<Rc<Linkage>>>,
    symbols: Memo<Option<Rc<Symbols>>>,
    internals: Memo<Option<Internals>>,
}

/// A binary whose needs are still to be looked for.
struct Pending {
    path: PathBuf,
    linkage: Rc<Linkage>,
    /// The folders that it and those that led to it hand on, each with the binary that records it.
    inherited: Vec<(PathBuf, PathBuf)>,
    is_musl: bool,
}

/// A file that the loader would try, and the binary that records its folder.
type Candidate<'a> = (PathBuf, Road, Option<&'a Path>);

impl Loader {
    pub fn new(host: &Host) -> Self {
        Self { library_path: host.folders("LD_LIBRARY_PATH"), ..Self::default() }
    }

    pub fn linkage(&self, path: &Path) -> Option<Rc<Linkage>> {
        let mut read = self.linkages.borrow_mut();
        read.entry(path.to_owned()).or_insert_with(|| Linkage::read(path).map(Rc::new)).clone()
    }

    pub fn symbols(&self, path: &Path) -> Option<Rc<Symbols>> {
        let mut read = self.symbols.borrow_mut();
        read.entry(path.to_owned()).or_insert_with(|| Symbols::read(path).map(Rc::new)).clone()
    }

    pub fn internals(&self, path: &Path) -> Option<Internals> {
        let read = || ObjectFile::open(path.is_file().then_some(path)?).ok()?.marks.internals;
        self.internals.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// Whether this machine's loader is the one that would load it.
    pub fn is_native(&self, file: &Path) -> bool {
        let own = std::env::current_exe().ok().and_then(|program| processor_of_file(&program));
        let has_musl = || {
            !Path::new(CACHE).exists() || Path::new(&format!("/lib/ld-musl-{ARCH}.so.1")).exists()
        };
        let has_its_loader = |it: &Linkage| !it.is_for_musl() || has_musl();
        cfg!(target_os = "linux")
            && own.is_some()
            && own == processor_of_file(file)
            && self.linkage(file).is_some_and(|it| it.machine.is_some() && has_its_loader(&it))
    }

    /// The shared libraries and modules below a folder.
    pub fn files_below(&self, folder: &Path) -> Rc<[PathBuf]> {
        let list = || {
            crate::walk::files_below(folder, |_, name| name.contains(".so"))
                .unwrap_or_default()
                .into()
        };
        self.listed.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    /// Every library that loading `file` asks for, breadth first. `program` is what loads it, if it
    /// is not a program itself; what that has loaded already is left out. The needs of a Mach-O or
    /// PE file are given by name alone.
    pub fn needs(&self, file: &Path, program: Option<&Path>) -> Vec<Need> {
        let own = program.into_iter().flat_map(|it| self.needs(&files::real(it), None));
        let resident: Resident = own.map(|need| (need.name.clone(), need)).collect();
        let mut needs = self.needs_beside(file, program, &resident);
        needs.retain(|need| !resident.contains_key(&need.name));
        needs
    }

    /// The same, with those that are in memory.
    pub fn needs_beside(
        &self,
        file: &Path,
        program: Option<&Path>,
        resident: &Resident,
    ) -> Vec<Need> {
        let mut needs = Vec::new();
        let mut queue = VecDeque::from_iter(self.opened(file, program));
        let mut seen: HashSet<_> =
            queue.iter().filter_map(|it| it.linkage.soname.clone()).collect();
        while let Some(binary) = queue.pop_front().filter(|_| needs.len() < MOST_LIBRARIES) {
            for name in &binary.linkage.needs {
                if (binary.is_musl && is_part_of_musl(name)) || !seen.insert(name.clone()) {
                    continue;
                }
                let need =
                    resident.get(name).cloned().unwrap_or_else(|| self.search(name, &binary));
                if let Some(library) = need.file().and_then(|it| self.pending(it, Some(&binary))) {
                    seen.extend(library.linkage.soname.clone());
                    queue.push_back(library);
                }
                needs.push(need);
            }
        }
        needs
    }

    /// Every file of this name that `file` has a road to, in the loader's order.
    pub fn copies(&self, name: &str, file: &Path, program: Option<&Path>) -> Vec<PathBuf> {
        let Some(binary) = self.opened(file, program) else { return Vec::new() };
        self.candidates(name, &binary).map(|(file, ..)| file).collect()
    }

    /// A binary's own RUNPATH or RPATH.
    pub fn recorded_folders(&self, file: &Path) -> Vec<PathBuf> {
        let binary = self.opened(file, None);
        binary.iter().flat_map(recorded).map(|(folder, _)| folder).collect()
    }

    fn opened(&self, file: &Path, program: Option<&Path>) -> Option<Pending> {
        let program = program.and_then(|it| self.pending(&files::real(it), None));
        // A program's `$ORIGIN` is where it really is; a library's is where it was found.
        let is_program = self.linkage(file)?.loader.is_some();
        self.pending(
            &if is_program { files::real(file) } else { file.to_owned() },
            program.as_ref(),
        )
    }

    fn pending(&self, path: &Path, parent: Option<&Pending>) -> Option<Pending> {
        let linkage = self.linkage(path)?;
        let is_musl = linkage.is_for_musl() || parent.is_some_and(|it| it.is_musl);
        let handed_on = match &linkage.runpath {
            Some(runpath) if is_musl => runpath.as_slice(),
            Some(_) => &[],
            None => &linkage.rpath,
        };
        let own = handed_on.iter().map(|it| (expanded(it, path), path.to_owned()));
        let inherited = own.chain(parent.into_iter().flat_map(|it| it.inherited.clone())).collect();
        Some(Pending { path: path.to_owned(), linkage, inherited, is_musl })
    }

    fn search(&self, name: &str, binary: &Pending) -> Need {
        let mut candidates = self.candidates(name, binary);
        let first = candidates.next();
        let is_overriding = matches!(first, Some((_, Road::LibraryPath, _)));
        let overridden = is_overriding.then(|| candidates.find(|it| it.1 == Road::Recorded));
        let is_unsure = || match name.contains('/') {
            true => expanded(name, &binary.path).is_relative(),
            false => recorded(binary).iter().any(|(it, _)| it.to_string_lossy().contains('$')),
        };
        Need {
            name: name.to_owned(),
            by: binary.path.clone(),
            recorded_in: first.as_ref().and_then(|it| it.2).map(Path::to_owned),
            overridden: overridden.flatten().map(|(file, ..)| file),
            outcome: match first {
                Some((file, road, _)) => Outcome::Found(file, road),
                None if binary.linkage.machine.is_none() || is_unsure() => Outcome::Unknown,
                None => Outcome::Missing,
            },
        }
    }

    fn candidates<'a>(
        &'a self,
        name: &'a str,
        binary: &'a Pending,
    ) -> impl Iterator<Item = Candidate<'a>> {
        let recorded = recorded(binary).into_iter().map(|(it, by)| (it, Road::Recorded, Some(by)));
        let chosen = self.library_path.iter().map(|it| (it.clone(), Road::LibraryPath, None));
        let folders: Vec<_> = match binary.is_musl || binary.linkage.runpath.is_some() {
            true => chosen.chain(recorded).collect(),
            false => recorded.chain(chosen).collect(),
        };
        let system = std::iter::once_with(move || self.in_system(name, binary.is_musl)).flatten();
        let searched = (folders.into_iter().map(move |(it, road, by)| (it.join(name), road, by)))
            .chain(system.map(|file| (file, Road::System, None)));
        let is_path = name.contains('/');
        let named =
            is_path.then(|| (expanded(name, &binary.path), Road::Recorded, Some(&*binary.path)));
        // The loader passes over a file for another processor.
        let machine = binary.linkage.machine;
        let suits = move |file: &Path| self.linkage(file).is_some_and(|it| it.machine == machine);
        (named.into_iter().chain(searched.take_while(move |_| !is_path)))
            .take_while(move |_| machine.is_some())
            .filter(move |(file, ..)| file.is_absolute() && suits(file))
    }

    fn in_system(&self, name: &str, is_musl: bool) -> Vec<PathBuf> {
        if is_musl {
            let listed = files::text(Path::new(&format!("/etc/ld-musl-{ARCH}.path")));
            let folders = listed.as_deref().unwrap_or("/lib:/usr/local/lib:/usr/lib");
            return folders.split([':', '\n']).map(|it| Path::new(it).join(name)).collect();
        }
        let cache =
            self.cache.get_or_init(|| ld_cache::entries(&std::fs::read(CACHE).unwrap_or_default()));
        let debian = ["/lib", "/usr/lib"].map(|folder| format!("{folder}/{ARCH}-linux-gnu"));
        let folders =
            debian.iter().map(String::as_str).chain(["/lib64", "/usr/lib64", "/lib", "/usr/lib"]);
        let cached = cache.get(name).into_iter().flatten().cloned();
        cached.chain(folders.map(|folder| Path::new(folder).join(name))).collect()
    }
}

/// The RPATH or RUNPATH that is in force for a binary's own needs.
fn recorded(binary: &Pending) -> Vec<(PathBuf, &Path)> {
    match binary.linkage.runpath.as_ref().filter(|_| !binary.is_musl) {
        Some(runpath) => {
            runpath.iter().map(|it| (expanded(it, &binary.path), &*binary.path)).collect()
        }
        None => binary.inherited.iter().map(|(folder, by)| (folder.clone(), &**by)).collect(),
    }
}

/// musl's loader is all of these, whatever follows the dot.
fn is_part_of_musl(name: &str) -> bool {
    let stem = name.strip_prefix("lib").and_then(|rest| rest.split_once('.'));
    matches!(stem, Some(("c" | "pthread" | "rt" | "m" | "dl" | "util" | "xnet", _)))
}

fn expanded(text: &str, binary: &Path) -> PathBuf {
    let origin = binary.parent().unwrap_or(binary).to_string_lossy();
    text.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin).into()
}
