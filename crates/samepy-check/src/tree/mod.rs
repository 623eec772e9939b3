//! The files that matter, in memory. Only this module reads the disk.

mod git;
mod images;
mod kind;
mod lines;
mod llvm;
mod needs;
mod ownership;
mod pattern;
mod python2;
mod root;
mod walk;

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::syntax::{self, Argument, Command, Script};

pub use self::kind::{Kind, Language};
pub use self::lines::{WINDOW, lead, line_around};
pub use self::needs::Need;
pub use self::ownership::is_vendored;
pub use self::root::root_of;
pub use self::walk::is_ignored;
use crate::name::{self, Mention};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

/// Some bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, range: &Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// The empty span just before this one.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

/// A command of a CMake file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: FileId,
    pub index: usize,
}

pub struct Source {
    /// From the tree's root, with forward slashes.
    pub path: String,
    /// With symbolic links resolved: where a fix is written.
    pub real: PathBuf,
    pub kind: Kind,
    /// Vendored or excluded: it informs the model, and is neither reported nor changed.
    pub foreign: bool,
    pub bytes: Vec<u8>,
    /// Empty unless the file is CMake, or a template of CMake.
    pub script: Script,
    pub mentions: Vec<Mention>,
    /// Whether `samepy: ignore` stands anywhere in it.
    pub has_suppressions: bool,
    newlines: OnceLock<Vec<usize>>,
    /// Every project of the tree asks for it.
    python2_offer: OnceLock<Option<Range<usize>>>,
}

impl Source {
    pub fn file_name(&self) -> &str {
        split(&self.path).1
    }

    pub fn folder(&self) -> &str {
        split(&self.path).0
    }

    /// What a script or document is written in, or what a template gives.
    pub fn language(&self) -> Option<Language> {
        let kind = match self.kind {
            Kind::Template => Kind::of(self.file_name().rsplit_once('.')?.0)?,
            kind => kind,
        };
        if let Kind::Driver(language) = kind { Some(language) } else { None }
    }

    /// The offset past any byte order mark.
    pub fn text_start(&self) -> usize {
        if self.bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
    }

    /// Of a `FindPython.cmake` or the like: whether it shares only its name with CMake's.
    pub fn is_namesake(&self) -> bool {
        !kind::is_copied_module(&self.path, &self.bytes)
    }

    /// Whether a syntax error comes before something that can bear on Python: a name, or a way to other code.
    pub fn may_hide_python(&self) -> bool {
        let errors = self.script.errors.iter().filter(|_| self.kind == Kind::Cmake);
        errors.map(|it| it.range.start).min().is_some_and(|start| {
            let rest = self.bytes[start..].to_ascii_lowercase();
            let topics = ["python", "find_package", "include(", "include (", "add_subdirectory"];
            topics.iter().any(|it| memchr::memmem::find(&rest, it.as_bytes()).is_some())
        })
    }

    pub fn set_bytes(&mut self, bytes: Vec<u8>) {
        if self.kind == Kind::Cmake || self.file_name().ends_with(".cmake.in") {
            self.script = syntax::parse(&bytes);
        }
        self.mentions = name::mentions(&bytes);
        self.has_suppressions = memchr::memmem::find(&bytes, b"samepy: ignore").is_some();
        (self.newlines, self.python2_offer) = Default::default();
        self.bytes = bytes;
    }

    /// How many lines come before the one that holds `offset`, and where that one starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let newlines =
            self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', &self.bytes).collect());
        let count = newlines.partition_point(|&newline| newline < offset);
        (count, newlines[..count].last().map_or(0, |newline| newline + 1))
    }
}

/// A file that could not be used.
pub struct Unreadable {
    pub path: PathBuf,
    pub reason: String,
    /// Whether the model is the poorer for it.
    pub matters: bool,
}

pub struct Tree {
    pub root: PathBuf,
    /// The top of the repository, or else the root. Nothing outside it is changed.
    boundary: PathBuf,
    pub unreadable: Vec<Unreadable>,
    /// Whether a C or C++ file names `Py_LIMITED_API`. It is looked for only if CMake code names abi3.
    pub defines_limited_api: bool,
    sources: Vec<Source>,
    /// A file has more than one path where symbolic links lead to it.
    by_path: FxHashMap<String, FileId>,
    by_name: FxHashMap<String, Vec<FileId>>,
    /// Symbolic links to folders of the tree, and where they lead.
    links: FxHashMap<String, String>,
    /// Folders with a licence of their own.
    licensed: FxHashSet<String>,
}

impl Tree {
    pub fn sources(&self) -> impl Iterator<Item = (FileId, &Source)> {
        self.sources.iter().enumerate().map(|(index, source)| (FileId(index), source))
    }

    pub fn has_cmake(&self) -> bool {
        self.sources.iter().any(|it| it.kind == Kind::Cmake)
            || self.unreadable.iter().any(|it| it.matters)
    }

    pub fn source(&self, file: FileId) -> &Source {
        &self.sources[file.0]
    }

    pub fn source_mut(&mut self, file: FileId) -> &mut Source {
        &mut self.sources[file.0]
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        let through_link = || {
            let (link, target) = folders(path).find_map(|it| self.links.get_key_value(it))?;
            self.by_path.get(&join(target, path.strip_prefix(link)?)?)
        };
        self.by_path.get(path).or_else(through_link).copied()
    }

    pub fn files_named(&self, name: &str) -> &[FileId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Each folder with a CMakeLists.txt, outermost first.
    pub fn list_folders(&self) -> Vec<(&str, FileId)> {
        let lists = self.by_path.iter().filter(|(path, _)| split(path).1 == "CMakeLists.txt");
        let mut folders: Vec<_> = lists.map(|(path, &file)| (split(path).0, file)).collect();
        folders.sort_by_cached_key(|&(folder, _)| (self::folders(folder).count(), folder));
        folders
    }

    pub fn absolute(&self, file: FileId) -> PathBuf {
        self.root.join(Path::new(&self.source(file).path))
    }

    pub fn text(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.source(span.file).bytes[span.range()])
    }

    pub fn command(&self, site: Site) -> &Command {
        &self.source(site.file).script.commands[site.index]
    }

    pub fn span(&self, site: Site) -> Span {
        Span::new(site.file, &self.command(site).range)
    }

    /// The command that holds this span.
    pub fn site(&self, span: Span) -> Option<Site> {
        Some(Site { file: span.file, index: self.source(span.file).script.command_at(span.start)? })
    }

    /// A command's arguments as they are written, less their quotes.
    pub fn arguments(&self, site: Site) -> impl Iterator<Item = (Span, Cow<'_, str>)> {
        self.command(site).arguments.iter().map(move |Argument { content, .. }| {
            let span = Span::new(site.file, content);
            (span, self.text(span))
        })
    }

    pub fn first_argument(&self, site: Site) -> Cow<'_, str> {
        self.arguments(site).next().map(|argument| argument.1).unwrap_or_default()
    }

    pub fn has_argument(&self, site: Site, wanted: &str) -> bool {
        self.arguments(site).any(|(_, text)| text == wanted)
    }

    pub fn sites(&self, file: FileId) -> impl Iterator<Item = Site> + use<> {
        (0..self.source(file).script.commands.len()).map(move |index| Site { file, index })
    }

    /// The commands of the block that `opener` opens, from it to its end.
    pub fn block(&self, opener: Site) -> impl Iterator<Item = Site> + use<> {
        let end = self.source(opener.file).script.block_end(opener.index);
        (opener.index..=end).map(move |index| Site { index, ..opener })
    }

    /// Whether two commands are written in different arms of one `if`.
    pub fn are_in_other_arms(&self, a: Site, b: Site) -> bool {
        let (first, last) = (a.index.min(b.index), a.index.max(b.index));
        let script = &self.source(a.file).script;
        a.file == b.file
            && (0..first).any(|index| {
                let next = script.commands[index].closer.filter(|it| (first..last).contains(it));
                next.is_some_and(|it| script.block_end(it) > last)
            })
    }

    /// The Python names written in a span.
    pub fn mentions_in(&self, span: Span) -> &[Mention] {
        let all = &self.source(span.file).mentions;
        let up_to = |offset| all.partition_point(|mention| mention.range.start < offset);
        &all[up_to(span.start)..up_to(span.end)]
    }

    /// Whether a folder inside a project looks like a copy of another, whose docs are about that one.
    pub fn is_bundled(&self, folder: &str) -> bool {
        const OFTEN: [&str; 8] = [
            "gtest",
            "gmock",
            "googletest",
            "googlemock",
            "catch2",
            "eigen",
            "pybind11",
            "nanobind",
        ];
        let name = split(folder).1.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        // Python bindings often carry the licence again, for their wheel.
        let has_own_licence = || self.licensed.contains(folder) && !name.starts_with("py");
        OFTEN.contains(&name.as_str()) || has_own_licence()
    }

    pub fn leads_outside(&self, file: FileId) -> bool {
        !self.source(file).real.starts_with(&self.boundary)
    }

    pub fn is_foreign(&self, file: FileId) -> bool {
        self.source(file).foreign
    }
}

/// The folder and the last name of a tree path.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A tree path and each folder above it, up to the root's `""`.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0))
}

/// `relative` from `folder`; `None` if it leaves the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
