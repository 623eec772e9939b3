//! What a compiler's flags mean for Python: whose headers win, and which macros change its ABI.

use std::collections::HashMap;
use std::path::Path;

use samepy_python::recognise::path::{file_name, parent};
use samepy_python::recognise::{Part, holds_headers, part_of};

use super::anchored;
use super::words::value_of;

/// Defining one of these by hand changes the layout of Python's objects, or the symbols it needs.
const ABI_MACROS: [&str; 4] = ["Py_DEBUG", "Py_REF_DEBUG", "Py_TRACE_REFS", "Py_GIL_DISABLED"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compilation {
    /// The first folder with a `Python.h`. Before it stand any with only a `pyconfig.h`, which Boost
    /// includes by itself. Later folders shadow nothing, and are left out.
    pub headers: Vec<String>,
    /// The first folder of each package, such as NumPy.
    pub packages: Vec<(Part, String)>,
    pub abi_macros: Vec<&'static str>,
    /// Whether `Py_GIL_DISABLED` is 0, which Windows' `pyconfig.h` takes for undefined.
    pub keeps_gil: bool,
    /// Whether `Py_LIMITED_API` is defined.
    pub is_limited: bool,
    /// Whether `Py_NO_LINK_LIB` is defined, so that the headers ask for no import library.
    pub names_no_library: bool,
    /// Whether `_DEBUG` is defined, which on Windows selects a debug Python.
    pub has_debug_runtime: bool,
    /// Whether a macro tells the code where an interpreter is.
    pub names_interpreter: bool,
}

#[derive(Clone)]
enum Folder {
    Headers,
    ConfigOnly,
    Package(Part),
    /// An upgrade may have moved it.
    LostPackage(Part),
    Other,
}

/// What each include folder has been found to hold.
pub struct Folders {
    known: HashMap<String, Folder>,
    is_local: bool,
}

impl Folders {
    pub fn new(is_local: bool) -> Self {
        Self { known: HashMap::new(), is_local }
    }

    pub fn holds_headers(&mut self, folder: &str) -> bool {
        matches!(self.classify(folder), Folder::Headers)
    }

    fn classify(&mut self, folder: &str) -> Folder {
        if let Some(known) = self.known.get(folder) {
            return known.clone();
        }
        let exists = |file: &str| Path::new(folder).join(file).exists();
        let kind = match part_of(folder) {
            _ if self.is_local && holds_headers(folder) => Folder::Headers,
            Some(Part::Headers) if !self.is_local || exists("Python.h") => Folder::Headers,
            Some(Part::Headers) if exists("pyconfig.h") => Folder::ConfigOnly,
            Some(part @ Part::Package(_)) if self.is_local && !exists("") => {
                Folder::LostPackage(part)
            }
            Some(part @ Part::Package(_)) => Folder::Package(part),
            _ => Folder::Other,
        };
        self.known.insert(folder.to_owned(), kind.clone());
        kind
    }
}

/// The compiler's lists of include folders, in the order in which it searches them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Forced,
    Quoted,
    Plain,
    Environment,
    System,
    After,
}

#[rustfmt::skip]
const OPTIONS: [(Rank, &[&str]); 5] = [
    (Rank::Plain, &["-I", "--include-directory", "--include-path"]),
    (Rank::System, &["-isystem", "-cxx-isystem", "-external:I", "/external:I", "-imsvc", "--system-include"]),
    (Rank::Quoted, &["-iquote"]),
    (Rank::After, &["-idirafter"]),
    (Rank::Forced, &["-include", "--include", "--pre-include", "-FI", "/FI"]),
];

impl Compilation {
    /// `None` if the flags bring in nothing of any Python.
    pub fn read<'a>(
        mut words: impl Iterator<Item = &'a str>,
        directory: &str,
        cpath: &[String],
        folders: &mut Folders,
    ) -> Option<Self> {
        let mut compilation = Self::default();
        let mut found = Vec::new();
        while let Some(word) = words.next() {
            // MSVC's options may start with a slash, as paths do elsewhere.
            let is_msvc = |letter| word.starts_with(letter) && !directory.starts_with('/');
            let msvc_include = is_msvc("/I").then_some((Rank::Plain, ["/I"].as_slice()));
            let mut options = OPTIONS.into_iter().chain(msvc_include);
            let include =
                options.find_map(|(rank, names)| Some((rank, value_of(word, names, &mut words)?)));
            if let Some((rank, value)) = include {
                let folder = match rank {
                    Rank::Forced if file_name(value) != "Python.h" || !value.contains('/') => {
                        continue;
                    }
                    Rank::Forced => anchored(parent(value), directory),
                    _ => anchored(value, directory),
                };
                match folders.classify(&folder) {
                    Folder::Other => {}
                    kind => found.push((rank, folder, kind)),
                }
            } else if let Some(definition) = value_of(word, &["-D", "/D"], &mut words) {
                compilation.names_interpreter |= definition.starts_with("SAMEPY_")
                    || ["bin/python", "python.exe"].iter().any(|it| definition.contains(it));
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                compilation.define(name, Some(value));
            } else if let Some(name) = value_of(word, &["-U", "/U"], &mut words) {
                compilation.define(name, None);
            } else if matches!(word, "-MDd" | "/MDd" | "-MTd" | "/MTd") {
                compilation.has_debug_runtime = true;
            }
        }
        if found.is_empty() {
            return None;
        }
        found.extend(cpath.iter().map(|it| (Rank::Environment, it.clone(), folders.classify(it))));
        // A folder that is also a system folder keeps only its place among those.
        let system: Vec<_> =
            found.iter().filter(|it| it.0 == Rank::System).map(|it| it.1.clone()).collect();
        found.retain(|it| {
            !matches!(it.0, Rank::Plain | Rank::Environment) || !system.contains(&it.1)
        });
        found.sort_by_key(|it| (matches!(it.2, Folder::LostPackage(_)), it.0));
        let mut has_headers = false;
        for (_, folder, kind) in found {
            match kind {
                Folder::Headers | Folder::ConfigOnly if !has_headers => {
                    has_headers = matches!(kind, Folder::Headers);
                    compilation.headers.push(folder);
                }
                Folder::Package(part) | Folder::LostPackage(part)
                    if compilation.packages.iter().all(|it| it.0 != part) =>
                {
                    compilation.packages.push((part, folder));
                }
                _ => {}
            }
        }
        Some(compilation)
    }

    fn define(&mut self, name: &str, value: Option<&str>) {
        let is_defined = value.is_some();
        match name {
            "_DEBUG" => self.has_debug_runtime = is_defined,
            "Py_LIMITED_API" => self.is_limited = is_defined,
            "Py_NO_LINK_LIB" => self.names_no_library = is_defined,
            "Py_GIL_DISABLED" => self.keeps_gil = value == Some("0"),
            _ => {}
        }
        if let Some(name) = ABI_MACROS.into_iter().find(|known| *known == name) {
            self.abi_macros.retain(|it| *it != name);
            self.abi_macros.extend(is_defined.then_some(name));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_headers_that_the_compiler_reaches_first_win() {
        for (flags, expected) in [
            ("-isystem /a/include/python3.9 -I /b/include/python3.8", "/b/include/python3.8"),
            ("-I/a/include/python3.9 -I/b/include/python3.8", "/a/include/python3.9"),
            (
                "-I/a/include/python3.9 -I/b/include/python3.8 -isystem/a/include/python3.9",
                "/b/include/python3.8",
            ),
            (
                "-idirafter /a/include/python3.9 -isystem ../include/python3.8/",
                "/include/python3.8",
            ),
            (
                "-I/a/include/python3.9 -include /b/include/python3.8/Python.h",
                "/b/include/python3.8",
            ),
        ] {
            let read = Compilation::read(flags.split(' '), "/build", &[], &mut Folders::new(false));
            assert_eq!(read.unwrap().headers, [expected], "{flags}");
        }
    }
}
