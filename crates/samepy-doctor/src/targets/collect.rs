//! Gathering command lines into targets, whichever generator wrote them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use samepy_python::recognise::path::{file_name, parent, slashed};

use super::compile::Folders;
use super::link::Names;
use super::words::Flags;
use super::{Compilation, Kind, Linking, Source, Target, Targets, Tree, anchored, command};
use crate::shell::Shell;

/// Whose command line it is.
pub struct Step<'a> {
    pub target: &'a str,
    pub configuration: &'a Rc<str>,
    /// Where the command runs.
    pub directory: &'a str,
    pub source: Source,
}

pub struct Collector {
    pub shell: Shell,
    pub unread: Vec<String>,
    targets: Vec<Target>,
    places: HashMap<(String, Rc<str>), usize>,
    cpath: Vec<String>,
    folders: Folders,
    names: Names,
    /// Most targets see Python as the one before did.
    last: Rc<Compilation>,
}

impl Collector {
    pub fn new(tree: &Tree, cpath: &[PathBuf]) -> Self {
        Self {
            shell: tree.shell(),
            unread: Vec::new(),
            targets: Vec::new(),
            places: HashMap::new(),
            cpath: cpath.iter().map(|folder| slashed(folder)).collect(),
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
                folder: None,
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
    pub fn compile(&mut self, step: &Step, text: &str) -> bool {
        let flags = Flags::read(text, step.directory, self.shell);
        let words = flags.words.iter().map(AsRef::as_ref);
        let read = Compilation::read(words, step.directory, &self.cpath, &mut self.folders);
        self.note_unknown(step, flags.unknown);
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
        target.folder =
            (kind == Kind::Program).then(|| parent(&anchored(output, step.directory)).to_owned());
        (target.kind, target.output, target.linking) =
            (kind, file_name(output).to_owned(), linking);
    }

    pub fn command(&mut self, step: &Step, text: &str) {
        for run in command::runs(text, self.shell) {
            let known = &mut self.target(step).runs;
            if !known.contains(&run) {
                known.push(run);
            }
        }
    }

    fn note_unknown(&mut self, step: &Step, unknown: Vec<String>) {
        if !unknown.is_empty() {
            self.target(step).unknown_flags.extend(unknown);
        }
    }

    pub fn finish(self) -> Targets {
        Targets { all: self.targets, is_multi_config: false, unread: self.unread }
    }
}
