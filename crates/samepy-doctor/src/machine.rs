//! Which Python a path belongs to, found out by as much of this machine as may be consulted.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::recognise::path::{self, real, slashed};
use samepy_python::recognise::{
    Abi, Environment, Owner, Part, interpreter_in, is_installed, layout,
};
use samepy_python::{Host, Installation, Interpreter, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The paths are another machine's, or may be.
    Text,
    Files,
    /// An installed Python may be started too. That a build names one is never a reason to start it.
    Run,
}

/// What is known of a Python: from its files, and from starting it where that is allowed.
#[derive(Clone, Debug, Default)]
pub struct Python {
    pub owner: Owner,
    pub details: Option<Rc<Environment>>,
    /// Whether the details are its own word.
    pub is_probed: bool,
    /// Why the interpreter, though it is there, does not work.
    pub failure: Option<String>,
}

impl Python {
    pub fn of(interpreter: &Interpreter) -> Self {
        let (owner, details) = (Owner::of_interpreter(interpreter), Environment::of(interpreter));
        Self { owner, details: Some(Rc::new(details)), is_probed: true, failure: None }
    }

    pub fn unstarted(host: &Host, executable: &Path) -> Self {
        Self::from_files(host, &slashed(executable))
    }

    fn from_files(host: &Host, executable: &str) -> Self {
        let mut owner = Owner::on_disk(&Part::Interpreter, executable);
        let details = Environment::read(host, &owner);
        if let Some(installation) = details.as_ref().map(|it| &it.installation) {
            // Only the headers tell the patch release.
            let abi = Abi::of(installation);
            owner.abi = Abi { patch: installation.include_dir.as_ref().and(abi.patch), ..abi };
        }
        Self { owner, details: details.map(Rc::new), ..Self::default() }
    }

    pub fn installation(&self) -> Option<&Installation> {
        self.details.as_ref().map(|details| &details.installation)
    }
}

impl From<Owner> for Python {
    fn from(owner: Owner) -> Self {
        Self { owner, ..Self::default() }
    }
}

impl Deref for Python {
    type Target = Owner;

    fn deref(&self) -> &Owner {
        &self.owner
    }
}

impl DerefMut for Python {
    fn deref_mut(&mut self) -> &mut Owner {
        &mut self.owner
    }
}

pub struct Machine<'a> {
    pub host: &'a Host,
    pub access: Access,
    known: RefCell<HashMap<(Part, String), Python>>,
}

impl<'a> Machine<'a> {
    pub fn new(host: &'a Host, access: Access) -> Self {
        Self { host, access, known: RefCell::default() }
    }

    /// Whether a path is known not to exist.
    pub fn lacks(&self, path: &str) -> bool {
        self.access != Access::Text && path::is_absolute(path) && !Path::new(path).exists()
    }

    pub fn real(&self, path: &str) -> String {
        if self.access == Access::Text { path.to_owned() } else { real(path) }
    }

    /// Tells it of a Python that has been probed already.
    pub fn learn(&self, python: &Python) {
        let key = python.executable.clone().map(|path| (Part::Interpreter, path));
        self.known.borrow_mut().extend(key.zip(Some(python.clone())));
    }

    pub fn identify(&self, part: &Part, path: &str) -> Python {
        let mut known = self.known.borrow_mut();
        let python = known.entry((part.clone(), path.to_owned())).or_insert_with(|| match part {
            _ if self.access == Access::Text => Owner::by_spelling(part, path).into(),
            Part::Interpreter if path::is_absolute(path) && !self.lacks(path) => {
                self.interpreter(path)
            }
            _ => Owner::on_disk(part, path).into(),
        });
        python.clone()
    }

    fn interpreter(&self, path: &str) -> Python {
        let may_start = self.access == Access::Run && is_installed(self.host, Path::new(path));
        let failure = match may_start.then(|| self.host.probe(Path::new(path))) {
            Some(Ok(interpreter)) => return Python::of(&interpreter),
            None | Some(Err(samepy_python::Error::TooOld(_))) => None,
            Some(Err(error)) => Some(error.to_string()),
        };
        Python { failure, ..Python::from_files(self.host, path) }
    }

    /// The interpreter of a prefix or venv; for another machine, the one that it would have.
    pub fn identify_root(&self, root: &str) -> Python {
        let unknown = Owner { environment: Some(self.real(root)), ..Owner::default() };
        match interpreter_in(Path::new(root)).filter(|_| self.access != Access::Text) {
            Some(executable) => self.identify(&Part::Interpreter, &slashed(&executable)),
            None => Owner { abi: layout::abi(&Part::Interpreter, &format!("{root}/")), ..unknown }
                .into(),
        }
    }

    /// The shell's venv or conda environment. No build named it, so it is not started.
    pub fn active(&self) -> Option<Python> {
        let is_base = self.host.text_var("CONDA_DEFAULT_ENV").as_deref() == Some("base");
        let conda = self.host.path_var("CONDA_PREFIX").filter(|_| !is_base);
        let root = self.host.path_var("VIRTUAL_ENV").or(conda)?;
        self.unstarted(&interpreter_in(&root)?)
    }

    /// What a command would run in this shell. It is not started either.
    pub fn on_path(&self, command: &str) -> Option<Python> {
        self.unstarted(&self.program(command)?)
    }

    pub fn program(&self, command: &str) -> Option<PathBuf> {
        let names = [command.to_owned(), format!("{command}{EXE_SUFFIX}")];
        let folders = self.host.folders("PATH").into_iter();
        folders
            .flat_map(|it| names.clone().map(|name| it.join(name)))
            .find(|it| files::is_executable(it))
    }

    /// What a relative path means from here, which may not be where it was typed.
    pub fn relative(&self, path: &str) -> Option<Python> {
        self.unstarted(&Some(self.host.absolute(path)).filter(|path| path.is_file())?)
    }

    fn unstarted(&self, executable: &Path) -> Option<Python> {
        (self.access != Access::Text).then(|| Python::unstarted(self.host, executable))
    }
}

/// The environment, less the entries of search paths that mean the working directory.
pub fn guarded(host: &Host) -> Host {
    let mut guarded = host.clone();
    for name in ["PATH", "PYTHONPATH", "LD_LIBRARY_PATH"] {
        let value = host.var(name).unwrap_or_default();
        let (absolute, relative): (Vec<_>, Vec<_>) =
            std::env::split_paths(&value).partition(|it| it.is_absolute());
        if !value.is_empty() && !relative.is_empty() {
            guarded.set_var(
                name,
                std::env::join_paths(absolute).ok().filter(|it| *it != OsString::new()),
            );
        }
    }
    guarded
}
