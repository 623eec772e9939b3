//! Whether an output was made by the command that `build.ninja` has for it now.
//!
//! `.ninja_log` keeps a hash of each command, so the command is put together as Ninja does it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use itertools::Itertools;
use samepy_python::recognise::path::{self, slashed};
use samepy_report::Shell;

use super::{Tree, anchored, modified, ninja};

type Variables = HashMap<String, String>;

pub struct Edge {
    pub output: String,
    pub target: String,
    pub configuration: String,
}

/// The edges that make these files, less those whose command has changed since.
pub fn unchanged(tree: &Tree, files: &HashSet<&str>) -> Vec<Edge> {
    let (top, generated) = (slashed(tree.folder), tree.generated_at());
    let hashes = hashes(tree, &top, files);
    let mut rules: HashMap<String, Variables> = HashMap::new();
    ninja::rules(tree, |rule, name, value| {
        if matches!(name, b"command" | b"rspfile_content") {
            let [rule, name, value] = [rule, name, value].map(|it| it.to_str_lossy().into_owned());
            rules.entry(rule).or_default().insert(name, value);
        }
    });
    let mut edges = Vec::new();
    for manifest in ninja::manifests(tree) {
        each_edge(&manifest, tree.shell(), &top, files, |output, rule, variables| {
            let is_logged = || {
                let command = command(rules.get(rule)?, variables);
                // Ninja changed its hash function in 1.13.
                let now = [
                    rapidhash::v1::rapidhash_v1(command.as_bytes()),
                    murmur2::murmur64a(command.as_bytes(), 0xDECA_FBAD_DECA_FBAD),
                ];
                Some(now.contains(hashes.get(output)?))
            };
            if generated < modified(Path::new(output)) || is_logged() == Some(true) {
                let configuration = variables.get("CONFIGURATION").cloned().unwrap_or_default();
                let target = ninja::target_name(rule, &configuration);
                edges.push(Edge { output: output.to_owned(), target, configuration });
            }
        });
    }
    edges
}

/// Each line has two times, the output's own time, its path and the hash. A later line replaces an earlier.
fn hashes(tree: &Tree, top: &str, files: &HashSet<&str>) -> HashMap<String, u64> {
    let mut hashes = HashMap::new();
    // With no log, nothing has been built.
    let _ = ninja::lines(&tree.folder.join(".ninja_log"), |line| {
        if let Some((_, _, _, output, hash)) = line.to_str_lossy().split('\t').collect_tuple() {
            let output = Some(anchored(output, top)).filter(|it| files.contains(it.as_str()));
            hashes.extend(output.zip(u64::from_str_radix(hash, 16).ok()));
        }
    });
    hashes
}

/// Calls `visit` with the output, the rule and the variables of each edge that makes one of the files.
fn each_edge(
    manifest: &Path,
    shell: Shell,
    top: &str,
    files: &HashSet<&str>,
    mut visit: impl FnMut(&str, &str, &Variables),
) {
    let mut globals = Variables::new();
    let mut edge: Option<(String, String, Variables)> = None;
    let mut read = |line: &[u8]| {
        if line.starts_with(b"  ") && edge.is_none() {
            return;
        }
        let line = line.to_str_lossy();
        let assigned = line
            .split_once(" = ")
            .map(|(name, value)| (name.trim().to_owned(), value.trim_start()));
        if let Some((_, _, variables)) = edge.as_mut().filter(|_| line.starts_with("  ")) {
            return variables
                .extend(assigned.map(|(name, value)| (name, expanded(value, &globals))));
        }
        if let Some((output, rule, variables)) = edge.take() {
            visit(&output, &rule, &variables);
        }
        if let Some((outputs, rest)) =
            line.strip_prefix("build ").and_then(|it| it.split_once(": "))
        {
            let explicit = |text| ninja::paths(text).take_while(|it| !it.starts_with('|'));
            let output = explicit(outputs).next().map(|it| anchored(&it.replace('\\', "/"), top));
            edge = output.filter(|it| files.contains(it.as_str())).map(|output| {
                let (rule, inputs) = rest.split_once(' ').unwrap_or((rest, ""));
                let joined = |text, gap| explicit(text).map(|it| quoted(&it, shell)).join(gap);
                let own = [
                    ("in", joined(inputs, " ")),
                    ("in_newline", joined(inputs, "\n")),
                    ("out", joined(outputs, " ")),
                ];
                let own = own.map(|(name, value)| (name.to_owned(), value));
                (output, rule.to_owned(), globals.clone().into_iter().chain(own).collect())
            });
        } else if let Some((name, value)) = assigned {
            globals.insert(name, expanded(value, &globals));
        }
    };
    // The reader of targets has reported a manifest that can't be read.
    let _ = ninja::lines(manifest, &mut read);
    read(b"");
}

fn command(rule: &Variables, variables: &Variables) -> String {
    let text = |name: &str| rule.get(name).map(|it| expanded(it, variables)).unwrap_or_default();
    match text("rspfile_content") {
        none if none.is_empty() => text("command"),
        content => format!("{};rspfile={content}", text("command")),
    }
}

fn expanded(text: &str, variables: &Variables) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        result.push_str(before);
        let plain = after.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        let braced = after.strip_prefix('{').and_then(|it| it.split_once('}'));
        let (name, after) = braced.unwrap_or(after.split_at(plain.unwrap_or(after.len())));
        let mut characters = after.chars();
        match name {
            "" => result.extend(characters.next()),
            _ => result.extend(variables.get(name).map(String::as_str)),
        }
        rest = characters.as_str();
    }
    result + rest
}

/// As Ninja puts a path into `$in` and `$out`.
fn quoted(file: &str, shell: Shell) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_+-./".contains(c);
    match (shell, path::normalised(file)) {
        (Shell::Posix, file) if file.chars().all(is_plain) => file,
        (Shell::Posix, file) => format!("'{}'", file.replace('\'', r"'\''")),
        (Shell::Cmd, _) if file.contains(' ') => format!("\"{}\"", file.replace(r"\.\", r"\")),
        (Shell::Cmd, _) => file.replace(r"\.\", r"\"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn escapes_are_undone_and_variables_filled_in(text in "[a é:${}]{0,10}") {
            let variables = Variables::from([("A_b".to_owned(), text.clone())]);
            let escaped = text.replace('$', "$$").replace(' ', "$ ").replace(':', "$:");
            let result = expanded(&format!("$A_b.${{A_b}}{escaped}$unset"), &variables);
            prop_assert_eq!(result, format!("{text}.{text}{text}"));
        }
    }
}
