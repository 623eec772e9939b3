//! Says which Pythons a finished build used. Changes nothing that it examines.
//!
//! A reader (`build`, `log`) reduces its input to a `Case`: claims that some consumer uses some
//! part of a Python. `diagnosis` groups those by installation and explains each stray. `verdict`
//! holds a build's `targets` against one Python, for doctor and after every pinned configure.
//! `binary` judges modules, wheels, programs and installed trees, whose faults are their own.
mod binary;
mod build;
mod claim;
mod diagnosis;
mod error;
mod input;
mod log;
mod machine;
mod pattern;
mod report;
mod rules;
mod scan;
mod script;
mod shell;
mod targets;
mod trust;
mod verdict;
mod walk;
mod wanted;
mod workspace;

use std::path::{Path, PathBuf};

use samepy_python::{Host, Installation};

pub use error::Error;
pub use pattern::expanded;
pub use report::{Failure, Kind, Report, Row};
pub use rules::RULES;
pub use targets::prepare;
pub use verdict::{Pinned, verdict};

use input::Input;
use machine::{Access, Machine};
use wanted::Wanted;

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
    access: Access,
    trace: bool,
    wanted: Option<Wanted>,
    target: Option<Wanted>,
}

impl Doctor {
    pub fn new(host: &Host, options: Options) -> Result<Self, Error> {
        let host = trust::guarded(host);
        let access = if options.no_run { Access::Files } else { Access::Run };
        let wanted = options
            .python
            .map(|text| Wanted::new(text, &Machine::new(&host, access)))
            .transpose()?;
        let target = options
            .target_python
            .map(|folder| Installation::read(&host.absolute(folder)))
            .transpose()?;
        Ok(Self { host, access, trace: options.trace, wanted, target: target.map(Wanted::target) })
    }

    /// One report; or one for each configure in a log, or for each build in a folder of them and
    /// then one for the folder. `-` is standard input.
    pub fn examine(&self, path: &Path) -> Result<Vec<Report>, Error> {
        let name = match path.to_str() {
            Some("-") => "<stdin>".to_owned(),
            _ => samepy_report::display_path(&self.host.absolute(path), &self.host.cwd),
        };
        let input = input::recognise(path);
        if let Ok(Input::Workspace(builds)) = input {
            return Ok(self.workspace(&name, &builds));
        }
        input
            .and_then(|input| self.reports(input, path, &name))
            .map_err(|problem| Error::Input { name, problem })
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
        let whole = Report { unseen, ..workspace::compare(name, &builds, self.wanted.as_ref()) };
        builds.into_iter().map(|(_, report)| report).chain([whole]).collect()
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
        let judge = |case: claim::Case| {
            let access = match (case.is_trusted, case.is_local) {
                (true, _) => self.access,
                (false, true) => Access::Files,
                (false, false) => Access::Text,
            };
            diagnosis::judge(case, &Machine::new(host, access), self.wanted.as_ref())
        };
        // What has been built runs on the target.
        let runs_it = self.target.as_ref().or(self.wanted.as_ref());
        Ok(match input {
            Input::Build { cache, text } => {
                let cache = cache.map(|cache| host.absolute(cache));
                vec![judge(build::read(self, name, cache.as_deref(), &text)?)]
            }
            Input::Log { reader, names_cmake } => {
                log::read(name, reader, names_cmake)?.into_iter().map(judge).collect()
            }
            Input::Binary => vec![binary::examine_file(host, name, &path, runs_it)?],
            Input::Wheel => vec![binary::examine_wheel(host, name, &path, runs_it)?],
            Input::Tree | Input::Workspace(_) => {
                vec![binary::examine_tree(host, name, &path, runs_it)?]
            }
        })
    }
}
