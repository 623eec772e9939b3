//! Where an installation's headers and libraries may be, best first. Pure: it touches no file.

use std::path::{Path, PathBuf};

use super::report::Report;
use crate::Paths;

pub(super) struct Layout<'a> {
    report: &'a Report,
    base: PathBuf,
    /// `3.12`.
    series: &'a str,
    pub abi_flags: String,
}

impl<'a> Layout<'a> {
    pub fn new(report: &'a Report) -> Self {
        let derived = || {
            // Windows has no `sys.abiflags`.
            let threading = if report.text("config.Py_GIL_DISABLED") == "1" { "t" } else { "" };
            let debug = if report.text("debug") == "True" { "d" } else { "" };
            format!("{threading}{debug}")
        };
        Self {
            report,
            base: report.path("base_prefix"),
            series: report.text("version").rsplit_once('.').map_or("", |(series, _)| series),
            abi_flags: report.all("abiflags").next().map_or_else(derived, str::to_owned),
        }
    }

    pub fn extension_suffix(&self) -> &str {
        // Before 3.8.7, Windows reports a bare `.pyd`; the importer's list has the tagged one.
        match self.report.text("config.EXT_SUFFIX") {
            "" | ".pyd" => self.report.text("suffix"),
            suffix => suffix,
        }
    }

    pub fn paths(&self) -> Paths {
        let path = |name: &str| self.report.path(&format!("path.{name}"));
        Paths {
            stdlib: path("stdlib"),
            platstdlib: path("platstdlib"),
            purelib: path("purelib"),
            platlib: path("platlib"),
        }
    }

    /// Worked out rather than asked for: importing setuptools' copy of `distutils` takes 100 ms.
    pub fn distutils_paths(&self) -> Option<Paths> {
        let Paths { stdlib, purelib, platlib, .. } = self.paths();
        let debian =
            Some(self.report.path("prefix").join("lib/python3/dist-packages")).filter(|folder| {
                self.report.path("prefix") == self.base
                    && self.report.paths("search_path").contains(folder)
            });
        (self.report.text("distutils") == "True").then(|| Paths {
            platstdlib: stdlib.clone(),
            stdlib,
            purelib: debian.clone().unwrap_or(purelib),
            platlib: debian.unwrap_or(platlib),
        })
    }

    pub fn include_dirs(&self) -> Vec<PathBuf> {
        // Debian's default scheme names /usr/local/include, which is empty.
        let reported = self.report.path("path.include");
        [reported]
            .into_iter()
            .chain(self.configured("INCLUDEPY"))
            .chain([self.base.join("include")])
            .collect()
    }

    pub fn shared_libraries(&self) -> Vec<PathBuf> {
        if self.is_pypy() {
            let stem = format!("libpypy{}-c", self.series);
            let names = [format!("{stem}.so"), format!("{stem}.dylib"), "libpypy3-c.so".to_owned()];
            let folders = [self.base.join("lib"), self.base.join("bin")];
            return within(&folders, &names)
                .into_iter()
                .chain(self.import_library(&self.series.replace('.', "")))
                .collect();
        }
        if let Some(library) = self.import_library(&self.series.replace('.', "")) {
            return vec![library];
        }
        // conda's sysconfig names a static library that it does not ship, and omits the shared one that it does.
        let extension = if self.report.text("platform") == "darwin" { "dylib" } else { "so" };
        let mut names = vec![format!("{}.{extension}", self.stem())];
        // MinGW's and Cygwin's import library.
        names.push(format!("{}.dll.a", self.stem()));
        let mut files = within(&self.library_dirs(), &names);
        let framework = self.report.all("config.PYTHONFRAMEWORK").filter(|name| !name.is_empty());
        files.extend(framework.map(|name| self.base.join(name)));
        files
    }

    pub fn static_libraries(&self) -> Vec<PathBuf> {
        let folders: Vec<_> =
            self.library_dirs().into_iter().chain(self.configured("LIBPL")).collect();
        if self.is_pypy() { Vec::new() } else { within(&folders, &[format!("{}.a", self.stem())]) }
    }

    pub fn stable_abi_libraries(&self) -> Vec<PathBuf> {
        match self.import_library("3") {
            Some(library) => vec![library],
            None => within(&self.library_dirs(), &["libpython3.so".to_owned()]),
        }
    }

    fn is_pypy(&self) -> bool {
        self.report.text("implementation") == "pypy"
    }

    fn stem(&self) -> String {
        format!("libpython{}{}", self.series, self.abi_flags)
    }

    /// `libs/python314t_d.lib`, on Windows builds other than MinGW's, which have a `LIBPL`.
    fn import_library(&self, version: &str) -> Option<PathBuf> {
        let is_msvc =
            self.report.text("platform") == "win32" && self.report.text("config.LIBPL").is_empty();
        is_msvc.then(|| {
            self.base
                .join("libs")
                .join(format!("python{version}{}.lib", self.abi_flags.replace('d', "_d")))
        })
    }

    fn library_dirs(&self) -> Vec<PathBuf> {
        let libdir = self.configured("LIBDIR");
        let multiarch =
            libdir.as_ref().map(|folder| folder.join(self.report.text("config.MULTIARCH")));
        let mut folders: Vec<_> =
            multiarch.into_iter().chain(libdir).chain([self.base.join("lib")]).collect();
        folders.dedup();
        folders
    }

    /// A folder from the time of the build. After a move it is stale, or worse, another installation's.
    fn configured(&self, name: &str) -> Option<PathBuf> {
        let folder =
            Path::new(self.report.all(&format!("config.{name}")).find(|value| !value.is_empty())?);
        if folder.starts_with(&self.base) {
            return Some(folder.to_owned());
        }
        Some(
            folder
                .strip_prefix(self.report.text("config.prefix"))
                .map_or_else(|_| folder.to_owned(), |rest| self.base.join(rest)),
        )
    }
}

fn within(folders: &[PathBuf], names: &[String]) -> Vec<PathBuf> {
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The headers, shared library and suffix that are chosen when just `present` exist.
    fn choose(report: &str, present: &[&str]) -> [String; 3] {
        let report = Report::from_items(report.split_whitespace());
        let layout = Layout::new(&report);
        let first = |paths: Vec<PathBuf>| {
            let found =
                paths.into_iter().find(|path| present.iter().any(|file| path == Path::new(file)));
            found.unwrap_or_default().to_string_lossy().replace('\\', "/")
        };
        [
            first(layout.include_dirs()),
            first(layout.shared_libraries()),
            layout.extension_suffix().to_owned(),
        ]
    }

    #[test]
    fn windows_free_threaded_debug() {
        let report =
            "platform=win32 version=3.14.0 debug=True config.Py_GIL_DISABLED=1 base_prefix=C:/Py
            path.include=C:/Py/Include config.EXT_SUFFIX=_d.cp314t-win_amd64.pyd";
        let present = ["C:/Py/Include", "C:/Py/libs/python314.lib", "C:/Py/libs/python314t_d.lib"];
        assert_eq!(choose(report, &present), [present[0], present[2], "_d.cp314t-win_amd64.pyd"]);
    }

    #[test]
    fn old_windows_has_its_tag_only_in_the_importer() {
        let report = "platform=win32 version=3.7.9 base_prefix=C:/Py path.include=C:/Py/Include
            config.EXT_SUFFIX=.pyd suffix=.cp37-win_amd64.pyd suffix=.pyd";
        let present = ["C:/Py/Include", "C:/Py/libs/python37.lib"];
        assert_eq!(choose(report, &present), [present[0], present[1], ".cp37-win_amd64.pyd"]);
    }

    #[test]
    fn macos_framework() {
        let base = "/opt/homebrew/opt/python@3.12/Frameworks/Python.framework/Versions/3.12";
        let report = format!("platform=darwin version=3.12.4 abiflags= base_prefix={base} config.prefix={base} config.LIBDIR={base}/lib
            config.PYTHONFRAMEWORK=Python path.include={base}/include/python3.12 config.EXT_SUFFIX=.cpython-312-darwin.so");
        let (dylib, binary) = (format!("{base}/lib/libpython3.12.dylib"), format!("{base}/Python"));
        assert_eq!(choose(&report, &[&dylib, &binary])[1], dylib);
        assert_eq!(choose(&report, &[&binary])[1], binary);
    }

    #[test]
    fn debian_multiarch() {
        let report = "platform=linux version=3.9.2 abiflags= base_prefix=/usr config.prefix=/usr config.LIBDIR=/usr/lib
            config.MULTIARCH=x86_64-linux-gnu path.include=/usr/local/include config.INCLUDEPY=/usr/include/python3.9";
        let present = ["/usr/include/python3.9", "/usr/lib/x86_64-linux-gnu/libpython3.9.so"];
        assert_eq!(choose(report, &present)[..2], present);
    }

    #[test]
    fn a_moved_prefix_does_not_borrow_from_its_old_place() {
        let report = "platform=linux version=3.11.7 abiflags= base_prefix=/new config.prefix=/old config.LIBDIR=/old/lib64
            path.include=/new/include/python3.11 config.INCLUDEPY=/old/include/python3.11";
        let present = [
            "/old/include/python3.11",
            "/old/lib64/libpython3.11.so",
            "/new/lib64/libpython3.11.so",
        ];
        assert_eq!(choose(report, &present)[..2], ["", present[2]]);
    }
}
