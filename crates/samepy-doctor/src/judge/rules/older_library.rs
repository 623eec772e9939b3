//! A library that is older than the one which a module was linked with.

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::{normalised, slashed};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::load::Load;
use crate::read::binary::Need;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "older-library",
        summary: "The loader finds an older copy of a library than the linker did",
        explanation: "The import fails with ``version `GLIBCXX_3.4.30' not found`` or its like. Most often the \
            module was built with the system's compiler, and conda's Python brings its own, older \
            `libstdc++`. `LD_LIBRARY_PATH` or an earlier import can do the same. The finding says \
            which road the older copy took, and where a newer one is.",
    },
    stops_a_build: false,
    check: Check::Elsewhere,
};

/// `by` is the module, or one of its libraries.
pub fn of_import(load: &Load, by: &Path, version: &str, library: &Need) -> Option<Finding> {
    let file = library.file()?;
    let through =
        if by == load.file { String::new() } else { format!(" through {}", files::name(by)) };
    let family = version.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let numbers = |it: &&str| {
        it[family.len()..].split('.').map(str::parse::<u32>).map(Result::ok).collect::<Vec<_>>()
    };
    let symbols = load.loader.symbols(file)?;
    let newest = symbols.versions().filter(|it| it.starts_with(family)).max_by_key(numbers);
    let has =
        newest.map_or("does not have it".to_owned(), |it| format!("goes only as far as {it}"));
    let predicate = format!("needs {version}{through}, and {} {has}", normalised(&slashed(file)));
    let has_it = |copy: &&std::path::PathBuf| {
        load.loader.symbols(copy).is_some_and(|it| it.versions().any(|it| it == version))
    };
    let copies = load.other_copies(library, by);
    let newer = copies
        .iter()
        .find(has_it)
        .map(|it| format!("{} has it, and comes later", normalised(&slashed(it))));
    let (cause, help) = load.road_of(library);
    Some(load.finding(&RULE, Severity::Error, &predicate).details(newer).cause(cause).help(help))
}
