//! CMake files that go into an installation, and run in other people's builds.

use rustc_hash::FxHashSet;

use super::Project;
use crate::tree::{self, FileId, Kind, Site};

impl Project<'_> {
    /// Package configs, templates of CMake, and what is installed or copied, of the files that were run.
    pub fn installed_files(&self) -> FxHashSet<FileId> {
        let tree = self.tree;
        let installs = self.cmake_files().flat_map(|it| tree.sites(it.0));
        let copies = |name: &str| {
            matches!(name, "catkin_package" | "configure_file")
                || name.contains("install")
                || name.contains("copy")
        };
        let last_names = |site| {
            let sources = tree.arguments(site).take_while(|it| it.1 != "DESTINATION");
            sources.map(|it| tree::split(it.1.trim_end_matches('/')).1.to_owned())
        };
        let (trees, files): (Vec<_>, Vec<_>) = installs
            .filter(|&it| copies(&tree.command(it).name))
            .partition(|&it| tree.first_argument(it) == "DIRECTORY");
        let [folders, files]: [FxHashSet<_>; 2] =
            [trees, files].map(|sites| sites.into_iter().flat_map(last_names).collect());
        let is_installed = |source: &tree::Source| {
            let folder = tree::split(source.folder()).1;
            let name = source.file_name();
            source.kind == Kind::Template
                || ["Config.cmake", "-config.cmake"]
                    .iter()
                    .filter_map(|it| name.strip_suffix(it))
                    .any(|it| self.is_called(it))
                || (name.ends_with(".cmake")
                    && (files.contains(name) || (!folder.is_empty() && folders.contains(folder))))
        };
        self.cmake_files().filter(|it| !it.1.foreign && is_installed(it.1)).map(|it| it.0).collect()
    }

    /// Whether every library that it exports, or else every one that it has, is an `INTERFACE`.
    pub fn is_header_only(&self) -> bool {
        let tree = self.tree;
        let named = |name: &'static str| {
            let sites = self.cmake_files().flat_map(|it| tree.sites(it.0));
            sites.filter(move |&it| tree.command(it).name.ends_with(name))
        };
        let has_no_code = |&site: &Site| {
            ["INTERFACE", "ALIAS", "IMPORTED"].iter().any(|it| tree.has_argument(site, it))
        };
        let (interfaces, compiled): (Vec<_>, Vec<_>) = named("add_library").partition(has_no_code);
        let is_among =
            |sites: &[Site], name: &str| sites.iter().any(|&it| tree.first_argument(it) == name);
        let exports = named("install").filter(|&it| tree.first_argument(it) == "TARGETS");
        let mut exported = exports
            .filter(|&it| tree.has_argument(it, "EXPORT"))
            .flat_map(|it| tree.arguments(it).skip(1).take_while(|it| it.1 != "EXPORT"))
            .peekable();
        match exported.peek() {
            Some(_) => {
                exported.all(|it| is_among(&interfaces, &it.1) && !is_among(&compiled, &it.1))
            }
            None => compiled.is_empty() && !interfaces.is_empty(),
        }
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name))
    }
}
