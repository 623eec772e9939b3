//! The built files that a Python or its packages have gone into, and making them out of date.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use samepy_doctor::Products;
use samepy_python::recognise::is_interpreter_name;
use samepy_python::recognise::path::{self, file_name, slashed};
use samepy_python::{Host, files};

use crate::Pin;
use crate::pin::FOLDER;

/// ExternalProject's steps that change the sources, and may not be able to run twice.
const ONE_TIME_STEPS: [&str; 3] = ["-download", "-update", "-patch"];
/// How much of a script is read.
const SCRIPT_HEAD: u64 = 64 << 10;

pub(super) fn outdate(host: &Host, build: &Path, pin: &Pin) -> io::Result<()> {
    let Some(products) = Products::of(host, build) else { return Ok(()) };
    let mut scripts = HashMap::new();
    let generated = products.generated().into_iter().filter(|(file, command)| {
        !ONE_TIME_STEPS.iter().any(|step| file.ends_with(step))
            && words(command).any(|word| {
                *scripts.entry(word.to_owned()).or_insert_with(|| runs_python(word, pin))
            })
    });
    let mut outdated: Vec<_> = generated.map(|(file, _)| file).collect();
    outdated.extend(objects_with_replaced_inputs(&products, pin));
    outdated.retain(|file| Path::new(file).exists());
    let top = slashed(build);
    match File::options().append(true).open(build.join(".ninja_log")) {
        Ok(log) => forget_commands(log, &top, &outdated),
        Err(_) => outdated.iter().try_for_each(|file| outdate_for_make(file, &top)),
    }
}

/// Paths with blanks are quoted, so those are given both whole and in pieces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "\"'();=`&|".contains(c));
    pieces.chain(text.split('"')).filter(|word| !word.is_empty())
}

fn names_python(word: &str) -> bool {
    let word = word.replace('\\', "/");
    let is_interpreter = is_interpreter_name(file_name(&word)) && !Path::new(&word).is_dir();
    // A sub-build that is configured with the pin goes on to redo its own part.
    is_interpreter || word.ends_with("/pin.cmake") || file_name(path::parent(&word)) == "Scripts"
}

/// Whether a word of a command is an interpreter, or a script that names one.
fn runs_python(word: &str, pin: &Pin) -> bool {
    let is_launcher = word.replace('\\', "/").contains(&format!("{FOLDER}/env."));
    let mut places = pin.commands.path.iter().map(|folder| folder.join(word));
    let Some(file) = places.find(|it| it.is_file()).filter(|_| !is_launcher) else {
        return names_python(word);
    };
    let mut head = Vec::new();
    File::open(file).and_then(|it| it.take(SCRIPT_HEAD).read_to_end(&mut head)).ok();
    let is_script =
        head.starts_with(b"#!") || [".cmake", ".sh", ".bat"].iter().any(|it| word.ends_with(it));
    names_python(word) || (is_script && words(&String::from_utf8_lossy(&head)).any(names_python))
}

/// Those that have read a file of this Python's which was put there after they were compiled.
fn objects_with_replaced_inputs(products: &Products, pin: &Pin) -> Vec<String> {
    let (python, built_for) = (&pin.choice.python, pin.choice.built_for());
    let mut folders: Vec<_> = python.search_path.iter().filter(|it| files::is_site(it)).collect();
    folders.extend(built_for.include_dir.iter().chain([&built_for.paths.platlib]));
    // Where conda's packages have their headers. The system's has everyone else's too.
    let shared = python.prefix.join("include");
    folders.extend(Some(&shared).filter(|it| !it.starts_with("/usr")));
    let spellings = folders.iter().flat_map(|it| [slashed(it), path::real(it)]);
    let folders: Vec<_> = spellings.collect();

    let mut arrivals = HashMap::new();
    let objects = products.objects_reading(&folders).into_iter().filter(|(object, inputs)| {
        let built = Path::new(object).metadata().and_then(|it| it.modified()).ok();
        let own = inputs.iter().filter(|it| folders.iter().any(|to| path::is_inside(it, to)));
        own.into_iter().any(|input| {
            built < *arrivals.entry(input.clone()).or_insert_with(|| arrival(Path::new(&**input)))
        })
    });
    objects.map(|(object, _)| object).collect()
}

/// When a file was put where it is. A link to it from elsewhere changes the file, and a new neighbour
/// changes the folder, but only its own arrival changes both.
fn arrival(file: &Path) -> Option<SystemTime> {
    let of_folder = changed(&file.parent()?.metadata().ok()?);
    if cfg!(unix) { of_folder.min(changed(&file.metadata().ok()?)) } else { of_folder }
}

/// This date is the system's, and an installer can't set it.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, rest) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds.ok()?, rest.ok()?))
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

/// Ninja runs a command again if its log has another hash for the output, and a later line replaces
/// an earlier. So nothing is deleted, and what a generator leaves unchanged is not compiled again.
fn forget_commands(mut log: File, top: &str, outputs: &[String]) -> io::Result<()> {
    let line = |file: &String| {
        let name = path::below(file, top).map_or(file.as_str(), |it| it.trim_start_matches('/'));
        format!("0\t0\t0\t{name}\t0\n")
    };
    log.write_all(outputs.iter().map(line).collect::<String>().as_bytes())
}

/// A file outside the build directory may be under version control, so it only gets an old date.
fn outdate_for_make(file: &str, top: &str) -> io::Result<()> {
    if path::is_inside(file, top) && Path::new(file).is_file() {
        return std::fs::remove_file(file);
    }
    // What can't be written, the build could not make again either.
    let opened = File::options().append(true).open(file);
    opened.and_then(|it| it.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1))).ok();
    Ok(())
}
