//! Why a search failed, where the Python itself can tell.

use std::path::Path;

use samepy_cmake::syntax;
use samepy_python::recognise::path::slashed;
use samepy_python::{Package, files};
use samepy_report::Finding;

use super::Trial;
use crate::report::explained;
use crate::{rules, walk};

/// Adds a cause and a way out to a reader's report of a failed search.
pub fn explain(trial: &Trial, finding: Finding) -> Finding {
    let is_failure = finding.rule == rules::NOT_FOUND && finding.fails();
    let Some(python) = trial.goal.probed.as_ref().filter(|_| is_failure) else { return finding };
    let names = |word: &str| finding.details.iter().any(|line| line.contains(word));
    let bindings = [("pybind11", &python.pybind11), ("nanobind", &python.nanobind)];
    let described = trial.goal.described();
    let pin = trial.pin_command(&trial.goal, "");
    // A cache does not record which searches were REQUIRED.
    let unsure =
        "if the project can do without it, something else stopped the configure: see its output";
    let (cause, fix, help) = match bindings.into_iter().find(|(name, _)| names(name)) {
        Some((name, Some(package))) => match rejection(trial, name, package) {
            Some(asked) => {
                let version = package.version.as_deref().unwrap_or("of an unknown version");
                let cause =
                    format!("{described} has {name} {version}, and the project asks for {asked}");
                (cause, None, format!("install a {name} that it accepts there, and then: {pin}"))
            }
            None => (
                format!("{name} is installed in {described}, but find_package does not look there"),
                Some(pin),
                unsure.to_owned(),
            ),
        },
        Some((name, None)) => (
            format!("{name} is not installed in {described}"),
            None,
            format!("install {name} there, and then: {pin}; {unsure}"),
        ),
        None if names("INCLUDE_DIR") && python.include_dir.is_none() => {
            let help = format!(
                "install them (python3-dev or python3-devel on Linux), and then: {pin}; {unsure}"
            );
            (format!("{described} has no headers"), None, help)
        }
        None if names("Cannot run the interpreter") || names("Cannot use the interpreter") => {
            let cause = format!(
                "{described} starts here, so PYTHONHOME, PYTHONPATH or LD_LIBRARY_PATH may have stopped it in the configure's shell"
            );
            (cause, Some(pin), unsure.to_owned())
        }
        None => return finding,
    };
    explained(finding.help(help), &[cause], fix.as_deref())
}

/// What the project asks for, if the search saw this package and turned its version down.
fn rejection(trial: &Trial, name: &str, package: &Package) -> Option<String> {
    let directory = trial.case.directory.as_ref()?;
    let major = |version: &str| version.split('.').next()?.parse::<u32>().ok();
    let own = package.version.as_deref().unwrap_or_default();
    let numbers = |version: &str| {
        version.split('.').map_while(|it| it.parse::<u32>().ok()).collect::<Vec<_>>()
    };
    // pybind11 serves a request for any older version, and nanobind only for one of its own major.
    let is_unmet = |asked: &String| {
        numbers(asked) > numbers(own)
            || (name == "nanobind" && !asked.contains("...") && major(asked) != major(own))
    };
    let sources = directory.cache.value("CMAKE_HOME_DIRECTORY").map(Path::new);
    let asked = sources.map(|sources| versions_asked(sources, name)).unwrap_or_default();
    let was_seen = || {
        // CMake 4.1 and later log each configuration file that they consider.
        let log = files::text(&directory.folder.join("CMakeFiles/CMakeConfigureLog.yaml"))
            .unwrap_or_default();
        let folder = package.build_dir.as_deref().map(slashed);
        let last = folder.and_then(|folder| {
            log.rsplit_once(&format!("path: \"{folder}/")).map(|it| it.1.to_owned())
        });
        trial.case.circumstances.is_pinned
            || last.is_some_and(|rest| {
                rest.lines().take(4).any(|it| it.contains("insufficient_version"))
            })
    };
    asked
        .into_iter()
        .find(is_unmet)
        .or_else(|| (package.is_usable() && was_seen()).then(|| "another version".to_owned()))
}

fn versions_asked(sources: &Path, package: &str) -> Vec<String> {
    let files =
        walk::files_below(sources, |_, name| name == "CMakeLists.txt" || name.ends_with(".cmake"));
    let texts = files
        .iter()
        .flatten()
        .filter(|it| it.is_file())
        .filter_map(|file| files::text(file))
        .filter(|it| it.contains(package));
    let in_text = |text: String| {
        let searches = syntax::parse(text.as_bytes())
            .commands
            .into_iter()
            .filter(|it| &*it.name == "find_package");
        let asked = searches.filter_map(|search| {
            let mut words = search.arguments.iter().filter_map(|it| text.get(it.content.clone()));
            words.next().filter(|name| *name == package).and(words.next()).map(str::to_owned)
        });
        asked.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())).collect::<Vec<_>>()
    };
    texts.flat_map(in_text).collect()
}
