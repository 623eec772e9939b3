//! Walking a tree of files.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use samepy_cmake::cache::FILE_NAME;
use samepy_python::files;
use samepy_python::recognise::Tag;

/// Somebody may name `/`.
pub const MOST_FILES: usize = 1_000_000;

/// `top` and all below it, less the folders that are skipped. Links are not followed: they may lead
/// out of the tree, or round in a circle.
pub fn entries(top: &Path, skips: fn(&Path) -> bool) -> impl Iterator<Item = DirEntry> + use<> {
    let mut walk = WalkBuilder::new(top);
    walk.standard_filters(false).filter_entry(move |it| !is_folder(it) || !skips(it.path()));
    walk.build().flatten()
}

pub fn is_folder(entry: &DirEntry) -> bool {
    entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The files and links that `keep` wants, in order of name; `None` if there are too many to look at.
/// Build directories are left out.
pub fn files_below(top: &Path, keep: impl Fn(&Path, &str) -> bool) -> Option<Vec<PathBuf>> {
    let mut entries = entries(top, |folder| {
        matches!(files::name(folder), ".git" | "__pycache__" | "include")
            || folder.join(FILE_NAME).exists()
    });
    let files = entries.by_ref().take(MOST_FILES).filter(|it| !is_folder(it));
    let is_kept = |file: &PathBuf| keep(file.parent().unwrap_or(top), files::name(file));
    let mut found: Vec<_> = files.map(DirEntry::into_path).filter(is_kept).collect();
    found.sort();
    entries.next().is_none().then_some(found)
}

/// An untagged `libname.so` is an ordinary library, and a build may have gigabytes of those.
pub fn may_be_module(name: &str) -> bool {
    match Tag::split(name) {
        Some((_, tag)) => tag != Tag::Plain || !name.starts_with("lib"),
        None => name.ends_with("..so") || name.ends_with("..pyd"),
    }
}
