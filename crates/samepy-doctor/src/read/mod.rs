//! Parsers of files. They know no rule, and make no finding.

pub mod binary;
pub mod cache;
pub mod contents;
pub mod generated;
pub mod import;
pub mod input;
pub mod log;
pub mod pattern;
pub mod trace;
