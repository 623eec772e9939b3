//! Runs the small trees in `trees/*.txt`.
//!
//! `=== title` starts a tree and its CMakeLists.txt, `--- path` another file, and `+++ path` what a
//! file must be after every fix; files without one must not change, if any file has one. A line
//! ends with `<<rule>>` for each warning on it and `<<rule!>>` for each error. `@3.18` stands for the
//! two lines that start a project, `@find` for a search for Python3's interpreter, and `@mlir` for
//! the flags that build MLIR with its bindings.
//!
//! A title that starts with `left alone` says that no fix changes anything, `safe` that there are
//! fixes and all are safe, and `unsafe` that one is not. It may name `--drop-python2`
//! and `--drop-old-inputs`.
#![cfg(test)]

mod support;

use samepy_check::{Concessions, Fixing};
use samepy_report::{Safety, Severity};
use support::{Files, Sandbox, fixed, is_cmake};

#[derive(Default)]
struct Case {
    title: String,
    files: Files,
    after: Files,
    findings: Vec<String>,
}

fn cases(text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let (mut path, mut is_after) = ("", false);
    for line in text.lines() {
        match line.split_once(' ') {
            Some(("===", title)) => {
                cases.push(Case { title: title.to_owned(), ..Case::default() });
                (path, is_after) = ("CMakeLists.txt", false);
            }
            Some((mark @ ("---" | "+++"), name)) => (path, is_after) = (name, mark == "+++"),
            _ => cases.last_mut().unwrap().add_line(path, is_after, line),
        }
    }
    cases
}

impl Case {
    fn add_line(&mut self, path: &str, is_after: bool, line: &str) {
        let bytes = if is_after { &mut self.after } else { &mut self.files }
            .entry(path.to_owned())
            .or_default();
        let mut parts = line.split(" <<");
        let text = parts
            .next()
            .unwrap()
            .replace("@find", "find_package(Python3 REQUIRED COMPONENTS Interpreter)")
            .replace("@mlir", "-DLLVM_ENABLE_PROJECTS=mlir -DMLIR_ENABLE_BINDINGS_PYTHON=ON");
        let number = bytes.iter().filter(|&&byte| byte == b'\n').count() + 1;
        self.findings
            .extend(parts.map(|rule| format!("{path}:{number} {}", rule.trim_end_matches('>'))));
        let header =
            |version| format!("cmake_minimum_required(VERSION 3.{version})\nproject(demo)");
        bytes.extend(text.strip_prefix("@3.").map_or(text.clone(), header).bytes().chain([b'\n']));
    }

    fn problems(&self, save: fn(&str, &str) -> String) -> Vec<String> {
        let saved = |files: &Files| -> Files {
            files
                .iter()
                .map(|(name, it)| (name.clone(), save(name, str::from_utf8(it).unwrap()).into()))
                .collect()
        };
        let files = saved(&self.files);
        let concessions = Concessions {
            python2: self.title.contains("--drop-python2"),
            old_inputs: self.title.contains("--drop-old-inputs"),
        };
        let findings = Sandbox::new(&files, concessions).check(Fixing::None).findings;
        let shown = findings.iter().map(|finding| {
            let (place, mark) = (
                finding.place.as_ref().unwrap(),
                if finding.severity == Severity::Error { "!" } else { "" },
            );
            format!("{}:{} {}{mark}", place.file, place.line, finding.rule)
        });
        let (mut found, mut expected) = (shown.collect::<Vec<_>>(), self.findings.clone());
        found.sort();
        expected.sort();
        let mut problems = Vec::new();
        if found != expected {
            problems.push(format!("{}: found {found:?}, expected {expected:?}", self.title));
        }
        let fixes = findings.iter().filter_map(|it| it.fix.as_ref());
        let is_safe = fixes.map(|fix| fix.safety == Safety::Safe).reduce(|a, b| a && b);
        let grade = self.title.split(':').next().unwrap();
        if ["safe", "unsafe"].contains(&grade) && is_safe != Some(grade == "safe") {
            problems.push(format!("{}: the fixes are graded otherwise", self.title));
        }
        let wanted = if grade == "left alone" { files.clone() } else { saved(&self.after) };
        for (name, bytes) in fixed(&files, concessions).into_iter().filter(|_| !wanted.is_empty()) {
            if &bytes != wanted.get(&name).unwrap_or(&files[&name]) {
                problems.push(format!(
                    "{}: {name} became\n{}",
                    self.title,
                    String::from_utf8_lossy(&bytes)
                ));
            }
        }
        problems
    }
}

fn run(save: fn(&str, &str) -> String) {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trees")).unwrap();
    let cases: Vec<_> =
        files.flat_map(|it| cases(&std::fs::read_to_string(it.unwrap().path()).unwrap())).collect();
    let problems: Vec<_> = cases.iter().flat_map(|case| case.problems(save)).collect();
    assert!(cases.len() > 100 && problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn as_written() {
    run(|_, text| text.to_owned());
}

#[test]
fn with_crlf_and_a_bom() {
    run(|_, text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn with_upper_case_commands() {
    run(|name, text| {
        let mut text = text.to_owned();
        for command in
            samepy_cmake::syntax::parse(text.as_bytes()).commands.iter().filter(|_| is_cmake(name))
        {
            text[command.range.start..][..command.name.len()].make_ascii_uppercase();
        }
        text
    });
}
