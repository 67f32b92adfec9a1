use faer::Mat;
use rayon::prelude::*;

use crate::ChiSquare;
use crate::linear::{Information, dot};
use crate::ordinal::{Model, Row, totals};

const SLOPES: usize = 3;
const ORDER: usize = SLOPES + 1;

/// Brant's (1990) test that separate logistic fits at each cut have the same slopes.
pub(super) fn test(rows: &[Row], categories: usize) -> Option<ChiSquare> {
    let cuts = categories - 1;
    if cuts < 2 {
        return None;
    }
    let tolerance = 1e-12 * rows.iter().map(|row| row.weight).sum::<f64>();
    let fit_cut = |cut: usize| {
        let split: Vec<Row> = rows
            .iter()
            .map(|row| Row { category: usize::from(row.category > cut), ..*row })
            .collect();
        Model::null(&totals(&split, 2))
            .with_slopes(SLOPES)
            .fit(&split, tolerance)
            .filter(|fit| !fit.separated)
            .map(|fit| fit.model)
    };
    let models: Vec<Model> = (0..cuts).into_par_iter().map(fit_cut).collect::<Option<_>>()?;

    // The covariance of the scores of the fits at two cuts, for each pair.
    let mut blocks = vec![[[0.0; ORDER]; ORDER]; cuts * cuts];
    let mut above = vec![0.0; cuts];
    for row in rows {
        let [quality, focal, both] = row.predictors();
        let x = [-1.0, quality, focal, both];
        above
            .iter_mut()
            .zip(&models)
            .for_each(|(above, model)| *above = 1.0 / (1.0 + (-dot(&model.parameters, &x)).exp()));
        for (lower, upper) in
            (0..cuts).flat_map(|lower| (lower..cuts).map(move |upper| (lower, upper)))
        {
            let weight = row.weight * above[upper] * (1.0 - above[lower]);
            for (entries, first) in blocks[lower * cuts + upper].iter_mut().zip(x) {
                entries
                    .iter_mut()
                    .zip(x)
                    .for_each(|(entry, second)| *entry += weight * first * second);
            }
        }
    }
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
