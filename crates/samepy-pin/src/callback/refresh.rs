//! The first call of a configure that `samepy cmake` did not start.

use std::path::Path;

use samepy_cmake::cache::{self, Cache};
use samepy_cmake::command_line::Definitions;
use samepy_python::{Question, files};

use super::Callback;
use crate::found_programs::{self, Correction};
use crate::needs::Needs;
use crate::pin::FOLDER;
use crate::{Error, Pin, inputs, optional, quote, redo, stale};

impl Callback<'_> {
    /// Brings the pin up to date, and returns code that drops the stale entries of `build`'s cache.
    /// `given` holds the `NAME=VALUE` executables that the user has changed with plain CMake.
    pub fn refresh(
        &self,
        build: &Path,
        source: Option<&Path>,
        given: &[String],
    ) -> Result<String, Error> {
        let given = given.iter().filter_map(|text| cache::split_entry(text));
        let given: Definitions =
            given.map(|(name, _, value)| (name.to_owned(), value.to_owned())).collect();
        // A sub-build, or any user of a shared pin, may not change it for the others.
        let is_own = files::same(self.folder, &build.join(FOLDER));
        let switches = is_own && !given.is_empty();
        let cache = Cache::of_build(build).unwrap_or_default();
        let python = if switches {
            let mut question = Question::default();
            inputs::read(&self.host, &given, &mut question)?;
            samepy_python::select(&self.host, &question).result?.python
        } else {
            match self.pinned() {
                // A project that has never asked for Python does not miss the one that it had.
                Err(error) if is_own && cache.is_pinned() && !optional::has_asked(&cache) => {
                    let found = samepy_python::select(
                        &self.host,
                        &Question { ignore_active: true, ..Question::default() },
                    );
                    found.result.map_err(|_| error)?.python
                }
                python => python?,
            }
        };
        let pin = Pin::write(&self.host, self.folder, self.record.choice(python)?)?;
        let choice = &pin.choice;

        let mut needs = Needs::load(build);
        if let Some(source) = source {
            needs.update(source, &cache, &Definitions::new());
        }
        needs.save(build);
        let changes = stale::changes(&self.host, &cache, build, choice);
        // The cache on disk is the last run's, and this run may have given an entry a new value.
        let if_unchanged = |entry: &cache::Entry, command: String| {
            let (name, value) = (quote::cmake(&entry.name), quote::cmake(&entry.value));
            format!(
                "get_property(value CACHE {name} PROPERTY VALUE)\nif(value STREQUAL {value})\n{command}\nendif()\n"
            )
        };
        let say =
            |text: &str| format!("message(STATUS {})", quote::cmake(&format!("samepy: {text}")));
        let unset = |name: &str| format!("unset({} CACHE)", quote::cmake(name));
        let mut code = String::new();
        code.extend(changes.notices.iter().map(|(entry, notice)| if_unchanged(entry, say(notice))));
        let checks = redo::prepare(&self.host, build, &cache, &pin)?;
        let stale =
            changes.stale.iter().copied().chain(checks.iter().filter_map(|it| cache.entry(it)));
        let stale = stale.filter(|entry| !given.contains_key(&entry.name));
        code.extend(stale.map(|entry| if_unchanged(entry, unset(&entry.name))));
        for Correction { entry, value, .. } in
            found_programs::corrections(&self.host, &cache, &pin, &needs)
        {
            let (name, value) = (quote::cmake(&entry.name), quote::cmake(&value));
            code +=
                &if_unchanged(entry, format!("set_property(CACHE {name} PROPERTY VALUE {value})"));
        }
        for (name, value) in needs.entries() {
            code += &format!("set({name} {} CACHE INTERNAL \"\")\n", quote::cmake(&value));
        }
        if switches {
            code.extend(given.keys().map(|name| unset(name) + "\n"));
        }
        if cache.is_pinned() && stale::is_switch(&cache, choice) {
            code += &(say(&format!("now using {}", choice.python)) + "\n");
        }
        Ok(code)
    }
}
