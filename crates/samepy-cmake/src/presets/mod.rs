//! `CMakePresets.json` and `CMakeUserPresets.json`.

pub mod edit;
mod macros;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jsonc_parser::tokens::Token;
use serde::Deserialize;
use serde_json::Value;

use self::macros::Macros;
use crate::command_line::Definitions;

pub const PROJECT_FILE: &str = "CMakePresets.json";
pub const USER_FILE: &str = "CMakeUserPresets.json";

const MAX_DEPTH: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {reason}", file.display())]
    Unreadable { file: PathBuf, reason: String },
    #[error("{} has no preset `{name}`; `cmake --list-presets` shows those that it has", folder.display())]
    Unknown { name: String, folder: PathBuf },
}

/// Looks up a variable of the environment that CMake is started in.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A configure preset with its inheritance and macros resolved.
#[derive(Clone, Debug, Default)]
pub struct Preset {
    pub generator: Option<String>,
    pub binary_dir: Option<PathBuf>,
    pub definitions: Definitions,
    /// The same variables, with their macros as written.
    pub unexpanded: Definitions,
    pub environment: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    version: u32,
    include: Vec<String>,
    configure_presets: Vec<Written>,
    build_presets: Vec<Value>,
    test_presets: Vec<Value>,
    workflow_presets: Vec<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    name: String,
    inherits: Value,
    generator: Option<String>,
    binary_dir: Option<String>,
    toolchain_file: Option<String>,
    install_dir: Option<String>,
    cache_variables: BTreeMap<String, Value>,
    environment: BTreeMap<String, Value>,
    vendor: Value,
}

pub struct Presets<'a> {
    source_dir: PathBuf,
    environment: Environment<'a>,
    files: Vec<(PathBuf, File)>,
}

impl<'a> Presets<'a> {
    /// Reads `file` if one is named, else the source folder's two files, and all that they include.
    pub fn load(
        source_dir: &Path,
        file: Option<&Path>,
        environment: Environment<'a>,
    ) -> Result<Self, Error> {
        let mut presets =
            Self { source_dir: source_dir.to_owned(), environment, files: Vec::new() };
        let mut pending = match file {
            Some(file) => vec![file.to_owned()],
            None => [PROJECT_FILE, USER_FILE]
                .iter()
                .map(|name| source_dir.join(name))
                .filter(|file| file.exists())
                .collect(),
        };
        while let Some(path) = pending.pop() {
            let unreadable = |reason: String| Error::Unreadable { file: path.clone(), reason };
            let real = path.canonicalize().map_err(|error| unreadable(error.to_string()))?;
            if presets
                .files
                .iter()
                .any(|(known, _)| known.canonicalize().is_ok_and(|known| known == real))
            {
                continue;
            }
            let text =
                std::fs::read_to_string(&path).map_err(|error| unreadable(error.to_string()))?;
            let file = parse(&text).map_err(unreadable)?;
            let folder = path.parent().unwrap_or(source_dir);
            let outside_any_preset = Written::default();
            let macros = presets.macros(&outside_any_preset, folder);
            let expand =
                |name: &String| if file.version < 7 { name.clone() } else { macros.expand(name) };
            pending.extend(file.include.iter().map(|name| folder.join(expand(name))));
            presets.files.push((path, file));
        }
        Ok(presets)
    }

    /// The file that defines a configure preset.
    pub fn file_of(&self, name: &str) -> Option<&Path> {
        self.written(name).map(|(file, _)| file)
    }

    /// The schema version of one of the files.
    pub fn version_of(&self, file: &Path) -> Option<u32> {
        self.files.iter().find(|(path, _)| path == file).map(|(_, file)| file.version)
    }

    /// The highest schema version in use.
    pub fn version(&self) -> u32 {
        self.files.iter().map(|(_, file)| file.version).max().unwrap_or(0)
    }

    /// The configure preset that a workflow starts with.
    pub fn first_step(&self, workflow: &str) -> Result<&str, Error> {
        let mut workflows = self.files.iter().flat_map(|(_, file)| &file.workflow_presets);
        let step = workflows
            .find(|preset| preset["name"] == workflow)
            .and_then(|preset| preset["steps"][0]["name"].as_str());
        step.ok_or_else(|| self.unknown(workflow))
    }

    /// The kinds of preset, of those that build and test, that have none of this name.
    pub fn kinds_without(&self, name: &str) -> Vec<&'static str> {
        let lacks = |list: fn(&File) -> &Vec<Value>| {
            !self.files.iter().flat_map(|(_, file)| list(file)).any(|preset| preset["name"] == name)
        };
        let kinds = [
            ("buildPresets", lacks(|it| &it.build_presets)),
            ("testPresets", lacks(|it| &it.test_presets)),
        ];
        kinds.into_iter().filter_map(|(kind, lacks)| lacks.then_some(kind)).collect()
    }

    /// The configure preset that a build preset builds.
    pub fn configured_by(&self, build: &str) -> Result<&str, Error> {
        let written = |name: &str| {
            let mut presets = self.files.iter().flat_map(|(_, file)| &file.build_presets);
            presets.find(|preset| preset["name"] == name)
        };
        lineage(build, |name| Some(&written(name)?["inherits"]))
            .iter()
            .find_map(|name| written(name)?["configurePreset"].as_str())
            .ok_or_else(|| self.unknown(build))
    }

    fn lineage(&self, name: &str) -> Vec<String> {
        lineage(name, |name| Some(&self.written(name)?.1.inherits))
    }

    /// Whether `name` is `ancestor`, or inherits from it at any depth.
    pub fn descends_from(&self, name: &str, ancestor: &str) -> bool {
        self.lineage(name).iter().any(|member| member == ancestor)
    }

    /// The variables that a preset sets itself, with their macros as written.
    pub fn own_variables(&self, name: &str) -> Definitions {
        let variables =
            self.written(name).into_iter().flat_map(|(_, preset)| &preset.cache_variables);
        variables
            .filter_map(|(name, value)| Some((name.clone(), cache_value(value)?.to_owned())))
            .collect()
    }

    /// What tools keep in a preset for themselves.
    pub fn vendor(&self, name: &str) -> &Value {
        self.written(name).map_or(&Value::Null, |(_, preset)| &preset.vendor)
    }

    /// Changes a preset in memory only, to see what it would hold. A new one is added to `file`.
    /// With no `parents`, it keeps those that it has.
    pub fn suppose(&mut self, file: &Path, name: &str, parents: &[String], without: &[String]) {
        let mut preset = self.written(name).map(|(_, preset)| preset.clone()).unwrap_or_default();
        preset.name = name.to_owned();
        if !parents.is_empty() {
            preset.inherits = parents.into();
        }
        preset.cache_variables.retain(|variable, _| !without.contains(variable));
        let version = self.version_of(file).unwrap_or(self.version());
        let draft = File { version, configure_presets: vec![preset], ..File::default() };
        self.files.insert(0, (file.to_owned(), draft));
    }

    pub fn resolve(&self, name: &str) -> Result<Preset, Error> {
        let mut merged = Written { name: name.to_owned(), ..Written::default() };
        for name in self.lineage(name) {
            let (file, preset) = self.written(&name).ok_or_else(|| self.unknown(&name))?;
            let is_recent = self.version_of(file) >= Some(12);
            merged.inherit(preset, file.parent().filter(|_| is_recent));
        }

        let folder = self.file_of(&merged.name).and_then(Path::parent).unwrap_or(&self.source_dir);
        let macros = self.macros(&merged, folder);
        let toolchain =
            merged.toolchain_file.iter().map(|file| ("CMAKE_TOOLCHAIN_FILE", file.as_str()));
        let variables = merged
            .cache_variables
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), cache_value(value)?)));
        let environment = merged
            .environment
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        let expand = |(name, value): (&str, &str)| (name.to_owned(), macros.expand(value));
        let in_source = |folder: &String| self.source_dir.join(macros.expand(folder));
        let prefix = merged.install_dir.iter().map(in_source);
        let prefix =
            prefix.map(|folder| ("CMAKE_INSTALL_PREFIX".to_owned(), macros::path(&folder)));
        Ok(Preset {
            generator: merged.generator.clone(),
            binary_dir: merged.binary_dir.as_ref().map(in_source),
            unexpanded: variables
                .clone()
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            definitions: variables.chain(toolchain).map(expand).chain(prefix).collect(),
            environment: environment.map(expand).collect(),
        })
    }

    fn written(&self, name: &str) -> Option<(&Path, &Written)> {
        self.files.iter().find_map(|(path, file)| {
            Some((
                path.as_path(),
                file.configure_presets.iter().find(|preset| preset.name == name)?,
            ))
        })
    }

    fn macros<'b>(&'b self, preset: &'b Written, file_dir: &'b Path) -> Macros<'b> {
        Macros { source_dir: &self.source_dir, file_dir, preset, outer: self.environment }
    }

    fn unknown(&self, name: &str) -> Error {
        Error::Unknown { name: name.to_owned(), folder: self.source_dir.clone() }
    }
}

impl Written {
    /// Fills what is still unset from `parent`. From schema 12, `${fileDir}` is the parent's own
    /// folder. Whatever its manual says, CMake 4.5 does not apply that in `environment`, nor in a
    /// value that has another macro.
    fn inherit(&mut self, parent: &Self, file_dir: Option<&Path>) {
        let own = |text: &str| match file_dir {
            Some(folder) if !macros::has_any(&text.replace("${fileDir}", "")) => {
                text.replace("${fileDir}", &macros::path(folder))
            }
            _ => text.to_owned(),
        };
        for (field, inherited) in [
            (&mut self.generator, &parent.generator),
            (&mut self.binary_dir, &parent.binary_dir),
            (&mut self.toolchain_file, &parent.toolchain_file),
            (&mut self.install_dir, &parent.install_dir),
        ] {
            // To CMake, an empty field is an absent one.
            let inherited = inherited.as_deref().filter(|text| !text.is_empty());
            *field = field.take().or_else(|| inherited.map(own));
        }
        for (name, value) in &parent.cache_variables {
            self.cache_variables
                .entry(name.clone())
                .or_insert_with(|| cache_value(value).map(own).into());
        }
        for (name, value) in &parent.environment {
            self.environment.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }
}

/// `name` and all that it inherits from, once each, in the order in which they prevail.
fn lineage<'a>(name: &str, inherits: impl Fn(&str) -> Option<&'a Value>) -> Vec<String> {
    let mut pending = vec![name.to_owned()];
    let mut lineage = Vec::new();
    while let Some(name) = pending.pop() {
        if !lineage.contains(&name) {
            let parents = inherits(&name).map_or(&[][..], |value| {
                value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
            pending.extend(parents.iter().rev().filter_map(Value::as_str).map(str::to_owned));
            lineage.push(name);
        }
    }
    lineage
}

fn parse(text: &str) -> Result<File, String> {
    let text = text.trim_start_matches('\u{feff}');
    if nests_too_deeply(text) {
        return Err(format!("its brackets nest more than {MAX_DEPTH} deep"));
    }
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let value = parsed.map_err(|error| error.to_string())?.value.map(Value::from);
    value
        .map_or_else(|| Ok(File::default()), serde_json::from_value)
        .map_err(|error| error.to_string())
}

/// The parser recurses, and its own limit is more than the small stack of Windows can take.
fn nests_too_deeply(text: &str) -> bool {
    let mut scanner = jsonc_parser::Scanner::new(text, &Default::default());
    let mut depth = 0_usize;
    while let (Ok(Some(token)), ..=MAX_DEPTH) = (scanner.scan(), depth) {
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > MAX_DEPTH
}

/// A string, a boolean, or either under `value`; `null` unsets.
fn cache_value(value: &Value) -> Option<&str> {
    match value.get("value").unwrap_or(value) {
        Value::Bool(on) => Some(if *on { "TRUE" } else { "FALSE" }),
        other => other.as_str(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inheritance_and_macros() {
        let text = r#"{"version": 6, "configurePresets": [
            {"name": "a", "binaryDir": "out/${presetName}", "environment": {"ROOT": "$penv{HOME}/py", "LOOP": "$env{LOOP}"},
             "cacheVariables": {"X": "a", "Y": {"type": "BOOL", "value": true}, "Z": "a"}},
            {"name": "b", "inherits": "c", "cacheVariables": {"X": "b", "W": "$env{ROOT}${dollar}{x}"}},
            {"name": "c", "inherits": ["a", "b"], "cacheVariables": {"Z": null}}]}"#;
        let files = vec![("/src/CMakePresets.json".into(), parse(text).unwrap())];
        let presets = Presets {
            source_dir: "/src".into(),
            environment: &|_| Some("/home".to_owned()),
            files,
        };
        let preset = presets.resolve("c").unwrap();
        assert_eq!(preset.binary_dir, Some("/src/out/c".into()));
        let definitions: Vec<_> =
            preset.definitions.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(definitions, ["W=/home/py${x}", "X=a", "Y=TRUE"]);
        assert!(presets.resolve("d").is_err());
    }

    #[test]
    fn endless_nesting_is_refused_and_any_escape_is_read() {
        assert!(parse(&"[".repeat(200_000)).is_err());
        assert!(parse(&"{\"a\":".repeat(200_000)).is_err());
        assert_eq!(parse(r#"{"include": ["\ud83d\ude80"]}"#).unwrap().include, ["🚀"]);
    }
}
