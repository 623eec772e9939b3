//! One extension module, or a binary that may be one.

use std::collections::BTreeSet;
use std::path::Path;

use samepy_python::recognise::{Abi, Tag, is_libpython, path};
use samepy_python::{Implementation, files};

use super::object_file::ObjectFile;
use super::stable_abi;
use crate::error::Problem;

const ENTRY_POINTS: [&str; 4] = ["PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_"];

pub struct Module {
    /// The file that findings point at: the module, or its wheel.
    file: String,
    /// Its file name, or its path in a wheel.
    pub label: String,
    /// What `import` calls it; `None` if no Python would import a file so named.
    pub name: Option<String>,
    pub tag: Tag,
    pub object: ObjectFile,
}

impl Module {
    pub fn open(name: &str, path: &Path) -> Result<Self, Problem> {
        let folder = path.parent().map_or("", files::name);
        let object = ObjectFile::open(path)?;
        Ok(Self::new(name, None, &format!("{folder}/{}", files::name(path)), object))
    }

    /// `path` ends in its folder and its file name.
    pub fn new(file: &str, member: Option<&str>, path: &str, object: ObjectFile) -> Self {
        let file_name = path::file_name(path);
        let (name, tag) = Tag::split(file_name).unzip();
        let name = name.map(|name| match name {
            "__init__" => path::file_name(path::parent(path)),
            _ => name,
        });
        Self {
            file: file.to_owned(),
            label: member.unwrap_or(file_name).to_owned(),
            name: name.map(str::to_owned),
            tag: tag.unwrap_or(Tag::Plain),
            object,
        }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// Whether it is not meant to be imported: a program, or a library that one links.
    pub fn may_be_program(&self) -> bool {
        let is_library = self.label.starts_with("lib") && self.entry_points().is_empty();
        self.tag == Tag::Plain && (is_library || (self.name.is_none() && !self.is_misnamed()))
    }

    pub fn entry_points(&self) -> Vec<&String> {
        let is_entry = |symbol: &&String| ENTRY_POINTS.iter().any(|lead| symbol.starts_with(lead));
        self.object.exports.iter().filter(is_entry).collect()
    }

    /// An interpreter, a libpython, or a program that links one statically.
    pub fn is_python_itself(&self) -> bool {
        self.name.is_none() && self.object.exports.contains("Py_Initialize")
    }

    /// Whether it exports the entry point for its file's name.
    pub fn is_importable(&self) -> bool {
        // Python puts `_` for `-`, and a debug build on Windows adds `_d` to the file's name.
        let Some(name) = self.name.as_ref().map(|it| it.replace('-', "_")) else { return false };
        let release = name.strip_suffix("_d").filter(|_| self.label.ends_with(".pyd"));
        let names = [name.as_str(), release.unwrap_or(&name)];
        let leads = ENTRY_POINTS.iter().chain(&["init", "_cffi_pypyinit_"]);
        let mut expected = leads.flat_map(|lead| names.map(|name| format!("{lead}{name}")));
        expected.any(|symbol| self.object.exports.contains(&symbol))
            || (!name.is_ascii() && self.entry_points().iter().any(|symbol| symbol.contains("U_")))
    }

    /// Whether it is a module, under a name that no Python imports.
    pub fn is_misnamed(&self) -> bool {
        let (file, entries) = (path::file_name(&self.label), self.entry_points());
        // A program that embeds Python exports the entry points of its built-in modules.
        let is_module = file.contains('.') && !file.ends_with(".exe")
            || entries.iter().any(|entry| entry.strip_prefix("PyInit_") == Some(file));
        self.name.is_none() && !entries.is_empty() && is_module
    }

    /// Whether it is meant for the stable ABI. On Windows such a module has no tag, and links python3.dll.
    pub fn is_stable(&self, is_in_stable_wheel: bool) -> bool {
        let links_stable =
            || self.object.needs.iter().any(|it| it.eq_ignore_ascii_case("python3.dll"));
        match self.tag {
            Tag::Stable { .. } => true,
            Tag::Plain => is_in_stable_wheel || links_stable(),
            Tag::Versioned(_) => false,
        }
    }

    /// `abi3t`, and `abi3` with a platform, came with 3.15.
    pub fn has_suffix_of_3_15(&self) -> bool {
        matches!(self.tag, Tag::Stable { .. }) && !self.label.ends_with(".abi3.so")
    }

    pub fn python_imports(&self) -> impl Iterator<Item = &String> {
        self.object.imports.iter().filter(|symbol| stable_abi::is_pythons(symbol))
    }

    pub fn mentions_python(&self) -> bool {
        self.tag != Tag::Plain
            || self.libpython().is_some()
            || self.python_imports().next().is_some()
            || !self.entry_points().is_empty()
    }

    /// The libpython of one version that it links. `python3.dll` and `libpython3.so` are of none.
    pub fn libpython(&self) -> Option<(&str, Abi)> {
        let library = self.object.needs.iter().find(|library| is_libpython(library))?;
        Some((library, super::python_in_name(library)?))
    }

    /// The one Python that can load it, as far as its name and links tell.
    pub fn abi(&self) -> Abi {
        self.tag.abi().or(self.libpython().map(|(_, abi)| abi).unwrap_or_default())
    }
}

/// Leaves out the libraries: those that others link, and those that do not look like modules.
pub fn modules_among<'a>(binaries: impl Iterator<Item = &'a Module> + Clone) -> Vec<&'a Module> {
    let needs = binaries.clone().flat_map(|binary| &binary.object.needs);
    let linked: BTreeSet<_> = needs.map(|library| path::file_name(library)).collect();
    let is_module = |binary: &&Module| {
        let name = path::file_name(&binary.label);
        let looks_so =
            binary.mentions_python() && (binary.tag != Tag::Plain || !name.starts_with("lib"));
        binary.is_importable()
            || ((looks_so || !binary.entry_points().is_empty()) && !linked.contains(name))
    };
    binaries.filter(is_module).collect()
}

/// The Pythons that load the stable ABI.
pub fn stable(free_threaded: bool) -> Abi {
    let free_threaded = (!free_threaded).then_some(false);
    Abi { implementation: Some(Implementation::CPython), free_threaded, ..Abi::default() }
}
