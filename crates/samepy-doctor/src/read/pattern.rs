//! `*` and `?` in a path, which cmd and PowerShell leave for the program to expand.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

/// The files that a pattern matches. Any other path, or one that matches nothing, stands for itself.
pub fn expanded(path: &Path) -> Vec<PathBuf> {
    if path.exists() || !path.to_string_lossy().contains(['*', '?']) {
        return vec![path.to_owned()];
    }
    // Brackets are plain characters to Windows' shells.
    let escaped = |component: Component| match (component, component.as_os_str().to_string_lossy())
    {
        (Component::Normal(_), name) => {
            Pattern::escape(&name).replace("[*]", "*").replace("[?]", "?")
        }
        (_, root) => root.into_owned(),
    };
    let pattern: PathBuf = path.components().map(escaped).collect();
    let options = MatchOptions { case_sensitive: !cfg!(windows), ..MatchOptions::new() };
    let found = glob::glob_with(&pattern.to_string_lossy(), options);
    let matches: Vec<_> = found.into_iter().flatten().flatten().collect();
    if matches.is_empty() { vec![path.to_owned()] } else { matches }
}
