use serde::{Deserialize, Serialize};

use super::panel::{Labels, Scored};

/// With more different scores than this, they are put in classes.
const MOST_CLASSES: usize = 12;
const BINS: usize = 5;
/// Unordered labels cannot be put in classes, so with more than this there is no table.
const MOST_LABELS: usize = 100;

/// How often the judge gave each score where a person gave each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confusion {
    /// The score of each row and column.
    pub scores: Vec<f64>,
    /// Whether other scores were moved to the nearest of those.
    pub rounded: bool,
    /// A row for each score of a person, and a column for each of the judge's.
    pub counts: Vec<Vec<usize>>,
}

/// `None` without cases, or with too many unordered labels.
pub(super) fn table(values: &[f64], labels: &Labels, shared: &[Scored]) -> Option<Confusion> {
    let (mut by_people, mut by_judge) = (vec![false; values.len()], vec![false; values.len()]);
    for case in shared {
        by_judge[case.code as usize] = true;
        for label in case.humans {
            by_people[label.code as usize] = true;
        }
    }
    let (mut human, mut all) = (Vec::new(), Vec::new());
    for (code, &value) in values.iter().enumerate() {
        if by_people[code] {
            human.push(value);
        }
        if by_people[code] || by_judge[code] {
            all.push(value);
        }
    }
    if all.len() > MOST_LABELS && !labels.has_distances {
        return None;
    }
    let (&least, &most) = (all.first()?, all.last()?);
    let rounded = all.len() > MOST_CLASSES && labels.has_distances;
    let scores = if !rounded {
        all
    } else if (2..=MOST_CLASSES).contains(&human.len()) {
        human
    } else {
        (0..BINS).map(|bin| least + (most - least) * (bin as f64 + 0.5) / BINS as f64).collect()
    };
    let edges: Vec<f64> = scores.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let class = |code: u32| edges.partition_point(|&edge| edge < values[code as usize]);
    let mut counts = vec![vec![0; scores.len()]; scores.len()];
    for case in shared {
        for label in case.humans {
            counts[class(label.code)][class(case.code)] += 1;
        }
    }
    Some(Confusion { scores, rounded, counts })
}
