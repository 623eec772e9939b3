//! One module, or one program or library that embeds Python.

use std::path::Path;

use samepy_python::recognise::{Abi, is_interpreter_name, is_libpython};
use samepy_python::{Host, files};
use samepy_report::Severity;

use super::{faults, load_faults, program, rows};
use crate::error::Problem;
use crate::evidence::Kind;
use crate::judge::load::{Load, built_with};
use crate::judge::outcome::Report;
use crate::judge::rules::{
    embedded_venv, missing_library, missing_symbols, mixed_bindings, wrong_python,
};
use crate::read::binary::{Loader, Module};
use crate::read::import::Finder;
use crate::wanted::Wanted;

pub fn of_file(
    host: &Host,
    name: &str,
    path: &Path,
    wanted: Option<&Wanted>,
) -> Result<Report, Problem> {
    let module = Module::open(name, path)?;
    let real = files::real(path);
    let is_named_as_python =
        is_interpreter_name(files::name(&real)) || is_libpython(files::name(&real));
    if is_named_as_python && module.mentions_python() {
        return Err(Problem::Unknown(
            "it holds Python itself; to compare with that, pass it as --python",
        ));
    }
    let loader = Loader::new(host);
    let mut report = Report::new(name, Kind::Module);
    let program = module
        .may_be_program()
        .then(|| program::examine(&loader, path, name, wanted, None))
        .flatten();
    if let Some(program) = program {
        (report.kind, report.pythons, report.findings) =
            (Kind::Program, vec![program.row], program.findings);
        report.checked = "its libraries".to_owned();
    } else if module.is_python_itself() {
        report.kind = Kind::Program;
        report.pythons.push(program::row(
            Abi::default(),
            "linked statically".to_owned(),
            &module.label,
        ));
        report.unseen.push("the version of the Python in it".to_owned());
        let python =
            wanted.and_then(Wanted::named).map(|it| it.owner.clone()).or_else(|| built_with(path));
        report
            .findings
            .extend(missing_library::of_load(&Load::of_program(&loader, path, name, None), None));
        report.findings.extend(
            python.and_then(|python| embedded_venv::of_program(&module.label, path, &python)),
        );
    } else if module.mentions_python() {
        report.pythons = rows(&[&module]);
        report.findings = faults(&module, None);
        // In a wheel or a build it may be a library for ctypes, but here it was given as a module.
        report.findings.iter_mut().for_each(|fault| fault.severity = Severity::Error);
        match wanted.and_then(|wanted| wrong_python::of_module(&module, wanted)) {
            Some(finding) => report.findings.push(finding),
            None => report.findings.extend(load_faults(&loader, &module, path, wanted, None)),
        }
        let python = wanted.and_then(Wanted::named).and_then(|it| it.details.as_ref());
        let finder = python.map(|it| Finder::new(it, &[]));
        report.findings.extend(mixed_bindings::of_module(
            &loader,
            &module,
            path,
            finder.as_ref(),
            std::iter::empty(),
        ));
        report.checked = "its name, its entry point and its libraries".to_owned();
        if let Some(wanted) = wanted {
            report.findings.extend(missing_symbols::of_modules(
                &[&module],
                wanted,
                &mut report.unseen,
            ));
        }
        report
            .unseen
            .push("the headers it was compiled with; its build directory shows them".into());
    }
    Ok(report)
}
