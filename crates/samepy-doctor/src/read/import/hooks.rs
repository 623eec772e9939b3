//! The import hooks that `.pth` files start, as editable installs do.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use samepy_python::files;

use crate::scan::regex;

#[derive(Default)]
pub struct Hooks {
    /// The file or folder that a hook's table gives a module.
    redirects: HashMap<String, PathBuf>,
    sources: Vec<String>,
}

impl Hooks {
    pub fn read(search_path: &[PathBuf]) -> Self {
        let text = |file: &Path| file.is_file().then(|| files::text(file)).flatten();
        let mut hooks = Self::default();
        for site in search_path.iter().filter(|it| files::is_site(it)) {
            let lists =
                files::children(site).into_iter().filter(|it| files::name(it).ends_with(".pth"));
            for list in lists.filter_map(|file| text(&file)) {
                let code: Vec<_> = list.lines().filter(|line| line.starts_with("import")).collect();
                let imported = code.iter().flat_map(|line| {
                    regex!(r#"import(?: +|__\(['"])([A-Za-z0-9_]+)"#).captures_iter(line)
                });
                let files = imported
                    .flat_map(|it| [format!("{}.py", &it[1]), format!("{}/__init__.py", &it[1])]);
                for source in files.filter_map(|it| text(&site.join(it))).chain([code.join("\n")]) {
                    hooks.add(site, source);
                }
            }
        }
        hooks
    }

    /// setuptools and scikit-build-core both write a dictionary from names to paths.
    fn add(&mut self, site: &Path, source: String) {
        for pair in regex!(r"'([A-Za-z0-9_.]+)': '([^'\n]*[/\\.][^'\n]*)'").captures_iter(&source) {
            let path = site.join(pair[2].replace(r"\\", r"\"));
            if path.exists() || path.with_extension("py").exists() {
                self.redirects.insert(pair[1].to_owned(), path);
            }
        }
        self.sources.push(source);
    }

    pub fn redirect(&self, name: &str) -> Option<&PathBuf> {
        self.redirects.get(name)
    }

    /// Whether a hook names a package, and has no table that can be read for it.
    pub fn may_provide(&self, package: &str) -> bool {
        let quoted = [format!("'{package}'"), format!("\"{package}\"")];
        !self.redirects.contains_key(package)
            && self.sources.iter().any(|source| quoted.iter().any(|it| source.contains(it)))
    }
}
