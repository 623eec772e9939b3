//! What a `cmake` command line asks for. Arguments that samepy does not need are left to CMake.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cache;

/// Cache variables by name.
pub type Definitions = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Configure,
    Workflow,
    /// `--build`, `-E`, `--version` and everything else that configures nothing.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandLine {
    pub mode: Mode,
    pub source: Option<PathBuf>,
    pub build: Option<PathBuf>,
    /// A bare path: a source folder, or an existing build directory.
    pub path: Option<PathBuf>,
    pub preset: Option<String>,
    pub presets_file: Option<PathBuf>,
    /// What stands in for `CMakeLists.txt`.
    pub project_file: Option<String>,
    pub fresh: bool,
    pub generator: Option<String>,
    /// The `-U` patterns, in order.
    pub removals: Vec<String>,
    pub definitions: Definitions,
    /// The `-C` scripts, in order.
    pub initial_caches: Vec<PathBuf>,
}

/// Options whose value may be joined to them or be the next argument.
const SHORT: [&str; 9] = ["-S", "-B", "-C", "-D", "-U", "-G", "-T", "-A", "-W"];

#[rustfmt::skip]
const LONG: [&str; 15] = [
    "--preset", "--presets-file", "--toolchain", "--install-prefix", "--project-file", "--graphviz",
    "--log-level", "--loglevel", "--debug-find-pkg", "--debug-find-var", "--trace-format",
    "--trace-source", "--trace-redirect", "--profiling-format", "--profiling-output",
];

fn configures_nothing(option: &str) -> bool {
    #[rustfmt::skip]
    const OTHER_MODES: [&str; 17] = [
        "--build", "--install", "--open", "--find-package", "--system-information", "--list-presets",
        "--print-config-dir", "--version", "-version", "/V", "-E", "-N", "-h", "-H", "-help", "-usage", "/?",
    ];
    let name = option.split('=').next().unwrap_or(option);
    OTHER_MODES.contains(&name) || name.starts_with("--help") || name.starts_with("-P")
}

impl CommandLine {
    pub fn parse(arguments: &[OsString]) -> Self {
        let mut line = Self::default();
        let mut rest = arguments.iter().map(|argument| argument.to_string_lossy().into_owned());
        while let Some(argument) = rest.next() {
            if configures_nothing(&argument) {
                return Self { mode: Mode::Other, ..Self::default() };
            }
            let short =
                SHORT.iter().find_map(|option| Some((*option, argument.strip_prefix(option)?)));
            let (name, joined) = argument.split_once('=').unwrap_or((&argument, ""));
            let long = LONG.contains(&name).then_some((name, joined));
            match short.or(long) {
                Some((option, "")) => line.take(option, &rest.next().unwrap_or_default()),
                Some((option, value)) => {
                    line.take(option, value.strip_prefix('=').unwrap_or(value))
                }
                None if argument == "--fresh" => line.fresh = true,
                None if argument == "--workflow" => line.mode = Mode::Workflow,
                None if argument.starts_with("-LR") => drop(rest.next()),
                // `-H` is the old spelling of `-S`.
                None if argument.starts_with("-H") => {
                    line.source = argument.get(2..).map(PathBuf::from)
                }
                None if argument.starts_with('-') || argument.is_empty() => {}
                None if line.mode == Mode::Workflow => line.preset = Some(argument),
                None => line.path = Some(argument.into()),
            }
        }
        if arguments.is_empty() {
            line.mode = Mode::Other;
        }
        line
    }

    fn take(&mut self, option: &str, value: &str) {
        match option {
            "-S" => self.source = Some(value.into()),
            "-B" => self.build = Some(value.into()),
            "--preset" => self.preset = Some(value.to_owned()),
            "--project-file" => self.project_file = Some(value.to_owned()),
            "--presets-file" => self.presets_file = Some(value.into()),
            "--toolchain" => {
                drop(self.definitions.insert("CMAKE_TOOLCHAIN_FILE".to_owned(), value.to_owned()))
            }
            "-G" => self.generator = Some(value.to_owned()),
            "-U" => self.removals.push(value.to_owned()),
            "-C" => self.initial_caches.push(value.into()),
            _ => {}
        }
        if let ("-D", Some((name, _, value))) = (option, cache::split_entry(value)) {
            self.definitions.insert(name.to_owned(), value.to_owned());
        }
    }

    /// The source folder and the build directory, as far as the command line gives them.
    pub fn directories(&self, cwd: &Path) -> (Option<PathBuf>, Option<PathBuf>) {
        let (mut source, mut build) = (self.source.clone(), self.build.clone());
        if let Some(path) = &self.path {
            let names_a_file = path.ends_with(cache::FILE_NAME) || path.ends_with("CMakeLists.txt");
            let folder = path.parent().filter(|_| names_a_file).unwrap_or(path);
            let is_build = cwd.join(folder).join(cache::FILE_NAME).is_file();
            let slot = if (is_build || source.is_some()) && build.is_none() {
                &mut build
            } else {
                &mut source
            };
            slot.get_or_insert_with(|| folder.to_owned());
        }
        (source, build)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(arguments: &[&str]) -> CommandLine {
        CommandLine::parse(&arguments.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn values_are_not_taken_for_paths() {
        let line = parse(&[
            "-G",
            "Unix Makefiles",
            "--log-level",
            "VERBOSE",
            "-Wno-dev",
            "-B=out",
            "src",
            "--preset=a",
            "--fresh",
        ]);
        assert_eq!(
            line.directories(Path::new("/nowhere")),
            (Some("src".into()), Some("out".into()))
        );
        assert_eq!(
            (line.preset.as_deref(), line.fresh, line.mode),
            (Some("a"), true, Mode::Configure)
        );
    }

    #[test]
    fn other_modes() {
        for arguments in [
            &["--build", "b"][..],
            &["-E", "env"],
            &["-DA=1", "-P", "x.cmake"],
            &["--version"],
            &["--help-module", "X"],
            &[],
        ] {
            assert_eq!(parse(arguments).mode, Mode::Other, "{arguments:?}");
        }
        assert_eq!(parse(&["--workflow", "ci"]).preset.as_deref(), Some("ci"));
        assert_eq!(parse(&["-H.", "-Bbuild"]).source, Some(".".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_spelling_of_a_definition_is_read(name in "[A-Za-z][A-Za-z0-9_.]*", kind in "(:[A-Z]+)?", value in "(\\PC*[a-z/])?") {
            let definition = format!("{name}{kind}={value}");
            let (apart, joined) = (parse(&["-D", &definition]), parse(&[&format!("-D{definition}")]));
            prop_assert_eq!(apart.definitions.get(&name), Some(&value));
            prop_assert_eq!(apart, joined);
        }

        #[test]
        fn any_arguments_are_survived(arguments in prop::collection::vec("(-[A-Z-]?)?\\PC{0,5}", 0..6)) {
            let line = parse(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(line.initial_caches.len() + line.definitions.len() <= arguments.len());
        }
    }
}
