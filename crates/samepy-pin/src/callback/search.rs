//! Which Python a search gets when the project has changed its inputs.

use std::path::Path;
use std::process::Stdio;

use samepy_python::{Error as ProbeError, Interpreter, recognise};

use super::{Callback, Details, absent, introduce};
use crate::facts::Code;
use crate::{Error, cross};

/// What a project's input leads to.
enum Destination {
    /// The pinned installation, in an environment that this search should get.
    Own(Box<Interpreter>),
    /// Another installation, or something that cannot be shown to be this one. With its description.
    Other(Option<Box<Interpreter>>, String),
    Python2,
    Nothing,
}

impl Callback<'_> {
    /// Sets `answer_python` (empty: CMake's module is left to it), and what is wrong: `answer_mix`
    /// for the executable, `answer_foreign` for the names of other inputs, or `answer_warning`.
    pub(super) fn search(&self, details: &Details, answer: &mut Code) -> Result<(), Error> {
        let pinned = self.pinned()?;
        let target = details.target()?.map(|it| cross::prepare(self.folder, &it)).transpose()?;
        let (input, value, forces) =
            (details.get("input"), details.get("value"), details.is_on("forces"));
        let (mut mix, mut warning) = (String::new(), String::new());
        // A package has the interpreter of the machine that built it. A project may be yet to make its own.
        let caller = details.all("caller").last().unwrap_or_default().to_lowercase();
        let is_packages = caller.ends_with("config.cmake") && input.ends_with("_EXECUTABLE");
        let python = match self.follow(value, &pinned) {
            // A hint at a venv's base, or at the venv by another path, is no reason to leave the venv.
            Destination::Own(own)
                if input.ends_with("_EXECUTABLE")
                    || (own.is_venv() && !own.same_environment(&pinned)) =>
            {
                Some(*own)
            }
            Destination::Other(other, description) if forces => {
                mix = format!("{value} ({description})");
                other.map(|other| *other)
            }
            Destination::Other(Some(_), description) => {
                warning = format!(
                    "{input} points at {value} ({description}), but this build is pinned to {} ({}), and the search gets that.",
                    pinned.executable.display(),
                    pinned.name()
                );
                Some(pinned)
            }
            Destination::Python2 => None,
            Destination::Nothing if is_packages => {
                warning = format!(
                    "{input} is {value}, which does not exist. It is set by {}. The search gets the pinned Python.",
                    absent::setter(details, input)
                );
                Some(pinned)
            }
            Destination::Nothing if forces => None,
            // CMake too passes over a hint that leads to no Python.
            _ => Some(pinned),
        };

        let own = python.as_ref().map(|python| target.as_ref().unwrap_or(python));
        let named = details.all("file").filter_map(|text| text.split_once('='));
        let foreign = named.filter(|(_, path)| {
            Path::new(path).exists() && own.is_some_and(|own| recognise::is_foreign(path, own))
        });
        answer.set_list("answer_foreign", foreign.map(|(name, _)| name));
        absent::answer(details, own, answer);
        answer.set("answer_mix", mix);
        answer.set("answer_warning", warning);
        match python {
            Some(python) => introduce(&python, target.as_ref(), answer)?,
            None => answer.set("answer_python", ""),
        }
        Ok(())
    }

    fn follow(&self, value: &str, pinned: &Interpreter) -> Destination {
        if value.is_empty() {
            return Destination::Nothing;
        }
        let path = Path::new(value);
        match self.host.probe(path) {
            Ok(python) if python.same_installation(pinned) => Destination::Own(Box::new(python)),
            Ok(python) => Destination::Other(Some(Box::new(python.clone())), python.name()),
            Err(ProbeError::TooOld(executable)) if self.is_python2(&executable) => {
                Destination::Python2
            }
            // Such as pyenv's shim for a Python 2 that is not selected.
            Err(_) if recognise::layout::is_python2(value) => Destination::Python2,
            Err(_) if !path.is_file() => Destination::Nothing,
            Err(ProbeError::TooOld(_)) => {
                Destination::Other(None, "it rejects -I, so it cannot be probed".to_owned())
            }
            Err(error) => Destination::Other(None, format!("it cannot be probed: {error}")),
        }
    }

    /// A wrapper of any Python may reject the probe's options as Python 2 does.
    fn is_python2(&self, executable: &Path) -> bool {
        let mut command = self.host.command(executable);
        command.args(["-c", "import sys; sys.exit(40 + sys.version_info[0])"]);
        let status =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        status.is_ok_and(|status| status.code() == Some(42))
    }
}
