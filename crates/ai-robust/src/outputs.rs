use ai_core::{Bootstrap, Factor, Scale, same_lengths};

use crate::Error;

/// Runs are compared in pairs, so one cell may hold only so many.
const MOST_RUNS: usize = 1000;

/// The outputs of cases under several conditions. They pair by case, never by position, and
/// several rows for one case and condition are repeated runs.
#[derive(Clone, Debug)]
pub struct Outputs {
    /// The case, condition and output of each row, in that order.
    rows: Vec<Row>,
    pub(crate) scale: Scale,
    /// Each case once, in the order of their levels, with its label.
    pub(crate) case: Factor,
    /// Each condition, likewise.
    pub(crate) condition: Factor,
    /// Each case's cluster.
    pub(crate) cluster: Factor,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    case: u32,
    pub condition: u32,
    pub output: f64,
}

impl Outputs {
    /// Parallel columns; code labels as numbers. `cluster` is the unit that cases were sampled in.
    ///
    /// # Errors
    ///
    /// Fails if the columns differ in length, an output is not finite, a case is in two clusters, or
    /// a cell has over 1,000 runs.
    pub fn new(
        case: &Factor,
        condition: &Factor,
        outputs: &[f64],
        cluster: Option<&Factor>,
    ) -> Result<Self, Error> {
        same_lengths(outputs.len(), [case, condition].into_iter().chain(cluster).map(Factor::len))?;
        let scale = Scale::of(outputs)?;
        let cluster = match cluster {
            Some(cluster) => case
                .parents_in(cluster)
                .map_err(|_| Error::Invalid("a case is in two clusters; give each one"))?,
            None => (0..case.levels() as u32).collect(),
        };
        let groups = case.cross(condition).groups();
        let row = |&row: &u32| Row {
            case: case.codes()[row as usize],
            condition: condition.codes()[row as usize],
            output: outputs[row as usize],
        };
        let mut rows: Vec<Row> = groups.rows().iter().map(row).collect();
        // A row of each case and of each condition, found cell by cell rather than row by row.
        let (mut of_case, mut of_condition) = (vec![0; case.levels()], vec![0; condition.levels()]);
        for span in groups.spans() {
            let (first, given) = (rows[span.start], groups.rows()[span.start]);
            of_case[first.case as usize] = given;
            of_condition[first.condition as usize] = given;
            if span.len() > MOST_RUNS {
                return Err(Error::Invalid(
                    "a case has more than 1000 runs under one condition; keep fewer",
                ));
            }
            rows[span].sort_unstable_by(|a, b| a.output.total_cmp(&b.output));
        }
        Ok(Self {
            rows,
            scale,
            case: case.take(&of_case),
            condition: condition.take(&of_condition),
            cluster: Factor::from_codes(cluster),
        })
    }

    /// Each case's rows.
    pub(crate) fn cases(&self) -> Vec<&[Row]> {
        self.rows.chunk_by(|a, b| a.case == b.case).collect()
    }

    /// The mean of some runs, in standard units.
    pub(crate) fn mean(&self, runs: &[Row]) -> f64 {
        runs.iter().map(|run| self.scale.standardise(run.output)).sum::<f64>() / runs.len() as f64
    }

    /// A bootstrap in which each case is its own pattern.
    pub(crate) fn bootstrap(&self) -> Bootstrap {
        let is_clustered = self.cluster.levels() < self.cluster.len();
        Bootstrap::new(&self.case, is_clustered.then_some(&self.cluster))
    }
}

/// One case's runs under each condition.
pub(crate) fn cells(case: &[Row]) -> impl Iterator<Item = &[Row]> + Clone {
    case.chunk_by(|a, b| a.condition == b.condition)
}

/// One case's runs under one condition, if it has any.
pub(crate) fn runs_under(case: &[Row], condition: usize) -> Option<&[Row]> {
    cells(case).find(|runs| runs[0].condition as usize == condition)
}
