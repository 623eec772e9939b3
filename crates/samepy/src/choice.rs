//! What the commands that choose a Python share.

use samepy_python::{Found, Host, Origin, Question, Request, Selection, Wish};
use serde_json::{Value, json};

use crate::{notice, progress};

#[derive(clap::Args)]
pub struct PinOptions {
    /// An executable, a prefix or venv folder, `3.12`, `3.14t`, `pypy3.9`, or a range such as `>=3.10,<3.13`
    #[arg(long, value_name = "REQ")]
    pub python: Option<String>,
    /// Only warn when the project forces another installation on a search
    #[arg(long)]
    pub allow_mixed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn request(host: &Host, text: Option<&str>) -> anyhow::Result<Option<Request>> {
    anyhow::ensure!(
        text.is_none_or(|text| !text.trim().is_empty()),
        "the request for a Python is empty; name one, or leave it out"
    );
    Ok(text.map(|text| Request::parse(text, host)).transpose()?)
}

/// The question for a project in the working directory.
pub fn question(host: &Host, text: Option<&str>) -> anyhow::Result<Question> {
    let wishes = request(host, text)?.map(|request| Wish::new(Origin::Flag, request));
    Ok(Question {
        wishes: wishes.into_iter().collect(),
        project: host.cwd.clone(),
        ..Question::default()
    })
}

pub fn select(host: &Host, question: &Question) -> Selection {
    let spinner = progress::spinner("Looking for Python");
    let selection = samepy_python::select(host, question);
    drop(spinner);
    notice::warnings(&selection.warnings);
    selection
}

/// The public JSON form of a Python.
pub fn json(Found { origin, python }: &Found) -> Value {
    let package = |package: &Option<samepy_python::Package>, part: &str| {
        let usable = package.as_ref().filter(|package| package.built_for.is_none());
        usable.map(|package| json!({ "version": package.version, "location": package.location, part: package.build_dir }))
    };
    json!({
        "executable": python.executable,
        "version": python.version,
        "origin": origin.to_string(),
        "implementation": python.implementation,
        "abi_flags": python.abi_flags,
        "free_threaded": python.is_free_threaded(),
        "debug": python.is_debug(),
        "prefix": python.prefix,
        "base_prefix": python.base_prefix,
        "include_dir": python.include_dir,
        "library": python.library(),
        "static_library": python.static_library,
        "soabi": python.soabi(),
        "extension_suffix": python.extension_suffix,
        "extension_suffixes": python.extension_suffixes,
        "stdlib": python.paths.stdlib,
        "purelib": python.paths.purelib,
        "platlib": python.paths.platlib,
        "numpy": package(&python.numpy, "include_dir"),
        "pybind11": package(&python.pybind11, "cmake_dir"),
        "nanobind": package(&python.nanobind, "cmake_dir"),
    })
}
