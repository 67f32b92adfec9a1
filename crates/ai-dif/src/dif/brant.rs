//! Whether the odds are proportional.

use ai_core::control;
use ai_core::vector::{add_scaled, dot};
use faer::Mat;
use rayon::prelude::*;

use super::matched::{Matched, PREDICTORS as SLOPES, Rating};
use crate::ChiSquare;
use crate::linear::Information;
use crate::ordinal::{self, Model, totals};

const ORDER: usize = SLOPES + 1;

/// Brant's (1990) test that separate logistic fits at each cut have the same slopes.
pub(super) fn test(matched: &Matched) -> Option<ChiSquare> {
    let (rows, cuts) = (&matched.rows, matched.categories - 1);
    if cuts < 2 {
        return None;
    }
    let fit_cut = |cut: usize| {
        let split: Vec<Rating> = rows
            .iter()
            .map(|row| Rating { category: usize::from(row.category > cut), ..*row })
            .collect();
        let start = Model::null(&totals(&split, 2)).with_slopes(SLOPES);
        let fit = ordinal::fit(start, &split, matched.tolerance())?;
        (!fit.separated).then_some(fit.model)
    };
    let models: Vec<Model> = (0..cuts).into_par_iter().map(fit_cut).collect::<Option<_>>()?;

    let blocks = score_covariances(rows, &models);
    let block = |a: usize, b: usize| {
        Mat::from_fn(ORDER, ORDER, |row, column| blocks[a.min(b) * cuts + a.max(b)][row][column])
    };
    let inverses: Vec<Mat<f64>> = (0..cuts)
        .map(|cut| Some(Information::exact(block(cut, cut).as_ref())?.inverse()))
        .collect::<Option<_>>()?;
    let covariances: Vec<Mat<f64>> = (0..cuts * cuts)
        .map(|pair| {
            &inverses[pair / cuts] * block(pair / cuts, pair % cuts) * &inverses[pair % cuts]
        })
        .collect();

    let df = (cuts - 1) * SLOPES;
    let part = |index: usize| (1 + index / SLOPES, 1 + index % SLOPES);
    let differences: Vec<f64> = (0..df)
        .map(part)
        .map(|(cut, slope)| models[cut].parameters[slope] - models[0].parameters[slope])
        .collect();
    let covariance = Mat::from_fn(df, df, |row, column| {
        let ((a, first), (b, second)) = (part(row), part(column));
        let between = |a: usize, b: usize| covariances[a * cuts + b][(first, second)];
        between(a, b) - between(a, 0) - between(0, b) + between(0, 0)
    });
    let chi2 = dot(&differences, &Information::exact(covariance.as_ref())?.solve(&differences));
    chi2.is_finite().then(|| ChiSquare::new(chi2, df))
}

/// The covariance of the scores of the fits at two cuts, for each lower cut and each upper one.
fn score_covariances(rows: &[Rating], models: &[Model]) -> Vec<[[f64; ORDER]; ORDER]> {
    let cuts = models.len();
    let mut blocks = vec![[[0.0; ORDER]; ORDER]; cuts * cuts];
    let mut above = vec![0.0; cuts];
    for row in rows {
        control::checkpoint();
        let [quality, focal, product] = row.predictors;
        let x = [-1.0, quality, focal, product];
        for (above, model) in above.iter_mut().zip(models) {
            *above = 1.0 / (1.0 + (-dot(&model.parameters, &x)).exp());
        }
        for lower in 0..cuts {
            for upper in lower..cuts {
                let weight = row.weight * above[upper] * (1.0 - above[lower]);
                for (entries, own) in blocks[lower * cuts + upper].iter_mut().zip(x) {
                    add_scaled(entries, weight * own, &x);
                }
            }
        }
    }
    blocks
}
