//! Intervals for sums and ratios of independent estimates, by the method of variance estimates
//! recovery (MOVER). For mean squares it is the modified large-sample method of Graybill and
//! Wang, with the cross terms of Ting, Burdick, Graybill, Jeyaratnam and Lu.
//!
//! Each part keeps its own lopsided interval. So a mean square with two degrees of freedom
//! stretches the result far on one side and little on the other, as it should.

use crate::control;
use crate::distribution::{chi_square_quantile, f_quantile};

/// A pair's cross term is negligible unless both have fewer degrees of freedom than this.
const FEW_DF: f64 = 30.0;
/// Enough bisections to find a share to about thirteen digits.
const HALVINGS: usize = 45;

/// An estimate with its confidence limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// The estimate.
    pub value: f64,
    /// Its lower limit.
    pub lower: f64,
    /// Its upper limit.
    pub upper: f64,
}

impl Part {
    /// A mean square, with the exact limits of its expectation that leave `tail` on each side.
    pub fn mean_square(value: f64, df: f64, tail: f64) -> Self {
        let limit = |p: f64| value * df / chi_square_quantile(p, df);
        Self { value, lower: limit(1.0 - tail).min(value), upper: limit(tail).max(value) }
    }

    /// The same part, multiplied by a positive number.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * factor, lower: self.lower * factor, upper: self.upper * factor }
    }
}

/// Independent estimates.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    parts: Vec<Part>,
    cross_terms: Vec<CrossTerm>,
}

/// For one mean square less another, what makes the lower limit zero exactly when the F test of
/// their ratio is borderline.
#[derive(Clone, Copy, Debug)]
struct CrossTerm {
    added: usize,
    taken: usize,
    factor: f64,
}

impl Parts {
    /// Mean squares of 1 with these degrees of freedom; [`Parts::scaled`] gives them their values.
    pub fn unit_mean_squares(df: &[f64], tail: f64) -> Self {
        let parts: Vec<Part> = df.iter().map(|&df| Part::mean_square(1.0, df, tail)).collect();
        let few = || (0..df.len()).filter(|&index| df[index] < FEW_DF);
        let mut cross_terms = Vec::new();
        for added in few() {
            control::checkpoint();
            for taken in few().filter(|&taken| taken != added) {
                let f = f_quantile(1.0 - tail, df[added], df[taken]);
                let (below, above) = (1.0 - parts[added].lower, parts[taken].upper - 1.0);
                let factor = ((f - 1.0).powi(2) - (below * f).powi(2) - above.powi(2)) / f;
                cross_terms.push(CrossTerm { added, taken, factor });
            }
        }
        Self { parts, cross_terms }
    }

    /// Each part multiplied by its own positive number.
    #[must_use]
    pub fn scaled(&self, factors: impl IntoIterator<Item = f64>) -> Self {
        Self {
            parts: self
                .parts
                .iter()
                .zip(factors)
                .map(|(part, factor)| part.scaled(factor))
                .collect(),
            cross_terms: self.cross_terms.clone(),
        }
    }

    /// These parts and one more, of any kind.
    #[must_use]
    pub fn with(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// The estimates themselves.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.parts.iter().map(|part| part.value)
    }

    /// The sum of the parts, each with its `weight`, and its limits.
    pub fn sum(&self, weight: impl Fn(usize) -> f64) -> Part {
        let (mut value, mut below, mut above) = (0.0, 0.0, 0.0);
        for (index, part) in self.parts.iter().enumerate() {
            let weight = weight(index);
            let (down, up) =
                (weight * (part.value - part.lower), weight * (part.upper - part.value));
            let (down, up) = if weight < 0.0 { (up, down) } else { (down, up) };
            value += weight * part.value;
            below += down * down;
            above += up * up;
        }
        let (mut less_below, mut less_above) = (0.0, 0.0);
        for &CrossTerm { added, taken, factor } in &self.cross_terms {
            let (added, taken) =
                (weight(added) * self.parts[added].value, weight(taken) * self.parts[taken].value);
            if added * taken < 0.0 {
                let less = if added > 0.0 { &mut less_below } else { &mut less_above };
                *less += factor * added * taken;
            }
        }
        // Each term is right for its own pair. Many together could cancel the whole width.
        let reach = |square: f64, less: f64| (square - less.min(0.5 * square)).sqrt();
        Part {
            value,
            lower: value - reach(below, less_below),
            upper: value + reach(above, less_above),
        }
    }

    /// The limits of signal / (signal + noise), where both are weighted sums of the parts: the
    /// shares from `least` to 1 at which the limits of (1 − share) · signal − share · noise hold zero.
    ///
    /// # Panics
    ///
    /// Panics if there are fewer weights than parts.
    pub fn share(&self, signal: &[f64], noise: &[f64], least: f64) -> (f64, f64) {
        let excess =
            |share: f64| self.sum(|index| (1.0 - share) * signal[index] - share * noise[index]);
        let crossing = |still_above: &dyn Fn(f64) -> bool| {
            let (mut low, mut high) = (least, 1.0);
            if !still_above(low) {
                return low;
            }
            if still_above(high) {
                return high;
            }
            for _ in 0..HALVINGS {
                let middle = (low + high) / 2.0;
                if still_above(middle) {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            high
        };
        (
            crossing(&|share| excess(share).lower > 0.0),
            crossing(&|share| excess(share).upper >= 0.0),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_of_two_mean_squares_has_the_exact_f_interval() {
        for (df, tolerance) in [
            ([2.0, 4.0], 1e-6),
            ([9.0, 18.0], 1e-6),
            ([4.0, 200.0], 2e-3),
            ([1599.0, 3198.0], 1e-4),
        ] {
            let (lower, upper) = Parts::unit_mean_squares(&df, 0.025).scaled([5.0, 1.0]).share(
                &[1.0, 0.0],
                &[0.0, 1.0],
                0.0,
            );
            let exact = |p: f64| 5.0 / (5.0 + f_quantile(p, df[0], df[1]));
            assert!(
                (lower - exact(0.975)).abs() < tolerance
                    && (upper - exact(0.025)).abs() < tolerance,
                "{df:?}"
            );
        }
    }
}
