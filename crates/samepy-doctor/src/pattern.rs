//! `*` and `?` in a path, which cmd and PowerShell leave for the program to expand.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use samepy_python::files;

/// The files that a pattern matches. Any other path, or one that matches nothing, stands for itself.
pub fn expanded(path: &Path) -> Vec<PathBuf> {
    if path.exists() || !path.to_string_lossy().contains(['*', '?']) {
        return vec![path.to_owned()];
    }
    let mut matches = vec![PathBuf::new()];
    for component in path.components() {
        let name = component.as_os_str().to_string_lossy();
        let is_pattern =
            matches!(component, std::path::Component::Normal(_)) && name.contains(['*', '?']);
        if !is_pattern {
            matches.iter_mut().for_each(|folder| folder.push(component));
            continue;
        }
        // Brackets and braces are plain characters to Windows' shells.
        let pattern = globset::escape(&name).replace("[*]", "*").replace("[?]", "?");
        let glob = GlobBuilder::new(&pattern)
            .case_insensitive(cfg!(windows))
            .backslash_escape(false)
            .build();
        let Ok(matcher) = glob.map(|glob| glob.compile_matcher()) else {
            return vec![path.to_owned()];
        };
        let within = |folder: &PathBuf| {
            let names = files::children(&Path::new(".").join(folder))
                .into_iter()
                .filter_map(|it| Some(it.file_name()?.to_owned()));
            names
                .filter(|name| matcher.is_match(name))
                .map(|name| folder.join(name))
                .collect::<Vec<_>>()
        };
        matches = matches.iter().flat_map(within).collect();
    }
    matches.retain(|path| path.exists());
    if matches.is_empty() { vec![path.to_owned()] } else { matches }
}
