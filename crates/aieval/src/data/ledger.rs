use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;

use super::Frame;
use crate::{Dropped, Input};

/// Accounts for every row: used by some analysis, or left out for a reason.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    used: Vec<bool>,
    /// By reason, the first row of the frame and the count. Analyses that share rows count once.
    dropped: BTreeMap<String, BTreeSet<(usize, usize)>>,
    averaged: usize,
    notes: IndexSet<String>,
}

impl Ledger {
    /// Starts the account, once the table's rows are counted.
    pub fn open(&self, rows: usize) {
        let entries = &mut self.entries();
        entries.used = vec![false; rows];
        entries.dropped.clear();
    }

    /// Records that some of the rows of `frame` are left out.
    pub fn drop_rows(&self, frame: &Frame, rows: usize, reason: impl FnOnce() -> String) {
        if rows > 0 {
            self.entries().dropped.entry(reason()).or_default().insert((frame.origin(0), rows));
        }
    }

    pub fn use_rows(&self, frame: &Frame) {
        let used = &mut self.entries().used;
        for row in 0..frame.len() {
            used[frame.origin(row)] = true;
        }
    }

    /// Records how something was read that could have been read otherwise.
    pub fn note(&self, note: String) {
        self.entries().notes.insert(note);
    }

    pub fn merge_rows(&self, rows: usize) {
        self.entries().averaged += rows;
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the totals into `input`.
    pub fn close(&self, input: &mut Input) {
        let entries = self.entries();
        input.rows_read = entries.used.len();
        input.rows_used = entries.used.iter().filter(|&&used| used).count();
        input.notes.splice(..0, entries.notes.iter().cloned());
        input.duplicates_averaged = entries.averaged;
        input.dropped = entries
            .dropped
            .iter()
            .map(|(reason, counts)| Dropped {
                reason: reason.clone(),
                rows: counts.iter().map(|count| count.1).sum(),
            })
            .collect();
    }
}
