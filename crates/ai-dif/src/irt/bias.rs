//! What changes between the groups when an AI scores in place of people.

use ai_core::{Caveat, Confidence};
use faer::Mat;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::linking::{Gaps, Linked, Linking, ScaleBy, form, link};
use super::purify::{ItemShift, purify};
use crate::test::significance_level;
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
/// Fails if the four calibrations differ in their items or the items' names, or have fewer than
/// three.
///
/// # Example
///
/// ```
/// use ai_dif::{Calibration, Item, ScoringOptions, scoring_bias};
///
/// let calibration = |intercepts: [f64; 3]| {
///     let items = intercepts.map(|intercept| Item { slope: 1.0, intercepts: vec![intercept] });
///     Calibration::new(items.into(), |i, j| if i == j { 0.001 } else { 0.0 })?
///         .named(["essay", "letter", "story"].map(String::from).into())
/// };
/// let usual = calibration([0.0, 0.5, 1.0])?;
/// // The AI makes the story harder for the focal group.
/// let machine = [usual.clone(), calibration([0.0, 0.5, 0.2])?];
/// let found = scoring_bias(&[usual.clone(), usual], &machine, &ScoringOptions::default())?;
/// assert!(found.items["story"].change.flagged && !found.items["essay"].change.flagged);
/// # Ok::<(), ai_dif::Error>(())
/// ```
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
    let message = "Item parameters do not show that both scorers saw the same responses, so these \
                   tests are conservative. Raw responses give far more power.";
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
    let ScoringOptions { scale_by, confidence, comparisons } = *options;
    let (before, after) = (Gaps::new(human, scale_by)?, Gaps::new(machine, scale_by)?);
    let (changes, covariance) = changes(&human[0], &before, &after, joint);
    let mut shifts = purify(&changes, &covariance, confidence, comparisons);
    let overall = shifts.remove(changes.len());
    let flagged = overall.flagged || shifts.iter().any(|item| item.flagged);
    let results = shifts.into_iter().map(|change| ItemResult { change, steps: Vec::new() });
    let mut items: IndexMap<String, ItemResult> =
        human[0].names.iter().cloned().zip(results).collect();

    let (by_human, by_machine) =
        (link(human, scale_by, confidence)?, link(machine, scale_by, confidence)?);
    let order = human[0].covariance.nrows();
    for (index, &step) in before.steps.iter().enumerate() {
        let moved = |group: usize| machine[group].intercept(step) - human[group].intercept(step);
        let contrast = [(step.intercept, -1.0), (order + step.intercept, 1.0)];
        let variance = joint.iter().map(|joint| form(joint.as_ref(), &contrast, &contrast)).sum();
        let (human, machine) = (by_human.steps[index].clone(), by_machine.steps[index].clone());
        items[step.item].steps.push(Entry {
            step: step.step + 1,
            dasb: Wald::normal(moved(1) - moved(0), variance, confidence),
            status: status(&human, &machine, confidence),
            human,
            machine,
        });
    }
    let mut caveats = Vec::new();
    if by_human.rival.is_some() || by_machine.rival.is_some() {
        let message = "Two different sets of items could each serve as the anchors, so which items \
                       show DIF is uncertain. The flags do not depend on that.";
        caveats.push(Caveat::new("rival_linking", message));
    }
    Ok(ScoringBias {
        flagged,
        paired: true,
        overall,
        human: by_human,
        machine: by_machine,
        caveats,
        items,
    })
}

/// Each item's mean over its steps of the machine's gap less the human's, and their covariance.
/// `shape` is any of the calibrations.
fn changes(
    shape: &Calibration,
    before: &Gaps,
    after: &Gaps,
    joint: &[Mat<f64>; 2],
) -> (Vec<f64>, Mat<f64>) {
    let (order, items) = (shape.covariance.nrows(), shape.items.len());
    let (mut changes, mut gradients) = (vec![0.0; items], vec![[Vec::new(), Vec::new()]; items]);
    for (index, step) in before.steps.iter().enumerate() {
        let share = (shape.items[step.item].intercepts.len() as f64).recip();
        changes[step.item] += share * (after.values[index] - before.values[index]);
        for (group, gradient) in gradients[step.item].iter_mut().enumerate() {
            for (at, slope) in before.gradient(index, group, before.values[index]) {
                gradient.push((at, -share * slope));
            }
            for (at, slope) in after.gradient(index, group, after.values[index]) {
                gradient.push((order + at, share * slope));
            }
        }
    }
    let covariance = Mat::from_fn(items, items, |a, b| {
        (0..2)
            .map(|group| form(joint[group].as_ref(), &gradients[a][group], &gradients[b][group]))
            .sum()
    });
    (changes, covariance)
}

fn status(human: &Linked, machine: &Linked, confidence: Confidence) -> Status {
    // Whether the DIF favours the focal group, if there is any.
    let direction = |Linked { delta, .. }: &Linked| {
        let is_significant = delta.p.is_some_and(|p| p < significance_level(confidence));
        is_significant.then_some(delta.estimate.value > Some(0.0))
    };
    match (direction(human), direction(machine)) {
        (None, None) => Status::StableClean,
        (None, Some(_)) => Status::Introduced,
        (Some(_), None) => Status::Masked,
        (human, machine) if human == machine => Status::StableDif,
        _ => Status::NewDirection,
    }
}
