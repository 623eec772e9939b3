//! `samepy cmake --build` and `--install`: a configured directory's pin, and its environment.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, PIN_ENTRY};
use samepy_cmake::command_line::CommandLine;
use samepy_python::{Host, Target};

use crate::invocation::presets;
use crate::pin::{FOLDER, HOOK, HOOK_VARIABLE, TARGET_VARIABLE};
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
        let target = self.entry("SAMEPY_PINNED_TARGET").map(|it| Target::read(&it)).transpose()?;
        Ok(Choice { target, ..self.pin()?.choice })
    }

    /// The environment of its build steps.
    pub(crate) fn environment(&self) -> Result<Host, Error> {
        let pin = self.pin()?;
        let mut host = self.host.clone();
        host.disarm(&pin.choice.python);
        shell::apply(&pin.settings(), &mut host);
        Ok(host)
    }

    /// A pin that was left behind in a copy without hidden files is written again.
    fn pin(&self) -> Result<Pin, Error> {
        let Some(record) = Record::read(&self.pin_folder)? else {
            let executable = self.entry("SAMEPY_PINNED_EXECUTABLE");
            let python =
                self.host.probe(&executable.ok_or(Error::DamagedPin(self.pin_folder.clone()))?)?;
            let target = self.entry(TARGET_VARIABLE).map(|it| Target::read(&it)).transpose()?;
            return Pin::write(&self.host, &self.pin_folder, Choice::new(python, target, false));
        };
        let choice = record.choice(record.python(&record.environment(self.host.clone()))?)?;
        let folder = self.pin_folder.clone();
        Ok(Pin { folder, choice, commands: record.commands, withheld: Default::default() })
    }

    fn entry(&self, name: &str) -> Option<PathBuf> {
        Cache::of_build_matching(&self.folder, &[name]).ok()?.value(name).map(PathBuf::from)
    }
}
