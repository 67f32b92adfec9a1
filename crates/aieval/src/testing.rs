//! Real results for the tests of rules to alter.

use ai_core::Estimate;
use serde::de::DeserializeOwned;

use crate::Outcome;
use crate::outcome::{Assess, Judgement};
use crate::present::Words;

/// One of the reports in `tests/saved/v1`.
pub(crate) fn released(name: &str) -> Outcome {
    let path = format!("{}/tests/saved/v1/{name}.json", env!("CARGO_MANIFEST_DIR"));
    Outcome::from_json(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// The first result of that report.
pub(crate) fn sample<T: DeserializeOwned>(name: &str) -> T {
    let json = serde_json::to_string(&released(name).results[0].analysis).unwrap();
    serde_json::from_str(&json).unwrap()
}

/// Does something with the roles and settings of that report.
pub(crate) fn with_words<T>(name: &str, act: impl FnOnce(&Words) -> T) -> T {
    let outcome = released(name);
    act(&Words::new(outcome.command, &outcome.input, outcome.settings))
}

/// Assesses the first result of that report, once it is altered.
pub(crate) fn assessed<T: DeserializeOwned + Assess>(
    name: &str,
    alter: impl FnOnce(&mut T),
) -> Judgement {
    let mut found = sample(name);
    alter(&mut found);
    with_words(name, |words| found.assess(words))
}

/// The same, as part of an audit.
pub(crate) fn audited<T: DeserializeOwned + Assess>(
    name: &str,
    alter: impl FnOnce(&mut T),
) -> Judgement {
    let (outcome, mut found) = (released(name), sample(name));
    alter(&mut found);
    found.assess(&Words::new(crate::Command::Audit, &outcome.input, outcome.settings))
}

pub(crate) fn between(lower: f64, value: f64, upper: f64) -> Estimate {
    Estimate::new(value).with_interval((lower, upper), "test")
}
