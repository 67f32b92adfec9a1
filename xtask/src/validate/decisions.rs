//! False winners, wrong gates and the coverage of `compare`.

use aieval::Inference;
use aieval::benchmark::{Comparison, Trials, Verdict, compare};
use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::simulate::{Gaps, Recipe, Sample, Scale};

/// Every recipe has equal models.
pub(super) fn models() -> Vec<Scenario> {
    let design = |cases, models, more: &[(&'static str, usize)]| {
        Recipe::new(&[&[("case", cases), ("model", models)], more].concat(), 0.6)
            .effects(&[("case", 1.0), ("case:model", 0.5)])
    };
    let worded = |cases, models, prompts| {
        design(cases, models, &[("prompt", prompts)])
            .effects(&[("prompt", 0.3), ("model:prompt", 0.2)])
    };
    let crowd =
        Recipe::new(&[("case", 200), ("rater", 10), ("model", 2)], 0.6).gaps(Gaps::Sparse(2));
    let clustered = |clusters| {
        Recipe::new(&[("case", 10), ("model", 2), ("cluster", clusters)], 0.8)
            .nested("case", "cluster")
            .effects(&[("case:cluster", 1.0), ("cluster", 0.7), ("cluster:model", 0.3)])
    };
    let recipes = [
        ("2 models, 20 cases", design(20, 2, &[])),
        ("2 models, 20 skewed cases", design(20, 2, &[]).scale(Scale::Skewed)),
        ("2 models, 20 cases of 0 or 1", design(20, 2, &[]).scale(Scale::Binary)),
        (
            "10 models, 200 cases of 0 or 1, gaps",
            design(200, 10, &[]).scale(Scale::Binary).missing(0.2),
        ),
        ("2 models, 20 cases, 5 runs of 0 or 1", design(20, 2, &[("run", 5)]).scale(Scale::Binary)),
        ("2 models, 2 prompts", worded(100, 2, 2)),
        ("2 models, 3 prompts", worded(100, 2, 3)),
        ("2 models, 5 prompts", worded(100, 2, 5)),
        ("2 models, 5 prompts, 0 or 1, gaps", worded(200, 2, 5).scale(Scale::Binary).missing(0.2)),
        ("8 models, 3 prompts", worded(100, 8, 3)),
        (
            "2 models, 2 of 10 raters a case",
            crowd.effects(&[("case", 1.0), ("rater", 0.5), ("model:rater", 0.2)]),
        ),
        ("2 models, 6 clusters", clustered(6)),
        ("2 models, 20 clusters of 0 or 1, gaps", clustered(20).scale(Scale::Binary).missing(0.3)),
    ];
    let scenario = |(name, recipe): (&str, Recipe)| Scenario {
        name: name.into(),
        simulate: Box::new(move |rng, inference| equal_models(&recipe, rng, inference)),
    };
    recipes.map(scenario).into()
}

fn compared(sample: &Sample, inference: &Inference) -> Result<Comparison> {
    let factors = sample.factors();
    let named =
        |name| sample.names.iter().position(|known| *known == name).map(|index| &factors[index]);
    let model = named("model").unwrap_or(&factors[1]);
    let mut trials = Trials::new(model, &factors[0], &sample.scores)
        .baseline("0", 0.0)
        .clusters(named("cluster"));
    if let Some(levels) = named("prompt").or(named("rater")) {
        trials = trials.facet("facet", levels);
    }
    Ok(compare(&trials, inference)?)
}

fn equal_models(
    recipe: &Recipe,
    rng: &mut ChaCha8Rng,
    inference: &Inference,
) -> Result<Vec<Trial>> {
    let found = compared(&recipe.sample(rng), inference)?;
    let naive = found
        .pairs
        .iter()
        .any(|pair| pair.naive_p_adjusted.or(pair.p_adjusted).is_some_and(|p| p < 0.05));
    let mut trials = vec![
        Trial::new(
            "False winner",
            Bounds::FALSE_ALARMS,
            found.pairs.iter().any(|pair| pair.significant),
        ),
        Trial::new("False winner, naive test", Bounds::EXEMPT, naive),
        Trial::new("Gate fails", Bounds::FALSE_ALARMS, found.verdict == Some(Verdict::Fail)),
    ];
    trials.extend(found.models.values().filter_map(|model| {
        Trial::covers("Mean", "mean", Bounds::RESAMPLED, &model.mean, recipe.mean())
    }));
    trials.extend(found.pairs.iter().filter_map(|pair| {
        Trial::covers("Difference", "difference", Bounds::RESAMPLED, &pair.difference, 0.0)
    }));
    if recipe.factors[1].0 == "model" {
        let unequal = compared(&recipe.clone().sloped(0.5).sample(rng), inference)?;
        let winner = unequal.pairs.iter().any(|pair| pair.significant);
        trials.push(Trial::new("Power", Bounds::EXEMPT, winner));
    }
    Ok(trials)
}
