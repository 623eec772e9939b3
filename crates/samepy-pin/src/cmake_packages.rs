//! The CMake packages that a Python's own packages ship.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use samepy_python::recognise::layout;
use samepy_python::{Interpreter, files};
use serde::{Deserialize, Serialize};

use crate::quote;

/// Deep enough for `PySide6/Qt/lib/cmake/Qt6`.
const DEEPEST: usize = 6;
/// Large folders that hold no package of use. CMake's own wheel is told by its modules' folder.
const BARREN: [&str; 7] =
    ["__pycache__", "include", "test", "tests", "examples", "node_modules", "Modules"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Package {
    pub folder: PathBuf,
    /// It is not named for the package that ships it, so it may be a copy of another project.
    pub is_bundled: bool,
    /// conda has built it against other libraries of the same prefix.
    #[serde(default)]
    pub is_condas: bool,
}

/// By the name that `find_package` takes.
pub(crate) type Packages = BTreeMap<String, Package>;

pub(crate) fn of(python: &Interpreter) -> Packages {
    let mut packages = Packages::new();
    let sites = python.search_path.iter().filter(|folder| files::is_site(folder));
    for top in sites.flat_map(|site| files::children(site)) {
        walk(&top, files::name(&top), 1, &mut packages);
    }
    // A venv that hides its base's packages hides their CMake packages too.
    if python.search_path.iter().any(|it| files::is_site(it) && it.starts_with(&python.base_prefix))
    {
        add_conda_packages(&python.base_prefix, &mut packages);
    }
    packages
}

/// A file of each package that builds compile against. It disappears when that is upgraded.
pub(crate) fn metadata_of_compiled(python: &Interpreter, packages: &Packages) -> Vec<PathBuf> {
    let is_compiled = |name: &str| {
        name == "numpy" || packages.keys().any(|it| it.replace('_', "-").eq_ignore_ascii_case(name))
    };
    let compiled = python.distributions().into_iter().filter(|it| is_compiled(&it.name));
    let files = compiled.map(|it| it.metadata.join("METADATA"));
    files.filter(|it| it.is_file() && !layout::is_build_environment(&quote::path(it))).collect()
}

fn walk(folder: &Path, owner: &str, depth: usize, packages: &mut Packages) {
    let mut below = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_str().unwrap_or_default();
        if name.ends_with("onfig.cmake") {
            add(&entry.path(), owner, false, packages);
        } else if entry.file_type().is_ok_and(|kind| !kind.is_file()) && !BARREN.contains(&name) {
            below.push(entry.path());
        }
    }
    below.sort();
    for folder in below.iter().filter(|_| depth < DEEPEST) {
        walk(folder, owner, depth + 1, packages);
    }
}

fn add(file: &Path, owner: &str, is_condas: bool, packages: &mut Packages) {
    let name = files::name(file);
    let Some(folder) = file.parent().filter(|folder| quote::check(folder).is_ok()) else { return };
    let names = match (name.strip_suffix("Config.cmake"), name.strip_suffix("-config.cmake")) {
        (Some(exact), _) => vec![exact.to_owned()],
        // This spelling serves the name in any case.
        (_, Some(lower)) => {
            let capital =
                lower.chars().take(1).flat_map(char::to_uppercase).chain(lower.chars().skip(1));
            let of_folder = folder
                .iter()
                .filter_map(|part| part.to_str())
                .filter(|part| part.eq_ignore_ascii_case(lower));
            let spellings = [lower.to_owned(), lower.to_uppercase(), capital.collect()];
            spellings.into_iter().chain(of_folder.map(str::to_owned)).collect()
        }
        _ => return,
    };
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
    let is_plain = |name: &String| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+".contains(c))
    };
    // The pin answers for Python itself.
    for name in names.into_iter().filter(|name| is_plain(name) && letters(name) != "python") {
        let is_bundled = !letters(owner).contains(&letters(&name));
        match packages.get_mut(&name) {
            Some(known) if is_bundled || !known.is_bundled => {
                known.is_condas |= is_condas && files::same(&known.folder, folder);
            }
            _ => {
                packages.insert(name, Package { folder: folder.to_owned(), is_bundled, is_condas });
            }
        }
    }
}

/// conda's record of an installed package.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CondaRecord {
    name: String,
    version: String,
    depends: Vec<String>,
    files: Vec<String>,
}

/// Those of the packages that depend on Python. A recipe may split its libraries off, as PyTorch's
/// does into `libtorch`; the Python part then asks for that package at its own version.
fn add_conda_packages(prefix: &Path, packages: &mut Packages) {
    let read = |file: &PathBuf| serde_json::from_slice(&std::fs::read(file).ok()?).ok();
    let records: Vec<CondaRecord> =
        files::children(&prefix.join("conda-meta")).iter().filter_map(read).collect();
    let asks_for = |record: &CondaRecord, name: &str, version: Option<&str>| {
        record.depends.iter().any(|dependency| {
            let mut words = dependency.split([' ', '=']).filter(|word| !word.is_empty());
            words.next() == Some(name) && version.is_none_or(|own| words.next() == Some(own))
        })
    };
    let bound: Vec<_> = records.iter().filter(|record| asks_for(record, "python", None)).collect();
    for record in &records {
        let is_part = |whole: &&CondaRecord| {
            whole.name == record.name
                || (whole.version == record.version
                    && asks_for(whole, &record.name, Some(&whole.version)))
        };
        let configs = record
            .files
            .iter()
            .filter(|file| file.ends_with("onfig.cmake") && !file.contains("/Modules/"));
        for file in configs.filter(|_| bound.iter().any(is_part)) {
            add(&prefix.join(file), &record.name, true, packages);
        }
    }
}
