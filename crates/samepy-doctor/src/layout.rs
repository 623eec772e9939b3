//! What a path says by its spelling alone, on any platform. Paths have forward slashes.

use crate::abi::{Abi, Tag};
use crate::claim::Part;
use crate::scan::regex;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// Whether `path` is `folder` or lies below it. Windows ignores case.
pub fn is_inside(path: &str, folder: &str) -> bool {
    let folder = folder.trim_end_matches('/');
    path.split_at_checked(folder.len()).is_some_and(|(head, rest)| {
        (head == folder || (!folder.starts_with('/') && head.eq_ignore_ascii_case(folder)))
            && (rest.is_empty() || rest.starts_with('/'))
    })
}

pub fn same_folder(a: &str, b: &str) -> bool {
    is_inside(a, b) && is_inside(b, a)
}

/// `python`, `python3.12`, `pypy3` or `python.exe`.
pub fn is_interpreter_name(name: &str) -> bool {
    regex!(r"^(?:python|pypy)(?:[23][0-9.]*)?[tdm]*(?:_d)?(?:\.exe|\.EXE|\.bat)?$").is_match(name)
}

/// Python 2 is often wanted beside Python 3.
pub fn is_python2(path: &str) -> bool {
    file_name(path).contains("python2")
}

/// Of a list such as `optimized;C:/python39.lib;debug;C:/python39_d.lib`, the first path.
pub fn first_path(list: &str) -> &str {
    list.split(';').find(|item| item.contains(['/', '\\'])).unwrap_or(list)
}

/// pyenv, asdf and mise all keep theirs in a folder of this name.
pub fn is_shim(path: &str) -> bool {
    file_name(parent(path)) == "shims"
}

/// The part of a Python that a word of a command or a message names, and the path or name in it.
pub fn recognise(word: &str) -> Option<(Part, String)> {
    let word = word.replace('\\', "/");
    let lead = regex!(r#"^(?:-I|-isystem|-imsvc|[-/]external:I|[^=/]*=)?["'(\[`]*"#).find(&word)?;
    let path = word[lead.end()..].trim_end_matches(['"', '\'', '`', ')', ']', ',', '.', ':', '/']);
    Some((part_of(path)?, path.to_owned()))
}

pub fn part_of(path: &str) -> Option<Part> {
    let name = file_name(path);
    let library = regex!(
        r"^(?:lib(?:python|pypy)[23]\.[0-9].*\.(?:so[.0-9]*|a|dylib)|python[23][0-9]+t?(?:_d)?\.lib|-lpython[23]\.[0-9]+[a-z]*|(?:lib)?boost_python[23][0-9].*\.(?:so[.0-9]*|a|dylib|lib))$"
    );
    let headers = regex!(
        r"/include/(?:[a-z0-9_-]+/)?(?:python|pypy)[23]\.[0-9]+[a-z]*$|/Python3?\.framework/(?:Versions/[^/]+/)?Headers$|/Python(?:3[0-9]+[^/]*|/3\.[0-9.]+/[^/]+)/[Ii]nclude$"
    );
    let is_program = matches!(file_name(parent(path)), "bin" | "Scripts" | "shims");
    if library.is_match(name) || regex!(r"\.framework/Versions/[^/]+/Python3?$").is_match(path) {
        Some(Part::Library)
    } else if Tag::split(name).is_some_and(|(_, tag)| tag != Tag::Plain) {
        Some(Part::Suffix)
    } else if !is_absolute(path) {
        None
    } else if headers.is_match(path) {
        Some(Part::Headers)
    } else if is_interpreter_name(name) && (is_program || name.ends_with(".exe")) {
        Some(Part::Interpreter)
    } else if let Some(tool) = tool_name(name).filter(|_| is_program) {
        Some(Part::Tool(tool.to_owned()))
    } else {
        // Other packages, such as CMake's own wheel, do not care which Python they serve.
        let bound = regex!(r"/(?:site|dist)-packages/(numpy|pybind11|nanobind|torch)(?:/|$)");
        bound.captures(path).map(|found| Part::Package(found[1].replace("numpy", "NumPy")))
    }
}

/// Whether a path lies in a pin's folder, as the stand-ins for its Python's commands do.
pub fn is_pins(path: &str) -> bool {
    path.contains("/.samepy/")
}

/// The commands whose output, or whose imports, must suit the build's Python.
pub fn tool_name(name: &str) -> Option<&str> {
    let tools = regex!(
        r"^(f2py|cython|cythonize|pythran|pytest|py\.test|pip|stubgen|(?:numpy|pybind11|python[0-9.]*)-config|pybind11-stubgen)[-0-9.]*(?:\.exe)?$"
    );
    Some(tools.captures(name)?.get(1)?.as_str())
}

/// The `site-packages` folder that a path lies in.
pub fn site_folder(path: &str) -> Option<&str> {
    Some(regex!(r"^.*?/(?:site|dist)-packages").find(path)?.as_str())
}

/// The prefix of the environment or installation that a part lies in.
pub fn prefix<'a>(part: &Part, path: &'a str) -> Option<&'a str> {
    let pattern = match part {
        _ if !is_absolute(path) || is_shim(path) => return None,
        Part::Suffix => return None,
        Part::Interpreter | Part::Tool(_) => regex!(r"^(.*?)(?:/bin|/[Ss]cripts)?/[^/]*$"),
        Part::Headers => regex!(r"^(.*)/(?:[Ii]nclude|Headers)(?:/|$)"),
        // Boost is built for a version, and installed apart from it.
        Part::Library if path.contains("boost_python") => return None,
        Part::Library => regex!(r"^(.*)/(?:(?:lib|lib64|libs|bin)/|Python3?$)"),
        Part::Package(_) => regex!(r"^(.*?)/(?:[Ll]ib|lib64)/(?:[^/]+/)?(?:site|dist)-packages"),
    };
    Some(pattern.captures(path)?.get(1)?.as_str())
}

/// The installation, where the spelling leaves no doubt. An interpreter may be any venv's, and some
/// installations go by several names.
pub fn certain_base<'a>(part: &Part, path: &'a str) -> Option<&'a str> {
    let aliased = regex!(
        r"/Cellar/|/python@|^/usr/local/Frameworks|/homebrew/|Python3\.framework|\.framework$|^/opt/python/|^/opt/_internal/|/uv/python/[a-z]+-3\.[0-9]+[-+]|~[0-9]|\.sdk/|^/nix/store/|sysroot|venv|virtualenv|/\.\.?(?:/|$)|//|^$"
    );
    let never_a_venv = regex!(
        r"^/usr$|pyenv/versions/[0-9][^/]*$|/hostedtoolcache/.*Python/[^/]+/[^/]+$|/uv/python/[^/]+$|(?i:conda|mamba|miniforge)[0-9]*(?:/envs/[^/]+)?$|/Python3[0-9]+[^/]*$|Python\.framework/Versions/[^/]+$"
    );
    let prefix = prefix(part, path).filter(|prefix| !aliased.is_match(prefix))?;
    match part {
        Part::Headers | Part::Library => Some(prefix),
        Part::Interpreter => Some(prefix).filter(|prefix| never_a_venv.is_match(prefix)),
        _ => None,
    }
}

pub fn abi(part: &Part, path: &str) -> Abi {
    let name = file_name(path);
    let named = match part {
        Part::Suffix => return Tag::split(name).map(|(_, tag)| tag.abi()).unwrap_or_default(),
        Part::Headers | Part::Library => Abi::of_name(name),
        // conda's `python3.1` is a link to any 3.1x.
        Part::Interpreter => {
            Abi::of_name(name).filter(|abi| abi.version != Some((3, 1))).map(Abi::loosened)
        }
        Part::Package(_) | Part::Tool(_) => site_folder(path)
            .and_then(|site| Abi::of_name(file_name(parent(site))))
            .map(Abi::loosened),
    };
    let folder = regex!(
        r"(?:pyenv/versions/|hostedtoolcache/(?:windows/)?Python/|uv/python/cpython-|Python3?\.framework/Versions/|/python@)([23]\.[0-9.]+)|/(Python3[0-9]+)(?:-[0-9a-z]+)?/"
    );
    let implied = folder.captures(path).and_then(|found| match found.get(1) {
        Some(version) => Some(Abi::of_version(version.as_str())),
        None => Abi::of_name(found.get(2)?.as_str()).map(Abi::loosened),
    });
    named.unwrap_or_default().or(implied.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn described(word: &str) -> String {
        let Some((part, path)) = recognise(word) else { return "nothing".to_owned() };
        format!("{part}, {}, {}", abi(&part, &path), certain_base(&part, &path).unwrap_or("?"))
    }

    #[test]
    fn reads_the_layouts_of_three_platforms() {
        for (word, expected) in [
            ("-I/usr/include/python3.7m", "headers, CPython 3.7, /usr"),
            ("/usr/lib/x86_64-linux-gnu/libpython3.11.so", "library, CPython 3.11, /usr"),
            ("/usr/lib/python3.9/config-3.9/libpython3.9.a", "library, CPython 3.9, /usr"),
            ("-DX=/home/é/.venv/bin/python", "interpreter, Python, ?"),
            (
                "/h/.pyenv/versions/3.9.18/bin/python",
                "interpreter, Python 3.9.18, /h/.pyenv/versions/3.9.18",
            ),
            ("/opt/conda/bin/python3.1", "interpreter, Python, /opt/conda"),
            (r"C:\Python39\libs\python39.lib", "library, CPython 3.9, C:/Python39"),
            (r"-IC:\Python312\include", "headers, Python 3.12, C:/Python312"),
            ("/opt/homebrew/opt/python@3.12/bin/python3", "interpreter, Python 3.12, ?"),
            ("/v/lib/python3.9/site-packages/numpy/core/include", "NumPy, Python 3.9, ?"),
            ("'.cpython-37m-x86_64-linux-gnu.so',", "suffix, CPython 3.7, ?"),
            ("/usr/lib/libboost_python311.so", "library, CPython 3.11, ?"),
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
            if let Some((part, path)) = recognise(&word) {
                prop_assert!(prefix(&part, &path).is_none_or(|prefix| is_inside(&path, prefix)));
            }
        }
    }
}
