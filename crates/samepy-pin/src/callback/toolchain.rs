//! Which Python a build is for, once its toolchain is known.

use std::path::Path;

use samepy_cmake::system;
use samepy_python::{Installation, Interpreter, Question, Target, files};

use super::{Callback, Details, introduce};
use crate::facts::Code;
use crate::pin::FOLDER;
use crate::{Error, Pin, cross, quote};

impl Callback<'_> {
    /// Sets `answer_cross`, and with a target `answer_target`, `answer_python`, `answer_notice` and
    /// `answer_warning`. `answer_host` says that the pin now has another host.
    pub(super) fn toolchain(&self, details: &Details, answer: &mut Code) -> Result<(), Error> {
        let names_target_library = details.is_on("names-target-library");
        let is_cross =
            names_target_library || system::is_cross(|name| details.get(name).to_owned());
        let (target, origin) = match &self.record.target {
            Some(source) => {
                let target = Target::read(source)?;
                let is_for_it = !details.is_on("may-be-native")
                    || details.is_on("CMAKE_CROSSCOMPILING")
                    || has_its_compiler(details, &target.installation);
                (Some(target).filter(|_| is_for_it), "--target-python")
            }
            None => (in_roots(details).filter(|_| is_cross), "the toolchain's roots"),
        };
        answer.set_flag("answer_cross", is_cross || target.is_some());
        let mut python = self.pinned()?;
        // crossenv's and Yocto's Pythons run here and describe the target's, and cibuildwheel uses
        // this Python's headers with another processor's library.
        answer.set_flag(
            "answer_serves_target",
            names_target_library || has_its_compiler(details, &python),
        );
        let Some(target) = target else { return Ok(()) };

        if let Some(better) = self.better_host(details, &python, &target) {
            Pin::write(&self.host, self.folder, self.record.choice(better.clone())?)?;
            answer.set_flag("answer_host", true);
            python = better;
        }
        let mut notice = format!("building for {target} (from {origin})");
        if python.executable != self.record.executable {
            notice += &format!(", and now using {python}");
        }
        answer.set("answer_notice", notice);
        answer
            .set("answer_warning", cross::differing_versions(&python, &target).unwrap_or_default());
        answer.set("answer_target", quote::path(&target.source));
        introduce(&python, Some(&cross::prepare(self.folder, &target.installation)?), answer)
    }

    /// One of the target's version, where this build's own pin has whichever was first on PATH.
    fn better_host(
        &self,
        details: &Details,
        python: &Interpreter,
        target: &Target,
    ) -> Option<Interpreter> {
        let series = target.installation.series();
        let is_free = self.record.is_default
            && details.is_on("may-change-host")
            && files::same(self.folder, &Path::new(details.get("build")).join(FOLDER));
        if !is_free || python.series() == series {
            return None;
        }
        let mut question = Question::default();
        cross::prefer_its_version(Some(target), &mut question);
        // The pin has put its own Python in the environment.
        let mut host = self.host.clone();
        host.set_var("SAMEPY_PYTHON", None);
        question.ignore_active = true;
        let found = samepy_python::select(&host, &question).result.ok()?;
        Some(found.python).filter(|better| better.series() == series)
    }
}

/// The processor that the toolchain builds for, if it tells.
fn processor(details: &Details) -> Option<String> {
    let named =
        ["CMAKE_LIBRARY_ARCHITECTURE", "CMAKE_SYSTEM_PROCESSOR"].map(|name| details.get(name));
    named.into_iter().find(|text| !text.is_empty()).map(system::processor)
}

/// A compiler for another processor may be chosen with `CC` alone.
fn has_its_compiler(details: &Details, target: &Installation) -> bool {
    let host = system::processor(details.get("CMAKE_HOST_SYSTEM_PROCESSOR"));
    processor(details)
        .is_some_and(|own| own != host && target.processor().map(system::processor) == Some(own))
}

/// The one Python in the sysroot and the find roots, unless the user has named another's files.
fn in_roots(details: &Details) -> Option<Target> {
    let roots = details
        .all("root")
        .map(Path::new)
        .filter(|root| root.is_absolute() && root.parent().is_some());
    let mut targets: Vec<Target> = Vec::new();
    for target in roots.flat_map(Target::all_in).flatten() {
        let theirs = target.installation.processor().map(system::processor);
        let suits = processor(details).zip(theirs).is_none_or(|(own, theirs)| own == theirs);
        if suits && !targets.iter().any(|known| files::same(&known.source, &target.source)) {
            targets.push(target);
        }
    }
    let [target] = <[Target; 1]>::try_from(targets).ok()?;
    let python = &target.installation;
    let is_own = |path: &Path| {
        python.owns_headers(path)
            || python.owns_library(path)
            || python.multiarch_include_dir.as_deref() == Some(path)
    };
    (python.include_dir.is_some() && details.all("named").map(Path::new).all(is_own))
        .then_some(target)
}
