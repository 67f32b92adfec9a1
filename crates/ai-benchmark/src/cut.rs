//! Whether advice to cut items holds on systems that it was not made from.

use ai_core::{Inference, control, random};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::item::Flagged;
use crate::scores::{Scores, is_impossible, is_saturated, known_mean};

const SPLITS: u64 = 10;
/// Each half needs two systems, to make a pair.
const FEWEST_SYSTEMS: usize = 4;

/// A check of cutting duplicate, leaked, saturated and impossible items. The cut is made on half
/// of the systems and tried on the others, over ten random splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cut {
    /// The mean number of items that it keeps.
    pub kept: f64,
    /// The share of pairs of held-out systems that those order as the whole benchmark does.
    pub agreement: f64,
    /// The same for as many items at random.
    pub random_agreement: f64,
}

/// `None` with fewer than four systems, or if nothing or everything is cut.
pub(crate) fn check(scores: &Scores, flagged: &Flagged, inference: &Inference) -> Option<Cut> {
    if scores.systems < FEWEST_SYSTEMS {
        return None;
    }
    let mut faulty = vec![false; scores.items().len()];
    for &item in flagged.duplicate.iter().chain(&flagged.leaked) {
        faulty[item] = true;
    }
    let splits: Vec<Cut> = (0..SPLITS)
        .into_par_iter()
        .map(|index| try_split(scores, &faulty, inference.seed(), index))
        .collect();
    let mean = |part: fn(&Cut) -> f64| known_mean(splits.iter().map(part));
    let cut = Cut {
        kept: mean(|split| split.kept),
        agreement: mean(|split| split.agreement),
        random_agreement: mean(|split| split.random_agreement),
    };
    (cut.kept >= 1.0 && cut.kept < faulty.len() as f64).then_some(cut)
}

fn try_split(scores: &Scores, faulty: &[bool], seed: u64, index: u64) -> Cut {
    control::checkpoint();
    let rng = &mut random::stream(seed, index);
    let mut systems: Vec<usize> = (0..scores.systems).collect();
    systems.shuffle(rng);
    let (held_out, seen) = systems.split_at(scores.systems / 2);
    let keeps = |&item: &usize| {
        let mean = known_mean(seen.iter().map(|&system| scores.item(item)[system]));
        !(faulty[item] || is_saturated(mean) || is_impossible(mean))
    };
    let mut all: Vec<usize> = (0..faulty.len()).collect();
    let kept: Vec<usize> = all.iter().copied().filter(keeps).collect();
    let at_random = all.partial_shuffle(rng, kept.len()).0;
    at_random.sort_unstable();
    Cut {
        kept: kept.len() as f64,
        agreement: agreement(scores, held_out, &kept),
        random_agreement: agreement(scores, held_out, at_random),
    }
}

/// The share of pairs of `systems` that `items` order as the whole benchmark does.
fn agreement(scores: &Scores, systems: &[usize], items: &[usize]) -> f64 {
    let mut sums = vec![(0.0, 0.0); systems.len()];
    for &item in items {
        let row = scores.item(item);
        for ((total, count), &system) in sums.iter_mut().zip(systems) {
            if !row[system].is_nan() {
                *total += row[system];
                *count += 1.0;
            }
        }
    }
    let part: Vec<f64> = sums.into_iter().map(|(total, count)| total / count).collect();
    let whole: Vec<f64> = systems.iter().map(|&system| scores.system_mean(system)).collect();
    let pairs = (0..part.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    known_mean(
        pairs.map(|(a, b)| {
            f64::from(part[a].partial_cmp(&part[b]) == whole[a].partial_cmp(&whole[b]))
        }),
    )
}
