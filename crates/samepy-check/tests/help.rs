//! What a finding advises where the move from the deprecated modules is withheld.
#![cfg(test)]

mod support;

use samepy_check::{Concessions, Fixing};
use support::{Files, Sandbox, fixed};

const START: &str = "cmake_minimum_required(VERSION 3.5)\nproject(demo)\n";

/// The first finding's help, and whether `--drop-python2` changes anything.
fn advice(code: &str, script: &str) -> (String, bool) {
    let files = Files::from([
        ("CMakeLists.txt".into(), format!("{START}{code}").into()),
        ("ci.sh".into(), script.into()),
    ]);
    let findings = Sandbox::new(&files, Concessions::default()).check(Fixing::None).findings;
    let after = fixed(&files, Concessions { python2: true, old_inputs: false });
    (findings[0].help.clone().unwrap(), after != files)
}

#[test]
fn the_flag_is_advised_where_it_is_enough() {
    let (help, moves) = advice("find_package(PythonInterp 2.7)\n", "");
    assert!(moves && help.contains("--drop-python2"), "{help}");
}

#[test]
fn what_the_flag_would_leave_comes_first() {
    let (help, moves) = advice("find_package(PythonInterp 2.7)\n", "pip install cmake==3.12.0\n");
    assert!(!moves && !help.contains("--drop-python2"), "{help}");
    assert!(help.contains("make it 3.16 or later; the other marked places"), "{help}");
}

#[test]
fn a_fallback_that_the_flag_would_leave_is_named() {
    let code = "find_package(PythonInterp 3)\nif(PYTHONINTERP_FOUND)\n  set(usable 1)\nelse()\n  \
                find_package(PythonInterp 2)\nendif()\n";
    let (help, moves) = advice(code, "");
    assert!(!moves && help.ends_with("when it finds no Python"), "{help}");
}
