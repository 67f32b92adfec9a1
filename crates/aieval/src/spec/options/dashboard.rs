//! The dashboard's scores and weights.

use ai_report::Module;

use super::parse::{assignments, number, variant};
use super::{Opt, Set, Setter, add};
use crate::Spec;

pub(crate) const WEIGHTS: Opt = Opt {
    name: "weights",
    heading: "Dashboard",
    placeholder: "MODULE=X,...",
    help: "Relative weights, as in reliability=2,fairness=1",
    default: Some("equal"),
    repeats: true,
    setter: Setter::Entries(add_weights, |spec| spec.weights.clear()),
};

pub(crate) const SCORES: &[Opt] = &[
    score("reliability", "Such as alpha or an ICC", |spec, score| {
        add(&mut spec.module_scores, [(Module::Reliability, score)])
    }),
    score("fairness", "Such as 1 less the largest gap", |spec, score| {
        add(&mut spec.module_scores, [(Module::Fairness, score)])
    }),
    score("robustness", "Such as the stress test's index", |spec, score| {
        add(&mut spec.module_scores, [(Module::Robustness, score)])
    }),
    score("calibration", "Such as 1 less the ECE", |spec, score| {
        add(&mut spec.module_scores, [(Module::Calibration, score)])
    }),
    score("hallucination", "Such as 1 less the share unsupported", |spec, score| {
        add(&mut spec.module_scores, [(Module::Hallucination, score)])
    }),
];

const fn score(name: &'static str, help: &'static str, set: fn(&mut Spec, f64) -> Set) -> Opt {
    Opt {
        name,
        heading: "Scores, from 0 to 1 where 1 is best",
        placeholder: "X",
        help,
        default: None,
        repeats: false,
        setter: Setter::Number(set),
    }
}

fn add_weights(spec: &mut Spec, text: &str) -> Set {
    for (module, weight) in assignments(text, "reliability=2,fairness=1", number)? {
        spec.weights.insert(variant(&module)?, weight);
    }
    Ok(())
}
