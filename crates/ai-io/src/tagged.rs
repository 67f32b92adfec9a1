//! A source with one more column, which has the same text on every row.

use std::sync::Arc;

use crate::column::Batch;
use crate::source::Source;
use crate::{Error, Place, Table};

pub(crate) struct Tagged {
    inner: Arc<dyn Source>,
    names: Vec<String>,
    tag: String,
}

impl Tagged {
    pub fn new(inner: Arc<dyn Source>, name: &str, tag: String) -> Self {
        let names = inner.names().iter().cloned().chain([name.to_owned()]).collect();
        Self { inner, names, tag }
    }
}

impl Table {
    /// Adds a column `name` that holds `tag` on every row.
    pub(crate) fn tagged(mut self, name: &str, tag: &str) -> Self {
        for part in &mut self.parts {
            part.source = Arc::new(Tagged::new(Arc::clone(&part.source), name, tag.to_owned()));
            part.columns.push(self.names.len());
        }
        self.names.push(name.to_owned());
        self
    }
}

impl Source for Tagged {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn scan(&self, empty: &Batch) -> Result<Vec<Batch>, Error> {
        let own = Some(self.names.len() - 1);
        // An absent column counts the rows.
        let wanted = empty.iter().map(|(column, builder)| {
            (if *column == own { None } else { *column }, builder.clone())
        });
        let mut batches = self.inner.scan(&wanted.collect())?;
        for batch in &mut batches {
            for ((_, builder), (_, blank)) in
                batch.iter_mut().zip(empty).filter(|(_, (column, _))| *column == own)
            {
                let rows = std::mem::replace(builder, blank.clone()).rows();
                builder.push(self.tag.as_bytes());
                builder.repeat(1, rows);
            }
        }
        Ok(batches)
    }

    fn approximate_rows(&self) -> usize {
        self.inner.approximate_rows()
    }

    fn place(&self, row: usize) -> Result<Place, usize> {
        self.inner.place(row)
    }
}

/// The shortest names that tell files apart: their stems, after as many folders as it takes.
pub(crate) fn short_names(paths: &[&str]) -> Vec<String> {
    let parts: Vec<Vec<&str>> =
        paths.iter().map(|path| without_extension(path).split(['/', '\\']).collect()).collect();
    let distinct =
        |names: &Vec<String>| names.iter().collect::<foldhash::HashSet<_>>().len() == names.len();
    let from_end = |back: usize, count: usize| {
        let name = |parts: &Vec<&str>| {
            let end = parts.len().saturating_sub(back).max(1);
            parts[end.saturating_sub(count)..end].join("/")
        };
        parts.iter().map(name).collect()
    };
    let longest = parts.iter().map(Vec::len).max().unwrap_or(0);
    let choices = (0..longest)
        .map(|back| from_end(back, 1))
        .chain((2..=longest).map(|count| from_end(0, count)));
    choices
        .into_iter()
        .find(distinct)
        .unwrap_or_else(|| paths.iter().map(|&path| path.to_owned()).collect())
}

pub(crate) const EXTENSIONS: [&str; 21] = [
    "csv", "tsv", "txt", "tab", "json", "jsonl", "ndjson", "eval", "xlsx", "xlsm", "xlsb", "xls",
    "ods", "parquet", "pq", "arrow", "arrows", "feather", "ipc", "gz", "zst",
];

/// `a/b.csv.gz` as `a/b`. The dot of `llama-3.1` starts no extension.
pub(crate) fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension))
            if !stem.is_empty() && EXTENSIONS.contains(&&*extension.to_lowercase()) =>
        {
            without_extension(stem)
        }
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::short_names;

    #[test]
    fn files_are_named_by_what_sets_them_apart() {
        assert_eq!(short_names(&["x/llama-3.1.csv.gz", "gpt.JSONL"]), ["llama-3.1", "gpt"]);
        assert_eq!(short_names(&["old/out.csv", "new/out.csv"]), ["old", "new"]);
        assert_eq!(short_names(&["a/x.csv", "a/y.csv", "b/x.csv"]), ["a/x", "a/y", "b/x"]);
        assert_eq!(short_names(&["x.csv", "x.json"]), ["x.csv", "x.json"]);
    }
}
