//! What lies in a build directory: sub-builds and built modules.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::files;

use crate::walk::may_be_module;

#[derive(Default)]
pub struct Contents {
    pub sub_builds: Vec<PathBuf>,
    /// The names of the ExternalProjects that use CMake and have no cache yet.
    pub unconfigured: Vec<String>,
    pub modules: Vec<PathBuf>,
    has_external_projects: bool,
}

impl Contents {
    /// People keep `build/py312` inside `build`. Only an ExternalProject, as in a superbuild, makes
    /// a second build of the same sources a part of the first.
    pub fn take_separate_builds(&mut self, source: Option<&str>) -> Vec<PathBuf> {
        let is_separate = |folder: &&PathBuf| {
            let cache = Cache::of_build(folder).unwrap_or_default();
            cache.value("CMAKE_HOME_DIRECTORY") == source
        };
        let candidates = self.sub_builds.iter().filter(|_| !self.has_external_projects);
        let separate: Vec<_> = candidates.filter(is_separate).cloned().collect();
        for paths in [&mut self.sub_builds, &mut self.modules] {
            paths.retain(|path| !separate.iter().any(|folder| path.starts_with(folder)));
        }
        separate
    }
}

pub fn contents(top: &Path) -> Contents {
    let mut contents = Contents::default();
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            // Links are not followed: they may lead out of the build, or round in a circle.
            let Ok(kind) = entry.file_type() else { continue };
            let path = entry.path();
            let name = files::name(&path);
            if !kind.is_file() {
                pending.extend((kind.is_dir() && !holds_nothing_built(&path)).then_some(path));
            } else if name == FILE_NAME && folder != top {
                contents.sub_builds.push(folder.clone());
            } else if let Some(project) = name.strip_suffix("-cfgcmd.txt") {
                contents.has_external_projects = true;
                contents
                    .unconfigured
                    .extend(is_unconfigured(&path, project).then(|| project.to_owned()));
            } else if may_be_module(name) {
                contents.modules.push(path);
            }
        }
    }
    contents.sub_builds.sort();
    contents.unconfigured.sort();
    contents.modules.sort();
    contents
}

/// CMake's own scratch, and environments that the build has made.
fn holds_nothing_built(folder: &Path) -> bool {
    let name = files::name(folder);
    matches!(name, "CMakeFiles" | ".samepy" | ".git" | "site-packages" | "lib-dynload")
        || name.ends_with("-subbuild")
        || folder.join("pyvenv.cfg").exists()
}

fn is_unconfigured(command_file: &Path, project: &str) -> bool {
    let stamps = command_file.with_file_name(format!("../src/{project}-stamp"));
    files::text(command_file).is_some_and(|command| command.contains("cmake"))
        && stamps.is_dir()
        && !stamps.join(format!("{project}-configure")).exists()
}
