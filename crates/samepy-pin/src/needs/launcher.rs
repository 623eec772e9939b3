//! Custom commands that work only at the start of a line of a makefile, where the launcher would be.

use std::path::Path;

use samepy_python::files;

/// Make's own marks for a command that may fail, is not shown, or always runs.
pub(super) fn has_makes_prefix(program: &str) -> bool {
    // `@NAME@` is a template's.
    program.starts_with(['-', '@', '+']) && program.matches('@').count() < 2
}

pub(super) fn breaks_a_command(build: &Path, generator: &str) -> bool {
    let list = build.join("CMakeFiles/TargetDirectories.txt");
    let targets =
        generator.contains("Make").then(|| files::text(&list)).flatten().unwrap_or_default();
    let mut makefiles =
        targets.lines().filter_map(|it| files::text(&Path::new(it).join("build.make")));
    makefiles.any(|text| text.lines().filter_map(launched).any(|it| is_broken(it, generator)))
}

/// The command behind the launcher. One that follows a `cd` was never at the start of its line.
fn launched(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("\t. ").or_else(|| line.strip_prefix("\tcall "))?;
    let (script, command) = rest.split_once(" &&")?;
    script.contains(crate::pin::FOLDER).then(|| command.trim_start())
}

fn is_broken(command: &str, generator: &str) -> bool {
    let program = command.split_whitespace().next().unwrap_or_default();
    // A variable of make's may stand for a mark, or for nothing.
    let is_variable =
        program.starts_with("$(") && !["$(MAKE)", "$(CMAKE_COMMAND)"].contains(&program);
    // NMake runs these itself, so that they hold for the next line.
    let is_nmakes = generator.starts_with("NMake")
        && ["cd", "chdir", "set"].iter().any(|name| program.eq_ignore_ascii_case(name));
    has_makes_prefix(program) || program.starts_with('#') || is_variable || is_nmakes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nmake_alone_runs_cd_and_set_itself() {
        let command = launched("\tcall \"C:\\b\\.samepy\\env.bat\" && SET A=1").unwrap();
        assert!(is_broken(command, "NMake Makefiles") && !is_broken(command, "MinGW Makefiles"));
        assert!(
            !is_broken("$(MAKE) all", "Unix Makefiles") && is_broken("$(Q)ls", "Unix Makefiles")
        );
    }
}
