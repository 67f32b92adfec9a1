//! The graded response model, and so the 2PL, by marginal maximum likelihood.
//!
//! Given the trait, an item is a proportional-odds model. So EM's M step is a fit of that model,
//! and Louis's identity turns its derivatives into the observed information for Newton's method.
//!
//! [`fit`] knows nothing of groups or scorers. A "person" is anything with one trait, and an "item"
//! anything that grades it, such as a rater.

mod state;

use ai_core::newton::{Limits, Point, maximise};
use ai_core::{Factor, control};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

pub(crate) use self::state::Answer;
use self::state::{Curvature, Pattern, State};
use super::calibration::{Calibration, FitRecord, Item};
use crate::ordinal::Model;

/// EM is slow but safe, so it takes this many steps first, and whenever Newton's method is stuck.
const EM_STEPS_A_ROUND: usize = 8;
const MOST_NEWTON_STEPS: usize = 60;
/// A step that needs more halving is better left to EM.
const MOST_HALVINGS: usize = 5;
const TOLERANCE: f64 = 5e-11;
/// A last step longer than this shows separation.
const RUNAWAY_STEP: f64 = 0.01;

/// A fitted model.
pub(crate) struct Fit {
    /// The items, their covariance and the record of the fit.
    pub calibration: Calibration,
    /// For each pattern, as a column, how one such person moves the estimates.
    influence: Mat<f64>,
    /// Each person's pattern.
    pattern: Factor,
}

impl Fit {
    /// How one person moves each estimate, item by item with the slope first.
    pub fn influence(&self, person: usize) -> &[f64] {
        self.influence.col_as_slice(self.pattern.codes()[person] as usize)
    }
}

/// A fit that found no maximum.
#[derive(Debug)]
pub(crate) struct Diverged {
    /// The item with the steepest slope, which is the usual cause.
    pub item: usize,
}

/// Fits the model to each person's `answers`, in the order of the items. People may skip items.
///
/// `categories` holds the number that each item has. It must be two or more, and each must occur.
pub(crate) fn fit(answers: &[Vec<Answer>], categories: &[usize]) -> Result<Fit, Diverged> {
    let pattern = Factor::from_values(answers);
    let mut patterns = Vec::with_capacity(pattern.levels());
    for (person, count) in pattern.first_rows().into_iter().zip(pattern.counts()) {
        patterns.push(Pattern { answers: &answers[person as usize], count: count.into() });
    }
    let diverged = |state: &State| Diverged { item: state.steepest_item() };
    let mut state = State::new(starting_items(&patterns, categories), &patterns);
    let (mut em_steps, mut newton_steps) = (0, 0);
    while newton_steps < MOST_NEWTON_STEPS {
        for _ in 0..EM_STEPS_A_ROUND {
            control::report("fitting item responses", em_steps + newton_steps);
            state = state.em_step().ok_or_else(|| diverged(&state))?;
            em_steps += 1;
        }
        let steps = MOST_NEWTON_STEPS - newton_steps;
        let ascent =
            maximise(state, Limits { steps, halvings: MOST_HALVINGS, tolerance: TOLERANCE });
        state = ascent.point;
        newton_steps += ascent.steps;
        match ascent.converged {
            Some(last) if last.is_longer_than(RUNAWAY_STEP) => break,
            Some(last) => {
                let record =
                    FitRecord { log_likelihood: state.log_likelihood(), em_steps, newton_steps };
                return Ok(in_item_order(&state, &last.derivatives, record, pattern));
            }
            None if state.is_too_steep() => break,
            None => {}
        }
    }
    Err(diverged(&state))
}

/// Each item's thresholds as if it had no slope, and a slope of 1.
fn starting_items(patterns: &[Pattern], categories: &[usize]) -> Vec<Model> {
    let mut totals: Vec<Vec<f64>> = categories.iter().map(|&count| vec![0.0; count]).collect();
    for pattern in patterns {
        for answer in pattern.answers {
            totals[answer.item][answer.category] += pattern.count;
        }
    }
    let mut items: Vec<Model> = totals.iter().map(|totals| Model::null(totals)).collect();
    for item in &mut items {
        item.parameters.push(1.0);
    }
    items
}

/// From thresholds and then the slope, to the slope and then intercepts, which are their negatives.
fn in_item_order(state: &State, curvature: &Curvature, record: FitRecord, pattern: Factor) -> Fit {
    let (mut items, mut sources) = (Vec::new(), Vec::new());
    for (model, start) in state.items.iter().zip(state.starts()) {
        let intercepts = model.thresholds().iter().map(|threshold| -threshold).collect();
        items.push(Item { slope: model.slopes()[0], intercepts });
        sources.push((start + model.cuts, 1.0));
        sources.extend((start..start + model.cuts).map(|threshold| (threshold, -1.0)));
    }
    let (order, inverse) = (sources.len(), curvature.information.inverse());
    let rows = Mat::from_fn(order, order, |row, column| {
        let (source, sign) = sources[row];
        sign * inverse[(source, column)]
    });
    let covariance = Mat::from_fn(order, order, |row, column| {
        let (source, sign) = sources[column];
        sign * rows[(row, source)]
    });
    let mut influence = Mat::zeros(order, curvature.scores.ncols());
    matmul(&mut influence, Accum::Replace, &rows, &curvature.scores, 1.0, Par::Seq);
    let calibration =
        Calibration { record: Some(record), ..Calibration::numbered(items, covariance) };
    Fit { calibration, influence, pattern }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// People who answer three items of two categories, with this many for each pattern in binary.
    fn people(counts: [usize; 8]) -> Vec<Vec<Answer>> {
        let mut people = Vec::new();
        for (bits, count) in counts.into_iter().enumerate() {
            let answers = (0..3).map(|item| Answer { item, category: bits >> item & 1 }).collect();
            people.extend(std::iter::repeat_n(answers, count));
        }
        people
    }

    #[test]
    fn a_model_that_fits_the_table_exactly_records_its_likelihood() {
        let counts = [30, 10, 10, 10, 10, 10, 10, 30];
        let found = fit(&people(counts), &[2; 3]).unwrap();
        let saturated = crate::ordinal::null_log_likelihood(&counts.map(|count| count as f64));
        assert!((found.calibration.record().unwrap().log_likelihood - saturated).abs() < 1e-8);
        let total: f64 = (0..120).map(|person| found.influence(person)[0]).sum();
        assert!(total.abs() < 1e-4);
    }

    #[test]
    fn an_item_that_copies_another_is_blamed() {
        let found = fit(&people([30, 0, 0, 15, 15, 0, 0, 30]), &[2; 3]);
        assert!(matches!(found, Err(Diverged { item: 0 | 1 })));
    }
}
