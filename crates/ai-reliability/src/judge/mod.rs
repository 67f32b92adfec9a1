//! Can an LLM judge stand in for human raters?

mod confusion;
mod examination;
mod independence;
mod panel;
mod powered;
mod ranking;
mod replacement;

use ai_core::{Estimate, Inference};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::confusion::Confusion;
use self::examination::Examination;
pub use self::panel::Panel;
use self::panel::Scored;
pub use self::powered::PoweredMean;
use self::powered::Precision;
pub use self::ranking::RankAgreement;
pub use self::replacement::{AltTest, ConstantBaseline};
use crate::{Error, Level};

/// By default, labels are counted for an interval that fits this many times in the people's range.
const WIDTHS_IN_RANGE: f64 = 10.0;

/// Each judge against the people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judges {
    /// The raters who are people.
    pub humans: Vec<String>,
    /// The level of measurement.
    pub level: Level,
    /// Krippendorff's alpha among the people.
    pub human_alpha: Estimate,
    /// How many judges with independent errors the whole panel is worth.
    pub effective_judges: Estimate,
    /// The handicap of the alternative annotator test.
    pub epsilon: f64,
    /// The width of interval that labels are counted for.
    pub width: f64,
    /// The raters who are not people.
    pub judges: IndexMap<String, Judge>,
}

/// One judge against the people, on the cases that both scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judge {
    /// The number of those cases.
    pub cases: usize,
    /// The cases that people scored and it did not.
    pub unscored: usize,
    /// Whether it passes the alternative annotator test and beats the best constant answer.
    pub can_replace: Option<bool>,
    /// What is missing, if there is no verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undecided: Option<String>,
    /// Its mean score less the people's.
    pub bias: Estimate,
    /// Krippendorff's alpha between it and one person, to set beside [`Judges::human_alpha`].
    pub alpha: Estimate,
    /// The share of the people who gave the very same score.
    pub agreement: Estimate,
    /// The first half of the verdict.
    pub alt_test: Option<AltTest>,
    /// The second.
    pub constant_baseline: Option<ConstantBaseline>,
    /// Its scores against the people's.
    pub confusion: Option<Confusion>,
    /// Its bias in each group. A group with an empty label is left out.
    pub groups: IndexMap<String, Estimate>,
    /// Its figures for each model, or under `all` without models.
    pub models: IndexMap<String, ModelByJudge>,
    /// Its order of the models against the people's.
    pub ranking: Option<RankAgreement>,
    /// The pairs of models that people clearly order and it does not, their choice first.
    pub reversed: Vec<[String; 2]>,
}

/// One model, as a judge and the people see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelByJudge {
    /// The judge's mean over all the cases that it scored.
    pub judge_mean: Estimate,
    /// The people's mean over those that they scored too.
    pub human_mean: Estimate,
    /// The judge's bias on those.
    pub bias: Estimate,
    /// If people scored only some, the mean that they would have given all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub powered: Option<PoweredMean>,
}

/// Sets each judge against the people of a panel.
///
/// A judge can replace them only if it passes the alternative annotator test and also beats the
/// best constant answer, since on a lopsided scale a constant can pass that test.
///
/// # Errors
///
/// Fails if a person is not among the raters, without both a person and a judge, or if the inputs
/// differ in length.
///
/// # Example
///
/// ```
/// use ai_reliability::{Inference, Level, Panel, Ratings, judges};
///
/// let row = |case: u32| [case % 5, case % 5 + case % 2, case % 5, 4].map(f64::from);
/// let ratings = Ratings::from_rows(&(0..60).map(row).collect::<Vec<_>>())?;
/// let panel = Panel::new(&ratings, &["0", "1"], Level::Ordinal);
/// let found = judges(&panel, &Inference::default())?.judges;
/// assert_eq!((found["2"].can_replace, found["3"].can_replace), (Some(true), Some(false)));
/// # Ok::<(), ai_reliability::Error>(())
/// ```
pub fn judges(panel: &Panel, inference: &Inference) -> Result<Judges, Error> {
    panel.check()?;
    let (labels, ratings) = (&panel.labels()?, panel.ratings);
    let (humans, judges): (Vec<usize>, Vec<usize>) =
        (0..ratings.raters()).partition(|&rater| labels.is_human[rater]);
    let by_rater = panel.by_judge(labels);
    let cases: Vec<&[Scored]> = judges.iter().map(|&judge| &by_rater[judge][..]).collect();

    let used: Vec<f64> = labels.used().into_iter().map(|code| labels.value(code)).collect();
    let step = used.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(1.0);
    let range = ratings.scale.unit * (used[used.len() - 1] - used[0]).max(step);
    let width = panel.width.unwrap_or(range / WIDTHS_IN_RANGE);
    let precision = Precision { step, width: width / ratings.scale.unit };
    let examination = Examination { panel, labels, precision, inference };

    let human_alpha = examination.human_alpha()?;
    let found: Vec<Judge> =
        cases.par_iter().map(|cases| examination.judge(cases)).collect::<Result<_, _>>()?;
    let name = |rater: usize| ratings.rater.label(rater).into_owned();
    Ok(Judges {
        humans: humans.into_iter().map(name).collect(),
        level: panel.level,
        human_alpha,
        effective_judges: independence::effective_judges(panel, labels, &cases, inference),
        epsilon: panel.epsilon,
        width,
        judges: judges.into_iter().map(name).zip(found).collect(),
    })
}
