use std::collections::BTreeMap;

use ai_io::FileInfo;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::Role;

/// What was read, and what became of every row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// The files.
    pub files: Vec<FileInfo>,
    /// Their rows of data.
    pub rows_read: usize,
    /// The rows that went into some analysis.
    pub rows_used: usize,
    /// The scores that `--duplicates mean` folded into another.
    pub duplicates_averaged: usize,
    /// The columns that took each role.
    pub roles: BTreeMap<Role, Vec<String>>,
    /// The rows left out, by reason.
    pub dropped: Vec<Dropped>,
    /// What else was left out or found amiss in reading.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// Rows that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dropped {
    /// Why.
    pub reason: String,
    /// How many.
    pub rows: usize,
}

impl Input {
    /// Each once, though a workbook has an entry for each sheet that was read.
    pub(crate) fn file_names(&self) -> Vec<&str> {
        Vec::from_iter(IndexSet::<&str>::from_iter(
            self.files.iter().map(|file| file.name.as_str()),
        ))
    }

    /// The name of each log that is only part of its eval, with the reason.
    pub(crate) fn incomplete(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter_map(|file| Some((&*file.name, file.incomplete.as_deref()?)))
    }
}
