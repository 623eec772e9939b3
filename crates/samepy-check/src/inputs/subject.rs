//! What a document is telling people to build, where it gives a flag.

use bstr::ByteSlice;

use crate::tree::{Kind, Language, Source, lead};

/// How the words start that have a project as their object.
const VERBS: [&str; 5] = ["build", "compil", "configur", "edit", "rebuild"];

/// Projects whose flags for Python other projects' documents often give.
pub const OFTEN_BUILT: [&str; 10] =
    ["boost", "caffe", "gdal", "itk", "llvm", "opencv", "paraview", "pybind11", "pytorch", "vtk"];

/// The words that follow such a verb in the flag's paragraph, the one above it and their heading,
/// nearest first and in lower case.
pub fn subjects(source: &Source, offset: usize) -> Vec<String> {
    if source.kind != Kind::Driver(Language::Prose) {
        return Vec::new();
    }
    let text = lead(source, offset).to_str_lossy().to_lowercase();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let paragraphs = lines.rsplit(|line| line.is_empty()).filter(|it| !it.is_empty());
    let is_heading = |line: &&str| ["#", "===", "---", "~~~"].iter().any(|it| line.starts_with(it));
    // In a block of code, `#` starts a comment.
    let mut in_code = text.matches("```").count() % 2 == 1;
    let heading = paragraphs.clone().find(|it| {
        let is_text = !in_code;
        in_code ^= it.iter().filter(|it| it.starts_with("```")).count() % 2 == 1;
        is_text && it.len() <= 3 && it.iter().any(is_heading)
    });
    let objects = |paragraph: &[&str], verbs: &[&str]| {
        let text = paragraph.join(" ");
        let words: Vec<_> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let pairs =
            words.windows(2).rev().filter(|it| verbs.iter().any(|verb| it[0].starts_with(verb)));
        pairs.map(|it| it[1].to_owned()).collect::<Vec<_>>()
    };
    // A sentence installs a dependency on the way to the project's own build. A section is about it.
    let in_heading = heading.map(|it| objects(it, &[&VERBS[..], &["install"]].concat()));
    paragraphs.take(2).map(|it| objects(it, &VERBS)).chain(in_heading).flatten().collect()
}
