//! Says which Pythons a finished build used. Changes nothing that it examines.
//!
//! A reader (`build`, `log`) reduces its input to a `Case`: claims that some consumer uses some
//! part of a Python. `verdict` groups those by installation and explains each stray. `binary`
//! judges modules and wheels, whose faults are their own.

mod binary;
mod build;
mod claim;
mod diagnosis;
mod error;
mod input;
mod log;
mod machine;
mod report;
mod rules;
mod scan;
mod script;
mod shell;
mod targets;
mod verdict;
mod wanted;

use std::path::Path;

use samepy_python::Host;

pub use error::Error;
pub use report::{Kind, Report, Row};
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
    /// Start no process.
    pub no_run: bool,
    /// Configure a build directory again, elsewhere, to see its searches and processes.
    pub trace: bool,
}

pub struct Doctor<'a> {
    host: &'a Host,
    access: Access,
    trace: bool,
    wanted: Option<Wanted>,
}

impl<'a> Doctor<'a> {
    pub fn new(host: &'a Host, options: Options) -> Result<Self, Error> {
        let access = if options.no_run { Access::Files } else { Access::Run };
        let wanted = options.python.map(|text| Wanted::new(text, &Machine::new(host, access)));
        Ok(Self { host, access, trace: options.trace, wanted: wanted.transpose()? })
    }

    /// One report, or one for each configure in a log. `-` is standard input.
    pub fn examine(&self, path: &Path) -> Result<Vec<Report>, Error> {
        let name = match path.to_str() {
            Some("-") => "<stdin>".to_owned(),
            _ => samepy_report::display_path(&self.host.absolute(path), &self.host.cwd),
        };
        self.reports(path, &name).map_err(|problem| Error::Input { name, problem })
    }

    fn reports(&self, path: &Path, name: &str) -> Result<Vec<Report>, error::Problem> {
        let wanted = self.wanted.as_ref();
        let input = input::recognise(path)?;
        if self.trace && !matches!(input, Input::Build { .. }) {
            return Err(error::Problem::CannotTrace("it is not a build directory"));
        }
        let path = self.host.absolute(path);
        let judge = |case: claim::Case| {
            let access = if case.is_local { self.access } else { Access::Text };
            diagnosis::judge(case, &Machine::new(self.host, access), wanted)
        };
        Ok(match input {
            Input::Build { cache, text } => {
                let cache = cache.map(|cache| self.host.absolute(cache));
                vec![judge(build::read(self, name, cache.as_deref(), &text)?)]
            }
            Input::Log { reader, names_cmake } => {
                log::read(name, reader, names_cmake)?.into_iter().map(judge).collect()
            }
            Input::Module => vec![binary::examine_module(name, &path, wanted)?],
            Input::Wheel => vec![binary::examine_wheel(name, &path, wanted)?],
        })
    }
}
