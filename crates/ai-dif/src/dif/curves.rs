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

pub(super) fn by_group(all: &Cases, confidence: Confidence) -> Vec<Vec<QualityBin>> {
    let known = all.quality.iter().copied().filter(|quality| quality.is_finite());
    let (least, most) = known.fold((f64::MAX, f64::MIN), |(least, most), quality| {
        (least.min(quality), most.max(quality))
    });
    let curve = |cases: &Vec<Case>| {
        let mut cases: Vec<&Case> = cases.iter().collect();
        cases.sort_by_key(|case| case.cluster);
        let mut bins = [(0.0, Mean::default()); BINS];
        for cluster in cases.chunk_by(|a, b| a.cluster == b.cluster) {
            let mut sums = [(0.0, 0.0); BINS];
            for rating in cluster
                .iter()
                .flat_map(|case| case.ratings.clone())
                .filter(|&rating| all.quality[rating].is_finite())
            {
                let bin = (((all.quality[rating] - least) / (most - least) * BINS as f64) as usize)
                    .min(BINS - 1);
                bins[bin].0 += all.quality[rating];
                sums[bin] = (sums[bin].0 + 1.0, sums[bin].1 + all.score[rating]);
            }
            bins.iter_mut().zip(sums).for_each(|((_, mean), (size, total))| mean.add(size, total));
        }
        let bin = |(quality, mean): (f64, Mean)| QualityBin {
            quality: all.quality_scale.restore(quality / mean.cases()),
            score: mean.estimate(confidence).rescaled(all.scale.origin, all.scale.unit),
        };
        bins.into_iter().filter(|(_, mean)| mean.cases() >= FEWEST_SCORES).map(bin).collect()
    };
    all.by_group.iter().map(curve).collect()
}
