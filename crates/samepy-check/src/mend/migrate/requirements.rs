//! The CMake that the project asks for, beside its CMake code. The move brings a sentence or a
//! requirement up to date. It stops at a script that would go on using an old one.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::version::CmakeVersion;

use super::Migration;
use super::minimum::NEEDED;
use crate::mend::Change;
use crate::model::Project;
use crate::suppress;
use crate::tree::{self, FileId, Kind, Language, Need, Source, Span};

/// The project's own scripts and docs.
pub(super) fn texts<'p>(project: &'p Project) -> impl Iterator<Item = (FileId, &'p Source)> {
    let files = project.companions.iter().map(|&it| (it, project.tree.source(it)));
    files.filter(|it| matches!(it.1.kind, Kind::Driver(_)) && !project.is_bundled(it.0))
}

pub(super) fn is_script(source: &Source) -> bool {
    matches!(source.kind, Kind::Driver(language) if language != Language::Prose)
}

/// A comment can say that a line is not about this build.
pub(super) fn unless_ignored(project: &Project, file: FileId, range: Range<usize>) -> Option<Span> {
    Some(Span::new(file, &range))
        .filter(|&it| !suppress::covers(project.tree, it, "deprecated-module"))
}

impl Migration<'_> {
    fn old_cmakes(&self) -> impl Iterator<Item = (FileId, &Source, Need)> {
        let is_old = |it: &Need| it.version.major >= 2 && it.version < NEEDED;
        texts(self.project).flat_map(move |(file, source)| {
            source.needs("cmake").into_iter().filter(is_old).map(move |it| (file, source, it))
        })
    }

    /// The least of the minimums that these changes raise.
    pub(super) fn oldest_minimum(&self, raised: &[Change]) -> Option<CmakeVersion> {
        let written =
            raised.iter().filter_map(|it| CmakeVersion::parse(&self.project.tree.text(it.span)));
        written.chain(self.project.minimum.map(|it| it.0)).min().filter(|_| !raised.is_empty())
    }

    /// Where a script installs a CMake that the move would leave behind.
    pub(super) fn pinned_old_cmake(&self, oldest: CmakeVersion) -> Option<Span> {
        let is_pin = |source: &Source, need: &Need| {
            let before = &source.bytes[need.line.start..need.range.start];
            !source.is_prose()
                && need.version >= oldest
                && (before.ends_with(b"-") || before.ends_with(b"==") || is_setting(before))
        };
        let mut pins = self.old_cmakes().filter(|it| is_pin(it.1, &it.2));
        pins.find_map(|(file, _, need)| unless_ignored(self.project, file, need.range))
    }

    /// Where a script builds on a system whose CMake the move would leave behind.
    pub(super) fn old_image(&self, oldest: CmakeVersion) -> Option<Span> {
        texts(self.project).find_map(|(file, source)| {
            let mut images = source.old_images().into_iter().filter(|it| it.1 >= oldest);
            images.find_map(|it| unless_ignored(self.project, file, it.0))
        })
    }

    /// Gives the new minimum wherever the project asks for the old one. A later version in a
    /// sentence is what some feature needs.
    pub(super) fn restate_cmake(&self, raised: &[Change]) -> Vec<Change> {
        let tree = self.project.tree;
        let written = raised.iter().filter_map(|it| CmakeVersion::parse(&tree.text(it.span)));
        let old: Vec<_> = written.chain(self.oldest_minimum(raised)).collect();
        let Some(&oldest) = old.iter().min() else { return Vec::new() };
        let has_minimum = |&file: &FileId| {
            tree.sites(file).any(|it| &*tree.command(it).name == "cmake_minimum_required")
        };
        let is_about_raised = |source: &Source| {
            let lists = tree::folders(source.folder())
                .filter_map(|it| tree.file(&tree::join(it, "CMakeLists.txt")?))
                .find(has_minimum);
            lists.is_none_or(|file| raised.iter().any(|it| it.span.file == file))
        };
        let mut changes = Vec::new();
        for (file, source, need) in self.old_cmakes().filter(|it| is_about_raised(it.1)) {
            let before = source.bytes[need.line.start..need.range.start].trim_end();
            let is_stated = if source.is_prose() {
                let after = &source.bytes[need.range.end..need.line.end];
                let lead = before.to_ascii_lowercase();
                let is_item = lead.trim_start_with(|c| !c.is_alphabetic()).starts_with(b"cmake");
                old.contains(&need.version)
                    || ((need.version < oldest || is_item)
                        && need.is_demand
                        && is_bare_demand(after))
            } else {
                // A message in a program stands beside a test that stays.
                let is_requirement =
                    source.language() != Some(Language::Python) || before.ends_with(b"cmake>=");
                need.is_demand && before.ends_with(b">=") && is_requirement
            };
            if is_stated {
                changes.extend(keep_columns(source, &need, restate(file, source, &need)));
            }
        }
        changes
    }
}

/// Whether the text after a version leaves it a demand, and does not go on to say what it can do.
fn is_bare_demand(after: &[u8]) -> bool {
    const OR_LATER: [&str; 9] =
        ["", "better", "or", "and", "later", "newer", "higher", "above", "greater"];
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
        let is_link = word.is_some_and(|it| {
            it.contains_str("://") && it.to_ascii_lowercase().contains_str("cmake")
        });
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

/// The changes, with the blanks that keep a row of a table as wide as it was. None if it has too few.
fn keep_columns(source: &Source, need: &Need, mut changes: Vec<Change>) -> Vec<Change> {
    let Some(last) = changes.last().map(|it| it.span) else { return changes };
    let rest = &source.bytes[last.end..need.line.end];
    let is_grid = source.file_name().ends_with(".rst") && rest.ends_with(b"|");
    let Some(start) =
        rest.find("  ").filter(|&at| !rest[..at].contains(&b'|')).map(|it| last.end + it)
    else {
        return if is_grid { Vec::new() } else { changes };
    };
    let blanks = source.bytes[start..].iter().take_while(|&&it| it == b' ').count();
    let old: usize = changes.iter().map(|it| it.span.range().len()).sum();
    let new: usize = changes.iter().map(|it| it.text.len()).sum();
    match (blanks + old).checked_sub(new).filter(|&it| it > 0) {
        Some(left) => {
            changes.push(Change::new(Span { start, end: start + blanks, ..last }, " ".repeat(left)))
        }
        None if is_grid => changes.clear(),
        None => {}
    }
    changes
}
