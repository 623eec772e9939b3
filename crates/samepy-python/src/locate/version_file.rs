//! `.python-version`, which pyenv and uv share, and `PYENV_VERSION`, which outranks it.

use std::path::{Path, PathBuf};

use super::path::is_python_name;
use super::{pyenv, venv};
use crate::{Build, Host, Origin, Request, Wish, files};

pub(super) fn nearest(folder: &Path) -> Option<PathBuf> {
    // The plural is uv's.
    let in_folder =
        |folder: &Path| [".python-version", ".python-versions"].map(|name| folder.join(name));
    folder.ancestors().flat_map(in_folder).find(|file| file.is_file())
}

/// What each line names.
pub(super) fn entries(file: &Path) -> Option<Vec<String>> {
    let text = files::text(file)?;
    let lines = text.lines().filter_map(|line| line.split(" #").next()).map(str::trim);
    let entry = |line: &str| {
        // pyenv reads the first word. uv reads the line, and its ranges and paths may hold blanks.
        let is_whole = line.contains(['<', '>', '=']) || Path::new(line).is_absolute();
        Some(if is_whole { line } else { line.split_whitespace().next()? }.to_owned())
    };
    Some(lines.filter(|line| !line.starts_with('#')).filter_map(entry).collect())
}

/// One wish for each entry, to be tried in order.
pub(crate) fn wishes(host: &Host, project: &Path) -> Vec<Wish> {
    let variable = pyenv::selected_by_variable(host).filter(|_| !pyenv::prefixes(host).is_empty());
    let (origin, folder, names) = match (variable, nearest(project)) {
        (Some(names), _) => (Origin::PyenvVariable, host.cwd.clone(), names),
        (None, Some(file)) => {
            let folder = file.parent().unwrap_or(project).to_owned();
            let names = entries(&file).unwrap_or_default();
            (Origin::VersionFile(file), folder, names)
        }
        (None, None) => return Vec::new(),
    };
    if names.iter().any(|name| name.contains('\0')) {
        let reason =
            "it is UTF-16, as Windows PowerShell's `>` writes; save it as UTF-8".to_owned();
        return vec![Wish::new(
            origin,
            Request::Unusable { text: "(unreadable)".to_owned(), reason },
        )];
    }
    let before_system = names.iter().take_while(|name| *name != "system");
    let mut wishes: Vec<_> = before_system
        .map(|name| Wish {
            origin: origin.clone(),
            request: request(host, &folder, name),
            optional: true,
        })
        .collect();
    // `system` leaves the choice to PATH. Without it, the first entry's failure is the error.
    let ends_at_system = wishes.len() < names.len();
    match wishes.as_mut_slice() {
        _ if ends_at_system => {}
        [] => {}
        [only] => only.optional = false,
        [first, ..] => {
            let again = Wish { optional: false, ..first.clone() };
            wishes.push(again);
        }
    }
    wishes
}

/// The file may have come with a download, so what it names is run only if it is a Python's.
fn request(host: &Host, folder: &Path, name: &str) -> Request {
    let unusable = |reason: String| Request::Unusable { text: name.to_owned(), reason };
    let build = Build::parse(name);
    // A version that both tools read is pyenv's if pyenv is in use, or has that very version.
    let pyenvs = pyenv::named(host, name).filter(|prefix| {
        build.is_none() || prefix.ends_with(name) || pyenv::has_shims_on_path(host)
    });
    if let Some(prefix) = pyenvs {
        return Request::Path(prefix);
    }
    let path = host.absolute(if name.starts_with('~') { name.into() } else { folder.join(name) });
    let is_path = name.contains(std::path::is_separator);
    let names = [path.clone(), files::real(&path)];
    let is_interpreter = is_path && names.iter().any(|file| is_python_name(files::name(file)));
    let is_python = is_interpreter || venv::holds_python(&path);
    match build {
        Some(build) if name.contains('.') => Request::Build(build),
        _ if is_path && is_python => Request::Path(path),
        build => match (super::named(host, name), build) {
            (Some(prefix), _) => Request::Path(prefix),
            (None, Some(build)) => Request::Build(build),
            _ if is_python => Request::Path(path),
            _ if name.contains(['<', '>', '=']) => {
                Build::range(name).map_or_else(|error| unusable(error.to_string()), Request::Build)
            }
            _ => unusable(format!(
                "no installed Python matches `{name}`; `samepy list` shows those that samepy can use"
            )),
        },
    }
}
