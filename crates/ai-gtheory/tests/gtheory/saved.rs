//! Results that are written as JSON and read back.

use std::fmt::Debug;

use ai_gtheory::{Coefficient, Error, Model, Plan, dstudy};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::data::{Data, quick};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Report<T> {
    #[serde(flatten)]
    result: T,
}

#[track_caller]
fn assert_round_trip<T: Debug + PartialEq + Serialize + DeserializeOwned>(result: T) {
    let report = Report { result };
    let json = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<T>(&json).unwrap(), report.result);
    assert_eq!(serde_json::from_str::<Report<T>>(&json).unwrap(), report);
}

fn plans() -> [Plan; 3] {
    [
        Plan::new().target(Coefficient::G, 0.9).cutpoint(0.5),
        Plan::new().budget(50.0).level_cost("prompt", 2.0),
        Plan::new().target(Coefficient::Phi, 0.999).at_most("prompt", 2),
    ]
}

#[test]
fn every_study_and_plan_reads_back_the_same() {
    let gappy = Data::crossed(&[12, 3, 2], 0.2, 1);
    let constant = gappy.clone().map(|_, score| *score = 1.0);
    let additive = gappy.clone().map(|cell, score| *score = f64::from(cell[0] + cell[1]));
    for data in [gappy, constant, additive] {
        let study = data.try_fit(|design| design.cutpoint(0.3)).unwrap();
        for plan in plans() {
            assert_round_trip(dstudy(&study.model, &plan, &quick()).unwrap());
        }
        assert_round_trip(study);
    }
}

/// The JSON pointer of everything within `value`.
fn places(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => (0..).map(|index| index.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let mut all = vec![at.to_owned()];
    for (key, child) in children {
        all.extend(places(child, &format!("{at}/{key}")));
    }
    all
}

fn saved_model() -> Value {
    serde_json::to_value(Data::crossed(&[12, 3, 2], 0.1, 3).fit().model).unwrap()
}

fn damaged(saved: &Value, place: &str, value: &Value) -> Option<Model> {
    let mut saved = saved.clone();
    *saved.pointer_mut(place).unwrap() = value.clone();
    serde_json::from_value(saved).ok()
}

#[test]
fn a_damaged_model_is_refused() {
    let faults = [
        ("/terms", json!([])),
        ("/facets", json!([])),
        ("/terms/0/divided_by", json!([99])),
        ("/terms/0/loadings", json!([])),
        ("/terms/1/collected_weight/0", json!(-1)),
        ("/facets/1/default_size", json!(u64::MAX)),
        ("/facets/0/size", json!(1e308)),
        ("/facets/0/pool", json!(-2)),
    ];
    let saved = saved_model();
    for (place, value) in faults {
        let found = dstudy(&damaged(&saved, place, &value).unwrap(), &Plan::new(), &quick());
        assert!(matches!(found, Err(Error::Invalid(_))), "{place}");
    }
}

#[test]
fn no_damage_makes_a_plan_panic() {
    let values = json!([0, -1, 1e-320, 1e308, u32::MAX, u64::MAX, [], "fixed", "constant", "case"]);
    // `model` is free, so its bound comes from the saved size.
    let plan =
        Plan::new().target(Coefficient::G, 0.9).budget(9.0).level_cost("prompt", 2.0).cutpoint(0.5);
    let saved = saved_model();
    for place in places(&saved, "") {
        for value in values.as_array().unwrap() {
            let Some(model) = damaged(&saved, &place, value) else { continue };
            let _ = dstudy(&model, &plan, &quick());
        }
    }
}
