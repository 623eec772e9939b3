//! CMake's options, and how it tells an option's value from the next argument.

use std::ffi::OsString;

/// Their value may follow with nothing between. `-H` is the old spelling of `-S`.
const SHORT: [&str; 10] = ["-S", "-H", "-B", "-C", "-D", "-U", "-G", "-T", "-A", "-W"];

/// Their value follows `=` or a blank, or is the next argument.
#[rustfmt::skip]
const LONG: [&str; 23] = [
    "--preset", "--presets-file", "--toolchain", "--install-prefix", "--project-file", "--graphviz",
    "--log-level", "--loglevel", "--debug-find-pkg", "--debug-find-var", "--trace-format",
    "--trace-source", "--trace-redirect", "--profiling-format", "--profiling-output",
    "--sarif-output", "--debugger-pipe", "--debugger-dap-log", "--vs-solution-file",
    "-LR", "-LRA", "-LRH", "-LRAH",
];

#[rustfmt::skip]
const OTHER_MODES: [&str; 23] = [
    "--build", "--install", "--open", "--find-package", "--system-information", "--list-presets",
    "--print-config-dir", "--version", "-version", "/V", "/version", "--copyright", "-E", "-N", "-i",
    "-h", "-H", "-help", "-usage", "/?",
    "--check-build-system", "--check-stamp-file", "--check-stamp-list",
];

pub(super) enum Item {
    /// An option with which CMake configures nothing.
    OtherMode,
    /// `value` is `None` where CMake finds it missing.
    Valued {
        option: &'static str,
        value: Option<String>,
    },
    /// An option that takes no value, or is unknown.
    Flag(String),
    Word(String),
}

/// Reads the first item, and says how many arguments it takes up.
pub(super) fn read(arguments: &[OsString]) -> Option<(Item, usize)> {
    let argument = arguments.first()?.to_string_lossy();
    let name = argument.split('=').next().unwrap_or_default();
    let is_source = argument.starts_with("-H=");
    if (OTHER_MODES.contains(&name) && !is_source)
        || name.starts_with("--help")
        || name.starts_with("-P")
    {
        return Some((Item::OtherMode, 1));
    }
    let after = |option: &&'static str| Some((*option, argument.strip_prefix(option)?));
    let long = || {
        let mut matches = LONG.iter().filter_map(after);
        matches.find(|(_, rest)| rest.is_empty() || rest.starts_with(['=', ' ']))
    };
    Some(match SHORT.iter().find_map(after).or_else(long) {
        Some((option, "")) => {
            let next = arguments.get(1).map(|next| next.to_string_lossy().into_owned());
            let value = next.filter(|next| !is_option(next));
            let length = 1 + usize::from(value.is_some());
            (Item::Valued { option, value }, length)
        }
        Some((option, rest)) => {
            let rest = Some(rest.strip_prefix('=').unwrap_or(rest)).filter(|rest| !rest.is_empty());
            let value = rest.map(|rest| rest.strip_prefix(' ').unwrap_or(rest).to_owned());
            (Item::Valued { option, value }, 1)
        }
        None if argument.starts_with('-') => (Item::Flag(argument.into_owned()), 1),
        None => (Item::Word(argument.into_owned()), 1),
    })
}

/// Whether an option and its value are spelt in a way that CMake 3.18 reads as later ones do.
pub(super) fn is_usual(option: &str, written: &[OsString]) -> bool {
    let is_short = SHORT.contains(&option);
    match written {
        [joined] => match joined.as_encoded_bytes().get(option.len()) {
            Some(b' ') => false,
            separator => (separator == Some(&b'=')) != is_short,
        },
        [_, value] => is_short && !value.as_encoded_bytes().starts_with(b"-"),
        _ => false,
    }
}

fn is_option(argument: &str) -> bool {
    argument.strip_prefix('-').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
}
