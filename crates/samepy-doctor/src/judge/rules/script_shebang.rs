//! A script's first line, which decides the Python that imports the modules beside it.

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name};
use samepy_python::recognise::{Owner, Part, is_interpreter_name, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::read::generated::install::{Installed, is_module_name};

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "script-shebang",
        summary: "An installed script may start another Python than its module is for",
        explanation: "`#!/usr/bin/env python3` runs whichever Python is first on the user's `PATH`, and a \
            module with a versioned suffix suits one. Write the build's interpreter into the \
            script.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| Vec::from_iter(trial.builds.first().and_then(of_rules))),
};

fn of_rules(build: &Build) -> Option<Finding> {
    let installed = &build.generated.install.installed;
    let is_locked =
        |it: &&Installed| is_module_name(file_name(&it.file)) && !it.file.contains(".abi3");
    let own = build.own.as_ref().filter(|_| build.tree.is_local)?;
    let modules = installed
        .iter()
        .filter(is_locked)
        .take(8)
        .map(|it| format!("{}/{}", it.destination, file_name(&it.file)));
    let programs = installed.iter().filter(|it| it.is_program).take(200);
    modules.into_iter().find_map(|module| {
        programs.clone().find_map(|it| of_script(Path::new(&it.file), &module, own))
    })
}

/// `module` is the path of a module that suits `own` alone.
pub fn of_script(script: &Path, module: &str, own: &Owner) -> Option<Finding> {
    let opening = files::shebang(script)?;
    let line = opening.lines().next()?.trim();
    let program = line.split_whitespace().find(|word| is_interpreter_name(file_name(word)))?;
    // A script that names neither the module nor its package has nothing to do with it.
    let text = files::text(script)?;
    let inside = layout::site_folder(module).map_or("", |site| &module[site.len()..]);
    let mut names =
        inside.split('/').chain(module.rsplit('/').take(2)).filter_map(|it| it.split('.').next());
    let imports: Vec<_> = text
        .lines()
        .filter(|line| line.contains("import"))
        .flat_map(|line| line.split([' ', '.', ',', ';', '\'', '"']))
        .collect();
    names.find(|name| !name.is_empty() && imports.contains(name))?;
    let module = file_name(module);
    let found = Owner::on_disk(&Part::Interpreter, program);
    let is_sound = match path::is_absolute(program) && Path::new(program).exists() {
        true => found.abi.agrees(own.abi.without_patch()),
        false => found.abi.version.is_some() && found.abi.agrees(own.abi.without_patch()),
    };
    let message = format!(
        "the script `{}` starts with `#!{line}`, which may be another Python than `{module}` is for, {}",
        files::name(script),
        own.abi.without_patch(),
    );
    let help = "write the interpreter into it: `#!@Python3_EXECUTABLE@`, through configure_file";
    (!is_sound && !found.abi.is_python2()).then(|| RULE.finding(Severity::Note, message).help(help))
}
