//! Follows a project as CMake would, on every path at once and running nothing, and writes down
//! what bears on Python as a [`Facts`].

mod assign;
mod blocks;
mod budget;
mod condition;
mod expand;
mod files;
mod known_packages;
mod roots;
mod routines;
mod search;
mod value;
mod variables;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::Family;
use samepy_cmake::version::CmakeVersion;

use self::budget::{Body, Runs};

pub use self::roots::projects;
use self::routines::{MacroArguments, Routine};
use self::variables::{Changes, Variables};
use crate::facts::{
    Call, Doubt, Facts, Point, Policies, Problem, Step, StepId, Text, Versions, Word,
};
use crate::tree::{FileId, Site, Tree};

/// Blocks, calls and files inside one another. CMake's own limit on recursion is the same.
pub const MAX_DEPTH: usize = 1000;

/// How a run of commands ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Never,
    /// `return()` on some paths.
    Sometimes,
    Always,
}

/// The folder whose CMakeLists.txt is being run, and the depth of its scope.
#[derive(Clone)]
struct Directory {
    path: String,
    scope: usize,
}

struct Interpreter<'t> {
    tree: &'t Tree,
    facts: Facts<'t>,
    variables: Variables,
    routines: FxHashMap<String, Vec<Routine>>,
    macro_arguments: Vec<MacroArguments>,
    runs: FxHashMap<Body, Runs>,
    followed: FxHashSet<Site>,
    /// The calls of `python_add_module`, by the names of their targets.
    modules: FxHashMap<Text, Site>,
    directory: Directory,
    policies: Policies,
    /// What `cmake_policy(PUSH)` has saved.
    pushed_policies: Vec<Policies>,
    /// The CMake versions that can be running here.
    versions: Versions,
    step: StepId,
    depth: usize,
    order: usize,
    doubt: Doubt,
    /// Whether this code is run only because nothing was seen to run it.
    detached: bool,
}

impl Interpreter<'_> {
    fn point(&mut self, site: Site) -> Point {
        self.order += 1;
        self.facts.trail.keep(self.step);
        Point { site, step: self.step, order: self.order, detached: self.detached }
    }

    fn take_step(&mut self, step: Step) {
        self.step = self.facts.trail.push(self.step, step);
    }

    fn go_back_to(&mut self, step: StepId) {
        self.step = step;
        self.facts.trail.forget_after(step);
    }

    fn raise_doubt(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.max(doubt);
        if !self.detached {
            self.order += 1;
            self.facts.doubts.push((self.order, doubt));
        }
    }

    fn give_up(&mut self, site: Site, message: String) {
        self.facts.problems.push(Problem { span: self.tree.span(site), message });
        self.raise_doubt(Doubt::Anything);
    }

    /// Runs something that may not happen.
    fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.variables.begin_arm();
        let result = run(self);
        let changes = self.variables.end_arm(mark);
        self.variables.merge(vec![changes, Changes::default()]);
        result
    }

    fn run(&mut self, file: FileId, range: Range<usize>) -> Exit {
        if self.depth >= MAX_DEPTH && !range.is_empty() {
            let message =
                format!("blocks, calls and files are nested past the limit of {MAX_DEPTH} here");
            self.give_up(Site { file, index: range.start }, message);
            return Exit::Never;
        }
        self.depth += 1;
        let script = &self.tree.source(file).script;
        let (mut index, mut exit, mut rest) = (range.start, Exit::Never, None);
        while index < range.end && exit != Exit::Always {
            match self.command(Site { file, index }) {
                Exit::Never => {}
                Exit::Always => exit = Exit::Always,
                Exit::Sometimes => {
                    exit = Exit::Sometimes;
                    rest = rest.or_else(|| Some(self.variables.begin_arm()));
                }
            }
            index = script.block_end(index) + 1;
        }
        if let Some(mark) = rest {
            let changes = self.variables.end_arm(mark);
            self.variables.merge(vec![changes, Changes::default()]);
        }
        self.depth -= 1;
        exit
    }

    fn command(&mut self, site: Site) -> Exit {
        let command = self.tree.command(site);
        let name = &*command.name;
        match (name, command.closer) {
            ("if", Some(_)) => return self.run_if(site),
            ("foreach" | "while", Some(end)) => return self.run_loop(site, end),
            ("block", Some(end)) => return self.run_block(site, end),
            ("function" | "macro", Some(end)) => self.define(site, end),
            _ => {
                let words = self.expand(site);
                return self.invoke(site, name, &words);
            }
        }
        Exit::Never
    }

    fn invoke(&mut self, site: Site, name: &str, words: &[Word]) -> Exit {
        if matches!(name, "file" | "string") && self.tree.first_argument(site) == "CONFIGURE" {
            self.fill_in(site, self.tree.span(site), false);
        }
        match name {
            "return" => return self.run_return(words),
            "include_guard" => return self.include_guard(site, words),
            "set" => self.set(site, words),
            "unset" => self.unset(site, words),
            "option" => self.option(site, words),
            "list" => self.list(site, words),
            "string" => self.string(site, words),
            "cmake_parse_arguments" => self.parse_arguments(words),
            "cmake_minimum_required" | "cmake_policy" => self.set_policies(site, words),
            "project" => self.start_project(site, words),
            "include" => self.include(site, words),
            "add_subdirectory" => self.add_subdirectory(site, words),
            "find_package" | "find_dependency" => self.find_package(site, words),
            "configure_file" | "configure_package_config_file" => self.configure(site, name, words),
            _ if self.package_command(site, name, words) => {}
            // A project's copy of FindPkgConfig does what CMake's does: the call is what matters.
            _ if Call::PKG_CONFIG.contains(&name) => self.other_command(site, name, words),
            _ if self.routines.contains_key(name) => return self.call(site, name, words),
            _ => self.other_command(site, name, words),
        }
        Exit::Never
    }

    fn other_command(&mut self, site: Site, name: &str, words: &[Word]) {
        if name.starts_with("find_")
            && name.contains("package")
            && !name.starts_with("find_package_")
        {
            // A wrapper that a toolchain file defines, such as find_host_package.
            return self.find_package(site, words);
        }
        if name == "configure_lit_site_cfg" {
            self.facts.convention = Some(Family::Python3);
        }
        if name.starts_with("configure_") {
            self.configure(site, name, words);
        }
        if Call::matters(name, words) {
            self.note_call(site, words);
        }
        self.note_module(site, name, words);
        self.define_target(name, words);
        self.write_outputs(site, name, words);
    }

    fn note_call(&mut self, site: Site, words: &[Word]) {
        let visible = self.visible_family();
        let at = self.point(site);
        let folder = self.directory.path.clone();
        let (words, may_be_unsearched) = (words.to_vec(), self.may_be_unsearched());
        self.facts.calls.push(Call { at, words, visible, may_be_unsearched, folder });
    }

    fn note_module(&mut self, site: Site, name: &str, words: &[Word]) {
        let is_keyword = |word: &Word| ["PRIVATE", "PUBLIC", "INTERFACE"].contains(&&*word.text);
        match (name, words) {
            ("python_add_module", [target, ..]) => {
                self.modules.insert(target.text.clone(), site);
            }
            ("target_link_libraries", [target, rest @ ..])
                if !rest.first().is_some_and(is_keyword) =>
            {
                self.facts.plain_links.extend(self.modules.get(&target.text).map(|&it| (it, site)));
            }
            _ => {}
        }
    }

    fn set_policies(&mut self, site: Site, words: &[Word]) {
        let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
        match texts[..] {
            // The usual stand-in for a range of versions, on a CMake that has none of our policies.
            ["VERSION", range, ..]
                if !self.versions.has_find_python() && !value::is_known(range) => {}
            ["VERSION", range, ..] => {
                let (oldest, newest) = range.split_once("...").unwrap_or((range, range));
                self.policies = Policies::of(CmakeVersion::parse(newest), site);
                if &*self.tree.command(site).name == "cmake_minimum_required" {
                    self.require(site, CmakeVersion::parse(oldest));
                }
            }
            ["PUSH"] => self.pushed_policies.push(self.policies),
            ["POP"] => self.policies = self.pushed_policies.pop().unwrap_or(self.policies),
            ["SET", policy, setting] => self.policies.set(policy, setting == "NEW"),
            _ => {}
        }
    }

    fn require(&mut self, site: Site, oldest: Option<CmakeVersion>) {
        self.versions.from = self.versions.from.max(oldest.unwrap_or(self.versions.from));
        if !self.detached && self.facts.minimum.is_none() {
            self.facts.minimum = oldest.map(|version| (version, site));
        }
    }
}
