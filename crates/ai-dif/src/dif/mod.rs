//! Differential functioning of ratings.

mod brant;
mod cases;
mod cluster_test;
mod curves;
mod instrumented;
mod mantel_haenszel;
mod matched;
mod panel;
mod raters;
mod screen;

use ai_core::{Caveat, Inference, holm};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::cases::{Cases, MOST_CATEGORIES};
pub use self::curves::QualityBin;
pub use self::mantel_haenszel::MantelHaenszel;
use self::matched::Matched;
pub use self::matched::Overlap;
pub use self::panel::Panel;
pub use self::raters::RaterBias;
pub use self::screen::{Class, Resampling, Screen, Side};
use crate::error::quoted;
use crate::{Error, Wald, reference_group};

/// Whether any group is scored differently at equal quality.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dif {
    /// What `flagged` rests on.
    pub basis: Basis,
    /// Whether any contrast is flagged.
    pub flagged: bool,
    /// Reasons to read the result with care. They name any group that could not be compared.
    pub caveats: Vec<Caveat>,
    /// Each other group against the reference.
    pub contrasts: Vec<Contrast>,
    /// Each group's mean score along the scale of quality.
    #[serde(default)]
    pub curves: IndexMap<String, Vec<QualityBin>>,
}

/// The test behind a flag. Each holds its error rate when the groups truly differ in quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// With rest scores: whether some rater is biased against the others.
    Raters,
    /// With one outside conditioner, taken as exact: a test on clusters.
    ClusterTest,
    /// With several outside ratings of quality: a test that allows for their noise.
    Instrumented,
}

/// One group against the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The group under study.
    pub focal: String,
    /// The group that it is compared with.
    pub reference: String,
    /// The verdict.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The classical screen, for the size and direction of the effect.
    #[serde(flatten)]
    pub screen: Screen,

    /// For scores of two values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mantel_haenszel: Option<MantelHaenszel>,
    /// Each rater against the others; empty with fewer than three.
    pub raters: IndexMap<String, RaterBias>,
}

/// The outcome of the test named by [`Dif::basis`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether bias was found.
    pub flagged: bool,
    /// Whether the test could be run. If not, `flagged` is false and clears nobody.
    pub tested: bool,
    /// The p-value, adjusted for every rater and contrast tried.
    pub p_adjusted: Option<f64>,
    /// The independent units in the reference group and in the focal group.
    pub clusters: [usize; 2],
    /// With several outside ratings, the focal group's extra score at equal quality.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instrumented_gap: Option<Wald>,
}

/// Tests whether each group is scored differently from the reference at equal quality.
///
/// With raters alone, only a rater who differs from the others can be found, and that takes three:
/// a bias that the whole panel shares looks just like a gap in quality. The screen matches
/// `MASS::polr` and metajudge, and Mantel-Haenszel matches R; see `fixtures/dif.json`.
///
/// # Errors
///
/// Fails if a case is in two groups or clusters, if a rater scored a case twice, or if no two
/// groups have varying scores and something to match them on.
pub fn dif(panel: &Panel, inference: &Inference) -> Result<Dif, Error> {
    let all = Cases::new(panel)?;
    let (reference, focals) = choose_groups(panel)?;
    let basis =
        [Basis::Raters, Basis::ClusterTest, Basis::Instrumented][panel.conditioners.len().min(2)];
    let compare =
        |&focal: &usize| contrast(&all, panel, basis, [reference, focal], focals.len(), inference);
    let (mut contrasts, mut not_compared) = (Vec::new(), Vec::new());
    for (outcome, &focal) in
        focals.par_iter().map(compare).collect::<Vec<_>>().into_iter().zip(&focals)
    {
        match outcome {
            Ok(contrast) => contrasts.push(contrast),
            Err(reason) => not_compared.push((focal, reason.to_owned())),
        }
    }
    if contrasts.is_empty() {
        return Err(Error::TooLittleData(not_compared.swap_remove(0).1));
    }
    if basis != Basis::Raters {
        let p_values: Vec<f64> = contrasts
            .iter()
            .map(|contrast| contrast.verdict.p_adjusted.unwrap_or(f64::NAN))
            .collect();
        contrasts.iter_mut().zip(holm(&p_values)).for_each(|(contrast, p)| {
            contrast.verdict.p_adjusted = Some(p).filter(|p| !p.is_nan())
        });
    }
    for Contrast { verdict, .. } in &mut contrasts {
        verdict.flagged =
            verdict.p_adjusted.is_some_and(|p| p < 2.0 * inference.confidence().tail());
    }
    let flagged = contrasts.iter().any(|contrast| contrast.verdict.flagged);
    let mut caveats = caveats(&all, basis, &contrasts);
    for (group, reason) in not_compared {
        let message = format!("{} was not compared: {reason}.", quoted(&panel.group.label(group)));
        caveats.push(Caveat::new("group_not_compared", message));
    }
    let curves = panel.group.keyed(curves::by_group(&all, inference.confidence()));
    Ok(Dif { basis, flagged, caveats, contrasts, curves })
}

fn choose_groups(panel: &Panel) -> Result<(usize, Vec<usize>), Error> {
    let groups = 0..panel.group.levels();
    if groups.len() < 2 {
        return Err(Error::TooLittleData(format!(
            "a comparison needs at least two groups, and the data has {}",
            groups.len()
        )));
    }
    let level_of = |label: Option<&str>| label.map(|label| panel.group.level_of(label)).transpose();
    let (reference, focal) = (level_of(panel.reference)?, level_of(panel.focal)?);
    if focal.is_some() && focal == reference {
        return Err(Error::Invalid(
            "the focal and the reference group must be two different groups of the data".into(),
        ));
    }
    if panel.strata.is_some_and(|strata| !(2..=10_000).contains(&strata)) {
        return Err(Error::Invalid("give from 2 to 10000 strata".into()));
    }
    let reference = reference.unwrap_or_else(|| {
        let group_of_each_case = panel.group.take(&panel.case.first_rows());
        reference_group(&group_of_each_case, focal)
    });
    let focals = match focal {
        Some(focal) => vec![focal],
        None => groups.filter(|&group| group != reference).collect(),
    };
    Ok((reference, focals))
}

fn contrast(
    all: &Cases,
    panel: &Panel,
    basis: Basis,
    [reference, focal]: [usize; 2],
    contrasts: usize,
    inference: &Inference,
) -> Result<Contrast, &'static str> {
    let (pair, confidence) = (all.pair(reference, focal), inference.confidence());
    let matched = Matched::new(all, &pair);
    let clusters = [false, true].map(|side| matched.clusters(side));
    if clusters.contains(&0) {
        return Err(
            "a group has nothing to be matched on: each case needs a second rater, or a conditioner",
        );
    }
    if matched.categories < 2 {
        return Err("every score is the same, so there is no difference to test");
    }
    let fits =
        screen::fit_nested(&matched).ok_or("the proportional-odds model did not converge")?;
    let (screen, raters) = rayon::join(
        || screen::screen(&matched, &fits, inference),
        || {
            if all.raters > 2 {
                raters::test(all, &pair, contrasts, confidence)
            } else {
                Vec::new()
            }
        },
    );
    let instrumented_gap = (basis == Basis::Instrumented)
        .then(|| raters::against_conditioners(all, &pair, confidence));
    let p = match basis {
        Basis::Raters => raters.iter().filter_map(|rater| rater.p_adjusted).reduce(f64::min),
        Basis::ClusterTest => {
            cluster_test::p_value(&matched, inference).filter(|_| !clusters.contains(&1))
        }
        Basis::Instrumented => instrumented_gap.as_ref().and_then(|gap| gap.p),
    };
    Ok(Contrast {
        focal: panel.group.label(focal).into_owned(),
        reference: panel.group.label(reference).into_owned(),
        verdict: Verdict {
            flagged: false,
            tested: p.is_some(),
            p_adjusted: p,
            clusters,
            instrumented_gap,
        },
        screen,
        raters: panel.rater.map(|rater| rater.keyed(raters)).unwrap_or_default(),
        mantel_haenszel: (all.distinct_scores == 2)
            .then(|| mantel_haenszel::test(all, &pair, panel.strata, confidence)),
    })
}

fn caveats(all: &Cases, basis: Basis, contrasts: &[Contrast]) -> Vec<Caveat> {
    let any = |holds: fn(&Contrast) -> bool| contrasts.iter().any(holds);
    let unmatched = all.quality.iter().filter(|quality| !quality.is_finite()).count();
    let candidates = [
        (basis == Basis::Raters, "shared_bias_unseen", "A bias that all the raters share looks just like a gap in quality, so a panel cannot reveal it.".to_owned()),
        (
            basis == Basis::ClusterTest && any(|contrast| contrast.verdict.flagged && contrast.screen.overlap.quality_gap.value.is_some_and(|gap| gap.abs() > 0.2)),
            "conditioner_taken_as_exact",
            "The groups differ in quality, and the conditioner is taken as exact. If it is noisy, some of that gap passes for bias: give its separate ratings.".into(),
        ),
        (unmatched > 0, "unmatched_ratings", format!("Scores with nothing to be matched on are left out: {unmatched} of {}.", all.score.len())),
        (
            all.distinct_scores > MOST_CATEGORIES,
            "binned_scores",
            format!("The scores have {} distinct values, so the ordinal model takes them in {MOST_CATEGORIES} bins of about equal size.", all.distinct_scores),
        ),
        (
            any(|contrast| contrast.screen.separation),
            "separation",
            "The data shows separation: some scores are predicted perfectly, so odds ratios can be infinite. The tests still stand.".into(),
        ),
        (any(|contrast| contrast.screen.overlap.share < 0.8), "poor_overlap", "The groups cover different ranges of quality, so part of the comparison is extrapolation.".into()),
        (
            any(|contrast| contrast.screen.brant.is_some_and(|brant| brant.p < 0.001)),
            "odds_not_proportional",
            "Effects differ between the steps of the scale (Brant test), so the odds ratio is an average over them.".into(),
        ),
        (any(|contrast| contrast.verdict.clusters.iter().any(|&count| count < 10)), "few_clusters", "A group has under 10 independent units, so only a large bias could be found.".into()),
        (
            any(|contrast| 10 * contrast.screen.bootstrap.usable < 9 * contrast.screen.bootstrap.resamples),
            "few_usable_resamples",
            "Over a tenth of the resamples could not be fitted, so the intervals are rough.".into(),
        ),
    ];
    candidates
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, code, message)| Caveat::new(code, message))
        .collect()
}
