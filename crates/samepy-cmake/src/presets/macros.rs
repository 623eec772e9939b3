//! `${sourceDir}`, `$env{NAME}` and their like.

use std::path::Path;

use super::{Environment, Written};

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
        let mut pieces = text.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece.split_once('}').and_then(|(call, rest)| {
                let (namespace, name) = call.split_once('{')?;
                Some(self.value(namespace, name, open)? + rest)
            });
            expanded += &known.unwrap_or_else(|| format!("${piece}"));
        }
        expanded
    }

    fn value(&self, namespace: &str, name: &str, open: &[&str]) -> Option<String> {
        let path = |path: &Path| path.to_string_lossy().into_owned();
        Some(match (namespace, name) {
            ("env" | "penv", _) => match self.preset.environment.get(name) {
                Some(Some(written)) if namespace == "env" && !open.contains(&name) => {
                    self.expand_within(written, &[open, &[name]].concat())
                }
                _ => (self.outer)(name).unwrap_or_default(),
            },
            ("", "sourceDir") => path(self.source_dir),
            ("", "sourceParentDir") => path(self.source_dir.parent()?),
            ("", "sourceDirName") => path(self.source_dir.file_name()?.as_ref()),
            ("", "fileDir") => path(self.file_dir),
            ("", "presetName") => self.preset.name.clone(),
            ("", "generator") => self.preset.generator.clone().unwrap_or_default(),
            ("", "hostSystemName") => host_system_name().to_owned(),
            ("", "dollar") => "$".to_owned(),
            ("", "pathListSep") => if cfg!(windows) { ";" } else { ":" }.to_owned(),
            _ => return None,
        })
    }
}

fn host_system_name() -> &'static str {
    match std::env::consts::OS {
        "windows" => "Windows",
        "macos" => "Darwin",
        "freebsd" => "FreeBSD",
        _ => "Linux",
    }
}
