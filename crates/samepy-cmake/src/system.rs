//! Whether a build is for another machine. This is decided here alone.

use std::path::Path;

use crate::cache::Cache;

/// Where a pin records the decision, which it makes with the toolchain file's variables in view.
const RECORDED: &str = "SAMEPY_CROSS_BUILD";

/// CMake calls a build a cross build once a system is named, even this machine's own.
/// `variable` gives the value of one of CMake's variables, or nothing.
pub fn is_cross(variable: impl Fn(&str) -> String) -> bool {
    let host = processor(&variable("CMAKE_HOST_SYSTEM_PROCESSOR"));
    let is_other = |text: String| !text.is_empty() && processor(&text) != host;
    is_on(&variable("CMAKE_CROSSCOMPILING"))
        && (variable("CMAKE_SYSTEM_NAME") != variable("CMAKE_HOST_SYSTEM_NAME")
            || is_other(variable("CMAKE_SYSTEM_PROCESSOR"))
            || is_other(variable("CMAKE_LIBRARY_ARCHITECTURE"))
            || !matches!(variable("CMAKE_SYSROOT").as_str(), "" | "/")
            || variable("CMAKE_FIND_ROOT_PATH_MODE_INCLUDE") == "ONLY")
}

/// The same for a directory that has been configured.
pub fn is_cross_build(build: &Path, cache: &Cache) -> bool {
    if let Some(recorded) = cache.value(RECORDED) {
        return is_on(recorded);
    }
    let part = |name| cache.value(&format!("CMAKE_CACHE_{name}_VERSION")).unwrap_or_default();
    let version = format!("{}.{}.{}", part("MAJOR"), part("MINOR"), part("PATCH"));
    let folder = build.join("CMakeFiles").join(version);
    let records = ["CMakeSystem.cmake", "CMakeCCompiler.cmake", "CMakeCXXCompiler.cmake"]
        .map(|name| std::fs::read_to_string(folder.join(name)).unwrap_or_default())
        .concat();
    is_cross(|name| {
        let recorded = records.split_once(&format!("set({name} \"")).map(|(_, rest)| rest);
        let recorded = recorded.and_then(|rest| Some(rest.split_once('"')?.0));
        recorded.or(cache.value(name)).unwrap_or_default().to_owned()
    })
}

/// CMake's idea of true.
pub fn is_on(value: &str) -> bool {
    ["1", "ON", "YES", "TRUE", "Y"].iter().any(|on| value.eq_ignore_ascii_case(on))
}

/// One spelling for the processor that a name or a triplet starts with.
pub fn processor(text: &str) -> String {
    let name = text.split('-').next().unwrap_or_default().to_ascii_lowercase();
    match name.as_str() {
        "amd64" | "x64" => "x86_64".to_owned(),
        "arm64" => "aarch64".to_owned(),
        "i386" | "i586" | "i686" => "x86".to_owned(),
        _ if name.starts_with("arm") => "arm".to_owned(),
        _ => name.replace("powerpc", "ppc"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn naming_this_machines_own_system_is_no_cross_build() {
        let with = |changed: &str, value: &str| {
            is_cross(|name| {
                match name {
                    _ if name == changed => value,
                    "CMAKE_CROSSCOMPILING" => "TRUE",
                    "CMAKE_SYSTEM_NAME" | "CMAKE_HOST_SYSTEM_NAME" => "Linux",
                    "CMAKE_HOST_SYSTEM_PROCESSOR" => "x86_64",
                    _ => "",
                }
                .to_owned()
            })
        };
        assert!(!with("CMAKE_SYSTEM_PROCESSOR", "AMD64"));
        assert!(!with("CMAKE_LIBRARY_ARCHITECTURE", "x86_64-linux-gnu"));
        assert!(with("CMAKE_LIBRARY_ARCHITECTURE", "aarch64-linux-gnu"));
        assert!(with("CMAKE_SYSTEM_NAME", "Android") && with("CMAKE_SYSROOT", "/sdk"));
    }
}
