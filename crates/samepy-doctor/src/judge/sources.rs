//! The project's CMake files, for a configure that stopped before CMake could list them.

use std::path::{Path, PathBuf};

use samepy_cmake::syntax;
use samepy_python::files;
use samepy_report::display_path;

use super::trial::Trial;
use crate::walk;

/// A command, with the text of its arguments.
pub struct Call {
    pub name: String,
    pub words: Vec<String>,
    pub file: PathBuf,
    /// `file:line`.
    pub place: String,
}

/// The commands of the files that hold `piece`: the project's, and those of the packages that it found.
pub fn calls(trial: &Trial, piece: &str) -> Vec<Call> {
    let Some(cache) = trial.case.cache.as_ref().filter(|_| trial.case.is_local) else {
        return Vec::new();
    };
    let is_cmake = |name: &str| name == "CMakeLists.txt" || name.ends_with(".cmake");
    let own = cache
        .value("CMAKE_HOME_DIRECTORY")
        .and_then(|it| walk::files_below(Path::new(it), |_, name| is_cmake(name)));
    let packages = cache
        .entries()
        .filter(|it| it.name.ends_with("_DIR") && it.kind != "STATIC" && it.kind != "INTERNAL");
    let packaged = packages
        .flat_map(|it| files::children(Path::new(&it.value)))
        .filter(|it| files::name(it).ends_with(".cmake"));
    let mut calls = Vec::new();
    for file in own.into_iter().flatten().chain(packaged).filter(|it| it.is_file()) {
        let Some(text) = files::text(&file).filter(|it| it.contains(piece)) else { continue };
        let shown = display_path(&file, &trial.machine.host.cwd);
        let shown = if shown.starts_with("../..") { file.display().to_string() } else { shown };
        let (mut line, mut counted) = (1, 0);
        for command in syntax::parse(text.as_bytes()).commands {
            let Some(first) = command.arguments.first() else { continue };
            line +=
                text.get(counted..first.content.start).unwrap_or_default().matches('\n').count();
            counted = first.content.start;
            let words = command.arguments.iter().filter_map(|it| text.get(it.content.clone()));
            calls.push(Call {
                name: command.name.to_string(),
                words: words.map(str::to_owned).collect(),
                file: file.clone(),
                place: format!("{shown}:{line}"),
            });
        }
    }
    calls
}
