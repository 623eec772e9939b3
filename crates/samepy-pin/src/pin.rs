//! The pin's folder.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use samepy_cmake::command_line::Definitions;
use samepy_python::{Host, Installation, Interpreter, Target, files};

use crate::commands::Commands;
use crate::facts::Code;
use crate::record::{self, Record};
use crate::shell::{self, Setting, Shell};
use crate::{Error, facts, inputs, packages, pkg_config, quote};

pub(crate) const FOLDER: &str = ".samepy";
pub(crate) const HOOK: &str = "samepy-hook.cmake";
pub(crate) const HOOK_VARIABLE: &str = "CMAKE_PROJECT_INCLUDE_BEFORE";
pub(crate) const LATE_HOOK_VARIABLE: &str = "CMAKE_PROJECT_INCLUDE";
/// Where the user's own value of [`HOOK_VARIABLE`] is kept.
pub(crate) const USER_HOOK_VARIABLE: &str = "SAMEPY_PROJECT_INCLUDE_BEFORE";
/// What `--target-python` named.
pub(crate) const TARGET_VARIABLE: &str = "SAMEPY_TARGET_PYTHON";
/// Lets a configure with this machine's own toolchain leave the target aside.
pub(crate) const MAY_BE_NATIVE_VARIABLE: &str = "SAMEPY_MAY_BE_NATIVE";

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../cmake/", $name)))),*] };
}

/// The hook comes last, so that all that it loads is there before it.
const SOURCES: &[(&str, &str)] = &sources![
    "add-library.cmake",
    "advice.cmake",
    "answer.cmake",
    "answer-development.cmake",
    "answer-legacy.cmake",
    "cross.cmake",
    "enter.cmake",
    "execute-process.cmake",
    "find-hooks.cmake",
    "finish.cmake",
    "hand-over.cmake",
    "judge.cmake",
    "output-lists.cmake",
    "own-packages.cmake",
    "packages.cmake",
    "path.cmake",
    "programs.cmake",
    "redirects.cmake",
    "refresh.cmake",
    "removed-modules.cmake",
    "search.cmake",
    "stand-ins.cmake",
    "start.cmake",
    "steps.cmake",
    "sub-builds.cmake",
    "targets.cmake",
    "pin.cmake",
    "samepy-hook.cmake"
];
const FIND_MODULE: &str = include_str!("../cmake/find-module.cmake");
const CONFIG_VERSION: &str = include_str!("../cmake/config-version.cmake");
const PRELOAD: &str = include_str!("../cmake/PreLoad.cmake");

/// The interpreter under each family's name, and under the one that projects make up for Python 3.
pub(crate) fn executable_names() -> impl Iterator<Item = String> {
    samepy_cmake::names::executable_names().chain(["PYTHON3_EXECUTABLE".to_owned()])
}

/// What a pin is of.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The one that runs.
    pub python: Interpreter,
    /// The one that a cross build is for, if the user has named it.
    pub target: Option<Target>,
    pub allow_mixed: bool,
    /// Nothing named `python`, so one of a target's version may take its place.
    pub is_default: bool,
    /// Takes over when `python` is an installer's build environment, and that has been deleted.
    pub fallback: Option<PathBuf>,
}

impl Choice {
    pub fn new(python: Interpreter, target: Option<Target>, allow_mixed: bool) -> Self {
        Self { python, target, allow_mixed, is_default: false, fallback: None }
    }

    pub fn target(&self) -> Option<&Installation> {
        self.target.as_ref().map(|target| &target.installation)
    }

    pub fn built_for(&self) -> &Installation {
        self.target().unwrap_or(&self.python)
    }
}

#[derive(Clone, Debug)]
pub struct Pin {
    pub folder: PathBuf,
    pub choice: Choice,
    /// The folders that go first on PATH.
    pub commands: Vec<PathBuf>,
}

impl Pin {
    /// A pin under `parent` that is named for its Python, so that builds which use it never see it change.
    pub fn shared(host: &Host, parent: &Path, choice: Choice) -> Result<Self, Error> {
        let python = &choice.python;
        let paths =
            [&python.executable].into_iter().chain(choice.target.iter().map(|it| &it.source));
        let mut digest = files::stable_digest(
            paths.map(|it| quote::path(it)).chain([choice.allow_mixed.to_string()]),
        );
        digest.truncate(8);
        let name =
            format!("{}-{}{}-{digest}", python.implementation, python.series(), python.abi_flags);
        let pin = Self::write(host, &parent.join(name.to_lowercase()), choice)?;
        ignore_in_git(parent).map_err(Error::writing(parent))?;
        Ok(pin)
    }

    /// Creates or updates the pin in `folder`. Files that are right already keep their dates.
    pub(crate) fn write(host: &Host, folder: &Path, choice: Choice) -> Result<Self, Error> {
        facts::check(&choice.python, choice.target())?;
        quote::check(folder)?;
        let mut record = Record::new(host, folder, &choice);
        // Sorting the programs of a folder such as /usr/bin, and reading every package, are slow.
        match Record::read(folder)?.filter(|old| old.fingerprint == record.fingerprint) {
            Some(old) if old.commands.are_intact(folder) => {
                (record.commands, record.packages) = (old.commands, old.packages)
            }
            _ => {
                record.commands =
                    Commands::write(&choice, folder).map_err(Error::writing(folder))?;
                record.packages = packages::of(&choice.python);
            }
        }
        let pin =
            Self { folder: folder.to_owned(), choice, commands: record.commands.path.clone() };
        pkg_config::write(&folder.join("pkgconfig"), &pin.choice.python)?;
        if let Some(target) = pin.choice.target() {
            crate::cross::prepare(folder, target)?;
        }

        let settings = pin.settings();
        let shells = [Shell::Posix, Shell::HOST];
        let scripts = shells
            .map(|shell| (shell.script_name().to_owned(), shell.script(folder, &settings) + "\n"));
        let generated = [
            (record::FILE.to_owned(), format!("{:#}\n", serde_json::json!(record))),
            ("facts.cmake".to_owned(), pin.facts(&record)),
            ("env.cmake".to_owned(), shell::cmake_script(&settings)),
        ];
        let modules =
            ["Python", "Python3", "PythonInterp", "PythonLibs"].into_iter().flat_map(|package| {
                let removed = (package.len() > "Python3".len())
                    .then(|| (format!("removed-modules/Find{package}.cmake"), FIND_MODULE));
                let usual = [
                    (format!("modules/Find{package}.cmake"), FIND_MODULE),
                    (format!("modules/{package}Config.cmake"), FIND_MODULE),
                    (format!("modules/{package}ConfigVersion.cmake"), CONFIG_VERSION),
                ];
                usual.into_iter().chain(removed)
            });
        let sources = modules.chain(SOURCES.iter().map(|&(name, text)| (name.to_owned(), text)));
        let sources = sources.map(|(name, text)| (name, text.to_owned()));
        for (name, text) in generated.into_iter().chain(scripts).chain(sources) {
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
        let executable = quote::path(&self.choice.python.executable);
        let mut definitions: Definitions =
            executable_names().map(|name| (name, executable.clone())).collect();
        definitions.insert(HOOK_VARIABLE.to_owned(), quote::path(&self.folder.join(HOOK)));
        if let Some(target) = &self.choice.target {
            definitions.insert(TARGET_VARIABLE.to_owned(), quote::path(&target.source));
        }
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

    /// The environment of a build step. In a cross build, pkg-config is the toolchain's affair.
    pub(crate) fn settings(&self) -> Vec<Setting<'_>> {
        let mut settings = vec![Setting::Prepend("PATH", self.commands.clone())];
        if self.choice.target.is_none() {
            settings.push(Setting::Prepend("PKG_CONFIG_PATH", vec![self.folder.join("pkgconfig")]));
        }
        settings
            .extend(self.environment().into_iter().map(|(name, value)| Setting::Set(name, value)));
        settings
    }

    fn facts(&self, record: &Record) -> String {
        let Choice { python, target, .. } = &self.choice;
        let mut code = Code::default();
        code.set("pin_id", facts::identity(python, self.choice.target()));
        code.set_paths(
            "pin_samepy",
            std::env::current_exe().ok().map(|path| files::real(&path)).as_ref(),
        );
        code.set_paths("pin_executable", [&python.executable]);
        code.set_paths("pin_target", target.iter().map(|target| &target.source));
        code.set_paths("pin_stdlib", [&self.choice.built_for().paths.stdlib]);
        code.set("pin_series", self.choice.built_for().series());
        code.set_flag("pin_allow_mixed", self.choice.allow_mixed);
        code.set("pin_help", "Set by samepy");
        code.set_list("pin_executable_names", executable_names());
        code.set("pin_inputs", inputs::suffixes().collect::<Vec<_>>().join("|"));
        code.set("pin_settings", "STOCK_FIND|PROJECT_INCLUDE_BEFORE|TARGET_PYTHON|MAY_BE_NATIVE");

        code.set_paths("pin_commands", &self.commands);
        let own_folder = python.executable.parent().map(Path::to_owned);
        code.set_paths(
            "pin_own_folder",
            own_folder.as_ref().filter(|_| crate::commands::owns_its_names(python)),
        );
        let stand_ins = &record.commands.stand_ins;
        code.set_list("pin_command_names", stand_ins.keys());
        code.set_paths("pin_command_programs", stand_ins.values());
        code.set("pin_command_pattern", record.commands.pattern());
        code.set("pin_exe", EXE_SUFFIX);
        code.set("pin_path_separator", Shell::HOST.path_separator());
        code.set("pin_quote", Shell::HOST.quote_mark());
        code.set("pin_launcher", Shell::HOST.launcher(&self.folder));
        code.set("pin_posix_launcher", Shell::Posix.launcher(&self.folder));

        code.set_list("pin_packages", record.packages.keys());
        code.set_paths(
            "pin_package_folders",
            record.packages.values().map(|package| &package.folder),
        );
        let bundled = record.packages.iter().filter(|(_, package)| package.is_bundled);
        code.set_list("pin_bundled_packages", bundled.map(|(name, _)| name));
        let of_conda = record.packages.iter().filter(|(_, package)| package.is_condas);
        code.set_list("pin_conda_packages", of_conda.map(|(name, _)| name));

        // A build goes on working when its installer has deleted the environment that configured it.
        let config = python.is_venv().then(|| python.prefix.join("pyvenv.cfg"));
        let watched = config.iter().chain([&python.executable]);
        code.set_paths("pin_watched", watched.filter(|_| self.choice.fallback.is_none()));
        format!(
            "# Written by samepy, from its probe.\n\n{}\n{}",
            code.into_macro("_samepy_pinned"),
            facts::describe(python, None).into_macro("_samepy_facts_pinned")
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
