//! `CMakeCache.txt`.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

pub const FILE_NAME: &str = "CMakeCache.txt";
/// The entry in which a pin identifies its Python.
pub const PIN_ENTRY: &str = "SAMEPY_PIN";
/// How the comment of an entry starts that was given with `-D`, and that nothing has declared since.
pub const PASSED_HELP: &str = "No help, variable specified on the command";
/// The same for the result of a `find_*` command.
pub const FOUND_HELP: [&str; 2] = ["Path to a ", "The directory containing"];
/// The same for the result of `check_symbol_exists` and its like.
const CHECK_HELP: [&str; 2] = ["Have ", "Test "];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// `FILEPATH`, `INTERNAL` and so on; `UNINITIALIZED` for a `-D` that nothing declared.
    pub kind: String,
    pub value: String,
    /// Whether its comment is still the one that `-D` gives: nothing has declared it since.
    pub from_command_line: bool,
    /// Whether its comment is the one that a `find_*` command gives.
    pub was_found: bool,
    /// Whether its comment is one that CMake's `Check*` modules give.
    pub is_check_result: bool,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Cache {
    entries: BTreeMap<String, Entry>,
}

impl Cache {
    /// Reads the cache of a build directory.
    pub fn of_build(build_dir: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(build_dir.join(FILE_NAME))?;
        Ok(Self::parse(&String::from_utf8_lossy(&bytes)))
    }

    /// Only the entries that have one of `marks` in their line, without their comments. A cache may
    /// be large, and this takes a fraction of the time.
    pub fn of_build_matching(build_dir: &Path, marks: &[&str]) -> io::Result<Self> {
        let bytes = std::fs::read(build_dir.join(FILE_NAME))?;
        let mut lines = Vec::new();
        for at in marks.iter().flat_map(|mark| memchr::memmem::find_iter(&bytes, mark)) {
            let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
            let end =
                memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |newline| at + newline);
            lines.push(String::from_utf8_lossy(&bytes[start..end]));
        }
        Ok(Self::parse(&lines.join("\n")))
    }

    /// Lines that are not entries are passed over.
    pub fn parse(text: &str) -> Self {
        // The first line of the comment above an entry.
        let mut help = "";
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let entries = lines.filter_map(|(text, line)| {
            if let Some(comment) = text.strip_prefix("//") {
                help = if help.is_empty() { comment } else { help };
                return None;
            }
            let help = std::mem::take(&mut help);
            let (name, kind, value) =
                split_entry(text.trim_start()).filter(|_| !text.starts_with('#'))?;
            let entry = Entry {
                name: name.to_owned(),
                kind: kind.unwrap_or("UNINITIALIZED").to_owned(),
                value: value.to_owned(),
                from_command_line: help.starts_with(PASSED_HELP),
                was_found: FOUND_HELP.iter().any(|start| help.starts_with(start)),
                is_check_result: CHECK_HELP.iter().any(|start| help.starts_with(start))
                    || (name.starts_with("HAVE_") && help == "Result of TRY_COMPILE"),
                line,
            };
            Some((entry.name.clone(), entry))
        });
        Self { entries: entries.collect() }
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }

    /// The value, unless it is empty or says that nothing was found.
    pub fn value(&self, name: &str) -> Option<&str> {
        let value = self.entry(name)?.value.as_str();
        has_value(value).then_some(value)
    }

    pub fn is_pinned(&self) -> bool {
        self.value(PIN_ENTRY).is_some()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }
}

/// False for the two ways in which CMake writes "nothing".
pub fn has_value(value: &str) -> bool {
    !value.is_empty() && value != "NOTFOUND" && !value.ends_with("-NOTFOUND")
}

/// Splits `NAME[:TYPE]=VALUE`, the form of both a cache line and a `-D` argument.
pub fn split_entry(text: &str) -> Option<(&str, Option<&str>, &str)> {
    let (name, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => text.split_at(text.find([':', '='])?),
    };
    let (kind, value) = rest.split_once('=')?;
    let value = value.trim_end_matches([' ', '\t', '\r']);
    // Single quotes protect trailing blanks.
    let unquoted = value.strip_prefix('\'').and_then(|v| v.strip_suffix('\''));
    Some((name, kind.strip_prefix(':'), unquoted.unwrap_or(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_entries_as_windows_saves_them() {
        let cache = Cache::parse(
            "\u{feff}# a=b\r\n//c=d\r\nA:PATH=C:/é=1\r\n\r\n\"B:x\":STRING='b '\r\nC:PATH=C-NOTFOUND\r\n",
        );
        assert_eq!(cache.value("A"), Some("C:/é=1"));
        assert_eq!(cache.value("B:x"), Some("b "));
        assert_eq!(cache.value("C"), None);
        assert_eq!(cache.entry("C").unwrap().line, 6);
        assert_eq!(cache.entries().count(), 3);
    }
}
