//! What `dlopen` would make of one module after another, in an interpreter's process.
//!
//! Python binds every symbol at once, and keeps each module's symbols to itself. A library stays in
//! memory for the modules that follow.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::{Host, files};

use super::loader::{Loader, Need, Outcome, Resident, Road};
use super::symbols::{Reference, Requirement};

/// Why the loader gives up. It looks for these in this order.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// Some of the needs are missing.
    Library,
    Version {
        by: PathBuf,
        wanted: Rc<Requirement>,
        library: Box<Need>,
    },
    Symbols {
        by: PathBuf,
        missing: Vec<Reference>,
    },
}

pub struct Process {
    pub loader: Rc<Loader>,
    pub program: PathBuf,
    resident: Resident,
    /// The binaries whose symbols every module sees.
    global: HashSet<PathBuf>,
    /// The binaries whose symbols have all been found.
    bound: HashSet<PathBuf>,
}

impl Process {
    pub fn start(loader: Rc<Loader>, program: &Path, host: &Host) -> Self {
        let (resident, global, bound) = Default::default();
        let mut process = Self { loader, program: program.to_owned(), resident, global, bound };
        let preloaded = host.text_var("LD_PRELOAD").unwrap_or_default();
        for library in preloaded.split([':', ' ']).filter(|it| it.contains('/')) {
            process.preload(&host.absolute(library), true);
        }
        process.preload(program, true);
        process
    }

    /// Puts a library into memory by its path, as `ctypes` does. False if that changes nothing.
    pub fn preload(&mut self, file: &Path, is_global: bool) -> bool {
        let Some(linkage) = self.loader.linkage(file) else { return false };
        let before = (self.resident.len(), self.global.len());
        let mut needs = self.needs(file);
        needs.push(Need {
            name: linkage.soname.clone().unwrap_or_else(|| files::name(file).to_owned()),
            by: file.to_owned(),
            outcome: Outcome::Found(file.to_owned(), Road::Recorded),
            recorded_in: None,
            overridden: None,
        });
        if is_global {
            self.global.extend(needs.iter().filter_map(Need::file).map(Path::to_owned));
        }
        self.keep(&needs);
        before != (self.resident.len(), self.global.len())
    }

    pub fn needs(&self, file: &Path) -> Vec<Need> {
        self.loader.needs_beside(file, Some(&self.program), &self.resident)
    }

    /// `needs` are those of `file`.
    pub fn open(&mut self, file: &Path, needs: &[Need]) -> Result<(), Refusal> {
        if needs.iter().any(|it| matches!(it.outcome, Outcome::Missing)) {
            return Err(Refusal::Library);
        }
        let own: Vec<_> = [file].into_iter().chain(needs.iter().filter_map(Need::file)).collect();
        let fresh = own.iter().filter(|it| !self.bound.contains(**it));
        let fresh: Vec<_> = fresh.filter_map(|it| Some((*it, self.loader.symbols(it)?))).collect();
        // musl has no symbol versions, and its own symbols are in no file that is named.
        let musl = self.loader.linkage(&self.program).filter(|it| it.is_for_musl());
        for (by, symbols) in fresh.iter().filter(|_| musl.is_none()) {
            symbols.required.iter().try_for_each(|wanted| self.check_version(by, wanted, needs))?;
        }
        let musl = musl.as_ref().and_then(|it| it.loader.as_deref()).map(Path::new);
        let scope = self.global.iter().map(PathBuf::as_path).chain(musl).chain(own.iter().copied());
        // A library that cannot be read may define anything.
        let scope: Option<Vec<_>> = scope.map(|it| self.loader.symbols(it)).collect();
        if let Some(scope) = scope.filter(|_| needs.iter().all(|it| it.file().is_some())) {
            // The loader relocates a library before those that need it.
            for (by, symbols) in fresh.iter().rev() {
                let is_missing = |it: &&Reference| !scope.iter().any(|library| library.serves(it));
                let missing: Vec<_> =
                    symbols.undefined.iter().filter(is_missing).cloned().collect();
                if !missing.is_empty() {
                    return Err(Refusal::Symbols { by: by.to_path_buf(), missing });
                }
            }
        }
        self.bound.insert(file.to_owned());
        self.keep(needs);
        Ok(())
    }

    fn check_version(
        &self,
        by: &Path,
        wanted: &Rc<Requirement>,
        needs: &[Need],
    ) -> Result<(), Refusal> {
        let is_older = |it: &&Need| {
            let symbols = it.file().and_then(|file| self.loader.symbols(file));
            symbols.is_some_and(|it| it.lacks_version(&wanted.version))
        };
        match needs.iter().find(|it| it.name == wanted.library).filter(is_older) {
            Some(library) => Err(Refusal::Version {
                by: by.to_owned(),
                wanted: wanted.clone(),
                library: Box::new(library.clone()),
            }),
            None => Ok(()),
        }
    }

    fn keep(&mut self, needs: &[Need]) {
        for (need, file) in needs.iter().filter_map(|it| Some((it, it.file()?))) {
            let soname = self.loader.linkage(file).and_then(|it| it.soname.clone());
            for name in [need.name.clone()].into_iter().chain(soname) {
                self.resident.entry(name.clone()).or_insert_with(|| Need { name, ..need.clone() });
            }
            self.bound.insert(file.to_owned());
        }
    }

    /// The modules and libraries that are in memory.
    pub fn binaries(&self) -> impl Iterator<Item = &PathBuf> {
        self.bound.iter()
    }
}
