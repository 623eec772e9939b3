//! Telling a project's own files from vendored and excluded ones.

use std::path::{Path, PathBuf};

use crate::Options;

pub struct Ownership<'a> {
    root: &'a Path,
    named: &'a [PathBuf],
    options: &'a Options,
    submodules: Vec<PathBuf>,
}

impl<'a> Ownership<'a> {
    pub fn new(root: &'a Path, named: &'a [PathBuf], options: &'a Options) -> Self {
        let listed = std::fs::read_to_string(root.join(".gitmodules")).unwrap_or_default();
        let settings = listed.lines().filter_map(|line| line.split_once('='));
        let submodules =
            settings.filter(|it| it.0.trim() == "path").map(|it| root.join(it.1.trim())).collect();
        Self { root, named, options, submodules }
    }

    /// Naming a vendored or excluded path asks for it, so only the folders below a name count.
    pub fn is_foreign(&self, file: &Path) -> bool {
        let asked = self
            .named
            .iter()
            .filter(|named| !self.options.force_exclude && file.starts_with(named));
        let top =
            asked.max_by_key(|named| named.as_os_str().len()).map_or(self.root, PathBuf::as_path);
        file.ancestors().take_while(|&path| path != top).any(|path| {
            let is_folder = path != file;
            self.options.excluded.matched(path, is_folder).is_ignore()
                || (is_folder && !self.options.include_vendored && self.is_vendored(path, file))
        })
    }

    /// Whether the user wants this very file checked, whoever wrote it.
    pub fn asks_for(&self, file: &Path) -> bool {
        self.options.include_vendored
            || (!self.options.force_exclude && self.named.iter().any(|it| it == file))
    }

    fn is_vendored(&self, folder: &Path, file: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        // The project's own bindings are often in a folder named after the library.
        let is_library = || {
            crate::name::BINDINGS.contains(&&*name) && folder.join("include").join(&*name).is_dir()
        };
        let is_googletest = || {
            let insides = ["include/gtest", "include/gmock", "googletest/include"];
            crate::name::SEARCH_FOR_OWN_TESTS.iter().any(|it| name.starts_with(it))
                && insides.iter().any(|it| folder.join(it).is_dir())
        };
        // These are how the project brings the others in.
        let is_glue = || {
            file.parent() == Some(folder)
                && (file.ends_with("CMakeLists.txt")
                    || folder.parent().is_some_and(|it| it.ends_with("cmake")))
        };
        (is_vendor_folder(&name) && !is_glue())
            || is_library()
            || is_googletest()
            || self.submodules.iter().any(|it| it == folder)
    }
}

/// Whether a tree path lies in a folder of other people's code, by the folders' names alone.
pub fn is_vendored(path: &str) -> bool {
    path.split('/').any(is_vendor_folder)
}

/// Whether a folder of this name holds other people's code.
fn is_vendor_folder(name: &str) -> bool {
    const NAMES: [&str; 11] = [
        "thirdparty",
        "3rdparty",
        "vendor",
        "vendored",
        "external",
        "externals",
        "extern",
        "deps",
        "submodules",
        "subprojects",
        "bundled",
    ];
    NAMES.contains(&name.to_ascii_lowercase().replace(['_', '-'], "").as_str())
}
