use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::model::{Call, Project, Word};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "find-python-files",
        summary: "`find_path` or `find_library` looks for Python's headers or library on its own",
        explanation: "\
`find_path(... Python.h)` and `find_library(... python3.11)` know nothing of the interpreter that was
found. They take the first match on the system, so a module can be compiled for one Python and imported
by another. Ask FindPython3 for `Development.Module` or `Development.Embed`, and link its targets.

It is not reported in a fallback, a cross build or a find module for Python, when it is given `HINTS`
or works its folders out, or when the result steers the search.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for call in &project.calls {
        let (word, what, component, target) = match project.name_of(call) {
            "find_path" | "find_file" => {
                (names(call).find(is_header), "headers", "Module", "Module")
            }
            "find_library" => (names(call).find(is_library), "library", "Embed", "Python"),
            _ => continue,
        };
        let Some(word) = word.filter(|_| !is_deliberate(project, call)) else { continue };
        let Some(search) = project.search_ignored_by(call) else { continue };
        report.push(
            Diagnostic::warning(word.span, format!("this may find the {what} of another Python"))
                .label(project.place(search), "the project's Python is found here")
                .help(format!(
                    "use `find_package(Python3 COMPONENTS Interpreter Development.{component})`, and link `Python3::{target}`"
                )),
        );
    }
}

fn is_deliberate(project: &Project, call: &Call) -> bool {
    // A value that can't be followed is most often the interpreter's own answer.
    call.words.iter().any(|it| !it.text.is_known() || it.text.contains("python2"))
        || project.tree.source(call.at.site.file).file_name().starts_with("FindPython")
        || project
            .searches_after(call.at)
            .any(|it| it.input("INCLUDE_DIR").or(it.input("LIBRARY")).is_some())
}

/// The words that name what is looked for, and no folder.
fn names(call: &Call) -> impl Iterator<Item = &Word> {
    let is_keyword =
        |word: &Word| word.text.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let listed = call.words.iter().skip_while(|it| it.text != "NAMES").skip(1);
    call.words.get(1).into_iter().chain(listed.take_while(move |it| !is_keyword(it)))
}

fn is_header(word: &&Word) -> bool {
    // Other libraries have a `Python.h` too, in a folder of their own.
    match word.text.rsplit_once('/') {
        Some((folder, file)) => file == "Python.h" && folder.starts_with("python3"),
        None => word.text == "Python.h",
    }
}

fn is_library(word: &&Word) -> bool {
    let name = word.text.strip_prefix("lib").unwrap_or(&word.text);
    let name =
        [".so", ".a", ".lib", ".dylib"].iter().fold(name, |it, end| it.trim_end_matches(end));
    name.strip_prefix("python3")
        .is_some_and(|rest| rest.chars().all(|it| it.is_ascii_digit() || ".dmt".contains(it)))
}
