//! The ratings of two groups that have something to be matched on, as distinct rows with counts.

use ai_core::summary::Pairs;
use ai_core::{Bootstrap, Estimate, Factor};
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Pair};
use crate::ordinal::Row;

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

pub(super) struct Matched {
    /// With the quality standardised, and no category empty.
    pub rows: Vec<Row>,
    pub categories: usize,
    /// Each case's cluster, whether it is focal, and where its entries in `row_of` end.
    cases: Vec<(u32, bool, usize)>,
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
            cases.extend((quality.len() > start).then_some((
                case.cluster,
                is_focal,
                quality.len(),
            )));
        }
        let ((level, _), category) = (Factor::from_numbers(&quality), Factor::from_codes(category));
        let key = |index: usize| {
            (u64::from(level.codes()[index]) * 2 + u64::from(focal[index]))
                * category.levels() as u64
                + u64::from(category.codes()[index])
        };
        let row_of = Factor::from_keys((0..quality.len()).map(key));

        let spread: Pairs = quality.iter().map(|&quality| (quality, 0.0)).collect();
        let (centre, deviation) = (spread.means()[0], spread.variances()[0].sqrt());
        let row = |(first, count): (u32, u32)| Row {
            quality: if deviation > 0.0 {
                (quality[first as usize] - centre) / deviation
            } else {
                0.0
            },
            focal: focal[first as usize],
            category: category.codes()[first as usize] as usize,
            weight: f64::from(count),
        };
        let rows = row_of.first_rows().into_iter().zip(row_of.counts()).map(row).collect();
        let mut matched = Self {
            rows,
            categories: category.levels(),
            cases,
            row_of: row_of.codes().to_vec(),
            clustered: all.clustered,
        };
        let mut start = 0;
        for &(_, _, end) in &matched.cases {
            matched.row_of[std::mem::replace(&mut start, end)..end].sort_unstable();
        }
        matched
    }

    pub fn ratings(&self) -> usize {
        self.row_of.len()
    }

    /// Each case's cluster, whether it is focal, and its rows.
    pub fn cases(&self) -> impl Iterator<Item = (u32, bool, &[u32])> + Clone {
        let starts = std::iter::once(0).chain(self.cases.iter().map(|case| case.2));
        self.cases
            .iter()
            .zip(starts)
            .map(|(&(cluster, focal, end), start)| (cluster, focal, &self.row_of[start..end]))
    }

    /// The number of clusters that hold cases of one side.
    pub fn clusters(&self, focal: bool) -> usize {
        let mut clusters: Vec<u32> =
            self.cases.iter().filter(|case| case.1 == focal).map(|case| case.0).collect();
        clusters.dedup();
        clusters.len()
    }

    /// A bootstrap within groups, and the rows of each of its patterns.
    pub fn bootstrap(&self) -> (Bootstrap, Vec<&[u32]>) {
        let pattern = Factor::from_values(self.cases().map(|(_, _, rows)| rows));
        let cluster = self
            .clustered
            .then(|| Factor::from_codes(self.cases.iter().map(|case| case.0).collect()));
        let side = Factor::from_codes(self.cases.iter().map(|case| u32::from(case.1)).collect());
        (
            Bootstrap::stratified(&pattern, cluster.as_ref(), &side),
            pattern.arrange(self.cases().map(|(_, _, rows)| rows)),
        )
    }

    /// The quality gap is left without an interval; the bootstrap adds it.
    pub fn overlap(&self) -> Overlap {
        let side = |focal: bool| self.rows.iter().filter(move |row| row.focal == focal);
        // The rows ascend in quality.
        let edge = |pick: fn(f64, f64) -> f64, ends: [Option<&Row>; 2]| {
            ends.into_iter().flatten().map(|row| row.quality).fold(f64::NAN, pick)
        };
        let common = edge(f64::max, [false, true].map(|focal| side(focal).next()))
            ..=edge(f64::min, [false, true].map(|focal| side(focal).next_back()));
        let inside: f64 = self
            .rows
            .iter()
            .filter(|row| common.contains(&row.quality))
            .map(|row| row.weight)
            .sum();
        Overlap {
            share: inside / self.ratings() as f64,
            quality_gap: Estimate::new(quality_gap(&quality_sums(&self.rows))),
        }
    }
}

/// Each side's weight and total quality.
pub(super) fn quality_sums(rows: &[Row]) -> [f64; 4] {
    let mut sums = [0.0; 4];
    for row in rows {
        sums[2 * usize::from(row.focal)] += row.weight;
        sums[2 * usize::from(row.focal) + 1] += row.weight * row.quality;
    }
    sums
}

pub(super) fn quality_gap(sums: &[f64]) -> f64 {
    sums[3] / sums[2] - sums[1] / sums[0]
}
