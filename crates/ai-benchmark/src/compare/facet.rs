//! What sampling the prompts, or the judges, adds to the variance of a mean or a difference.
//!
//! Each level's summed residuals are set against what independent cases alone would give. On a
//! complete design that is the level's mean square less its interaction with the cases.

use ai_core::Factor;

use super::grid::{Cell, Grid, by_case, case_means};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FacetVariance {
    /// The variance between the levels' means.
    pub between: f64,
    /// The part of it that the cases do not explain. Chance can make it negative.
    pub excess: f64,
    pub df: f64,
}

/// Weights whose squares sum this near to 1 are all on one level.
const ONE_LEVEL: f64 = 1.0 - 1e-9;
/// A sum of squares this small, in standard units, is only rounding.
const ROUNDING: f64 = 1e-24;

/// One cell's signed share of the error.
struct Residual {
    unit: u32,
    level: usize,
    side: usize,
    value: f64,
}

/// `sides` holds one model's cells, or two models' on the same cases.
pub(super) fn variance(
    grid: &Grid,
    sides: &[&[Cell]],
    facet: &Factor,
    cases: f64,
    units: f64,
) -> FacetVariance {
    let level = |cell: &Cell| facet.codes()[cell.condition as usize] as usize;
    let mut weights = vec![[0.0; 2]; facet.levels()];
    let mut residuals = Vec::new();
    let centres: Vec<f64> =
        sides.iter().map(|side| case_means(side).map(|case| case.1).sum::<f64>() / cases).collect();
    let mut walks: Vec<_> = sides.iter().map(|side| by_case(side)).collect();
    for _ in 0..cases as usize {
        for (side, cells) in walks.iter_mut().filter_map(Iterator::next).enumerate() {
            let (weight, sign) = (1.0 / (cases * cells.len() as f64), [1.0, -1.0][side]);
            for cell in cells {
                weights[level(cell)][side] += weight;
                residuals.push(Residual {
                    unit: grid.unit(cell.case),
                    level: level(cell),
                    side,
                    value: sign * weight * (cell.value - centres[side]),
                });
            }
        }
    }
    let product =
        |a: usize, b: usize| weights.iter().map(|weight| weight[a] * weight[b]).sum::<f64>();
    let (aa, ab, bb) = (product(0, 0), product(0, 1), product(1, 1));
    let concentration = (aa + bb) / sides.len() as f64;
    if concentration > ONE_LEVEL {
        return FacetVariance::default();
    }
    let (mut totals, mut within, mut noise) =
        (vec![0.0; facet.levels()], vec![0.0; facet.levels()], 0.0);
    for unit in residuals.chunk_by(|a, b| a.unit == b.unit) {
        let mut sums = [0.0; 2];
        for &Residual { level, side, value, .. } in unit {
            within[level] += value;
            sums[side] += value;
        }
        let [a, b] = sums;
        noise += a * a * aa + 2.0 * a * b * ab + b * b * bb;
        for &Residual { level, .. } in unit {
            let sum = std::mem::take(&mut within[level]);
            noise += sum * (sum - 2.0 * (weights[level][0] * a + weights[level][1] * b));
            totals[level] += sum;
        }
    }
    let squares: f64 = totals.iter().map(|total| total * total).sum();
    let excess =
        if squares > ROUNDING { (squares - noise) * units / (units - 1.0).max(1.0) } else { 0.0 };
    FacetVariance {
        between: squares / (1.0 - concentration),
        excess: excess / (1.0 - concentration),
        df: 1.0 / concentration - 1.0,
    }
}
