//! What pybind11, nanobind and NumPy leave among a module's constants.

use std::fmt;
use std::fs::File;
use std::path::Path;

use bstr::ByteSlice;
use memchr::memmem;
use object::{Object, ObjectSection, ReadCache, ReadRef};

/// The key under which a binding library keeps its types. Modules share types only if it is equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Internals {
    pub library: &'static str,
    /// `v5_gcc_libstdcpp_cxxabi1017`.
    pub key: String,
}

impl Internals {
    /// `v5`.
    pub fn version(&self) -> &str {
        let is_version =
            |word: &&str| word.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        self.key.split('_').find(is_version).unwrap_or(&self.key)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        self.library == other.library && self.key != other.key
    }
}

impl fmt::Display for Internals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} internals {}", self.library, self.version())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub internals: Option<Internals>,
    /// Whether it was compiled with the headers of NumPy 1.
    pub is_for_numpy_1: bool,
}

impl Marks {
    pub fn of<'d>(file: &object::File<'d, impl ReadRef<'d>>) -> Self {
        let constants = constants(file);
        let has = |text: &str| memmem::find(constants, text.as_bytes()).is_some();
        Self {
            internals: pybind11(constants).or_else(|| nanobind(constants)),
            // NumPy 2's headers try the new place first.
            is_for_numpy_1: has("numpy.core._multiarray_umath\0")
                && has("_ARRAY_API is not PyCapsule")
                && !has("numpy._core._multiarray_umath"),
        }
    }
}

fn constants<'d>(file: &object::File<'d, impl ReadRef<'d>>) -> &'d [u8] {
    let section = [".rodata", "__cstring", ".rdata"].iter().find_map(|it| file.section_by_name(it));
    section.and_then(|it| it.data().ok()).unwrap_or_default()
}

/// The constants that could be the name of a module, such as those that it imports.
pub fn names_in(path: &Path) -> Vec<String> {
    let Ok(data) = File::open(path).map(ReadCache::new) else { return Vec::new() };
    let constants = object::File::parse(&data).map(|file| constants(&file)).unwrap_or_default();
    let names = constants.split(|&byte| byte == 0).filter(|it| (2..100).contains(&it.len()));
    let names = names.filter(|it| it.iter().all(|&byte| is_in_a_name(byte) || byte == b'.'));
    names.map(|it| it.to_str_lossy().into_owned()).collect()
}

fn is_in_a_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The word that `at` lies in.
fn word_at(bytes: &[u8], at: usize) -> Option<&str> {
    let before = bytes[..at].iter().rev().take(200).take_while(|&&it| is_in_a_name(it)).count();
    let after = bytes[at..].iter().take(200).take_while(|&&it| is_in_a_name(it)).count();
    bytes[at - before..at + after].to_str().ok()
}

fn pybind11(constants: &[u8]) -> Option<Internals> {
    let lead = "__pybind11_internals_";
    let mut words = memmem::find_iter(constants, lead).filter_map(|at| word_at(constants, at));
    let key = words.find_map(|word| Some(word.split_once(lead)?.1.split_once("__")?.0))?;
    Some(Internals { library: "pybind11", key: key.to_owned() })
}

/// Its key is a constant of its own: `v16_system_libstdcpp…`, and from nanobind 3 on `nanobind_system…_v20`.
fn nanobind(constants: &[u8]) -> Option<Internals> {
    memmem::find(constants, b"__nb_internals_")?;
    let compilers = ["_system_", "_gcc_", "_clang_", "_msvc", "_mingw"];
    let places = compilers.into_iter().flat_map(|it| memmem::find_iter(constants, it));
    let keys = places.filter_map(|at| word_at(constants, at));
    let mut all = keys.map(|key| Internals { library: "nanobind", key: key.to_owned() });
    all.find(|it| it.version() != it.key)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_key_is_found_among_any_bytes(noise in prop::collection::vec(any::<u8>(), 0..300), version in 1..30u32) {
            let among = |text: String| [&noise[..], b"\0", text.as_bytes(), b"\0", &noise].concat();
            let found = pybind11(&among(format!("__pybind11_internals_v{version}_gcc_libstdcpp___call_once__")));
            prop_assert_eq!(found.map(|it| it.key), Some(format!("v{version}_gcc_libstdcpp")));
            let found = nanobind(&among(format!("__nb_internals_%s_%s__\0nanobind_system_x\0nanobind_system_x_a1_v{version}")));
            prop_assert_eq!(found.map(|it| it.to_string()), Some(format!("nanobind internals v{version}")));
        }
    }
}
