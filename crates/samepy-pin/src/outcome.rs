//! What the pin has to say once CMake has ended.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::Cache;
use samepy_python::{Host, Target, recognise::path};

use crate::pin::HOOK_VARIABLE;
use crate::{Choice, Pin, commands, quote};

/// The hook writes this file into the pin.
const ENTERED: &str = "entered";

/// A pinned configure that is about to run.
#[derive(Debug)]
pub struct Pending {
    pub host: Host,
    pub build: PathBuf,
    pub generator: Option<String>,
    pin: Pin,
}

pub struct Outcome {
    /// As the configure has settled it: a toolchain may bring a target, or leave one aside.
    pub choice: Choice,
    pub warnings: Vec<String>,
}

impl Pending {
    pub(crate) fn new(host: Host, build: PathBuf, generator: Option<String>, pin: Pin) -> Self {
        std::fs::remove_file(pin.folder.join(ENTERED)).ok();
        Self { host, build, generator, pin }
    }

    pub fn outcome(&self, succeeded: bool) -> Outcome {
        let mut choice = self.pin.choice.clone();
        let mut warnings = Vec::new();
        if std::fs::remove_file(self.pin.folder.join(ENTERED)).is_err() {
            warnings.extend(succeeded.then(|| {
                format!(
                    "the pin was not loaded, so only the executables are pinned: the project sets {HOOK_VARIABLE} \
                     itself, or this CMake has changed. It can include({}/enter.cmake) before its first project()",
                    quote::path(&self.pin.folder)
                )
            }));
            return Outcome { choice, warnings };
        }

        let stand_ins = quote::path(&self.pin.folder.join(commands::FOLDER));
        let marks = ["SAMEPY_", "pybind11_DIR", "nanobind_DIR", &stand_ins];
        let cache = Cache::of_build_matching(&self.build, &marks).unwrap_or_default();
        for package in ["pybind11", "nanobind"] {
            let advice = cache.value(&format!("_SAMEPY_{package}_ADVICE"));
            warnings.extend(
                advice
                    .filter(|_| cache.value(&format!("{package}_DIR")).is_none())
                    .map(str::to_owned),
            );
        }
        let is_stand_in = |value: &str| path::same_folder(path::parent(value), &stand_ins);
        // On Windows a stand-in is found only for a name, such as `python3`, that no real program has.
        let is_avoidable = succeeded && !cfg!(windows);
        for entry in cache.entries().filter(|entry| is_avoidable && is_stand_in(&entry.value)) {
            warnings.push(format!(
                "{} is {}, the pin's stand-in for a program; configure again to have the real path there",
                entry.name, entry.value
            ));
        }

        let executable = cache.value("SAMEPY_PINNED_EXECUTABLE").map(Path::new);
        if let Some(python) = executable
            .filter(|it| *it != choice.python.executable)
            .and_then(|it| self.host.probe(it).ok())
        {
            choice.python = python;
        }
        let target = cache.value("SAMEPY_PINNED_TARGET").map(Path::new);
        if target != choice.target.as_ref().map(|named| named.source.as_path()) {
            choice.target = target.and_then(|source| Target::read(source).ok());
        }
        Outcome { choice, warnings }
    }
}
