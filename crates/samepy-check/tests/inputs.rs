//! Generated scripts and settings: reading them never fails, and comments silence what is found.
#![cfg(test)]

#[expect(dead_code, reason = "the other tests use the rest")]
mod support;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use samepy_check::Fixing;
use support::{Files, Sandbox};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "cmake ", "-DPYTHON_EXECUTABLE=x ", "-S ", "../a/b ", "\"PYTHON_EXECUTABLE\"", "\"cacheVariables\":",
    "[a.define]\n", "= ", "{", "}", "[", "]", "\"", "'", "\"\"\"", "```\n", "\\\n", "\n", "\r\n", "  ",
    "- run: >\n", "# ", "é", ", ", ":",
];

const NAMES: &[&str] = &["a.json", "pyproject.toml", "a.sh", "a.yml", "a.py", "a.md", "a.rst"];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn ignores_add_only_comments_and_leave_nothing(
        name in select(NAMES),
        pieces in prop::collection::vec(select(PIECES), 0..16),
    ) {
        let text = pieces.concat() + "\ncmake -DPYTHON_EXECUTABLE=x .\n";
        let top = "project(demo)\nfind_package(Python3)\n";
        let files = Files::from([("CMakeLists.txt".into(), top.into()), (name.into(), text.clone().into())]);
        let outcome = Sandbox::new(&files, Default::default()).check(Fixing::Ignores);
        prop_assert!(name == "a.json" || outcome.findings.is_empty());
        let code = |text: &str| {
            let lines = text.lines().filter(|it| !it.is_empty() && !it.contains("samepy: ignore"));
            lines.map(str::to_owned).collect::<Vec<_>>()
        };
        for rewrite in outcome.rewrites {
            prop_assert_eq!(code(&String::from_utf8(rewrite.new).unwrap()), code(&text));
        }
    }
}
