//! Extension modules and wheels. They are parsed, and never loaded.

pub mod archive;
mod linkage;
mod loader;
mod module;
mod object_file;
mod platform;
mod stable_abi;
mod wheel;

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::{Abi, Part, built_for, is_libpython, layout, path};
use samepy_report::Severity;

pub use loader::Loader;
pub use module::{Module, missing_symbols};
pub use object_file::starts_as_one;
pub use platform::{processor, processor_of_header};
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

pub fn examine_module(name: &str, path: &Path, wanted: Option<&Wanted>) -> Result<Report, Problem> {
    let module = Module::open(name, path)?;
    if module.is_python_itself() {
        return Err(Problem::Unknown(
            "it holds Python itself; to compare with that, pass it as --python",
        ));
    }
    let (mut pythons, mut findings, mut unseen) = (Vec::new(), Vec::new(), Vec::new());
    if module.mentions_python() {
        pythons = module::rows(&[&module]);
        findings = module.faults(None);
        // In a wheel or a build it may be a library for ctypes, but here it was given as a module.
        findings.iter_mut().for_each(|fault| fault.severity = Severity::Error);
        if let Some(wanted) = wanted {
            findings.extend(module.unsuited_to(wanted));
            findings.extend(module::missing_symbols(&[&module], wanted, &mut unseen));
        }
    }
    Ok(Report { subject: name.to_owned(), kind: Kind::Module, pythons, unseen, findings })
}

impl Module {
    pub fn open(name: &str, path: &Path) -> Result<Self, Problem> {
        let folder = path.parent().map_or("", files::name);
        let object = object_file::ObjectFile::open(path)?;
        Ok(Self::new(name, None, &format!("{folder}/{}", files::name(path)), object))
    }
}
