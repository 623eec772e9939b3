//! `samepy pin --preset`: one pinned preset in `CMakeUserPresets.json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use samepy_cmake::command_line::Definitions;
use samepy_cmake::presets::{self, Presets, USER_FILE, edit};
use samepy_python::{Host, Question, files};
use serde_json::{Value, json};

use crate::{Error, Pin, inputs};

/// The first schema in which a preset needs no generator.
const SCHEMA: u32 = 3;

pub struct UserPreset {
    file: PathBuf,
    name: String,
    /// Given on this command line.
    inherits: Vec<String>,
    schema: u32,
    has_binary_dir: bool,
    /// The variables that it has, its own and inherited.
    definitions: Definitions,
    environment: BTreeMap<String, String>,
}

impl UserPreset {
    /// Reads the presets of the working directory. `name` need not exist yet.
    pub fn read(host: &Host, name: &str, inherits: &[String]) -> Result<Self, Error> {
        if !host.cwd.join("CMakeLists.txt").exists() {
            return Err(Error::NoProjectHere(host.cwd.clone()));
        }
        let file = host.cwd.join(USER_FILE);
        let environment = |name: &str| host.text_var(name);
        let presets = Presets::load(&host.cwd, None, &environment)?;
        if let Some(other) = presets.file_of(name).filter(|other| *other != file) {
            return Err(Error::ForeignPreset { name: name.to_owned(), file: other.to_owned() });
        }
        if inherits.iter().any(|parent| parent == name) {
            return Err(Error::PresetCycle(name.to_owned()));
        }
        let itself = presets.file_of(name).map(|_| name.to_owned());
        let merged = presets
            .resolve(&itself.into_iter().chain(inherits.iter().cloned()).collect::<Vec<_>>())?;
        if let Some(version) = presets
            .version_of(&file)
            .filter(|version| (1..SCHEMA).contains(version) && merged.generator.is_none())
        {
            return Err(Error::OldPresets { file, version });
        }
        Ok(Self {
            environment: merged.environment,
            file,
            name: name.to_owned(),
            inherits: inherits.to_vec(),
            schema: presets.version().max(SCHEMA),
            has_binary_dir: merged.binary_dir.is_some(),
            definitions: merged.definitions,
        })
    }

    /// Gives `host` the environment that the preset sets.
    pub fn enter(&self, host: &mut Host) {
        for (name, value) in &self.environment {
            host.set_var(name, Some(value.into()));
        }
    }

    /// Adds the preset's own Python inputs to a question.
    pub fn ask(&self, host: &Host, question: &mut Question) -> Result<(), Error> {
        inputs::read(host, &self.definitions, question)
    }

    /// Returns the file's path.
    pub fn write(&self, host: &Host, pin: &Pin) -> Result<PathBuf, Error> {
        let mut edits: Vec<(Vec<&str>, Value)> = Vec::new();
        if !self.inherits.is_empty() {
            edits.push((vec!["inherits"], json!(self.inherits)));
        }
        if !self.has_binary_dir {
            edits.push((vec!["binaryDir"], json!("${sourceDir}/build/${presetName}")));
        }
        let definitions = pin.definitions(&self.definitions);
        edits.extend(
            definitions
                .iter()
                .map(|(name, value)| (vec!["cacheVariables", name], json!(edit::literal(value)))),
        );
        // Any other input would contradict the pin; `null` takes an inherited one away.
        let mut question = Question::default();
        self.ask(host, &mut question)?;
        let others: Vec<_> = question
            .wishes
            .iter()
            .map(|wish| wish.origin.to_string())
            .filter(|name| !definitions.contains_key(name))
            .collect();
        edits.extend(others.iter().map(|name| (vec!["cacheVariables", name], Value::Null)));

        let unreadable =
            |reason: String| presets::Error::Unreadable { file: self.file.clone(), reason };
        let mut text = if self.file.exists() {
            std::fs::read_to_string(&self.file).map_err(|error| unreadable(error.to_string()))?
        } else {
            String::new()
        };
        if text.trim().is_empty() {
            text = format!("{:#}\n", json!({ "version": self.schema }));
        }
        for (keys, value) in &edits {
            text = edit::set(&text, &self.name, keys, value).map_err(unreadable)?;
        }
        // Through the link, if it is one.
        files::write(&files::real(&self.file), text.as_bytes())
            .map_err(Error::writing(&self.file))?;
        Ok(self.file.clone())
    }
}
