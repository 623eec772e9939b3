//! Probe results on disk. An entry is served only while every file that it came from is unchanged,
//! and any failure here just means another probe.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::files::{self, is_site};
use crate::{Host, Interpreter};

/// What reaches the probe from the environment.
const VARIABLES: [&str; 11] = [
    "HOME",
    "APPDATA",
    "PYTHONUSERBASE",
    "PYTHONNOUSERSITE",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "DEB_PYTHON_INSTALL_LAYOUT",
    "RPM_BUILD_ROOT",
    "_PYTHON_SYSCONFIGDATA_PATH",
    "_PYTHON_HOST_PLATFORM",
    "_PYTHON_SYSCONFIGDATA_NAME",
];

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Stamp {
    File {
        modified: SystemTime,
        size: u64,
        /// The inode and its change time: package managers preserve `modified`.
        identity: (u64, i64, i64),
    },
    /// A digest of the names in a folder of packages. Its date also changes when Python writes bytecode.
    Packages(String),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        if is_site(path) {
            let mut names = files::children(path);
            names.retain(|name| !name.ends_with("__pycache__"));
            return Some(Self::Packages(files::digest(names)));
        }
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Some(Self::File { modified: metadata.modified().ok()?, size: metadata.len(), identity })
    }
}

pub(super) type Stamps = Vec<(PathBuf, Option<Stamp>)>;

pub(super) fn stamps(mut paths: Vec<PathBuf>) -> Stamps {
    paths.sort();
    paths.dedup();
    paths.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect()
}

pub(super) struct Entry {
    file: Option<PathBuf>,
}

impl Entry {
    pub fn of(host: &Host, executable: &Path) -> Self {
        // The key holds the format's version: another release reads other files.
        let program = (2, env!("CARGO_PKG_VERSION"), super::start::SCRIPT);
        let key = files::digest((
            program,
            executable,
            host.folders("PYTHONPATH"),
            VARIABLES.map(|name| host.var(name)),
        ));
        Self { file: host.cache_dir().map(|folder| folder.join("probes").join(key)) }
    }

    pub fn load(&self) -> Option<Interpreter> {
        let text = std::fs::read_to_string(self.file.as_ref()?).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        let (python, stamps): (Interpreter, Stamps) = serde_json::from_str(json).ok()?;
        let is_current = stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp);
        (is_current && checksum == files::digest(json)).then_some(python)
    }

    pub fn store(&self, python: &Interpreter, stamps: Stamps, started: SystemTime) {
        // What changed while the probe ran may have been seen in either state.
        let during = started..=SystemTime::now();
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified());
        if stamps.iter().any(|(path, _)| modified(path).is_ok_and(|time| during.contains(&time))) {
            return;
        }
        if let (Some(file), Ok(json)) = (&self.file, serde_json::to_string(&(python, stamps))) {
            files::write(file, format!("{}\n{json}", files::digest(&json)).as_bytes()).ok();
        }
    }
}
