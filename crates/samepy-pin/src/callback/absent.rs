//! Inputs of a search that name no file: whether the Python's own may stand in, and who set them.

use std::path::Path;

use samepy_cmake::syntax;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Abi, Part, holds_headers, is_libpython, layout, may_name_python};
use samepy_python::{Installation, files};

use super::Details;
use crate::facts::Code;
use crate::quote;

struct Input<'a> {
    name: &'a str,
    value: &'a str,
    is_passed: bool,
}

/// Sets `answer_replaced` and `answer_replacements`, a list of names and one of files, and `answer_absent`, the warning.
pub(super) fn answer(details: &Details, python: Option<&Installation>, answer: &mut Code) {
    let (mut names, mut replacements, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in details.all("needed").filter_map(|text| text.split_once('=')) {
        let input = Input { name, value, is_passed: details.all("passed").any(|it| it == name) };
        let Some(fault) = input.fault() else { continue };
        // What the build makes or unpacks for itself may be yet to come.
        let is_projects = details.all("own_folder").any(|folder| path::is_inside(value, folder));
        // A project may also name nothing on purpose, to make a search fail.
        let is_pythons = may_name_python(value) || path::file_name(value) == "include";
        if !input.is_passed && !is_pythons {
            continue;
        }
        let own = python.and_then(|python| {
            let is_meant = input.is_of(python) || (!input.is_passed && !is_projects);
            input.counterpart(python).filter(|_| is_meant)
        });
        // The search passes over a folder with no headers.
        if own.is_none() && Path::new(value).exists() {
            continue;
        }
        let setter = match input.is_passed {
            true => "It was passed to CMake.".to_owned(),
            false => format!("It is set by {}.", setter(details, name)),
        };
        let outcome = own.map_or(String::new(), |it| {
            format!(" The search gets the pinned Python's, {}.", it.display())
        });
        warnings.push(format!("{name} is {value}, which {fault}. {setter}{outcome}"));
        names.extend(own.and(Some(name)));
        replacements.extend(own.map(quote::path));
    }
    answer.set_list("answer_replaced", names);
    answer.set_list("answer_replacements", replacements);
    answer.set("answer_absent", warnings.join(" "));
}

impl Input<'_> {
    fn is_library(&self) -> bool {
        self.name.ends_with("_LIBRARY")
    }

    fn is_numpy(&self) -> bool {
        self.name.ends_with("_NumPy_INCLUDE_DIR")
    }

    fn fault(&self) -> Option<&'static str> {
        match Path::new(self.value).exists() {
            false => Some("does not exist"),
            true => (!self.is_library() && !self.is_numpy() && !holds_headers(self.value))
                .then_some("holds no Python.h"),
        }
    }

    /// The Python's own file of this kind, unless the input's name is for another version.
    fn counterpart<'a>(&self, python: &'a Installation) -> Option<&'a Path> {
        let (part, own) = match self {
            _ if self.is_library() => (Part::Library, python.library()),
            _ if self.is_numpy() => {
                return python.numpy.as_ref().filter(|it| it.is_usable())?.build_dir.as_deref();
            }
            _ => (Part::Headers, python.include_dir.as_deref()),
        };
        own.filter(|_| {
            layout::abi(&part, self.value).loosened().without_patch().agrees(Abi::of(python))
        })
    }

    /// Whether a script could have got it by asking this Python. Anything else may be a typo.
    fn is_of(&self, python: &Installation) -> bool {
        if self.is_numpy() {
            return self.value.ends_with("core/include")
                && (layout::is_build_environment(self.value) || is_within(python, self.value));
        }
        let (folder, name) = (path::parent(self.value), path::file_name(self.value));
        let series = Abi::of(python).series().unwrap_or_default();
        let is_headers = name.eq_ignore_ascii_case("include")
            || (path::file_name(folder) == "include"
                && name.trim_end_matches(['d', 'm']) == series);
        let is_well_named = match self.is_library() {
            true => {
                is_libpython(self.value)
                    && [".a", ".so", ".so.1.0", ".dylib", ".lib"]
                        .iter()
                        .any(|it| name.ends_with(it))
            }
            false => is_headers,
        };
        let is_usual_folder = matches!(path::file_name(folder), "lib" | "libs" | "include")
            || Path::new(folder).is_dir();
        let is_in_prefix = is_within(python, self.value) && is_usual_folder;
        let recorded = if self.is_library() { folder } else { self.value };
        is_well_named
            && (is_in_prefix
                || layout::is_build_environment(self.value)
                || is_recorded(python, recorded))
    }
}

fn is_within(python: &Installation, file: &str) -> bool {
    let prefixes = [&python.prefix, &python.base_prefix];
    prefixes
        .iter()
        .any(|it| path::is_inside(file, &slashed(it)) || path::is_inside(file, &path::real(it)))
}

/// A Python that has been moved, or was built elsewhere, still gives the folders of its build.
fn is_recorded(python: &Installation, folder: &str) -> bool {
    let records = files::children(&python.paths.stdlib).into_iter();
    let texts = records
        .filter(|it| files::name(it).starts_with("_sysconfigdata"))
        .filter_map(|it| files::text(&it));
    texts.into_iter().any(|text| {
        text.contains(&format!("'{folder}'")) || text.contains(&format!("\"{folder}\""))
    })
}

/// The innermost of the files that have led to the search which sets the variable.
pub(super) fn setter(details: &Details, name: &str) -> String {
    let in_file = |file: &str| {
        let text = files::text(Path::new(file))?;
        let commands = syntax::parse(text.as_bytes()).commands;
        let mut firsts =
            commands.iter().filter(|it| &*it.name == "set").filter_map(|it| it.arguments.first());
        let first = firsts.find(|it| text.get(it.content.clone()) == Some(name))?;
        Some(format!("{file}:{}", text.get(..first.content.start)?.matches('\n').count() + 1))
    };
    let files: Vec<_> = details.all("caller").collect();
    files
        .into_iter()
        .rev()
        .find_map(in_file)
        .unwrap_or("the project, or a package that it loads".to_owned())
}
