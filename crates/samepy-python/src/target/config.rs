//! The variables of a Python's build, from whichever file records them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::literal;
use crate::recognise::layout::is_series_name;
use crate::recognise::path::{below, slashed};
use crate::{Error, files};

const DETAILS: &str = "build-details.json";
/// The real files have about 50 KiB.
const LARGEST: u64 = 4 << 20;

pub(super) struct Config {
    pub file: PathBuf,
    /// The prefix, where it lies on this machine.
    pub base: PathBuf,
    pub stdlib: PathBuf,
    /// The third number of the version, for a Python without headers.
    pub patch: u64,
    /// Named as `sysconfig` names them.
    variables: BTreeMap<String, String>,
}

impl Config {
    /// Empty if it is not recorded.
    pub fn get(&self, name: &str) -> &str {
        self.variables.get(name).map_or("", String::as_str)
    }

    /// A recorded path, moved to where the prefix now lies. One outside the prefix is this machine's.
    pub fn moved(&self, name: &str) -> Option<PathBuf> {
        let (path, base) = (self.get(name), slashed(&self.base));
        let rest =
            [self.get("prefix"), &base].into_iter().find_map(|prefix| below(path, prefix))?;
        Some(self.base.join(rest.trim_start_matches('/'))).filter(|_| !path.is_empty())
    }

    /// The module suffixes in its `build-details.json`, if that describes this Python.
    pub fn listed_suffixes(&self) -> Option<Vec<String>> {
        let is_json = !files::name(&self.file).ends_with(".py");
        let file = if is_json { self.file.clone() } else { self.stdlib.join(DETAILS) };
        let json: Value = read(&file).ok()?.parse().ok()?;
        let listed: Vec<String> =
            serde_json::from_value(json.pointer("/suffixes/extensions")?.clone()).ok()?;
        (listed.first()? == self.get("EXT_SUFFIX")).then_some(listed)
    }

    /// The prefix on the target. Relocatable builds record a placeholder.
    pub fn home(&self) -> String {
        match self.get("prefix") {
            recorded if matches!(recorded, "" | "/install") || recorded.contains("_placehold") => {
                slashed(&self.base)
            }
            recorded => recorded.to_owned(),
        }
    }

    pub fn of_file(file: &Path) -> Result<Vec<Self>, Error> {
        let folder = file.parent().unwrap_or(file);
        match files::name(file) {
            name if name.ends_with(".py") => Ok(vec![Self::of_sysconfigdata(file)?]),
            name if name.ends_with(".lib") => {
                let all = Self::of_windows_prefix(folder.parent().unwrap_or(folder));
                Ok(all.into_iter().filter(|config| config.file == file).collect())
            }
            _ => {
                // An early 3.14 wrote the ABI of the Python that ran its build into the JSON.
                let details = Self::of_details(file)?;
                let mut beside = Self::sysconfigdata_in(&details.stdlib)?;
                let agrees = |it: &Self| it.get("EXT_SUFFIX") == details.get("EXT_SUFFIX");
                if beside.iter().any(agrees) {
                    beside.retain(agrees);
                }
                Ok(if beside.is_empty() { vec![details] } else { beside })
            }
        }
    }

    pub fn in_stdlib(stdlib: &Path) -> Result<Vec<Self>, Error> {
        let found = Self::sysconfigdata_in(stdlib)?;
        match stdlib.join(DETAILS) {
            details if found.is_empty() && details.is_file() => {
                Ok(vec![Self::of_details(&details)?])
            }
            _ => Ok(found),
        }
    }

    fn sysconfigdata_in(stdlib: &Path) -> Result<Vec<Self>, Error> {
        let is_data = |file: &PathBuf| {
            // PyPy's and some distributions' plain `_sysconfigdata.py` is a program.
            files::name(file).starts_with("_sysconfigdata_")
                && files::name(file).ends_with(".py")
                && file.is_file()
        };
        let found = files::children(stdlib).into_iter().filter(is_data);
        found.map(|file| Self::of_sysconfigdata(&file)).collect()
    }

    fn of_sysconfigdata(file: &Path) -> Result<Self, Error> {
        let variables = literal::dictionary(&read(file)?, "build_time_vars")
            .ok_or_else(|| bad(file, "it has no plain `build_time_vars = {...}`"))?;
        let stdlib = file.parent().unwrap_or(file).to_owned();
        let base = stdlib.ancestors().nth(2).unwrap_or(&stdlib).to_owned();
        Ok(Self { file: file.to_owned(), base, stdlib, patch: 0, variables })
    }

    /// PEP 739.
    fn of_details(file: &Path) -> Result<Self, Error> {
        let json: Value = read(file)?
            .parse()
            .map_err(|error| bad(file, &format!("it is not a {DETAILS}: {error}")))?;
        let text =
            |pointer: &str| json.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        if !text("/schema_version").starts_with("1.") {
            return Err(bad(file, "its `schema_version` is not 1.x, the one that samepy reads"));
        }
        let folder = file.parent().unwrap_or(file);
        let (recorded, series) =
            (text("/base_prefix").replace('\\', "/"), text("/language/version"));
        let is_absolute = crate::recognise::path::is_absolute(&recorded);
        let base = match files::name(folder) {
            _ if !is_absolute => {
                crate::recognise::path::normalised(&slashed(&folder.join(&recorded))).into()
            }
            name if is_series_name(name) => folder.ancestors().nth(2).unwrap_or(folder).to_owned(),
            "Lib" => folder.parent().unwrap_or(folder).to_owned(),
            _ if folder.join("include").is_dir() => folder.to_owned(),
            _ => PathBuf::from(&recorded),
        };
        let prefix = if is_absolute { recorded } else { slashed(&base) };
        // Its other relative paths start at the prefix.
        let path = |pointer: &str| match text(pointer).replace('\\', "/") {
            path if path.is_empty() || crate::recognise::path::is_absolute(&path) => path,
            path => format!("{prefix}/{}", path.trim_start_matches("./")),
        };
        let folder_of = |pointer: &str| crate::recognise::path::parent(&path(pointer)).to_owned();
        let flags = json["abi"]["flags"].as_array().into_iter().flatten();
        let flags: String = flags.filter_map(Value::as_str).collect();
        let suffix = text("/abi/extension_suffix");
        let stdlib = match suffix.ends_with(".pyd") {
            _ if folder.starts_with(&base) && is_series_name(files::name(folder)) => {
                folder.to_owned()
            }
            true => base.join("Lib"),
            false => base.join(format!("lib/python{series}{}", flags.replace('d', ""))),
        };
        let variables = [
            ("VERSION", series.to_owned()),
            ("ABIFLAGS", flags),
            ("EXT_SUFFIX", suffix.to_owned()),
            ("MULTIARCH", text("/implementation/_multiarch").to_owned()),
            ("INCLUDEPY", path("/c_api/headers")),
            ("LIBDIR", folder_of("/libpython/dynamic")),
            ("LIBPL", folder_of("/libpython/static")),
            ("prefix", prefix.clone()),
        ];
        Ok(Self {
            file: file.to_owned(),
            base,
            stdlib,
            patch: json["language"]["version_info"]["micro"].as_u64().unwrap_or(0),
            variables: variables.map(|(name, value)| (name.to_owned(), value)).into(),
        })
    }

    /// Windows records nothing, but each import library is named for its Python.
    pub fn of_windows_prefix(prefix: &Path) -> Vec<Self> {
        let config = |file: PathBuf| {
            let tag = files::name(&file).strip_prefix("python3")?.strip_suffix(".lib")?.to_owned();
            let minor: u32 = tag.trim_end_matches('t').parse().ok()?;
            let (platform, size) = match machine(&prefix.join(format!("python3{tag}.dll"))) {
                Some(0x14c) => ("win32", "4"),
                Some(0xaa64) => ("win_arm64", "8"),
                _ => ("win_amd64", "8"),
            };
            let variables = [
                ("VERSION", format!("3.{minor}")),
                ("ABIFLAGS", tag.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned()),
                ("EXT_SUFFIX", format!(".cp3{tag}-{platform}.pyd")),
                ("SIZEOF_VOID_P", size.to_owned()),
            ];
            let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
            Some(Self {
                file,
                base: prefix.to_owned(),
                stdlib: prefix.join("Lib"),
                patch: 0,
                variables,
            })
        };
        files::children(&prefix.join("libs")).into_iter().filter_map(config).collect()
    }
}

/// The machine field of a PE file.
fn machine(dll: &Path) -> Option<u16> {
    let mut head = Vec::new();
    std::fs::File::open(dll).ok()?.take(4096).read_to_end(&mut head).ok()?;
    let number = |at: usize| Some(u16::from_le_bytes(head.get(at..at + 2)?.try_into().ok()?));
    number(usize::from(number(0x3c)?) + 4)
}

/// The value of a `#define` in a header, less its quotes.
pub(super) fn definition(header: &Path, name: &str) -> Option<String> {
    files::text(header)?.lines().find_map(|line| {
        let mut words = line.trim_start().strip_prefix('#')?.split_whitespace();
        (words.next()? == "define" && words.next()? == name)
            .then(|| Some(words.next()?.trim_matches('"').to_owned()))?
    })
}

fn read(file: &Path) -> Result<String, Error> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST) {
        return Err(bad(file, "it is larger than 4 MiB, so it is no description of a Python"));
    }
    files::text(file).ok_or_else(|| bad(file, "it cannot be read"))
}

fn bad(file: &Path, reason: &str) -> Error {
    Error::BadTarget { path: file.to_owned(), reason: reason.to_owned() }
}
