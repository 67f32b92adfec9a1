//! Scoring bias from raw responses that both humans and the AI scored.

use ai_core::vector::add;
use ai_core::{Caveat, Factor, same_lengths};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::bias::{ScoringBias, ScoringOptions, compare};
use super::calibration::Calibration;
use super::categories::{Categories, Sample};
use super::graded::Fit;
use super::linking::FEWEST_ITEMS;
use crate::Error;
use crate::error::{of_each_case, quoted};

/// A category is merged with its neighbour unless each group has this many in it under each scorer.
const FEWEST_IN_CATEGORY: usize = 3;
/// With fewer, a sandwich covariance is too small to test with.
const FEWEST_CLUSTERS: usize = 20;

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

/// The rows sorted by person and then by item.
fn sorted_rows(person: &Factor, item: &Factor) -> Result<Vec<u32>, Error> {
    let cell = person.cross(item);
    match cell.first_repeat() {
        Some((first, second)) => Err(Error::DuplicateCell { first, second }),
        None => Ok(cell.first_rows()),
    }
}

/// Fits the graded response model, or for two scores the 2PL, to one group under one scorer, by
/// marginal maximum likelihood. People may skip items. Matches mirt; see `fixtures/irt.json`.
///
/// # Errors
///
/// Fails if an item's scores do not vary, if there are fewer than three items, or if the
/// likelihood has no maximum.
///
/// # Example
///
/// ```
/// use ai_dif::{Factor, calibrate};
///
/// // People of four levels answer three items, and now and then slip.
/// let person = Factor::from_labels((0..600).map(|row| row / 3));
/// let item = Factor::from_labels((0..600).map(|row| ["easy", "fair", "hard"][row % 3]));
/// let passes = |row: usize| (row / 3 % 4 > row % 3) != (row % 7 == 0);
/// let scores: Vec<f64> = (0..600).map(|row| f64::from(passes(row))).collect();
/// let found = calibrate(&person, &item, &scores)?;
/// assert_eq!(found.names(), ["easy", "fair", "hard"]);
/// assert!(found.items()[0].intercepts[0] > found.items()[2].intercepts[0]);
/// # Ok::<(), ai_dif::Error>(())
/// ```
pub fn calibrate(person: &Factor, item: &Factor, scores: &[f64]) -> Result<Calibration, Error> {
    same_lengths(scores.len(), [person.len(), item.len()])?;
    let rows = sorted_rows(person, item)?;
    let sample = Sample { rows: &rows, scores };
    let categories = Categories::new(item, &[sample], 1)?;
    if categories.usable.len() < item.levels().max(FEWEST_ITEMS) {
        return Err(Error::TooLittleData(
            "a calibration needs at least three items, and the scores of each must vary".into(),
        ));
    }
    Ok(categories.fit(person, sample)?.calibration)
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
///
/// # Example
///
/// ```
/// use ai_dif::{Factor, Responses, ScoringOptions, scoring_bias_from_responses};
///
/// let person = Factor::from_labels((0..1200).map(|row| row / 3));
/// let item = Factor::from_labels((0..1200).map(|row| ["easy", "fair", "hard"][row % 3]));
/// let focal: Vec<bool> = (0..1200).map(|row| row >= 600).collect();
/// let passes = |row: usize| (row / 3 % 4 > row % 3) != (row % 7 == 0);
/// let human: Vec<f64> = (0..1200).map(|row| f64::from(passes(row))).collect();
/// // An AI that copies the human shifts nothing.
/// let responses = Responses::new(&person, &item, &focal, &human, &human);
/// let found = scoring_bias_from_responses(responses, &ScoringOptions::default())?;
/// assert_eq!(found.items["hard"].change.shift.estimate.value, Some(0.0));
/// # Ok::<(), ai_dif::Error>(())
/// ```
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
        Sample { rows: &of_reference, scores: human },
        Sample { rows: &of_focal, scores: human },
        Sample { rows: &of_reference, scores: machine },
        Sample { rows: &of_focal, scores: machine },
    ];
    let categories = Categories::new(item, &samples, FEWEST_IN_CATEGORY)?;
    if categories.usable.len() < FEWEST_ITEMS {
        return Err(Error::TooLittleData(format!(
            "the test needs three items whose scores vary in both groups under both scorers, and \
             the data has {}",
            categories.usable.len()
        )));
    }
    // Collected in order first, so that the error does not depend on which thread fails first.
    let fits: Vec<_> = samples.par_iter().map(|&sample| categories.fit(person, sample)).collect();
    let fits: Vec<Fit> = fits.into_iter().collect::<Result<_, _>>()?;
    let (by_human, by_machine) = fits.split_at(2);

    let joint = |group: usize| {
        let mut people = samples[group].rows.to_vec();
        people.dedup_by_key(|row| person.codes()[*row as usize]);
        joint_covariance(&by_human[group], &by_machine[group], &cluster.take(&people))
    };
    let calibrations = |fits: &[Fit]| [fits[0].calibration.clone(), fits[1].calibration.clone()];
    let joint = [joint(0)?, joint(1)?];
    let mut found = compare(&calibrations(by_human), &calibrations(by_machine), &joint, options)?;
    found.caveats.extend(item_caveats(item, &categories));
    Ok(found)
}

fn item_caveats(item: &Factor, categories: &Categories) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let mut note = |code: &str, text: &str, levels: &[usize]| {
        if !levels.is_empty() {
            let names: Vec<String> =
                levels.iter().map(|&level| quoted(&item.label(level))).collect();
            caveats.push(Caveat::new(code, format!("{text}: {}.", names.join(", "))));
        }
    };
    let left_out: Vec<usize> =
        (0..item.levels()).filter(|level| !categories.usable.contains(level)).collect();
    note(
        "items_left_out",
        "These items hardly vary in some group under some scorer, and are left out",
        &left_out,
    );
    note(
        "categories_merged",
        "These items have a score that is too rare to fit, which is merged with its neighbour",
        &categories.merged,
    );
    caveats
}

/// The sandwich covariance of two calibrations of the same people, given each one's cluster.
fn joint_covariance(human: &Fit, machine: &Fit, cluster: &Factor) -> Result<Mat<f64>, Error> {
    let (order, clusters) = (human.calibration.covariance.nrows(), cluster.levels());
    if clusters < FEWEST_CLUSTERS {
        return Err(Error::TooLittleData(format!(
            "the test needs at least {FEWEST_CLUSTERS} independent people or clusters in each \
             group, and one has {clusters}"
        )));
    }
    let mut influence = Mat::<f64>::zeros(2 * order, clusters);
    for (person, &cluster) in cluster.codes().iter().enumerate() {
        let (on_human, on_machine) =
            influence.col_as_slice_mut(cluster as usize).split_at_mut(order);
        add(on_human, human.influence(person));
        add(on_machine, machine.influence(person));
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
