//! Options and defaults whose readers the fixes have removed. One that nothing reads any more goes,
//! and one that is still read stops choosing Python 2.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use samepy_cmake::syntax::{self, is_name_byte};

use crate::mend::{Change, remove_setting};
use crate::name::Name;
use crate::tree::{FileId, Kind, Site, Span, Tree};

pub(super) fn changes(tree: &Tree, originals: &BTreeMap<FileId, Vec<u8>>) -> Vec<Change> {
    let mut names = BTreeSet::new();
    for (&file, old) in originals.iter().filter(|it| tree.source(*it.0).kind == Kind::Cmake) {
        let (before, now) = (reads(old), reads(&tree.source(file).bytes));
        names.extend(before.into_iter().filter(|it| now.get(&it.0) < Some(&it.1)).map(|it| it.0));
    }
    // CMake and other projects read variables too, and those have names of their own.
    let is_own = |name: &&String| {
        let lower = name.to_lowercase();
        let is_others =
            ["cmake_", "pybind11_", "boost_", "build_"].iter().any(|it| lower.starts_with(it));
        !is_others && Name::parse(name).is_none_or(|it| !it.exact)
    };
    let settle = |name: &String| match setters(tree, name) {
        Some(sites) => sites.into_iter().map(|it| remove_setting(tree, it)).collect(),
        None => originals
            .keys()
            .flat_map(|&it| tree.sites(it))
            .filter_map(|it| choose_python3(tree, it, name))
            .collect::<Vec<_>>(),
    };
    names.iter().filter(is_own).flat_map(settle).collect()
}

/// If the command gives the variable a default for Python 2: the default for Python 3.
fn choose_python3(tree: &Tree, site: Site, name: &str) -> Option<Change> {
    let lower = name.to_lowercase();
    if !lower.contains("py") || tree.first_argument(site) != name {
        return None;
    }
    let (span, default) = match &*tree.command(site).name {
        "set" if tree.has_argument(site, "CACHE") => tree.arguments(site).nth(1)?,
        "option" => tree.arguments(site).nth(2)?,
        _ => return None,
    };
    match (&*default, lower.chars().next_back()?) {
        ("2" | "2.6" | "2.7", _) => Some(Change::new(span, "3")),
        ("OFF", '3') => Some(Change::new(span, "ON")),
        ("ON", '2') => Some(Change::new(span, "OFF")),
        _ => None,
    }
}

/// How often a file expands or tests each variable.
fn reads(bytes: &[u8]) -> BTreeMap<String, usize> {
    let mut names = BTreeMap::new();
    for command in &syntax::parse(bytes).commands {
        for text in command.arguments.iter().map(|it| bytes[it.content.clone()].to_str_lossy()) {
            let expanded = text.split("${").skip(1).filter_map(|it| it.split('}').next());
            let tested = matches!(&*command.name, "if" | "elseif").then_some(&*text);
            let is_name =
                |it: &&str| it.bytes().all(is_name_byte) && it.contains(char::is_alphabetic);
            for name in expanded.chain(tested).filter(is_name) {
                *names.entry(name.to_owned()).or_default() += 1;
            }
        }
    }
    names
}

/// The commands that set the variable, if nothing else in the tree uses it.
fn setters(tree: &Tree, name: &str) -> Option<Vec<Site>> {
    let mut sites = Vec::new();
    for (file, source) in tree.sources() {
        for start in source.bytes.find_iter(name) {
            let (before, after) = (&source.bytes[..start], &source.bytes[start + name.len()..]);
            let is_joined =
                before.last().is_some_and(|&it| is_name_byte(it)) && !before.ends_with(b"-D");
            if is_joined
                || after.first().is_some_and(|&it| is_name_byte(it))
                || source.script.is_comment(start)
            {
                continue;
            }
            let site = tree
                .site(Span { file, start, end: start })
                .filter(|_| !source.foreign && source.kind == Kind::Cmake)?;
            let command = tree.command(site);
            let sets_it = match &*command.name {
                "set" | "option" => {
                    tree.first_argument(site) == name && !tree.has_argument(site, "PARENT_SCOPE")
                }
                "mark_as_advanced" => command.arguments.len() == 1,
                _ => false,
            };
            sites.push(sets_it.then_some(site)?);
        }
    }
    sites.dedup();
    Some(sites)
}
