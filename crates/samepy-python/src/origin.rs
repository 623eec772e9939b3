use std::fmt;
use std::path::PathBuf;

/// Why an interpreter was considered; `find --explain` and `list` print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag,
    /// A variable that the build was given.
    Input {
        name: String,
    },
    EnvironmentVariable,
    BuildDirectory,
    ActiveVenv,
    ActiveConda,
    /// The environment of the package that conda-build or rattler-build is making.
    Recipe,
    UvVariable,
    /// The `python` key in this file.
    Setting(PathBuf),
    UvEnvironment,
    /// The folder's name.
    ProjectVenv(&'static str),
    Pixi,
    RequiresPython,
    PyenvVariable,
    VersionFile(PathBuf),
    Path,
    Conda,
    Pyenv,
    Asdf,
    Mise,
    Uv,
    Registry,
    Launcher,
    Framework,
    Homebrew,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Flag => "--python",
            Self::Input { name } => name,
            Self::EnvironmentVariable => "SAMEPY_PYTHON",
            Self::BuildDirectory => "the build directory",
            Self::ActiveVenv => "VIRTUAL_ENV",
            Self::ActiveConda => "CONDA_PREFIX",
            Self::Recipe => "the conda recipe",
            Self::UvVariable => "UV_PYTHON",
            Self::Setting(file) => crate::files::name(file),
            Self::UvEnvironment => "UV_PROJECT_ENVIRONMENT",
            Self::ProjectVenv(name) => name,
            Self::Pixi => "pixi",
            Self::RequiresPython => "requires-python",
            Self::PyenvVariable => "PYENV_VERSION",
            Self::VersionFile(_) => ".python-version",
            Self::Path => "PATH",
            Self::Conda => "conda",
            Self::Pyenv => "pyenv",
            Self::Asdf => "asdf",
            Self::Mise => "mise",
            Self::Uv => "uv",
            Self::Registry => "registry",
            Self::Launcher => "py launcher",
            Self::Framework => "framework",
            Self::Homebrew => "Homebrew",
        })
    }
}
