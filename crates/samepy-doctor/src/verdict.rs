//! The verdict: doctor's judge on a pinned directory, after a configure or a build.

use std::fs::File;
use std::path::{Path, PathBuf};

use samepy_cmake::cache::FILE_NAME;
use samepy_python::recognise::Part;
use samepy_python::recognise::path::slashed;
use samepy_python::{Host, Installation, Interpreter, files};
use samepy_report::{Finding, Place, display_path};
use serde::{Deserialize, Serialize};

use crate::claim::Claim;
use crate::error::Problem;
use crate::evidence::build::{self, Reading};
use crate::evidence::{BUILD_MARK, Case, PIN};
use crate::judge::{judge, unproved};
use crate::machine::{Access, Machine, Python};
use crate::read::input::cache_text;

/// The Python that a build directory is pinned to.
#[derive(Clone, Copy)]
pub struct Pinned<'a> {
    pub python: &'a Interpreter,
    /// The Python that a cross build is for.
    pub target: Option<&'a Installation>,
    pub allow_mixed: bool,
}

/// Judges a directory that CMake has just configured. It starts nothing, and a sound one gives
/// nothing above a note.
pub fn verdict(host: &Host, build: &Path, pinned: &Pinned) -> Vec<Finding> {
    examine(host, &host.absolute(build), pinned).0
}

/// The same after a build. If that has changed nothing since a sound verdict, nothing is read again.
pub fn verdict_on_build(host: &Host, build: &Path, pinned: &Pinned) -> Vec<Finding> {
    let folder = host.absolute(build);
    let mark = folder.join(BUILD_MARK);
    let last = std::fs::read(&mark).ok().and_then(|it| serde_json::from_slice::<Proof>(&it).ok());
    if last.is_some_and(|last| last.digest == digest(&last.files, pinned)) {
        return Vec::new();
    }
    // Where the mark can't be written, each build is judged in full.
    let _ = std::fs::write(&mark, "");
    let (findings, case) = examine(host, &folder, pinned);
    if let Some(case) = case.filter(|_| !findings.iter().any(Finding::fails)) {
        let files = witnesses(case);
        let proof = Proof { digest: digest(&files, pinned), files };
        let _ = std::fs::write(&mark, serde_json::to_vec(&proof).unwrap_or_default());
    }
    findings
}

fn examine(host: &Host, folder: &Path, pinned: &Pinned) -> (Vec<Finding>, Option<Case>) {
    match case_of(host, folder, pinned) {
        Ok(case) => {
            let machine = Machine::new(host, Access::Files);
            machine.learn(&Python::of(pinned.python));
            (judge(&case, &machine, None).findings, Some(case))
        }
        Err(problem) => (vec![unproved(&format!("{}: {problem}", folder.display()))], None),
    }
}

fn case_of(host: &Host, folder: &Path, pinned: &Pinned) -> Result<Case, Problem> {
    let (file, name) = (folder.join(FILE_NAME), display_path(folder, &host.cwd));
    let reading = Reading { host, target: pinned.target, trace: false };
    let mut case = build::read(reading, &name, Some(&file), &cache_text(File::open(&file)?)?)?;
    // The caller knows these, even if the project has kept the pin from recording them.
    (case.circumstances.is_pinned, case.circumstances.allows_mixed) = (true, pinned.allow_mixed);
    case.failure = None;
    if case.claims.first().is_none_or(|it| it.consumer != PIN) {
        let executable = slashed(&pinned.python.executable);
        case.claims
            .insert(0, Claim::new(PIN, Part::Interpreter, &executable, Place::whole_file(name)));
    }
    Ok(case)
}

/// What a sound verdict was based on.
#[derive(Serialize, Deserialize)]
struct Proof {
    digest: String,
    files: Vec<PathBuf>,
}

/// One of these changes whenever CMake generates, something is compiled or linked, or a sub-build appears.
fn witnesses(case: Case) -> Vec<PathBuf> {
    let mut files = case.listed;
    for directory in &case.directories {
        files.extend(
            [FILE_NAME, "CMakeFiles/TargetDirectories.txt"].map(|it| directory.folder.join(it)),
        );
        files.extend(directory.tree().record_files(&directory.generated.targets));
    }
    files.extend(case.modules.into_iter().map(|it| it.path));
    files
}

fn digest(files: &[PathBuf], pinned: &Pinned) -> String {
    let stamp = |file: &PathBuf| file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    let stamps: Vec<_> = files.iter().map(stamp).collect();
    let python = (&pinned.python.executable, &pinned.python.fingerprint);
    files::digest((env!("CARGO_PKG_VERSION"), python, stamps))
}
