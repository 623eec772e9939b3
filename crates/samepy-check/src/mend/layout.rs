//! Adding, moving and removing commands so that the result looks as if the file's author wrote it.

use std::borrow::Cow;

use bstr::ByteSlice;
use samepy_cmake::syntax::is_name_byte;

use super::Change;
use super::comments::speaks_of_old_modules;
use crate::tree::{Site, Source, Span, Tree};

/// How many commands at the start of a file show its style.
const STYLE_SAMPLE: usize = 1000;

/// The ending of the line around `offset`, or else of the file's first line.
pub fn line_ending(source: &Source, offset: usize) -> &'static str {
    let newline = source.bytes[offset..].find_byte(b'\n').map(|it| offset + it);
    let newline = newline.or_else(|| source.bytes.find_byte(b'\n'));
    if newline.is_some_and(|at| source.bytes[..at].ends_with(b"\r")) { "\r\n" } else { "\n" }
}

pub(super) fn line_start(source: &Source, offset: usize) -> usize {
    source.bytes[..offset].rfind_byte(b'\n').map_or(source.text_start(), |newline| newline + 1)
}

/// Where the line ends, before its ending and past any comment that starts on it.
pub(super) fn line_end(source: &Source, offset: usize) -> usize {
    let mut newlines = source.bytes[offset..].find_iter("\n").map(|it| offset + it);
    let end = newlines.find(|&it| !source.script.is_comment(it)).unwrap_or(source.bytes.len());
    end - usize::from(source.bytes[offset..end].ends_with(b"\r"))
}

pub(super) fn indent_at(source: &Source, offset: usize) -> String {
    let line = &source.bytes[line_start(source, offset)..offset];
    line.iter().take_while(|byte| b" \t".contains(byte)).map(|&byte| char::from(byte)).collect()
}

/// The start of the command's line, or of the comment lines that introduce it.
pub(super) fn introduction(tree: &Tree, site: Site) -> usize {
    let source = tree.source(site.file);
    let own_line = line_start(source, tree.span(site).start);
    let comments = &source.script.comments;
    let mut start = own_line;
    for comment in comments[..comments.partition_point(|it| it.end <= own_line)].iter().rev() {
        let line = line_start(source, comment.start);
        if comment.end + 1 != start || !source.bytes[line..comment.start].trim().is_empty() {
            break;
        }
        start = line;
    }
    // Comments that open the file are about all of it, unless they are a line on Python.
    let text = source.bytes[start..own_line].to_ascii_lowercase();
    let is_remark = text.lines().count() == 1 && text.contains_str("python");
    let is_header = start == line_start(source, 0) && !is_remark;
    if is_header { own_line } else { start }
}

/// The file's usual step of indentation, from the blocks near its start.
fn indent_step(source: &Source) -> String {
    const BLOCKS: usize = 16;
    let step = |pair: &[samepy_cmake::syntax::Command]| {
        let [outer, inner] = [&pair[0], &pair[1]].map(|it| indent_at(source, it.range.start));
        Some(inner.strip_prefix(&outer).filter(|it| !it.is_empty())?.to_owned())
    };
    let pairs = source.script.commands.windows(2).take(STYLE_SAMPLE);
    let blocks = pairs.filter(|pair| pair[0].closer.is_some()).take(BLOCKS);
    let steps: Vec<_> = blocks.filter_map(step).collect();
    let commonest =
        steps.iter().rev().max_by_key(|&step| steps.iter().filter(|&it| it == step).count());
    commonest.map_or("  ", |it| it).to_owned()
}

/// The lines of a snippet, in the indentation and letter case of the command at `site`, and spaced as
/// the file has each command.
fn restyle(tree: &Tree, site: Site, snippet: &str) -> Vec<String> {
    let source = tree.source(site.file);
    let start = tree.span(site).start;
    let (indent, step) = (indent_at(source, start), indent_step(source));
    let name = source.bytes[start..].iter().take_while(|&&byte| is_name_byte(byte));
    let is_upper = !name.into_iter().any(u8::is_ascii_lowercase);
    let line = |line: &str| {
        let text = line.trim_start();
        let depth = step.repeat((line.len() - text.len()) / 2);
        match text.split_once('(') {
            _ if text.is_empty() => String::new(),
            Some((name, rest)) if !text.starts_with('#') => {
                let mut commands = source.script.commands.iter().take(STYLE_SAMPLE);
                let like = commands.find(|it| &*it.name == name).unwrap_or(tree.command(site));
                let is_spaced = source.bytes.get(like.range.start + like.name.len()) == Some(&b' ');
                let gap = if is_spaced { " " } else { "" };
                let name = if is_upper { name.to_uppercase() } else { name.to_owned() };
                format!("{indent}{depth}{name}{gap}({rest}")
            }
            _ => format!("{indent}{depth}{text}"),
        }
    };
    snippet.lines().map(line).collect()
}

/// The blanks between an argument and the next, so that a list with one word on each line stays so.
pub fn gap_after(tree: &Tree, site: Site, argument: Span) -> Cow<'_, str> {
    let next = tree.command(site).arguments.iter().find(|it| it.range.start > argument.start);
    let gap =
        next.map(|it| tree.text(Span { start: argument.end, end: it.range.start, ..argument }));
    gap.filter(|it| it.trim().is_empty()).unwrap_or(" ".into())
}

/// Where new lines go that are to precede a command: above its comment, but below a banner, which
/// heads a whole section.
fn start_of_section(tree: &Tree, site: Site) -> usize {
    let source = tree.source(site.file);
    let (above, own) = (introduction(tree, site), line_start(source, tree.span(site).start));
    let lines: Vec<_> = source.bytes[above..own].lines_with_terminator().collect();
    let is_rule =
        |line: &&[u8]| ["####", "----", "====", "****"].iter().any(|it| line.contains_str(it));
    // Under a lone rule at the top, the title is still to come.
    let last_rule = lines.iter().rposition(is_rule).filter(|&at| at > 0 || lines.len() == 1);
    above + last_rule.map_or(0, |at| lines[..=at].concat().len())
}

pub fn insert_before(tree: &Tree, site: Site, snippet: &str) -> Change {
    let source = tree.source(site.file);
    let (start, own) = (start_of_section(tree, site), line_start(source, tree.span(site).start));
    let eol = line_ending(source, own);
    // The new lines are a paragraph of their own, unless they start a block.
    let previous = site.index.checked_sub(1).map(|it| &source.script.commands[it]);
    let is_crowded = previous.is_some_and(|it| {
        it.closer.is_none()
            && source.bytes.get(line_end(source, it.range.end)..start) == Some(eol.as_bytes())
    });
    let gap = if is_crowded { eol } else { "" };
    // Settings of a search stand right above it.
    let is_setting = snippet.lines().last().is_some_and(|it| it.contains("_FIND_"));
    let rest = if is_setting && start == own && &*tree.command(site).name == "find_package" {
        ""
    } else {
        eol
    };
    let text = gap.to_owned() + &restyle(tree, site, snippet).join(eol) + eol + rest;
    Change::new(Span { file: site.file, start, end: start }, text)
}

pub fn insert_after(tree: &Tree, site: Site, snippet: &str) -> Change {
    let source = tree.source(site.file);
    let end = line_end(source, tree.span(site).end);
    let eol = line_ending(source, end);
    let text = eol.to_owned() + &restyle(tree, site, snippet).join(eol);
    Change::new(Span { file: site.file, start: end, end }, text)
}

/// From `start` to the start of the line after the command.
pub(super) fn through_line(tree: &Tree, site: Site, start: usize) -> Span {
    let source = tree.source(site.file);
    let end = line_end(source, tree.span(site).end);
    let end = source.bytes[end..].find_byte(b'\n').map_or(end, |newline| end + newline + 1);
    Span { file: site.file, start, end }
}

/// Removes a command and its line. A comment on the line or above it stays, unless it speaks of
/// the deprecated modules, or is above and left with nothing to introduce.
pub fn remove(tree: &Tree, site: Site) -> Change {
    remove_command(tree, site, speaks_of_old_modules)
}

/// The same for a setting that is dead, whose comment on the line has nothing left to explain.
pub fn remove_setting(tree: &Tree, site: Site) -> Change {
    remove_command(tree, site, |_| true)
}

fn remove_command(tree: &Tree, site: Site, is_stale: fn(&[u8]) -> bool) -> Change {
    let (source, span) = (tree.source(site.file), tree.span(site));
    let line = through_line(tree, site, line_start(source, span.start));
    let rest = source.bytes[span.end..line.end].trim_start_with(|c| c == ' ' || c == '\t');
    let is_stale_comment = rest.starts_with(b"#") && is_stale(rest);
    if !(rest.trim().is_empty() || is_stale_comment)
        || !source.bytes[line.start..span.start].trim().is_empty()
    {
        return Change::new(Span { end: line.end - rest.len(), ..span }, "");
    }
    let start = introduction(tree, site);
    let is_stale =
        ends_paragraph(source, line.end) || speaks_of_old_modules(&source.bytes[start..line.start]);
    remove_lines(source, Span { start: if is_stale { start } else { line.start }, ..line })
}

/// Whether the line that starts here is no command of the paragraph above it.
fn ends_paragraph(source: &Source, start: usize) -> bool {
    let line = source.bytes[start..].lines().next().unwrap_or_default().trim().to_ascii_lowercase();
    line.is_empty() || ["#", "end", "else"].iter().any(|it| line.starts_with_str(it))
}

/// Also the blank line above them, if there would be two in a row.
pub(super) fn remove_lines(source: &Source, mut lines: Span) -> Change {
    let above = line_start(source, lines.start.saturating_sub(1).max(source.text_start()));
    let is_last = source.bytes[lines.end..].lines().next().is_none_or(|it| it.trim().is_empty());
    if is_last && source.bytes[above..lines.start].trim().is_empty() {
        lines.start = above;
    }
    Change::new(lines, "")
}

/// Moves a command, with its comments, before another of the same block.
pub fn move_before(tree: &Tree, site: Site, target: Site) -> [Change; 2] {
    let source = tree.source(site.file);
    let lines = through_line(tree, site, introduction(tree, site));
    let mut text = source.bytes[lines.range()].to_vec();
    if !text.ends_with(b"\n") {
        text.extend(line_ending(source, lines.start).as_bytes());
    }
    let start = introduction(tree, target);
    [Change { span: Span { start, end: start, ..lines }, text }, Change::new(lines, "")]
}

/// Removals of neighbouring lines may each take the blank line between them, or the place where
/// another change inserts. This joins and trims them, so that no two changes overlap.
pub fn disjoint(tree: &Tree, mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by_key(|it| it.span);
    changes.dedup();
    let mut result: Vec<Change> = Vec::new();
    for mut change in changes {
        let (file, source) = (change.span.file, tree.source(change.span.file));
        let joins = |last: &mut Change| {
            last.span.file == file
                && change.span.start <= last.span.end
                && last.text.is_empty()
                && change.text.is_empty()
        };
        if let Some(last) = result.pop_if(joins) {
            change.span = Span { end: change.span.end.max(last.span.end), ..last.span };
            if [change.span.start, change.span.end].iter().all(|&it| line_start(source, it) == it) {
                let start =
                    source.bytes.len() - source.bytes[change.span.start..].trim_ascii_start().len();
                let first = tree
                    .site(Span { start, ..change.span })
                    .filter(|it| tree.span(*it).start == start);
                if let Some(first) = first.filter(|_| ends_paragraph(source, change.span.end)) {
                    change.span.start = change.span.start.min(introduction(tree, first));
                }
                change = remove_lines(source, change.span);
            }
        }
        let taken = result.last().filter(|it| it.span.file == file).map_or(0, |it| it.span.end);
        change.span.start = change.span.start.max(taken);
        change.span.end = change.span.end.max(taken);
        result.push(change);
    }
    result
}
