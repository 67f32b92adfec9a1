//! An outside measure of quality: columns of the table, or a second file of cases.

use std::collections::HashMap;

use ai_io::TextFile;

use crate::data::{Columns, Frame, Key, Scored};
use crate::engine::Context;
use crate::error::quoted;
use crate::spec::split_names;
use crate::{Error, ErrorKind, Role, Spec};

const OPTION: &str = "conditioner";
/// The most separate ratings of quality that one case may have.
const MOST_RATINGS: usize = 50;

pub(super) enum Conditioner {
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
    pub fn new(cx: &Context) -> Result<Self, Error> {
        let asked = &cx.spec.groups;
        match &asked.conditioner_file {
            // A fault in what was asked for is never a mere lack, which an audit would skip.
            Some(file) => Self::from_file(file, cx).map_err(|error| match error.kind() {
                ErrorKind::Missing => Error::of_option(OPTION, error),
                _ => error,
            }),
            None => Ok(Self::Columns(cx.columns.joined(&asked.conditioners, OPTION)?.columns)),
        }
    }

    fn from_file(file: &TextFile, cx: &Context) -> Result<Self, Error> {
        let case = cx.key(Role::Case)?;
        let table = cx.spec.reader().expecting(["quality"]).parse(file.clone())?;
        let theirs = Columns::new(&table, &Spec::default())?;
        counterpart(case, cx.columns, &theirs).ok_or_else(|| theirs.missing(&[Role::Case]))?;
        // The file may name a model too.
        let (mut key, mut their_key) = (Vec::new(), Vec::new());
        for own in cx.identity.keys.iter().filter(|key| key.role != Some(Role::Rater)) {
            if let Some(columns) = counterpart(own, cx.columns, &theirs) {
                key.extend(&own.columns);
                their_key.extend(columns);
            }
        }
        let rater = theirs.optional(Role::Rater)?.map(|rater| rater.columns).unwrap_or_default();
        let labels = [&their_key[..], &rater].concat();
        let values = quality_columns(&theirs, &labels, cx.spec)?;
        let frame = Frame::load(&table, labels, &values)?;
        let ratings = read_ratings(&frame, &their_key, &rater, &values, cx.spec)?;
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
            Self::Columns(columns) => {
                let read = |&column: &usize| {
                    Ok(Scored::read_numbers(frame, column, spec)?.scores().to_vec())
                };
                columns.iter().map(read).collect()
            }
            Self::File { name, key, ratings } => {
                let case = frame.labelled(key);
                let found: Vec<_> = case.labels().map(|label| ratings.get(&*label)).collect();
                let Some(first) = found.iter().flatten().next() else {
                    let example = frame.describe(key, 0);
                    return Err(Error::unsupported(format!(
                        "{name} has none of the cases, such as {example}"
                    )));
                };
                let of_slot = |slot: usize| {
                    let rating =
                        |&case: &u32| found[case as usize].map_or(f64::NAN, |all| all[slot]);
                    case.codes().iter().map(rating).collect()
                };
                Ok((0..first.len()).map(of_slot).collect())
            }
        }
    }
}

/// The file's columns for one of the table's keys, which go by the same headers or by their role.
fn counterpart(key: &Key, ours: &Columns, theirs: &Columns) -> Option<Vec<usize>> {
    let by_header: Option<Vec<usize>> =
        key.columns.iter().map(|&column| theirs.find(&[ours.header(column)])).collect();
    let by_role = || Some(theirs.optional(key.role?).ok()??.columns);
    by_header.or_else(by_role).filter(|found| found.len() == key.columns.len())
}

fn quality_columns(theirs: &Columns, labels: &[usize], spec: &Spec) -> Result<Vec<usize>, Error> {
    let (table, asked) = (theirs.table, &spec.groups.conditioners);
    if !asked.is_empty() {
        return Ok(theirs.joined(&split_names(asked, table.names().iter()), OPTION)?.columns);
    }
    let others: Vec<usize> =
        (0..table.names().len()).filter(|column| !labels.contains(column)).collect();
    match (theirs.find(&["quality", "score"]), &others[..]) {
        (Some(column), _) | (None, &[column]) => Ok(vec![column]),
        _ => {
            let problem =
                format!("say which column of {table} is the quality, with a second --conditioner");
            Err(Error::of_option(OPTION, problem))
        }
    }
}

/// Each case's ratings: one for each column of values and each rater.
fn read_ratings(
    frame: &Frame,
    key: &[usize],
    rater: &[usize],
    values: &[usize],
    spec: &Spec,
) -> Result<HashMap<String, Vec<f64>>, Error> {
    let rater = frame.factor(rater);
    let slots = rater.levels() * values.len();
    if slots > MOST_RATINGS {
        let problem =
            format!("{} has more than {MOST_RATINGS} raters; average them into a few", frame.table);
        return Err(Error::of_option(OPTION, problem));
    }
    let mut ratings: HashMap<String, Vec<f64>> = HashMap::new();
    for (index, &column) in values.iter().enumerate() {
        let read = Scored::read_numbers(frame, column, spec)?;
        for (row, &value) in read.scores().iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let known =
                ratings.entry(frame.label(key, row)).or_insert_with(|| vec![f64::NAN; slots]);
            let slot = &mut known[index * rater.levels() + rater.codes()[row] as usize];
            if !slot.is_nan() {
                let (case, header) = (frame.describe(key, row), quoted(read.header()));
                let remedy = "add a `rater` column if these are separate ratings";
                return Err(frame.fault(row, format!("{case} already has a {header}; {remedy}")));
            }
            *slot = value;
        }
    }
    Ok(ratings)
}
