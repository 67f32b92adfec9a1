//! Headers that stand among the rows, or that mislead.

use ai_io::{Column, Labels};

use super::Meaning;
use crate::data::Frame;
use crate::error::quoted;
use crate::{Error, Role};

/// The columns by which a batch of Mechanical Turk is known.
const OF_A_CROWD_BATCH: [&str; 2] = ["hitid", "assignmentid"];

fn is_header(cell: &str, header: &str) -> bool {
    cell.trim_start_matches('\u{feff}').trim_matches('"').eq_ignore_ascii_case(header)
}

/// Files that were joined end to end keep their headers.
pub(super) fn without_repeats<'a>(
    meaning: &Meaning,
    frame: Frame<'a>,
    values: &[usize],
) -> Result<Frame<'a>, Error> {
    let Some((&column, Column::Labels(cells))) =
        values.first().map(|column| (column, &**frame.values(*column)))
    else {
        return Ok(frame);
    };
    // In a wide table, the header of a score is its rater or model.
    let level = meaning.spec.wide.role.and_then(|role| meaning.columns.candidates(role).pop());
    let level = level.filter(|&level| frame.has_labels(level));
    let header = |row| level.map_or(frame.header(column), |level| frame.labels(level).of_row(row));
    if level.is_none() && !cells.names().any(|name| is_header(name, frame.header(column))) {
        return Ok(frame);
    }
    let mut keys = meaning.identity.cell();
    keys.retain(|&key| Some(key) != level && Some(key) != frame.table.file_column());
    let mut others: Vec<(&Labels, &str)> =
        keys.iter().map(|&key| (frame.labels(key), frame.header(key))).collect();
    for &other in &values[1..] {
        let Column::Labels(cells) = &**frame.values(other) else { return Ok(frame) };
        others.push((cells, frame.header(other)));
    }
    // One cell proves nothing: under the header `correct`, that is also a value.
    if others.is_empty() {
        return Ok(frame);
    }
    let repeats_header = |row: usize| {
        is_header(cells.of_row(row), header(row))
            && others.iter().all(|(cells, header)| is_header(cells.of_row(row), header))
    };
    let rows = frame.rows_where(|row| !repeats_header(row));
    if rows.is_empty() {
        return Err(Error::usage(format!("{} has a header but no rows", frame.table)));
    }
    meaning.ledger.drop_rows(&frame, frame.len() - rows.len(), || "a repeat of the header".into());
    Ok(frame.take(&rows))
}

/// In a crowd's batch, `Reward` is what a worker was paid.
pub(super) fn refuse_pay(meaning: &Meaning, score: usize) -> Result<(), Error> {
    let (columns, header) = (meaning.columns, meaning.columns.header(score));
    let is_unasked = !meaning.spec.roles.contains_key(&Role::Score);
    if !is_unasked
        || !header.eq_ignore_ascii_case("reward")
        || columns.find(&OF_A_CROWD_BATCH).is_none()
    {
        return Ok(());
    }
    let answer = columns.table.names().iter().find(|name| name.starts_with("Answer."));
    let example = answer.map(|name| format!(", as in --score '{name}'")).unwrap_or_default();
    let (table, header) = (columns.table, quoted(header));
    let problem = format!(
        "{table}: {header} is the pay of a crowd's batch; name the column of answers with --score{example}"
    );
    Err(Error::usage(problem).blaming("score"))
}
