//! Extension modules, wheels, programs and installed trees. They are parsed, and never loaded.

pub mod archive;
mod installable;
mod linkage;
mod loader;
mod loads;
mod module;
mod object_file;
mod platform;
pub mod program;
mod stable_abi;
mod tree;
mod wheel;

use std::path::Path;

use samepy_python::recognise::{
    Abi, Part, built_for, is_interpreter_name, is_libpython, layout, path,
};
use samepy_python::{Host, files};
use samepy_report::Severity;

pub use linkage::uses_full_api;
pub use loader::{Loader, Outcome, Road};
pub use module::{Module, missing_symbols};
pub use object_file::starts_as_one;
pub use platform::{processor, processor_of_file};
pub use tree::{examine_tree, load_faults};
pub use wheel::examine_wheel;

use crate::error::Problem;
use crate::wanted::Wanted;
use crate::{Kind, Report};

/// The Python that a library's name shows: libpython's own, or that which another is built for.
pub fn python_in_name(name: &str) -> Option<Abi> {
    match is_libpython(name) {
        // A debug Python's libraries go with its release twin's modules.
        true => Some(layout::abi(&Part::Library, name).without_patch())
            .map(|abi| Abi { debug: abi.debug.filter(|&it| it), ..abi }),
        false => built_for(path::file_name(name)),
    }
}

/// A module, or a program or a library that embeds Python.
pub fn examine_file(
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
    } else if module.is_python_itself() {
        report.kind = Kind::Program;
        report.pythons.push(program::row(
            Abi::default(),
            "linked statically".to_owned(),
            &module.label,
        ));
        report.unseen.push("the version of the Python in it".to_owned());
        let python = wanted
            .and_then(Wanted::named)
            .map(|it| it.owner.clone())
            .or_else(|| program::built_with(path));
        report.findings.extend(loads::Load::of_program(&loader, path, name, None).missing(None));
        report.findings.extend(
            python.and_then(|python| program::misses_venv(&module.label, Some(path), &python)),
        );
    } else if module.mentions_python() {
        report.pythons = module::rows(&[&module]);
        report.findings = module.faults(None);
        // In a wheel or a build it may be a library for ctypes, but here it was given as a module.
        report.findings.iter_mut().for_each(|fault| fault.severity = Severity::Error);
        match wanted.and_then(|wanted| module.unsuited_to(wanted)) {
            Some(finding) => report.findings.push(finding),
            None => report.findings.extend(load_faults(&loader, &module, path, wanted, None)),
        }
        if let Some(wanted) = wanted {
            report.findings.extend(module::missing_symbols(&[&module], wanted, &mut report.unseen));
        }
        report
            .unseen
            .push("the headers it was compiled with; its build directory shows them".into());
    }
    Ok(report)
}

impl Module {
    pub fn open(name: &str, path: &Path) -> Result<Self, Problem> {
        let folder = path.parent().map_or("", files::name);
        let object = object_file::ObjectFile::open(path)?;
        Ok(Self::new(name, None, &format!("{folder}/{}", files::name(path)), object))
    }
}
