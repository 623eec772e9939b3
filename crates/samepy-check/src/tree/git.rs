//! The paths that git tracks, read from its index, since starting git may run a repository's hooks.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The lengths of an object's name, under SHA-1 and SHA-256.
const HASH_LENGTHS: [usize; 2] = [20, 32];

/// The times, mode, owner and size that start an entry.
const STAT_LENGTH: usize = 40;
const EXTENDED_FLAG: u16 = 0x4000;
const NAME_LENGTH_MASK: u16 = 0xfff;

/// Those of the tracked paths that are `wanted`, from the top of the repository.
pub fn tracked(repository: &Path, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let folder = git_folder(repository);
    // A split index keeps most entries in a second file.
    let files = fs::read_dir(&folder).into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name();
        name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex.")
    });
    let indexes = files.filter(|it| it.path().is_file()).filter_map(|it| fs::read(it.path()).ok());
    let read = |index: Vec<u8>| HASH_LENGTHS.iter().find_map(|&it| paths(&index, it, &wanted));
    indexes.filter_map(read).flatten().collect()
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(repository: &Path) -> PathBuf {
    let git = repository.join(".git");
    let text = git.is_file().then(|| fs::read_to_string(&git).ok()).flatten().unwrap_or_default();
    text.strip_prefix("gitdir:").map_or(git, |folder| repository.join(folder.trim()))
}

/// `None` if the entries do not fit this length of hash.
fn paths(index: &[u8], hash_length: usize, wanted: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let (version, rest) = index.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let is_compressed = u32::from_be_bytes(*version) == 4;
    let (mut paths, mut path) = (Vec::new(), Vec::new());
    for _ in 0..u32::from_be_bytes(*count) {
        let flags = u16::from_be_bytes(*rest.get(STAT_LENGTH + hash_length..)?.first_chunk()?);
        let head = STAT_LENGTH + hash_length + if flags & EXTENDED_FLAG == 0 { 2 } else { 4 };
        let mut name = rest.get(head..)?;
        let dropped = if is_compressed { number(&mut name)? } else { path.len() };
        let length = name.find_byte(0)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&name[..length]);
        if path.len().min(NAME_LENGTH_MASK.into()) != usize::from(flags & NAME_LENGTH_MASK) {
            return None;
        }
        paths.extend(path.to_str().ok().filter(|it| wanted(it)).map(str::to_owned));
        let padded = (head + length + 1).next_multiple_of(8);
        rest = if is_compressed { name.get(length + 1..) } else { rest.get(padded..) }?;
    }
    Some(paths)
}

/// Takes a number in git's encoding of variable width.
fn number(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.split_off_first()?;
        value = value.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
