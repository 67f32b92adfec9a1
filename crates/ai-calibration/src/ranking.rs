//! Whether confidence at least sorts right answers from wrong ones.

use ai_core::distribution::t_quantile;
use ai_core::means::Mean;
use ai_core::{Confidence, Estimate};
use serde::{Deserialize, Serialize};

use crate::Predictions;

/// One for each tenth of the predictions.
const THRESHOLDS: usize = 10;

/// Estimates the chance that a right answer has more confidence than a wrong one, with ties
/// counting half. The interval is DeLong's, on the logit scale.
pub fn auroc(predictions: &Predictions, confidence: Confidence) -> Estimate {
    let hits: f64 = predictions.points.iter().map(|point| point.hits()).sum();
    let totals = [predictions.n - hits, hits];
    // For a miss, the share of hits above it; for a hit, the share of misses below it.
    let (mut below, mut area) = ([0.0; 2], 0.0);
    let place = |point: &crate::predictions::Point| {
        let middle =
            [0, 1].map(|side| (below[side] + f64::from(point.counts[side]) / 2.0) / totals[side]);
        below = [0, 1].map(|side| below[side] + f64::from(point.counts[side]));
        area += point.hits() * middle[0] / hits;
        [1.0 - middle[1], middle[0]]
    };
    let placements: Vec<[f64; 2]> = predictions.points.iter().map(place).collect();
    let influence = predictions.mean(|point, hit| {
        (placements[point][usize::from(hit)] - area) * predictions.n / totals[usize::from(hit)]
    });
    let margin = t_quantile(1.0 - confidence.tail(), influence.units() - 1.0) * influence.se()
        / (area * (1.0 - area));
    let limit = |shift: f64| area / (area + (1.0 - area) * (-shift).exp());
    Estimate::or_undefined(area, "every outcome is the same")
        .with_se(influence.se())
        .with_interval((limit(-margin), limit(margin)), "DeLong")
}

/// What is left after abstaining below one confidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The least confidence that is answered.
    pub threshold: f64,
    /// The share of predictions that reach it.
    pub coverage: f64,
    /// Their accuracy.
    pub accuracy: Estimate,
}

/// Accuracy at about each tenth of coverage, from answering everything to the surest tenth.
pub fn accuracy_by_coverage(predictions: &Predictions, confidence: Confidence) -> Vec<Threshold> {
    let tenth = predictions.quantile_bins(THRESHOLDS);
    let from = |first: usize| {
        let answered = if predictions.is_clustered() {
            predictions.means(2, |point, hit| (usize::from(point >= first), f64::from(hit)))[1]
        } else {
            let (mut misses, mut hits) = (0, 0);
            for point in &predictions.points[first..] {
                misses += point.counts[0];
                hits += point.counts[1];
            }
            Mean::of_counts(hits.into(), f64::from(misses + hits))
        };
        Threshold {
            threshold: predictions.points[first].confidence,
            coverage: answered.cases() / predictions.n,
            accuracy: answered.proportion(confidence),
        }
    };
    (0..tenth.len())
        .filter(|&point| point == 0 || tenth[point] != tenth[point - 1])
        .map(from)
        .collect()
}
