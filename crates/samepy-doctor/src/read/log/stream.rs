//! Which job a line is from, in a log that interleaves several.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// One of the things that may stand before a line's own text. A job's label is captured.
#[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    let others = [
        r" |\x1b\[[0-9;]*m",
        r"\[ *[0-9][^\]]*\]|[0-9][0-9TZ:.-]* ", // a time or a count
        r"\[(?:proc|cmake|build)\]",            // VS Code's, which are all one job's
    ];
    let jobs = [
        r"#[0-9]+ ",                 // docker build
        r"\[[A-Za-z_][\w.+-]*\]",    // Jenkins, colcon
        r"[0-9]+>",                  // MSBuild
        r"[A-Za-z][\w.-]* +\| ",     // docker compose
        r"[A-Za-z][^\t]*\t[^\t]*\t", // gh run view --log
    ];
    Regex::new(&format!("(?-u)^(?:{}|({}))", others.join("|"), jobs.join("|"))).unwrap()
});

/// The labels that a line starts with, as one; empty if it has none.
pub fn label(line: &[u8]) -> Vec<u8> {
    let mut rest = &line[..line.len().min(200)];
    let mut label = Vec::new();
    // Most logs have no labels, and some have millions of lines.
    while rest.iter().any(|byte| b"#]>|\t".contains(byte))
        && let Some(found) = DECORATION.captures(rest)
    {
        label.extend(found.get(1).into_iter().flat_map(|job| job.as_bytes()));
        rest = &rest[found[0].len()..];
    }
    label
}

/// All that stands before a line's own text.
pub fn prefix(line: &[u8]) -> &[u8] {
    let mut length = 0;
    while let Some(found) = DECORATION.find(&line[length..]).filter(|_| length < 200) {
        length += found.end();
    }
    &line[..length]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_a_label_and_a_time_or_a_count_is_not() {
        for (prefix, expected) in [
            ("#12 0.912 -- ", "#12 "),
            ("[2024-06-01T10:00:00.100Z] [py39] -- ", "[py39]"),
            ("\x1b[36mold-1  | \x1b[0m-- ", "old-1  | "),
            ("test (3.9)\tBuild\t2024-06-01T10:00:00.1Z #4 1.2 -- ", "test (3.9)\tBuild\t#4 "),
            ("[0.52s] [cmake] -- ", ""),
            ("[Sat Jun  1 10:00:00 2024] -- ", ""),
            ("[ 50%] ", ""),
        ] {
            assert_eq!(label(prefix.as_bytes()), expected.as_bytes(), "{prefix}");
        }
    }
}
