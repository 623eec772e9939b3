//! A program that embeds Python.

use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::Abi;
use samepy_python::recognise::path::{self, slashed};
use samepy_report::Finding;

use crate::judge::load::{Load, built_with};
use crate::judge::outcome::Row;
use crate::judge::rules::mixed_pythons::binaries;
use crate::judge::rules::{embedded_venv, missing_library, wrong_python};
use crate::read::binary::{Loader, python_in_name};
use crate::wanted::Wanted;

pub struct Program {
    pub row: Row,
    pub findings: Vec<Finding>,
}

/// `None` if it asks for no libpython. `tree` is the installed tree that it is in.
pub fn examine(
    loader: &Loader,
    file: &Path,
    shown: &str,
    wanted: Option<&Wanted>,
    tree: Option<&Path>,
) -> Option<Program> {
    let builder = built_with(file);
    let python = wanted.and_then(Wanted::named).map(|it| &it.owner).or(builder.as_ref());
    let load = Load::of_program(loader, file, shown, python);
    let need = load.libpython()?;
    let abi = python_in_name(&need.name)?;
    let name = files::name(file);
    let unwanted = wanted.and_then(|wanted| wrong_python::of_program(&load, abi, wanted));
    let venv = || embedded_venv::of_program(name, file, python?);
    let findings = [
        binaries::of_load(&load, abi),
        missing_library::of_load(&load, tree),
        unwanted.or_else(venv),
    ];
    let findings = findings.into_iter().flatten().collect();
    let location = need.file().map_or(need.name.clone(), |file| path::normalised(&slashed(file)));
    Some(Program { row: row(abi, location, name), findings })
}

pub fn row(abi: Abi, location: String, name: &str) -> Row {
    Row {
        python: abi.to_string(),
        location,
        users: format!("embedded in {name}"),
        claims: Vec::new(),
    }
}
