//! The command that installs packages into a Python. samepy only prints it.

use std::path::PathBuf;

use samepy_python::recognise::layout;
use samepy_python::{Host, Interpreter, files};

use crate::quote;
use crate::shell::Shell;

/// Whether an installer has set this Python up for one build, with nothing but its build requirements.
pub(crate) fn is_isolated(python: &Interpreter) -> bool {
    let mut paths = python.search_path.iter().chain([&python.executable]);
    paths.any(|path| layout::is_build_environment(&quote::path(path)))
}

/// The start of the command for one package, whichever programs are on PATH.
pub(crate) fn start(python: &Interpreter) -> String {
    with_conda(python, None).unwrap_or_else(|| with_pip(python))
}

fn with_pip(python: &Interpreter) -> String {
    let executable = Shell::HOST.program(&python.executable);
    let made_by_uv =
        files::text(&python.prefix.join("pyvenv.cfg")).is_some_and(|text| text.contains("\nuv = "));
    let is_the_systems =
        !python.is_venv() && python.paths.stdlib.join("EXTERNALLY-MANAGED").exists();
    match (python.has_pip, made_by_uv) {
        _ if is_the_systems => {
            format!("{executable} -m venv .venv && .venv/bin/python -m pip install")
        }
        (true, _) => format!("{executable} -m pip install"),
        (false, true) => format!("uv pip install --python {executable}"),
        (false, false) => format!("{executable} -m ensurepip && {executable} -m pip install"),
    }
}

/// One command for these requirements, and for those that are each in a requirements file.
pub(crate) fn command(
    host: &Host,
    python: &Interpreter,
    named: &[String],
    listed: &[(String, PathBuf)],
) -> String {
    let word = |text: &String| Shell::HOST.argument(text);
    let mut words: Vec<_> = named.iter().map(word).collect();
    let start = match with_conda(python, conda_program(host)) {
        // conda reads neither markers nor pip's options.
        Some(start) => {
            words.extend(listed.iter().map(|(text, _)| word(text)));
            start
        }
        None => {
            words.extend(listed.iter().map(|(_, file)| format!("-r {}", Shell::HOST.word(file))));
            with_pip(python)
        }
    };
    words.dedup();
    // `ensurepip` is all that pip itself needs.
    let command = format!("{start} {}", words.join(" "));
    command
        .split_once(" && ")
        .filter(|(first, _)| words == ["pip"] && first.ends_with("ensurepip"))
        .map_or(command.clone(), |(first, _)| first.to_owned())
}

fn with_conda(python: &Interpreter, program: Option<String>) -> Option<String> {
    let prefix = Some(&python.prefix).filter(|it| it.join("conda-meta").is_dir())?;
    if let Some(workspace) =
        prefix.ancestors().nth(3).filter(|top| prefix.starts_with(top.join(".pixi")))
    {
        return Some(format!("pixi add --manifest-path {}", Shell::HOST.word(workspace)));
    }
    let program = program.or_else(|| (!python.has_pip).then(|| "conda".to_owned()))?;
    Some(format!("{program} install --prefix {}", Shell::HOST.word(prefix)))
}

fn conda_program(host: &Host) -> Option<String> {
    let is_installed = |name: &&str| which::which_in(name, host.var("PATH"), &host.cwd).is_ok();
    // `conda init` makes a shell function, and names the program in a variable.
    let named = ["CONDA_EXE", "MAMBA_EXE"].iter().find_map(|name| host.path_var(name));
    named.map(|path| Shell::HOST.program(&path)).or_else(|| {
        ["conda", "mamba", "micromamba"].into_iter().find(is_installed).map(str::to_owned)
    })
}
