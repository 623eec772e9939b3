//! What CMake is going to make of its arguments: the folders, the preset and the definitions.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use samepy_cmake::cache::{self, Cache};
use samepy_cmake::command_line::{CommandLine, Definitions, Folders};
use samepy_cmake::presets::{Preset, Presets};
use samepy_python::{Host, files};

use crate::needs::Needs;
use crate::{Error, folders, quote};

/// The arguments of `read-initial-cache.cmake`.
const HANDED_TO_READER: [&str; 4] =
    ["SAMEPY_SCRIPTS", "SAMEPY_SOURCE", "SAMEPY_BUILD", "SAMEPY_OUTPUT"];

pub(crate) fn presets<T>(
    host: &Host,
    source: &Path,
    line: &CommandLine,
    read: impl FnOnce(&Presets) -> Result<T, Error>,
) -> Result<T, Error> {
    let file = line.presets_file.as_ref().map(|file| host.absolute(file));
    let source = if source == host.cwd { &folders::logical_cwd(host) } else { source };
    read(&Presets::load(source, file.as_deref(), &|name| host.text_var(name))?)
}

/// One configure, as CMake is going to see it.
pub(crate) struct Configure {
    pub cmake: PathBuf,
    /// The environment that CMake starts in.
    pub host: Host,
    /// The same, once the preset has had its say.
    pub inner: Host,
    pub source: PathBuf,
    pub build: PathBuf,
    pub fresh: bool,
    pub cache: Cache,
    pub needs: Needs,
    /// From `-G` or the preset.
    pub generator: Option<String>,
    pub line: CommandLine,
    /// From the preset, `-D` and `-C`.
    pub definitions: Definitions,
}

impl Configure {
    pub fn read(host: Host, cmake: PathBuf, line: CommandLine) -> Result<Self, Error> {
        let Folders { source, build } = folders::of(&host, &cmake, &line)?;
        let cache = Cache::of_build(&build).unwrap_or_default();
        let project_file = line.project_file.as_deref().or(cache.value("CMAKE_LIST_FILE_NAME"));
        let project_file = project_file.unwrap_or("CMakeLists.txt");
        let home = cache.value("CMAKE_HOME_DIRECTORY").map(PathBuf::from);
        let source = match source {
            Some(source) if source.join(project_file).exists() => source,
            named => home.or(named).unwrap_or_else(|| host.cwd.clone()),
        };
        // The command line is read as text, so this is not the folder that CMake would use.
        let is_garbled =
            |path: &&PathBuf| path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER);
        if let Some(path) = [&source, &build].into_iter().find(is_garbled) {
            return Err(Error::NotUtf8(path.clone()));
        }
        if !source.join(project_file).exists() {
            return Err(Error::NoProject(source));
        }

        let preset = match &line.preset {
            Some(name) => presets(&host, &source, &line, |all| Ok(all.resolve(name)?))?,
            None => Preset::default(),
        };
        let mut inner = host.clone();
        for (name, value) in preset.environment {
            inner.set_var(&name, Some(value.into()));
        }
        let mut definitions = preset.definitions;
        definitions.retain(|name, _| !line.removes(name));
        definitions.extend(line.definitions.clone());
        let generator = line.generator.clone().or(preset.generator);
        let mut configure = Self {
            needs: if line.fresh { Needs::default() } else { Needs::load(&build) },
            cmake,
            host,
            inner,
            source,
            build,
            fresh: line.fresh,
            cache,
            generator,
            line: line.clone(),
            definitions,
        };
        if !line.initial_caches.is_empty() {
            let mut loaded = configure.load(&line.initial_caches).unwrap_or_default();
            loaded.retain(|name, _| !line.defined_last.contains(name));
            configure.definitions.extend(loaded);
        }
        Ok(configure)
    }

    /// The variables that `-C` scripts set. They are CMake code, so CMake is asked. If it fails, so
    /// will the configure, with a better message.
    fn load(&self, scripts: &[PathBuf]) -> Option<Definitions> {
        let scratch = tempfile::tempdir().ok()?;
        let reader = scratch.path().join("read.cmake");
        files::write(&reader, include_bytes!("../cmake/read-initial-cache.cmake")).ok()?;
        let scripts: Vec<_> =
            scripts.iter().map(|script| quote::path(&self.host.absolute(script))).collect();
        let mut definitions = self.definitions.clone();
        let output = scratch.path().join(cache::FILE_NAME);
        let handed = [
            scripts.join(";"),
            quote::path(&self.source),
            quote::path(&self.build),
            quote::path(&output),
        ];
        definitions.extend(HANDED_TO_READER.map(str::to_owned).into_iter().zip(handed));
        let mut command = self.inner.command(&self.cmake);
        command.args(definitions.iter().map(|(name, value)| format!("-D{name}={value}")));
        command.arg("-P").arg(reader).stdin(Stdio::null()).output().ok()?;
        let mut loaded = values(&Cache::of_build(scratch.path()).ok()?);
        loaded.retain(|name, _| !HANDED_TO_READER.contains(&name.as_str()));
        Some(loaded)
    }
}

fn values(cache: &Cache) -> Definitions {
    cache.entries().map(|entry| (entry.name.clone(), entry.value.clone())).collect()
}
