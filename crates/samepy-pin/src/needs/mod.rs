//! What one project needs of the pin, from its sources and from what a configure has left.
//!
//! This is noted in the build directory, and reaches the pin's CMake code as cache entries.

mod guards;
mod launcher;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use samepy_cmake::cache::Cache;
use samepy_cmake::command_line::Definitions;
use samepy_python::files;
use serde::{Deserialize, Serialize};

use crate::pin::FOLDER;

const FILE: &str = "needs.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Needs {
    /// The executables that must stay unset until the project sets them.
    pub withheld: BTreeSet<String>,
    pub uses_pkg_config: bool,
    /// A custom command works only at the start of a line of a makefile.
    pub no_launcher: bool,
    /// The results of calls of `find_program` that name no folder to look in first.
    pub unhinted_programs: BTreeSet<String>,
    /// The sources add to the prefixes in which `find_program` looks before PATH.
    pub adds_prefixes: bool,
    /// The paths that the user has passed. `find_program` makes such an entry look like its own result.
    pub passed: Definitions,
    /// The words after the name in a `find_package` of pybind11 or nanobind.
    pub bindings: BTreeMap<String, Vec<String>>,
    /// The sources name Python, or start a sub-build whose sources may.
    pub may_use_python: bool,
    roots: BTreeSet<PathBuf>,
    files: Vec<PathBuf>,
    /// Of those files' dates.
    digest: String,
    /// Something has changed in this run, so the generated files may differ from the last run's.
    #[serde(skip)]
    pub is_new: bool,
}

impl Needs {
    pub fn of_project(source: &Path) -> Self {
        let mut needs = Self::default();
        needs.read_sources([source.to_owned()].into());
        needs
    }

    pub fn load(build: &Path) -> Self {
        let text = files::text(&build.join(FOLDER).join(FILE)).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    /// A note that is lost is worked out again.
    pub fn save(&self, build: &Path) {
        if let (true, Ok(text)) = (self.is_new, serde_json::to_vec(self)) {
            files::write(&build.join(FOLDER).join(FILE), &text).ok();
        }
    }

    /// Reads the sources again if one has changed, or the build has come to use others.
    pub fn update(&mut self, source: &Path, cache: &Cache, definitions: &Definitions) {
        let cached = cache.entries().map(|entry| (&entry.name, &entry.value));
        let mut roots = sources::named_by(cached.chain(definitions));
        roots.retain(|root| !self.files.iter().any(|file| file.parent() == Some(root)));
        roots.insert(source.to_owned());
        if !roots.is_subset(&self.roots) || self.digest != dates(&self.files) {
            roots.append(&mut self.roots);
            let passed = std::mem::take(&mut self.passed);
            *self = Self { no_launcher: self.no_launcher, passed, ..Self::default() };
            self.read_sources(roots);
        }
        for (name, path) in definitions.iter().filter(|(_, value)| Path::new(value).is_absolute()) {
            self.is_new |= self.passed.insert(name.clone(), path.clone()).as_ref() != Some(path);
        }
        // Each pkg_check_modules() records its arguments.
        self.uses_pkg_config |= cache.entries().any(|entry| {
            entry.name.starts_with("__pkg_config_arguments_") && entry.value.contains("python")
        });
    }

    /// Looks at the makefiles that CMake has generated.
    pub fn note_generated(&mut self, build: &Path, cache: &Cache) {
        let generator = cache.value("CMAKE_GENERATOR").unwrap_or_default();
        if !self.no_launcher && launcher::breaks_a_command(build, generator) {
            (self.no_launcher, self.is_new) = (true, true);
        }
    }

    /// The internal entries that tell the pin's CMake code.
    pub fn entries(&self) -> [(&'static str, String); 3] {
        let withheld: Vec<_> = self.withheld.iter().map(String::as_str).collect();
        [
            ("_SAMEPY_WITHHELD", withheld.join(";")),
            ("_SAMEPY_USES_PKG_CONFIG", self.uses_pkg_config.to_string()),
            ("_SAMEPY_NO_LAUNCHER", self.no_launcher.to_string()),
        ]
    }

    fn read_sources(&mut self, roots: BTreeSet<PathBuf>) {
        self.files = sources::read(&roots, self);
        self.digest = dates(&self.files);
        (self.roots, self.is_new) = (roots, true);
    }
}

fn dates(paths: &[PathBuf]) -> String {
    let date = |file: &PathBuf| file.metadata().and_then(|it| it.modified()).ok();
    files::digest((env!("CARGO_PKG_VERSION"), paths.iter().map(date).collect::<Vec<_>>()))
}
