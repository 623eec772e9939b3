//! The command that mends a case.

use samepy_cmake::cache::FILE_NAME;
use samepy_python::recognise::{Part, layout, path::slashed};
use samepy_report::{Finding, Severity};

use super::{Trial, Use};
use crate::claim::Consumer;
use crate::machine::{Access, Python};
use crate::rules;
use crate::scan::regex;
use crate::shell::Shell;
use crate::wanted::Wanted;

impl Trial<'_> {
    /// The command that pins the build directory to `python`.
    pub(super) fn pin_command(&self, python: &Python, extra: &str) -> String {
        let request = self.quoted(&self.request_for(python));
        if self.is_installers() {
            return format!(
                "samepy run --python {request} -- COMMAND, with the pip or setup.py command that you ran"
            );
        }
        let folder = self.quoted(self.folder());
        match &self.case.moved {
            // CMake refuses a cache that was written in another directory.
            Some(moved) => {
                let source = self.quoted(&moved.source);
                let cache = self.quoted(&format!("{}/{FILE_NAME}", moved.folder));
                format!(
                    "cmake -E rm {cache} && samepy cmake --python {request} -S {source} -B {folder}"
                )
            }
            None => format!("samepy cmake --python {request} {extra}{folder}"),
        }
    }

    /// Sub-builds and modules change only when they are built again.
    pub(super) fn fix_for(&self, strays: &[&Use]) -> String {
        let entries: String = strays.iter().filter_map(|it| self.replacement(it)).collect();
        let pin = self.pin_command(&self.goal, &entries);
        let is_built = |it: &&Use| {
            it.claim.sub_build.is_some() || matches!(it.claim.consumer, Consumer::Module(_))
        };
        match strays.iter().any(is_built) {
            true => self.with_build(pin),
            false => pin,
        }
    }

    pub(super) fn with_build(&self, command: String) -> String {
        format!("{command} && cmake --build {}", self.quoted(self.folder()))
    }

    /// For the shell of the machine that the build is on.
    pub(super) fn quoted(&self, word: &str) -> String {
        Shell::of_path(self.folder()).quote(word)
    }

    /// What the fix of a moved directory costs.
    pub(super) fn note_on_moving(&self) -> Option<Finding> {
        let recorded = self.case.moved.as_ref().and(self.case.build_dir.as_ref())?;
        let message =
            format!("this directory was configured as {recorded}, and then moved or copied");
        let help = "CMake cannot reuse its cache, so add your other options to the fix";
        Some(Finding::new(rules::STALE, Severity::Note, message).help(help))
    }

    /// A pin leaves alone a setting of the project's own, so the command must name it.
    fn replacement(&self, stray: &Use) -> Option<String> {
        let Consumer::Entry(name) = &stray.claim.consumer else { return None };
        let probed = self.goal.probed.as_ref();
        let value = match stray.claim.part {
            _ if !self.case.circumstances.named_entries.contains(name) => return None,
            Part::Interpreter => self.goal.executable.clone()?,
            Part::Headers => slashed(probed?.include_dir.as_ref()?),
            Part::Library => slashed(probed?.shared_library.as_ref()?),
            _ => return None,
        };
        Some(format!("-D{}={} ", self.quoted(name), self.quoted(&value)))
    }

    fn request_for(&self, python: &Python) -> String {
        let version = python.abi.version.map(|(major, minor)| format!("{major}.{minor}"));
        let executable = python.executable.clone().filter(|it| !layout::is_shim(it));
        let venv = python.environment.clone().filter(|_| python.is_venv());
        let works = |path: &String| !self.machine.lacks(path) && python.failure.is_none();
        let is_suitable = self.wanted.is_none_or(|wanted| wanted.accepts_abi(python.abi));
        let described = self.wanted.and_then(|wanted| Some(wanted.build()?.text.clone()));
        let request = venv.or(executable).filter(|it| is_suitable && works(it));
        let named = self.wanted.and_then(Wanted::named).filter(|_| !is_suitable);
        let named = named.and_then(|it| {
            it.environment.clone().filter(|_| it.is_venv()).or(it.executable.clone())
        });
        request.or(named).or(described).or(version).unwrap_or("python3".to_owned())
    }

    fn folder(&self) -> &str {
        let moved = self.case.moved.as_ref().map(|moved| moved.folder.as_str());
        moved.or(self.case.build_dir.as_deref()).unwrap_or("build")
    }

    /// Whether pip or setup.py made the build directory, and so will make another next time.
    fn is_installers(&self) -> bool {
        let temporary =
            regex!(r"/pip-(?:req-build|install|wheel)-|/_skbuild/|/build/temp\.|/tmp\w{8}/build$");
        self.machine.access == Access::Text && temporary.is_match(&self.folder().replace('\\', "/"))
    }
}
