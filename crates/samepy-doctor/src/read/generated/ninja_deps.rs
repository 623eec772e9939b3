//! `.ninja_deps`, in which Ninja gathers what the compilers say that they read.
//!
//! After a header come records, each with its size in front. One kind gives the next number to a path.
//! The other has an output's number, its time and its inputs' numbers, and replaces any earlier one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use bstr::ByteSlice;
use samepy_python::recognise::path::slashed;

use super::anchored;
use super::records::{Mark, Record};

const HEADER: &[u8; 16] = b"# ninjadeps\n\x04\0\0\0";
const HAS_INPUTS: u32 = 1 << 31;
/// Ninja writes no larger record.
const LARGEST: u32 = 1 << 20;

pub fn read(folder: &Path, mark: Mark) -> Vec<Record> {
    let Ok(file) = File::open(folder.join(".ninja_deps")) else { return Vec::new() };
    parse(BufReader::with_capacity(256 << 10, file), &slashed(folder), mark)
}

/// A build that was killed leaves half a record, and Ninja keeps those before it.
fn parse(mut reader: impl Read, top: &str, mark: Mark) -> Vec<Record> {
    let mut header = [0; HEADER.len()];
    if reader.read_exact(&mut header).is_err() || header != *HEADER {
        return Vec::new();
    }
    let mut paths: Vec<Rc<str>> = Vec::new();
    // By each path's number.
    let (mut marks, mut has_marks) = (Vec::new(), false);
    let mut found: HashMap<u32, (Rc<str>, Vec<u32>)> = HashMap::new();
    let (mut word, mut bytes) = ([0; 4], Vec::new());
    while reader.read_exact(&mut word).is_ok() {
        let (has_inputs, size) =
            (u32::from_le_bytes(word) & HAS_INPUTS != 0, u32::from_le_bytes(word) & !HAS_INPUTS);
        bytes.resize(size.min(LARGEST) as usize, 0);
        if !(4..=LARGEST).contains(&size) || reader.read_exact(&mut bytes).is_err() {
            break;
        }
        if !has_inputs {
            // Padding and a checksum follow the path.
            let path = bytes[..bytes.len() - 4].trim_end_with(|it| it == '\0').to_str_lossy();
            let path = anchored(&path, top);
            marks.push(mark(&path).inspect(|_| has_marks = true));
            paths.push(path.into());
        } else if has_marks {
            let mut numbers = bytes.as_chunks::<4>().0.iter().map(|it| u32::from_le_bytes(*it));
            let Some(output) = numbers.next() else { break };
            let inputs: Vec<_> = numbers.skip(2).collect();
            match inputs.iter().find_map(|number| marks.get(*number as usize)?.clone()) {
                Some(headers) => found.insert(output, (headers, inputs)),
                None => found.remove(&output),
            };
        }
    }
    let path = |number: u32| paths.get(number as usize).cloned();
    let record = |(output, (headers, inputs)): (u32, (_, Vec<u32>))| {
        let inputs = inputs.into_iter().filter_map(path).collect();
        Some(Record { object: path(output)?.to_string(), headers, inputs })
    };
    found.into_iter().filter_map(record).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PATHS: [&str; 5] = ["a.o", "é.o", "/own/patchlevel.h", "/other/patchlevel.h", "../m.c"];

    fn others(file: &str) -> Option<Rc<str>> {
        file.starts_with("/other/").then(|| "/other".into())
    }

    fn log(records: &[(u32, Vec<u32>)]) -> Vec<u8> {
        let mut bytes = HEADER.to_vec();
        for (path, number) in PATHS.iter().zip(0_u32..) {
            let padded = path.len().next_multiple_of(4);
            bytes.extend((padded as u32 + 4).to_le_bytes());
            bytes.extend(path.bytes().chain(std::iter::repeat(0)).take(padded));
            bytes.extend((!number).to_le_bytes());
        }
        for (output, inputs) in records {
            let head = [HAS_INPUTS | (4 * (3 + inputs.len() as u32)), *output, 3, 3];
            bytes.extend(head.iter().chain(inputs).flat_map(|it| it.to_le_bytes()));
        }
        bytes
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_last_whole_record_of_an_output_counts(
            records in prop::collection::vec((0..2_u32, prop::collection::vec(2..5_u32, 0..3)), 0..6),
            torn in 0..16_usize,
        ) {
            let mut bytes = log(&[records.clone(), vec![(0, vec![3])]].concat());
            bytes.truncate(bytes.len() - torn - 1);
            let found = parse(bytes.as_slice(), "/b", &mut others);
            let mut objects: Vec<_> = found.into_iter().map(|it| it.object).collect();
            objects.sort();
            let has_it = |output: &u32| records.iter().rfind(|it| it.0 == *output).is_some_and(|it| it.1.contains(&3));
            let expected: Vec<_> = (0..2).filter(has_it).map(|it| format!("/b/{}", PATHS[it as usize])).collect();
            prop_assert_eq!(objects, expected);
        }

        #[test]
        fn a_damaged_log_gives_only_what_was_wanted(at in 0..160_usize, byte: u8) {
            let mut bytes = log(&[(0, vec![3, 4]), (1, vec![2])]);
            let at = at % bytes.len();
            bytes[at] = byte;
            let found = parse(bytes.as_slice(), "/b", &mut others);
            prop_assert!(found.iter().all(|it| &*it.headers == "/other"));
        }
    }
}
