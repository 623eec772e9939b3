//! Writing rewritten files, all or none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::signal;

use crate::tree::Tree;
use crate::{Error, Outcome, Rewrite};

/// How the name of a staged file starts and ends.
const STAGED: (&str, &str) = (".samepy-", ".staged");

#[cfg(unix)]
const SIGNALS: [i32; 5] =
    [signal::SIGINT, signal::SIGTERM, signal::SIGHUP, signal::SIGQUIT, signal::SIGXFSZ];
#[cfg(not(unix))]
const SIGNALS: [i32; 2] = [signal::SIGINT, signal::SIGTERM];

/// Every new file, and a spare of every old one, is written beside its target before any is
/// replaced, so that a full disk is met early and going back needs no space. From here on the
/// process outlives an interrupt: one that comes before the first replacement cancels them all.
pub fn save(Outcome { rewrites, litter, .. }: &Outcome) -> Result<(), Error> {
    for path in litter {
        // What can't be removed now does no harm to the fixes.
        let _ = fs::remove_file(path);
    }
    if rewrites.is_empty() {
        return Ok(());
    }
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in SIGNALS {
        signal_hook::flag::register(signal, interrupted.clone()).map_err(Error::Start)?;
    }
    let failed = |rewrite: &Rewrite, source| Error::Write { path: rewrite.path.clone(), source };
    let mut staged = Vec::new();
    for rewrite in rewrites {
        staged.push((rewrite, stage(rewrite).map_err(|error| failed(rewrite, error))?));
    }
    if interrupted.load(Ordering::Relaxed) {
        return Err(Error::Interrupted);
    }
    let mut done: Vec<(&Rewrite, tempfile::TempPath)> = Vec::new();
    for (rewrite, [new, old]) in staged {
        if let Err(error) = new.persist(&rewrite.path) {
            for (earlier, old) in done {
                old.persist(&earlier.path).map_err(|it| Error::Restore {
                    path: earlier.path.clone(),
                    source: it.error,
                })?;
            }
            return Err(failed(rewrite, error.error));
        }
        done.push((rewrite, old));
    }
    Ok(())
}

/// The staged files that lie beside the tree's own.
pub fn litter(tree: &Tree) -> Vec<PathBuf> {
    let own = tree.sources().filter(|it| !tree.leads_outside(it.0));
    let folders: BTreeSet<_> = own.filter_map(|it| it.1.real.parent()).collect();
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let is_staged = |name: &str| name.starts_with(STAGED.0) && name.ends_with(STAGED.1);
    entries
        .filter(|it| it.file_name().to_str().is_some_and(is_staged))
        .map(|it| it.path())
        .collect()
}

fn stage(rewrite: &Rewrite) -> io::Result<[tempfile::TempPath; 2]> {
    let metadata = fs::metadata(&rewrite.path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // A rename would replace even a file that is someone else's.
    File::options().write(true).open(&rewrite.path)?;
    if fs::read(&rewrite.path)? != rewrite.old {
        return Err(io::Error::other("it has changed since it was read"));
    }
    let copy = |bytes: &[u8]| {
        let mut file = tempfile::Builder::new()
            .prefix(STAGED.0)
            .suffix(STAGED.1)
            .tempfile_in(rewrite.path.parent().unwrap_or(Path::new(".")))?;
        file.as_file_mut().write_all(bytes)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; for anyone else it becomes theirs, as with an editor.
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
        file.as_file().sync_all()?;
        io::Result::Ok(file.into_temp_path())
    };
    Ok([copy(&rewrite.new)?, copy(&rewrite.old)?])
}
