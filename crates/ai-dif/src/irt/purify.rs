//! Tells a change in single items from one that they all share.

use ai_core::vector::dot;
use ai_core::{Confidence, control, holm};
use faer::Mat;
use serde::{Deserialize, Serialize};

use super::linking::WeightedMean;
use crate::Wald;
use crate::test::significance_level;

/// Of two anchors that disagree, neither can be told to be the outlier.
const FEWEST_ANCHORS: usize = 2;
/// Keeps an item's weight finite when the scorers agree on it exactly.
const LEAST_VARIANCE: f64 = 1e-18;

/// A change under AI scoring, in standard deviations of the trait. Positive favours the focal group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemShift {
    /// The change.
    pub shift: Wald,
    /// Its p-value, adjusted by Holm's method over the items and the overall test.
    pub p_adjusted: Option<f64>,
    /// Whether that is below the significance level.
    pub flagged: bool,
}

/// Tests each change against the mean of the anchors, and last that mean against zero. All items
/// start as anchors, and the clearest outlier leaves them until none is significant.
pub(super) fn purify(
    changes: &[f64],
    covariance: &Mat<f64>,
    confidence: Confidence,
    comparisons: usize,
) -> Vec<ItemShift> {
    let (items, level) = (changes.len(), significance_level(confidence));
    // The adjusted p-value at which each item left the anchors. The last test never does.
    let mut left_at: Vec<Option<f64>> = vec![None; items + 1];
    let (mut anchors, mut floor) = (items, 0.0f64);
    loop {
        control::checkpoint();
        let tests = against_anchors(changes, covariance, &left_at, confidence);
        let open_p = |(test, left_at): (&Wald, &Option<f64>)| match (test.p, left_at) {
            (Some(p), None) => p,
            _ => f64::NAN,
        };
        let mut adjusted = holm(&tests.iter().zip(&left_at).map(open_p).collect::<Vec<_>>());
        for p in &mut adjusted {
            *p = (*p * comparisons.max(1) as f64).clamp(floor, 1.0);
        }
        let clearest = (0..items)
            .filter(|&item| adjusted[item] < level)
            .max_by(|&a, &b| tests[a].clarity().total_cmp(&tests[b].clarity()));
        if let Some(item) = clearest
            && anchors > FEWEST_ANCHORS
        {
            floor = adjusted[item];
            left_at[item] = Some(floor);
            anchors -= 1;
            continue;
        }
        let shift = |(index, shift): (usize, Wald)| {
            let p = left_at[index].unwrap_or(adjusted[index]);
            ItemShift { shift, p_adjusted: (!p.is_nan()).then_some(p), flagged: p < level }
        };
        return tests.into_iter().enumerate().map(shift).collect();
    }
}

fn against_anchors(
    changes: &[f64],
    covariance: &Mat<f64>,
    left_at: &[Option<f64>],
    confidence: Confidence,
) -> Vec<Wald> {
    let weight = |item: usize| match left_at[item] {
        None => covariance[(item, item)].max(LEAST_VARIANCE).recip(),
        Some(_) => 0.0,
    };
    let anchors = WeightedMean::new(covariance, (0..changes.len()).map(weight).collect());
    let common = dot(&anchors.weights, changes);
    let mut tests = Vec::new();
    for (item, change) in changes.iter().enumerate() {
        let variance =
            covariance[(item, item)] - 2.0 * anchors.covariances[item] + anchors.variance;
        tests.push(Wald::normal(change - common, variance, confidence));
    }
    tests.push(Wald::normal(common, anchors.variance, confidence));
    tests
}
