//! The table of all pairs.

use ai_core::{Confidence, Estimate, control, holm};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::contrast::{Contrast, PairTest};
use super::grid::Grid;

/// Two models, on the cases that they share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pair {
    /// The one that did better.
    pub a: String,
    /// The other.
    pub b: String,
    /// The cases that they share.
    pub cases: usize,
    /// The mean of `a` less that of `b`.
    pub difference: Estimate,
    /// The test.
    pub test: PairTest,
    /// Its p-value; `None` with fewer than two independent units.
    pub p: Option<f64>,
    /// The same after Holm's correction for all pairs.
    pub p_adjusted: Option<f64>,
    /// Whether that shows a difference.
    pub significant: bool,
    /// What `p_adjusted` would be with independent cases and fixed facets, where those differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub naive_p_adjusted: Option<f64>,
}

pub(super) fn table(
    grid: &Grid,
    contrasts: &[Contrast],
    paired: bool,
    confidence: Confidence,
) -> Vec<Pair> {
    let p: Vec<f64> = contrasts.par_iter().map(|contrast| contrast.p(grid)).collect();
    let naive: Vec<f64> = if paired && (grid.is_clustered() || !grid.facets.is_empty()) {
        contrasts.par_iter().map(|contrast| contrast.naive_p(grid)).collect()
    } else {
        Vec::new()
    };
    let (adjusted, naive) = (holm(&p), holm(&naive));
    let known = |p: f64| p.is_finite().then_some(p);
    let pair = |(index, contrast): (usize, &Contrast)| {
        control::checkpoint();
        Pair {
            a: grid.names[contrast.a].clone(),
            b: grid.names[contrast.b].clone(),
            cases: contrast.spread.naive.cases() as usize,
            difference: contrast.difference(grid, confidence),
            test: contrast.test(grid),
            p: known(p[index]),
            p_adjusted: known(adjusted[index]),
            significant: adjusted[index] < 2.0 * confidence.tail(),
            naive_p_adjusted: naive.get(index).copied().and_then(known),
        }
    };
    contrasts.par_iter().enumerate().map(pair).collect()
}
