//! The claims in Ninja's and Make's files: each target's flags and commands.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;
use samepy_cmake::cache::Cache;
use samepy_python::files;
use samepy_python::recognise::{Part, is_interpreter_name, layout, part_in_word, path};
use samepy_report::{Finding, Severity, display_path};

use crate::claim::{Case, Claim, Consumer, line_of};
use crate::rules;
use crate::scan::{Literals, regex, scan};

#[rustfmt::skip]
static LITERALS: LazyLock<Literals> = LazyLock::new(|| Literals::new(&[
    "python3", "Python3", "Python/3", "python ", "python\"", "python\n", "python.exe", "Python.framework",
    "pypy", "python-3", ".abi3", ".pyd", "-packages", "/f2py", "/cython", "/pytest",
]));

/// What a line of a build file is for, which decides what in it counts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Flags,
    Output,
    /// Flags, and the output after `-o`.
    Link,
    Command,
}

pub fn read(folder: &Path, cwd: &Path, cache: &Cache, case: &mut Case) {
    let generator = cache.value("CMAKE_GENERATOR").unwrap_or("Ninja");
    let targets = target_folders(folder, cache);
    let mut paths = Vec::new();
    let unfinished = "targets: the configure did not get as far as writing them";
    if generator.contains("Ninja") {
        paths.push(folder.join("build.ninja"));
        case.unseen.extend((!paths[0].is_file()).then(|| unfinished.to_owned()));
        let own = files::children(&folder.join("CMakeFiles")).into_iter();
        paths.extend(own.filter(|path| files::name(path).starts_with("impl-")));
    } else if generator.contains("Makefiles") {
        case.unseen.extend(targets.is_empty().then(|| unfinished.to_owned()));
        let names = ["flags.make", "link.txt", "build.make"];
        paths.extend(targets.iter().flat_map(|target| names.map(|name| target.join(name))));
    } else {
        case.unseen.push(format!("targets: the files of the generator {generator} are not read"));
    }
    let directories: BTreeSet<_> =
        targets.iter().filter_map(|it| it.parent()?.parent()).chain([folder]).collect();
    paths.extend(directories.iter().map(|directory| directory.join("CTestTestfile.cmake")));
    let mut words = Words::default();
    for path in paths.iter().filter(|path| path.is_file()) {
        let name = display_path(path, cwd);
        if let Err(error) = read_file(path, &name, &mut words, case) {
            case.unseen.push(format!("{name}: {error}"));
        }
    }
}

/// The folders of removed targets stay behind, and this list leaves them out.
fn target_folders(folder: &Path, cache: &Cache) -> Vec<PathBuf> {
    let list = files::text(&folder.join("CMakeFiles/TargetDirectories.txt")).unwrap_or_default();
    let recorded = cache.value("CMAKE_CACHEFILE_DIR").unwrap_or_default();
    list.lines()
        .filter_map(|line| Some(folder.join(line.strip_prefix(recorded)?.strip_prefix('/')?)))
        .collect()
}

fn read_file(path: &Path, name: &str, words: &mut Words, case: &mut Case) -> io::Result<()> {
    let kind = files::name(path);
    let own_target = files::name(path.parent().unwrap_or(path)).trim_end_matches(".dir");
    let mut seen = HashSet::new();
    // Every source of a target has the same flags, and Ninja's next line names the target's folder.
    let (mut repeated, mut lead) = (Vec::new(), 0);
    scan(File::open(path)?, &LITERALS, |block, hit| {
        let start = hit.start.saturating_sub(lead);
        if !repeated.is_empty() && block.bytes[start..].starts_with(&repeated) {
            return start + repeated.len();
        }
        let range = block.line_around(hit.start);
        let Some((role, text)) = role_of(kind, &block.bytes[range.clone()]) else {
            return range.end;
        };
        if block.bytes[range.end..].starts_with(b"\n  OBJECT_DIR") {
            block.bytes[range.start..block.line_around(range.end + 1).end]
                .clone_into(&mut repeated);
            lead = hit.start - range.start;
        }
        let uses = words.uses(role, text.to_str_lossy().trim_end());
        let target = match kind.ends_with(".ninja") {
            true => target_before(block.bytes, range.start),
            false => own_target.as_bytes(),
        };
        let consumer = match kind {
            "CTestTestfile.cmake" => Consumer::Line("a test".to_owned()),
            _ => Consumer::Target(target.to_str_lossy().into_owned()),
        };
        for (part, value) in &uses {
            if seen.insert((consumer.clone(), value.clone())) {
                let place = line_of(name, block.line_number(range.start), "");
                add(Claim::new(consumer.clone(), part.clone(), value, place), case);
            }
        }
        range.end
    })
}

fn add(claim: Claim, case: &mut Case) {
    if claim.part != Part::Interpreter || path::is_absolute(&claim.value) {
        case.claims.push(claim);
    } else if !case.circumstances.is_pinned
        && case.claims.iter().any(|it| it.consumer.family().is_some())
    {
        let message =
            format!("{} runs whichever `{}` is first on PATH", claim.consumer, claim.value);
        let help = "use ${Python3_EXECUTABLE} there, or configure with `samepy cmake`";
        case.findings.push(Finding::new(rules::BARE, Severity::Warning, message).help(help));
    }
}

fn role_of<'a>(file: &str, line: &'a [u8]) -> Option<(Role, &'a [u8])> {
    match file {
        "flags.make" => Some((Role::Flags, line)).filter(|_| !line.starts_with(b"#")),
        "link.txt" => Some((Role::Link, line)),
        "build.make" => Some((Role::Command, line.strip_prefix(b"\t")?)),
        "CTestTestfile.cmake" => {
            Some((Role::Command, line.trim_ascii_start().strip_prefix(b"add_test(")?))
        }
        _ => {
            let variable = line.strip_prefix(b"  ")?;
            let (name, value) = variable.split_at(variable.find_byte(b' ')?);
            let role = match name {
                b"INCLUDES" | b"FLAGS" | b"LINK_LIBRARIES" | b"LINK_FLAGS" => Role::Flags,
                b"TARGET_FILE" => Role::Output,
                b"COMMAND" | b"PRE_LINK" | b"POST_BUILD" => Role::Command,
                _ => return None,
            };
            Some((role, value.get(3..)?))
        }
    }
}

/// What each word has been found to name. Every target has its own flags, but the same Python.
#[derive(Default)]
struct Words(HashMap<String, Option<(Part, String)>>);

impl Words {
    fn recognise(&mut self, word: &str) -> Option<(Part, String)> {
        if let Some(known) = self.0.get(word) {
            return known.clone();
        }
        let plain =
            regex!(r#"\\([ $`])"#).replace_all(&word.replace("$$", "$"), "$1").replace('"', "");
        let found = part_in_word(&plain)
            .filter(|(_, value)| !layout::is_python2(value) && !crate::build::is_pins(value));
        if self.0.len() < 10_000 {
            self.0.insert(word.to_owned(), found.clone());
        }
        found
    }

    fn uses(&mut self, role: Role, text: &str) -> Vec<(Part, String)> {
        let mut uses = Vec::new();
        let (mut previous, mut is_program) = ("", true);
        for word in shell_words(text) {
            let starts_command = role == Role::Command && is_program;
            // `env` and `cmake -E env` run the first word that is not a setting.
            is_program = matches!(word, "&&" | "||" | ";" | "|" | "env" | "/usr/bin/env")
                || (is_program && (word.contains('=') || word == "--"));
            let is_output = role == Role::Output || (role == Role::Link && previous == "-o");
            previous = word;
            if starts_command && is_interpreter_name(word) && !layout::is_python2(word) {
                uses.push((Part::Interpreter, word.to_owned()));
            } else if word.ends_with("/python") || LITERALS.occur_in(word) {
                uses.extend(self.recognise(word).filter(|(part, _)| match part {
                    Part::Suffix => is_output,
                    Part::Interpreter | Part::Tool(_) => role == Role::Command,
                    Part::Headers | Part::Library | Part::Dependency | Part::Package(_) => {
                        role != Role::Command
                    }
                }));
            }
        }
        uses
    }
}

/// Splits at blanks that are neither quoted nor escaped. Other backslashes are Windows' separators.
fn shell_words(text: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut previous) = (false, ' ');
    let ends_word = move |character| {
        let is_escaped = std::mem::replace(&mut previous, character) == '\\';
        is_quoted ^= character == '"' && !is_escaped;
        character == ' ' && !is_quoted && !is_escaped
    };
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// The target of the Ninja edge that holds the line at `offset`.
fn target_before(bytes: &[u8], offset: usize) -> &[u8] {
    static FOLDER: LazyLock<[Finder; 2]> =
        LazyLock::new(|| ["CMakeFiles", ".dir"].map(Finder::new));
    // An edge's variables are indented, so the nearest line that is not is its `build` line.
    let mut end = offset.saturating_sub(1);
    let starts = memchr::memrchr_iter(b'\n', &bytes[..end]).map(|newline| newline + 1).chain([0]);
    let mut lines =
        starts.map(|start| &bytes[start..std::mem::replace(&mut end, start.saturating_sub(1))]);
    let edge =
        lines.find(|line| !line.starts_with(b" ")).and_then(|line| line.strip_prefix(b"build "));
    let edge = edge.unwrap_or_default();
    let named = FOLDER[0].find(edge).and_then(|at| {
        let rest = edge.get(at + "CMakeFiles/".len()..)?;
        Some(&rest[..FOLDER[1].find(rest)?]).filter(|name| !name.contains(&b' '))
    });
    named.unwrap_or_else(|| {
        let output = edge.split(|byte| b" :".contains(byte)).next().unwrap_or_default();
        output.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(role: Role, text: &str) -> Vec<String> {
        Words::default().uses(role, text).into_iter().map(|(_, value)| value).collect()
    }

    #[test]
    fn only_what_a_line_is_for_counts() {
        let flags = r#"-I/src/python -isystem "/my env/include/python3.9" -DP=/usr/bin/python3"#;
        assert_eq!(values(Role::Flags, flags), ["/my env/include/python3.9"]);
        assert_eq!(
            values(Role::Link, "cc -o a.abi3.so b.abi3.so -lpython3.9"),
            ["a.abi3.so", "-lpython3.9"]
        );
        assert_eq!(
            values(Role::Command, "cd /b/python && python3 x.py && echo python"),
            ["python3"]
        );
        assert_eq!(values(Role::Command, r#""/a\$$b/bin/python" -V"#), ["/a$b/bin/python"]);
        assert_eq!(values(Role::Command, "cmake -E env A=b python3 -m x python"), ["python3"]);
    }
}
