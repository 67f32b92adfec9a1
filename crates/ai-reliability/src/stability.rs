use ai_core::summary::mean;
use ai_core::{Estimate, Factor, Inference, control, same_lengths};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::chance::NO_ORDER;
use crate::{Error, Level, Ratings, alpha};

/// Judges that were each run several times: how well each agrees with itself, apart from how
/// well they agree with each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stability {
    /// Alpha between runs, with the judges pooled.
    pub within_judges: Estimate,
    /// Alpha between the judges' means over runs: what is left when run noise is averaged away.
    pub between_judge_means: Estimate,
    /// Alpha between the runs of each judge.
    pub by_judge: IndexMap<String, Estimate>,
}

/// The columns of a study in which each judge scored each case on several runs.
#[derive(Clone, Copy, Debug)]
pub struct RepeatedRatings<'a> {
    case: &'a Factor,
    judge: &'a Factor,
    run: &'a Factor,
    cluster: &'a Factor,
    scores: &'a [f64],
}

impl<'a> RepeatedRatings<'a> {
    /// What was scored, by whom and on which run, as parallel columns. Leave missing scores out.
    pub fn new(case: &'a Factor, judge: &'a Factor, run: &'a Factor, scores: &'a [f64]) -> Self {
        Self { case, judge, run, cluster: case, scores }
    }

    /// The unit that cases were sampled in. The default is the case.
    #[must_use]
    pub fn clusters(self, cluster: impl Into<Option<&'a Factor>>) -> Self {
        Self { cluster: cluster.into().unwrap_or(self.case), ..self }
    }
}

/// Separates within-judge stability from between-judge agreement. A part that too few repeats
/// support is undefined.
///
/// ```
/// use ai_reliability::{Factor, Inference, Level, RepeatedRatings, stability};
///
/// let case = Factor::from_labels((0..20).map(|row| row / 4));
/// let judge = Factor::from_labels((0..20).map(|row| ["steady", "moody"][row / 2 % 2]));
/// let run = Factor::from_labels((0..20).map(|row| row % 2));
/// let scores: Vec<f64> = (0..20).map(|row| f64::from(row / 4 + row % 4 / 3)).collect();
/// let data = RepeatedRatings::new(&case, &judge, &run, &scores);
/// let found = stability(data, Level::Interval, &Inference::default())?.by_judge;
/// assert!(found["steady"].value == Some(1.0) && found["moody"].value < Some(0.9));
/// # Ok::<(), ai_reliability::Error>(())
/// ```
///
/// # Errors
///
/// As for [`Ratings::new`], [`Ratings::clusters`] and [`alpha`](fn@crate::alpha).
pub fn stability(
    data: RepeatedRatings,
    level: Level,
    inference: &Inference,
) -> Result<Stability, Error> {
    let RepeatedRatings { case, judge, run, cluster, scores } = data;
    same_lengths(scores.len(), [case, judge, run, cluster].map(Factor::len))?;
    let agreement = |case: &Factor, rater: &Factor, scores: &[f64], cluster: &Factor| {
        control::checkpoint();
        let ratings =
            Ratings::new(case, rater, scores).and_then(|ratings| ratings.clusters(cluster));
        alpha::if_enough(
            ratings,
            level,
            "fewer than two cases were scored more than once",
            inference,
        )
    };
    let scores_at =
        |rows: &[u32]| -> Vec<f64> { rows.iter().map(|&row| scores[row as usize]).collect() };
    let cell = case.cross(judge);
    let within_judges = agreement(&cell, run, scores, cluster)?;

    let groups = judge.groups();
    let by_judge: Vec<Estimate> = Vec::from_iter(groups.iter())
        .into_par_iter()
        .map(|rows| {
            agreement(&case.take(rows), &run.take(rows), &scores_at(rows), &cluster.take(rows))
        })
        .collect::<Result<_, _>>()?;

    let between_judge_means = if level == Level::Nominal {
        Estimate::undefined(NO_ORDER)
    } else {
        let average = |rows: &[u32]| {
            let mut repeats = scores_at(rows);
            repeats.sort_unstable_by(f64::total_cmp);
            mean(&repeats)
        };
        let means: Vec<f64> = cell.groups().iter().map(average).collect();
        let rows = cell.first_rows();
        agreement(&case.take(&rows), &judge.take(&rows), &means, &cluster.take(&rows))?
    };
    Ok(Stability { within_judges, between_judge_means, by_judge: judge.keyed(by_judge) })
}
