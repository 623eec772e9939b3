//! What a pin's CMake files ask of samepy.
//!
//! Each answer is CMake code. `refresh` runs first in every pin, of any format, and rewrites the
//! pin. After that there is one question, `ask`, whose answer sets variables named `answer_*`.

mod absent;
mod refresh;
mod search;
mod toolchain;

use std::path::Path;

use samepy_python::{Build, Host, Installation, Interpreter, files};

use crate::advice::Need;
use crate::facts::{self, Code};
use crate::record::Record;
use crate::{Error, advice};

pub struct Callback<'a> {
    host: Host,
    folder: &'a Path,
    record: Record,
}

#[derive(Clone, Copy, Debug)]
pub enum Topic {
    /// Which Python a search gets, given the inputs that the project has changed.
    Search,
    /// Whether the build is for another machine, and for which Python there.
    Toolchain,
    /// What to do about a search that must fail.
    Advice,
}

impl std::str::FromStr for Topic {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "search" => Ok(Self::Search),
            "toolchain" => Ok(Self::Toolchain),
            "advice" => Ok(Self::Advice),
            other => Err(format!("unknown topic `{other}`")),
        }
    }
}

/// `key=value` words. A key may come several times.
struct Details<'a>(&'a [String]);

impl<'a> Details<'a> {
    fn all(&self, key: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.0.iter().filter_map(move |word| word.strip_prefix(key)?.strip_prefix('='))
    }

    /// Empty if it is not given.
    fn get(&self, key: &str) -> &'a str {
        self.0.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('=')).unwrap_or_default()
    }

    fn is_on(&self, key: &str) -> bool {
        samepy_cmake::system::is_on(self.get(key))
    }

    fn target(&self) -> Result<Option<Installation>, Error> {
        let source = Some(self.get("target")).filter(|source| !source.is_empty());
        Ok(source.map(|source| Installation::read(Path::new(source))).transpose()?)
    }
}

impl<'a> Callback<'a> {
    pub fn open(host: Host, folder: &'a Path) -> Result<Self, Error> {
        let record = Record::read(folder)?.ok_or_else(|| Error::DamagedPin(folder.to_owned()))?;
        Ok(Self { host: record.environment(host), folder, record })
    }

    pub fn ask(&self, topic: Topic, details: &[String]) -> Result<String, Error> {
        let (details, mut answer) = (Details(details), Code::default());
        match topic {
            Topic::Search => self.search(&details, &mut answer),
            Topic::Toolchain => self.toolchain(&details, &mut answer),
            Topic::Advice => self.advice(&details, &mut answer),
        }?;
        Ok(answer.into_answer())
    }

    fn advice(&self, details: &Details, answer: &mut Code) -> Result<(), Error> {
        let python = self.host.probe(Path::new(details.get("executable")))?;
        let needs: Vec<Need> = details.all("need").filter_map(|name| name.parse().ok()).collect();
        let text = match details.target()? {
            Some(target) => advice::for_target(&facts::built_for(&python, Some(&target)), &needs),
            None => {
                advice::advise(&self.host, &python, &Build::range(details.get("versions"))?, &needs)
            }
        };
        answer.set("answer_advice", text);
        Ok(())
    }

    fn pinned(&self) -> Result<Interpreter, Error> {
        self.record.python(&self.host)
    }
}

/// Defines a Python's facts for `_samepy_load`, and names it in `answer_python`.
fn introduce(
    python: &Interpreter,
    target: Option<&Installation>,
    answer: &mut Code,
) -> Result<(), Error> {
    facts::check(python, target)?;
    let code = facts::describe(python, target);
    let name = files::digest(code.calls());
    answer.functions += &code.into_function(&format!("_samepy_facts_{name}"));
    answer.set("answer_python", name);
    Ok(())
}
