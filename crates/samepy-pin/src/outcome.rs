//! What the pin has to say once CMake has ended, and whether CMake must run once more.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::SystemTime;

use samepy_cmake::cache::{self, Cache};
use samepy_python::{Found, Host, Target};

use crate::configure::{self, Options, Plan, Then};
use crate::needs::Needs;
use crate::pin::HOOK_VARIABLE;
use crate::{Choice, Error, Pin, advice, found_programs, missing, optional, quote};

/// The hook writes this file into the pin.
pub(crate) const ENTERED: &str = "entered";

/// A pinned configure that is about to run.
#[derive(Debug)]
pub struct Pending {
    pub host: Host,
    pub build: PathBuf,
    pub generator: Option<String>,
    pub(crate) source: PathBuf,
    pub(crate) pin: Pin,
    pub(crate) needs: Needs,
    pub(crate) cache_date: Option<SystemTime>,
    /// The Python and the warnings, for a project that turns out to ask for it.
    pub(crate) held_back: Option<(Option<Found>, Vec<String>)>,
    /// How to configure again, unless this is the second time.
    pub(crate) repeat: Option<(Host, Options, Vec<OsString>)>,
}

pub enum Outcome {
    Settled {
        /// As the configure has settled it: a toolchain may bring a target, or leave one aside.
        choice: Box<Choice>,
        chosen: Option<Box<Found>>,
        warnings: Vec<String>,
    },
    Again {
        reason: String,
        plan: Box<Plan>,
    },
}

pub(crate) fn cache_date(build: &Path) -> Option<SystemTime> {
    build.join(cache::FILE_NAME).metadata().and_then(|it| it.modified()).ok()
}

impl Pending {
    pub fn outcome(&mut self, status: ExitStatus) -> Result<Outcome, Error> {
        let mut choice = Box::new(self.pin.choice.clone());
        if std::fs::remove_file(self.pin.folder.join(ENTERED)).is_err() {
            let warning = format!(
                "the pin was not loaded, so only the executables are pinned: the project sets {HOOK_VARIABLE} \
                 itself, or this CMake has changed. It can include({}/enter.cmake) before its first project()",
                quote::path(&self.pin.folder)
            );
            let warnings = status.success().then_some(warning).into_iter().collect();
            return Ok(Outcome::Settled { choice, chosen: None, warnings });
        }

        let cache = Cache::of_build(&self.build).unwrap_or_default();
        // CMake leaves a cache that has not changed alone.
        let is_changed = self.needs.is_new || self.cache_date != cache_date(&self.build);
        if is_changed
            && status.code().is_some()
            && let Some((host, options, arguments)) = self.repeat.take()
            && let Some(reason) = self.learn_from(&cache, status.success())?
        {
            let mut plan =
                configure::plan(host, &Options { is_repeat: true, ..options }, &arguments)?;
            if let Then::Configured(again) = &mut plan.then {
                again.held_back = self.held_back.take();
            }
            return Ok(Outcome::Again { reason, plan: Box::new(plan) });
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
        let held_back = self.held_back.take();
        let is_wanted = held_back.is_none() || optional::has_asked(&cache);
        let (chosen, mut warnings) = held_back.filter(|_| is_wanted).unwrap_or_default();
        let (python, succeeded) = (&choice.python, status.success());
        let missing = match is_wanted && !succeeded {
            true => missing::packages(&self.host, python, &cache),
            false => Default::default(),
        };
        warnings.extend(advice::on_bindings(
            python,
            &cache,
            &self.needs,
            succeeded,
            &missing.names,
        ));
        warnings.extend(missing.advice);
        Ok(Outcome::Settled { choice, chosen: chosen.map(Box::new), warnings })
    }

    /// Notes what this project needs. Returns the reason, if the configure went without it.
    fn learn_from(&mut self, cache: &Cache, succeeded: bool) -> Result<Option<String>, Error> {
        if !cache.is_pinned() {
            return Ok(
                succeeded.then(|| "CMake has deleted its cache, and the pin with it".to_owned())
            );
        }
        let before = self.needs.clone();
        self.needs.update(&self.source, cache, &Default::default());
        if succeeded {
            self.needs.note_generated(&self.build, cache);
        }
        self.needs.save(&self.build);
        let corrections = found_programs::corrections(&self.host, cache, &self.pin, &self.needs);
        if !corrections.is_empty() {
            found_programs::apply(&self.build, &corrections)
                .map_err(Error::writing(&self.build))?;
        }

        let program = corrections.iter().find(|it| succeeded || it.was_foreign);
        let reasons = [
            self.needs
                .withheld
                .difference(&before.withheld)
                .next()
                .map(|name| format!("the project searches only while {name} is unset")),
            (self.needs.uses_pkg_config && !before.uses_pkg_config)
                .then(|| "the project asks pkg-config about Python".to_owned()),
            (self.needs.no_launcher && !before.no_launcher)
                .then(|| "a custom command can't have the pin's launcher in front".to_owned()),
            program.map(|it| format!("{} should be {}", it.entry.name, it.value)),
        ];
        Ok(reasons.into_iter().flatten().next())
    }
}
