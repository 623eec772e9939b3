//! Why an input could not be judged.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Wanted(#[from] samepy_python::Error),
    #[error("{name}: {problem}")]
    Input { name: String, problem: Problem },
}

const TAKES: &str = "doctor takes a build directory, a CMakeCache.txt, a log, an extension module, a wheel, a program that embeds Python, an installed tree or a folder of builds";

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0}; {TAKES}")]
    Unknown(&'static str),
    #[error("it belongs to a source tree; run `samepy check` on that, or name its build directory")]
    Source,
    #[error("it has no CMakeCache.txt; try `samepy doctor {0}`")]
    NearMiss(String),
    #[error("it is truncated or damaged ({0}); copy, download or build it again")]
    Damaged(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("that is no module's name; write it as after `import`, such as `package.module`")]
    NoName,
    #[error("{0} cannot be described from its files; name it with --python, without --no-run")]
    Unreadable(String),
    #[error("--trace cannot configure it again, because {0}")]
    CannotTrace(&'static str),
}
