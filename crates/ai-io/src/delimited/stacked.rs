//! Headers of more than one row.

use super::header::Row;
use super::line::Content;
use crate::source::sub_column;

/// What Qualtrics writes under the names of its own columns, in lower case and without spaces.
const SURVEY_LABELS: [&str; 4] = ["responseid", "startdate", "enddate", "recordeddate"];

/// The first and the last row of the header of a Qualtrics export: names, then the questions'
/// wording, then in some exports their ids.
pub(super) fn of_survey(rows: &[Row]) -> Option<(usize, usize)> {
    let is_id =
        |cell: &String| cell.starts_with("{\"ImportId\"") || cell.starts_with("{'ImportId'");
    let has_ids =
        |row: &Row| 2 * row.fields.iter().filter(|cell| is_id(cell)).count() > row.fields.len();
    if let Some(last) = rows.iter().position(has_ids).filter(|&last| last > 0) {
        return Some((last.saturating_sub(2), last));
    }
    let is_labelled = |(name, label): (&String, &String)| {
        let bare = label.to_lowercase().replace(' ', "");
        let is_numbered = name.strip_prefix('V').is_some_and(|rest| rest.parse::<u8>().is_ok());
        SURVEY_LABELS.contains(&&*bare)
            && (is_numbered || name != label && name.eq_ignore_ascii_case(&bare))
    };
    let [names, labels, ..] = rows else { return None };
    names.fields.iter().zip(&labels.fields).any(is_labelled).then_some((0, 1))
}

/// pandas writes a criterion above each of its parts, and leaves both index cells empty.
pub(super) fn of_pandas(outer: &Row, inner: &Row) -> Option<Vec<String>> {
    let lacks_only_index = |row: &Row| row.fields.iter().rposition(String::is_empty) == Some(0);
    let are_one_header = outer.fields.len() == inner.fields.len()
        && lacks_only_index(outer)
        && lacks_only_index(inner)
        && inner.fields.iter().any(|name| name.eq_ignore_ascii_case("score"));
    let name = |(outer, inner): (&String, &String)| {
        if outer.is_empty() { String::new() } else { sub_column(outer, inner) }
    };
    are_one_header.then(|| outer.fields.iter().zip(&inner.fields).map(name).collect())
}

/// Whether the row at `header` is one of two, of which the upper names groups of columns and the
/// lower repeats its names in each group.
pub(super) fn is_grouped(rows: &[Row], header: usize) -> bool {
    if header > 0 && repeats_under_groups(&rows[header - 1], &rows[header]) {
        return true;
    }
    let [upper, lower, first, ..] = &rows[header..] else { return false };
    // A first row of verdicts repeats too, but it has an id and is like the row after it.
    let has_numbers = |row: &Row| row.fields.iter().any(|cell| content(cell) == Content::Number);
    let is_no_data = !has_numbers(lower)
        && (has_numbers(first) || lower.cell(0).is_empty() && !first.cell(0).is_empty());
    is_no_data && repeats_under_groups(upper, lower)
}

fn content(cell: &str) -> Content {
    Content::of(cell.as_bytes())
}

fn repeats_under_groups(upper: &Row, lower: &Row) -> bool {
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    for name in lower.fields.iter().filter(|name| content(name) == Content::Words) {
        *counts.entry(name).or_default() += 1;
    }
    let repeated = || (0..lower.fields.len()).filter(|&at| counts.get(lower.cell(at)) > Some(&1));
    let starts_group = |&at: &usize| {
        !upper.cell(at).is_empty() && (at == 0 || upper.cell(at) != upper.cell(at - 1))
    };
    let groups = repeated().filter(starts_group).count();
    groups > 1 && repeated().count() >= 2 * groups
}
