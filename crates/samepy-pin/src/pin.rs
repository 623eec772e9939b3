//! The pin's folder.

use std::path::{Path, PathBuf};

use samepy_cmake::command_line::Definitions;
use samepy_cmake::names::executable_names;
use samepy_python::{Host, Interpreter, files};
use serde::{Deserialize, Serialize};

use crate::{Error, commands, facts, inputs, quote};

/// The version of `pin.json` and of the calls that a pin's CMake files make back to samepy.
const FORMAT: u32 = 1;

pub(crate) const FOLDER: &str = ".samepy";
const RECORD: &str = "pin.json";
pub(crate) const HOOK: &str = "samepy-hook.cmake";
pub(crate) const HOOK_VARIABLE: &str = "CMAKE_PROJECT_INCLUDE_BEFORE";
pub(crate) const LATE_HOOK_VARIABLE: &str = "CMAKE_PROJECT_INCLUDE";
/// Where the user's own value of [`HOOK_VARIABLE`] is kept.
pub(crate) const USER_HOOK_VARIABLE: &str = "SAMEPY_PROJECT_INCLUDE_BEFORE";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../cmake/", $name)))),*] };
}

/// The hook comes last, so that all that it loads is there before it.
const SOURCES: &[(&str, &str)] = &sources![
    "add-library.cmake",
    "advice.cmake",
    "answer.cmake",
    "answer-legacy.cmake",
    "bindings.cmake",
    "commands.cmake",
    "ctest.cmake",
    "enter.cmake",
    "hand-over.cmake",
    "module-path.cmake",
    "path.cmake",
    "redirects.cmake",
    "refresh.cmake",
    "search.cmake",
    "start.cmake",
    "sub-builds.cmake",
    "targets.cmake",
    "pin.cmake",
    "samepy-hook.cmake"
];
const FIND_MODULE: &str = include_str!("../cmake/find-module.cmake");
const PRELOAD: &str = include_str!("../cmake/PreLoad.cmake");

/// What the user chose. Everything else in the folder can be made again from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    format: u32,
    pub executable: PathBuf,
    pub allow_mixed: bool,
    /// Stands in when a later configure starts from a shell that has none.
    pub pythonpath: Option<String>,
    /// What `commands` was worked out from.
    fingerprint: String,
    commands: Vec<PathBuf>,
}

impl Record {
    /// `None` when there is none, or it is damaged.
    pub fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let json: serde_json::Value = files::text(&folder.join(RECORD))
            .and_then(|text| text.parse().ok())
            .unwrap_or_default();
        match json["format"].as_u64().and_then(|format| u32::try_from(format).ok()) {
            Some(format) if format > FORMAT => {
                Err(Error::NewerPin { folder: folder.to_owned(), format })
            }
            Some(_) => Ok(serde_json::from_value(json).ok()),
            None => Ok(None),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pin {
    pub folder: PathBuf,
    pub python: Interpreter,
    /// The folders that go first on PATH.
    pub commands: Vec<PathBuf>,
}

impl Pin {
    /// A pin under `parent` that is named for its Python, so that builds which use it never see it change.
    pub fn shared(
        host: &Host,
        parent: &Path,
        python: Interpreter,
        allow_mixed: bool,
    ) -> Result<Self, Error> {
        let series =
            format!("{}.{}{}", python.version.major, python.version.minor, python.abi_flags);
        let mut digest = files::digest((&python.executable, allow_mixed));
        digest.truncate(8);
        let name = format!("{}-{series}-{digest}", python.implementation).to_lowercase();
        let pin = Self::write(host, &parent.join(name), python, allow_mixed)?;
        ignore_in_git(parent).map_err(Error::writing(parent))?;
        Ok(pin)
    }

    /// Creates or updates the pin in `folder`. Files that are right already keep their dates.
    pub(crate) fn write(
        host: &Host,
        folder: &Path,
        python: Interpreter,
        allow_mixed: bool,
    ) -> Result<Self, Error> {
        facts::paths(&python).chain([folder]).try_for_each(quote::check)?;
        let mut record = Record {
            format: FORMAT,
            executable: python.executable.clone(),
            allow_mixed,
            pythonpath: std::env::join_paths(host.folders("PYTHONPATH"))
                .ok()
                .and_then(|list| list.into_string().ok())
                .filter(|list| !list.is_empty()),
            fingerprint: files::digest((
                env!("CARGO_PKG_VERSION"),
                &python.fingerprint,
                &python.executable,
                folder,
            )),
            commands: Vec::new(),
        };
        // Sorting the programs of a folder such as /usr/bin is the one slow step.
        record.commands = match Record::read(folder)? {
            Some(old)
                if old.fingerprint == record.fingerprint
                    && old.commands.iter().all(|folder| folder.is_dir()) =>
            {
                old.commands
            }
            _ => commands::write(&python, &folder.join("bin")).map_err(Error::writing(folder))?,
        };
        let pin = Self { folder: folder.to_owned(), python, commands: record.commands.clone() };

        let generated = [
            (RECORD.to_owned(), format!("{:#}\n", serde_json::json!(record))),
            ("facts.cmake".to_owned(), pin.facts(allow_mixed)),
            ("env.sh".to_owned(), pin.as_shell_script() + "\n"),
        ];
        let modules = ["Python", "Python3", "PythonInterp", "PythonLibs"]
            .map(|package| (format!("modules/Find{package}.cmake"), FIND_MODULE.to_owned()));
        let sources = SOURCES.iter().map(|&(name, text)| (name.to_owned(), text.to_owned()));
        for (name, text) in generated.into_iter().chain(modules).chain(sources) {
            let file = folder.join(name);
            files::write(&file, text.as_bytes()).map_err(Error::writing(&file))?;
        }
        ignore_in_git(folder).map_err(Error::writing(folder))?;
        Ok(pin)
    }

    /// The script for `cmake -C`.
    pub fn initial_cache(&self) -> PathBuf {
        self.folder.join("pin.cmake")
    }

    /// The cache variables that apply the pin, given those that the build has anyway.
    pub fn definitions(&self, others: &Definitions) -> Definitions {
        let mut definitions: Definitions =
            executable_names().map(|name| (name, quote::path(&self.python.executable))).collect();
        definitions.insert(HOOK_VARIABLE.to_owned(), quote::path(&self.folder.join(HOOK)));
        if let Some(hooks) = others.get(HOOK_VARIABLE).filter(|hooks| !hooks.ends_with(HOOK)) {
            definitions.insert(USER_HOOK_VARIABLE.to_owned(), hooks.clone());
        }
        // A preset puts the user's hook back in place of ours at each plain configure.
        let is_free = others.get(LATE_HOOK_VARIABLE).is_none_or(|hook| hook.contains(FOLDER));
        if is_free
            && (definitions.contains_key(USER_HOOK_VARIABLE)
                || others.contains_key(USER_HOOK_VARIABLE))
        {
            definitions.insert(
                LATE_HOOK_VARIABLE.to_owned(),
                quote::path(&self.folder.join("enter.cmake")),
            );
        }
        definitions
    }

    fn facts(&self, allow_mixed: bool) -> String {
        let mut code = facts::describe(&self.python);
        code.set("pin_id", facts::identity(&self.python));
        code.set_paths(
            "pin_samepy",
            std::env::current_exe().ok().map(|path| files::real(&path)).as_ref(),
        );
        code.set_flag("pin_allow_mixed", allow_mixed);
        code.set("pin_help", "Set by samepy");
        code.set("pin_executable_names", executable_names().collect::<Vec<_>>().join(";"));
        code.set("pin_inputs", inputs::suffixes().collect::<Vec<_>>().join("|"));
        code.set_paths("pin_commands", &self.commands);
        code.set_flag("pin_owns_python3", commands::has_python3(&self.python));
        // Ninja and Make both take `$$` for a dollar.
        code.set(
            "pin_launcher",
            format!(". {} &&", quote::shell(&quote::path(&self.folder.join("env.sh"))))
                .replace('$', "$$"),
        );
        let config = self.python.is_venv().then(|| self.python.prefix.join("pyvenv.cfg"));
        code.set_paths("pin_watched", config.iter().chain([&self.python.executable]));
        format!(
            "# Written by samepy, from its probe.\n\nmacro(_samepy_pinned)\n{}endmacro()\n",
            code.0
        )
    }
}

/// CMake runs a build directory's `PreLoad.cmake` ahead of the project. The user's own is left alone.
pub(crate) fn write_preload(build: &Path) -> Result<(), Error> {
    let file = build.join("PreLoad.cmake");
    if files::text(&file).is_some_and(|text| !text.starts_with("# Written by samepy.")) {
        return Ok(());
    }
    files::write(&file, PRELOAD.as_bytes()).map_err(Error::writing(&file))
}

fn ignore_in_git(folder: &Path) -> std::io::Result<()> {
    files::write(&folder.join(".gitignore"), b"*\n")
}
