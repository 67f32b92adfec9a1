//! Columns of yes and no, and of probabilities.

use ai_io::{Column, Labels, is_missing};

use super::{Frame, Ledger, Scored};
use crate::audit::error::{quoted, sample_of};
use crate::{Error, Spec};

impl<'a> Scored<'a> {
    /// Reads a column as numbers or, if it holds the label of `--positive`, as 1 for that label
    /// and 0 for the other.
    pub fn read_outcome(frame: &Frame<'a>, column: usize, spec: &Spec) -> Result<Self, Error> {
        let as_labels = |values: &Column| match values {
            Column::Labels(labels) => labels.merge_lookalikes(),
            Column::Numbers(numbers) => numbers.iter().map(f64::to_string).collect::<Labels>(),
        };
        if let Some((positive, labels)) = spec
            .outcomes
            .positive
            .as_ref()
            .map(|positive| (positive.to_lowercase(), as_labels(frame.values(column))))
        {
            let coded: Vec<f64> = labels
                .names()
                .map(|name| {
                    if is_missing(name) {
                        f64::NAN
                    } else {
                        f64::from(name.to_lowercase() == positive)
                    }
                })
                .collect();
            if coded.contains(&1.0) && coded.iter().filter(|&&code| code == 0.0).count() <= 1 {
                return Ok(Self::of_values(
                    frame,
                    column,
                    labels.factor().codes().iter().map(|&level| coded[level as usize]).collect(),
                ));
            }
        }
        let read = Self::read(frame, column, &Spec { decimal: spec.decimal, ..Spec::default() })?;
        match &read.words {
            None => Ok(read),
            Some(words) => Err(Error::Unsupported(format!(
                "{} holds {}; it needs two labels, with the one that counts as 1 named by --positive",
                quoted(read.header()),
                sample_of(words.names.iter().map(String::as_str))
            ))),
        }
    }

    /// The values as yes and no. `remedy` is for any other value.
    pub fn booleans(&self, remedy: &str) -> Result<Vec<bool>, Error> {
        self.require(
            |value| (value == 0.0) | (value == 1.0),
            &format!("and it must be 0 or 1; {remedy}"),
        )?;
        Ok(self.scores().iter().map(|&value| value == 1.0).collect())
    }

    /// The values as probabilities.
    pub fn probabilities(&self) -> Result<&[f64], Error> {
        self.require(
            |value| (0.0..=1.0).contains(&value),
            "and a confidence must be from 0 to 1; write a percentage with its sign, as in 85%",
        )?;
        Ok(self.scores())
    }

    fn require(&self, holds: impl Fn(f64) -> bool, problem: &str) -> Result<(), Error> {
        let fault = |row: usize| {
            Err(self.frame.fault(
                row,
                format!("{} is {}, {problem}", quoted(self.header()), self.scores()[row]),
            ))
        };
        self.scores().iter().position(|&value| !holds(value)).map_or(Ok(()), fault)
    }

    /// Several columns of one frame, on the rows where all have a value. The rest are counted.
    pub fn complete(columns: Vec<Self>, ledger: &Ledger) -> Result<Vec<Self>, Error> {
        let gappy: Vec<&Self> = columns
            .iter()
            .filter(|column| column.scores().iter().any(|value| value.is_nan()))
            .collect();
        let Some(first) = gappy.first() else { return Ok(columns) };
        let rows =
            first.frame.rows_where(|row| gappy.iter().all(|column| !column.scores()[row].is_nan()));
        let names =
            gappy.iter().map(|column| quoted(column.header())).collect::<Vec<_>>().join(" or ");
        if rows.is_empty() {
            return Err(Error::Unsupported(format!("every row lacks a value for {names}")));
        }
        ledger.drop_rows(&first.frame, first.frame.len() - rows.len(), || {
            format!("no value for {names}")
        });
        Ok(columns.iter().map(|column| column.take(&rows)).collect())
    }
}
