//! `samepy cmake --build` and `--install`: a configured directory's pin, and its environment.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, PIN_ENTRY};
use samepy_cmake::command_line::CommandLine;
use samepy_python::{Host, Target};

use crate::invocation::presets;
use crate::pin::{FOLDER, HOOK, HOOK_VARIABLE};
use crate::record::Record;
use crate::{Choice, Error, Pin, shell};

/// A build directory that has a pin.
#[derive(Debug)]
pub struct PinnedBuild {
    /// The environment without the pin's.
    pub host: Host,
    pub folder: PathBuf,
    pin_folder: PathBuf,
}

impl PinnedBuild {
    /// The one that a `--build` or an `--install` is for. Any fault in the line is CMake's to report.
    pub(crate) fn named_by(host: &Host, line: &CommandLine) -> Option<Self> {
        let of_preset = || {
            let name = line.preset.as_deref()?;
            let preset =
                presets(host, &host.cwd, line, |all| Ok(all.resolve(all.configured_by(name)?)?));
            preset.ok()?.binary_dir
        };
        let folder = host.absolute(line.named_build().map(Path::to_owned).or_else(of_preset)?);
        let cache = Cache::of_build_matching(&folder, &[PIN_ENTRY, HOOK]).ok()?;
        let hook = cache.value(HOOK_VARIABLE).map(Path::new).filter(|hook| hook.ends_with(HOOK));
        let pin_folder = hook.and_then(Path::parent).map_or(folder.join(FOLDER), Path::to_owned);
        cache.is_pinned().then(|| Self { host: host.clone(), folder, pin_folder })
    }

    pub(crate) fn configured(host: &Host, folder: &Path) -> Self {
        Self { host: host.clone(), folder: folder.to_owned(), pin_folder: folder.join(FOLDER) }
    }

    /// What the last configure has settled: a toolchain may bring a target, or leave one aside.
    pub fn choice(&self) -> Result<Choice, Error> {
        let damaged = || Error::DamagedPin(self.pin_folder.clone());
        let record = Record::read(&self.pin_folder)?.ok_or_else(damaged)?;
        let mut choice = record.choice(record.python(&record.environment(self.host.clone()))?)?;
        let name = "SAMEPY_PINNED_TARGET";
        let cache = Cache::of_build_matching(&self.folder, &[name]).unwrap_or_default();
        choice.target = cache.value(name).map(|it| Target::read(Path::new(it))).transpose()?;
        Ok(choice)
    }

    /// The environment of its build steps.
    pub(crate) fn environment(&self) -> Result<Host, Error> {
        let damaged = || Error::DamagedPin(self.pin_folder.clone());
        let record = Record::read(&self.pin_folder)?.ok_or_else(damaged)?;
        let choice = record.choice(record.python(&record.environment(self.host.clone()))?)?;
        let pin = Pin { folder: self.pin_folder.clone(), choice, commands: record.commands.path };
        let mut host = self.host.clone();
        host.disarm(&pin.choice.python);
        shell::apply(&pin.settings(), &mut host);
        Ok(host)
    }
}
