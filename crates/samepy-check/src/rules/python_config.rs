use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::model::{Call, Program, Project, Word};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "python-config",
        summary: "Headers or flags come from `python3-config` or pkg-config",
        explanation: "\
`python3-config` and `pkg_check_modules(... python3)` describe whichever Python comes first on PATH or
`PKG_CONFIG_PATH`. They read none of CMake's inputs, and a venv has neither, so the headers, library
or module suffix can be another Python's than the interpreter. Ask FindPython3 for `Development.Module`
or `Development.Embed`, and use its targets and `Python3_SOABI`.

It is not reported in a fallback, a cross build or a script that runs on its own, or where the name has
the version that was found.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for call in &project.calls {
        let Some((word, message)) =
            config_script(project, call).or_else(|| pkg_config(project, call))
        else {
            continue;
        };
        let search = project.searches_before(call.at).next_back();
        let file_name = project.tree.source(call.at.site.file).file_name();
        // A script that runs on its own, such as a CTest dashboard, may choose its Python this way.
        let is_script =
            call.at.detached && file_name != "CMakeLists.txt" && !file_name.starts_with("Find");
        if search.map_or(is_script, |it| project.is_fallback(call.at, it.family))
            || project.is_tested(call.at, |it| it.contains("CROSSCOMPIL") || it == "EXISTS")
        {
            continue;
        }
        let help = match project.code_holds(&["python3-embed", "--embed"]) {
            true => {
                "use `find_package(Python3 COMPONENTS Interpreter Development.Embed)`, and its `Python3::Python`"
            }
            false => {
                "use `find_package(Python3 COMPONENTS Interpreter Development.Module)`, and its `Python3::Module` or `Python3_SOABI`"
            }
        };
        let found = Diagnostic::warning(word.span, message).help(help);
        report.push(search.into_iter().fold(found, |found, it| {
            found.label(project.place(it), "the project's Python is found here")
        }));
    }
}

fn config_script<'c>(project: &Project, call: &'c Call) -> Option<(&'c Word, String)> {
    project.programs(call).into_iter().find_map(|word| {
        let command = word.text.split(' ').next().unwrap_or_default();
        if word.text.after_python() == Some("-config") {
            return Some((
                word,
                "a venv has no `-config` script beside its interpreter".to_owned(),
            ));
        }
        (Program::named(command) == Some(Program::Config)).then(|| {
            (word, format!("`{command}` may describe another Python than the one that is wanted"))
        })
    })
}

fn pkg_config<'c>(project: &Project, call: &'c Call) -> Option<(&'c Word, String)> {
    let asks = Call::PKG_CONFIG.contains(&project.name_of(call))
        || project.programs(call).iter().any(|it| {
            it.text == "pkg-config" || project.tree.text(it.span) == "${PKG_CONFIG_EXECUTABLE}"
        });
    let is_python = |word: &&Word| {
        let module = word.text.split(['<', '>', '=', ' ']).next().unwrap_or_default();
        let name = module.trim_end_matches("-embed").replacen("python-3", "python3", 1);
        Program::is_bare_interpreter(&name)
    };
    let word = call.words.iter().skip(1).find(is_python).filter(|_| asks)?;
    Some((
        word,
        format!(
            "pkg-config's `{}` may be another Python than the one that is wanted",
            word.text.shown()
        ),
    ))
}
