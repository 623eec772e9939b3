//! What a path says of its Python by its spelling alone, on any system. Paths have forward slashes.

use super::abi::{Abi, Tag};
use super::part::{Part, built_for, is_debug_import_library};
use super::path::{ancestors, file_name, is_absolute, parent};

/// Python 2 is often wanted beside Python 3.
pub fn is_python2(path: &str) -> bool {
    file_name(path).contains("python2")
}

/// pyenv, asdf and mise all keep theirs in a folder of this name.
pub fn is_shim(path: &str) -> bool {
    file_name(parent(path)) == "shims"
}

/// Whether it lies where pip, build or uv install a project's build requirements.
pub fn is_build_environment(path: &str) -> bool {
    let leads = ["pip-build-env-", "build-env-", "builds-v"];
    path.split('/').any(|name| leads.iter().any(|lead| name.starts_with(lead)))
}

/// `python3.12`, `python3.14t` or `pypy3.9`, as the folders in `include` and `lib` are named.
pub fn is_series_name(name: &str) -> bool {
    let version = name.strip_prefix("python").or_else(|| name.strip_prefix("pypy"));
    let number = version.unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_lowercase());
    matches!(number.split_once('.'), Some(("2" | "3", minor)) if minor.parse::<u8>().is_ok())
}

/// The outermost `site-packages` folder that a path is, or lies in.
pub fn site_folder(path: &str) -> Option<&str> {
    ancestors(path).filter(|it| matches!(file_name(it), "site-packages" | "dist-packages")).last()
}

/// The prefix of a site folder: what stands before its `lib/python3.12` or `Lib`.
pub fn site_prefix(site: &str) -> Option<&str> {
    let mut above = ancestors(site).skip(1).take(2);
    above.find(|folder| matches!(file_name(folder), "lib" | "Lib" | "lib64")).map(parent)
}

/// The prefix of the environment or installation that a part lies in.
pub fn prefix<'a>(part: &Part, path: &'a str) -> Option<&'a str> {
    let above = |names: &[&str]| ancestors(path).find(|it| names.contains(&file_name(it)));
    match part {
        _ if !is_absolute(path) || is_shim(path) => None,
        // These are built for a version, and installed apart from it.
        Part::Suffix | Part::Dependency => None,
        Part::Interpreter | Part::Tool(_) => match file_name(parent(path)) {
            "bin" | "Scripts" | "scripts" => Some(parent(parent(path))),
            _ => Some(parent(path)),
        },
        Part::Headers => above(&["include", "Include", "Headers"]).map(parent),
        Part::Library => match file_name(path) {
            "Python" | "Python3" | "PythonT" => Some(parent(path)),
            name if name.ends_with(".dll") && file_name(parent(path)) != "bin" => {
                Some(parent(path))
            }
            _ => above(&["lib", "lib64", "libs", "bin"]).map(parent),
        },
        Part::Package(_) => site_prefix(site_folder(path)?),
    }
}

/// The installation, where the spelling leaves no doubt. An interpreter may be any venv's, and some
/// installations go by several names.
pub fn certain_base<'a>(part: &Part, path: &'a str) -> Option<&'a str> {
    let prefix = prefix(part, path).filter(|prefix| !may_be_an_alias(prefix))?;
    match part {
        Part::Headers | Part::Library => Some(prefix),
        Part::Interpreter => is_never_a_venv(prefix).then_some(prefix),
        _ => None,
    }
}

fn may_be_an_alias(prefix: &str) -> bool {
    #[rustfmt::skip]
    const ANYWHERE: [&str; 9] = [
        "/Cellar/", "/python@", "/homebrew/", "Python3.framework", ".sdk/", "sysroot", "venv",
        "virtualenv", "//",
    ];
    const AT_START: [&str; 4] =
        ["/usr/local/Frameworks", "/opt/python/", "/opt/_internal/", "/nix/store/"];
    let is_short_name =
        prefix.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    // uv links `cpython-3.12-…` to the newest patch release.
    let is_minor_link = prefix.split_once("/uv/python/").is_some_and(|(_, name)| {
        let abi = Abi::of_version(name.split_once('-').map_or("", |(_, version)| version));
        abi.version.is_some() && abi.patch.is_none()
    });
    prefix.is_empty()
        || prefix.ends_with(".framework")
        || prefix.split('/').any(|name| matches!(name, "." | ".."))
        || ANYWHERE.iter().any(|piece| prefix.contains(piece))
        || AT_START.iter().any(|lead| prefix.starts_with(lead))
        || is_short_name
        || is_minor_link
}

fn is_never_a_venv(prefix: &str) -> bool {
    let (name, above) = (file_name(prefix), parent(prefix));
    let is_conda = |folder: &str| {
        let name = file_name(folder).trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
        ["conda", "mamba", "miniforge"].iter().any(|ending| name.ends_with(ending))
    };
    prefix == "/usr"
        || (above.ends_with("pyenv/versions") && name.starts_with(|c: char| c.is_ascii_digit()))
        || (prefix.contains("/hostedtoolcache/") && parent(above).ends_with("Python"))
        || above.ends_with("/uv/python")
        || above.ends_with("Python.framework/Versions")
        || is_conda(prefix)
        || (file_name(above) == "envs" && is_conda(parent(above)))
        || installers_abi(name).is_some()
}

/// The version in `Python312` or `Python312-32`, as Windows' installer names its folder.
fn installers_abi(folder: &str) -> Option<Abi> {
    Abi::at_start(folder.strip_prefix("Python").filter(|it| it.starts_with('3'))?)
        .map(Abi::loosened)
}

pub fn abi(part: &Part, path: &str) -> Abi {
    let name = file_name(path);
    let named = match part {
        Part::Suffix => return Tag::split(name).map(|(_, tag)| tag.abi()).unwrap_or_default(),
        Part::Dependency => return built_for(name).unwrap_or_default(),
        Part::Headers => Abi::of_name(name),
        // Windows keeps the debug library in the release's prefix, for its Debug configuration.
        Part::Library if is_debug_import_library(name) || !name.contains("3.") => {
            Abi::of_name(name)
        }
        Part::Library => {
            Abi::of_name(name).map(|abi| Abi { debug: abi.debug.or(Some(false)), ..abi })
        }
        // conda's `python3.1` is a link to any 3.1x.
        Part::Interpreter => {
            Abi::of_name(name).filter(|abi| abi.version != Some((3, 1))).map(Abi::loosened)
        }
        Part::Package(_) | Part::Tool(_) => site_folder(path)
            .and_then(|site| Abi::of_name(file_name(parent(site))))
            .map(Abi::loosened),
    };
    named.unwrap_or_default().or(implied_by_folder(path).unwrap_or_default())
}

/// Version managers and installers put the version in the prefix.
fn implied_by_folder(path: &str) -> Option<Abi> {
    #[rustfmt::skip]
    const LEADS: [&str; 7] = [
        "pyenv/versions/", "hostedtoolcache/Python/", "hostedtoolcache/windows/Python/",
        "uv/python/cpython-", "Python.framework/Versions/", "Python3.framework/Versions/", "/python@",
    ];
    let mut versions =
        LEADS.iter().filter_map(|lead| Some(Abi::of_version(path.split_once(lead)?.1)));
    (versions.find(|abi| abi.version.is_some()))
        .or_else(|| parent(path).split('/').find_map(installers_abi))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::recognise::part_in_word;
    use crate::recognise::path::is_inside;

    fn described(word: &str) -> String {
        let Some((part, path)) = part_in_word(word) else { return "nothing".to_owned() };
        format!("{part}, {}, {}", abi(&part, &path), certain_base(&part, &path).unwrap_or("?"))
    }

    #[test]
    fn reads_the_layouts_of_three_platforms() {
        for (word, expected) in [
            ("-I/usr/include/python3.7m", "headers, CPython 3.7, /usr"),
            ("/usr/include/x86_64-linux-gnu/python3.11d", "headers, CPython 3.11d, /usr"),
            ("/usr/lib/x86_64-linux-gnu/libpython3.11.so", "library, CPython 3.11, /usr"),
            ("/usr/lib/python3.9/config-3.9/libpython3.9.a", "library, CPython 3.9, /usr"),
            ("-DX=/home/é/.venv/bin/python", "interpreter, Python, ?"),
            (
                "/h/.pyenv/versions/3.9.18/bin/python",
                "interpreter, Python 3.9.18, /h/.pyenv/versions/3.9.18",
            ),
            ("/opt/conda/bin/python3.1", "interpreter, Python, /opt/conda"),
            (r"C:\Python39\libs\python39.lib", "library, CPython 3.9, C:/Python39"),
            (r"C:\py\python314t.dll", "library, CPython 3.14t, C:/py"),
            (r"C:\py\libs\python312_d.lib", "library, CPython 3.12, C:/py"),
            (r"-IC:\Python312\include", "headers, Python 3.12, C:/Python312"),
            (r"C:\v\Scripts\f2py.exe", "f2py, Python, ?"),
            ("/opt/homebrew/opt/python@3.12/bin/python3", "interpreter, Python 3.12, ?"),
            (
                "/Library/Frameworks/Python.framework/Versions/3.12/Python",
                "library, Python 3.12, /Library/Frameworks/Python.framework/Versions/3.12",
            ),
            ("/v/lib/python3.9/site-packages/numpy/core/include", "NumPy, Python 3.9, ?"),
            ("'.cpython-37m-x86_64-linux-gnu.so',", "suffix, CPython 3.7, ?"),
            ("/usr/lib/libboost_python311.so", "dependency, Python 3.11, ?"),
            ("/opt/conda/envs/../lib/libpython3.9.so", "library, CPython 3.9, ?"),
            ("/nix/store/a-python3-env/include/python3.9", "headers, CPython 3.9, ?"),
            ("/src/python", "nothing"),
            ("/src/include/python", "nothing"),
            ("/v/lib/python3.9/site-packages/cmake/data/bin/cmake", "nothing"),
        ] {
            assert_eq!(described(word), expected, "{word}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_prefix_holds_its_path(word in r"(/|C:|é|\\|bin|lib|include|python|3\.|9|t|\.so|site-packages|numpy){0,14}") {
            if let Some((part, path)) = part_in_word(&word) {
                prop_assert!(prefix(&part, &path).is_none_or(|prefix| is_inside(&path, prefix)));
            }
        }
    }
}
