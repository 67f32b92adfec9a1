//! Fills in what a table's format and files imply, before any role is looked for.

use std::borrow::Cow;

use ai_io::Table;

use super::files::assign_file_role;
use super::{Columns, wide};
use crate::{Command, Error, Role, Spec};

pub(crate) fn prepare<'a>(
    command: Command,
    table: &'a Table,
    spec: &Spec,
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
    let indexed = name_the_index(table, &mut spec)?;
    let table = match spec.wide.role {
        Some(role) => Cow::Owned(wide::lengthened(table, role, &mut spec)?),
        None if spec.wide.columns.is_empty() => Cow::Borrowed(table),
        None => {
            let problem = "--columns needs --wide, to say what the columns are, as in --wide rater";
            return Err(Error::usage(problem).blaming("columns"));
        }
    };
    assign_file_role(command, &table, indexed, &mut spec)?;
    Ok((table, spec))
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
