//! Commands that lead to other files: `include`, `add_subdirectory` and `configure_file`.

use super::known_packages::{self, Arrival};
use super::value::{self, ROOT, UNKNOWN, Value};
use super::{Body, Directory, Exit, Interpreter};
use crate::facts::{Doubt, Use, Word};
use crate::tree::{self, FileId, Site, Span};

/// Variables that name files for `project()` to include, and whether every call of it does.
const PROJECT_HOOKS: [(&str, bool); 3] = [
    ("CMAKE_PROJECT_INCLUDE_BEFORE", true),
    ("CMAKE_PROJECT_TOP_LEVEL_INCLUDES", false),
    ("CMAKE_PROJECT_INCLUDE", true),
];

impl Interpreter<'_> {
    /// The tree paths that a word may name. A value that branches left open names several.
    fn paths(&self, text: &str) -> impl Iterator<Item = String> {
        text.split(';').filter_map(|item| value::tree_path(&self.directory.path, item))
    }

    pub(super) fn cmake_file_exists(&mut self, text: &str) -> Option<bool> {
        let is_cmake = text.ends_with("/CMakeLists.txt") || text.ends_with(".cmake");
        let path = value::tree_path("", text).filter(|_| is_cmake && text.starts_with(ROOT))?;
        // What is missing here may be a submodule that others have.
        let folder_name = tree::split(tree::split(&path).0).1;
        match self.tree.file(&path) {
            None if known_packages::is_bindings(folder_name) => None,
            found => Some(found.is_some()),
        }
    }

    fn set_text(&mut self, name: &str, text: &str) {
        self.variables.set(name, Some(Value::assigned(text)));
    }

    pub(super) fn start_project(&mut self, site: Site, words: &[Word]) {
        let folder = format!("{ROOT}/{}", self.directory.path);
        self.set_text("PROJECT_SOURCE_DIR", &folder);
        let Some(name) = words.first() else { return };
        self.set_text("PROJECT_NAME", &name.text);
        self.variables
            .set_cached(&format!("{}_SOURCE_DIR", &*name.text), Some(Value::assigned(&folder)));
        self.variables.set_cached(
            &format!("{}_BINARY_DIR", &*name.text),
            Some(Value::assigned(&value::BUILD.to_string())),
        );
        let is_first = self.facts.name.is_none();
        self.facts.name.get_or_insert_with(|| name.text.to_string());
        let hooks = PROJECT_HOOKS.iter().filter(|hook| is_first || hook.1);
        let values: Vec<_> = hooks.filter_map(|it| self.variables.get(it.0).cloned()).collect();
        for value in values {
            let files: Vec<_> =
                self.paths(&value.text).filter_map(|path| self.tree.file(&path)).collect();
            for file in files {
                self.enter_file(site, file, false, |this| this.run_included(file));
            }
        }
    }

    fn run_file(&mut self, file: FileId, folder: &str) {
        let source = self.tree.source(file);
        self.facts.files.insert(file);
        if source.may_hide_python() {
            self.raise_doubt(Doubt::Anything);
        }
        let outer = self.variables.normal("CMAKE_CURRENT_LIST_DIR").cloned();
        self.set_text("CMAKE_CURRENT_LIST_DIR", &format!("{ROOT}/{folder}"));
        self.macro_arguments.push(Default::default());
        let versions = self.versions;
        self.run(file, 0..source.script.commands.len());
        self.versions = versions;
        self.macro_arguments.pop();
        self.variables.set("CMAKE_CURRENT_LIST_DIR", outer);
    }

    /// Runs a folder's CMakeLists.txt in the current scope.
    pub(super) fn run_directory(&mut self, file: FileId, path: &str) {
        let directory = Directory { path: path.to_owned(), scope: self.variables.depth() };
        let outer = std::mem::replace(&mut self.directory, directory);
        self.set_text("CMAKE_CURRENT_SOURCE_DIR", &format!("{ROOT}/{path}"));
        self.run_file(file, path);
        self.directory = outer;
    }

    pub(super) fn run_included(&mut self, file: FileId) {
        self.run_file(file, self.tree.source(file).folder());
    }

    /// Follows `site` into a file, whose policies stay its own unless `shares_policies`.
    pub(super) fn enter_file(
        &mut self,
        site: Site,
        file: FileId,
        shares_policies: bool,
        run: impl FnOnce(&mut Self),
    ) {
        let is_active = self.runs.get(&Body::File(file)).is_some_and(|runs| runs.active > 1);
        if is_active && !self.facts.trail.has_condition_since(self.step, site) {
            let name = &self.tree.source(file).path;
            return self.give_up(site, format!("this is a cycle: it leads back to {name}"));
        }
        let policies = self.policies;
        self.enter(site, Body::File(file), &[], |this| {
            run(this);
            Exit::Never
        });
        if !shares_policies {
            self.policies = policies;
        }
    }

    pub(super) fn add_subdirectory(&mut self, site: Site, words: &[Word]) {
        let Some(word) = words.first() else { return };
        let last_name = tree::split(word.text.trim_end_matches('/')).1.to_lowercase();

        let lists =
            |path: String| Some((self.tree.file(&tree::join(&path, "CMakeLists.txt")?)?, path));
        let Some((file, path)) = self.paths(&word.text).find_map(lists) else {
            let written = self.tree.text(word.span).to_lowercase();
            let name = crate::name::BINDINGS.into_iter().find(|name| written.contains(name));
            return self.load_package(site, name.unwrap_or(&last_name), Arrival::Source);
        };
        // The table says what these do more plainly than their own code.
        let mut projects =
            self.tree.sites(file).filter(|&it| &*self.tree.command(it).name == "project");
        let declared = projects.find_map(|it| self.tree.arguments(it).next()).map(|it| it.1);
        if let Some(name) = declared.filter(|name| known_packages::is_bindings(name)) {
            return self.load_package(site, &name, Arrival::Source);
        }
        self.enter_file(site, file, false, |this| {
            this.variables.push();
            this.run_directory(file, &path);
            this.variables.pop();
        });
    }

    pub(super) fn include(&mut self, site: Site, words: &[Word]) {
        let Some(word) = words.first() else { return };
        let has = |keyword| words.iter().any(|word| word.text == keyword);
        let file_name = tree::split(&word.text).1;
        let stem = file_name.trim_end_matches(".cmake");
        let is_module = word.text == stem;
        if stem == "SamePython" {
            return;
        }
        let is_cmakes = self.tree.text(word.span).starts_with("${CMAKE_ROOT}");
        if let Some(package) = stem.strip_prefix("Find").filter(|it| known_packages::is_python(it))
        {
            let by_path = self.paths(&word.text).find_map(|path| self.tree.file(&path));
            let own = by_path.or_else(|| self.module(stem, false)).filter(|_| !is_cmakes);
            return self.search_for(site, package, own, word, &[]);
        }
        let is_missing = || is_cmakes || self.tree.files_named(&format!("{stem}.cmake")).is_empty();
        if let Some(package) = known_packages::found_by(stem).filter(|_| is_missing()) {
            return self.load_package(site, &package, Arrival::Installed);
        }
        if is_cmakes {
            return;
        }
        let file = if is_module {
            // LLVM's modules are known, but are followed where the tree has them.
            let is_ours =
                !["CMake", "CPack", "CTest", "Check", "Find"].iter().any(|it| stem.starts_with(it));
            self.module(stem, is_ours)
                .or_else(|| self.paths(stem).find_map(|path| self.tree.file(&path)))
        } else {
            let by_path = self.paths(&word.text).find_map(|path| self.tree.file(&path));
            by_path.or_else(|| self.nearest(file_name).filter(|_| word.text.contains(UNKNOWN)))
        };
        match file {
            Some(file) => {
                self.enter_file(site, file, has("NO_POLICY_SCOPE"), |this| this.run_included(file))
            }
            None if known_packages::is_known_module(word.text.trim_end_matches(".cmake")) => {}
            None if self.tree.text(word.span).ends_with("_USE_FILE}") => {
                let written = self.tree.text(word.span).to_lowercase();
                let package = written.trim_start_matches("${").trim_end_matches("_use_file}");
                if !known_packages::is_unrelated(package) {
                    self.raise_doubt(Doubt::Package);
                }
            }
            None if has("OPTIONAL") && self.paths(&word.text).next().is_some() => {}
            None => {
                // A path most often leads to what the build generates, or to a submodule that is not there.
                let is_outside_module = !word.text.contains('/')
                    && !["ECM", "KDE"].iter().any(|it| stem.starts_with(it))
                    && !["Export", "Exports", "Targets"].iter().any(|it| stem.ends_with(it));
                if is_outside_module || stem.to_lowercase().contains("py") {
                    self.note_unseen_reader(site);
                }
                self.raise_doubt(Doubt::Anything);
            }
        }
    }

    /// A module on the module path. Where that is not known in full, or `is_ours` says that the
    /// module can't be CMake's, the nearest file of that name will do.
    pub(super) fn module(&self, name: &str, is_ours: bool) -> Option<FileId> {
        let file_name = format!("{name}.cmake");
        if self.tree.files_named(&file_name).is_empty() {
            return None;
        }
        let module_path = self.variables.get("CMAKE_MODULE_PATH").map_or("", |it| &it.text);
        let on_path =
            self.paths(module_path).find_map(|it| self.tree.file(&tree::join(&it, &file_name)?));
        let is_open = module_path.split(';').any(|item| item.contains(UNKNOWN) && item.len() > 1);
        on_path.or_else(|| self.nearest(&file_name).filter(|_| is_ours || is_open))
    }

    fn nearest(&self, file_name: &str) -> Option<FileId> {
        let here = self.directory.path.split('/');
        let shared = |&file: &FileId| {
            let source = self.tree.source(file);
            (
                source.path.split('/').zip(here.clone()).take_while(|(a, b)| a == b).count(),
                !source.foreign,
            )
        };
        self.tree.files_named(file_name).iter().copied().rev().max_by_key(shared)
    }

    pub(super) fn include_guard(&mut self, site: Site, words: &[Word]) -> Exit {
        let guard = format!("include_guard {}", self.tree.source(site.file).path);
        if self.variables.get(&guard).is_some_and(|value| !value.maybe) {
            return Exit::Always;
        }
        let depth = match words.first().map(|word| word.text.as_str()) {
            Some("GLOBAL") => 0,
            Some(_) => self.directory.scope,
            None => self.variables.depth(),
        };
        self.variables.set_at(depth, &guard, Some(Value::assigned("1")));
        Exit::Never
    }

    pub(super) fn configure(&mut self, site: Site, command: &str, words: &[Word]) {
        let Some(input) = words.first() else { return };
        let has = |keyword| words.iter().any(|word| word.text == keyword);
        if has("COPYONLY") {
            return;
        }
        let takes_braces = command == "configure_file" && !has("@ONLY");
        let Some(file) = self.paths(&input.text).find_map(|path| self.tree.file(&path)) else {
            self.facts.has_unknown_templates |= takes_braces && input.text.contains(UNKNOWN);
            return;
        };
        self.facts.templates.insert(file, self.visible_family());
        self.fill_in(site, Span::new(file, &(0..self.tree.source(file).bytes.len())), takes_braces);
    }

    /// Reads each `@NAME@` of a template, and perhaps each `${NAME}`.
    pub(super) fn fill_in(&mut self, site: Site, template: Span, takes_braces: bool) {
        let (file, source) = (template.file, self.tree.source(template.file));
        for mention in self.tree.mentions_in(template) {
            let (before, after) =
                (&source.bytes[..mention.range.start], &source.bytes[mention.range.end..]);
            let is_between =
                |open: &[u8], close: &[u8]| before.ends_with(open) && after.starts_with(close);
            if is_between(b"@", b"@") || (takes_braces && is_between(b"${", b"}")) {
                let span = Span::new(file, &mention.range);
                self.read(site, span, &self.tree.text(span), Use::Value);
            }
        }
    }
}
