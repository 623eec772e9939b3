//! What a project's TOML files say about its Python.

use std::path::{Path, PathBuf};

use crate::files;

pub const MANIFEST: &str = "pyproject.toml";

/// A folder and those above it, as far as the top of its repository.
pub(crate) fn ancestors(start: &Path) -> impl Iterator<Item = &Path> {
    let depth = start.ancestors().position(|folder| folder.join(".git").exists());
    start.ancestors().take(depth.map_or(usize::MAX, |depth| depth + 1))
}

/// samepy's own settings: the nearest `samepy.toml` or `[tool.samepy]`, and its file.
pub fn settings(start: &Path) -> Option<(PathBuf, Result<toml::Table, String>)> {
    let places = [("samepy.toml", &[][..]), (MANIFEST, &["tool", "samepy"])];
    ancestors(start)
        .flat_map(|folder| places.map(|(name, keys)| (folder.join(name), keys)))
        .find_map(|(file, keys)| {
            let text = match std::fs::read(&file) {
                Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
                Err(_) if !file.exists() => return None,
                Err(error) => return Some((file, Err(error.to_string()))),
            };
            // What is wrong with another tool's part of a file is not ours to report.
            keys.iter().all(|key| text.contains(key)).then_some(())?;
            match text.parse::<toml::Table>() {
                Ok(table) => Some((file, Ok(lookup(&table.into(), keys)?.as_table()?.clone()))),
                Err(error) => Some((file, Err(error.to_string()))),
            }
        })
}

fn lookup<'a>(value: &'a toml::Value, keys: &[&str]) -> Option<&'a toml::Value> {
    keys.iter().try_fold(value, |table, key| table.get(key))
}

/// A `pyproject.toml`.
pub struct Manifest {
    pub folder: PathBuf,
    content: toml::Value,
}

impl Manifest {
    pub fn nearest(start: &Path) -> Option<Self> {
        ancestors(start).find_map(Self::of)
    }

    pub(crate) fn of(folder: &Path) -> Option<Self> {
        let table: toml::Table = files::text(&folder.join(MANIFEST))?.parse().ok()?;
        Some(Self { folder: folder.to_owned(), content: table.into() })
    }

    pub(crate) fn has(&self, keys: &[&str]) -> bool {
        lookup(&self.content, keys).is_some()
    }

    pub(crate) fn requires_python(&self) -> Option<&str> {
        lookup(&self.content, &["project", "requires-python"])?.as_str()
    }

    pub(crate) fn texts(&self, keys: &[&str]) -> Vec<&str> {
        let list = lookup(&self.content, keys).and_then(toml::Value::as_array);
        list.into_iter().flatten().filter_map(toml::Value::as_str).collect()
    }

    /// The folder of the uv workspace of which this project is a member, or else its own.
    pub(crate) fn workspace(&self) -> PathBuf {
        let root = self.folder.ancestors().skip(1).find_map(Self::of).filter(|root| {
            let relative = self.folder.strip_prefix(&root.folder).unwrap_or(&self.folder);
            let options =
                glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
            let is_among = |key| {
                root.texts(&["tool", "uv", "workspace", key]).iter().any(|pattern| {
                    let pattern =
                        glob::Pattern::new(pattern.trim_start_matches("./").trim_end_matches('/'));
                    pattern.is_ok_and(|it| it.matches_path_with(relative, options))
                })
            };
            !self.has(&["tool", "uv", "workspace"]) && is_among("members") && !is_among("exclude")
        });
        root.map_or_else(|| self.folder.clone(), |root| root.folder)
    }
}
