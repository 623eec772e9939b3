//! `samepy doctor`: from a path to its reports.

use std::path::{Path, PathBuf};

use samepy_python::recognise::Part;
use samepy_python::{Host, Installation};
use samepy_report::display_path;

use crate::error::{self, Error};
use crate::evidence::build::{self, Reading};
use crate::evidence::import::Attempt;
use crate::evidence::{Case, PIN, log, traceback};
use crate::judge::{Report, artifact, judge};
use crate::machine::{self, Access, Machine};
use crate::read::input::{self, Input};
use crate::wanted::Wanted;

/// How many of a log's failures are looked into on this machine.
const MOST_FOLLOWED: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The Python that was wanted, as `--python` spells it.
    pub python: Option<&'a str>,
    /// The Python that a cross build is for.
    pub target_python: Option<&'a Path>,
    /// Start no process.
    pub no_run: bool,
    /// Configure a build directory again, elsewhere, to see its searches and processes.
    pub trace: bool,
}

pub struct Doctor {
    host: Host,
    /// With the relative folders of its search paths, for what is only read.
    shell: Host,
    access: Access,
    trace: bool,
    wanted: Option<Wanted>,
    target: Option<Wanted>,
}

impl Doctor {
    pub fn new(host: &Host, options: Options) -> Result<Self, Error> {
        let (shell, host) = (host.clone(), machine::guarded(host));
        let access = if options.no_run { Access::Files } else { Access::Run };
        let wanted = options
            .python
            .map(|text| Wanted::new(text, &Machine::new(&host, access)))
            .transpose()?;
        let target = options
            .target_python
            .map(|folder| Installation::read(&host.absolute(folder)))
            .transpose()?;
        Ok(Self {
            host,
            shell,
            access,
            trace: options.trace,
            wanted,
            target: target.map(Wanted::target),
        })
    }

    /// One report; or one for each configure in a log, or for each build in a folder of them and
    /// then one for the folder. `-` is standard input.
    pub fn examine(&self, path: &Path) -> Result<Vec<Report>, Error> {
        let name = match path.to_str() {
            Some("-") => "<stdin>".to_owned(),
            _ => display_path(&self.host.absolute(path), &self.host.cwd),
        };
        let input = input::recognise(path);
        if let Ok(Input::Workspace(builds)) = input {
            return Ok(self.workspace(&name, &builds));
        }
        input
            .and_then(|input| self.reports(input, path, &name))
            .map_err(|problem| Error::Input { name, problem })
    }

    /// Why `import name` would fail, in the working directory.
    pub fn import(&self, name: &str) -> Result<Report, Error> {
        let refused = |problem| Error::Input { name: format!("import {name}"), problem };
        let is_word =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
        if name.len() > 200 || !name.split('.').all(is_word) {
            return Err(refused(error::Problem::NoName));
        }
        let python = match &self.wanted {
            Some(wanted) => wanted
                .installed()
                .cloned()
                .ok_or(samepy_python::Error::NoMatch(wanted.described()))?,
            None => Wanted::by_default(&Machine::new(&self.host, self.access))?,
        };
        let first = Vec::from_iter(
            self.shell.var("PYTHONSAFEPATH").is_none().then(|| self.host.cwd.clone()),
        );
        let attempt = Attempt::new(&self.shell, &python, &first);
        let attempt =
            attempt.ok_or_else(|| refused(error::Problem::Unreadable(python.described())))?;
        Ok(artifact::of_import(&self.shell, name, attempt))
    }

    fn log(&self, name: &str, mut cases: Vec<Case>) -> Vec<Report> {
        let mut budget = MOST_FOLLOWED;
        for case in cases.iter_mut().filter(|case| !case.messages.is_empty()) {
            let is_followed = budget > 0 && case.messages.iter().any(traceback::is_of_import);
            let wanted = self.wanted.as_ref().filter(|_| is_followed).and_then(Wanted::installed);
            traceback::follow(case, &self.shell, wanted, &mut budget);
        }
        cases.iter().map(|it| Report { file: name.to_owned(), ..self.judge(it) }).collect()
    }

    /// One build that can't be read does not keep the others from being judged.
    fn workspace(&self, name: &str, folders: &[PathBuf]) -> Vec<Report> {
        let (mut builds, mut unseen) = (Vec::new(), Vec::new());
        for folder in folders {
            match self.examine(folder) {
                Ok(reports) => {
                    builds.extend(reports.into_iter().map(|it| (self.host.absolute(folder), it)))
                }
                Err(error) => unseen.push(error.to_string()),
            }
        }
        let whole = Report { unseen, ..artifact::compare(name, &builds, self.wanted.as_ref()) };
        builds.into_iter().map(|(_, report)| report).chain([whole]).collect()
    }

    fn judge(&self, case: &Case) -> Report {
        let mut machine = match case.is_local {
            true => Machine::new(&self.host, self.access),
            false => Machine::new(&self.shell, Access::Text),
        };
        if let Some(python) = self.wanted.as_ref().and_then(Wanted::named).filter(|_| case.is_local)
        {
            machine.learn(python);
        }
        // The verdict knows the pinned Python and starts no other, and doctor is to find what it finds.
        if let Some(pin) = case.claims.first().filter(|it| it.consumer == PIN && case.is_local) {
            machine.identify(&Part::Interpreter, &pin.value);
            machine.access = Access::Files;
        }
        judge(case, &machine, self.wanted.as_ref())
    }

    fn reports(
        &self,
        input: Input,
        path: &Path,
        name: &str,
    ) -> Result<Vec<Report>, error::Problem> {
        if self.trace && !matches!(input, Input::Build { .. }) {
            return Err(error::Problem::CannotTrace("it is not a build directory"));
        }
        let (host, path) = (&self.host, self.host.absolute(path));
        // What has been built runs on the target.
        let runs_it = self.target.as_ref().or(self.wanted.as_ref());
        Ok(match input {
            Input::Build { cache, text } => {
                let cache = cache.map(|cache| host.absolute(cache));
                let target = self.target.as_ref().and_then(Wanted::installation);
                let reading = Reading { host, target, trace: self.trace };
                let report = self.judge(&build::read(reading, name, cache.as_deref(), &text)?);
                let file = cache.map_or(name.to_owned(), |it| display_path(&it, &host.cwd));
                vec![Report { file, ..report }]
            }
            Input::Log { reader, names_cmake } => {
                self.log(name, log::read(name, reader, names_cmake)?)
            }
            Input::Binary => vec![artifact::of_file(host, name, &path, runs_it)?],
            Input::Wheel => vec![artifact::of_wheel(host, name, &path, runs_it)?],
            Input::Tree | Input::Workspace(_) => {
                vec![artifact::of_tree(host, name, &path, runs_it)?]
            }
        })
    }
}
