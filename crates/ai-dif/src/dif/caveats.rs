//! Reasons to read a test of differential functioning with care.

use ai_core::Caveat;

use super::cases::{Cases, MOST_CATEGORIES};
use super::result::{Basis, Contrast};

/// From this gap in quality, in standard deviations, a noisy conditioner can cause a flag.
const NOTABLE_QUALITY_GAP: f64 = 0.2;
/// The share of ratings that should lie where both groups reach.
const GOOD_OVERLAP: f64 = 0.8;
/// Brant's test treats ratings as independent, so only a very small p-value counts.
const BRANT_LEVEL: f64 = 0.001;
const FEW_CLUSTERS: usize = 10;

pub(super) fn caveats(all: &Cases, basis: Basis, contrasts: &[Contrast]) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let mut add = |code: &str, message: &str| caveats.push(Caveat::new(code, message));
    let any = |holds: fn(&Contrast) -> bool| contrasts.iter().any(holds);
    if basis == Basis::Raters {
        add(
            "shared_bias_unseen",
            "A bias that all the raters share looks just like a gap in quality, so a panel cannot \
             reveal it.",
        );
    }
    if basis == Basis::ClusterTest && any(is_flagged_across_a_quality_gap) {
        add(
            "conditioner_taken_as_exact",
            "The groups differ in quality, and the conditioner is taken as exact. If it is noisy, \
             some of that gap passes for bias: give its separate ratings.",
        );
    }
    let unmatched = all.quality.iter().filter(|quality| !quality.is_finite()).count();
    if unmatched > 0 {
        let scores = all.score.len();
        let message =
            format!("Scores with nothing to be matched on are left out: {unmatched} of {scores}.");
        add("unmatched_ratings", &message);
    }
    if all.distinct_scores > MOST_CATEGORIES {
        let message = format!(
            "The scores have {} distinct values, so the ordinal model takes them in \
             {MOST_CATEGORIES} bins of about equal size.",
            all.distinct_scores
        );
        add("binned_scores", &message);
    }
    if any(|contrast| contrast.screen.separation) {
        add(
            "separation",
            "The data shows separation: some scores are predicted perfectly, so odds ratios can be \
             infinite. The tests still stand.",
        );
    }
    if any(|contrast| contrast.screen.overlap.share < GOOD_OVERLAP) {
        add(
            "poor_overlap",
            "The groups cover different ranges of quality, so part of the comparison is \
             extrapolation.",
        );
    }
    if any(|contrast| contrast.screen.brant.is_some_and(|brant| brant.p < BRANT_LEVEL)) {
        add(
            "odds_not_proportional",
            "Effects differ between the steps of the scale (Brant test), so the odds ratio is an \
             average over them.",
        );
    }
    if any(|contrast| contrast.verdict.clusters.iter().any(|&count| count < FEW_CLUSTERS)) {
        let message = format!(
            "A group has under {FEW_CLUSTERS} independent units, so only a large bias could be \
             found."
        );
        add("few_clusters", &message);
    }
    if any(lost_over_a_tenth_of_resamples) {
        add(
            "few_usable_resamples",
            "Over a tenth of the resamples could not be fitted, so the intervals are rough.",
        );
    }
    caveats
}

fn is_flagged_across_a_quality_gap(contrast: &Contrast) -> bool {
    let gap = contrast.screen.overlap.quality_gap.value;
    contrast.verdict.flagged && gap.is_some_and(|gap| gap.abs() > NOTABLE_QUALITY_GAP)
}

fn lost_over_a_tenth_of_resamples(contrast: &Contrast) -> bool {
    let bootstrap = contrast.screen.bootstrap;
    10 * (bootstrap.resamples - bootstrap.usable) > bootstrap.resamples
}
