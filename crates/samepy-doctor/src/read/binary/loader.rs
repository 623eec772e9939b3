//! The search that the ELF loader makes for a binary's libraries. Nothing is loaded.
//!
//! The order is that of `ld.so(8)`: the RPATH of the binary and of those that led to it, unless it has
//! a RUNPATH; `LD_LIBRARY_PATH`; its RUNPATH; `ld.so.cache`; the system's folders.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use samepy_python::{Host, files};

use super::linkage::Linkage;
use super::platform::processor_of_file;

/// No real binary needs as many.
const MOST_LIBRARIES: usize = 4096;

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
    /// The binary that names it.
    pub by: PathBuf,
    pub outcome: Outcome,
    /// The file that RUNPATH leads to, if `LD_LIBRARY_PATH` has outranked it.
    pub overridden: Option<PathBuf>,
}

impl Need {
    pub fn file(&self) -> Option<&Path> {
        if let Outcome::Found(file, _) = &self.outcome { Some(file) } else { None }
    }
}

pub struct Loader {
    library_path: Vec<PathBuf>,
    cache: OnceCell<Vec<u8>>,
    system_folders: OnceCell<Vec<PathBuf>>,
    listed: RefCell<HashMap<PathBuf, Rc<[PathBuf]>>>,
    read: RefCell<HashMap<PathBuf, Option<Rc<Linkage>>>>,
}

/// A binary whose needs are still to be looked for.
struct Pending {
    path: PathBuf,
    linkage: Rc<Linkage>,
    /// The RPATH of those that led to it.
    inherited: Vec<PathBuf>,
}

impl Loader {
    pub fn new(host: &Host) -> Self {
        let library_path = host.folders("LD_LIBRARY_PATH");
        Self {
            library_path,
            cache: OnceCell::new(),
            system_folders: OnceCell::new(),
            read: RefCell::default(),
            listed: RefCell::default(),
        }
    }

    pub fn linkage(&self, path: &Path) -> Option<Rc<Linkage>> {
        let mut read = self.read.borrow_mut();
        read.entry(path.to_owned()).or_insert_with(|| Linkage::read(path).map(Rc::new)).clone()
    }

    /// Whether this machine's loader is the one that would load it.
    pub fn is_native(&self, file: &Path) -> bool {
        let own = std::env::current_exe().ok().and_then(|program| processor_of_file(&program));
        let is_for_musl = |it: &Linkage| {
            it.needs.iter().any(|name| name.starts_with("libc.musl") || name == "libc.so")
        };
        let has_glibc = Path::new("/etc/ld.so.cache").exists();
        cfg!(target_os = "linux")
            && own.is_some()
            && own == processor_of_file(file)
            && self
                .linkage(file)
                .is_some_and(|it| it.machine.is_some() && !(is_for_musl(&it) && has_glibc))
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
        let (mut needs, mut loaded, mut inherited) = (Vec::new(), HashSet::new(), Vec::new());
        let program = program.map(files::real);
        if let Some((program, linkage)) =
            program.as_ref().and_then(|it| Some((it, self.linkage(it)?)))
        {
            loaded.extend(self.needs(program, None).into_iter().map(|need| need.name));
            inherited = rpath_of(program, &linkage);
        }
        let Some(linkage) = self.linkage(file) else { return needs };
        loaded.extend(linkage.soname.clone());
        // A program's `$ORIGIN` is where it really is; a library's is where it was found.
        let path = if linkage.loader.is_some() { files::real(file) } else { file.to_owned() };
        let mut queue = std::collections::VecDeque::from([Pending { path, linkage, inherited }]);
        while let Some(binary) = queue.pop_front().filter(|_| needs.len() < MOST_LIBRARIES) {
            let rpath =
                [rpath_of(&binary.path, &binary.linkage), binary.inherited.clone()].concat();
            for name in binary
                .linkage
                .needs
                .iter()
                .filter(|name| loaded.insert((*name).clone()))
                .collect::<Vec<_>>()
            {
                let outcome = self.search(name, &binary, &rpath, &self.library_path);
                let overridden = match matches!(outcome, Outcome::Found(_, Road::LibraryPath))
                    .then(|| self.search(name, &binary, &rpath, &[]))
                {
                    Some(Outcome::Found(file, Road::Recorded)) => Some(file),
                    _ => None,
                };
                if let Outcome::Found(path, _) = &outcome
                    && let Some(linkage) = self.linkage(path)
                {
                    loaded.extend(linkage.soname.clone());
                    queue.push_back(Pending {
                        path: path.clone(),
                        linkage,
                        inherited: rpath.clone(),
                    });
                }
                needs.push(Need {
                    name: name.clone(),
                    by: binary.path.clone(),
                    outcome,
                    overridden,
                });
            }
        }
        needs
    }

    fn search(
        &self,
        name: &str,
        binary: &Pending,
        rpath: &[PathBuf],
        library_path: &[PathBuf],
    ) -> Outcome {
        let Some(machine) = binary.linkage.machine else { return Outcome::Unknown };
        // The loader passes over a file for another processor.
        let suits =
            |file: &PathBuf| self.linkage(file).is_some_and(|it| it.machine == Some(machine));
        if name.contains('/') {
            return match expanded(name, &binary.path) {
                file if suits(&file) => Outcome::Found(file, Road::Recorded),
                file if file.is_relative() => Outcome::Unknown,
                _ => Outcome::Missing,
            };
        }
        let runpath: Vec<_> =
            binary.linkage.runpath.iter().flatten().map(|it| expanded(it, &binary.path)).collect();
        let rpath = if binary.linkage.runpath.is_some() { &[] } else { rpath };
        let within = |folders: &[PathBuf]| {
            folders.iter().filter(|it| it.is_absolute()).map(|it| it.join(name)).find(suits)
        };
        let found = (within(rpath).zip(Some(Road::Recorded)))
            .or_else(|| within(library_path).zip(Some(Road::LibraryPath)))
            .or_else(|| within(&runpath).zip(Some(Road::Recorded)))
            .or_else(|| self.cached(name).into_iter().find(suits).zip(Some(Road::System)))
            .or_else(|| within(self.system_folders()).zip(Some(Road::System)));
        match found {
            Some((file, road)) => Outcome::Found(file, road),
            None if rpath.iter().chain(&runpath).any(|it| it.to_string_lossy().contains('$')) => {
                Outcome::Unknown
            }
            None => Outcome::Missing,
        }
    }

    fn cache(&self) -> &[u8] {
        self.cache.get_or_init(|| std::fs::read("/etc/ld.so.cache").unwrap_or_default())
    }

    /// Every format of the cache ends in a table of strings, which holds each library's path.
    fn cached(&self, name: &str) -> Vec<PathBuf> {
        let (cache, ending) = (self.cache(), format!("/{name}\0"));
        let path = |at: usize| {
            let start = cache[..at].rfind_byte(0).map_or(0, |zero| zero + 1);
            Some(cache[start..at].to_path().ok()?.join(name))
        };
        cache.find_iter(&ending).filter_map(path).collect()
    }

    fn system_folders(&self) -> &[PathBuf] {
        self.system_folders.get_or_init(|| {
            let multiarch = format!("{}-linux-gnu", std::env::consts::ARCH);
            let debian = ["/lib", "/usr/lib"].map(|folder| Path::new(folder).join(&multiarch));
            let usual = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"].map(PathBuf::from);
            // musl keeps no cache, and searches this folder itself.
            let musl =
                (!Path::new("/etc/ld.so.cache").exists()).then(|| PathBuf::from("/usr/local/lib"));
            debian.into_iter().chain(usual).chain(musl).collect()
        })
    }
}

fn rpath_of(path: &Path, linkage: &Linkage) -> Vec<PathBuf> {
    let folders = linkage.rpath.iter().filter(|_| linkage.runpath.is_none());
    folders.map(|folder| expanded(folder, path)).collect()
}

fn expanded(text: &str, binary: &Path) -> PathBuf {
    let origin = binary.parent().unwrap_or(binary).to_string_lossy();
    text.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin).into()
}
