//! The shell that a generated command, or a printed fix, is written for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    Cmd,
}

impl Shell {
    pub const HERE: Self = if cfg!(windows) { Self::Cmd } else { Self::Posix };

    /// That of the machine which has this path.
    pub fn of_path(path: &str) -> Self {
        match path.as_bytes() {
            [_, b':', b'/' | b'\\', ..] => Self::Cmd,
            [b'/', b'/', ..] => Self::HERE,
            [b'/', ..] => Self::Posix,
            _ => Self::HERE,
        }
    }

    pub fn quote(self, word: &str) -> String {
        let word = word.replace('\0', "");
        let is_plain = |c: char| c.is_alphanumeric() || "/\\:._-+@~".contains(c);
        match self {
            Self::Posix => shlex::try_quote(&word).map(Into::into).unwrap_or_default(),
            Self::Cmd if !word.is_empty() && word.chars().all(is_plain) => word,
            // cmd expands `%NAME%` between quotes too, so each `%` is escaped outside them.
            Self::Cmd => format!("\"{}\"", word.replace('"', "\"\"").replace('%', "\"^%\"")),
        }
    }
}
