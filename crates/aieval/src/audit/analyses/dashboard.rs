use std::collections::BTreeMap;

use ai_core::Caveat;
use ai_dif::Gap;
use ai_report::{Dashboard, Module};
use indexmap::IndexMap;
use serde::Serialize;

use crate::audit::outcome::SCHEMA_VERSION;
use crate::{Analysis, Command, Error, Finding, Input, Outcome, Spec};

/// One index over the modules that have a score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scorecard {
    /// The index, its grade and the modules.
    #[serde(flatten)]
    pub dashboard: Dashboard,
    /// How an audit derived each score.
    pub derived_from: BTreeMap<Module, String>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// The dashboard of [`Spec::module_scores`], which needs no data.
///
/// # Errors
///
/// Fails without a score, or if a score or a weight is out of range.
pub fn dashboard(spec: &Spec) -> Result<Outcome, Error> {
    let results = vec![finding(&spec.module_scores, BTreeMap::new(), spec)?];
    Ok(Outcome {
        schema_version: SCHEMA_VERSION,
        command: Command::Dashboard,
        input: Input::default(),
        settings: spec.inference,
        results,
        skipped: Vec::new(),
    })
}

fn finding(
    scores: &BTreeMap<Module, f64>,
    derived_from: BTreeMap<Module, String>,
    spec: &Spec,
) -> Result<Finding, Error> {
    let dashboard =
        Dashboard::new(scores, &spec.weights).map_err(|error| Error::Usage(error.to_string()))?;
    Ok(Finding {
        slice: IndexMap::new(),
        analysis: Analysis::Dashboard(
            Scorecard { dashboard, derived_from, caveats: Vec::new() }.into(),
        ),
    })
}

/// An audit's dashboard. With several slices, a module takes its worst.
pub(crate) fn scorecard(results: &[Finding], spec: &Spec) -> Result<Option<Finding>, Error> {
    let (mut scores, mut derived_from) = (BTreeMap::new(), BTreeMap::new());
    for (module, score, how) in results.iter().filter_map(|finding| derive(&finding.analysis)) {
        let known = scores.get(&module).copied();
        if known.is_none_or(|known| score < known) {
            scores.insert(module, score.clamp(0.0, 1.0));
            derived_from.insert(module, how.to_owned());
        }
        if let Some(how) =
            derived_from.get_mut(&module).filter(|how| known.is_some() && !how.ends_with("slice"))
        {
            how.push_str(", in the worst slice");
        }
    }
    (!scores.is_empty()).then(|| finding(&scores, derived_from, spec)).transpose()
}

fn derive(analysis: &Analysis) -> Option<(Module, f64, &'static str)> {
    // Tiny groups raise the gap that chance gives, and must not excuse one that is proven.
    let beyond_chance =
        |gap: &Gap| Some((gap.size.value? - gap.by_chance?).max(gap.size.lower.unwrap_or(0.0)));
    Some(match analysis {
        Analysis::Reliability(found) => {
            (Module::Reliability, found.reliability.alpha.value?, "Krippendorff's alpha")
        }
        Analysis::Calibration(found) => {
            (Module::Calibration, 1.0 - found.binned.ece.value?, "1 - ECE")
        }
        Analysis::Fairness(found) => {
            let gaps = &found.fairness;
            match [&gaps.selection_gap, &gaps.tpr_gap, &gaps.fpr_gap]
                .into_iter()
                .filter_map(beyond_chance)
                .reduce(f64::max)
            {
                Some(gap) => {
                    (Module::Fairness, 1.0 - gap, "1 - largest gap in decisions beyond chance")
                }
                None => (
                    Module::Fairness,
                    1.0 - beyond_chance(&gaps.outcome_gap).filter(|_| gaps.binary)?,
                    "1 - gap in outcomes beyond chance",
                ),
            }
        }
        Analysis::Robustness(found) => match (
            found.deciding_index(),
            found.perturbations.values().filter_map(|found| found.flip_rate.value).reduce(f64::max),
        ) {
            (Some(index), _) => (Module::Robustness, index, "the stress test's index"),
            (None, Some(flips)) => (Module::Robustness, 1.0 - flips, "1 - highest flip rate"),
            (None, None) => (
                Module::Robustness,
                1.0 / (1.0 + found.prompt_sensitivity.as_ref()?.ratio.value?),
                "1 / (1 + sensitivity ratio)",
            ),
        },
        Analysis::Hallucination(found) => match found.rate.value {
            Some(rate) => (Module::Hallucination, 1.0 - rate, "1 - share unsupported"),
            None => (
                Module::Hallucination,
                found.citations.as_ref()?.exists_rate.value?,
                "share of citations that exist",
            ),
        },
        _ => return None,
    })
}
