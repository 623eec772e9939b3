//! What CMake is going to make of its arguments: the folders, the preset and the definitions.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use samepy_cmake::cache::{self, Cache};
use samepy_cmake::command_line::{CommandLine, Definitions};
use samepy_cmake::presets::{Preset, Presets};
use samepy_python::{Host, files};

use crate::{Error, quote};

pub(crate) fn presets<T>(
    host: &Host,
    source: &Path,
    line: &CommandLine,
    read: impl FnOnce(&Presets) -> Result<T, Error>,
) -> Result<T, Error> {
    let file = line.presets_file.as_ref().map(|file| host.absolute(file));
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
    /// From `-G` or the preset.
    #[allow(dead_code)]
    pub generator: Option<String>,
    /// The `-U` patterns.
    #[allow(dead_code)]
    pub removals: Vec<String>,
    /// From the preset, `-D` and `-C`.
    pub definitions: Definitions,
}

impl Configure {
    pub fn read(host: Host, cmake: PathBuf, line: CommandLine) -> Result<Self, Error> {
        let (source, build) = line.directories(&host.cwd);
        let (source, build) =
            (source.map(|path| host.absolute(path)), build.map(|path| host.absolute(path)));
        let home = |cache: &Cache| cache.value("CMAKE_HOME_DIRECTORY").map(PathBuf::from);
        let mut cache = build.as_ref().and_then(|build| Cache::of_build(build).ok());
        let source = source.or_else(|| home(cache.as_ref()?)).unwrap_or_else(|| host.cwd.clone());

        let preset = match &line.preset {
            Some(name) => presets(&host, &source, &line, |all| Ok(all.resolve(name)?))?,
            None => Preset::default(),
        };
        let build = build
            .or(preset.binary_dir.map(|path| host.absolute(path)))
            .unwrap_or_else(|| host.cwd.clone());
        let cache = cache.take().or_else(|| Cache::of_build(&build).ok()).unwrap_or_default();
        let source =
            home(&cache).filter(|_| !source.join("CMakeLists.txt").exists()).unwrap_or(source);
        // The command line is read as text, so this is not the folder that CMake would use.
        let is_garbled =
            |path: &&PathBuf| path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER);
        if let Some(path) = [&source, &build].into_iter().find(is_garbled) {
            return Err(Error::NotUtf8(path.clone()));
        }
        if !source.join(line.project_file.as_deref().unwrap_or("CMakeLists.txt")).exists() {
            return Err(Error::NoProject(source));
        }

        let mut inner = host.clone();
        for (name, value) in preset.environment {
            inner.set_var(&name, Some(value.into()));
        }
        let mut definitions = preset.definitions;
        definitions.extend(line.definitions);
        let (generator, removals) = (line.generator.or(preset.generator), line.removals);
        let mut configure = Self {
            cmake,
            host,
            inner,
            source,
            build,
            fresh: line.fresh,
            cache,
            generator,
            removals,
            definitions,
        };
        if !line.initial_caches.is_empty() {
            let loaded = configure.load(&line.initial_caches).unwrap_or_default();
            configure.definitions = loaded.into_iter().chain(configure.definitions).collect();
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
        definitions.extend([
            ("SAMEPY_SCRIPTS".to_owned(), scripts.join(";")),
            ("SAMEPY_SOURCE".to_owned(), quote::path(&self.source)),
            ("SAMEPY_BUILD".to_owned(), quote::path(&self.build)),
            ("SAMEPY_OUTPUT".to_owned(), quote::path(&scratch.path().join(cache::FILE_NAME))),
        ]);
        let mut command = self.inner.command(&self.cmake);
        command.args(definitions.iter().map(|(name, value)| format!("-D{name}={value}")));
        command.arg("-P").arg(reader).stdin(Stdio::null()).output().ok()?;
        Some(values(&Cache::of_build(scratch.path()).ok()?))
    }
}

pub(crate) fn values(cache: &Cache) -> Definitions {
    cache.entries().map(|entry| (entry.name.clone(), entry.value.clone())).collect()
}
