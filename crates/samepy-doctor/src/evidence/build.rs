//! The case of a build directory, or of its cache alone.

use std::path::Path;

use samepy_cmake::cache::{self, Cache};
use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Part, layout, part_of};
use samepy_python::{Host, Installation, files};
use samepy_report::display_path;

use super::{
    Case, Circumstances, Directory, Kind, Moved, Sign, entries, failure, project, sub_builds,
};
use crate::claim::{Claim, Consumer};
use crate::error::Problem;
use crate::read::cache::CacheFile;
use crate::read::generated::is_pins;
use crate::read::trace::{self, Traced};

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub host: &'a Host,
    /// The Python that a cross build is for, if the caller knows it.
    pub target: Option<&'a Installation>,
    pub trace: bool,
}

/// `path` is that of the cache, unless it came from standard input.
pub fn read(
    reading: Reading,
    name: &str,
    path: Option<&Path>,
    text: &str,
) -> Result<Case, Problem> {
    let host = reading.host;
    let cache =
        CacheFile::parse(path.map_or(name.to_owned(), |it| display_path(it, &host.cwd)), text)?;
    let has_directory = |path: &&Path| {
        path.ends_with(cache::FILE_NAME)
            && ["CMakeFiles", "build.ninja"].iter().any(|it| path.with_file_name(it).exists())
    };
    let folder = path.filter(has_directory).and_then(Path::parent);
    let mut case =
        Case::new(name, if folder.is_some() { Kind::BuildDirectory } else { Kind::Cache });
    entries::read(&cache, &mut case);
    case.cache = Some(cache.entries.clone());
    case.is_local = is_local(&cache.entries)
        || folder.is_some_and(|it| super::directory::is_in_place(it, &cache.entries));
    case.target = reading.target.cloned().or_else(|| pinned_target(&cache.entries, &mut case));
    let recorded = cache.entries.value("CMAKE_CACHEFILE_DIR");
    case.build_dir = recorded.map(str::to_owned).or(folder.map(slashed));
    let top = folder.map(|folder| Directory::read(folder, &cache.entries, case.is_local, host));
    project::read(&cache, top.as_ref().map(|it| &it.generated.toolchain), &mut case);
    failure::read(&cache, top.as_ref(), &mut case);
    match top {
        Some(top) => {
            let source = cache.entries.value("CMAKE_HOME_DIRECTORY");
            if let Some(source) =
                source.filter(|_| recorded.is_some() && case.is_local && !top.is_in_place)
            {
                case.moved =
                    Some(Moved { folder: slashed(&top.folder), source: source.to_owned() });
            }
            read_record(&top.folder, &mut case.circumstances);
            case.claims.extend(top.claims(&host.cwd));
            sub_builds::read(top, host, &mut case);
        }
        None => {
            case.unseen.push("targets, sub-builds and modules: this is the cache alone".to_owned())
        }
    }
    if !case.is_local {
        case.unseen.push("the Pythons themselves: these paths are another machine's".to_owned());
    }
    if reading.trace {
        add_trace(host, &cache, &mut case)?;
    }
    Ok(case)
}

fn pinned_target(cache: &Cache, case: &mut Case) -> Option<Installation> {
    let pinned = cache.value("SAMEPY_PINNED_TARGET").filter(|_| case.is_local)?;
    Installation::read(Path::new(pinned))
        .inspect_err(|error| case.unseen.push(format!("the target's Python: {error}")))
        .ok()
}

/// What the pin was given, and keeps for later runs.
fn read_record(folder: &Path, circumstances: &mut Circumstances) {
    let text = files::text(&folder.join(".samepy/pin.json")).unwrap_or_default();
    let record: serde_json::Value = text.parse().unwrap_or_default();
    circumstances.allows_mixed = record["allow_mixed"] == true;
    circumstances.pythonpath = record["pythonpath"].as_str().map(str::to_owned);
}

/// Paths such as /usr/bin/python3 exist on most machines, so the build's own paths decide.
fn is_local(cache: &Cache) -> bool {
    let own = ["CMAKE_CACHEFILE_DIR", "CMAKE_HOME_DIRECTORY", "CMAKE_COMMAND"];
    // One of them may have been moved or deleted since.
    own.iter()
        .filter_map(|name| cache.value(name))
        .filter(|it| path::is_absolute(it) && Path::new(it).exists())
        .count()
        >= 2
}

fn add_trace(host: &Host, cache: &CacheFile, case: &mut Case) -> Result<(), Problem> {
    let top = case.directories.first().filter(|top| top.is_in_place);
    let top = top.ok_or(Problem::CannotTrace(
        "it is not a build directory that you configured at this path",
    ))?;
    let trace = trace::run(host, &top.folder, cache)?;
    if trace.has_failed {
        case.unseen.push(
            "the rest of the trace: the configure failed in the scratch directory".to_owned(),
        );
    }
    for (event, place) in trace.events {
        let claim = match &event {
            Traced::Found(package, python) => Some(Claim::new(
                Consumer::Search(package),
                Part::Interpreter,
                python,
                place.clone(),
            )),
            Traced::Process(words) => {
                let program = words.first().filter(|it| !is_pins(it) && !layout::is_python2(it));
                let consumer =
                    Consumer::Line(format!("execute_process at {}:{}", place.file, place.line));
                program.and_then(|it| Some(Claim::new(consumer, part_of(it)?, it, place.clone())))
            }
            Traced::Search(_) => None,
        };
        let is_new = |claim: &Claim| {
            !case.claims.iter().any(|it| it.consumer == claim.consumer && it.value == claim.value)
        };
        let claim = claim.filter(is_new);
        case.claims.extend(claim);
        case.signs.push(Sign::Traced { event, place });
    }
    Ok(())
}
