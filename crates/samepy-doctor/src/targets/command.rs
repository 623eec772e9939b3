//! The interpreters and tools in a custom command.

use samepy_python::recognise::path::file_name;
use samepy_python::recognise::{Part, is_interpreter_name, layout, part_in_word};

use super::words;
use crate::shell::Shell;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub part: Part,
    /// An absolute path, or an interpreter's bare name.
    pub value: String,
    /// Whether the command starts it, and does not just pass it on.
    pub is_program: bool,
    /// Whether the command has loaded a pin's PATH by then.
    pub has_pins_path: bool,
}

pub fn runs(text: &str, shell: Shell) -> Vec<Run> {
    let may_be_pythons =
        |text: &str| ["ython", "py", "pip", "stubgen"].iter().any(|it| text.contains(it));
    let mut runs = Vec::new();
    let mut is_next_a_program = true;
    let (mut has_pins_path, mut is_instrumented) = (false, false);
    for word in words::split(if may_be_pythons(text) { without_cmd(text) } else { "" }, shell) {
        let is_program = is_next_a_program;
        has_pins_path |= word.ends_with("env.sh") || word.ends_with("env.bat");
        is_instrumented |= word == "--instrument";
        // `env` and `cmake -E env` run the first word that is not a setting.
        is_next_a_program = matches!(&*word, "&&" | "||" | ";" | "|" | "env" | "/usr/bin/env")
            || (is_program && word.contains('='))
            || ((is_program || is_instrumented) && word == "--");
        let (part, value) = if is_program && is_interpreter_name(&word) {
            (Part::Interpreter, word.into_owned())
        } else {
            match may_be_pythons(file_name(&word)).then(|| part_in_word(&word)).flatten() {
                Some(found @ (Part::Interpreter | Part::Tool(_), _)) => found,
                _ => continue,
            }
        };
        // The pin's stand-ins run the pinned Python.
        if !layout::is_python2(&value) && !crate::build::is_pins(&value) {
            let is_program = is_program && !is_next_a_program;
            runs.push(Run { part, value, is_program, has_pins_path });
        }
    }
    runs
}

/// Ninja starts no shell on Windows, so CMake wraps each command in `cmd.exe /C "…"`.
fn without_cmd(text: &str) -> &str {
    match text.split_once(" /C \"") {
        Some((shell, inner)) if shell.to_ascii_lowercase().ends_with("cmd.exe") => {
            without_cmd(inner.trim_end().strip_suffix('"').unwrap_or(inner))
        }
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_or_a_path_counts() {
        for (text, shell, expected) in [
            ("cd /b/python && python3 x.py && echo python", Shell::Posix, "python3"),
            (r#""/a\$b/bin/python" -V"#, Shell::Posix, "/a$b/bin/python"),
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
}
