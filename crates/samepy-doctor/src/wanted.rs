//! The Python that `--python` asks for.

use samepy_python::{Build, Error, Origin, Question, Request, Wish, select};

use crate::abi::Abi;
use crate::claim::Part;
use crate::machine::{Access, Machine, Python, interpreter_in, slashed};

pub struct Wanted {
    /// A version or a range. Any Python that meets it will do, installed here or not.
    pub build: Option<Build>,
    /// The one that was named, or the best installed one that meets `build`.
    pub python: Option<Python>,
}

impl Wanted {
    pub fn new(text: &str, machine: &Machine) -> Result<Self, Error> {
        let request = Request::parse(text, machine.host)?;
        let python = match &request {
            _ if machine.access == Access::Run => {
                let wishes = vec![Wish::new(Origin::Flag, request.clone())];
                let question =
                    Question { wishes, project: machine.host.cwd.clone(), ..Question::default() };
                select(machine.host, &question).result.map(|found| Python::of(found.python))
            }
            Request::Path(path) => match interpreter_in(path).unwrap_or(path.clone()) {
                file if file.is_file() => Ok(machine.identify(&Part::Interpreter, &slashed(&file))),
                _ => Err(Error::NoPythonIn(path.clone())),
            },
            Request::Name(name) => machine.on_path(name).ok_or(Error::NoMatch(name.clone())),
            _ => Err(Error::NoMatch(text.to_owned())),
        };
        Ok(match request {
            Request::Build(build) => Self { build: Some(build), python: python.ok() },
            _ => Self { build: None, python: Some(python?) },
        })
    }

    /// The Python, if it was named rather than described.
    pub fn named(&self) -> Option<&Python> {
        self.python.as_ref().filter(|_| self.build.is_none())
    }

    /// Whether what was built for `abi` suits it, on whichever machine.
    pub fn accepts_abi(&self, abi: Abi) -> bool {
        self.build.as_ref().is_none_or(|build| abi.may_satisfy(build))
            && self.named().is_none_or(|python| python.abi.agrees(abi.without_patch()))
    }

    pub fn described(&self) -> String {
        let build = self.build.as_ref().map(|build| format!("Python {}", build.text));
        build.or_else(|| self.python.as_ref().map(Python::described)).unwrap_or_default()
    }
}
