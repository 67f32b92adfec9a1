//! Means, variances and quantiles. Each is NaN when there are too few values.

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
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
