//! Does stated confidence match outcomes?

mod assess;
mod present;
mod spread;
mod tables;

use ai_calibration::Predictions;
use ai_core::Caveat;

use self::spread::Spread;
pub use self::spread::{CaseOutputs, OutputSpread};
use crate::data::{FilesAre, Frame, Scored};
use crate::engine::{Bound, Context, Info, Method, Needs, Slice, Stage, Subject, one};
use crate::spec::options::outcomes::{BINNING, BINS, CENTRAL, POSITIVE};
use crate::{Analysis, Error, ErrorKind, Role, Spec};

pub(super) const INFO: Info = Info {
    name: "calibration",
    question: "Does stated confidence match outcomes?",
    example: "answers.csv --outcome correct --confidence stated --by model",
    roles: &[Role::Outcome, Role::Confidence, Role::Predicted],
    options: &[&[POSITIVE, BINS, BINNING, CENTRAL]],
    options_alone: &[],
    audited: true,
    files_are: FilesAre::Models,
    bytes_per_row: 80.0,
    stage: Stage::Slices(bind),
    from_saved: None,
};

/// The headers of an outcome that is the true class, and not whether the answer was right.
const TRUE_CLASS: [&str; 6] = ["label", "class", "gold", "target", "truth", "y_true"];

struct Columns {
    outcome: usize,
    confidence: usize,
    /// A classifier's answer, if the outcome is the true class.
    predicted: Option<usize>,
}

fn bind(cx: &Context) -> Result<Bound, Error> {
    let columns = cx.columns;
    // Without stated confidence, repeated outputs are the only sign of it.
    if !cx.in_audit()
        && !columns.has(Role::Confidence)
        && cx.identity.with_role(Role::Run).is_some()
    {
        return Ok(one(Spread { scores: cx.scores()? }));
    }
    let confidence = columns.required_single(Role::Confidence)?;
    let outcome = match columns.single(Role::Outcome)? {
        Some(outcome) => outcome,
        None => columns.single(Role::Score)?.ok_or_else(|| columns.missing(&[Role::Outcome]))?,
    };
    let is_a_class = TRUE_CLASS.contains(&&*columns.header(outcome).trim().to_lowercase());
    let predicted = if is_a_class { columns.single(Role::Predicted)? } else { None };
    Ok(one(Columns { outcome, confidence, predicted }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let values = [self.outcome, self.confidence].into_iter().chain(self.predicted).collect();
        Needs { values, ..Needs::of(Subject::Rows(self.outcome)) }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (frame, identity, spec) = (slice.frame, &cx.identity, cx.spec);
        let stated = Scored::read_numbers(frame, self.confidence, spec)?;
        let compared =
            self.predicted.filter(|&answer| is_in_the_answer(&stated, frame, answer, spec));
        let outcome = match compared {
            Some(predicted) => Scored::read_matches(frame, self.outcome, predicted),
            None => Scored::read_outcome(frame, self.outcome, spec)?,
        };
        let read = identity.complete_rows(vec![outcome, stated], 2, spec.duplicates, cx.ledger)?;
        let (confidence, frame) = (read[1].probabilities()?, &read[0].frame);
        let outcome = read[0].booleans("name the label that counts as right with --positive")?;
        let cluster = identity.sampled_units(frame);
        let predictions = Predictions::new(&outcome, confidence)
            .and_then(|predictions| predictions.clusters(cluster.as_deref()))
            .map_err(explain)?;
        let mut found =
            ai_calibration::calibration(&predictions, spec.outcomes.binning, &spec.inference)
                .map_err(explain)?;
        found.caveats.extend(identity.pooled_models(frame));
        if let Some(predicted) = compared {
            let (answer, truth) = (frame.header(predicted), frame.header(self.outcome));
            let message = format!("A row counts as right when `{answer}` matches `{truth}`.");
            found.caveats.push(Caveat::new("predictions_compared", message));
        }
        Ok(found.into())
    }
}

/// Whether the confidence is in whichever answer was given, rather than in a yes.
fn is_in_the_answer(stated: &Scored, frame: &Frame, answer: usize, spec: &Spec) -> bool {
    let Ok(decisions) = Scored::read_outcome(frame, answer, spec) else { return true };
    let is_a_third_class = |&value: &f64| value > 1.0 && value.fract() == 0.0;
    decisions.scores().iter().any(is_a_third_class) || stated.backs_either(&decisions)
}

fn explain(error: ai_calibration::Error) -> Error {
    Error::wrap(ErrorKind::Usage, error)
}
