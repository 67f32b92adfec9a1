//! Agreement corrected for chance, for any number of raters and any gaps (Gwet, 2014).

use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::multisets::{Multisets, Spread, equal_pairs};
use crate::{Level, Ratings};

/// With more distinct numbers than this, two raters hardly ever give the very same one.
const MOST_CATEGORIES: usize = 101;
/// Chance agreement this near to 1 leaves nothing to correct.
const ROUNDING: f64 = 1e-12;
pub(crate) const NO_VARIETY: &str =
    "every score is the same, so agreement cannot be told from chance";
pub(crate) const NO_ORDER: &str = "categories without an order have no distances";

/// How often raters give the same label, raw and corrected for chance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChanceCorrected {
    /// The share of pairs of ratings of one case that are equal.
    pub raw_agreement: Estimate,
    /// Fleiss' kappa. Like alpha, it is low when one label dominates, however rare disagreement is.
    pub fleiss_kappa: Estimate,
    /// Gwet's AC1, which stays high in that case.
    pub gwet_ac1: Estimate,
    /// Gwet's AC2, with quadratic weights on the values.
    pub gwet_ac2: Estimate,
    /// The share of ratings with the commonest label.
    pub dominant_share: f64,
}

/// Estimates raw agreement, Fleiss' kappa and Gwet's AC1 and AC2. The categories are the scores
/// that occur. Matches irrCAC; see `fixtures/reliability.json`.
pub fn chance_corrected(ratings: &Ratings, level: Level, inference: &Inference) -> ChanceCorrected {
    estimate(ratings, &Multisets::new(ratings), level, inference)
}

pub(crate) fn estimate(
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
    inference: &Inference,
) -> ChanceCorrected {
    let mut totals = vec![0.0; ratings.values.len()];
    for (codes, count) in sets.iter().zip(sets.bootstrap.observed()) {
        for &code in codes {
            totals[code as usize] += count;
        }
    }
    let dominant_share = totals.iter().copied().fold(0.0, f64::max) / ratings.value.len() as f64;
    let categories = totals.len();
    let [raw_agreement, fleiss_kappa, mut gwet_ac1, mut gwet_ac2] =
        if categories > MOST_CATEGORIES && level != Level::Nominal {
            std::array::from_fn(|_| {
                Estimate::undefined("the scores are continuous, so exact matches mean little")
            })
        } else {
            coefficients(ratings, sets, inference)
        };
    if categories == 1 {
        (gwet_ac1, gwet_ac2) = (fleiss_kappa.clone(), fleiss_kappa.clone());
    } else if ratings.has_distances(level) {
        gwet_ac2 = with_an_unseen_step(gwet_ac2, &ratings.values, &totals);
    } else {
        gwet_ac2 = Estimate::undefined(NO_ORDER);
    }
    ChanceCorrected {
        raw_agreement: raw_agreement.within(0.0, 1.0),
        fleiss_kappa,
        gwet_ac1,
        gwet_ac2,
        dominant_share,
    }
}

/// How well the pairs of one case's scores match.
struct Matches {
    equal: f64,
    /// With quadratic weights.
    near: f64,
}

/// Raw agreement, Fleiss' kappa, AC1 and AC2.
fn coefficients(ratings: &Ratings, sets: &Multisets, inference: &Inference) -> [Estimate; 4] {
    let values = ratings.standard_values();
    let (categories, q) = (values.len(), values.len() as f64);
    let squared_range = (values[categories - 1] - values[0]).powi(2);
    let of_scale = Spread::of(&Vec::from_iter(0..categories as u32), &values);
    let all_weights = q * q - 2.0 * q * of_scale.squares / squared_range;
    let of_set = |codes: &[u32]| Matches {
        equal: equal_pairs(codes),
        near: 1.0 - 2.0 * Spread::of(codes, &values).variance() / squared_range,
    };
    let matches: Vec<Matches> = sets.iter().map(of_set).collect();
    let all = sets.bootstrap.run(inference, |counts| {
        let mut shares = vec![0.0; categories];
        let (mut cases, mut paired, mut equal, mut near) = (0.0, 0.0, 0.0, 0.0);
        for ((codes, matches), &count) in sets.iter().zip(&matches).zip(counts) {
            let share = count / codes.len() as f64;
            for &code in codes {
                shares[code as usize] += share;
            }
            cases += count;
            if codes.len() > 1 {
                paired += count;
                equal += count * matches.equal;
                near += count * matches.near;
            }
        }
        let alike: f64 = shares.iter().map(|share| (share / cases).powi(2)).sum();
        let corrected = |observed: f64, chance: f64| {
            if chance < 1.0 - ROUNDING {
                (observed / paired - chance) / (1.0 - chance)
            } else {
                f64::NAN
            }
        };
        let unlike = (1.0 - alike) / (q - 1.0);
        [
            equal / paired,
            corrected(equal, alike),
            corrected(equal, unlike),
            corrected(near, unlike * all_weights / q),
        ]
    });
    all.map(|replicates| replicates.to_estimate(NO_VARIETY).within(-1.0, 1.0))
}

/// AC2 grows with the length of the scale. Where an end of the scale is rarely used, the next step
/// may exist and have gone unused, so the upper limit allows for it.
fn with_an_unseen_step(ac2: Estimate, values: &[f64], totals: &[f64]) -> Estimate {
    /// An end with fewer ratings than this may not be the last step.
    const RARE: f64 = 30.0;
    let (q, all) = (values.len() as f64, totals.iter().sum::<f64>());
    let is_open = |count: f64| count < RARE && count < all / q;
    let applies = q > 2.0
        && values.iter().all(|value| value.fract() == 0.0)
        && (is_open(totals[0]) || is_open(totals[totals.len() - 1]));
    if !applies {
        return ac2;
    }
    let Some((lower, upper)) = ac2.interval() else { return ac2 };
    let unlike = 1.0 - totals.iter().map(|count| (count / all).powi(2)).sum::<f64>();
    // On a scale of q equal steps: chance disagreement, times the squared range.
    let room = |q: f64| {
        (1.0 - unlike * q / (q - 1.0) * (1.0 - (q + 1.0) / (6.0 * (q - 1.0)))) * (q - 1.0).powi(2)
    };
    let method = ac2.method.clone().unwrap_or_default();
    ac2.with_interval((lower, upper.max(1.0 - (1.0 - upper) * room(q) / room(q + 1.0))), &method)
}
