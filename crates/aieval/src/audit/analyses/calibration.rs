use ai_calibration::{Calibration, OutputInterval, Predictions};
use ai_core::Caveat;
use serde::Serialize;

use super::Identity;
use crate::audit::data::{Columns, Frame, Ledger, Scored};
use crate::{Error, Role, Spec};

const USUAL_CENTRAL: f64 = 0.9;

pub(crate) struct CalibrationColumns {
    pub outcome: usize,
    pub confidence: usize,
}

impl CalibrationColumns {
    pub fn new(columns: &Columns) -> Result<Self, Error> {
        let confidence = columns
            .single(Role::Confidence)?
            .ok_or_else(|| columns.missing(&[Role::Confidence]))?;
        let outcome = columns
            .single(Role::Outcome)?
            .map_or_else(|| columns.single(Role::Score), |column| Ok(Some(column)))?;
        Ok(Self { outcome: outcome.ok_or_else(|| columns.missing(&[Role::Outcome]))?, confidence })
    }

    pub fn run(
        &self,
        frame: &Frame,
        identity: &Identity,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<Calibration, Error> {
        let read = vec![
            Scored::read_outcome(frame, self.outcome, spec)?,
            Scored::read_numbers(frame, self.confidence, spec)?,
        ];
        let read = identity.complete_rows(read, spec.duplicates, ledger)?;
        let (confidence, frame) = (read[1].probabilities()?, &read[0].frame);
        let outcome = read[0].booleans("name the label that counts as right with --positive")?;
        let predictions = match identity.sampled() {
            Some(unit) => {
                Predictions::clustered(&outcome, confidence, &frame.factor(&unit.columns))
            }
            None => Predictions::new(&outcome, confidence),
        };
        let mut found = ai_calibration::calibration(
            &predictions.map_err(explain)?,
            spec.outcomes.binning,
            &spec.inference,
        )
        .map_err(explain)?;
        found.caveats.extend(identity.pooled_models(frame));
        Ok(found)
    }
}

fn explain(error: ai_calibration::Error) -> Error {
    Error::Usage(error.to_string())
}

/// The spread of each case's repeated outputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OutputSpread {
    /// The share of outputs that each interval holds.
    pub central: f64,
    /// Each case, the widest first.
    pub outputs: Vec<CaseOutputs>,
    /// Reasons to read the result with care.
    pub caveats: Vec<Caveat>,
}

/// One case's repeated outputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaseOutputs {
    /// Its label.
    pub case: String,
    /// Their interval.
    #[serde(flatten)]
    pub interval: OutputInterval,
}

pub(crate) fn output_spread(
    data: &Scored,
    identity: &Identity,
    spec: &Spec,
) -> Result<OutputSpread, Error> {
    data.require_one_per_cell(&identity.cell())?;
    let (unit, scores, central) = (
        identity.cell_without(&[Role::Run]),
        data.quantities()?,
        spec.outcomes.central.unwrap_or(USUAL_CENTRAL),
    );
    let of_case = |rows: &[u32]| {
        let interval = ai_calibration::output_interval(
            &rows.iter().map(|&row| scores[row as usize]).collect::<Vec<_>>(),
            central,
        )
        .map_err(explain)?;
        Ok(CaseOutputs { case: data.frame.label(&unit, rows[0] as usize), interval })
    };
    let mut outputs: Vec<CaseOutputs> =
        data.frame.factor(&unit).groups().iter().map(of_case).collect::<Result<_, Error>>()?;
    outputs.sort_by(|a, b| {
        (b.interval.upper - b.interval.lower).total_cmp(&(a.interval.upper - a.interval.lower))
    });
    let fewest = outputs.iter().map(|case| case.interval.n).min().unwrap_or(0);
    let few = Caveat::new(
        "few_runs",
        format!(
            "With as few as {fewest} runs a case, a new output falls outside these ranges more often than they suggest."
        ),
    );
    Ok(OutputSpread {
        central,
        outputs,
        caveats: (fewest < 20).then_some(few).into_iter().collect(),
    })
}
