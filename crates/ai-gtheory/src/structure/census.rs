//! Counts how the observations fall over every combination of factors.

use ai_core::{Factor, control};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Layout, Mask, OBJECT};

/// How the cells divide among the levels of one set of axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Partition {
    pub levels: usize,
    /// Ordered pairs of cells that share a level, each cell with itself included.
    pub pairs: u64,
}

/// How an object's mean weights the levels of some facets. A saved model holds it as a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub(crate) struct Exposure {
    /// The sum of squared weights, averaged over objects: 1/n for n equally weighted levels.
    pub own: f64,
    /// The part of that which two objects have in common; all of it when they meet the same levels.
    pub shared: f64,
}

impl From<[f64; 2]> for Exposure {
    fn from([own, shared]: [f64; 2]) -> Self {
        Self { own, shared }
    }
}

impl From<Exposure> for [f64; 2] {
    fn from(exposure: Exposure) -> Self {
        [exposure.own, exposure.shared]
    }
}

pub(crate) struct Census {
    object_side: Mask,
    partitions: HashMap<Mask, Partition>,
    exposures: HashMap<Mask, Exposure>,
}

impl Census {
    pub fn of(layout: &Layout) -> Self {
        let object_side = layout.object_side();
        let mut census =
            Self { object_side, partitions: HashMap::default(), exposures: HashMap::default() };
        if layout.is_complete() {
            census.count_complete(layout);
        } else {
            census.count_with_gaps(layout);
        }
        census
    }

    /// `set` must be closed under nesting.
    pub fn partition(&self, set: Mask) -> Partition {
        self.partitions[&set]
    }

    pub fn levels(&self, set: Mask) -> f64 {
        self.partition(set).levels as f64
    }

    /// An object's exposure to the facets in `set`, which must be closed under nesting.
    pub fn exposure(&self, set: Mask) -> Exposure {
        self.exposures[&(set - self.object_side)]
    }

    fn count_complete(&mut self, layout: &Layout) {
        let cells = layout.keys.len();
        for set in layout.closed_sets() {
            let levels = layout.grid_size(set) as usize;
            self.partitions
                .insert(set, Partition { levels, pairs: (cells * (cells / levels)) as u64 });
            let own = layout.grid_size(set - self.object_side).recip();
            self.exposures.insert(set - self.object_side, Exposure { own, shared: own });
        }
    }

    fn count_with_gaps(&mut self, layout: &Layout) {
        // Every set without the object is a function of the few distinct conditions.
        let condition_bits = !layout.bits(Mask::of(OBJECT));
        let condition = Factor::from_keys(layout.keys.iter().map(|key| key & condition_bits));
        let condition_keys: Vec<u64> =
            condition.first_rows().iter().map(|&cell| layout.keys[cell as usize]).collect();
        let condition_counts = condition.counts();
        let levels_of = |set: Mask| {
            let bits = layout.bits(set);
            Factor::from_keys(condition_keys.iter().map(|key| key & bits))
        };
        let count = |set: Mask| {
            control::checkpoint();
            if set.has(OBJECT) {
                let (partition, exposure) =
                    count_by_object(layout, &condition, &levels_of(set - self.object_side));
                return (set, partition, Some(exposure));
            }
            let level = levels_of(set);
            let mut counts = vec![0u64; level.levels()];
            for (&level, &count) in level.codes().iter().zip(&condition_counts) {
                counts[level as usize] += u64::from(count);
            }
            let pairs = counts.iter().map(|count| count * count).sum();
            (set, Partition { levels: counts.len(), pairs }, None)
        };
        let counted: Vec<_> = layout.closed_sets().into_par_iter().map(count).collect();
        for (set, partition, exposure) in counted {
            self.partitions.insert(set, partition);
            if let Some(exposure) = exposure {
                self.exposures.insert(set - self.object_side, exposure);
            }
        }
    }
}

/// Crosses the objects with `level`, which is given for each condition.
fn count_by_object(layout: &Layout, condition: &Factor, level: &Factor) -> (Partition, Exposure) {
    let mut partition = Partition::default();
    let mut counts = vec![0u32; level.levels()];
    let mut weights = vec![0.0; level.levels()];
    let mut met = vec![0; level.levels() + 1];
    let mut own = 0.0;
    for cells in &layout.objects {
        let mut distinct = 0;
        for &condition in &condition.codes()[cells.clone()] {
            let level = level.codes()[condition as usize] as usize;
            met[distinct] = level;
            distinct += usize::from(counts[level] == 0);
            counts[level] += 1;
        }
        let share = (cells.len() as f64).recip();
        let mut pairs = 0;
        for &level in &met[..distinct] {
            let count = std::mem::take(&mut counts[level]);
            pairs += u64::from(count).pow(2);
            weights[level] += f64::from(count) * share;
        }
        partition.levels += distinct;
        partition.pairs += pairs;
        own += pairs as f64 * share * share;
    }
    let objects = layout.objects.len() as f64;
    let shared = (weights.iter().map(|weight| weight * weight).sum::<f64>() - own)
        / (objects * (objects - 1.0));
    let own = own / objects;
    // Equal weights must give equal sums, or rounding would pass for an error variance.
    const ROUNDING: f64 = 1e-10;
    let shared = if shared > own * (1.0 - ROUNDING) { own } else { shared.max(0.0) };
    (partition, Exposure { own, shared })
}
