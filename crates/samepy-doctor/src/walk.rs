//! The files of an installed tree.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::FILE_NAME;
use samepy_python::files;
use samepy_python::recognise::Tag;

/// Somebody may name `/`.
pub const MOST_FILES: usize = 1_000_000;

/// The files and links that `keep` wants, in order of name; `None` if there are too many to look at.
/// Links to folders are not followed, and build directories are left out.
pub fn files_below(top: &Path, keep: impl Fn(&Path, &str) -> bool) -> Option<Vec<PathBuf>> {
    let (mut found, mut pending, mut count) = (Vec::new(), vec![top.to_owned()], 0);
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            count += 1;
            let path = entry.path();
            let name = files::name(&path);
            if count > MOST_FILES {
                return None;
            } else if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(keep(&folder, name).then_some(path));
            } else if !matches!(name, ".git" | "__pycache__" | "include")
                && !path.join(FILE_NAME).exists()
            {
                pending.push(path);
            }
        }
    }
    found.sort();
    Some(found)
}

/// An untagged `libname.so` is an ordinary library, and a build may have gigabytes of those.
pub fn may_be_module(name: &str) -> bool {
    match Tag::split(name) {
        Some((_, tag)) => tag != Tag::Plain || !name.starts_with("lib"),
        None => name.ends_with("..so") || name.ends_with("..pyd"),
    }
}
