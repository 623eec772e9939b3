//! glibc's `ld.so.cache`: the libraries that `ldconfig` has listed, in the loader's order.

use std::collections::HashMap;
use std::path::PathBuf;

use bstr::ByteSlice;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER: usize = 48;
/// Flags, the offsets of the name and of the path, an unused word, and 64 bits of processor features.
const ENTRY: usize = 24;

/// The files of each name, for every processor.
pub fn entries(bytes: &[u8]) -> HashMap<String, Vec<PathBuf>> {
    // Before glibc 2.32 a table in the older format came first. Offsets count from the newer header.
    let table = bytes.find(MAGIC).map_or(&[][..], |start| &bytes[start..]);
    let word = |bytes: &[u8], at: usize| {
        usize::try_from(u32::from_ne_bytes(bytes.get(at..at + 4)?.try_into().ok()?)).ok()
    };
    let text = |entry, at| table.get(word(entry, at)?..)?.split(|&byte| byte == 0).next();
    let count = word(table, MAGIC.len()).unwrap_or_default();
    let mut rows: Vec<_> =
        table.get(HEADER..).unwrap_or_default().chunks_exact(ENTRY).take(count).collect();
    // A copy for particular processors is the same library, and the plain one is sure to be usable.
    rows.sort_by_key(|entry| entry[16..] != [0; 8]);
    let mut files: HashMap<_, Vec<_>> = HashMap::new();
    for (name, path) in rows.into_iter().filter_map(|it| text(it, 4).zip(text(it, 8))) {
        files
            .entry(name.to_str_lossy().into_owned())
            .or_default()
            .push(path.to_path_lossy().into());
    }
    files
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The strings lie in the reverse order of the entries.
    fn cache(paths: &[String]) -> Vec<u8> {
        let (mut rows, mut strings) = (Vec::new(), Vec::new());
        for path in paths.iter().rev() {
            let at = (HEADER + ENTRY * paths.len() + strings.len()) as u32;
            let name = at + path.rfind('/').unwrap() as u32 + 1;
            rows.insert(0, [0x303, name, at, 0, 0, 0].map(u32::to_ne_bytes).concat());
            strings.extend(path.bytes().chain([0]));
        }
        [MAGIC, &(paths.len() as u32).to_ne_bytes(), &[0; 24], &rows.concat(), &strings].concat()
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn this_machines_cache_reads_as_ldconfig_prints_it() {
        let printed =
            std::process::Command::new("/sbin/ldconfig").arg("-p").output().unwrap().stdout;
        let mut expected: HashMap<String, Vec<PathBuf>> = HashMap::new();
        for line in printed.to_str_lossy().lines().filter(|it| !it.contains("hwcap")) {
            if let Some((name, path)) = line.trim().split_once(' ').zip(line.split_once(" => ")) {
                expected.entry(name.0.to_owned()).or_default().push(path.1.into());
            }
        }
        let read = entries(&std::fs::read("/etc/ld.so.cache").unwrap());
        assert!(expected.contains_key("libc.so.6"));
        assert!(expected.iter().all(|(name, files)| read[name].starts_with(files)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_order_is_that_of_the_entries(paths in prop::collection::vec("/[a-zé]{1,5}/libz\\.so", 1..5), older in "(ld.so-1.7.0....)?", cut in 0..200usize) {
            let bytes = [older.as_bytes(), &cache(&paths)].concat();
            prop_assert_eq!(&entries(&bytes)["libz.so"], &paths.iter().map(PathBuf::from).collect::<Vec<_>>());
            prop_assert!(entries(&bytes[..cut.min(bytes.len())]).len() <= paths.len());
        }
    }
}
