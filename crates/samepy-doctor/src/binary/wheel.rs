//! A wheel: its tags against its modules, and against the wanted Python.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use samepy_python::recognise::{Abi, Tag, path};
use samepy_python::{Host, files};
use samepy_report::{Finding, Place, Severity};
use zip::ZipArchive;
use zip::result::ZipError;

use super::Loader;
use super::installable::{self, Platforms};
use super::module::{self, Module};
use super::object_file::ObjectFile;
use super::platform::{Platform, System};
use crate::error::Problem;
use crate::report::listed;
use crate::scan::regex;
use crate::wanted::Wanted;
use crate::{Kind, Report, rules};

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
struct WheelTag {
    text: String,
    python: String,
    abi: String,
    platform: String,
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
    fn stable_since(&self) -> Option<u32> {
        let minors = self.python.split('.').filter_map(|it| Some(Abi::of_name(it)?.version?.1));
        self.abi.starts_with("abi3").then(|| minors.min().unwrap_or(2))
    }

    /// The Pythons that an installer would give it to; none listed means any.
    fn pythons(&self) -> Vec<Abi> {
        if let Some(since) = self.stable_since() {
            let kind = module::stable(self.abi.contains("abi3t"));
            return (since..100).map(|minor| Abi { version: Some((3, minor)), ..kind }).collect();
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

    fn suits_python(&self, module: &Module) -> bool {
        let abi = match module.tag {
            Tag::Stable { free_threaded } => module::stable(free_threaded),
            // Its libpython is a finding of its own.
            _ if self.stable_since().is_some() => module.tag.abi(),
            _ => module.abi(),
        };
        match self.pythons().as_slice() {
            [] => abi.version.is_none(),
            pythons => pythons.iter().all(|python| python.agrees(abi)),
        }
    }

    fn suits_platform(&self, module: &Module) -> bool {
        let platforms = self.platforms();
        let is_served = |platform: &Platform| module.object.platform.covers(platform);
        self.platform != "any" && (platforms.is_empty() || platforms.iter().any(is_served))
    }
}

pub fn examine_wheel(
    host: &Host,
    name: &str,
    path: &Path,
    wanted: Option<&Wanted>,
) -> Result<Report, Problem> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
    if archive.len() > MOST_MEMBERS {
        return Err(Problem::TooLarge(format!("a wheel may have at most {MOST_MEMBERS} files")));
    }
    // Installers go by the name. A wheel that has been renamed still has its own record.
    let named = files::name(path).strip_suffix(".whl").and_then(WheelTag::parse);
    let tag = named
        .or(recorded_tag(&mut archive)?)
        .ok_or(Problem::Unknown("it is a zip archive, but not a wheel"))?;
    let binaries = read_binaries(name, &mut archive)?;
    let modules = module::modules_among(&binaries);

    let mut findings = tag_faults(name, &tag, &modules);
    let faults = modules.iter().flat_map(|module| module.faults(tag.stable_since()));
    let (faults, notes): (Vec<_>, Vec<_>) = faults.partition(Finding::fails);
    // A wheel that has one library for ctypes may have dozens.
    findings.extend(faults.into_iter().chain(notes.into_iter().take(1)));
    if tag.stable_since().is_none() {
        findings.extend(locked(name, &modules));
    }
    let mut unseen = Vec::new();
    if let Some(wanted) = wanted {
        match unsuited(name, &tag, wanted, &Loader::new(host)) {
            Some(finding) => findings.push(finding),
            None => {
                // A wheel for several Pythons holds modules that any one of them passes over.
                if modules.iter().all(|module| module.unsuited_to(wanted).is_some())
                    && !findings.iter().any(Finding::fails)
                {
                    findings.extend(modules.first().and_then(|module| module.unsuited_to(wanted)));
                }
                findings.extend(module::missing_symbols(&modules, wanted, &mut unseen));
            }
        }
    }
    let mut pythons = module::rows(&modules);
    if modules.is_empty() {
        let (location, users) = (tag.text, "no extension modules".to_owned());
        pythons.push(crate::Row {
            python: "Python".to_owned(),
            location,
            users,
            claims: Vec::new(),
        });
    }
    Ok(Report { pythons, unseen, findings, ..Report::new(name, Kind::Wheel) })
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

fn finding(name: &str, rule: &'static str, severity: Severity, message: String) -> Finding {
    Finding::new(rule, severity, message).at(Place::whole_file(name))
}

fn labels(modules: &[&&Module]) -> String {
    listed(&modules.iter().map(|module| format!("`{}`", module.label)).collect::<Vec<_>>())
}

fn tag_faults(name: &str, tag: &WheelTag, modules: &[&Module]) -> Vec<Finding> {
    let stem = |module: &Module| {
        let file = path::file_name(&module.label);
        (path::parent(&module.label).to_owned(), file.split('.').next().map(str::to_owned))
    };
    let suits = |module: &Module| tag.suits_python(module) && tag.suits_platform(module);
    // A wheel may carry one module in several builds, so that each Python finds its own.
    let mut builds: BTreeMap<_, Vec<&Module>> = BTreeMap::new();
    modules.iter().for_each(|module| builds.entry(stem(module)).or_default().push(module));
    let severity = |module: &Module, builds: &[&Module]| match builds.len() > 1 {
        _ if suits(module) => None,
        true if tag.abi == "none"
            || tag.suits_python(module) && builds.iter().any(|it| suits(it)) =>
        {
            None
        }
        // One of them works, and the others are dead weight from an earlier build.
        true if builds.iter().any(|it| suits(it)) => Some(Severity::Warning),
        _ => Some(Severity::Error),
    };
    let mut faults: BTreeMap<_, Vec<&&Module>> = BTreeMap::new();
    for builds in builds.values() {
        for (module, severity) in builds.iter().filter_map(|it| Some((it, severity(it, builds)?))) {
            let kind = format!("{} on {}", module.abi(), module.object.platform);
            faults.entry((kind, severity)).or_default().push(module);
        }
    }
    let fault = |((kind, severity), alike): ((String, Severity), Vec<_>)| {
        let message = format!(
            "the wheel is tagged {}, but holds {}, built for {kind}",
            tag.text,
            labels(&alike)
        );
        let help = "build it from a clean directory with `samepy run -- pip wheel .`, so that CMake gets the Python that runs the build";
        finding(name, rules::WHEEL_TAG, severity, message).help(help)
    };
    faults.into_iter().map(fault).collect()
}

/// On Windows every module links its Python's DLL.
fn locked(name: &str, modules: &[&Module]) -> Option<Finding> {
    let is_locked = |module: &&&Module| {
        module.object.platform.system != System::Windows
            && !matches!(module.tag, Tag::Stable { .. })
            && module.libpython().is_some()
    };
    let locked: Vec<_> = modules.iter().filter(is_locked).collect();
    let (library, _) = locked.first()?.libpython()?;
    let message = format!(
        "the wheel needs {library}, which many Pythons do not have, for {}",
        labels(&locked)
    );
    let help = "link Python::Module in place of Python::Python, or turn SAMEPY_VERSION_LOCKED off";
    Some(finding(name, rules::LIBPYTHON, Severity::Warning, message).help(help))
}

fn unsuited(name: &str, tag: &WheelTag, wanted: &Wanted, loader: &Loader) -> Option<Finding> {
    let own = LazyCell::new(|| Platforms::of(wanted, loader));
    let parts = [&tag.python, &tag.abi, &tag.platform].map(|part| part.to_lowercase());
    let [pythons, abis, platforms] = parts.each_ref().map(|part| part.split('.'));
    let suits_python = |platform: &str| {
        pythons.clone().any(|python| {
            abis.clone()
                .any(|abi| installable::suits_python(wanted, python, abi, platform == "any"))
        })
    };
    let mut suited = platforms.filter(|platform| suits_python(platform)).peekable();
    let reason = match suited.peek().is_some() {
        false => "another Python",
        true if suited.any(|platform| {
            platform == "any" || own.as_ref().is_none_or(|own| own.include(platform))
        }) =>
        {
            return None;
        }
        true => "another platform or C library",
    };
    let message =
        format!("the wheel is tagged {}, for {reason} than {}", tag.text, wanted.described());
    let help = "download the wheel for that Python, or build one with `samepy run --python`";
    Some(finding(name, rules::WRONG, Severity::Error, message).help(help))
}
