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
    let predictions = Predictions::clustered(&found.outcome, &found.confidence, &cluster)?;
    Ok(calibration(&predictions, Binning::default(), inference)?)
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
            let (outcome, decisions): (Vec<f64>, _) =
                (fair.outcome.iter().map(|&hit| hit.into()).collect(), fair.decisions());
            let [group, cluster] = [fair.group, fair.cluster].map(Factor::from_codes);
            let data =
                Outcomes::new(&group).outcome(&outcome).predicted(&decisions).clusters(&cluster);
            let gaps = fairness(&data, inference)?;
            let unfair = [gaps.selection_gap, gaps.tpr_gap, gaps.fpr_gap]
                .iter()
                .any(|gap| gap.p_adjusted.is_some_and(|p| p < 0.05));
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
            Ok(covered.chain(alarms).collect())
        };
        Scenario { name: name.into(), simulate: Box::new(simulate) }
    };
    recipes.map(scenario).into()
}
