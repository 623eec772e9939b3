//! A request for any Python with certain traits, in the spellings of uv and of commands.

use pep440_rs::VersionSpecifiers;

use crate::{Error, Implementation, Interpreter};

/// Any Python with these traits; `None` does not care.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Build {
    /// As the user wrote it.
    pub text: String,
    pub versions: Option<VersionSpecifiers>,
    pub implementation: Option<Implementation>,
    pub free_threaded: Option<bool>,
    pub debug: Option<bool>,
    /// For each word about the system, the marks of which a Python for that system has one.
    pub platform: Vec<&'static [&'static str]>,
}

const OPERATORS: [char; 5] = ['<', '>', '=', '!', '~'];

/// The words that end one of uv's keys, and their marks in a Python's platform or module suffix.
#[rustfmt::skip]
const PLATFORM_WORDS: [(&[&str], &[&str]); 11] = [
    (&["any", "none", "gnu", "gnueabi", "gnueabihf"], &[""]),
    (&["linux"], &["linux"]),
    (&["macos", "darwin"], &["macosx"]),
    (&["windows"], &[".pyd"]),
    (&["musl"], &["musl"]),
    (&["x86_64", "x86_64_v2", "x86_64_v3", "x86_64_v4", "amd64"], &["x86_64", "amd64", "universal"]),
    (&["aarch64", "arm64"], &["aarch64", "arm64", "universal2"]),
    (&["x86", "i686"], &["i686", "i386", "win32"]),
    (&["armv7"], &["armv7"]),
    (&["powerpc64le", "ppc64le"], &["ppc64le"]),
    (&["s390x"], &["s390x"]),
];

impl Build {
    pub fn range(text: &str) -> Result<Self, Error> {
        let versions = text.parse().map_err(|error: pep440_rs::VersionSpecifiersParseError| {
            let reason = error.to_string();
            let reason = reason.lines().next().unwrap_or_default().trim_end_matches(':');
            Error::BadRange { text: text.to_owned(), reason: reason.to_owned() }
        })?;
        Ok(Self { text: text.to_owned(), versions: Some(versions), ..Self::default() })
    }

    /// Reads `3.12`, `3.14t`, `3.14+freethreaded`, `pypy@3.9`, `cp312`, `cpython>=3.10` and
    /// `cpython-3.12.1-linux-x86_64-gnu`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let mut build = Self { text: text.to_owned(), ..Self::default() };
        let mut rest = lower.as_str();
        while let Some((before, marks)) = platform_word(rest) {
            build.platform.push(marks);
            rest = before;
        }
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        build.implementation = match name {
            "pypy" | "pp" => Some(Implementation::PyPy),
            "cpython" | "cp" => Some(Implementation::CPython),
            "python" | "any" | "default" => None,
            "" if !rest.is_empty() => None,
            _ => return None,
        };
        let rest = if name.is_empty() { rest } else { rest.trim_start_matches(['-', '@', ' ']) };
        let mut variants = rest.split('+');
        let flagged = variants.next()?;
        let number = flagged.trim_end_matches(['t', 'd']);
        let flags = flagged.strip_prefix(number)?;
        build.free_threaded = flags.contains('t').then_some(true);
        build.debug = flags.contains('d').then_some(true);
        for variant in variants {
            match variant {
                "freethreaded" => build.free_threaded = Some(true),
                "gil" => build.free_threaded = Some(false),
                "debug" => build.debug = Some(true),
                _ => return None,
            }
        }
        if number.starts_with(OPERATORS) {
            build.versions = Some(number.parse().ok()?);
        } else if !number.is_empty() {
            let number = dotted(number)?;
            let exact = |_| format!("=={number}").parse();
            build.versions = Some(format!("=={number}.*").parse().or_else(exact).ok()?);
            // A minor version picks an ABI, so it means plain CPython unless it says otherwise.
            if number.contains('.') {
                build.implementation.get_or_insert(Implementation::CPython);
                build.free_threaded.get_or_insert(false);
            }
        }
        Some(build)
    }

    pub(super) fn is_range(text: &str) -> bool {
        text.starts_with(['<', '>', '=', '!']) || text.starts_with("~=")
    }

    pub fn accepts(&self, python: &Interpreter) -> bool {
        // 3.15.0rc1 has 3.15's ABI, so it satisfies `>=3.15`.
        let spellings = [python.version.to_string(), python.full_version.clone()];
        let in_range = |range: &VersionSpecifiers| {
            spellings.iter().any(|text| text.parse().is_ok_and(|version| range.contains(&version)))
        };
        let has_mark =
            |mark: &&str| python.platform.contains(mark) || python.extension_suffix.contains(mark);
        self.versions.as_ref().is_none_or(in_range)
            && self.implementation.is_none_or(|wanted| wanted == python.implementation)
            && self.free_threaded.is_none_or(|wanted| wanted == python.is_free_threaded())
            && self.debug.is_none_or(|wanted| wanted == python.is_debug())
            && self.platform.iter().all(|marks| marks.iter().any(has_mark))
    }
}

/// What precedes a last word that names a system, and that word's marks.
fn platform_word(text: &str) -> Option<(&str, &'static [&'static str])> {
    let (before, word) = text.rsplit_once('-')?;
    let (_, marks) = PLATFORM_WORDS.iter().find(|(words, _)| words.contains(&word))?;
    Some((before, marks))
}

/// A version with its dots: `312`, as in a wheel's tag, is 3.12.
fn dotted(number: &str) -> Option<String> {
    let minor = number.strip_prefix(|c: char| c.is_ascii_digit())?;
    Some(match minor.parse::<u8>() {
        Ok(minor) => format!("{}.{minor}", number.get(..1)?),
        Err(_) => number.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traits(text: &str) -> Build {
        Build { text: String::new(), ..Build::parse(text).unwrap() }
    }

    #[test]
    fn a_minor_version_picks_one_abi() {
        let abi = |text| Build::parse(text).map(|b| (b.implementation, b.free_threaded, b.debug));
        assert_eq!(abi("3"), Some((None, None, None)));
        assert_eq!(abi("3.14"), Some((Some(Implementation::CPython), Some(false), None)));
        assert_eq!(abi("3.14td"), Some((Some(Implementation::CPython), Some(true), Some(true))));
    }

    #[test]
    fn spellings_of_one_request_are_equal() {
        for (long, short) in [
            ("3.14+freethreaded+debug", "3.14td"),
            ("CP312", "3.12"),
            ("pp39", "pypy@3.9"),
            ("python@3.14+gil", "314"),
        ] {
            assert_eq!(traits(long), traits(short), "{long}");
        }
    }
}
