//! Extension modules, wheels, programs and libraries. They are parsed, and never loaded.

pub mod archive;
pub mod demangle;
mod ld_cache;
mod linkage;
mod loader;
mod marks;
mod module;
mod object_file;
mod platform;
mod process;
pub mod stable_abi;
mod symbols;
mod wheel;

use samepy_python::recognise::{Abi, Part, built_for, is_libpython, layout, path};

pub use linkage::uses_full_api;
pub use loader::{Loader, Need, Outcome, Road};
pub use marks::{Internals, names_in};
pub use module::{Module, modules_among, stable};
pub use object_file::{LARGEST, ObjectFile, starts_as_one};
pub use platform::{Platform, System, processor, processor_of_file};
pub use process::{Process, Refusal};
pub use symbols::Reference;
pub use wheel::Wheel;

/// The Python that a library's name shows: libpython's own, or that which another is built for.
pub fn python_in_name(name: &str) -> Option<Abi> {
    match is_libpython(name) {
        // A debug Python's libraries go with its release twin's modules.
        true => Some(layout::abi(&Part::Library, name).without_patch())
            .map(|abi| Abi { debug: abi.debug.filter(|&it| it), ..abi }),
        false => built_for(path::file_name(name)),
    }
}
