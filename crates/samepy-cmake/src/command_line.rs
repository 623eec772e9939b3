//! What a `cmake` command line asks for. Arguments that samepy does not need are left to CMake.

mod options;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use self::options::Item;
use crate::cache;

/// Cache variables by name.
pub type Definitions = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Configure,
    Workflow,
    Build,
    Install,
    /// `-E`, `--version` and everything else that has no build directory.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandLine {
    pub mode: Mode,
    pub preset: Option<String>,
    pub presets_file: Option<PathBuf>,
    /// What stands in for `CMakeLists.txt`.
    pub project_file: Option<String>,
    pub fresh: bool,
    pub generator: Option<String>,
    /// The `-U` patterns, in order.
    pub removals: Vec<String>,
    /// Less those that a later `-U` removes.
    pub definitions: Definitions,
    /// The `-C` scripts, in order.
    pub initial_caches: Vec<PathBuf>,
    /// The definitions that follow the last `-C`, which no script can override.
    pub defined_last: BTreeSet<String>,
    /// The arguments less `--fresh` and `-C`: with `-N`, these run no code and delete nothing.
    pub harmless: Vec<OsString>,
    source: Option<PathBuf>,
    build: Option<PathBuf>,
    /// A path with no option: a source folder, or an existing build directory.
    bare_path: Option<PathBuf>,
    /// It has a spelling that some versions of CMake read in another way, or reject.
    is_unusual: bool,
    /// It has an option that samepy passes over, which may be a slip such as `--verison`.
    has_unread_option: bool,
}

/// Where a configure reads and writes.
#[derive(Debug, PartialEq, Eq)]
pub struct Folders {
    /// `None` for the one that the build directory's cache names.
    pub source: Option<PathBuf>,
    pub build: PathBuf,
}

impl CommandLine {
    pub fn parse(arguments: &[OsString]) -> Self {
        let other = Self { mode: Mode::Other, ..Self::default() };
        match arguments.split_first() {
            None => return other,
            Some((first, rest)) if first == "--build" => return Self::of_step(Mode::Build, rest),
            Some((first, rest)) if first == "--install" => {
                return Self::of_step(Mode::Install, rest);
            }
            Some(_) => {}
        }
        let mut line = Self::default();
        let mut rest = arguments;
        let mut may_be_a_value = false;
        while let Some((item, length)) = options::read(rest) {
            let (written, after) = rest.split_at(length);
            rest = after;
            match &item {
                Item::Flag(flag) if flag == "--fresh" => line.fresh = true,
                Item::Valued { option: "-C", value: Some(_) } => {}
                _ => line.harmless.extend_from_slice(written),
            }
            match &item {
                Item::OtherMode => return other,
                Item::Valued { option, value: Some(value) } => {
                    line.is_unusual |= !options::is_usual(option, written);
                    line.take(option, value);
                }
                Item::Valued { value: None, .. } => line.is_unusual = true,
                Item::Flag(flag) if flag == "--workflow" => line.mode = Mode::Workflow,
                Item::Flag(flag) => line.has_unread_option |= flag != "--fresh",
                Item::Word(name) if line.mode == Mode::Workflow => line.preset = Some(name.clone()),
                Item::Word(path) => {
                    let is_second = line.bare_path.replace(path.into()).is_some();
                    line.is_unusual |= is_second || may_be_a_value;
                }
            }
            // An option of a CMake that is newer than this table may take a value.
            may_be_a_value = matches!(item, Item::Flag(_));
        }
        line
    }

    /// What follows `--build` or `--install`. The directory, if it is named, comes first.
    fn of_step(mode: Mode, mut rest: &[OsString]) -> Self {
        let mut line = Self { mode, ..Self::default() };
        if let Some((Item::Word(folder), _)) = options::read(rest) {
            line.build = Some(folder.into());
        }
        while let Some((item, length)) = options::read(rest) {
            match item {
                Item::Flag(flag) if flag == "--" => break,
                Item::Valued { option: option @ ("--preset" | "--presets-file"), value } => {
                    line.take(option, &value.unwrap_or_default());
                }
                _ => {}
            }
            rest = &rest[length..];
        }
        line
    }

    /// The directory that `--build` or `--install` names.
    pub fn named_build(&self) -> Option<&Path> {
        self.build.as_deref()
    }

    fn take(&mut self, option: &str, value: &str) {
        match option {
            "-S" | "-H" => self.source = Some(value.into()),
            "-B" => self.build = Some(value.into()),
            "-G" => self.generator = Some(value.to_owned()),
            "--preset" => self.preset = Some(value.to_owned()),
            "--project-file" => self.project_file = Some(value.to_owned()),
            "--presets-file" => self.presets_file = Some(value.into()),
            "--toolchain" => self.define("CMAKE_TOOLCHAIN_FILE", value),
            "--install-prefix" => self.define("CMAKE_INSTALL_PREFIX", value),
            "-C" => {
                self.initial_caches.push(value.into());
                self.defined_last.clear();
            }
            "-U" => {
                self.definitions.retain(|name, _| !is_removed_by(value, name));
                self.removals.push(value.to_owned());
            }
            "-D" => match cache::split_entry(value) {
                Some((name, _, value)) => self.define(name, value),
                None => self.is_unusual = true,
            },
            _ => {}
        }
    }

    fn define(&mut self, name: &str, value: &str) {
        self.definitions.insert(name.to_owned(), value.to_owned());
        self.defined_last.insert(name.to_owned());
    }

    /// Whether a `-U` takes this variable out of the cache.
    pub fn removes(&self, name: &str) -> bool {
        self.removals.iter().any(|pattern| is_removed_by(pattern, name))
    }

    /// The folders, if every CMake agrees on them. For any other line, only that CMake can say.
    pub fn plain_folders(&self, cwd: &Path) -> Option<Folders> {
        let mut paths = [&self.source, &self.build, &self.bare_path].into_iter().flatten();
        // A slip must not leave a pin in whichever folder it was made in.
        let may_be_a_slip = self.has_unread_option && self.build.is_none();
        if self.is_unusual
            || may_be_a_slip
            || self.preset.is_some()
            || !paths.all(|path| is_plain(path))
        {
            return None;
        }
        let or_cwd = |path: &Option<PathBuf>| path.clone().unwrap_or_else(|| cwd.to_owned());
        let Some(path) = &self.bare_path else {
            return Some(Folders {
                source: Some(or_cwd(&self.source)),
                build: or_cwd(&self.build),
            });
        };
        let holds = |name| cwd.join(path).join(name).is_file();
        match (holds("CMakeLists.txt"), holds(cache::FILE_NAME), &self.source, &self.build) {
            (true, false, None, build) => {
                Some(Folders { source: Some(path.clone()), build: or_cwd(build) })
            }
            (false, true, None, None) => Some(Folders { source: None, build: path.clone() }),
            _ => None,
        }
    }
}

/// Whether the pattern of a `-U` matches a variable.
pub fn is_removed_by(pattern: &str, name: &str) -> bool {
    let glob = globset::GlobBuilder::new(pattern).backslash_escape(false).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(name))
}

/// Versions differ on `~`, and on `..` after a link.
fn is_plain(path: &Path) -> bool {
    let mut below = path.components().skip_while(|part| *part == Component::ParentDir);
    let text = path.to_string_lossy();
    !text.is_empty()
        && !text.starts_with('~')
        && (cfg!(windows) || !text.contains('\\'))
        && !below.any(|part| part == Component::ParentDir)
}

/// The options that a value ends in because all were quoted as one argument, if that concerns Python.
pub fn swallowed_option<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let rest = value[value.find(" -D")?..].trim_start();
    let is_pythons = |name: &str| crate::names::lookup(name).is_some();
    let mut swallowed =
        rest.split(" -D").filter_map(|it| it.trim_start_matches("-D").split([':', '=']).next());
    // These hold options on purpose.
    let is_list = ["FLAGS", "ARGS", "OPTIONS", "DEFINITIONS"]
        .iter()
        .any(|it| name.to_uppercase().contains(it));
    (!is_list && rest.contains('=') && (is_pythons(name) || swallowed.any(is_pythons)))
        .then_some(rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(arguments: &[&str]) -> CommandLine {
        CommandLine::parse(&arguments.iter().map(OsString::from).collect::<Vec<_>>())
    }

    fn folders(arguments: &[&str]) -> Option<(PathBuf, PathBuf)> {
        let folders = parse(arguments).plain_folders(Path::new("/cwd"))?;
        Some((folders.source?, folders.build))
    }

    #[test]
    fn only_a_plain_line_gives_its_folders() {
        let line = ["-G", "Unix Makefiles", "-Wno-dev", "-Bout", "--fresh", "-S", "../src"];
        assert_eq!(folders(&line), Some(("../src".into(), "out".into())));
        assert_eq!(folders(&["-H.", "--log-level=DEBUG"]), Some((".".into(), "/cwd".into())));
        for unusual in
            [&["-B"][..], &["-B", "-DA=1"], &["-B b"], &["-B=b"], &["-B", "a/../b"], &["-B", ""]]
        {
            assert_eq!(folders(unusual), None, "{unusual:?}");
        }
    }

    #[test]
    fn definitions_and_removals_act_in_order() {
        let line = parse(&["-D A=1", "-DB=2", "-DC=3", "-U", "[BC]*", "-C", "x", "-D=C=4"]);
        let kept: Vec<_> =
            line.definitions.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(kept, ["A=1", "C=4"]);
        assert_eq!(line.defined_last, BTreeSet::from(["C".to_owned()]));
        assert!(line.removes("Boost_DIR") && !line.removes("ABC"));
    }

    #[test]
    fn other_modes() {
        for arguments in [
            &["-E", "env"][..],
            &["-DA=1", "-P", "x.cmake"],
            &["--version"],
            &["--help-module", "X"],
            &[],
        ] {
            assert_eq!(parse(arguments).mode, Mode::Other, "{arguments:?}");
        }
        let build = parse(&["--build", "b", "--target", "t", "--", "--preset", "x"]);
        assert_eq!((build.mode, build.named_build()), (Mode::Build, Some(Path::new("b"))));
        assert_eq!(build.preset, None);
        assert_eq!(parse(&["--build", "-j2", "--preset=x"]).preset.as_deref(), Some("x"));
        assert_eq!(parse(&["--workflow", "ci"]).preset.as_deref(), Some("ci"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_spelling_of_a_definition_is_read(name in "[A-Za-z][A-Za-z0-9_.]*", kind in "(:[A-Z]+)?", value in "(\\PC*[a-z/])?") {
            let definition = format!("{name}{kind}={value}");
            let (apart, joined) = (parse(&["-D", &definition]), parse(&[&format!("-D{definition}")]));
            prop_assert_eq!(apart.definitions.get(&name), Some(&value));
            prop_assert_eq!(&apart.definitions, &joined.definitions);
            prop_assert_eq!(apart.definitions, parse(&[&format!("-D {definition}")]).definitions);
        }

        #[test]
        fn any_arguments_are_survived(arguments in prop::collection::vec("(-[A-Z-]?)?\\PC{0,5}", 0..6)) {
            let line = parse(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(line.initial_caches.len() + line.definitions.len() <= arguments.len());
        }
    }
}
