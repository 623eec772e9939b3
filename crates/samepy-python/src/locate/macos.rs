//! python.org's frameworks and Homebrew's kegs, which are often not on PATH.

use std::path::Path;

use super::Candidate;
use crate::{Origin, files};

pub(super) fn candidates(root: &Path) -> Vec<Candidate> {
    let frameworks = ["Python.framework", "PythonT.framework"].iter();
    let versions = frameworks.flat_map(|name| {
        files::children(&root.join("Library/Frameworks").join(name).join("Versions"))
    });
    let mut found = Candidate::all(
        Origin::Framework,
        versions.filter(|prefix| files::name(prefix).starts_with("3.")),
    );

    let cellars = ["opt/homebrew/opt", "usr/local/opt", "home/linuxbrew/.linuxbrew/opt"].iter();
    let kegs = cellars.flat_map(|folder| files::children(&root.join(folder)));
    // Only the default keg has a `python3`.
    let programs = kegs.filter_map(|keg| {
        Some(keg.join(format!("bin/python{}", files::name(&keg).strip_prefix("python@")?)))
    });
    found.extend(Candidate::all(Origin::Homebrew, programs));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frameworks_and_kegs() {
        let root = tempfile::tempdir().unwrap();
        for folder in [
            "Library/Frameworks/Python.framework/Versions/2.7",
            "Library/Frameworks/Python.framework/Versions/3.12",
            "Library/Frameworks/Python.framework/Versions/Current",
            "Library/Frameworks/PythonT.framework/Versions/3.14",
            "opt/homebrew/opt/python@3.11",
            "opt/homebrew/opt/python-tk@3.11",
        ] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let found: Vec<_> =
            candidates(root.path()).into_iter().map(|candidate| candidate.path).collect();
        let expected = [
            "Library/Frameworks/Python.framework/Versions/3.12",
            "Library/Frameworks/PythonT.framework/Versions/3.14",
            "opt/homebrew/opt/python@3.11/bin/python3.11",
        ];
        assert_eq!(found, expected.map(|path| root.path().join(path)));
    }
}
