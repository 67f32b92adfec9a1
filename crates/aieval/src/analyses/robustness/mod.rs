//! Do outputs survive perturbation and paraphrase?

mod assess;
mod present;
mod tables;

use ai_core::{Caveat, Estimate, Factor};
use ai_robust::{BrittleCase, Outputs, Perturbation, PromptSensitivity};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::data::{FilesAre, Frame, Key, Scored, level_named};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, one};
use crate::error::sample_of;
use crate::spec::options::outcomes::{BASELINE, TOLERANCE};
use crate::{Analysis, Error, ErrorKind, Role, Spec};

pub(super) const INFO: Info = Info {
    name: "robustness",
    question: "Do outputs survive perturbation and paraphrase?",
    example: "outputs.csv --baseline clean --tolerance 0.5",
    roles: &[],
    options: &[&[BASELINE, TOLERANCE]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 130.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

const CONDITIONS: [Role; 2] = [Role::Perturbation, Role::Prompt];
const BASELINES: [&str; 6] = ["baseline", "original", "clean", "control", "none", "unperturbed"];
/// It keeps a change of exactly the tolerance from flipping by rounding.
const SLACK: f64 = 1.0 + 1e-9;

/// Whether outputs survive perturbation and paraphrase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Robustness {
    /// The condition that the others are compared with.
    pub baseline: Option<String>,
    /// The stress test's index.
    pub index: Estimate,
    /// The largest change that is no flip. Above 0, the verdict rests on flips and not on the index.
    pub tolerance: f64,
    /// Each other condition.
    pub perturbations: IndexMap<String, Perturbation>,
    /// The cases that flip most.
    pub brittle: Vec<Brittle>,
    /// If cases have several prompts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt_sensitivity: Option<PromptSensitivity>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// A case whose output does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Brittle {
    /// Its label.
    pub case: String,
    /// Its flip rate, averaged over perturbations.
    pub flip_rate: f64,
    /// The size of its change, likewise; `None` for labels.
    pub mean_abs_change: Option<f64>,
}

impl Robustness {
    /// The index, unless the verdict rests on flips.
    fn deciding_index(&self) -> Option<f64> {
        if self.tolerance == 0.0 { self.index.value } else { None }
    }

    fn worst_first(&self) -> Vec<(&String, &Perturbation)> {
        let damage = |found: &Perturbation| {
            let change = self.deciding_index().and(found.mean_abs_change.value);
            change.or(found.flip_rate.value).unwrap_or(f64::NEG_INFINITY)
        };
        let mut ranked: Vec<_> = self.perturbations.iter().collect();
        ranked.sort_by(|a, b| damage(b.1).total_cmp(&damage(a.1)));
        ranked
    }

    /// Labels can only flip, so the amounts by which their codes moved mean nothing.
    fn without_amounts(&mut self) {
        let undefined = || Estimate::undefined("labels can only flip, not move by an amount");
        self.index = undefined();
        for found in self.perturbations.values_mut() {
            found.mean_change = undefined();
            found.mean_abs_change = undefined();
            found.rmse = undefined();
            found.correlation = undefined();
            if let Some(noise) = &mut found.noise {
                noise.mean_abs_change = undefined();
            }
        }
        for case in &mut self.brittle {
            case.mean_abs_change = None;
        }
    }
}

struct Columns {
    scores: Vec<usize>,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let scores = cx.scores()?;
    if !cx.identity.keys.iter().any(|key| key.has_any(&CONDITIONS)) {
        return Err(cx.columns.missing(&CONDITIONS));
    }
    if cx.identity.sampled().is_none() {
        return Err(cx.columns.missing(&[Role::Case]));
    }
    Ok(one(Columns { scores }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        Needs::of_scores(&self.scores)
    }

    fn check(&self, frame: &Frame, cx: &Context) -> Result<(), Error> {
        if CONDITIONS.iter().any(|&role| cx.identity.varying(role, frame).is_some()) {
            return Ok(());
        }
        Err(Error::unsupported(
            "there is only one perturbation and one prompt, so nothing to compare",
        ))
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (data, identity) = (slice.scores()?, &cx.identity);
        data.require_one_per_cell(&identity.cell())?;
        self.check(&data.frame, cx)?;
        let mut found = Robustness {
            baseline: None,
            tolerance: 0.0,
            index: Estimate::undefined("there are no perturbations"),
            perturbations: IndexMap::new(),
            brittle: Vec::new(),
            prompt_sensitivity: None,
            caveats: Vec::from_iter(identity.pooled_models(&data.frame)),
        };
        let perturbation = identity.varying(Role::Perturbation, &data.frame);
        if let Some(prompt) = identity.varying(Role::Prompt, &data.frame) {
            match sensitivity(data, prompt, cx) {
                Ok(sensitivity) => found.prompt_sensitivity = Some(sensitivity),
                Err(error) if perturbation.is_none() => return Err(error),
                Err(error) => {
                    let message = format!("Sensitivity to wording was not measured: {error}.");
                    found.caveats.push(Caveat::new("no_prompt_sensitivity", message));
                }
            }
        }
        if let Some(perturbation) = perturbation {
            stress(&mut found, data, perturbation, cx)?;
        }
        Ok(found.into())
    }
}

/// The outputs, paired across the levels of a condition.
fn under(condition: &Key, data: &Scored, cx: &Context) -> Result<Outputs, Error> {
    let frame = &data.frame;
    let repeats: Vec<Role> = condition.role.into_iter().chain([Role::Run]).collect();
    let case = frame.labelled(&cx.identity.cell_without(&repeats));
    let cluster = cx.identity.sampled_units(frame);
    Outputs::new(&case, &frame.labelled(&condition.columns), data.scores(), cluster.as_deref())
        .map_err(explain)
}

fn sensitivity(data: &Scored, prompt: &Key, cx: &Context) -> Result<PromptSensitivity, Error> {
    data.quantities()?;
    ai_robust::prompt_sensitivity(&under(prompt, data, cx)?, &cx.spec.inference).map_err(explain)
}

fn stress(
    found: &mut Robustness,
    data: &Scored,
    perturbation: &Key,
    cx: &Context,
) -> Result<(), Error> {
    let baseline = baseline(&data.frame.labelled(&perturbation.columns), cx.spec)?;
    let are_labels = data.words.as_ref().is_some_and(|words| !words.ordered);
    let tolerance = if are_labels { 0.0 } else { cx.spec.outcomes.tolerance };
    let flips = |a: f64, b: f64| (a - b).abs() > tolerance * SLACK;
    let outputs = under(perturbation, data, cx)?;
    let test =
        ai_robust::stress_test(&outputs, &baseline, flips, &cx.spec.inference).map_err(explain)?;
    let brittle = |BrittleCase { case, flip_rate, mean_abs_change, .. }| Brittle {
        case,
        flip_rate,
        mean_abs_change: Some(mean_abs_change),
    };
    found.baseline = Some(baseline);
    found.tolerance = tolerance;
    found.index = test.index;
    found.perturbations = test.perturbations;
    found.brittle = test.brittle.into_iter().map(brittle).collect();
    found.caveats.extend(test.caveats);
    if are_labels {
        found.without_amounts();
    }
    Ok(())
}

/// The label of the unperturbed condition.
fn baseline(condition: &Factor, spec: &Spec) -> Result<String, Error> {
    if let Some(name) = &spec.outcomes.baseline {
        return Ok(condition.label(level_named(condition, name, "baseline")?).into_owned());
    }
    let called = |usual: &&str| condition.labels().find(|label| label.eq_ignore_ascii_case(usual));
    BASELINES.iter().find_map(called).map(String::from).ok_or_else(|| {
        let known = sample_of(condition.labels());
        Error::unsupported(format!(
            "name the unperturbed condition with --baseline; the data has {known}"
        ))
    })
}

pub(super) fn explain(error: ai_robust::Error) -> Error {
    match error {
        ai_robust::Error::Scores(_) => Error::wrap(ErrorKind::Usage, error),
        _ => Error::wrap(ErrorKind::Unsupported, error),
    }
}
