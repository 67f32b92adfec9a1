//! An outside measure of quality: columns of the table, or a second file of cases.

use std::collections::HashMap;

use super::Identity;
use crate::audit::data::{Columns, Frame, Key, Scored};
use crate::audit::error::quoted;
use crate::{Error, Role, Spec};

/// The most separate ratings of quality that one case may have.
const MOST_RATINGS: usize = 50;

pub(crate) enum Conditioner {
    Columns(Vec<usize>),
    File {
        name: String,
        /// The table's columns that identify a case.
        key: Vec<usize>,
        /// Each case's ratings, by its label.
        ratings: HashMap<String, Vec<f64>>,
    },
}

impl Conditioner {
    pub fn new(columns: &Columns, identity: &Identity, spec: &Spec) -> Result<Self, Error> {
        let Some(file) = &spec.groups.conditioner_file else {
            return Ok(Self::Columns(
                columns.joined(&spec.groups.conditioners, "conditioner")?.columns,
            ));
        };
        let case = identity
            .with_role(Role::Case)
            .ok_or_else(|| Error::Usage(columns.missing(&[Role::Case]).to_string()))?;
        let table = spec.reader().expecting(["quality"]).parse(file.clone())?;
        let theirs = Columns::new(&table, &Spec::default())?;
        let as_usage = |error: Error| Error::Usage(format!("--conditioner: {error}"));

        // The file's cases go by the same headers or by their role, and may name a model too.
        let matching = |key: &Key| {
            let by_header: Option<Vec<usize>> = key
                .columns
                .iter()
                .map(|&column| theirs.find(&[&columns.table.names()[column]]))
                .collect();
            by_header
                .or_else(|| theirs.optional(key.role?).ok()?.map(|found| found.columns))
                .filter(|found| found.len() == key.columns.len())
        };
        matching(case).ok_or_else(|| as_usage(theirs.missing(&[Role::Case])))?;
        let shared = identity
            .keys
            .iter()
            .filter(|key| key.role != Some(Role::Rater))
            .filter_map(|key| Some((key.columns.clone(), matching(key)?)));
        let (key, their_key): (Vec<Vec<usize>>, Vec<Vec<usize>>) = shared.unzip();
        let (key, their_key) = (key.concat(), their_key.concat());
        let rater = theirs.optional(Role::Rater)?.map(|rater| rater.columns).unwrap_or_default();
        let others: Vec<usize> = (0..table.names().len())
            .filter(|column| !their_key.contains(column) && !rater.contains(column))
            .collect();
        let values = match (
            &spec.groups.conditioners[..],
            theirs.find(&["quality", "score"]),
            &others[..],
        ) {
            ([], Some(column), _) | ([], None, &[column]) => vec![column],
            ([], ..) => {
                return Err(Error::Usage(format!(
                    "--conditioner: say which column of {} is the quality, with a second --conditioner",
                    file.name()
                )));
            }
            (names, ..) => theirs.joined(names, "conditioner")?.columns,
        };

        let frame = Frame::load(&table, their_key.iter().chain(&rater).copied(), &values)?;
        let slot = frame.factor(&rater);
        if slot.levels() * values.len() > MOST_RATINGS {
            return Err(Error::Usage(format!(
                "--conditioner: {} has more than {MOST_RATINGS} raters; average them into a few",
                file.name()
            )));
        }
        let mut ratings: HashMap<String, Vec<f64>> = HashMap::new();
        for (index, &column) in values.iter().enumerate() {
            let read = Scored::read_numbers(&frame, column, spec)?;
            for (row, &value) in
                read.scores().iter().enumerate().filter(|(_, value)| !value.is_nan())
            {
                let known = ratings
                    .entry(frame.label(&their_key, row))
                    .or_insert_with(|| vec![f64::NAN; slot.levels() * values.len()]);
                if !std::mem::replace(
                    &mut known[index * slot.levels() + slot.codes()[row] as usize],
                    value,
                )
                .is_nan()
                {
                    let case = frame.describe(&their_key, row);
                    return Err(frame.fault(row, format!("{case} already has a {}; add a `rater` column if these are separate ratings", quoted(read.header()))));
                }
            }
        }
        Ok(Self::File { name: file.name().to_owned(), key, ratings })
    }

    /// The columns of the table to load.
    pub fn columns(&self) -> &[usize] {
        if let Self::Columns(columns) = self { columns } else { &[] }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Columns(columns) if columns.is_empty())
    }

    pub fn names(&self, frame: &Frame) -> Vec<String> {
        match self {
            Self::Columns(columns) => {
                columns.iter().map(|&column| frame.header(column).to_owned()).collect()
            }
            Self::File { name, .. } => vec![name.clone()],
        }
    }

    /// Each rating of quality on each row, or NaN.
    pub fn values(&self, frame: &Frame, spec: &Spec) -> Result<Vec<Vec<f64>>, Error> {
        match self {
            Self::Columns(columns) => columns
                .iter()
                .map(|&column| Ok(Scored::read_numbers(frame, column, spec)?.scores().to_vec()))
                .collect(),
            Self::File { name, key, ratings } => {
                let found: Vec<Option<&Vec<f64>>> =
                    frame.level_names(key).iter().map(|label| ratings.get(label)).collect();
                let count = found.iter().flatten().next().map(|ratings| ratings.len());
                let count = count.ok_or_else(|| {
                    Error::Unsupported(format!(
                        "{name} has none of the cases, such as {}",
                        frame.describe(key, 0)
                    ))
                })?;
                let case = frame.factor(key);
                Ok((0..count)
                    .map(|slot| {
                        case.codes()
                            .iter()
                            .map(|&case| {
                                found[case as usize].map_or(f64::NAN, |ratings| ratings[slot])
                            })
                            .collect()
                    })
                    .collect())
            }
        }
    }
}
