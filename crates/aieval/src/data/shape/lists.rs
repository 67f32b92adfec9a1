//! A row that holds all of a case's ratings in a list.

use std::collections::BTreeSet;

use ai_io::{Column, Labels, Table, is_missing};

use crate::data::meaning::list_items;
use crate::data::{Columns, Frame, Ledger};
use crate::error::quoted;
use crate::{Error, Role, Spec};

/// Stops the work on a table whose scores are lists of ratings, so that it can start again on the
/// table that [`one_rating_a_row`] makes. Looking for lists beforehand would read every file twice.
pub(crate) fn refuse_lists(columns: &Columns, frame: &Frame, score: usize) -> Result<(), Error> {
    let Column::Labels(cells) = &**frame.values(score) else { return Ok(()) };
    let Some(lists) = lists_of(cells) else { return Ok(()) };
    let are_ratings = match columns.candidates(Role::Rater)[..] {
        // A set of labels has none twice.
        [] => lists.iter().any(|list| {
            list.iter().any(|item| item.parse::<f64>().is_ok())
                || BTreeSet::from_iter(list).len() < list.len()
        }),
        [rater] => frame.has_labels(rater) && lists_of(frame.labels(rater)).is_some(),
        _ => false,
    };
    if !are_ratings {
        return Ok(());
    }
    let problem = format!(
        "{} holds lists within lists; write a row for each score",
        quoted(frame.header(score))
    );
    Err(frame.fault(0, problem).of_lists())
}

/// The list at each level, if every value is one. A missing value is an empty list.
fn lists_of(cells: &Labels) -> Option<Vec<Vec<String>>> {
    let list = |name: &str| if is_missing(name) { Some(Vec::new()) } else { list_items(name) };
    let lists: Vec<_> = cells.names().map(list).collect::<Option<_>>()?;
    lists.iter().any(|list| list.len() > 1).then_some(lists)
}

/// Without a list of raters, the places in the lists stand for them.
pub(crate) fn one_rating_a_row(
    table: &Table,
    spec: &Spec,
    ledger: &Ledger,
) -> Result<Table, Error> {
    let columns = Columns::new(table, spec)?;
    let wanted = [columns.candidates(Role::Score), columns.candidates(Role::Rater)].concat();
    let frame = Frame::load(table, wanted.iter().copied(), &[])?;
    let listed: Vec<(usize, Vec<Vec<String>>)> = wanted
        .iter()
        .filter_map(|&column| Some((column, lists_of(frame.labels(column))?)))
        .collect();
    let (mut rows, mut places, mut cells) =
        (Vec::new(), Vec::new(), vec![Vec::new(); listed.len()]);
    for row in 0..frame.len() {
        let own = |(column, lists): &'_ (usize, Vec<Vec<String>>)| {
            lists[frame.labels(*column).factor().codes()[row] as usize].clone()
        };
        let lists: Vec<Vec<String>> = listed.iter().map(own).collect();
        let length = lists.iter().map(Vec::len).max().unwrap_or(0).max(1);
        if lists.iter().any(|list| !list.is_empty() && list.len() < length) {
            let problem =
                "the lists of this row differ in length; give each rater one score, or null";
            return Err(frame.fault(row, problem.into()));
        }
        rows.extend(std::iter::repeat_n(row as u32, length));
        places.extend(1..=length);
        for (cells, mut list) in cells.iter_mut().zip(lists) {
            list.resize(length, String::new());
            cells.extend(list);
        }
    }
    let headers = listed.iter().map(|(column, _)| frame.header(*column));
    let mut added: Vec<(&str, Labels)> =
        headers.zip(cells.into_iter().map(Labels::from_iter)).collect();
    ledger.note("Each rating in a list was read as a row of its own.".into());
    if !columns.has(Role::Rater) {
        added.push((Role::Rater.name(), places.iter().map(usize::to_string).collect()));
        let caution = "The places in those lists stand for the raters, so figures on single raters mean \
                       nothing unless each place is one person. Name a list of raters with --rater.";
        ledger.note(caution.into());
    }
    if !columns.has(Role::Case) {
        added.push((Role::Case.name(), rows.iter().map(|row| (row + 1).to_string()).collect()));
    }
    Ok(table.regrouped(&rows, added))
}
