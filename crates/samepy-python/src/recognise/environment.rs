//! What an interpreter would import and run, from its own word or from its files.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use super::abi::Abi;
use super::owner::Owner;
use crate::{Host, Installation, Interpreter, Target, files};

#[derive(Clone, Debug)]
pub struct Environment {
    pub installation: Installation,
    /// The folders that it imports packages from, those that it installs into first. They need not exist.
    pub package_dirs: Vec<PathBuf>,
    /// Where its packages put their commands.
    pub script_dirs: Vec<PathBuf>,
    /// `sys.path` in its order, less the script's folder.
    pub search_path: Vec<PathBuf>,
    /// The modules that are compiled into it, if it has been asked.
    pub built_in: Option<Vec<String>>,
}

impl Environment {
    pub fn of(python: &Interpreter) -> Self {
        let debian = python.distutils_paths.iter().map(|paths| &paths.platlib);
        let own = [&python.paths.platlib, &python.paths.purelib].into_iter().chain(debian);
        Self {
            installation: python.installation.clone(),
            package_dirs: own.chain(&python.search_path).cloned().collect(),
            script_dirs: python.script_dirs.clone(),
            search_path: python.search_path.clone(),
            built_in: Some(python.built_in.clone()),
        }
    }

    /// Follows `site`'s rules, and starts nothing. `None` where no file describes the installation,
    /// as with PyPy.
    pub fn read(host: &Host, python: &Owner) -> Option<Self> {
        let (base, prefix) = (Path::new(python.base.as_ref()?), python.environment.as_ref()?);
        let (mut installation, prefix) = (installation_in(base, python.abi)?, Path::new(prefix));
        let series = Abi::of(&installation).series()?;
        let is_windows = installation.platform == "win32";
        let stdlib = match is_windows {
            true => base.join("Lib"),
            false => base.join(files::name(installation.paths.stdlib.parent()?)).join(&series),
        };
        let is_debian = installation.paths.purelib.ends_with("dist-packages");
        let sites_of = |prefix: &Path| match is_windows {
            true => vec![prefix.join("Lib/site-packages")],
            false if is_debian && prefix == base => vec![
                prefix.join(format!("local/lib/{series}/dist-packages")),
                prefix.join("lib/python3/dist-packages"),
            ],
            false => [files::name(stdlib.parent().unwrap_or(base)), "lib"]
                .map(|lib| prefix.join(lib).join(&series).join("site-packages"))
                .into(),
        };
        let scripts_of = |prefix: &Path| prefix.join(if is_windows { "Scripts" } else { "bin" });
        let (mut package_dirs, mut script_dirs) = (sites_of(prefix), vec![scripts_of(prefix)]);
        installation.paths.platlib = package_dirs.first()?.clone();
        installation.paths.purelib =
            package_dirs.get(usize::from(!is_windows && !is_debian))?.clone();
        let mut sites = if prefix == base { Vec::new() } else { sites_of(prefix) };
        if sees_shared_packages(prefix) {
            let (user, site) = user_folders(host, &installation, &series);
            sites.extend(host.var("PYTHONNOUSERSITE").is_none().then(|| site.clone()));
            sites.extend(sites_of(base));
            package_dirs.extend(sites_of(base).into_iter().chain([site]));
            script_dirs.extend([base, &user].map(scripts_of));
            script_dirs.extend(is_debian.then(|| base.join("local/bin")));
        }
        let listed: Vec<_> = package_dirs.iter().flat_map(|site| listed_in(site)).collect();
        package_dirs.extend(listed.into_iter().chain(host.folders("PYTHONPATH")));
        let compiled = if is_windows { base.join("DLLs") } else { stdlib.join("lib-dynload") };
        let mut search_path = [host.folders("PYTHONPATH"), vec![stdlib.clone(), compiled]].concat();
        for site in sites {
            let listed = listed_in(&site);
            search_path.extend([site].into_iter().chain(listed));
        }
        (installation.prefix, installation.paths.stdlib) = (prefix.to_owned(), stdlib);
        Some(Self { installation, package_dirs, script_dirs, search_path, built_in: None })
    }

    /// The folder that `import` would load.
    pub fn package(&self, name: &str) -> Option<PathBuf> {
        let name = name.to_lowercase();
        self.package_dirs.iter().map(|it| it.join(&name)).find(|it| it.is_dir())
    }

    pub fn command(&self, name: &str) -> Option<PathBuf> {
        let name = format!("{name}{EXE_SUFFIX}");
        self.script_dirs.iter().map(|it| it.join(&name)).find(|it| it.is_file())
    }
}

/// The only one that suits: `/usr` may hold several.
fn installation_in(base: &Path, abi: Abi) -> Option<Installation> {
    let stdlibs = abi
        .series()
        .into_iter()
        .flat_map(|it| ["lib64", "lib"].map(|lib| base.join(lib).join(&it)));
    let source =
        stdlibs.into_iter().find(|it| it.join("os.py").is_file()).unwrap_or(base.to_owned());
    let mut suiting: Vec<_> =
        Target::all_in(&source).ok()?.into_iter().map(|it| it.installation).collect();
    suiting.retain(|it| Abi::of(it).agrees(abi) && files::same(&it.base_prefix, base));
    // conda and Debian also keep the descriptions of other processors, and of a debug build.
    if suiting.len() > 1 {
        let is_native = |it: &Installation| {
            (it.platform == "darwin") == cfg!(target_os = "macos")
                && it.processor().is_none_or(|it| it == std::env::consts::ARCH)
        };
        suiting.retain(|it| is_native(it) && it.is_debug() == (abi.debug == Some(true)));
    }
    suiting.pop().filter(|_| suiting.is_empty())
}

fn sees_shared_packages(prefix: &Path) -> bool {
    files::text(&prefix.join("pyvenv.cfg")).is_none_or(|config| {
        let mut settings = config.lines().filter_map(|line| line.split_once('='));
        let setting = settings.find(|(name, _)| name.trim() == "include-system-site-packages");
        setting.is_none_or(|(_, value)| value.trim().eq_ignore_ascii_case("true"))
    })
}

/// The prefix of `pip install --user`, and its site folder.
fn user_folders(host: &Host, python: &Installation, series: &str) -> (PathBuf, PathBuf) {
    let chosen = host.path_var("PYTHONUSERBASE");
    let home = host.path_var("HOME").unwrap_or_else(|| host.absolute("~"));
    if python.platform == "win32" {
        let base = chosen.unwrap_or(host.path_var("APPDATA").unwrap_or(home).join("Python"));
        let prefix = base.join(series.replace("python", "Python").replace('.', ""));
        (prefix.clone(), prefix.join("site-packages"))
    } else if python.base_prefix.ancestors().any(|it| files::name(it).ends_with(".framework")) {
        let prefix = chosen.unwrap_or(home.join("Library/Python").join(python.series()));
        (prefix.clone(), prefix.join("lib/python/site-packages"))
    } else {
        let prefix = chosen.unwrap_or(home.join(".local"));
        (prefix.clone(), prefix.join("lib").join(series).join("site-packages"))
    }
}

/// The folders that a site folder's `.pth` files add.
fn listed_in(site: &Path) -> Vec<PathBuf> {
    let mut lists = files::children(site);
    lists.retain(|file| files::name(file).ends_with(".pth") && file.is_file());
    let folders = |text: String| {
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.map(|line| site.join(line)).filter(|it| it.is_dir()).collect::<Vec<_>>()
    };
    lists.iter().filter_map(|file| files::text(file)).flat_map(folders).collect()
}
