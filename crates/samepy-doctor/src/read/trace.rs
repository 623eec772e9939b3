//! Configuring a copy of the build under `--trace`, to see what leaves no mark in the cache.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_cmake::names::Family;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::{Host, files};
use samepy_report::{Place, Shell, display_path};

use super::cache::CacheFile;
use crate::claim::line_of;
use crate::error::Problem;

#[derive(Default)]
pub struct Trace {
    pub events: Vec<(Traced, Place)>,
    pub has_failed: bool,
}

pub enum Traced {
    /// A search for Python or a binding library, as it was called.
    Search(String),
    /// The interpreter that FindPython3 or FindPython gave.
    Found(&'static str, String),
    /// One command of an `execute_process`, from its program on.
    Process(Vec<String>),
}

#[derive(serde::Deserialize)]
struct Call {
    file: String,
    line: usize,
    cmd: String,
    args: Vec<String>,
}

pub fn run(host: &Host, folder: &Path, cache: &CacheFile) -> Result<Trace, Problem> {
    let existing = |name, problem| {
        cache
            .entries
            .value(name)
            .filter(|path| Path::new(path).exists())
            .ok_or(Problem::CannotTrace(problem))
    };
    let cmake = existing("CMAKE_COMMAND", "the CMake that configured it is gone")?;
    let source = existing("CMAKE_HOME_DIRECTORY", "its source tree is gone")?;
    let recorded = cache.entries.value("CMAKE_CACHEFILE_DIR").unwrap_or_default();
    if path::is_inside(source, recorded) {
        return Err(Problem::CannotTrace("its sources lie inside it, and that would change it"));
    }
    let scratch = tempfile::Builder::new().prefix("samepy-trace-").tempdir()?;
    let (build, trace) =
        (files::real(scratch.path()).join("build"), scratch.path().join("trace.json"));
    copy_configuration(folder, recorded, cache, &build)?;

    let mut command = host.command(cmake);
    command.args(["--trace-expand", "--trace-format=json-v1", "-S", source, "-B"]).arg(&build);
    command
        .arg(format!("--trace-redirect={}", trace.display()))
        .args(fetched_sources(&cache.entries));
    let has_failed = !command.current_dir(&build).stdin(Stdio::null()).output()?.status.success();
    let mut events = Vec::new();
    let copy = slashed(&build);
    let own = [cache.entries.value("CMAKE_ROOT").unwrap_or(&copy), &format!("{copy}/.samepy")];
    let mut seen = HashSet::new();
    let mut search = None;
    for line in BufReader::new(std::fs::File::open(&trace)?).split(b'\n') {
        let Ok(mut call) = serde_json::from_slice::<Call>(&line?) else { continue };
        call.cmd.make_ascii_lowercase();
        if let (Some((package, python)), Some(place)) = (result_of(&call), &search) {
            events.push((
                Traced::Found(package, python.replace(&copy, recorded)),
                Place::clone(place),
            ));
        } else if is_of_interest(&call) && !own.iter().any(|it| path::is_inside(&call.file, it)) {
            // Speak of the user's directory; the scratch one is about to go.
            call.args
                .iter_mut()
                .chain([&mut call.file])
                .for_each(|it| *it = it.replace(&copy, recorded));
            if seen.insert((call.file.clone(), call.line, call.args.clone())) {
                let place = place_of(&call, &host.cwd);
                events.extend(events_of(&call).into_iter().map(|it| (it, place.clone())));
                search = Some(place);
            }
        }
    }
    Ok(Trace { events, has_failed })
}

/// Copies the cache and the pin, with every path into the build directory turned to the copy.
fn copy_configuration(
    folder: &Path,
    recorded: &str,
    cache: &CacheFile,
    build: &Path,
) -> Result<(), Problem> {
    // Windows ignores case and takes either slash, which JSON doubles. CMake itself writes `c:/` and `C:/`.
    let is_windows = Shell::of_path(recorded) == Shell::Cmd;
    let spellings = [recorded.to_owned(), path::real(folder)].map(|it| regex::escape(&it));
    let spellings = spellings
        .map(|it| if is_windows { format!("(?i:{})", it.replace('/', r"[/\\]+")) } else { it });
    let own_paths = regex::Regex::new(&format!(
        r"(?m)(^|[^\w./-]|-[IL])(?:{})([^\w.-]|$)",
        spellings.join("|")
    ))
    .map_err(|_| Problem::CannotTrace("its path is too long"))?;
    let copy = slashed(build);
    // Two paths in a list share the separator between them, so one pass would miss the second.
    let once = |text: &str| {
        own_paths
            .replace_all(text, |it: &regex::Captures| format!("{}\0{}", &it[1], &it[2]))
            .into_owned()
    };
    let moved = |text: &str| once(&once(text)).replace('\0', &copy);
    // This entry would claim that the compilers' descriptions are in the directory already.
    let lines = cache.lines.iter().filter(|line| {
        !line.starts_with("CMAKE_PLATFORM_INFO_INITIALIZED")
            && !line.starts_with("//Platform information")
    });
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    files::write(&build.join(FILE_NAME), moved(&text).as_bytes())?;
    for path in
        crate::walk::entries(&folder.join(".samepy"), |_| false).map(ignore::DirEntry::into_path)
    {
        let (Ok(bytes), Ok(relative)) = (std::fs::read(&path), path.strip_prefix(folder)) else {
            continue;
        };
        // A stand-in may be a program.
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')).map(moved);
        let write = if files::is_executable(&path) { files::write_script } else { files::write };
        write(&build.join(relative), text.as_ref().map_or(&bytes, String::as_bytes))?;
    }
    Ok(())
}

/// Points FetchContent at what it has downloaded already.
fn fetched_sources(cache: &Cache) -> Vec<String> {
    let base = Path::new(cache.value("FETCHCONTENT_BASE_DIR").unwrap_or_default());
    let unset = cache.entries().filter(|entry| entry.value.is_empty());
    let argument = |name: &str| {
        let source = base
            .join(format!("{}-src", name.strip_prefix("FETCHCONTENT_SOURCE_DIR_")?.to_lowercase()));
        source.is_dir().then(|| format!("-D{name}={}", source.display()))
    };
    unset.filter_map(|entry| argument(&entry.name)).collect()
}

fn is_of_interest(call: &Call) -> bool {
    let first = call.args.first().map_or("", String::as_str);
    match call.cmd.as_str() {
        "find_package" => {
            Family::of_package(first).is_some() || matches!(first, "pybind11" | "nanobind")
        }
        "include" => first.strip_prefix("Find").and_then(Family::of_package).is_some(),
        "execute_process" | "samepy_find_python" => true,
        _ => false,
    }
}

/// The interpreter that FindPython hands back. The cache keeps only the last search's.
fn result_of(call: &Call) -> Option<(&'static str, &str)> {
    let [name, value] = call.args.as_slice() else { return None };
    let family = name.strip_suffix("_EXECUTABLE")?;
    let package = ["Python3", "Python"].into_iter().find(|package| *package == family)?;
    let is_result = call.cmd == "set" && call.file.ends_with("/FindPython/Support.cmake");
    (is_result && path::is_absolute(value)).then_some((package, value))
}

fn place_of(call: &Call, cwd: &Path) -> Place {
    let path = Path::new(&call.file);
    let source = files::text(path).unwrap_or_default();
    let text = source.lines().nth(call.line.saturating_sub(1)).unwrap_or_default();
    line_of(&display_path(path, cwd), call.line, text)
}

fn events_of(call: &Call) -> Vec<Traced> {
    if call.cmd != "execute_process" {
        let arguments = call.args.join(" ").replace(';', " ").replace("  ", " ");
        return vec![Traced::Search(format!("{}({arguments})", call.cmd))];
    }
    let process = |command: &[String]| {
        let words: Vec<_> = command.iter().flat_map(|word| word.split(';')).collect();
        let start = super::generated::program_at(&words).unwrap_or(words.len());
        Traced::Process(words[start..].iter().map(|it| (*it).to_owned()).collect())
    };
    call.args.split(|word| word == "COMMAND").skip(1).map(process).collect()
}
