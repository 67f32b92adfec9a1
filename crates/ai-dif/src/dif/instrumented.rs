//! The gap between groups in one score, at equal quality, when quality is measured with noise.
//!
//! Regressing on a noisy measure under-corrects, so a true gap in quality passes for bias. A
//! second, independent measure serves as an instrument and gives the right slope.

use ai_core::{Confidence, control};

use crate::Wald;

/// The least first-stage F at which an instrument is used.
const STRONG: f64 = 10.0;
const FEWEST_CASES: f64 = 3.0;
/// A smaller sum of products, of scores in standard units, is rounding.
const LEAST_COVARIANCE: f64 = 1e-9;

/// Sums over `n` cases of a score y, a measure x, an instrument z, and their products.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    n: f64,
    y: f64,
    x: f64,
    z: f64,
    zy: f64,
    zx: f64,
    xx: f64,
    zz: f64,
}

impl Sums {
    pub fn of_case(y: f64, x: f64, z: f64) -> Self {
        Self { n: 1.0, y, x, z, zy: z * y, zx: z * x, xx: x * x, zz: z * z }
    }

    /// The mean of [`Sums::of_case`] over each of `count` measures in turn, with the rest as its
    /// instrument, from the `total` of the measures and of their `squares`.
    pub fn pooled(y: f64, count: f64, total: f64, squares: f64) -> Self {
        let (mean, rest) = (total / count, count - 1.0);
        Self {
            n: 1.0,
            y,
            x: mean,
            z: mean,
            zy: mean * y,
            zx: (total * total - squares) / (count * rest),
            xx: squares / count,
            zz: (total * total * (count - 2.0) + squares) / (count * rest * rest),
        }
    }

    #[inline]
    fn add(&mut self, other: &Self, sign: f64) {
        self.n += sign * other.n;
        self.y += sign * other.y;
        self.x += sign * other.x;
        self.z += sign * other.z;
        self.zy += sign * other.zy;
        self.zx += sign * other.zx;
        self.xx += sign * other.xx;
        self.zz += sign * other.zz;
    }
}

/// One case's part in one regression.
pub(super) struct Part {
    pub cluster: u32,
    pub focal: bool,
    /// Which regression: each choice of measure has its own slope.
    pub slot: u32,
    pub sums: Sums,
}

/// A regression's sums for the reference and the focal group.
#[derive(Clone, Copy, Default)]
struct Regression([Sums; 2]);

impl Regression {
    #[inline]
    fn add(&mut self, part: &Part, sign: f64) {
        self.0[usize::from(part.focal)].add(&part.sums, sign);
    }

    /// A sum of products about the groups' own means.
    #[inline]
    fn within(&self, centred: impl Fn(&Sums) -> f64) -> f64 {
        self.0.iter().map(centred).sum()
    }

    /// Of the instrument with the measure.
    #[inline]
    fn covariance(&self) -> f64 {
        self.within(|sums| sums.zx - sums.z * sums.x / sums.n)
    }

    #[inline]
    fn gap(&self) -> f64 {
        let [reference, focal] = &self.0;
        let slope = self.within(|sums| sums.zy - sums.z * sums.y / sums.n) / self.covariance();
        let in_score = focal.y / focal.n - reference.y / reference.n;
        let in_measure = focal.x / focal.n - reference.x / reference.n;
        in_score - slope * in_measure
    }

    /// Zero if it has too few cases or too weak an instrument.
    fn weight(&self) -> f64 {
        let (reference, focal, covariance) = (self.0[0].n, self.0[1].n, self.covariance());
        let of_measure = self.within(|sums| sums.xx - sums.x * sums.x / sums.n);
        let of_instrument = self.within(|sums| sums.zz - sums.z * sums.z / sums.n);
        let r2 = covariance.powi(2) / (of_measure * of_instrument);
        // The first stage fits two means and a slope.
        let df = reference + focal - 3.0;
        let usable = reference.min(focal) >= FEWEST_CASES
            && covariance > LEAST_COVARIANCE
            && r2 * df >= STRONG * (1.0 - r2);
        if usable { reference * focal / (reference + focal) } else { 0.0 }
    }
}

/// The jackknife over one kind of cluster.
#[derive(Clone, Copy, Default)]
struct Jackknife {
    clusters: f64,
    squares: f64,
}

impl Jackknife {
    fn variance(&self) -> f64 {
        if self.clusters > 1.0 {
            self.squares * (self.clusters - 1.0) / self.clusters
        } else {
            self.squares
        }
    }

    fn df(&self) -> f64 {
        (self.clusters - 1.0).max(1.0)
    }
}

/// The gap averaged over the regressions, with a delete-one-cluster jackknife and Welch's degrees
/// of freedom. A cluster's parts must be adjacent.
pub(super) fn gap(parts: &[Part], slots: usize, confidence: Confidence) -> Wald {
    // The kinds of cluster are those of the reference group, of the focal group, and of both.
    const OF_BOTH: usize = 2;
    control::checkpoint();
    let mut regressions = vec![Regression::default(); slots];
    for part in parts {
        regressions[part.slot as usize].add(part, 1.0);
    }
    let weights: Vec<f64> = regressions.iter().map(Regression::weight).collect();
    let total: f64 = weights.iter().sum();
    if total == 0.0 {
        return Wald::untested(
            "there are too few shared cases, or the other scores agree too little to measure quality",
        );
    }
    let average = |regressions: &[Regression]| {
        let usable = regressions.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        usable.map(|(regression, weight)| weight * regression.gap()).sum::<f64>() / total
    };
    let estimate = average(&regressions);

    let mut kinds = [Jackknife::default(); 3];
    let mut without = regressions.clone();
    for cluster in parts.chunk_by(|a, b| a.cluster == b.cluster) {
        without.copy_from_slice(&regressions);
        for part in cluster {
            without[part.slot as usize].add(part, -1.0);
        }
        let is_mixed = cluster.iter().any(|part| part.focal != cluster[0].focal);
        let kind = &mut kinds[if is_mixed { OF_BOTH } else { usize::from(cluster[0].focal) }];
        kind.clusters += 1.0;
        kind.squares += (average(&without) - estimate).powi(2);
    }
    let variance: f64 = kinds.iter().map(Jackknife::variance).sum();
    if !variance.is_finite() {
        return Wald::untested(
            "a group has only one cluster, so a group's effect cannot be told from that cluster's",
        );
    }
    let spread: f64 = kinds.iter().map(|kind| kind.variance() * kind.variance() / kind.df()).sum();
    let df = if spread > 0.0 { variance * variance / spread } else { f64::INFINITY };
    Wald::new(estimate, variance.sqrt(), df, confidence)
}
