//! Choosing where to start. A CMakeLists.txt that no outer one reaches is a project of its own if
//! it says so; any other code that nothing reaches is run detached, after its nearest project.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::speaks_of_python;
use super::value::{BUILD, CMAKE_MAJOR, CMAKE_MINOR, ROOT, UNKNOWN, Value};
use super::variables::Variables;
use super::{Body, Directory, Interpreter, known_packages};
use crate::facts::{Doubt, Facts, Policies, StepId, Versions, Word};
use crate::tree::{self, FileId, Kind, Source, Tree};

pub fn projects(tree: &Tree) -> Vec<Facts<'_>> {
    let mut roots = Roots {
        tree,
        interpreters: Vec::new(),
        by_folder: FxHashMap::default(),
        reached: FxHashSet::default(),
    };
    let mut orphans = Vec::new();
    for (folder, file) in tree.list_folders() {
        if roots.reached.contains(&file) {
            continue;
        }
        let declares =
            |site| matches!(&*tree.command(site).name, "project" | "cmake_minimum_required");
        if tree.sites(file).any(declares) || (folder.is_empty() && roots.interpreters.is_empty()) {
            let interpreter = roots.start(folder);
            interpreter.run_directory(file, folder);
            roots.note_reached(roots.interpreters.len() - 1);
        } else {
            orphans.push((file, Some(folder)));
        }
    }
    let modules =
        tree.sources().filter(|(_, source)| is_module(source)).map(|(file, _)| (file, None));
    for (file, folder) in orphans.into_iter().chain(modules) {
        roots.run_detached(file, folder);
    }
    roots.run_uncalled();
    roots.interpreters.into_iter().map(|interpreter| interpreter.facts).collect()
}

/// Many files named `*.cmake` are templates of C headers; those don't parse.
fn is_module(source: &Source) -> bool {
    match source.kind {
        Kind::Cmake => source.file_name() != "CMakeLists.txt" && source.script.errors.is_empty(),
        // It becomes a module in other people's builds.
        Kind::Template => source.script.commands.iter().any(|command| {
            let package = command.arguments.first().map(|it| &source.bytes[it.content.clone()]);
            command.name.starts_with("find_")
                && package.is_some_and(|it| known_packages::is_python(&String::from_utf8_lossy(it)))
        }),
        Kind::Driver(_) => false,
    }
}

struct Roots<'t> {
    tree: &'t Tree,
    interpreters: Vec<Interpreter<'t>>,
    by_folder: FxHashMap<&'t str, usize>,
    reached: FxHashSet<FileId>,
}

impl<'t> Roots<'t> {
    fn owner(&self, folder: &str) -> Option<usize> {
        tree::folders(folder).find_map(|folder| self.by_folder.get(folder)).copied()
    }

    fn start(&mut self, folder: &'t str) -> &mut Interpreter<'t> {
        let mut project = Facts::new(self.tree, folder);
        project.is_nested = self.owner(folder).is_some();
        let index = self.interpreters.len();
        self.by_folder.insert(folder, index);
        self.interpreters.push(Interpreter::new(project));
        &mut self.interpreters[index]
    }

    fn note_reached(&mut self, index: usize) {
        self.reached.extend(&self.interpreters[index].facts.files);
    }

    fn run_detached(&mut self, file: FileId, folder: Option<&'t str>) {
        let source = self.tree.source(file);
        let has_template = || {
            self.tree.sites(file).any(|site| {
                self.tree.command(site).name.starts_with("configure_")
                    && self.tree.arguments(site).next().is_some_and(|(_, input)| {
                        let relative = input.rsplit('}').next().unwrap_or_default();
                        let template = tree::join(source.folder(), relative);
                        let template = template.and_then(|it| self.tree.file(&it));
                        template.is_some_and(|it| !self.tree.source(it).mentions.is_empty())
                    })
            })
        };
        if source.foreign
            || self.reached.contains(&file)
            || !(speaks_of_python(&source.bytes) || has_template())
        {
            return;
        }
        let index = self.owner(source.folder()).unwrap_or_else(|| {
            self.start("");
            self.interpreters.len() - 1
        });
        let interpreter = &mut self.interpreters[index];
        let earlier = std::mem::take(&mut interpreter.facts.files);
        interpreter.aside(|this| match folder {
            Some(folder) => this.run_directory(file, folder),
            None => this.run_included(file),
        });
        let new = std::mem::replace(&mut interpreter.facts.files, earlier);
        interpreter.facts.files.extend(&new);
        self.reached.extend(new);
    }

    fn run_uncalled(&mut self) {
        let mut called: FxHashSet<Body> =
            self.interpreters.iter().flat_map(|it| it.runs.keys().copied()).collect();
        for interpreter in &mut self.interpreters {
            let mut routines: Vec<_> = interpreter.routines.values().flatten().copied().collect();
            routines.sort_by_key(|routine| (routine.site.file, routine.site.index));
            for routine in routines {
                let (site, body) = (routine.site, Body::Block(routine.site));
                let is_idle = !interpreter.runs.contains_key(&body) && called.insert(body);
                if is_idle && !self.tree.is_foreign(site.file) && !interpreter.is_dull(site) {
                    let anything = Word {
                        text: UNKNOWN.to_string().into(),
                        span: self.tree.span(site),
                        is_quoted: false,
                    };
                    interpreter.aside(|this| {
                        this.call_one(site, routine, &[anything]);
                    });
                }
            }
        }
    }
}

impl<'t> Interpreter<'t> {
    fn new(project: Facts<'t>) -> Self {
        let mut variables = Variables::new();
        let source = format!("{ROOT}/{}", project.folder);
        for (name, text) in [
            ("CMAKE_SOURCE_DIR", source.clone()),
            ("PROJECT_SOURCE_DIR", source),
            ("CMAKE_BINARY_DIR", BUILD.into()),
            ("CMAKE_CURRENT_BINARY_DIR", BUILD.into()),
            ("PROJECT_BINARY_DIR", BUILD.into()),
            ("CMAKE_VERSION", format!("{CMAKE_MAJOR}.{CMAKE_MINOR}.{UNKNOWN}")),
            ("CMAKE_MAJOR_VERSION", CMAKE_MAJOR.into()),
            ("CMAKE_MINOR_VERSION", CMAKE_MINOR.into()),
        ] {
            variables.set(name, Some(Value::assigned(&text)));
        }
        Self {
            tree: project.tree,
            directory: Directory { path: project.folder.to_owned(), scope: variables.depth() },
            facts: project,
            variables,
            routines: FxHashMap::default(),
            macro_arguments: Vec::new(),
            runs: FxHashMap::default(),
            followed: FxHashSet::default(),
            modules: FxHashMap::default(),
            policies: Policies::default(),
            pushed_policies: Vec::new(),
            versions: Versions::ALL,
            step: StepId::START,
            depth: 0,
            order: 0,
            doubt: Doubt::None,
            detached: false,
        }
    }

    /// Runs code after the project's end, and undoes what it did to variables.
    fn aside(&mut self, run: impl FnOnce(&mut Self)) {
        let saved = (self.policies, self.doubt);
        self.detached = true;
        self.go_back_to(StepId::START);
        self.versions.from = self.facts.minimum.map_or(self.versions.from, |it| it.0);
        let mark = self.variables.begin_arm();
        self.variables.push();
        run(self);
        self.variables.pop();
        self.variables.end_arm(mark);
        (self.policies, self.doubt) = saved;
    }
}
