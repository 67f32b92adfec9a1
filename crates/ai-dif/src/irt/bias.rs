//! What changes between the groups when an AI scores in place of people.

use ai_core::{Caveat, Confidence, holm};
use faer::Mat;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::linking::{Gaps, Linked, Linking, ScaleBy, form, link, weighted_mean_covariances};
use crate::linear::dot;
use crate::{Error, Wald};

/// The settings of a test of scoring bias.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoringOptions {
    /// The slope that gaps are divided by.
    pub scale_by: ScaleBy,
    /// The level of the intervals and tests.
    pub confidence: Confidence,
    /// The number of such comparisons being made. Adjusted p-values are multiplied by it.
    pub comparisons: usize,
}

impl Default for ScoringOptions {
    fn default() -> Self {
        Self { scale_by: ScaleBy::Pooled, confidence: Confidence::P95, comparisons: 1 }
    }
}

/// Whether an AI scorer treats two groups differently from how people do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScoringBias {
    /// Whether any item, or the test as a whole, is flagged.
    pub flagged: bool,
    /// Whether the variances allow for both scorers having seen the same responses.
    pub paired: bool,
    /// The change in the focal group's lead on the unflagged items: a bias common to all of them.
    pub overall: ItemShift,

    /// The groups linked under human scoring.
    pub human: Linking,
    /// The groups linked under AI scoring.
    pub machine: Linking,

    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
    /// Each item that was tested.
    pub items: IndexMap<String, ItemResult>,
}

/// One item under AI scoring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemResult {
    /// Its own change, beyond [`ScoringBias::overall`].
    #[serde(flatten)]
    pub change: ItemShift,
    /// The classical figures for each of its steps.
    pub steps: Vec<Entry>,
}

/// A change under AI scoring, in standard deviations of the trait. Positive favours the focal group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemShift {
    /// The change.
    pub shift: Wald,
    /// Its p-value, adjusted by Holm's method over the items and the overall test.
    pub p_adjusted: Option<f64>,
    /// Whether that is below the significance level.
    pub flagged: bool,
}

/// One step of one item. Its tests are unadjusted, and set no flag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The step, from 1.
    pub step: usize,
    /// Differential AI scoring bias: the AI's shift in the intercept for the focal group, less
    /// that for the reference. It is unlinked, so mere noise moves it when groups differ in level.
    pub dasb: Wald,
    /// DIF under human scoring.
    pub human: Linked,
    /// DIF under AI scoring.
    pub machine: Linked,
    /// How the two compare.
    pub status: Status,
}

/// Whether a step shows DIF under each scorer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Under neither.
    StableClean,
    /// Under the AI only.
    Introduced,
    /// Under humans only.
    Masked,
    /// Under both, in the same direction.
    StableDif,
    /// Under both, in opposite directions.
    NewDirection,
}

/// Tests for scoring bias from item parameters: the reference and then the focal group, under
/// each scorer.
///
/// Parameters do not show how the two scorers' errors go together, so the variances are summed,
/// which is conservative. [`scoring_bias_from_responses`](crate::scoring_bias_from_responses) has
/// far more power.
///
/// # Errors
///
/// Fails if the four calibrations differ in their items, or have fewer than three.
pub fn scoring_bias(
    human: &[Calibration; 2],
    machine: &[Calibration; 2],
    options: &ScoringOptions,
) -> Result<ScoringBias, Error> {
    for other in human[1..].iter().chain(machine) {
        human[0].require_same_items(other)?;
    }
    let order = human[0].covariance.nrows();
    let independent = |group: usize| {
        Mat::from_fn(2 * order, 2 * order, |row, column| match (row < order, column < order) {
            (true, true) => human[group].covariance[(row, column)],
            (false, false) => machine[group].covariance[(row - order, column - order)],
            _ => 0.0,
        })
    };
    let mut found = compare(human, machine, &[0, 1].map(independent), options)?;
    found.paired = false;
    let message = "Item parameters do not show that both scorers saw the same responses, so these tests are conservative. Raw responses give far more power.";
    found.caveats.push(Caveat::new("unpaired", message));
    Ok(found)
}

/// `joint` is each group's covariance of the human's parameters followed by the machine's.
pub(super) fn compare(
    human: &[Calibration; 2],
    machine: &[Calibration; 2],
    joint: &[Mat<f64>; 2],
    options: &ScoringOptions,
) -> Result<ScoringBias, Error> {
    let ScoringOptions { scale_by, confidence, .. } = *options;
    let (before, after) = (Gaps::new(human, scale_by)?, Gaps::new(machine, scale_by)?);
    let (order, items) = (human[0].covariance.nrows(), human[0].items.len());

    // An item's change is the mean over its steps of the machine's gap less the human's.
    let (mut changes, mut gradients) = (vec![0.0; items], vec![[Vec::new(), Vec::new()]; items]);
    for (index, step) in before.steps.iter().enumerate() {
        let share = (human[0].items[step.item].intercepts.len() as f64).recip();
        changes[step.item] += share * (after.values[index] - before.values[index]);
        for (group, gradient) in gradients[step.item].iter_mut().enumerate() {
            gradient.extend(
                before
                    .gradient(index, group, before.values[index])
                    .map(|(at, slope)| (at, -share * slope)),
            );
            gradient.extend(
                after
                    .gradient(index, group, after.values[index])
                    .map(|(at, slope)| (order + at, share * slope)),
            );
        }
    }
    let covariance = Mat::from_fn(items, items, |a, b| {
        (0..2)
            .map(|group| form(joint[group].as_ref(), &gradients[a][group], &gradients[b][group]))
            .sum()
    });
    let mut shifts = purify(&changes, &covariance, options);
    let overall = shifts.remove(items);

    let (by_human, by_machine) =
        (link(human, scale_by, confidence)?, link(machine, scale_by, confidence)?);
    let entry = |(index, &step): (usize, &super::calibration::Step)| {
        let moved = |group: usize| machine[group].intercept(step) - human[group].intercept(step);
        let contrast = [(step.intercept, -1.0), (order + step.intercept, 1.0)];
        let variance: f64 =
            joint.iter().map(|joint| form(joint.as_ref(), &contrast, &contrast)).sum();
        let (human, machine) = (by_human.steps[index].clone(), by_machine.steps[index].clone());
        let dasb =
            Wald::new(moved(1) - moved(0), variance.max(0.0).sqrt(), f64::INFINITY, confidence);
        Entry {
            step: step.step + 1,
            dasb,
            status: status(&human, &machine, confidence),
            human,
            machine,
        }
    };
    let flagged = overall.flagged || shifts.iter().any(|item| item.flagged);
    let results = shifts.into_iter().map(|change| ItemResult { change, steps: Vec::new() });
    let mut items: IndexMap<String, ItemResult> =
        human[0].names.iter().cloned().zip(results).collect();
    for (index, step) in before.steps.iter().enumerate() {
        items[step.item].steps.push(entry((index, step)));
    }
    let message = "Two different sets of items could each serve as the anchors, so which items show DIF is uncertain. The flags do not depend on that.";
    Ok(ScoringBias {
        flagged,
        paired: true,
        overall,
        items,
        caveats: by_human
            .rival
            .or(by_machine.rival)
            .map(|_| Caveat::new("rival_linking", message))
            .into_iter()
            .collect(),
        human: by_human,
        machine: by_machine,
    })
}

fn status(human: &Linked, machine: &Linked, confidence: Confidence) -> Status {
    let direction = |linked: &Linked| {
        linked
            .delta
            .p
            .filter(|&p| p < 2.0 * confidence.tail())
            .map(|_| linked.delta.estimate.value > Some(0.0))
    };
    match (direction(human), direction(machine)) {
        (None, None) => Status::StableClean,
        (None, Some(_)) => Status::Introduced,
        (Some(_), None) => Status::Masked,
        (human, machine) if human == machine => Status::StableDif,
        _ => Status::NewDirection,
    }
}

/// Tests each change against the mean of the anchors, and last that mean against zero. All items
/// start as anchors, and the clearest outlier leaves them until none is significant.
fn purify(changes: &[f64], covariance: &Mat<f64>, options: &ScoringOptions) -> Vec<ItemShift> {
    let (items, level) = (changes.len(), 2.0 * options.confidence.tail());
    let mut left: Vec<Option<f64>> = vec![None; items];
    let mut floor = 0.0f64;
    loop {
        let mut weights: Vec<f64> = (0..items)
            .map(|item| {
                if left[item].is_none() { covariance[(item, item)].max(1e-18).recip() } else { 0.0 }
            })
            .collect();
        let (of_mean, with_mean) = weighted_mean_covariances(covariance, &mut weights);
        let common = dot(&weights, changes);
        let wald = |value: f64, variance: f64| {
            Wald::new(value, variance.max(0.0).sqrt(), f64::INFINITY, options.confidence)
        };
        let own = (0..items).map(|item| {
            wald(changes[item] - common, covariance[(item, item)] - 2.0 * with_mean[item] + of_mean)
        });
        let tests: Vec<Wald> = own.chain([wald(common, of_mean)]).collect();
        let is_open = |index: usize| left.get(index).is_none_or(Option::is_none);
        let p_values: Vec<f64> = tests
            .iter()
            .enumerate()
            .map(|(index, test)| test.p.filter(|_| is_open(index)).unwrap_or(f64::NAN))
            .collect();
        let adjusted: Vec<f64> = holm(&p_values)
            .into_iter()
            .map(|p| (p * options.comparisons.max(1) as f64).clamp(floor, 1.0))
            .collect();

        let size = |item: &usize| tests[*item].z.map_or(f64::INFINITY, f64::abs);
        let clearest = (0..items)
            .filter(|&item| adjusted[item] < level)
            .max_by(|a, b| size(a).total_cmp(&size(b)));
        if let Some(item) =
            clearest.filter(|_| left.iter().filter(|left| left.is_none()).count() > 2)
        {
            (left[item], floor) = (Some(adjusted[item]), adjusted[item]);
            continue;
        }
        let shift = |(index, shift): (usize, Wald)| {
            let p_adjusted = left
                .get(index)
                .copied()
                .flatten()
                .or(Some(adjusted[index]).filter(|p| !p.is_nan()));
            ItemShift { shift, p_adjusted, flagged: p_adjusted.is_some_and(|p| p < level) }
        };
        return tests.into_iter().enumerate().map(shift).collect();
    }
}
