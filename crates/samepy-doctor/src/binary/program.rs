//! A program that embeds Python.

use std::path::Path;

use memchr::memmem;
use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::files;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Abi, Owner, Part};
use samepy_report::{Finding, Place, Severity};

use super::loads::Load;
use super::{Loader, python_in_name};
use crate::report::Row;
use crate::rules;
use crate::wanted::Wanted;

pub struct Program {
    pub row: Row,
    pub findings: Vec<Finding>,
}

/// `None` if it asks for no libpython. `tree` is the installed tree that it is in.
pub fn examine(
    loader: &Loader,
    file: &Path,
    shown: &str,
    wanted: Option<&Wanted>,
    tree: Option<&Path>,
) -> Option<Program> {
    let built_with = built_with(file);
    let python = wanted.and_then(Wanted::named).map(|it| &it.owner).or(built_with.as_ref());
    let load = Load::of_program(loader, file, shown, python);
    let need = load.libpython()?;
    let abi = python_in_name(&need.name)?;
    let name = files::name(file);
    let mut findings = load.mixes(abi);
    findings.extend(load.missing(tree));
    match wanted.filter(|wanted| !wanted.accepts_abi(abi)) {
        Some(wanted) => {
            let message = format!("`{name}` embeds {abi}, and not {}", wanted.described());
            let finding =
                Finding::new(rules::WRONG, Severity::Error, message).at(Place::whole_file(shown));
            findings.push(finding.help("build it again with `samepy cmake --python`"));
        }
        None => findings.extend(python.and_then(|python| misses_venv(name, Some(file), python))),
    }
    let location = need.file().map_or(need.name.clone(), |file| path::normalised(&slashed(file)));
    Some(Program { row: row(abi, location, name), findings })
}

pub fn row(abi: Abi, location: String, name: &str) -> Row {
    Row {
        python: abi.to_string(),
        location,
        users: format!("embedded in {name}"),
        claims: Vec::new(),
    }
}

/// The Python of the build directory that a file lies in. It is not started.
pub fn built_with(file: &Path) -> Option<Owner> {
    let folder = file.ancestors().skip(1).find(|folder| folder.join(FILE_NAME).is_file())?;
    let cache = Cache::of_build(folder).ok()?;
    // The cache of a cross build names the build machine's interpreter.
    let tree = crate::targets::Tree { folder, cache: &cache, is_local: true };
    let names = [
        "SAMEPY_PINNED_EXECUTABLE",
        "_Python3_EXECUTABLE",
        "_Python_EXECUTABLE",
        "PYTHON_EXECUTABLE",
    ];
    let executable =
        names.iter().find_map(|name| cache.value(name)).filter(|it| Path::new(it).is_file())?;
    (!crate::targets::Toolchain::read(&tree).is_cross())
        .then(|| Owner::on_disk(&Part::Interpreter, executable))
}

/// An embedded interpreter knows nothing of the build. It works out its home from PATH.
pub fn misses_venv(name: &str, built: Option<&Path>, python: &Owner) -> Option<Finding> {
    let venv = python.environment.as_ref().filter(|_| python.is_venv())?;
    let spellings = [Some(venv.as_str()), python.executable.as_deref()];
    let is_told = |bytes: Vec<u8>| {
        spellings
            .iter()
            .flatten()
            .any(|it| memmem::find(&bytes, format!("{it}\0").as_bytes()).is_some())
    };
    let is_small =
        |file: &&Path| file.metadata().is_ok_and(|it| it.len() < super::object_file::LARGEST);
    if built.filter(is_small).and_then(|file| std::fs::read(file).ok()).is_some_and(is_told) {
        return None;
    }
    let message = format!(
        "`{name}` embeds Python, and will not see the packages of the venv {venv} unless that is active"
    );
    let help = "activate the venv before you start it; or set PyConfig.program_name to the venv's interpreter, \
        which `samepy_embed_python` of SamePython.cmake provides";
    Some(Finding::new(rules::EMBEDDED, Severity::Note, message).help(help))
}
