//! The `.d` files that compilers write under the Makefile generators, from CMake 3.20 on.

use std::collections::HashSet;
use std::rc::Rc;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::records::{Mark, Record};
use super::{Targets, anchored};

pub fn read(top: &str, targets: &Targets, pieces: &[&str], mark: Mark) -> Vec<Record> {
    let finders: Vec<_> = pieces.iter().map(Finder::new).collect();
    let mut records = Vec::new();
    let mut shared: HashSet<Rc<str>> = HashSet::new();
    for object in targets.all.iter().flat_map(|target| &target.objects) {
        let Ok(text) = std::fs::read(&object.depfile) else { continue };
        // A relative path starts where the compiler ran, which is above the target's own folder.
        let directory = super::make::directory_of(&object.depfile).unwrap_or(top);
        // Only the lines with one of the pieces are parsed until one is wanted.
        let hits = finders.iter().flat_map(|finder| finder.find_iter(&text));
        let lines = hits.map(|at| {
            let start = text[..at].rfind_byte(b'\n').map_or(0, |it| it + 1);
            text[start..].lines().next().unwrap_or_default()
        });
        let mut named = lines.flat_map(|line| paths(&line.to_str_lossy()));
        let Some(headers) = named.find_map(|file| mark(&anchored(&file, directory))) else {
            continue;
        };
        let share = |file: String| {
            let file = anchored(&file, directory);
            shared.get(file.as_str()).cloned().unwrap_or_else(|| {
                let file: Rc<str> = file.into();
                shared.insert(file.clone());
                file
            })
        };
        let inputs = paths(&text.to_str_lossy()).into_iter().map(share).collect();
        records.push(Record { object: object.file.clone(), headers, inputs });
    }
    records
}

/// The prerequisites, with forward slashes. A backslash before anything but a blank, a `#` or the
/// line's end separates Windows' folders.
fn paths(text: &str) -> Vec<String> {
    let (mut paths, mut word) = (Vec::new(), String::new());
    let mut characters = text.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some(' ' | '#')) | ('$', Some('$')) => word.extend(characters.next()),
            ('\\', Some('\r' | '\n')) => {}
            ('\\', _) => word.push('/'),
            // What stands before a colon is what is made.
            (':', Some(' ' | '\r' | '\n')) => {
                word.clear();
                if characters.peek() == Some(&' ') {
                    paths.clear();
                }
            }
            (' ' | '\t' | '\r' | '\n', _) => {
                paths.extend(Some(std::mem::take(&mut word)).filter(|it| !it.is_empty()))
            }
            _ => word.push(character),
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_undoes_what_a_compiler_escapes(
            files in prop::collection::vec("(C:)?/[a é#$/(.]{0,8}", 1..5),
            gap in prop::sample::select(vec![" ", " \\\n ", " \\\r\n  "]),
            colon in prop::sample::select(vec![":", " :"]),
        ) {
            let escaped = files.iter().map(|it| it.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"));
            let text = format!("m.c.o{colon}{gap}{}\n\nphony.h:\n", escaped.collect::<Vec<_>>().join(gap));
            prop_assert_eq!(paths(&text), files);
        }
    }
}
