//! How far reading has come.

use std::sync::atomic::{AtomicUsize, Ordering};

use ai_core::control;

/// The rows between two reports: a few milliseconds of work.
const ROWS_PER_REPORT: usize = 1 << 14;
/// The same for a log, whose samples are far longer.
const SAMPLES_PER_REPORT: usize = 256;

/// One count of the work that several threads do.
pub(crate) struct Tally {
    task: &'static str,
    done: AtomicUsize,
}

impl Tally {
    pub fn of_files() -> Self {
        Self { task: "reading files", done: AtomicUsize::new(0) }
    }

    pub fn of_rows() -> Self {
        Self { task: "reading rows", done: AtomicUsize::new(0) }
    }

    /// Reports further units, and leaves if the work is cancelled.
    pub fn add(&self, units: usize) {
        control::report(self.task, self.done.fetch_add(units, Ordering::Relaxed) + units);
    }

    /// To call after each row, with the number that this thread has read.
    #[inline]
    pub fn after_row(&self, own_rows: usize) {
        if own_rows.is_multiple_of(ROWS_PER_REPORT) {
            self.add(ROWS_PER_REPORT);
        }
    }
}

/// To call after each sample, with the number read from its log.
pub(crate) fn after_sample(samples: usize) {
    if samples.is_multiple_of(SAMPLES_PER_REPORT) {
        control::report("reading samples", samples);
    }
}
