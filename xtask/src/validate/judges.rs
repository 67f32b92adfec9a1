//! The verdicts and the coverage of `judge`.

use aieval::reliability::{Judge, Level, Panel, Ratings, judges};
use aieval::{Factor, Inference};
use anyhow::{Context, Result};
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::judged::{IS_HUMAN, Judged};
use crate::simulate::Scale;

pub(super) fn scenarios() -> Vec<Scenario> {
    let usual = Judged::default();
    let single = Judged { clusters: 400, cluster_size: 1, labelled: 30, ..usual };
    let panels = [
        ("20 of 100 clusters labelled", usual),
        ("8 of 100 clusters labelled", Judged { labelled: 8, ..usual }),
        ("20 of 100 clusters labelled, 0 or 1", Judged { scale: Scale::Binary, ..usual }),
        ("30 of 400 cases labelled", single),
        ("30 of 400 cases labelled, 0 or 1", Judged { scale: Scale::Binary, noise: 0.2, ..single }),
    ];
    let scenario = |(name, panel): (&str, Judged)| {
        let truth = Truth::of(panel);
        let simulate = move |rng: &mut ChaCha8Rng, inference: &Inference| {
            trials(panel, &truth, rng, inference)
        };
        Scenario { name: name.into(), simulate: Box::new(simulate) }
    };
    panels.map(scenario).into()
}

struct Truth {
    human_mean: f64,
    bias: f64,
}

impl Truth {
    /// From a sample so large that its own error does not count.
    fn of(panel: Judged) -> Self {
        let population = Judged { clusters: 200_000, cluster_size: 1, labelled: 200_000, ..panel };
        let population = population.sample(&mut ai_core::random::stream(8, 0));
        let mean_of = |human: bool| {
            let rows = population.scores.iter().zip(&population.levels[1]);
            let own = rows.filter(|(_, rater)| IS_HUMAN[**rater as usize] == human);
            ai_core::summary::mean(&Vec::from_iter(own.map(|(score, _)| *score)))
        };
        Self { human_mean: mean_of(true), bias: mean_of(false) - mean_of(true) }
    }
}

fn trials(
    panel: Judged,
    truth: &Truth,
    rng: &mut ChaCha8Rng,
    inference: &Inference,
) -> Result<Vec<Trial>> {
    let inference = &Inference::new(inference.confidence().level(), 100, 0)?;
    let judge = first_judge(panel, rng, inference)?;
    let guesser = first_judge(Judged { noise: 50.0, ..panel }, rng, inference)?;
    let close = first_judge(Judged { noise: 0.2, bias: 0.0, ..panel }, rng, inference)?;
    let mut trials = vec![
        Trial::new("A close judge is cleared", Bounds::EXEMPT, close.can_replace == Some(true)),
        Trial::new("A guesser is cleared", Bounds::FALSE_ALARMS, guesser.can_replace == Some(true)),
    ];
    trials.extend(Trial::covers("Bias", "Bias", Bounds::RESAMPLED, &judge.bias, truth.bias));
    if let Some(powered) = &judge.models[0].powered {
        let name = "Powered mean";
        trials.extend(Trial::covers(
            name,
            name,
            Bounds::CONSERVATIVE,
            &powered.mean,
            truth.human_mean,
        ));
    }
    Ok(trials)
}

fn first_judge(panel: Judged, rng: &mut ChaCha8Rng, inference: &Inference) -> Result<Judge> {
    let sample = panel.sample(rng);
    let [case, rater, cluster] =
        [0, 1, 2].map(|index| Factor::from_codes(sample.levels[index].clone()));
    let ratings = Ratings::new(&case, &rater, &sample.scores)?.clusters(&cluster)?;
    let labels: Vec<_> = rater.labels().collect();
    let humans = labels.iter().zip(IS_HUMAN).filter(|(_, is_human)| *is_human);
    let humans: Vec<&str> = humans.map(|(label, _)| label.as_ref()).collect();
    let found = judges(&Panel::new(&ratings, &humans, Level::Interval), inference)?;
    found.judges.into_values().next().context("the panel has no judge")
}
