use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Frame;
use crate::{Dropped, Input};

/// Accounts for every row: used by some analysis, or left out for a reason.
pub(crate) struct Ledger(Mutex<Entries>);

struct Entries {
    used: Vec<bool>,
    dropped: BTreeMap<String, usize>,
    averaged: usize,
}

impl Ledger {
    pub fn new(rows: usize) -> Self {
        Self(Mutex::new(Entries { used: vec![false; rows], dropped: BTreeMap::new(), averaged: 0 }))
    }

    pub fn drop_rows(&self, rows: usize, reason: impl FnOnce() -> String) {
        if rows > 0 {
            *self.entries().dropped.entry(reason()).or_default() += rows;
        }
    }

    pub fn use_rows(&self, frame: &Frame) {
        let used = &mut self.entries().used;
        (0..frame.len()).for_each(|row| used[frame.origin(row)] = true);
    }

    pub fn merge_rows(&self, rows: usize) {
        self.entries().averaged += rows;
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the totals into `input`.
    pub fn close(self, input: &mut Input) {
        let entries = self.entries();
        input.rows_read = entries.used.len();
        input.rows_used = entries.used.iter().filter(|&&used| used).count();
        input.duplicates_averaged = entries.averaged;
        input.dropped = entries
            .dropped
            .iter()
            .map(|(reason, &rows)| Dropped { reason: reason.clone(), rows })
            .collect();
    }
}
