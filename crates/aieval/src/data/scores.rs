//! Turns a column into scores.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ai_core::Caveat;
use ai_io::{Column, Decimal, Labels, NumberFault, is_missing};

use super::{Frame, Ledger};
use crate::error::{quoted, sample_of};
use crate::spec::split_names;
use crate::{Error, LabelCase, Spec};

/// The rows that have a score, with their scores.
#[derive(Clone)]
pub(crate) struct Scored<'a> {
    pub frame: Frame<'a>,
    pub column: usize,
    values: Arc<Column>,
    /// What the scores 1, 2, … stand for, if they were words.
    pub words: Option<Words>,
}

#[derive(Clone, Debug)]
pub(crate) struct Words {
    pub names: Vec<String>,
    /// Whether `--order` gave them an order.
    pub ordered: bool,
}

/// The settings that say what a column's text means.
#[derive(Clone, Copy)]
struct Reading<'a> {
    order: &'a [String],
    keeps_case: bool,
    decimal: Option<Decimal>,
}

impl<'a> Scored<'a> {
    /// Reads a column of scores, with NaN for those that are missing.
    pub fn read(frame: &Frame<'a>, column: usize, spec: &Spec) -> Result<Self, Error> {
        let keeps_case = spec.label_case == Some(LabelCase::Keep);
        Self::read_as(
            frame,
            column,
            Reading { order: &spec.order, keeps_case, decimal: spec.decimal },
        )
    }

    /// Reads a column that is not the score, and so not what `--order` is about.
    pub(super) fn read_unordered(
        frame: &Frame<'a>,
        column: usize,
        spec: &Spec,
    ) -> Result<Self, Error> {
        Self::read_as(
            frame,
            column,
            Reading { order: &[], keeps_case: false, decimal: spec.decimal },
        )
    }

    fn read_as(frame: &Frame<'a>, column: usize, reading: Reading) -> Result<Self, Error> {
        let loaded = frame.values(column);
        match &**loaded {
            Column::Numbers(_) if reading.order.is_empty() => {
                Ok(Self { frame: frame.clone(), column, values: Arc::clone(loaded), words: None })
            }
            Column::Numbers(numbers) => {
                let labels = numbers.iter().map(f64::to_string).collect();
                Text { frame, column, labels: &labels, reading }.scores()
            }
            Column::Labels(labels) => Text { frame, column, labels, reading }.scores(),
        }
    }

    /// Reads a column that must hold numbers, with NaN for those that are missing.
    pub fn read_numbers(frame: &Frame<'a>, column: usize, spec: &Spec) -> Result<Self, Error> {
        let read = Self::read_unordered(frame, column, spec)?;
        let (Some(_), Column::Labels(labels)) = (&read.words, &**frame.values(column)) else {
            return Ok(read);
        };
        let row = read.scores().iter().position(|score| !score.is_nan()).unwrap_or(0);
        let (header, word) = (quoted(read.header()), quoted(labels.of_row(row)));
        Err(frame.fault(row, format!("{header} is {word}, and it must be a number")))
    }

    pub(super) fn of_values(frame: &Frame<'a>, column: usize, values: Vec<f64>) -> Self {
        Self {
            frame: frame.clone(),
            column,
            values: Arc::new(Column::Numbers(values)),
            words: None,
        }
    }

    pub fn scores(&self) -> &[f64] {
        match &*self.values {
            Column::Numbers(numbers) => numbers,
            Column::Labels(_) => &[],
        }
    }

    pub fn header(&self) -> &'a str {
        self.frame.header(self.column)
    }

    /// The given rows, which must ascend.
    pub fn take(&self, rows: &[u32]) -> Self {
        if rows.len() == self.frame.len() {
            return self.clone();
        }
        self.with_scores(
            self.frame.take(rows),
            rows.iter().map(|&row| self.scores()[row as usize]).collect(),
        )
    }

    pub(super) fn with_scores(&self, frame: Frame<'a>, scores: Vec<f64>) -> Self {
        Self {
            frame,
            column: self.column,
            values: Arc::new(Column::Numbers(scores)),
            words: self.words.clone(),
        }
    }

    /// Leaves out the rows without a score, and counts them.
    pub fn without_missing(&self, ledger: &Ledger) -> Self {
        let scores = self.scores();
        if !scores.iter().any(|score| score.is_nan()) {
            return self.clone();
        }
        let rows = self.frame.rows_where(|row| !scores[row].is_nan());
        ledger.drop_rows(&self.frame, scores.len() - rows.len(), || {
            format!("no value for {}", quoted(self.header()))
        });
        self.take(&rows)
    }

    /// Whether the scores are categories without an order. Two categories have one either way.
    pub fn is_unordered(&self) -> bool {
        self.words.as_ref().is_some_and(|words| !words.ordered && words.names.len() > 2)
    }

    /// What the scores 1, 2, … stand for; nothing if they were numbers.
    pub fn word_labels(&self) -> Vec<String> {
        self.words.as_ref().map(|words| words.names.clone()).unwrap_or_default()
    }

    /// The caveat for an analysis that averages words.
    pub fn words_as_numbers(&self) -> Option<Caveat> {
        let step = |(name, score): (&String, usize)| format!("{} as {score}", quoted(name));
        let steps: Vec<String> = self.words.as_ref()?.names.iter().zip(1..).map(step).collect();
        Some(Caveat::new(
            "words_as_numbers",
            format!("The labels were scored in equal steps: {}.", steps.join(", ")),
        ))
    }

    /// The scores, for an analysis that adds and averages them.
    pub fn quantities(&self) -> Result<&[f64], Error> {
        match &self.words {
            Some(words) if self.is_unordered() => Err(Error::unsupported(format!(
                "{} holds the words {}, and this needs numbers; give their order, lowest first, \
                 with --order",
                quoted(self.header()),
                sample_of(words.names.iter())
            ))),
            _ => Ok(self.scores()),
        }
    }
}

/// A column that was loaded as text.
struct Text<'a, 'b> {
    frame: &'b Frame<'a>,
    column: usize,
    labels: &'b Labels,
    reading: Reading<'b>,
}

impl<'a> Text<'a, '_> {
    fn scores(&self) -> Result<Scored<'a>, Error> {
        let Self { frame, column, labels, reading } = *self;
        if !reading.order.is_empty() {
            let names = split_names(reading.order, labels.names());
            return self.as_words(Words { names, ordered: true });
        }
        let (row, problem) = match labels.numbers(reading.decimal, frame.table.likely_decimal()) {
            Ok(numbers) => return Ok(Scored::of_values(frame, column, numbers)),
            Err(NumberFault::Words(_)) => {
                let known = labels.names().filter(|name| !is_missing(name));
                let names: BTreeSet<String> = known.map(|name| self.fold(name)).collect();
                return self.as_words(Words { names: Vec::from_iter(names), ordered: false });
            }
            Err(NumberFault::Stray(row)) => match self.lone_number() {
                Some(row) => (
                    row,
                    "a number where most cells hold words; correct it, or name it with --missing-codes. \
                     If all are labels, list them with --order",
                ),
                None => (
                    row,
                    "which is not a number like the others; correct it, or name it with \
                     --missing-codes if it stands for no score. If all are labels, list them with --order",
                ),
            },
            Err(NumberFault::AmbiguousComma(row)) => (
                row,
                "where the mark may be decimal or may group thousands; pass --decimal comma or \
                 --decimal point",
            ),
            Err(NumberFault::BarePercent(row)) => {
                (row, "while other values have a % sign; write them all one way")
            }
        };
        Err(self.fault(row, problem))
    }

    /// The first row with a number, if a few words fill most of the others.
    fn lone_number(&self) -> Option<usize> {
        /// One word on most rows is likelier a failure, beside the few scores that were given.
        const FEWEST_WORDS: usize = 2;
        let is_number = |name: &str| name.parse().is_ok_and(f64::is_finite);
        let (mut numbers, mut words, mut different) = (0, 0, 0);
        for (name, rows) in self.labels.names().zip(self.labels.factor().counts()) {
            if is_number(name) {
                numbers += rows;
            } else if !is_missing(name) {
                (words, different) = (words + rows, different + 1);
            }
        }
        let mut rows = 0..self.frame.len();
        rows.find(|&row| is_number(self.labels.of_row(row)))
            .filter(|_| words > numbers && different >= FEWEST_WORDS)
    }

    /// Each word as its place in the list, from 1.
    fn as_words(&self, words: Words) -> Result<Scored<'a>, Error> {
        let places: HashMap<String, usize> =
            words.names.iter().map(|name| self.fold(name)).zip(1..).collect();
        if places.len() < words.names.len() {
            return Err(
                Error::usage("--order lists a label twice; list each once").blaming("order")
            );
        }
        let score = |name: &str| match places.get(&self.fold(name)) {
            Some(&place) => Some(place as f64),
            None => is_missing(name).then_some(f64::NAN),
        };
        let by_level: Vec<Option<f64>> = self.labels.names().map(score).collect();
        let unlisted = "which --order does not list; add it there, or empty the cell";
        let of_row = |(row, &level): (usize, &u32)| {
            by_level[level as usize].ok_or_else(|| self.fault(row, unlisted))
        };
        let scores = self.labels.factor().codes().iter().enumerate().map(of_row);
        let read = Scored::of_values(self.frame, self.column, scores.collect::<Result<_, _>>()?);
        Ok(Scored { words: Some(words), ..read })
    }

    fn fold(&self, name: &str) -> String {
        if self.reading.keeps_case { name.to_owned() } else { name.to_lowercase() }
    }

    fn fault(&self, row: usize, problem: &str) -> Error {
        let (header, text) = (self.frame.header(self.column), self.labels.of_row(row));
        self.frame.fault(row, format!("{} is {}, {problem}", quoted(header), quoted(text)))
    }
}
