//! The systems' scores, from 0 to 1.

use std::borrow::Cow;

use ai_core::distribution::t_p_value;
use ai_core::summary::Pairs;
use ai_core::{Caveat, Factor};

use crate::Benchmark;

/// With fewer systems, a sound item too often looks reversed.
pub(crate) const SYSTEMS_FOR_WRONG_GOLDS: usize = 10;

/// An item with at least this mean is saturated.
const SATURATED: f64 = 0.95;
/// One with at most this is impossible.
const IMPOSSIBLE: f64 = 0.05;
/// An item is reversed if its correlation with the rest is below this, with a p-value below that.
const REVERSED_CORRELATION: f64 = -0.5;
const REVERSED_P: f64 = 0.02;
const ROUNDING: f64 = 1e-12;

pub(crate) struct Scores {
    /// The width that the scores were divided by.
    pub range: f64,
    pub systems: usize,
    /// Item after item, with NaN for a gap.
    values: Vec<f64>,
    /// Each system's total and count.
    totals: Vec<(f64, f64)>,
    pub caveats: Vec<Caveat>,
}

/// The mean of the values that are not NaN.
pub(crate) fn known_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (total, count) = total_and_count(values);
    total / count
}

fn total_and_count(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (mut total, mut count) = (0.0, 0.0);
    for value in values {
        if !value.is_nan() {
            total += value;
            count += 1.0;
        }
    }
    (total, count)
}

pub(crate) fn is_saturated(mean: f64) -> bool {
    mean >= SATURATED - ROUNDING
}

pub(crate) fn is_impossible(mean: f64) -> bool {
    mean <= IMPOSSIBLE + ROUNDING
}

/// A number for a sentence. Adding zero turns -0 into 0.
pub(crate) fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0
}

impl Scores {
    /// `None` unless some system has two scores.
    pub fn new(benchmark: &Benchmark) -> Option<Self> {
        let columns = || benchmark.systems.iter().map(|system| system.1);
        columns().find(|scores| total_and_count(scores.iter().copied()).1 >= 2.0)?;
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        for scores in columns() {
            for &score in scores {
                least = least.min(score);
                most = most.max(score);
            }
        }
        let rescaled = least < 0.0 || most > 1.0;
        let origin = if rescaled { least } else { 0.0 };
        let range =
            if rescaled && most > least { (most - least).max(f64::MIN_POSITIVE) } else { 1.0 };
        let unit = |score: &f64| (score - origin) / range;
        let mut values = Vec::with_capacity(benchmark.ids.len() * benchmark.systems.len());
        for item in 0..benchmark.ids.len() {
            values.extend(columns().map(|scores| unit(&scores[item])));
        }
        let mut caveats = Vec::new();
        if rescaled {
            let (least, most) = (rounded(least, 8), rounded(most, 8));
            let message = format!(
                "The scores run from {least} to {most}, which benchmark health takes as 0 and 1."
            );
            caveats.push(Caveat::new("rescaled", message));
        }
        if values.iter().any(|value| value.is_nan()) {
            let message = "Some systems lack some items, so the gap between systems partly \
                           reflects the items that each met.";
            caveats.push(Caveat::new("unequal_items", message));
        }
        Some(Self {
            range,
            systems: benchmark.systems.len(),
            totals: columns().map(|scores| total_and_count(scores.iter().map(unit))).collect(),
            values,
            caveats,
        })
    }

    pub fn items(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.systems)
    }

    pub fn item(&self, item: usize) -> &[f64] {
        &self.values[item * self.systems..][..self.systems]
    }

    pub fn system_mean(&self, system: usize) -> f64 {
        self.totals[system].0 / self.totals[system].1
    }

    /// Whether at least two items were each tried by two systems.
    pub fn are_crossed(&self) -> bool {
        self.items().filter(|item| total_and_count(item.iter().copied()).1 >= 2.0).nth(1).is_some()
    }

    /// The item, system and value of each score.
    pub fn long(&self) -> (Vec<u32>, Factor, Cow<'_, [f64]>) {
        let room = self.values.len();
        let (mut items, mut systems) = (Vec::with_capacity(room), Vec::with_capacity(room));
        for (scores, item) in self.items().zip(0..) {
            systems.extend(
                (0..).zip(scores).filter(|(_, value)| !value.is_nan()).map(|(system, _)| system),
            );
            items.resize(systems.len(), item);
        }
        let known = || self.values.iter().copied().filter(|value| !value.is_nan()).collect();
        let values = if items.len() == room { Cow::Borrowed(&self.values[..]) } else { known() };
        (items, Factor::from_codes(systems), values)
    }

    /// The correlation of an item's scores with the same systems' means on the rest, and whether
    /// it is clearly negative.
    pub fn item_rest(&self, item: usize) -> (f64, bool) {
        let mut pairs = Pairs::default();
        for (&score, &(total, count)) in self.item(item).iter().zip(&self.totals) {
            if !score.is_nan() && count > 1.0 {
                pairs.add(score, (total - score) / (count - 1.0));
            }
        }
        let (r, df) =
            (if pairs.count() > 2.0 { pairs.correlation() } else { f64::NAN }, pairs.count() - 2.0);
        let enough = pairs.count() >= SYSTEMS_FOR_WRONG_GOLDS as f64;
        let p = || t_p_value(r * (df / (1.0 - r * r).max(ROUNDING)).sqrt(), df);
        (r, enough && r < REVERSED_CORRELATION && p() < REVERSED_P)
    }
}
