//! Which file the linker takes for a library, and which Python that file is for.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use samepy_python::recognise::path::{self, file_name, real, slashed};
use samepy_python::recognise::{Abi, Part, interpreter_in, is_libpython, layout};

use super::build::Build;
use crate::read::binary::{Loader, python_in_name, uses_full_api};
use crate::read::generated::Linking;

/// Whatever these need is the C or C++ runtime's.
const RUNTIME: [&str; 9] =
    ["-lm", "-lc", "-ldl", "-lrt", "-lpthread", "-lutil", "-lstdc++", "-lgcc", "-lgcc_s"];

/// What a library on a link line turns out to be.
#[derive(Debug, Default)]
pub struct Library {
    /// The file, or the flag if no file was found.
    pub file: String,
    pub is_libpython: bool,
    /// The Pythons that it is shown to be built for, each with the name that shows it.
    pub built_for: Vec<(Abi, String)>,
}

pub struct Libraries<'a> {
    build: &'a Build<'a>,
    loader: Loader,
    known: HashMap<String, Rc<Library>>,
    /// Where each name is in each folder, if it is.
    searched: HashMap<(Rc<str>, Rc<str>, bool), Option<String>>,
    implicit: Option<Vec<Rc<str>>>,
}

impl<'a> Libraries<'a> {
    pub fn new(build: &'a Build<'a>) -> Self {
        let loader = Loader::new(build.machine.host);
        Self { build, loader, known: HashMap::new(), searched: HashMap::new(), implicit: None }
    }

    /// The file that the linker takes; the word itself if that can't be told.
    pub fn resolve(&mut self, word: &Rc<str>, linking: &Linking) -> String {
        if path::is_absolute(word) || !self.build.tree.is_local || RUNTIME.contains(&&**word) {
            return word.to_string();
        }
        let build = self.build;
        let implicit = self.implicit.get_or_insert_with(|| {
            let environment =
                build.machine.host.folders("LIBRARY_PATH").into_iter().map(|it| slashed(&it));
            build
                .generated
                .toolchain
                .link_folders()
                .into_iter()
                .chain(environment)
                .map(Into::into)
                .collect()
        });
        let mut folders = linking.folders.iter().chain(implicit.iter());
        let found = folders.find_map(|folder| {
            let key = (word.clone(), folder.clone(), linking.prefers_static);
            self.searched
                .entry(key)
                .or_insert_with(|| search(word, folder, linking.prefers_static))
                .clone()
        });
        found.unwrap_or_else(|| word.to_string())
    }

    pub fn examine(&mut self, word: &Rc<str>, linking: &Linking) -> Rc<Library> {
        if let Some(known) = self.known.get(&**word).filter(|_| path::is_absolute(word)) {
            return known.clone();
        }
        let file = self.resolve(word, linking);
        if !self.known.contains_key(&file) {
            self.known.insert(file.clone(), Rc::new(self.read(&file)));
        }
        self.known[&file].clone()
    }

    fn read(&self, file: &str) -> Library {
        let mut library = Library {
            file: file.to_owned(),
            is_libpython: is_libpython(file),
            built_for: Vec::new(),
        };
        // What a sub-build has made may date from before a switch. FetchContent's downloads do not.
        if library.is_libpython || (self.build.holds(file) && !file.contains("-src/")) {
            return library;
        }
        let mut names = vec![file_name(file).to_owned()];
        if self.build.tree.is_local && path::is_absolute(file) {
            let target = real(file);
            if is_libpython(&target) || matches!(file_name(file), "python3.lib" | "libpython3.so") {
                return Library { file: target, is_libpython: true, ..library };
            }
            names.push(file_name(&target).to_owned());
            names.extend(self.loader.linkage(Path::new(file)).and_then(|it| it.soname.clone()));
            let needs = self.loader.needs(Path::new(&target), None).into_iter();
            // In a cross build, what this machine's loader would find is no guide.
            names.extend(
                needs
                    .filter(|it| !self.build.is_cross || slashed(&it.by) == target)
                    .map(|it| it.name),
            );
        }
        library.built_for =
            names.into_iter().filter_map(|name| Some((python_in_name(&name)?, name))).collect();
        if library.built_for.is_empty() && self.build.tree.is_local && path::is_absolute(file) {
            library
                .built_for
                .extend(self.by_environment(file).map(|abi| (abi, file_name(file).to_owned())));
        }
        library
    }

    /// `libtorch_python.so` names no Python and needs none, but it is installed for one.
    fn by_environment(&self, file: &str) -> Option<Abi> {
        let file = real(file);
        let in_site =
            layout::site_folder(&file).and_then(|site| Abi::of_name(file_name(path::parent(site))));
        let in_conda = || {
            let prefix = Path::new(layout::prefix(&Part::Library, &file)?);
            let interpreter =
                interpreter_in(prefix).filter(|_| prefix.join("conda-meta").is_dir())?;
            Some(self.build.machine.identify(&Part::Interpreter, &slashed(&interpreter)).abi)
        };
        let abi = in_site.or_else(in_conda)?.loosened().without_patch();
        (!abi.agrees(self.build.own.as_ref()?.abi) && uses_full_api(Path::new(&file)))
            .then_some(abi)
    }
}

impl Library {
    pub fn part(&self) -> Part {
        if self.is_libpython { Part::Library } else { Part::Dependency }
    }
}

fn search(word: &str, folder: &str, prefers_static: bool) -> Option<String> {
    let names = match word.strip_prefix("-l").filter(|name| !name.starts_with(':')) {
        None => vec![word.trim_start_matches("-l:").to_owned()],
        // clang hands this on to MSVC's linker as a file's name.
        Some(name) if name.ends_with(".lib") => vec![name.to_owned()],
        Some(name) if prefers_static => vec![format!("lib{name}.a")],
        Some(name) => {
            let files = ["so", "dylib", "dll.a", "a"].map(|ending| format!("lib{name}.{ending}"));
            files.into_iter().chain([format!("{name}.lib"), format!("{name}.dll")]).collect()
        }
    };
    names.into_iter().map(|name| format!("{folder}/{name}")).find(|file| Path::new(file).is_file())
}
