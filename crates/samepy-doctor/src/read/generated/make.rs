//! The Makefile generators' `build.make`, `flags.make` and `link.txt`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_python::files;
use samepy_python::recognise::path::{file_name, slashed};

use super::collect::{Collector, Step};
use super::{Kind, Object, Source, Tree, UNFINISHED, anchored, words};

/// Every directory lists these, and they have no files.
#[rustfmt::skip]
const CMAKES_OWN: [&str; 9] = [
    "/edit_cache.dir", "/rebuild_cache.dir", "/list_install_components.dir", "/install.dir",
    "/install/local.dir", "/install/strip.dir", "/package_source.dir", "/test_prep.dir", "/preinstall.dir",
];

/// The folders of removed targets stay behind, and this list leaves them out.
pub fn target_folders(tree: &Tree) -> Option<Vec<PathBuf>> {
    let list = files::text(&tree.folder.join("CMakeFiles/TargetDirectories.txt"))?;
    // `add_subdirectory` may be given a binary folder outside the build directory.
    let place = |line| tree.relocated(line).or_else(|| tree.is_local.then(|| line.into()));
    Some(list.lines().filter_map(place).collect())
}

pub fn read(tree: &Tree, collector: &mut Collector) -> Result<(), String> {
    let configuration: Rc<str> = tree.cache.value("CMAKE_BUILD_TYPE").unwrap_or_default().into();
    for folder in target_folders(tree).ok_or(UNFINISHED)? {
        let text = slashed(&folder);
        let directory = directory_of(&text).unwrap_or(&text);
        if CMAKES_OWN.iter().any(|name| text.ends_with(name)) {
            continue;
        }
        let file = folder.join("build.make");
        let Some(recipes) = files::text(&file) else { continue };
        let named = || recipes.split_once("\"--color=$(COLOR)\" ")?.1.lines().next();
        let target =
            file_name(&text).strip_suffix(".dir").or_else(named).unwrap_or(file_name(&text));
        let source = Source { file: file.into(), line: 0 };
        let mut step = Step { target, configuration: &configuration, directory, source };
        read_recipes(&recipes, &slashed(tree.folder), &folder, &mut step, collector);
        let file = folder.join("link.txt");
        if let Some(script) = files::text(&file) {
            step.source = Source { file: file.into(), line: 1 };
            read_link_script(&script, &step, collector);
        }
    }
    Ok(())
}

/// The binary directory of the target that a generated file belongs to.
pub fn directory_of(file: &str) -> Option<&str> {
    // From 4.2 on, a target's folder may be `.o/<hash>`.
    file.get(..file.rfind("/CMakeFiles/").max(file.rfind("/.o/"))?)
}

fn read_recipes(text: &str, top: &str, folder: &Path, step: &mut Step, collector: &mut Collector) {
    let mut variables = None;
    // Whether the sources of each distinct command are wanted.
    let mut compiled: HashMap<&str, bool> = HashMap::new();
    let mut rule = "";
    for (line, number) in text.lines().zip(1..) {
        let Some(recipe) = line.strip_prefix('\t') else {
            rule = line;
            continue;
        };
        step.source.line = number;
        let defines = recipe.split_once("_DEFINES) ").and_then(|it| it.0.rsplit_once("$("));
        let Some((_, language)) = defines else {
            if !recipe.starts_with("@$(CMAKE_COMMAND) -E cmake_echo_color") {
                collector.command(step, &recipe.replace("$$", "$"));
            }
            continue;
        };
        // The other recipes of a source preprocess it, or stop at assembly.
        let Some((object, source)) = rule.split_once(": ").filter(|it| it.1 != "cmake_force")
        else {
            continue;
        };
        let ends = [" -MD -MT ", " -o ", " /Fo"].iter().filter_map(|option| recipe.find(option));
        let (flags, rest) = recipe.split_at(ends.min().unwrap_or(recipe.len()));
        let wants_sources = *compiled.entry(flags).or_insert_with(|| {
            let variables =
                variables.get_or_insert_with(|| files::text(&folder.join("flags.make")));
            let flags = expanded(flags, variables.as_deref().unwrap_or_default());
            collector.compile(step, language, &flags)
        });
        let shell = collector.shell;
        let after = |option| words::split(rest, shell).skip_while(move |it| it != option).nth(1);
        if let Some(depfile) = after("-MF") {
            let file = anchored(&object.replace("\\ ", " "), top);
            collector.object(step, Object { file, depfile: anchored(&depfile, step.directory) });
        }
        if wants_sources {
            let named = || anchored(&source.replace("\\ ", " "), top).into();
            collector.debug_source(step, &after("-c").unwrap_or_else(named));
        }
    }
}

fn expanded(flags: &str, variables: &str) -> String {
    let definitions = variables
        .lines()
        .filter_map(|line| line.split_once(" = ").or(line.strip_suffix(" =").zip(Some(""))));
    let replace = |text: String, (name, value)| text.replace(&format!("$({name})"), value);
    definitions.fold(flags.to_owned(), replace).replace("$$", "$").replace("\\#", "#")
}

/// A script may pack the objects into an archive first, and then link.
fn read_link_script(script: &str, step: &Step, collector: &mut Collector) {
    let shell = collector.shell;
    if let Some(line) = script.lines().find(|line| line.contains(" -o ")) {
        let output = words::split(line, shell).skip_while(|word| word != "-o").nth(1);
        let is_shared = [" -shared", " -bundle", " -dynamiclib"]
            .iter()
            .any(|option| line.contains(&format!("{option} ")));
        let kind = if is_shared { Kind::Shared } else { Kind::Program };
        collector.link(step, kind, &output.unwrap_or_default(), line);
    } else if let Some(line) = script.lines().next() {
        let archive = words::split(line, shell).find(|word| word.ends_with(".a"));
        collector.link(step, Kind::Other, &archive.unwrap_or_default(), line);
    }
}

pub fn inputs(tree: &Tree) -> Option<Vec<String>> {
    let text = files::text(&tree.folder.join("CMakeFiles/Makefile.cmake"))?;
    let list = text.split_once("set(CMAKE_MAKEFILE_DEPENDS")?.1.lines().skip(1);
    Some(
        list.map_while(|line| Some(line.trim().strip_prefix('"')?.strip_suffix('"')?.to_owned()))
            .collect(),
    )
}
