//! Finding the project that a named file or folder belongs to.

use std::path::Path;

/// Without a repository to mark the top, how many folders in a row may lack a CMakeLists.txt.
const GAP: usize = 3;

/// The folder to analyse so that `path`, which is absolute, is judged in its project's context.
pub fn root_of(path: &Path) -> &Path {
    let start = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let repository = repository_of(start);
    let mut root = None;
    let mut gap = 0;
    for folder in start.ancestors() {
        if folder.join("CMakeLists.txt").is_file() {
            (root, gap) = (Some(folder), 0);
        } else {
            gap += 1;
        }
        if repository.map_or(gap > GAP, |top| top == folder) {
            break;
        }
    }
    // A CI file is about the projects of its repository, wherever those are.
    root.or(repository.filter(|_| !path.is_dir())).unwrap_or(start)
}

pub fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}
