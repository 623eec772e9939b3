//! The cached results of `check_symbol_exists` and its like that a Python has gone into.

use std::collections::BTreeMap;
use std::path::Path;

use samepy_cmake::cache::Cache;
use samepy_python::files;
use samepy_python::recognise::layout;

pub(super) fn that_used_python(build: &Path, cache: &Cache) -> Vec<String> {
    let log = files::text(&build.join("CMakeFiles/CMakeConfigureLog.yaml"));
    let logged = logged_checks(log.as_deref().unwrap_or_default(), cache);
    let results =
        cache.entries().filter(|it| it.kind == "INTERNAL" && !it.name.starts_with("CMAKE_"));
    // There is no log before CMake 3.26. A check that runs again for nothing gives the same result.
    let used = results.filter(|it| *logged.get(it.name.as_str()).unwrap_or(&it.is_check_result));
    used.map(|entry| entry.name.clone()).collect()
}

/// For the variable of each `try_compile` and `try_run`, whether its last commands named a Python.
fn logged_checks<'a>(log: &'a str, cache: &Cache) -> BTreeMap<&'a str, bool> {
    // These are in every command, and may lie in a site folder or below a folder named `python`.
    let ignored = ["CMAKE_COMMAND", "CMAKE_MAKE_PROGRAM", "CMAKE_ROOT", "CMAKE_CACHEFILE_DIR"];
    // Windows spells a path in any case, and the log doubles its backslashes.
    let plain = |text: &str| text.to_lowercase().replace("\\\\", "/");
    let ignored: Vec<_> = ignored.iter().filter_map(|name| cache.value(name)).map(plain).collect();
    let old_site = cache.value("SAMEPY_PINNED_STDLIB").map(|it| format!("{it}/site-packages"));
    // The system's prefix has everyone else's headers too.
    let old_prefix =
        old_site.as_deref().and_then(layout::site_prefix).filter(|it| !it.starts_with("/usr"));
    let old_headers = old_prefix.map(|prefix| plain(&format!("{prefix}/include")));
    // A response file hides the flags that it holds.
    let signs = ["python", "pypy", "-packages", ".rsp"].into_iter().chain(old_headers.as_deref());
    let names_python = |line: &str| {
        let line = ignored.iter().fold(plain(line), |line, it| line.replace(it, ""));
        signs.clone().any(|sign| line.contains(sign))
    };
    let mut checks = BTreeMap::new();
    for result in log.split("buildResult:").skip(1) {
        let mut lines = result.lines().take_while(|line| !line.starts_with("      exitCode:"));
        let variable = lines.find_map(|line| line.trim().strip_prefix("variable: "));
        let used = lines.any(names_python);
        if let Some(name) = variable.map(|it| it.trim_matches('"')) {
            // `check_source_runs` adds this to its own variable's name.
            checks.extend([name, name.trim_end_matches("_COMPILED")].map(|name| (name, used)));
        }
    }
    checks
}
