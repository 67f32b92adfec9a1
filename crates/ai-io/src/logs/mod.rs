//! The logs of evaluation harnesses. Each is streamed into the same long table, and of its
//! configuration only a digest is kept.

mod assemble;
mod attempts;
mod harness;
mod names;
mod pairing;
mod readers;
mod rows;
mod secrets;

use indexmap::IndexMap;
use serde_json::Value;

pub(crate) use self::assemble::assemble;
pub(crate) use self::attempts::{list_as_read, usable};
pub(crate) use self::harness::{Claim, Harness, claimant, hidden_names};
pub use self::readers::Format;
use crate::{FileInfo, Labels};

/// One log, before its runs are numbered among the others'.
pub(crate) struct Log {
    info: FileInfo,
    /// From [`rows::Rows`]. It must have `case`.
    columns: IndexMap<String, Labels>,
    /// The columns whose means are the harness's own metrics.
    scores: Vec<String>,
    /// The score that its column `confidence` is about, if it has that column.
    outcome: Option<String>,
    notes: Vec<String>,
    subject: Subject,
    /// `None` if the harness has no retries.
    attempt: Option<Attempt>,
    /// A digest of its model's settings.
    settings: u32,
    /// A digest of its task's arguments. Where those agree, an id means one item however it is worded.
    variant: Option<u32>,
}

/// What a log is about, even if it has no rows.
#[derive(PartialEq, Eq, Hash)]
struct Subject {
    task: String,
    model: String,
}

/// One try at an eval.
struct Attempt {
    /// What its retries share with it.
    eval: String,
    /// As text that sorts in order of time.
    began: String,
}

impl Log {
    fn rows(&self) -> usize {
        self.columns.get("case").map_or(0, |cases| cases.factor().len())
    }

    fn label(&self, column: &str, row: usize) -> &str {
        self.columns.get(column).map_or("", |labels| labels.of_row(row))
    }

    fn relabel(&mut self, column: &str, label: impl Fn(&Self, usize) -> String) {
        let labels = (0..self.rows()).map(|row| label(self, row)).collect();
        self.columns.insert(column.to_owned(), labels);
    }

    /// Why it is of no use, if it is not.
    fn emptiness(&self) -> Option<&'static str> {
        if self.rows() == 0 {
            Some("has no samples")
        } else if self.scores.is_empty() {
            Some("has no score whose mean is a metric")
        } else {
            None
        }
    }
}

/// A value as a cell, with true and false as 1 and 0.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(holds) => u8::from(*holds).to_string(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The items of an array. Any other value has none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The members of an object. Any other value has none.
fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A question with its choices below it, lettered from A.
fn with_choices(mut question: String, choices: &Value) -> String {
    for (choice, letter) in items(choices).iter().zip('A'..) {
        question += &format!("\n{letter}) {}", cell(choice));
    }
    question
}
