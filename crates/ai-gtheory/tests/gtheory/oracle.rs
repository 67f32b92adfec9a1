//! Both solvers against lme4.

use std::collections::BTreeSet;

use ai_gtheory::{GStudy, Interactions, Solver};
use serde_json::{Value, from_value};

use crate::data::Data;

fn data_of(case: &Value) -> Data {
    let names: Vec<String> = from_value(case["factors"].clone()).unwrap();
    let columns: Vec<Vec<u32>> =
        names.iter().map(|name| from_value(case["data"][name].clone()).unwrap()).collect();
    let scores: Vec<f64> = from_value(case["data"]["score"].clone()).unwrap();
    let rows = scores
        .iter()
        .enumerate()
        .map(|(row, &score)| (columns.iter().map(|column| column[row]).collect(), score));
    Data { names, rows: rows.collect() }
}

fn faults(study: &GStudy, data: &Data, lme4: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    let excess = study.deviance.unwrap() - lme4["deviance"].as_f64().unwrap();
    if !study.converged || excess.abs() > 1e-6 {
        faults.push(format!(
            "the deviance is {excess:e} above lme4's; converged: {}",
            study.converged
        ));
    }
    let variances = lme4["variances"].as_object().unwrap();
    assert_eq!(variances.len(), study.components.len());
    let parts = |term: &str| term.split(':').map(str::to_owned).collect::<BTreeSet<_>>();
    for (term, wanted) in variances {
        let (_, found) =
            study.components.iter().find(|(name, _)| parts(name) == parts(term)).unwrap();
        let (found, wanted) = (found.variance.value.unwrap(), wanted.as_f64().unwrap());
        if (found - wanted).abs() > 1e-5 * (1.0 + wanted) {
            faults.push(format!("{term} is {found}, not {wanted}"));
        }
    }
    // lme4's are in the order in which the objects first appear.
    let mut scores = study.scores.clone();
    let first_row = |object: u32| data.rows.iter().position(|(cell, _)| cell[0] == object);
    scores.sort_by_cached_key(|score| first_row(score.object.parse().unwrap()));
    for (found, wanted) in scores.iter().zip(lme4["shrunken"].as_array().unwrap()) {
        if (found.shrunken - wanted.as_f64().unwrap()).abs() > 1e-5 {
            faults.push(format!("a shrunken score is {}, not {wanted}", found.shrunken));
        }
    }
    faults
}

#[test]
fn both_solvers_match_lme4() {
    let fixture: Value =
        serde_json::from_str(include_str!("../../../../fixtures/gstudy.json")).unwrap();
    let cases = fixture["cases"].as_array().unwrap();
    assert!(cases.len() >= 30);
    let mut all = Vec::new();
    for case in cases {
        let interactions: Interactions = from_value(case["interactions"].clone()).unwrap();
        let data = data_of(case);
        // The grid solver is right on a crowd too, but far too slow to be chosen.
        let crowd = data.rows.iter().any(|(cell, _)| cell[1] > 100);
        for solver in [Solver::Sparse, Solver::Grid]
            .into_iter()
            .filter(|&solver| solver == Solver::Sparse || !crowd)
        {
            let study = data.try_fit(|design| {
                let design = design.interactions(interactions).solver(solver);
                if data.names[1] == "document" { design.grouping("document") } else { design }
            });
            all.extend(
                faults(&study.unwrap(), &data, &case["lme4"])
                    .iter()
                    .map(|fault| format!("{} by {solver:?}: {fault}", case["name"])),
            );
        }
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}
