//! Arithmetic on slices. Each function stops at the end of the shorter one.

/// The sum of the products.
///
/// ```
/// assert_eq!(ai_core::vector::dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
/// ```
#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Adds each value to its total.
#[inline]
pub fn add(totals: &mut [f64], values: &[f64]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += value;
    }
}

/// Adds `times` each value to its total.
#[inline]
pub fn add_scaled(totals: &mut [f64], times: f64, values: &[f64]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += times * value;
    }
}
