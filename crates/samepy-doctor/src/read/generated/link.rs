//! What a linker is given.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use samepy_python::recognise::is_libpython;
use samepy_python::recognise::path::{file_name, real};

use super::anchored;
use super::words::value_of;

/// Options whose next word is no input.
#[rustfmt::skip]
const WITH_VALUE: [&str; 13] = [
    "-o", "-soname", "-h", "-install_name", "-rpath", "-rpath-link", "-R", "--out-implib",
    "--exclude-libs", "-bundle_loader", "-isysroot", "-MF", "-MT",
];

#[derive(Debug, Default)]
pub struct Linking {
    /// Each is an absolute path, a `-l` flag, or a bare `name.lib`.
    pub libraries: Vec<Rc<str>>,
    /// Those of `-L`, in order.
    pub folders: Vec<Rc<str>>,
    /// The targets whose objects it takes.
    pub objects_of: Vec<Rc<str>>,
    /// Whether `-l` may mean an archive although a shared library lies beside it.
    pub prefers_static: bool,
    /// Whether an option keeps the symbols of archives from being replaced at run time.
    pub binds_locally: bool,
}

/// One copy of each name: the targets of a large project link the same few hundred libraries.
#[derive(Default)]
pub struct Names(HashSet<Rc<str>>);

impl Names {
    fn shared(&mut self, name: &str) -> Rc<str> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name: Rc<str> = name.into();
            self.0.insert(name.clone());
            name
        })
    }
}

impl Linking {
    /// The first libpython of one version, which is the one that the linker takes symbols from.
    pub fn libpython(&self) -> Option<&Rc<str>> {
        self.libraries
            .iter()
            .find(|it| (it.contains("ython") || it.contains("pypy")) && is_libpython(it))
    }

    pub fn read<'a>(
        mut words: impl Iterator<Item = &'a str>,
        directory: &str,
        names: &mut Names,
    ) -> Self {
        let mut linking = Self::default();
        let mut is_static = false;
        let (mut frameworks, mut framework_folders) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let folder_options =
                ["-LIBPATH:", "-libpath:", "/LIBPATH:", "/libpath:", "-L", "--library-path"];
            linking.binds_locally |= word.starts_with('-')
                && ["Bsymbolic", "exclude-libs", "version-script", "dynamic-list"]
                    .iter()
                    .any(|it| word.contains(it));
            if word.ends_with(".o") || word.ends_with(".obj") {
                let owner = word.split_once(".dir/").map(|(folder, _)| file_name(folder));
                if let Some(owner) =
                    owner.filter(|it| linking.objects_of.last().is_none_or(|last| **last != **it))
                {
                    linking.objects_of.push(names.shared(owner));
                }
            } else if WITH_VALUE.contains(&word) {
                words.next();
            } else if matches!(word, "-framework" | "-weak_framework") {
                frameworks.extend(words.next().filter(|name| name.starts_with("Python")));
            } else if let Some(folder) = value_of(word, &["-F", "-iframework"], &mut words) {
                framework_folders.push(anchored(folder, directory));
            } else if matches!(word, "-Bstatic" | "-static" | "-Bdynamic") {
                is_static = word != "-Bdynamic";
            } else if let Some(folder) = value_of(word, &folder_options, &mut words) {
                linking.folders.push(names.shared(&anchored(folder, directory)));
            } else if let Some(name) = value_of(word, &["-l", "--library"], &mut words) {
                linking.prefers_static |= is_static && name.contains("python");
                linking.libraries.push(names.shared(&format!("-l{name}")));
            } else if is_library(word) {
                let is_searched = word.ends_with(".lib") && !word.contains('/');
                let file = if is_searched { word.to_owned() } else { anchored(word, directory) };
                linking.libraries.push(names.shared(&file));
            }
        }
        framework_folders.push("/Library/Frameworks".to_owned());
        for name in frameworks {
            // This is a link to the framework's current version.
            let mut files =
                framework_folders.iter().map(|it| format!("{it}/{name}.framework/{name}"));
            let file = files.find(|it| Path::new(it).exists());
            linking.libraries.extend(file.map(|file| names.shared(&real(file))));
        }
        linking
    }
}

fn is_library(word: &str) -> bool {
    let name = file_name(word);
    // MSVC's `/implib:name.lib` and its like name outputs.
    let is_option = word.starts_with('-') || (word.starts_with('/') && word.contains(':'));
    let endings = [".so", ".a", ".lib", ".dylib", ".tbd", ".dll", ".pyd"];
    !is_option
        && (endings.iter().any(|ending| name.ends_with(ending))
            || name.contains(".so.")
            || word.contains(".framework/"))
}
