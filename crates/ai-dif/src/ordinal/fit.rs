//! Maximum likelihood for the proportional-odds model.

use ai_core::newton::{Direction, Limits, Point, maximise};

use super::model::{Derivatives, Model, Row};
use crate::linear::Information;

const MOST_STEPS: usize = 200;
const MOST_HALVINGS: usize = 40;
/// A last step longer than this, in log odds, shows separation.
const RUNAWAY_STEP: f64 = 0.1;

/// A fitted model, and how the fit ended.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub model: Model,
    /// Under separation, the value that the likelihood approaches.
    pub log_likelihood: f64,
    /// Whether some estimate runs off to infinity.
    pub separated: bool,
}

/// Fits the thresholds and slopes of `start` to `rows`, in which every category must have some
/// weight. `None` if the fit does not converge.
///
/// It stops at a step that promises less than `tolerance` of log-likelihood. That step is taken
/// unchecked, which about squares the tolerance.
pub(crate) fn fit<const N: usize>(start: Model, rows: &[Row<N>], tolerance: f64) -> Option<Fit> {
    let limits = Limits { steps: MOST_STEPS, halvings: MOST_HALVINGS, tolerance };
    let ascent = maximise(Evaluated::new(start, rows), limits);
    let last = ascent.converged?;
    Some(Fit {
        model: ascent.point.model.moved(&last.step, 1.0),
        log_likelihood: ascent.point.log_likelihood() + last.gain,
        separated: last.is_longer_than(RUNAWAY_STEP),
    })
}

/// One pass gives the likelihood and its derivatives, and nearly every point tried is kept.
struct Evaluated<'a, const N: usize> {
    model: Model,
    rows: &'a [Row<N>],
    derivatives: Derivatives,
}

impl<'a, const N: usize> Evaluated<'a, N> {
    fn new(model: Model, rows: &'a [Row<N>]) -> Self {
        Self { derivatives: model.derivatives(rows), model, rows }
    }
}

impl<const N: usize> Point for Evaluated<'_, N> {
    type Derivatives = ();

    fn log_likelihood(&self) -> f64 {
        self.derivatives.log_likelihood
    }

    fn direction(&self) -> Option<Direction<()>> {
        let Derivatives { gradient, information, .. } = &self.derivatives;
        let step = Information::steadied(information.as_ref())?.solve(gradient);
        Some(Direction::new(step, gradient, ()))
    }

    fn moved(&self, step: &[f64], share: f64) -> Self {
        Self::new(self.model.moved(step, share), self.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ordinal::totals;

    /// A logistic regression on one predictor of 0 or 1, from its table of counts.
    fn logistic(counts: [[f64; 2]; 2]) -> Fit {
        let mut rows = Vec::new();
        for (x, counts) in [0.0, 1.0].into_iter().zip(counts) {
            for (category, weight) in counts.into_iter().enumerate() {
                rows.push(Row { predictors: [x], category, weight });
            }
        }
        fit(Model::null(&totals(&rows, 2)).with_slopes(1), &rows, 1e-10).unwrap()
    }

    #[test]
    fn the_slope_of_a_two_by_two_table_is_its_log_odds_ratio() {
        let found = logistic([[30.0, 10.0], [10.0, 20.0]]);
        assert!((found.model.slopes()[0] - 6f64.ln()).abs() < 1e-9 && !found.separated);
    }

    #[test]
    fn an_empty_cell_is_separation() {
        assert!(logistic([[30.0, 10.0], [0.0, 20.0]]).separated);
    }
}
