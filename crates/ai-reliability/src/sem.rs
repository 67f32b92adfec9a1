use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::Ratings;
use crate::multisets::{Multisets, Spread};

const MOST_BINS: usize = 100;
/// A mean this far above an edge, in standard units, is on it but for rounding, and belongs below.
const ROUNDING: f64 = 1e-12;

/// The error of measurement among cases whose mean score lies in one range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SemBin {
    /// The range is above this; the first bin includes it.
    pub low: f64,
    /// The range is up to and including this.
    pub high: f64,
    /// The number of cases.
    pub cases: usize,
    /// The standard deviation of one case's scores, pooled over those cases.
    pub sem: Estimate,
}

/// Estimates the conditional standard error of measurement in `bins` equal ranges of the cases'
/// mean scores, up to 100. Empty ranges and cases with one score are left out.
pub fn conditional_sem(ratings: &Ratings, bins: usize, inference: &Inference) -> Vec<SemBin> {
    estimate(ratings, &Multisets::new(ratings), bins.clamp(1, MOST_BINS), inference)
}

pub(crate) fn estimate(
    ratings: &Ratings,
    sets: &Multisets,
    bins: usize,
    inference: &Inference,
) -> Vec<SemBin> {
    let values = ratings.standard_values();
    let spreads: Vec<Spread> = sets.iter().map(|codes| Spread::of(codes, &values)).collect();
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for spread in spreads.iter().filter(|spread| spread.size > 0.0) {
        least = least.min(spread.mean);
        most = most.max(spread.mean);
    }
    let edge = |bin: usize| least + (most - least) * bin as f64 / bins as f64;
    let bin_of =
        |spread: &Spread| (1..bins).filter(|&bin| spread.mean > edge(bin) + ROUNDING).count();

    let add = |set: usize, times: f64, sums: &mut [f64]| {
        let (spread, at) = (&spreads[set], 2 * bin_of(&spreads[set]));
        sums[at] += times * spread.squares;
        sums[at + 1] += times * (spread.size - 1.0).max(0.0);
    };
    let errors = |sums: &[f64]| {
        sums.chunks(2).map(|bin| ratings.scale.unit * (bin[0] / bin[1]).sqrt()).collect::<Vec<_>>()
    };
    let replicates = sets.bootstrap.run_on_sums(inference, 2 * bins, add, errors);
    let mut cases = vec![0.0; bins];
    for (spread, count) in spreads.iter().zip(sets.bootstrap.observed()) {
        if spread.size > 0.0 {
            cases[bin_of(spread)] += count;
        }
    }
    let bin = |bin: usize| SemBin {
        low: ratings.scale.restore(edge(bin)),
        high: ratings.scale.restore(edge(bin + 1)),
        cases: cases[bin] as usize,
        sem: replicates[bin].to_estimate("").within(0.0, f64::INFINITY),
    };
    (0..bins).filter(|&index| cases[index] > 0.0).map(bin).collect()
}
