use ai_core::{Bootstrap, Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::chance::{NO_ORDER, NO_VARIETY};
use crate::{Level, Ratings};

/// Less disagreement by chance than this, in standard units, is only rounding.
const ROUNDING: f64 = 1e-14;

/// Cohen's kappa for two raters. The weights follow the values, not their ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CohenKappa {
    /// Every disagreement counts alike.
    pub unweighted: Estimate,
    /// A disagreement counts by its distance.
    pub linear: Estimate,
    /// A disagreement counts by its squared distance.
    pub quadratic: Estimate,
}

/// Estimates Cohen's kappa on the cases that both raters scored; `None` unless there are exactly
/// two raters. Matches irrCAC; see `fixtures/reliability.json`.
pub fn cohen_kappa(ratings: &Ratings, level: Level, inference: &Inference) -> Option<CohenKappa> {
    if ratings.raters() != 2 {
        return None;
    }
    let (pattern, rows) = ratings.patterns(&ratings.value);
    let values = ratings.standard_values();
    let bootstrap = Bootstrap::new(&pattern, ratings.cluster.as_ref());
    let chance = Chance::new(&rows, bootstrap.observed(), &values);

    // Chance disagreement is a mean over all pairs of cases. Each case's part in it is found once,
    // which is exact for the data and right to first order for a resample.
    let add = |row: usize, times: f64, sums: &mut [f64]| {
        let &[first, second] = rows[row] else { return };
        let distance = (values[first as usize] - values[second as usize]).abs();
        let [with_second, with_first] =
            [chance.against[1][first as usize], chance.against[0][second as usize]];
        let expected =
            [0, 1, 2].map(|kind| with_second[kind] + with_first[kind] - chance.overall[kind]);
        let parts =
            [f64::from(first != second), distance, distance * distance].into_iter().chain(expected);
        for (sum, part) in sums.iter_mut().zip(parts) {
            *sum += times * part;
        }
    };
    let kappas = |sums: &[f64]| {
        [0, 1, 2].map(|kind| {
            if sums[3 + kind] > ROUNDING { 1.0 - sums[kind] / sums[3 + kind] } else { f64::NAN }
        })
    };
    let all = bootstrap.run_on_sums(inference, 6, add, kappas);
    let kappa = |kind: usize| match kind == 0 || ratings.has_distances(level) {
        true => all[kind].to_estimate(NO_VARIETY).within(-1.0, 1.0),
        false => Estimate::undefined(NO_ORDER),
    };
    Some(CohenKappa { unweighted: kappa(0), linear: kappa(1), quadratic: kappa(2) })
}

/// Mean disagreements under independence: unweighted, linear and quadratic.
struct Chance {
    /// For each rater, the mean disagreement of each value with that rater's scores.
    against: [Vec<[f64; 3]>; 2],
    overall: [f64; 3],
}

impl Chance {
    fn new(rows: &[&[u32]], counts: &[f64], values: &[f64]) -> Self {
        let both = || rows.iter().zip(counts).filter(|(row, _)| row.len() == 2);
        let cases: f64 = both().map(|(_, count)| count).sum();
        let shares = [0, 1].map(|rater| {
            let mut shares = vec![0.0; values.len()];
            for (row, count) in both() {
                shares[row[rater] as usize] += count;
            }
            shares.iter().map(|count| count / cases).collect::<Vec<f64>>()
        });
        let against = [0, 1].map(|rater| {
            let weighted = || shares[rater].iter().zip(values);
            let mean: f64 = weighted().map(|(share, value)| share * value).sum();
            let variance: f64 =
                weighted().map(|(share, value)| share * (value - mean).powi(2)).sum();
            let (mut share_below, mut total_below) = (0.0, 0.0);
            let disagreements = |(share, value): (&f64, &f64)| {
                share_below += share;
                total_below += share * value;
                [
                    1.0 - share,
                    2.0 * (share_below * value - total_below) + mean - value,
                    variance + (value - mean).powi(2),
                ]
            };
            weighted().map(disagreements).collect::<Vec<_>>()
        });
        let overall = [0, 1, 2].map(|kind| {
            shares[0].iter().zip(&against[1]).map(|(share, against)| share * against[kind]).sum()
        });
        Self { against, overall }
    }
}
