//! Scoring bias from raw responses that both humans and the AI scored.

use ai_core::{Caveat, Factor, Scale, same_lengths};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::bias::{ScoringBias, ScoringOptions, compare};
use super::calibration::Calibration;
use super::graded::{self, Fitted, Pattern};
use crate::Error;
use crate::error::of_each_case;

const MOST_PARAMETERS: usize = 1000;
const MOST_CATEGORIES: usize = 20;
/// A category is merged with its neighbour unless each group has this many in it under each scorer.
const FEWEST_IN_CATEGORY: f64 = 3.0;

/// One row for each response to an item, with both of its scores.
#[derive(Clone, Copy, Debug)]
pub struct Responses<'a> {
    person: &'a Factor,
    item: &'a Factor,
    focal: &'a [bool],
    human: &'a [f64],
    machine: &'a [f64],
    cluster: Option<&'a Factor>,
}

impl<'a> Responses<'a> {
    /// Five parallel columns: who responded, to which item, whether that person is in the focal
    /// group, the human's score and the AI's.
    pub fn new(
        person: &'a Factor,
        item: &'a Factor,
        focal: &'a [bool],
        human: &'a [f64],
        machine: &'a [f64],
    ) -> Self {
        Self { person, item, focal, human, machine, cluster: None }
    }

    /// Says which independent unit each person was sampled in. The default is the person.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into(), ..self }
    }
}

struct Categories {
    /// For each item, the scores at which a new category begins. Without any, it cannot be fitted.
    cuts: Vec<Vec<f64>>,
    /// The items in which two scores share a category.
    merged: Vec<usize>,
}

impl Categories {
    /// Each sample is some rows and the scores to read there.
    fn new(item: &Factor, samples: &[(&[u32], &[f64])], fewest: f64) -> Result<Self, Error> {
        let mut seen = vec![Vec::new(); item.levels()];
        for (sample, &(rows, scores)) in samples.iter().enumerate() {
            Scale::of(scores)?;
            rows.iter().for_each(|&row| {
                seen[item.codes()[row as usize] as usize].push((scores[row as usize], sample))
            });
        }
        let (mut cuts, mut merged) = (Vec::new(), Vec::new());
        for (item, mut seen) in seen.into_iter().enumerate() {
            seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (mut starts, mut counts, mut distinct) =
                (Vec::new(), vec![fewest; samples.len()], 0);
            for same in seen.chunk_by(|a, b| a.0 == b.0) {
                if counts.iter().all(|&count| count >= fewest) {
                    starts.push(same[0].0);
                    counts.fill(0.0);
                }
                same.iter().for_each(|&(_, sample)| counts[sample] += 1.0);
                distinct += 1;
            }
            if distinct > MOST_CATEGORIES {
                return Err(Error::Invalid(format!(
                    "an item has {distinct} different scores and the limit is {MOST_CATEGORIES}; round them to a short scale"
                )));
            }
            if counts.iter().any(|&count| count < fewest) {
                starts.pop();
            }
            merged.extend((starts.len() < distinct && starts.len() > 1).then_some(item));
            cuts.push(starts.into_iter().skip(1).collect::<Vec<f64>>());
        }
        let parameters: usize = cuts.iter().map(|cuts| cuts.len() + 1).sum();
        if parameters > MOST_PARAMETERS {
            return Err(Error::Invalid(format!(
                "the items have {parameters} parameters and the limit is {MOST_PARAMETERS}; test a part of them"
            )));
        }
        Ok(Self { cuts, merged })
    }

    fn usable(&self) -> Vec<usize> {
        (0..self.cuts.len()).filter(|&item| !self.cuts[item].is_empty()).collect()
    }

    /// Fits the usable items to `rows`, which are sorted by person. Also returns each person's pattern.
    fn fit(
        &self,
        person: &Factor,
        item: &Factor,
        rows: &[u32],
        scores: &[f64],
    ) -> Result<(Fitted, Factor), usize> {
        let usable = self.usable();
        let answer = |&row: &u32| {
            let item = item.codes()[row as usize] as usize;
            Some((
                usable.binary_search(&item).ok()?,
                self.cuts[item].partition_point(|&cut| cut <= scores[row as usize]),
            ))
        };
        let people =
            rows.chunk_by(|&a, &b| person.codes()[a as usize] == person.codes()[b as usize]);
        let answers: Vec<Vec<(usize, usize)>> =
            people.map(|rows| rows.iter().filter_map(answer).collect()).collect();
        let pattern = Factor::from_values(&answers);
        let distinct = pattern.first_rows().into_iter().zip(pattern.counts());
        let patterns: Vec<Pattern> = distinct
            .map(|(first, count)| Pattern {
                answers: answers[first as usize].clone(),
                count: count.into(),
            })
            .collect();
        let mut totals: Vec<Vec<f64>> =
            usable.iter().map(|&item| vec![0.0; self.cuts[item].len() + 1]).collect();
        answers.iter().flatten().for_each(|&(item, category)| totals[item][category] += 1.0);
        let mut fitted = graded::fit(&patterns, &totals).map_err(|steepest| usable[steepest])?;
        fitted.calibration.names =
            usable.iter().map(|&level| item.label(level).into_owned()).collect();
        Ok((fitted, pattern))
    }
}

/// The rows sorted by person and then by item.
fn sorted_rows(person: &Factor, item: &Factor) -> Result<Vec<u32>, Error> {
    let cell = person.cross(item);
    cell.first_repeat().map_or_else(
        || Ok(cell.first_rows()),
        |(first, second)| Err(Error::DuplicateCell { first, second }),
    )
}

fn not_converged(item: &str) -> Error {
    Error::TooLittleData(format!(
        "the item response model did not converge, most likely because of item {item}; it needs more people, or that item left out"
    ))
}

/// Fits the graded response model, or for two scores the 2PL, to one group under one scorer, by
/// marginal maximum likelihood. People may skip items. Matches mirt; see `fixtures/irt.json`.
///
/// # Errors
///
/// Fails if an item's scores do not vary, if there are fewer than three items, or if the
/// likelihood has no maximum.
pub fn calibrate(person: &Factor, item: &Factor, scores: &[f64]) -> Result<Calibration, Error> {
    same_lengths(scores.len(), [person.len(), item.len()])?;
    let rows = sorted_rows(person, item)?;
    let categories = Categories::new(item, &[(&rows, scores)], 1.0)?;
    if categories.usable().len() < item.levels().max(3) {
        return Err(Error::TooLittleData(
            "a calibration needs at least three items, and the scores of each must vary".into(),
        ));
    }
    categories
        .fit(person, item, &rows, scores)
        .map(|(fitted, _)| fitted.calibration)
        .map_err(|level| not_converged(&format!("`{}`", item.label(level))))
}

/// Tests for scoring bias on raw responses.
///
/// Each group is calibrated under each scorer. The variance of a change comes from each person's
/// influence on both calibrations, so what the two scorers agree on cancels.
///
/// # Errors
///
/// Fails if a person is in both groups, if fewer than three items vary in both groups under both
/// scorers, or if a calibration has no maximum.
pub fn scoring_bias_from_responses(
    responses: Responses,
    options: &ScoringOptions,
) -> Result<ScoringBias, Error> {
    let Responses { person, item, focal, cluster, human, machine } = responses;
    let cluster = cluster.unwrap_or(person);
    same_lengths(
        human.len(),
        [person.len(), item.len(), focal.len(), cluster.len(), machine.len()],
    )?;
    of_each_case(person, &Factor::from_labels(focal), "group")?;
    of_each_case(person, cluster, "cluster")?;
    let (of_focal, of_reference): (Vec<u32>, Vec<u32>) =
        sorted_rows(person, item)?.into_iter().partition(|&row| focal[row as usize]);
    let samples = [
        (&of_reference[..], human),
        (&of_focal, human),
        (&of_reference, machine),
        (&of_focal, machine),
    ];
    let categories = Categories::new(item, &samples, FEWEST_IN_CATEGORY)?;
    let usable = categories.usable();
    if usable.len() < 3 {
        let count = usable.len();
        return Err(Error::TooLittleData(format!(
            "the test needs three items whose scores vary in both groups under both scorers, and the data has {count}"
        )));
    }
    let name = |level: usize| format!("`{}`", item.label(level));
    let fits: Vec<_> = samples
        .par_iter()
        .map(|&(rows, scores)| categories.fit(person, item, rows, scores))
        .collect();
    let fits: Vec<(Fitted, Factor)> =
        fits.into_iter().collect::<Result<_, _>>().map_err(|item| not_converged(&name(item)))?;

    let joint = |group: usize| {
        let mut people = samples[group].0.to_vec();
        people.dedup_by_key(|row| person.codes()[*row as usize]);
        joint_covariance([&fits[group], &fits[2 + group]], &cluster.take(&people))
    };
    let [by_human, by_machine] =
        [0, 2].map(|first| [0, 1].map(|group| fits[first + group].0.calibration.clone()));
    let mut found = compare(&by_human, &by_machine, &[joint(0)?, joint(1)?], options)?;
    let listed =
        |items: &mut dyn Iterator<Item = usize>| items.map(name).collect::<Vec<_>>().join(", ");
    let left_out = listed(&mut (0..item.levels()).filter(|item| !usable.contains(item)));
    let notes = [
        (
            "items_left_out",
            left_out,
            "These items hardly vary in some group under some scorer, and are left out",
        ),
        (
            "categories_merged",
            listed(&mut categories.merged.iter().copied()),
            "These items have a score that is too rare to fit, which is merged with its neighbour",
        ),
    ];
    found.caveats.extend(
        notes
            .into_iter()
            .filter(|(_, items, _)| !items.is_empty())
            .map(|(code, items, text)| Caveat::new(code, format!("{text}: {items}."))),
    );
    Ok(found)
}

/// The sandwich covariance of two calibrations of the same people, given each one's cluster.
fn joint_covariance(fits: [&(Fitted, Factor); 2], cluster: &Factor) -> Result<Mat<f64>, Error> {
    let (order, clusters) = (fits[0].0.influence.nrows(), cluster.levels());
    if clusters < 20 {
        return Err(Error::TooLittleData(format!(
            "the test needs at least 20 independent people or clusters in each group, and one has {clusters}"
        )));
    }
    let mut influence = Mat::<f64>::zeros(2 * order, clusters);
    for (person, &cluster) in cluster.codes().iter().enumerate() {
        let own = fits.iter().flat_map(|(fitted, pattern)| {
            fitted.influence.col_as_slice(pattern.codes()[person] as usize)
        });
        influence
            .col_as_slice_mut(cluster as usize)
            .iter_mut()
            .zip(own)
            .for_each(|(total, own)| *total += own);
    }
    let mut covariance = Mat::zeros(2 * order, 2 * order);
    matmul(
        &mut covariance,
        Accum::Replace,
        &influence,
        influence.transpose(),
        clusters as f64 / (clusters as f64 - 1.0),
        Par::Seq,
    );
    Ok(covariance)
}
