//! `samepy cmake`: from CMake's own arguments to a pinned command.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use samepy_cmake::cache::Cache;
use samepy_cmake::command_line::{CommandLine, Mode};
use samepy_cmake::names::executable_names;
use samepy_python::{Found, Host, Interpreter, Origin, Previous, Question, Request, Wish};

use crate::invocation::{Configure, presets, values};
use crate::pin::{FOLDER, Record, write_preload};
use crate::{Error, Pin, fresh, inputs, program, quote, stale};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub python: Option<Request>,
    pub allow_mixed: bool,
    /// `python` names an installation, and an input may pick any venv of it, as pip's isolated builds do.
    pub any_venv: bool,
    /// `SAMEPY_PYTHON` is only what `samepy run` fell back on, so a build directory keeps its own.
    pub keeps_previous: bool,
}

/// What to run, and what to tell the user first.
#[derive(Debug)]
pub struct Plan {
    /// To be run, and to succeed, before `command`.
    pub preparation: Option<Command>,
    pub command: Command,
    pub chosen: Option<Found>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn unpinned(command: Command) -> Self {
        Self { preparation: None, command, chosen: None, warnings: Vec::new() }
    }
}

pub fn plan(mut host: Host, options: &Options, arguments: &[OsString]) -> Result<Plan, Error> {
    let cmake = program::find(&mut host, "cmake")?;
    let line = CommandLine::parse(arguments);
    let mut command = host.command(&cmake);
    match (line.mode, &line.preset) {
        (Mode::Configure, _) => Configure::read(host, cmake, line)?.pin(options, arguments),
        // A workflow takes no `-D`. Configuring first leaves the pin in the cache that it then uses.
        (Mode::Workflow, Some(workflow)) => {
            let mut first = vec![
                OsString::from("--preset"),
                presets(&host, &host.cwd, &line, |all| Ok(all.first_step(workflow)?.into()))?,
            ];
            first.extend(
                line.presets_file.iter().flat_map(|file| ["--presets-file".into(), file.into()]),
            );
            first.extend(line.fresh.then(|| "--fresh".into()));
            let first = plan(host, options, &first)?;
            command.args(arguments.iter().filter(|argument| *argument != "--fresh"));
            Ok(Plan { preparation: Some(first.command), command, ..first })
        }
        _ => {
            command.args(arguments);
            Ok(Plan::unpinned(command))
        }
    }
}

impl Configure {
    fn pin(mut self, options: &Options, arguments: &[OsString]) -> Result<Plan, Error> {
        let folder = self.build.join(FOLDER);
        let record = Record::read(&folder)?;
        if options.keeps_previous
            && !self.fresh
            && stale::current_python(&self.cache).is_some_and(|python| python.exists())
        {
            self.inner.set_var("SAMEPY_PYTHON", None);
        }
        let selection =
            samepy_python::select(&self.inner, &self.question(options, record.as_ref())?);
        let chosen = selection.result?;
        self.host.disarm(&chosen.python);
        self.inner.disarm(&chosen.python);
        if self.fresh {
            self.cache = Cache::default();
        }

        let mut command = self.host.command(&self.cmake);
        // Before the user's arguments, which may give the same names new values.
        let switch = stale::switch(&self.inner, &self.cache, &self.build, &chosen.python);
        command.args(switch.stale.iter().map(|entry| format!("-U{}", entry.name)));
        let mut warnings = selection.warnings;
        for (entry, notice) in switch.notices {
            warnings.extend((!self.definitions.contains_key(&entry.name)).then_some(notice));
        }
        let clears = self.fresh && fresh::is_lacking(self.host.command(&self.cmake));
        command.args(arguments.iter().filter(|argument| !(clears && *argument == "--fresh")));

        let same_pin = !stale::is_switch(&self.cache, &chosen.python);
        let allow_mixed =
            options.allow_mixed || (same_pin && record.is_some_and(|record| record.allow_mixed));
        let pin = Pin::write(&self.inner, &folder, chosen.python.clone(), allow_mixed)?;
        write_preload(&self.build)?;
        if clears {
            fresh::forget(&self.build)?;
            // Without its cache, a lone build directory no longer leads to its sources.
            command.arg("-S").arg(&self.source).arg("-B").arg(&self.build);
        }
        let mut known = values(&self.cache);
        known.extend(self.definitions.clone());
        for (name, value) in pin.definitions(&known) {
            if !(same_pin && self.holds_projects_venv(&name, &pin.python)) {
                command.arg(format!("-D{name}:FILEPATH={value}"));
            }
        }
        command.env("SAMEPY_CURRENT_PIN", quote::path(&folder));
        Ok(Plan { preparation: None, command, chosen: Some(chosen), warnings })
    }

    fn question(&self, options: &Options, record: Option<&Record>) -> Result<Question, Error> {
        let in_use = stale::current_python(&self.cache);
        let previous = match in_use {
            Some(python) if !self.fresh => Some(Previous::InUse(python)),
            _ => in_use.or(record.map(|record| record.executable.clone())).map(Previous::Discarded),
        };
        let mut question =
            Question { previous, project: self.source.clone(), ..Question::default() };
        let mut definitions = self.definitions.clone();
        definitions.extend(
            self.cache
                .value("CMAKE_TOOLCHAIN_FILE")
                .map(|file| ("CMAKE_TOOLCHAIN_FILE".to_owned(), file.to_owned())),
        );
        inputs::read(&self.inner, &definitions, &mut question)?;

        if let Some(request) = &options.python {
            let flag = Wish::new(Origin::Flag, request.clone());
            if !(options.any_venv && self.picks_venv_of(&question, request)) {
                question.wishes.insert(0, flag);
            }
        }
        Ok(question)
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
        let cached = self
            .cache
            .entry(name)
            .filter(|entry| is_candidate && !entry.from_command_line)
            .map(|entry| Path::new(&entry.value));
        cached.is_some_and(|path| {
            path != python.executable
                && self.inner.probe(path).is_ok_and(|own| own.same_installation(python))
        })
    }
}
