//! What the commands that choose a Python share.

use std::path::{Path, PathBuf};

use samepy_pin::Choice;
use samepy_python::{
    Found, Host, Installation, Origin, Package, Question, Request, Selection, Target, Wish,
};
use serde_json::{Value, json};

use crate::{notice, progress};

#[derive(clap::Args)]
pub struct PinOptions {
    /// An executable, a prefix or venv folder, `3.12`, `3.14t`, `pypy3.9`, or a range such as `>=3.10,<3.13`
    #[arg(long, value_name = "REQ")]
    pub python: Option<String>,
    /// The Python that a cross build is for: a prefix, a sysroot or a build-details.json
    #[arg(long, value_name = "DIR")]
    pub target_python: Option<PathBuf>,
    /// Only warn when the build mixes Pythons, or cannot work with this one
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
    let mut question = Question {
        wishes: wishes.into_iter().collect(),
        project: host.cwd.clone(),
        ..Question::default()
    };
    samepy_pin::read_environment(host, &mut question);
    Ok(question)
}

pub fn target(host: &Host, source: &Path) -> anyhow::Result<Target> {
    Ok(Target::read(&host.absolute(source))?)
}

impl PinOptions {
    /// The target is the option's, or else `other_target`.
    pub fn choose(
        &self,
        host: &Host,
        mut question: Question,
        other_target: Option<PathBuf>,
    ) -> anyhow::Result<(Choice, Found)> {
        let source =
            self.target_python.clone().or(other_target).or(host.path_var("SAMEPY_TARGET_PYTHON"));
        let target = source.map(|source| target(host, &source)).transpose()?;
        samepy_pin::cross::prefer_its_version(target.as_ref(), &mut question);
        let chosen = select(host, &question).result?;
        Ok((Choice::new(chosen.python.clone(), target, self.allow_mixed), chosen))
    }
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
    let mut value = installation_json(python, &origin.to_string());
    value["executable"] = json!(python.executable);
    value["pybind11"] = package(python.pybind11.as_ref(), "cmake_dir");
    value["nanobind"] = package(python.nanobind.as_ref(), "cmake_dir");
    value
}

/// The same fields. Those that need the Python to run are `null`.
pub fn installation_json(python: &Installation, origin: &str) -> Value {
    json!({
        "executable": null,
        "version": python.version,
        "origin": origin,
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
        "numpy": package(python.numpy.as_ref(), "include_dir"),
        "pybind11": null,
        "nanobind": null,
    })
}

fn package(package: Option<&Package>, part: &str) -> Value {
    let usable = package.filter(|package| package.built_for.is_none());
    usable.map_or(
        Value::Null,
        |it| json!({ "version": it.version, "location": it.location, part: it.build_dir }),
    )
}
