use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Python(#[from] samepy_python::Error),

    #[error(transparent)]
    Presets(#[from] samepy_cmake::presets::Error),

    #[error(transparent)]
    WorkingDirectory(#[from] io::Error),

    #[error("cannot write {}: {reason}", path.display())]
    Write { path: PathBuf, reason: String },

    #[error("CMake cannot use the path {}, because it holds {fault}; rename or move it", path.display())]
    UnusablePath { path: PathBuf, fault: &'static str },

    #[error("the path {} is not UTF-8; rename it, or reach it through a link", .0.display())]
    NotUtf8(PathBuf),

    #[error("{} was written by a newer samepy (pin format {format}); upgrade samepy, or delete that folder", folder.display())]
    NewerPin { folder: PathBuf, format: u32 },

    #[error("the pin in {} is damaged; run `samepy cmake` or `samepy pin` again", .0.display())]
    DamagedPin(PathBuf),

    #[error("{} has no CMakeLists.txt; name the source folder with -S", .0.display())]
    NoProject(PathBuf),

    #[error("{} has no CMakeLists.txt; run this in the project's top folder", .0.display())]
    NoProjectHere(PathBuf),

    #[error(
        "{first} and {second} contradict each other: the program that `samepy run` started names another Python\n  if it runs on that Python, as a `pip` from elsewhere on PATH does, install it in this one and start it as `python -m pip`"
    )]
    ForeignDriver { first: String, second: String },

    #[error("{} has schema version {version}, in which a preset needs a generator; set its \"version\" to 3, or inherit from a preset that has one", file.display())]
    OldPresets { file: PathBuf, version: u32 },

    #[error("`{0}` is not on PATH; install it, for example with `pip install {0} ninja`")]
    NoProgram(&'static str),

    #[error("the preset `{name}` is defined in {}, which samepy does not edit; choose another name, and add `--inherits {name}`", file.display())]
    ForeignPreset { name: String, file: PathBuf },

    #[error("cannot tell where this build would land, so nothing was written\n  {0}")]
    UnknownFolders(String),

    #[error("CMake refuses this command line, so nothing was written\n  {complaint}")]
    RefusedByCmake { complaint: String, status: std::process::ExitStatus },

    #[error(
        "{fault}\n  to install it there: {cure}\n  or pass --allow-mixed, if it only starts other programs"
    )]
    DriverOfOtherPython { fault: String, cure: String },

    #[error("{} is not samepy's, so it was left alone; name another folder", .0.display())]
    RealCmake(PathBuf),

    #[error(
        "several options were quoted as one argument, so {name} ends in `{options}`; quote each on its own"
    )]
    QuotedAsOne { name: String, options: String },

    #[error("there is no home folder; name a folder for the shim")]
    NoHome,

    #[error("the preset `{0}` would inherit from itself; choose another name")]
    PresetCycle(String),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Write { path: path.to_owned(), reason: error.to_string() }
    }
}
