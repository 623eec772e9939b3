//! The crate's modules depend on each other one way: readers, evidence, the judge, the report.
#![cfg(test)]

use std::path::Path;

/// Each may use those before it.
const ORDER: [&str; 14] = [
    "error", "text", "scan", "walk", "machine", "wanted", "claim", "read", "products", "evidence",
    "judge", "report", "doctor", "verdict",
];

#[test]
fn no_module_uses_a_later_one_and_only_the_judge_makes_findings() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&source).map(|it| it.unwrap().into_path());
    for path in files.filter(|it| it.extension().is_some_and(|it| it == "rs")) {
        let top = path.strip_prefix(&source).unwrap().iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if module == "lib" {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let rank = ORDER.iter().position(|&it| it == module).unwrap();
        // Anything else would come through lib.rs, or hide in a list.
        for used in text.split("crate::").skip(1) {
            let name = used.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(
                ORDER[..=rank].contains(&name),
                "{path:?} uses {}",
                used.lines().next().unwrap()
            );
        }
        let may_make = path.ends_with("judge/rules/mod.rs");
        assert!(may_make || !text.contains("Finding::new"), "{path:?} must go through a rule");
        let may_judge = ORDER[..=rank].contains(&"judge");
        assert!(may_judge || !text.contains("Severity"), "{path:?} judges");
    }
}
