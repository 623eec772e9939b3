//! Whether a value is shown to belong to another installation than a given one.

use std::path::Path;

use super::abi::{Abi, Tag};
use super::owner::Owner;
use super::part::{Part, is_libpython, part_on_disk};
use super::path::{self, file_name, parent, slashed};
use crate::{Installation, files};

/// Whether a path, a flag, a library's name or a module suffix is shown to be the headers, libpython
/// or suffix of another installation, or a library that is built for another minor version or ABI.
///
/// Python 2's files are not foreign: a project that names them wants them beside Python 3.
pub fn is_foreign(path_or_word: &str, own: &Installation) -> bool {
    let word = path_or_word.trim_matches(['"', ' ']).replace('\\', "/");
    let flags = ["-I", "-isystem", "-L", "/LIBPATH:", "-Wl,"];
    let word = flags.iter().find_map(|flag| word.strip_prefix(flag)).unwrap_or(&word);
    let word = word.trim_matches(['"', ' ']).trim_end_matches('/');
    let word = match file_name(word) {
        "Python.h" | "pyconfig.h" | "patchlevel.h" => parent(word),
        _ => word,
    };
    let is_other = |part: &Part, word: &str| {
        let found = Owner::on_disk(part, word);
        !found.abi.is_python2() && !found.same_installation(&Owner::of_installation(own))
    };
    let is_other_library =
        |file: &str| !own.owns_library(Path::new(file)) && is_other(&Part::Library, file);
    match part_on_disk(word) {
        Some(Part::Headers) => !own.owns_headers(Path::new(word)) && is_other(&Part::Headers, word),
        Some(Part::Library) => is_other_library(word),
        Some(Part::Dependency) => is_other(&Part::Dependency, word),
        Some(Part::Suffix) => is_foreign_suffix(file_name(word), own),
        Some(Part::Interpreter | Part::Package(_) | Part::Tool(_)) => false,
        None => match file_name(word) {
            // `SOABI`.
            name if name == word && name.contains('-') => {
                is_foreign_tag(name.trim_matches('.'), own)
            }
            "python3.lib" | "python3.dll" | "libpython3.so" => is_other_library(word),
            // The folders that hold nothing but libpython.
            name if path::is_absolute(word) && (name == "libs" || name.starts_with("config-3")) => {
                let files = files::children(Path::new(word));
                let mut libraries =
                    files.iter().map(|it| slashed(it)).filter(|it| is_libpython(it));
                libraries.next().is_some_and(|library| is_other_library(&library))
            }
            _ => false,
        },
    }
}

/// Whether a module's file name, or a bare suffix, is for another version, ABI or platform.
pub fn is_foreign_suffix(file: &str, own: &Installation) -> bool {
    let tag = file.rsplit_once('.').and_then(|(stem, _)| stem.split_once('.'));
    tag.is_some_and(|(_, tag)| is_foreign_tag(tag, own))
}

fn is_foreign_tag(tag: &str, own: &Installation) -> bool {
    let Some(Tag::Versioned(abi)) = Tag::parse(tag) else { return false };
    // A tag that stops after the version, as `cpython-312`, is of no other platform.
    let is_own = |suffix: &String| suffix.contains(&format!(".{tag}"));
    let mut suffixes = own.extension_suffixes.iter().chain([&own.extension_suffix]);
    !abi.is_python2() && (!abi.agrees(Abi::of(own)) || !suffixes.any(is_own))
}
