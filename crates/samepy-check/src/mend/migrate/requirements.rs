//! What the project says that it needs, beside its CMake code. The move brings a sentence or a
//! requirement up to date. It stops at a script that would go on using the old CMake or Python 2.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::names::Family;
use samepy_cmake::version::CmakeVersion;

use super::Migration;
use super::minimum::NEEDED;
use crate::mend::Change;
use crate::suppress;
use crate::tree::{FileId, Kind, Language, Need, Source, Span};

impl Migration<'_> {
    /// The project's own scripts and docs.
    fn texts(&self) -> impl Iterator<Item = (FileId, &Source)> {
        let project = self.project;
        let files = project.companions.iter().map(|&it| (it, project.tree.source(it)));
        files.filter(|it| matches!(it.1.kind, Kind::Driver(_)) && !project.is_bundled(it.0))
    }

    /// A comment can say that a line is not about this build.
    fn unless_ignored(&self, file: FileId, range: Range<usize>) -> Option<Span> {
        Some(Span::new(file, &range))
            .filter(|&it| !suppress::covers(self.project.tree, it, "deprecated-module"))
    }

    fn old_cmakes(&self) -> impl Iterator<Item = (FileId, &Source, Need)> {
        let is_old = |it: &Need| it.version.major >= 2 && it.version < NEEDED;
        self.texts().flat_map(move |(file, source)| {
            source.needs("cmake").into_iter().filter(is_old).map(move |it| (file, source, it))
        })
    }

    /// Where a script installs a CMake that the move would leave behind.
    pub(super) fn pinned_old_cmake(&self) -> Option<Span> {
        let oldest =
            self.project.minimum.map(|it| it.0).filter(|_| !self.raise_minimum().is_empty())?;
        let is_pin = |source: &Source, need: &Need| {
            let before = &source.bytes[need.line.start..need.range.start];
            !source.is_prose()
                && need.version >= oldest
                && (before.ends_with(b"-") || before.ends_with(b"==") || is_setting(before))
        };
        let mut pins = self.old_cmakes().filter(|it| is_pin(it.1, &it.2));
        pins.find_map(|(file, _, need)| self.unless_ignored(file, need.range))
    }

    /// Gives the new minimum wherever the project asks for an older CMake.
    pub(super) fn restate_cmake(&self) -> Vec<Change> {
        let oldest = self.project.minimum.map(|it| it.0);
        let mut changes = Vec::new();
        for (file, source, need) in self.old_cmakes() {
            let before = source.bytes[need.line.start..need.range.start].trim_end();
            let is_stated = if source.is_prose() {
                let after = &source.bytes[need.range.end..need.line.end];
                Some(need.version) == oldest || (need.is_demand && is_bare_demand(after))
            } else {
                need.is_demand && before.ends_with(b">=")
            };
            if is_stated {
                changes.extend(restate(file, source, &need));
            }
        }
        changes
    }

    /// Whether Python 2 has been answering its searches, and will not any more.
    pub(super) fn loses_python2(&self) -> bool {
        let asks_for_3 = |version: &str| version.starts_with('3');
        self.family == Family::Python3
            && !self.searches.iter().any(|it| it.request.version.as_deref().is_some_and(asks_for_3))
    }

    /// The Python scripts that its commands give to the interpreter.
    fn python_scripts(&self) -> impl Iterator<Item = (FileId, &Source)> {
        let (project, tree) = (self.project, self.project.tree);
        let reads = project.reads.iter().filter(|it| it.text == "PYTHON_EXECUTABLE");
        let words = reads.flat_map(|it| tree.arguments(it.at.site)).map(|it| it.1);
        let paths: Vec<_> = words.filter(|it| it.ends_with(".py")).collect();
        self.texts().filter(move |(_, source)| {
            paths.iter().any(|it| it.rsplit(['/', '}', ' ']).next() == Some(source.file_name()))
        })
    }

    /// A line that Python 3 can't run, in a script that the build runs.
    pub(super) fn unported_script(&self) -> Option<Span> {
        self.python_scripts().find_map(|(file, it)| self.unless_ignored(file, it.python2_syntax()?))
    }

    /// A line that chooses Python 2, where the project's scripts pass their choice to CMake.
    pub(super) fn python2_build(&self) -> Option<Span> {
        let (project, tree) = (self.project, self.project.tree);
        project.flags.iter().find(|it| self.is_script(tree.source(it.span.file)))?;
        let mut scripts = self.texts().filter(|it| self.is_script(it.1));
        scripts.find_map(|(file, it)| self.unless_ignored(file, it.choice_of_python2()?))
    }

    pub(super) fn is_script(&self, source: &Source) -> bool {
        matches!(source.kind, Kind::Driver(language) if language != Language::Prose)
    }

    fn python2_promises(&self) -> impl Iterator<Item = (FileId, &Source, Need)> {
        let can_promise = |it: &Source| it.is_prose() || it.language() == Some(Language::Yaml);
        self.texts().filter(move |it| can_promise(it.1)).flat_map(|(file, source)| {
            let needs = source.needs("python").into_iter();
            needs
                .filter(|it| it.version.major == 2 && it.is_demand)
                .map(move |it| (file, source, it))
        })
    }

    /// Where the project says that Python 2 will do.
    pub(super) fn python2_promise(&self) -> Option<Span> {
        let said = self.python2_promises().map(|(file, _, need)| (file, need.range));
        let shebangs =
            self.python_scripts().filter_map(|(file, it)| Some((file, it.python2_shebang()?)));
        said.chain(shebangs).find_map(|(file, range)| self.unless_ignored(file, range))
    }

    /// Makes the docs ask for Python 3.
    pub(super) fn restate_python(&self) -> Vec<Change> {
        let change = |(file, source, need): (FileId, &Source, Need)| {
            let rest = &source.bytes[need.range.end..need.line.end];
            let span = Span::new(file, &need.range);
            if !source.bytes[need.line.clone()].contains(&b'3') {
                return Some(Change::new(span, "3"));
            }
            let next = rest.iter().position(u8::is_ascii_digit)?;
            // `2.7 or 3.5` loses its first half.
            let between = rest[..next].to_ascii_lowercase();
            let mut words = between.split(|it| !it.is_ascii_alphabetic());
            let is_joined = words.all(|it| [&b""[..], b"or", b"and", b"python"].contains(&it))
                && !between.contains(&b')')
                && !between.contains(&b'(');
            (is_joined && rest[next] == b'3')
                .then(|| Change::new(Span { end: span.end + next, ..span }, ""))
        };
        self.python2_promises().filter(|it| it.1.is_prose()).filter_map(change).collect()
    }
}

/// Whether the text after a version leaves it a demand, and does not go on to say what it can do.
fn is_bare_demand(after: &[u8]) -> bool {
    const OR_LATER: [&str; 8] = ["", "or", "and", "later", "newer", "higher", "above", "greater"];
    const DEMANDED: [&str; 9] =
        ["is", "are", "must", "required", "needed", "installed", "to", "http", "https"];
    let clause = after.split(|it| b".,;()[]|<".contains(it)).next().unwrap_or_default();
    let clause = clause.to_str_lossy().to_lowercase();
    let mut words = clause.split(|c: char| !c.is_alphabetic());
    words.find(|it| !OR_LATER.contains(it)).is_none_or(|it| DEMANDED.contains(&it))
}

/// Whether the text ends as `CMAKE_VERSION=` or `cmake-version: "` does.
fn is_setting(before: &[u8]) -> bool {
    let name = before.trim_end_with(|c| " \"'".contains(c));
    name.ends_with(b":") || (name.ends_with(b"=") && !name.ends_with(b">="))
}

/// Also the same release in the line's links, which name all three numbers.
fn restate(file: FileId, source: &Source, need: &Need) -> Vec<Change> {
    let line = &source.bytes[need.line.clone()];
    let is_number = |it: &u8| it.is_ascii_digit() || *it == b'.';
    let release = |it: CmakeVersion| (it.major, it.minor);
    let (mut changes, mut start) = (Vec::new(), need.line.start);
    for run in line.chunk_by(|a, b| is_number(a) == is_number(b)) {
        let text = run.trim_end_with(|c| c == '.').to_str_lossy();
        let span = Span { file, start, end: start + text.len() };
        let word = source.bytes[need.line.start..start].rsplit(u8::is_ascii_whitespace).next();
        let is_link = word.is_some_and(|it| it.contains_str("://") && it.contains_str("cmake"));
        if CmakeVersion::parse(&text).map(release) == Some(release(need.version)) {
            if is_link && text.matches('.').count() > 1 {
                changes.push(Change::new(span, format!("{NEEDED}.0")));
            } else if is_link || start == need.range.start {
                changes.push(Change::new(span, NEEDED.to_string()));
            }
        }
        start += run.len();
    }
    changes
}
