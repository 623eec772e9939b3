//! The Python that `--python` or `--target-python` asks for.

use std::cell::OnceCell;
use std::path::PathBuf;

use samepy_python::recognise::path::slashed;
use samepy_python::recognise::{Abi, Owner, Part, interpreter_in};
use samepy_python::{Build, Error, Host, Installation, Origin, Question, Request, Wish, select};

use crate::machine::{Access, Machine, Python};

pub enum Wanted {
    Named(Python),
    /// That of a cross build, which is read and never run.
    Target(Python, Box<Installation>),
    /// A version or a range. Any Python that meets it will do, installed here or not.
    Described {
        build: Build,
        /// `None` under `--no-run`.
        host: Option<Host>,
        installed: OnceCell<Option<Python>>,
    },
}

fn find(host: &Host, request: Request) -> Result<Python, Error> {
    // The working directory may be a download, so its `.venv` and `.python-version` have no say.
    let root = host.cwd.ancestors().last().map(PathBuf::from).unwrap_or_default();
    let mut host = host.clone();
    if matches!(request, Request::Build(_)) {
        host.cwd.clone_from(&root);
    }
    let wishes = vec![Wish::new(Origin::Flag, request)];
    let question = Question { wishes, project: root.join("no project"), ..Question::default() };
    select(&host, &question).result.map(|found| Python::of(&found.python))
}

impl Wanted {
    pub fn new(text: &str, machine: &Machine) -> Result<Self, Error> {
        let may_run = machine.access == Access::Run;
        let named = match Request::parse(text, machine.host)? {
            Request::Build(build) => {
                let host = may_run.then(|| machine.host.clone());
                return Ok(Self::Described { build, host, installed: OnceCell::new() });
            }
            request if may_run => find(machine.host, request),
            Request::Path(path) => match interpreter_in(&path).unwrap_or(path.clone()) {
                file if file.is_file() => Ok(machine.identify(&Part::Interpreter, &slashed(&file))),
                _ => Err(Error::NoPythonIn(path)),
            },
            _ => machine.on_path(text).ok_or(Error::NoMatch(text.to_owned())),
        };
        named.map(Self::Named)
    }

    /// The one that `samepy find` gives. If that is the project's own, it is read and not started.
    pub fn by_default(machine: &Machine) -> Result<Python, Error> {
        if machine.access != Access::Run {
            let project =
                || machine.relative(&slashed(&interpreter_in(&machine.host.absolute(".venv"))?));
            let on_path = || machine.on_path("python3").or_else(|| machine.on_path("python"));
            return machine.active().or_else(project).or_else(on_path).ok_or(Error::NoneOnPath);
        }
        let mut host = machine.host.clone();
        host.starts_only_installed = true;
        let question = Question { project: host.cwd.clone(), ..Question::default() };
        let mut result = select(&host, &question).result;
        while let Err(Error::Asked { error, .. }) = &result
            && matches!(**error, Error::NotStarted(_) | Error::Asked { .. })
        {
            result = Err((**error).clone());
        }
        match result {
            Err(Error::NotStarted(executable)) => Ok(Python::unstarted(&host, &executable)),
            result => result.map(|found| Python::of(&found.python)),
        }
    }

    pub fn target(installation: Installation) -> Self {
        Self::Target(Owner::of_installation(&installation).into(), Box::new(installation))
    }

    pub fn named(&self) -> Option<&Python> {
        match self {
            Self::Named(python) | Self::Target(python, _) => Some(python),
            Self::Described { .. } => None,
        }
    }

    /// All that is known of the one Python that it names.
    pub fn installation(&self) -> Option<&Installation> {
        match self {
            Self::Named(python) => python.installation().filter(|_| python.is_probed),
            Self::Target(_, installation) => Some(installation),
            Self::Described { .. } => None,
        }
    }

    pub fn build(&self) -> Option<&Build> {
        match self {
            Self::Named(_) | Self::Target(..) => None,
            Self::Described { build, .. } => Some(build),
        }
    }

    /// The named Python, or the best installed one that will do. Looking for that starts Pythons.
    pub fn installed(&self) -> Option<&Python> {
        let Self::Described { build, host, installed } = self else { return self.named() };
        installed.get_or_init(|| find(host.as_ref()?, Request::Build(build.clone())).ok()).as_ref()
    }

    /// Whether what was built for `abi` suits it, on whichever machine.
    pub fn accepts_abi(&self, abi: Abi) -> bool {
        match self {
            Self::Named(python) | Self::Target(python, _) => python.abi.agrees(abi.without_patch()),
            Self::Described { build, .. } => abi.may_satisfy(build),
        }
    }

    /// Whether it is a debug build. One is wanted only if it is asked for.
    pub fn is_debug(&self) -> bool {
        let debug = self.build().map(|build| build.debug).or(self.named().map(|it| it.abi.debug));
        debug.flatten() == Some(true)
    }

    pub fn described(&self) -> String {
        match self {
            Self::Named(python) | Self::Target(python, _) => python.described(),
            Self::Described { build, .. } => format!("Python {}", build.text),
        }
    }
}
