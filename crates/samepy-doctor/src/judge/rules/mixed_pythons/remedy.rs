//! The finding for a target's strays: where each comes from, and the way out.

use std::path::Path;

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::recognise::{Owner, Part, layout};
use samepy_report::{Finding, Severity, display_path};

use super::RULE;
use super::targets::Stray;
use crate::judge::build::{Build, verb};
use crate::judge::cure::Setting;
use crate::judge::origin::{Origin, definitions, is_compilers, place};
use crate::judge::trial::Trial;
use crate::read::generated::{Record, Target};
use crate::text::listed;

/// One fix must mend all that comes from one Python, or the configure would stop again.
pub fn findings(trial: &Trial, build: &Build, strays: &[Stray]) -> Vec<Finding> {
    let mut groups: Vec<Vec<&Stray>> = Vec::new();
    for stray in strays {
        let is_alike = |first: &&Stray| first.python.same_installation(&stray.python);
        match groups.iter_mut().find(|group| group.first().is_some_and(is_alike)) {
            Some(group) => group.push(stray),
            None => groups.push(vec![stray]),
        }
    }
    // A switch helps only if it leaves no other fault, and suits what the user has asked for.
    let may_switch = groups.len() == 1 && trial.wanted.is_none() && trial.asks.is_empty();
    groups.iter().filter_map(|group| finding(trial, build, group, may_switch)).collect()
}

fn finding(trial: &Trial, build: &Build, strays: &[&Stray], may_switch: bool) -> Option<Finding> {
    let first = strays.first()?;
    let targets: Vec<_> = strays.iter().flat_map(|stray| stray.targets.iter().copied()).collect();
    let mut python = first.python.clone();
    strays.iter().for_each(|stray| python.learn(&stray.python));
    let parts = strays
        .iter()
        .filter(|it| it.part != Part::Dependency)
        .map(|it| it.part.to_string())
        .unique()
        .collect_vec();
    let predicate = if parts.is_empty() {
        let files: Vec<_> = strays.iter().map(|stray| file_name(&stray.value)).collect();
        format!("{} {}, built for {}", verb(&targets, "links", "link"), listed(&files), python.abi)
    } else {
        format!(
            "{} the {} of {}",
            verb(&targets, "gets", "get"),
            listed(&parts),
            python.described()
        )
    };
    let message = format!(
        "{} {predicate}, but {}",
        build.described(&targets),
        build.expectation(&first.expected)
    );
    let shown = |it: &Record| display_path(Path::new(&it.object), &build.machine.host.cwd);
    let objects = strays.iter().flat_map(|stray| &stray.records).map(shown).unique().collect_vec();
    let objects = (!objects.is_empty()).then(|| format!("compiled into: {}", listed(&objects)));
    let roads = strays.iter().take(8).map(|stray| (*stray, Road::of(build, stray))).collect_vec();
    let finding = RULE
        .finding(Severity::Error, message)
        .details(roads.iter().map(|(stray, _)| stray.detail()).chain(objects))
        .causes(roads.iter().map(|(_, road)| road.to_string()).unique());
    way_out(trial, build, finding, &roads, may_switch.then_some(&python))
}

/// How a stray gets into its targets.
enum Road<'a> {
    /// A cache entry, a package or a line of the project gives it to CMake.
    Cmake(Origin<'a>),
    /// The compiler reads this variable.
    Variable(&'static str),
    /// `CC` has it as an argument.
    Compiler,
    /// The `#include` at this `file:line` spells it out.
    Include(String),
    /// The compiler finds it with no flag.
    Implicit,
}

impl<'a> Road<'a> {
    fn of(build: &Build<'a>, stray: &Stray) -> Self {
        let names_it = |variable: &&str| {
            build
                .machine
                .host
                .folders(variable)
                .iter()
                .any(|it| files::same(it, Path::new(&stray.value)))
        };
        // CPATH outranks every -isystem, and the others come after all flags.
        let variables = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
        if let Some(variable) =
            variables.into_iter().take(if stray.is_in_flags { 1 } else { 3 }).find(names_it)
        {
            return Self::Variable(variable);
        }
        let origin = origin(build, stray);
        let is_implicit = |it: &&Target| it.implicit_headers.as_deref() == Some(&stray.value);
        match includer(build, stray) {
            _ if origin.entries.iter().any(|(entry, _)| is_compilers(entry)) => Self::Compiler,
            _ if stray.is_in_flags => Self::Cmake(origin),
            Some(place) => Self::Include(place),
            None if origin.written.is_some() && !stray.targets.iter().any(is_implicit) => {
                Self::Cmake(origin)
            }
            None => Self::Implicit,
        }
    }

    fn origin(&self) -> Option<&Origin<'a>> {
        match self {
            Self::Cmake(origin) => Some(origin),
            _ => None,
        }
    }

    fn advice(&self, stray: &Stray) -> String {
        match self {
            Self::Cmake(origin) => advice(stray, origin),
            Self::Variable(name) if stray.records.is_empty() => format!("take that folder off {name}"),
            Self::Variable(name) => format!("take that folder off {name}, and build with --clean-first"),
            Self::Compiler => "take that option out of CC or CXX, and configure with --fresh".to_owned(),
            Self::Include(_) => "include <Python.h> with no folder, and link Python3::Module".to_owned(),
            Self::Implicit => "link Python3::Module, take that folder out of the compiler's environment or wrapper, and build with --clean-first".to_owned(),
        }
    }
}

impl std::fmt::Display for Road<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Cmake(origin) => write!(f, "it comes from {origin}"),
            Self::Variable(name) => write!(f, "the compiler's {name} names it"),
            Self::Compiler => f.write_str("the compiler was named with it as an argument, as in CC=\"cc -I…\""),
            Self::Include(place) => write!(f, "the #include at {place} spells out its folder"),
            Self::Implicit => f.write_str(
                "no flag names it: the compiler had it from a wrapper, or from a variable such as CPATH or C_INCLUDE_PATH",
            ),
        }
    }
}

/// `other` is the strays' Python, if the build may be switched to it.
fn way_out(
    trial: &Trial,
    build: &Build,
    finding: Finding,
    roads: &[(&Stray, Road)],
    other: Option<&Owner>,
) -> Option<Finding> {
    let (first, road) = roads.first()?;
    let help = match &build.directory.sub_build {
        Some(own) => format!(
            "{}; then build {} again, or delete it if it is no longer used",
            road.advice(first),
            own.name
        ),
        None => road.advice(first),
    };
    let origins: Option<Vec<_>> =
        roads.iter().map(|(stray, road)| Some((*stray, road.origin()?))).collect();
    let Some(origins) = origins else { return Some(finding.help(help)) };
    let replacements =
        origins.iter().map(|(stray, origin)| Some((*origin, replacement(build, stray)?)));
    if let Some(settings) = replacements.collect::<Option<Vec<_>>>().and_then(|it| definitions(&it))
    {
        let finding = finding.cure(trial.cure_in(build, settings));
        return Some(match origins.iter().find(|(_, origin)| origin.found_at.is_some()) {
            Some((stray, origin)) => finding.help(format!(
                "the fix mends this build directory; to mend the project, {}",
                advice(stray, origin)
            )),
            None => finding,
        });
    }
    let is_steered = |(stray, origin): &(&Stray, &Origin)| {
        stray.part != Part::Dependency && a_pin_would_steer(trial, build, origin)
    };
    if origins.iter().all(is_steered) {
        // pkg-config is asked again only once its cached answers are dropped.
        let entries = origins
            .iter()
            .flat_map(|(_, origin)| &origin.entries)
            .map(|(entry, _)| entry.name.as_str());
        let checked = build.tree.cache.entries().map(|entry| entry.name.as_str()).filter(|name| {
            name.strip_prefix("__pkg_config_checked_")
                .is_some_and(|it| entries.clone().any(|entry| entry.starts_with(it)))
        });
        let drops =
            checked.chain(entries.clone()).map(|name| Setting::Unset(name.to_owned())).collect();
        return Some(
            finding
                .cure(trial.cure_in(build, drops))
                .help(format!("if that changes nothing, {help}")),
        );
    }
    // A path that the project spells out is a slip; a dependency is built for its Python for good.
    let is_dependency = |(stray, origin): &(&Stray, &Origin)| {
        stray.part == Part::Dependency || origin.package().is_some()
    };
    let other = other
        .filter(|it| !build.is_cross && !it.abi.is_python2() && origins.iter().all(is_dependency));
    let strays = origins.iter().map(|(stray, _)| *stray).collect_vec();
    Some(match other.map(|python| (python.abi, interpreter_of(build, python, &strays))) {
        Some((abi, Some(interpreter))) => finding
            .cure(Some(
                trial.cure_by_request(interpreter).set(build.directory.sub_build.as_deref(), []),
            ))
            .help(format!("the fix switches the build to {abi}; to keep this Python, {help}")),
        Some((abi, None)) => finding.help(format!("{help}, or switch to {abi} with --python")),
        None => finding.help(help),
    })
}

/// A value that nothing spells out was asked of a program, such as pkg-config or a bare `python3`.
pub fn a_pin_would_steer(trial: &Trial, build: &Build, origin: &Origin) -> bool {
    let is_asked_for = origin.written.is_none() && origin.settable().is_empty();
    is_asked_for && !trial.case.circumstances.is_pinned && !build.is_cross
}

/// The line, in what was read before the stray, that names its folder.
fn includer(build: &Build, stray: &Stray) -> Option<String> {
    let (record, folder) = (stray.records.first()?, format!("{}/", file_name(&stray.value)));
    let before = record.inputs.iter().take_while(|file| !path::is_inside(file, &stray.value));
    // What CMake generates, such as a precompiled header, follows from a line of the project.
    before.filter(|file| !file.contains("/CMakeFiles/")).find_map(|file| {
        let text = files::text(Path::new(&**file))?;
        let is_directive = |at: &usize| {
            let line = text[..*at].rsplit('\n').next().unwrap_or_default().trim_start();
            line.strip_prefix('#').is_some_and(|it| it.trim_start().starts_with("include"))
        };
        place(
            build,
            Path::new(&**file),
            &text,
            text.match_indices(&folder).map(|it| it.0).find(is_directive)?,
        )
    })
}

fn origin<'a>(build: &Build<'a>, stray: &Stray) -> Origin<'a> {
    let header = format!("{}/Python.h", stray.value);
    // CMake turns the path of a library that has no SONAME into a `-l` flag.
    let mut spellings = vec![stray.value.as_str(), stray.word.as_str()];
    match stray.part {
        // A package gives its libraries' paths from its own prefix.
        Part::Library | Part::Dependency => {
            spellings.extend(stray.word.strip_prefix("-l").or(Some(file_name(&stray.word))))
        }
        Part::Suffix => spellings
            .extend(stray.word.strip_prefix('.').and_then(|it| Some(it.rsplit_once('.')?.0))),
        _ => spellings.push(&header),
    }
    spellings.extend(path::ancestors(&stray.value).find(|it| it.ends_with(".framework")));
    Origin::of(build, &spellings)
}

/// What should stand in the stray's place, by the spelling that it has.
fn replacement(build: &Build, stray: &Stray) -> Option<impl Fn(&str) -> Option<String>> {
    let python = build.installation().filter(|_| !stray.value.contains(".framework/"))?;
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
fn interpreter_of(build: &Build, python: &Owner, strays: &[&Stray]) -> Option<String> {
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
