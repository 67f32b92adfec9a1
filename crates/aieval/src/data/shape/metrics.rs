//! A table that lists its metrics one a row.

use ai_core::Factor;
use ai_io::{Labels, Table};

use super::{cell_columns, columns_so_far};
use crate::data::{Frame, Ledger};
use crate::error::{nearest, quoted, sample_of};
use crate::spec::split_names;
use crate::{Error, Role, Spec};

/// The headers of the scores in such a table, if none has the role.
const VALUES: [&str; 3] = ["value", "metric_value", "result"];
const MOST_METRICS: usize = 200;

/// The table with a column for each metric, which are then the scores. It is `None` if there are no
/// metrics, or if the rows can be told apart without them.
pub(super) fn as_columns(
    table: &Table,
    spec: &mut Spec,
    ledger: &Ledger,
) -> Result<Option<Table>, Error> {
    let named = spec.roles.get(&Role::Score).cloned().unwrap_or_default();
    let columns = columns_so_far(table, spec)?;
    let [metric] = columns.candidates(Role::Metric)[..] else { return Ok(None) };
    let is_asked = spec.roles.contains_key(&Role::Metric);
    let has_a_use = spec
        .selecting_columns()
        .any(|name| name.eq_ignore_ascii_case(columns.header(metric)))
        || (!is_asked && (spec.gives_a_role(columns.header(metric)) || spec.duplicates.is_some()));
    let named_columns: Vec<usize> =
        named.iter().filter_map(|name| columns.by_header(name, "score").ok()).collect();
    let scored = named_columns.first().copied().or(columns.candidates(Role::Score).pop());
    let Some(value) =
        scored.or(columns.find(&VALUES)).filter(|_| !has_a_use && named_columns.len() < 2)
    else {
        return Ok(None);
    };
    let cell = cell_columns(&columns, spec);
    let frame = Frame::load(table, cell.iter().copied().chain([metric, value]), &[])?;
    let (cells, metrics) = (frame.factor(&cell), frame.labels(metric));
    let picks_metrics = !named.is_empty() && named_columns.is_empty();
    let tells_rows_apart = cells.cross(metrics.factor()).levels() > cells.levels();
    if scored.is_some() && !is_asked && !picks_metrics && !tells_rows_apart {
        if metrics.names().len() > 1 {
            let (header, names) = (columns.header(metric), sample_of(metrics.names()));
            ledger.note(format!(
                "The figures pool the metrics {names}. For each one's own, add `--by {header}`."
            ));
        }
        return Ok(None);
    }
    frame.require_labels(&[metric])?;
    let chosen = choose(metrics, if picks_metrics { &named } else { &[] })?;
    let (rows, place) = merged_rows(&cells, metrics.factor());
    let mut scores = vec![vec![""; rows.len()]; metrics.names().len()];
    for (row, (&level, &place)) in metrics.factor().codes().iter().zip(&place).enumerate() {
        scores[level as usize][place] = frame.labels(value).of_row(row);
    }
    // A metric must not take the place of a column that has its name, such as `model`.
    let header = |name: &str| match columns.find(&[name]) {
        Some(taken) if taken != value => format!("{}.{name}", columns.header(value)),
        _ => name.to_owned(),
    };
    let headers: Vec<String> = metrics.names().map(header).collect();
    spec.roles
        .insert(Role::Score, chosen.into_iter().map(|level| headers[level].clone()).collect());
    let metric = quoted(columns.header(metric));
    ledger.note(format!(
        "Each value of {metric} was read as a score of its own, with the rows of one cell as one \
         row."
    ));
    let added = headers.iter().map(String::as_str).zip(scores.into_iter().map(Labels::from_iter));
    Ok(Some(table.regrouped(&rows, added.collect())))
}

/// The levels of the metrics that are named, or else of all.
fn choose(metrics: &Labels, named: &[String]) -> Result<Vec<usize>, Error> {
    if metrics.names().len() > MOST_METRICS {
        let problem = format!("there are more than {MOST_METRICS} metrics; keep one with --where");
        return Err(Error::of_option("metric", problem));
    }
    if named.is_empty() {
        return Ok((0..metrics.names().len()).collect());
    }
    let level = |name: &String| {
        metrics.names().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let (hint, known) = (nearest(name, metrics.names()), sample_of(metrics.names()));
            Error::of_option(
                "score",
                format!(
                    "there is no column or metric {}{hint}; the metrics are {known}",
                    quoted(name)
                ),
            )
        })
    };
    split_names(named, metrics.names()).iter().map(level).collect()
}

/// The first row of each merged row, and the merged row that each row goes into. A metric that comes
/// twice for one cell starts another, so that it is not lost.
fn merged_rows(cells: &Factor, metric: &Factor) -> (Vec<u32>, Vec<usize>) {
    let pairs = cells.cross(metric);
    let (mut seen, mut merged) = (vec![0; pairs.levels()], vec![Vec::new(); cells.levels()]);
    let (mut first_rows, mut places) = (Vec::new(), Vec::new());
    for (row, (&cell, &pair)) in cells.codes().iter().zip(pairs.codes()).enumerate() {
        let (own, earlier) = (&mut merged[cell as usize], &mut seen[pair as usize]);
        if *earlier == own.len() {
            own.push(first_rows.len());
            first_rows.push(row as u32);
        }
        places.push(own[*earlier]);
        *earlier += 1;
    }
    (first_rows, places)
}
