//! A wheel: its tag, and the binaries in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::{Abi, Tag, path};
use zip::ZipArchive;
use zip::result::ZipError;

use super::module::{self, Module};
use super::object_file::ObjectFile;
use super::platform::Platform;
use crate::error::Problem;
use crate::scan::regex;

const MOST_MEMBERS: usize = 500_000;
/// For all of its modules together, unpacked.
const LARGEST: u64 = 4 << 30;

type Archive = ZipArchive<BufReader<File>>;

impl From<ZipError> for Problem {
    fn from(error: ZipError) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// `cp312-cp312-win_amd64`. Each field may list several values, joined by dots.
pub struct WheelTag {
    pub text: String,
    pub python: String,
    pub abi: String,
    pub platform: String,
}

impl WheelTag {
    /// Reads the last three fields of a file name or a `Tag:` line.
    fn parse(text: &str) -> Option<Self> {
        let found =
            regex!(r"((?i-u:py|cp|pp|graalpy)[0-9][^- ]*)-([^- ]+)-([^- ()]+)$").captures(text)?;
        let [text, python, abi, platform] = [0, 1, 2, 3].map(|group| found[group].to_owned());
        Some(Self { text, python, abi, platform })
    }

    /// The oldest minor version of a stable-ABI wheel.
    pub fn stable_since(&self) -> Option<u32> {
        let minors = self.python.split('.').filter_map(|it| Some(Abi::of_name(it)?.version?.1));
        self.abi.starts_with("abi3").then(|| minors.min().unwrap_or(2))
    }

    /// The Pythons that an installer would give it to; none listed means any.
    fn pythons(&self) -> Vec<Abi> {
        if let Some(since) = self.stable_since() {
            let of_abi = |abi: &str| {
                let kind = Abi { free_threaded: Some(abi == "abi3t"), ..module::stable(false) };
                (since..100).map(move |minor| Abi { version: Some((3, minor)), ..kind })
            };
            return self.abi.split('.').flat_map(of_abi).collect();
        }
        match self.abi.as_str() {
            "none" => {
                let named = self.python.split('.').filter_map(Abi::of_name);
                named.map(|abi| Abi { free_threaded: None, ..abi }).collect()
            }
            abis => abis.split('.').filter_map(Abi::of_name).collect(),
        }
    }

    fn platforms(&self) -> Vec<Platform> {
        self.platform.split('.').filter_map(Platform::of_tag).collect()
    }

    pub fn suits_python(&self, module: &Module) -> bool {
        let abi = match module.tag {
            Tag::Stable { free_threaded } => module::stable(free_threaded),
            // Its libpython is a finding of its own.
            _ if self.stable_since().is_some() => module.tag.abi(),
            _ => module.abi(),
        };
        let imports_it = |python: &Abi| {
            python.agrees(abi) && (!module.has_suffix_of_3_15() || python.version >= Some((3, 15)))
        };
        match self.pythons().as_slice() {
            [] => abi.version.is_none(),
            pythons => pythons.iter().all(imports_it),
        }
    }

    pub fn suits_platform(&self, module: &Module) -> bool {
        let platforms = self.platforms();
        let is_served = |platform: &Platform| module.object.platform.covers(platform);
        self.platform != "any" && (platforms.is_empty() || platforms.iter().any(is_served))
    }
}

pub struct Wheel {
    /// The file as findings name it.
    pub name: String,
    pub tag: WheelTag,
    binaries: Vec<Module>,
}

impl Wheel {
    pub fn open(name: &str, path: &Path) -> Result<Self, Problem> {
        let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        if archive.len() > MOST_MEMBERS {
            return Err(Problem::TooLarge(format!(
                "a wheel may have at most {MOST_MEMBERS} files"
            )));
        }
        // Installers go by the name. A wheel that has been renamed still has its own record.
        let named = files::name(path).strip_suffix(".whl").and_then(WheelTag::parse);
        let tag = named
            .or(recorded_tag(&mut archive)?)
            .ok_or(Problem::Unknown("it is a zip archive, but not a wheel"))?;
        let binaries = read_binaries(name, &mut archive)?;
        Ok(Self { name: name.to_owned(), tag, binaries })
    }

    pub fn modules(&self) -> Vec<&Module> {
        module::modules_among(self.binaries.iter())
    }
}

fn recorded_tag(archive: &mut Archive) -> Result<Option<WheelTag>, Problem> {
    let is_record = |name: &&str| regex!(r"^[^/]+\.dist-info/WHEEL$").is_match(name);
    let Some(record) = archive.file_names().find(is_record).map(str::to_owned) else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    archive.by_name(&record)?.take(64 << 10).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().find_map(|line| WheelTag::parse(line.strip_prefix("Tag:")?.trim())))
}

fn read_binaries(name: &str, archive: &mut Archive) -> Result<Vec<Module>, Problem> {
    // auditwheel, delocate and delvewheel bundle plain libraries, and some of those are huge.
    let library = regex!(r"\.(?:libs|dylibs)/|(?:^|/)lib[^/.]*(?:\.[0-9][^/]*)?\.so$");
    let mut members = Vec::new();
    let mut total: u64 = 0;
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        let is_small = member.size() < 16 << 20;
        let path = member.name();
        if (path.ends_with(".so") || path.ends_with(".pyd"))
            && (is_small || !library.is_match(path))
        {
            total = total.saturating_add(member.size());
            members.push(index);
        }
    }
    if total > LARGEST {
        return Err(Problem::TooLarge("a wheel's modules may unpack to at most 4 GiB".to_owned()));
    }
    let mut binaries = Vec::new();
    for index in members {
        let member = archive.by_index(index)?;
        let path = member.name().to_owned();
        let is_tagged =
            Tag::split(path::file_name(&path)).is_some_and(|(_, tag)| tag != Tag::Plain);
        let is_foreign = path.contains("wasm32");
        match ObjectFile::read(member.size(), member) {
            Ok(object) => binaries.push(Module::new(name, Some(&path), &path, object)),
            Err(Problem::Io(error)) => return Err(Problem::Damaged(format!("{path}: {error}"))),
            Err(problem @ Problem::TooLarge(_)) => return Err(problem),
            Err(_) if is_tagged && !is_foreign => {
                return Err(Problem::Damaged(format!("{path} cannot be parsed")));
            }
            // A linker script, or data for a test.
            Err(_) => {}
        }
    }
    let bundled: BTreeSet<_> = binaries.iter().flat_map(|it| it.object.exports.clone()).collect();
    for binary in &mut binaries {
        // One that bundles its own libpython must still be judged by what it takes from it.
        binary
            .object
            .imports
            .retain(|it| !bundled.contains(it) || bundled.contains("Py_Initialize"));
    }
    Ok(binaries)
}
