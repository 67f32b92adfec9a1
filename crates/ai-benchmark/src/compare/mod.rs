//! Is model A really better than model B?

mod caveats;
mod contrast;
mod facet;
mod grid;
mod pair;
mod pooling;
mod power;
mod regression;
mod spread;
mod standing;
mod trials;

use ai_core::{Caveat, Estimate, Inference, control};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::contrast::Contrast;
pub use self::contrast::PairTest;
use self::grid::Grid;
pub use self::pair::Pair;
pub use self::regression::{Flip, Regression, Verdict};
use self::spread::{ROUNDING, Spread};
pub use self::standing::Standing;
pub use self::trials::Trials;
use crate::{Error, difference};

/// A leaderboard, with what the data can and cannot tell apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The models, best first.
    pub models: IndexMap<String, Standing>,
    /// Neighbours on the leaderboard that cannot be told apart. Groups can overlap.
    pub groups: Vec<Vec<String>>,
    /// Every pair, in the order of the leaderboard.
    pub pairs: Vec<Pair>,
    /// The number of different cases.
    pub cases: usize,
    /// The most scores that were averaged in one cell.
    pub runs: usize,
    /// Whether every score is 0 or 1.
    pub binary: bool,
    /// Whether every score is the same.
    pub constant: bool,
    /// Whether lower scores are the better ones.
    pub lower_is_better: bool,
    /// Whether clusters were the independent units.
    pub clustered: bool,
    /// The facets that were treated as samples.
    pub random_facets: Vec<String>,
    /// The least difference that a typical pair shows four times in five, before Holm's correction.
    pub detectable_difference: Estimate,
    /// The difference that `cases_needed` is for.
    pub difference: f64,
    /// The cases that would make it detectable.
    pub cases_needed: Estimate,
    /// The worst of the candidates' verdicts; `None` without a baseline.
    pub verdict: Option<Verdict>,
    /// The baseline's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
    /// The largest drop that passes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// Each other model against the baseline.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub candidates: IndexMap<String, Regression>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// Ranks models with intervals, and tests every pair on the cases that it shares.
///
/// Clusters and [`Trials::facet`]s count as samples, so a win must generalise beyond those tried.
/// Single scores of 0 and 1 get McNemar's exact test, and others a paired t test. If no case is
/// shared at all, the models are compared by Welch's test.
///
/// # Errors
///
/// Fails if the columns differ in length, a score is not finite, a case lies in two clusters, there
/// are over 1,000 models, or the baseline is not one of them.
///
/// # Example
///
/// ```
/// use ai_benchmark::{Factor, Inference, Trials, compare};
///
/// let model = Factor::from_labels((0..80).map(|row| if row < 40 { "new" } else { "old" }));
/// let case = Factor::from_labels((0..80).map(|row| row % 40));
/// let scores: Vec<f64> = (0..80).map(|row| f64::from(row < 30 || (40..60).contains(&row))).collect();
/// let found = compare(&Trials::new(&model, &case, &scores), &Inference::default())?;
/// assert!(found.pairs[0].a == "new" && found.pairs[0].significant);
/// # Ok::<(), ai_benchmark::Error>(())
/// ```
pub fn compare(trials: &Trials, inference: &Inference) -> Result<Comparison, Error> {
    trials.check()?;
    let gate = trials.gate()?;
    let (grid, confidence) = (&Grid::new(trials)?, inference.confidence());
    if let Some(gate) = gate {
        regression::check_scales(grid, gate, trials.sign)?;
    }
    let names = &grid.names;
    let of_model = |model: usize| {
        control::checkpoint();
        let spread = Spread::new(grid, &[grid.of_model(model)]);
        (Standing::new(grid, model, &spread, confidence), spread)
    };
    let (mut standings, means): (Vec<Standing>, Vec<Spread>) =
        (0..names.len()).into_par_iter().map(of_model).unzip();
    let merit = |model: usize| trials.sign * means[model].value;
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
    for (model, standing) in standings.iter_mut().enumerate() {
        standing.rank = 1 + order.partition_point(|&other| merit(other) > merit(model) + ROUNDING);
    }

    let paired = grid.is_paired();
    let contrasts = contrasts(grid, &means, &order, paired, trials.sign);
    let pairs = pair::table(grid, &contrasts, paired, confidence);
    let mut differ = vec![vec![false; names.len()]; names.len()];
    for (&Contrast { a, b, .. }, pair) in contrasts.iter().zip(&pairs) {
        if pair.significant {
            standings[a].worst_rank -= 1;
            standings[b].best_rank += 1;
            (differ[a][b], differ[b][a]) = (true, true);
        }
    }
    let groups = standing::tied_groups(&order, |a, b| differ[a][b]);
    let named = |group: &[usize]| group.iter().map(|&model| names[model].clone()).collect();

    let difference = trials.difference.unwrap_or(difference::usual(grid.score_range()));
    let power = power::of_median_pair(grid, &contrasts, difference, confidence);
    let candidates = match gate {
        Some(gate) => regression::candidates(trials, grid, &contrasts, gate, confidence),
        None => IndexMap::new(),
    };
    Ok(Comparison {
        models: order
            .iter()
            .map(|&model| (names[model].clone(), standings[model].clone()))
            .collect(),
        groups: groups.into_iter().map(named).collect(),
        pairs,
        cases: grid.cases,
        runs: grid.runs.iter().max().map_or(1, |&runs| runs as usize),
        binary: grid.binary,
        constant: trials.scores.iter().all(|&score| score == trials.scores[0]),
        lower_is_better: trials.sign < 0.0,
        clustered: grid.is_clustered(),
        random_facets: grid.facets.iter().map(|(name, _)| name.clone()).collect(),
        detectable_difference: power.detectable_difference,
        difference,
        cases_needed: power.cases_needed,
        verdict: candidates.values().map(|candidate| candidate.verdict).max(),
        baseline: gate.map(|gate| names[gate.baseline].clone()),
        margin: gate.map(|gate| gate.margin),
        candidates,
        caveats: caveats::all(trials, grid, &means, &contrasts, paired),
    })
}

/// Every pair, in the `order` of the leaderboard.
fn contrasts(
    grid: &Grid,
    means: &[Spread],
    order: &[usize],
    paired: bool,
    sign: f64,
) -> Vec<Contrast> {
    let mut contrasts = contrast::all(grid, means, paired, sign);
    if paired {
        for facet in 0..grid.facets.len() {
            pooling::borrow_strength(&mut contrasts, means.len(), facet);
        }
    }
    let mut place = vec![0; order.len()];
    for (index, &model) in order.iter().enumerate() {
        place[model] = index;
    }
    contrasts
        .sort_by_key(|pair| (place[pair.a].min(place[pair.b]), place[pair.a].max(place[pair.b])));
    contrasts
}
