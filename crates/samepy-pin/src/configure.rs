//! `samepy cmake`: from CMake's own arguments to a pinned command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use samepy_cmake::cache::Cache;
use samepy_cmake::command_line::{CommandLine, Definitions, Mode};
use samepy_python::recognise::{self, layout};
use samepy_python::{Found, Host, Interpreter, Origin, Previous, Question, Request, Target, Wish};

use crate::build::PinnedBuild;
use crate::invocation::{Configure, presets};
use crate::optional::{self, Unpinned};
use crate::outcome::{self, Pending};
use crate::pin::{self, FOLDER, executable_names};
use crate::program::{self, Started};
use crate::record::Record;
use crate::{Choice, Error, Pin, cross, fresh, inputs, quote, redo, run, shell, stale};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub python: Option<Request>,
    pub target: Option<PathBuf>,
    pub allow_mixed: bool,
    /// Set for a configure that another program starts under `samepy run`.
    pub run: Option<Run>,
    /// This configure follows one from which the pin has learnt something.
    pub is_repeat: bool,
    /// samepy was started as `cmake`, by someone who may not be thinking of Python.
    pub is_shim: bool,
}

/// Under `samepy run`, `python` names an installation, and the driver may pick any venv of it, as
/// pip's isolated builds do.
#[derive(Clone, Debug)]
pub struct Run {
    /// The executable that the run has announced.
    pub python: PathBuf,
    /// Nobody asked for it, so a build directory keeps its own.
    pub is_default: bool,
}

/// What to run, and what to tell the user first.
#[derive(Debug)]
pub struct Plan {
    pub command: Command,
    pub then: Then,
    /// A workflow, to be planned as a repeat if all that succeeds.
    pub sequel: Option<(Host, Vec<OsString>)>,
    /// The Python, unless the user has been told already.
    pub chosen: Option<Found>,
    pub warnings: Vec<String>,
}

/// What to look at when a command has ended.
#[derive(Debug)]
pub enum Then {
    Nothing,
    Configured(Box<Pending>),
    ConfiguredPlainly(Box<Unpinned>),
    Built(PinnedBuild),
}

impl Plan {
    pub(crate) fn unpinned(command: Command) -> Self {
        Self { command, then: Then::Nothing, sequel: None, chosen: None, warnings: Vec::new() }
    }
}

pub fn plan(mut host: Host, options: &Options, arguments: &[OsString]) -> Result<Plan, Error> {
    let outer = Started::with(&host, arguments);
    let is_reentered = outer.is_some();
    let started = outer.unwrap_or_default();
    let cmake = program::find(&mut host, "cmake", &started.programs)?;
    let line = CommandLine::parse(arguments);
    let plainly = |host: &Host, then: Then| {
        let mut command = host.command(&cmake);
        command.args(arguments);
        Plan { then, ..Plan::unpinned(command) }
    };
    let mut plan = match (line.mode, &line.preset) {
        _ if is_reentered => plainly(&host, Then::Nothing),
        (Mode::Configure, _) => match Configure::read(host.clone(), cmake.clone(), line) {
            Ok(configure) if options.is_shim => configure.pin_if_needed(options, arguments)?,
            Ok(configure) => configure.pin(options, arguments)?,
            // CMake has its own word for a line that is wrong.
            Err(_) if options.is_shim => plainly(&host, Then::Nothing),
            Err(error) => return Err(error),
        },
        // A workflow takes no `-D`. Configuring first leaves the pin in the cache that it then uses.
        (Mode::Workflow, Some(workflow)) if !options.is_repeat => {
            let preset =
                presets(&host, &host.cwd, &line, |all| Ok(all.first_step(workflow)?.into()));
            let mut first = match preset {
                Err(_) if options.is_shim => return Ok(plainly(&host, Then::Nothing)),
                preset => vec![OsString::from("--preset"), preset?],
            };
            first.extend(
                line.presets_file.iter().flat_map(|file| ["--presets-file".into(), file.into()]),
            );
            first.extend(line.fresh.then(|| "--fresh".into()));
            let sequel = Some((host.clone(), without_fresh(arguments)));
            return Ok(Plan { sequel, ..plan(host, options, &first)? });
        }
        (Mode::Build | Mode::Install | Mode::Workflow, _) => {
            match PinnedBuild::named_by(&host, &line)? {
                Some(build) if line.mode == Mode::Install => {
                    plainly(&build.environment(), Then::Nothing)
                }
                Some(build) => {
                    build.prepare();
                    plainly(&build.environment(), Then::Built(build))
                }
                None => plainly(&host, Then::Nothing),
            }
        }
        _ => plainly(&host, Then::Nothing),
    };
    started.note(&mut plan.command);
    Ok(plan)
}

fn without_fresh(arguments: &[OsString]) -> Vec<OsString> {
    arguments.iter().filter(|argument| *argument != "--fresh").cloned().collect()
}

impl Configure {
    fn pin_if_needed(mut self, options: &Options, arguments: &[OsString]) -> Result<Plan, Error> {
        let mut command = self.host.command(&self.cmake);
        command.args(arguments);
        let (host, build) = (self.host.clone(), self.build.clone());
        let has_asked = optional::has_asked(&self.cache);
        let is_wanted =
            has_asked || self.definitions.keys().any(|name| inputs::suffix(name).is_some());
        let is_pinned = self.cache.is_pinned() && !self.fresh;
        self.update_needs();
        let mut obstacle = None;
        if is_wanted || is_pinned || self.needs.may_use_python {
            match self.pin(options, arguments) {
                Err(error) if !is_pinned && !has_asked => obstacle = Some(error),
                result => return result,
            }
        }
        let unpinned = Unpinned { host, build, arguments: without_fresh(arguments), obstacle };
        Ok(Plan { then: Then::ConfiguredPlainly(Box::new(unpinned)), ..Plan::unpinned(command) })
    }

    fn pin(mut self, options: &Options, arguments: &[OsString]) -> Result<Plan, Error> {
        let repeat = (!options.is_repeat)
            .then(|| (self.host.clone(), options.clone(), without_fresh(arguments)));
        let folder = self.build.join(FOLDER);
        let record = Record::read(&folder)?;
        let (chosen, mut choice, mut warnings) = self.choose(options, record.as_ref())?;
        self.host.disarm(&chosen.python);
        self.inner.disarm(&chosen.python);
        if self.fresh {
            self.cache = Cache::default();
        }

        // Before the user's arguments, which may give the same names new values.
        let changes = stale::changes(&self.inner, &self.cache, &self.build, &choice);
        let mut removals: Vec<_> = changes.stale.iter().map(|entry| entry.name.clone()).collect();
        for (entry, notice) in changes.notices {
            warnings.extend((!self.definitions.contains_key(&entry.name)).then_some(notice));
        }
        let same_pin = !stale::is_switch(&self.cache, &choice);
        choice.allow_mixed |= same_pin && record.is_some_and(|record| record.allow_mixed);
        let mut pin = Pin::write(&self.inner, &folder, choice)?;
        if pin.commands.path.is_empty() {
            warnings.push("a bare `python3` is not pinned, because the paths of the Python and of the build directory hold the separator of PATH".to_owned());
        }
        removals.extend(redo::prepare(&self.inner, &self.build, &self.cache, &pin)?);
        self.update_needs();
        self.apply_needs(&mut pin, &mut removals);
        optional::forget_accident(&self.build);

        let mut host = self.host.clone();
        run::withdraw(&mut host, &self.cmake);
        shell::apply(&pin.settings(), &mut host);
        let mut command = host.command(&self.cmake);
        command.args(removals.iter().map(|name| format!("-U{name}")));
        let clears = self.fresh && fresh::is_lacking(self.host.command(&self.cmake));
        command.args(if clears { without_fresh(arguments) } else { arguments.to_vec() });
        if clears {
            fresh::forget(&self.build)?;
            // Without its cache, a lone build directory no longer leads to its sources.
            command.arg("-S").arg(&self.source).arg("-B").arg(&self.build);
        }
        for (name, value) in pin.definitions(&self.hooks()) {
            if !(same_pin && self.holds_projects_venv(&name, &pin.choice.python)) {
                command.arg(format!("-D{name}:FILEPATH={value}"));
            }
        }
        let flags = [
            (pin::MAY_BE_NATIVE_VARIABLE, options.run.is_some() && pin.choice.target.is_some()),
            (
                "_SAMEPY_NAMES_TARGET_LIBRARY",
                inputs::names_target_library(&self.inner, &self.definitions),
            ),
        ];
        let flags =
            flags.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| (name, "ON".to_owned()));
        command.args(
            flags
                .chain(self.needs.entries())
                .map(|(name, value)| format!("-D{name}:INTERNAL={value}")),
        );
        command.env("SAMEPY_CURRENT_PIN", quote::path(&folder));
        std::fs::remove_file(folder.join(outcome::ENTERED)).ok();

        let announced = options.run.as_ref().and_then(|run| self.inner.probe(&run.python).ok());
        let is_news = announced.is_none_or(|python| !python.same_installation(&chosen.python));
        let generator = self.generator.or(self.cache.value("CMAKE_GENERATOR").map(str::to_owned));
        warnings.retain(|_| !options.is_repeat);
        let mut news = ((is_news && !options.is_repeat).then_some(chosen), warnings);
        let pending = Pending {
            generator: generator.or(self.inner.text_var("CMAKE_GENERATOR")),
            cache_date: outcome::cache_date(&self.build),
            // As `cmake`, samepy speaks of Python only to a project that asks for it.
            held_back: options.is_shim.then(|| std::mem::take(&mut news)),
            host: self.inner,
            source: self.source,
            build: self.build,
            pin,
            needs: self.needs,
            repeat,
        };
        let (then, (chosen, warnings)) = (Then::Configured(Box::new(pending)), news);
        Ok(Plan { command, then, sequel: None, chosen, warnings })
    }

    fn update_needs(&mut self) {
        self.needs.update(&self.source, &self.cache, &self.definitions);
    }

    /// `removals` gets the entries that were made before the project's needs were known.
    fn apply_needs(&self, pin: &mut Pin, removals: &mut Vec<String>) {
        self.needs.save(&self.build);
        pin.withheld.clone_from(&self.needs.withheld);
        pin.withheld.retain(|name| !self.definitions.contains_key(name));

        let was = |name| self.cache.value(name).unwrap_or_default();
        let is_newly_withheld = |name: &&String| {
            !was("_SAMEPY_WITHHELD").split(';').any(|it| it == *name)
                && self.cache.value(name) == Some(was("SAMEPY_PINNED_EXECUTABLE"))
        };
        removals.extend(pin.withheld.iter().filter(is_newly_withheld).cloned());
        if self.needs.uses_pkg_config && was("_SAMEPY_USES_PKG_CONFIG") == "false" {
            removals.extend(["__pkg_config_checked_*", "pkgcfg_lib_*python*"].map(str::to_owned));
        }
    }

    /// The Python, the whole choice, and what the user should know about them.
    fn choose(
        &mut self,
        options: &Options,
        record: Option<&Record>,
    ) -> Result<(Found, Choice, Vec<String>), Error> {
        // A plain `cmake --fresh`, or CMake's own wiping of the cache, has only lost the pin.
        let has_lost_pin = self.cache.value("CMAKE_HOME_DIRECTORY").is_some()
            && !self.cache.is_pinned()
            && stale::asked_python(&self.cache).is_none();
        let lost = record.map(|it| it.executable.clone()).filter(|it| has_lost_pin && it.exists());
        let is_takeover = lost.is_none() && !self.cache.is_pinned();
        let in_use = lost.or_else(|| stale::current_python(&self.cache));
        let is_accident = optional::is_accident(&self.build, &self.cache);
        let is_unused = options.is_shim && !optional::has_asked(&self.cache);
        let in_use = in_use.filter(|python| !is_accident && (python.exists() || !is_unused));
        let in_use =
            in_use.map(|path| record.and_then(|it| it.successor(&path)).cloned().unwrap_or(path));
        let is_kept = !self.fresh && in_use.as_ref().is_some_and(|python| python.exists());
        if is_kept && options.run.as_ref().is_some_and(|run| run.is_default) {
            self.inner.set_var("SAMEPY_PYTHON", None);
        }
        let previous = match in_use {
            Some(python) if !self.fresh && is_takeover => Some(Previous::Unpinned(python)),
            Some(python) if !self.fresh => Some(Previous::InUse(python)),
            _ => in_use.or(record.map(|record| record.executable.clone())).map(Previous::Discarded),
        };
        let target = self.target(options)?;
        let mut question =
            Question { previous, project: self.source.clone(), ..Question::default() };
        cross::prefer_its_version(target.as_ref(), &mut question);

        let mut definitions = self.definitions.clone();
        for name in ["CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSTEM_NAME"] {
            let cached = self.cache.value(name).filter(|_| !self.fresh);
            definitions.extend(cached.map(|value| (name.to_owned(), value.to_owned())));
        }
        definitions.extend(
            target.iter().map(|it| (pin::TARGET_VARIABLE.to_owned(), quote::path(&it.source))),
        );
        let mut warnings = inputs::read(&self.inner, &definitions, &mut question)?;
        inputs::read_environment(&self.inner, &mut question);
        if let Some(request) = &options.python
            && !(options.run.is_some() && self.picks_venv_of(&question, request))
        {
            question.wishes.insert(0, Wish::new(Origin::Flag, request.clone()));
        }

        let selection = samepy_python::select(&self.inner, &question);
        let chosen = selection.result?;
        warnings.extend(selection.warnings);
        let recorded = record.filter(|record| record.executable == chosen.python.executable);
        let fallback = self.fallback(&chosen.python, options.run.as_ref());
        let choice = Choice {
            is_default: chosen.origin == Origin::Path,
            fallback: fallback.or(recorded.and_then(|record| record.fallback.clone())),
            ..Choice::new(chosen.python.clone(), target, options.allow_mixed)
        };
        Ok((chosen, choice, warnings))
    }

    fn target(&self, options: &Options) -> Result<Option<Target>, Error> {
        let name = pin::TARGET_VARIABLE;
        let given = self.definitions.get(name).map(String::as_str);
        let recorded =
            || self.cache.value(name).filter(|_| !self.fresh && !self.line.removes(name));
        let named = given.map(|path| self.inner.absolute(path)).or(self.inner.path_var(name));
        let source = options.target.clone().or(named).or_else(|| recorded().map(PathBuf::from));
        Ok(source.filter(|_| given != Some("")).as_deref().map(Target::read).transpose()?)
    }

    /// The Python that outlives `python`, if that is one that an installer has made for this build.
    fn fallback(&self, python: &Interpreter, run: Option<&Run>) -> Option<PathBuf> {
        let of_run = run.and_then(|run| self.inner.probe(&run.python).ok());
        match of_run {
            Some(run) if run.same_environment(python) => return None,
            Some(run) if python.is_venv() && run.same_installation(python) => {
                return Some(run.executable);
            }
            _ => {}
        }
        let is_temporary = layout::is_build_environment(&quote::path(&python.executable));
        recognise::interpreter_in(&python.base_prefix).filter(|_| is_temporary)
    }

    /// The project includes that the build will have without the pin's.
    fn hooks(&self) -> Definitions {
        let value = |name: &str| {
            let cached = self.cache.entry(name).filter(|_| !self.line.removes(name));
            self.definitions.get(name).or(cached.map(|entry| &entry.value)).cloned()
        };
        let names = [pin::HOOK_VARIABLE, pin::LATE_HOOK_VARIABLE, pin::USER_HOOK_VARIABLE];
        names.into_iter().filter_map(|name| Some((name.to_owned(), value(name)?))).collect()
    }

    fn picks_venv_of(&self, question: &Question, request: &Request) -> bool {
        let Request::Path(executable) = request else { return false };
        let (wanted, picked) =
            (self.inner.probe(executable), samepy_python::select(&self.inner, question).result);
        matches!((wanted, picked), (Ok(wanted), Ok(picked)) if picked.python.is_venv() && picked.python.same_installation(&wanted))
    }

    /// A project that caches a venv of its own may do so only on the configure that creates it.
    fn holds_projects_venv(&self, name: &str, python: &Interpreter) -> bool {
        let is_candidate =
            executable_names().any(|known| known == name) && !self.definitions.contains_key(name);
        let cached =
            self.cache.entry(name).filter(|entry| is_candidate && !entry.from_command_line);
        cached.map(|entry| Path::new(&entry.value)).is_some_and(|path| {
            path != python.executable
                && self.inner.probe(path).is_ok_and(|own| own.same_installation(python))
        })
    }
}
