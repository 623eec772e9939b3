//! Results of `find_program` that should be the pinned Python's real commands.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::{Cache, Entry};
use samepy_python::{Host, files};

use crate::needs::Needs;
use crate::{Pin, commands, quote};

pub(crate) struct Correction<'a> {
    pub entry: &'a Entry,
    pub value: String,
    /// The value was another Python's, and not only the pin's stand-in for the right program.
    pub was_foreign: bool,
}

pub(crate) fn corrections<'a>(
    host: &Host,
    cache: &'a Cache,
    pin: &Pin,
    needs: &Needs,
) -> Vec<Correction<'a>> {
    let python = &pin.choice.python.executable;
    // `find_program` tries these before PATH.
    let lists = ["CMAKE_PREFIX_PATH", "CMAKE_PROGRAM_PATH"];
    let cached = lists.iter().filter_map(|name| cache.value(name)).flat_map(|it| it.split(';'));
    let inherited = lists.iter().flat_map(|name| host.folders(name));
    let prefixes: Vec<_> = cached.map(PathBuf::from).chain(inherited).collect();
    // A folder that the call itself names is the project's choice.
    let is_accident = |name: &str, folder: &Path| {
        (needs.adds_prefixes && needs.unhinted_programs.contains(name))
            || prefixes.iter().any(|prefix| prefix == folder || prefix.join("bin") == folder)
    };
    let has_other_python = |folder: &Path| {
        let names = ["python3", "python", "python.exe"].map(|name| folder.join(name));
        let theirs = names.iter().find(|file| file.exists() && !files::same(file, python));
        let theirs = theirs.and_then(|file| host.probe(file).ok());
        theirs.is_some_and(|theirs| !theirs.same_installation(&pin.choice.python))
    };
    let correct = |entry: &'a Entry| {
        let (folder, name) =
            (Path::new(&entry.value).parent()?, files::name(Path::new(&entry.value)));
        let program = pin.commands.stand_ins.get(name)?;
        // On Windows a stand-in is found only for a name, such as `python3`, that no real program has.
        let is_stand_in = folder == pin.folder.join(commands::FOLDER) && !cfg!(windows);
        let same_name = program.with_file_name(name);
        let is_alias = !is_stand_in && program == python && files::same(&same_name, program);
        let value = quote::path(if is_alias { &same_name } else { program });
        let is_own = python.parent() == Some(folder);
        (is_stand_in || (!is_own && is_accident(&entry.name, folder) && has_other_python(folder)))
            .then_some(Correction { entry, value, was_foreign: !is_stand_in })
    };
    let is_passed = |entry: &Entry| {
        needs.passed.get(&entry.name).is_some_and(|it| Path::new(it) == Path::new(&entry.value))
    };
    cache
        .entries()
        .filter(|entry| entry.was_found && !is_passed(entry))
        .filter_map(correct)
        .collect()
}

/// Edits the cache, since `-D` would make the entries look like the user's own.
pub(crate) fn apply(build: &Path, corrections: &[Correction]) -> std::io::Result<()> {
    let file = build.join(samepy_cmake::cache::FILE_NAME);
    let text = std::fs::read(&file)?;
    let mut lines: Vec<_> =
        text.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    for Correction { entry, value, .. } in corrections {
        if let Some(line) = lines.get_mut(entry.line - 1) {
            *line = String::from_utf8_lossy(line).replace(&entry.value, value).into_bytes();
        }
    }
    files::write(&file, &lines.concat())
}
