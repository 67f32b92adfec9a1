//! Does stated confidence match outcomes?

mod assess;
mod present;
mod spread;
mod tables;

use ai_calibration::Predictions;
use ai_core::Caveat;

use self::spread::Spread;
pub use self::spread::{CaseOutputs, OutputSpread};
use crate::data::words_of;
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

/// An outcome with one of these in its header says whether the answer was right, and is no class.
const CORRECTNESS: [&str; 12] = [
    "correct",
    "correctness",
    "right",
    "accurate",
    "accuracy",
    "acc",
    "match",
    "em",
    "pass",
    "passed",
    "success",
    "score",
];

struct Columns {
    outcome: usize,
    confidence: usize,
    /// A classifier's answer, if the outcome is the true class.
    predicted: Option<usize>,
    /// One that was named, though the outcome needs none.
    needless: Option<usize>,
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
    let (header, is_named) =
        (columns.header(outcome), cx.spec.roles.contains_key(&Role::Predicted));
    let words = words_of(header);
    // The bare name of the role could be either, so it takes the option to make it a class.
    let is_a_class = !words.iter().any(|word| CORRECTNESS.contains(&word.as_str()))
        && (is_named || words != [Role::Outcome.name()]);
    let answer = if is_a_class || is_named { columns.single(Role::Predicted)? } else { None };
    let (predicted, needless) = if is_a_class { (answer, None) } else { (None, answer) };
    Ok(one(Columns { outcome, confidence, predicted, needless }))
}

impl Method for Columns {
    fn needs(&self, _: &Context) -> Needs {
        let values = [self.outcome, self.confidence].into_iter().chain(self.predicted).collect();
        Needs { values, ..Needs::of(Subject::Rows(self.outcome)) }
    }

    fn run(&self, slice: &Slice, cx: &Context) -> Result<Analysis, Error> {
        let (frame, identity, spec) = (slice.frame, &cx.identity, cx.spec);
        let stated = Scored::read_numbers(frame, self.confidence, spec)?;
        let compared = self.predicted.filter(|&answer| {
            is_in_the_answer(&stated, frame, answer, spec) && can_match(frame, answer, self.outcome)
        });
        let outcome = match compared {
            Some(predicted) => Scored::read_matches(frame, self.outcome, predicted),
            None => Scored::read_outcome(frame, self.outcome, spec)?,
        };
        let read = identity.complete_rows(vec![outcome, stated], 2, spec.duplicates, cx.ledger)?;
        let (confidence, frame) = (cx.probabilities(&read[1])?, &read[0].frame);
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
        if let Some(unused) = self.needless.or(self.predicted.filter(|_| compared.is_none())) {
            let (answer, truth) = (frame.header(unused), frame.header(self.outcome));
            let message = format!(
                "The confidence is taken as the chance that `{truth}` is yes, so `{answer}` is not used."
            );
            found.caveats.push(Caveat::new("predictions_unused", message));
        }
        Ok(found.into())
    }
}

/// Answers such as `B` are never the class of an outcome of 0 and 1, which then says if they were right.
fn can_match(frame: &Frame, answer: usize, outcome: usize) -> bool {
    Scored::read_matches(frame, outcome, answer).scores().contains(&1.0)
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
