//! `${sourceDir}`, `$env{NAME}` and their like.

use std::path::Path;

use serde_json::Value;

use super::{Environment, Written};

const NAMESPACES: [&str; 3] = ["env", "penv", "vendor"];
/// How deeply variables may refer to each other.
const DEPTH: usize = 100;

pub(super) struct Macros<'a> {
    pub source_dir: &'a Path,
    pub file_dir: &'a Path,
    pub preset: &'a Written,
    pub outer: Environment<'a>,
}

impl Macros<'_> {
    /// A macro that is not known stays as written, for CMake to complain about.
    pub fn expand(&self, text: &str) -> String {
        self.expand_within(text, &[])
    }

    /// `open` names the variables being expanded, which stops a cycle.
    fn expand_within(&self, text: &str, open: &[&str]) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let known = after.split_once('}').and_then(|(call, after)| {
                let (namespace, name) = call.split_once('{')?;
                Some((self.value(namespace, name, open)?, after))
            });
            // CMake takes the character that rules out a macro as text, even if it is a `$`.
            let (value, after) = known.unwrap_or_else(|| {
                let namespace = after.trim_start_matches(|c: char| c.is_ascii_lowercase());
                let word = &after[..after.len() - namespace.len()];
                match namespace.strip_prefix('$') {
                    Some(after) if NAMESPACES.iter().any(|known| known.starts_with(word)) => {
                        (format!("${word}$"), after)
                    }
                    _ => ("$".to_owned(), after),
                }
            });
            expanded += &value;
            rest = after;
        }
        expanded + rest
    }

    fn value(&self, namespace: &str, name: &str, open: &[&str]) -> Option<String> {
        Some(match (namespace, name) {
            ("env" | "penv", _) => match self.preset.environment.get(name) {
                Some(Value::String(written))
                    if namespace == "env" && !open.contains(&name) && open.len() < DEPTH =>
                {
                    self.expand_within(written, &[open, &[name]].concat())
                }
                _ => (self.outer)(name).unwrap_or_default(),
            },
            ("", "sourceDir") => path(self.source_dir),
            ("", "sourceParentDir") => path(self.source_dir.parent()?),
            ("", "sourceDirName") => path(self.source_dir.file_name()?.as_ref()),
            ("", "fileDir") => path(self.file_dir),
            ("", "presetName" | "configurePresetName") => self.preset.name.clone(),
            ("", "generator") => self.preset.generator.clone().unwrap_or_default(),
            ("", "hostSystemName") => host_system_name().to_owned(),
            ("", "dollar") => "$".to_owned(),
            ("", "pathListSep") => if cfg!(windows) { ";" } else { ":" }.to_owned(),
            _ => return None,
        })
    }
}

pub(super) fn has_any(text: &str) -> bool {
    NAMESPACES.iter().chain(&[""]).any(|namespace| text.contains(&format!("${namespace}{{")))
}

/// A path as CMake spells it.
pub(super) fn path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn host_system_name() -> &'static str {
    match std::env::consts::OS {
        "windows" => "Windows",
        "macos" => "Darwin",
        "freebsd" => "FreeBSD",
        "netbsd" => "NetBSD",
        "openbsd" => "OpenBSD",
        _ => "Linux",
    }
}
