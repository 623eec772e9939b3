//! The PEP 514 registry, the `py` launcher and the Store's stubs.

use std::path::PathBuf;

use super::Candidate;
use crate::{Host, Origin, files};

pub(super) fn candidates(host: &Host) -> Vec<Candidate> {
    if !cfg!(windows) {
        return Vec::new();
    }
    let mut found =
        Candidate::all(Origin::Registry, registry().iter().filter_map(Registered::executable));
    // The launcher also knows the runtimes of the install manager, which need not register.
    let listing =
        host.command("py").arg("-0p").output().map(|output| output.stdout).unwrap_or_default();
    found.extend(Candidate::all(
        Origin::Launcher,
        launcher_paths(&String::from_utf8_lossy(&listing)),
    ));
    found
}

/// One `Software\Python\<company>\<tag>\InstallPath` key.
struct Registered {
    company: String,
    folder: Option<String>,
    executable_path: Option<String>,
}

impl Registered {
    fn executable(&self) -> Option<PathBuf> {
        // PEP 514 gives a default for python.org's releases alone, and reserves `PyLauncher`.
        // It ignores the case of a company's name.
        let path = match (self.company.to_ascii_lowercase().as_str(), &self.executable_path) {
            ("pylauncher", _) => return None,
            (_, Some(path)) => path.clone(),
            ("pythoncore", None) => {
                format!("{}\\python.exe", self.folder.as_ref()?.trim_end_matches('\\'))
            }
            (_, None) => return None,
        };
        Some(path.into())
    }
}

#[cfg(windows)]
fn registry() -> Vec<Registered> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

    fn subkeys(key: &Key) -> Vec<(String, Key)> {
        key.keys()
            .into_iter()
            .flatten()
            .filter_map(|name| key.open(&name).ok().map(|subkey| (name, subkey)))
            .collect()
    }
    let roots = [
        CURRENT_USER.open(r"Software\Python"),
        LOCAL_MACHINE.open(r"Software\Python"),
        LOCAL_MACHINE.open(r"Software\WOW6432Node\Python"),
    ];
    let mut found = Vec::new();
    for (company, key) in roots.iter().flatten().flat_map(subkeys) {
        for paths in subkeys(&key).iter().filter_map(|(_, tag)| tag.open("InstallPath").ok()) {
            found.push(Registered {
                company: company.clone(),
                folder: paths.get_string("").ok(),
                executable_path: paths.get_string("ExecutablePath").ok(),
            });
        }
    }
    found
}

#[cfg(not(windows))]
fn registry() -> Vec<Registered> {
    Vec::new()
}

/// Reads `py -0p`: a tag, perhaps a `*` before or after, and a path that may hold blanks.
fn launcher_paths(listing: &str) -> Vec<PathBuf> {
    let path = |line: &str| {
        let on_share = line.find(r" \\").map(|blank| blank + 1);
        let start = on_share.or_else(|| line.find(":\\")?.checked_sub(1))?;
        Some(line.get(start..)?.trim_end_matches([' ', '*']).into())
    };
    listing
        .lines()
        .filter(|line| line.trim_start().starts_with(['-', '*']))
        .filter_map(path)
        .collect()
}

/// Until the Store's Python is installed beside it, `WindowsApps\python.exe` only opens the Store.
pub(super) fn is_store_stub(path: &str, neighbours: impl FnOnce() -> Vec<PathBuf>) -> bool {
    let path = path.to_ascii_lowercase().replace('\\', "/");
    let is_alias =
        path.rsplit_once('/').is_some_and(|(folder, _)| folder.ends_with("/microsoft/windowsapps"));
    is_alias
        && !neighbours()
            .iter()
            .any(|entry| files::name(entry).starts_with("PythonSoftwareFoundation."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registry_defaults() {
        let executable = |company: &str, path: Option<&str>| {
            let folder = Some(r"C:\Python312\".to_owned());
            Registered {
                company: company.to_owned(),
                folder,
                executable_path: path.map(str::to_owned),
            }
            .executable()
        };
        assert_eq!(executable("PythonCore", None), Some(r"C:\Python312\python.exe".into()));
        assert_eq!(executable("Astral", Some(r"D:\py.exe")), Some(r"D:\py.exe".into()));
        assert_eq!(executable("PYTHONCORE", None), executable("PythonCore", None));
        assert_eq!(executable("Astral", None), None);
        assert_eq!(executable("PyLauncher", Some(r"D:\py.exe")), None);
    }

    #[test]
    fn launcher_listings_old_and_new() {
        let listing = "Installed Pythons found by C:\\Windows\\py.exe\r\n -V:3.13t *       C:\\Program Files\\Python313\\python3.13t.exe\r\n -3.7-64        C:\\Python37\\python.exe *\r\n";
        let expected = [r"C:\Program Files\Python313\python3.13t.exe", r"C:\Python37\python.exe"];
        assert_eq!(launcher_paths(listing), expected.map(PathBuf::from));
    }

    #[test]
    fn the_install_managers_listing() {
        let listing = [
            r"  *               D:\venv\Scripts\python.exe",
            r" -V:3.14[-64]     \\server\me\pythoncore-3.14-64\python.exe",
            r" -V:Astral\CPython3.12.1 C:\uv\python.exe",
        ];
        let expected = [
            r"D:\venv\Scripts\python.exe",
            r"\\server\me\pythoncore-3.14-64\python.exe",
            r"C:\uv\python.exe",
        ];
        assert_eq!(launcher_paths(&listing.join("\r\n")), expected.map(PathBuf::from));
    }

    #[test]
    fn store_stubs() {
        let alias = r"C:\Users\me\AppData\Local\Microsoft\WindowsApps\python3.exe";
        assert!(is_store_stub(alias, || vec![
            "Microsoft.DesktopAppInstaller_8wekyb3d8bbwe".into()
        ]));
        assert!(!is_store_stub(alias, || vec![
            "PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0".into()
        ]));
        assert!(!is_store_stub(r"C:\Python312\python.exe", Vec::new));
    }
}
