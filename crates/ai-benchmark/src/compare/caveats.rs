//! Reasons to read a comparison with care.

use ai_core::Caveat;

use super::contrast::Contrast;
use super::grid::Grid;
use super::spread::Spread;
use super::trials::Trials;

/// The most models whose unscored attempts are listed.
const LISTED_MODELS: usize = 10;
/// A difference departs from that of two means if it does so by this share of its standard error.
const NOTICEABLE: f64 = 0.01;
/// A smaller standard error, in standard units, would make rounding noticeable.
const LEAST_SE: f64 = 1e-6;

pub(super) fn all(
    trials: &Trials,
    grid: &Grid,
    means: &[Spread],
    contrasts: &[Contrast],
    paired: bool,
) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    caveats.extend(unequal_footing(grid, means, contrasts, paired));
    caveats.extend(unscored_attempts(grid));
    for (name, facet) in &trials.random {
        if facet.levels() > 1 && means.len() > 1 && trials.model.parents_in(facet).is_ok() {
            let message = format!(
                "Each model has just one `{name}`, and not all the same one, so a difference may \
                 be that of `{name}`."
            );
            caveats.push(Caveat::new("confounded_facet", message));
        }
    }
    caveats
}

fn unequal_footing(
    grid: &Grid,
    means: &[Spread],
    contrasts: &[Contrast],
    paired: bool,
) -> Option<Caveat> {
    if !paired && means.len() > 1 {
        let message = "No two models share a case, so they are compared as separate samples. That \
                       is less precise, and fair only if their cases are alike. If a column does \
                       pair them, make it the case.";
        return Some(Caveat::new("unpaired", message));
    }
    let fewest = means.iter().map(|mean| mean.naive.cases() as usize).min().unwrap_or(0);
    if fewest < grid.cases {
        let message = format!(
            "The models cover different cases: one has only {fewest} of the {}. Each pair is \
             compared on the cases that it shares, so its difference need not equal that of the \
             two means.",
            grid.cases
        );
        return Some(Caveat::new("unequal_cases", message));
    }
    let departs = |pair: &Contrast| {
        let of_means = means[pair.a].value - means[pair.b].value;
        (pair.spread.value - of_means).abs() > NOTICEABLE * pair.spread.se().max(LEAST_SE)
    };
    let message = "The models met different prompts or raters. Each pair is compared on those \
                   that it shares, so its difference need not equal that of the two means.";
    contrasts.iter().any(departs).then(|| Caveat::new("unequal_conditions", message))
}

fn unscored_attempts(grid: &Grid) -> Option<Caveat> {
    let counts: Vec<String> = grid
        .names
        .iter()
        .zip(&grid.unscored)
        .filter(|(_, count)| **count > 0)
        .take(LISTED_MODELS)
        .map(|(name, count)| format!("{count} for `{name}`"))
        .collect();
    if counts.is_empty() {
        return None;
    }
    let message = format!(
        "Some attempts have no score: {}. They are left out, which flatters a model if they are \
         its failures.",
        counts.join(", ")
    );
    Some(Caveat::new("unscored_attempts", message))
}
