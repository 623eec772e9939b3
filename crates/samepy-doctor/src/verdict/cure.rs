//! The cause of a mix in a target, and the way out. A `fix:` line is always a command that mends it.

use std::path::Path;

use samepy_cmake::cache::Entry;
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::recognise::{Owner, Part, layout};
use samepy_report::Finding;

use super::Build;
use super::mix::Stray;
use super::origin::{Origin, position};
use crate::report::{distinct, explained};
use crate::shell::Shell;

/// `other` is the strays' Python, if a switch to it would leave no other fault.
pub fn explain(
    build: &Build,
    finding: Finding,
    strays: &[Stray],
    other: Option<&Owner>,
) -> Finding {
    let origins: Vec<_> = strays.iter().take(8).map(|stray| origin(build, stray)).collect();
    let from_cpath = |stray: &Stray| {
        build.machine.host.folders("CPATH").iter().any(|it| slashed(it) == stray.value)
    };
    let cause = |(stray, origin): (&Stray, &Origin)| match from_cpath(stray) {
        true => "the compiler's CPATH names it, and that outranks every -isystem".to_owned(),
        false => format!("it comes from {origin}"),
    };
    let causes = distinct(strays.iter().zip(&origins).map(cause));
    let pairs = || strays.iter().zip(&origins);
    let settings = pairs().map(|(stray, origin)| Some((origin, replacement(build, stray)?)));
    if let Some(arguments) = settings.collect::<Option<Vec<_>>>().and_then(|it| definitions(&it)) {
        let finding =
            explained(finding, &causes, Some(&build.command(&build.request(), &arguments)));
        return match pairs().find(|(_, origin)| origin.found_at.is_some()) {
            Some((stray, origin)) => finding.help(format!(
                "the fix mends this build directory; to mend the project, {}",
                advice(stray, origin)
            )),
            None => finding,
        };
    }
    // The pin steers pkg-config and `python3-config`, once their cached answers are dropped.
    let is_asked_for = |(stray, origin): (&Stray, &Origin)| {
        stray.part != Part::Dependency
            && !from_cpath(stray)
            && origin.written.is_none()
            && origin.settable().is_empty()
    };
    if !build.tree.cache.is_pinned() && !build.is_cross && pairs().all(is_asked_for) {
        let entries =
            origins.iter().flat_map(|origin| &origin.entries).map(|(entry, _)| entry.name.as_str());
        let checked = build.tree.cache.entries().map(|entry| entry.name.as_str()).filter(|name| {
            name.strip_prefix("__pkg_config_checked_")
                .is_some_and(|it| entries.clone().any(|entry| entry.starts_with(it)))
        });
        let drops: String = distinct(checked.chain(entries.clone()))
            .iter()
            .map(|name| format!("-U {} ", Shell::HERE.quote(name)))
            .collect();
        let advice =
            pairs().next().map(|(stray, origin)| advice(stray, origin)).unwrap_or_default();
        return explained(finding, &causes, Some(&build.command(&build.request(), &drops)))
            .help(format!("if that changes nothing, {advice}"));
    }
    let help = match pairs().next() {
        Some((stray, _)) if from_cpath(stray) => "take that folder off CPATH".to_owned(),
        Some((stray, origin)) => advice(stray, origin),
        None => String::new(),
    };
    // A path that the project spells out is a slip; a dependency is built for its Python for good.
    let is_dependency = |(stray, origin): (&Stray, &Origin)| {
        stray.part == Part::Dependency || origin.package().is_some()
    };
    let other =
        other.filter(|it| !build.is_cross && !it.abi.is_python2() && pairs().all(is_dependency));
    match other.map(|python| (python, interpreter_of(build, python, strays))) {
        Some((python, Some(interpreter))) => {
            explained(finding, &causes, Some(&build.command(&interpreter, ""))).help(format!(
                "the fix switches the build to {}; to keep this Python, {help}",
                python.abi
            ))
        }
        Some((python, None)) => explained(finding, &causes, None)
            .help(format!("{help}, or switch to {} with --python", python.abi)),
        None => explained(finding, &causes, None).help(help),
    }
}

impl Build<'_> {
    /// What `--python` must be to keep the build's Python.
    pub(super) fn request(&self) -> String {
        let venv = self.python.environment.clone().filter(|_| self.python.is_venv());
        let version = self.python.abi.version.map(|(major, minor)| format!("{major}.{minor}"));
        venv.or(self.python.executable.clone()).or(version).unwrap_or("python3".to_owned())
    }

    /// `arguments` are quoted, and each ends in a blank.
    pub(super) fn command(&self, python: &str, arguments: &str) -> String {
        let folder = self.tree.recorded();
        let shell = Shell::of_path(&folder);
        format!("samepy cmake --python {} {arguments}{}", shell.quote(python), shell.quote(&folder))
    }
}

fn origin<'a>(build: &Build<'a>, stray: &Stray) -> Origin<'a> {
    // CMake turns the path of a library that has no SONAME into a `-l` flag.
    let mut spellings = vec![stray.value.as_str(), stray.word.as_str()];
    match stray.part {
        // A package gives its libraries' paths from its own prefix.
        Part::Library | Part::Dependency => {
            spellings.extend(stray.word.strip_prefix("-l").or(Some(file_name(&stray.word))))
        }
        Part::Suffix => spellings
            .extend(stray.word.strip_prefix('.').and_then(|it| Some(it.rsplit_once('.')?.0))),
        _ => {}
    }
    Origin::of(build, &spellings)
}

/// What should stand in the stray's place, by the spelling that it has.
fn replacement(build: &Build, stray: &Stray) -> Option<impl Fn(&str) -> Option<String>> {
    let python = build.installation()?;
    let own = match stray.part {
        Part::Headers => slashed(python.include_dir.as_ref()?),
        Part::Library => slashed(python.library()?),
        Part::Suffix => python.extension_suffix.clone(),
        _ => return None,
    };
    let value = stray.value.clone();
    let (word, soabi, is_suffix) =
        (stray.word.clone(), python.soabi().to_owned(), stray.part == Part::Suffix);
    Some(move |spelling: &str| match spelling == word || spelling == value {
        true => Some(own.clone()),
        false if is_suffix => Some(soabi.clone()),
        // Any other spelling is a bare name, or the end of a path.
        false => word.starts_with("-l").then(|| own.clone()),
    })
}

/// The `-D` arguments that put each replacement into the entries that hold its stray.
pub fn definitions(settings: &[(&Origin, impl Fn(&str) -> Option<String>)]) -> Option<String> {
    let mut values: Vec<(&Entry, String)> = Vec::new();
    for (origin, replacement) in settings {
        for (entry, spelling) in Some(origin.settable()).filter(|it| !it.is_empty())? {
            let place = values.iter().position(|it| it.0.name == entry.name).unwrap_or_else(|| {
                values.push((entry, entry.value.clone()));
                values.len() - 1
            });
            let value = &mut values[place].1;
            let mut new = replacement(spelling)?;
            // The compiler's flags are one string, which a shell splits.
            if entry.name.contains("_FLAGS") && new.contains(' ') && !value.contains('"') {
                new = format!("\"{new}\"");
            }
            let mut done = 0;
            while let Some(at) = position(&value[done..], spelling).map(|at| done + at) {
                value.replace_range(at..at + spelling.len(), &new);
                done = at + new.len();
            }
        }
    }
    let argument = |(entry, value): &(&Entry, String)| {
        format!("-D{}={} ", Shell::HERE.quote(&entry.name), Shell::HERE.quote(value.trim()))
    };
    Some(values.iter().map(argument).collect())
}

fn advice(stray: &Stray, origin: &Origin) -> String {
    let own = stray.expected.abi.without_patch();
    match (origin.package(), &stray.part, origin.settable().first()) {
        (Some(package), ..) => {
            format!("use a {package} that is built for {own}, and name its folder in {package}_DIR")
        }
        (None, Part::Dependency, Some((entry, _))) => {
            format!("set {} to a build of that library for {own}", entry.name)
        }
        (None, Part::Dependency, None) => format!("link a build of that library for {own}"),
        (None, Part::Headers, _) => {
            "take that folder out, and link Python3::Module or use ${Python3_INCLUDE_DIRS}"
                .to_owned()
        }
        (None, Part::Library, _) => {
            "take that library out, and link Python3::Python, or Python3::Module for a module"
                .to_owned()
        }
        (None, ..) => {
            "take that suffix out, and use Python3_add_library(… WITH_SOABI) or ${Python3_SOABI}"
                .to_owned()
        }
    }
}

/// An installed interpreter of the strays' Python: beside its files, or else on PATH.
fn interpreter_of(build: &Build, python: &Owner, strays: &[Stray]) -> Option<String> {
    let (major, minor) = python.abi.version.filter(|_| build.tree.is_local)?;
    let flag = if python.abi.free_threaded == Some(true) { "t" } else { "" };
    let beside = strays.iter().filter_map(|stray| layout::prefix(&Part::Library, &stray.value));
    let prefixes = python.base.as_deref().into_iter().chain(beside).map(Path::new);
    let folders = prefixes.flat_map(|prefix| [prefix.join("bin"), prefix.to_owned()]);
    let names = [format!("python{major}.{minor}{flag}"), "python.exe".to_owned()];
    let programs = folders
        .chain(build.machine.host.folders("PATH"))
        .flat_map(|it| names.clone().map(|name| it.join(name)));
    programs.filter(|it| files::is_executable(it)).map(|it| slashed(&it)).find(|program| {
        let found = Owner::on_disk(&Part::Interpreter, program);
        path::is_absolute(program) && found.abi.version.is_some() && found.same_installation(python)
    })
}
