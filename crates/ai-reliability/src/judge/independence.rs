//! How many independent judges a panel is worth.

use ai_core::{Bootstrap, Estimate, Factor, Inference};

use super::panel::{Labels, Panel, Scored};

const FEWEST_CASES: usize = 10;
/// A variance this small, in standard units, is only rounding.
const ROUNDING: f64 = 1e-12;

// Where each sum lies. Each judge's total error follows, from `ERRORS` on.
const CASES: usize = 0;
const SQUARED_ERRORS: usize = 1;
const SQUARED_MEAN_ERRORS: usize = 2;
/// The variance of the people's mean, and the cases that show it.
const NOISE: usize = 3;
const NOISY_CASES: usize = 4;
const ERRORS: usize = 5;

/// Kish's effective size from the judges' errors, on the labelled cases that all of them scored.
/// The people's own noise is in every judge's error, so it is taken out.
pub(super) fn effective_judges(
    panel: &Panel,
    labels: &Labels,
    judges: &[&[Scored]],
    inference: &Inference,
) -> Estimate {
    let (count, mut codes) = (judges.len(), vec![Vec::new(); panel.ratings.cases()]);
    if count > 1 {
        for case in judges.iter().copied().flatten().filter(|case| !case.humans.is_empty()) {
            codes[case.case].push(case.code);
        }
    }
    let cases: Vec<u32> =
        (0..codes.len() as u32).filter(|&case| codes[case as usize].len() == count).collect();
    if cases.len() < FEWEST_CASES {
        return Estimate::undefined(
            "it needs two judges, and ten labelled cases that every judge scored",
        );
    }
    let add = |index: usize, times: f64, sums: &mut [f64]| {
        let (humans, answers) =
            (labels.of_case(cases[index] as usize), &codes[cases[index] as usize]);
        let (truth, mut total) = (labels.mean(humans), 0.0);
        for (judge, &code) in answers.iter().enumerate() {
            let error = if labels.has_distances {
                labels.value(code) - truth
            } else {
                labels.loss(code, humans)
            };
            total += error;
            sums[SQUARED_ERRORS] += times * error * error / count as f64;
            sums[ERRORS + judge] += times * error;
        }
        sums[CASES] += times;
        sums[SQUARED_MEAN_ERRORS] += times * (total / count as f64).powi(2);
        if labels.has_distances && humans.len() > 1 {
            let squares: f64 =
                humans.iter().map(|label| (labels.value(label.code) - truth).powi(2)).sum();
            sums[NOISE] += times * squares / (humans.len() * (humans.len() - 1)) as f64;
            sums[NOISY_CASES] += times;
        }
    };
    // The share of one judge's error that is left in their mean. Its bounds would spoil resampling.
    let left = |sums: &[f64]| {
        let (means, k) = (sums[ERRORS..].iter().map(|total| total / sums[CASES]), count as f64);
        let noise = sums[NOISE] / sums[NOISY_CASES].max(1.0);
        let of_one = sums[SQUARED_ERRORS] / sums[CASES]
            - means.clone().map(|mean| mean * mean).sum::<f64>() / k
            - noise;
        let of_mean =
            sums[SQUARED_MEAN_ERRORS] / sums[CASES] - (means.sum::<f64>() / k).powi(2) - noise;
        [if of_one > ROUNDING { of_mean / of_one } else { f64::NAN }]
    };
    let cluster = panel.ratings.cluster.as_ref().map(|cluster| cluster.take(&cases));
    Bootstrap::new(&Factor::from_codes((0..cases.len() as u32).collect()), cluster.as_ref())
        .run_on_sums(inference, ERRORS + count, add, left)
        .remove(0)
        .to_estimate("the judges' errors are no larger than the people's own noise")
        .negated()
        .map(|less| (-less).clamp((count as f64).recip(), 1.0).recip())
}
