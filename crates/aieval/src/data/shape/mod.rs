//! Gives a table a row for each score, and fills in the roles that its format and files imply.

mod files;
mod lists;
mod metrics;
mod synonyms;
mod totals;
mod wide;

use std::borrow::Cow;

use ai_io::Table;

pub(crate) use self::files::FilesAre;
pub(crate) use self::lists::one_rating_a_row;
pub(super) use self::lists::refuse_lists;
use super::{Columns, Ledger};
use crate::{Command, Error, Role, Spec};

pub(crate) fn prepare<'a>(
    command: Command,
    table: &'a Table,
    spec: &Spec,
    ledger: &Ledger,
) -> Result<(Cow<'a, Table>, Spec), Error> {
    let mut spec = spec.fitted_to(table.names())?;
    // `item` is a synonym of the case, but for a command in which each case answers many.
    let has_item = table.names().iter().any(|name| name.eq_ignore_ascii_case(Role::Item.name()));
    if command.info().roles.contains(&Role::Item) && has_item {
        suggest(&mut spec, Role::Item, vec![Role::Item.name().to_owned()]);
    }
    if let Some(layout) = table.layout() {
        suggest(&mut spec, Role::Case, layout.case.clone());
        suggest(&mut spec, Role::Score, layout.scores.clone());
        if let Some(outcome) = &layout.outcome {
            spec.roles.entry(Role::Outcome).or_insert_with(|| vec![outcome.clone()]);
        }
        let slices: Vec<String> =
            layout.slices.iter().filter(|column| !spec.gives_a_role(column)).cloned().collect();
        spec.by.extend(slices);
    }
    synonyms::adopt(table, &mut spec, ledger)?;
    let indexed = name_the_index(table, &mut spec)?;
    let table = match spec.wide.role {
        Some(role) => Cow::Owned(wide::lengthened(command, table, role, &mut spec)?),
        None if spec.wide.columns.is_empty() => {
            metrics::as_columns(table, &mut spec, ledger)?.map_or(Cow::Borrowed(table), Cow::Owned)
        }
        None => {
            let problem = "--columns needs --wide, to say what the columns are, as in --wide rater";
            return Err(Error::usage(problem).blaming("columns"));
        }
    };
    files::assign_role(command, &table, indexed, &mut spec, ledger)?;
    Ok((table, spec))
}

/// The roles as far as they are known before any metrics become columns, which `--score` may name.
fn columns_so_far<'a>(table: &'a Table, spec: &Spec) -> Result<Columns<'a>, Error> {
    let is_a_header =
        |name: &String| table.names().iter().any(|header| header.eq_ignore_ascii_case(name));
    if spec.roles.get(&Role::Score).is_none_or(|scores| scores.iter().all(is_a_header)) {
        return Columns::new(table, spec);
    }
    let mut spec = spec.clone();
    spec.roles.entry(Role::Score).or_default().retain(is_a_header);
    Columns::new(table, &spec)
}

/// The columns that tell rows apart so far. A fault in a role or an option is reported later, by
/// whatever needs it.
fn cell_columns(columns: &Columns, spec: &Spec) -> Vec<usize> {
    let mut cell: Vec<usize> =
        Role::IDENTIFYING.iter().flat_map(|&role| columns.candidates(role)).collect();
    for name in spec.selecting_columns().chain(spec.design.factors()) {
        cell.extend(columns.named(name, "by").into_iter().flat_map(|key| key.columns));
    }
    cell.extend(columns.table.file_column());
    cell
}

/// Gives a role those of `headers` that no option uses otherwise, unless an option sets the role.
fn suggest(spec: &mut Spec, role: Role, mut headers: Vec<String>) {
    let mut named: Vec<&String> = spec
        .roles
        .iter()
        .filter(|(role, _)| role.is_exclusive())
        .flat_map(|(_, names)| names)
        .collect();
    named.extend(spec.groups.conditioners.iter());
    headers.retain(|header| !named.iter().any(|name| name.eq_ignore_ascii_case(header)));
    if !headers.is_empty() {
        spec.roles.entry(role).or_insert(headers);
    }
}

/// In files that each hold one judge's frame, as Epic's instruments write them, the row names are
/// the cases and the other columns are scores. Returns whether the files are such frames.
fn name_the_index(table: &Table, spec: &mut Spec) -> Result<bool, Error> {
    let Some(index) =
        table.index_column().filter(|_| table.file_column().is_some() || spec.wide.role.is_some())
    else {
        return Ok(false);
    };
    let columns = Columns::new(table, spec)?;
    if columns.has(Role::Case) {
        return Ok(false);
    }
    suggest(spec, Role::Case, vec![table.names()[index].clone()]);
    if spec.wide.role.is_none()
        && ![Role::Score, Role::Outcome, Role::Verdict].into_iter().any(|role| columns.has(role))
    {
        let criteria = columns
            .unused(spec)
            .map(|column| table.names()[column].clone())
            .filter(|name| !name.contains('.'))
            .collect();
        suggest(spec, Role::Score, criteria);
    }
    Ok(true)
}
