//! `samepy pin --preset`: one pinned preset, with its build and test presets, in `CMakeUserPresets.json`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use samepy_cmake::command_line::Definitions;
use samepy_cmake::presets::{self, Presets, USER_FILE, edit};
use samepy_python::{Host, Question, files};
use serde_json::{Value, json};

use crate::pin::{
    FOLDER, HOOK, HOOK_VARIABLE, LATE_HOOK_VARIABLE, USER_HOOK_VARIABLE, executable_names,
};
use crate::{Error, Pin, folders, inputs};

/// The first schema in which a preset needs no generator.
const SCHEMA: u32 = 3;
/// Where a preset lists its derived variables. The number is the version of that format.
const DERIVED: [&str; 3] = ["vendor", "samepy/1", "derived"];

pub struct UserPreset {
    file: PathBuf,
    name: String,
    /// Given on this command line.
    inherits: Vec<String>,
    schema: u32,
    has_binary_dir: bool,
    /// The lists that are to get a preset of the same name.
    other_kinds: Vec<&'static str>,
    /// The variables that it has, its own and inherited.
    definitions: Definitions,
    unexpanded: Definitions,
    /// Those that it sets itself, other than by samepy's doing.
    own: Definitions,
    /// Those that samepy last wrote because of what the parents had, and now works out again.
    derived: Vec<String>,
    environment: BTreeMap<String, String>,
}

impl UserPreset {
    /// Reads the presets of the working directory. `name` need not exist yet.
    pub fn read(host: &Host, name: &str, inherits: &[String]) -> Result<Self, Error> {
        if !host.cwd.join("CMakeLists.txt").exists() {
            return Err(Error::NoProjectHere(host.cwd.clone()));
        }
        let source = folders::logical_cwd(host);
        let file = source.join(USER_FILE);
        let environment = |name: &str| host.text_var(name);
        let mut presets = Presets::load(&source, None, &environment)?;
        if let Some(other) = presets.file_of(name).filter(|other| *other != file) {
            return Err(Error::ForeignPreset { name: name.to_owned(), file: other.to_owned() });
        }
        if inherits.iter().any(|parent| presets.descends_from(parent, name)) {
            return Err(Error::PresetCycle(name.to_owned()));
        }
        let mut own = presets.own_variables(name);
        let listed = presets.vendor(name)[DERIVED[1]][DERIVED[2]].clone();
        let mut derived: Vec<String> = serde_json::from_value(listed).unwrap_or_default();
        // One that the user has since given a value is theirs.
        derived.retain(|variable| {
            variable == USER_HOOK_VARIABLE
                || own.get(variable).is_none_or(|value| value.contains(FOLDER))
        });
        own.retain(|variable, _| !derived.contains(variable));
        let mut without = derived.clone();
        // Our hook hides the parents', which must show unless the preset has one of its own.
        if own.get(HOOK_VARIABLE).is_some_and(|hook| hook.ends_with(HOOK)) {
            own.remove(HOOK_VARIABLE);
            // The Python that we wrote is no wish once it is gone, as after a move of the project.
            without.extend(executable_names().filter(|name| {
                own.get(name).is_some_and(|path| {
                    !Path::new(&path.replace("${dollar}", "$")).exists() && !has_macro(path)
                })
            }));
            if !own.contains_key(USER_HOOK_VARIABLE) {
                without.push(HOOK_VARIABLE.to_owned());
            }
        }
        presets.suppose(&file, name, inherits, &without);
        let merged = presets.resolve(name)?;
        if let Some(version) = presets
            .version_of(&file)
            .filter(|version| (1..SCHEMA).contains(version) && merged.generator.is_none())
        {
            return Err(Error::OldPresets { file, version });
        }
        Ok(Self {
            // Schema 1 has configure presets only.
            other_kinds: Some(presets.kinds_without(name))
                .filter(|_| presets.version_of(&file) != Some(1))
                .unwrap_or_default(),
            environment: merged.environment,
            file,
            name: name.to_owned(),
            inherits: inherits.to_vec(),
            schema: presets.version().max(SCHEMA),
            has_binary_dir: merged.binary_dir.is_some(),
            definitions: merged.definitions,
            unexpanded: merged.unexpanded,
            own,
            derived,
        })
    }

    /// Gives `host` the environment that the preset sets.
    pub fn enter(&self, host: &mut Host) {
        for (name, value) in &self.environment {
            host.set_var(name, Some(value.into()));
        }
    }

    /// The cross build's Python that it has, if any.
    pub fn target(&self) -> Option<PathBuf> {
        self.definitions.get(crate::pin::TARGET_VARIABLE).map(PathBuf::from)
    }

    /// Adds the preset's own Python inputs to a question.
    pub fn ask(&self, host: &Host, question: &mut Question) -> Result<(), Error> {
        let mut definitions = self.definitions.clone();
        definitions.retain(|name, _| !self.derived.contains(name));
        inputs::read(host, &definitions, question).map(drop)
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
        let mut variables = BTreeMap::new();
        let mut derived = Vec::new();
        for (name, value) in pin.definitions(&self.unexpanded) {
            let is_users = name == USER_HOOK_VARIABLE;
            if name == LATE_HOOK_VARIABLE || (is_users && !self.own.contains_key(HOOK_VARIABLE)) {
                derived.push(name.clone());
            }
            variables.insert(name, json!(if is_users { value } else { edit::literal(&value) }));
        }
        // Any other input would contradict the pin; `null` takes an inherited one away. A mere
        // preference can stay, and in a cross build it may be the target's root.
        let mut question = Question::default();
        inputs::read(host, &self.definitions, &mut question)?;
        for wish in question.wishes.iter().filter(|wish| !wish.optional) {
            variables.entry(wish.origin.to_string()).or_insert_with_key(|name| {
                derived.push(name.clone());
                Value::Null
            });
        }
        edits.extend(
            variables.iter().map(|(name, value)| (vec!["cacheVariables", name], value.clone())),
        );
        if derived != self.derived {
            edits.push((DERIVED.to_vec(), json!(derived)));
        }

        // Other runs may be adding presets of their own.
        let turn = pin.folder.with_file_name("presets.lock");
        let _turn = File::create(&turn)
            .and_then(|it| it.lock().map(|()| it))
            .map_err(Error::writing(&turn))?;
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
            text =
                edit::set(&text, edit::CONFIGURE, &self.name, keys, value).map_err(unreadable)?;
        }
        for kind in &self.other_kinds {
            text = edit::set(&text, kind, &self.name, &["configurePreset"], &json!(self.name))
                .map_err(unreadable)?;
        }
        for name in
            self.derived.iter().chain(&pin.withheld).filter(|name| !variables.contains_key(*name))
        {
            text = edit::unset(&text, &self.name, name);
        }
        // Through the link, if it is one.
        save(&files::real(&self.file), &text).map_err(Error::writing(&self.file))?;
        Ok(self.file.clone())
    }
}

/// Whether a value has a macro that samepy would not have written.
fn has_macro(value: &str) -> bool {
    value.replace("${dollar}", "").contains('$')
}

/// Replaces the user's file in one step. It keeps its owner and its mode, or is left alone.
fn save(file: &Path, text: &str) -> io::Result<()> {
    let (Ok(old), Some(folder)) = (file.metadata(), file.parent()) else {
        return files::write(file, text.as_bytes());
    };
    if std::fs::read(file)? == text.as_bytes() {
        return Ok(());
    }
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only; make it writable"));
    }
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(new.as_file(), Some(old.uid()), Some(old.gid())).map_err(|_| {
            io::Error::other("it belongs to another user or group; run samepy as its owner")
        })?;
    }
    new.as_file().set_permissions(old.permissions())?;
    new.persist(file)?;
    Ok(())
}
