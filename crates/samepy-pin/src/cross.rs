//! The host and the target of a cross build.

use std::path::Path;

use samepy_python::{Build, Installation, Interpreter, Question, Target, files};

use crate::{Error, pkg_config, quote};

/// Writes what a build for `target` needs into the pin, and returns the target as that build sees it.
pub(crate) fn prepare(pin: &Path, target: &Installation) -> Result<Installation, Error> {
    let mut target = target.clone();
    // Debian's `pyconfig.h` includes another from below /usr/include. Naming that folder would put
    // the sysroot's C library ahead of the compiler's own, so the pin has one with that file alone.
    if let (Some(shared), Some(folder)) =
        (&target.multiarch_include_dir, target.multiarch_subfolder())
    {
        let below = folder.join("pyconfig.h");
        let own = pin.join("target-include");
        let text = format!("#include \"{}\"\n", quote::path(&shared.join(&below)));
        files::write(&own.join(below), text.as_bytes()).map_err(Error::writing(&own))?;
        target.multiarch_include_dir = Some(own);
    }
    pkg_config::write(&pin.join("pkgconfig-target"), &target)?;
    Ok(target)
}

/// Scripts that run at build time are most likely to suit the target on a host of its version.
pub fn prefer_its_version(target: Option<&Target>, question: &mut Question) {
    let range = target
        .and_then(|target| Build::range(&format!("=={}.*", target.installation.series())).ok());
    question.prefers = range.map(|range| Build { free_threaded: Some(false), ..range });
}

pub(crate) fn differing_versions(python: &Interpreter, target: &Target) -> Option<String> {
    let series = target.installation.series();
    (python.series() != series).then(|| {
        format!(
            "the host's Python is {} and the target's is {series}: what the build learns by running it may not hold on the target; pass --python {series}",
            python.series()
        )
    })
}
