//! `samepy.toml`, or `[tool.samepy]` in pyproject.toml.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};
use samepy_report::Severity;
use serde::Deserialize;

/// The format that this release reads.
const VERSION: i64 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub select: Option<Vec<String>>,
    pub ignore: Vec<String>,
    pub exclude: Vec<String>,
    pub include_vendored: bool,
    pub fail_on: FailOn,
    /// The file that it came from, if any.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

/// The least severity that gives status 1.
#[derive(Clone, Copy, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Error,
    #[default]
    Warning,
}

impl FailOn {
    pub fn severity(self) -> Severity {
        match self {
            Self::Error => Severity::Error,
            Self::Warning => Severity::Warning,
        }
    }
}

impl Config {
    /// The nearest one at or above `start`, within its repository.
    pub fn discover(start: &Path) -> anyhow::Result<Self> {
        for folder in start.ancestors().filter(|it| it.is_dir()) {
            for (name, keys) in [("samepy.toml", &[][..]), ("pyproject.toml", &["tool", "samepy"])]
            {
                let file = folder.join(name);
                let config = Self::read(&file, keys)
                    .with_context(|| format!("can't use {}", file.display()))?;
                if let Some(config) = config {
                    return Ok(Self { file: Some(file), ..config });
                }
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(Self::default())
    }

    /// The table under `keys`, if the file exists and has it.
    fn read(file: &Path, keys: &[&str]) -> anyhow::Result<Option<Self>> {
        let text = match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => String::from_utf8_lossy(&bytes?).into_owned(),
        };
        // What is wrong with another tool's part of a file is not ours to report.
        if !keys.iter().all(|key| text.contains(key)) {
            return Ok(None);
        }
        let mut table: toml::Table = text.parse()?;
        for &key in keys {
            let Some(toml::Value::Table(inner)) = table.remove(key) else { return Ok(None) };
            table = inner;
        }
        if let Some(version) = table.remove("version").filter(|it| it.as_integer() != Some(VERSION))
        {
            bail!(
                "its `version` is {version}, and this samepy reads version {VERSION}; upgrade samepy"
            );
        }
        Ok(Some(table.try_into()?))
    }
}
