//! After a switch or an upgrade, has the build redo what it made with the old Python or package.
//!
//! A build tool goes by commands and dates. A new Python may have the old one's path, and installers
//! keep the dates that files have in their caches, so neither shows the change.

mod checks;
mod outputs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use samepy_cmake::cache::Cache;
use samepy_python::{Host, files};
use serde::{Deserialize, Serialize};

use crate::pin::FOLDER;
use crate::{Choice, Error, Pin, facts, stale};

/// What the last configure had.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Inventory {
    python: String,
    /// Each with its version.
    packages: BTreeSet<String>,
}

impl Inventory {
    fn of(choice: &Choice) -> Self {
        let packages = choice.python.distributions().into_iter();
        Self {
            python: facts::identity(&choice.python, choice.target()),
            packages: packages.map(|it| format!("{} {}", it.name, it.version)).collect(),
        }
    }

    fn file(build: &Path) -> PathBuf {
        build.join(FOLDER).join("inventory.json")
    }

    fn load(build: &Path) -> Option<Self> {
        serde_json::from_str(&files::text(&Self::file(build))?).ok()
    }

    /// Nothing was made with a package that has only now been installed.
    fn is_outdated_by(&self, now: &Self) -> bool {
        self.python != now.python || !self.packages.is_subset(&now.packages)
    }
}

/// Comes before a configure. Returns the cache entries that must go, so that their checks run again.
pub(crate) fn prepare(
    host: &Host,
    build: &Path,
    cache: &Cache,
    pin: &Pin,
) -> Result<Vec<String>, Error> {
    let (last, now) = (Inventory::load(build), Inventory::of(&pin.choice));
    if last.as_ref() == Some(&now) {
        return Ok(Vec::new());
    }
    let is_outdated = match last {
        Some(last) => last.is_outdated_by(&now),
        None => stale::is_switch(cache, &pin.choice),
    };
    let mut entries = Vec::new();
    if is_outdated {
        outputs::outdate(host, build, pin).map_err(Error::writing(build))?;
        entries = checks::that_used_python(build, cache);
    }
    let file = Inventory::file(build);
    files::write(&file, &serde_json::to_vec(&now).unwrap_or_default())
        .map_err(Error::writing(&file))?;
    Ok(entries)
}

/// Comes before a build, and makes it start with a configure if there is something to redo.
pub(crate) fn configure_first_if_due(build: &Path, pin: &Pin) {
    if Inventory::load(build).is_some_and(|it| it.is_outdated_by(&Inventory::of(&pin.choice))) {
        // A directory that can't be written can't be built either, and the build tool will say so.
        let facts = std::fs::File::options().append(true).open(pin.folder.join("facts.cmake"));
        facts.and_then(|file| file.set_modified(std::time::SystemTime::now())).ok();
    }
}
