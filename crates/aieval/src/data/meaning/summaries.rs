//! Totals and means that stand among the data.

use ai_io::Column;

use super::Meaning;
use super::words::words_of;
use crate::data::Frame;
use crate::error::quoted;
use crate::{Error, Role};

/// Words that a summary is called by, and little else is.
const SUMMARIES: [&str; 27] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "overall",
    "sd",
    "std",
    "stdev",
    "stddev",
    "variance",
    "gesamt",
    "summe",
    "mittelwert",
    "durchschnitt",
    "moyenne",
    "promedio",
    "totale",
    "média",
    "合计",
    "总计",
    "平均",
    "合計",
    "итого",
];
/// Words that may stand beside those.
const QUALIFIERS: [&str; 9] =
    ["grand", "score", "scores", "rating", "ratings", "row", "column", "dev", "result"];
/// Names that are a summary only where cases have numbered ids.
const BESIDE_IDS: [&str; 7] =
    ["all", "min", "max", "count", "accuracy", "standard deviation", "summary"];
/// No name of a summary has more bytes.
const LONGEST: usize = 24;
/// How far a sum or a mean may have been rounded.
const ROUNDING: f64 = 0.051;

pub(crate) fn names_a_summary(name: &str) -> bool {
    let words = words_of(name);
    let is_among = |word: &String, list: &[&str]| list.contains(&word.as_str());
    words.iter().any(|word| is_among(word, &SUMMARIES))
        && words.iter().all(|word| is_among(word, &SUMMARIES) || is_among(word, &QUALIFIERS))
}

/// Such as `Total correct`, or `TOTAL (n=20)`.
fn starts_as_a_summary(name: &str) -> bool {
    words_of(name).first().is_some_and(|word| SUMMARIES.contains(&word.as_str()))
}

fn has_a_digit(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn refuse(meaning: &Meaning, frame: &Frame) -> Result<(), Error> {
    for key in &meaning.identity.keys {
        let (&[column], Some(role)) = (&key.columns[..], key.role) else { continue };
        // The columns of a wide table are looked at before it is made long.
        if meaning.spec.wide.role == Some(role) {
            continue;
        }
        let Some(row) = first_summary(meaning, frame, column, role) else { continue };
        let (header, name) = (frame.header(column), frame.labels(column).of_row(row));
        let problem = format!(
            "{} looks like a summary of other rows, and so is no {role}; remove it, or leave it out with \
             --where '{header}!={name}'. If it is a {role}, pass --as-is summaries",
            quoted(name)
        );
        return Err(frame.fault(row, problem).blaming("as-is"));
    }
    Ok(())
}

/// A word such as `sum` can be a case of a test of words or of code, and `mean` a model that is a
/// baseline. So the name alone is never enough, except for a rater.
fn first_summary(meaning: &Meaning, frame: &Frame, column: usize, role: Role) -> Option<usize> {
    let labels = frame.labels(column);
    let worded = labels.names().enumerate().filter(|(_, name)| !has_a_digit(name));
    let worded: Vec<(usize, &str)> = worded.collect();
    let is_named = |name: &str| name.len() <= LONGEST && names_a_summary(name);
    let is_any_summary = |name: &str| {
        starts_as_a_summary(name) || is_named(name) || BESIDE_IDS.contains(&&*name.to_lowercase())
    };
    let others_are_ids = role != Role::Model
        && labels.names().len() > 2 * worded.len()
        && worded.iter().all(|(_, name)| name.is_empty() || is_any_summary(name));
    // A list of words may end in `mean`, but hardly in `Mean`.
    let ends_the_table = |row: usize| {
        let name = labels.of_row(row);
        row > 0
            && is_named(name)
            && !name.starts_with(char::is_lowercase)
            && (row..frame.len()).all(|row| is_any_summary(labels.of_row(row)))
    };
    let suspects =
        worded.iter().filter(|(_, name)| is_named(name) || (others_are_ids && !name.is_empty()));
    let mut confirmed: Vec<usize> = suspects.map(|&(level, _)| labels.first_row(level)).collect();
    confirmed.retain(|&row| {
        others_are_ids
            || role == Role::Rater
            || (role == Role::Case && ends_the_table(row))
            || sums_up_the_rest(meaning, frame, column, row)
    });
    let last = frame.len() - 1;
    if starts_as_a_summary(labels.of_row(last)) && sums_up_the_rest(meaning, frame, column, last) {
        confirmed.push(labels.first_row(labels.factor().codes()[last] as usize));
    }
    confirmed.into_iter().min()
}

/// Whether every row with this one's label holds the sum or the mean of the rows that differ from it
/// only in that label, where those vary.
fn sums_up_the_rest(meaning: &Meaning, frame: &Frame, column: usize, first: usize) -> bool {
    let score =
        meaning.columns.candidates(Role::Score).into_iter().find(|&score| frame.has_values(score));
    let Some(Column::Numbers(scores)) = score.map(|score| &**frame.values(score)) else {
        return false;
    };
    let mut others = [meaning.identity.cell(), meaning.by.columns.clone()].concat();
    others.retain(|&other| other != column);
    let (levels, mut telling) = (frame.labels(column).factor().codes(), false);
    for rows in frame.factor(&others).groups().iter() {
        let known = rows.iter().map(|&row| row as usize).filter(|&row| !scores[row].is_nan());
        let (own, rest): (Vec<usize>, Vec<usize>) =
            known.partition(|&row| levels[row] == levels[first]);
        let (Some(&own), Some(&one)) = (own.first(), rest.first()) else { continue };
        let sum: f64 = rest.iter().map(|&row| scores[row]).sum();
        let is_near =
            |figure: f64| (scores[own] - figure).abs() <= ROUNDING * figure.abs().min(1.0);
        if !is_near(sum) && !is_near(sum / rest.len() as f64) {
            return false;
        }
        telling |= scores[one] != scores[own] && rest.iter().all(|&row| scores[row] != scores[own]);
    }
    telling
}
