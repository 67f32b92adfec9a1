//! What is timed, and against whom.

use crate::predicted::Classifier;
use crate::simulate::{Gaps, Recipe, Scale};

#[derive(Clone)]
pub enum Input {
    Simulated(Recipe),
    Predictions(Classifier),
    /// So many items and systems.
    Benchmark(usize, usize),
    /// The demo's table.
    SummEval,
}

#[derive(Clone, Copy)]
pub enum Peer {
    /// An R package that fits the same model.
    Mixed(&'static str),
    /// A job of `peer.py`.
    Python(&'static str),
}

pub struct Workload {
    pub name: &'static str,
    pub input: Input,
    pub command: aieval::Command,
    pub options: Vec<(&'static str, &'static str)>,
    pub peers: &'static [Peer],
    /// The least speed-up wanted over the fastest peer.
    pub target: Option<f64>,
}

impl Workload {
    pub fn interactions(&self) -> &'static str {
        self.options
            .iter()
            .find(|(option, _)| *option == "interactions")
            .map_or("all", |(_, value)| value)
    }
}

const BOTH: &[Peer] = &[Peer::Mixed("lme4"), Peer::Mixed("glmmTMB")];
const LME4: &[Peer] = &[Peer::Mixed("lme4")];
const GLMM_TMB: &[Peer] = &[Peer::Mixed("glmmTMB")];
const READING: &[Peer] = &[Peer::Python("polars_read")];

pub fn all() -> Vec<Workload> {
    variance_components().into_iter().chain(other_commands()).collect()
}

fn variance_components() -> Vec<Workload> {
    let study = |name, recipe, interactions, peers, target| Workload {
        name,
        input: Input::Simulated(recipe),
        command: aieval::Command::GStudy,
        options: vec![("interactions", interactions)],
        peers,
        target,
    };
    let gaps = |sizes| Recipe::eval(sizes).missing(0.1);
    let crowd = |cases, raters| Recipe::panel(cases, raters).gaps(Gaps::Sparse(5));
    let many_models = Recipe::new(&[("case", 5000), ("model", 200), ("run", 3)], 0.6).effects(&[
        ("case", 1.0),
        ("model", 0.5),
        ("case:model", 0.5),
    ]);
    vec![
        study("crossed-30k", Recipe::eval([500, 5, 4, 3]), "object", BOTH, Some(300.0)),
        study("gaps-27k", gaps([500, 5, 4, 3]), "object", BOTH, Some(100.0)),
        study("gaps-170k", gaps([1000, 8, 6, 4]), "object", GLMM_TMB, Some(200.0)),
        study("gaps-860k", gaps([5000, 8, 6, 4]), "object", GLMM_TMB, Some(300.0)),
        study("gaps-27k", gaps([500, 5, 4, 3]), "all", GLMM_TMB, Some(300.0)),
        study("crossed-21k", Recipe::eval([96, 4, 11, 5]), "all", GLMM_TMB, Some(1000.0)),
        study("crowd-100k", crowd(20_000, 1000), "all", LME4, Some(15.0)),
        study("crossed-1m", Recipe::eval([5000, 8, 6, 4]), "all", READING, Some(0.5)),
        study("gaps-860k", gaps([5000, 8, 6, 4]), "all", &[], None),
        study("gaps-10m", gaps([58_000, 8, 6, 4]), "all", &[], None),
        study("half-missing-480k", Recipe::eval([5000, 8, 6, 4]).missing(0.5), "all", &[], None),
        study(
            "absent-cell-850k",
            Recipe::eval([5000, 8, 6, 4]).gaps(Gaps::Hole(0.1)),
            "all",
            &[],
            None,
        ),
        study("200-models-2.7m", many_models.missing(0.1), "all", &[], None),
        study("5000-raters-100k", crowd(20_000, 5000), "all", LME4, None),
    ]
}

fn other_commands() -> Vec<Workload> {
    use aieval::Command::{Calibration, Compare, Dif, Fairness, Health, Reliability};
    let agreement = |name, input, peers, target| Workload {
        name,
        input,
        command: Reliability,
        options: Vec::new(),
        peers,
        target,
    };
    let classifier = Classifier { rows: 1_000_000, sharpness: 1.4, ..Classifier::default() };
    let predictions = |command, peers, target| Workload {
        command,
        ..agreement("predictions-1m", Input::Predictions(classifier), peers, Some(target))
    };
    let leaderboard = |name, models, cases, peers, target| {
        let recipe = Recipe::new(&[("case", cases), ("model", models)], 1.0)
            .effects(&[("case", 1.0), ("model", 0.4)]);
        Workload {
            command: Compare,
            ..agreement(name, Input::Simulated(recipe.scale(Scale::Binary)), peers, Some(target))
        }
    };
    vec![
        agreement("summeval", Input::SummEval, &[Peer::Python("metajudge_alpha")], Some(30.0)),
        agreement(
            "panel-1m",
            Input::Simulated(Recipe::panel(200_000, 5)),
            &[Peer::Python("krippendorff_alpha")],
            Some(5.0),
        ),
        Workload {
            command: Dif,
            options: vec![("group", "family"), ("reference", "extractive")],
            ..agreement("summeval", Input::SummEval, &[Peer::Python("metajudge_dif")], Some(3000.0))
        },
        agreement(
            "continuous-1m",
            Input::Simulated(Recipe::panel(200_000, 5).scale(Scale::Decimals(4))),
            &[],
            None,
        ),
        leaderboard("10-models-10k", 10, 1000, &[Peer::Python("evalstats_compare")], 200.0),
        leaderboard("200-models-2m", 200, 10_000, READING, 0.2),
        predictions(Calibration, &[Peer::Python("sklearn_calibration")], 2.0),
        predictions(Fairness, &[Peer::Python("fairlearn_odds")], 100.0),
        Workload {
            command: Health,
            ..agreement(
                "benchmark-100k",
                Input::Benchmark(100_000, 20),
                &[Peer::Python("rensa_duplicates")],
                Some(2.0),
            )
        },
    ]
}
