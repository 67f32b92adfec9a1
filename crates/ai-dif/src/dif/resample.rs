//! The bootstrap of the screen's effect sizes.

use ai_core::vector::{add, dot};
use ai_core::{Inference, Replicates};

use super::matched::{FOCAL, Matched, PREDICTORS, QualitySums, Rating};
use super::nested::{Nested, r2_change};
use crate::linear::Information;
use crate::ordinal::{self, Fit, Model, totals};

/// Up to this many distinct rows each resample is refitted. With more, there is enough data for
/// one Newton step from the full fit to land in the same place.
const MOST_REFITTED_ROWS: usize = 300;
/// The last step of a fit squares this.
const REFIT_TOLERANCE: f64 = 1e-3;

pub(super) struct Resampled {
    pub r2_change: Replicates,
    pub log_odds: Replicates,
    pub quality_gap: Replicates,
}

/// One resample's values, in the order of the fields of [`Resampled`].
type Effects = [f64; 3];

pub(super) fn resample(matched: &Matched, fits: &Nested, inference: &Inference) -> Resampled {
    let (bootstrap, patterns) = matched.bootstrap();
    let mut replicates = if matched.rows.len() <= MOST_REFITTED_ROWS {
        let add = |pattern: usize, times: f64, weights: &mut [f64]| {
            for &row in patterns[pattern] {
                weights[row as usize] += times;
            }
        };
        let effects = |weights: &[f64]| refit(matched, fits, weights).unwrap_or([f64::NAN; 3]);
        bootstrap.run_on_sums(inference, matched.rows.len(), add, effects)
    } else {
        let one_step = OneStep::new(matched, fits);
        let add = |pattern: usize, times: f64, sums: &mut [f64]| {
            for &row in patterns[pattern] {
                one_step.add(&Rating { weight: times, ..matched.rows[row as usize] }, sums);
            }
        };
        bootstrap.run_on_sums(inference, one_step.width(), add, |sums| one_step.effects(sums))
    };
    Resampled {
        r2_change: replicates.remove(0),
        log_odds: replicates.remove(0),
        quality_gap: replicates.remove(0),
    }
}

fn refit(matched: &Matched, fits: &Nested, weights: &[f64]) -> Option<Effects> {
    let drawn = matched.rows.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    let mut rows: Vec<Rating> = drawn.map(|(row, &weight)| Rating { weight, ..*row }).collect();
    let (totals, gap) = (totals(&rows, matched.categories), QualitySums::of(&rows).gap());
    let present: Vec<usize> =
        (0..totals.len()).filter(|&category| totals[category] > 0.0).collect();
    if present.len() < 2 || gap.is_nan() {
        return None;
    }
    for row in &mut rows {
        row.category = present.partition_point(|&category| category < row.category);
    }
    let refitted = |Fit { model, .. }: &Fit| {
        let cuts = present.len() - 1;
        let thresholds = present[..cuts].iter().map(|&category| model.thresholds()[category]);
        let parameters = thresholds.chain(model.slopes().iter().copied()).collect();
        ordinal::fit(Model { cuts, parameters }, &rows, REFIT_TOLERANCE)
    };
    let (without, with) = (refitted(&fits.quality)?, refitted(&fits.nonuniform)?);
    let change = r2_change(&totals, without.log_likelihood, with.log_likelihood);
    Some([change, refitted(&fits.uniform)?.model.slopes()[FOCAL], gap])
}

/// A resample's effects from sums alone. These are the category totals, the quality sums, and then
/// each model's log-likelihood and score.
struct OneStep<'a> {
    categories: usize,
    models: [Stepper<'a>; 3],
}

/// A full fit, and where its sums start.
struct Stepper<'a> {
    model: &'a Model,
    information: Option<Information>,
    start: usize,
}

impl<'a> OneStep<'a> {
    fn new(matched: &Matched, fits: &'a Nested) -> Self {
        let (categories, fits) = (matched.categories, fits.all());
        let models = std::array::from_fn(|index| {
            let model = &fits[index].model;
            let information =
                Information::steadied(model.derivatives(&matched.rows).information.as_ref());
            Stepper { model, information, start: Self::start_of(index, categories) }
        });
        Self { categories, models }
    }

    /// Each model has room for its log-likelihood, its thresholds and every slope.
    fn start_of(model: usize, categories: usize) -> usize {
        categories + QualitySums::WIDTH + model * (categories + PREDICTORS)
    }

    fn width(&self) -> usize {
        Self::start_of(self.models.len(), self.categories)
    }

    fn add(&self, row: &Rating, sums: &mut [f64]) {
        sums[row.category] += row.weight;
        add(&mut sums[self.categories..], &QualitySums::of(&[*row]).to_array());
        for Stepper { model, start, .. } in &self.models {
            sums[*start] += row.weight * model.add_score(row, &mut sums[start + 1..]);
        }
    }

    fn effects(&self, sums: &[f64]) -> Effects {
        let [(without, _), (_, uniform), (with, _)] =
            self.models.each_ref().map(|model| model.step(sums));
        [
            r2_change(&sums[..self.categories], without, with),
            uniform.slopes()[FOCAL],
            QualitySums::from_slice(&sums[self.categories..]).gap(),
        ]
    }
}

impl Stepper<'_> {
    /// The log-likelihood and the model after one Newton step.
    fn step(&self, sums: &[f64]) -> (f64, Model) {
        let score = &sums[self.start + 1..][..self.model.parameters.len()];
        let step = match &self.information {
            Some(information) => information.solve(score),
            None => vec![f64::NAN; score.len()],
        };
        (sums[self.start] + dot(&step, score) / 2.0, self.model.moved(&step, 1.0))
    }
}
