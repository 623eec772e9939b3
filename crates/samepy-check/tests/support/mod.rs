//! Checking small trees that a test writes.

use std::collections::BTreeMap;
use std::fs;

use samepy_check::{Concessions, Fixing, Options, Outcome};
use tempfile::TempDir;

pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Sandbox(TempDir, Concessions);

impl Sandbox {
    pub fn new(files: &Files, concessions: Concessions) -> Self {
        let folder = TempDir::with_prefix("tree").unwrap();
        fs::create_dir(folder.path().join(".git")).unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        Self(folder, concessions)
    }

    pub fn check(&self, fixing: Fixing) -> Outcome {
        let root = samepy_check::resolve(self.0.path()).unwrap();
        let options = Options {
            working_directory: root.clone(),
            rules: samepy_check::rule_docs().iter().map(|rule| rule.name).collect(),
            excluded: samepy_check::exclusions(&root, &[]).unwrap(),
            include_vendored: false,
            force_exclude: false,
            fixing,
            concessions: self.1,
        };
        samepy_check::check(&[root], &options).unwrap()
    }
}

/// The files after every fix, once it is shown that they still parse and that no fix is left.
pub fn fixed(files: &Files, concessions: Concessions) -> Files {
    let sandbox = Sandbox::new(files, concessions);
    let outcome = sandbox.check(Fixing::All);
    for rewrite in &outcome.rewrites {
        fs::write(&rewrite.path, &rewrite.new).unwrap();
    }
    let after: Files =
        files.keys().map(|it| (it.clone(), fs::read(sandbox.0.path().join(it)).unwrap())).collect();
    let parses = |bytes: &[u8]| samepy_cmake::syntax::parse(bytes).errors.is_empty();
    for name in files.keys().filter(|name| is_cmake(name)) {
        assert_eq!(
            parses(&after[name]),
            parses(&files[name]),
            "{}",
            String::from_utf8_lossy(&after[name])
        );
    }
    let again = sandbox.check(Fixing::All);
    let shown = |files: &Files| {
        files.values().map(|it| String::from_utf8_lossy(it)).collect::<Vec<_>>().join("\n---\n")
    };
    assert_eq!(
        again.fixed.first().map(|it| it.rule),
        None,
        "not the last fix of\n{}",
        shown(files)
    );
    after
}

pub fn is_cmake(name: &str) -> bool {
    name.ends_with("CMakeLists.txt") || name.ends_with(".cmake")
}
