//! A panel in a canonical order, in standard units.

use std::ops::Range;

use ai_core::summary::quantile_bins;
use ai_core::{Factor, Scale, control, same_lengths};

use super::panel::Panel;
use crate::Error;
use crate::error::of_each_case;

/// Scores with more distinct values are binned. Proportional odds is the same model on merged
/// categories, so that costs only a little precision.
pub(super) const MOST_CATEGORIES: usize = 20;

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub cluster: u32,
    pub ratings: Range<usize>,
}

pub(super) struct Cases {
    /// The cases of each group, by cluster.
    pub by_group: Vec<Vec<Case>>,
    pub clustered: bool,
    /// For each rating, sorted by case and then by rater.
    pub rater: Vec<u32>,
    pub score: Vec<f64>,
    pub category: Vec<u32>,
    pub conditioners: Vec<Vec<f64>>,
    /// What each rating is matched on; NaN if nothing.
    pub quality: Vec<f64>,
    pub raters: usize,
    pub distinct_scores: usize,
    pub scale: Scale,
    pub quality_scale: Scale,
}

/// The cases of two groups, by cluster, each with whether it is focal.
pub(super) type Pair<'a> = Vec<(&'a Case, bool)>;

impl Cases {
    pub fn new(panel: &Panel) -> Result<Self, Error> {
        let (rows, optional) = (panel.scores.len(), panel.rater.iter().chain(&panel.cluster));
        same_lengths(rows, optional.chain([&panel.case, &panel.group]).map(|factor| factor.len()))?;
        same_lengths(rows, panel.conditioners.iter().map(|quality| quality.len()))?;
        let scale = Scale::of(panel.scores)?;
        let alone = Factor::constant(rows);
        let rater = panel.rater.unwrap_or(&alone);
        let cell = panel.case.cross(rater);
        if let Some((first, second)) = cell.first_repeat() {
            return Err(Error::DuplicateCell { first, second });
        }
        let group = of_each_case(panel.case, panel.group, "group")?;
        let cluster = of_each_case(panel.case, panel.cluster.unwrap_or(panel.case), "cluster")?;
        let (mut by_group, mut end) = (vec![Vec::new(); panel.group.levels()], 0);
        for (case, count) in panel.case.counts().into_iter().enumerate() {
            end += count as usize;
            by_group[group[case] as usize]
                .push(Case { cluster: cluster[case], ratings: end - count as usize..end });
        }

        control::checkpoint();
        let (value, values) = Factor::from_numbers(panel.scores);
        let bins = if values.len() > MOST_CATEGORIES {
            quantile_bins(&value.counts(), MOST_CATEGORIES)
        } else {
            (0..values.len() as u32).collect()
        };
        let present = panel
            .conditioners
            .iter()
            .flat_map(|quality| quality.iter().copied())
            .filter(|value| !value.is_nan());
        let of_quality = Scale::of(&present.collect::<Vec<_>>())?;
        let standardised = |quality: &&[f64]| {
            cell.arrange(quality.iter().map(|&value| of_quality.standardise(value)))
        };
        control::checkpoint();
        let mut cases = Self {
            by_group,
            clustered: panel.cluster.is_some_and(|cluster| cluster.levels() < panel.case.levels()),
            rater: cell.arrange(rater.codes().iter().copied()),
            score: cell.arrange(panel.scores.iter().map(|&score| scale.standardise(score))),
            category: cell.arrange(value.codes().iter().map(|&code| bins[code as usize])),
            conditioners: panel.conditioners.iter().map(standardised).collect(),
            quality: Vec::new(),
            raters: rater.levels(),
            distinct_scores: values.len(),
            scale,
            quality_scale: if panel.conditioners.is_empty() { scale } else { of_quality },
        };
        cases.quality = if cases.conditioners.is_empty() {
            cases.rest_scores()
        } else {
            cases.mean_conditioner()
        };
        Ok(cases)
    }

    fn rest_scores(&self) -> Vec<f64> {
        let mut rest = vec![0.0; self.score.len()];
        for Case { ratings, .. } in self.by_group.iter().flatten() {
            let (total, others) =
                (self.score[ratings.clone()].iter().sum::<f64>(), ratings.len() as f64 - 1.0);
            for rating in ratings.clone() {
                rest[rating] = (total - self.score[rating]) / others;
            }
        }
        rest
    }

    fn mean_conditioner(&self) -> Vec<f64> {
        let mean = |rating: usize| {
            let present = self
                .conditioners
                .iter()
                .map(|values| values[rating])
                .filter(|value| !value.is_nan());
            present.clone().sum::<f64>() / present.count() as f64
        };
        (0..self.score.len()).map(mean).collect()
    }

    pub fn pair(&self, reference: usize, focal: usize) -> Pair<'_> {
        let side =
            |group: usize| self.by_group[group].iter().map(move |case| (case, group == focal));
        let mut pair: Pair = side(reference).chain(side(focal)).collect();
        pair.sort_by_key(|(case, _)| case.cluster);
        pair
    }
}
