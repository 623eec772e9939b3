//! Splitting a generated command line into words, with its response files.

use std::borrow::Cow;
use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::file_name;

use super::anchored;
use samepy_report::Shell;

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
    pub unknown: Vec<Unknown>,
}

/// What stands for flags that can be known only when the command runs.
#[derive(Debug)]
pub enum Unknown {
    /// One that is not there yet.
    ResponseFile(String),
    /// That of one of Python's commands, which the shell will run.
    Output(String),
}

impl std::fmt::Display for Unknown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ResponseFile(file) => write!(f, "the response file {file}"),
            Self::Output(command) => write!(f, "the output of {command}"),
        }
    }
}

impl<'a> Flags<'a> {
    /// `folder` is where the command runs.
    pub fn read(text: &'a str, folder: &str, shell: Shell) -> Self {
        let mut flags = Self { words: Vec::new(), unknown: Vec::new() };
        let mut budget = MOST_RESPONSE_FILES;
        for word in split(text, shell) {
            flags.add(word, folder, shell, &mut budget);
        }
        if text.contains("=/") || text.contains("$SYSROOT") {
            flags.apply_sysroot();
        }
        flags
    }

    fn add(&mut self, word: Cow<'a, str>, folder: &str, shell: Shell, budget: &mut usize) {
        // These hand their pieces on to the linker, the preprocessor, or nvcc's host compiler.
        let leads = [
            "-Wl,",
            "-Wp,",
            "-Xcompiler=",
            "-Xlinker=",
            "--compiler-options=",
            "--linker-options=",
        ];
        let is_for_host =
            |last: &mut Cow<str>| matches!(&**last, "-Xcompiler" | "--compiler-options");
        let handed_on = leads.iter().find_map(|lead| word.strip_prefix(lead));
        if let Some(pieces) = self.words.pop_if(is_for_host).map(|_| &*word).or(handed_on) {
            // nvcc also splits at blanks.
            let pieces =
                if word.starts_with("-W") { pieces.to_owned() } else { pieces.replace(" -", ",-") };
            for piece in
                pieces.split(',').filter(|it| !it.starts_with("-W") && !it.starts_with("-X"))
            {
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
                return self.unknown.push(Unknown::ResponseFile(file));
            };
            *budget -= 1;
            for word in split(&text, shell) {
                self.add(Cow::Owned(word.into_owned()), folder, shell, budget);
            }
        } else if let Some(command) =
            substituted(&word).filter(|it| file_name(it).starts_with("python"))
        {
            self.unknown.push(Unknown::Output(command.to_owned()));
        } else if !matches!(&*word, "-Xlinker" | "-Xpreprocessor" | "-Xclang") {
            self.words.push(word);
        }
    }
}

impl Flags<'_> {
    /// Spells out the folders that are given below the sysroot, as in `-I=/usr/include`.
    fn apply_sysroot(&mut self) {
        let mut words = self.words.iter().map(AsRef::as_ref);
        let mut root = None;
        while let Some(word) = words.next() {
            root = value_of(word, &["--sysroot", "-isysroot"], &mut words).or(root);
        }
        let root = root.unwrap_or_default().trim_end_matches('/').to_owned();
        for word in &mut self.words {
            let Some((option, folder)) =
                word.split_once("=/").or_else(|| word.split_once("$SYSROOT/"))
            else {
                continue;
            };
            let rooted = format!("{root}/{folder}");
            // To nvcc, `-isystem=/x` is plain `/x`.
            let is_rooted = matches!(option, "" | "-I" | "-L" | "-iquote" | "-idirafter")
                || (option == "-isystem" && Path::new(&rooted).exists());
            if is_rooted {
                *word = Cow::Owned(format!("{option}{rooted}"));
            }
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

    #[test]
    fn what_is_handed_on_or_lies_below_the_sysroot_is_spelt_out() {
        for (text, expected) in [
            (
                "--sysroot=/r/ -I=/a -L =/b -I'$SYSROOT/c' -DX=/d",
                "--sysroot=/r/ -I/r/a -L /r/b -I/r/c -DX=/d",
            ),
            ("-I=/a", "-I/a"),
            (
                "-Xcompiler=-fPIC,-I/a -Xcompiler '-O2 -I/b' --compiler-options -I/c",
                "-fPIC -I/a -O2 -I/b -I/c",
            ),
        ] {
            assert_eq!(Flags::read(text, "/", Shell::Posix).words.join(" "), expected);
        }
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
