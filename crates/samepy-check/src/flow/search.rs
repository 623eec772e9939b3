//! `find_package`, and what a search for Python leaves behind.

use samepy_cmake::names::{Family, LEGACY_EXTRAS, Part, Role, VARIABLES, Variable};

use super::Interpreter;
use super::known_packages::{self, Arrival};
use super::value::{self, MAJOR, MINOR, PATCH, Value};
use crate::facts::{Doubt, Module, Request, Search, Searcher, Word};
use crate::name;
use crate::tree::{FileId, Site};

/// Set beside a search's results, in the same scope, to say which family's are in sight.
const VISIBLE: &str = "visible family";

impl Interpreter<'_> {
    pub(super) fn find_package(&mut self, site: Site, words: &[Word]) {
        let Some((package, rest)) = words.split_first() else { return };
        if known_packages::is_python(&package.text) {
            let own = self.module(&format!("Find{}", &*package.text), false);
            return self.search_for(site, &package.text, own, package, rest);
        }
        self.facts.packages.insert(package.text.to_lowercase());
        if !value::is_known(&package.text) {
            // `${name}` is one of a few that the branches left open, or may be anything.
            let is_python =
                words.iter().any(|word| word.text.split(';').any(known_packages::is_python))
                    || self.tree.text(package.span).to_lowercase().contains("py");
            return self.raise_doubt(if is_python { Doubt::Anything } else { Doubt::Package });
        }
        let wants_config =
            rest.iter().any(|word| word.text == "CONFIG" || word.text == "NO_MODULE");
        let own = self.module(&format!("Find{}", &*package.text), false).filter(|_| !wants_config);
        match own.filter(|&file| file != site.file) {
            Some(file) => self.enter_file(site, file, false, |this| this.run_included(file)),
            None => self.load_package(site, &package.text.to_lowercase(), Arrival::Installed),
        }
    }

    /// `shadow` is a file of the tree that stands in for CMake's module.
    pub(super) fn search_for(
        &mut self,
        site: Site,
        package: &str,
        shadow: Option<FileId>,
        word: &Word,
        rest: &[Word],
    ) {
        let Some(family) = Family::of_package(package) else { return };
        let module = match package {
            "PythonInterp" => Module::Interp,
            "PythonLibs" => Module::Libs,
            _ => Module::Modern,
        };
        let shadow = shadow.filter(|&it| it != site.file);
        if let Some(file) = shadow.filter(|&it| self.tree.source(it).is_namesake()) {
            self.enter_file(site, file, false, |this| this.run_included(file));
            // It may well set the usual names in ways that the model does not follow.
            self.facts.maybe_searched.insert(family);
            self.facts.own_module_calls.insert(site);
            return self.may_set_results(family);
        }
        let is_copy = family == Family::Legacy && shadow.is_some();
        let by = if is_copy {
            Searcher::Package("the project's copy of the module")
        } else {
            // An `include` may name the module by a path, of which only the folder is computed.
            let is_path = self.tree.text(word.span).ends_with(&format!("/Find{package}.cmake"))
                && self.tree.source(site.file).file_name() != format!("Find{package}.cmake");
            let written = self.where_written(word.span, &word.text);
            Searcher::Project { package: written.or(is_path.then_some(word.span)) }
        };
        self.search(site, family, module, by, Request::parse(rest, module));
    }

    pub(super) fn samepy_search(&mut self, site: Site, words: &[Word]) {
        let request = Request::parse(words, Module::Modern);
        self.search(site, Family::Python3, Module::Modern, Searcher::Samepy, request);
        for family in Family::ALL {
            self.set_results(family, &Request::everything(), Module::Both);
            let shared = Value::assigned(&value::mark(Family::Python3).to_string());
            self.variables.set(&name::executable(family), None);
            self.variables.set_cached(&name::executable(family), Some(shared));
        }
        self.set_visible(Family::Python3);
    }

    pub(super) fn search(
        &mut self,
        site: Site,
        family: Family,
        module: Module,
        by: Searcher,
        request: Request,
    ) {
        let given = |variable: &'static Variable| {
            let value = self.variables.on_any_path(&variable.name_in(family)?)?;
            (value.assigned && !value.text.is_empty())
                .then(|| (variable.suffix, (*value.text).into()))
        };
        let inputs = VARIABLES.iter().filter(|it| it.is_input()).filter_map(given).collect();
        let is_given_executable = self.variables.get(&name::executable(family)).is_some_and(|it| {
            let is_found = |other| {
                other != family
                    && it.text.contains(value::mark(other))
                    && self.visible_family() == Some(other)
            };
            it.assigned && (!it.maybe || Family::ALL.into_iter().any(is_found))
        });
        let in_sight = Family::ALL
            .into_iter()
            .filter(|&it| self.variables.get(&name::executable(it)).is_some_and(|it| it.searched));
        let in_sight = in_sight.collect();
        let mut policies = self.policies;
        policies.prefers_location |= self.variables.get("CMAKE_POLICY_DEFAULT_CMP0094").is_some();
        if self.variables.get(&format!("{}_ARTIFACTS_PREFIX", family.prefix())).is_some() {
            // The results have other names, which the model does not follow.
            self.raise_doubt(Doubt::Anything);
        }
        let version = self.tree.arguments(site).nth(1).map(|it| it.1).unwrap_or_default();
        let variable = version.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        let has_chosen_version = variable.is_some_and(|it| {
            it.to_lowercase().contains("ver")
                && !it.contains('$')
                && self
                    .variables
                    .on_any_path(it)
                    .is_none_or(|it| !it.searched && (it.maybe || is_users_choice(&it)))
        });
        self.set_results(family, &request, module);
        if request.asks_for(Part::Interpreter) {
            self.set_visible(family);
        }
        let search = Search {
            at: self.point(site),
            family,
            module,
            by,
            request,
            inputs,
            is_given_executable,
            has_chosen_versions: self
                .variables
                .on_any_path(name::PREFERRED_VERSIONS)
                .is_some_and(|it| is_users_choice(&it)),
            has_chosen_version,
            in_sight,
            policies,
            versions: self.versions,
            is_top_scope: self.variables.depth() == 1,
        };
        self.facts.searches.push(search);
    }

    pub(super) fn set_visible(&mut self, family: Family) {
        self.variables.set(VISIBLE, Some(Value::assigned(family.prefix())));
    }

    /// The family of the last search for an interpreter whose results are in scope on some path.
    pub(super) fn visible_family(&self) -> Option<Family> {
        let candidates = &self.variables.get(VISIBLE)?.text;
        Family::ALL.into_iter().find(|family| candidates.split(';').any(|it| it == family.prefix()))
    }

    pub(super) fn may_be_unsearched(&self) -> bool {
        self.variables.get(VISIBLE).is_none_or(|it| it.maybe)
    }

    pub(super) fn set_results(&mut self, family: Family, request: &Request, module: Module) {
        let is_legacy = family == Family::Legacy;
        let is_interactive =
            self.variables.get(&format!("{}_ARTIFACTS_INTERACTIVE", family.prefix())).is_some();
        for variable in VARIABLES {
            let Some(name) = variable.name_in(family) else { continue };
            let is_artifact = ["EXECUTABLE", "INCLUDE_DIR", "LIBRARY"].contains(&variable.suffix);
            let is_cached = is_artifact && (is_legacy || is_interactive);
            // FindPythonLibs leaves the version variables to FindPythonInterp.
            let part = if is_legacy && variable.part == Part::Any {
                Part::Interpreter
            } else {
                variable.part
            };
            if request.sets(part, variable.suffix) && (variable.role != Role::Input || is_cached) {
                let value = result(family, variable.suffix);
                if is_cached {
                    self.variables.set_cached(&name, Some(value.clone()));
                }
                self.variables.set(&name, Some(value));
            }
        }
        let mut set = |name: &str| {
            let suffix = if name == "PYTHONLIBS_VERSION_STRING" { "VERSION" } else { "" };
            self.variables.set(name, Some(result(family, suffix)));
        };
        if is_legacy {
            LEGACY_EXTRAS
                .iter()
                .filter(|extra| request.asks_for(extra.1))
                .for_each(|extra| set(extra.0));
            if module == Module::Both {
                set("PYTHON_VERSION");
            }
        } else {
            set(&format!("{}_FOUND", family.prefix().to_uppercase()));
            self.import_targets(family, request);
        }
    }

    /// Targets belong to the directory, even when a function searches.
    fn import_targets(&mut self, family: Family, request: &Request) {
        let has = |component| request.is_open || request.has(component);
        let targets = [
            ("Interpreter", request.asks_for(Part::Interpreter)),
            ("Module", has("Development") || has("Development.Module")),
            ("SABIModule", has("Development.SABIModule")),
        ];
        let depth = if request.is_global { 0 } else { self.directory.scope };
        for (target, _) in targets.into_iter().filter(|target| target.1) {
            self.variables.set_at(
                depth,
                &format!("{}::{target}", family.prefix()),
                Some(Value::unknown()),
            );
        }
    }

    /// Hand-made stand-ins for FindPython's targets.
    pub(super) fn define_target(&mut self, command: &str, words: &[Word]) {
        if let ("add_library" | "add_executable", [target, ..]) = (command, words)
            && target.text.starts_with("Python")
        {
            self.variables.set_at(self.directory.scope, &target.text, Some(Value::unknown()));
        }
    }

    /// pybind11, as a subproject, puts what it found in the cache for its parent.
    pub(super) fn cache_results(&mut self) {
        for name in
            VARIABLES.iter().flat_map(|it| Family::ALL.map(|family| it.name_in(family))).flatten()
        {
            if let Some(value) = self.variables.normal(&name).filter(|value| value.searched) {
                self.variables.set_cached(&name, Some(value.clone()));
            }
        }
    }
}

fn is_users_choice(value: &Value) -> bool {
    value.text.contains([value::UNKNOWN, value::PASSED])
}

fn result(family: Family, suffix: &str) -> Value {
    Value::searched(&match suffix {
        "VERSION" => format!("{MAJOR}.{MINOR}.{PATCH}"),
        "VERSION_MAJOR" => MAJOR.to_string(),
        "VERSION_MINOR" => MINOR.to_string(),
        "VERSION_PATCH" => PATCH.to_string(),
        _ => value::mark(family).to_string(),
    })
}
