//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// The path by which two names of one file are alike, whether it exists yet or not.
pub fn resolved(file: &Path) -> io::Result<PathBuf> {
    file.canonicalize().or_else(|_| std::path::absolute(file))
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
    // Made like any new file, since a temporary one would be readable by its owner alone.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(content.as_bytes())?;
    draft.persist(&file).map(drop).map_err(|error| error.error)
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
