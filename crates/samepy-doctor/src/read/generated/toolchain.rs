//! What CMake has recorded of the system and the compiler, beside the cache.

use std::cell::OnceCell;

use std::path::PathBuf;

use samepy_cmake::system::is_cross_build;
use samepy_python::{Installation, files};

use super::Tree;
use crate::read::binary::{processor, processor_of_file};

#[derive(Debug, Default)]
pub struct Toolchain {
    /// `CMakeFiles/<version>`.
    folder: Option<PathBuf>,
    /// The text of `CMakeSystem.cmake`.
    system: String,
    is_cross: bool,
    /// `CMAKE_OSX_ARCHITECTURES`.
    architectures: Vec<&'static str>,
    compiled_for: OnceCell<Option<&'static str>>,
}

impl Toolchain {
    pub fn read(tree: &Tree) -> Self {
        let part =
            |name| tree.cache.value(&format!("CMAKE_CACHE_{name}_VERSION")).unwrap_or_default();
        let version = ["MAJOR", "MINOR", "PATCH"].map(part).join(".");
        let own = tree.folder.join("CMakeFiles");
        // A release candidate's folder has a longer name.
        let candidate = || {
            files::children(&own)
                .into_iter()
                .find(|it| files::name(it).split('-').next() == Some(&version))
        };
        let folder = Some(own.join(&version)).filter(|it| it.is_dir()).or_else(candidate);
        let system = folder
            .as_ref()
            .and_then(|it| files::text(&it.join("CMakeSystem.cmake")))
            .unwrap_or_default();
        // Only a pin records what a toolchain file has set, so without one its word is taken.
        let may_have_sysroot = !tree.cache.is_pinned()
            && tree.cache.value("CMAKE_TOOLCHAIN_FILE").is_some()
            && value_in(&system, "CMAKE_CROSSCOMPILING") == Some("TRUE");
        let is_cross = may_have_sysroot || is_cross_build(tree.folder, tree.cache);
        let architectures = tree.cache.value("CMAKE_OSX_ARCHITECTURES").unwrap_or_default();
        let is_apples = matches!(value_in(&system, "CMAKE_SYSTEM_NAME"), Some("Darwin" | "iOS"));
        let architectures =
            architectures.split(';').filter_map(processor).filter(|_| is_apples).collect();
        Self { folder, system, is_cross, architectures, compiled_for: OnceCell::new() }
    }

    fn setting(&self, name: &str) -> Option<&str> {
        value_in(&self.system, &format!("CMAKE_{name}"))
    }

    pub fn is_cross(&self) -> bool {
        self.is_cross
    }

    /// `CC` alone may name a cross compiler, and CMake then knows nothing of it.
    pub fn is_cross_for(&self, python: Option<&Installation>) -> bool {
        let own = python.and_then(|python| processor(python.processor()?));
        self.is_cross()
            || own.zip(self.compiled_for()).is_some_and(|(own, compiled)| own != compiled)
    }

    pub fn is_for_windows(&self) -> bool {
        self.setting("SYSTEM_NAME").is_some_and(|name| name.starts_with("Windows"))
    }

    /// Several for a universal binary, and none if that is not known.
    pub fn processors(&self) -> Vec<&'static str> {
        let one = || self.compiled_for().or_else(|| processor(self.setting("SYSTEM_PROCESSOR")?));
        match self.architectures.is_empty() {
            true => one().into_iter().collect(),
            false => self.architectures.clone(),
        }
    }

    /// By the program that CMake built to learn the compiler's ABI, with the user's flags.
    fn compiled_for(&self) -> Option<&'static str> {
        let of_language = |language| {
            let file =
                self.folder.as_ref()?.join(format!("CMakeDetermineCompilerABI_{language}.bin"));
            processor_of_file(&file)
        };
        *self.compiled_for.get_or_init(|| ["C", "CXX"].into_iter().find_map(of_language))
    }

    /// Where the linker looks after the folders of `-L`.
    pub fn link_folders(&self) -> Vec<String> {
        ["C", "CXX"].into_iter().find_map(|it| self.implicit(it, "LINK")).unwrap_or_default()
    }

    /// Where the compiler looks after the folders of its flags. CMake leaves these off the command line.
    pub fn include_folders(&self, language: &str) -> Vec<String> {
        self.implicit(language, "INCLUDE").unwrap_or_default()
    }

    fn implicit(&self, language: &str, kind: &str) -> Option<Vec<String>> {
        let text =
            files::text(&self.folder.as_ref()?.join(format!("CMake{language}Compiler.cmake")))?;
        let list = value_in(&text, &format!("CMAKE_{language}_IMPLICIT_{kind}_DIRECTORIES"))?;
        Some(list.split(';').map(str::to_owned).collect())
    }
}

fn value_in<'a>(script: &'a str, name: &str) -> Option<&'a str> {
    Some(script.split_once(&format!("set({name} \""))?.1.split_once('"')?.0)
        .filter(|it| !it.is_empty())
}
