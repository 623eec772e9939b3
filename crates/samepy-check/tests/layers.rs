//! The crate's modules depend on each other one way.
#![cfg(test)]

use std::path::Path;

/// Each may use those before it.
const ORDER: [&str; 14] = [
    "name", "program", "tree", "facts", "flow", "inputs", "model", "suppress", "mend", "rules",
    "analysis", "fixer", "save", "patch",
];

#[test]
fn no_module_uses_a_later_one() {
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
        for later in &ORDER[rank + 1..] {
            assert!(!text.contains(&format!("crate::{later}")), "{path:?} uses {later}");
        }
        let may_use_notation = ["facts", "flow"].contains(&module);
        assert!(may_use_notation || !text.contains("notation::"), "{path:?} must ask the `Text`");
    }
}
