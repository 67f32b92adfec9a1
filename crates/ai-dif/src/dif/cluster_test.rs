//! A test of the group's effect at equal quality, with the cluster as the unit.
//!
//! It asks whether what quality leaves unexplained in the score goes with what it leaves
//! unexplained in the group. Both are fitted by a spline, since any bend that a straight line or
//! proportional odds missed would pass for bias when the groups differ in quality. Nothing is
//! fitted by group, so separation cannot break it.

use ai_core::distribution::normal_p_value;
use ai_core::{Inference, random};
use faer::Mat;
use rand::Rng;

use super::matched::Matched;
use crate::linear::{Information, dot};
use crate::ordinal::Row;

/// With more clusters than fit in one random word, the permutation distribution is normal.
const MOST_PERMUTED: usize = 64;
const MOST_KNOTS: usize = 9;
const CASES_A_KNOT: usize = 30;

/// The p-value for a uniform or a non-uniform effect, whichever is clearer, adjusted for trying both.
pub(super) fn p_value(matched: &Matched, inference: &Inference) -> Option<f64> {
    let (rows, knots) = (&matched.rows, knots(matched));
    let spline = |row: &Row, out: &mut Vec<f64>| {
        out.extend([1.0, row.quality]);
        out.extend(knots.iter().map(|knot| (row.quality - knot).max(0.0)));
    };
    let with_group = |row: &Row, out: &mut Vec<f64>| {
        spline(row, out);
        out.push(f64::from(row.focal));
    };
    let test = |basis: &dyn Fn(&Row, &mut Vec<f64>), predictor: usize| {
        let effect = residuals(rows, basis, |row| row.predictors()[predictor])?;
        let Some(score) = residuals(rows, basis, |row| row.category as f64) else {
            return Some(1.0);
        };
        Some(by_sign_flips(
            matched,
            &effect.iter().zip(score).map(|(effect, score)| effect * score).collect::<Vec<_>>(),
            inference,
        ))
    };
    let uniform = test(&spline, 1)?;
    Some(
        test(&with_group, 2).map_or(uniform, |nonuniform| (2.0 * uniform.min(nonuniform)).min(1.0)),
    )
}

/// Evenly spaced quantiles of quality, in which the rows ascend.
fn knots(matched: &Matched) -> Vec<f64> {
    let count = (matched.cases().count() / CASES_A_KNOT).min(MOST_KNOTS);
    let (mut knots, mut below) = (Vec::new(), 0.0);
    for row in &matched.rows {
        below += row.weight;
        while knots.len() < count
            && below * (count + 1) as f64 >= ((knots.len() + 1) * matched.ratings()) as f64
        {
            knots.push(row.quality);
        }
    }
    knots.dedup();
    knots
}

/// What a least-squares fit on `basis` leaves of `target`; `None` if it leaves nothing.
fn residuals(
    rows: &[Row],
    basis: &dyn Fn(&Row, &mut Vec<f64>),
    target: impl Fn(&Row) -> f64,
) -> Option<Vec<f64>> {
    let mut values = Vec::new();
    basis(&rows[0], &mut values);
    let order = values.len();
    let (mut gram, mut right) = (vec![0.0; order * order], vec![0.0; order]);
    for row in rows {
        values.clear();
        basis(row, &mut values);
        for ((entries, right), first) in gram.chunks_exact_mut(order).zip(&mut right).zip(&values) {
            *right += row.weight * first * target(row);
            entries
                .iter_mut()
                .zip(&values)
                .for_each(|(entry, second)| *entry += row.weight * first * second);
        }
    }
    let coefficients = Information::steadied(
        Mat::from_fn(order, order, |row, column| gram[row * order + column]).as_ref(),
    )?
    .solve(&right);
    let residual = |row: &Row| {
        values.clear();
        basis(row, &mut values);
        target(row) - dot(&coefficients, &values)
    };
    Some(rows.iter().map(residual).collect::<Vec<f64>>())
        .filter(|residuals| residuals.iter().any(|residual| residual.abs() > 1e-6))
}

/// Tests that the clusters' totals of a value on each row are centred on zero.
fn by_sign_flips(matched: &Matched, by_row: &[f64], inference: &Inference) -> f64 {
    let (mut by_cluster, mut open) = (Vec::<f64>::new(), None);
    for (cluster, _, rows) in matched.cases() {
        let total: f64 = rows.iter().map(|&row| by_row[row as usize]).sum();
        match by_cluster.last_mut().filter(|_| open == Some(cluster)) {
            Some(sum) => *sum += total,
            None => by_cluster.push(total),
        }
        open = Some(cluster);
    }

    // Fitting the level and the slope on quality takes the spread of up to two clusters.
    let count = by_cluster.len() as f64;
    let observed = by_cluster.iter().sum::<f64>().abs() * ((count - 2.0) / count).max(0.0).sqrt();
    let spread = dot(&by_cluster, &by_cluster).sqrt();
    if spread < 1e-6 {
        return 1.0;
    }
    if by_cluster.len() > MOST_PERMUTED {
        return normal_p_value(observed / spread);
    }
    let (flips, mut rng) =
        (10 * inference.resamples(), random::stream(inference.seed(), u64::MAX / 2));
    by_cluster.iter_mut().for_each(|score| *score = score.abs());
    by_cluster.sort_unstable_by(f64::total_cmp);
    let flipped = |signs: u64| {
        by_cluster
            .iter()
            .enumerate()
            .map(|(index, score)| score * ((signs >> index & 1) as f64 * 2.0 - 1.0))
            .sum::<f64>()
    };
    let as_large = (0..flips).filter(|_| flipped(rng.next_u64()).abs() >= observed).count();
    (as_large + 1) as f64 / (flips + 1) as f64
}
