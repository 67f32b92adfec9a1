use aieval::Inference;
use aieval::reliability::{Level, Ratings, reliability};
use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::simulate::{Gaps, Recipe, Scale};

pub(super) fn scenarios() -> Vec<Scenario> {
    let panel = |cases, raters| Recipe::panel(cases, raters).scale(Scale::Decimals(6));
    let clustered = Recipe::new(&[("case", 10), ("rater", 3), ("cluster", 20)], 0.8)
        .nested("case", "cluster")
        .effects(&[("cluster", 0.8), ("case:cluster", 0.6), ("rater", 0.4)]);
    let recipes = [
        ("20 cases × 3 raters", panel(20, 3)),
        ("100 cases × 2 raters", panel(100, 2)),
        ("1,600 cases × 3 raters", panel(1600, 3)),
        ("50 cases × 8 raters", panel(50, 8)),
        ("100 cases × 3 raters, pass or fail", panel(100, 3).scale(Scale::Binary)),
        ("20 clusters of 10 cases × 3 raters", clustered),
        ("2,100 cases, each seen by 4 of 2,200 raters", panel(2100, 2200).gaps(Gaps::Sparse(4))),
    ];
    let scenario = |(name, recipe): (&str, Recipe)| Scenario {
        name: name.into(),
        simulate: Box::new(move |rng, inference| trials(&recipe, rng, inference)),
    };
    recipes.map(scenario).into()
}

fn trials(recipe: &Recipe, rng: &mut ChaCha8Rng, inference: &Inference) -> Result<Vec<Trial>> {
    let mut analyse = |recipe: &Recipe| {
        let sample = recipe.sample(rng);
        let factors = sample.factors();
        let ratings =
            Ratings::new(&factors[0], &factors[1], &sample.scores)?.clusters(factors.get(2))?;
        reliability(&ratings, Level::Interval, None, inference)
    };
    let correlation = |recipe: &Recipe| {
        let total: f64 = recipe.effects.iter().map(|(_, deviation)| deviation * deviation).sum();
        let latent = 1.0 - (recipe.variance("rater") + recipe.variance("residual")) / total;
        if matches!(recipe.scale, Scale::Binary) {
            latent.asin() / std::f64::consts::FRAC_PI_2
        } else {
            latent
        }
    };
    // Alpha's interval is for the raters at hand, so its truth needs raters who are alike.
    let mut alike = recipe.clone();
    alike.effects.retain(|(term, _)| term != "rater");
    let (icc, with_alike) = (analyse(recipe)?.icc, analyse(&alike)?);
    let trials = [
        Trial::covers("ICC(2,1)", "ICC(2,1)", Bounds::RESAMPLED, &icc.single, correlation(recipe)),
        Trial::covers(
            "McGraw-Wong",
            "McGraw-Wong",
            Bounds::EXEMPT,
            &icc.mcgraw_wong.single,
            correlation(recipe),
        ),
        Trial::covers("Alpha", "alpha", Bounds::RESAMPLED, &with_alike.alpha, correlation(&alike)),
        Trial::covers(
            "ICC bootstrap",
            "ICC bootstrap",
            Bounds::RESAMPLED,
            &with_alike.icc.bootstrap.forms.single,
            correlation(&alike),
        ),
    ];
    Ok(trials.into_iter().flatten().collect())
}
