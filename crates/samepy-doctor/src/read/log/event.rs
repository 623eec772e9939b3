//! What one line of a log says.

use bstr::ByteSlice;
use samepy_python::recognise::{Abi, Part, layout, part_in_word, part_of, path};

use super::{Said, Scene};
use crate::claim::{Consumer, Given};
use crate::scan::regex;

pub type Use = (Consumer, Part, String, Abi);

#[derive(Debug, PartialEq)]
pub enum Event {
    Nothing,
    Uses {
        uses: Vec<Use>,
        is_build_step: bool,
        /// The least version that the search asked for.
        minimum: Option<(&'static str, Abi)>,
    },
    /// Variables on a command line.
    Passed(Vec<Given>),
    /// A name on a line of its own, as in CMake's list of unused variables.
    Unused(String),
    NotFound {
        message: String,
        is_fatal: bool,
    },
    /// `The C compiler identification is`, which each configure prints once for a language.
    Compiler,
    /// The build tool, or the installer that ran it, has given up.
    BuildFailed,
    /// One of the table's.
    Message(Said, Scene),
    /// A module, or a package in a site folder.
    Installed(String),
}

/// The kinds of line whose paths can be believed. Others may be about anything: apt, pip, a traceback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Status,
    Linking,
    Command,
}

/// Without colour codes, and the carriage return.
pub fn cleaned(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes.split(|&byte| byte == b'\r').next().unwrap_or(bytes));
    // Pasting may turn the escape character into a picture of it, or drop it.
    regex!(r"(?:\x1b|␛|\^\[)\[[0-9;]*[A-Za-z]|\[[0-9;]+m")
        .replace_all(&text, "")
        // A web page puts these in place of blanks.
        .replace('\u{a0}', " ")
        .trim_end()
        .to_owned()
}

fn package(name: &str) -> Option<&'static str> {
    ["Python3", "Python", "PythonInterp", "PythonLibs"].into_iter().find(|package| *package == name)
}

/// A line from its `Found` on.
pub fn found(line: &str) -> Event {
    let pattern = regex!(
        r#"^Found ([A-Za-z0-9]+): +(.*?)(?: +\(found [a-z ]*version "([^"]*)"| +\(Required| +found components|$)"#
    );
    let Some(found) = pattern.captures(line) else { return Event::Nothing };
    let value = path::first_path(&found[2]).replace('\\', "/");
    let stated = Abi::of_version(found.get(3).map_or(&value, |version| version.as_str()));
    let part = part_of(&value);
    let uses = match (package(&found[1]), part) {
        (None, _) if &found[1] == "pybind11" => {
            vec![(
                Consumer::Bindings("pybind11"),
                Part::Package("pybind11".to_owned()),
                value,
                Abi::default(),
            )]
        }
        (None, _) => return Event::Nothing,
        // The version is the headers', which FindPythonLibs does not compare with the library.
        (Some(package), Some(Part::Library))
            if !layout::abi(&Part::Library, &value).agrees(stated) =>
        {
            vec![
                (Consumer::Search(package), Part::Library, value, Abi::default()),
                (Consumer::Search(package), Part::Headers, "Python.h".to_owned(), stated),
            ]
        }
        (Some(package), part) => {
            let guess = match package {
                "PythonLibs" => Part::Library,
                _ if value.to_ascii_lowercase().ends_with("/include") => Part::Headers,
                _ => Part::Interpreter,
            };
            vec![(Consumer::Search(package), part.unwrap_or(guess), value, stated)]
        }
    };
    let asked = regex!(r#"(?:required is|range is|exact version) "([^"]*)"#).captures(line);
    let minimum = package(&found[1]).zip(asked.map(|asked| Abi::of_version(&asked[1])));
    Event::Uses { uses, is_build_step: false, minimum }
}

/// A message from its `Could NOT find` on, with dashes first if CMake went on without the package.
pub fn not_found(line: &str) -> Event {
    let pattern = regex!(
        r#"^(-- )?Could (?:NOT find ([A-Za-z0-9]+)((?: *[(:].*)?)$|not find .* "(pybind11|nanobind)")"#
    );
    let event = pattern.captures(line).and_then(|found| {
        let message = match found.get(4) {
            Some(bindings) => format!("{} was not found", bindings.as_str()),
            None => format!("Find{} failed{}", package(&found[2])?, &found[3]),
        };
        Some(Event::NotFound { message, is_fatal: found.get(1).is_none() })
    });
    event.unwrap_or(Event::Nothing)
}

/// The message that starts at `start`, with the lines that CMake wrapped it into joined. Those
/// start in the same column, whatever stands before them.
pub fn unwrapped(bytes: &[u8], start: usize, column: usize) -> String {
    let mut lines = bytes[start..bytes.len().min(start + 2048)].split(|&byte| byte == b'\n');
    let mut message = cleaned(lines.next().unwrap_or_default());
    for line in lines.take(3) {
        let rest = line.get(column.saturating_sub(2)..).and_then(|it| it.strip_prefix(b"  "));
        match rest.map(cleaned).filter(|rest| !rest.is_empty() && !rest.starts_with([' ', '-'])) {
            Some(rest) => message = format!("{message} {rest}"),
            None => break,
        }
    }
    message
}

/// A line that holds the name of an input.
pub fn variables(line: &str) -> Event {
    let definition =
        regex!(r#"-D *["']?((?i-u:python)[A-Za-z0-9_]+)(?::[A-Z]+)?=("[^"]*"|'[^']*'|[^ "']*)"#);
    let given = definition.captures_iter(line).filter_map(|found| {
        let value = found[2].trim_matches(['"', '\'']);
        // The log may echo a script, with its variables unexpanded.
        Given::new(&found[1], if value.contains(['$', '`', '%']) { "" } else { value })
    });
    let given: Vec<_> = given.collect();
    match regex!(r"(?:^|  |\t)([A-Za-z0-9_]+)$").captures(line) {
        _ if !given.is_empty() => Event::Passed(given),
        Some(alone) => Event::Unused(alone[1].to_owned()),
        None => Event::Nothing,
    }
}

/// The part of an installed file's path that tells where a package or a module goes.
pub fn installed_part(path: &[u8]) -> Option<&[u8]> {
    let path = path.trim_ascii_end();
    let Some(site) = path.find("-packages/").or_else(|| path.find("-packages\\")) else {
        return (path.find(".cpython-").is_some() && path.find(".so").is_some()
            || path.find(".pyd").is_some())
        .then_some(path);
    };
    let inside = site + "-packages/".len();
    let is_module = path.ends_with(b".so") || path.ends_with(b".pyd");
    Some(
        path[inside..]
            .find_byteset(b"/\\")
            .filter(|_| !is_module)
            .map_or(path, |end| &path[..inside + end]),
    )
}

/// A path or a suffix, in a line that is not one of FindPython's.
pub fn word(word: &str, context: Context) -> Event {
    let Some((part, value)) = part_in_word(word) else { return Event::Nothing };
    let consumer = match (context, &part) {
        _ if layout::is_python2(&value) => return Event::Nothing,
        (Context::Status, Part::Suffix) => "the module suffix",
        (Context::Status, _) => "a status message",
        (Context::Linking | Context::Command, Part::Suffix) => "a linked module",
        (Context::Command, Part::Headers | Part::Library | Part::Dependency | Part::Package(_)) => {
            "a compiler command"
        }
        _ => return Event::Nothing,
    };
    let uses = vec![(Consumer::Line(consumer.to_owned()), part, value, Abi::default())];
    Event::Uses { uses, is_build_step: context != Context::Status, minimum: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_use(line: &str) -> String {
        let Event::Uses { uses, .. } = found(line) else { return "nothing".to_owned() };
        let (consumer, part, value, stated) = &uses[0];
        format!("{consumer}|{part}|{value}|{stated}")
    }

    #[test]
    fn reads_each_form_of_the_found_line() {
        for (line, expected) in [
            (
                r#"Found Python3: C:\Program Files (x86)\P\python.exe (found suitable exact version "3.9.1") found components: Interpreter"#,
                "FindPython3|interpreter|C:/Program Files (x86)/P/python.exe|Python 3.9.1",
            ),
            (
                r#"Found Python: /usr/include/python3.11 (found suitable version "3.11.2", minimum required is "3.8")"#,
                "FindPython|headers|/usr/include/python3.11|Python 3.11.2",
            ),
            (
                "Found PythonLibs: optimized;C:/P/libs/python39.lib;debug;C:/P/libs/python39_d.lib",
                "FindPythonLibs|library|C:/P/libs/python39.lib|Python",
            ),
            (r#"Found Python2: /usr/bin/python2.7 (found version "2.7.18")"#, "nothing"),
        ] {
            assert_eq!(first_use(line), expected);
        }
    }
}
