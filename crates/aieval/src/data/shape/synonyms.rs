//! Headers that take a role only if the rows bear it out, so that they never cause an error.

use ai_io::Table;

use super::{cell_columns, columns_so_far};
use crate::data::{Frame, Ledger};
use crate::error::quoted;
use crate::{Error, Role, Spec};

/// The value of `--cluster` that declines one.
const NO_CLUSTER: &str = "none";
/// Fewer clusters than this leave too few degrees of freedom to impose unasked.
const FEWEST_CLUSTERS: usize = 5;

pub(super) fn adopt(table: &Table, spec: &mut Spec, ledger: &Ledger) -> Result<(), Error> {
    let is_declined = spec.roles.get(&Role::Cluster).is_some_and(|names| {
        matches!(&names[..], [name] if name.eq_ignore_ascii_case(NO_CLUSTER) && !table.names().contains(name))
    });
    if is_declined {
        spec.roles.insert(Role::Cluster, Vec::new());
    }
    let columns = columns_so_far(table, spec)?;
    let free = |role: Role| -> Vec<usize> {
        if columns.has(role) || spec.roles.contains_key(&role) || !spec.design.facets.is_empty() {
            return Vec::new();
        }
        let named = role.likely_headers().iter().filter_map(|&header| columns.find(&[header]));
        named.filter(|column| columns.unused(spec).any(|unused| unused == *column)).collect()
    };
    let (ids, mut clusters) = (free(Role::Case), free(Role::Cluster));
    if ids.is_empty() && clusters.is_empty() {
        return Ok(());
    }
    let cell = [cell_columns(&columns, spec), columns.candidates(Role::Metric)].concat();
    let frame = Frame::load(table, cell.iter().chain(&ids).chain(&clusters).copied(), &[])?;
    let levels = |column: usize| frame.labels(column).factor().levels();
    let is_sound =
        |&column: &usize| !frame.has_blanks(column) && frame.labels(column).lookalikes().is_none();
    // Of an id for each task and one for each output, the first is what models have in common.
    let settles_cells = |&id: &usize| {
        spec.duplicates.is_some()
            || frame.factor(&[&cell[..], &[id]].concat()).first_repeat().is_none()
    };
    let case =
        ids.iter().copied().filter(is_sound).filter(settles_cells).min_by_key(|&id| levels(id));
    // Several samples of one task are not independent, even if nothing numbers them.
    if !columns.has(Role::Cluster) && !is_declined {
        clusters.extend(ids.iter().filter(|&&id| Some(id) != case));
    }
    let cases = match case.map_or_else(|| columns.candidates(Role::Case), |case| vec![case]) {
        none if none.is_empty() => frame.each_row(),
        case => frame.factor(&case).into_owned(),
    };
    let holds_cases = |&cluster: &usize| {
        (FEWEST_CLUSTERS..cases.levels()).contains(&levels(cluster))
            && cases.parents_in(frame.labels(cluster).factor()).is_ok()
    };
    let cluster =
        clusters.into_iter().filter(is_sound).filter(holds_cases).min_by_key(|&id| levels(id));
    for (role, column) in [(Role::Case, case), (Role::Cluster, cluster)] {
        if let Some(column) = column {
            spec.roles.insert(role, vec![frame.header(column).to_owned()]);
        }
    }
    if let Some(cluster) = cluster {
        let name = quoted(frame.header(cluster));
        ledger.note(format!(
            "Cases that share a {name} count as one cluster; --cluster none declines that."
        ));
    }
    Ok(())
}
