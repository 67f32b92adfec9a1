use ai_core::{Caveat, Estimate};
use ai_robust::{BrittleCase, Outputs, Perturbation, PromptSensitivity};
use indexmap::IndexMap;
use serde::Serialize;

use super::Identity;
use super::groups::level_named;
use crate::audit::data::{Columns, Key, Scored};
use crate::audit::error::sample_of;
use crate::{Error, Role, Spec};

const BASELINES: [&str; 6] = ["baseline", "original", "clean", "control", "none", "unperturbed"];
const LABELS: &str = "labels can only flip, not move by an amount";

/// Whether outputs survive perturbation and paraphrase.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt_sensitivity: Option<PromptSensitivity>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

impl Robustness {
    /// The index, unless the verdict rests on flips.
    pub(crate) fn deciding_index(&self) -> Option<f64> {
        self.index.value.filter(|_| self.tolerance == 0.0)
    }
}

/// A case whose output does not hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Brittle {
    /// Its label.
    pub case: String,
    /// Its flip rate, averaged over perturbations.
    pub flip_rate: f64,
    /// The size of its change, likewise; `None` for labels.
    pub mean_abs_change: Option<f64>,
}

pub(crate) fn robustness(
    data: &Scored,
    identity: &Identity,
    columns: &Columns,
    spec: &Spec,
) -> Result<Robustness, Error> {
    let frame = &data.frame;
    let varying = |role: Role| identity.with_role(role).filter(|key| frame.varies(key));
    let sampled = identity.sampled().ok_or_else(|| columns.missing(&[Role::Case]))?;
    data.require_one_per_cell(&identity.cell())?;
    let under = |condition: &Key| {
        let unit = identity.cell_without(&[condition.role.unwrap_or(Role::Run), Role::Run]);
        Outputs::new(
            &frame.factor(&unit),
            &frame.factor(&condition.columns),
            data.scores(),
            Some(&frame.factor(&sampled.columns)),
        )
        .map(|outputs| (outputs, unit))
        .map_err(explain)
    };
    let sensitivity = |prompt: &Key| {
        data.quantities().and_then(|_| {
            ai_robust::prompt_sensitivity(&under(prompt)?.0, &spec.inference).map_err(explain)
        })
    };
    let mut found = Robustness {
        baseline: None,
        tolerance: 0.0,
        index: Estimate::undefined("there are no perturbations"),
        perturbations: IndexMap::new(),
        brittle: Vec::new(),
        prompt_sensitivity: None,
        caveats: identity.pooled_models(frame).into_iter().collect(),
    };
    let Some(perturbation) = varying(Role::Perturbation) else {
        let prompt = varying(Role::Prompt).ok_or_else(|| {
            Error::Unsupported(
                "there is only one perturbation and one prompt, so nothing to compare".into(),
            )
        })?;
        return Ok(Robustness { prompt_sensitivity: Some(sensitivity(prompt)?), ..found });
    };
    match varying(Role::Prompt).map(sensitivity).transpose() {
        Ok(sensitivity) => found.prompt_sensitivity = sensitivity,
        Err(error) => found.caveats.push(Caveat::new(
            "no_prompt_sensitivity",
            format!("Sensitivity to wording was not measured: {error}."),
        )),
    }

    let names = frame.level_names(&perturbation.columns);
    let by_name = BASELINES
        .iter()
        .find_map(|usual| names.iter().position(|name| name.eq_ignore_ascii_case(usual)));
    let unnamed = || {
        Error::Unsupported(format!(
            "name the unperturbed condition with --baseline; the data has {}",
            sample_of(names.iter().map(String::as_str))
        ))
    };
    let baseline = level_named(spec.outcomes.baseline.as_ref(), &names, "baseline")?
        .or(by_name)
        .ok_or_else(unnamed)?;
    let (outputs, unit) = under(perturbation)?;
    let labels = data.words.as_ref().is_some_and(|words| !words.ordered);
    let tolerance = if labels { 0.0 } else { spec.outcomes.tolerance };
    // The slack keeps a change of exactly the tolerance from flipping by rounding.
    let test = ai_robust::stress_test(
        &outputs,
        baseline,
        |a, b| (a - b).abs() > tolerance * (1.0 + 1e-9),
        &spec.inference,
    )
    .map_err(explain)?;

    let named = |mut found: Perturbation| {
        let amounts = [
            &mut found.mean_change,
            &mut found.mean_abs_change,
            &mut found.rmse,
            &mut found.correlation,
        ];
        amounts
            .into_iter()
            .chain(found.noise.as_mut().map(|noise| &mut noise.mean_abs_change))
            .filter(|_| labels)
            .for_each(|amount| *amount = Estimate::undefined(LABELS));
        (names[found.condition].clone(), found)
    };
    let rows = frame.factor(&unit).first_rows();
    let brittle = |case: BrittleCase| Brittle {
        case: frame.label(&unit, rows[case.case] as usize),
        flip_rate: case.flip_rate,
        mean_abs_change: (!labels).then_some(case.mean_abs_change),
    };
    found.caveats.extend(test.caveats);
    Ok(Robustness {
        baseline: Some(names[baseline].clone()),
        tolerance,
        index: if labels { Estimate::undefined(LABELS) } else { test.index },
        perturbations: test.perturbations.into_iter().map(named).collect(),
        brittle: test.brittle.into_iter().map(brittle).collect(),
        ..found
    })
}

pub(super) fn explain(error: ai_robust::Error) -> Error {
    match error {
        ai_robust::Error::Scores(_) => Error::Usage(error.to_string()),
        _ => Error::Unsupported(error.to_string()),
    }
}
