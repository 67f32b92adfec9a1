//! Means, variances and quantiles. Each is NaN when there are too few values.

use crate::Estimate;

/// A relative difference this small comes from rounding.
const ROUNDING: f64 = 1e-12;
/// The least score of each grade. Below the last is an F.
const GRADES: [(f64, char); 4] = [(0.9, 'A'), (0.8, 'B'), (0.7, 'C'), (0.6, 'D')];

/// The letter for a score from 0 to 1: A from 0.9, B from 0.8, C from 0.7, D from 0.6, else F.
pub fn grade(score: f64) -> char {
    GRADES
        .into_iter()
        .find(|&(least, _)| score >= least - ROUNDING)
        .map_or('F', |(_, letter)| letter)
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The least and the greatest value, passing over NaN. Without any, the first is infinitely large
/// and the second infinitely small.
pub fn extremes(values: &[f64]) -> (f64, f64) {
    // Several running extremes at once let the compiler use vector instructions.
    const LANES: usize = 8;
    let (mut least, mut most) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let mut add = |chunk: &[f64]| {
        for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(chunk) {
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        add(chunk);
    }
    add(rest);
    (
        least.into_iter().fold(f64::INFINITY, f64::min),
        most.into_iter().fold(f64::NEG_INFINITY, f64::max),
    )
}

/// The mean, whatever the order of the values, and exact if they are all equal. Sorts `values`.
pub fn orderless_mean(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    match values {
        [least, .., most] if least == most => *least,
        _ => mean(values),
    }
}

/// The sample variance, with n − 1 in the denominator.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    squares / values.len().saturating_sub(1) as f64
}

/// The quantile at probability `p`, by R's type 7. Reorders `values`.
///
/// ```
/// assert_eq!(ai_core::summary::quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.25), 1.75);
/// ```
pub fn quantile(values: &mut [f64], p: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let position = p.clamp(0.0, 1.0) * last as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let high = above.iter().copied().fold(f64::INFINITY, f64::min);
    if position.fract() == 0.0 || high == low { low } else { low + position.fract() * (high - low) }
}

/// The running sums behind the means, variances and correlation of pairs. Give it values near
/// zero, such as standardised scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pairs {
    count: f64,
    sums: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

impl Pairs {
    /// Adds a pair.
    #[inline]
    pub fn add(&mut self, x: f64, y: f64) {
        self.count += 1.0;
        self.sums = [self.sums[0] + x, self.sums[1] + y];
        self.squares = [self.squares[0] + x * x, self.squares[1] + y * y];
        self.products += x * y;
    }

    /// The number of pairs.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// The mean of each side.
    pub fn means(&self) -> [f64; 2] {
        self.sums.map(|sum| sum / self.count)
    }

    /// The sample variance of each side; exactly zero where it is only rounding.
    pub fn variances(&self) -> [f64; 2] {
        [0, 1].map(|side| variance_of_sums(self.count, self.sums[side], self.squares[side]))
    }

    /// Pearson's correlation; NaN if either side is constant.
    pub fn correlation(&self) -> f64 {
        let [x, y] = self.variances();
        let covariance =
            (self.products - self.sums[0] * self.sums[1] / self.count) / (self.count - 1.0);
        if x * y > 0.0 { (covariance / (x * y).sqrt()).clamp(-1.0, 1.0) } else { f64::NAN }
    }
}

impl FromIterator<(f64, f64)> for Pairs {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(pairs: I) -> Self {
        let mut sums = Self::default();
        for (x, y) in pairs {
            sums.add(x, y);
        }
        sums
    }
}

/// Gives a correlation Fisher's interval, which reaches `margin` each way on the scale of atanh.
///
/// ```
/// use ai_core::{Estimate, summary::with_fisher_interval};
///
/// let found = with_fisher_interval(Estimate::new(0.5), 1.96 / (28.0f64 - 3.0).sqrt());
/// assert_eq!(format!("{found:.2}"), "0.50 (0.16 to 0.74)");
/// ```
pub fn with_fisher_interval(correlation: Estimate, margin: f64) -> Estimate {
    let Some(z) = correlation.value.map(f64::atanh) else { return correlation };
    correlation.with_interval(((z - margin).tanh(), (z + margin).tanh()), "Fisher's z")
}

/// The bin of each distinct value, when bins are to hold about equal counts and a tie is never
/// split. `counts` holds how often each value occurs, in ascending order. Some bins can be empty.
pub fn quantile_bins(counts: &[u32], bins: usize) -> Vec<u32> {
    let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    let mut below = 0;
    // The cuts are type 7 quantiles and bins are closed above, so a value's first rank decides.
    let bin = |&count: &u32| {
        let first: u64 = below;
        below += u64::from(count);
        ((first * bins as u64).div_ceil((total - 1).max(1))).saturating_sub(1) as u32
    };
    counts.iter().map(bin).collect()
}

/// The sample variance from a count, a sum and a sum of squares. What is only rounding counts as zero.
pub fn variance_of_sums(count: f64, total: f64, squares: f64) -> f64 {
    let spread = squares - total * total / count;
    (if spread > ROUNDING * squares { spread } else { 0.0 }) / (count - 1.0)
}
