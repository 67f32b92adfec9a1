use std::io;
use std::path::{Path, PathBuf};

use crate::tagged::EXTENSIONS;

const MOST_FILES: usize = 100_000;

/// The files at any depth that may hold data, in order, and the number of others. Hidden entries
/// are passed over unless they are among `hidden_names`, and links to folders are not followed.
pub(crate) fn data_files(
    folder: &Path,
    hidden_names: &[&str],
) -> io::Result<(Vec<PathBuf>, usize)> {
    let (mut pending, mut files, mut seen) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(folder) = pending.pop() {
        ai_core::control::checkpoint();
        for entry in folder.read_dir()? {
            let entry = entry?;
            seen += 1;
            if seen > MOST_FILES {
                return Err(io::Error::other(format!(
                    "it holds more than {MOST_FILES} files; name a smaller folder"
                )));
            }
            // Excel keeps a lock file that starts with ~$ beside an open workbook.
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let is_hidden = name.starts_with('.') || name.starts_with("~$");
            if is_hidden && !hidden_names.contains(&&*name) {
                continue;
            }
            if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            } else {
                files.push(entry.path());
            }
        }
    }
    let all = files.len();
    let extension =
        |file: &Path| file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    files.retain(|file| {
        file.is_file() && extension(file) != "txt" && EXTENSIONS.contains(&&*extension(file))
    });
    files.sort();
    let others = all - files.len();
    Ok((files, others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_entries_are_walked_only_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let tool = folder.path().join(".tool");
        std::fs::create_dir(&tool).unwrap();
        for name in [".run.json", ".cache.json"] {
            std::fs::write(tool.join(name), "{}").unwrap();
        }
        assert_eq!(data_files(folder.path(), &[]).unwrap(), (vec![], 0));
        let (files, _) = data_files(folder.path(), &[".tool", ".run.json"]).unwrap();
        assert_eq!(files, [tool.join(".run.json")]);
    }
}
