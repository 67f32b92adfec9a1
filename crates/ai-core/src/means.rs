//! Means and proportions, with intervals at the unit that was sampled.

use crate::distribution::{normal_quantile, t_quantile};
use crate::{Confidence, Estimate, control};

/// A sum of squares about the mean that is below this share of the raw one is rounding.
const ROUNDING: f64 = 1e-13;

/// A mean over cases, accumulated one independent unit at a time: a case, or a cluster of them.
/// Give it values near zero, such as standardised scores.
///
/// ```
/// use ai_core::{Confidence, means::Mean};
///
/// let rate = Mean::of_counts(5.0, 25.0).proportion(Confidence::P95);
/// assert_eq!(format!("{rate:.2}"), "0.20 (0.09 to 0.39)");
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    units: f64,
    cases: f64,
    total: f64,
    /// The sum over units of size².
    squared_sizes: f64,
    /// The sum over units of size × total.
    products: f64,
    /// The sum over units of total².
    squared_totals: f64,
}

impl Mean {
    /// Adds a unit of `size` cases whose values sum to `total`. An empty one is ignored.
    #[inline]
    pub fn add(&mut self, size: f64, total: f64) {
        self.units += f64::from(size > 0.0);
        self.cases += size;
        self.total += total;
        self.squared_sizes += size * size;
        self.products += size * total;
        self.squared_totals += total * total;
    }

    /// Adds `count` independent cases that each have this value.
    #[inline]
    pub fn add_cases(&mut self, count: f64, value: f64) {
        let total = count * value;
        self.units += count;
        self.cases += count;
        self.total += total;
        self.squared_sizes += count;
        self.products += total;
        self.squared_totals += total * value;
    }

    /// The share of `hits` among independent `cases`.
    pub fn of_counts(hits: f64, cases: f64) -> Self {
        Self::of_sums(cases, hits, hits)
    }

    /// The mean of independent `cases`, from the total of their values and of their squares.
    pub fn of_sums(cases: f64, total: f64, squares: f64) -> Self {
        Self {
            units: cases,
            cases,
            total,
            squared_sizes: cases,
            products: total,
            squared_totals: squares,
        }
    }

    /// The number of equal units that would weigh as evenly as these do.
    pub fn effective_units(&self) -> f64 {
        self.cases * self.cases / self.squared_sizes
    }

    /// The number of cases.
    pub fn cases(&self) -> f64 {
        self.cases
    }

    /// The number of independent units.
    pub fn units(&self) -> f64 {
        self.units
    }

    /// The mean; NaN without cases.
    pub fn value(&self) -> f64 {
        self.total / self.cases
    }

    /// Its cluster-robust standard error; NaN with fewer than two units.
    pub fn se(&self) -> f64 {
        let mean = self.value();
        let squares =
            self.squared_totals - 2.0 * mean * self.products + mean * mean * self.squared_sizes;
        let squares = if squares > ROUNDING * self.squared_totals { squares } else { 0.0 };
        (squares * self.units / (self.units - 1.0)).sqrt() / self.cases
    }

    /// The mean with Student's interval. Values that are all equal give none, since they show that
    /// the data is too thin to vary, not that the mean is exact.
    pub fn estimate(&self, confidence: Confidence) -> Estimate {
        // A quantile takes microseconds, and callers ask for one for each of very many groups.
        control::checkpoint();
        let margin = if self.se() > 0.0 {
            t_quantile(1.0 - confidence.tail(), self.units - 1.0) * self.se()
        } else {
            f64::NAN
        };
        let interval = (self.value() - margin, self.value() + margin);
        Estimate::or_undefined(self.value(), "there are no cases")
            .with_se(self.se())
            .with_interval(interval, "t")
    }

    /// The mean of losses that are mostly small. The upper limit allows for one of size `large`
    /// that the sample happened to miss.
    pub fn of_losses(&self, confidence: Confidence, large: f64) -> Estimate {
        let estimate = self.estimate(confidence);
        let (lower, upper) = estimate.interval().unwrap_or((f64::NAN, f64::NAN));
        estimate.with_interval(
            (lower.max(0.0), upper + large / (self.units + 1.0)),
            "t, with one unseen loss",
        )
    }

    /// The mean of values from 0 to 1, with Wilson's interval. With clusters, that is for the
    /// number of independent cases that would be as precise.
    pub fn proportion(&self, confidence: Confidence) -> Estimate {
        control::checkpoint();
        let (p, z) = (self.value(), normal_quantile(1.0 - confidence.tail()));
        let (n, method) = if self.units < self.cases {
            let by_spread = p * (1.0 - p) / self.se().powi(2)
                * (z / t_quantile(confidence.tail(), self.units - 1.0)).powi(2);
            (
                if by_spread.is_nan() { self.units } else { by_spread.min(self.cases) },
                "Wilson, with clusters",
            )
        } else {
            (self.cases, "Wilson")
        };
        Estimate::or_undefined(p, "there are no cases")
            .with_se(self.se())
            .with_interval(wilson(p, n, confidence), method)
            .covering_value()
    }

    /// The mean of `values`, each given with its cluster. A cluster's values must be adjacent.
    pub fn of_runs(values: impl IntoIterator<Item = (u32, f64)>) -> Self {
        control::checkpoint();
        let mut mean = Self::default();
        let (mut open, mut size, mut total) = (u32::MAX, 0.0, 0.0);
        for (cluster, value) in values {
            if cluster != open {
                mean.add(size, total);
                (open, size, total) = (cluster, 0.0, 0.0);
            }
            size += 1.0;
            total += value;
        }
        mean.add(size, total);
        mean
    }
}

/// Wilson's interval for a share `p` of `n` independent cases.
pub fn wilson(p: f64, n: f64, confidence: Confidence) -> (f64, f64) {
    let z = normal_quantile(1.0 - confidence.tail());
    let (centre, margin) =
        (p + z * z / (2.0 * n), z * (p * (1.0 - p) / n + (z / (2.0 * n)).powi(2)).sqrt());
    let limit = |edge: f64| (edge / (1.0 + z * z / n)).clamp(0.0, 1.0);
    (limit(centre - margin), limit(centre + margin))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn none_of_twenty_five_has_wilsons_interval() {
        let (lower, upper) = Mean::of_runs((0..25).map(|case| (case, 0.0)))
            .proportion(Confidence::P95)
            .interval()
            .unwrap();
        assert!(lower == 0.0 && (upper - 0.1331923).abs() < 1e-7);
    }

    #[test]
    fn copies_within_a_cluster_add_no_precision() {
        let value = |cluster: u32| f64::from(cluster % 3);
        let (once, copied) = (
            Mean::of_runs((0..30).map(|case| (case, value(case)))),
            Mean::of_runs((0..300).map(|case| (case / 10, value(case / 10)))),
        );
        assert!(
            (once.se() - (20.0f64 / 29.0 / 30.0).sqrt()).abs() < 1e-12
                && (once.se() - copied.se()).abs() < 1e-12
        );
    }
}
