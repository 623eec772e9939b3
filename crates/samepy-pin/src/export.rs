//! A pin in the terms of other tools.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samepy_cmake::command_line::Definitions;
use samepy_python::Host;
use serde_json::json;

use crate::needs::Needs;
use crate::pin::FOLDER;
use crate::shell::{Setting, Shell};
use crate::{Choice, Error, Pin, quote};

impl Pin {
    /// The shared pin of `python` inside a project's folder.
    pub fn in_project(host: &Host, project: &Path, choice: Choice) -> Result<Self, Error> {
        let pin = Self::shared(host, &project.join(FOLDER), choice)?;
        Ok(Self { withheld: Needs::of_project(project).withheld, ..pin })
    }

    fn arguments(&self) -> Vec<String> {
        self.definitions(&Definitions::new())
            .iter()
            .map(|(name, value)| format!("-D{name}={value}"))
            .collect()
    }

    /// The environment of a build step, and what tells other tools of the Python. In a cross build,
    /// pkg-config is the toolchain's affair.
    pub(crate) fn settings_for_other_tools(&self) -> Vec<Setting<'_>> {
        let mut settings = self.settings();
        if self.choice.target.is_none() {
            settings.push(Setting::Prepend("PKG_CONFIG_PATH", vec![self.folder.join("pkgconfig")]));
        }
        settings.push(Setting::Set("PYO3_PYTHON", Some(&self.choice.python.executable)));
        settings
    }

    /// The variables that get a value. `None` is a removal.
    fn environment(&self) -> BTreeMap<&'static str, Option<&PathBuf>> {
        let value = |setting| match setting {
            Setting::Set(name, value) => Some((name, value)),
            Setting::Prepend(..) => None,
        };
        self.settings_for_other_tools().into_iter().filter_map(value).collect()
    }

    /// CMake's arguments, quoted for a POSIX shell.
    pub fn as_arguments(&self) -> String {
        self.arguments().iter().map(|argument| quote::shell(argument)).collect::<Vec<_>>().join(" ")
    }

    /// Lines for a POSIX shell's `eval`.
    pub fn as_shell_script(&self) -> String {
        Shell::Posix.script(&self.folder, &self.settings_for_other_tools())
    }

    pub fn as_json(&self) -> serde_json::Value {
        json!({
            "schema": 1,
            "executable": self.choice.python.executable,
            "version": self.choice.python.version,
            "initial_cache": self.initial_cache(),
            "cache_variables": self.definitions(&Definitions::new()),
            "arguments": self.arguments(),
            "environment": self.environment(),
            "path": self.commands.path,
        })
    }

    /// A file for `meson setup --native-file`.
    pub fn as_meson_file(&self) -> String {
        let executable = quote::meson(&quote::path(&self.choice.python.executable));
        format!("[binaries]\npython = {executable}\npython3 = {executable}")
    }
}
