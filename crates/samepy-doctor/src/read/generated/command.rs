//! The words of a custom command, a test or an install step that belong to some Python.

use samepy_python::recognise::path::{self, file_name};
use samepy_python::recognise::{
    Part, is_interpreter_name, may_name_python, part_in_word, tool_name,
};
use samepy_report::Shell;

use super::{is_pins, words};

/// Shells may start shells.
const DEEPEST: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub part: Part,
    /// An absolute path, a file's name, or a program's bare name.
    pub value: String,
    /// Whether it is given to a compiler or a linker, by `-I`, `-l` or their like.
    pub is_flag: bool,
    /// Whether the command has loaded a pin's PATH by then.
    pub has_pins_path: bool,
}

impl Run {
    /// Whether PATH decides what it is.
    pub fn is_bare(&self) -> bool {
        matches!(self.part, Part::Interpreter | Part::Tool(_)) && !path::is_absolute(&self.value)
    }
}

pub fn runs(text: &str, shell: Shell) -> Vec<Run> {
    let mut reader = Reader { shell, runs: Vec::new(), has_pins_path: false };
    if may_name_python(text) {
        reader.script(text, 0);
    }
    reader.runs
}

struct Reader {
    shell: Shell,
    runs: Vec<Run>,
    has_pins_path: bool,
}

impl Reader {
    fn script(&mut self, text: &str, depth: usize) {
        let words: Vec<_> = words::split(without_cmd(text), self.shell).collect();
        let words = words.iter().flat_map(|word| match word.strip_suffix(';') {
            Some(last) => [Some(last), Some(";")],
            None => [Some(word.as_ref()), None],
        });
        let words: Vec<_> = words.flatten().collect();
        for command in words.split(|word| matches!(*word, "&&" | "||" | ";" | "|")) {
            self.command(command, depth);
        }
    }

    fn command(&mut self, words: &[&str], depth: usize) {
        self.has_pins_path |=
            words.iter().any(|it| it.ends_with("/env.sh") || it.ends_with("/env.bat"));
        let start = program_at(words).unwrap_or(words.len());
        let is_shell = |program: &str| {
            let name = file_name(program).trim_end_matches(".exe");
            matches!(name, "sh" | "bash" | "dash" | "zsh" | "ksh" | "cmd")
        };
        let (words, script) = match &words[start..] {
            ["echo" | "@echo", ..] | [_, "-E", "echo" | "echo_append" | "cmake_echo_color", ..] => {
                return;
            }
            [shell, rest @ ..] if is_shell(shell) && depth < DEEPEST => {
                let takes_script = |it: &&str| {
                    it.eq_ignore_ascii_case("/c")
                        || (it.starts_with('-') && !it.starts_with("--") && it.ends_with('c'))
                };
                match rest.iter().position(takes_script) {
                    Some(at) => (&words[..start], Some(rest[at + 1..].join(" "))),
                    None => (words, None),
                }
            }
            _ => (words, None),
        };
        for (index, word) in words.iter().enumerate() {
            let bare = match tool_name(word) {
                _ if index != start => None,
                Some(tool) => Some(Part::Tool(tool.to_owned())),
                None => is_interpreter_name(word).then_some(Part::Interpreter),
            };
            let found = bare.map(|part| (part, (*word).to_owned()));
            let found = found.or_else(|| may_name_python(word).then(|| part_in_word(word))?);
            // The pin's stand-ins run the pinned Python.
            if let Some((part, value)) = found.filter(|it| !is_pins(&it.1)) {
                let is_option =
                    |word: &str| ["-I", "-isystem", "-l"].iter().any(|it| word.starts_with(it));
                let follows_option = index > 0 && matches!(words[index - 1], "-I" | "-isystem");
                let is_flag = matches!(part, Part::Headers | Part::Library)
                    && (is_option(word) || follows_option);
                self.runs.push(Run { part, value, is_flag, has_pins_path: self.has_pins_path });
            }
        }
        if let Some(script) = script {
            self.script(&script, depth + 1);
        }
    }
}

/// Which word is the program, behind the commands that only start another.
pub fn program_at(words: &[&str]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += match words.get(at..)? {
            [] => return None,
            [_, "-E", "chdir", _, ..] => 4,
            [_, "-E", "env" | "time", ..] => 3,
            [_, "--instrument", rest @ ..] => 3 + rest.iter().position(|it| *it == "--")?,
            ["-u" | "--modify" | "timeout", _, ..] if at > 0 || words[at] == "timeout" => 2,
            [
                "env" | "/usr/bin/env" | "exec" | "time" | "nice" | "call" | "then" | "do" | "else"
                | "(",
                ..,
            ] => 1,
            [word, ..] if at > 0 && word.starts_with('-') => 1,
            [word, ..] if word.split_once('=').is_some_and(|it| !it.0.contains('/')) => 1,
            _ => return Some(at),
        };
    }
}

/// Ninja starts no shell on Windows, so CMake wraps each command in `cmd.exe /C "…"`.
pub fn without_cmd(text: &str) -> &str {
    match text.split_once(" /C \"") {
        Some((shell, inner)) if shell.to_ascii_lowercase().ends_with("cmd.exe") => {
            without_cmd(inner.trim_end().strip_suffix('"').unwrap_or(inner))
        }
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_program_or_a_path_counts() {
        for (text, shell, expected) in [
            ("cd /b/python && python3 x.py && echo python", Shell::Posix, "python3"),
            (r#""/a\$b/bin/python" -V"#, Shell::Posix, "/a$b/bin/python"),
            ("cmake -E chdir . cmake -E env --unset=A -- python3 -V", Shell::Posix, "python3"),
            (r#"sh -ec "cd x; A=b python3.11 -V""#, Shell::Posix, "python3.11"),
            (
                "cmake -E echo /a/bin/python && tool --with=/b/bin/python",
                Shell::Posix,
                "/b/bin/python",
            ),
            ("cc -I/usr/include/python3.11 m.c", Shell::Posix, "/usr/include/python3.11"),
            ("cmake -E env A=b python3 -m x python", Shell::Posix, "python3"),
            (
                r#"C:\w\cmd.exe /C "cd /D C:\b && "C:\my py\python.exe" v.py""#,
                Shell::Cmd,
                "C:/my py/python.exe",
            ),
            (r#"cmd.exe /C "cd /D C:\b && python.exe v.py""#, Shell::Cmd, "python.exe"),
        ] {
            let values: Vec<_> = runs(text, shell).into_iter().map(|run| run.value).collect();
            assert_eq!(values, [expected], "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_wrapper_hides_the_program(wrappers in prop::collection::vec(0..5_usize, 0..5)) {
            let wrap = |inner: String, kind: &usize| match kind {
                0 => format!("sh -c {}", Shell::Posix.quote(&inner)),
                1 => format!("cmake -E chdir 'a b' {inner}"),
                2 => format!("cmake -E env A=é {inner}"),
                3 => format!("env -u B {inner}"),
                _ => format!("timeout 5 {inner}"),
            };
            let text = wrappers.iter().fold("python3 -V".to_owned(), wrap);
            let values: Vec<_> = runs(&text, Shell::Posix).into_iter().map(|run| run.value).collect();
            prop_assert_eq!(values, ["python3"], "{}", text);
        }
    }
}
