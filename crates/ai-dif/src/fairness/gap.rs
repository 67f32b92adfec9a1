//! The range of the groups' means. Even equal groups show one, so it stands beside chance.

use ai_core::{Confidence, Estimate, Inference, random};
use rand::RngExt;
use rand_distr::{Distribution, Hypergeometric};
use serde::{Deserialize, Serialize};

use super::rates::Rates;

/// More units than this are folded into this many, each with a random sign, before flipping.
const MOST_FLIPPED: usize = 500;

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
    let least = between(&observed) * (1.0 - 1e-9) - 1e-20;
    let p = Some(
        (1 + draws.iter().filter(|means| between(means) >= least).count()) as f64
            / (1 + draws.len()) as f64,
    );
    let unit = rates.scale.map_or(1.0, |scale| scale.unit);
    let size = Estimate::new(unit * range(&observed))
        .with_interval(limits(rates, &present, inference.confidence()), "simultaneous over pairs");
    let by_chance =
        Some(unit * draws.iter().map(|means| range(means)).sum::<f64>() / draws.len() as f64);
    Gap { size: size.within(0.0, f64::INFINITY), by_chance, p, p_adjusted: p }
}

/// Newcombe's limits for every pair's difference hold together, and so bound the largest.
fn limits(rates: &Rates, present: &[usize], confidence: Confidence) -> (f64, f64) {
    let each = confidence.shared_among(present.len() * (present.len() - 1) / 2);
    let part = |&group: &usize| {
        let estimate = rates.estimate(group, each);
        let value = estimate.value.unwrap_or(0.0);
        (
            value,
            estimate.lower.map_or(f64::INFINITY, |lower| value - lower),
            estimate.upper.map_or(f64::INFINITY, |upper| upper - value),
        )
    };
    let parts: Vec<(f64, f64, f64)> = present.iter().map(part).collect();
    let pairs = (0..parts.len())
        .flat_map(|a| (0..parts.len()).filter(move |&b| b != a).map(move |b| (a, b)));
    let of_pair = |(a, b): (usize, usize)| {
        (
            parts[a].0 - parts[b].0 - parts[a].1.hypot(parts[b].2),
            parts[a].0 - parts[b].0 + parts[a].2.hypot(parts[b].1),
        )
    };
    pairs
        .map(of_pair)
        .fold((0.0, 0.0), |(lower, upper), pair| (pair.0.max(lower), pair.1.max(upper)))
}

/// The groups' rates with the rows dealt to them at random, drawn as counts.
fn shuffled(sizes: &[f64], rate: f64, inference: &Inference) -> Vec<Vec<f64>> {
    let (rows, rng) = (sizes.iter().sum::<f64>(), &mut random::stream(inference.seed(), 0));
    let deal = |_| {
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
    // With few hits expected, the library's set-up takes a step for every row.
    let many = (size * hits >= 12 * rows).then(|| Hypergeometric::new(rows, hits, size).ok());
    if let Some(counts) = many.flatten() {
        return counts.sample(rng);
    }
    (0..size.min(hits)).fold(0, |found, drawn| {
        found + u64::from(rng.random_range(drawn..rows) - drawn < size.max(hits) - found)
    })
}

/// The groups' means with each unit's departure from the overall mean given a random sign. That
/// keeps a cluster whole, whether it lies in one group or in several.
fn flipped(rates: &Rates, present: &[usize], overall: f64, inference: &Inference) -> Vec<Vec<f64>> {
    let rng = &mut random::stream(inference.seed(), 0);
    let mut folded: Vec<Vec<f64>> = Vec::new();
    for (index, unit) in rates.cells.chunk_by(|a, b| a.unit == b.unit).enumerate() {
        folded.resize(folded.len().max((index + 1).min(MOST_FLIPPED)), vec![0.0; present.len()]);
        let sign = if rng.random() { 1.0 } else { -1.0 };
        for cell in unit {
            let group = present.partition_point(|&group| group < cell.group);
            folded[index % MOST_FLIPPED][group] +=
                sign * (cell.total - cell.size * overall) / rates.means[cell.group].cases();
        }
    }
    let flip = |_| {
        let mut means = vec![0.0; present.len()];
        for departures in &folded {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            means
                .iter_mut()
                .zip(departures)
                .for_each(|(mean, departure)| *mean += sign * departure);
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
