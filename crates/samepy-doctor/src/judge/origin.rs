//! What brought a file or a flag into the build: a cache entry, a package, or a line of the project.
//! This is looked for only once there is a fault.

use std::fmt;
use std::path::{Path, PathBuf};

use samepy_cmake::cache::Entry;
use samepy_cmake::syntax;
use samepy_python::files;
use samepy_python::recognise::path::{self, parent, slashed};
use samepy_report::display_path;

use super::build::Build;
use super::cure::Setting;
use crate::read::generated::is_pins;
use crate::text::listed;

#[derive(Default)]
pub struct Origin<'a> {
    /// The entries that hold it, each with the spelling that it has there.
    pub entries: Vec<(&'a Entry, String)>,
    pub written: Option<Written>,
    /// `file:line` of the `find_*` command that fills the first entry.
    pub found_at: Option<String>,
}

/// A command that spells it out.
pub struct Written {
    /// `file:line`.
    pub place: String,
    /// The package whose configuration file it is in.
    pub package: Option<String>,
    /// The cache entry that the command only gives a default.
    pub default_of: Option<String>,
}

impl<'a> Origin<'a> {
    /// `spellings` are the ways in which it may have been written, the most telling first.
    pub fn of(build: &Build<'a>, spellings: &[&str]) -> Self {
        let is_record = |name: &str| {
            ["SAMEPY_", "FIND_PACKAGE_MESSAGE_", "__pkg_config"]
                .iter()
                .any(|lead| name.starts_with(lead))
                || name.ends_with("_LIB_DEPENDS")
        };
        let holders =
            build.tree.cache.entries().filter(|entry| !is_record(&entry.name)).filter_map(
                |entry| {
                    let spelling =
                        spellings.iter().find(|it| position(&entry.value, it).is_some())?;
                    Some((entry, (*spelling).to_owned()))
                },
            );
        let mut entries: Vec<_> = holders.collect();
        // Internal entries are copies, as a rule.
        if entries.iter().any(|(entry, _)| entry.kind != "INTERNAL") {
            entries.retain(|(entry, _)| entry.kind != "INTERNAL");
        }
        let files = if build.tree.is_local { projects_files(build) } else { Vec::new() };
        let written = spellings.iter().find_map(|spelling| {
            files.iter().find_map(|(text, file)| written_in(build, file, text, spelling))
        });
        let found = entries.first().filter(|(entry, _)| entry.was_found);
        let found_at = found.and_then(|(entry, _)| {
            files.iter().find_map(|(text, file)| found_in(build, file, text, &entry.name))
        });
        Self { entries, written, found_at }
    }

    /// The entries, if setting them is enough.
    pub fn settable(&self) -> &[(&'a Entry, String)] {
        let is_default = |written: &Written| {
            self.entries.iter().any(|(entry, _)| written.default_of.as_ref() == Some(&entry.name))
        };
        let is_settable = self.written.as_ref().is_none_or(is_default)
            && self
                .entries
                .iter()
                .all(|(entry, _)| entry.kind != "INTERNAL" && !is_compilers(entry));
        if is_settable { &self.entries } else { &[] }
    }

    pub fn package(&self) -> Option<&str> {
        self.written.as_ref()?.package.as_deref()
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.entries.iter().map(|(entry, _)| entry.name.as_str()).collect();
        let entries = match names.as_slice() {
            [only] => format!("the cache entry {only}"),
            many => format!("the cache entries {}", listed(many)),
        };
        match &self.written {
            Some(Written { place, package: Some(package), .. }) => {
                write!(f, "the package {package} ({place})")
            }
            Some(Written { place, .. }) if names.is_empty() => f.write_str(place),
            Some(Written { place, .. }) => write!(f, "{entries} ({place})"),
            None if names.is_empty() => {
                f.write_str("the project or one of its packages, which works the value out")
            }
            None => match &self.found_at {
                Some(place) => write!(f, "{entries}, which {place} searches for by itself"),
                None => f.write_str(&entries),
            },
        }
    }
}

/// The arguments in `CC`. CMake copies them to a file at the first configure, and reads that afterwards.
pub fn is_compilers(entry: &Entry) -> bool {
    entry.name.ends_with("_COMPILER_ARG1")
}

/// The settings that put each replacement into the entries that hold its stray.
pub fn definitions(
    settings: &[(&Origin, impl Fn(&str) -> Option<String>)],
) -> Option<Vec<Setting>> {
    let mut values: Vec<(&Entry, String)> = Vec::new();
    for (origin, replacement) in settings {
        for (entry, spelling) in Some(origin.settable()).filter(|it| !it.is_empty())? {
            let place = values.iter().position(|it| it.0.name == entry.name).unwrap_or_else(|| {
                values.push((entry, entry.value.clone()));
                values.len() - 1
            });
            let value = &mut values[place].1;
            let mut new = replacement(spelling)?;
            // The compiler's flags are one string, which a shell splits.
            if entry.name.contains("_FLAGS") && new.contains(' ') && !value.contains('"') {
                new = format!("\"{new}\"");
            }
            let mut done = 0;
            while let Some(at) = position(&value[done..], spelling).map(|at| done + at) {
                value.replace_range(at..at + spelling.len(), &new);
                done = at + new.len();
            }
        }
    }
    Some(
        values
            .iter()
            .map(|(entry, value)| Setting::Define(entry.name.clone(), value.trim().to_owned()))
            .collect(),
    )
}

/// Where `text` has `spelling` as a whole: `python3.1` is not in `python3.11`.
pub fn position(text: &str, spelling: &str) -> Option<usize> {
    let continues = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    text.match_indices(spelling).map(|(at, _)| at).find(|&at| {
        let (before, after) = (&text[..at], &text[at + spelling.len()..]);
        let is_after_flag = ["-I", "-isystem", "-D"].iter().any(|flag| before.ends_with(flag));
        // A bare name is also the end of many a path.
        let is_file = [".so", ".a", ".lib", ".dylib"].iter().any(|it| spelling.contains(it));
        let starts = !before.ends_with(|c: char| continues(c) || (c == '/' && !is_file));
        (starts || is_after_flag) && !after.trim_start_matches('/').starts_with(continues)
    })
}

/// The text of each CMake file that the configure read from the project or its packages.
fn projects_files(build: &Build) -> Vec<(String, PathBuf)> {
    let cache = build.tree.cache;
    let is_not_the_projects = |file: &str| {
        cache.value("CMAKE_ROOT").is_some_and(|root| path::is_inside(file, root))
            || is_pins(file)
            || file.ends_with("/CMakeCache.txt")
            || (build.holds(file) && file.contains("/CMakeFiles/"))
    };
    let inputs =
        build.tree.inputs().into_iter().filter(|file| !is_not_the_projects(&slashed(file)));
    inputs.filter_map(|file| Some((files::text(&file)?, file))).collect()
}

fn found_in(build: &Build, file: &Path, text: &str, entry: &str) -> Option<String> {
    text.find(entry)?;
    let commands = syntax::parse(text.as_bytes()).commands;
    let searches = commands.iter().filter(|it| it.name.starts_with("find_"));
    let mut results = searches.filter_map(|it| Some(it.arguments.first()?.content.clone()));
    let result = results.find(|it| text.get(it.clone()) == Some(entry))?;
    place(build, file, text, result.start)
}

fn written_in(build: &Build, file: &Path, text: &str, spelling: &str) -> Option<Written> {
    text.find(spelling)?;
    let is_passive = |name: &str| matches!(name, "if" | "elseif" | "message" | "option");
    let commands = syntax::parse(text.as_bytes()).commands;
    let (command, offset) =
        commands.iter().filter(|it| !is_passive(&it.name)).find_map(|command| {
            let mut arguments = command.arguments.iter().map(|it| it.content.clone());
            Some((
                command,
                arguments
                    .find(|it| {
                        position(text.get(it.clone()).unwrap_or_default(), spelling).is_some()
                    })?
                    .start,
            ))
        })?;
    let words: Vec<_> =
        command.arguments.iter().filter_map(|it| text.get(it.content.clone())).collect();
    let is_default = command.name.starts_with("find_")
        || (&*command.name == "set" && words.contains(&"CACHE") && !words.contains(&"FORCE"));
    Some(Written {
        place: place(build, file, text, offset)?,
        package: package_of(build, &slashed(file)),
        default_of: words.first().filter(|_| is_default).map(|name| (*name).to_owned()),
    })
}

/// `file:line`.
pub fn place(build: &Build, file: &Path, text: &str, offset: usize) -> Option<String> {
    let line = text.get(..offset)?.matches('\n').count() + 1;
    let file = path::normalised(&slashed(file));
    let near = display_path(Path::new(&file), &build.machine.host.cwd);
    Some(format!("{}:{line}", if near.starts_with("../..") { file } else { near }))
}

/// `find_package` caches the folder of a package's configuration as `<name>_DIR`.
fn package_of(build: &Build, file: &str) -> Option<String> {
    let folders = build.tree.cache.entries().filter_map(|entry| {
        let name = entry.name.strip_suffix("_DIR")?;
        let folder = path::normalised(&slashed(&build.machine.host.absolute(&entry.value)));
        let configurations =
            [format!("{name}Config.cmake"), format!("{}-config.cmake", name.to_lowercase())];
        let is_its = path::is_inside(parent(&path::normalised(file)), &folder)
            && configurations.iter().any(|it| Path::new(&folder).join(it).is_file());
        is_its.then_some((folder.len(), name))
    });
    folders.max().map(|(_, name)| name.to_owned()).filter(|_| file.ends_with(".cmake"))
}
