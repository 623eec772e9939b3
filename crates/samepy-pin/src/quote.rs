//! Text as CMake, a shell or Meson must have it to take it as text.

use std::path::Path;

use crate::Error;

/// A bracket argument, in which nothing is special.
pub fn cmake(text: &str) -> String {
    let mut equals = String::new();
    while format!("{text}]").contains(&format!("]{equals}]")) {
        equals.push('=');
    }
    // CMake drops one newline after the opening bracket.
    let newline = if text.starts_with(['\n', '\r']) { "\n" } else { "" };
    format!("[{equals}[{newline}{text}]{equals}]")
}

pub fn shell(text: &str) -> String {
    // Only NUL cannot be quoted, and no path or argument holds one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

pub fn meson(text: &str) -> String {
    // Meson's reader doubles each backslash before it parses, so a quote cannot be escaped.
    if text.contains('\'') { format!("'''{text}'''") } else { format!("'{text}'") }
}

/// A path as CMake spells it.
pub fn path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// Refuses a path that CMake would cut or join wherever it puts it in a list.
pub fn check(path: &Path) -> Result<(), Error> {
    let text = self::path(path);
    let fault = match () {
        () if path.to_str().is_none() => "bytes that are not UTF-8",
        () if text.contains(';') => "a `;`",
        () if text.matches('[').count() != text.matches(']').count() => "a lone `[` or `]`",
        () if text.contains('\\') => "a backslash",
        () if text.contains(['\n', '\r']) => "a line break",
        () if text.contains("$<") || text.contains("${") => "`$<` or `${`",
        () => return Ok(()),
    };
    Err(Error::UnusablePath { path: path.to_owned(), fault })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_bracket_argument_closes_only_at_its_end(text in r#"[\[\]=a"$\\ é]{0,12}"#) {
            let quoted = super::cmake(&text);
            let (equals, rest) = quoted[1..].split_once('[').unwrap();
            prop_assert_eq!(rest.split_once(&format!("]{equals}]")), Some((text.as_str(), "")));
        }

        #[cfg(unix)]
        #[test]
        fn a_shell_reads_back_the_same_text(text in r#"[ a'"$`\\!*#é\n]{0,10}"#) {
            let script = format!("printf %s {}", super::shell(&text));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            prop_assert_eq!(output.stdout, text.as_bytes());
        }
    }
}
