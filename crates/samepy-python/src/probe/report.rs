//! The probe's output: `key=value` items between NULs, framed so that start-up noise does no harm.

use std::path::PathBuf;

use memchr::memmem;

const BEGIN: &[u8] = b"\0samepy-begin\0";
const END: &[u8] = b"\0samepy-end\0";

#[derive(Default)]
pub(crate) struct Report(Vec<(String, String)>);

impl Report {
    /// `None` when the output holds no whole report.
    pub fn parse(output: &[u8]) -> Option<Result<Self, String>> {
        let rest = output.get(memmem::find(output, BEGIN)? + BEGIN.len()..)?;
        let body = rest.get(..memmem::find(rest, END)?)?;
        Some(match std::str::from_utf8(body) {
            Ok(body) => Ok(Self::from_items(body.split('\0'))),
            Err(_) => {
                Err("one of its paths is not UTF-8, which build files cannot hold; rename it"
                    .to_owned())
            }
        })
    }

    pub fn from_items<'a>(items: impl Iterator<Item = &'a str>) -> Self {
        let pairs = items.filter_map(|item| item.split_once('='));
        Self(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    pub fn add(&mut self, key: &str, value: &str) {
        self.0.push((key.to_owned(), value.to_owned()));
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Empty when the key is absent.
    pub fn text(&self, key: &str) -> &str {
        self.all(key).next().unwrap_or_default()
    }

    pub fn path(&self, key: &str) -> PathBuf {
        self.text(key).into()
    }

    pub fn paths(&self, key: &str) -> Vec<PathBuf> {
        self.all(key).map(PathBuf::from).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn noise_around_the_frame_changes_nothing(before: Vec<u8>, after: Vec<u8>, value in "[^\0]*") {
            let output = [&before, BEGIN, b"key=", value.as_bytes(), END, &after].concat();
            let report = Report::parse(&output).unwrap().unwrap();
            prop_assert_eq!(report.text("key"), value);
            prop_assert!(Report::parse(&output[..output.len() - after.len() - 1]).is_none());
        }
    }
}
