//! False alarms and power of the flags. The groups always differ in quality by one SD.

use aieval::dif::{Error, Panel, Responses, ScoringOptions, dif, scoring_bias_from_responses};
use aieval::{Factor, Inference};
use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::grouped::{Exam, FIVE_POINTS, Judges};
use crate::simulate::normal;

/// Each panel has its number of outside ratings of quality: none, one exact, or several noisy.
pub(super) fn panels() -> Vec<Scenario> {
    let usual = Judges::default();
    let clustered = Judges { cluster_size: 50, ..usual };
    let (free, power) = (Bounds::EXEMPT, Bounds::POWER);
    let recipes = [
        ("3 raters, 400 cases a group", usual, 0, power),
        ("3 raters, 100 cases a group", Judges { cases_a_group: 100, ..usual }, 0, free),
        ("3 raters, 20 cases a group", Judges { cases_a_group: 20, ..usual }, 0, free),
        ("3 raters, 2,000 cases a group", Judges { cases_a_group: 2000, ..usual }, 0, power),
        ("3 raters, pass or fail", Judges { cuts: &[0.0], ..usual }, 0, free),
        (
            "5 raters, 20% missing",
            Judges { raters: 5, raters_a_case: 5, missing: 0.2, ..usual },
            0,
            power,
        ),
        ("4 of 12 raters a case", Judges { raters: 12, raters_a_case: 4, ..usual }, 0, free),
        ("3 raters, 8 clusters a group", clustered, 0, free),
        ("Exact conditioner", usual, 1, power),
        (
            "Exact conditioner, 2,000 cases a group",
            Judges { cases_a_group: 2000, ..usual },
            1,
            power,
        ),
        ("Exact conditioner, 20 cases a group", Judges { cases_a_group: 20, ..usual }, 1, free),
        ("Exact conditioner, 8 clusters a group", clustered, 1, free),
        ("Three noisy ratings as conditioner", usual, 3, power),
    ];
    let scenario = |(name, judges, outside, power): (&str, Judges, usize, Bounds)| {
        let biased = if outside > 0 {
            Judges { shared_bias: 1.0, ..judges }
        } else {
            Judges { first_bias: 1.0, ..judges }
        };
        let simulate = move |rng: &mut ChaCha8Rng, inference: &Inference| {
            let (alarm, screen) = flags(&judges, outside, rng, inference)?;
            let (found, _) = flags(&biased, outside, rng, inference)?;
            Ok(vec![
                Trial::new("False alarms", Bounds::FALSE_ALARMS, alarm),
                Trial::new("Power", power, found),
                Trial::new("False alarms of the screen", free, screen),
            ])
        };
        Scenario { name: name.into(), simulate: Box::new(simulate) }
    };
    recipes.map(scenario).into()
}

/// Whether the verdict fires, and whether the classical screen does.
fn flags(
    judges: &Judges,
    outside: usize,
    rng: &mut ChaCha8Rng,
    inference: &Inference,
) -> Result<(bool, bool)> {
    let judged = judges.sample(rng);
    let [case, rater, group, cluster] = judged.factors();
    let mut rating = |_| {
        let noise: Vec<f64> =
            (0..case.levels()).map(|_| if outside > 1 { 0.8 * normal(rng) } else { 0.0 }).collect();
        judged
            .quality
            .iter()
            .zip(case.codes())
            .map(|(quality, &case)| quality + noise[case as usize])
            .collect()
    };
    let ratings: Vec<Vec<f64>> = (0..outside).map(&mut rating).collect();
    let mut panel =
        Panel::new(&case, &group, &judged.scores).raters(&rater).clusters(&cluster).reference("0");
    for rating in &ratings {
        panel = panel.conditioner(rating);
    }
    // No flag rests on the bootstrap, so the fewest resamples do.
    let inference = Inference::new(inference.confidence().level(), 100, inference.seed())?;
    let found = dif(&panel, &inference)?;
    Ok((found.flagged, found.contrasts[0].screen.total.p < 0.05))
}

pub(super) fn responses() -> Vec<Scenario> {
    let usual = Exam::default();
    let recipes = [
        ("8 items, 400 people a group", usual, Bounds::POWER),
        ("8 items, 100 people a group", Exam { people_a_group: 100, ..usual }, Bounds::EXEMPT),
        (
            "The AI flips 10% of the labels",
            Exam { fresh: 0.0, random: 0.2, ..usual },
            Bounds::EXEMPT,
        ),
        (
            "The same, 2,000 people a group",
            Exam { fresh: 0.0, random: 0.2, people_a_group: 2000, ..usual },
            Bounds::POWER,
        ),
        ("One item has DIF under both scorers", Exam { true_dif: 0.8, ..usual }, Bounds::POWER),
        (
            "5 items on a five-point scale",
            Exam { cuts: FIVE_POINTS, items: 5, ..usual },
            Bounds::POWER,
        ),
    ];
    let scenario = |(name, exam, power): (&str, Exam, Bounds)| {
        let simulate = move |rng: &mut ChaCha8Rng, _: &Inference| {
            let runs = [
                ("False alarms", Bounds::FALSE_ALARMS, exam),
                ("Power, one item", power, Exam { first_bias: 1.0, ..exam }),
                ("Power, every item", power, Exam { shared_bias: 0.5, ..exam }),
            ];
            let trials = runs.into_iter().map(|(family, bounds, exam)| {
                Ok(verdict(&exam, rng)?.map(|flagged| Trial::new(family, bounds, flagged)))
            });
            trials.filter_map(Result::transpose).collect()
        };
        Scenario { name: name.into(), simulate: Box::new(simulate) }
    };
    recipes.map(scenario).into()
}

/// `None` if a calibration has no maximum, so that no verdict is given.
fn verdict(exam: &Exam, rng: &mut ChaCha8Rng) -> Result<Option<bool>> {
    let answered = exam.sample(rng);
    let (person, item) = (Factor::from_codes(answered.person), Factor::from_codes(answered.item));
    let responses =
        Responses::new(&person, &item, &answered.focal, &answered.human, &answered.machine);
    match scoring_bias_from_responses(responses, &ScoringOptions::default()) {
        Err(Error::TooLittleData(_)) => Ok(None),
        found => Ok(Some(found?.flagged)),
    }
}
