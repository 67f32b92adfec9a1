//! One index from the scores of five modules.

mod assess;
mod present;
mod tables;

use std::collections::BTreeMap;

use ai_core::Caveat;
use ai_report::{Dashboard, Module};
use serde::{Deserialize, Serialize};

use crate::data::FilesAre;
use crate::engine::{Info, Stage};
use crate::outcome::ModuleEvidence;
use crate::spec::options::dashboard::{SCORES, WEIGHTS};
use crate::{Analysis, Command, Error, ErrorKind, Outcome, Spec};

pub(super) const INFO: Info = Info {
    name: "dashboard",
    question: "One index from five module scores that you supply",
    example: "--reliability 0.85 --fairness 0.9 --calibration 0.7",
    roles: &[],
    options: &[&[WEIGHTS]],
    options_alone: SCORES,
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 0.0,
    stage: Stage::Summary { of_results, alone },
    from_saved: None,
};

/// One index over the modules that have a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    crate::run_files(Command::Dashboard, Vec::<ai_io::Input>::new(), spec)
}

impl Scorecard {
    fn new(scores: &BTreeMap<Module, f64>, spec: &Spec) -> Result<Self, Error> {
        let dashboard = Dashboard::new(scores, &spec.weights)
            .map_err(|error| Error::wrap(ErrorKind::Usage, error))?;
        Ok(Self { dashboard, derived_from: BTreeMap::new(), caveats: Vec::new() })
    }
}

fn alone(spec: &Spec, given_data: bool) -> Result<Analysis, Error> {
    let mut scorecard = Scorecard::new(&spec.module_scores, spec)?;
    if given_data {
        let message = "The scores are those that were given, and no data was read. `audit` derives them from data.";
        scorecard.caveats.push(Caveat::new("files_not_read", message));
    }
    Ok(scorecard.into())
}

/// With several slices, a module takes its worst.
fn of_results(results: &[&Analysis], spec: &Spec) -> Result<Option<Analysis>, Error> {
    let mut evidence: BTreeMap<Module, Vec<ModuleEvidence>> = BTreeMap::new();
    for found in results.iter().filter_map(|found| found.report().module()) {
        evidence.entry(found.module).or_default().push(found);
    }
    let (mut scores, mut derived_from) = (BTreeMap::new(), BTreeMap::new());
    for (&module, slices) in &evidence {
        let Some(worst) = slices.iter().min_by(|a, b| a.score.total_cmp(&b.score)) else {
            continue;
        };
        let among = if slices.len() > 1 { ", in the worst slice" } else { "" };
        scores.insert(module, worst.score.clamp(0.0, 1.0));
        derived_from.insert(module, format!("{}{among}", worst.derived_from));
    }
    if scores.is_empty() {
        return Ok(None);
    }
    Ok(Some(Scorecard { derived_from, ..Scorecard::new(&scores, spec)? }.into()))
}
