//! What lies in a build directory: other build directories, and built modules.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::FILE_NAME;
use samepy_python::files;

use crate::walk;

#[derive(Default)]
pub struct Contents {
    /// Outer ones come before those inside them.
    pub builds: Vec<PathBuf>,
    /// The names of the ExternalProjects that use CMake and have no cache yet.
    pub unconfigured: Vec<String>,
    pub modules: Vec<PathBuf>,
    pub has_external_projects: bool,
    /// Every folder that was listed.
    pub folders: Vec<PathBuf>,
}

impl Contents {
    pub fn add(&mut self, top: &Path) {
        for entry in walk::entries(top, holds_nothing_built) {
            let (path, name) = (entry.path(), files::name(entry.path()));
            if walk::is_folder(&entry) {
                self.folders.push(entry.into_path());
            } else if !entry.file_type().is_some_and(|kind| kind.is_file()) {
                continue;
            } else if name == FILE_NAME {
                self.builds.extend(path.parent().map(Path::to_owned));
            } else if let Some(project) = name.strip_suffix("-cfgcmd.txt") {
                self.has_external_projects = true;
                self.unconfigured
                    .extend(is_unconfigured(path, project).then(|| project.to_owned()));
            } else if walk::may_be_module(name) {
                self.modules.push(entry.into_path());
            }
        }
        self.builds.sort();
        self.unconfigured.sort();
        self.modules.sort();
    }
}

/// CMake's own scratch, and environments that the build has made.
fn holds_nothing_built(folder: &Path) -> bool {
    let name = files::name(folder);
    matches!(name, "CMakeFiles" | ".samepy" | ".git" | ".o" | "site-packages" | "lib-dynload")
        || name.ends_with("-subbuild")
        || folder.join("pyvenv.cfg").exists()
}

fn is_unconfigured(command_file: &Path, project: &str) -> bool {
    let stamps = command_file.with_file_name(format!("../src/{project}-stamp"));
    files::text(command_file).is_some_and(|command| command.contains("cmake"))
        && stamps.is_dir()
        && !stamps.join(format!("{project}-configure")).exists()
}
