use rustc_hash::FxHashSet;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::model::{Project, Text};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "hard-coded-site-dir",
        summary: "Files are installed into a site folder that only some Pythons search",
        explanation: "\
`lib/python3.9/site-packages` is searched by one version, `dist-packages` by Debian's Python only, and
a folder under `/usr` by no venv. With any other Python the install succeeds and the import fails.
Ask the interpreter, or call `samepy_site_dir` from `samepy init`, which gives the folder relative to
the install prefix.

It is not reported where a branch chooses the folder, or where users can set it in the cache.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let is_about_system = |word: &str| {
        let word = word.to_lowercase();
        ["deb", "ubuntu", "distro", "win32", "msvc", "apple", "version"]
            .iter()
            .any(|it| word.contains(it))
    };
    let mut seen = FxHashSet::default();
    for call in project.calls.iter().filter(|it| project.name_of(it) == "install") {
        for pair in call.words.windows(2).filter(|pair| pair[0].text == "DESTINATION") {
            let Some(message) = fault(&pair[1].text) else { continue };
            // One variable is one fault, however many commands use it.
            let written = project.tree.text(pair[1].span);
            let variable = written
                .strip_prefix("${")
                .and_then(|it| it.split_once('}'))
                .filter(|_| !written.contains("-packages"));
            if !project.is_tested(call.at, is_about_system)
                && variable.is_none_or(|it| seen.insert(it.0.to_owned()))
            {
                report.push(
                    Diagnostic::warning(pair[1].span, message)
                        .help("ask the interpreter for `sysconfig.get_path('platlib')`, or use `samepy_site_dir` from `samepy init`"),
                );
            }
        }
    }
}

fn fault(destination: &Text) -> Option<String> {
    let parts: Vec<_> = destination.split(['/', '\\']).collect();
    let at = parts.iter().position(|it| ["site-packages", "dist-packages"].contains(it))?;
    let folder = at.checked_sub(1).map_or("", |it| parts[it]);
    let version = folder
        .strip_prefix("python")
        .filter(|it| it.contains('.') && it.chars().all(|c| c.is_ascii_digit() || c == '.'));
    Some(match version {
        _ if destination.has_alternatives() => return None,
        Some(version) => format!("only Python {version} searches this folder"),
        None if parts[at] == "dist-packages" => {
            "only Debian's Python searches `dist-packages`".to_owned()
        }
        None if destination.starts_with("/usr/") => {
            "only the system's Python searches this folder, whichever was found".to_owned()
        }
        None if folder == "python3" || folder == "python" => {
            format!("no Python searches `{folder}/site-packages`, which lacks the minor version")
        }
        None => return None,
    })
}
