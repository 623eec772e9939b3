//! Which file a name leads to, along `sys.path`.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::Environment;

use super::hooks::Hooks;
use crate::read::binary::Module;

/// The interpreter has these from its start, and lists none of them as built in.
const FROZEN: [&str; 3] = ["__main__", "_frozen_importlib", "_frozen_importlib_external"];
/// CPython's modules in C whose names have no underscore. Which of them it has built in is its builder's choice.
const MAY_BE_BUILT_IN: &str = "array atexit binascii builtins cmath errno faulthandler fcntl gc grp \
    itertools marshal math mmap msvcrt nt posix pwd pyexpat readline resource select sys syslog termios \
    time unicodedata winreg zipimport zlib";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Source(PathBuf),
    Extension(PathBuf),
    /// Bytecode, or a member of a zip file.
    Packed(PathBuf),
    BuiltIn,
    /// Folders with no `__init__.py`.
    Namespace,
}

#[derive(Clone, Debug)]
pub struct Located {
    pub form: Form,
    /// Its `__path__`; empty unless it is a package.
    pub folders: Vec<PathBuf>,
}

impl Located {
    /// A package's folder, or else its file.
    pub fn place(&self) -> Option<&Path> {
        let file = match &self.form {
            Form::Source(file) | Form::Extension(file) | Form::Packed(file) => Some(file),
            Form::BuiltIn | Form::Namespace => None,
        };
        self.folders.first().or(file).map(PathBuf::as_path)
    }
}

pub struct Finder {
    pub path: Vec<PathBuf>,
    pub suffixes: Vec<String>,
    built_in: Option<Vec<String>>,
    hooks: Hooks,
    listings: RefCell<HashMap<PathBuf, Rc<BTreeSet<String>>>>,
}

impl Finder {
    /// `first` are the folders that come before the interpreter's own.
    pub fn new(python: &Environment, first: &[PathBuf]) -> Self {
        let path = first.iter().chain(&python.search_path).filter(|it| it.exists());
        let path = path.unique_by(|it| files::real(it)).cloned().collect_vec();
        Self {
            hooks: Hooks::read(&path),
            path,
            listings: RefCell::default(),
            suffixes: python.installation.extension_suffixes.clone(),
            built_in: python.built_in.clone(),
        }
    }

    /// `folders` are the `__path__` of its package, or `sys.path`.
    pub fn find(&self, name: &str, folders: &[PathBuf]) -> Option<Located> {
        if FROZEN.contains(&name) || self.built_in.iter().flatten().any(|it| it == name) {
            return Some(Located { form: Form::BuiltIn, folders: Vec::new() });
        }
        let leaf =
            name.rsplit('.').next().filter(|it| !it.is_empty() && !it.contains(['/', '\\']))?;
        let plain = folders.iter().find_map(|folder| {
            self.at(&folder.join(leaf)).or_else(|| (leaf == name).then(|| in_zip(folder, leaf))?)
        });
        let redirected = || {
            let path = self.hooks.redirect(name)?;
            match files::name(path).split_once('.') {
                Some(("__init__", _)) => self.at(path.parent()?),
                Some((stem, _)) if path.is_file() => self.at(&path.with_file_name(stem)),
                _ => self.at(path),
            }
        };
        plain.or_else(redirected).or_else(|| {
            let portions =
                folders.iter().map(|it| it.join(leaf)).chain(self.hooks.redirect(name).cloned());
            let folders = portions.filter(|it| it.is_dir()).collect_vec();
            (!folders.is_empty()).then_some(Located { form: Form::Namespace, folders })
        })
    }

    /// The same for a dotted name, from the top.
    pub fn resolve(&self, name: &str, path: &[PathBuf]) -> Option<Located> {
        let mut ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        let top = self.find(&name[..ends.next()?], path)?;
        ends.try_fold(top, |package, end| self.find(&name[..end], &package.folders))
    }

    fn listing(&self, folder: &Path) -> Rc<BTreeSet<String>> {
        let list = || {
            Rc::new(files::children(folder).iter().map(|it| files::name(it).to_owned()).collect())
        };
        self.listings.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    /// The package or the module at a path that lacks its suffix.
    fn at(&self, stem: &Path) -> Option<Located> {
        let (folder, leaf) = (stem.parent()?, files::name(stem));
        let package = self.listing(folder).contains(leaf).then(|| self.file(stem, "__init__"));
        match package.flatten() {
            Some(form) => Some(Located { form, folders: vec![stem.to_owned()] }),
            None => Some(Located { form: self.file(folder, leaf)?, folders: Vec::new() }),
        }
    }

    fn file(&self, folder: &Path, leaf: &str) -> Option<Form> {
        let names = self.listing(folder);
        let with = |suffix: &str| {
            Some(folder.join(names.get(&format!("{leaf}{suffix}"))?)).filter(|it| it.is_file())
        };
        (self.suffixes.iter().find_map(|it| with(it)).map(Form::Extension))
            .or_else(|| with(".py").map(Form::Source))
            .or_else(|| with(".pyc").map(Form::Packed))
    }

    /// Whether a name that no file has may be importable all the same.
    pub fn may_come_otherwise(&self, name: &str) -> bool {
        let may_be_built_in = (name.starts_with('_') && !name.contains('.'))
            || MAY_BE_BUILT_IN.split_whitespace().any(|it| it == name);
        (may_be_built_in && self.built_in.is_none())
            || self.hooks.may_provide(name.split('.').next().unwrap_or(name))
    }

    /// The binaries in these folders that are meant to be the module, and are not named as this Python wants.
    pub fn misfits(&self, leaf: &str, folders: &[PathBuf]) -> Vec<PathBuf> {
        let is_misfit = |name: &&String| {
            let stem = name.split('.').next().unwrap_or(name);
            let stems = [Some(stem), stem.strip_suffix("_d"), stem.strip_prefix("lib")];
            stems.contains(&Some(leaf))
                && [".so", ".pyd", ".dylib", ".dll"].iter().any(|end| name.ends_with(end))
        };
        let within = |folder: &PathBuf| {
            self.listing(folder).iter().filter(is_misfit).map(|it| folder.join(it)).collect_vec()
        };
        let is_module =
            |file: &PathBuf| Module::open("", file).is_ok_and(|it| !it.entry_points().is_empty());
        folders.iter().flat_map(within).filter(is_module).collect()
    }
}

fn in_zip(entry: &Path, leaf: &str) -> Option<Located> {
    let archive = zip::ZipArchive::new(File::open(entry.is_file().then_some(entry)?).ok()?).ok()?;
    let has_it = archive.file_names().any(|name| name.split(['/', '.']).next() == Some(leaf));
    has_it.then(|| Located { form: Form::Packed(entry.to_owned()), folders: Vec::new() })
}
