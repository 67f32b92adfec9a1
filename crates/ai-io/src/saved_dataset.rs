//! The folders that Hugging Face's `save_to_disk` writes. Each is one table, whatever its shards.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::column::Batch;
use crate::json::stream::is_among;
use crate::source::Source;
use crate::tagged::Tagged;
use crate::{Error, FileInfo, Format, Input, Place, Reader, Table, plain};

const STATE: &str = "state.json";
const SPLITS: &str = "dataset_dict.json";
const ABOUT: &str = "dataset_info.json";

/// Reads the data sets among a folder's files, and takes their files out of `paths`.
pub(crate) fn take(paths: &mut Vec<PathBuf>, reader: &Reader) -> Result<Vec<Table>, Error> {
    let mut tables = Vec::new();
    for marker in [SPLITS, STATE] {
        let marked = paths.iter().filter(|path| path.ends_with(marker));
        for folder in Vec::from_iter(marked.filter_map(|path| Some(path.parent()?.to_owned()))) {
            let Some(shards) = shards(&folder, marker) else { continue };
            // Arrow files that the state does not list are the cache of `map`.
            let is_own = |path: &mut PathBuf| {
                let is_beside = |shard: &Shard| shard.file.parent() == path.parent();
                let is_part = [STATE, SPLITS, ABOUT].iter().any(|name| path.ends_with(name))
                    || path.extension().is_some_and(|extension| extension == "arrow");
                is_part && (path.parent() == Some(&folder) || shards.iter().any(is_beside))
            };
            let files = Vec::from_iter(paths.extract_if(.., is_own));
            tables.push(read(&folder, &shards, &files, reader)?);
        }
    }
    Ok(tables)
}

struct Shard {
    file: PathBuf,
    split: Option<String>,
}

/// `None` if the folder's `marker` is some other file of that name.
fn shards(folder: &Path, marker: &str) -> Option<Vec<Shard>> {
    let key = if marker == SPLITS { "splits" } else { "_data_files" };
    let mut json = Input::path(folder.join(marker)).json().ok()?;
    let listed = json.value(&|path| is_among(path, &[key])).ok()?;
    // An entry must not lead out of the folder.
    let inside = |name: &Value| Some(folder.join(Path::new(name.as_str()?).file_name()?));
    let mut found = Vec::new();
    for entry in listed[key].as_array()? {
        if marker == STATE {
            found.push(Shard { file: inside(&entry["filename"])?, split: None });
            continue;
        }
        let (folder, split) = (inside(entry)?, entry.as_str().map(str::to_owned));
        // A split that has lost its state then fails to be read, and is not passed over.
        let lost = || vec![Shard { file: folder.join(STATE), split: None }];
        let own = shards(&folder, STATE).unwrap_or_else(lost);
        found.extend(own.into_iter().map(|shard| Shard { split: split.clone(), ..shard }));
    }
    Some(found)
}

fn read(
    folder: &Path,
    shards: &[Shard],
    files: &[PathBuf],
    reader: &Reader,
) -> Result<Table, Error> {
    let name = folder.display().to_string();
    let (mut tables, mut notes) = (Vec::new(), Vec::new());
    for shard in shards {
        let input = Input::path(&shard.file);
        let mut table = plain::read(&input, input.open()?, reader)?;
        let of_first = std::mem::take(&mut table.notes);
        if tables.is_empty() {
            notes = of_first;
        }
        if let Some(split) = &shard.split {
            let column = add_split(&mut table, split);
            if tables.is_empty() {
                notes.push(format!(
                    "The splits of {name} are pooled, and named in the column `{column}`."
                ));
            }
        }
        tables.push(table);
    }
    let Some(all) = tables.into_iter().reduce(Table::stack) else {
        return Err(Error::file(&name, "this data set has no rows; save it again"));
    };
    let side_files = files.iter().map(|file| file.display().to_string()).collect();
    let info = FileInfo { side_files, ..FileInfo::new(&name, Format::Arrow) };
    Ok(Table::new(info, Joined(all))?.with_notes(notes))
}

/// Gives the name of the new column.
fn add_split(table: &mut Table, split: &str) -> &'static str {
    let is_taken = table.names.iter().any(|name| name.eq_ignore_ascii_case("split"));
    let column = if is_taken { "dataset split" } else { "split" };
    for part in &mut table.parts {
        part.source = Arc::new(Tagged::new(Arc::clone(&part.source), column, split.to_owned()));
        part.columns.push(table.names.len());
    }
    table.names.push(column.to_owned());
    column
}

/// Stacked shards as the records of one file.
struct Joined(Table);

impl Source for Joined {
    fn names(&self) -> &[String] {
        self.0.names()
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let mut batches = Vec::new();
        for part in &self.0.parts {
            let mut wanted = empty.clone();
            for (column, _) in &mut wanted {
                *column = part.columns.iter().position(|&own| Some(own) == *column);
            }
            batches.extend(part.source.scan(&wanted)?);
        }
        Ok(batches)
    }

    fn place(&self, mut row: usize) -> Result<Place, usize> {
        let mut all = 0;
        for part in &self.0.parts {
            match part.source.place(row) {
                Ok(place) => return Ok(place),
                Err(rows) => (row, all) = (row - rows, all + rows),
            }
        }
        Err(all)
    }
}
