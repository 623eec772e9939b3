//! Commands that run programs or make targets.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::Family;

use super::{Call, Project, Search, Word};
use crate::tree::{Site, Span};

/// A project of the tree that this one configures separately.
pub struct SubBuild {
    /// An index into the project's calls.
    pub call: usize,
    /// The first search of the inner project, and each family that it searches with.
    pub search: Span,
    pub families: Vec<Family>,
    /// Whether it runs FindPython3 and FindPython, and nothing ties them.
    pub is_split: bool,
    /// Whether a search of its own must find headers.
    pub needs_headers: bool,
}

impl Project<'_> {
    pub fn name_of(&self, call: &Call) -> &str {
        &self.tree.command(call.at.site).name
    }

    /// The words that name a program to run.
    pub fn programs<'c>(&self, call: &'c Call) -> Vec<&'c Word> {
        let name = self.name_of(call);
        let first = match name {
            "add_custom_target" => Some(1 + usize::from(call.has("ALL"))),
            "add_test" if !call.has("NAME") => Some(1),
            "exec_program" => Some(0),
            "add_test" | "execute_process" | "add_custom_command" => None,
            _ if name.starts_with("externalproject_add") || name == "fetchcontent_declare" => None,
            _ => return Vec::new(),
        };
        let is_keyword = |word: &Word| word.text == "COMMAND" || word.text.ends_with("_COMMAND");
        let keywords = call.words.iter().enumerate().filter(|(_, word)| is_keyword(word));
        let starts = first.into_iter().chain(keywords.map(|(index, _)| index + 1));
        let mut programs = Vec::new();
        for line in starts.filter_map(|start| call.words.get(start..)) {
            let line = &line[..line.iter().position(is_keyword).unwrap_or(line.len())];
            programs.extend(program(line));
            // After anything but `cd`, such as activating a venv, PATH may be another.
            if let [cd, _, and, rest @ ..] = line
                && (&*cd.text, &*and.text) == ("cd", "&&")
            {
                programs.extend(program(rest));
            }
        }
        programs
    }

    /// The programs that the text of an `install(CODE)` runs, where they are written out.
    pub fn installing_programs(&self, call: &Call) -> Vec<Word> {
        let mut programs = Vec::new();
        let Some(code) = call.after("CODE").filter(|_| self.name_of(call) == "install") else {
            return programs;
        };
        let bytes = &self.tree.source(code.span.file).bytes[code.span.range()];
        for keyword in bytes.find_iter("COMMAND") {
            let rest = &bytes[keyword + "COMMAND".len()..];
            let line = rest.trim_ascii_start();
            let length = line.find_byteset(" \t\r\n)").unwrap_or(line.len());
            let start = code.span.end - line.len();
            if line.len() < rest.len() {
                let span = Span { start, end: start + length, ..code.span };
                let text = line[..length].to_str_lossy().into_owned().into();
                programs.push(Word { text, span, is_quoted: false });
            }
        }
        programs
    }

    /// The family whose interpreter a call can count on, whichever options are chosen.
    pub fn found_for(&self, call: &Call) -> Option<Family> {
        call.visible.filter(|&family| {
            let earlier = || self.searches_before(call.at);
            (!call.may_be_unsearched && earlier().all(|it| it.family == family))
                || earlier().any(|it| it.family == family && self.implies(call.at, it.at))
        })
    }

    /// Whether the search runs wherever the call does, and not under an option of its own.
    pub fn is_searched_with(&self, call: &Call, search: &Search) -> bool {
        self.implies(call.at, search.at) || self.found_for(call).is_some()
    }

    /// The search whose Python a `find_*` command pays no heed to. There is none for a command that is
    /// told where to look, or that only a fallback or a cross build runs.
    pub fn search_ignored_by(&self, call: &Call) -> Option<&Search> {
        let earlier = self.searches_before(call.at).next_back();
        let search = earlier.or_else(|| self.searches_after(call.at).next())?;
        let is_deliberate = call.has("HINTS")
            || call.has("NO_DEFAULT_PATH")
            || call.words.iter().skip(1).any(|it| it.text.is_from_python())
            || self.is_fallback(call.at, search.family)
            || self.is_tested(call.at, |it| it.contains("CROSSCOMPIL"));
        (!is_deliberate).then_some(search)
    }

    /// Whether it stops unless an environment is active, which then has the first Python on PATH.
    pub fn demands_own_environment(&self) -> bool {
        let tree = self.tree;
        let is_environment = |name: &str| {
            name == "CONDA_PREFIX"
                || name.contains("ACTIVATE")
                || name.contains("VENV")
                || name.split('_').any(|it| it == "ENV")
        };
        let names_one = |word: &str| {
            word.split("ENV{").skip(1).any(|it| is_environment(it.split('}').next().unwrap_or(it)))
        };
        let stops =
            |site| tree.has_argument(site, "FATAL_ERROR") || tree.has_argument(site, "SEND_ERROR");
        self.commands_with(&["ENV{"]).any(|site| {
            let command = tree.command(site);
            let is_missing = tree.has_argument(site, "NOT") || tree.has_argument(site, "");
            // What stops the project is directly in the arm for a missing variable.
            let first = if is_missing { Some(site.index) } else { command.closer };
            let arm = first
                .and_then(|index| Some(index + 1..tree.command(Site { index, ..site }).closer?));
            let arm = arm.into_iter().flatten().map(|index| Site { index, ..site });
            &*command.name == "if"
                && tree.arguments(site).any(|it| names_one(&it.1))
                && arm.take_while(|&it| tree.command(it).closer.is_none()).any(stops)
        })
    }

    /// Commands that run both with and without one family's interpreter in scope.
    pub fn unsteady_calls(&self) -> FxHashSet<Site> {
        let mut first = FxHashMap::default();
        let differs =
            |call: &&Call| *first.entry(call.at.site).or_insert(call.visible) != call.visible;
        self.calls.iter().filter(differs).map(|call| call.at.site).collect()
    }

    /// The calls that are about one target.
    pub fn calls_on<'c>(&'c self, target: &'c str) -> impl Iterator<Item = &'c Call> {
        self.calls.iter().filter(move |call| self.targets_of(call).any(|word| word.text == target))
    }

    pub fn targets_of<'c>(&self, call: &'c Call) -> impl Iterator<Item = &'c Word> + use<'c> {
        let name = self.name_of(call);
        let (skip, count) = match name {
            "set_target_properties" => (0, usize::MAX),
            "set_property" if call.has("TARGET") => (1, usize::MAX),
            _ if name.starts_with("target_")
                || name.contains("add_library")
                || name.ends_with("_add_module") =>
            {
                (0, 1)
            }
            "add_executable" => (0, 1),
            _ => (0, 0),
        };
        call.words
            .iter()
            .skip(skip)
            .take(count)
            .take_while(|word| !word.text.starts_with("PROPERT"))
    }

    /// Each module that is named for the stable ABI, with the word that says so.
    pub fn abi3_modules(&self) -> impl Iterator<Item = (&Word, &Word)> {
        self.calls.iter().flat_map(|call| {
            let is_suffix = |pair: &&[Word]| match pair[0].text.as_str() {
                "USE_SABI" => true,
                "SUFFIX" | "OUTPUT_NAME" | "LIBRARY_OUTPUT_NAME" => pair[1].text.contains(".abi3"),
                _ => false,
            };
            let claim = call.words.windows(2).find(is_suffix).map(|pair| &pair[1]);
            self.targets_of(call).filter_map(move |target| Some((target, claim?)))
        })
    }
}

/// The program of a command line, past `cmake -E env` and its like. After `sh -c` it is a whole line.
fn program(mut words: &[Word]) -> Option<&Word> {
    loop {
        let texts: Vec<_> = words.iter().take(3).map(|word| word.text.as_str()).collect();
        let skip = match texts[..] {
            [_, "-E", "env" | "time"] => 3,
            [_, "-E", "chdir"] => 4,
            ["env" | "/usr/bin/env" | "--", ..] => 1,
            ["sh" | "bash" | "/bin/sh" | "/bin/bash", "-c", _] => 2,
            // The command chooses its own PATH.
            [setting, ..] if setting.starts_with("PATH=") => return None,
            ["--modify", ..] => 1,
            [setting, ..] if setting.split(' ').next().is_some_and(|it| it.contains('=')) => 1,
            _ => return words.first(),
        };
        words = words.get(skip..)?;
    }
}
