use ai_core::{Caveat, Estimate, Inference};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::chance::{self, NO_ORDER};
use crate::multisets::Multisets;
use crate::{
    ChanceCorrected, CohenKappa, DecisionConsistency, DisputedCase, Error, Icc, Level, Profile,
    RaterSummary, Ratings, SemBin,
};
use crate::{alpha, cohen_kappa, cronbach, decision_consistency, disputed, icc, raters, sem};

const SEM_BINS: usize = 5;
const DISPUTED_CASES: usize = 10;
/// The reliability that `raters_needed` is for.
const TARGET: f64 = 0.8;
/// From this share of one label, alpha and kappa say little about how often raters agree.
const DOMINANT_SHARE: f64 = 0.8;
/// Below this many independent units, a bootstrap interval is rough.
const FEW_UNITS: usize = 20;
/// It is rough too with less than this percentage of usable resamples.
const AMPLE_USABLE_PERCENT: usize = 90;
/// A number of raters this far above a whole number is so only by rounding.
const ROUNDING: f64 = 1e-9;

/// Every measure of agreement that suits the ratings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reliability {
    /// The number of cases.
    pub cases: usize,
    /// The number of raters.
    pub raters: usize,
    /// The number of ratings.
    pub ratings: usize,
    /// The level of measurement.
    pub level: Level,
    /// Krippendorff's alpha.
    pub alpha: Estimate,
    /// The intraclass correlations.
    pub icc: Icc,
    /// The raters whose mean would have an ICC of 0.8.
    pub raters_needed: Estimate,
    /// Cronbach's alpha.
    pub cronbach_alpha: Estimate,
    /// Raw agreement, Fleiss' kappa and Gwet's coefficients.
    #[serde(flatten)]
    pub chance_corrected: ChanceCorrected,
    /// Cohen's kappa, if there are two raters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cohen_kappa: Option<CohenKappa>,
    /// The error of measurement along the scale.
    pub conditional_sem: Vec<SemBin>,
    /// The consistency of passing, if a cut point was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision_consistency: Option<DecisionConsistency>,
    /// Each rater against the others.
    pub by_rater: IndexMap<String, RaterSummary>,
    /// The busiest raters side by side.
    #[serde(default)]
    pub profile: Profile,
    /// The ten cases with most disagreement.
    pub disputed: Vec<DisputedCase>,
    /// Reasons to read the estimates with care.
    pub caveats: Vec<Caveat>,
}

/// Computes every measure of agreement that suits the ratings at this `level`, and with a
/// `cutpoint` the consistency of passing at it.
///
/// ```
/// use ai_reliability::{Factor, Inference, Level, Ratings, reliability};
///
/// let case = Factor::from_labels(["q1", "q1", "q2", "q2", "q3", "q3"]);
/// let rater = Factor::from_labels(["al", "bo", "al", "bo", "al", "bo"]);
/// let ratings = Ratings::new(&case, &rater, &[1., 1., 2., 5., 4., 4.])?;
/// let found = reliability(&ratings, Level::Ordinal, None, &Inference::default())?;
/// assert_eq!((found.by_rater["al"].severity.value, &*found.disputed[0].case), (Some(1.0), "q2"));
/// # Ok::<(), ai_reliability::Error>(())
/// ```
///
/// # Errors
///
/// Fails at the ratio level if a score is negative, or if the cut point is not finite.
pub fn reliability(
    ratings: &Ratings,
    level: Level,
    cutpoint: Option<f64>,
    inference: &Inference,
) -> Result<Reliability, Error> {
    if cutpoint.is_some_and(|cutpoint| !cutpoint.is_finite()) {
        return Err(Error::Invalid(
            "the cut point must be a finite number, in the units of the scores",
        ));
    }
    let has_distances = ratings.has_distances(level);
    let by_rater_order = || match has_distances {
        true if ratings.is_complete() => icc::with_cronbach(ratings, inference),
        true => {
            rayon::join(|| icc(ratings, inference), || cronbach::cronbach_alpha(ratings, inference))
        }
        false => (Icc::undefined(ratings, NO_ORDER), Estimate::undefined(NO_ORDER)),
    };
    let by_multiset = || {
        let sets = Multisets::new(ratings);
        let (by_rater, rest) = rayon::join(
            || raters::estimate(ratings, &sets, level, inference.confidence()),
            || {
                let sem = if has_distances {
                    sem::estimate(ratings, &sets, SEM_BINS, inference)
                } else {
                    Vec::new()
                };
                (
                    alpha::estimate(ratings, &sets, level, inference),
                    chance::estimate(ratings, &sets, level, inference),
                    sem,
                )
            },
        );
        (by_rater, rest, disputed::most_disputed(ratings, &sets, level, DISPUTED_CASES))
    };
    let (
        (by_rater, (alpha, chance_corrected, conditional_sem), disputed),
        ((icc, cronbach_alpha), profile),
    ) = rayon::join(by_multiset, || {
        rayon::join(by_rater_order, || crate::profile::profile(ratings, level))
    });
    let mut found = Reliability {
        cases: ratings.cases(),
        raters: ratings.raters(),
        ratings: ratings.value.len(),
        level,
        alpha: alpha?,
        raters_needed: raters_needed(&icc.single),
        icc,
        cronbach_alpha,
        chance_corrected,
        cohen_kappa: cohen_kappa(ratings, level, inference),
        conditional_sem,
        decision_consistency: cutpoint
            .map(|cutpoint| decision_consistency(ratings, cutpoint, inference)),
        by_rater: by_rater?,
        profile,
        disputed,
        caveats: Vec::new(),
    };
    found.caveats = caveats(ratings, &found);
    Ok(found)
}

impl Reliability {
    /// Whether one label is so common that alpha understates how often the raters agree.
    pub fn has_dominant_label(&self) -> bool {
        self.chance_corrected.dominant_share >= DOMINANT_SHARE
            && self.chance_corrected.gwet_ac1.value.is_some()
    }
}

/// The Spearman-Brown formula, solved for the number of raters.
fn raters_needed(single: &Estimate) -> Estimate {
    let needed = |icc: Option<f64>| {
        icc.filter(|&icc| icc > 0.0).map_or(f64::NAN, |icc| {
            (TARGET / (1.0 - TARGET) * (1.0 - icc) / icc - ROUNDING).ceil().max(1.0)
        })
    };
    let reason = single
        .undefined
        .as_deref()
        .unwrap_or("the cases differ no more than chance, so no number of raters is enough");
    Estimate::or_undefined(needed(single.value), reason)
        .with_interval((needed(single.upper), needed(single.lower)), "from the ICC")
}

fn caveats(ratings: &Ratings, found: &Reliability) -> Vec<Caveat> {
    let icc = &found.icc;
    let mut caveats = Vec::new();
    let lone = ratings.spans.iter().filter(|span| span.len() == 1).count();
    if lone > 0 {
        let message = format!(
            "Alpha leaves out the cases that have only one score: {lone} of {}.",
            ratings.cases()
        );
        caveats.push(Caveat::new("lone_scores", message));
    }
    let (units, noun) = ratings
        .cluster
        .as_ref()
        .map_or((ratings.cases() - lone, "cases"), |cluster| (cluster.levels(), "clusters"));
    if units < FEW_UNITS {
        let message = format!(
            "With so few {noun} ({units}), the intervals are rough. Aim for {FEW_UNITS} or more."
        );
        caveats.push(Caveat::new("few_cases", message));
    }
    if found.has_dominant_label() {
        let message = format!(
            "One label takes {:.0}% of the ratings, so chance agreement is high and alpha is harsh. \
             Read it beside raw agreement and AC1.",
            100.0 * found.chance_corrected.dominant_share
        );
        caveats.push(Caveat::new("dominant_label", message));
    }
    if found.cronbach_alpha.value.is_some() && !ratings.is_complete() {
        let message = format!(
            "Cronbach's alpha uses only the {} cases that have no gaps.",
            cronbach::complete_cases(ratings).len()
        );
        caveats.push(Caveat::new("cronbach_complete_cases", message));
    }
    let (usable, resamples) = (icc.bootstrap.usable, icc.bootstrap.resamples);
    if icc.single.value.is_some() && 100 * usable < AMPLE_USABLE_PERCENT * resamples {
        let message = format!(
            "Only {usable} of {resamples} resamples had any variance, so the bootstrap intervals are rough."
        );
        caveats.push(Caveat::new("few_usable_resamples", message));
    }
    caveats
}
