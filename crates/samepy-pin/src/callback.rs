//! The questions that a pin's CMake files put to samepy. Each answer is read by `cmake/*.cmake`, in
//! pins of every format so far.

use std::path::Path;

use samepy_cmake::cache::{self, Cache};
use samepy_cmake::command_line::Definitions;
use samepy_python::{Build, Host, Interpreter, Question, files};

pub use crate::advice::Need;
use crate::pin::{FOLDER, Record};
use crate::{Error, Pin, advice, facts, inputs, quote, stale};

pub struct Callback<'a> {
    host: Host,
    folder: &'a Path,
    record: Record,
}

impl<'a> Callback<'a> {
    pub fn open(mut host: Host, folder: &'a Path) -> Result<Self, Error> {
        let record = Record::read(folder)?.ok_or_else(|| Error::DamagedPin(folder.to_owned()))?;
        if host.var("PYTHONPATH").is_none() {
            host.set_var("PYTHONPATH", record.pythonpath.as_ref().map(Into::into));
        }
        Ok(Self { host, folder, record })
    }

    /// Brings the pin up to date, and returns code that drops the stale entries of `build`'s cache.
    /// `given` holds the `NAME=VALUE` executables that the user has changed with plain CMake.
    pub fn refresh(&self, build: &Path, given: &[String]) -> Result<String, Error> {
        let given: Definitions = given
            .iter()
            .filter_map(|text| cache::split_entry(text))
            .map(|(name, _, value)| (name.to_owned(), value.to_owned()))
            .collect();
        // A sub-build, or any user of a shared pin, may not change it for the others.
        let switches = !given.is_empty() && files::same(self.folder, &build.join(FOLDER));
        let python = if switches {
            let mut question = Question::default();
            inputs::read(&self.host, &given, &mut question)?;
            samepy_python::select(&self.host, &question).result?.python
        } else {
            self.pinned()?
        };
        let pin = Pin::write(&self.host, self.folder, python, self.record.allow_mixed)?;

        let cache = Cache::of_build(build).unwrap_or_default();
        let mut code = String::new();
        let switch = stale::switch(&self.host, &cache, build, &pin.python);
        // This run may have given the entry a new value.
        for (entry, notice) in &switch.notices {
            code += &format!(
                "get_property(value CACHE {} PROPERTY VALUE)\nif(value STREQUAL {})\nmessage(STATUS {})\nendif()\n",
                quote::cmake(&entry.name),
                quote::cmake(&entry.value),
                quote::cmake(&format!("samepy: {notice}"))
            );
        }
        for entry in &switch.stale {
            code += &format!(
                "_samepy_drop({} {})\n",
                quote::cmake(&entry.name),
                quote::cmake(&entry.value)
            );
        }
        if switches {
            code.extend(given.keys().map(|name| format!("unset({} CACHE)\n", quote::cmake(name))));
        }
        if cache.value("SAMEPY_PIN").is_some() && stale::is_switch(&cache, &pin.python) {
            code += &format!(
                "message(STATUS {})\n",
                quote::cmake(&format!("samepy: now using {}", pin.python))
            );
        }
        Ok(code)
    }

    /// The facts of the Python at `path`, and how it stands to the pinned one. Empty if there is none.
    pub fn describe(&self, path: &Path) -> Result<String, Error> {
        Ok(match self.host.probe(path) {
            Ok(python) => {
                facts::paths(&python).try_for_each(quote::check)?;
                let pinned = self.pinned()?;
                let is_same = python.same_installation(&pinned);
                let relation = if is_same { "same" } else { "other" };
                // A hint at a venv's base, or at the venv by another path, is no reason to leave the venv.
                let holds_pin = is_same && (!python.is_venv() || python.same_environment(&pinned));
                let remark = if holds_pin { ", holds the pin" } else { "" };
                format!("# relation {relation}{remark}\n{}", facts::describe(&python).0)
            }
            Err(samepy_python::Error::TooOld(_)) => "# relation python2".to_owned(),
            Err(_) => String::new(),
        })
    }

    /// Whether `path` is the headers or the library of another installation than `executable`'s.
    pub fn is_foreign(&self, executable: &Path, path: &Path) -> Result<bool, Error> {
        let python = self.host.probe(executable)?;
        Ok((inputs::is_headers(path) && !python.owns_headers(path))
            || (path.is_file() && !python.owns_library(path)))
    }

    pub fn advise(
        &self,
        executable: &Path,
        versions: &str,
        needs: &[Need],
    ) -> Result<String, Error> {
        Ok(advice::advise(
            &self.host,
            &self.host.probe(executable)?,
            &Build::range(versions)?,
            needs,
        ))
    }

    fn pinned(&self) -> Result<Interpreter, Error> {
        let origin = "the pinned Python is unusable (choose another with `samepy cmake --python`)"
            .to_owned();
        Ok(self
            .host
            .probe(&self.record.executable)
            .map_err(|error| samepy_python::Error::Asked { origin, error: Box::new(error) })?)
    }
}
