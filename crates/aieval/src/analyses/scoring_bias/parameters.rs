//! A comparison from a table with a row of fitted parameters for each item, group and scorer.

use ai_core::Factor;
use ai_dif::{Calibration, Item, ScoringBias, ScoringOptions};

use super::{Pairing, Scorer};
use crate::analyses::dif::explain;
use crate::data::{Columns, Frame, Key, Scored};
use crate::engine::Context;
use crate::error::quoted;
use crate::{Error, Spec};

/// The columns of the slope and then of each intercept.
pub(super) struct ParameterColumns {
    estimates: Vec<usize>,
    errors: Vec<usize>,
    covariances: Vec<Covariance<usize>>,
}

/// The column of the covariance of two parameters.
struct Covariance<Column> {
    parameters: (usize, usize),
    column: Column,
}

/// Those columns, read.
struct Parameters<'a> {
    estimates: Vec<Scored<'a>>,
    errors: Vec<Scored<'a>>,
    covariances: Vec<Covariance<Scored<'a>>>,
}

impl ParameterColumns {
    /// `None` if the table has no slope and intercept.
    pub fn new(columns: &Columns) -> Result<Option<Self>, Error> {
        let intercepts: Vec<usize> = match columns.find(&["d", "intercept"]) {
            Some(column) => vec![column],
            None => (1..).map_while(|step| columns.find(&[&format!("d{step}")])).collect(),
        };
        let (Some(slope), [_, ..]) = (columns.find(&["a", "a1", "slope"]), &intercepts[..]) else {
            return Ok(None);
        };
        let estimates = [vec![slope], intercepts].concat();
        let names: Vec<String> =
            estimates.iter().map(|&column| columns.header(column).to_lowercase()).collect();
        let (mut errors, mut covariances) = (Vec::new(), Vec::new());
        for (later, name) in names.iter().enumerate() {
            let Some(error) = columns.find(&[&format!("se_{name}"), &format!("{name}_se")]) else {
                return Err(Error::usage(format!(
                    "{} has item parameters but no `se_{name}` column; add each estimate's standard error",
                    columns.table
                )));
            };
            errors.push(error);
            for (earlier, first) in names[..later].iter().enumerate() {
                let headers = [&*format!("cov_{first}_{name}"), &format!("cov_{first}{name}")];
                if let Some(column) = columns.find(&headers) {
                    covariances.push(Covariance { parameters: (earlier, later), column });
                }
            }
        }
        Ok(Some(Self { estimates, errors, covariances }))
    }

    pub fn all(&self) -> Vec<usize> {
        let covariances = self.covariances.iter().map(|covariance| covariance.column);
        self.estimates.iter().chain(&self.errors).copied().chain(covariances).collect()
    }

    pub fn compare(
        &self,
        pairing: &Pairing,
        item: &Key,
        options: &ScoringOptions,
        cx: &Context,
    ) -> Result<ScoringBias, Error> {
        let frame = &pairing.frame;
        let (items, parameters) = (frame.labelled(&item.columns), self.read(frame, cx.spec)?);
        let calibration = |scorer: &Scorer, is_focal: bool| {
            let is_own =
                |row: usize| pairing.is_of(scorer, row) && pairing.is_focal[row] == is_focal;
            let rows = row_of_each_item(frame, item, &items, is_own)?;
            let names = items.labels().map(String::from).collect();
            parameters.calibration(frame, &rows)?.named(names).map_err(explain)
        };
        let in_both_groups =
            |scorer| Ok::<_, Error>([calibration(scorer, false)?, calibration(scorer, true)?]);
        cx.ledger.use_rows(frame);
        let (human, machine) = (in_both_groups(pairing.human)?, in_both_groups(pairing.machine)?);
        ai_dif::scoring_bias(&human, &machine, options).map_err(explain)
    }

    fn read<'a>(&self, frame: &Frame<'a>, spec: &Spec) -> Result<Parameters<'a>, Error> {
        let read = |&column: &usize| Scored::read_numbers(frame, column, spec);
        let covariance = |Covariance { parameters, column }: &Covariance<usize>| {
            Ok::<_, Error>(Covariance { parameters: *parameters, column: read(column)? })
        };
        Ok(Parameters {
            estimates: self.estimates.iter().map(read).collect::<Result<_, _>>()?,
            errors: self.errors.iter().map(read).collect::<Result<_, _>>()?,
            covariances: self.covariances.iter().map(covariance).collect::<Result<_, _>>()?,
        })
    }
}

fn row_of_each_item(
    frame: &Frame,
    key: &Key,
    item: &Factor,
    is_own: impl Fn(usize) -> bool,
) -> Result<Vec<usize>, Error> {
    let mut rows = vec![None; item.levels()];
    for row in (0..frame.len()).filter(|&row| is_own(row)) {
        if let Some(earlier) = rows[item.codes()[row] as usize].replace(row) {
            let (item, earlier) =
                (frame.describe(&key.columns, row), frame.place_beside(earlier, row));
            let problem = format!(
                "{item} already has parameters for this group and rater on {earlier}; keep one row"
            );
            return Err(frame.fault(row, problem));
        }
    }
    let absent = |label: &str| {
        let label = quoted(label);
        Error::usage(format!(
            "item {label} lacks a row for some group or rater; give it one for each"
        ))
    };
    rows.into_iter()
        .zip(item.labels())
        .map(|(row, label)| row.ok_or_else(|| absent(&label)))
        .collect()
}

impl Parameters<'_> {
    /// The calibration on these rows, one for each item. Estimates of different items are taken as
    /// independent.
    fn calibration(&self, frame: &Frame, rows: &[usize]) -> Result<Calibration, Error> {
        let (mut items, mut places) = (Vec::new(), Vec::new());
        for &row in rows {
            let values = self.on_row(frame, row)?;
            places.extend((0..values.len()).map(|parameter| (row, parameter)));
            items.push(Item { slope: values[0], intercepts: values[1..].to_vec() });
        }
        let covariance = |later: usize, earlier: usize| {
            let ((row, first), (other_row, second)) = (places[earlier], places[later]);
            if row == other_row { self.covariance(row, first, second) } else { 0.0 }
        };
        Calibration::new(items, covariance)
            .map_err(|error| Error::usage(format!("{}: {error}", frame.table)).caused_by(error))
    }

    /// An item with fewer steps than others leaves its last intercepts empty.
    fn on_row(&self, frame: &Frame, row: usize) -> Result<Vec<f64>, Error> {
        let all = self.estimates.iter().map(|column| column.scores()[row]);
        let values: Vec<f64> = all.take_while(|value| !value.is_nan()).collect();
        let is_given = |column: &Scored| !column.scores()[row].is_nan();
        let rest = &self.estimates[values.len()..];
        let at_fault = if values.len() < 2 || rest.iter().any(is_given) {
            rest.first()
        } else {
            self.errors[..values.len()]
                .iter()
                .find(|column| !is_given(column) || column.scores()[row] <= 0.0)
        };
        let Some(column) = at_fault else { return Ok(values) };
        let remedy = "an item needs a slope and intercepts, each with a positive standard error";
        Err(frame.fault(
            row,
            format!("{} is missing or out of range; {remedy}", quoted(column.header())),
        ))
    }

    fn covariance(&self, row: usize, first: usize, second: usize) -> f64 {
        if first == second {
            return self.errors[first].scores()[row].powi(2);
        }
        let given =
            self.covariances.iter().find(|covariance| covariance.parameters == (first, second));
        given.map(|given| given.column.scores()[row]).filter(|value| !value.is_nan()).unwrap_or(0.0)
    }
}
