//! Which targets end up in a process with Python 3.

use std::collections::{HashMap, HashSet};

use samepy_python::recognise::path::file_name;
use samepy_python::recognise::{Part, Tag, is_libpython, layout};

use crate::machine::Machine;
use crate::read::generated::Target;

pub struct Usage<'a> {
    /// Those with Python 3's headers, library or suffix, and those that link one of these.
    users: Vec<bool>,
    /// Those that are compiled with its headers, and those that link one of these.
    callers: Vec<bool>,
    /// The users, and the targets that they link.
    reached: Vec<bool>,
    outputs: HashMap<(&'a str, &'a str), usize>,
    files: HashSet<&'a str>,
}

impl<'a> Usage<'a> {
    pub fn of(targets: &'a [Target], machine: &Machine) -> Self {
        let key = |name: &'a str, target: &'a Target| (name, &*target.configuration);
        let (mut outputs, mut named) = (HashMap::new(), HashMap::new());
        for (index, target) in targets.iter().enumerate() {
            outputs.insert(key(stem(&target.output), target), index);
            named.insert(key(&target.name, target), index);
        }
        // The same few libraries are on most link lines.
        let mut libpythons: HashMap<&str, bool> = HashMap::new();
        let (mut users, mut callers, mut is_python2) = (Vec::new(), Vec::new(), Vec::new());
        let (mut links, mut linked_by) =
            (vec![Vec::new(); targets.len()], vec![Vec::new(); targets.len()]);
        for (index, target) in targets.iter().enumerate() {
            let libraries = &target.linking.libraries;
            let is_libpython3 = |it: &str| is_libpython(it) && !layout::is_python2(it);
            let has_library = libraries
                .iter()
                .any(|it| *libpythons.entry(it).or_insert_with(|| is_libpython3(it)));
            let has_suffix = Tag::split(&target.output).is_some_and(|(_, tag)| tag != Tag::Plain);
            let headers = target.compilations.iter().filter_map(|it| it.headers.last());
            let majors: Vec<_> =
                headers.map(|it| machine.identify(&Part::Headers, it).abi.is_python2()).collect();
            is_python2.push(majors.contains(&true) && !has_library && !has_suffix);
            callers.push(majors.contains(&false));
            users.push(has_library || has_suffix || majors.contains(&false));

            let files =
                libraries.iter().filter_map(|it| outputs.get(&key(stem(file_name(it)), target)));
            let objects =
                target.linking.objects_of.iter().filter_map(|it| named.get(&key(it, target)));
            for &other in files.chain(objects) {
                links[index].push(other);
                linked_by[other].push(index);
            }
        }
        spread(&mut users, &linked_by, &is_python2);
        spread(&mut callers, &linked_by, &is_python2);
        let mut reached = users.clone();
        spread(&mut reached, &links, &is_python2);
        Self {
            users,
            callers,
            reached,
            outputs,
            files: targets.iter().map(|it| it.output.as_str()).collect(),
        }
    }

    pub fn uses_python(&self, index: usize) -> bool {
        self.users[index]
    }

    pub fn has_headers(&self, index: usize) -> bool {
        self.callers[index]
    }

    pub fn is_loaded_with_python(&self, index: usize) -> bool {
        self.reached[index]
    }

    /// Whether a target makes a file of this name.
    pub fn has_output(&self, name: &str) -> bool {
        self.files.contains(name)
    }

    /// Whether another target makes this library. What is on disk may then be an earlier build's.
    pub fn is_made(&self, library: &'a str, linker: &'a Target) -> bool {
        self.outputs.contains_key(&(stem(file_name(library)), &*linker.configuration))
    }
}

/// A DLL is linked through its import library.
fn stem(file: &str) -> &str {
    [".dll.a", ".dll", ".lib"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file)
}

/// Marks all that the edges lead to from a marked target.
fn spread(marks: &mut [bool], edges: &[Vec<usize>], excluded: &[bool]) {
    let mut pending: Vec<_> = (0..marks.len()).filter(|&index| marks[index]).collect();
    while let Some(index) = pending.pop() {
        for &next in edges[index].iter().filter(|&&next| !excluded[next]) {
            if !std::mem::replace(&mut marks[next], true) {
                pending.push(next);
            }
        }
    }
}
