//! Which file each custom command makes.

use bstr::ByteSlice;
use samepy_python::files;
use samepy_python::recognise::path::slashed;

use super::{Reader, Tree, anchored, make, ninja};

impl Tree<'_> {
    /// The first output of each custom command, with that command. One that runs before or after a link
    /// has the linked file for its output.
    pub fn custom_commands(&self) -> Vec<(String, String)> {
        let named = match Reader::of(self.generator()) {
            Reader::Ninja => of_ninja(self),
            Reader::Make | Reader::FileApi => of_make(self),
        };
        let top = slashed(self.folder);
        let place =
            |(name, command): (String, _)| (anchored(&name.replace('\\', "/"), &top), command);
        named.into_iter().map(place).collect()
    }
}

fn of_ninja(tree: &Tree) -> Vec<(String, String)> {
    let (mut commands, mut edge) = (Vec::new(), Vec::new());
    for manifest in ninja::manifests(tree) {
        // Without the file, nothing has been built.
        let _ = ninja::lines(&manifest, |line| {
            if let Some(rest) = line.strip_prefix(b"build ") {
                rest.split_once_str(": ").map_or(rest, |it| it.0).clone_into(&mut edge);
            } else if let Some((b"  COMMAND" | b"  PRE_LINK" | b"  POST_BUILD", command)) =
                line.split_once_str(" = ")
            {
                let output = ninja::paths(&edge.to_str_lossy()).next();
                commands.extend(output.map(|it| (it, ninja::unescaped(command).into_owned())));
            }
        });
    }
    commands
}

fn of_make(tree: &Tree) -> Vec<(String, String)> {
    let mut commands = Vec::new();
    for folder in make::target_folders(tree).unwrap_or_default() {
        let (text, mut output) = (files::text(&folder.join("build.make")).unwrap_or_default(), "");
        for line in text.lines() {
            match line.strip_prefix('\t') {
                None => {
                    output = line.split_once(": ").map_or(line.trim_end_matches(':'), |it| it.0)
                }
                // These say what is built, or compile.
                Some(recipe) if recipe.starts_with('@') || recipe.contains("_DEFINES) ") => {}
                Some(recipe) => {
                    commands.push((output.replace("\\ ", " "), recipe.replace("$$", "$")));
                }
            }
        }
    }
    commands
}
