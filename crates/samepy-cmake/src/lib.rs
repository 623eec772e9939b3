//! What samepy knows about CMake: its files, its command line and its Python names. Starts no process.

pub mod cache;
pub mod command_line;
pub mod names;
pub mod presets;
pub mod syntax;
pub mod system;
pub mod version;
