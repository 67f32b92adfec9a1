//! One id that stands for two different questions.

use std::collections::HashSet;

use super::Meaning;
use super::words::words_of;
use crate::data::Frame;
use crate::error::quoted;
use crate::{AsIs, Error, Role};

/// Besides the text of an item, these hold what was asked.
const QUESTIONS: [&str; 5] = ["question", "query", "problem", "input", "instruction"];
/// With fewer texts than this for each case, they are answers or templates, which many cases share.
const FEWEST_TEXTS: f64 = 0.8;
/// Two wordings of one question share at least this much of the shorter one's words.
const LEAST_SHARED: f64 = 0.25;

/// The column of the questions, if cases are paired across anything. Logs pair their own.
pub(super) fn column(meaning: &Meaning) -> Option<usize> {
    let (columns, identity) = (meaning.columns, meaning.identity);
    let case = identity.with_role(Role::Case)?;
    let are_paired =
        identity.keys.iter().any(|key| key.has_any(&[Role::Model, Role::Rater, Role::Run]));
    let is_one_row_each = meaning.spec.wide.role.is_some() && columns.table.file_column().is_none();
    if !meaning.applies(AsIs::Ids)
        || !are_paired
        || is_one_row_each
        || columns.table.layout().is_some()
    {
        return None;
    }
    let text = columns.find(&QUESTIONS).or(columns.candidates(Role::Text).pop());
    text.filter(|text| !case.columns.contains(text) && meaning.spec.duplicates.is_none())
}

pub(super) fn refuse_changed(meaning: &Meaning, frame: &Frame) -> Result<(), Error> {
    let (Some(column), Some(case)) = (column(meaning), meaning.identity.with_role(Role::Case))
    else {
        return Ok(());
    };
    let texts = frame.labels(column);
    // A wording, a perturbation, a group or a slice may well change the text.
    let mut item = meaning.identity.cell_without(&[Role::Model, Role::Rater, Role::Run]);
    item.extend(&meaning.by.columns);
    item.extend(
        meaning
            .columns
            .candidates(Role::Group)
            .into_iter()
            .filter(|&group| frame.has_labels(group)),
    );
    let (item, codes) = (frame.factor(&item), texts.factor().codes());
    let first_rows = item.first_rows();
    let first_of = |row: usize| first_rows[item.codes()[row] as usize] as usize;
    let is_blank = |row: usize| texts.of_row(row).is_empty();
    let changed = frame.rows_where(|row| {
        codes[row] != codes[first_of(row)] && !is_blank(row) && !is_blank(first_of(row))
    });
    if changed.is_empty() {
        return Ok(());
    }
    let firsts: HashSet<u32> = first_rows.iter().map(|&row| codes[row as usize]).collect();
    let are_distinctive = firsts.len() as f64 >= FEWEST_TEXTS * item.levels() as f64;
    let is_of_questions = QUESTIONS.contains(&&*frame.header(column).to_lowercase());
    let is_another_item = |&row: &usize| {
        (are_distinctive && firsts.contains(&codes[row]))
            || (is_of_questions
                && shared_words(texts.of_row(row), texts.of_row(first_of(row))) < LEAST_SHARED)
    };
    let others: Vec<usize> =
        changed.iter().map(|&row| row as usize).filter(is_another_item).collect();
    // A column of outputs differs everywhere, and now and then two cases get the same one.
    if 2 * others.len() <= changed.len() {
        return Ok(());
    }
    let (row, header) = (others[0], frame.header(column));
    let problem = format!(
        "{} has the {} {} here and {} on {}, so the ids do not match the same cases; match them with \
         --case '{header}'. If an id is one case all the same, pass --as-is ids",
        frame.describe(&case.columns, row),
        quoted(header),
        quoted(texts.of_row(row)),
        quoted(texts.of_row(first_of(row))),
        frame.place_beside(first_of(row), row)
    );
    Err(frame.fault(row, problem).blaming("case"))
}

fn shared_words(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|text| HashSet::<String>::from_iter(words_of(text)));
    a.intersection(&b).count() as f64 / a.len().min(b.len()).max(1) as f64
}
