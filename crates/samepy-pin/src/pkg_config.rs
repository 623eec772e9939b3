//! `.pc` files that name this Python. Many installations have none, or ones with stale paths.

use std::path::Path;

use samepy_python::{Installation, files};

use crate::{Error, quote};

/// Makes `folder` hold these files and no others.
pub(crate) fn write(folder: &Path, python: &Installation) -> Result<(), Error> {
    let series = format!("python-{}{}", python.series(), python.abi_flags);
    let mut names = Vec::new();
    for stem in ["python3", &series] {
        for (ending, embeds) in [(".pc", false), ("-embed.pc", true)] {
            let file = folder.join(format!("{stem}{ending}"));
            files::write(&file, text(python, embeds).as_bytes()).map_err(Error::writing(&file))?;
            names.push(file);
        }
    }
    for old in files::children(folder).into_iter().filter(|file| !names.contains(file)) {
        if files::name(&old).ends_with(".pc") {
            std::fs::remove_file(old).ok();
        }
    }
    Ok(())
}

fn text(python: &Installation, embeds: bool) -> String {
    // Before 3.8, and on Windows, modules link the library too.
    let links = embeds || python.version.minor < 8 || python.platform == "win32";
    let library = python.library().filter(|_| links);
    let library_dir = python
        .library()
        .and_then(Path::parent)
        .map_or(python.base_prefix.join("lib"), Path::to_owned);
    let headers = python.include_dir.as_deref();
    // Asking for a package that does not exist fails the check, where no file would find another Python's.
    let lacking = match (headers, library) {
        (None, _) => "the-pinned-python-has-no-headers",
        (_, None) if embeds => "the-pinned-python-has-no-libpython",
        _ => "",
    };
    let name = |file| {
        let name = files::name(file);
        name.strip_prefix("lib").unwrap_or(name).rsplit_once('.').map_or(name, |(stem, _)| stem)
    };
    let mut libraries =
        library.map(|file| format!("-L${{libdir}} -l{}", name(file))).unwrap_or_default();
    let extra = python.link_flags.join(" ");
    if library.is_some() && python.shared_library.is_none() {
        libraries += &format!(" {extra}");
    }
    // Debian's own file also names the folder of the real `pyconfig.h`.
    let multiarch = headers.and_then(|it| Some(it.parent()?.join(python.multiarch_subfolder()?)));
    let multiarch = multiarch.filter(|folder| folder.is_dir());
    let folders = [headers, multiarch.as_deref(), python.multiarch_include_dir.as_deref()];
    let flags: Vec<_> =
        folders.into_iter().flatten().map(|folder| format!("-I{}", word(folder))).collect();
    format!(
        "# Written by samepy.\nprefix={}\nexec_prefix=${{prefix}}\nlibdir={}\nincludedir=${{prefix}}/include\n\n\
         Name: Python\nDescription: The pinned Python\nVersion: {}\nRequires: {lacking}\n\
         Libs: {libraries}\nLibs.private: {extra}\nCflags: {}\n",
        word(&python.base_prefix),
        word(&library_dir),
        python.series(),
        flags.join(" ")
    )
}

fn word(path: &Path) -> String {
    let escaped = |c: char| " \t\"'#".contains(c).then_some('\\').into_iter().chain([c]);
    quote::path(path).chars().flat_map(escaped).collect()
}
