//! What doctor may start. A build directory names programs, and it may have come from anyone.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::Path;

use bstr::ByteSlice;
use samepy_cmake::cache::{Cache, FILE_NAME};
use samepy_python::Host;
use samepy_python::recognise::path::{self, real, slashed};

/// Files that are written in one go get their times within this many seconds.
const SLACK: u64 = 2;

/// Whether the cache says that it was written where it is.
pub fn is_at_its_path(folder: &Path, cache: &Cache) -> bool {
    let Some(recorded) = cache.value("CMAKE_CACHEFILE_DIR") else { return false };
    // `/proc/self/cwd` is every folder, and CMake never records a `..`.
    let is_plain = path::is_absolute(recorded)
        && !recorded.split('/').any(|name| matches!(name, "." | ".."))
        && !["/proc", "/dev/fd"].iter().any(|it| path::is_inside(&path::normalised(recorded), it));
    is_plain && path::same_folder(&real(recorded), &real(folder))
}

/// Whether this user configured it, at this very path. A path can be guessed, so a cache that has
/// been unpacked or checked out there does not count.
pub fn was_configured_here(folder: &Path, cache: &Cache) -> bool {
    let file = folder.join(FILE_NAME);
    is_at_its_path(folder, cache)
        && file.symlink_metadata().is_ok_and(|it| it.is_file() && was_written_by_this_user(&it))
        && !is_checked_in(&file)
}

/// Unpacking sets a file's old time, and that leaves its status changed later than its content.
#[cfg(unix)]
fn was_written_by_this_user(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.uid() == rustix::process::geteuid().as_raw()
        && file.ctime().abs_diff(file.mtime()) <= SLACK
}

/// Unpacking or copying leaves a file created after it was last written.
#[cfg(not(unix))]
fn was_written_by_this_user(file: &Metadata) -> bool {
    let times = file.created().ok().zip(file.modified().ok());
    times.is_none_or(|(created, written)| {
        !created.duration_since(written).is_ok_and(|it| it.as_secs() > SLACK)
    })
}

fn is_checked_in(file: &Path) -> bool {
    file.ancestors().skip(1).any(|folder| {
        let index = folder.join(".git/index");
        let name = file.strip_prefix(folder).map(slashed).unwrap_or_default();
        let entry = format!("{name}\0");
        // An entry's name follows its length, which tells it from the end of a longer name.
        let length = u8::try_from(name.len()).unwrap_or(u8::MAX);
        let is_entry = |bytes: Vec<u8>| {
            bytes.find_iter(&entry).any(|at| at > 0 && [length, 0].contains(&bytes[at - 1]))
        };
        index.is_file() && std::fs::read(index).is_ok_and(is_entry)
    })
}

/// The environment, less the entries of search paths that mean the working directory.
pub fn guarded(host: &Host) -> Host {
    let mut guarded = host.clone();
    for name in ["PATH", "PYTHONPATH", "LD_LIBRARY_PATH"] {
        let value = host.var(name).unwrap_or_default();
        let (absolute, relative): (Vec<_>, Vec<_>) =
            std::env::split_paths(&value).partition(|it| it.is_absolute());
        if !value.is_empty() && !relative.is_empty() {
            guarded.set_var(
                name,
                std::env::join_paths(absolute).ok().filter(|it| *it != OsString::new()),
            );
        }
    }
    guarded
}
