//! `samepy.toml`, or `[tool.samepy]` in pyproject.toml.

use std::path::{Path, PathBuf};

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
        let Some((file, table)) = samepy_python::project::settings(start) else {
            return Ok(Self::default());
        };
        let config = table.map_err(anyhow::Error::msg).and_then(Self::read);
        let config = config.with_context(|| format!("can't use {}", file.display()))?;
        Ok(Self { file: Some(file), ..config })
    }

    fn read(mut table: toml::Table) -> anyhow::Result<Self> {
        if let Some(version) = table.remove("version").filter(|it| it.as_integer() != Some(VERSION))
        {
            bail!(
                "its `version` is {version}, and this samepy reads version {VERSION}; upgrade samepy"
            );
        }
        // Read where a Python is chosen.
        table.remove("python");
        Ok(table.try_into()?)
    }
}
