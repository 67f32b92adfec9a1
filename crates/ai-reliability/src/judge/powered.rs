//! Prediction-powered means: the judge's scores on every case, corrected by the people's on some.

use ai_core::distribution::{t_p_value, t_quantile};
use ai_core::means::Mean;
use ai_core::{Confidence, Estimate};
use serde::{Deserialize, Serialize};

use super::panel::{Labels, Panel, Scored};

/// With fewer labelled units, leaving one out leaves no slope.
const FEWEST_UNITS: f64 = 4.0;
/// What a subtraction leaves of the judge's squares, below this share, is only rounding.
const CANCELLATION: f64 = 1e-10;

/// What people would have given one model, had they scored every case that the judge did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PoweredMean {
    /// The prediction-powered estimate. It assumes that the labelled cases were chosen at random.
    pub mean: Estimate,
    /// The weight on the judge: the slope of the people's scores on its own.
    pub weight: f64,
    /// The cases that the judge scored.
    pub cases: usize,
    /// Those that people scored too.
    pub labelled: usize,
    /// How many more of them to label for an interval of the width asked for.
    pub more_labels_needed: Estimate,
    /// The p-value of the labelled cases' being unlike the rest, in the judge's eyes.
    pub p_unrepresentative: Option<f64>,
}

/// In standard units.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    /// The least gap between two of the people's scores.
    pub step: f64,
    /// The width of the interval wanted.
    pub width: f64,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    cases: f64,
    judge_on_all: f64,
    /// The rest are over the labelled cases.
    labelled: f64,
    judge: f64,
    human: f64,
    judge_squares: f64,
    products: f64,
}

impl Sums {
    fn of(labels: &Labels, cases: &[Scored]) -> Self {
        let mut sums = Self::default();
        for case in cases {
            let judge = labels.value(case.code);
            sums.cases += 1.0;
            sums.judge_on_all += judge;
            if !case.humans.is_empty() {
                let human = labels.mean(case.humans);
                sums.labelled += 1.0;
                sums.judge += judge;
                sums.human += human;
                sums.judge_squares += judge * judge;
                sums.products += judge * human;
            }
        }
        sums
    }

    fn plus(self, sign: f64, other: Self) -> Self {
        Self {
            cases: self.cases + sign * other.cases,
            judge_on_all: self.judge_on_all + sign * other.judge_on_all,
            labelled: self.labelled + sign * other.labelled,
            judge: self.judge + sign * other.judge,
            human: self.human + sign * other.human,
            judge_squares: self.judge_squares + sign * other.judge_squares,
            products: self.products + sign * other.products,
        }
    }

    fn weight(self) -> f64 {
        let Self { labelled, judge, human, judge_squares, products, .. } = self;
        let spread = judge_squares - judge * judge / labelled;
        if spread > CANCELLATION * judge_squares {
            ((products - judge * human / labelled) / spread).max(0.0)
        } else {
            0.0
        }
    }

    /// How far the judge's mean on all cases is above its mean on the labelled.
    fn imbalance(self) -> f64 {
        self.judge_on_all / self.cases - self.judge / self.labelled
    }

    fn estimate(self) -> f64 {
        self.human / self.labelled + self.weight() * self.imbalance()
    }
}

pub(super) fn estimate(
    panel: &Panel,
    labels: &Labels,
    cases: &[Scored],
    Precision { step, width }: Precision,
    confidence: Confidence,
) -> PoweredMean {
    let units: Vec<Sums> =
        cases.chunk_by(|a, b| a.cluster == b.cluster).map(|unit| Sums::of(labels, unit)).collect();
    let all = units.iter().fold(Sums::default(), |all, &unit| all.plus(1.0, unit));
    let jackknife = |statistic: fn(Sums) -> f64| {
        let (mut left_out, whole) = (Mean::default(), statistic(all));
        for &unit in &units {
            left_out.add(1.0, statistic(all.plus(-1.0, unit)) - whole);
        }
        left_out.se() * (left_out.units() - 1.0)
    };
    let labelled = cases.iter().filter(|case| !case.humans.is_empty());
    let residuals = Mean::of_runs(labelled.map(|case| {
        (case.cluster, labels.mean(case.humans) - all.weight() * labels.value(case.code))
    }));
    let (n, scale) = (residuals.cases(), panel.ratings.scale);
    let enough = residuals.units() >= FEWEST_UNITS;
    let (value, se) =
        if enough { (all.estimate(), jackknife(Sums::estimate)) } else { (f64::NAN, f64::NAN) };
    // On a coarse scale a few labels can all match the judge by luck, so allow one miss each way.
    let unseen = 2.0 * (step / (n + 2.0)).powi(2);
    let critical = t_quantile(1.0 - confidence.tail(), residuals.effective_units() - 1.0);
    let (variance, wanted) = (se * se + unseen, (width / 2.0 / critical).powi(2));
    let of_judge = Mean::of_runs(
        cases.iter().map(|case| (case.cluster, all.weight() * labels.value(case.code))),
    )
    .se()
    .powi(2);
    let needed = n * (variance - of_judge).max(0.0) / (wanted - of_judge).max(0.0);
    let margin = critical * variance.sqrt();
    let too_few = "it needs labels on four independent cases or clusters";
    let p =
        t_p_value(all.imbalance() / jackknife(Sums::imbalance), residuals.effective_units() - 1.0);
    PoweredMean {
        mean: Estimate::or_undefined(value, too_few)
            .with_se(se)
            .with_interval((value - margin, value + margin), "prediction-powered, jackknife")
            .rescaled(scale.origin, scale.unit)
            .or_reason(too_few),
        weight: all.weight(),
        cases: cases.len(),
        labelled: n as usize,
        more_labels_needed: Estimate::or_undefined(
            if enough && needed <= cases.len() as f64 {
                (needed - n).ceil().max(0.0)
            } else {
                f64::NAN
            },
            if enough {
                "labelling every case would not reach that width; add cases"
            } else {
                too_few
            },
        ),
        p_unrepresentative: Some(p).filter(|p| enough && p.is_finite()),
    }
}
