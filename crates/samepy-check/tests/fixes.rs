//! Fixes on generated projects: they converge, still parse, and leave all other bytes alone.
#![cfg(test)]

mod support;

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use samepy_check::Concessions;
use support::{Files, fixed};

const COMMANDS: &[&str] = &[
    "find_package(PythonInterp 3 REQUIRED)",
    "FIND_PACKAGE ( PythonLibs\n  QUIET )",
    "include(FindPythonInterp)",
    "find_package(Python3 COMPONENTS Interpreter)",
    "find_package(Python3 REQUIRED Development)",
    "find_package(Python 3.8)",
    "find_package(pybind11)",
    "find_package(nanobind)",
    "set(Python3_ROOT_DIR /opt)",
    "set(PYTHON_EXECUTABLE ${Python3_EXECUTABLE})",
    "unset(Python3_EXECUTABLE)",
    "run(\"${PYTHON_EXECUTABLE}\" ${PYTHON_INCLUDE_DIR})",
    "run(${Python3_EXECUTABLE} ${Python_VERSION})",
    "execute_process(COMMAND python3 -V)",
    "if(PYTHON_VERSION_STRING LESS 3.8)\nendif()",
    "add_subdirectory(sub)",
    "find_package(PythonInterp 2.7)",
    "if(PYTHON_VERSION_MAJOR EQUAL 2)\nold()\nelseif(B)\nelse()\n  new()\nendif()",
    "unset(PYTHON_EXECUTABLE CACHE)",
    "python_add_module(m m.c)",
    "set(PYTHON_LIBRARIES /opt/lib)",
];

/// What goes before and after a command.
const BLOCKS: &[(&str, &str)] = &[
    ("", ""),
    ("", ""),
    ("", " # a comment"),
    ("if(A)\n\t", "\nendif()"),
    ("if(A)\nelse()\n    ", "\nendif()"),
    ("function(f)\n  ", "\nendfunction()\nf()"),
];

/// Lines that no fix has any business with.
const BYSTANDERS: &[&[u8]] =
    &[b"keep( a  \"\xff\xfe\" [[${MY_PYTHON_EXECUTABLE}]] )\t", b"KEEP(caf\xc3\xa9) #[[ ) ]]"];

fn file(start: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let statement = (select(COMMANDS), select(BLOCKS), proptest::option::of(select(BYSTANDERS)));
    (prop::collection::vec(statement, 0..7), any::<[bool; 3]>()).prop_map(
        move |(statements, [crlf, bom, open])| {
            let mut text = Vec::from(if bom { "\u{feff}" } else { "" });
            text.extend(start.bytes());
            for (command, (before, after), bystander) in statements {
                text.extend(format!("{before}{command}{after}\n").bytes());
                text.extend(bystander.into_iter().flat_map(|line| [line, b"\n"].concat()));
            }
            text.truncate(text.len() - usize::from(open && text.ends_with(b"\n")));
            if crlf { text.replace("\n", "\r\n") } else { text }
        },
    )
}

fn bystanders(text: &[u8]) -> Vec<&[u8]> {
    text.lines().filter(|line| line.to_ascii_lowercase().contains_str("keep(")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn fixes_converge_parse_and_touch_nothing_else(
        top in select(&["cmake_minimum_required(VERSION 3.10)\n", "cmake_minimum_required(VERSION 3.18)\n"][..]).prop_flat_map(file),
        sub in file("# sub\n"),
        [python2, old_inputs] in any::<[bool; 2]>(),
    ) {
        let before = Files::from([("CMakeLists.txt".into(), top), ("sub/CMakeLists.txt".into(), sub)]);
        for (name, new) in fixed(&before, Concessions { python2, old_inputs }) {
            let old = &before[&name];
            prop_assert_eq!(bystanders(&new), bystanders(old));
            prop_assert_eq!(new.starts_with(b"\xef\xbb\xbf"), old.starts_with(b"\xef\xbb\xbf"));
            prop_assert_eq!(new.find_iter("# a comment").count(), old.find_iter("# a comment").count());
            let endings = if old.contains(&b'\r') { new.find_iter("\n").count() } else { 0 };
            prop_assert_eq!(new.find_iter("\r\n").count(), endings);
        }
    }
}
