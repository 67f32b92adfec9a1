//! False alarms of the calibration and fairness tests, and coverage of their intervals.

use ai_core::random::stream;
use aieval::calibration::{Binning, Calibration, Direction, Predictions, calibration};
use aieval::dif::{Outcomes, fairness};
use aieval::{Factor, Inference};
use anyhow::Result;
use rand_chacha::ChaCha8Rng;

use super::{Bounds, Scenario, Trial};
use crate::predicted::{Classifier, Predicted};

fn calibrate(found: &Predicted, inference: &Inference) -> Result<Calibration> {
    let cluster = Factor::from_codes(found.cluster.clone());
    let predictions = Predictions::new(&found.outcome, &found.confidence)?.clusters(&cluster)?;
    Ok(calibration(&predictions, Binning::default(), inference)?)
}

fn has_gap(found: &Predicted, decisions: &[bool], inference: &Inference) -> Result<bool> {
    let outcome: Vec<f64> = found.outcome.iter().map(|&hit| hit.into()).collect();
    let [group, cluster] =
        [&found.group, &found.cluster].map(|codes| Factor::from_codes(codes.clone()));
    let data = Outcomes::new(&group).outcome(&outcome).predicted(decisions).clusters(&cluster);
    let gaps = fairness(&data, inference)?;
    Ok([gaps.selection_gap, gaps.tpr_gap, gaps.fpr_gap]
        .iter()
        .any(|gap| gap.p_adjusted.is_some_and(|p| p < 0.05)))
}

pub(super) fn scenarios() -> Vec<Scenario> {
    let usual = Classifier::default();
    let recipes = [
        ("100 predictions", Classifier { rows: 100, ..usual }),
        ("1,000 predictions", Classifier { rows: 1000, ..usual }),
        ("1,000 predictions in 200 clusters", Classifier { rows: 1000, cluster_size: 5, ..usual }),
    ];
    let scenario = |(name, calibrated): (&str, Classifier)| {
        let sharp = Classifier { sharpness: 1.6, ..calibrated };
        let population = Classifier { rows: 1_000_000, cluster_size: 1, ..sharp };
        let truth = calibrate(&population.sample(&mut stream(8, 0)), &Inference::default());
        let simulate = move |rng: &mut ChaCha8Rng, inference: &Inference| {
            let truth = truth.as_ref().map_err(|error| anyhow::anyhow!("{error}"))?;
            let fair = calibrated.sample(rng);
            let miscalibrated = calibrate(&fair, inference)?.direction != Direction::None;
            let unfair = has_gap(&fair, &fair.decisions(), inference)?;
            let alarms =
                [("False alarms: calibration", miscalibrated), ("False alarms: gaps", unfair)]
                    .map(|(family, hit)| Trial::new(family, Bounds::FALSE_ALARMS, hit));
            let found = calibrate(&sharp.sample(rng), inference)?;
            let intervals = [
                ("ECE", &found.binned.ece, &truth.binned.ece),
                ("Brier", &found.brier, &truth.brier),
                ("AUROC", &found.auroc, &truth.auroc),
            ];
            let covered = intervals.into_iter().filter_map(|(name, found, truth)| {
                Trial::covers(name, name, Bounds::RESAMPLED, found, truth.value?)
            });
            let bars = fair.group.iter().map(|&group| if group == 0 { 0.7 } else { 0.5 });
            let harsher = Vec::from_iter(
                fair.confidence.iter().zip(bars).map(|(&stated, bar)| stated >= bar),
            );
            let power = [
                ("Power: calibration", found.direction != Direction::None),
                ("Power: gaps", has_gap(&fair, &harsher, inference)?),
            ]
            .map(|(family, hit)| Trial::new(family, Bounds::EXEMPT, hit));
            Ok(covered.chain(alarms).chain(power).collect())
        };
        Scenario { name: name.into(), simulate: Box::new(simulate) }
    };
    recipes.map(scenario).into()
}
