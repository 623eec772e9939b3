//! Which part of a Python a path or a name is.

use std::fmt;
use std::path::Path;

use super::abi::{Abi, Tag, digits};
use super::layout;
use super::path::{file_name, is_absolute, parent};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Interpreter,
    Headers,
    /// libpython, or on Windows its import library or DLL.
    Library,
    Suffix,
    /// Another project's library that is built for one Python, such as Boost.Python.
    Dependency,
    /// An installed package, such as NumPy.
    Package(String),
    /// A package's command, such as f2py.
    Tool(String),
}

impl Part {
    /// Whether it depends on the installation; the others belong to an environment.
    pub fn is_core(&self) -> bool {
        !matches!(self, Self::Package(_) | Self::Tool(_))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interpreter => "interpreter",
            Self::Headers => "headers",
            Self::Library => "library",
            Self::Suffix => "suffix",
            Self::Dependency => "dependency",
            Self::Package(name) | Self::Tool(name) => name,
        })
    }
}

/// By its spelling alone. The path has forward slashes; it may also be a `-l` flag or a suffix.
pub fn part_of(path: &str) -> Option<Part> {
    let name = file_name(path);
    let folder = file_name(parent(path));
    let is_program = matches!(folder, "bin" | "shims") || folder.eq_ignore_ascii_case("Scripts");
    if is_libpython(path) {
        Some(Part::Library)
    } else if Tag::split(name).is_some_and(|(_, tag)| tag != Tag::Plain) {
        Some(Part::Suffix)
    } else if built_for(name).is_some() {
        Some(Part::Dependency)
    } else if !is_absolute(path) {
        None
    } else if is_named_like_headers(path) {
        Some(Part::Headers)
    } else if is_interpreter_name(name) && (is_program || without_exe(name) != name) {
        Some(Part::Interpreter)
    } else if let Some(tool) = tool_name(name).filter(|_| is_program) {
        Some(Part::Tool(tool.to_owned()))
    } else {
        // Other packages, such as CMake's own wheel, do not care which Python they serve.
        match path[layout::site_folder(path)?.len()..].split('/').nth(1)? {
            "numpy" => Some(Part::Package("NumPy".to_owned())),
            name @ ("pybind11" | "nanobind" | "torch") => Some(Part::Package(name.to_owned())),
            _ => None,
        }
    }
}

/// Like [`part_of`], and also knows headers under any name, as Windows' plain `include`.
pub fn part_on_disk(path: &str) -> Option<Part> {
    part_of(path).or_else(|| (is_absolute(path) && holds_headers(path)).then_some(Part::Headers))
}

/// A project may have a `Python.h` of its own, which wraps the real one.
pub fn holds_headers(folder: &str) -> bool {
    ["patchlevel.h", "Python.h"].iter().all(|file| Path::new(folder).join(file).is_file())
}

/// The part that a word of a command or a message names, and the path or name in it.
pub fn part_in_word(word: &str) -> Option<(Part, String)> {
    let word = word.replace('\\', "/");
    let flags = ["-I", "-isystem", "-imsvc", "-external:I", "/external:I"];
    let after_flag = flags.iter().find_map(|flag| word.strip_prefix(flag));
    let after_name = || word.split_once('=').filter(|it| !it.0.contains('/')).map(|it| it.1);
    let path = after_flag.or_else(after_name).unwrap_or(&word);
    let path = path.trim_start_matches(['"', '\'', '(', '[', '`']);
    let path = path.trim_end_matches(['"', '\'', '`', ')', ']', ',', '.', ':', '/']);
    Some((part_of(path)?, path.to_owned()))
}

/// `boost_python311` of `libboost_python311.so.1.74`, `boost_python311.lib` or `-lboost_python311`,
/// in lower case.
fn library_stem(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let file = name.strip_prefix("-l:").unwrap_or(&name);
    if let Some(stem) = file.strip_prefix("-l") {
        return Some(stem.to_owned());
    }
    let unversioned = file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let endings = [".dll.a", ".a", ".dylib", ".tbd", ".lib", ".dll"];
    let stem = (unversioned.strip_suffix(".so"))
        .or_else(|| endings.iter().find_map(|ending| file.strip_suffix(ending)))?;
    Some(stem.strip_prefix("lib").unwrap_or(stem).to_owned())
}

/// Whether it is one version's libpython. `libpython3.so` and `python3.lib` are of no one version.
pub fn is_libpython(path: &str) -> bool {
    let name = file_name(path);
    if matches!(name, "Python" | "Python3" | "PythonT") {
        return parent(parent(path)).ends_with(".framework/Versions");
    }
    library_stem(name).is_some_and(|stem| {
        let version = stem.strip_prefix("python").or_else(|| stem.strip_prefix("pypy"));
        version.and_then(Abi::at_start).is_some()
    })
}

/// `python312_d.lib`, which only a debug build of Python for Windows has.
pub fn is_debug_import_library(name: &str) -> bool {
    library_stem(name).is_some_and(|stem| {
        let version = stem.strip_prefix("python3").and_then(|rest| rest.strip_suffix("_d"));
        version.is_some_and(|version| matches!(digits(version).1, "" | "t"))
    })
}

/// The Python that another project's library is built for, where its name shows it:
/// `libboost_python311.so`, `libshiboken6.cpython-312-darwin.6.4.dylib`, `libPyImath_Python3_11.so`.
pub fn built_for(name: &str) -> Option<Abi> {
    let stem = library_stem(name).filter(|_| !is_libpython(name))?;
    if let Some(Tag::Versioned(abi)) = stem.split('.').skip(1).find_map(Tag::parse) {
        return Some(abi);
    }
    // A number after a dash or a dot may be the library's own version.
    let leads = ["python", "pythoncore", "boost_numpy", "-py", "_py"];
    let mut rests = leads
        .iter()
        .flat_map(|lead| stem.match_indices(lead).map(|(at, _)| &stem[at + lead.len()..]));
    rests.find_map(|rest| {
        let abi = Abi::at_start(&rest.replacen('_', ".", 1))?.loosened();
        // A `d` there marks the library's own debug build, and `32` a word size.
        let is_likely = matches!(abi.version?, (2, 6 | 7) | (3, 3..=30));
        is_likely.then_some(Abi { debug: None, ..abi })
    })
}

fn is_named_like_headers(path: &str) -> bool {
    let mut names = path.rsplit('/');
    let [name, first, second, third] = [(); 4].map(|()| names.next().unwrap_or_default());
    let is_framework = |name: &str| name.starts_with("Python") && name.ends_with(".framework");
    match name {
        "Headers" => is_framework(first) || (second == "Versions" && is_framework(third)),
        // Windows: the installer's `Python312`, and the tool cache of GitHub's runners.
        "include" | "Include" => {
            (first.starts_with("Python3") && Abi::of_name(first).is_some())
                || (third == "Python" && Abi::of_version(second).version.is_some())
        }
        // Debian has a second folder, in `include/x86_64-linux-gnu`.
        _ => (first == "include" || second == "include") && layout::is_series_name(name),
    }
}

fn without_exe(name: &str) -> &str {
    let stem = name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("exe"));
    stem.map_or(name, |(stem, _)| stem)
}

/// `python`, `python3.12`, `pypy3` or `python.exe`.
pub fn is_interpreter_name(name: &str) -> bool {
    let stem = name.strip_suffix(".bat").unwrap_or(without_exe(name));
    let Some(rest) = stem.strip_prefix("python").or_else(|| stem.strip_prefix("pypy")) else {
        return false;
    };
    let version = rest.strip_suffix("_d").unwrap_or(rest).trim_end_matches(['t', 'd', 'm']);
    version.is_empty()
        || (version.starts_with(['2', '3'])
            && version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

/// The commands whose output, or whose imports, must suit the build's Python.
#[rustfmt::skip]
const TOOLS: [&str; 11] = [
    "f2py", "cython", "cythonize", "pythran", "pytest", "py.test", "pip", "stubgen",
    "numpy-config", "pybind11-config", "pybind11-stubgen",
];

/// A quick test, which lets through every text in which [`part_of`] would know a word.
pub fn may_name_python(text: &str) -> bool {
    let pieces = ["ython", "py", "-packages", ".abi3"];
    pieces.iter().chain(&TOOLS).any(|piece| text.contains(piece))
}

/// Which of those commands a file is.
pub fn tool_name(name: &str) -> Option<&str> {
    let tool = without_exe(name).trim_end_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    let is_config = tool.strip_suffix("-config").is_some_and(is_interpreter_name);
    (is_config || TOOLS.contains(&tool)).then_some(tool)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_s_name_may_show_its_python() {
        for (name, expected) in [
            ("libboost_python311.so.1.74.0", "Python 3.11"),
            ("-lboost_numpy39", "Python 3.9"),
            ("libboost_python-py35.a", "Python 3.5"),
            ("boost_python312-vc143-mt-gd-x64-1_86.lib", "Python 3.12"),
            ("libshiboken6.cpython-312-x86_64-linux-gnu.so.6.4", "CPython 3.12"),
            ("shiboken2.cp39-win_amd64.lib", "CPython 3.9"),
            ("libPyImath_Python3_11-3_1.so", "Python 3.11"),
            ("libvtkWrappingPythonCore3.11-9.1.so", "Python 3.11"),
            ("libshiboken6.abi3.so.6.4", ""),
            ("libboost_python3.so", ""),
            ("libtool_python-3.8.so", ""),
            ("libtool_python.so.3.8", ""),
            ("tool_python32.lib", ""),
            ("libpython3.11.so", ""),
            ("notes-python3.11.txt", ""),
        ] {
            let python = built_for(name).map(|abi| abi.to_string()).unwrap_or_default();
            assert_eq!(python, expected, "{name}");
        }
    }
}
