use aieval::Inference;
use aieval::gtheory::{Design, FacetKind, Plan, dstudy, gstudy};
use anyhow::{Result, ensure};
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::simulate::{Gaps, MEAN, Recipe, Sample, Scale};

const CUT_ABOVE_MEAN: f64 = 1.0;

pub(super) fn scenarios() -> Vec<Scenario> {
    let two = |cases, raters| Recipe::panel(cases, raters).scale(Scale::Decimals(6));
    let three = |cases, prompts, runs| {
        Recipe::new(&[("case", cases), ("prompt", prompts), ("run", runs)], 0.6)
            .effects(&[("case", 1.0)])
    };
    let rich = |cases, prompts, runs| {
        three(cases, prompts, runs).effects(&[
            ("prompt", 0.6),
            ("run", 0.5),
            ("case:prompt", 0.5),
            ("case:run", 0.4),
            ("prompt:run", 0.3),
        ])
    };
    let models = Recipe::new(&[("model", 5), ("case", 60), ("prompt", 3)], 0.6).effects(&[
        ("model", 0.6),
        ("case", 1.0),
        ("prompt", 0.5),
        ("model:case", 0.5),
        ("model:prompt", 0.25),
        ("case:prompt", 0.4),
    ]);
    let nested = Recipe::new(&[("case", 30), ("task", 4), ("rater", 4)], 0.7)
        .nested("rater", "task")
        .effects(&[("case", 1.0), ("task", 0.6), ("task:rater", 0.4), ("case:task", 0.5)]);
    let four = Recipe::new(&[("case", 30), ("prompt", 3), ("judge", 3), ("run", 3)], 0.6);
    let terms = four.all_terms();
    let deviation =
        |term: &str| if term == "case" { 1.0 } else { 0.9 - 0.2 * term.split(':').count() as f64 };
    let four = four
        .effects(&terms.iter().map(|term| (term.as_str(), deviation(term))).collect::<Vec<_>>());
    let recipes = [
        ("20 cases × 3 raters", two(20, 3)),
        ("1,600 cases × 3 raters", two(1600, 3)),
        ("40 cases × 3 prompts × 2 runs", rich(40, 3, 2)),
        ("5 models × 60 cases × 3 prompts", models.clone()),
        ("30 cases × 4 raters in each of 4 tasks", nested.clone()),
        ("30 cases × 3 prompts × 3 judges × 3 runs", four),
        ("30 cases × 4 raters, 30% missing", two(30, 4).missing(0.3)),
        ("40 cases × 3 prompts × 3 runs, 20% missing", rich(40, 3, 3).missing(0.2)),
        ("40 cases × 4 prompts × 3 runs, 50% missing", rich(40, 4, 3).missing(0.5)),
        ("5 models × 60 cases × 3 prompts, 20% missing", models.missing(0.2)),
        ("30 cases × 2 to 4 raters in each of 4 tasks", nested.gaps(Gaps::Ragged)),
        ("200 cases, each seen by 3 of 40 raters", two(200, 40).gaps(Gaps::Sparse(3))),
        ("40 cases × 3 prompts × 3 runs, 5 zero components", three(40, 3, 3)),
        ("The same with 30% missing", three(40, 3, 3).missing(0.3)),
        (
            "30 cases × 3 raters, no case variance",
            Recipe::new(&[("case", 30), ("rater", 3)], 0.8).effects(&[("rater", 0.4)]),
        ),
        (
            "50 cases × 3 prompts × 4 models × 2 runs, 6 zero components",
            Recipe::eval([50, 3, 4, 2]),
        ),
        ("The same with 10% missing", Recipe::eval([50, 3, 4, 2]).missing(0.1)),
    ];
    let scenario = |(name, recipe): (&str, Recipe)| Scenario {
        name: name.into(),
        simulate: Box::new(move |rng, inference| trials(&recipe, rng, inference)),
    };
    recipes.map(scenario).into()
}

fn trials(recipe: &Recipe, rng: &mut ChaCha8Rng, inference: &Inference) -> Result<Vec<Trial>> {
    let sample = recipe.sample(rng);
    let factors = sample.factors();
    let facets = sample.names.iter().zip(&factors).skip(1);
    let design = facets
        .fold(Design::new(sample.names[0], &factors[0]), |design, (name, factor)| {
            design.facet(name, factor)
        });
    let study = gstudy(&sample.scores, &design.cutpoint(MEAN + CUT_ABOVE_MEAN), inference)?;
    ensure!(study.converged, "a fit did not converge");

    let at_boundary = recipe.all_terms().iter().any(|term| recipe.variance(term) == 0.0);
    let bounds = if at_boundary { Bounds::CONSERVATIVE } else { Bounds::INTERIOR };
    let mut trials = Vec::new();
    for (name, component) in &study.components {
        trials.extend(Trial::covers(
            "Components",
            name,
            bounds,
            &component.variance,
            recipe.variance(name),
        ));
    }
    let (g, phi, error) = truth(recipe, |facets| weights_as_sampled(&sample, facets));
    trials.extend(Trial::covers("G", "G", bounds, &study.coefficients.g, g));
    trials.extend(Trial::covers("Phi", "Phi", bounds, &study.coefficients.phi, phi));

    if let Some(estimate) = &study.coefficients.phi_lambda {
        let signal = recipe.variance(sample.names[0]) + CUT_ABOVE_MEAN.powi(2);
        trials.extend(Trial::covers(
            "Phi(λ)",
            "Phi(λ)",
            Bounds::CONSERVATIVE,
            estimate,
            signal / (signal + error),
        ));
    }

    let facets = study.model.facets();
    ensure!(
        facets.iter().all(|facet| facet.kind == FacetKind::Random),
        "a facet cannot be projected"
    );
    let plan = facets.iter().fold(Plan::new(), |plan, facet| plan.sizes(&facet.name, [1, 10]));
    for projection in dstudy(&study.model, &plan, inference)?.projections {
        let (g, phi, _) = truth(recipe, |involved| {
            let involved = facets.iter().filter(|facet| involved.contains(&facet.name.as_str()));
            let sizes = involved
                .map(|facet| (projection.sizes[&facet.name] as f64, facet.pool.unwrap_or(0.0)));
            sizes.fold((1.0, 1.0), |(own, shared), (size, pool)| {
                (own / size, shared / size.max(pool))
            })
        });
        let sizes: Vec<&u64> = projection.sizes.values().collect();
        trials.extend(Trial::covers(
            "Projections",
            &format!("G at {sizes:?}"),
            bounds,
            &projection.coefficients.g,
            g,
        ));
        trials.extend(Trial::covers(
            "Projections",
            &format!("Phi at {sizes:?}"),
            bounds,
            &projection.coefficients.phi,
            phi,
        ));
    }
    Ok(trials)
}

/// The true G, Phi and absolute error variance, given the weight that some facets' effects have in
/// one object's mean and the part of it that two objects share.
fn truth(recipe: &Recipe, weights: impl Fn(&[&str]) -> (f64, f64)) -> (f64, f64, f64) {
    let names: Vec<&str> = recipe.factors.iter().map(|(name, _)| *name).collect();
    let (mut relative, mut absolute) = (0.0, 0.0);
    for (term, deviation) in recipe.effects.iter().filter(|(term, _)| term != names[0]) {
        let parts: Vec<&str> =
            if term == "residual" { names.clone() } else { term.split(':').collect() };
        let (own, shared) =
            weights(&parts.iter().copied().filter(|part| *part != names[0]).collect::<Vec<_>>());
        absolute += deviation * deviation * own;
        relative +=
            deviation * deviation * if parts.contains(&names[0]) { own } else { own - shared };
    }
    let universe = recipe.variance(names[0]);
    (universe / (universe + relative), universe / (universe + absolute), absolute)
}

fn weights_as_sampled(sample: &Sample, facets: &[&str]) -> (f64, f64) {
    let factors = sample.factors();
    let involved = sample
        .names
        .iter()
        .zip(&factors)
        .filter(|(name, _)| facets.contains(name))
        .map(|(_, factor)| factor);
    let level = ai_core::Factor::cross_all(sample.scores.len(), involved);
    let (mut own, mut totals) = (0.0, vec![0.0; level.levels()]);
    for rows in factors[0].groups().iter() {
        let mut weights = vec![0.0; level.levels()];
        for &row in rows {
            weights[level.codes()[row as usize] as usize] += 1.0 / rows.len() as f64;
        }
        own += weights.iter().map(|weight| weight * weight).sum::<f64>();
        for (total, weight) in totals.iter_mut().zip(weights) {
            *total += weight;
        }
    }
    let objects = factors[0].levels() as f64;
    (
        own / objects,
        (totals.iter().map(|total| total * total).sum::<f64>() - own) / (objects * (objects - 1.0)),
    )
}
