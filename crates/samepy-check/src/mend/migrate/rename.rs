//! Renaming the deprecated modules' variables, and leaving alone what only looks like them.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::{Family, Part};

use samepy_cmake::syntax::{Argument, is_name_byte};

use super::Migration;
use super::requirements::is_script;
use crate::inputs;
use crate::mend::branch::Arm;
use crate::mend::{Change, remove};
use crate::model::{Doubt, Read};
use crate::name::{Mention, Name};
use crate::tree::line_around;
use crate::tree::{FileId, Kind, Language, Site, Source, Span, Tree};

/// Besides those that the model follows, commands that take a variable by its name or speak of it.
const BY_NAME: [&str; 13] = [
    "if",
    "elseif",
    "else",
    "endif",
    "while",
    "endwhile",
    "foreach",
    "message",
    "mark_as_advanced",
    "find_package_handle_standard_args",
    "cmake_print_variables",
    "add_feature_info",
    "cmake_dependent_option",
];

/// Whether a place speaks of what a search is given or of what it gives back.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Input,
    Result,
}

impl Migration<'_> {
    /// `defaults` keep their names.
    pub(super) fn rename(&self, defaults: &FxHashSet<Span>) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let mut known = self.known_senses();
        known.extend(defaults.iter().map(|&span| (span, None)));
        let (removals, kept) = self.bridges();
        let mut changes = self.package_properties();
        let templates = project.templates.keys().copied();
        let mut files: Vec<FileId> =
            project.files.iter().chain(&project.companions).copied().chain(templates).collect();
        files.extend(project.flags.iter().map(|flag| flag.span.file));
        if self.searches.iter().any(|it| self.installed.contains(&it.at.site.file)) {
            files.extend(&project.dependents);
        }
        files.sort();
        files.dedup();
        files.retain(|file| {
            !tree.is_foreign(*file) && !self.scripts.contains(file) && !self.is_about_others(*file)
        });
        for file in files {
            known.extend(parameters(tree, file).into_iter().map(|span| (span, None)));
            let source = tree.source(file);
            changes.extend(self.package_names(file));
            // Comments alone are about some other file's variables.
            let has_code = source.kind != Kind::Cmake
                || project.templates.contains_key(&file)
                || self.searches.iter().any(|it| it.at.site.file == file)
                || source.mentions.iter().any(|it| {
                    self.is_replaced(it.name) && !source.script.is_comment(it.range.start)
                });
            let own = if project.files.contains(&file) { Vec::new() } else { filled_names(source) };
            for mention in
                source.mentions.iter().filter(|it| self.moves(it.name) && !own.contains(&it.name))
            {
                let span = Span::new(file, &mention.range);
                let is_kept = tree.site(span).is_some_and(|site| kept.contains(&site))
                    || (!has_code && inputs::dash(source, mention).is_none());
                let sense = known
                    .remove(&span)
                    .unwrap_or_else(|| written_sense(source, mention))
                    .filter(|_| !is_kept);
                changes.extend(sense.and_then(|sense| self.renamed(source, span, mention, sense)));
            }
        }
        // A comment may go with the command below it.
        super::outside(changes, &removals).into_iter().chain(removals).collect()
    }

    /// Whether it is a document of a bundled project, or one that shows users their own deprecated search.
    fn is_about_others(&self, file: FileId) -> bool {
        let source = self.project.tree.source(file);
        source.kind == Kind::Driver(Language::Prose)
            && (self.project.is_bundled(file)
                || source.bytes.contains_str("find_package(PythonInterp")
                || source.bytes.contains_str("find_package(PythonLibs"))
    }

    /// What the model knows of each place. `None` is a place that keeps its name.
    fn known_senses(&self) -> FxHashMap<Span, Option<Sense>> {
        let project = self.project;
        let mut senses = FxHashMap::default();
        for write in &project.writes {
            senses.extend(write.span.map(|span| (span, Some(Sense::Input))));
        }
        for read in project.reads.iter().filter(|it| self.moves(it.name)) {
            let is_given =
                !read.searched && project.searches_before(read.at).all(|it| !it.gives(read.name));
            senses.extend(read.span.map(|span| {
                (
                    span,
                    Some(if is_given && !read.at.detached { Sense::Input } else { Sense::Result }),
                )
            }));
        }
        for flag in &project.flags {
            let new = flag.name.input_in(self.family);
            let has_twin =
                project.beside(flag).any(|it| Some(&*project.tree.text(it.span)) == new.as_deref());
            // A subproject that is not in the tree may read the old flag, which still works.
            let is_for_others = !project.concessions.old_inputs
                && project.doubts.iter().any(|it| it.1 == Doubt::Subproject)
                && is_script(project.tree.source(flag.span.file));
            let stays = has_twin || is_for_others || project.is_for_python2(flag);
            senses.insert(flag.span, (!stays).then_some(Sense::Input));
        }
        senses
    }

    fn renamed(
        &self,
        source: &Source,
        mut span: Span,
        mention: &Mention,
        sense: Sense,
    ) -> Option<Change> {
        let name = mention.name;
        let is_flag = inputs::dash(source, mention).is_some();
        let input = name
            .input_in(self.family)
            .filter(|_| sense == Sense::Input && (name.is_input() || is_flag));
        let tree = self.project.tree;
        let mut new = input.or_else(|| self.result(&tree.text(span)))?;
        let is_prose =
            source.kind == Kind::Driver(Language::Prose) || source.script.is_comment(span.start);
        let is_same = |other: Span| {
            let (ours, theirs) = (tree.text(span), tree.text(other));
            ours != theirs && (theirs == new || self.result(&theirs).as_ref() == Some(&new))
        };
        let (before, after) = line_around(source, span.start);
        let line = Span { start: span.start - before.len(), end: span.start + after.len(), ..span };
        let mut beside = tree.mentions_in(line).iter().map(|it| Span::new(span.file, &it.range));
        // A sentence that tells two names apart would come to say that a name differs from itself.
        if is_prose && !is_flag && beside.any(is_same) {
            return None;
        }
        if let Some(repeat) =
            repeated_argument(tree, span, is_same).filter(|_| name.part == Part::Development)
        {
            return Some(Change::new(repeat, ""));
        }
        if let Some(line) = comment_on_repeat(tree, span, is_same) {
            return Some(Change::new(line, ""));
        }
        // A table in the docs or a comment keeps its columns.
        let (before, after) = line_around(source, span.end);
        let blanks = after.iter().take_while(|&&byte| byte == b' ').count();
        if is_prose && ((before.starts_with(b"|") && blanks > 1) || blanks > 2) {
            span.end += blanks;
            new = format!("{new:width$} ", width = span.range().len() - 1);
        }
        Some(Change::new(span, new))
    }

    /// The old packages in `CMAKE_DISABLE_FIND_PACKAGE_*`, and the old modules in documents.
    fn package_names(&self, file: FileId) -> Vec<Change> {
        let source = self.project.tree.source(file);
        let mut changes = Vec::new();
        for (old, other) in [("PythonInterp", "PythonLibs"), ("PythonLibs", "PythonInterp")] {
            for start in source.bytes.find_iter(old) {
                let (before, after) = line_around(source, start);
                let line = [before, after].concat();
                // A sentence about both, or about their age, would lose its sense.
                let is_advice = source.kind == Kind::Driver(Language::Prose)
                    && before.ends_with(b"Find")
                    && ![other, "eprecat", "FindPython3", "CMP0148"]
                        .iter()
                        .any(|it| line.contains_str(it));
                let is_whole = after.get(old.len()).is_none_or(|&it| !is_name_byte(it));
                if is_whole && (is_advice || before.ends_with(b"_FIND_PACKAGE_")) {
                    changes.push(Change::new(
                        Span::new(file, &(start..start + old.len())),
                        self.family.prefix(),
                    ));
                }
            }
        }
        changes
    }

    /// What FeatureSummary is told of the old packages. It warns of a second description or address.
    fn package_properties(&self) -> Vec<Change> {
        let tree = self.project.tree;
        let sites = self.project.commands_with(&["set_package_properties"]);
        let names: BTreeSet<_> = sites
            .filter_map(|site| tree.arguments(site).next())
            .filter(|(_, name)| Family::of_package(name) == Some(Family::Legacy))
            .map(|it| it.0)
            .collect();
        let mut changes: Vec<_> =
            names.iter().map(|&it| Change::new(it, self.family.prefix())).collect();
        let mut told = FxHashSet::default();
        for site in names.into_iter().filter_map(|it| tree.site(it)) {
            for words in tree.command(site).arguments.windows(3) {
                let key = tree.text(Span::new(site.file, &words[1].range));
                if matches!(&*key, "DESCRIPTION" | "URL") && !told.insert(key) {
                    let pair = Span::new(site.file, &(words[0].range.end..words[2].range.end));
                    changes.push(Change::new(pair, ""));
                }
            }
        }
        changes
    }

    /// Whether a command gives a new input the value of the old one.
    pub(super) fn is_forwarding(&self, site: Site) -> bool {
        let words: Vec<_> = self.project.tree.arguments(site).map(|it| it.1).collect();
        let [new, value, ..] = &words[..] else { return false };
        let old = value.strip_prefix("${").and_then(|it| Name::parse(it.strip_suffix('}')?));
        &*self.project.tree.command(site).name == "set"
            && old
                .filter(|&it| self.moves(it) && it.is_input())
                .and_then(|it| it.input_in(self.family))
                .is_some_and(|it| it == *new)
            && !self.is_copy_back(site)
    }

    /// Whether a command gives a new result the value of its old name.
    fn copies_old_name(&self, site: Site) -> bool {
        let words: Vec<_> = self.project.tree.arguments(site).take(2).map(|it| it.1).collect();
        let [new, value] = &words[..] else { return false };
        let old = value.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
        old.and_then(|it| self.result(it)).is_some_and(|it| it == *new)
    }

    /// Whether a command gives a new result the value that an old search has found.
    fn is_copy_back(&self, site: Site) -> bool {
        let is_found =
            |it: &Read| it.at.site == site && it.searched && !it.is_partial && self.moves(it.name);
        self.project.tree.command(site).arguments.len() == 2
            && self.copies_old_name(site)
            && self.project.reads.iter().any(is_found)
    }

    /// Whether a command gives an old name the value of the new result.
    pub(super) fn is_copy(&self, site: Site) -> bool {
        let words: Vec<_> = self.project.tree.arguments(site).take(2).map(|it| it.1).collect();
        let [old, value] = &words[..] else { return false };
        &*self.project.tree.command(site).name == "set"
            && Name::parse(old).is_some_and(|it| self.is_replaced(it))
            && self.result(old).is_some_and(|new| *value == format!("${{{new}}}"))
    }

    /// Commands that copy between the old and the new names would come to copy a variable to itself.
    /// Returns the removal of those that are no longer needed, and those that must stay as they are.
    fn bridges(&self) -> (Vec<Change>, FxHashSet<Site>) {
        let (project, tree) = (self.project, self.project.tree);
        let (mut removals, mut kept) = (Vec::new(), FxHashSet::default());
        for file in project.cmake_files().filter(|it| !it.1.foreign).map(|it| it.0) {
            for site in tree.sites(file).filter(|&site| &*tree.command(site).name == "set") {
                let words: Vec<_> = tree.arguments(site).map(|it| it.1).collect();
                let is_copy =
                    self.is_copy(site) && Name::parse(&words[0]).is_some_and(|it| self.moves(it));
                let guard =
                    Arm::of(tree, site).map(|it| it.mark()).filter(|&it| self.tests_old_name(it));
                let guard =
                    guard.filter(|it| it.index + 1 == site.index || self.is_forwarding(site));
                let never_runs =
                    self.copies_old_name(site) && project.reads.iter().all(|it| it.at.site != site);
                // The users of an installed file rely on the old names that it sets.
                let is_relied_on = guard.is_some() || self.installed.contains(&file);
                if self.is_forwarding(site) || never_runs || (is_copy && is_relied_on) {
                    kept.insert(site);
                    kept.extend(guard.into_iter().flat_map(|guard| tree.block(guard)));
                } else if (is_copy && words.len() == 2) || self.is_copy_back(site) {
                    kept.insert(site);
                    removals.push(remove(tree, site));
                }
            }
        }
        (removals, kept)
    }

    fn tests_old_name(&self, site: Site) -> bool {
        let tree = self.project.tree;
        &*tree.command(site).name == "if"
            && tree.mentions_in(tree.span(site)).iter().any(|it| it.name.family == Family::Legacy)
    }
}

/// A list of folders or libraries that has two old names for one thing in a row needs only the first.
/// Returns the second argument, with the blanks before it.
fn repeated_argument(tree: &Tree, span: Span, is_same: impl Fn(Span) -> bool) -> Option<Span> {
    let command = tree.command(tree.site(span)?);
    let inner = |it: &Argument| {
        let text = tree.source(span.file).bytes[it.content.clone()].strip_prefix(b"${")?;
        text.ends_with(b"}")
            .then(|| Span::new(span.file, &(it.content.start + 2..it.content.end - 1)))
    };
    let pair = command.arguments.windows(2).find(|pair| inner(&pair[1]) == Some(span))?;
    let repeat = Span::new(span.file, &(pair[0].range.end..pair[1].range.end));
    let is_list =
        command.name.contains("include_directories") || command.name.contains("link_libraries");
    (is_list && is_same(inner(&pair[0])?) && !tree.text(repeat).contains('#')).then_some(repeat)
}

/// The line of a comment that explains the repeated argument of the command below it.
fn comment_on_repeat(tree: &Tree, span: Span, is_same: impl Fn(Span) -> bool) -> Option<Span> {
    let source = tree.source(span.file);
    let (before, after) = line_around(source, span.start);
    let end = span.start + after.len();
    let next = end + source.bytes[end..].find_byte(b'\n')? + 1;
    let start = source.bytes.len() - source.bytes[next..].trim_ascii_start().len();
    let below = tree.span(tree.site(Span { start, ..span })?);
    let mut spans = tree.mentions_in(below).iter().map(|it| Span::new(span.file, &it.range));
    let is_repeat =
        |it| tree.text(it) == tree.text(span) && repeated_argument(tree, it, &is_same).is_some();
    let is_one_line = before.trim_start().starts_with(b"#")
        && !source.script.is_comment((span.start - before.len()).saturating_sub(2));
    (is_one_line && spans.any(is_repeat))
        .then(|| Span::new(span.file, &(span.start - before.len()..next)))
}

/// The names that a CMake file hands to a command which may fill them, and so are its own.
fn filled_names(source: &Source) -> Vec<Name> {
    let is_filled = |mention: &&Mention| {
        let command =
            source.script.command_at(mention.range.start).map(|it| &source.script.commands[it]);
        command.is_some_and(|it| {
            !BY_NAME.contains(&&*it.name)
                && it.arguments.iter().any(|it| it.content == mention.range)
        })
    };
    source.mentions.iter().filter(is_filled).map(|it| it.name).collect()
}

/// The uses of parameters that only share a name with a Python variable.
fn parameters(tree: &Tree, file: FileId) -> Vec<Span> {
    let mut uses = Vec::new();
    for site in
        tree.sites(file).filter(|&it| matches!(&*tree.command(it).name, "function" | "macro"))
    {
        let head = tree.span(site);
        let body =
            Span { end: tree.block(site).last().map_or(head.end, |it| tree.span(it).end), ..head };
        for parameter in tree.mentions_in(head) {
            let same = tree.mentions_in(body).iter().filter(|it| it.name == parameter.name);
            uses.extend(same.map(|it| Span::new(file, &it.range)));
        }
    }
    uses
}

/// For a place that the model did not evaluate: what its spelling says.
fn written_sense(source: &Source, mention: &Mention) -> Option<Sense> {
    let (before, after) =
        (line_around(source, mention.range.start).0, line_around(source, mention.range.end).1);
    let is_placeholder = before.ends_with(b"@") && after.starts_with(b"@");
    // An environment or shell variable, or a flag for some other project.
    let is_others = before.ends_with(b"ENV{")
        || before.ends_with(b"$")
        || before.ends_with(b"%")
        || before.ends_with(b"-D")
        || (after.starts_with(b"=") && !mention.name.suffix().ends_with("_FOUND"));
    let is_elsewhere = |before: &[u8], after: &[u8]| {
        source.bytes.contains_str([before, &source.bytes[mention.range.clone()], after].concat())
    };
    let in_comment =
        source.script.is_comment(mention.range.start) || before.trim_start().starts_with(b"#");
    let command =
        source.script.command_at(mention.range.start).map(|it| &*source.script.commands[it].name);
    match source.kind {
        _ if is_placeholder => (source.file_name() != "Makefile.in").then_some(Sense::Result),
        // The name of a C macro.
        _ if ["define", "def", "defined(", "#if"]
            .iter()
            .any(|it| before.trim_end().ends_with_str(it)) =>
        {
            None
        }
        Kind::Cmake if before.ends_with(b"\\${") => None,
        Kind::Cmake if before.ends_with(b"${") => Some(Sense::Result),
        Kind::Cmake if command == Some("message") && !before.ends_with(b"ENV{") => {
            Some(Sense::Input)
        }
        _ if is_others => None,
        Kind::Cmake if in_comment => Some(Sense::Input),
        Kind::Cmake
            if matches!(command, Some("set" | "unset" | "list"))
                && before.trim_end().ends_with(b"(") =>
        {
            Some(Sense::Input)
        }
        // No keyword ends so, and `cmake_dependent_option` takes conditions as text.
        Kind::Cmake if mention.name.suffix().ends_with("_FOUND") => Some(Sense::Result),
        // A list of names holds variables, unless it is of keywords, which are read with a prefix.
        Kind::Cmake if matches!(command, Some("set" | "list")) => {
            let is_item = before.last().is_none_or(u8::is_ascii_whitespace)
                && after.first().is_none_or(|it| b" \t)".contains(it));
            (is_item && !is_elsewhere(b"_", b"")).then_some(Sense::Result)
        }
        Kind::Cmake => command.filter(|it| BY_NAME.contains(it)).map(|_| Sense::Result),
        Kind::Template if in_comment && is_elsewhere(b"@", b"@") => Some(Sense::Input),
        Kind::Driver(Language::Prose) => {
            let line = [before, after].concat().to_ascii_lowercase();
            let is_shell = is_elsewhere(b"export ", b"");
            let is_for_python2 = line.contains_str("python2");
            (!line.contains_str("environment") && !is_shell && !is_for_python2)
                .then_some(Sense::Input)
        }
        Kind::Template | Kind::Driver(_) => None,
    }
}
