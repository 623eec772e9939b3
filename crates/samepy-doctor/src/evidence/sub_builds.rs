//! The build directories that a build has made, however it started them, and the modules in each.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::Host;
use samepy_python::recognise::path::{self, real, slashed};
use samepy_report::display_path;

use super::directory::is_in_place;
use super::{Built, Case, Directory, Kind, entries};
use crate::claim::{Claim, SubBuild};
use crate::error::Problem;
use crate::read::binary::Module;
use crate::read::cache::CacheFile;
use crate::read::contents::Contents;
use crate::read::generated::{Tree, modified};
use crate::read::input;

/// A file that each `samepy cmake --build` writes.
pub const BUILD_MARK: &str = "CMakeFiles/samepy-verdict.json";

/// What a cache below a build directory is to that build.
enum Standing {
    Current,
    /// The build may still configure it again, with what the last configure has changed.
    Pending,
    /// A build has run since the Python changed, and has not configured it again.
    LeftBehind,
    /// People keep `build/py312` inside `build`.
    Separate,
    /// It came with a download.
    Foreign,
}

pub fn read(top: Directory, host: &Host, case: &mut Case) {
    let mut contents = Contents::default();
    contents.add(&top.folder);
    for folder in outside(&top) {
        contents.add(&folder);
    }
    let (mut directories, mut left_out) = (Vec::new(), Vec::<&PathBuf>::new());
    for folder in contents.builds.iter().dedup().filter(|it| **it != top.folder) {
        if left_out.iter().any(|outer| folder.starts_with(outer)) {
            continue;
        }
        let read = read_one(&top, folder, &contents, host, case).unwrap_or_else(|problem| {
            case.unseen
                .push(format!("the sub-build {}: {problem}", display_path(folder, &top.folder)));
            None
        });
        match read {
            Some(directory) => directories.push(directory),
            None => left_out.push(folder),
        }
    }
    directories.insert(0, top);
    for name in &contents.unconfigured {
        case.unseen
            .push(format!("the sub-build `{name}`, which is configured only when it is built"));
    }
    for path in contents.modules.iter().filter(|it| !left_out.iter().any(|out| it.starts_with(out)))
    {
        let name = display_path(path, &host.cwd);
        let directory =
            directories.iter().rposition(|it| path.starts_with(&it.folder)).unwrap_or(0);
        match Module::open(&name, path) {
            Ok(module) if !module.mentions_python() => {}
            Ok(module) => case.modules.push(Built { module, path: path.clone(), directory }),
            Err(problem) => case.unseen.push(format!("{name}: {problem}")),
        }
    }
    (case.directories, case.listed) = (directories, contents.folders);
}

/// The build directories elsewhere that its commands run in, as with ExternalProject's `BINARY_DIR`.
fn outside(top: &Directory) -> Vec<PathBuf> {
    let own = real(&top.folder);
    let folders = top.generated.targets.cmake_runs_in.iter().filter(|_| top.is_in_place).unique();
    let builds = folders.filter(|it| Path::new(it).join(FILE_NAME).is_file()).map(real);
    let is_apart = |it: &String| !path::is_inside(it, &own) && !path::is_inside(&own, it);
    builds.filter(is_apart).unique().map(PathBuf::from).collect()
}

/// `None` if it is not to be judged.
fn read_one(
    top: &Directory,
    folder: &Path,
    contents: &Contents,
    host: &Host,
    case: &mut Case,
) -> Result<Option<Directory>, Problem> {
    let (name, file) = (display_path(folder, &top.folder), folder.join(FILE_NAME));
    let text = input::cache_text(std::fs::File::open(&file)?)?;
    let cache = CacheFile::parse(display_path(&file, &host.cwd), &text)?;
    let standing = standing(top, folder, &cache.entries, contents);
    case.unseen.extend(match standing {
        Standing::Current => None,
        Standing::Pending => {
            Some(format!("the sub-build {name}, until `samepy cmake --build` has run"))
        }
        Standing::LeftBehind => {
            Some(format!("the targets of the sub-build {name}, which is older than the pin"))
        }
        Standing::Foreign => Some(format!("{name}, which was not configured there")),
        Standing::Separate => Some(format!(
            "{}, which is a separate build; name it to judge it",
            display_path(folder, &host.cwd)
        )),
    });
    if !matches!(standing, Standing::Current | Standing::LeftBehind) {
        return Ok(None);
    }
    let mut directory = Directory::read(folder, &cache.entries, top.is_local, host);
    let is_cross = directory.generated.toolchain.is_cross();
    directory.sub_build = Some(Rc::new(SubBuild { name, folder: slashed(folder), is_cross }));
    let mut inner = Case::new("", Kind::BuildDirectory);
    entries::read(&cache, &mut inner);
    let cached =
        inner.claims.into_iter().map(|it| Claim { sub_build: directory.sub_build.clone(), ..it });
    let claims = cached.chain(directory.claims(&host.cwd));
    if matches!(standing, Standing::LeftBehind) {
        case.left_behind.extend(claims);
        return Ok(None);
    }
    case.claims.extend(claims);
    Ok(Some(directory))
}

fn standing(top: &Directory, folder: &Path, cache: &Cache, contents: &Contents) -> Standing {
    let source = "CMAKE_HOME_DIRECTORY";
    // Only an ExternalProject, as in a superbuild, makes a second build of the same sources a part of the first.
    if cache.value(source) == top.cache.value(source) && !contents.has_external_projects {
        return Standing::Separate;
    }
    if !top.is_in_place {
        return Standing::Current;
    }
    if !is_in_place(folder, cache) {
        return Standing::Foreign;
    }
    let configured = Tree { folder, cache, is_local: true }.generated_at();
    let began = top.tree().started_at().or(top.tree().generated_at());
    if !top.cache.is_pinned() || began <= configured {
        Standing::Current
    } else if modified(&top.folder.join(BUILD_MARK)) < top.tree().generated_at() {
        Standing::Pending
    } else if configured < modified(&top.folder.join(".samepy/pin.json")) {
        Standing::LeftBehind
    } else {
        Standing::Current
    }
}
