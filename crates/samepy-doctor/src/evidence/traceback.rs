//! A failed import in a log, followed on this machine if its files are here.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_python::recognise::path::{self, file_name, parent};
use samepy_python::recognise::{Abi, Owner, Part, Tag, interpreter_in, layout};
use samepy_python::{Host, files};

use super::import::{Attempt, Call};
use super::{Case, Logged};
use crate::claim::Claim;
use crate::machine::{Access, Machine, Python};
use crate::read::import::Reach;
use crate::read::log::Scene;

/// The rules whose messages a failed import gives.
const OF_IMPORTS: [&str; 7] = [
    "stale-cache",
    "missing-module",
    "missing-library",
    "missing-symbols",
    "older-library",
    "missing-entry-point",
    "mixed-bindings",
];

/// How it is known which Python printed a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Witness {
    /// Its command, or the files of its traceback.
    Text,
    /// `--python`.
    User,
    /// The configure found it, and a step may have run another.
    Search,
    /// It is only the likeliest on this machine.
    Shell,
}

pub struct Followed {
    pub python: Option<(Python, Witness)>,
    /// Whether nothing shows that the text is from another machine.
    pub may_be_local: bool,
    pub attempt: Option<Attempt>,
}

pub fn is_of_import(logged: &Logged) -> bool {
    OF_IMPORTS.contains(&logged.said.message().rule.as_str())
}

/// No Python is started. `budget` is how many imports may still be followed.
pub fn follow(case: &mut Case, host: &Host, wanted: Option<&Python>, budget: &mut usize) {
    let is_searched = |it: &&Claim| it.part == Part::Interpreter && it.consumer.family().is_some();
    let searched = case
        .claims
        .iter()
        .filter(is_searched)
        .map(|it| it.value.clone())
        .unique()
        .exactly_one()
        .ok();
    for logged in &mut case.messages {
        let is_of_import = is_of_import(logged);
        let scene = &logged.scene;
        let named =
            scene.command.iter().chain(&searched).chain(scene.frames.iter().map(|it| &it.0));
        let may_be_local = *budget > 0
            && named.filter(|it| path::is_absolute(it)).all(|it| Path::new(it).exists());
        let machine = Machine::new(host, if may_be_local { Access::Files } else { Access::Text });
        let is_bare = scene.command.as_ref().is_some_and(|it| !path::is_absolute(it));
        let python = (shown(scene, &machine, wanted).zip(Some(Witness::Text)))
            .or_else(|| {
                let found = searched.as_ref().filter(|_| !is_bare);
                Some((machine.identify(&Part::Interpreter, found?), Witness::Search))
            })
            .or_else(|| wanted.filter(|_| may_be_local).cloned().zip(Some(Witness::User)))
            .or_else(|| {
                (is_of_import && may_be_local)
                    .then(|| likeliest(logged, &machine))?
                    .zip(Some(Witness::Shell))
            });
        let runs_here = python.as_ref().filter(|_| is_of_import && may_be_local);
        let attempt = runs_here.and_then(|(python, _)| attempt(logged, host, python));
        *budget -= usize::from(may_be_local && (is_of_import || logged.said.package().is_some()));
        logged.followed = Some(Followed { python, may_be_local, attempt });
    }
}

/// The one on PATH, unless the module that was being loaded is tagged for another.
fn likeliest(logged: &Logged, machine: &Machine) -> Option<Python> {
    let tag = logged.said.value("FILE").and_then(|it| Tag::split(file_name(it)));
    let abi = tag.map(|(_, tag)| tag.abi()).unwrap_or_default();
    let default = machine.on_path(logged.scene.command.as_deref().unwrap_or("python3"));
    let installed = std::iter::once_with(|| samepy_python::executables(machine.host)).flatten();
    let others = installed
        .take_while(|_| abi.version.is_some())
        .map(|it| Python::unstarted(machine.host, &it));
    default.into_iter().chain(others).find(|it| it.details.is_some() && it.abi.agrees(abi))
}

/// The Python that the text itself shows to have run.
fn shown(scene: &Scene, machine: &Machine, wanted: Option<&Python>) -> Option<Python> {
    if let Some(command) = scene.command.as_ref().filter(|it| path::is_absolute(it)) {
        return Some(machine.identify(&Part::Interpreter, command));
    }
    let series_of = |file| path::ancestors(file).find(|it| layout::is_series_name(file_name(it)));
    let files = || scene.frames.iter().map(|it| it.0.as_str());
    // A site folder may be on PYTHONPATH, so it counts only in a prefix that has an interpreter.
    let prefixes = files().filter_map(layout::site_folder).filter_map(layout::site_prefix);
    let in_prefix = |prefix: &str| {
        let versioned = files().filter(|it| path::is_inside(it, prefix)).find_map(series_of);
        let versioned =
            versioned.map(|it| PathBuf::from(format!("{prefix}/bin/{}", file_name(it))));
        let executable =
            versioned.filter(|it| it.is_file()).or_else(|| interpreter_in(Path::new(prefix)))?;
        Some(machine.identify(&Part::Interpreter, &path::slashed(&executable)))
    };
    let environment = prefixes.filter(|_| machine.access != Access::Text).find_map(in_prefix);
    let stdlib = files().filter(|it| layout::site_folder(it).is_none()).find_map(series_of);
    let abi = stdlib.and_then(|it| Abi::of_name(file_name(it))).map(Abi::loosened);
    // A venv runs its base's standard library, and may see its packages.
    let could_be = |wanted: &&Python| {
        wanted.abi.agrees(abi.unwrap_or_default())
            && environment.as_ref().is_none_or(|it| !it.is_venv() && it.same_installation(wanted))
    };
    if machine.access != Access::Text && wanted.filter(could_be).is_some() {
        return None;
    }
    let base = stdlib.map(|it| parent(parent(it)).to_owned());
    let environment = environment.filter(|it| it.abi.agrees(abi.unwrap_or_default()));
    environment.or_else(|| Some(Owner { abi: abi?, base, ..Owner::default() }.into()))
}

fn attempt(logged: &Logged, host: &Host, python: &Python) -> Option<Attempt> {
    let frames = logged.scene.frames.iter().map(|(file, line)| (host.absolute(file), *line));
    let frames = frames
        .filter(|(file, _)| file.is_file())
        .map(|(file, line)| (place_of(&file), file, line))
        .collect_vec();
    let module = logged.said.value("FILE").map(|it| host.absolute(it)).filter(|it| it.is_file());
    let module = module.map(|file| (place_of(&file), file));
    // What the traceback has run was found somehow, and `python -c` starts in the working directory.
    let roots = frames.iter().map(|it| &it.0.0).chain(module.iter().map(|it| &it.0.0));
    let known = python
        .details
        .iter()
        .flat_map(|it| &it.search_path)
        .map(|it| files::real(it))
        .collect_vec();
    let mut first = roots.filter(|it| !known.contains(&files::real(it))).cloned().collect_vec();
    first.extend(frames.first().is_none_or(|it| !it.0.1.is_empty()).then(|| host.cwd.clone()));
    let mut attempt = Attempt::new(host, python, &first)?;
    for ((_, package), file, line) in &frames {
        attempt.run_until(file, package, *line);
    }
    let said = &logged.said;
    let dotted = |package: &str, leaf: &str| {
        [package, leaf].into_iter().filter(|it| !it.is_empty()).join(".")
    };
    let names = [
        said.value("NAME").map(str::to_owned),
        said.value("PACKAGE").zip(said.value("LEAF")).map(|(package, leaf)| dotted(package, leaf)),
        said.value("SYMBOL").and_then(|it| it.strip_prefix("PyInit_")).map(str::to_owned),
        module.map(|((_, package), file)| {
            dotted(&package, super::import::top_of(files::name(&file)))
        }),
    ];
    for name in names.iter().flatten().filter(|it| it.len() < 200) {
        attempt.import(name, &Call { reach: Reach::Always, by: None });
    }
    Some(attempt)
}

/// The entry of `sys.path` that leads to a file, and the file's package.
fn place_of(file: &Path) -> (PathBuf, String) {
    let folders = || file.ancestors().skip(1);
    let in_site = folders().position(files::is_site);
    let depth = in_site
        .unwrap_or_else(|| folders().take_while(|it| it.join("__init__.py").is_file()).count());
    let names = folders().take(depth).map(files::name).collect_vec();
    (folders().nth(depth).unwrap_or(file).to_owned(), names.iter().rev().join("."))
}
