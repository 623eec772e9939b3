use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Call, Project, Word};

use crate::tree::Span;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "distutils",
        summary: "Python code in a CMake file imports distutils",
        explanation: "\
distutils was removed in Python 3.12. A query that uses it prints a traceback and gives an empty
result, which configure usually takes without complaint. Use `sysconfig`, or what the search has
found already: `Python3_SITELIB`, `Python3_SITEARCH`, `Python3_INCLUDE_DIRS`, `Python3_SOABI`.",
    },
    check,
};

/// Calls that `sysconfig` answers too, in words that need no other quotes than `'`.
const CALLS: [(&str, &str); 6] = [
    ("get_python_lib()", "get_path('purelib')"),
    ("get_python_lib(True)", "get_path('platlib')"),
    ("get_python_lib(1)", "get_path('platlib')"),
    ("get_python_lib(plat_specific=True)", "get_path('platlib')"),
    ("get_python_inc()", "get_path('include')"),
    ("get_python_inc(True)", "get_path('platinclude')"),
];

/// What `sysconfig` does not have.
const LACKING: [&str; 10] = [
    "distutils",
    "get_python_lib",
    "get_python_inc",
    ".PREFIX",
    ".BASE_PREFIX",
    "import PREFIX",
    "EXEC_PREFIX",
    "customize_compiler",
    "_makefile(",
    "expand_makefile_vars",
];

fn check(project: &Project, report: &mut Report) {
    for call in project
        .calls
        .iter()
        .filter(|call| call.has("-c") || call.words.iter().any(|it| it.text.contains(" -c ")))
    {
        let imports_it = |word: &&Word| {
            word.text.contains("import")
                && word
                    .text
                    .replace("_distutils", "")
                    .replace("numpy.distutils", "")
                    .contains("distutils")
        };
        let Some(word) =
            call.words.iter().find(imports_it).filter(|word| !has_fallback(project, call, word))
        else {
            continue;
        };
        let text = project.tree.text(word.span);
        let start = text
            .find("distutils")
            .filter(|_| text.len() == word.span.range().len())
            .map(|it| word.span.start + it);
        let span = start.map_or(word.span, |start| Span {
            start,
            end: start + "distutils".len(),
            ..word.span
        });
        // A project that asks for the folder only in one case counts on the very answer.
        let is_one_layout = text.contains("get_python_lib")
            && !project.searches_before(call.at).any(|it| project.implies(it.at, call.at));
        report.push(
            Diagnostic::warning(
                span,
                "distutils is gone from Python 3.12, so this works there only while setuptools is installed",
            )
            .help("use `sysconfig`, or the search's `SITELIB`, `SITEARCH` or `INCLUDE_DIRS`")
            .repair(start.filter(|_| !is_one_layout).and_then(|_| with_sysconfig(&text)).map(|code| {
                let reason = if text.contains("get_python_lib") {
                    "on Debian /usr/lib/python3/dist-packages becomes /usr/local/lib/python3.N/dist-packages"
                } else {
                    "a result that was empty without distutils then has a value"
                };
                Repair::new("uses `sysconfig`", [Change::new(word.span, code)]).unsafe_because(reason)
            })),
        );
    }
}

fn has_fallback(project: &Project, call: &Call, word: &Word) -> bool {
    let is_python2 = |it: &Word| project.tree.text(it.span).contains("Python2_EXECUTABLE");
    let prints_as_python2 =
        word.text.split("print ").skip(1).any(|it| !it.trim_start().starts_with('('));
    call.words.iter().any(is_python2)
        || prints_as_python2
        || is_guarded(&word.text)
        || project.is_under_version_test(call.at)
}

/// Whether the first use of distutils stands in a `try`, or in a branch on the version, or follows
/// an import of setuptools, which provides it.
fn is_guarded(code: &str) -> bool {
    let before = code.split("distutils").next().unwrap_or_default();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut depth = usize::MAX;
    let mut enclosing = before.rsplit('\n').enumerate().filter(|&(index, line)| {
        let is_outer = index == 0 || (!line.trim().is_empty() && indent(line) < depth);
        depth = if is_outer { indent(line) } else { depth };
        is_outer
    });
    let is_branch = |line: &str| ["if ", "else:"].iter().any(|it| line.contains(it));
    let rest_of_statement = code[before.len()..].split(['\n', ';']).next().unwrap_or_default();
    before.contains("setuptools")
        || (rest_of_statement.contains(" if ") && rest_of_statement.contains("version"))
        || enclosing.any(|(_, line)| {
            line.contains("try:")
                || line.contains("except")
                || (is_branch(line) && before.contains("version"))
        })
}

fn with_sysconfig(code: &str) -> Option<String> {
    let code = code
        .replace("from distutils import sysconfig", "import sysconfig")
        .replace("distutils.sysconfig", "sysconfig");
    let code = CALLS.iter().fold(code, |code, (old, new)| code.replace(old, new));
    let code = code
        .replace("import get_python_lib", "import get_path")
        .replace("import get_python_inc", "import get_path");
    (!LACKING.iter().any(|it| code.contains(it))).then_some(code)
}
