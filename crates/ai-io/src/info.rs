//! What a file turned out to be.

use serde::{Deserialize, Serialize};

use crate::Format;

/// One file of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileInfo {
    /// Its name.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// The separator of delimited text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// The sheet of a workbook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The rows above the header that were taken for a title.
    pub title_rows: usize,
    /// How a log shows that it is only part of its eval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// The other files that were read with it, such as a harness's totals or a data set's shards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub side_files: Vec<String>,
}

impl FileInfo {
    pub(crate) fn new(name: &str, format: Format) -> Self {
        Self {
            name: name.to_owned(),
            format,
            separator: None,
            sheet: None,
            title_rows: 0,
            incomplete: None,
            side_files: Vec::new(),
        }
    }
}

/// What a harness's log says about its columns. Those of its model, prompt, run, text, gold and
/// confidence have these very names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The columns whose combination is a case.
    pub case: Vec<String>,
    /// The columns whose means are the harness's metrics.
    pub scores: Vec<String>,
    /// The columns whose values are different readings of the same outputs, and never repeats.
    pub slices: Vec<String>,
    /// The column that the confidence is about.
    pub outcome: Option<String>,
}
