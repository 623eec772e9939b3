//! The environment that choices depend on, as a value: a preset or a test can change it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use etcetera::BaseStrategy;

#[derive(Clone, Debug)]
pub struct Host {
    pub cwd: PathBuf,
    /// What differs from this process's environment; `None` is a removal.
    changes: BTreeMap<String, Option<OsString>>,
    /// Whether a Python that the user has not installed, such as a project's venv, is left unstarted.
    pub starts_only_installed: bool,
}

impl Host {
    pub fn current() -> io::Result<Self> {
        let cwd = std::env::current_dir().map_err(|error| {
            let cause =
                "the working directory has been deleted or cannot be read; change to another";
            io::Error::new(error.kind(), format!("{cause} ({error})"))
        })?;
        Ok(Self { cwd, changes: BTreeMap::new(), starts_only_installed: false })
    }

    pub fn set_var(&mut self, name: &str, value: Option<OsString>) {
        self.changes.insert(key(name), value);
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<OsString> {
        let value = self.changes.get(&key(name)).cloned().unwrap_or_else(|| std::env::var_os(name));
        value.filter(|value| !value.is_empty())
    }

    pub fn text_var(&self, name: &str) -> Option<String> {
        self.var(name).map(|value| value.to_string_lossy().into_owned())
    }

    pub fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var(name).map(|value| self.absolute(value))
    }

    /// The folders in a variable such as `PATH`.
    pub fn folders(&self, name: &str) -> Vec<PathBuf> {
        let value = self.var(name);
        value.iter().flat_map(std::env::split_paths).map(|path| self.absolute(path)).collect()
    }

    /// Makes a path absolute without resolving links: a venv's `python` is itself a link.
    pub fn absolute(&self, path: impl AsRef<OsStr>) -> PathBuf {
        let path = Path::new(&path);
        let expanded = match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.cwd.join(path),
        };
        let mut clean = PathBuf::new();
        for component in expanded.components() {
            if component == Component::ParentDir && !clean.is_symlink() {
                clean.pop();
            } else {
                clean.push(component);
            }
        }
        clean
    }

    /// A folder that a tool's variable names, or else its usual place under the home folder.
    pub(crate) fn tool_root(&self, variable: &str, usual: &str) -> PathBuf {
        self.path_var(variable).unwrap_or_else(|| self.absolute(Path::new("~").join(usual)))
    }

    pub fn cache_dir(&self) -> Option<PathBuf> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("samepy"));
        self.path_var("SAMEPY_CACHE_DIR").or_else(usual)
    }

    /// Where samepy keeps what must outlast its cache.
    pub fn data_dir(&self) -> Option<PathBuf> {
        Some(etcetera::choose_base_strategy().ok()?.data_dir().join("samepy"))
    }

    /// A command that runs in this environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        for (name, value) in &self.changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

/// Windows ignores the case of a variable's name.
fn key(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}
