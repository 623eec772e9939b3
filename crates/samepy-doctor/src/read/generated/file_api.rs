//! CMake's file API, for the generators whose own files are not read: Visual Studio, Xcode, NMake.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use samepy_cmake::cache::Cache;
use samepy_python::files;
use samepy_python::recognise::path::slashed;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::collect::{Collector, Step};
use super::{Kind, Reader, Source, Tree, anchored};

const QUERY: &str = ".cmake/api/v1/query/client-samepy";
const REPLY: &str = ".cmake/api/v1/reply";

/// Asks CMake to describe its targets, if the generator is one whose files are not read. Call it
/// before CMake runs. `generator` is the one that this run names, if any.
///
/// A query that can't be written is no error here: the verdict then says that it could not tell.
pub fn prepare(build: &Path, generator: Option<&str>) {
    let cached = || Some(Cache::of_build(build).ok()?.value("CMAKE_GENERATOR")?.to_owned());
    let generator = generator
        .map(str::to_owned)
        .or_else(cached)
        .or_else(|| std::env::var("CMAKE_GENERATOR").ok());
    // CMake's default is Visual Studio or NMake on Windows, and Makefiles elsewhere.
    if generator.map_or(cfg!(windows), |name| Reader::of(&name) == Reader::FileApi) {
        for object in ["codemodel-v2", "cmakeFiles-v1"] {
            let _ = files::write(&build.join(QUERY).join(object), b"");
        }
    }
}

#[derive(Deserialize)]
struct Index {
    objects: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    #[serde(default)]
    kind: String,
    json_file: String,
}

#[derive(Deserialize)]
struct Codemodel {
    paths: Paths,
    configurations: Vec<Configuration>,
}

#[derive(Default, Deserialize)]
struct Paths {
    source: String,
    #[serde(default)]
    build: String,
}

#[derive(Deserialize)]
struct Configuration {
    name: String,
    #[serde(default)]
    targets: Vec<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Target {
    name: String,
    r#type: String,

    paths: Paths,
    compile_groups: Vec<CompileGroup>,
    link: HashMap<String, serde_json::Value>,
    sources: Vec<File>,
    artifacts: Vec<File>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompileGroup {
    compile_command_fragments: Vec<Fragment>,
    includes: Vec<File>,
    defines: Vec<Define>,
    source_indexes: Vec<usize>,
    language: String,
    sysroot: Option<File>,
}

#[derive(Deserialize)]
struct Fragment {
    fragment: String,
}

#[derive(Deserialize)]
struct Define {
    define: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    path: String,
    #[serde(default)]
    is_system: bool,
}

#[derive(Deserialize)]
struct CmakeFiles {
    paths: Paths,
    inputs: Vec<File>,
}

fn parse<T: DeserializeOwned>(file: &Path) -> Result<T, String> {
    let blame = |error: &dyn std::fmt::Display| format!("{}: {error}", file.display());
    serde_json::from_slice(&std::fs::read(file).map_err(|it| blame(&it))?).map_err(|it| blame(&it))
}

/// The file of the newest reply's object of this kind, whichever client asked for it.
fn object(tree: &Tree, kind: &str) -> Option<PathBuf> {
    let folder = tree.folder.join(REPLY);
    let newest =
        files::children(&folder).into_iter().rfind(|it| files::name(it).starts_with("index-"));
    let index: Index = parse(&newest?).ok()?;
    Some(folder.join(index.objects.into_iter().find(|object| object.kind == kind)?.json_file))
}

pub fn has_reply(tree: &Tree) -> bool {
    object(tree, "codemodel").is_some()
}

pub fn read(tree: &Tree, collector: &mut Collector) -> Result<(), String> {
    let file = object(tree, "codemodel").ok_or("CMake's file API has left no reply")?;
    let model: Codemodel = parse(&file)?;
    for configuration in model.configurations {
        let name: Rc<str> = configuration.name.into();
        for reference in configuration.targets {
            let file = file.with_file_name(reference.json_file);
            let target: Target = parse(&file)?;
            let directory = anchored(&target.paths.build, &slashed(tree.folder));
            let source = Source { file: file.into(), line: 1 };
            let step =
                Step { target: &target.name, configuration: &name, directory: &directory, source };
            read_target(&target, &model.paths.source, &slashed(tree.folder), &step, collector);
        }
    }
    Ok(())
}

fn read_target(
    target: &Target,
    source_tree: &str,
    build_tree: &str,
    step: &Step,
    collector: &mut Collector,
) {
    let shell = collector.shell;
    for group in &target.compile_groups {
        let defines = group.defines.iter().map(|it| shell.quote(&format!("-D{}", it.define)));
        let includes = group.includes.iter().map(|include| {
            format!(
                "{} {}",
                if include.is_system { "-isystem" } else { "-I" },
                shell.quote(&include.path)
            )
        });
        let fragments = group.compile_command_fragments.iter().map(|it| it.fragment.clone());
        let sysroot = group.sysroot.iter().map(|it| format!("--sysroot {}", shell.quote(&it.path)));
        let flags: Vec<_> = defines.chain(sysroot).chain(includes).chain(fragments).collect();
        if collector.compile(step, &group.language, &flags.join(" ")) {
            for file in group.source_indexes.iter().filter_map(|&index| target.sources.get(index)) {
                collector.debug_source(step, &anchored(&file.path, source_tree));
            }
        }
    }
    let kind = match target.r#type.as_str() {
        "MODULE_LIBRARY" | "SHARED_LIBRARY" => Kind::Shared,
        "EXECUTABLE" => Kind::Program,
        "STATIC_LIBRARY" => Kind::Other,
        _ => return,
    };
    let objects =
        target.sources.iter().filter(|it| it.path.ends_with(".o") || it.path.ends_with(".obj"));
    let fragments = target.link.get("commandFragments").and_then(|it| it.as_array());
    let fragments = fragments.into_iter().flatten().filter_map(|it| it["fragment"].as_str());
    let flags: Vec<_> =
        objects.map(|it| shell.quote(&it.path)).chain(fragments.map(str::to_owned)).collect();
    let output = target.artifacts.first().map(|it| anchored(&it.path, build_tree));
    collector.link(step, kind, &output.unwrap_or_default(), &flags.join(" "));
}

pub fn inputs(tree: &Tree) -> Option<Vec<String>> {
    let files: CmakeFiles = parse(&object(tree, "cmakeFiles")?).ok()?;
    Some(files.inputs.iter().map(|file| anchored(&file.path, &files.paths.source)).collect())
}
