//! Yes and no, in their many spellings.

use std::collections::BTreeSet;

use ai_io::{Labels, is_missing};

use super::{Meaning, Rewriting, Values};
use crate::error::sample_of;
use crate::spec::split_names;

const YES: [&str; 14] = [
    "1", "1.0", "true", "t", "yes", "y", "pass", "passed", "correct", "right", "success", "✓", "✔",
    "✅",
];
const NO: [&str; 15] = [
    "0",
    "0.0",
    "false",
    "f",
    "no",
    "n",
    "fail",
    "failed",
    "incorrect",
    "wrong",
    "failure",
    "✗",
    "✘",
    "❌",
    "✖",
];

pub(super) fn side_of(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    if YES.contains(&&*name) { Some(true) } else { NO.contains(&&*name).then_some(false) }
}

/// People write `PASS` where a judge writes `true`.
pub(super) fn in_one_spelling(_: &Meaning, labels: &Labels) -> Option<Rewriting> {
    let (mut yes, mut no, mut by_level) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for name in labels.names() {
        if is_missing(name) {
            by_level.push(String::new());
        } else if side_of(name)? {
            yes.insert(name.to_lowercase());
            by_level.push("1".into());
        } else {
            no.insert(name.to_lowercase());
            by_level.push("0".into());
        }
    }
    if yes.len() < 2 && no.len() < 2 {
        return None;
    }
    let side = |names: &BTreeSet<String>, value| {
        (!names.is_empty()).then(|| format!("{} as {value}", sample_of(names.iter())))
    };
    let sides: Vec<String> = [side(&yes, 1), side(&no, 0)].into_iter().flatten().collect();
    Some(Rewriting {
        by_level,
        note: format!("the verdicts were read alike: {}", sides.join(", and ")),
    })
}

/// With `--positive`, every other label counts as no, and one of them might be a surprise.
pub(super) fn note_those_that_count_as_no(meaning: &Meaning, values: Values, labels: &Labels) {
    let positive = split_names(&meaning.spec.outcomes.positive, labels.names());
    let is_positive =
        |name: &&str| positive.iter().any(|label| label.to_lowercase() == name.to_lowercase());
    let (yes, no): (Vec<&str>, Vec<&str>) =
        labels.names().filter(|name| !is_missing(name)).partition(is_positive);
    if !yes.is_empty() && no.len() > 1 && meaning.spec.order.is_empty() {
        meaning.ledger.note(format!(
            "In {}, --positive leaves {} to count as no.",
            values.header(),
            sample_of(no.iter())
        ));
    }
}
