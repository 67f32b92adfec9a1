//! Calls that failed, and were saved as if they had given a score.

use ai_io::{Labels, is_missing};

use super::words::{has_any, words_of};
use super::{Meaning, Values, codes, verdicts};
use crate::error::quoted;
use crate::{Error, Role};

const FAILURES: [&str; 11] = [
    "error",
    "errored",
    "err",
    "exception",
    "timeout",
    "timedout",
    "unparseable",
    "unparsable",
    "unparsed",
    "ratelimit",
    "traceback",
];
/// What can fail, in a label such as `api_error`.
const CALLS: [&str; 11] = [
    "api", "judge", "grader", "scorer", "parse", "parsing", "json", "call", "request", "grading",
    "eval",
];
/// Beside one of those, or as a header, these name a failure too.
const FAILED: [&str; 5] = ["failed", "failure", "fail", "crashed", "timed"];
const WELL_FORMED: [&str; 3] = ["ok", "valid", "parsed"];
/// The columns of a log or a wide export can be very many.
const MOST_FLAGS: usize = 8;

fn names_a_failed_call(label: &str) -> bool {
    // What follows a colon is the message.
    let words = words_of(label.split(':').next().unwrap_or(label));
    let count = |list: &[&str]| words.iter().filter(|word| list.contains(&word.as_str())).count();
    let (failures, calls, failed) = (count(&FAILURES), count(&CALLS), count(&FAILED));
    failures + calls + failed == words.len() && (failures > 0 || (calls > 0 && failed > 0))
}

/// Beside one other label, or beside other kinds of error, `error` is an answer like any other.
pub(super) fn refuse_words(
    meaning: &Meaning,
    values: Values,
    labels: &Labels,
) -> Result<(), Error> {
    if meaning.columns.candidates(Role::Predicted).contains(&values.column) {
        return Ok(());
    }
    let (listed, known) =
        (meaning.listed(labels), labels.names().enumerate().filter(|(_, name)| !is_missing(name)));
    let (failures, rest): (Vec<_>, Vec<_>) = known
        .partition(|(_, name)| names_a_failed_call(name) && !listed.contains(&name.to_lowercase()));
    if rest.len() < 2 || rest.iter().any(|(_, name)| has_any(name, &["error", "errors"])) {
        return Ok(());
    }
    let Some(row) = failures.iter().map(|&(level, _)| labels.first_row(level)).min() else {
        return Ok(());
    };
    let problem =
        format!("which looks like a call that failed; {}", codes::remedy(labels.of_row(row)));
    Err(values.fault(row, labels.of_row(row), &problem).blaming("missing-codes"))
}

/// How a column may say on which rows a call failed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    /// By a yes, or by a message.
    Failure,
    /// By a no.
    Success,
    /// By a word such as `error`.
    Status,
}

impl Flag {
    fn of(header: &str) -> Option<Self> {
        if has_any(header, &FAILURES) || has_any(header, &FAILED) {
            Some(Self::Failure)
        } else if has_any(header, &WELL_FORMED)
            || has_any(header, &["success", "succeeded", "completed"])
        {
            Some(Self::Success)
        } else {
            has_any(header, &["status", "state"]).then_some(Self::Status)
        }
    }

    fn is_raised_by(self, cell: &str) -> bool {
        match self {
            Self::Failure => !codes::is_blank(cell) && verdicts::side_of(cell) != Some(false),
            Self::Success => verdicts::side_of(cell) == Some(false),
            Self::Status => has_any(cell, &FAILURES) || has_any(cell, &FAILED),
        }
    }
}

pub(super) fn flags(meaning: &Meaning) -> Vec<usize> {
    let columns = meaning.columns;
    columns
        .without_a_role()
        .filter(|&column| Flag::of(columns.header(column)).is_some())
        .take(MOST_FLAGS)
        .collect()
}

/// A model that crashes has earned its zero, so that is refused only where zero is off the scale. A
/// judge that fails has given no score on any scale.
pub(super) fn refuse_flagged(
    meaning: &Meaning,
    values: Values,
    scores: &[f64],
) -> Result<(), Error> {
    for column in flags(meaning) {
        let (header, flag) = (values.frame.header(column), values.frame.labels(column));
        let Some(kind) = Flag::of(header) else { continue };
        let is_clear = |name: &str| !kind.is_raised_by(name);
        let is_raised: Vec<bool> = flag.names().map(|name| !is_clear(name)).collect();
        let (mut first_raised, mut others, mut are_zero) = (None, Vec::new(), true);
        for (row, &score) in scores.iter().enumerate().filter(|(_, score)| !score.is_nan()) {
            if is_raised[flag.factor().codes()[row] as usize] {
                first_raised = first_raised.or(Some(row));
                are_zero &= score == 0.0;
            } else {
                others.push(score);
            }
        }
        let (least, most) = ai_core::summary::extremes(&others);
        let is_off_the_scale = least >= 1.0 && most > least;
        // Where all the other rows pass, the flag only repeats the score.
        // And `judge_success` may be the judge's verdict.
        let is_of_a_call = kind == Flag::Failure || has_any(header, &WELL_FORMED);
        let is_the_scorers = is_of_a_call && has_any(header, &CALLS) && most > least;
        let Some(row) = first_raised.filter(|_| are_zero && (is_off_the_scale || is_the_scorers))
        else {
            continue;
        };
        let remedy = match flag.names().find(|name| is_clear(name)) {
            Some(clear) if !is_off_the_scale => format!("--where '{header}={clear}'"),
            _ => "--missing-codes 0".to_owned(),
        };
        let problem = format!(
            "as it is wherever {} marks a failure, so it may be no score; leave those rows out with {remedy}, \
             or count them with --as-is codes",
            quoted(header)
        );
        return Err(values.fault(row, "0", &problem).blaming("missing-codes"));
    }
    Ok(())
}
