//! Krippendorff's alpha, in time and memory linear in the ratings.

mod ratio;

use std::fmt;

use ai_core::{Estimate, Factor, Inference, control};
use serde::{Deserialize, Serialize};

use self::ratio::RatioMetric;
use crate::chance::NO_VARIETY;
use crate::multisets::{Multisets, Spread};
use crate::{Error, Ratings};

/// What a subtraction leaves of a sum of squares, below this share, is only rounding.
const CANCELLATION: f64 = 1e-13;

/// What the difference between two scores means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Level {
    /// Categories: any two differ equally.
    Nominal,
    /// Ranks: two scores differ by how many others lie between them.
    Ordinal,
    /// Numbers: scores differ by their distance.
    Interval,
    /// Amounts: scores differ by their distance relative to their sum.
    Ratio,
}

impl Level {
    /// Ordinal for whole numbers and interval for others.
    pub fn suited_to(ratings: &Ratings) -> Self {
        if ratings.values.iter().all(|value| value.fract() == 0.0) {
            Self::Ordinal
        } else {
            Self::Interval
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Estimates Krippendorff's alpha: agreement beyond chance, where 1 is perfect and 0 is none.
///
/// Krippendorff relies on data from 0.8, and draws tentative conclusions from 0.667. Cases with
/// one rating are ignored. The interval is a bootstrap of cases, or of their clusters, and so
/// holds for these raters. Matches the `krippendorff` package; see `fixtures/reliability.json`.
///
/// # Errors
///
/// Fails at the ratio level if a score is negative.
pub fn alpha(ratings: &Ratings, level: Level, inference: &Inference) -> Result<Estimate, Error> {
    estimate(ratings, &Multisets::new(ratings), level, inference)
}

/// Alpha of ratings that may have had too few cases, which leaves it undefined for `reason`.
pub(crate) fn if_enough(
    ratings: Result<Ratings, Error>,
    level: Level,
    reason: &str,
    inference: &Inference,
) -> Result<Estimate, Error> {
    match ratings {
        Err(Error::TooFewCases(_)) => Ok(Estimate::undefined(reason)),
        ratings => alpha(&ratings?, level, inference),
    }
}

pub(crate) fn estimate(
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
    inference: &Inference,
) -> Result<Estimate, Error> {
    let metric = Metric::new(ratings, level, sets.iter().collect())?;
    let mut replicates = match &metric.kind {
        Kind::Interval(spreads) => {
            let origin =
                spreads.iter().find(|spread| spread.size > 0.0).map_or(0.0, |spread| spread.mean);
            let add = |set: usize, times: f64, sums: &mut [f64]| {
                add_spread(spreads[set], origin, times, sums)
            };
            sets.bootstrap.run_on_sums(inference, 4, add, |sums| [from_sums(sums)])
        }
        _ => sets.bootstrap.run_many(inference, |counts| [metric.alpha(counts)]),
    };
    let alpha = replicates.remove(0).to_estimate(NO_VARIETY).within(-1.0, 1.0);
    if alpha.value != Some(1.0) {
        return Ok(alpha);
    }
    // No resample of perfect agreement shows doubt. But a share of cases too small to have been
    // seen could still disagree, which matters most when one label dominates.
    let unseen = inference.confidence().unseen_share(sets.bootstrap.units() as f64);
    let totals = metric.totals(sets.bootstrap.observed());
    let by_chance = 1.0
        - totals.iter().map(|total| total * total).sum::<f64>()
            / totals.iter().sum::<f64>().powi(2);
    Ok(alpha
        .with_interval((1.0 - unseen / by_chance, 1.0), "bound on unseen disagreement")
        .within(-1.0, 1.0))
}

/// Alpha without the ratings at `rows`, which are for different cases.
pub(crate) fn without(
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
    rows: &[u32],
) -> Result<Estimate, Error> {
    let loss = |row: u32| {
        (
            sets.of_case.codes()[ratings.case.codes()[row as usize] as usize],
            ratings.value[row as usize],
        )
    };
    let distinct = ratings.values.len() as u64;
    let kind = Factor::from_keys(
        rows.iter()
            .map(|&row| loss(row))
            .map(|(set, value)| u64::from(set) * distinct + u64::from(value)),
    );
    let mut counts = sets.bootstrap.observed().to_vec();
    let mut reduced = Vec::new();
    for (first, count) in kind.first_rows().into_iter().zip(kind.counts()) {
        let (set, value) = loss(rows[first as usize]);
        let mut codes = sets.get(set as usize).to_vec();
        codes.remove(codes.partition_point(|&code| code < value));
        counts[set as usize] -= f64::from(count);
        counts.push(f64::from(count));
        reduced.push(codes);
    }
    let metric = Metric::new(
        ratings,
        level,
        sets.iter().chain(reduced.iter().map(Vec::as_slice)).collect(),
    )?;
    Ok(Estimate::or_undefined(
        metric.alpha(&counts),
        "the other raters' scores do not vary, or do not overlap",
    ))
}

/// Alpha as a function of how many cases have each set of scores.
struct Metric<'a> {
    units: Vec<&'a [u32]>,
    distinct: usize,
    kind: Kind,
}

enum Kind {
    /// Each unit's disagreement, which no resample changes.
    Nominal(Vec<f64>),
    Ratio(Vec<f64>, RatioMetric),
    Interval(Vec<Spread>),
    /// The interval metric on mid-ranks, which change with each resample.
    Ordinal,
}

impl<'a> Metric<'a> {
    fn new(ratings: &Ratings, level: Level, units: Vec<&'a [u32]>) -> Result<Self, Error> {
        let per_unit = |over_pairs: &dyn Fn(&[u32]) -> f64| {
            units.iter().map(|unit| over_pairs(unit) / (unit.len().max(2) - 1) as f64).collect()
        };
        let kind = match level {
            Level::Nominal => Kind::Nominal(per_unit(&|unit| {
                (unit.len().pow(2)
                    - unit.chunk_by(u32::eq).map(|same| same.len().pow(2)).sum::<usize>())
                    as f64
            })),
            Level::Ratio if ratings.values[0] < 0.0 => {
                return Err(Error::NegativeRatio(ratings.values[0]));
            }
            Level::Ratio => Kind::Ratio(
                per_unit(&|unit| {
                    control::checkpoint();
                    ratio::within(unit, &ratings.values)
                }),
                RatioMetric::new(&ratings.values),
            ),
            Level::Interval => {
                let values = ratings.standard_values();
                Kind::Interval(units.iter().map(|unit| Spread::of(unit, &values)).collect())
            }
            Level::Ordinal => Kind::Ordinal,
        };
        Ok(Self { units, distinct: ratings.values.len(), kind })
    }

    /// NaN when the scores counted are all the same.
    fn alpha(&self, counts: &[f64]) -> f64 {
        let from_pairs = |within: &[f64], over_all_pairs: &dyn Fn(&[f64], f64) -> f64| {
            let totals = self.totals(counts);
            let size: f64 = totals.iter().sum();
            let observed: f64 =
                within.iter().zip(counts).map(|(within, count)| within * count).sum();
            if totals.contains(&size) {
                f64::NAN
            } else {
                1.0 - (size - 1.0) * observed / over_all_pairs(&totals, size)
            }
        };
        match &self.kind {
            Kind::Nominal(within) => from_pairs(within, &|totals, size| {
                totals.iter().map(|total| total * (size - total)).sum()
            }),
            Kind::Ratio(within, metric) => {
                from_pairs(within, &|totals, _| metric.over_all_pairs(totals))
            }
            Kind::Interval(spreads) => from_spreads(spreads.iter().copied().zip(counts)),
            Kind::Ordinal => {
                let mut ranks = self.totals(counts);
                let mut below = 0.0;
                for rank in &mut ranks {
                    (*rank, below) = (below + *rank / 2.0, below + *rank);
                }
                let drawn = self.units.iter().zip(counts).filter(|(_, count)| **count > 0.0);
                from_spreads(drawn.map(|(unit, count)| (Spread::of(unit, &ranks), count)))
            }
        }
    }

    /// How often each value occurs in cases that have two scores or more.
    fn totals(&self, counts: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.distinct];
        for (unit, count) in self.units.iter().zip(counts).filter(|(unit, _)| unit.len() > 1) {
            for &code in *unit {
                totals[code as usize] += count;
            }
        }
        totals
    }
}

fn from_spreads<'a>(mut units: impl Iterator<Item = (Spread, &'a f64)>) -> f64 {
    let mut sums = [0.0; 4];
    // Measuring from a mean that occurs keeps the sums exactly zero when all scores are equal.
    let Some((first, &count)) = units.find(|(unit, count)| unit.size * **count != 0.0) else {
        return f64::NAN;
    };
    add_spread(first, first.mean, count, &mut sums);
    for (unit, &count) in units {
        add_spread(unit, first.mean, count, &mut sums);
    }
    from_sums(&sums)
}

/// The sums are the scores' count, total and squares about `origin`, and the observed disagreement.
#[inline]
fn add_spread(unit: Spread, origin: f64, times: f64, sums: &mut [f64]) {
    let offset = unit.mean - origin;
    let parts = [
        unit.size,
        unit.size * offset,
        unit.squares + unit.size * offset * offset,
        unit.size * unit.variance(),
    ];
    for (sum, part) in sums.iter_mut().zip(parts) {
        *sum += times * part;
    }
}

fn from_sums(sums: &[f64]) -> f64 {
    let (size, total, squares, observed) = (sums[0], sums[1], sums[2], sums[3]);
    let expected = size * squares - total * total;
    if expected > CANCELLATION * size * squares {
        1.0 - (size - 1.0) * observed / expected
    } else {
        f64::NAN
    }
}
