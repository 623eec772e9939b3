//! Why no library defines a symbol: the nearest thing that one does define tells.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::path::{normalised, slashed};

use super::load::Load;
use super::rules::missing_library;
use crate::read::binary::{Need, Process, Reference, demangle};

/// How many libraries that are not linked are looked into.
const MOST_NEARBY: usize = 200;

/// The cause, and the help. `by` is the binary that wants the symbol.
pub fn explain(load: &Load, process: &Process, by: &Path, wanted: &Reference) -> (String, String) {
    let linked = load.needs.iter().filter_map(Need::file).map(Path::to_owned).collect_vec();
    let nearby = LazyCell::new(|| nearby(load, process, by));
    another_copy(load, by, wanted)
        .or_else(|| near_miss(load, by, wanted, &linked, true))
        .or_else(|| unlinked(load, by, wanted, &nearby))
        // The linker drops a library that has served nothing.
        .or_else(|| near_miss(load, by, wanted, &nearby, false))
        .or_else(|| another_version(load, wanted))
        .unwrap_or_else(|| {
            let cause = format!(
                "{} was linked with this symbol left open, which a module may do",
                files::name(by)
            );
            (cause, "add the source file or the library that defines it to that target".to_owned())
        })
}

fn defines(load: &Load, library: &Path, wanted: &Reference) -> bool {
    load.loader.symbols(library).is_some_and(|it| it.serves(wanted))
}

fn another_copy(load: &Load, by: &Path, wanted: &Reference) -> Option<(String, String)> {
    load.needs.iter().find_map(|need| {
        let right = load.other_copies(need, by).into_iter().find(|it| defines(load, it, wanted))?;
        let (road, help) = load.road_of(need);
        Some((
            format!("{} lacks it, and {} has it, but {road}", shown(need.file()?), shown(&right)),
            help,
        ))
    })
}

/// A library has a function of that name, spelt otherwise. In one that is not linked, a name alone says little.
fn near_miss(
    load: &Load,
    by: &Path,
    wanted: &Reference,
    libraries: &[PathBuf],
    are_linked: bool,
) -> Option<(String, String)> {
    let (name, signature) = (demangle::name(&wanted.name), demangle::signature(&wanted.name));
    let word = name.split('<').next()?.rsplit("::").next()?.trim_start_matches('~');
    let mut alike: Vec<(PathBuf, String)> = Vec::new();
    for library in libraries {
        let symbols = load.loader.symbols(library);
        let names = symbols.iter().flat_map(|it| it.names()).filter(|it| it.contains(word));
        let same = |it: &&str| {
            *it != wanted.name
                && ((are_linked && demangle::name(it) == name)
                    || demangle::signature(it) == signature)
        };
        alike.extend(names.filter(same).map(|it| (library.to_owned(), it.to_owned())));
    }
    let (library, own) =
        alike.iter().min_by_key(|it| (demangle::signature(&it.1) != signature, &it.1))?;
    let (library, by) = (shown(library), files::name(by));
    let differs = |has: fn(&str) -> bool| {
        demangle::signature(own) == signature && has(own) != has(&wanted.name)
    };
    Some(if differs(demangle::is_for_libcxx) {
        (
            format!(
                "{library} has it, but one of the two is built with libc++ and the other with libstdc++"
            ),
            format!("build {by} with that library's compiler and `-stdlib`"),
        )
    } else if differs(demangle::has_new_string) {
        let abi = u8::from(demangle::has_new_string(own));
        (
            format!(
                "{library} has it with the other std::string: it was built with _GLIBCXX_USE_CXX11_ABI={abi}"
            ),
            format!(
                "compile {by} with -D_GLIBCXX_USE_CXX11_ABI={abi} too, or get the other build of that library"
            ),
        )
    } else if own.starts_with("_Z") != wanted.name.starts_with("_Z") {
        let language = if own.starts_with("_Z") { "C++" } else { "C" };
        (
            format!("{library} has it as a {language} function"),
            "declare it `extern \"C\"` on both sides".to_owned(),
        )
    } else {
        (format!("{library} has `{}` instead", demangle::signature(own)), REBUILD.to_owned())
    })
}

const REBUILD: &str = "that library is another version than the headers were; build again against the one that is installed";

/// The libraries in memory, in the folders that the binary records or lies in, and in its package or prefix.
fn nearby(load: &Load, process: &Process, by: &Path) -> Vec<PathBuf> {
    let folders =
        by.parent().map(Path::to_owned).into_iter().chain(load.loader.recorded_folders(by));
    let beside =
        folders.flat_map(|it| files::children(&it)).filter(|it| files::name(it).contains(".so"));
    let all = process
        .binaries()
        .cloned()
        .sorted()
        .chain(beside)
        .chain(missing_library::nearby(load, None).to_vec());
    all.unique_by(|it| files::real(it)).take(MOST_NEARBY).collect()
}

fn unlinked(
    load: &Load,
    by: &Path,
    wanted: &Reference,
    nearby: &[PathBuf],
) -> Option<(String, String)> {
    let library = nearby.iter().find(|it| defines(load, it, wanted))?;
    let cause =
        format!("{} has it, and {} is not linked with that", shown(library), files::name(by));
    Some((cause, "add that library to the target's target_link_libraries".to_owned()))
}

/// The library that should have it: the one that the linker noted, or that has its class or namespace.
fn another_version(load: &Load, wanted: &Reference) -> Option<(String, String)> {
    let noted =
        wanted.from.as_ref().and_then(|from| load.needs.iter().find(|it| it.name == from.library));
    let name = demangle::name(&wanted.name);
    let scopes = name.rmatch_indices("::").map(|(at, _)| &name[..at]).filter(|it| *it != "std");
    let mut kin = scopes.filter_map(|scope| {
        let mangled: String = scope.split("::").map(|it| format!("{}{it}", it.len())).collect();
        let is_in_scope =
            |it: &&str| it.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with(&mangled);
        let count = |need: &Need| {
            Some(load.loader.symbols(need.file()?)?.names().filter(is_in_scope).count())
        };
        load.needs.iter().max_by_key(|it| count(it)).filter(|it| count(it) > Some(0))
    });
    let library = noted.or_else(|| kin.next())?;
    let cause = format!(
        "{} should have it, and lacks it; {}",
        shown(library.file()?),
        load.road_of(library).0
    );
    Some((cause, REBUILD.to_owned()))
}

/// `$ORIGIN/..` leaves its dots in a path.
fn shown(library: &Path) -> String {
    normalised(&slashed(library))
}
