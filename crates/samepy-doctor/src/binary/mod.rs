//! Extension modules and wheels. They are parsed, and never loaded.

mod module;
mod object_file;
mod platform;
mod stable_abi;
mod wheel;

use std::path::Path;

use samepy_python::files;
use samepy_report::Severity;

pub use module::{Module, missing_symbols};
pub use object_file::starts_as_one;
pub use platform::processor;
pub use wheel::examine_wheel;

use crate::error::Problem;
use crate::wanted::Wanted;
use crate::{Kind, Report};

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
