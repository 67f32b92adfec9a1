//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::interrupt;

/// The path that a name leads to, whether its file exists yet or not.
fn resolved(file: &Path) -> io::Result<PathBuf> {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().and_then(|folder| folder.canonicalize().ok());
    Ok(folder.zip(file.file_name()).map_or(file.clone(), |(folder, name)| folder.join(name)))
}

/// Whether two names are of one file, through any kind of link.
pub fn are_same(one: &Path, other: &Path) -> bool {
    // Opening a named pipe would wait for its other end.
    let are_linked =
        one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false);
    are_linked || resolved(one).is_ok_and(|one| resolved(other).is_ok_and(|other| one == other))
}

/// Whether standard input is redirected from a file.
pub fn is_standard_input(file: &Path) -> bool {
    let is_same = |own| same_file::Handle::stdin().is_ok_and(|input| input == own);
    file.is_file() && same_file::Handle::from_path(file).is_ok_and(is_same)
}

/// Leaves either the old content or the whole of the new.
pub fn replace(file: &Path, content: &str) -> Result<()> {
    swap_in(file, content).with_context(|| format!("cannot write {}", file.display()))
}

fn swap_in(file: &Path, content: &str) -> io::Result<()> {
    let existing = fs::metadata(file).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(file, content);
    }
    let file = resolved(file)?;
    let folder = file.parent().unwrap_or(&file);
    fs::metadata(folder)?;
    interrupt::deferred(|| {
        // Made like any new file, since a temporary one would be readable by its owner alone.
        let create = |path: &Path| fs::File::create_new(path);
        let mut draft = tempfile::Builder::new().make_in(folder, create)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(content.as_bytes())?;
        draft.persist(&file).map(drop).map_err(|error| error.error)
    })
}

/// Writes files into a folder, unless that would replace something else.
pub fn write_new(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    for (name, content) in files {
        let file = folder.join(name);
        if fs::read(&file).is_ok_and(|existing| existing != content.as_bytes()) {
            bail!(
                "{} exists and differs from the demo's; move it, or choose another folder",
                file.display()
            );
        }
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    files.iter().try_for_each(|(name, content)| replace(&folder.join(name), content))
}
