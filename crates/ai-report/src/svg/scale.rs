//! The range of an axis, its ticks, and its values as pixels.

use crate::format::{fixed, quantity};
use crate::{Axis, Series};

const MOST_TICKS: usize = 7;
/// The share of the range that is left free at each end.
const MARGIN: f64 = 0.04;
/// Larger values are ignored, and smaller ranges are a single value, so that nothing overflows.
const LARGEST: f64 = 1e150;
/// A difference of less than this share is taken for rounding.
const ROUNDING: f64 = 1e-9;

/// A round value.
pub(super) struct Tick {
    pub value: f64,
    pub label: String,
}

/// Maps the values of an axis to pixels.
pub(super) struct Scale {
    pub least: f64,
    pub most: f64,
    /// Where those two are.
    pub pixels: (i32, i32),
    pub ticks: Vec<Tick>,
}

/// The values of all points, with their limits.
pub(super) fn values_of(series: &[Series]) -> Vec<f64> {
    let mut values = Vec::new();
    for point in series.iter().flat_map(|series| &series.points) {
        values.push(point.y);
        if let Some((lower, upper)) = point.interval {
            values.extend([lower, upper]);
        }
    }
    values
}

impl Scale {
    /// It has no pixels yet, since their number depends on its labels.
    pub fn new(axis: &Axis, values: &[f64]) -> Self {
        let known =
            values.iter().chain(&axis.includes).copied().filter(|value| value.abs() < LARGEST);
        let least = known.clone().reduce(f64::min).unwrap_or(0.0);
        let most = known.reduce(f64::max).unwrap_or(1.0);
        let margin = if most - least > LARGEST.recip() {
            // Ticks cannot be found in a range that is lost in the rounding of its ends.
            (MARGIN * (most - least)).max(ROUNDING * most.abs())
        } else {
            // A single value gets half a unit on each side, or a twentieth of itself.
            0.5f64.max(0.05 * most.abs())
        };
        let (least, most) = (least - margin, most + margin);
        Self { least, most, pixels: (0, 0), ticks: ticks(axis, least, most) }
    }

    pub fn at(&self, value: f64) -> i32 {
        let share = (value.clamp(self.least, self.most) - self.least) / (self.most - self.least);
        self.pixels.0 + (share * f64::from(self.pixels.1 - self.pixels.0)).round() as i32
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|tick| tick.label.as_str())
    }
}

fn ticks(axis: &Axis, least: f64, most: f64) -> Vec<Tick> {
    let mut step = round_step(least, most);
    if axis.whole {
        step = step.max(1.0);
    }
    let (factor, sign) = if axis.percent { (100.0, "%") } else { (1.0, "") };
    let tick = |value: f64| Tick { value, label: label(factor * value, factor * step) + sign };
    multiples(step, least, most).map(tick).collect()
}

/// The finest step of 1, 2 or 5 times a power of ten that gives few enough ticks.
fn round_step(least: f64, most: f64) -> f64 {
    // The range is from 10 to 100 of these.
    let unit = 10f64.powf((most - least).log10().floor() - 1.0);
    let fits = |step: &f64| multiples(*step, least, most).count() <= MOST_TICKS;
    [2.0, 5.0, 10.0].map(|times| times * unit).into_iter().find(fits).unwrap_or(20.0 * unit)
}

fn multiples(step: f64, least: f64, most: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((least / step).ceil() as i64, (most / step).floor() as i64);
    (first..=last).map(move |times| times as f64 * step)
}

/// With as many decimals as the step has, unless that would be too long to read.
fn label(value: f64, step: f64) -> String {
    // A step of 0.1 can be a hair less.
    let power = (step * (1.0 + ROUNDING)).log10().floor();
    if (-5.0..7.0).contains(&power) {
        fixed(value, (-power).max(0.0) as usize)
    } else {
        quantity(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: &[f64]) -> String {
        Vec::from_iter(Scale::new(axis, values).labels()).join(" ")
    }

    #[test]
    fn ticks_are_round_and_few() {
        assert_eq!(labels(&Axis::new(""), &[-0.12, 0.31]), "-0.1 0.0 0.1 0.2 0.3");
        assert_eq!(labels(&Axis::of_shares(""), &[1.0]), "0% 20% 40% 60% 80% 100%");
        assert_eq!(labels(&Axis::of_counts(""), &[1.0, 3.0]), "1 2 3");
        assert_eq!(labels(&Axis::new(""), &[0.0, 9e9]), "0 2.00e9 4.00e9 6.00e9 8.00e9");
    }

    #[test]
    fn any_values_give_a_scale() {
        let odd = [0.0, 5e-324, 1e-200, 1.0, 1.0 + f64::EPSILON, -1e149, 1e300, f64::NAN];
        for first in odd {
            for second in odd {
                let scale =
                    Scale { pixels: (0, 100), ..Scale::new(&Axis::new(""), &[first, second]) };
                assert!((1..=MOST_TICKS).contains(&scale.ticks.len()), "{first} {second}");
                assert!((0..=100).contains(&scale.at(first)));
            }
        }
    }
}
