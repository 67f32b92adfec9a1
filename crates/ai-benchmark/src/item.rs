//! What is wrong with each item.

use ai_core::control;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::scores::{Scores, is_impossible, is_saturated, known_mean};
use crate::tokens::normalised;

/// What was found about one item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// Its name.
    pub id: String,
    /// 1 less its mean score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<f64>,
    /// The correlation of its scores with the systems' means on the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item_rest: Option<f64>,
    /// The id of the first item of its cluster, if it has duplicates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// Its faults.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
}

/// A fault of one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Flag {
    /// It nearly repeats an earlier item.
    Duplicate,
    /// A duplicate has another gold.
    ConflictingGold,
    /// Its text shows its gold.
    Leaked,
    /// Every system passes it.
    Saturated,
    /// No system does.
    Impossible,
    /// Weak systems pass it and strong ones fail.
    SuspectGold,
}

impl Flag {
    /// Its name, and what it means.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Duplicate => ("duplicate", "nearly repeats an earlier item"),
            Self::ConflictingGold => ("conflicting_gold", "a duplicate has another gold"),
            Self::Leaked => ("leaked", "the text shows the gold"),
            Self::Saturated => ("saturated", "every system passes"),
            Self::Impossible => ("impossible", "no system passes"),
            Self::SuspectGold => ("suspect_gold", "weak systems pass and strong ones fail"),
        }
    }
}

/// What is known about the items, as parallel columns.
pub(crate) struct Evidence<'a> {
    pub ids: &'a [&'a str],
    /// The first item of each one's cluster of duplicates.
    pub roots: Option<&'a [u32]>,
    pub golds: Option<&'a [&'a str]>,
    pub leaked: Option<&'a [bool]>,
    pub scores: Option<&'a Scores>,
    /// Whether strong systems can be told from weak ones.
    pub ranks_systems: bool,
}

impl Evidence<'_> {
    pub fn items(&self) -> Vec<Item> {
        let Self { ids, roots, golds, leaked, scores, ranks_systems } = *self;
        let root = |item: usize| roots.map_or(item, |roots| roots[item] as usize);
        let (mut repeated, mut conflicts) = (vec![false; ids.len()], vec![false; ids.len()]);
        let mut first_gold = vec![""; ids.len()];
        for item in 0..ids.len() {
            let (root, gold) = (root(item), golds.map_or("", |golds| golds[item]));
            repeated[root] |= root != item;
            match first_gold[root] {
                "" => first_gold[root] = gold,
                first => {
                    conflicts[root] |= !gold.is_empty() && normalised(first) != normalised(gold)
                }
            }
        }
        let of_item = |item: usize| {
            control::checkpoint();
            let mean =
                scores.map_or(f64::NAN, |scores| known_mean(scores.item(item).iter().copied()));
            let (item_rest, reversed) =
                scores.map_or((f64::NAN, false), |scores| scores.item_rest(item));
            let flags = [
                (Flag::Duplicate, root(item) != item),
                (Flag::ConflictingGold, conflicts[root(item)]),
                (Flag::Leaked, leaked.is_some_and(|leaked| leaked[item])),
                (Flag::Saturated, is_saturated(mean)),
                (Flag::Impossible, is_impossible(mean)),
                (Flag::SuspectGold, ranks_systems && reversed),
            ];
            Item {
                id: ids[item].to_owned(),
                difficulty: mean.is_finite().then_some(1.0 - mean),
                item_rest: item_rest.is_finite().then_some(item_rest),
                cluster: repeated[root(item)].then(|| ids[root(item)].to_owned()),
                flags: flags
                    .into_iter()
                    .filter_map(|(flag, holds)| holds.then_some(flag))
                    .collect(),
            }
        };
        (0..ids.len()).into_par_iter().map(of_item).collect()
    }
}

/// The positions of the items that have each flag.
#[derive(Default)]
pub(crate) struct Flagged {
    pub duplicate: Vec<usize>,
    pub conflicting_gold: Vec<usize>,
    pub leaked: Vec<usize>,
    pub saturated: Vec<usize>,
    pub impossible: Vec<usize>,
    pub suspect_gold: Vec<usize>,
}

impl Flagged {
    pub fn among(items: &[Item]) -> Self {
        let mut flagged = Self::default();
        for (position, item) in items.iter().enumerate() {
            for flag in &item.flags {
                let list = match flag {
                    Flag::Duplicate => &mut flagged.duplicate,
                    Flag::ConflictingGold => &mut flagged.conflicting_gold,
                    Flag::Leaked => &mut flagged.leaked,
                    Flag::Saturated => &mut flagged.saturated,
                    Flag::Impossible => &mut flagged.impossible,
                    Flag::SuspectGold => &mut flagged.suspect_gold,
                };
                list.push(position);
            }
        }
        flagged
    }
}
