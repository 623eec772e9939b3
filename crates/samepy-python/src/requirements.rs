//! The packages that a project declares for its build, and which of them a Python lacks.

use std::io::Read;
use std::path::{Path, PathBuf};

use pep508_rs::{MarkerEnvironment, MarkerEnvironmentBuilder, VersionOrUrl};

use crate::project::Manifest;
use crate::{Distribution, Implementation, Interpreter, files};

const FILES: [&str; 5] = [
    "requirements.txt",
    "requirements-build.txt",
    "build-requirements.txt",
    "requirements/build.txt",
    "python/requirements.txt",
];
/// The crate's parser recurses on brackets, and no real requirement comes near this.
const LONGEST: usize = 500;

pub struct Unmet {
    pub name: String,
    /// Its name and versions, less any marker.
    pub text: String,
    /// The requirements file, or `None` for `build-system.requires`.
    pub file: Option<PathBuf>,
}

/// Of the build requirements of the project in `source`, and the requirements files in `folders`.
pub fn unmet(python: &Interpreter, source: &Path, folders: &[PathBuf]) -> Vec<Unmet> {
    let manifest = Manifest::nearest(source);
    let required = manifest.iter().flat_map(|it| it.texts(&["build-system", "requires"]));
    let mut declared: Vec<_> = required.map(|line| (line.to_owned(), None)).collect();
    let mut seen = Vec::new();
    for file in folders.iter().flat_map(|folder| FILES.map(|name| folder.join(name))) {
        declared.extend(lines(&file, &mut seen).into_iter().map(|line| (line, Some(file.clone()))));
    }
    let (installed, Some(markers)) = (python.distributions(), markers(python)) else {
        return Vec::new();
    };
    declared
        .into_iter()
        .filter_map(|(line, file)| lacking(&line, file, &installed, &markers))
        .collect()
}

fn lacking(
    line: &str,
    file: Option<PathBuf>,
    installed: &[Distribution],
    markers: &MarkerEnvironment,
) -> Option<Unmet> {
    let requirement: pep508_rs::Requirement =
        (line.len() <= LONGEST).then(|| line.parse().ok())??;
    let versions = match &requirement.version_or_url {
        Some(VersionOrUrl::VersionSpecifier(versions)) => Some(versions),
        _ => None,
    };
    let own = installed.iter().find(|it| it.name == requirement.name.as_ref());
    let is_met = own.is_some_and(|own| {
        versions
            .zip(own.version.parse().ok())
            .is_none_or(|(range, version)| range.contains(&version))
    });
    let text = line.split(';').next().unwrap_or(line).trim().to_owned();
    let name = requirement.name.to_string();
    (!is_met && requirement.evaluate_markers(markers, &[])).then_some(Unmet { name, text, file })
}

/// The requirements of a file and of those that it includes, less pip's options.
fn lines(file: &Path, seen: &mut Vec<PathBuf>) -> Vec<String> {
    let mut text = String::new();
    if let (false, Ok(opened)) = (seen.contains(&files::real(file)), std::fs::File::open(file)) {
        seen.push(files::real(file));
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        decoder.utf8_passthru(false).strip_bom(true).build(opened).read_to_string(&mut text).ok();
    }
    let mut requirements = Vec::new();
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
        let line = format!(" {}", line.replace('\t', " "));
        let line = line.split(" #").next().unwrap_or_default().trim();
        match line.strip_prefix("--requirement").or(line.strip_prefix("-r")) {
            Some(other) => requirements
                .extend(lines(&file.with_file_name(other.trim_matches([' ', '='])), seen)),
            None => requirements.extend(line.split(" --").next().map(str::to_owned)),
        }
    }
    requirements
}

fn markers(python: &Interpreter) -> Option<MarkerEnvironment> {
    let is_pypy = python.implementation == Implementation::PyPy;
    let (system, machine) = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("windows", "x86_64") => ("Windows", "AMD64"),
        ("windows", "aarch64") => ("Windows", "ARM64"),
        ("macos", "aarch64") => ("Darwin", "arm64"),
        ("macos", other) => ("Darwin", other),
        (_, other) => ("Linux", other),
    };
    let builder = MarkerEnvironmentBuilder {
        implementation_name: if is_pypy { "pypy" } else { "cpython" },
        implementation_version: &python.implementation_version,
        os_name: if cfg!(windows) { "nt" } else { "posix" },
        platform_machine: machine,
        platform_python_implementation: if is_pypy { "PyPy" } else { "CPython" },
        platform_release: "",
        platform_system: system,
        platform_version: "",
        python_full_version: &python.version.to_string(),
        python_version: &python.series(),
        sys_platform: &python.platform,
    };
    builder.try_into().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_requirement_is_read_however_it_is_saved(
            start in "\u{feff}?(# é\r?\n|\r?\n|-r self.txt\n){0,3}",
            end in "( \\\\\r?\n +--hash=x)?([ \t]# why)?(\r?\n)?",
            is_utf16: bool,
        ) {
            let folder = tempfile::tempdir().unwrap();
            let (file, text) = (folder.path().join("self.txt"), format!("{start}a>=1{end}"));
            let wide = format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
            let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
            std::fs::write(&file, if is_utf16 { &wide } else { text.as_bytes() }).unwrap();
            let lines = super::lines(&file, &mut Vec::new());
            let read: Vec<_> = lines.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
            prop_assert_eq!(read, ["a>=1"]);
        }
    }
}
