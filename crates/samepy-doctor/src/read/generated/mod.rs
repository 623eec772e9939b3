//! What CMake generated for each target, reduced to what concerns Python.
//!
//! One reader for each kind of generator hands command lines to the [`Collector`]. None of them
//! walks the build tree, and each distinct folder costs at most a few `stat` calls.

mod collect;
mod command;
mod compile;
mod custom;
mod depfile;
mod file_api;
pub mod install;
mod link;
mod make;
mod ninja;
mod ninja_deps;
mod ninja_log;
mod records;
mod toolchain;
mod words;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use itertools::Itertools;
use samepy_cmake::cache::Cache;
use samepy_python::recognise::layout;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::{Host, files};

pub use command::{Run, program_at};
pub use compile::Compilation;
pub use file_api::prepare;
pub use link::Linking;
pub use records::Record;
pub use toolchain::Toolchain;
pub use words::Unknown;

use collect::Collector;
use samepy_report::Shell;

/// A build directory that CMake has configured.
pub struct Tree<'a> {
    pub folder: &'a Path,
    pub cache: &'a Cache,
    /// Whether the paths in its files are this machine's.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A shared library or a module.
    Shared,
    Program,
    /// A static or an object library, or a custom command.
    #[default]
    Other,
}

/// A line of a generated file.
#[derive(Clone, Debug)]
pub struct Source {
    pub file: Rc<Path>,
    pub line: usize,
}

/// A target in one configuration.
#[derive(Debug)]
pub struct Target {
    pub name: String,
    pub configuration: Rc<str>,
    pub source: Source,
    pub kind: Kind,
    /// The name of the file that it makes.
    pub output: String,
    /// The path of that file.
    pub file: String,
    /// Those that have a depfile. Ninja keeps its records in one place instead.
    pub objects: Vec<Object>,
    /// The headers that the compiler finds by itself, for a source whose flags lead to none.
    pub implicit_headers: Option<Rc<str>>,
    /// The distinct ways in which its sources see Python.
    pub compilations: Vec<Rc<Compilation>>,
    /// Its sources that are compiled against MSVC's debug runtime, with Python's headers.
    pub debug_sources: Vec<String>,
    pub linking: Linking,
    pub runs: Vec<Run>,
    pub unknown_flags: Vec<Unknown>,
}

#[derive(Debug)]
pub struct Object {
    pub file: String,
    pub depfile: String,
}

#[derive(Debug, Default)]
pub struct Targets {
    pub all: Vec<Target>,
    pub is_multi_config: bool,
    /// Why some or all of them could not be read.
    pub unread: Vec<String>,
    /// The folders that custom commands configure or build.
    pub cmake_runs_in: Vec<String>,
}

/// All that CMake wrote about a build.
pub struct Generated {
    pub targets: Targets,
    pub install: install::Rules,
    pub toolchain: Toolchain,
    /// Each distinct word, with the first test that has it.
    tests: Vec<(String, Source, Run)>,
}

/// A word of a command that belongs to some Python.
pub struct Step<'a> {
    pub runner: Runner<'a>,
    pub source: &'a Source,
    pub run: &'a Run,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner<'a> {
    Command(&'a str),
    Test(&'a str),
    Install,
}

impl std::fmt::Display for Runner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Command(target) => write!(f, "`{target}`"),
            Self::Test(name) => write!(f, "the test `{name}`"),
            Self::Install => f.write_str("an install step"),
        }
    }
}

impl Generated {
    pub fn read(tree: &Tree, host: &Host) -> Self {
        let cpath = if tree.is_local { host.folders("CPATH") } else { Vec::new() };
        let toolchain = Toolchain::read(tree);
        let targets = tree.targets(&toolchain, &cpath);
        Self { targets, install: install::read(tree), toolchain, tests: tree.tests() }
    }

    /// Less those with Python 2, which is often wanted beside Python 3.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.every_step().filter(|step| !layout::is_python2(&step.run.value))
    }

    pub fn every_step(&self) -> impl Iterator<Item = Step<'_>> {
        let commands = self.targets.all.iter().flat_map(|target| {
            let (runner, source) = (Runner::Command(&target.name), &target.source);
            target.runs.iter().map(move |run| Step { runner, source, run })
        });
        let tests = self.tests.iter().map(|(name, source, run)| Step {
            runner: Runner::Test(name),
            source,
            run,
        });
        let install = self.install.runs.iter().map(|(source, run)| Step {
            runner: Runner::Install,
            source,
            run,
        });
        commands
            .chain(tests)
            .chain(install)
            .unique_by(|step| (step.runner, &step.run.value, step.run.has_pins_path))
    }
}

/// How the targets of a generator are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reader {
    Ninja,
    Make,
    FileApi,
}

impl Reader {
    fn of(generator: &str) -> Self {
        // An IDE's name may stand first, as in `CodeBlocks - Ninja`.
        match generator.rsplit(" - ").next().unwrap_or(generator) {
            "Ninja" | "Ninja Multi-Config" => Self::Ninja,
            "Unix Makefiles" | "MinGW Makefiles" | "MSYS Makefiles" => Self::Make,
            _ => Self::FileApi,
        }
    }
}

impl Tree<'_> {
    fn generator(&self) -> &str {
        self.cache.value("CMAKE_GENERATOR").unwrap_or("Ninja")
    }

    /// Where CMake configured it.
    pub fn recorded(&self) -> String {
        self.cache.value("CMAKE_CACHEFILE_DIR").map_or_else(|| slashed(self.folder), str::to_owned)
    }

    /// Where a path that was recorded inside it is now.
    fn relocated(&self, recorded_path: &str) -> Option<PathBuf> {
        let rest = path::below(recorded_path, self.cache.value("CMAKE_CACHEFILE_DIR")?)?;
        Some(self.folder.join(rest.trim_start_matches('/')))
    }

    fn shell(&self) -> Shell {
        Shell::of_path(&self.recorded())
    }

    /// `cpath` holds the folders that the compiler's environment adds to every `-I`.
    fn targets(&self, toolchain: &Toolchain, cpath: &[PathBuf]) -> Targets {
        let mut collector = Collector::new(self, toolchain, cpath);
        let generator = self.generator();
        let read = match Reader::of(generator) {
            Reader::Ninja => ninja::read(self, &mut collector),
            Reader::Make => make::read(self, &mut collector),
            Reader::FileApi if file_api::has_reply(self) => file_api::read(self, &mut collector),
            // NMake's files and their like show at least how each source is compiled.
            Reader::FileApi if generator.contains("Makefiles") => make::read(self, &mut collector)
                .and(Err(format!("the link lines of the generator {generator} are not read"))),
            Reader::FileApi => Err(format!(
                "the files of the generator {generator} are not read, and CMake's file API has left no reply"
            )),
        };
        let mut targets = collector.finish();
        targets.is_multi_config = generator.contains("Multi-Config")
            || generator.starts_with("Visual Studio")
            || generator == "Xcode";
        targets.unread.extend(read.err());
        targets
    }

    /// The commands of its tests.
    fn tests(&self) -> Vec<(String, Source, Run)> {
        let folders = make::target_folders(self).unwrap_or_default();
        let mut directories: Vec<_> =
            folders.iter().filter_map(|it| it.parent()?.parent()).chain([self.folder]).collect();
        directories.sort();
        directories.dedup();
        let mut runs = Vec::new();
        for file in directories.iter().map(|directory| directory.join("CTestTestfile.cmake")) {
            let text = files::text(&file).unwrap_or_default();
            let file: Rc<Path> = file.into();
            for (text, line) in text.lines().zip(1..) {
                let Some(call) = text.trim_start().strip_prefix("add_test(") else { continue };
                let source = Source { file: file.clone(), line };
                let Some((name, command)) = call.trim_end_matches(')').split_once(" \"") else {
                    continue;
                };
                let name = name.trim_matches(['[', '=', ']', '"']);
                let named = command::runs(&format!("\"{command}"), Shell::Posix).into_iter();
                runs.extend(named.map(|run| (name.to_owned(), source.clone(), run)));
            }
        }
        runs.into_iter().unique_by(|(_, _, run)| run.value.clone()).collect()
    }

    /// When CMake last wrote the build's files.
    pub fn generated_at(&self) -> Option<SystemTime> {
        modified(&self.folder.join("CMakeFiles/TargetDirectories.txt"))
    }

    /// When the last configure began. From 3.24 on, each starts by making this folder again.
    pub fn started_at(&self) -> Option<SystemTime> {
        modified(&self.folder.join("CMakeFiles/pkgRedirects"))
    }

    /// The files that the configure read: the project's, and those of its packages.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let names = match Reader::of(self.generator()) {
            Reader::Ninja => ninja::inputs(self),
            Reader::Make => make::inputs(self),
            Reader::FileApi => file_api::inputs(self),
        };
        names.unwrap_or_default().iter().map(|name| self.folder.join(name)).collect()
    }
}

pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|it| it.modified()).ok()
}

/// Whether a path lies in a pin's folder, as the stand-ins for its Python's commands do.
pub fn is_pins(path: &str) -> bool {
    path.contains("/.samepy/")
}

const UNFINISHED: &str = "the configure did not get as far as writing them";

/// `name`, or else the file in `folder` that a relative `name` means.
fn anchored(name: &str, folder: &str) -> String {
    match path::is_absolute(name) {
        true => name.trim_end_matches('/').to_owned(),
        false => path::normalised(&format!("{folder}/{name}")),
    }
}
