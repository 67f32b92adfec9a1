//! The busiest raters side by side, for plots.

use serde::{Deserialize, Serialize};

use crate::{Level, Ratings};

const MOST_RATERS: usize = 12;
/// With more different scores than this, they are put in bins.
const MOST_CLASSES: usize = 11;
const BINS: usize = 8;
/// With fewer shared cases, a pair's agreement is left out.
const FEWEST_SHARED: f64 = 3.0;

/// How the twelve raters with most ratings use the scale, and how each two of them agree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// Their labels, in the order of their levels.
    pub raters: Vec<String>,
    /// The score of each class, or the middle of each bin. It is empty for many unordered labels.
    pub classes: Vec<f64>,
    /// Whether those are bins.
    pub binned: bool,
    /// For each rater, the share of its ratings in each class.
    pub shares: Vec<Vec<f64>>,
    /// For each two, 1 less their disagreement over that of any two ratings. With only two raters
    /// that is alpha at the interval or the nominal level.
    pub agreement: Vec<Vec<Option<f64>>>,
}

/// The cases that two raters share, and their total disagreement on those.
#[derive(Clone, Copy, Default)]
struct Shared {
    cases: f64,
    disagreement: f64,
}

/// What one pass over the ratings gathers. Raters are numbered by their place among the busiest.
struct Tally {
    /// For each rater, its ratings in each class.
    in_class: Vec<[f64; MOST_CLASSES]>,
    /// For each two raters, the later one first.
    shared: [[Shared; MOST_RATERS]; MOST_RATERS],
    /// How often any rater gave each score.
    used: Vec<f64>,
}

pub(crate) fn profile(ratings: &Ratings, level: Level) -> Profile {
    let counts = ratings.rater.counts();
    let mut raters: Vec<usize> = (0..counts.len()).collect();
    raters.sort_by_key(|&rater| std::cmp::Reverse(counts[rater]));
    raters.truncate(MOST_RATERS);
    raters.sort_unstable();

    let (values, has_distances) = (ratings.standard_values(), ratings.has_distances(level));
    let (least, range) = (ratings.values[0], ratings.values[values.len() - 1] - ratings.values[0]);
    let binned = values.len() > MOST_CLASSES;
    let class_of: Vec<usize> = if binned {
        let bin = |value: &f64| (((value - least) / range * BINS as f64) as usize).min(BINS - 1);
        ratings.values.iter().map(bin).collect()
    } else {
        (0..values.len()).collect()
    };
    let classes: Vec<f64> = if !binned {
        ratings.values.clone()
    } else if has_distances {
        (0..BINS).map(|bin| least + range * (bin as f64 + 0.5) / BINS as f64).collect()
    } else {
        Vec::new()
    };

    let tally = tally(ratings, &raters, &values, &class_of, has_distances);
    let expected = chance_disagreement(&tally.used, &values, has_distances);
    let agreement = |a: usize, b: usize| {
        let Shared { cases, disagreement } = tally.shared[a.max(b)][a.min(b)];
        (cases >= FEWEST_SHARED && expected > 0.0).then(|| 1.0 - disagreement / cases / expected)
    };
    let shares = |place: usize| {
        let all = f64::from(counts[raters[place]]);
        tally.in_class[place][..classes.len()].iter().map(|count| count / all).collect()
    };
    let places = || 0..raters.len();
    Profile {
        raters: raters.iter().map(|&rater| ratings.rater.label(rater).into_owned()).collect(),
        shares: places().map(shares).collect(),
        agreement: places().map(|a| places().map(|b| agreement(a, b)).collect()).collect(),
        classes,
        binned,
    }
}

fn tally(
    ratings: &Ratings,
    raters: &[usize],
    values: &[f64],
    class_of: &[usize],
    has_distances: bool,
) -> Tally {
    let mut place = vec![usize::MAX; ratings.raters()];
    for (index, &rater) in raters.iter().enumerate() {
        place[rater] = index;
    }
    let mut in_class = vec![[0.0; MOST_CLASSES]; raters.len()];
    let mut shared = [[Shared::default(); MOST_RATERS]; MOST_RATERS];
    let mut used = vec![0.0; values.len()];
    let mut present: Vec<(usize, f64)> = Vec::new();
    for span in &ratings.spans {
        present.clear();
        for (rater, code) in ratings.rated(span) {
            let (own, value) = (place[rater as usize], values[code as usize]);
            used[code as usize] += 1.0;
            let Some(in_class) = in_class.get_mut(own) else { continue };
            in_class[class_of[code as usize]] += 1.0;
            for &(other, theirs) in &present {
                let (pair, gap) = (&mut shared[own][other], value - theirs);
                pair.cases += 1.0;
                pair.disagreement += if has_distances { gap * gap } else { f64::from(gap != 0.0) };
            }
            present.push((own, value));
        }
    }
    Tally { in_class, shared, used }
}

/// The mean disagreement of any two ratings, given how often each of `values` was `used`.
fn chance_disagreement(used: &[f64], values: &[f64], has_distances: bool) -> f64 {
    let all: f64 = used.iter().sum();
    let centre = used.iter().zip(values).map(|(count, value)| count * value).sum::<f64>() / all;
    let unlike = |(count, value): (&f64, &f64)| {
        if has_distances {
            2.0 * count * (value - centre).powi(2)
        } else {
            count * (1.0 - count / all)
        }
    };
    used.iter().zip(values).map(unlike).sum::<f64>() / (all - 1.0)
}

#[cfg(test)]
mod tests {
    use ai_core::Inference;

    use super::*;

    #[test]
    fn two_raters_agree_by_their_alpha() {
        let ratings =
            Ratings::from_rows(&[[1., 1.], [2., 3.], [4., 4.], [3., 1.], [4., 3.]]).unwrap();
        for level in [Level::Interval, Level::Nominal] {
            let (found, alpha) = (
                profile(&ratings, level),
                crate::alpha(&ratings, level, &Inference::default()).unwrap(),
            );
            assert!((found.agreement[0][1].unwrap() - alpha.value.unwrap()).abs() < 1e-12);
            assert_eq!(found.shares[1], [0.4, 0.0, 0.4, 0.2]);
        }
    }
}
