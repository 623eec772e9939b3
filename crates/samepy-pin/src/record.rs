//! `pin.json`: what the user chose. Everything else in a pin can be made again from it.

use std::path::{Path, PathBuf};

use samepy_python::{Host, Interpreter, Target, files};
use serde::{Deserialize, Serialize};

use crate::cmake_packages::Packages;
use crate::commands::Commands;
use crate::{Choice, Error};

pub(crate) const FILE: &str = "pin.json";
/// The version of this file, and of the calls that a pin's CMake files make back to samepy.
/// Format 1 has only `executable`, `allow_mixed` and `pythonpath` among the fields that are read.
const FORMAT: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    format: u32,
    pub executable: PathBuf,
    pub target: Option<PathBuf>,
    pub allow_mixed: bool,
    pub is_default: bool,
    pub fallback: Option<PathBuf>,
    /// Stands in when a later configure starts from a shell that has none.
    pub pythonpath: Option<String>,
    /// What the fields below were worked out from.
    pub fingerprint: String,
    #[serde(rename = "programs")]
    pub commands: Commands,
    pub packages: Packages,
}

impl Record {
    pub fn new(host: &Host, folder: &Path, choice: &Choice) -> Self {
        let python = &choice.python;
        let pythonpath = std::env::join_paths(host.folders("PYTHONPATH")).ok();
        let changed = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
        Self {
            format: FORMAT,
            executable: python.executable.clone(),
            target: choice.target.as_ref().map(|target| target.source.clone()),
            allow_mixed: choice.allow_mixed,
            is_default: choice.is_default,
            fallback: choice.fallback.clone(),
            pythonpath: pythonpath
                .and_then(|list| list.into_string().ok())
                .filter(|list| !list.is_empty()),
            fingerprint: files::digest((
                (FORMAT, env!("CARGO_PKG_VERSION")),
                (&python.fingerprint, &python.executable, &choice.fallback, folder),
                changed(python.base_prefix.join("conda-meta")),
            )),
            ..Self::default()
        }
    }

    /// `None` when there is none, or it is damaged.
    pub fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let json: serde_json::Value =
            files::text(&folder.join(FILE)).and_then(|text| text.parse().ok()).unwrap_or_default();
        match json["format"].as_u64().and_then(|format| u32::try_from(format).ok()) {
            Some(format) if format > FORMAT => {
                Err(Error::NewerPin { folder: folder.to_owned(), format })
            }
            Some(_) => Ok(serde_json::from_value(json).ok()),
            None => Ok(None),
        }
    }

    pub fn is_of_older_format(&self) -> bool {
        self.format < FORMAT
    }

    /// The executable to use in place of one that has gone with its build environment.
    pub fn successor(&self, executable: &Path) -> Option<&PathBuf> {
        self.fallback.as_ref().filter(|_| executable == self.executable && !executable.exists())
    }

    /// `host`, with the PYTHONPATH of the last configure if it has none.
    pub fn environment(&self, mut host: Host) -> Host {
        if host.var("PYTHONPATH").is_none() {
            host.set_var("PYTHONPATH", self.pythonpath.as_ref().map(Into::into));
        }
        host
    }

    /// The pinned Python, as it is now.
    pub fn python(&self, host: &Host) -> Result<Interpreter, Error> {
        let origin = "the pinned Python is unusable (choose another with `samepy cmake --python`)"
            .to_owned();
        let python = host.probe(self.successor(&self.executable).unwrap_or(&self.executable));
        Ok(python
            .map_err(|error| samepy_python::Error::Asked { origin, error: Box::new(error) })?)
    }

    /// The same choice, with `python` in place of the recorded one.
    pub fn choice(&self, python: Interpreter) -> Result<Choice, Error> {
        let is_kept = python.executable == self.executable;
        Ok(Choice {
            target: self.target.as_deref().map(Target::read).transpose()?,
            allow_mixed: self.allow_mixed,
            is_default: self.is_default && is_kept,
            fallback: self.fallback.clone().filter(|_| is_kept),
            python,
        })
    }
}
