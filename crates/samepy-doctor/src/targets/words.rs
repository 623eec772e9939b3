//! Splitting a generated command line into words, with its response files.

use std::borrow::Cow;
use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::file_name;

use super::anchored;
use crate::shell::Shell;

/// Response files may name each other, or themselves.
const MOST_RESPONSE_FILES: usize = 64;

/// The words, with their quoting undone and forward slashes. `shlex` will not do: it knows nothing
/// of Windows, gives up at a lone quote, and copies every word.
pub fn split(text: &str, shell: Shell) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let is_special = |byte: u8| byte <= b' ' || matches!(byte, b'"' | b'\'' | b'\\');
        let end = rest.bytes().position(is_special).unwrap_or(rest.len());
        let (word, after) = match rest.as_bytes().get(end) {
            _ if rest.is_empty() => return None,
            Some(byte) if !byte.is_ascii_whitespace() => unquoted(rest, shell),
            _ => (Cow::Borrowed(&rest[..end]), &rest[end..]),
        };
        rest = after;
        Some(word)
    })
}

fn unquoted(text: &str, shell: Shell) -> (Cow<'_, str>, &str) {
    let (mut word, mut quote) = (String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let next = characters.clone().next();
        match (character, quote, shell) {
            (blank, None, _) if blank.is_ascii_whitespace() => break,
            (mark, Some(open), _) if mark == open => quote = None,
            ('"', None, _) | ('\'', None, Shell::Posix) => quote = Some(character),
            ('\\', _, Shell::Cmd) if next == Some('"') => word.extend(characters.next()),
            ('\\', _, Shell::Cmd) => word.push('/'),
            ('\\', None, Shell::Posix) => word.extend(characters.next()),
            ('\\', Some('"'), Shell::Posix) if matches!(next, Some('"' | '\\' | '$' | '`')) => {
                word.extend(characters.next());
            }
            _ => word.push(character),
        }
    }
    (Cow::Owned(word), characters.as_str())
}

/// A compiler's or a linker's arguments.
pub struct Flags<'a> {
    pub words: Vec<Cow<'a, str>>,
    /// Response files that are not there yet, and Python's commands that the shell will run.
    pub unknown: Vec<String>,
}

impl<'a> Flags<'a> {
    /// `folder` is where the command runs.
    pub fn read(text: &'a str, folder: &str, shell: Shell) -> Self {
        let mut flags = Self { words: Vec::new(), unknown: Vec::new() };
        let mut budget = MOST_RESPONSE_FILES;
        for word in split(text, shell) {
            flags.add(word, folder, shell, &mut budget);
        }
        flags
    }

    fn add(&mut self, word: Cow<'a, str>, folder: &str, shell: Shell, budget: &mut usize) {
        // These hand their pieces on to the linker or the preprocessor.
        if let Some(pieces) = ["-Wl,", "-Wp,"].iter().find_map(|lead| word.strip_prefix(lead)) {
            for piece in pieces.split(',').filter(|piece| !piece.starts_with("-W")) {
                self.add(Cow::Owned(piece.to_owned()), folder, shell, budget);
            }
            return;
        }
        let is_dyld_token = ["@rpath", "@loader_path", "@executable_path"];
        let file = match self.words.last().map(AsRef::as_ref) {
            Some("--options-file") => Some(word.as_ref()),
            _ => word
                .strip_prefix('@')
                .filter(|_| !is_dyld_token.iter().any(|it| word.starts_with(it))),
        };
        if let Some(file) = file.map(|file| anchored(file, folder)) {
            self.words.pop_if(|last| last == "--options-file");
            let path = Path::new(&file);
            let Some(text) = (*budget > 0 && path.is_file()).then(|| files::text(path)).flatten()
            else {
                return self.unknown.push(format!("the response file {file}"));
            };
            *budget -= 1;
            for word in split(&text, shell) {
                self.add(Cow::Owned(word.into_owned()), folder, shell, budget);
            }
        } else if let Some(command) =
            substituted(&word).filter(|it| file_name(it).starts_with("python"))
        {
            self.unknown.push(format!("the output of {command}"));
        } else if !matches!(&*word, "-Xlinker" | "-Xpreprocessor" | "-Xclang" | "-Xcompiler") {
            self.words.push(word);
        }
    }
}

/// The command that a word starts to substitute, as `` `python3-config `` does.
fn substituted(word: &str) -> Option<&str> {
    word.strip_prefix('`').or_else(|| word.strip_prefix("$("))?.split([' ', '`', ')']).next()
}

/// The value of an option that is joined to it or follows it, as in `-I/x`, `-I /x` and `-isystem=/x`.
pub fn value_of<'a>(
    word: &'a str,
    options: &[&str],
    rest: &mut impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    match options.iter().find_map(|option| word.strip_prefix(option))? {
        "" => rest.next(),
        value => Some(value.strip_prefix('=').unwrap_or(value)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_backslash_separates_folders_on_windows() {
        let words: Vec<_> = split(r#"-IC:\a "C:\b c\it's" -DX=\"y\""#, Shell::Cmd).collect();
        assert_eq!(words, ["-IC:/a", "C:/b c/it's", "-DX=\"y\""]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_splits_as_shlex_does(text in r#"[ \t"'\\$`aé/-]{0,16}"#) {
            let ours: Vec<_> = split(&text, Shell::Posix).map(Cow::into_owned).collect();
            prop_assert!(shlex::split(&text).is_none_or(|theirs| theirs == ours));
        }

        #[test]
        fn it_undoes_the_quoting_of_either_shell(word in r"[ '$&^()<>;,!aé/-]{1,12}") {
            for shell in [Shell::Posix, Shell::Cmd] {
                let quoted = shell.quote(&word);
                prop_assert_eq!(split(&quoted, shell).collect::<Vec<_>>(), [word.as_str()]);
            }
        }
    }
}
