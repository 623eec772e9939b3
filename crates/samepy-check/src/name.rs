//! Recognising the Python names of `samepy_cmake::names` in text, also when they are misspelt.

use std::ops::Range;

use memchr::memmem;
use samepy_cmake::names::{self, Family, LEGACY_EXTRAS, PLURALS, Part, VARIABLES, Variable};
use samepy_cmake::syntax::is_name_byte;

pub const BINDINGS: [&str; 2] = ["pybind11", "nanobind"];

/// Built from source, some versions of these search for their own tests, and leave the result in the cache.
pub const SEARCH_FOR_OWN_TESTS: [&str; 3] = ["googletest", "gtest", "gmock"];

/// The option under which MLIR searches with both FindPython3 and FindPython.
pub const MLIR_BINDINGS: &str = "MLIR_ENABLE_BINDINGS_PYTHON";

/// The versions that the deprecated modules try first.
pub const PREFERRED_VERSIONS: &str = "Python_ADDITIONAL_VERSIONS";

/// Variables from which the deprecated modules take the wanted versions.
pub const VERSION_LISTS: [&str; 5] = [
    PREFERRED_VERSIONS,
    "PythonInterp_FIND_VERSION",
    "PythonInterp_FIND_VERSION_MAJOR",
    "PythonLibs_FIND_VERSION",
    "PythonLibs_FIND_VERSION_MAJOR",
];

/// How the variables that disable or require a deprecated package end.
pub const PACKAGE_SWITCHES: [&str; 2] = ["_FIND_PACKAGE_PythonInterp", "_FIND_PACKAGE_PythonLibs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub family: Family,
    /// `None` for a result of the deprecated modules that FindPython has no word for.
    pub meaning: Option<&'static Variable>,
    pub part: Part,
    /// Whether a module really uses this spelling.
    pub exact: bool,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        if !text.get(..6)?.eq_ignore_ascii_case("python") {
            return None;
        }
        if let Some((family, variable)) = names::lookup(text) {
            return Some(Self {
                family,
                meaning: Some(variable),
                part: variable.part,
                exact: true,
            });
        }
        if let Some(&(_, part, suffix)) = LEGACY_EXTRAS.iter().find(|extra| extra.0 == text) {
            let meaning = suffix.and_then(names::by_suffix);
            return Some(Self { family: Family::Legacy, meaning, part, exact: true });
        }
        let (prefix, suffix) = text.split_once('_')?;
        let family = match prefix {
            "PYTHON" => Family::Legacy,
            _ if prefix.eq_ignore_ascii_case("python3") => Family::Python3,
            _ if prefix.eq_ignore_ascii_case("python") => Family::Python,
            _ => return None,
        };
        // An all-lower-case name is the project's own, by convention.
        let variable = intended(suffix).filter(|_| text != text.to_ascii_lowercase())?;
        Some(Self { family, meaning: Some(variable), part: variable.part, exact: false })
    }

    pub fn suffix(self) -> &'static str {
        self.meaning.map_or("", |variable| variable.suffix)
    }

    pub fn is_input(self) -> bool {
        self.meaning.is_some_and(Variable::is_input)
    }

    /// Whether FindPython reads it and never sets it.
    pub fn is_only_input(self) -> bool {
        self.meaning.is_some_and(|variable| variable.role == names::Role::Input)
    }

    /// The name under which a search of `family` gives this: the plural of a singular input.
    pub fn result_in(self, family: Family) -> Option<String> {
        let plural = PLURALS.iter().find(|pair| pair.0 == self.suffix()).map(|pair| pair.1);
        match plural {
            Some(plural) => names::by_suffix(plural)?.name_in(family),
            None => self.meaning.filter(|it| it.role != names::Role::Input)?.name_in(family),
        }
    }

    /// The name under which a search of `family` takes this: the singular of a plural result.
    pub fn input_in(self, family: Family) -> Option<String> {
        let singular = PLURALS.iter().find(|pair| pair.1 == self.suffix()).map(|pair| pair.0);
        let variable = singular.map_or(self.meaning, names::by_suffix)?;
        variable.name_in(family).filter(|_| variable.is_input())
    }
}

/// `Python3_EXECUTABLE`, `Python_EXECUTABLE` or `PYTHON_EXECUTABLE`.
pub fn executable(family: Family) -> String {
    format!("{}_EXECUTABLE", family.prefix())
}

/// Whether the word is one of the family's imported targets, such as `Python3::Module`.
pub fn is_target_of(family: Family, word: &str) -> bool {
    word.strip_prefix(family.prefix()).is_some_and(|rest| rest.starts_with("::"))
}

/// What people call the family's module in a sentence.
pub fn module(family: Family) -> &'static str {
    match family {
        Family::Python3 => "FindPython3",
        Family::Python => "FindPython",
        Family::Legacy => "FindPythonInterp",
    }
}

/// The variable that a suffix was meant to be: in another case, in the deprecated modules' wording,
/// or with one slip of the hand.
fn intended(suffix: &str) -> Option<&'static Variable> {
    let upper = suffix.to_ascii_uppercase();
    let legacy = || names::lookup(&format!("PYTHON_{upper}")).map(|(_, variable)| variable);
    let is_slip = |variable: &&Variable| {
        variable.suffix.len() >= 9 && one_slip_apart(upper.as_bytes(), variable.suffix.as_bytes())
    };
    let in_any_case = VARIABLES.iter().find(|it| it.suffix.eq_ignore_ascii_case(suffix));
    // A digit makes a name of its own, as in PYTHON_INCLUDE_DIR2.
    let slip = || VARIABLES.iter().find(is_slip).filter(|_| !upper.ends_with(char::is_numeric));
    in_any_case.or_else(legacy).or_else(slip)
}

/// The same, but for one letter added, dropped or changed, or two swapped.
pub fn one_slip_apart(a: &[u8], b: &[u8]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([a0, a1, a @ ..], [b0, b1, b @ ..]) if (a0, a1) == (b1, b0) && a == b => true,
        (a, b) => a.get(1..) == Some(b) || b.get(1..) == Some(a) || a.get(1..) == b.get(1..),
    }
}

/// A Python name as a whole word of a file.
#[derive(Clone, Debug)]
pub struct Mention {
    pub range: Range<usize>,
    pub name: Name,
}

/// Every mention, in order. The `-D` of a flag does not count as part of the word.
pub fn mentions(text: &[u8]) -> Vec<Mention> {
    let stems = memmem::find_iter(text, "ython").chain(memmem::find_iter(text, "YTHON"));
    let mention = |stem: usize| {
        let start = stem.checked_sub(1)?;
        let before = &text[..start];
        if before.last().is_some_and(|&byte| is_name_byte(byte)) && !before.ends_with(b"-D") {
            return None;
        }
        let range = start..start + text[start..].iter().take_while(|&&b| is_name_byte(b)).count();
        let word = str::from_utf8(&text[range.clone()]).ok()?;
        let lower_case_flag =
            || Name::parse(&word.to_uppercase()).filter(|_| before.ends_with(b"-D"));
        let name =
            Name::parse(word).or_else(|| Some(Name { exact: false, ..lower_case_flag()? }))?;
        Some(Mention { range, name })
    };
    let mut found: Vec<_> = stems.filter_map(mention).collect();
    found.sort_by_key(|mention| mention.range.start);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misspellings_have_a_meaning() {
        for (text, suffix) in [
            ("PYTHON3_EXECUTABLE", "EXECUTABLE"),
            ("Python3_EXECUTEABLE", "EXECUTABLE"),
            ("Python_EXECUTALBE", "EXECUTABLE"),
            ("Python3_VERSION_STRING", "VERSION"),
            ("Python3_NUMPY_INCLUDE_DIRS", "NumPy_INCLUDE_DIRS"),
        ] {
            let name = Name::parse(text).unwrap();
            assert_eq!((name.suffix(), name.exact), (suffix, false), "{text}");
        }
    }

    #[test]
    fn a_projects_own_names_have_none() {
        for text in ["PYTHON_SOURCES", "PYTHON_INCLUDE_DIR2", "python_version", "Python2_FOUND"] {
            assert_eq!(Name::parse(text), None, "{text}");
        }
    }

    #[test]
    fn mentions_are_whole_words() {
        let text = b"-DPYTHON_LIBRARY MY_PYTHON_LIBRARY ${Python3_FOUND} PYTHON_LIBRARY_NAME";
        let found: Vec<_> = mentions(text).into_iter().map(|it| it.range).collect();
        assert_eq!(found, [2..16, 37..50]);
    }
}
