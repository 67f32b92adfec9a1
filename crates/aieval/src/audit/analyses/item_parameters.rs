//! Calibrations from a table with a row for each item, group and scorer.

use ai_dif::{Calibration, Item};

use crate::audit::data::{Columns, Frame, Scored};
use crate::audit::error::quoted;
use crate::{Error, Spec};

/// The columns of the slope and then of each intercept.
pub(crate) struct ParameterColumns {
    estimates: Vec<usize>,
    errors: Vec<usize>,
    /// Two parameters, and the column of their covariance.
    covariances: Vec<(usize, usize, usize)>,
}

impl ParameterColumns {
    /// `None` if the table has no slope and intercept.
    pub fn new(columns: &Columns) -> Result<Option<Self>, Error> {
        let header = |column: usize| columns.table.names()[column].to_lowercase();
        let numbered = (1..).map_while(|step| columns.find(&[&format!("d{step}")]));
        let intercepts: Vec<usize> = columns
            .find(&["d", "intercept"])
            .map_or_else(|| numbered.collect(), |column| vec![column]);
        let Some(slope) = columns.find(&["a", "a1", "slope"]).filter(|_| !intercepts.is_empty())
        else {
            return Ok(None);
        };
        let estimates = [vec![slope], intercepts].concat();
        let error_of = |&column: &usize| {
            let (name, table) = (header(column), columns.table);
            let found = columns.find(&[&format!("se_{name}"), &format!("{name}_se")]);
            found.ok_or_else(|| Error::Usage(format!("{table} has item parameters but no `se_{name}` column; add each estimate's standard error")))
        };
        let pairs =
            (0..estimates.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let covariance = |(earlier, later): (usize, usize)| {
            let (first, second) = (header(estimates[earlier]), header(estimates[later]));
            Some((
                earlier,
                later,
                columns
                    .find(&[&format!("cov_{first}_{second}"), &format!("cov_{first}{second}")])?,
            ))
        };
        let (errors, covariances) = (
            estimates.iter().map(error_of).collect::<Result<_, _>>()?,
            pairs.filter_map(covariance).collect(),
        );
        Ok(Some(Self { estimates, errors, covariances }))
    }

    pub fn all(&self) -> Vec<usize> {
        self.estimates
            .iter()
            .chain(&self.errors)
            .copied()
            .chain(self.covariances.iter().map(|entry| entry.2))
            .collect()
    }

    /// The calibration on these rows, one for each item. An item with fewer steps than others
    /// leaves its last intercepts empty. Estimates of different items are taken as independent.
    pub fn calibration(
        &self,
        frame: &Frame,
        rows: &[usize],
        spec: &Spec,
    ) -> Result<Calibration, Error> {
        let read = |column: usize| Scored::read_numbers(frame, column, spec);
        let all = |columns: &[usize]| {
            columns.iter().map(|&column| read(column)).collect::<Result<Vec<_>, _>>()
        };
        let (estimates, errors) = (all(&self.estimates)?, all(&self.errors)?);
        let covariances = all(&self.covariances.iter().map(|entry| entry.2).collect::<Vec<_>>())?;
        let (mut items, mut parameters) = (Vec::new(), Vec::new());
        for &row in rows {
            let values: Vec<f64> = estimates
                .iter()
                .map(|column| column.scores()[row])
                .take_while(|value| !value.is_nan())
                .collect();
            let given = |column: &Scored| !column.scores()[row].is_nan();
            let gap = estimates
                .get(values.len())
                .filter(|_| values.len() < 2 || estimates[values.len()..].iter().any(given));
            if let Some(column) = gap.or(errors[..values.len()]
                .iter()
                .find(|column| !given(column) || column.scores()[row] <= 0.0))
            {
                return Err(frame.fault(row, format!("{} is missing or out of range; an item needs a slope and intercepts, each with a positive standard error", quoted(column.header()))));
            }
            parameters.extend((0..values.len()).map(|parameter| (row, parameter)));
            items.push(Item { slope: values[0], intercepts: values[1..].to_vec() });
        }
        let covariance =
            |later: usize, earlier: usize| match (parameters[earlier], parameters[later]) {
                ((row, parameter), _) if earlier == later => {
                    errors[parameter].scores()[row].powi(2)
                }
                ((row, first), (same, second)) if row == same => {
                    let column = self
                        .covariances
                        .iter()
                        .zip(&covariances)
                        .find(|((a, b, _), _)| (*a, *b) == (first, second));
                    column
                        .map(|(_, values)| values.scores()[row])
                        .filter(|value| !value.is_nan())
                        .unwrap_or(0.0)
                }
                _ => 0.0,
            };
        Calibration::new(items, covariance)
            .map_err(|error| Error::Usage(format!("{}: {error}", frame.table)))
    }
}
