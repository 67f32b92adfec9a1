//! What the median pair of models can show.

use ai_core::{Confidence, Estimate, control};
use rayon::prelude::*;

use super::contrast::Contrast;
use super::grid::Grid;
use super::spread::detectable_per_margin;

pub(super) struct Power {
    pub detectable_difference: Estimate,
    pub cases_needed: Estimate,
}

/// The cases are counted for `difference`.
pub(super) fn of_median_pair(
    grid: &Grid,
    contrasts: &[Contrast],
    difference: f64,
    confidence: Confidence,
) -> Power {
    let of_pair = |contrast| {
        control::checkpoint();
        (Contrast::detectable(contrast, grid, confidence), contrast)
    };
    let mut all: Vec<(f64, &Contrast)> =
        contrasts.par_iter().map(of_pair).filter(|pair| pair.0 > 0.0).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(detectable, typical)) = all.get(all.len() / 2) else {
        let undefined = Estimate::undefined("it needs two models with scores that vary");
        return Power { detectable_difference: undefined.clone(), cases_needed: undefined };
    };
    let cases = typical.spread.naive.cases().max(typical.spread.units);
    let needed =
        typical.cases_for(grid, confidence, difference / detectable_per_margin(confidence), cases);
    Power {
        detectable_difference: Estimate::or_undefined(
            if detectable < grid.score_range() { detectable } else { f64::NAN },
            "even the largest difference could be missed",
        ),
        cases_needed: Estimate::or_undefined(
            needed,
            "more cases alone cannot reach it; add prompts or judges",
        ),
    }
}
