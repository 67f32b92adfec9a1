//! The range of the groups' means. Even equal groups show one, so it stands beside chance.

use ai_core::vector::add_scaled;
use ai_core::{Confidence, Estimate, Inference, control, holm, random};
use rand::RngExt;
use rand_distr::{Distribution, Hypergeometric};
use serde::{Deserialize, Serialize};

use super::rates::Rates;

/// More units than this are folded into this many, each with a random sign, before flipping.
const MOST_FLIPPED: usize = 500;
/// A draw ties with the data if it falls short by this share, or by this much, as rounding can.
const RELATIVE_TIE: f64 = 1e-9;
const ABSOLUTE_TIE: f64 = 1e-20;
/// With fewer hits expected, the set-up of the library's sampler takes a step for every row.
const MANY_HITS: u64 = 12;

/// The highest group's mean less the lowest's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// The gap, with an interval that allows for having picked the extremes.
    #[serde(flatten)]
    pub size: Estimate,
    /// Its mean if the groups were really equal.
    pub by_chance: Option<f64>,
    /// The p-value of a permutation test that they are. It weights groups by their size.
    pub p: Option<f64>,
    /// That, adjusted by Holm's method over the gaps in decisions and errors.
    pub p_adjusted: Option<f64>,
}

impl Gap {
    pub(super) fn undefined(reason: &str) -> Self {
        Self { size: Estimate::undefined(reason), by_chance: None, p: None, p_adjusted: None }
    }
}

pub(super) fn estimate(rates: &Rates, inference: &Inference) -> Gap {
    let present: Vec<usize> =
        (0..rates.means.len()).filter(|&group| rates.means[group].cases() > 0.0).collect();
    if present.len() < 2 {
        return Gap::undefined("fewer than two groups have this rate");
    }
    let sizes: Vec<f64> = present.iter().map(|&group| rates.means[group].cases()).collect();
    let observed: Vec<f64> = present.iter().map(|&group| rates.means[group].value()).collect();
    let range = |means: &[f64]| {
        means.iter().copied().fold(f64::MIN, f64::max)
            - means.iter().copied().fold(f64::MAX, f64::min)
    };
    let overall = |means: &[f64]| {
        means.iter().zip(&sizes).map(|(mean, size)| mean * size).sum::<f64>()
            / sizes.iter().sum::<f64>()
    };
    let between = |means: &[f64]| {
        let overall = overall(means);
        means.iter().zip(&sizes).map(|(mean, size)| size * (mean - overall).powi(2)).sum::<f64>()
    };
    let draws = if rates.cells.is_empty() {
        shuffled(&sizes, overall(&observed), inference)
    } else {
        flipped(rates, &present, overall(&observed), inference)
    };
    let least = between(&observed) * (1.0 - RELATIVE_TIE) - ABSOLUTE_TIE;
    let as_large = draws.iter().filter(|means| between(means) >= least).count();
    let p = Some((1 + as_large) as f64 / (1 + draws.len()) as f64);
    let unit = rates.scale.map_or(1.0, |scale| scale.unit);
    let size = Estimate::new(unit * range(&observed))
        .with_interval(limits(rates, &present, inference.confidence()), "simultaneous over pairs");
    let by_chance =
        Some(unit * draws.iter().map(|means| range(means)).sum::<f64>() / draws.len() as f64);
    Gap { size: size.within(0.0, f64::INFINITY), by_chance, p, p_adjusted: p }
}

/// Adjusts a family of gaps by Holm's method.
pub(super) fn adjust(gaps: &mut [&mut Gap]) {
    let p_values: Vec<f64> = gaps.iter().map(|gap| gap.p.unwrap_or(f64::NAN)).collect();
    for (gap, p) in gaps.iter_mut().zip(holm(&p_values)) {
        gap.p_adjusted = (!p.is_nan()).then_some(p);
    }
}

/// A group's rate, and how far its interval reaches on each side.
struct Reach {
    value: f64,
    below: f64,
    above: f64,
}

/// Newcombe's limits for every pair's difference hold together, and so bound the largest.
fn limits(rates: &Rates, present: &[usize], confidence: Confidence) -> (f64, f64) {
    let each = confidence.shared_among(present.len() * (present.len() - 1) / 2);
    let part = |&group: &usize| {
        let estimate = rates.estimate(group, each);
        let value = estimate.value.unwrap_or(0.0);
        Reach {
            value,
            below: estimate.lower.map_or(f64::INFINITY, |lower| value - lower),
            above: estimate.upper.map_or(f64::INFINITY, |upper| upper - value),
        }
    };
    let parts: Vec<Reach> = present.iter().map(part).collect();
    let (mut lower, mut upper) = (0.0, 0.0);
    for (index, first) in parts.iter().enumerate() {
        control::checkpoint();
        for second in parts[..index].iter().chain(&parts[index + 1..]) {
            let difference = first.value - second.value;
            lower = (difference - first.below.hypot(second.above)).max(lower);
            upper = (difference + first.above.hypot(second.below)).max(upper);
        }
    }
    (lower, upper)
}

/// The groups' rates with the rows dealt to them at random, drawn as counts.
fn shuffled(sizes: &[f64], rate: f64, inference: &Inference) -> Vec<Vec<f64>> {
    let (rows, rng) = (sizes.iter().sum::<f64>(), &mut random::stream(inference.seed(), 0));
    let deal = |_| {
        control::checkpoint();
        let (mut rows_left, mut hits_left) = (rows as u64, (rate * rows).round() as u64);
        let group = |&size: &f64| {
            let hits = hits_among(size as u64, rows_left, hits_left, rng);
            (rows_left, hits_left) = (rows_left - size as u64, hits_left - hits.min(hits_left));
            hits as f64 / size
        };
        sizes.iter().map(group).collect()
    };
    (0..inference.resamples()).map(deal).collect()
}

/// The hits in `size` rows drawn without replacement.
fn hits_among(size: u64, rows: u64, hits: u64, rng: &mut impl RngExt) -> u64 {
    if 2 * size > rows {
        return hits - hits_among(rows - size, rows, hits, rng);
    }
    if 2 * hits > rows {
        return size - hits_among(size, rows, rows - hits, rng);
    }
    if size * hits >= MANY_HITS * rows
        && let Ok(counts) = Hypergeometric::new(rows, hits, size)
    {
        return counts.sample(rng);
    }
    let mut found = 0;
    for drawn in 0..size.min(hits) {
        found += u64::from(rng.random_range(drawn..rows) - drawn < size.max(hits) - found);
    }
    found
}

/// The groups' means with each unit's departure from the overall mean given a random sign. That
/// keeps a cluster whole, whether it lies in one group or in several.
fn flipped(rates: &Rates, present: &[usize], overall: f64, inference: &Inference) -> Vec<Vec<f64>> {
    let rng = &mut random::stream(inference.seed(), 0);
    let mut folded: Vec<Vec<f64>> = Vec::new();
    for (index, unit) in rates.cells.chunk_by(|a, b| a.unit == b.unit).enumerate() {
        if index < MOST_FLIPPED {
            folded.push(vec![0.0; present.len()]);
        }
        let sign = if rng.random() { 1.0 } else { -1.0 };
        for cell in unit {
            let group = present.partition_point(|&group| group < cell.group);
            folded[index % MOST_FLIPPED][group] +=
                sign * (cell.total - cell.size * overall) / rates.means[cell.group].cases();
        }
    }
    let flip = |_| {
        control::checkpoint();
        let mut means = vec![0.0; present.len()];
        for departures in &folded {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            add_scaled(&mut means, sign, departures);
        }
        means
    };
    (0..inference.resamples()).map(flip).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dealt_hits_have_the_hypergeometric_mean_and_variance() {
        let rng = &mut random::stream(1, 0);
        for (size, rows, hits) in [(5, 20, 8), (18, 20, 15), (400, 1000, 300), (20, 20, 7)] {
            let draws: Vec<f64> =
                (0..20_000).map(|_| hits_among(size, rows, hits, rng) as f64).collect();
            let (size, rows, rate) = (size as f64, rows as f64, hits as f64 / rows as f64);
            let variance = size * rate * (1.0 - rate) * (rows - size) / (rows - 1.0);
            assert!(
                (ai_core::summary::mean(&draws) - size * rate).abs()
                    <= 0.03 * variance.sqrt() + 1e-9
            );
            assert!((ai_core::summary::variance(&draws) - variance).abs() <= 0.04 * variance);
        }
    }
}
