//! Each group's mean score along the scale of quality, for plots.

use ai_core::means::Mean;
use ai_core::{Confidence, Estimate};
use serde::{Deserialize, Serialize};

use super::cases::{Case, Cases};

const BINS: usize = 7;
/// A bin with fewer scores is left out.
const FEWEST_SCORES: f64 = 5.0;

/// A group's scores in one of seven equal ranges of quality.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QualityBin {
    /// Their mean quality.
    pub quality: f64,
    /// Their mean.
    pub score: Estimate,
}

/// One cluster's scores in one bin.
#[derive(Clone, Copy, Default)]
struct Tally {
    size: f64,
    total: f64,
}

pub(super) fn by_group(all: &Cases, confidence: Confidence) -> Vec<Vec<QualityBin>> {
    let (mut least, mut most) = (f64::MAX, f64::MIN);
    for &quality in all.quality.iter().filter(|quality| quality.is_finite()) {
        (least, most) = (least.min(quality), most.max(quality));
    }
    let bin_of =
        |quality: f64| (((quality - least) / (most - least) * BINS as f64) as usize).min(BINS - 1);
    all.by_group.iter().map(|cases| curve(all, cases, bin_of, confidence)).collect()
}

fn curve(
    all: &Cases,
    cases: &[Case],
    bin_of: impl Fn(f64) -> usize,
    confidence: Confidence,
) -> Vec<QualityBin> {
    let mut cases: Vec<&Case> = cases.iter().collect();
    cases.sort_by_key(|case| case.cluster);
    let (mut qualities, mut means) = ([0.0; BINS], [Mean::default(); BINS]);
    for cluster in cases.chunk_by(|a, b| a.cluster == b.cluster) {
        let mut tallies = [Tally::default(); BINS];
        let ratings = cluster.iter().flat_map(|case| case.ratings.clone());
        for rating in ratings.filter(|&rating| all.quality[rating].is_finite()) {
            let bin = bin_of(all.quality[rating]);
            qualities[bin] += all.quality[rating];
            tallies[bin].size += 1.0;
            tallies[bin].total += all.score[rating];
        }
        for (mean, tally) in means.iter_mut().zip(tallies) {
            mean.add(tally.size, tally.total);
        }
    }
    let bin = |(quality, mean): (f64, Mean)| QualityBin {
        quality: all.quality_scale.restore(quality / mean.cases()),
        score: mean.estimate(confidence).rescaled(all.scale.origin, all.scale.unit),
    };
    qualities
        .into_iter()
        .zip(means)
        .filter(|(_, mean)| mean.cases() >= FEWEST_SCORES)
        .map(bin)
        .collect()
}
