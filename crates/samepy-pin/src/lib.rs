//! Turns a Python into what CMake loads. Parses no CMake sources.
//!
//! A [`Pin`] is a folder: the files of `cmake/`, the facts about one Python, and its commands.

mod advice;
pub mod callback;
mod commands;
pub mod configure;
mod error;
pub mod export;
mod facts;
mod folders;
mod fresh;
pub mod init;
mod inputs;
mod invocation;
mod meson;
mod pin;
pub mod preset;
mod program;
mod quote;
pub mod run;
mod stale;
mod traces;

pub use error::Error;
pub use pin::Pin;
