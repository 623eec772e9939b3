//! Telling what kind of thing the user has, by its content.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use samepy_cmake::cache::FILE_NAME;
use samepy_python::files;

use super::binary;
use crate::error::Problem;
use crate::scan::regex;

const LARGEST_CACHE: u64 = 64 << 20;

pub enum Input {
    /// `cache` is `None` for standard input.
    Build {
        cache: Option<PathBuf>,
        text: String,
    },
    Log {
        reader: Box<dyn Read + Send>,
        names_cmake: bool,
    },
    /// A module or a program.
    Binary,
    Wheel,
    Tree,
    /// A folder of build directories.
    Workspace(Vec<PathBuf>),
}

pub fn recognise(path: &Path) -> Result<Input, Problem> {
    if path == Path::new("-") {
        return match sniff(Box::new(std::io::stdin()), None)? {
            Input::Binary | Input::Wheel => Err(Problem::Unknown(
                "a module or a wheel is judged by its name too, so give its path",
            )),
            text => Ok(text),
        };
    }
    let folder = match files::name(path) {
        _ if path.is_dir() => path,
        "build.ninja" | "Makefile" => path.parent().unwrap_or(path),
        name if name == "CMakeLists.txt" || name.ends_with(".cmake") => {
            return Err(Problem::Source);
        }
        _ => return sniff(Box::new(File::open(path)?), Some(path)),
    };
    let cache = folder.join(FILE_NAME);
    if !cache.is_file() {
        return without_cache(folder);
    }
    Ok(Input::Build { text: cache_text(File::open(&cache)?)?, cache: Some(cache) })
}

/// The build directories in a folder, or in the folders in it.
fn builds_in(folder: &Path) -> Vec<PathBuf> {
    let is_build = |path: &PathBuf| path.join(FILE_NAME).is_file();
    let within = |child: PathBuf| match is_build(&child) {
        true => vec![child],
        false => files::children(&child).into_iter().filter(is_build).collect(),
    };
    files::children(folder)
        .into_iter()
        .filter(|it| !files::name(it).starts_with('.'))
        .flat_map(within)
        .collect()
}

fn without_cache(folder: &Path) -> Result<Input, Problem> {
    let is_source = |folder: &Path| folder.join("CMakeLists.txt").is_file();
    let near_miss = |path: &Path| Err(Problem::NearMiss(path.display().to_string()));
    let (children, builds) = (files::children(folder), builds_in(folder));
    // A project's own folder is no workspace, and neither is one that holds a project and its build.
    let is_projects =
        is_source(folder) || (builds.len() == 1 && children.iter().any(|it| is_source(it)));
    let mut nearby = children.iter().cloned().chain(files::children(&folder.join("dist")));
    match (builds.first(), nearby.find(|path| files::name(path).ends_with(".whl"))) {
        (Some(build), _) if is_projects => near_miss(build),
        (Some(_), _) => Ok(Input::Workspace(builds)),
        (None, Some(wheel)) => near_miss(&wheel),
        (None, None) if is_source(folder) => Err(Problem::Source),
        (None, None) => Ok(Input::Tree),
    }
}

/// UTF-8 as it is; UTF-16 by its byte-order mark.
fn decoded<R: Read>(reader: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

pub fn cache_text(reader: impl Read) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    if decoded(reader).take(LARGEST_CACHE).read_to_end(&mut bytes)? as u64 == LARGEST_CACHE {
        return Err(Problem::TooLarge("a CMakeCache.txt may have at most 64 MiB".to_owned()));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn sniff(mut reader: Box<dyn Read + Send>, path: Option<&Path>) -> Result<Input, Problem> {
    let mut head = Vec::new();
    reader.by_ref().take(64 << 10).read_to_end(&mut head)?;
    let name = path.map_or("", files::name);
    match head.as_slice() {
        [] => return Err(Problem::Unknown("it is empty")),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return Ok(Input::Wheel),
        head if binary::starts_as_one(head) => return Ok(Input::Binary),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', ..] => {
            return Err(Problem::Unknown("it is compressed, so unpack it first"));
        }
        _ if [".whl", ".so", ".pyd"].iter().any(|end| name.ends_with(end)) => {
            return Err(Problem::Damaged("it does not start as such a file does".to_owned()));
        }
        _ => {}
    }
    let mut opening = Vec::new();
    decoded(head.as_slice()).read_to_end(&mut opening)?;
    if opening.iter().take(1024).any(|&byte| byte == 0) {
        return Err(Problem::Unknown("it is binary, or UTF-16 with no byte-order mark"));
    }
    let opening = String::from_utf8_lossy(&opening);
    let whole = Cursor::new(head).chain(reader);
    let entry = regex!(
        r"\A(?:\s*(?:#|//|-- Cache values).*\n)*\s*[A-Za-z0-9_.-]+:(?:FILEPATH|PATH|STRING|BOOL|INTERNAL|STATIC|UNINITIALIZED)="
    );
    if opening.starts_with("# This is the CMakeCache file") || entry.is_match(&opening) {
        return Ok(Input::Build { cache: path.map(Path::to_owned), text: cache_text(whole)? });
    }
    let cmake = regex!(
        r"CMake (?:Error|Warning)|CMakeFiles|-- (?:Detecting|Found|Check|Looking|Performing)"
    );
    Ok(Input::Log { names_cmake: cmake.is_match(&opening), reader: Box::new(decoded(whole)) })
}
