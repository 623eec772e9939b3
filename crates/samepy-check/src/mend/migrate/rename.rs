//! Renaming the deprecated modules' variables, and leaving alone what only looks like them.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use samepy_cmake::names::Family;

use super::Migration;
use crate::inputs;
use crate::mend::{Change, remove};
use crate::name::{self, Mention};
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
        let (mut changes, kept) = self.bridges();
        changes.extend(self.package_properties());
        let templates = project.templates.keys().copied();
        let mut files: Vec<FileId> =
            project.files.iter().chain(&project.companions).copied().chain(templates).collect();
        files.extend(project.flags.iter().map(|flag| flag.span.file));
        files.sort();
        files.dedup();
        files.retain(|file| !tree.is_foreign(*file) && !self.scripts.contains(file));
        for file in files {
            known.extend(parameters(tree, file).into_iter().map(|span| (span, None)));
            let source = tree.source(file);
            for mention in source.mentions.iter().filter(|it| self.moves(it.name)) {
                let span = Span::new(file, &mention.range);
                let is_kept = tree.site(span).is_some_and(|site| kept.contains(&site));
                let sense = known
                    .remove(&span)
                    .unwrap_or_else(|| written_sense(source, mention))
                    .filter(|_| !is_kept);
                changes.extend(sense.and_then(|sense| self.renamed(source, span, mention, sense)));
            }
        }
        changes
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
            senses.insert(flag.span, (!has_twin).then_some(Sense::Input));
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
        let mut new = input.or_else(|| name.result_in(self.family))?;
        // A table in the docs keeps its columns.
        let (before, after) = line_around(source, span.end);
        let blanks = after.iter().take_while(|&&byte| byte == b' ').count();
        if source.kind == Kind::Driver(Language::Prose) && before.starts_with(b"|") && blanks > 1 {
            span.end += blanks;
            new = format!("{new:width$} ", width = span.range().len() - 1);
        }
        Some(Change::new(span, new))
    }

    /// What FeatureSummary is told of the old packages.
    fn package_properties(&self) -> impl Iterator<Item = Change> {
        let tree = self.project.tree;
        let sites = self.project.commands_with(&["set_package_properties"]);
        let names: BTreeSet<_> = sites
            .filter_map(|site| tree.arguments(site).next())
            .filter(|(_, name)| Family::of_package(name) == Some(Family::Legacy))
            .map(|it| it.0)
            .collect();
        names.into_iter().map(|span| Change::new(span, self.family.prefix()))
    }

    /// Whether a command gives a new input the value of the old one.
    pub(super) fn is_forwarding(&self, site: Site) -> bool {
        let words: Vec<_> = self.project.tree.arguments(site).map(|it| it.1).collect();
        let [new, value, ..] = &words[..] else { return false };
        let old = value.strip_prefix("${").and_then(|it| name::Name::parse(it.strip_suffix('}')?));
        &*self.project.tree.command(site).name == "set"
            && old
                .filter(|&it| self.moves(it) && it.is_input())
                .and_then(|it| it.input_in(self.family))
                .is_some_and(|it| it == *new)
    }

    /// Commands that copy between the old and the new names would come to copy a variable to itself.
    /// Returns the removal of those that are no longer needed, and those that must stay as they are.
    fn bridges(&self) -> (Vec<Change>, FxHashSet<Site>) {
        let (project, tree) = (self.project, self.project.tree);
        let is_list_used = project.code_holds(&["${Python_ADDITIONAL_VERSIONS}"]);
        let (mut removals, mut kept) = (Vec::new(), FxHashSet::default());
        for file in project.cmake_files().filter(|it| !it.1.foreign).map(|it| it.0) {
            for site in tree.sites(file).filter(|&site| &*tree.command(site).name == "set") {
                let words: Vec<_> = tree.arguments(site).map(|it| it.1).collect();
                let new =
                    words.first().and_then(|it| name::Name::parse(it)).filter(|&it| self.moves(it));
                let is_copy = new
                    .and_then(|it| it.result_in(self.family))
                    .is_some_and(|new| words.get(1).is_some_and(|it| *it == format!("${{{new}}}")));
                let guard = site
                    .index
                    .checked_sub(1)
                    .map(|index| Site { index, ..site })
                    .filter(|&it| self.tests_old_name(it));
                let is_obsolete =
                    words.first().is_some_and(|it| it == "Python_ADDITIONAL_VERSIONS");
                if self.is_forwarding(site) || (is_copy && guard.is_some()) {
                    kept.insert(site);
                    kept.extend(guard.into_iter().flat_map(|guard| tree.block(guard)));
                } else if (is_copy && words.len() == 2) || (is_obsolete && !is_list_used) {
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
        || after.starts_with(b"=");
    let is_elsewhere = |before: &[u8], after: &[u8]| {
        source.bytes.contains_str([before, &source.bytes[mention.range.clone()], after].concat())
    };
    let in_comment =
        source.script.is_comment(mention.range.start) || before.trim_start().starts_with(b"#");
    let command =
        source.script.command_at(mention.range.start).map(|it| &*source.script.commands[it].name);
    match source.kind {
        _ if is_placeholder => (source.file_name() != "Makefile.in").then_some(Sense::Result),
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
            (!line.contains_str("environment") && !is_shell).then_some(Sense::Input)
        }
        Kind::Template | Kind::Driver(_) => None,
    }
}
