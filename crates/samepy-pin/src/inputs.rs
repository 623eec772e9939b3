//! What a build's cache variables ask for. One input of any family counts for all.

use std::path::Path;

use samepy_cmake::cache::has_value;
use samepy_cmake::command_line::{Definitions, swallowed_option};
use samepy_cmake::names::{Family, PLURALS, VARIABLES};
use samepy_python::recognise::holds_headers;
use samepy_python::{Build, Host, Implementation, Origin, Question, Request, Wish, files};

use crate::{Error, quote};

/// Every suffix that is read, in capitals. People also pass results, and `find_package`'s own `_ROOT`.
pub(crate) fn suffixes() -> impl Iterator<Item = String> {
    let inputs =
        VARIABLES.iter().filter(|variable| variable.is_input()).map(|variable| variable.suffix);
    inputs.chain(PLURALS.iter().map(|(_, plural)| *plural)).chain(["ROOT"]).map(str::to_uppercase)
}

/// What follows the family's prefix, in capitals: `PYTHON3_EXECUTABLE` means what it looks like.
pub(crate) fn suffix(name: &str) -> Option<String> {
    let name = name.to_uppercase();
    let after =
        |family: Family| name.strip_prefix(&family.prefix().to_uppercase())?.strip_prefix('_');
    Family::ALL.into_iter().find_map(after).map(str::to_owned)
}

/// Adds the roots that CMake's modules read from the environment.
pub fn read_environment(host: &Host, question: &mut Question) {
    for name in ["Python3_ROOT_DIR", "Python_ROOT_DIR", "Python3_ROOT", "Python_ROOT"] {
        let origin = Origin::Input { name: name.to_owned() };
        let wish =
            |root| Wish { origin: origin.clone(), request: Request::Root(root), optional: true };
        question.roots.extend(host.folders(name).into_iter().map(wish));
    }
}

/// Whether a library is named in the folder that cibuildwheel gives setuptools for another processor,
/// as it does for Windows on ARM64. No toolchain shows that this is a cross build.
pub(crate) fn names_target_library(host: &Host, definitions: &Definitions) -> bool {
    let settings = host.path_var("DIST_EXTRA_CONFIG").and_then(|file| files::text(&file));
    let folder = settings.iter().flat_map(|text| text.lines()).find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim() == "library_dirs").then(|| Path::new(value.trim()))
    });
    folder.is_some_and(|folder| {
        definitions.iter().any(|(name, value)| {
            suffix(name).is_some_and(|suffix| suffix.ends_with("LIBRARY"))
                && Path::new(value).parent().is_some_and(|it| files::same(it, folder))
        })
    })
}

/// Adds the wishes in `definitions` to a question. Returns warnings about those that can't be met.
pub(crate) fn read(
    host: &Host,
    definitions: &Definitions,
    question: &mut Question,
) -> Result<Vec<String>, Error> {
    // The toolchain is not known yet. With one, roots, headers and libraries may be the target's,
    // and say nothing about the host's Python.
    let may_cross = ["CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSTEM_NAME", crate::pin::TARGET_VARIABLE]
        .iter()
        .any(|name| definitions.contains_key(*name))
        || host.var("CMAKE_TOOLCHAIN_FILE").is_some()
        || names_target_library(host, definitions);
    let is_active = ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().any(|name| host.var(name).is_some());

    let mut warnings = Vec::new();
    for (name, value) in definitions.iter().filter(|(_, value)| has_value(value)) {
        if let Some(options) = swallowed_option(name, value) {
            let fault = Error::QuotedAsOne { name: name.clone(), options: options.to_owned() };
            match suffix(name).as_deref() {
                Some("EXECUTABLE" | "ROOT_DIR" | "ROOT") => return Err(fault),
                _ => warnings.push(fault.to_string()),
            }
        }
        let Some(suffix) = suffix(name) else { continue };
        let mut listed = value.split(';').map(|path| host.absolute(path));
        let path = listed.find(|path| path.exists()).unwrap_or_else(|| host.absolute(value));
        let (request, optional) = match (suffix.as_str(), value.to_uppercase().as_str()) {
            ("EXECUTABLE", _) => (Request::parse(value, host)?, false),
            ("ROOT_DIR" | "ROOT", _) => (Request::Root(path), may_cross),
            ("FIND_VIRTUALENV", "ONLY") if is_active => (Request::Active, false),
            ("FIND_VIRTUALENV", "ONLY") => {
                warnings
                    .push(format!("{name} is ONLY, but no venv or conda environment is active"));
                continue;
            }
            ("FIND_VIRTUALENV", "FIRST") => (Request::Active, true),
            ("FIND_VIRTUALENV", "STANDARD") => {
                question.ignore_active = true;
                continue;
            }
            // Scripts often pass a folder, or a library that sysconfig names and nobody ships.
            ("INCLUDE_DIR" | "INCLUDE_DIRS", _)
                if !may_cross && holds_headers(&quote::path(&path)) =>
            {
                (Request::Headers(path), false)
            }
            ("LIBRARY" | "LIBRARIES", _) if !may_cross && path.is_file() => {
                (Request::Library(path), false)
            }
            ("FIND_IMPLEMENTATIONS", "PYPY") => {
                (implementation(value, Implementation::PyPy), false)
            }
            ("FIND_IMPLEMENTATIONS", "CPYTHON") => {
                (implementation(value, Implementation::CPython), false)
            }
            ("FIND_ABI", flags) if !may_cross => match abi(flags) {
                Some(request) => (request, false),
                None => continue,
            },
            _ => continue,
        };
        // A request that every Python satisfies is not reported as the reason for the choice.
        if !matches!(
            request,
            Request::Build(Build {
                implementation: None,
                free_threaded: None,
                debug: None,
                versions: None,
                ..
            })
        ) {
            question.wishes.push(Wish {
                origin: Origin::Input { name: name.clone() },
                request,
                optional,
            });
        }
    }
    Ok(warnings)
}

fn implementation(text: &str, implementation: Implementation) -> Request {
    Request::Build(Build {
        text: text.to_owned(),
        implementation: Some(implementation),
        ..Build::default()
    })
}

/// The flags are debug, pymalloc, unicode and free-threaded, which is OFF if it is left out. CMake
/// ignores a value of any other form.
fn abi(text: &str) -> Option<Request> {
    let flag = |word| match word {
        "ON" | "TRUE" | "YES" | "Y" | "1" => Some(Some(true)),
        "OFF" | "FALSE" | "NO" | "N" | "0" => Some(Some(false)),
        "ANY" => Some(None),
        _ => None,
    };
    let (debug, free_threaded) = match text.split(';').map(flag).collect::<Option<Vec<_>>>()?[..] {
        [debug, _, _] => (debug, Some(false)),
        [debug, _, _, free_threaded] => (debug, free_threaded),
        _ => return None,
    };
    Some(Request::Build(Build { text: text.to_owned(), debug, free_threaded, ..Build::default() }))
}
