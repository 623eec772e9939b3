//! The Python that a project has asked for, and the environment that its tools have made.

use std::path::{Path, PathBuf};

use super::path::is_python_name;
use super::{Candidate, venv};
use crate::project::{self, Manifest};
use crate::{Build, Host, Origin, Request, Wish, files};

/// In the order of uv's project environment, `.venv`, pixi's default environment and `venv`.
pub(crate) fn environment(host: &Host, source: &Path) -> Option<Candidate> {
    let at = |origin: Origin| move |path: PathBuf| Candidate { origin, path };
    let workspace = Manifest::nearest(source).map(|manifest| manifest.workspace());
    let moved = workspace
        .iter()
        .zip(host.var("UV_PROJECT_ENVIRONMENT"))
        .map(|(top, it)| top.join(it))
        .next();
    let of_workspace = workspace
        .filter(|top| Manifest::of(top).is_some_and(|it| it.has(&["tool", "uv", "workspace"])));
    // Outside a repository, the folders above a project's are not its own.
    let is_in_repository = source.ancestors().any(|folder| folder.join(".git").exists());
    let top = Manifest::nearest(source).map_or(source.to_owned(), |manifest| manifest.folder);
    let folders: Vec<_> = project::ancestors(source)
        .take_while(|it| is_in_repository || it.starts_with(&top))
        .collect();
    let dot_venv = || {
        of_workspace
            .as_deref()
            .into_iter()
            .chain(folders.iter().copied())
            .find_map(|it| dot_venv(host, it))
    };
    let plain =
        || folders.iter().map(|it| it.join("venv")).find(|it| it.join(venv::CONFIG).is_file());
    (moved.filter(|path| path.is_dir()).map(at(Origin::UvEnvironment)))
        .or_else(|| dot_venv().map(at(Origin::ProjectVenv(".venv"))))
        .or_else(|| of_pixi(source).map(at(Origin::Pixi)))
        .or_else(|| plain().map(at(Origin::ProjectVenv("venv"))))
}

/// A `.venv` may be a file that holds the environment's path. Other tools keep a mere name there.
fn dot_venv(host: &Host, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(".venv");
    if path.is_dir() {
        return Some(path);
    }
    let text = files::text(&path)?;
    let line = Some(text.trim()).filter(|line| !line.is_empty() && !line.contains('\n'))?;
    let named = host.absolute(folder.join(line));
    (named.is_dir() || (line.contains(std::path::is_separator) && !named.exists())).then_some(named)
}

fn of_pixi(source: &Path) -> Option<PathBuf> {
    let is_workspace = |folder: &&Path| {
        folder.join(".pixi").is_dir()
            && (folder.join("pixi.toml").is_file()
                || Manifest::of(folder).is_some_and(|it| it.has(&["tool", "pixi"])))
    };
    let prefix = project::ancestors(source).find(is_workspace)?.join(".pixi/envs/default");
    venv::holds_python(&prefix).then_some(prefix)
}

/// The `python` key of samepy's settings.
pub(crate) fn wish(host: &Host, source: &Path) -> Option<Wish> {
    let (file, table) = project::settings(source)?;
    let unusable = |text: &str, reason: &str| Request::Unusable {
        text: text.to_owned(),
        reason: reason.to_owned(),
    };
    let request = match table.as_ref().map(|table| table.get("python")) {
        Ok(None) => return None,
        Ok(Some(toml::Value::String(text))) => {
            let mut beside_file = host.clone();
            file.parent()?.clone_into(&mut beside_file.cwd);
            // The file may have come with a download, so what it names is run only if it is a Python.
            let is_python = |path: &Path| !path.is_file() || is_python_name(files::name(path));
            let is_known = |name: &str| is_python_name(name) || super::named(host, name).is_some();
            match Request::parse(text, &beside_file) {
                Ok(Request::Path(path)) if !is_python(&path) => {
                    unusable(text, &format!("`{text}` is not named like a Python"))
                }
                Ok(Request::Name(name)) if !is_known(&name) => {
                    unusable(text, &format!("no installed Python matches `{name}`"))
                }
                request => request.unwrap_or_else(|error| unusable(text, &error.to_string())),
            }
        }
        Ok(Some(other)) => {
            unusable(&other.to_string(), "`python` must be in quotes, such as \"3.10\"")
        }
        // A fault in a pyproject.toml that only mentions samepy is another tool's to report.
        Err(_)
            if file.ends_with(project::MANIFEST)
                && !files::text(&file)?.contains("[tool.samepy]") =>
        {
            return None;
        }
        Err(reason) => unusable("(unreadable)", reason),
    };
    Some(Wish::new(Origin::Setting(file), request))
}

/// Its `requires-python`.
pub(crate) fn supported(source: &Path) -> Option<Build> {
    let manifest = Manifest::nearest(source)?;
    let range = Build::range(manifest.requires_python()?).ok()?;
    Some(Build { text: format!("requires-python {}", range.text), ..range })
}
