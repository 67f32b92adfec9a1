//! The gap between groups in one score, at equal quality, when quality is measured with noise.
//!
//! Regressing on a noisy measure under-corrects, so a true gap in quality passes for bias. A
//! second, independent measure serves as an instrument and gives the right slope.

use ai_core::Confidence;

use crate::Wald;

/// The least first-stage F at which an instrument is used.
const STRONG: f64 = 10.0;
const FEWEST_CASES: f64 = 3.0;

/// Sums of 1, y, x, z, zy, zx, xx and zz, for a score y, a measure x and an instrument z.
pub(super) type Sums = [f64; 8];

/// One case's part in one regression.
pub(super) struct Part {
    pub cluster: u32,
    pub focal: bool,
    /// Which regression: each choice of measure has its own slope.
    pub slot: u32,
    pub sums: Sums,
}

pub(super) fn sums(y: f64, x: f64, z: f64) -> Sums {
    [1.0, y, x, z, z * y, z * x, x * x, z * z]
}

/// The mean of [`sums`] over each of `count` measures in turn, with the rest as its instrument.
pub(super) fn pooled_sums(y: f64, count: f64, total: f64, squares: f64) -> Sums {
    let (mean, rest) = (total / count, count - 1.0);
    let zz = (total * total * (count - 2.0) + squares) / (count * rest * rest);
    [1.0, y, mean, mean, mean * y, (total * total - squares) / (count * rest), squares / count, zz]
}

/// A regression's sums for the reference and the focal group.
#[derive(Clone, Copy, Default)]
struct Regression([Sums; 2]);

impl Regression {
    #[inline]
    fn add(&mut self, part: &Part, sign: f64) {
        self.0[usize::from(part.focal)]
            .iter_mut()
            .zip(part.sums)
            .for_each(|(sum, value)| *sum += sign * value);
    }

    /// The sum of products about the groups' means, given the indices of the product and its parts.
    #[inline]
    fn within(&self, product: usize, a: usize, b: usize) -> f64 {
        self.0.iter().map(|sums| sums[product] - sums[a] * sums[b] / sums[0]).sum()
    }

    #[inline]
    fn gap(&self) -> f64 {
        let difference =
            |index: usize| self.0[1][index] / self.0[1][0] - self.0[0][index] / self.0[0][0];
        difference(1) - self.within(4, 3, 1) / self.within(5, 3, 2) * difference(2)
    }

    /// Zero if it has too few cases or too weak an instrument.
    fn weight(&self) -> f64 {
        let (reference, focal, covariance) = (self.0[0][0], self.0[1][0], self.within(5, 3, 2));
        let r2 = covariance.powi(2) / (self.within(6, 2, 2) * self.within(7, 3, 3));
        let usable = reference.min(focal) >= FEWEST_CASES
            && covariance > 1e-9
            && r2 * (reference + focal - 3.0) >= STRONG * (1.0 - r2);
        if usable { reference * focal / (reference + focal) } else { 0.0 }
    }
}

/// The gap averaged over the regressions, with a delete-one-cluster jackknife and Welch's degrees
/// of freedom. A cluster's parts must be adjacent.
pub(super) fn gap(parts: &[Part], slots: usize, confidence: Confidence) -> Wald {
    let mut regressions = vec![Regression::default(); slots];
    parts.iter().for_each(|part| regressions[part.slot as usize].add(part, 1.0));
    let weights: Vec<f64> = regressions.iter().map(Regression::weight).collect();
    let total: f64 = weights.iter().sum();
    if total == 0.0 {
        return Wald::untested(
            "there are too few shared cases, or the other scores agree too little to measure quality",
        );
    }
    let average = |regressions: &[Regression]| {
        regressions
            .iter()
            .zip(&weights)
            .filter(|(_, weight)| **weight > 0.0)
            .map(|(regression, weight)| weight * regression.gap())
            .sum::<f64>()
            / total
    };
    let estimate = average(&regressions);

    // The count and sum of squares for clusters of the reference group, the focal group, and both.
    let mut classes = [(0.0f64, 0.0f64); 3];
    let mut without = regressions.clone();
    for cluster in parts.chunk_by(|a, b| a.cluster == b.cluster) {
        without.copy_from_slice(&regressions);
        cluster.iter().for_each(|part| without[part.slot as usize].add(part, -1.0));
        let class = if cluster.iter().all(|part| part.focal == cluster[0].focal) {
            usize::from(cluster[0].focal)
        } else {
            2
        };
        classes[class] =
            (classes[class].0 + 1.0, classes[class].1 + (average(&without) - estimate).powi(2));
    }
    let variances =
        classes.map(
            |(count, squares)| if count > 1.0 { squares * (count - 1.0) / count } else { squares },
        );
    let variance: f64 = variances.iter().sum();
    if !variance.is_finite() {
        return Wald::untested(
            "a group has only one cluster, so a group's effect cannot be told from that cluster's",
        );
    }
    let spread: f64 = variances
        .iter()
        .zip(classes)
        .map(|(variance, (count, _))| variance * variance / (count - 1.0).max(1.0))
        .sum();
    Wald::new(
        estimate,
        variance.sqrt(),
        if spread > 0.0 { variance * variance / spread } else { f64::INFINITY },
        confidence,
    )
}
