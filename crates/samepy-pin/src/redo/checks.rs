//! The cached results of `check_symbol_exists` and its like that a Python has gone into.

use std::collections::BTreeMap;
use std::path::Path;

use samepy_cmake::cache::Cache;
use samepy_python::files;
use samepy_python::recognise::{layout, path};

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
    let ignored: Vec<_> = ignored.iter().filter_map(|name| cache.value(name)).collect();
    let old_site = cache.value("SAMEPY_PINNED_STDLIB").map(|it| format!("{it}/site-packages"));
    let old_prefix = old_site.as_deref().and_then(layout::site_prefix);
    let names_python = |line: &str| {
        let line =
            ignored.iter().fold(path::slashed(line.as_ref()), |line, it| line.replace(it, ""));
        // The system's prefix has everything else too.
        old_prefix
            .is_some_and(|it| !it.starts_with("/usr") && line.contains(&format!("{it}/include")))
            || ["python", "pypy", "-packages"].iter().any(|it| line.to_lowercase().contains(it))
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
