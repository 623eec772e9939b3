//! Small file helpers that the probe's cache and the pin share.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// The path with links resolved, or as it is when it does not exist.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub fn same(a: &Path, b: &Path) -> bool {
    a == b || real(a) == real(b)
}

/// A folder's entries in order of name; none when it cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last component, or nothing when it is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether Python installs packages into a folder of this name.
pub fn is_site(folder: &Path) -> bool {
    matches!(name(folder), "site-packages" | "dist-packages")
}

/// A small text file, less its byte-order mark.
pub fn text(path: &Path) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// The opening of a script, after its `#!`; `None` for any other file.
pub fn shebang(path: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(path).ok()?.take(512).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(head.strip_prefix(b"#!")?).into_owned())
}

pub fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

/// Sixteen hex digits that every release gives for these texts, for names that are stored.
pub fn stable_digest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    let joined: String = texts.into_iter().map(|text| format!("{}\0", text.as_ref())).collect();
    format!("{:016x}", xxhash_rust::xxh64::xxh64(joined.as_bytes(), 0))
}

/// Sixteen hex digits that stand for a value. Another compiler may give others, so it is for caches.
pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Replaces a file in one step. An unchanged file keeps its date, so that nothing is rebuilt.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    write_with_mode(path, content, 0o666)
}

pub fn write_script(path: &Path, content: &[u8]) -> io::Result<()> {
    // A copy through a zip archive loses the right to run.
    if path.is_file() && !is_executable(path) {
        std::fs::remove_file(path)?;
    }
    write_with_mode(path, content, 0o777)
}

#[cfg_attr(not(unix), expect(unused_variables, unused_mut))]
fn write_with_mode(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(content)?;
    if let Some(old) = path.symlink_metadata().ok().filter(|old| old.is_file()) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
