//! Turns a Python into what CMake loads.
//!
//! A [`Pin`] is a folder: the files of `cmake/`, the facts about one Python, and its commands.

mod advice;
pub mod build;
pub mod callback;
mod cmake_packages;
mod commands;
pub mod configure;
pub mod cross;
mod driver;
mod error;
pub mod export;
mod facts;
mod folders;
mod found_programs;
mod fresh;
pub mod init;
mod inputs;
mod install;
mod invocation;
mod meson;
mod missing;
mod needs;
pub mod optional;
pub mod outcome;
mod pin;
mod pkg_config;
pub mod preset;
mod program;
mod quote;
mod record;
mod redo;
pub mod run;
mod shell;
pub mod shim;
mod stale;
pub mod stand_in;
mod traces;

pub use error::Error;
pub use inputs::read_environment;
pub use pin::{Choice, Pin};
