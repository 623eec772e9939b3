//! Which Python a path, a library's name or a module's suffix belongs to, on any system.
//!
//! Nothing here starts a process. Nothing compiles a regular expression either, because the verdict
//! runs this code after every configure.

mod abi;
mod environment;
mod foreign;
mod installed;
pub mod layout;
mod owner;
mod part;
pub mod path;

pub use abi::{Abi, Tag, agree};
pub use environment::Environment;
pub use foreign::{is_foreign, is_foreign_suffix};
pub use installed::is_installed;
pub use owner::{Owner, interpreter_in};
pub use part::{Part, built_for, holds_headers, is_interpreter_name, part_of, part_on_disk};
pub use part::{is_debug_import_library, is_libpython, may_name_python, part_in_word, tool_name};
