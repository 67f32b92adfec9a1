//! Each perturbation against the baseline, case by case.

mod changes;
mod flips;

use ai_core::means::Mean;
use ai_core::{Caveat, Confidence, Estimate, Inference};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use self::changes::Changes;
use self::flips::{Flipped, Flips, Pair};
use crate::{Error, Outputs};

const BRITTLE_CASES: usize = 10;
/// Every resample carries sums for each.
const MOST_CONDITIONS: usize = 200;
/// A perturbation that pairs less than this percentage of the cases lacks many.
const AMPLE_PAIRED_PERCENT: usize = 90;
const UNPAIRED: &str = "no case has both this condition and the baseline";

/// How far outputs move when inputs are perturbed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StressTest {
    /// 1 less the mean change in standard deviations of the baseline, and at least 0. It depends
    /// on how much the cases differ, so compare it only within one data set.
    pub index: Estimate,
    /// Each condition but the baseline, by its label.
    pub perturbations: IndexMap<String, Perturbation>,
    /// The ten cases that flip most, and among those that move most.
    pub brittle: Vec<BrittleCase>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// One condition against the baseline. Changes are between each case's means over its runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Perturbation {
    /// The cases that have both.
    pub cases: usize,
    /// The mean change, with its sign.
    pub mean_change: Estimate,
    /// The mean size of a change.
    pub mean_abs_change: Estimate,
    /// The root mean squared change.
    pub rmse: Estimate,
    /// The correlation with the baseline.
    pub correlation: Estimate,
    /// The chance that one run under it and one baseline run reach different conclusions.
    pub flip_rate: Estimate,
    /// What rerunning alone would give, if the baseline was run several times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
}

/// The change between baseline runs, with no perturbation at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Noise {
    /// The mean size of a change, scaled to means over as many runs as were compared.
    pub mean_abs_change: Estimate,
    /// The chance that two runs reach different conclusions.
    pub flip_rate: Estimate,
    /// The perturbation's flip rate less that, on the same cases.
    pub excess_flip_rate: Estimate,
}

/// A case whose output does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BrittleCase {
    /// Its label.
    pub case: String,
    /// Its flip rate, averaged over perturbations.
    pub flip_rate: f64,
    /// The size of its change, likewise.
    pub mean_abs_change: f64,
}

/// Compares each condition with the one labelled `baseline`, case by case.
///
/// `flips(before, after)` says whether two outputs reach different conclusions; for labels, use
/// `|a, b| a != b` and read only the flip rates. Matches R; see `fixtures/robustness.json`.
/// The [crate's documentation](crate) has an example.
///
/// # Errors
///
/// Fails if no condition has that label, if no case has both the baseline and another condition,
/// or with over 200 conditions.
pub fn stress_test(
    outputs: &Outputs,
    baseline: &str,
    flips: impl Fn(f64, f64) -> bool,
    inference: &Inference,
) -> Result<StressTest, Error> {
    if outputs.condition.levels() > MOST_CONDITIONS {
        return Err(Error::Invalid("there are more than 200 perturbations; group them into kinds"));
    }
    let baseline = outputs.condition.level_of(baseline)?;
    let cases = outputs.cases();
    let Flips { pairs, flipped } = Flips::count(outputs, &cases, baseline, flips);
    if pairs.iter().all(Vec::is_empty) {
        return Err(Error::TooLittleData(
            "no case has both the baseline and a perturbation; they pair by case",
        ));
    }
    let changes = Changes::resample(outputs, &cases, baseline, inference);
    let (unit, level) = (outputs.scale.unit, inference.confidence());
    let mut perturbations = IndexMap::new();
    for (condition, pairs) in pairs.iter().enumerate() {
        if condition != baseline {
            let found = perturbation(&changes, condition, pairs, unit, level);
            perturbations.insert(outputs.condition.label(condition).into_owned(), found);
        }
    }
    let fewest = perturbations.values().map(|found| found.cases).min().unwrap_or(0);
    Ok(StressTest {
        index: changes.index(),
        perturbations,
        brittle: most_brittle(outputs, flipped),
        caveats: Vec::from_iter(unpaired_cases(fewest, cases.len())),
    })
}

fn perturbation(
    changes: &Changes,
    condition: usize,
    pairs: &[Pair],
    unit: f64,
    level: Confidence,
) -> Perturbation {
    let [change, size, square, correlation] = changes.of(condition);
    let flip_rate = Mean::of_runs(pairs.iter().map(|pair| (pair.cluster, pair.flip_rate)));
    Perturbation {
        cases: pairs.len(),
        mean_change: change.to_estimate(UNPAIRED).rescaled(0.0, unit),
        mean_abs_change: size.to_estimate(UNPAIRED).rescaled(0.0, unit).within(0.0, f64::INFINITY),
        rmse: square.to_spread(UNPAIRED).map(f64::sqrt).rescaled(0.0, unit),
        correlation: correlation
            .to_estimate("the outputs do not vary between cases")
            .within(-1.0, 1.0),
        flip_rate: flip_rate.proportion(level).or_reason(UNPAIRED),
        noise: noise(pairs, unit, level),
    }
}

/// `None` unless the baseline of some case was run several times.
fn noise(pairs: &[Pair], unit: f64, level: Confidence) -> Option<Noise> {
    let rerun = || pairs.iter().filter_map(|pair| Some((pair, pair.reruns?)));
    rerun().next()?;
    let change = Mean::of_runs(rerun().map(|(pair, reruns)| (pair.cluster, reruns.change)));
    let flips = Mean::of_runs(rerun().map(|(pair, reruns)| (pair.cluster, reruns.flip_rate)));
    let excess = Mean::of_runs(
        rerun().map(|(pair, reruns)| (pair.cluster, pair.flip_rate - reruns.flip_rate)),
    );
    Some(Noise {
        mean_abs_change: change.estimate(level).rescaled(0.0, unit).within(0.0, f64::INFINITY),
        flip_rate: flips.proportion(level),
        excess_flip_rate: excess.estimate(level).within(-1.0, 1.0),
    })
}

fn most_brittle(outputs: &Outputs, mut flipped: Vec<Flipped>) -> Vec<BrittleCase> {
    let worst_first = |a: &Flipped, b: &Flipped| {
        b.flip_rate
            .total_cmp(&a.flip_rate)
            .then(b.mean_abs_change.total_cmp(&a.mean_abs_change))
            .then(a.case.cmp(&b.case))
    };
    if flipped.len() > BRITTLE_CASES {
        flipped.select_nth_unstable_by(BRITTLE_CASES, worst_first);
        flipped.truncate(BRITTLE_CASES);
    }
    flipped.sort_by(worst_first);
    let labelled = |Flipped { case, flip_rate, mean_abs_change }| BrittleCase {
        case: outputs.case.label(case).into_owned(),
        flip_rate,
        mean_abs_change,
    };
    flipped.into_iter().map(labelled).collect()
}

/// `fewest` is the least number of the `cases` that any perturbation shares with the baseline.
fn unpaired_cases(fewest: usize, cases: usize) -> Option<Caveat> {
    if fewest == cases {
        return None;
    }
    let lacks_many = 100 * fewest < AMPLE_PAIRED_PERCENT * cases;
    let message = format!(
        "Each perturbation is compared on the cases that it shares with the baseline: \
         as few as {fewest} of {cases}."
    );
    Some(Caveat::new(if lacks_many { "many_unpaired_cases" } else { "unpaired_cases" }, message))
}
