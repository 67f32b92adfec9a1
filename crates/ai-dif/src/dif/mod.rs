//! Differential functioning of ratings.

mod brant;
mod cases;
mod caveats;
mod cluster_test;
mod curves;
mod instrumented;
mod mantel_haenszel;
mod matched;
mod nested;
mod panel;
mod raters;
mod resample;
mod result;
mod screen;

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use ai_core::{Caveat, Inference, control, holm};
use rayon::prelude::*;

use self::cases::Cases;
pub use self::curves::QualityBin;
pub use self::mantel_haenszel::MantelHaenszel;
use self::matched::Matched;
pub use self::matched::Overlap;
use self::nested::Nested;
pub use self::panel::Panel;
pub use self::raters::RaterBias;
pub use self::result::{Basis, Contrast, Dif, Verdict};
pub use self::screen::{Class, Resampling, Screen, Side};
use crate::error::quoted;
use crate::test::significance_level;
use crate::{Error, reference_group};

const STRATA: RangeInclusive<usize> = 2..=10_000;

/// Tests whether each group is scored differently from the reference at equal quality.
///
/// With raters alone, only a rater who differs from the others can be found, and that takes three:
/// a bias that the whole panel shares looks just like a gap in quality. The screen matches
/// `MASS::polr` and metajudge, and Mantel-Haenszel matches R; see `fixtures/dif.json`.
///
/// # Errors
///
/// Fails if a case is in two groups or clusters, if a rater scored a case twice, or if no two
/// groups have varying scores and something to match them on. Fails too on a label that is not a
/// group's.
///
/// # Example
///
/// ```
/// use ai_dif::{Factor, Inference, Panel, dif};
///
/// // At equal quality, French answers mostly get a point less.
/// let case = Factor::from_labels(0..120);
/// let language = Factor::from_labels((0..120).map(|case| ["en", "fr"][case % 2]));
/// let quality: Vec<f64> = (0..120).map(|case| f64::from(case / 2 % 4)).collect();
/// let penalty = |case: usize| f64::from(case % 2 == 1) - f64::from(case % 5 == 0);
/// let scores: Vec<f64> = (0..120).map(|case| quality[case] - penalty(case)).collect();
/// let panel = Panel::new(&case, &language, &scores).conditioner(&quality).reference("en");
/// let found = dif(&panel, &Inference::default())?;
/// assert!(found.flagged && found.contrasts[0].focal == "fr");
/// # Ok::<(), ai_dif::Error>(())
/// ```
pub fn dif(panel: &Panel, inference: &Inference) -> Result<Dif, Error> {
    let all = Cases::new(panel)?;
    let (reference, focals) = choose_groups(panel)?;
    let basis = match panel.conditioners.len() {
        0 => Basis::Raters,
        1 => Basis::ClusterTest,
        _ => Basis::Instrumented,
    };
    let done = AtomicUsize::new(0);
    let compare = |&focal: &usize| {
        let outcome = contrast(&all, panel, basis, [reference, focal], focals.len(), inference);
        control::report("comparing groups", done.fetch_add(1, Ordering::Relaxed) + 1);
        outcome
    };
    let outcomes: Vec<_> = focals.par_iter().map(compare).collect();
    let (mut contrasts, mut not_compared) = (Vec::new(), Vec::new());
    for (outcome, &focal) in outcomes.into_iter().zip(&focals) {
        match outcome {
            Ok(contrast) => contrasts.push(contrast),
            Err(reason) => not_compared.push((focal, reason)),
        }
    }
    if contrasts.is_empty() {
        let (_, reason) = not_compared[0];
        return Err(Error::TooLittleData(reason.to_owned()));
    }
    // Each rater's test has allowed for the number of contrasts already.
    if basis != Basis::Raters {
        adjust_over_contrasts(&mut contrasts);
    }
    let level = significance_level(inference.confidence());
    for Contrast { verdict, .. } in &mut contrasts {
        verdict.flagged = verdict.p_adjusted.is_some_and(|p| p < level);
    }
    let flagged = contrasts.iter().any(|contrast| contrast.verdict.flagged);
    let mut caveats = caveats::caveats(&all, basis, &contrasts);
    for (group, reason) in not_compared {
        let message = format!("{} was not compared: {reason}.", quoted(&panel.group.label(group)));
        caveats.push(Caveat::new("group_not_compared", message));
    }
    let curves = panel.group.keyed(curves::by_group(&all, inference.confidence()));
    Ok(Dif { basis, flagged, caveats, contrasts, curves })
}

fn adjust_over_contrasts(contrasts: &mut [Contrast]) {
    let p_values: Vec<f64> =
        contrasts.iter().map(|contrast| contrast.verdict.p_adjusted.unwrap_or(f64::NAN)).collect();
    for (contrast, p) in contrasts.iter_mut().zip(holm(&p_values)) {
        contrast.verdict.p_adjusted = (!p.is_nan()).then_some(p);
    }
}

/// The levels of the reference group and of those to compare with it.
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
    if panel.strata.is_some_and(|strata| !STRATA.contains(&strata)) {
        let (fewest, most) = STRATA.into_inner();
        return Err(Error::Invalid(format!("give from {fewest} to {most} strata")));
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

/// One of so many `contrasts`, not yet flagged, or the reason why it cannot be made.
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
    let fits = Nested::fit(&matched).ok_or("the proportional-odds model did not converge")?;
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
        Basis::ClusterTest if clusters.contains(&1) => None,
        Basis::ClusterTest => cluster_test::p_value(&matched, inference),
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
