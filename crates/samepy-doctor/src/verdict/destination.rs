//! Where modules and packages are installed, and whether their Python will look there.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use samepy_python::recognise::path::{self, file_name, parent, slashed};
use samepy_python::recognise::{Abi, interpreter_in, layout};
use samepy_python::{Installation, files};
use samepy_report::{Finding, Severity};

use super::Build;
use super::origin::Origin;
use crate::machine::Python;
use crate::report::{distinct, explained, listed};
use crate::rules;
use crate::targets::install::{Installed, is_module_name};

const CURE: &str = "work the folder out from this Python: run `samepy init`, call `samepy_site_dir(site)`, and install to ${site}";

/// Where a Python looks for packages, as far as that is known.
#[derive(Default)]
pub struct Home {
    described: String,
    abi: Abi,
    prefix: Option<String>,
    /// The site folders that it is known to search, the one for modules first.
    searched: Vec<String>,
    /// Its standard library, if that can be read.
    stdlib: Option<String>,
    is_debian: OnceCell<bool>,
    is_windows: bool,
    is_local: bool,
    /// The install prefix, if the user chose it.
    chosen_prefix: Option<String>,
    /// In a cross build, the site folders of the Python that runs here.
    build_machines: Vec<String>,
}

pub fn check(build: &Build) -> Vec<Finding> {
    let rules = &build.generated.install;
    if rules.installed.is_empty() {
        return Vec::new();
    }
    let mut home = match build.target {
        Some(target) => Home::of_target(target),
        None if build.is_cross => {
            Home { described: "the target's Python".to_owned(), ..Home::default() }
        }
        None => Home::of(build.python, build.tree.is_local),
    };
    if build.is_cross {
        // A system's own folders are the target's too, under DESTDIR.
        let own = Home::of(build.python, build.tree.is_local).searched;
        home.build_machines =
            own.into_iter().filter(|site| !path::is_inside(site, "/usr")).collect();
    }
    home.chosen_prefix = is_chosen(build, &rules.prefix).then(|| home.resolved(&rules.prefix));
    let mut findings = home.judge(&rules.installed, Some(build));
    findings.extend(scripts(build, &rules.installed));
    findings
}

/// The line or the cache entry that names a folder: whole, below the prefix, or by its end. It may go
/// on to name a destination inside.
fn source_of(build: &Build, folder: &str) -> Option<String> {
    let below_prefix = folder.strip_prefix(&build.generated.install.prefix);
    let mut spellings = vec![folder.to_owned()];
    spellings.extend(below_prefix.and_then(|it| it.strip_prefix('/')).map(str::to_owned));
    if build.python.probed.iter().any(|it| path::same_folder(&slashed(&it.paths.platlib), folder)) {
        let names = ["Python3_SITEARCH", "Python_SITEARCH", "Python3_SITELIB", "Python_SITELIB"];
        spellings.extend(names.map(|name| format!("${{{name}}}")));
    }
    if layout::site_folder(folder).is_some() {
        spellings.push(format!("/{}", file_name(folder)));
    }
    let installed = build.generated.install.installed.iter();
    let insides =
        distinct(installed.filter_map(|it| it.destination.strip_prefix(folder)).take(100));
    let ends = || [""].into_iter().chain(insides.iter().copied().filter(|it| it.starts_with('/')));
    let spellings: Vec<_> =
        spellings.iter().flat_map(|start| ends().map(move |end| format!("{start}{end}"))).collect();
    let mut origin = Origin::of(build, &spellings.iter().map(String::as_str).collect::<Vec<_>>());
    // Other entries merely lie in a site folder, as a package's does.
    origin.entries.retain(|(entry, spelling)| {
        entry.kind != "INTERNAL" && entry.value.trim_end_matches('/') == spelling
    });
    origin.written.take_if(|written| written.package.is_some());
    (origin.written.is_some() || !origin.entries.is_empty())
        .then(|| format!("the folder comes from {origin}"))
}

/// A project may change the default itself, and then gives the entry a help text of its own.
fn is_chosen(build: &Build, prefix: &str) -> bool {
    let is_default = matches!(prefix, "" | "/usr/local")
        || prefix.get(1..).is_some_and(|it| it.starts_with(":/Program Files"));
    let is_users = |help: &str| {
        help.contains("Install path prefix, prepended") || help.contains("on the command line")
    };
    let text = || files::text(&build.tree.folder.join(samepy_cmake::cache::FILE_NAME));
    let help = || {
        Some(
            text()?
                .lines()
                .nth(build.tree.cache.entry("CMAKE_INSTALL_PREFIX")?.line.checked_sub(2)?)?
                .to_owned(),
        )
    };
    let is_cached = build
        .tree
        .cache
        .value("CMAKE_INSTALL_PREFIX")
        .is_some_and(|it| path::same_folder(it, prefix));
    !is_default && is_cached && help().is_some_and(|help| is_users(&help))
}

impl Home {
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
        if let Some(probed) = &python.probed {
            let debian = probed.distutils_paths.iter().map(|paths| &paths.platlib);
            let sites = [&probed.paths.platlib, &probed.paths.purelib]
                .into_iter()
                .chain(debian)
                .chain(&probed.search_path);
            home.searched = distinct(
                sites.filter(|it| files::is_site(it)).map(|it| home.resolved(&slashed(it))),
            );
            home.stdlib = Some(slashed(&probed.paths.stdlib));
            home.is_windows = probed.platform == "win32" && probed.paths.stdlib.ends_with("Lib");
        } else if let Some(base) = python.base.as_ref().filter(|_| is_local) {
            home.stdlib = home.series().map(|series| format!("{base}/lib/{series}"));
        }
        home
    }

    /// Its paths are those of another machine.
    fn of_target(python: &Installation) -> Self {
        let searched =
            distinct([&python.paths.platlib, &python.paths.purelib].map(|it| slashed(it)));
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
    fn resolved(&self, folder: &str) -> String {
        let existing = path::ancestors(folder).find(|it| self.is_local && Path::new(it).exists());
        existing
            .map_or(folder.to_owned(), |it| format!("{}{}", path::real(it), &folder[it.len()..]))
    }

    /// `python3.14t`, as its folder in `lib` is named.
    fn series(&self) -> Option<String> {
        let (major, minor) = self.abi.version?;
        let name = if self.abi.implementation == Some(samepy_python::Implementation::PyPy) {
            "pypy"
        } else {
            "python"
        };
        Some(format!(
            "{name}{major}.{minor}{}",
            if self.abi.free_threaded == Some(true) { "t" } else { "" }
        ))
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

    /// For files that are where they are on purpose, as those of a tree that is named.
    pub fn judge_in_place(mut self, installed: &[Installed]) -> Vec<Finding> {
        self.is_local = false;
        let mut findings = self.judge(installed, None);
        findings.retain(Finding::fails);
        findings
    }

    /// `build` is given where these are its rules, and nothing has been installed yet.
    pub fn judge(&self, installed: &[Installed], build: Option<&Build>) -> Vec<Finding> {
        let mut folders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for it in installed.iter().filter(|it| !it.is_program) {
            // A package is judged by the site folder that it goes into.
            let folder = layout::site_folder(&it.destination).unwrap_or(&it.destination);
            let inside = it.destination[folder.len()..].split('/').nth(1);
            let name = inside.unwrap_or(file_name(it.file.trim_end_matches('/')));
            folders.entry(folder.to_owned()).or_default().push(name);
        }
        folders.retain(|folder, _| !layout::is_python2(parent(folder)));
        let finding = |(folder, names): (&String, &Vec<&str>)| {
            let names = distinct(names.iter().map(|name| format!("`{name}`")));
            let verb = match (build, names.len()) {
                (Some(_), _) => "will be",
                (None, 1) => "is",
                (None, _) => "are",
            };
            let (severity, predicate, help) = self.fault(&self.resolved(folder))?;
            let message = format!("{} {verb} installed in {folder}, {predicate}", listed(&names));
            let finding = Finding::new(rules::DESTINATION, severity, message).help(help);
            let cause = build.filter(|_| finding.fails()).and_then(|it| source_of(it, folder));
            Some(explained(finding, cause.as_slice(), None))
        };
        // A package's modules may lie in dozens of folders.
        let (mut findings, mut note) = (Vec::new(), None);
        for finding in folders.iter().filter_map(finding) {
            match finding.fails() {
                true => findings.push(finding),
                false => note = note.or(Some(finding)),
            }
            if findings.len() == 8 {
                break;
            }
        }
        findings.extend(note);
        findings
    }

    fn fault(&self, folder: &str) -> Option<(Severity, String, String)> {
        let python = &self.described;
        let warning =
            |predicate: String, help: &str| Some((Severity::Warning, predicate, help.to_owned()));
        let is_site = layout::site_folder(folder).is_some();
        if self.build_machines.iter().any(|site| path::same_folder(site, folder))
            && !self.searches(folder)
        {
            return warning(
                "which belongs to the build machine's Python, and not to the target's".to_owned(),
                CURE,
            );
        }
        if is_site && !self.searches(folder) {
            let prefix = layout::site_prefix(folder).unwrap_or(parent(folder));
            let proper = self
                .searched
                .first()
                .map(|site| format!("; it searches {site}"))
                .unwrap_or_default();
            if self.is_other_environment(prefix) {
                return warning(
                    format!("which belongs to another environment than {python}"),
                    CURE,
                );
            } else if let Some(slip) = self.misspelling(folder) {
                return warning(
                    format!("which {python} never searches: {slip}"),
                    &format!("{CURE}{proper}"),
                );
            } else if self.is_own_prefix(prefix) && !self.searched.is_empty() {
                return warning(
                    format!("which {python} never searches"),
                    &format!("{CURE}{proper}"),
                );
            }
        }
        if let Some(chosen) =
            self.chosen_prefix.as_ref().filter(|prefix| !path::is_inside(folder, prefix))
        {
            let help = format!("the destination is absolute, as Python3_SITEARCH is; {CURE}");
            return warning(format!("outside the install prefix that was chosen, {chosen}"), &help);
        }
        let own = self
            .prefix
            .as_ref()
            .filter(|_| is_site)
            .map(|prefix| format!(", or install with --prefix {prefix}"));
        let place =
            if is_site { folder } else { "that folder, or the one that holds its package," };
        let help = format!(
            "to import it from there, put {place} on PYTHONPATH{}",
            own.unwrap_or_default()
        );
        let is_known = self.prefix.is_some()
            && !self.searches(folder)
            && (!self.searched.is_empty() || !is_site);
        is_known.then(|| (Severity::Note, format!("where {python} does not look by itself"), help))
    }

    /// `site` adds only the folders that exist, so `sys.path` today does not show them all.
    fn searches(&self, folder: &str) -> bool {
        let series = self.series().unwrap_or_default();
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
    fn is_own_prefix(&self, prefix: &str) -> bool {
        self.prefix.as_ref().is_some_and(|own| {
            path::same_folder(own, prefix)
                || (own != "/usr" && path::same_folder(&format!("{own}/local"), prefix))
        })
    }

    /// A Python that happens to live in `/usr/local`, or in the chosen prefix, does not make a proper
    /// layout there unsound.
    fn is_other_environment(&self, prefix: &str) -> bool {
        let has = |name: &str| Path::new(prefix).join(name).exists();
        let is_install_prefix =
            prefix == "/usr/local" || self.chosen_prefix.as_deref() == Some(prefix);
        self.is_local
            && !self.is_own_prefix(prefix)
            && (has("pyvenv.cfg")
                || has("conda-meta")
                || (!is_install_prefix && interpreter_in(Path::new(prefix)).is_some()))
    }

    fn misspelling(&self, site: &str) -> Option<String> {
        let name = file_name(parent(site));
        let is_dist = site.ends_with("dist-packages");
        // A program may keep a site folder of its own anywhere.
        if self.is_windows
            || !(name.starts_with("python") || name.starts_with("pypy"))
            || !matches!(file_name(parent(parent(site))), "lib" | "lib64")
        {
            return None;
        }
        let series = self.series()?;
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

/// An installed script whose first line may start another Python than the modules are for.
fn scripts(build: &Build, installed: &[Installed]) -> Option<Finding> {
    let is_locked =
        |it: &&Installed| is_module_name(file_name(&it.file)) && !it.file.contains(".abi3");
    let own = build.own.as_ref().filter(|_| build.tree.is_local)?;
    let modules = installed
        .iter()
        .filter(is_locked)
        .take(8)
        .map(|it| format!("{}/{}", it.destination, file_name(&it.file)));
    let programs = installed.iter().filter(|it| it.is_program).take(200);
    modules.into_iter().find_map(|module| {
        programs.clone().find_map(|it| crate::script::note(Path::new(&it.file), &module, own))
    })
}
