//! After a failure: all the packages that the project declares and its Python lacks.

use std::path::{Path, PathBuf};

use samepy_cmake::cache::Cache;
use samepy_python::{Host, Interpreter, requirements};

use crate::install;

/// The source folders in which a search for Python was made.
pub(crate) const SEARCHED_FROM: &str = "_SAMEPY_SEARCHED_FROM";

#[derive(Default)]
pub(crate) struct Missing {
    pub names: Vec<String>,
    pub advice: Option<String>,
}

pub(crate) fn packages(host: &Host, python: &Interpreter, cache: &Cache) -> Missing {
    let Some(source) = cache.value("CMAKE_HOME_DIRECTORY").map(Path::new) else {
        return Missing::default();
    };
    let searchers =
        cache.value(SEARCHED_FROM).into_iter().flat_map(|list| list.split(';')).map(Path::new);
    // A dependency that the build has downloaded declares what its own tests need.
    let searchers = searchers.filter(|folder| !folder.ancestors().any(|it| it.ends_with("_deps")));
    let near = searchers.flat_map(|folder| {
        folder.ancestors().take_while(move |it| *it == folder || it.starts_with(source))
    });
    let folders: Vec<PathBuf> = near.chain([source]).map(Path::to_owned).collect();
    let unmet = requirements::unmet(python, source, &folders);
    let mut all: Vec<_> = unmet.iter().map(|it| it.text.as_str()).collect();
    all.sort_unstable_by_key(|text| text.to_lowercase());
    all.dedup();
    let fault = format!("{python} lacks what the project declares: {}", all.join(", "));
    let cure = if install::is_isolated(python) {
        "cause: this is an isolated build, which sees only its build requirements\n  \
         fix: add those that the build needs to `build-system.requires` in pyproject.toml"
            .to_owned()
    } else {
        let named: Vec<_> =
            unmet.iter().filter(|it| it.file.is_none()).map(|it| it.text.clone()).collect();
        let listed: Vec<_> =
            unmet.iter().filter_map(|it| Some((it.text.clone(), it.file.clone()?))).collect();
        format!("fix: {}", install::command(host, python, &named, &listed))
    };
    let advice = (!all.is_empty()).then(|| format!("{fault}\n  {cure}"));
    Missing { names: unmet.into_iter().map(|it| it.name).collect(), advice }
}
