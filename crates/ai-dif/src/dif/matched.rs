//! The ratings of two groups that have something to be matched on, as distinct rows with counts.

use ai_core::summary::Pairs;
use ai_core::{Bootstrap, Estimate, Factor, control};
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Pair};
use crate::ordinal::Row;

/// A rating's predictors are its quality, whether it is focal, and their product.
pub(super) type Rating = Row<PREDICTORS>;
pub(super) const PREDICTORS: usize = 3;
const QUALITY: usize = 0;
pub(super) const FOCAL: usize = 1;
pub(super) const PRODUCT: usize = 2;

/// A fit to the full data ends when a step promises less log-likelihood than this for each rating.
const TOLERANCE: f64 = 1e-12;

impl Rating {
    pub(super) fn quality(&self) -> f64 {
        self.predictors[QUALITY]
    }

    fn is_focal(&self) -> bool {
        self.predictors[FOCAL] > 0.0
    }
}

/// How far the two groups cover the same range of quality. Outside it nothing is matched, and the
/// comparison rests on the model alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The share of ratings whose quality lies in the range that both groups reach.
    pub share: f64,
    /// The focal group's mean quality less the reference's, in standard deviations.
    pub quality_gap: Estimate,
}

/// A case that has some matched rating.
struct MatchedCase {
    cluster: u32,
    focal: bool,
    /// Where its entries in [`Matched::row_of`] end.
    end: usize,
}

pub(super) struct Matched {
    /// Ascending in quality, which is standardised. No category is empty.
    pub rows: Vec<Rating>,
    pub categories: usize,
    cases: Vec<MatchedCase>,
    /// The row of each rating, case after case.
    row_of: Vec<u32>,
    clustered: bool,
}

impl Matched {
    pub fn new(all: &Cases, pair: &Pair) -> Self {
        let (mut cases, mut quality, mut category, mut focal) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &(case, is_focal) in pair {
            let start = quality.len();
            for rating in case.ratings.clone().filter(|&rating| all.quality[rating].is_finite()) {
                quality.push(all.quality[rating]);
                category.push(all.category[rating]);
                focal.push(is_focal);
            }
            if quality.len() > start {
                cases.push(MatchedCase {
                    cluster: case.cluster,
                    focal: is_focal,
                    end: quality.len(),
                });
            }
        }
        control::checkpoint();
        let ((level, _), category) = (Factor::from_numbers(&quality), Factor::from_codes(category));
        let key = |index: usize| {
            let kind = u64::from(level.codes()[index]) * 2 + u64::from(focal[index]);
            kind * category.levels() as u64 + u64::from(category.codes()[index])
        };
        let distinct = Factor::from_keys((0..quality.len()).map(key));
        control::checkpoint();

        let spread: Pairs = quality.iter().map(|&quality| (quality, 0.0)).collect();
        let (centre, deviation) = (spread.means()[0], spread.variances()[0].sqrt());
        let row = |(first, count): (u32, u32)| {
            let first = first as usize;
            let quality = if deviation > 0.0 { (quality[first] - centre) / deviation } else { 0.0 };
            let focal = f64::from(focal[first]);
            Rating {
                predictors: [quality, focal, quality * focal],
                category: category.codes()[first] as usize,
                weight: f64::from(count),
            }
        };
        let rows = distinct.first_rows().into_iter().zip(distinct.counts()).map(row).collect();
        let (mut row_of, mut start) = (distinct.codes().to_vec(), 0);
        for case in &cases {
            row_of[start..case.end].sort_unstable();
            start = case.end;
        }
        Self { rows, categories: category.levels(), cases, row_of, clustered: all.clustered }
    }

    pub fn ratings(&self) -> usize {
        self.row_of.len()
    }

    /// The tolerance of a fit to all of them.
    pub fn tolerance(&self) -> f64 {
        TOLERANCE * self.ratings() as f64
    }

    /// Each case's cluster and its rows.
    pub fn cases(&self) -> impl Iterator<Item = (u32, &[u32])> + Clone {
        let starts = std::iter::once(0).chain(self.cases.iter().map(|case| case.end));
        self.cases
            .iter()
            .zip(starts)
            .map(|(case, start)| (case.cluster, &self.row_of[start..case.end]))
    }

    /// The number of clusters that hold cases of one side.
    pub fn clusters(&self, focal: bool) -> usize {
        let side = self.cases.iter().filter(|case| case.focal == focal);
        let mut clusters: Vec<u32> = side.map(|case| case.cluster).collect();
        clusters.dedup();
        clusters.len()
    }

    /// A bootstrap within groups, and the rows of each of its patterns.
    pub fn bootstrap(&self) -> (Bootstrap, Vec<&[u32]>) {
        let rows = self.cases().map(|(_, rows)| rows);
        let pattern = Factor::from_values(rows.clone());
        control::checkpoint();
        let cluster = self
            .clustered
            .then(|| Factor::from_codes(self.cases.iter().map(|case| case.cluster).collect()));
        let side = Factor::from_codes(self.cases.iter().map(|case| case.focal.into()).collect());
        (Bootstrap::stratified(&pattern, cluster.as_ref(), &side), pattern.arrange(rows))
    }

    /// The quality gap is left without an interval; the bootstrap adds it.
    pub fn overlap(&self) -> Overlap {
        let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
        for focal in [false, true] {
            let is_on_side = |row: &&Rating| row.is_focal() == focal;
            low = low.max(self.rows.iter().find(is_on_side).map_or(low, Rating::quality));
            high = high.min(self.rows.iter().rfind(is_on_side).map_or(high, Rating::quality));
        }
        let inside = self.rows.iter().filter(|row| (low..=high).contains(&row.quality()));
        Overlap {
            share: inside.map(|row| row.weight).sum::<f64>() / self.ratings() as f64,
            quality_gap: Estimate::new(QualitySums::of(&self.rows).gap()),
        }
    }
}

/// Each holds the reference group's sum and then the focal group's.
#[derive(Default)]
pub(super) struct QualitySums {
    weights: [f64; 2],
    totals: [f64; 2],
}

impl QualitySums {
    /// Their number among the sums of a bootstrap.
    pub const WIDTH: usize = 4;

    pub fn of(rows: &[Rating]) -> Self {
        let mut sums = Self::default();
        for row in rows {
            let side = usize::from(row.is_focal());
            sums.weights[side] += row.weight;
            sums.totals[side] += row.weight * row.quality();
        }
        sums
    }

    pub fn to_array(&self) -> [f64; Self::WIDTH] {
        [self.weights[0], self.weights[1], self.totals[0], self.totals[1]]
    }

    pub fn from_slice(sums: &[f64]) -> Self {
        Self { weights: [sums[0], sums[1]], totals: [sums[2], sums[3]] }
    }

    /// The focal group's mean quality less the reference's.
    pub fn gap(&self) -> f64 {
        self.totals[1] / self.weights[1] - self.totals[0] / self.weights[0]
    }
}
