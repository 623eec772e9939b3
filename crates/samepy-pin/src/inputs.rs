//! What a build's cache variables ask for. One input of any family counts for all.

use std::path::Path;

use samepy_cmake::cache::has_value;
use samepy_cmake::command_line::Definitions;
use samepy_cmake::names::{Family, PLURALS, VARIABLES};
use samepy_python::{Build, Host, Implementation, Origin, Question, Request, Wish};

use crate::Error;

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

/// Adds the wishes in `definitions` to a question.
pub(crate) fn read(
    host: &Host,
    definitions: &Definitions,
    question: &mut Question,
) -> Result<(), Error> {
    // Then roots, headers and libraries may be the target's, and say nothing about the host's Python.
    let may_cross = ["CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSTEM_NAME"]
        .iter()
        .any(|name| definitions.contains_key(*name))
        || host.var("CMAKE_TOOLCHAIN_FILE").is_some();

    for (name, value) in definitions.iter().filter(|(_, value)| has_value(value)) {
        let Some(suffix) = suffix(name) else { continue };
        let mut listed = value.split(';').map(|path| host.absolute(path));
        let path = listed.find(|path| path.exists()).unwrap_or_else(|| host.absolute(value));
        let (request, optional) = match (suffix.as_str(), value.to_uppercase().as_str()) {
            ("EXECUTABLE", _) => (Request::parse(value, host)?, false),
            ("ROOT_DIR" | "ROOT", _) => (Request::Root(path), may_cross),
            ("FIND_VIRTUALENV", "ONLY") => (Request::Active, false),
            ("FIND_VIRTUALENV", "FIRST") => (Request::Active, true),
            ("FIND_VIRTUALENV", "STANDARD") => {
                question.ignore_active = true;
                continue;
            }
            // Scripts often pass a folder, or a library that sysconfig names and nobody ships.
            ("INCLUDE_DIR" | "INCLUDE_DIRS", _) if !may_cross && is_headers(&path) => {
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
            ("FIND_ABI", flags) if !may_cross => (abi(flags), false),
            _ => continue,
        };
        // A wish that any Python meets must not claim the choice.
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
    Ok(())
}

pub(crate) fn is_headers(folder: &Path) -> bool {
    folder.join("Python.h").is_file()
}

fn implementation(text: &str, implementation: Implementation) -> Request {
    Request::Build(Build {
        text: text.to_owned(),
        implementation: Some(implementation),
        ..Build::default()
    })
}

/// The flags are debug, pymalloc, unicode and free-threaded; each is ON, OFF or ANY.
fn abi(flags: &str) -> Request {
    let flag = |place| match flags.split(';').nth(place)? {
        "ON" | "TRUE" | "YES" | "Y" | "1" => Some(true),
        "ANY" => None,
        _ => Some(false),
    };
    Request::Build(Build {
        text: flags.to_owned(),
        debug: flag(0),
        free_threaded: flag(3),
        ..Build::default()
    })
}
