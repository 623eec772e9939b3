//! The CMake files that a project may run, and what they ask of the pin.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use samepy_cmake::syntax::{self, Command};
use samepy_python::files;

use super::{Needs, guards, launcher};

/// No handwritten CMake file comes near this.
const LARGEST: u64 = 4 << 20;
/// How far to look below a folder that is no project, such as a package's.
const MODULE_DEPTH: usize = 2;

/// The files and folders of CMake code that these cache entries name.
pub(super) fn named_by<'a>(
    entries: impl Iterator<Item = (&'a String, &'a String)>,
) -> BTreeSet<PathBuf> {
    let mut roots = BTreeSet::new();
    for (name, value) in entries.filter(|(_, value)| Path::new(value).is_absolute()) {
        let has = |file: &str| Path::new(value).join(file).is_file();
        let is_code = match name.strip_suffix("_DIR") {
            Some(_) if name.contains("_SOURCE_DIR") => has("CMakeLists.txt"),
            Some(package) => {
                has(&format!("{package}Config.cmake"))
                    || has(&format!("{}-config.cmake", package.to_lowercase()))
            }
            None => {
                ["_MODULE_PATH", "_TOOLCHAIN_FILE"].iter().any(|end| name.ends_with(end))
                    || name.contains("_PROJECT_") && name.contains("_INCLUDE")
            }
        };
        if is_code && !value.contains(crate::pin::FOLDER) {
            roots.extend(value.split(';').map(PathBuf::from));
        }
    }
    roots
}

/// Notes what the files below `roots` need, and those that they name by a path. Returns them all.
pub(super) fn read(roots: &BTreeSet<PathBuf>, needs: &mut Needs) -> Vec<PathBuf> {
    let mut pending: Vec<_> = roots.iter().rev().map(|root| files::real(root)).collect();
    let mut seen = BTreeSet::new();
    let mut entered = BTreeSet::new();
    while let Some(root) = pending.pop() {
        let is_seen = seen.contains(&root) || seen.contains(&root.join("CMakeLists.txt"));
        if is_seen || !entered.insert(root.clone()) {
            continue;
        }
        for file in walk(&root).filter(|file| seen.insert(file.clone())) {
            let is_small = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST);
            let text = is_small.then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
            let script = syntax::parse(&text);
            let calls: Vec<_> = script.commands.iter().map(|it| Call::of(it, &text)).collect();
            needs.withheld.extend(guards::withheld(&calls));
            for call in &calls {
                call.note(needs);
                pending.extend(call.paths(&file, &root));
            }
        }
    }
    seen.into_iter().collect()
}

fn walk(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let holds_no_sources = |folder: &Path| {
        matches!(files::name(folder), ".git" | ".samepy" | "CMakeFiles" | "node_modules")
            || ["CMakeCache.txt", "pyvenv.cfg", "conda-meta"]
                .iter()
                .any(|it| folder.join(it).exists())
    };
    let depth = (!root.join("CMakeLists.txt").exists()).then_some(MODULE_DEPTH);
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).max_depth(depth).filter_entry(move |entry| {
        match entry.file_type().is_some_and(|kind| kind.is_dir()) {
            true => !holds_no_sources(entry.path()),
            false => is_cmake(entry.path()),
        }
    });
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| is_cmake(path))
}

fn is_cmake(file: &Path) -> bool {
    let name = files::name(file).to_ascii_lowercase();
    name == "cmakelists.txt" || name.ends_with(".cmake")
}

/// A command, with its arguments as they are written, less their quotes.
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub words: Vec<&'a str>,
    /// For one that opens a block or an arm: the index of the one that ends it.
    pub closer: Option<usize>,
}

impl<'a> Call<'a> {
    pub fn of(command: &'a Command, text: &'a [u8]) -> Self {
        let word = |it: &syntax::Argument| str::from_utf8(&text[it.content.clone()]).unwrap_or("?");
        let words = command.arguments.iter().map(word).collect();
        Self { name: &command.name, words, closer: command.closer }
    }

    pub fn first(&self) -> &'a str {
        self.words.first().copied().unwrap_or_default()
    }

    fn note(&self, needs: &mut Needs) {
        let has = |part: &str| self.words.iter().any(|word| word.to_lowercase().contains(part));
        needs.may_use_python = needs.may_use_python
            || self.name == "externalproject_add"
            || ["python", "pybind", "nanobind"].iter().any(|name| has(name))
            || self.words.iter().any(|word| word.ends_with(".py"));
        match self.name {
            "pkg_check_modules" | "pkg_search_module" | "pkg_get_variable" | "cmake_pkg_config" => {
                needs.uses_pkg_config |= has("python");
            }
            "execute_process" => {
                needs.uses_pkg_config |= (has("pkg-config") || has("pkg_config")) && has("python");
            }
            "add_custom_command" | "add_custom_target" => {
                let mut programs = self.words.windows(2).filter(|pair| pair[0] == "COMMAND");
                needs.no_launcher |= programs.any(|pair| launcher::has_makes_prefix(pair[1]));
            }
            "set" | "list" => {
                needs.adds_prefixes |= has("cmake_prefix_path") || has("cmake_program_path")
            }
            "find_program"
                if !self.words.iter().any(|it| *it == "HINTS" || it.starts_with("NO_")) =>
            {
                needs.unhinted_programs.insert(self.first().to_owned());
            }
            name if name.starts_with("find_") => {
                if let package @ ("pybind11" | "nanobind") = self.first() {
                    let rest = self.words[1..].iter().map(|word| (*word).to_owned()).collect();
                    needs.bindings.entry(package.to_owned()).or_insert(rest);
                }
            }
            _ => {}
        }
    }

    /// The code outside `root` that it names, where no more than a folder's variable is in the way.
    fn paths(&self, file: &Path, root: &Path) -> Vec<PathBuf> {
        let names_code = match self.name {
            "include" | "add_subdirectory" | "fetchcontent_declare" => true,
            "set" | "list" => self.words.iter().take(2).any(|word| *word == "CMAKE_MODULE_PATH"),
            _ => false,
        };
        let folder = file.parent().unwrap_or(root);
        let resolve = |word: &&str| match word.strip_prefix("${").and_then(|it| it.split_once("}/"))
        {
            Some((variable, rest)) if variable.starts_with("CMAKE_CURRENT_") => folder.join(rest),
            Some((variable, rest)) if variable.ends_with("_SOURCE_DIR") => root.join(rest),
            _ => folder.join(word),
        };
        let may_leave = |word: &&&str| word.contains("..") || Path::new(word).is_absolute();
        let words = self.words.iter().filter(|_| names_code).filter(may_leave);
        words
            .map(|word| files::real(&resolve(word)))
            .filter(|path| !path.starts_with(root))
            .collect()
    }
}
