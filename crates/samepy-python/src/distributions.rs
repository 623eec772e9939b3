//! The packages that are installed in a Python, by their metadata folders.

use std::path::PathBuf;

use crate::{Interpreter, files};

#[derive(Clone, Debug)]
pub struct Distribution {
    /// In lower case, with `-` for each run of `-`, `_` and `.`.
    pub name: String,
    /// Empty for an editable install that does not say.
    pub version: String,
    pub metadata: PathBuf,
}

impl Distribution {
    /// `None` unless `metadata` is named like a `.dist-info` or an `.egg-info`.
    pub fn at(metadata: PathBuf) -> Option<Self> {
        let file = files::name(&metadata);
        let mut parts =
            file.strip_suffix(".dist-info").or(file.strip_suffix(".egg-info"))?.split('-');
        let words: Vec<_> = parts.next()?.split(['_', '.']).filter(|it| !it.is_empty()).collect();
        let (name, version) =
            (words.join("-").to_lowercase(), parts.next().unwrap_or_default().to_owned());
        Some(Self { name, version, metadata })
    }

    pub fn has_command(&self, name: &str) -> bool {
        let text = files::text(&self.metadata.join("entry_points.txt")).unwrap_or_default();
        let scripts = text.lines().skip_while(|line| line.trim() != "[console_scripts]").skip(1);
        let mut scripts = scripts.take_while(|line| !line.starts_with('['));
        scripts.any(|line| line.split('=').next().is_some_and(|it| it.trim() == name))
    }
}

impl Interpreter {
    /// In the order in which they hide each other.
    pub fn distributions(&self) -> Vec<Distribution> {
        self.search_path
            .iter()
            .flat_map(|folder| files::children(folder))
            .filter_map(Distribution::at)
            .collect()
    }
}
