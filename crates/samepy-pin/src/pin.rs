//! The pin's folder.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use samepy_cmake::cache;
use samepy_cmake::command_line::Definitions;
use samepy_cmake::version::CmakeVersion;
use samepy_python::{Host, Installation, Interpreter, Target, files};

use crate::commands::Commands;
use crate::facts::Code;
use crate::record::{self, Record};
use crate::shell::{self, Setting, Shell};
use crate::{Error, cmake_packages, facts, inputs, pkg_config, quote};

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
    "common.cmake",
    "cross.cmake",
    "enter.cmake",
    "environment.cmake",
    "find-package.cmake",
    "finish.cmake",
    "hand-over.cmake",
    "include-module.cmake",
    "offer-package.cmake",
    "redirects.cmake",
    "refresh.cmake",
    "search.cmake",
    "start.cmake",
    "steps.cmake",
    "sub-builds.cmake",
    "targets.cmake",
    "watches.cmake",
    "pin.cmake",
    "samepy-hook.cmake"
];
const FIND_MODULE: &str = include_str!("../cmake/find-module.cmake");
const CONFIG_VERSION: &str = include_str!("../cmake/config-version.cmake");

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
    pub(crate) commands: Commands,
    /// The executables that the project must not be given.
    pub(crate) withheld: BTreeSet<String>,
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
        let old = Record::read(folder)?;
        let is_migration = old.as_ref().is_some_and(Record::is_of_older_format);
        match old.filter(|old| old.fingerprint == record.fingerprint) {
            Some(old) if old.commands.are_intact(folder) => {
                (record.commands, record.packages) = (old.commands, old.packages)
            }
            _ => {
                record.commands =
                    Commands::write(&choice, folder).map_err(Error::writing(folder))?;
                record.packages = cmake_packages::of(&choice.python);
            }
        }
        let pin = Self {
            folder: folder.to_owned(),
            choice,
            commands: record.commands.clone(),
            withheld: BTreeSet::new(),
        };
        pkg_config::write(&folder.join("pkgconfig"), &pin.choice.python)?;
        if let Some(target) = pin.choice.target() {
            crate::cross::prepare(folder, target)?;
        }

        let settings = pin.settings();
        let shells = [Shell::Posix, Shell::HOST];
        let scripts = shells.map(|shell| {
            (shell.script_name().to_owned(), shell.launcher_script(folder, &settings) + "\n")
        });
        let generated = [
            (record::FILE.to_owned(), format!("{:#}\n", serde_json::json!(record))),
            ("facts.cmake".to_owned(), pin.facts(&record)),
            ("env.cmake".to_owned(), shell::cmake_script(&settings)),
        ];
        let modules =
            ["Python", "Python3", "PythonInterp", "PythonLibs"].into_iter().flat_map(|package| {
                [
                    (format!("modules/Find{package}.cmake"), FIND_MODULE),
                    (format!("modules/{package}Config.cmake"), FIND_MODULE),
                    (format!("modules/{package}ConfigVersion.cmake"), CONFIG_VERSION),
                ]
            });
        let sources = modules.chain(SOURCES.iter().map(|&(name, text)| (name.to_owned(), text)));
        let sources = sources.map(|(name, text)| (name, text.to_owned()));
        if is_migration {
            retire_older_files(folder).map_err(Error::writing(folder))?;
        }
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
        let names = executable_names().filter(|name| !self.withheld.contains(name));
        let mut definitions: Definitions = names.map(|name| (name, executable.clone())).collect();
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

    /// The environment of a build step: what activating the Python would give.
    pub(crate) fn settings(&self) -> Vec<Setting<'_>> {
        let python = &self.choice.python;
        vec![
            Setting::Prepend("PATH", self.commands.path.clone()),
            Setting::Set("VIRTUAL_ENV", python.is_venv().then_some(&python.prefix)),
            Setting::Set("SAMEPY_PYTHON", Some(&python.executable)),
        ]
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
        let numpy = python.numpy.as_ref().filter(|numpy| numpy.is_usable());
        code.set(
            "pin_numpy_version",
            numpy.and_then(|it| it.version.as_deref()).unwrap_or_default(),
        );
        code.set_flag("pin_allow_mixed", self.choice.allow_mixed);
        code.set("pin_help", "Set by samepy");
        code.set_list("pin_executable_names", executable_names());
        code.set("pin_inputs", inputs::suffixes().collect::<Vec<_>>().join("|"));
        code.set("pin_passed_help", cache::PASSED_HELP);
        code.set("pin_found_help", cache::FOUND_HELP.join("|"));
        code.set(
            "pin_unknown_cmake",
            CmakeVersion::first_unknown().unwrap_or(CmakeVersion::new(0, 0)),
        );

        code.set_paths("pin_venv", python.is_venv().then_some(&python.prefix));
        code.set_paths("pin_commands", &self.commands.path);
        let own_folder = python.executable.parent().map(Path::to_owned);
        code.set_paths(
            "pin_own_folder",
            own_folder.as_ref().filter(|_| crate::commands::owns_its_names(python)),
        );
        code.set("pin_exe", EXE_SUFFIX);
        code.set("pin_path_separator", Shell::HOST.path_separator());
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
        let of_conda = of_conda
            .map(|(name, _)| name)
            .filter(|name| !matches!(name.as_str(), "pybind11" | "nanobind"));
        code.set_list("pin_conda_packages", of_conda);
        code.set_paths("pin_conda_prefix", [&python.base_prefix]);

        // A build goes on working when its installer has deleted the environment that configured it.
        let config = python.is_venv().then(|| python.prefix.join("pyvenv.cfg"));
        let metadata = crate::cmake_packages::metadata_of_compiled(python, &record.packages);
        let watched = config.iter().chain([&python.executable]).chain(&metadata);
        code.set_paths("pin_watched", watched.filter(|_| self.choice.fallback.is_none()));
        format!(
            "# Written by samepy, from its probe.\n\n{}\n{}",
            code.into_function("_samepy_facts_of_pin"),
            facts::describe(python, None).into_function("_samepy_facts_pinned")
        )
    }
}

/// A configure that an older pin has started goes on to load some of that pin's files. So those that
/// this format lacks are emptied, and not deleted.
fn retire_older_files(folder: &Path) -> std::io::Result<()> {
    let is_current = |name: &str| {
        ["facts.cmake", "env.cmake"].contains(&name) || SOURCES.iter().any(|(it, _)| *it == name)
    };
    for file in files::children(folder) {
        if files::name(&file).ends_with(".cmake") && !is_current(files::name(&file)) {
            files::write(&file, b"")?;
        }
    }
    let preload = folder.with_file_name("PreLoad.cmake");
    if files::text(&preload).is_some_and(|text| text.starts_with("# Written by samepy.")) {
        std::fs::remove_file(preload)?;
    }
    Ok(())
}

fn ignore_in_git(folder: &Path) -> std::io::Result<()> {
    files::write(&folder.join(".gitignore"), b"*\n")
}
