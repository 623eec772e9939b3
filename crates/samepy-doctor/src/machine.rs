//! Which Python a path belongs to, found out by as much of this machine as may be consulted.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::rc::Rc;

use samepy_python::recognise::path::{self, real, slashed};
use samepy_python::recognise::{Owner, Part, interpreter_in, layout};
use samepy_python::{Host, Interpreter, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The paths are another machine's, or may be.
    Text,
    Files,
    Run,
}

/// What is known of a Python: from its files, and from starting it where that is allowed.
#[derive(Clone, Debug, Default)]
pub struct Python {
    pub owner: Owner,
    pub probed: Option<Rc<Interpreter>>,
    /// Why the interpreter, though it is there, does not work.
    pub failure: Option<String>,
}

impl Python {
    pub fn of(interpreter: Interpreter) -> Self {
        let owner = Owner::of_interpreter(&interpreter);
        Self { owner, probed: Some(Rc::new(interpreter)), failure: None }
    }
}

impl From<Owner> for Python {
    fn from(owner: Owner) -> Self {
        Self { owner, probed: None, failure: None }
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

    pub fn identify(&self, part: &Part, path: &str) -> Python {
        let mut known = self.known.borrow_mut();
        let python = known.entry((part.clone(), path.to_owned())).or_insert_with(|| {
            let on_disk = || Python::from(Owner::on_disk(part, path));
            let is_there = path::is_absolute(path) && !self.lacks(path);
            match (self.access, part) {
                (Access::Text, _) => Owner::by_spelling(part, path).into(),
                (Access::Run, Part::Interpreter) if is_there => {
                    match self.host.probe(Path::new(path)) {
                        Ok(interpreter) => Python::of(interpreter),
                        Err(samepy_python::Error::TooOld(_)) => on_disk(),
                        Err(error) => Python { failure: Some(error.to_string()), ..on_disk() },
                    }
                }
                _ => on_disk(),
            }
        });
        python.clone()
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
        let mut programs = self.host.folders("PATH").into_iter().map(|folder| folder.join(command));
        self.unstarted(&programs.find(|program| files::is_executable(program))?)
    }

    /// What a relative path means from here, which may not be where it was typed.
    pub fn relative(&self, path: &str) -> Option<Python> {
        self.unstarted(&Some(self.host.absolute(path)).filter(|path| path.is_file())?)
    }

    fn unstarted(&self, executable: &Path) -> Option<Python> {
        (self.access != Access::Text)
            .then(|| Owner::on_disk(&Part::Interpreter, &slashed(executable)).into())
    }
}
