//! Columns of yes and no, and of probabilities.

use ai_io::{Column, Labels, is_missing};
use rayon::prelude::*;

use super::{Frame, Ledger, Scored};
use crate::error::{quoted, sample_of};
use crate::spec::split_names;
use crate::{Error, ErrorKind, Spec};

/// The words that need no `--positive`: those that count as 1, and those that count as 0.
pub(crate) type Vocabulary = [&'static [&'static str]; 2];

const OUTCOMES: Vocabulary = [
    &["correct", "right", "pass", "passed", "success", "positive"],
    &["incorrect", "wrong", "fail", "failed", "failure", "negative"],
];

/// Shorter labels, such as `A` and `B`, differ by a letter on purpose.
const SHORTEST_TO_MISSPELL: usize = 3;
/// Longer text is an explanation, in which the verdict was never picked out.
const LONGEST_LABEL: usize = 60;

/// Labels such as `model_a` and `model_b` differ in a last letter or digit that stands apart.
fn is_misspelt(label: &str, other: &str) -> bool {
    let stem = |name: &str| name.char_indices().next_back().map_or(0, |(at, _)| at);
    let (start, last) = label.split_at(stem(label));
    let is_an_index = last.starts_with(|last: char| last.is_ascii_digit())
        || !start.ends_with(char::is_alphabetic);
    let is_a_sibling = is_an_index && start == &other[..stem(other)];
    label.len() >= SHORTEST_TO_MISSPELL
        && strsim::damerau_levenshtein(label, other) <= 1
        && !is_a_sibling
}

fn as_labels(values: &Column) -> Labels {
    match values {
        Column::Labels(labels) => labels.merge_lookalikes(),
        Column::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
    }
}

impl<'a> Scored<'a> {
    /// Reads a column of outcomes or decisions as numbers.
    pub fn read_outcome(frame: &Frame<'a>, column: usize, spec: &Spec) -> Result<Self, Error> {
        Self::read_named(frame, column, spec)
            .map_or_else(|| Self::read_usual(frame, column, OUTCOMES, spec), Ok)
    }

    /// The scores as numbers in which more is better. Words need an order or a known meaning, since
    /// the alphabet would put `correct` below `incorrect`.
    pub fn as_merit(&self, spec: &Spec) -> Result<Self, Error> {
        match &self.words {
            Some(words) if !words.ordered => Self::read_outcome(&self.frame, self.column, spec)
                .map_err(|error| {
                    let remedy = "or give their order, lowest first, with --order";
                    error
                        .reworded(|cause| format!("{cause}, {remedy}"))
                        .of_kind(ErrorKind::Unsupported)
                }),
            Some(words) if words.names.len() == 2 => Ok(Self::of_values(
                &self.frame,
                self.column,
                self.scores().iter().map(|place| place - 1.0).collect(),
            )),
            _ => Ok(self.clone()),
        }
    }

    /// Reads the labels of `--positive` as 1 and the others as 0, if the column has them. Several
    /// others must be words that cannot be misspellings of them.
    pub fn read_named(frame: &Frame<'a>, column: usize, spec: &Spec) -> Option<Self> {
        if spec.outcomes.positive.is_empty() {
            return None;
        }
        let labels = as_labels(frame.values(column));
        let positive = split_names(&spec.outcomes.positive, labels.names());
        let is_positive =
            |name: &str| positive.iter().any(|label| label.to_lowercase() == name.to_lowercase());
        let code = |name: &str| if is_missing(name) { f64::NAN } else { is_positive(name).into() };
        let coded: Vec<f64> = labels.names().map(code).collect();
        let others: Vec<&str> = labels.names().filter(|name| code(name) == 0.0).collect();
        let is_doubtful = |other: &&str| {
            let other = other.to_lowercase();
            let is_a_slip = |label: &String| is_misspelt(&label.to_lowercase(), &other);
            other.parse::<f64>().is_ok()
                || other.len() > LONGEST_LABEL
                || positive.iter().any(is_a_slip)
        };
        let is_ranked = !spec.order.is_empty() && spec.outcomes.threshold.is_some();
        if !coded.contains(&1.0)
            || (others.len() > 1 && (is_ranked || others.iter().any(is_doubtful)))
        {
            return None;
        }
        let values = labels.factor().codes().iter().map(|&level| coded[level as usize]);
        Some(Self::of_values(frame, column, values.collect()))
    }

    /// Reads numbers, the words of `vocabulary`, or words that `--order` ranks for `--threshold`.
    pub fn read_usual(
        frame: &Frame<'a>,
        column: usize,
        vocabulary: Vocabulary,
        spec: &Spec,
    ) -> Result<Self, Error> {
        let read = Self::read_unordered(frame, column, spec)?;
        let Some(words) = &read.words else { return Ok(read) };
        let code = |name: &String| {
            vocabulary
                .iter()
                .position(|side| side.contains(&name.as_str()))
                .map(|side| f64::from(side == 0))
        };
        if let Some(coded) = words.names.iter().map(code).collect::<Option<Vec<f64>>>() {
            let value =
                |&place: &f64| if place.is_nan() { place } else { coded[place as usize - 1] };
            return Ok(Self::of_values(frame, column, read.scores().iter().map(value).collect()));
        }
        if !spec.order.is_empty() && spec.outcomes.threshold.is_some() {
            return Self::read(frame, column, spec);
        }
        Err(Error::unsupported(format!(
            "{} holds {}; with --positive, list all that count as {}, in each of their spellings",
            quoted(read.header()),
            sample_of(words.names.iter()),
            if vocabulary == OUTCOMES { "yes" } else { vocabulary[0][0] }
        )))
    }

    /// 1 where two columns hold the same label, and 0 where they differ.
    pub fn read_matches(frame: &Frame<'a>, column: usize, other: usize) -> Self {
        let [a, b] = [column, other].map(|column| as_labels(frame.values(column)));
        let matches = |row: usize| match [a.of_row(row), b.of_row(row)] {
            labels if labels.into_iter().any(is_missing) => f64::NAN,
            [a, b] => f64::from(a.to_lowercase() == b.to_lowercase()),
        };
        Self::of_values(frame, column, (0..frame.len()).map(matches).collect())
    }

    /// Whether these confidences are in whichever answer was given, rather than in a yes: none is
    /// under a half, and the decisions do not rise with them.
    pub fn backs_either(&self, decisions: &Self) -> bool {
        let (mut surest_no, mut least_sure_yes) = (f64::MIN, f64::MAX);
        for (&stated, &decision) in self.scores().iter().zip(decisions.scores()) {
            match decision {
                _ if stated < 0.5 => return false,
                0.0 => surest_no = surest_no.max(stated),
                1.0 => least_sure_yes = least_sure_yes.min(stated),
                _ => {}
            }
        }
        surest_no >= least_sure_yes
    }

    /// The values as yes and no. `remedy` is for any other value.
    pub fn booleans(&self, remedy: &str) -> Result<Vec<bool>, Error> {
        self.require(
            |value| value * (1.0 - value) == 0.0,
            &format!("and it must be 0 or 1; {remedy}"),
        )?;
        Ok(self.scores().par_iter().map(|&value| value == 1.0).collect())
    }

    /// The values as probabilities, with NaN for those that are missing.
    pub fn probabilities(&self) -> Result<&[f64], Error> {
        self.require(
            |value| value.is_nan() | (0.0..=1.0).contains(&value),
            "and a confidence must be from 0 to 1; divide a percentage by 100, or write it with \
             its sign, as in 85%",
        )?;
        Ok(self.scores())
    }

    fn require(&self, holds: impl Fn(f64) -> bool + Sync, problem: &str) -> Result<(), Error> {
        let Some(row) = self.scores().iter().position(|&value| !holds(value)) else {
            return Ok(());
        };
        let (header, value) = (quoted(self.header()), self.scores()[row]);
        Err(self.frame.fault(row, format!("{header} is {value}, {problem}")))
    }

    /// Several columns of one frame, on the rows where the first `needed` have a value. The rest are
    /// counted.
    pub fn complete(
        columns: Vec<Self>,
        needed: usize,
        ledger: &Ledger,
    ) -> Result<Vec<Self>, Error> {
        let gappy: Vec<&Self> = columns[..needed]
            .iter()
            .filter(|column| column.scores().iter().any(|value| value.is_nan()))
            .collect();
        let Some(first) = gappy.first() else { return Ok(columns) };
        let rows =
            first.frame.rows_where(|row| gappy.iter().all(|column| !column.scores()[row].is_nan()));
        let names =
            gappy.iter().map(|column| quoted(column.header())).collect::<Vec<_>>().join(" or ");
        if rows.is_empty() {
            return Err(Error::unsupported(format!("every row lacks a value for {names}")));
        }
        ledger.drop_rows(&first.frame, first.frame.len() - rows.len(), || {
            format!("no value for {names}")
        });
        Ok(columns.iter().map(|column| column.take(&rows)).collect())
    }
}
