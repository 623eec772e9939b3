//! Moving a stray search, and what uses its results, to the family that the rest of the project uses.

use bstr::ByteSlice;
use samepy_cmake::names::{Family, by_suffix};
use samepy_cmake::syntax::is_name_byte;

use super::{Change, Repair};
use crate::model::{Pair, Project, Search};
use crate::name;
use crate::tree::{FileId, Span};

/// With more uses than this a search is no stray, and a tie is the smaller change.
const MAX_USES: usize = 12;

/// `None` where both families must run.
pub(super) fn rename(project: &Project, pair: Pair) -> Option<Repair> {
    let (first, second) = (pair.first.family, pair.second.family);
    if !pair.is_modern() || pair.shares_inputs() {
        return None;
    }
    // Users steer the first search, unless the project tells them to steer the second.
    let is_second_steered = project.flags.iter().any(|it| it.name.family == second);
    let (from, to) = if is_second_steered { (first, second) } else { (second, first) };
    let changes = changes(project, from, to).filter(|it| it.len() <= MAX_USES)?;
    let description = format!("moves the stray search to {}", name::module(to));
    let reason = format!("flags such as `-D{}` then have no effect", name::executable(from));
    Some(Repair::new(description, changes).unsafe_because(reason))
}

fn changes(project: &Project, from: Family, to: Family) -> Option<Vec<Change>> {
    let tree = project.tree;
    let searches = || project.searches.iter().filter(|it| it.family == from);
    let installed = project.installed_files();
    let is_movable = |it: &Search| {
        let site = project.written(it).site;
        project.is_in_own_code(it)
            && &*tree.command(site).name != "include"
            && !installed.contains(&site.file)
            && !it.request.wants_python2()
    };
    let is_relied_on = project.maybe_searched.contains(&from)
        || project.convention == Some(from)
        || project.families_beside.contains(&from)
        || (from == Family::Python
            && project.cmake_files().any(|it| it.1.bytes.contains_str("nanobind")))
        || project.flags.iter().any(|it| it.name.family == from)
        || project.packages.contains("python2")
        || project.writes.iter().any(|it| {
            it.name.family == from
                || (it.name.family == to && it.value.as_ref().is_some_and(|it| it.is_from(from)))
        });
    if is_relied_on || !searches().all(is_movable) {
        return None;
    }
    let mut spans = searches().map(Search::package).collect::<Option<Vec<_>>>()?;
    let own = project.cmake_files().map(|it| it.0).filter(|&it| !project.is_script(it));
    for file in own.chain(project.templates.keys().copied()) {
        let uses = uses(project, file, from);
        if !uses.is_empty()
            && (tree.is_foreign(file)
                || installed.contains(&file) && !project.templates.contains_key(&file))
        {
            return None;
        }
        spans.extend(uses);
    }
    spans.sort();
    spans.dedup();
    let renamed = |span| {
        let (old, new) = (tree.text(span), to.prefix());
        let text = match &*old {
            old if old == old.to_uppercase() => new.to_uppercase(),
            old if old == old.to_lowercase() => new.to_lowercase(),
            _ => new.to_owned(),
        };
        Change::new(span, text)
    };
    Some(spans.into_iter().map(renamed).collect())
}

/// The prefix of each of the family's variables, targets and commands in a file.
fn uses(project: &Project, file: FileId, family: Family) -> Vec<Span> {
    let (source, prefix) = (project.tree.source(file), family.prefix());
    let is_use = |&start: &usize| {
        let (before, after) = (&source.bytes[..start], &source.bytes[start + prefix.len()..]);
        let length = after.iter().take_while(|&&it| is_name_byte(it) || it == b'.').count();
        let rest = after[..length].to_str_lossy();
        let suffix = rest.strip_prefix('_').unwrap_or_default();
        // A flag for another project, or an environment variable, keeps its name.
        let is_start =
            !before.last().is_some_and(|&it| is_name_byte(it)) && !before.ends_with(b"ENV{");
        let is_variable =
            by_suffix(suffix).or(suffix.split('.').next().and_then(by_suffix)).is_some()
                || suffix.starts_with("LIBRARY_");
        is_start && (is_variable || after.starts_with(b"::"))
    };
    let at = |start: usize| Span { file, start, end: start + prefix.len() };
    let mut spans: Vec<_> = source.bytes.find_iter(prefix).filter(is_use).map(at).collect();
    let (command, found) = (
        format!("{}_add_library", prefix.to_lowercase()),
        format!("{}_FOUND", prefix.to_uppercase()),
    );
    spans.extend(
        source.script.commands.iter().filter(|it| *it.name == command).map(|it| at(it.range.start)),
    );
    let upper =
        source.mentions.iter().filter(|it| source.bytes[it.range.clone()] == *found.as_bytes());
    spans.extend(upper.map(|it| at(it.range.start)));
    spans
}
