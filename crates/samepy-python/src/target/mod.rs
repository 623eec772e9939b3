//! A Python that cannot be started here, described from its files.
//!
//! The files are turned into the report that the probe would give, so both share one layout.

mod config;
mod literal;

use std::path::{Path, PathBuf};

use self::config::Config;
use crate::probe::{self, Report};
use crate::recognise::Abi;
use crate::recognise::layout::is_series_name;
use crate::recognise::path::slashed;
use crate::{Error, Installation, files};

/// An installation, with a path from which [`Installation::read`] gives it alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub source: PathBuf,
    pub installation: Installation,
}

impl Target {
    pub fn read(source: &Path) -> Result<Self, Error> {
        Ok(Self { source: source.to_owned(), installation: Installation::read(source)? })
    }

    /// Every Python in a prefix, a sysroot, a standard library's folder or one describing file.
    pub fn all_in(path: &Path) -> Result<Vec<Self>, Error> {
        let mut targets: Vec<Self> = Vec::new();
        for config in configs(path)? {
            let installation = describe(&config)
                .map_err(|reason| Error::BadTarget { path: config.file.clone(), reason })?;
            let is_known = |known: &Self| {
                known.installation.base_prefix == installation.base_prefix
                    && known.installation.extension_suffix == installation.extension_suffix
            };
            // Debian and conda describe one Python in several files.
            if !targets.iter().any(is_known) {
                targets.push(Self { source: config.file, installation });
            }
        }
        Ok(targets)
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let python = &self.installation;
        let platform = python.soabi_platform();
        write!(f, "{} ({platform}) in {}", python.name(), python.base_prefix.display())
    }
}

impl Installation {
    /// The one Python at `path`, as [`Target::all_in`] takes it. Nothing of it is run.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bad = |reason: String| Error::BadTarget { path: path.to_owned(), reason };
        let mut targets = Target::all_in(path)?;
        if targets.len() > 1 {
            let lines = targets.iter().map(|it| format!("\n  {it}: {}", it.source.display()));
            return Err(bad(format!(
                "it holds {} Pythons; name one by its file:{}",
                targets.len(),
                lines.collect::<String>()
            )));
        }
        targets.pop().map(|target| target.installation).ok_or_else(|| {
            let names: Vec<_> = files::children(path).iter().take(12).map(|it| files::name(it).to_owned()).collect();
            bad(format!(
                "it holds no Python: no lib/python3.*/_sysconfigdata*.py, build-details.json or libs/python3*.lib, in it or in its usr; it has {}",
                if names.is_empty() { "nothing".to_owned() } else { names.join(", ") }
            ))
        })
    }
}

fn configs(path: &Path) -> Result<Vec<Config>, Error> {
    if !path.exists() {
        return Err(Error::BadTarget {
            path: path.to_owned(),
            reason: "it does not exist".to_owned(),
        });
    }
    if path.is_file() {
        return Config::of_file(path);
    }
    if is_series_name(files::name(path)) && !path.join("lib").is_dir() {
        return Config::in_stdlib(path);
    }
    let mut prefixes: Vec<_> =
        ["", "usr", "usr/local"].iter().map(|below| path.join(below)).collect();
    prefixes.extend(files::children(&path.join("opt")));
    for framework in ["", "Python.framework", "Library/Frameworks/Python.framework"] {
        prefixes.extend(files::children(&path.join(framework).join("Versions")));
    }
    let mut configs = Vec::new();
    let mut seen = Vec::new();
    for prefix in prefixes {
        configs.extend(Config::of_windows_prefix(&prefix));
        // `lib` may be a link to `usr/lib`, and conda's `python3.1` is one to `python3.12`.
        let libraries = ["lib", "lib64"].map(|name| prefix.join(name));
        let is_alias =
            |it: &&PathBuf| it.is_symlink() && files::real(it).starts_with(files::real(path));
        let stdlibs =
            libraries.iter().filter(|it| !is_alias(it)).flat_map(|it| files::children(it));
        for stdlib in stdlibs.filter(|it| is_series_name(files::name(it)) && !it.is_symlink()) {
            if !seen.contains(&files::real(&stdlib)) {
                seen.push(files::real(&stdlib));
                configs.extend(Config::in_stdlib(&stdlib)?);
            }
        }
    }
    Ok(configs)
}

fn describe(config: &Config) -> Result<Installation, String> {
    let (base, series, flags) = (&config.base, config.get("VERSION"), config.get("ABIFLAGS"));
    let suffix = config.get("EXT_SUFFIX");
    if series.is_empty() || suffix.is_empty() {
        return Err("it gives no version or no module suffix".to_owned());
    }
    let is_windows = suffix.ends_with(".pyd");
    let mut report = Report::default();
    report.add("implementation", if suffix.contains("pypy") { "pypy" } else { "cpython" });
    report.add(
        "platform",
        match config.get("MACHDEP") {
            _ if is_windows => "win32",
            "" if suffix.contains("darwin") => "darwin",
            "" => "linux",
            named => named,
        },
    );
    report.add("abiflags", flags);
    for key in ["prefix", "base_prefix"] {
        report.add(key, &slashed(base));
    }
    for name in ["EXT_SUFFIX", "LIBS", "MULTIARCH", "PYTHONFRAMEWORK"] {
        report.add(&format!("config.{name}"), config.get(name));
    }
    for name in ["INCLUDEPY", "LIBDIR", "LIBPL"] {
        if let Some(folder) = config.moved(name) {
            report.add(&format!("config.{name}"), &slashed(&folder));
        }
    }
    let usual =
        if is_windows { "include".to_owned() } else { format!("include/python{series}{flags}") };
    let headers = config.moved("INCLUDEPY").filter(|it| it.is_dir()).unwrap_or(base.join(usual));
    report.add("path.include", &slashed(&headers));

    let version = config::definition(&headers.join("patchlevel.h"), "PY_VERSION");
    let version = version.unwrap_or_else(|| format!("{series}.{}", config.patch));
    if !version.starts_with(&format!("{series}.")) {
        return Err(format!("it describes Python {series}, but its headers are {version}'s"));
    }
    let full_version = version.trim_end_matches('+');
    let digits = full_version.split(|c: char| c.is_ascii_alphabetic()).next().unwrap_or_default();
    report.add("version", digits);
    report.add("implementation_version", digits);
    report.add("full_version", full_version);

    // Debian's `pyconfig.h` only picks the one for the compiler's architecture.
    let multiarch = base.join("include").join(config.get("MULTIARCH")).join(files::name(&headers));
    let is_debian = multiarch != headers && multiarch.join("pyconfig.h").is_file();
    let pyconfig = if is_debian { &multiarch } else { &headers }.join("pyconfig.h");
    let size = Some(config.get("SIZEOF_VOID_P").to_owned()).filter(|size| !size.is_empty());
    report.add(
        "pointer_size",
        &size.or_else(|| config::definition(&pyconfig, "SIZEOF_VOID_P")).unwrap_or_default(),
    );

    suffixes(config).iter().for_each(|suffix| report.add("suffix", suffix));

    let stdlib = config.stdlib.strip_prefix(base).map(slashed).unwrap_or_default();
    let sites = match (is_debian, stdlib.replace("lib64/", "lib/")) {
        (true, pure) => {
            let local = format!("local/{pure}/dist-packages");
            vec![local.clone(), local, "lib/python3/dist-packages".to_owned()]
        }
        (false, pure) => vec![format!("{pure}/site-packages"), format!("{stdlib}/site-packages")],
    };
    let home = config.home();
    let folders = [&stdlib, &stdlib].into_iter().chain(&sites);
    for (name, folder) in ["stdlib", "platstdlib", "purelib", "platlib"].iter().zip(folders) {
        report.add(&format!("path.{name}"), &format!("{}/{folder}", home.trim_end_matches('/')));
    }
    for site in sites.iter().rev().map(|site| base.join(site)) {
        report.add("search_path", &slashed(&site));
        if site.join("numpy").is_dir() {
            report.add("package.numpy", &slashed(&site.join("numpy")));
        }
    }

    // An absolute link in a sysroot leads to this machine's own files.
    let root = files::real(base.parent().unwrap_or(base));
    let mut exists = |path: &Path| path.exists() && files::real(path).starts_with(&root);
    let mut installation = probe::installation(&report, &mut exists)?;
    installation.multiarch_include_dir = is_debian.then(|| base.join("include"));
    Ok(installation)
}

/// Those that it imports, in its order. 3.15 brought `abi3t`, and the stable ABI with a platform.
fn suffixes(config: &Config) -> Vec<String> {
    let own = config.get("EXT_SUFFIX");
    if own.ends_with(".pyd") {
        return vec![own.to_owned(), ".pyd".to_owned()];
    }
    let has_gil = !config.get("ABIFLAGS").contains('t');
    let mut stable = Vec::from_iter(has_gil.then(|| ".abi3.so".to_owned()));
    if Abi::of_version(config.get("VERSION")).version >= Some((3, 15)) {
        if let Some(listed) = config.listed_suffixes() {
            return listed;
        }
        let platform = own.splitn(3, '-').nth(2);
        let both = |tag| {
            platform.map(|it| format!(".{tag}-{it}")).into_iter().chain([format!(".{tag}.so")])
        };
        stable = has_gil.then_some("abi3").into_iter().chain(["abi3t"]).flat_map(both).collect();
    }
    [vec![own.to_owned()], stable, vec![".so".to_owned()]].concat()
}
