//! What the other pairs of models say about one pair's variance over a facet.

use super::contrast::Contrast;
use super::facet::FacetVariance;

/// With fewer models, the others say too little about a pair.
const FEWEST_TO_POOL: usize = 5;
/// With this many degrees of freedom of its own, a pair needs no help.
const AMPLE_DF: f64 = 30.0;

/// A few prompts or judges say little about one pair, but more about how models at large react to
/// them. So a pair's variance is raised to the mean of the pairs of other models, and that much of it
/// counts as well known.
pub(super) fn borrow_strength(pairs: &mut [Contrast], models: usize, facet: usize) {
    let is_thin = |pair: &Contrast| {
        pair.spread.facets.get(facet).is_some_and(|own| own.df > 0.0 && own.df < AMPLE_DF)
    };
    if models < FEWEST_TO_POOL || !pairs.iter().all(is_thin) {
        return;
    }
    let mut totals = vec![0.0; models];
    for pair in pairs.iter() {
        let excess = pair.spread.facets[facet].excess;
        totals[pair.a] += excess;
        totals[pair.b] += excess;
    }
    let (all, others) =
        (totals.iter().sum::<f64>() / 2.0, ((models - 2) * (models - 3) / 2) as f64);
    for Contrast { a, b, spread, .. } in pairs {
        let own = &mut spread.facets[facet];
        let pooled = (all - totals[*a] - totals[*b] + own.excess) / others;
        let between = own.between + (pooled - own.excess).max(0.0);
        let known = if between > 0.0 {
            ((own.between - own.excess + pooled) / between).clamp(0.0, 1.0)
        } else {
            0.0
        };
        *own = FacetVariance {
            between,
            excess: own.excess.max(pooled),
            df: own.df / (known / (models - 3) as f64 + 1.0 - known),
        };
    }
}
