use ai_calibration::{Calibration, OutputInterval, Predictions};
use ai_core::Caveat;
use serde::Serialize;

use super::Identity;
use crate::audit::data::{Columns, Frame, Ledger, Scored};
use crate::{Error, Role, Spec};

const USUAL_CENTRAL: f64 = 0.9;
const TRUE_CLASS: [&str; 6] = ["label", "class", "gold", "target", "truth", "y_true"];

pub(crate) struct CalibrationColumns {
    pub outcome: usize,
    pub confidence: usize,
    /// A classifier's answer, if the outcome is the true class.
    pub predicted: Option<usize>,
}

impl CalibrationColumns {
    pub fn new(columns: &Columns) -> Result<Self, Error> {
        let confidence = columns
            .single(Role::Confidence)?
            .ok_or_else(|| columns.missing(&[Role::Confidence]))?;
        let outcome = columns
            .single(Role::Outcome)?
            .map_or_else(|| columns.single(Role::Score), |column| Ok(Some(column)))?;
        let outcome = outcome.ok_or_else(|| columns.missing(&[Role::Outcome]))?;
        let header = columns.table.names()[outcome].trim().to_lowercase();
        let predicted = TRUE_CLASS
            .contains(&header.as_str())
            .then(|| columns.single(Role::Predicted))
            .transpose()?
            .flatten();
        Ok(Self { outcome, confidence, predicted })
    }

    pub fn run(
        &self,
        frame: &Frame,
        identity: &Identity,
        spec: &Spec,
        ledger: &Ledger,
    ) -> Result<Calibration, Error> {
        let stated = Scored::read_numbers(frame, self.confidence, spec)?;
        let compared = self.predicted.filter(|&predicted| {
            let decisions = Scored::read_outcome(frame, predicted, spec);
            decisions.map_or(true, |decisions| {
                let is_a_class = |&value: &f64| value > 1.0 && value.fract() == 0.0;
                decisions.scores().iter().any(is_a_class) || stated.backs_either(&decisions)
            })
        });
        let outcome = match compared {
            Some(predicted) => Scored::read_matches(frame, self.outcome, predicted),
            None => Scored::read_outcome(frame, self.outcome, spec)?,
        };
        let read = identity.complete_rows(vec![outcome, stated], 2, spec.duplicates, ledger)?;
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
        found.caveats.extend(compared.map(|predicted| {
            let [answer, truth] = [predicted, self.outcome].map(|column| frame.header(column));
            Caveat::new(
                "predictions_compared",
                format!("A row counts as right when `{answer}` matches `{truth}`."),
            )
        }));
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
