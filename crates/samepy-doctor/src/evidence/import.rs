//! What an import would run and load, and what it would not find. Nothing is run or loaded.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use samepy_python::recognise::Environment;
use samepy_python::{Host, files};

use crate::error::Problem;
use crate::machine::Python;
use crate::read::binary::{Loader, Module, Need, Outcome, Process, Refusal};
use crate::read::import::{Finder, Form, Located, Reach, Source, Statement};
use crate::walk;

/// Python's own limit on recursion ends a chain of imports before this.
const DEEPEST: usize = 200;

/// How an import comes about.
#[derive(Clone, Debug)]
pub struct Call {
    pub reach: Reach,
    /// The file and the line of its statement, and the package of that file.
    pub by: Option<(PathBuf, usize, String)>,
}

/// An extension module that is imported.
pub struct Opened {
    pub name: String,
    pub file: PathBuf,
    pub call: Call,
    pub module: Result<Module, Problem>,
    pub needs: Vec<Need>,
    pub refusal: Option<Refusal>,
}

/// A module that is imported, and that no file provides.
pub struct Absence {
    pub name: String,
    pub call: Call,
    /// False if it may be an attribute, or come from a hook or from code that changes `sys.path`.
    pub is_sure: bool,
    /// The folders of its package; none for a module at the top.
    pub package: Vec<PathBuf>,
    /// Its files for other Pythons, or with a wrong name.
    pub misfits: Vec<PathBuf>,
    /// The copy of its top package that is taken, and a later one that has the module.
    pub hidden: Option<(PathBuf, PathBuf)>,
}

impl Absence {
    /// Whether the module's file has been seen elsewhere.
    pub fn is_explained(&self) -> bool {
        !self.misfits.is_empty() || self.hidden.is_some()
    }
}

/// What a package's code does beside importing.
#[derive(Default)]
struct Habits {
    folder: PathBuf,
    meddles: bool,
    opens_libraries: bool,
    shares_symbols: bool,
}

pub struct Attempt {
    pub python: Python,
    pub finder: Finder,
    pub process: Process,
    pub opened: Vec<Opened>,
    pub absences: Vec<Absence>,
    pub sources: usize,
    stdlib: PathBuf,
    seen: HashMap<String, (Option<Located>, Reach)>,
    habits: BTreeMap<String, Habits>,
    /// For each top package, its places along `sys.path`, each with the entry that leads there.
    copies: HashMap<String, Rc<[(PathBuf, PathBuf)]>>,
    depth: usize,
}

pub fn top_of(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

impl Attempt {
    /// `first` is the script's folder or the working directory. `None` if the Python cannot be read.
    pub fn new(host: &Host, python: &Python, first: &[PathBuf]) -> Option<Self> {
        let details: &Environment = python.details.as_ref()?;
        let program = files::real(Path::new(python.executable.as_ref()?));
        Some(Self {
            python: python.clone(),
            finder: Finder::new(details, &[first, &host.folders("PYTHONPATH")].concat()),
            process: Process::start(Rc::new(Loader::new(host)), &program, host),
            stdlib: details.installation.paths.stdlib.clone(),
            opened: Vec::new(),
            absences: Vec::new(),
            sources: 0,
            seen: HashMap::new(),
            habits: BTreeMap::new(),
            copies: HashMap::new(),
            depth: 0,
        })
    }

    /// `import name`, and then the other extension modules of that package.
    pub fn import_all(&mut self, name: &str) -> Option<Located> {
        let located = self.import(name, &Call { reach: Reach::Always, by: None })?;
        for folder in &located.folders {
            let files = walk::files_below(folder, |_, name| walk::may_be_module(name));
            for file in files.unwrap_or_default() {
                let below = file.strip_prefix(folder).unwrap_or(&file).iter();
                let parts =
                    below.map(|part| top_of(&part.to_string_lossy()).to_owned()).collect_vec();
                let name = format!("{name}.{}", parts.join("."));
                let taken = self.finder.resolve(&name, &self.finder.path);
                let is_taken = taken.is_some_and(|it| it.form == Form::Extension(file.clone()));
                // A library for ctypes may be named like a module.
                if is_taken && Module::open("", &file).is_ok_and(|it| it.is_importable()) {
                    self.open(&name, &file, &Call { reach: Reach::Later, by: None });
                }
            }
        }
        Some(located)
    }

    /// Runs a file as far as a line, as a frame of a traceback has.
    pub fn run_until(&mut self, file: &Path, package: &str, line: usize) {
        let mut source = Source::read(file);
        source.statements.retain(|it| it.line <= line);
        // The failure shows that the last one ran, whatever it stands in.
        if let Some(last) = source.statements.last_mut() {
            last.reach = Reach::Always;
        }
        self.run(file, package, &source, Reach::Always);
    }

    pub fn import(&mut self, name: &str, call: &Call) -> Option<Located> {
        let folders = match name.rsplit_once('.') {
            // A module that is no package may put any submodule into `sys.modules`, as `os` does.
            Some((package, _)) => {
                Some(self.import(package, call)?.folders).filter(|it| !it.is_empty())?
            }
            None => self.finder.path.clone(),
        };
        self.import_from(name, &folders, call, true)
    }

    fn import_from(
        &mut self,
        name: &str,
        folders: &[PathBuf],
        call: &Call,
        is_module: bool,
    ) -> Option<Located> {
        let located = match self.seen.get(name) {
            Some((located, reach)) if *reach >= call.reach => return located.clone(),
            Some((located, _)) => located.clone(),
            None => self.finder.find(name, folders),
        };
        if located.is_some() || is_module {
            self.seen.insert(name.to_owned(), (located.clone(), call.reach));
        }
        match &located {
            Some(Located { form: Form::Extension(file), .. }) => self.open(name, file, call),
            Some(Located { form: Form::Source(file), folders }) if self.depth < DEEPEST => {
                let package = if folders.is_empty() {
                    name.rsplit_once('.').map_or("", |it| it.0)
                } else {
                    name
                };
                self.depth += 1;
                self.run(file, package, &Source::read(file), call.reach);
                self.depth -= 1;
            }
            Some(_) => {}
            None => self.miss(name, folders, call, is_module),
        }
        located
    }

    fn run(&mut self, file: &Path, package: &str, source: &Source, reach: Reach) {
        self.sources += 1;
        // A module at the top stands for itself.
        let top = if package.is_empty() { top_of(files::name(file)) } else { top_of(package) };
        let habits = self.habits.entry(top.to_owned()).or_default();
        habits.meddles |= source.meddles;
        if !file.starts_with(&self.stdlib) || file.ancestors().any(files::is_site) {
            let folder = file.ancestors().nth(package.split('.').count());
            habits.folder = folder.unwrap_or(file).to_owned();
            habits.opens_libraries |= source.opens_libraries;
            habits.shares_symbols |= source.shares_symbols;
        }
        // Until something else has run, a package has no attribute that an import could mean.
        let mut is_bare = files::name(file) == "__init__.py" && !source.defines_first;
        for statement in source.statements.iter().filter(|it| it.reach > Reach::Later) {
            let by = Some((file.to_owned(), statement.line, top.to_owned()));
            let call = Call { reach: reach.min(statement.reach), by };
            let Some(name) = absolute(statement, package) else { continue };
            let folders = self.import(&name, &call).map(|it| it.folders).unwrap_or_default();
            for leaf in statement.names.iter().filter(|it| *it != "*" && !folders.is_empty()) {
                self.import_from(
                    &format!("{name}.{leaf}"),
                    &folders,
                    &call,
                    is_bare && name == package,
                );
            }
            is_bare &= statement.names.is_empty() || name == package;
        }
    }

    fn miss(&mut self, name: &str, folders: &[PathBuf], call: &Call, is_module: bool) {
        let top = top_of(name);
        let packages = [Some(top), call.by.as_ref().map(|it| it.2.as_str())];
        let meddles =
            packages.iter().flatten().any(|it| self.habits.get(*it).is_some_and(|it| it.meddles));
        let copies = self.copies_of(top);
        let has_it = |(entry, _): &&(PathBuf, PathBuf)| {
            self.finder.resolve(name, std::slice::from_ref(entry)).is_some()
        };
        let later = copies.iter().skip(1).find(has_it);
        let absence = Absence {
            name: name.to_owned(),
            call: call.clone(),
            is_sure: is_module && !meddles && !self.finder.may_come_otherwise(name),
            package: if name == top { Vec::new() } else { folders.to_vec() },
            misfits: self.finder.misfits(name.rsplit('.').next().unwrap_or(name), folders),
            hidden: copies
                .first()
                .zip(later)
                .map(|(taken, later)| (taken.1.clone(), later.1.clone())),
        };
        if is_module || absence.is_explained() {
            self.absences.retain(|it| it.name != name || it.call.reach > call.reach);
            self.absences.push(absence);
        }
    }

    fn copies_of(&mut self, top: &str) -> Rc<[(PathBuf, PathBuf)]> {
        let copy = |entry: &PathBuf| {
            let located = self.finder.find(top, std::slice::from_ref(entry))?;
            Some((
                entry.clone(),
                located.place().filter(|_| located.form != Form::Namespace)?.to_owned(),
            ))
        };
        let all = || self.finder.path.iter().filter_map(copy).collect();
        self.copies.entry(top.to_owned()).or_insert_with(all).clone()
    }

    fn open(&mut self, name: &str, file: &Path, call: &Call) {
        if let Some(known) = self.opened.iter_mut().find(|it| it.file == file) {
            if call.reach > known.call.reach {
                known.call = call.clone();
            }
            return;
        }
        let (needs, refusal) = loop {
            let needs = self.process.needs(file);
            match self.process.open(file, &needs) {
                Err(refusal) if self.preload_for(&refusal, &needs, top_of(name)) => {}
                result => break (needs, result.err()),
            }
        };
        let module = Module::open(&file.to_string_lossy(), file);
        self.opened.push(Opened {
            name: name.to_owned(),
            file: file.to_owned(),
            call: call.clone(),
            module,
            needs,
            refusal,
        });
    }

    /// A package that opens libraries by their paths is taken to open those that are needed. False
    /// if there is nothing more that it could have done.
    fn preload_for(&mut self, refusal: &Refusal, needs: &[Need], top: &str) -> bool {
        let loader = self.process.loader.clone();
        match refusal {
            Refusal::Library => {
                let openers = self.habits.iter().filter(|(_, habits)| habits.opens_libraries);
                // Its own libraries may come in other wheels, as CUDA's do.
                let folders = openers.map(|(name, Habits { folder, .. })| {
                    folder
                        .parent()
                        .filter(|site| name == top && files::is_site(site))
                        .unwrap_or(folder)
                });
                let nearby = folders.flat_map(|it| loader.files_below(it).to_vec()).collect_vec();
                let mut missing = needs.iter().filter(|it| matches!(it.outcome, Outcome::Missing));
                missing.any(|need| {
                    let library = nearby.iter().find(|it| files::name(it) == need.name);
                    library.is_some_and(|it| self.process.preload(it, false))
                })
            }
            Refusal::Symbols { .. } => {
                let sharers = self.habits.values().filter(|habits| habits.shares_symbols);
                let mut shared =
                    sharers.flat_map(|it| loader.files_below(&it.folder).to_vec()).collect_vec();
                if self.habits.values().any(|habits| habits.shares_symbols) {
                    shared.extend(self.process.binaries().cloned());
                }
                shared.iter().filter(|it| self.process.preload(it, true)).count() > 0
            }
            Refusal::Version { .. } => false,
        }
    }
}

/// `None` for more dots than there are packages.
fn absolute(statement: &Statement, package: &str) -> Option<String> {
    let rest = statement.module.trim_start_matches('.');
    let Some(levels) = (statement.module.len() - rest.len()).checked_sub(1) else {
        return Some(rest.to_owned());
    };
    let base = (0..levels)
        .try_fold(package, |it, _| Some(it.rsplit_once('.')?.0))
        .filter(|it| !it.is_empty())?;
    Some(if rest.is_empty() { base.to_owned() } else { format!("{base}.{rest}") })
}

/// The installed Pythons that have a module, apart from `except`. None of them is started.
pub fn holders(host: &Host, name: &str, except: Option<&Python>) -> Vec<Python> {
    let pythons =
        samepy_python::executables(host).into_iter().map(|it| Python::unstarted(host, &it));
    let is_other = |python: &Python| {
        except.is_none_or(|it| it.environment != python.environment || !it.abi.agrees(python.abi))
    };
    let pythons = pythons.unique_by(|it| (it.environment.clone(), it.abi)).filter(is_other);
    pythons.filter(|python| has(python, name)).collect()
}

pub fn has(python: &Python, name: &str) -> bool {
    python.details.as_ref().is_some_and(|details| {
        let finder = Finder::new(details, &[]);
        finder.resolve(name, &finder.path).is_some_and(|it| it.form != Form::Namespace)
    })
}
