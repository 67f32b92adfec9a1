//! Chooses rows: `--where`, `--by`, and the checks on their labels.

use std::collections::BTreeMap;

use super::{Columns, Frame, Key, Ledger};
use crate::error::{nearest, quoted, sample_of};
use crate::{Error, Filter, LabelCase, Spec};

/// The most results that `--by` may ask for.
const MOST_SLICES: usize = 100_000;

/// Loads the rows that `--where` keeps, with `labels` as text and `values` as values. `check` sees
/// every row first.
pub(crate) fn load<'a>(
    columns: &Columns<'a>,
    spec: &Spec,
    labels: impl Iterator<Item = usize>,
    values: &[usize],
    ledger: &Ledger,
    check: impl FnOnce(&mut Frame) -> Result<(), Error>,
) -> Result<Frame<'a>, Error> {
    let mut filters = Vec::new();
    for filter in &spec.filters {
        let [column] = columns.named(&filter.column, "where")?.columns[..] else {
            let problem = format!("the {} is several columns; name one of them", filter.column);
            return Err(Error::of_option("where", problem));
        };
        filters.push((column, filter));
    }
    let filtered = filters.iter().map(|&(column, _)| column);
    let mut frame = Frame::load(columns.table, labels.chain(filtered), values)?;
    ledger.open(frame.len());
    check(&mut frame)?;
    filter(frame, &filters, ledger)
}

/// Applies each filter, given with the column that it names.
fn filter<'a>(
    frame: Frame<'a>,
    filters: &[(usize, &Filter)],
    ledger: &Ledger,
) -> Result<Frame<'a>, Error> {
    if filters.is_empty() {
        return Ok(frame);
    }
    let mut passing: BTreeMap<usize, Vec<bool>> = BTreeMap::new();
    for wanted in [true, false] {
        for &(column, Filter { value, .. }) in
            filters.iter().filter(|(_, filter)| filter.keep == wanted)
        {
            let names = frame.labels(column).names();
            // A value that never occurs is most likely mistyped, and would silently filter nothing.
            let level = names.clone().position(|name| name == value).ok_or_else(|| {
                let (header, hint) = (quoted(frame.header(column)), nearest(value, names.clone()));
                let (value, known) = (quoted(value), sample_of(names.clone()));
                Error::of_option(
                    "where",
                    format!("{header} is never {value}{hint}; its values are {known}"),
                )
            })?;
            passing.entry(column).or_insert_with(|| vec![!wanted; names.len()])[level] = wanted;
        }
    }
    let tests: Vec<_> = passing
        .iter()
        .map(|(&column, passing)| (frame.labels(column).factor().codes(), passing))
        .collect();
    let rows =
        frame.rows_where(|row| tests.iter().all(|(codes, passing)| passing[codes[row] as usize]));
    if rows.is_empty() {
        let problem = format!("no row of {} meets all the conditions; loosen one", frame.table);
        return Err(Error::of_option("where", problem));
    }
    ledger.drop_rows(&frame, frame.len() - rows.len(), || "left out by --where".into());
    Ok(frame.take(&rows))
}

/// Makes sure that no typing slip turns one label into two.
pub(crate) fn check_labels(
    frame: &mut Frame,
    columns: &[usize],
    label_case: Option<LabelCase>,
) -> Result<(), Error> {
    if label_case == Some(LabelCase::Keep) {
        return Ok(());
    }
    for &column in columns {
        let labels = frame.labels(column);
        let Some((first, second)) = labels.lookalikes() else { continue };
        if label_case == Some(LabelCase::Ignore) {
            frame.replace_labels(column, labels.merge_lookalikes());
            continue;
        }
        let (earlier, later) = (
            labels.first_row(first).min(labels.first_row(second)),
            labels.first_row(first).max(labels.first_row(second)),
        );
        let problem = format!(
            "{} is {} here and {} on {}; labels this alike are usually a slip, so pass \
             --label-case ignore if they are one, or --label-case keep if they are two",
            quoted(frame.header(column)),
            quoted(labels.of_row(later)),
            quoted(labels.of_row(earlier)),
            frame.place_beside(earlier, later),
        );
        return Err(frame.fault(later, problem));
    }
    Ok(())
}

/// The rows that have one combination of the `--by` columns' values.
pub(crate) struct Part {
    /// Each column's header and value.
    pub values: Vec<(String, String)>,
    /// `None` stands for all rows.
    pub rows: Option<Vec<u32>>,
}

/// The parts in natural order. Without `by` there is one, of all rows.
pub(crate) fn parts(frame: &Frame, by: &Key) -> Result<Vec<Part>, Error> {
    if by.columns.is_empty() {
        return Ok(vec![Part { values: Vec::new(), rows: None }]);
    }
    let factor = frame.factor(&by.columns);
    if factor.levels() > MOST_SLICES {
        let (name, count) = (quoted(&by.name), factor.levels());
        let problem = format!(
            "{name} has {count} values and the limit is {MOST_SLICES}; choose a coarser column"
        );
        return Err(Error::of_option("by", problem));
    }
    let part = |rows: &[u32]| {
        let value = |&column: &usize| {
            let label = frame.labels(column).of_row(rows[0] as usize);
            (frame.header(column).to_owned(), label.to_owned())
        };
        Part { values: by.columns.iter().map(value).collect(), rows: Some(rows.to_vec()) }
    };
    let mut parts: Vec<Part> = factor.groups().iter().map(part).collect();
    parts.sort_by(|a, b| {
        let [a, b] = [a, b].map(|part| part.values.iter().map(|(_, value)| natural(value)));
        a.cmp(b)
    });
    Ok(parts)
}

/// Sorts `run2` before `run10`.
fn natural(label: &str) -> (&str, usize, &str) {
    let stem = label.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, label.len(), label)
}
