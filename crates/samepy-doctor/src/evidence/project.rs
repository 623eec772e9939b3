//! What the project and its toolchain add: policies, and cross-compiling.

use std::path::Path;

use samepy_cmake::syntax;
use samepy_cmake::version::CmakeVersion;

use super::Case;
use crate::read::cache::CacheFile;
use crate::read::generated::Toolchain;

pub fn read(cache: &CacheFile, toolchain: Option<&Toolchain>, case: &mut Case) {
    let version = cmake_version(cache).as_deref().and_then(CmakeVersion::parse);
    let circumstances = &mut case.circumstances;
    circumstances.skips_free_threaded = version.is_none_or(|it| it >= CmakeVersion::new(4, 0));
    // Passing this name is what makes a build a cross build.
    let names_system = cache.entries.entry("CMAKE_SYSTEM_NAME").is_some();
    circumstances.is_cross =
        case.target.is_some() || toolchain.map_or(names_system, Toolchain::is_cross);
    // The policy has no say in a pinned search.
    if case.is_local
        && !circumstances.is_pinned
        && cache.entries.value("CMAKE_POLICY_DEFAULT_CMP0094") != Some("NEW")
    {
        circumstances.old_minimum = old_minimum(cache);
    }
}

fn cmake_version(cache: &CacheFile) -> Option<String> {
    let part = |name| cache.entries.value(&format!("CMAKE_CACHE_{name}_VERSION"));
    Some(format!("{}.{}.{}", part("MAJOR")?, part("MINOR")?, part("PATCH")?))
}

/// The top file's policy version, if it leaves CMP0094 old.
fn old_minimum(cache: &CacheFile) -> Option<String> {
    let source = std::fs::read(
        Path::new(cache.entries.value("CMAKE_HOME_DIRECTORY")?).join("CMakeLists.txt"),
    )
    .ok()?;
    let mut minimum = None;
    for command in syntax::parse(&source).commands {
        let words = command
            .arguments
            .iter()
            .map(|it| str::from_utf8(&source[it.content.clone()]).unwrap_or_default());
        match (&*command.name, words.collect::<Vec<_>>().as_slice()) {
            ("cmake_minimum_required" | "cmake_policy", ["VERSION", range, ..]) => {
                minimum = Some((*range).to_owned())
            }
            ("cmake_policy", ["SET", "CMP0094", "NEW"]) => return None,
            ("set", [name, "LOCATION", ..]) if name.ends_with("_FIND_STRATEGY") => return None,
            _ => {}
        }
    }
    minimum.filter(|range| {
        range
            .rsplit("...")
            .next()
            .and_then(CmakeVersion::parse)
            .is_some_and(|it| it < CmakeVersion::new(3, 15))
    })
}
