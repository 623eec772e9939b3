//! Where a Python looks for packages.

use std::cell::OnceCell;
use std::path::Path;

use itertools::Itertools;
use samepy_python::recognise::path::{self, file_name, parent, slashed};
use samepy_python::recognise::{Abi, interpreter_in, layout};
use samepy_python::{Installation, files};

use crate::machine::Python;

/// As far as it is known.
#[derive(Default)]
pub struct Home {
    pub described: String,
    abi: Abi,
    pub prefix: Option<String>,
    /// The site folders that it is known to search, the one for modules first.
    pub searched: Vec<String>,
    /// Its standard library, if that can be read.
    stdlib: Option<String>,
    is_debian: OnceCell<bool>,
    is_windows: bool,
    pub is_local: bool,
    /// The install prefix, if the user chose it.
    pub chosen_prefix: Option<String>,
    /// In a cross build, the site folders of the Python that runs here.
    pub build_machines: Vec<String>,
}

impl Home {
    /// That of a cross build with no target Python.
    pub fn unknown() -> Self {
        Self { described: "the target's Python".to_owned(), ..Self::default() }
    }

    pub fn of(python: &Python, is_local: bool) -> Self {
        let prefix = python.environment.clone().or(python.base.clone());
        let is_windows = prefix.as_ref().is_some_and(|it| !it.starts_with('/'));
        let mut home = Self {
            described: python.described(),
            abi: python.abi,
            prefix,
            is_windows,
            is_local,
            ..Self::default()
        };
        if let Some(details) = &python.details {
            let sites = details.package_dirs.iter().filter(|it| files::is_site(it));
            home.searched = sites.map(|it| home.resolved(&slashed(it))).unique().collect();
            let installation = &details.installation;
            home.stdlib = Some(slashed(&installation.paths.stdlib));
            home.is_windows =
                installation.platform == "win32" && installation.paths.stdlib.ends_with("Lib");
        } else if let Some(base) = python.base.as_ref().filter(|_| is_local) {
            home.stdlib = home.abi.series().map(|series| format!("{base}/lib/{series}"));
        }
        home
    }

    /// Its paths are those of another machine.
    pub fn of_target(python: &Installation) -> Self {
        let searched = [&python.paths.platlib, &python.paths.purelib]
            .iter()
            .map(|it| slashed(it))
            .unique()
            .collect_vec();
        let is_debian = searched.iter().any(|site| site.ends_with("dist-packages"));
        Self {
            described: format!("the target's {}", python.name()),
            abi: Abi::of(python),
            prefix: parent(&slashed(&python.paths.stdlib)).strip_suffix("/lib").map(str::to_owned),
            is_debian: is_debian.into(),
            is_windows: python.platform == "win32",
            searched,
            ..Self::default()
        }
    }

    /// A destination need not exist yet, but the links that lead to it do.
    pub fn resolved(&self, folder: &str) -> String {
        let existing = path::ancestors(folder).find(|it| self.is_local && Path::new(it).exists());
        existing
            .map_or(folder.to_owned(), |it| format!("{}{}", path::real(it), &folder[it.len()..]))
    }

    /// Debian patches `site` to search `dist-packages`, in venvs too. Unless that can be read, the
    /// system's Python may be Debian's.
    fn is_debian(&self) -> bool {
        *self.is_debian.get_or_init(|| {
            match self.stdlib.as_ref().and_then(|it| files::text(&Path::new(it).join("site.py"))) {
                Some(site) => site.contains("dist-packages"),
                None => self.prefix.as_deref().is_none_or(|prefix| matches!(prefix, "/usr" | "")),
            }
        })
    }

    /// `site` adds only the folders that exist, so `sys.path` today does not show them all.
    pub fn searches(&self, folder: &str) -> bool {
        let series = self.abi.series().unwrap_or_default();
        let is_at = |rest: &str| {
            self.prefix
                .as_ref()
                .is_some_and(|it| path::same_folder(&format!("{it}/{rest}"), folder))
        };
        let debians = [
            "lib/python3/dist-packages".to_owned(),
            format!("lib/{series}/dist-packages"),
            format!("local/lib/{series}/dist-packages"),
        ];
        self.searched.iter().any(|site| path::is_inside(folder, site))
            || (debians.iter().any(|rest| is_at(rest)) && self.is_debian())
            || (self.searched.is_empty()
                && is_at(&format!("lib/{series}/site-packages"))
                && !self.is_windows)
            || (self.is_windows && is_at("Lib/site-packages"))
            || folder.ends_with(&format!("/.local/lib/{series}/site-packages"))
    }

    /// Debian's `sysconfig` puts `local` after any prefix.
    pub fn is_own_prefix(&self, prefix: &str) -> bool {
        self.prefix.as_ref().is_some_and(|own| {
            path::same_folder(own, prefix)
                || (own != "/usr" && path::same_folder(&format!("{own}/local"), prefix))
        })
    }

    /// A Python that happens to live in `/usr/local`, or in the chosen prefix, does not make a proper
    /// layout there unsound.
    pub fn is_other_environment(&self, prefix: &str) -> bool {
        let has = |name: &str| Path::new(prefix).join(name).exists();
        let is_install_prefix =
            prefix == "/usr/local" || self.chosen_prefix.as_deref() == Some(prefix);
        self.is_local
            && !self.is_own_prefix(prefix)
            && (has("pyvenv.cfg")
                || has("conda-meta")
                || (!is_install_prefix && interpreter_in(Path::new(prefix)).is_some()))
    }

    pub fn misspelling(&self, site: &str) -> Option<String> {
        let name = file_name(parent(site));
        let is_dist = site.ends_with("dist-packages");
        // A program may keep a site folder of its own anywhere.
        if self.is_windows
            || !(name.starts_with("python") || name.starts_with("pypy"))
            || !matches!(file_name(parent(parent(site))), "lib" | "lib64")
        {
            return None;
        }
        let series = self.abi.series()?;
        let is_series =
            name == series || (self.abi.free_threaded.is_none() && name == format!("{series}t"));
        if site.contains("/local/local/lib") {
            Some("`local` is doubled, because Debian's sysconfig adds it to the prefix".to_owned())
        } else if is_dist && !self.is_debian() {
            Some("only Debian's Python has `dist-packages`".to_owned())
        } else if is_series || (is_dist && name == "python3") {
            None
        } else if layout::is_series_name(name) {
            Some(format!("`{name}` is another Python's, and its own is `{series}`"))
        } else {
            Some(format!("`{name}` lacks the version, and should be `{series}`"))
        }
    }
}
