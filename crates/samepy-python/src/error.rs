use std::path::PathBuf;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("`{text}` is not a valid range of versions: {reason}; write one like `>=3.10,<3.13`")]
    BadRange { text: String, reason: String },

    #[error("{} does not exist; `samepy list` shows the Pythons that do", .0.display())]
    Missing(PathBuf),

    #[error("{} holds no Python; name an executable, a prefix or a venv", .0.display())]
    NoPythonIn(PathBuf),

    #[error("the venv {} is broken: {reason}; create it again", venv.display())]
    BrokenVenv { venv: PathBuf, reason: String },

    #[error("{} did not answer within {seconds} s; check that it starts, or choose another with --python", executable.display())]
    TimedOut { executable: PathBuf, seconds: u64 },

    #[error("{} is older than Python 3.6; choose a newer one with --python", .0.display())]
    TooOld(PathBuf),

    #[error("{} is not a working Python: {reason}", executable.display())]
    Failed { executable: PathBuf, reason: String },

    #[error(
        "no installed Python matches `{0}`; `samepy list` shows those that samepy can use, from 3.6 on"
    )]
    NoMatch(String),

    #[error("no venv or conda environment is active; activate one, or pass --python")]
    NoActiveEnvironment,

    #[error("no working `python3` or `python` is on PATH; install Python, or pass --python")]
    NoneOnPath,

    #[error(
        "{first} and {second} contradict each other: the first means {python}\n  remove one of them: samepy applies the other to every search"
    )]
    Contradiction { first: String, second: String, python: String },

    #[error("{} was not started, because it is not among the installed Pythons", .0.display())]
    NotStarted(PathBuf),

    #[error("{0}")]
    Unusable(String),

    #[error("{} cannot be the target's Python: {reason}", path.display())]
    BadTarget { path: PathBuf, reason: String },

    #[error("{origin}: {error}")]
    Asked { origin: String, error: Box<Error> },
}
