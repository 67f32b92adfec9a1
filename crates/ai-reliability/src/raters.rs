//! Each rater against the others.

use ai_core::distribution::t_quantile;
use ai_core::means::Mean;
use ai_core::summary::{Pairs, with_fisher_interval};
use ai_core::{Confidence, Estimate, Inference, control};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::chance::NO_ORDER;
use crate::multisets::Multisets;
use crate::{Error, Level, Ratings, alpha, cronbach};

/// Alpha is recomputed without as many raters as this many scores allow, least agreeing first.
const RECOMPUTED_SCORES: usize = 30_000_000;
/// But always without this many.
const FEWEST_RECOMPUTED: usize = 5;
/// A summary is quick, so a thread takes at least this many.
const RATERS_PER_TASK: usize = 64;
const ALONE: &str = "no other rater scored the same cases";

/// One rater, compared with the others on the cases that they share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RaterSummary {
    /// The number of its ratings.
    pub ratings: usize,
    /// Its mean score.
    pub mean: Estimate,
    /// The standard deviation of its scores.
    pub spread: Estimate,
    /// How far it scores below the others' mean: positive is harsh, and negative is lenient.
    pub severity: Estimate,
    /// The correlation of its scores with the others' mean.
    pub correlation: Estimate,
    /// The share of the others who gave the very same score.
    pub agreement: Estimate,
    /// Krippendorff's alpha without it.
    pub alpha_without: Estimate,
    /// Cronbach's alpha without it.
    pub cronbach_without: Estimate,
}

/// Summarises each rater, under its label.
///
/// # Errors
///
/// Fails at the ratio level if a score is negative.
pub fn rater_summaries(
    ratings: &Ratings,
    level: Level,
    inference: &Inference,
) -> Result<IndexMap<String, RaterSummary>, Error> {
    estimate(ratings, &Multisets::new(ratings), level, inference.confidence())
}

/// A mean that is given its values cluster by cluster.
#[derive(Clone, Default)]
struct ByCluster {
    closed: Mean,
    /// Of the cluster that is being summed.
    size: f64,
    total: f64,
}

impl ByCluster {
    fn add(&mut self, value: f64) {
        self.size += 1.0;
        self.total += value;
    }

    fn close(&mut self) {
        self.closed.add(self.size, self.total);
        (self.size, self.total) = (0.0, 0.0);
    }
}

/// What one rater's ratings add up to.
#[derive(Clone, Default)]
struct Tally {
    scores: Pairs,
    with_rest: Pairs,
    /// The cluster that is being summed.
    cluster: u32,
    score: ByCluster,
    /// How far it is below the rest.
    shortfall: ByCluster,
    /// The share of the rest who gave the very same score.
    matches: ByCluster,
}

impl Tally {
    fn close(&mut self) {
        self.score.close();
        self.shortfall.close();
        self.matches.close();
    }
}

fn tallies(ratings: &Ratings) -> Vec<Tally> {
    let values = ratings.standard_values();
    let mut tallies = vec![Tally::default(); ratings.raters()];
    let mut seen = vec![0u32; values.len()];
    for (cluster, case) in ratings.cases_by_cluster() {
        let span = &ratings.spans[case as usize];
        let (codes, share) = (&ratings.value[span.clone()], (span.len() as f64 - 1.0).recip());
        for &code in codes {
            seen[code as usize] += 1;
        }
        let total: f64 = codes.iter().map(|&code| values[code as usize]).sum();
        for (rater, code) in ratings.rated(span) {
            let (tally, score) = (&mut tallies[rater as usize], values[code as usize]);
            if tally.cluster != cluster {
                tally.close();
                tally.cluster = cluster;
            }
            tally.scores.add(score, 0.0);
            tally.score.add(score);
            if codes.len() > 1 {
                let rest = (total - score) * share;
                tally.with_rest.add(score, rest);
                tally.shortfall.add(rest - score);
                tally.matches.add(f64::from(seen[code as usize] - 1) * share);
            }
        }
        for &code in codes {
            seen[code as usize] = 0;
        }
    }
    for tally in &mut tallies {
        tally.close();
    }
    tallies
}

pub(crate) fn estimate(
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
    confidence: Confidence,
) -> Result<IndexMap<String, RaterSummary>, Error> {
    let (tallies, cronbach) = rayon::join(|| tallies(ratings), || cronbach::if_dropped(ratings));
    let (scale, has_distances) = (ratings.scale, ratings.has_distances(level));
    let numeric =
        |estimate: Estimate| if has_distances { estimate } else { Estimate::undefined(NO_ORDER) };
    let not_found = if ratings.raters() < 3 {
        "one rater would be left"
    } else {
        "with this much data, it is found only for the raters who agree least"
    };
    let inflation = heavy_tails(ratings, &tallies);
    let summary = |((tally, cronbach_without), inflation): ((&Tally, Estimate), f64)| {
        control::checkpoint();
        let in_units =
            |mean: &Mean, origin: f64| mean.estimate(confidence).rescaled(origin, scale.unit);
        RaterSummary {
            ratings: tally.scores.count() as usize,
            mean: numeric(in_units(&tally.score.closed, scale.origin)),
            spread: numeric(Estimate::or_undefined(
                scale.unit * tally.scores.variances()[0].sqrt(),
                "it gave one rating",
            )),
            severity: numeric(in_units(&tally.shortfall.closed, 0.0).or_reason(ALONE)),
            correlation: numeric(correlation(
                &tally.with_rest,
                tally.shortfall.closed.units(),
                inflation,
                confidence,
            )),
            agreement: tally.matches.closed.proportion(confidence).or_reason(ALONE),
            alpha_without: Estimate::undefined(not_found),
            cronbach_without: numeric(cronbach_without),
        }
    };
    let mut summaries: Vec<RaterSummary> = tallies
        .par_iter()
        .zip(cronbach)
        .zip(inflation)
        .with_min_len(RATERS_PER_TASK)
        .map(summary)
        .collect();

    if ratings.raters() > 2 {
        add_alphas_without(&mut summaries, ratings, sets, level)?;
    }
    Ok(ratings.rater.keyed(summaries))
}

/// Finds alpha without each of the raters who agree least.
fn add_alphas_without(
    summaries: &mut [RaterSummary],
    ratings: &Ratings,
    sets: &Multisets,
    level: Level,
) -> Result<(), Error> {
    let closeness = |rater: usize| {
        let RaterSummary { correlation, agreement, .. } = &summaries[rater];
        let closeness = if ratings.has_distances(level) { correlation } else { agreement };
        closeness.value.unwrap_or(0.0)
    };
    let mut suspects: Vec<usize> = (0..summaries.len()).collect();
    suspects.sort_by(|&a, &b| closeness(a).total_cmp(&closeness(b)));
    suspects.truncate((RECOMPUTED_SCORES / sets.size()).max(FEWEST_RECOMPUTED));
    let groups = ratings.rater.groups();
    let rows: Vec<&[u32]> = groups.iter().collect();
    let without = |&rater: &usize| {
        control::checkpoint();
        alpha::without(ratings, sets, level, rows[rater])
    };
    let alphas: Vec<Estimate> = suspects.par_iter().map(without).collect::<Result<_, _>>()?;
    for (rater, alpha) in suspects.into_iter().zip(alphas) {
        summaries[rater].alpha_without = alpha;
    }
    Ok(())
}

/// For each rater, how much more its correlation with the rest varies than with normal scores.
fn heavy_tails(ratings: &Ratings, tallies: &[Tally]) -> Vec<f64> {
    /// A sample of this many of a rater's ratings shows its tails well enough.
    const AMPLE_RATINGS: usize = 5000;
    let (values, mut sums) = (ratings.standard_values(), vec![(0.0, 0.0); tallies.len()]);
    let moments = |Tally { with_rest, .. }: &Tally| {
        (with_rest.means(), with_rest.variances().map(f64::sqrt), with_rest.correlation())
    };
    let moments: Vec<_> = tallies.iter().map(moments).collect();
    let step = 1 + ratings.value.len() / (AMPLE_RATINGS * tallies.len());
    for span in ratings.spans.iter().step_by(step).filter(|span| span.len() > 1) {
        let total: f64 = ratings.rated(span).map(|(_, code)| values[code as usize]).sum();
        for (rater, code) in ratings.rated(span) {
            let (score, (means, spreads, r)) = (values[code as usize], moments[rater as usize]);
            let own = (score - means[0]) / spreads[0];
            let rest = ((total - score) / (span.len() - 1) as f64 - means[1]) / spreads[1];
            let influence = (own * rest - r / 2.0 * (own * own + rest * rest)) / (1.0 - r * r);
            let (count, squares) = &mut sums[rater as usize];
            *count += 1.0;
            *squares += influence.powi(2);
        }
    }
    sums.into_iter()
        .map(|(count, squares)| f64::max(squares / (count - 3.0), 1.0))
        .map(|inflation| if inflation.is_finite() { inflation } else { 1.0 })
        .collect()
}

/// With Fisher's interval, counting each cluster once.
fn correlation(pairs: &Pairs, units: f64, inflation: f64, confidence: Confidence) -> Estimate {
    let margin = t_quantile(1.0 - confidence.tail(), units - 1.0)
        * (inflation / (units - 3.0).max(0.0)).sqrt();
    let reason =
        if pairs.count() > 1.0 { "its scores, or the others', do not vary" } else { ALONE };
    with_fisher_interval(Estimate::or_undefined(pairs.correlation(), reason), margin)
        .covering_value()
}
