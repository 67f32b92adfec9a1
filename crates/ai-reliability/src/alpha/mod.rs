//! Krippendorff's alpha, in time and memory linear in the ratings.

mod ratio;

use std::fmt;

use ai_core::{Bootstrap, Estimate, Inference};
use serde::{Deserialize, Serialize};

use self::ratio::RatioMetric;
use crate::{Error, Ratings};

/// What the difference between two scores means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    let mut sorted = ratings.value.clone();
    ratings.spans.iter().for_each(|span| sorted[span.clone()].sort_unstable());
    let (pattern, units) = ratings.patterns(&sorted);
    let metric = Metric::new(ratings, level, units)?;
    let bootstrap = Bootstrap::new(&pattern, ratings.cluster.as_ref());
    let point = Estimate::or_undefined(
        metric.alpha(&bootstrap.observed()),
        "every score is the same, so agreement cannot be told from chance",
    );
    if point.value.is_none() {
        return Ok(point);
    }
    let [replicates] = bootstrap.run(inference, |counts| [metric.alpha(counts)]);
    Ok(replicates.estimate(point))
}

/// The size, mean and sum of squares of one case's scores.
#[derive(Clone, Copy, Default)]
struct Spread {
    size: f64,
    mean: f64,
    squares: f64,
}

impl Spread {
    /// Empty for a lone score, which has nothing to agree with.
    fn of(unit: &[u32], values: &[f64]) -> Self {
        let [first, _, ..] = unit else { return Self::default() };
        let (size, first) = (unit.len() as f64, values[*first as usize]);
        let offsets = unit.iter().map(|&code| values[code as usize] - first);
        let (sum, squares) = offsets
            .fold((0.0, 0.0), |(sum, squares), offset| (sum + offset, squares + offset * offset));
        Self { size, mean: first + sum / size, squares: squares - sum * sum / size }
    }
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
            units.iter().map(|unit| over_pairs(unit) / (unit.len() - 1).max(1) as f64).collect()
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
                per_unit(&|unit| ratio::within(unit, &ratings.values)),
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
            unit.iter().for_each(|&code| totals[code as usize] += count);
        }
        totals
    }
}

fn from_spreads<'a>(units: impl Iterator<Item = (Spread, &'a f64)>) -> f64 {
    // Measuring from a mean that occurs keeps the sums exactly zero when all scores are equal.
    let mut units = units.skip_while(|(unit, count)| unit.size * **count == 0.0).peekable();
    let origin = units.peek().map_or(0.0, |(unit, _)| unit.mean);
    let (mut size, mut sum, mut squares, mut observed) = (0.0, 0.0, 0.0, 0.0);
    for (unit, count) in units {
        let offset = unit.mean - origin;
        size += count * unit.size;
        sum += count * unit.size * offset;
        squares += count * (unit.squares + unit.size * offset * offset);
        observed += count * unit.squares * unit.size / (unit.size - 1.0);
    }
    1.0 - (size - 1.0) * observed / (size * squares - sum * sum)
}
