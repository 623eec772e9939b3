//! What CMake has recorded of the system and the compiler, beside the cache.

use std::cell::OnceCell;

use std::path::PathBuf;

use samepy_python::{Interpreter, files};

use super::Tree;
use crate::binary::{processor, processor_of_file};

#[derive(Debug, Default)]
pub struct Toolchain {
    /// `CMakeFiles/<version>`.
    folder: Option<PathBuf>,
    /// The text of `CMakeSystem.cmake`.
    system: String,
    /// Whether the cache shows more of a cross build than a system's name.
    has_cross_settings: bool,
    names_system: bool,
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
        let settings = ["CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSROOT", "CMAKE_FIND_ROOT_PATH"];
        Self {
            system: folder
                .as_ref()
                .and_then(|it| files::text(&it.join("CMakeSystem.cmake")))
                .unwrap_or_default(),
            folder,
            has_cross_settings: settings.iter().any(|name| tree.cache.value(name).is_some()),
            names_system: tree.cache.entry("CMAKE_SYSTEM_NAME").is_some(),
            compiled_for: OnceCell::new(),
        }
    }

    fn setting(&self, name: &str) -> Option<&str> {
        value_in(&self.system, &format!("CMAKE_{name}"))
    }

    /// Naming the host's own system makes `CMAKE_CROSSCOMPILING` true, and is a native build still.
    pub fn is_cross(&self) -> bool {
        let differs = |name: &str| {
            self.setting(name).is_some_and(|it| Some(it) != self.setting(&format!("HOST_{name}")))
        };
        match self.setting("CROSSCOMPILING") {
            Some(setting) => {
                setting == "TRUE"
                    && (self.has_cross_settings
                        || differs("SYSTEM_NAME")
                        || differs("SYSTEM_PROCESSOR"))
            }
            None => self.names_system,
        }
    }

    /// `CC` alone may name a cross compiler, and CMake then knows nothing of it.
    pub fn is_cross_for(&self, python: Option<&Interpreter>) -> bool {
        let own = python.and_then(|python| processor(python.processor()?));
        self.is_cross()
            || own.zip(self.compiled_for()).is_some_and(|(own, compiled)| own != compiled)
    }

    pub fn is_for_windows(&self) -> bool {
        self.setting("SYSTEM_NAME").is_some_and(|name| name.starts_with("Windows"))
    }

    pub fn processor(&self) -> Option<&'static str> {
        self.compiled_for().or_else(|| processor(self.setting("SYSTEM_PROCESSOR")?))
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
        let of_language = |language| {
            let text =
                files::text(&self.folder.as_ref()?.join(format!("CMake{language}Compiler.cmake")))?;
            let list = value_in(&text, &format!("CMAKE_{language}_IMPLICIT_LINK_DIRECTORIES"))?;
            Some(list.split(';').map(str::to_owned).collect())
        };
        ["C", "CXX"].into_iter().find_map(of_language).unwrap_or_default()
    }
}

fn value_in<'a>(script: &'a str, name: &str) -> Option<&'a str> {
    Some(script.split_once(&format!("set({name} \""))?.1.split_once('"')?.0)
        .filter(|it| !it.is_empty())
}
