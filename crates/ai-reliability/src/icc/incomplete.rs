//! ICCs for a panel with gaps: ICC(2,1) is Phi for one rater, and ICC(2,k) is Phi as observed.

use ai_core::{Estimate, Inference};
use ai_gtheory::{Design, Plan, dstudy, gstudy};

use super::Icc;
use crate::Ratings;

pub(super) fn with_reml(classical: Icc, ratings: &Ratings, inference: &Inference) -> Icc {
    let scores: Vec<f64> =
        ratings.value.iter().map(|&code| ratings.values[code as usize]).collect();
    let design = Design::new("case", &ratings.case).facet("rater", &ratings.rater);
    let mut forms = fit(&scores, &design, inference);
    if let Some(cluster) = &ratings.cluster {
        // The estimates stay those of the two-way model; only their limits allow for clusters.
        let cluster = cluster.take(ratings.case.codes());
        let clustered =
            fit(&scores, &design.facet("cluster", &cluster).grouping("cluster"), inference);
        for (form, clustered) in forms.iter_mut().zip(clustered) {
            if let Some(interval) = clustered.interval() {
                *form =
                    form.clone().with_interval(interval, "MOVER, with clusters").covering_value();
            }
        }
    }
    let [single, average] = forms;
    Icc { single, average, ..classical }
}

fn fit(scores: &[f64], design: &Design, inference: &Inference) -> [Estimate; 2] {
    let undefined = |reason: &str| [Estimate::undefined(reason), Estimate::undefined(reason)];
    let study = match gstudy(scores, design, inference) {
        Ok(study) if study.converged => study,
        Ok(_) => return undefined("the REML fit did not converge"),
        Err(error) => return undefined(&error.to_string()),
    };
    match dstudy(&study.model, &Plan::new().sizes("rater", [1]), inference) {
        Ok(mut one) => [one.projections.swap_remove(0).coefficients.phi, study.coefficients.phi],
        Err(error) => undefined(&error.to_string()),
    }
}
