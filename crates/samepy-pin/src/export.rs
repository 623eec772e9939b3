//! A pin in the terms of other tools.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samepy_cmake::command_line::Definitions;
use samepy_python::Host;
use serde_json::json;

use crate::pin::FOLDER;
use crate::shell::Shell;
use crate::{Choice, Error, Pin, quote};

impl Pin {
    /// The shared pin of `python` inside a project's folder.
    pub fn in_project(host: &Host, project: &Path, choice: Choice) -> Result<Self, Error> {
        Self::shared(host, &project.join(FOLDER), choice)
    }

    fn arguments(&self) -> Vec<String> {
        self.definitions(&Definitions::new())
            .iter()
            .map(|(name, value)| format!("-D{name}={value}"))
            .collect()
    }

    /// The variables, PATH apart, through which other tools learn of the Python. `None` is a removal.
    pub(crate) fn environment(&self) -> BTreeMap<&'static str, Option<&PathBuf>> {
        let executable = Some(&self.choice.python.executable);
        let venv = self.choice.python.is_venv().then_some(&self.choice.python.prefix);
        BTreeMap::from([
            ("SAMEPY_PYTHON", executable),
            ("PYO3_PYTHON", executable),
            ("VIRTUAL_ENV", venv),
        ])
    }

    /// CMake's arguments, quoted for a POSIX shell.
    pub fn as_arguments(&self) -> String {
        self.arguments().iter().map(|argument| quote::shell(argument)).collect::<Vec<_>>().join(" ")
    }

    /// Lines for a POSIX shell's `eval`.
    pub fn as_shell_script(&self) -> String {
        Shell::Posix.script(&self.folder, &self.settings())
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
            "path": self.commands,
        })
    }

    /// A file for `meson setup --native-file`.
    pub fn as_meson_file(&self) -> String {
        let executable = quote::meson(&quote::path(&self.choice.python.executable));
        format!("[binaries]\npython = {executable}\npython3 = {executable}")
    }
}
