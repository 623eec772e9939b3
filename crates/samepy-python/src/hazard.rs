//! Settings that the probe is immune to, but that would break the same Python during a build.

use std::fmt;
use std::path::PathBuf;

use crate::{Host, Interpreter, files};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    ForeignHome(PathBuf),
    ForeignStdlib(PathBuf),
    ForeignNumpy { location: PathBuf, built_for: String, expected: String },
}

impl Host {
    pub fn hazards(&self, python: &Interpreter) -> Vec<Hazard> {
        let home = self.folders("PYTHONHOME").into_iter().next();
        let home =
            home.filter(|home| !files::same(home, &python.base_prefix)).map(Hazard::ForeignHome);
        let stdlibs = self.folders("PYTHONPATH").into_iter().filter(|folder| {
            folder.join("os.py").is_file()
                && folder.join("encodings").is_dir()
                && !files::same(folder, &python.paths.stdlib)
        });
        let numpy = python.numpy.as_ref().and_then(|numpy| {
            Some(Hazard::ForeignNumpy {
                location: numpy.location.clone(),
                built_for: numpy.built_for.clone()?,
                expected: python.soabi().to_owned(),
            })
        });
        home.into_iter().chain(stdlibs.map(Hazard::ForeignStdlib)).chain(numpy).collect()
    }

    /// Takes out of this environment what would stop `python` from starting.
    pub fn disarm(&mut self, python: &Interpreter) {
        for hazard in self.hazards(python) {
            match hazard {
                Hazard::ForeignHome(_) => self.set_var("PYTHONHOME", None),
                Hazard::ForeignStdlib(stdlib) => {
                    let rest =
                        self.folders("PYTHONPATH").into_iter().filter(|folder| *folder != stdlib);
                    self.set_var("PYTHONPATH", std::env::join_paths(rest).ok());
                }
                Hazard::ForeignNumpy { .. } => {}
            }
        }
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ForeignHome(home) => {
                write!(
                    f,
                    "PYTHONHOME is {}, which is not this Python's home; samepy ignores it, but other tools will not: unset it",
                    home.display()
                )
            }
            Self::ForeignStdlib(folder) => {
                write!(
                    f,
                    "PYTHONPATH holds another Python's standard library, {}; samepy ignores it, but other tools will not: remove it",
                    folder.display()
                )
            }
            Self::ForeignNumpy { location, built_for, expected } => {
                write!(
                    f,
                    "the NumPy in {} is built for {built_for}, and this Python is {expected}; take it off PYTHONPATH, or install it again",
                    location.display()
                )
            }
        }
    }
}
