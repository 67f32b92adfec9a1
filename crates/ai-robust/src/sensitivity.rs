use ai_core::summary::variance_of_sums;
use ai_core::{Estimate, Inference};
use serde::{Deserialize, Serialize};

use crate::outputs::{Row, cells};
use crate::{Error, Outputs};

/// How much outputs depend on wording, beside how much they depend on the case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PromptSensitivity {
    /// The cases that have two wordings or more.
    pub cases: usize,
    /// The variance of a case's output across wordings, averaged over cases.
    pub within_variance: Estimate,
    /// The variance of the cases' means.
    pub between_variance: Estimate,
    /// The first over the second. Lower is better.
    pub ratio: Estimate,
    /// The ratio that run-to-run noise alone would give, if there are repeated runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise_ratio: Option<Estimate>,
}

/// Measures sensitivity to wording, where each condition of `outputs` is a paraphrase. Runs are
/// averaged first. Matches R; see `fixtures/robustness.json`.
///
/// ```
/// use ai_robust::{Factor, Inference, Outputs, prompt_sensitivity};
///
/// let case = Factor::from_labels([1, 1, 2, 2]);
/// let prompt = Factor::from_labels(["terse", "polite", "terse", "polite"]);
/// let outputs = Outputs::new(&case, &prompt, &[1.0, 2.0, 3.0, 4.0], None)?;
/// assert_eq!(prompt_sensitivity(&outputs, &Inference::default())?.ratio.value, Some(0.25));
/// # Ok::<(), ai_robust::Error>(())
/// ```
///
/// # Errors
///
/// Fails unless at least two cases have two wordings.
pub fn prompt_sensitivity(
    outputs: &Outputs,
    inference: &Inference,
) -> Result<PromptSensitivity, Error> {
    let parts: Vec<Sums> =
        outputs.cases().into_iter().map(|case| Sums::of_case(outputs, case)).collect();
    let cases = parts.iter().filter(|part| part.cases > 0.0).count();
    if cases < 2 {
        return Err(Error::TooLittleData(
            "sensitivity to wording needs at least two cases that each have two prompts",
        ));
    }
    let add = |case: usize, times: f64, sums: &mut [f64]| parts[case].add_to(times, sums);
    let replicates = outputs.bootstrap().run_on_sums(inference, Sums::WIDTH, add, |sums| {
        let sums = Sums::read(sums);
        let within = sums.within / sums.cases;
        let between = variance_of_sums(sums.cases, sums.means, sums.squared_means);
        [within, between, within / between, sums.noise / sums.rerun_cells / between]
    });
    let [within, between, ratio, noise_ratio] =
        std::array::from_fn(|index| replicates[index].to_spread("the cases' means do not vary"));
    let unit = outputs.scale.restore_variance(1.0);
    let has_reruns = parts.iter().any(|part| part.rerun_cells > 0.0);
    Ok(PromptSensitivity {
        cases,
        within_variance: within.rescaled(0.0, unit),
        between_variance: between.rescaled(0.0, unit),
        ratio,
        noise_ratio: has_reruns.then_some(noise_ratio),
    })
}

/// Sums over the cases that have two wordings or more, in standard units.
#[derive(Clone, Copy, Default)]
struct Sums {
    cases: f64,
    means: f64,
    squared_means: f64,
    /// The variances across wordings.
    within: f64,
    /// The wordings that were run several times.
    rerun_cells: f64,
    /// The variances of their means.
    noise: f64,
}

impl Sums {
    const WIDTH: usize = 6;

    fn of_case(outputs: &Outputs, case: &[Row]) -> Self {
        let wordings = Moments::of(cells(case).map(|runs| outputs.mean(runs)));
        if wordings.count < 2.0 {
            return Self::default();
        }
        let (mut rerun_cells, mut noise) = (0.0, 0.0);
        for runs in cells(case).filter(|runs| runs.len() > 1) {
            let runs = Moments::of(runs.iter().map(|run| outputs.scale.standardise(run.output)));
            rerun_cells += 1.0;
            noise += runs.variance / runs.count;
        }
        let Moments { mean, variance, .. } = wordings;
        Self {
            cases: 1.0,
            means: mean,
            squared_means: mean * mean,
            within: variance,
            rerun_cells,
            noise,
        }
    }

    fn add_to(&self, times: f64, sums: &mut [f64]) {
        let Self { cases, means, squared_means, within, rerun_cells, noise } = *self;
        let parts = [cases, means, squared_means, within, rerun_cells, noise];
        for (sum, part) in sums.iter_mut().zip(parts) {
            *sum += times * part;
        }
    }

    fn read(sums: &[f64]) -> Self {
        let [cases, means, squared_means, within, rerun_cells, noise] =
            std::array::from_fn(|index| sums[index]);
        Self { cases, means, squared_means, within, rerun_cells, noise }
    }
}

struct Moments {
    count: f64,
    mean: f64,
    variance: f64,
}

impl Moments {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let (mut count, mut total, mut squares) = (0.0, 0.0, 0.0);
        for value in values {
            count += 1.0;
            total += value;
            squares += value * value;
        }
        Self { count, mean: total / count, variance: variance_of_sums(count, total, squares) }
    }
}
