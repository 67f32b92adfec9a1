//! The two-way analysis of variance of a complete panel, for any count of each row pattern.

use ai_core::Scale;
use serde::{Deserialize, Serialize};

/// A standardised mean square below this is rounding error.
const ROUNDING: f64 = 1e-28;
/// So is what a subtraction leaves of a sum of squares, below this share.
const CANCELLATION: f64 = 1e-13;

/// The mean squares of the cases × raters table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeanSquares {
    /// Between cases.
    pub cases: f64,
    /// Between raters.
    pub raters: f64,
    /// Of the residual.
    pub residual: f64,
    /// Within cases: raters and residual pooled.
    pub within: f64,
}

/// Mean squares with the table's dimensions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anova {
    pub n: f64,
    pub k: f64,
    pub cases: f64,
    pub raters: f64,
    pub residual: f64,
}

impl Anova {
    pub fn residual_df(&self) -> f64 {
        (self.n - 1.0) * (self.k - 1.0)
    }

    pub fn within(&self) -> f64 {
        (self.raters + (self.n - 1.0) * self.residual) / self.n
    }

    /// ICC(2,1).
    pub fn agreement(&self) -> f64 {
        let Self { n, k, cases, raters, residual } = *self;
        (cases - residual) / (cases + (k - 1.0) * residual + k * (raters - residual) / n)
    }

    pub fn mean_squares(&self, scale: &Scale) -> MeanSquares {
        let [cases, raters, residual, within] =
            [self.cases, self.raters, self.residual, self.within()]
                .map(|square| scale.restore_variance(square));
        MeanSquares { cases, raters, residual, within }
    }
}

/// Each distinct row of the table, split into its mean, the raters' offsets and what is left.
pub(super) struct Rows {
    means: Vec<f64>,
    offsets: Vec<f64>,
    /// Row after row.
    residuals: Vec<f64>,
    residual_squares: Vec<f64>,
}

impl Rows {
    pub fn new(rows: &[&[u32]], values: &[f64], counts: &[f64]) -> Self {
        let (n, k) = (counts.iter().sum::<f64>(), rows[0].len());
        let scores =
            |row: &[u32]| row.iter().map(|&code| values[code as usize]).collect::<Vec<f64>>();
        let (mut means, mut residuals, mut offsets) = (Vec::new(), Vec::new(), vec![0.0; k]);
        for (row, count) in rows.iter().zip(counts) {
            let scores = scores(row);
            let mean = ai_core::summary::mean(&scores);
            residuals.extend(scores.iter().map(|score| score - mean));
            for (offset, score) in offsets.iter_mut().zip(&scores) {
                *offset += count * (score - mean);
            }
            means.push(mean);
        }
        for offset in &mut offsets {
            *offset /= n;
        }
        for row in residuals.chunks_mut(k) {
            for (residual, offset) in row.iter_mut().zip(&offsets) {
                *residual -= offset;
            }
        }
        let grand = means.iter().zip(counts).map(|(mean, count)| mean * count).sum::<f64>() / n;
        for mean in &mut means {
            *mean -= grand;
        }
        let residual_squares =
            residuals.chunks(k).map(|row| row.iter().map(|value| value * value).sum()).collect();
        Self { means, offsets, residuals, residual_squares }
    }

    /// The number of sums that [`Rows::add`] fills.
    pub fn width(&self) -> usize {
        4 + self.offsets.len()
    }

    pub fn add(&self, row: usize, times: f64, sums: &mut [f64]) {
        let (mean, k) = (self.means[row], self.offsets.len());
        let parts = [1.0, mean, mean * mean, self.residual_squares[row]];
        let (totals, shifts) = sums.split_at_mut(parts.len());
        for (sum, part) in totals.iter_mut().zip(parts) {
            *sum += times * part;
        }
        for (shift, residual) in shifts.iter_mut().zip(&self.residuals[row * k..][..k]) {
            *shift += times * residual;
        }
    }

    pub fn anova(&self, sums: &[f64]) -> Anova {
        let (n, sum, squares, residual, shifts) = (sums[0], sums[1], sums[2], sums[3], &sums[4..]);
        let k = shifts.len() as f64;
        let raters: f64 = shifts
            .iter()
            .zip(&self.offsets)
            .map(|(shift, offset)| (offset + shift / n).powi(2))
            .sum();
        let absorbed = shifts.iter().map(|shift| shift * shift).sum::<f64>() / n;
        let square = |total: f64, less: f64, df: f64| {
            if total - less > (CANCELLATION * total).max(ROUNDING * n * k) {
                (total - less) / df
            } else {
                0.0
            }
        };
        Anova {
            n,
            k,
            cases: square(k * squares, k * sum * sum / n, n - 1.0),
            raters: square(n * raters, 0.0, k - 1.0),
            residual: square(residual, absorbed, (n - 1.0) * (k - 1.0)),
        }
    }
}
