//! Gathering command lines into targets, whichever generator wrote them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use samepy_python::recognise::path::{file_name, slashed};

use super::compile::Folders;
use super::link::Names;
use super::words::{Flags, Unknown};
use super::{
    Compilation, Kind, Linking, Object, Source, Target, Targets, Toolchain, Tree, anchored,
    command, words,
};
use samepy_report::Shell;

/// Whose command line it is.
pub struct Step<'a> {
    pub target: &'a str,
    pub configuration: &'a Rc<str>,
    /// Where the command runs.
    pub directory: &'a str,
    pub source: Source,
}

pub struct Collector<'a> {
    pub shell: Shell,
    pub unread: Vec<String>,
    targets: Vec<Target>,
    places: HashMap<(String, Rc<str>), usize>,
    cpath: Vec<String>,
    toolchain: &'a Toolchain,
    /// For each language, the headers that its compiler finds with no flag.
    implicit: HashMap<String, Option<Rc<str>>>,
    cmake_runs_in: Vec<String>,
    folders: Folders,
    names: Names,
    /// Most targets see Python as the one before did.
    last: Rc<Compilation>,
}

impl<'a> Collector<'a> {
    pub fn new(tree: &Tree, toolchain: &'a Toolchain, cpath: &[PathBuf]) -> Self {
        Self {
            shell: tree.shell(),
            unread: Vec::new(),
            targets: Vec::new(),
            places: HashMap::new(),
            cpath: cpath.iter().map(|folder| slashed(folder)).collect(),
            toolchain,
            implicit: HashMap::new(),
            cmake_runs_in: Vec::new(),
            folders: Folders::new(tree.is_local),
            names: Names::default(),
            last: Rc::default(),
        }
    }

    fn target(&mut self, step: &Step) -> &mut Target {
        let key = (step.target.to_owned(), step.configuration.clone());
        let place = *self.places.entry(key).or_insert(self.targets.len());
        if place == self.targets.len() {
            self.targets.push(Target {
                name: step.target.to_owned(),
                configuration: step.configuration.clone(),
                source: step.source.clone(),
                kind: Kind::Other,
                output: String::new(),
                file: String::new(),
                objects: Vec::new(),
                implicit_headers: None,
                compilations: Vec::new(),
                debug_sources: Vec::new(),
                linking: Linking::default(),
                runs: Vec::new(),
                unknown_flags: Vec::new(),
            });
        }
        &mut self.targets[place]
    }

    /// Returns whether the sources with these flags should be given to [`Self::debug_source`].
    pub fn compile(&mut self, step: &Step, language: &str, text: &str) -> bool {
        let flags = Flags::read(text, step.directory, self.shell);
        let words = flags.words.iter().map(AsRef::as_ref);
        let read = Compilation::read(words, step.directory, &self.cpath, &mut self.folders);
        self.note_unknown(step, flags.unknown);
        if read.as_ref().is_none_or(|it| it.headers.is_empty())
            && let Some(folder) = self.implicit_headers(language)
        {
            self.target(step).implicit_headers = Some(folder);
        }
        let Some(compilation) = read else { return false };
        if *self.last != compilation {
            self.last = Rc::new(compilation);
        }
        let compilation = self.last.clone();
        let known = &mut self.target(step).compilations;
        if !known.contains(&compilation) {
            known.reserve_exact(1);
            known.push(compilation);
        }
        self.last.has_debug_runtime && !self.last.headers.is_empty()
    }

    fn implicit_headers(&mut self, language: &str) -> Option<Rc<str>> {
        if !self.implicit.contains_key(language) {
            let mut folders =
                self.cpath.iter().cloned().chain(self.toolchain.include_folders(language));
            let found = folders.find(|it| self.folders.holds_headers(it));
            self.implicit.insert(language.to_owned(), found.map(Rc::from));
        }
        self.implicit.get(language)?.clone()
    }

    pub fn object(&mut self, step: &Step, object: Object) {
        self.target(step).objects.push(object);
    }

    pub fn debug_source(&mut self, step: &Step, file: &str) {
        let file = anchored(&file.replace('\\', "/"), step.directory);
        self.target(step).debug_sources.push(file);
    }

    pub fn link(&mut self, step: &Step, kind: Kind, output: &str, text: &str) {
        let flags = Flags::read(text, step.directory, self.shell);
        let words = flags.words.iter().map(AsRef::as_ref);
        let linking = Linking::read(words, step.directory, &mut self.names);
        self.note_unknown(step, flags.unknown);
        let target = self.target(step);
        target.file = anchored(output, step.directory);
        (target.kind, target.output, target.linking) =
            (kind, file_name(output).to_owned(), linking);
    }

    pub fn command(&mut self, step: &Step, text: &str) {
        // ExternalProject runs each step of a sub-build in that build's folder.
        if [" --build ", "$(MAKE)", " -G"].iter().any(|it| text.contains(it)) {
            let words: Vec<_> = words::split(command::without_cmd(text), self.shell).collect();
            let after = |lead| {
                words.iter().skip_while(move |it| *it != lead).skip(1).find(|it| *it != "/D")
            };
            let start =
                after("cd").map_or(step.directory.to_owned(), |it| anchored(it, step.directory));
            let named = after("-B").or(after("--build"));
            self.cmake_runs_in.push(named.map_or(start.clone(), |it| anchored(it, &start)));
        }
        for run in command::runs(text, self.shell) {
            let known = &mut self.target(step).runs;
            if !known.contains(&run) {
                known.push(run);
            }
        }
    }

    fn note_unknown(&mut self, step: &Step, unknown: Vec<Unknown>) {
        if !unknown.is_empty() {
            self.target(step).unknown_flags.extend(unknown);
        }
    }

    pub fn finish(self) -> Targets {
        Targets {
            all: self.targets,
            is_multi_config: false,
            unread: self.unread,
            cmake_runs_in: self.cmake_runs_in,
        }
    }
}
