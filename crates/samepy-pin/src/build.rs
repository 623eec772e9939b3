//! `samepy cmake --build` and `--install`: a configured directory's pin, and its environment.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, PIN_ENTRY};
use samepy_cmake::command_line::{CommandLine, Mode};
use samepy_python::{Host, Target};

use crate::invocation::presets;
use crate::pin::{FOLDER, HOOK, HOOK_VARIABLE, TARGET_VARIABLE};
use crate::record::Record;
use crate::{Choice, Error, Pin, missing, optional, redo, shell};

/// A build directory that has a pin.
#[derive(Debug)]
pub struct PinnedBuild {
    /// The environment without the pin's.
    pub host: Host,
    pub folder: PathBuf,
    pin: Box<Pin>,
}

impl PinnedBuild {
    /// The one that a command line builds or installs. Any fault in the line is CMake's to report.
    pub(crate) fn named_by(host: &Host, line: &CommandLine) -> Result<Option<Self>, Error> {
        let of_preset = || {
            let name = line.preset.as_deref()?;
            let preset = presets(host, &host.cwd, line, |all| {
                let is_workflow = line.mode == Mode::Workflow;
                Ok(all.resolve(if is_workflow {
                    all.first_step(name)?
                } else {
                    all.configured_by(name)?
                })?)
            });
            preset.ok()?.binary_dir
        };
        let Some(folder) = line.named_build().map(Path::to_owned).or_else(of_preset) else {
            return Ok(None);
        };
        let folder = host.absolute(folder);
        match pin_of(host, &folder) {
            Err(_) if !optional::has_asked(&Cache::of_build(&folder).unwrap_or_default()) => {
                Ok(None)
            }
            pin => Ok(pin?.map(|pin| Self { host: host.clone(), folder, pin: Box::new(pin) })),
        }
    }

    pub(crate) fn prepare(&self) {
        redo::configure_first_if_due(&self.folder, &self.pin);
    }

    /// The environment of its build steps.
    pub(crate) fn environment(&self) -> Host {
        let mut host = self.host.clone();
        host.disarm(&self.pin.choice.python);
        shell::apply(&self.pin.settings(), &mut host);
        host
    }

    /// What the last configure has settled: a toolchain may bring a target, or leave one aside.
    pub fn choice(&self) -> Result<Choice, Error> {
        let name = "SAMEPY_PINNED_TARGET";
        let cache = Cache::of_build_matching(&self.folder, &[name]).unwrap_or_default();
        let target = cache.value(name).map(|it| Target::read(Path::new(it))).transpose()?;
        Ok(Choice { target, ..self.pin.choice.clone() })
    }

    /// For a build that has failed.
    pub fn missing_packages(&self) -> Option<String> {
        let cache = Cache::of_build(&self.folder).ok()?;
        missing::packages(&self.host, &self.pin.choice.python, &cache).advice
    }
}

/// A pin that was left behind in a copy without hidden files is written again.
fn pin_of(host: &Host, build: &Path) -> Result<Option<Pin>, Error> {
    let cache =
        Cache::of_build_matching(build, &[PIN_ENTRY, HOOK, TARGET_VARIABLE]).unwrap_or_default();
    let Some(executable) = cache.value("SAMEPY_PINNED_EXECUTABLE") else { return Ok(None) };
    let hook = cache.value(HOOK_VARIABLE).map(Path::new).filter(|hook| hook.ends_with(HOOK));
    let folder = hook.and_then(Path::parent).map_or(build.join(FOLDER), Path::to_owned);
    let Some(record) = Record::read(&folder)? else {
        let target =
            cache.value(TARGET_VARIABLE).map(|it| Target::read(Path::new(it))).transpose()?;
        let choice = Choice::new(host.probe(Path::new(executable))?, target, false);
        return Pin::write(host, &build.join(FOLDER), choice).map(Some);
    };
    let choice = record.choice(record.python(&record.environment(host.clone()))?)?;
    Ok(Some(Pin { folder, choice, commands: record.commands, withheld: Default::default() }))
}
