//! Paths as text, with forward slashes. They may be another system's, so `std::path` does not serve.

use std::path::Path;

use crate::files;

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// With links resolved.
pub fn real(path: impl AsRef<Path>) -> String {
    slashed(&files::real(path.as_ref()))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// What follows `folder` in `path`: nothing, or a slash and more. Windows ignores case.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(folder.len())?;
    let is_same = head == folder || (!folder.starts_with('/') && head.eq_ignore_ascii_case(folder));
    (is_same && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
}

/// Whether `path` is `folder` or lies below it.
pub fn is_inside(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

pub fn same_folder(a: &str, b: &str) -> bool {
    is_inside(a, b) && is_inside(b, a)
}

/// Without `.`, `..` and doubled slashes. The disk is not consulted.
pub fn normalised(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(last) if part == ".." && *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// The path itself, and then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

/// Of a list such as `optimized;C:/python39.lib;debug;C:/python39_d.lib`, the first path.
pub fn first_path(list: &str) -> &str {
    list.split(';').find(|item| item.contains(['/', '\\'])).unwrap_or(list)
}
