//! A test of the group's effect at equal quality, with the cluster as the unit.
//!
//! It asks whether what quality leaves unexplained in the score goes with what it leaves
//! unexplained in the group. Both are fitted by a spline, since any bend that a straight line or
//! proportional odds missed would pass for bias when the groups differ in quality. Nothing is
//! fitted by group, so separation cannot break it.

use ai_core::distribution::normal_p_value;
use ai_core::vector::{add_scaled, dot};
use ai_core::{Inference, control, random};
use faer::Mat;
use rand::Rng;

use super::matched::{FOCAL, Matched, PRODUCT, Rating};
use crate::linear::Information;

/// With more clusters than fit in one random word, the permutation distribution is normal.
const MOST_PERMUTED: usize = 64;
const MOST_KNOTS: usize = 9;
const CASES_A_KNOT: usize = 30;
/// A flip costs far less than a resample, and a small p-value needs many.
const FLIPS_A_RESAMPLE: usize = 10;
/// Far from the streams of the resamples, which count up, and of their batches, which count down.
const FLIP_STREAM: u64 = u64::MAX / 2;
/// A residual this small, in standard units, is what the ridge of the fit leaves.
const NEGLIGIBLE: f64 = 1e-6;

/// The p-value for a uniform or a non-uniform effect, whichever is clearer, adjusted for trying both.
pub(super) fn p_value(matched: &Matched, inference: &Inference) -> Option<f64> {
    let (rows, knots) = (&matched.rows, knots(matched));
    let spline = |row: &Rating, out: &mut Vec<f64>| {
        out.extend([1.0, row.quality()]);
        out.extend(knots.iter().map(|knot| (row.quality() - knot).max(0.0)));
    };
    let with_group = |row: &Rating, out: &mut Vec<f64>| {
        spline(row, out);
        out.push(row.predictors[FOCAL]);
    };
    let test = |basis: &dyn Fn(&Rating, &mut Vec<f64>), predictor: usize| {
        let effect = residuals(rows, basis, |row| row.predictors[predictor])?;
        let Some(score) = residuals(rows, basis, |row| row.category as f64) else {
            return Some(1.0);
        };
        let products: Vec<f64> =
            effect.iter().zip(score).map(|(effect, score)| effect * score).collect();
        Some(by_sign_flips(matched, &products, inference))
    };
    let uniform = test(&spline, FOCAL)?;
    match test(&with_group, PRODUCT) {
        Some(nonuniform) => Some((2.0 * uniform.min(nonuniform)).min(1.0)),
        None => Some(uniform),
    }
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
            knots.push(row.quality());
        }
    }
    knots.dedup();
    knots
}

/// What a least-squares fit on `basis` leaves of `target`; `None` if it leaves nothing.
fn residuals(
    rows: &[Rating],
    basis: &dyn Fn(&Rating, &mut Vec<f64>),
    target: impl Fn(&Rating) -> f64,
) -> Option<Vec<f64>> {
    control::checkpoint();
    let mut values = Vec::new();
    basis(&rows[0], &mut values);
    let order = values.len();
    let (mut gram, mut right) = (vec![0.0; order * order], vec![0.0; order]);
    for row in rows {
        values.clear();
        basis(row, &mut values);
        for ((entries, right), first) in gram.chunks_exact_mut(order).zip(&mut right).zip(&values) {
            *right += row.weight * first * target(row);
            add_scaled(entries, row.weight * first, &values);
        }
    }
    let gram = Mat::from_fn(order, order, |row, column| gram[row * order + column]);
    let coefficients = Information::steadied(gram.as_ref())?.solve(&right);
    let residual = |row: &Rating| {
        values.clear();
        basis(row, &mut values);
        target(row) - dot(&coefficients, &values)
    };
    let residuals: Vec<f64> = rows.iter().map(residual).collect();
    residuals.iter().any(|residual| residual.abs() > NEGLIGIBLE).then_some(residuals)
}

/// Tests that the clusters' totals of a value on each row are centred on zero.
fn by_sign_flips(matched: &Matched, by_row: &[f64], inference: &Inference) -> f64 {
    let (mut by_cluster, mut open) = (Vec::<f64>::new(), None);
    for (cluster, rows) in matched.cases() {
        let total: f64 = rows.iter().map(|&row| by_row[row as usize]).sum();
        match by_cluster.last_mut() {
            Some(sum) if open == Some(cluster) => *sum += total,
            _ => by_cluster.push(total),
        }
        open = Some(cluster);
    }

    // Fitting the level and the slope on quality takes the spread of up to two clusters.
    let count = by_cluster.len() as f64;
    let observed = by_cluster.iter().sum::<f64>().abs() * ((count - 2.0) / count).max(0.0).sqrt();
    let spread = dot(&by_cluster, &by_cluster).sqrt();
    if spread < NEGLIGIBLE {
        return 1.0;
    }
    if by_cluster.len() > MOST_PERMUTED {
        return normal_p_value(observed / spread);
    }
    let flips = FLIPS_A_RESAMPLE * inference.resamples();
    let mut rng = random::stream(inference.seed(), FLIP_STREAM);
    for score in &mut by_cluster {
        *score = score.abs();
    }
    by_cluster.sort_unstable_by(f64::total_cmp);
    let flipped = |signs: u64| {
        by_cluster
            .iter()
            .enumerate()
            .map(|(index, score)| score * ((signs >> index & 1) as f64 * 2.0 - 1.0))
            .sum::<f64>()
    };
    let mut as_large = 0;
    for _ in 0..flips {
        control::checkpoint();
        as_large += usize::from(flipped(rng.next_u64()).abs() >= observed);
    }
    (as_large + 1) as f64 / (flips + 1) as f64
}
